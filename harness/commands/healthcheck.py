"""Retrieve, parse, record and report."""

import argparse

from harness.budget import OutOfTimeError
from harness.commands import options, setup
from harness.report.metrics import metrics_of
from harness.report.tables import show_findings
from harness.steps import reporting
from harness.steps.cross_check import cross_check
from harness.steps.health import HealthCheck
from harness.steps.install import chosen_releases


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "host", "releases", *options.SAMPLING, *options.PARSING, "budget", "shard")
    options.add(parser, *options.REPORTING, "carbon")


def run(args: argparse.Namespace) -> int:
    carbon = setup.carbon_address(args)
    with setup.workspace(args) as work:
        reports = setup.reports(args, work)
        check = HealthCheck(work, work.content_date)
        releases = chosen_releases(work, args.releases or ["all"])
        check.run(releases, args.host or [], after_newest=lambda: reports.write_first(check))
        if not check.stop:
            try:
                cross_check(work, check.retrieval.checks)
            except (OutOfTimeError, KeyboardInterrupt) as stop:
                check.stop = stop
        if work.store.runs():
            findings = check.findings()
            show_findings(findings, reports.write(findings))
            reporting.show_gaps(check.retrieval)
            reports.show_place()
            if carbon and not isinstance(check.stop, KeyboardInterrupt):
                reporting.send(metrics_of(work.store, findings), carbon, work.store)
        return reporting.exit_status(check.stop)
