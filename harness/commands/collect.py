"""`tardir collect`: fetch pages from the live sites into the archive."""

import argparse
import math
from importlib.util import find_spec
from pathlib import Path

from harness.collector import limits
from harness.collector.display import print_summary, showing_progress
from harness.collector.job import CollectJob, StopReason, VisitState
from harness.collector.sites import named_sites
from harness.collector.stopwords import StopWords, read_words, split_words
from harness.commands import options, setup
from harness.errors import TardirError, UsageError
from harness.records.content import MAX_PAGES
from harness.steps.hosts import stale_hosts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options of `tardir collect`."""
    parser.add_argument("sites", nargs="*", metavar="HOST_OR_START_URL", help="example.com, or a page to start from")
    parser.add_argument("--stale", action="store_true", help="also the hosts whose rows are grey or old")
    parser.add_argument(
        "--rate",
        type=_rate,
        default=limits.DEFAULT_RATE,
        metavar="N",
        help="the most requests a minute to one host (default: %(default)g)",
    )
    parser.add_argument("--render", action="store_true", help="also keep each page as headless Chromium shows it")
    parser.add_argument(
        "--stop-word", action="append", default=[], metavar="WORD", help="skip URLs with this path segment; may repeat"
    )
    parser.add_argument(
        "--stop-words-file", action="append", default=[], type=Path, metavar="FILE", help="more of them, one a line"
    )
    options.add(parser, "index", "data_dir", "pages", "budget")


def run(args: argparse.Namespace) -> int:
    """Visit the sites, and print what each gave."""
    if not args.sites and not args.stale:
        raise UsageError("name a host or a start URL, or give --stale (see `tardir collect --help`)")
    if not all(map(find_spec, ("scrapy", "playwright"))):
        raise TardirError("collect needs its optional extra. In tardir's checkout, run: pip install '.[collect]'")
    from harness.collector.all_sites import visit_sites

    sites = named_sites([*args.sites, *(_stale_hosts(args) if args.stale else [])])
    index = setup.recipe_index(args)
    job = CollectJob(
        sites,
        args.data_dir,
        args.pages or MAX_PAGES,
        args.rate,
        args.budget,
        args.render,
        _stop_words(args),
        indexed=index.addresses if index else {},
    )
    if not sites:
        print("No host is grey or old, so there is nothing to collect.")
        return 0
    states = [VisitState(site) for site in sites]
    with showing_progress(job, states):
        visit_sites(job, states)
    print_summary(job, states)

    endings = {tally.ending for tally in states}
    if StopReason.INTERRUPTED in endings:
        raise KeyboardInterrupt
    if endings == {StopReason.UNREACHABLE}:
        raise TardirError("no site could be reached. Check the names, the network and the proxy variables.")
    return 0


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not limits.SLOWEST_RATE <= rate < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of requests a minute from {limits.SLOWEST_RATE} up")
    return rate


def _stale_hosts(args: argparse.Namespace) -> list[str]:
    with setup.workspace(args, needs_results=True) as work:
        return stale_hosts(work)


def _stop_words(args: argparse.Namespace) -> StopWords:
    from_files = [word for path in args.stop_words_file for word in read_words(path)]
    return StopWords([*split_words("\n".join(args.stop_word)), *from_files])
