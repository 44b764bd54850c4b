"""Sample and cache pages without parsing them, for a job that does only the slow, paced part."""

import argparse

from harness.commands import options, setup
from harness.phrases import count
from harness.report import terminal
from harness.steps.ending import Ending
from harness.steps.hosts import hosts_of_run
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.retrieval import Retrieval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "host", "releases", "parser_date", *options.SAMPLING, "budget", "shard")


def run(args: argparse.Namespace) -> int:
    """Sample the hosts of the newest release."""
    with setup.workspace(args, is_check=True) as work:
        newest = newest_environment(work, chosen_releases(work, args.releases or ["all"]))
        named = setup.named_hosts(args, newest.scrapers, newest.title)
        retrieval, ending = Retrieval(work), Ending()
        ending.step(retrieval.run, hosts_of_run(work, named, newest.scrapers), newest, work.budget)
        if retrieval.is_recorded:
            pages = sum(len(found.sample.pages) for found in retrieval.samples)
            terminal.say(f"Sampled {count(pages)} of {count(len(retrieval.samples), 'host')}.")
            retrieval.show_gaps()
        return ending.exit_status()
