"""Do all of a health check that needs the archive, for a job that does only the slow, paced part."""

import argparse

from harness.commands import options, setup
from harness.phrases import count
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.ending import Ending
from harness.steps.hosts import hosts_of_run
from harness.steps.housekeeping import merge_results
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.judging import judge_stored
from harness.steps.parsing import parse_samples
from harness.steps.retrieval import Retrieval
from harness.steps.settling import as_grown, may_want_pages, settle
from harness.steps.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "host", "releases", *options.SAMPLING, *options.PARSING, "budget", "shard")
    parser.add_argument(
        "--history", type=options.folder, metavar="DIR", help="first take these hosts' results from this data folder"
    )


def run(args: argparse.Namespace) -> int:
    """Sample the hosts of the newest release. Parse a sample only where its results could call for more pages."""
    with setup.workspace(args, ledger="history") as work:
        newest = newest_environment(work, chosen_releases(work, args.releases or ["all"]))
        named = setup.named_hosts(args, newest.scrapers, newest.title)
        hosts = hosts_of_run(work, named, newest.scrapers)
        if args.history:
            merge_results(work, args.history, work.content.shard.share(hosts))
        retrieval, ending = Retrieval(work, hosts, newest, work.budget), Ending()
        ending.step(retrieval.run)
        ending.step_if_well(_settle, work, newest, retrieval, ending)
        if retrieval.is_recorded:
            pages = sum(len(found.sample.pages) for found in as_grown(work, retrieval.samples))
            terminal.say(f"Sampled {count(pages)} of {count(len(retrieval.samples), 'host')}.")
            retrieval.show_summary()
        return ending.exit_status()


def _settle(work: Workspace, newest: Environment, retrieval: Retrieval, ending: Ending) -> None:
    """Parse the samples that may have to grow, and fetch more pages for those that suggest a change."""
    judge_stored(work, [sample.host for sample in retrieval.samples])
    undecided = [sample for sample in retrieval.samples if may_want_pages(work, sample)]
    parsed = parse_samples(work, [newest], undecided)
    settle(work, [sample.host for sample in undecided], retrieval.day, retrieval.day, parsed, ending)
