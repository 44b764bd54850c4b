"""Send stored results to carbon. Sending them again overwrites them, so it is safe to repeat."""

import argparse
from datetime import date

from harness.commands import options, setup
from harness.errors import UsageError
from harness.steps.hosts import ANY_STORED, known_hosts
from harness.steps.judging import judge_stored
from harness.steps.reporting import publish, stored_metrics


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "carbon", "data_dir", "source", "host", "index", "content_date", "budget", "required")
    parser.add_argument(
        "--since", type=options.past_date, default=date.min, metavar="DATE", help="leave out earlier dates"
    )


def run(args: argparse.Namespace) -> int:
    """Send the metrics of the chosen hosts and dates."""
    carbon = setup.carbon_address(args)
    if not carbon:
        raise UsageError("say where to send them, with --carbon HOST:PORT")
    with setup.workspace(args, needs_results=True) as work:
        named = setup.named_hosts(args, known_hosts(work), ANY_STORED)
        judge_stored(work, hosts := work.store.hosts(), store_scores=False)
        days = sorted({run.day for run in work.store.runs() if args.since <= run.day <= work.content.day})
        publish(work, stored_metrics(work, named or hosts, days, list(args.team_hosts)), carbon)
    return 0
