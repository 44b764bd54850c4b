"""Send stored results to carbon. Sending them again overwrites them, so it is safe to repeat."""

import argparse
from datetime import date

from harness.commands import options, setup
from harness.errors import UsageError
from harness.steps import reporting
from harness.steps.hosts import require_supported


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "carbon", "data_dir", "source", "host", "content_date")
    parser.add_argument(
        "--since", type=options.past_date, default=date.min, metavar="DATE", help="leave out earlier dates"
    )


def run(args: argparse.Namespace) -> int:
    if not (carbon := setup.carbon_address(args)):
        raise UsageError("say where to send them, with --carbon HOST:PORT")
    with setup.workspace(args, needs_results=True) as work:
        require_supported(args.host or [], work.store.hosts(), "any stored run")
        days = sorted({day for day, _ in work.store.runs() if args.since <= day <= work.content_date})
        reporting.send(reporting.stored_metrics(work.store, args.host or work.store.hosts(), days), carbon, work.store)
    return 0
