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
from harness.steps.settling import as_grown, settle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "host", "releases", *options.SAMPLING, *options.PARSING, "budget", "shard")
    options.add(parser, *options.REPORTING, "site_url", "carbon", "fail_on_break")


def run(args: argparse.Namespace) -> int:
    """Check the newest release, report, check the older ones, and report again."""
    carbon = setup.carbon_address(args)
    ending = Ending()
    with setup.workspace(args, ledger="history") as work:
        reports, dashboard = setup.reports(args, work), args.out / "index.html"

        # Install.
        releases = chosen_releases(work, args.releases or ["all"])
        newest = newest_environment(work, releases)
        ran = [newest]  # `older_environments` adds the others as they run.
        named = setup.named_hosts(args, newest.scrapers, newest.title)
        hosts = hosts_of_run(work, named, newest.scrapers)

        # Fetch from the newest crawl, and parse with the newest release. Report on that before any slow search.
        retrieval = Retrieval(work, hosts, newest, work.budget.part(SHARE_OF_BUDGET), parse=True)
        ending.step(retrieval.sample_newest_crawl)
        if not retrieval.is_recorded and not (ending.is_out_of_time and work.store.runs()):
            return ending.exit_status()
        must_search = bool(retrieval.postponed) and not ending.is_early
        parsed = retrieval.parsed | parse_samples(work, [newest], retrieval.samples, ending)
        if must_search and retrieval.samples and not ending.is_early:
            ending.step(_report_so_far, reports, retrieval, ran, parsed)
            rest = count(len(retrieval.postponed), "host")
            terminal.note(f"The newest crawl is done. While older ones are searched for {rest}, see {dashboard}")

        # Search the older crawls for the other hosts. Report again while the older releases run.
        if must_search:
            ending.step(retrieval.search_older_crawls)
            parsed |= retrieval.parsed | parse_samples(work, [newest], retrieval.samples, ending)
        samples = retrieval.samples
        is_over = ending.is_interrupted or work.budget.left() <= 0 or (ending.is_early and not samples)
        if not is_over and (newest.release != releases[-1] or reports.is_far_behind()):
            ending.step(_report_so_far, reports, retrieval, ran, parsed)
            terminal.note(f"The newest is done. While the others run, see {dashboard}")

        # Grow the samples that suggest a change, before the older releases meet them.
        parsed |= settle(work, [sample.host for sample in samples], retrieval.day, retrieval.day, parsed, ending)
        samples = as_grown(work, samples)
        if not is_over and newest.release != releases[-1]:
            parsed |= parse_samples(work, older_environments(work, releases, newest, ran), samples, ending)

        # Judge.
        reports.judge(samples, parsed, newest_only=ending.is_interrupted)
        ending.step_if_well(cross_check, work, [sample.host for sample in samples])

        # Report and publish.
        report = reports.write_run(retrieval.day, samples, ran)
        show_findings(report.findings, report.data)
        demo.say_notice(work.store)
        retrieval.show_summary()
        reports.show_place(report.data)
        if carbon:
            ending.step(publish, work, report.metrics(), carbon)
        return ending.exit_status() or (reports.fail_on_break(report.data) if args.fail_on_break else 0)


def _report_so_far(reports: Reports, retrieval: Retrieval, ran: Sequence[Environment], parsed: set[Trial]) -> None:
    reports.judge(retrieval.samples, parsed, newest_only=True)
    reports.write_run(retrieval.day, retrieval.samples, ran)
