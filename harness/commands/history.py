"""A health check for each crawl since a date, each with the newest release of its day."""

import argparse
from datetime import date

from harness.commands import options, setup
from harness.errors import UsageError
from harness.records.observations import Trial
from harness.records.parsing import Release
from harness.report import demo, terminal
from harness.report.tables import show_rows
from harness.steps.content_dates import crawl_dates
from harness.steps.cross_check import cross_check
from harness.steps.ending import Ending
from harness.steps.hosts import hosts_of_run
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.judging import judge_trials, unjudged
from harness.steps.parsing import parse_samples
from harness.steps.reporting import publish, stored_metrics
from harness.steps.retrieval import SHARE_OF_BUDGET, Retrieval
from harness.steps.settling import settle
from harness.steps.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--since", type=options.past_date, metavar="DATE", help="the earliest crawl (required)")
    options.add(parser, "host", "releases", *options.SAMPLING, *options.PARSING, "budget", "shard")
    options.add(parser, *options.REPORTING, "site_url", "carbon")


def run(args: argparse.Namespace) -> int:
    """Check each crawl, newest first, and report."""
    if args.since is None:  # Not argparse's to require, since tardir.toml may give it.
        raise UsageError("say how far back to go, with --since DATE")
    carbon, ending = setup.carbon_address(args), Ending()
    with setup.workspace(args, ledger="history") as work:
        reports = setup.reports(args, work)
        # `latest` means the latest of each day. Any other choice names the releases to pick from.
        releases = chosen_releases(work, [c.replace("latest", "all") for c in args.releases or ["all"]])
        newest = newest_environment(work, releases)
        named_hosts = setup.named_hosts(args, newest.scrapers, newest.title)
        hosts = hosts_of_run(work, named_hosts, newest.scrapers)
        days: list[date] = []
        ending.step(lambda: days.extend(crawl_dates(work, args.since, hosts)))
        if ending.is_early:
            return ending.exit_status()
        if not days:
            raise UsageError(f"the source has no crawl from {args.since} to {work.content.day}")

        parsed: set[Trial] = set()
        for n, day in enumerate(days, 1):
            terminal.note(f"Crawl {n} of {len(days)}: {day}", "bold")
            with ending.holding_back():
                parsed |= _check(work.with_content(day=day, day_is_named=True), releases, named_hosts, ending)
            if ending.is_early:
                break
            if n == 1 and len(days) > 1:
                ending.step(reports.judge, parsed=parsed, newest_only=True)
                ending.step(reports.write_stored)
                terminal.note(f"The newest is done. While the others run, see {args.out / 'index.html'}")
        if not work.store.runs():
            return ending.exit_status()

        parsed |= settle(work, work.content.shard.share(hosts), days[-1], days[0], parsed, ending)
        reports.judge(parsed=parsed, newest_only=ending.is_interrupted)
        ending.step_if_well(cross_check, work, work.content.shard.share(hosts))
        report = reports.write_stored()
        show_rows(report.data)
        demo.say_notice(work.store)
        reports.show_place(report.data)
        if carbon:
            ending.step(publish, work, stored_metrics(work, named_hosts or reports.hosts, days, reports.focus), carbon)
        return ending.exit_status()


def _check(work: Workspace, highest_first: list[Release], named_hosts: list[str], ending: Ending) -> set[Trial]:
    """Fetch, parse and judge one crawl, with the newest release that existed on its last day. Give what it parsed."""
    work.budget.check()
    # Before the first release, the pages can still be tried with it.
    candidates = [release for release in highest_first if release.uploaded <= work.content.day]
    newest = newest_environment(work, candidates or highest_first[::-1])
    hosts = hosts_of_run(work, named_hosts, newest.scrapers)
    retrieval = Retrieval(work, hosts, newest, work.budget.part(SHARE_OF_BUDGET), parse=True)
    ending.step(retrieval.run)
    parsed = retrieval.parsed | parse_samples(work, [newest], retrieval.samples, ending)
    sampled = {sample.host for sample in retrieval.samples}
    waiting = [each for each in unjudged(work, sampled, sampled) if each.day >= retrieval.day]
    ending.step(judge_trials, work, waiting, parsed)
    retrieval.show_summary()
    return parsed
