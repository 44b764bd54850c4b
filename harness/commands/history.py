"""A health check for each crawl since a date, each with the newest release of its day."""

import argparse
from datetime import date

from harness.budget import OutOfTimeError
from harness.commands import options, setup
from harness.errors import TardirError, UsageError
from harness.records.parsing import Release
from harness.report import terminal
from harness.steps import reporting
from harness.steps.crawl_dates import crawl_dates
from harness.steps.cross_check import cross_check
from harness.steps.health import HealthCheck, Stop
from harness.steps.hosts import hosts_of_run, require_supported
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", type=options.past_date, required=True, metavar="DATE", help="the earliest crawl")
    options.add(parser, "host", "releases", *options.SAMPLING, *options.PARSING, "budget", "shard")
    options.add(parser, *options.REPORTING, "carbon")


def run(args: argparse.Namespace) -> int:
    carbon, named = setup.carbon_address(args), args.host or []
    with setup.workspace(args) as work:
        reports = setup.reports(args, work)
        # `latest` means the latest of each day. Any other choice names the releases to pick from.
        releases = chosen_releases(work, [c.replace("latest", "all") for c in args.releases or ["all"]])
        newest = newest_environment(work, releases)
        require_supported(named, newest.scrapers, newest.title)
        days = crawl_dates(work, args.since, hosts_of_run(work, named, newest.scrapers))
        if not days:
            raise UsageError(f"the source has no crawl from {args.since} to {work.content_date}")
        stop: Stop | None
        try:
            for n, day in enumerate(days, 1):
                terminal.note(f"Crawl {n} of {len(days)}: {day}", "bold")
                check = _check(work, day, releases, named)
                if n == 1 < len(days):
                    reports.write_first(check)
            cross_check(work, work.shard.share(hosts_of_run(work, named, newest.scrapers)))
            stop = None
        except (OutOfTimeError, KeyboardInterrupt, TardirError) as error:
            stop = error
        if work.store.runs():
            reports.write_stored()
            reports.show_place()
            if carbon and not isinstance(stop, KeyboardInterrupt):
                reporting.send(
                    reporting.stored_metrics(work.store, named or work.store.hosts(), days), carbon, work.store
                )
        return reporting.exit_status(stop)


def _check(work: Workspace, day: date, highest_first: list[Release], hosts: list[str]) -> HealthCheck:
    work.budget.check()
    # Before the first release, the pages can still be tried with it.
    candidates = [release for release in highest_first if release.uploaded <= day] or highest_first[::-1]
    release = newest_environment(work, candidates).release
    assert release
    check = HealthCheck(work, day)
    check.run([release], hosts, may_be_unsupported=True)
    reporting.show_gaps(check.retrieval)
    if check.stop:
        raise check.stop
    return check
