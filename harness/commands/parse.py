"""Parse the pages that `fetch` cached for a date. It asks no archive, so any number of such jobs can run at once."""

import argparse
from contextlib import closing

from harness.budget import OutOfTimeError
from harness.commands import options, setup
from harness.errors import TardirError
from harness.phrases import count
from harness.report import terminal
from harness.steps import reporting
from harness.steps.health import fill_cells
from harness.steps.install import chosen_releases, working_environments
from harness.trends.findings import stored_findings, summarise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "content_date", "releases", "data_dir", "source", *options.PARSING, "budget")


def run(args: argparse.Namespace) -> int:
    with setup.workspace(args, needs_results=True) as work:
        store, stop = work.store, None
        days = {day for day, _ in store.runs()}
        if (day := args.content_date or max(days, default=work.content_date)) not in days:
            raise TardirError(f"nothing was fetched for {day}; run `tardir fetch --content-date {day}` first")
        samples = [store.sample(check.sample) for host in store.hosts() for check in store.checks(host, day)]
        try:
            with closing(working_environments(work, chosen_releases(work, args.releases or ["all"]))) as environments:
                for environment in environments:
                    fill_cells(work, day, environment, samples)
        except OutOfTimeError as error:
            stop = error
        # Judged here, where the work is spread over machines, and not after the merge.
        summarise(store, (found for sample in samples for found in stored_findings(store, sample.host, day)))
        terminal.say(f"Parsed the pages of {count(len(samples), 'host')} as of {day}.")
        return reporting.exit_status(stop)
