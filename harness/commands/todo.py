"""Print what to fix first, with the points of score that each fix gains."""

import argparse

from harness.commands import options, setup
from harness.report import demo
from harness.report.todo import show_todo
from harness.steps.hosts import ANY_STORED, known_hosts
from harness.steps.reporting import Reports


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    list_length = options.whole_number(1, 10_000)
    parser.add_argument(
        "--top", type=list_length, default=20, metavar="N", help="how many of each list to print (default: 20)"
    )
    options.add(parser, "host", "index", "data_dir", "source", "known_issues", "counted", "budget")


def run(args: argparse.Namespace) -> int:
    """Print the list from the stored results."""
    with setup.workspace(args, needs_results=True) as work:
        named_hosts = setup.named_hosts(args, known_hosts(work), ANY_STORED)
        reports = Reports(work, args.out, named_hosts, setup.commands(args, work))
        # This command only reads, so scores that are out of date are made again in memory.
        reports.judge(newest_only=True, store_scores=False)
        data = reports.gather(reports.last_day()).data
        show_todo(data, args.top, args.out)
        demo.say_notice(work.store)
        # The list cannot cover the team's recipes on grey hosts, which have no pages, so say how many there are.
        reports.show_grey_recipes(data)
        reports.warn_of_unused_issues(data)
    return 0
