"""Name each release at which a host's score changed on the same pages, and each date at which its pages changed."""

import argparse
import json

from harness.archive.candidates import Window
from harness.commands import options, setup
from harness.debug.bisection import bisection
from harness.debug.bisection_report import show_bisection
from harness.debug.examining import examine, statuses_of
from harness.errors import ArchiveError, TardirError
from harness.files import write_atomically
from harness.records.parsing import Environment
from harness.report import demo, terminal
from harness.steps import looking
from harness.steps.content_dates import crawl_dates
from harness.steps.ending import Ending
from harness.steps.hosts import require_supported
from harness.steps.install import chosen_releases, environments_with, newest_environment
from harness.steps.judging import judge_stored
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("host", type=options.host, metavar="HOST")
    parser.add_argument("--url", help="compare the releases on this page alone")
    parser.add_argument("--since", type=options.past_date, metavar="DATE", help="sample each crawl since then too")
    options.add(parser, "releases", *options.SAMPLING, *options.PARSING, "budget", "out")


def run(args: argparse.Namespace) -> int:
    """Try the newest release on each date's pages, and every release on the newest recipes."""
    host = args.host
    ending = Ending()
    with setup.workspace(args) as work:
        releases = chosen_releases(work, args.releases or ["all"], refresh=False)
        newest = newest_environment(work, releases)
        require_supported([host], newest.scrapers, newest.title)
        last = looking.sample_for(work, host, newest)
        samples = [*_earlier_samples(args, work, newest, last), last]
        cached = [sample for sample in samples if looking.is_cached(work, sample)]
        usable = [sample for sample in cached if sample.sample.recipes]
        if not usable:
            raise TardirError(f"no recipe of {host} is in its samples; `tardir debug {host}` shows what is")
        parsed = parse_samples(work, [newest], cached)

        same_pages = looking.only_page(work, usable[-1], args.url) if args.url else usable[-1]
        tried = [newest]
        older = environments_with(work, host, releases, newest, tried, try_all=bool(args.releases))
        parsed |= parse_samples(work, older, [same_pages], ending)
        judge_stored(work, [host], parsed)

        by_release = statuses_of(work, [each for each in reversed(tried) if host in each.scrapers], same_pages)
        by_date = [examine(work, newest, sample).status for sample in samples]
        stored = work.store.releases()
        found = {
            **bisection(by_release, by_date, stored),
            "host": host,
            "complete": not ending.is_early,
            "broken": [r.version for r in releases if r.version in stored and not stored[r.version].hosts],
        }
    write_atomically(args.out / "bisect.json", json.dumps(demo.mark_json(work.store, found), indent=2) + "\n")
    show_bisection(found)
    demo.say_notice(work.store)
    terminal.say(f"\nWritten to {args.out / 'bisect.json'}")
    return ending.exit_status()


def _earlier_samples(
    args: argparse.Namespace, work: Workspace, newest: Environment, last: HostSample
) -> list[HostSample]:
    """Give the host's samples from before the last one, oldest first, and each set of pages only once.

    They are the stored ones. With --since or --source, each earlier crawl is sampled too.
    """
    host = last.host
    last_day = last.sampling.day
    by_day = {s.day: s for s in reversed(looking.stored_samplings(work.history(host), last_day))}
    if args.since or work.content.source_is_named:
        since = args.since or Window.ending(last_day, work.content.look_back).first_day
        try:
            for day in crawl_dates(work.with_content(day=last_day), since, [host]):
                dated = work.with_content(day=day, day_is_named=True, source_is_named=False)
                if found := looking.samples_for(dated, [host], newest).get(host):
                    by_day[day] = found.sampling
        except ArchiveError as error:
            if args.since:
                raise
            terminal.note(f"Using the stored dates only: {error}", "yellow")
    earlier = (by_day[day] for day in sorted(by_day, reverse=True) if day < last_day and by_day[day].tally.pages)
    return [work.load(sampling) for sampling in sorted({s.name: s for s in earlier}.values(), key=lambda s: s.day)]
