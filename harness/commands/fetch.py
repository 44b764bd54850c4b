"""Sample and cache pages without parsing them, for a job that does only the slow, paced part."""

import argparse

from harness.budget import OutOfTimeError
from harness.commands import options, setup
from harness.phrases import count
from harness.report import terminal
from harness.steps import reporting
from harness.steps.hosts import hosts_of_run, require_supported
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.retrieval import Retrieval


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "host", "releases", "parser_date", *options.SAMPLING, "budget", "shard")


def run(args: argparse.Namespace) -> int:
    with setup.workspace(args) as work:
        newest = newest_environment(work, chosen_releases(work, args.releases or ["all"]))
        require_supported(args.host or [], newest.scrapers, newest.title)
        retrieval, stop = Retrieval(work, work.content_date), None
        try:
            retrieval.run(hosts_of_run(work, args.host or [], newest.scrapers), newest.name, work.budget)
        except OutOfTimeError as error:
            stop = error
        pages = sum(len(check.sample.pages) for check in retrieval.checks.values())
        terminal.say(f"Sampled {count(pages)} of {count(len(retrieval.checks), 'host')}.")
        reporting.show_gaps(retrieval)
        retrieval.require_some_page()
        return reporting.exit_status(stop)
