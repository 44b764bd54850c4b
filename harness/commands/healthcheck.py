"""Retrieve, parse, record and report."""

import argparse
from collections.abc import Sequence

from harness.commands import options, setup
from harness.phrases import count
from harness.records.observations import Trial
from harness.records.parsing import Environment
from harness.report import demo, terminal
from harness.report.tables import show_findings
from harness.steps.cross_check import cross_check
from harness.steps.ending import Ending
from harness.steps.hosts import hosts_of_run
from harness.steps.install import chosen_releases, newest_environment, older_environments
from harness.steps.parsing import parse_samples
from harness.steps.reporting import Reports, publish
from harness.steps.retrieval import SHARE_OF_BUDGET, Retrieval
from harness.steps.settling import as_grown, fetch_more_until_decided


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "host", "releases", *options.SAMPLING, *options.PARSING, "budget", "shard")
    options.add(parser, *options.REPORTING, "site_url", "carbon", "fail_on_break")


def run(args: argparse.Namespace) -> int:
    """Check the newest release, report, check the older ones, and report again."""
    carbon = setup.carbon_address(args)
    ending = Ending()
    with setup.workspace(args, ledger="history") as work:
        reports = setup.reports(args, work)
        dashboard = args.out / "index.html"

        # Install.
        releases = chosen_releases(work, args.releases or ["all"])
        newest = newest_environment(work, releases)
        ran = [newest]  # `older_environments` adds the others as they run.
        named = setup.named_hosts(args, newest.scrapers, newest.title)
        hosts = hosts_of_run(work, named, newest.scrapers)

        # Fetch from the newest crawl, and parse with the newest release. Report on that before any slow search.
        retrieval = Retrieval(work, hosts, newest, work.budget.part(SHARE_OF_BUDGET), parse=True)
        ending.try_unless_interrupted(retrieval.sample_newest_crawl)
        if not retrieval.is_recorded:
            # Nothing was sampled. If that was only for lack of time, earlier runs are still reported.
            reports_earlier_runs = ending.is_out_of_time and bool(work.store.runs())
            if not reports_earlier_runs:
                return ending.exit_status()
        must_search = bool(retrieval.postponed) and not ending.is_cut_short
        parsed = retrieval.parsed | parse_samples(work, [newest], retrieval.samples, ending)
        if must_search and retrieval.samples and not ending.is_cut_short:
            ending.try_unless_interrupted(_report_so_far, reports, retrieval, ran, parsed)
            rest = count(len(retrieval.postponed), "host")
            terminal.note(f"The newest crawl is done. While older ones are searched for {rest}, see {dashboard}")

        # Search the older crawls for the other hosts. Report again while the older releases run.
        if must_search:
            ending.try_unless_interrupted(retrieval.search_older_crawls)
            parsed |= retrieval.parsed | parse_samples(work, [newest], retrieval.samples, ending)
        samples = retrieval.samples
        has_older_releases = newest.release != releases[-1]
        must_stop = ending.is_interrupted or work.budget.left() <= 0 or (ending.is_cut_short and not samples)
        if not must_stop and (has_older_releases or reports.is_far_behind()):
            ending.try_unless_interrupted(_report_so_far, reports, retrieval, ran, parsed)
            terminal.note(f"The newest is done. While the others run, see {dashboard}")

        # Grow the samples that suggest a change, before the older releases parse them.
        sampled_hosts = [sample.host for sample in samples]
        parsed |= fetch_more_until_decided(
            work, sampled_hosts, first_day=retrieval.day, last_day=retrieval.day, parsed=parsed, ending=ending
        )
        samples = as_grown(work, samples)
        if has_older_releases and not must_stop:
            parsed |= parse_samples(work, older_environments(work, releases, newest, ran), samples, ending)

        # Judge.
        reports.judge(samples, parsed, newest_only=ending.is_interrupted)
        ending.try_unless_cut_short(cross_check, work, sampled_hosts)

        # Report and publish.
        report = reports.write_run(retrieval.day, samples, ran)
        show_findings(report.findings, report.data)
        demo.say_notice(work.store)
        retrieval.show_summary()
        reports.show_place(report.data)
        if carbon:
            ending.try_unless_interrupted(publish, work, report.metrics(), carbon)
        status = ending.exit_status()
        if status == 0 and args.fail_on_break:
            return reports.fail_on_break(report.data)
        return status


def _report_so_far(reports: Reports, retrieval: Retrieval, ran: Sequence[Environment], parsed: set[Trial]) -> None:
    """Judge the newest dates and write the reports, so that there is a dashboard while the run goes on."""
    reports.judge(retrieval.samples, parsed, newest_only=True)
    reports.write_run(retrieval.day, retrieval.samples, ran)
