"""Parse the pages that `fetch` cached for a date. It asks no archive, so any number of such jobs can run at once."""

import argparse
from itertools import chain

from harness.commands import options, setup
from harness.errors import TardirError
from harness.phrases import count
from harness.report import terminal
from harness.steps.ending import Ending
from harness.steps.install import chosen_releases, newest_environment, older_environments
from harness.steps.judging import judge_stored
from harness.steps.parsing import parse_samples
from harness.trends.history import fullest_sampling


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "content_date", "releases", "data_dir", "source", *options.PARSING, "budget")


def run(args: argparse.Namespace) -> int:
    """Parse and judge each host's largest sample of that date."""
    with setup.workspace(args, ledger="history", needs_results=True) as work:
        days, ending = {run.day for run in work.store.runs()}, Ending()
        day = args.content_date or max(days, default=work.content.day)
        if day not in days:
            raise TardirError(f"nothing was fetched for {day}; run `tardir fetch --content-date {day}` first")
        fetched = (fullest_sampling(work.store.record_of(host), day) for host in work.store.hosts())
        samples = [work.load(sampling) for sampling in fetched if sampling]
        releases = chosen_releases(work, args.releases or ["all"])
        newest = newest_environment(work, releases)
        parsed = parse_samples(work, chain([newest], older_environments(work, releases, newest)), samples, ending)
        # Here, where the pages are, and not after a merge.
        judge_stored(work, [sample.host for sample in samples], parsed, unchecked_too=True)
        if not ending.is_early:
            terminal.say(f"Parsed the pages of {count(len(samples), 'host')} as of {day}.")
        return ending.exit_status()
