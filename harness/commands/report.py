"""Write the reports again from stored results. Needs no network."""

import argparse

from harness.commands import options, setup
from harness.report import demo, terminal
from harness.report.tables import show_rows
from harness.steps.hosts import ANY_STORED, known_hosts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "host", "index", "data_dir", "source", "content_date", "budget", *options.REPORTING)
    options.add(parser, "fail_on_break", "site_url")


def run(args: argparse.Namespace) -> int:
    """Judge what is not yet judged, and report."""
    with setup.workspace(args, needs_results=True, must_write=args.fail_on_break) as work:
        named = setup.named_hosts(args, known_hosts(work), ANY_STORED)
        reports = setup.reports(args, work, named)
        if reports.is_far_behind():
            reports.judge(newest_only=True)
            reports.write_stored(args.content_date)
            terminal.note(f"The newest dates are judged. Meanwhile, see {args.out / 'index.html'}")
        reports.judge()
        report = reports.write_stored(args.content_date)
        show_rows(report.data)
        demo.say_notice(work.store)
        reports.show_place(report.data)
        return reports.fail_on_break(report.data) if args.fail_on_break else 0
