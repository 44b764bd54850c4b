"""Name each release at which a host's score changed on the same pages, and each date at which its pages changed."""

import argparse
import json
from dataclasses import replace

from harness.archive.candidates import Window
from harness.budget import OutOfTimeError
from harness.commands import options, setup
from harness.errors import ArchiveError, TardirError
from harness.files import write_atomically
from harness.records.content import Check
from harness.records.parsing import Environment
from harness.report import terminal
from harness.report.bisection import show_bisection
from harness.steps import reporting, stored_pages
from harness.steps.crawl_dates import crawl_dates
from harness.steps.examining import examine, only_page
from harness.steps.hosts import require_supported
from harness.steps.install import chosen_releases, newest_environment, working_environments
from harness.steps.workspace import Workspace
from harness.trends.bisection import bisection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", type=options.host, metavar="HOST")
    parser.add_argument("--url", help="compare the releases on this page alone")
    parser.add_argument("--since", type=options.past_date, metavar="DATE", help="sample each crawl since then too")
    options.add(parser, "releases", *options.SAMPLING, *options.PARSING, "budget", "out")


def run(args: argparse.Namespace) -> int:
    host = args.host
    with setup.workspace(args) as work:
        releases = chosen_releases(work, args.releases or ["all"], refresh=False)
        newest = newest_environment(work, releases)
        require_supported([host], newest.scrapers, newest.title)
        last = setup.checks(args, work, [host], newest)[host]
        checks = [*_earlier_checks(args, work, newest, last), last]
        by_date = [examine(work, newest, check) for check in checks]
        usable = [check for check in checks if check.sample.recipes and stored_pages.is_cached(work, check.sample)]
        if not usable:
            raise TardirError(f"no recipe of {host} is in its samples; `tardir debug {host}` shows what is")
        check = only_page(work, usable[-1], args.url) if args.url else usable[-1]
        by_release, is_complete = [examine(work, newest, check)], True
        try:
            for older in working_environments(work, releases):
                if older != newest and host in older.scrapers:
                    by_release.append(examine(work, older, check))
        except OutOfTimeError:
            is_complete = False
        stored = work.store.releases()
        found = {
            **bisection(by_release[::-1], by_date, stored),
            "host": host,
            "complete": is_complete,
            "broken": [
                release.version for release in releases if release.version in stored and stored[release.version].broken
            ],
            "made_up": work.store.made_up,
        }
    write_atomically(args.out / "bisect.json", json.dumps(found, indent=2) + "\n")
    show_bisection(found)
    terminal.say(f"\nWritten to {args.out / 'bisect.json'}")
    return reporting.exit_status(None if is_complete else OutOfTimeError())


def _earlier_checks(args: argparse.Namespace, work: Workspace, newest: Environment, last: Check) -> list[Check]:
    """One for each different sample, oldest first. The archive is asked only if it or --since is named."""
    by_day = {stored.day: stored_pages.load(work, stored) for stored in work.store.checks(args.host)}
    if args.since or args.source:
        since = args.since or Window.ending(last.day, work.look_back).first_day
        try:
            for day in crawl_dates(replace(work, content_date=last.day), since, [args.host]):
                dated = replace(work, content_date=day)
                found = stored_pages.checks_for(
                    dated, [args.host], newest.name, source_is_named=False, date_is_named=True
                )
                by_day |= {check.day: check for check in found.values()}
        except ArchiveError as error:
            if args.since:
                raise
            terminal.note(f"Using the stored dates only: {error}", "yellow")
    newest_first = [by_day[day] for day in sorted(by_day, reverse=True) if day < last.day and by_day[day].sample.pages]
    return sorted({check.sample: check for check in newest_first}.values(), key=lambda check: check.day)
