"""Say what a scheduled run has to do, as `name=value` lines for GitHub Actions' outputs."""

import argparse
import json
from contextlib import closing
from datetime import date

from harness.commands import options, setup
from harness.report import terminal
from harness.steps import planning
from harness.steps.hosts import hosts_of_run
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.judging import judge_stored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    part_count = options.whole_number(1, planning.MAX_JOBS)
    parser.add_argument("--shards", type=part_count, default=1, metavar="N", help="parts of the hosts (default: 1)")
    parser.add_argument("--groups", type=part_count, default=1, metavar="N", help="parts of the releases (default: 1)")
    options.add(parser, "host", "index", "releases", "content_date", "parser_date", "source", "pages", "data_dir")


def run(args: argparse.Namespace) -> int:
    """Print the date to check, and the jobs that have work left."""
    with setup.workspace(args) as opened:
        work = opened.with_content(day_is_named=args.content_date is not None)  # It plans a check.
        releases = chosen_releases(work, args.releases or ["all"])
        newest = newest_environment(work, releases)
        named = setup.named_hosts(args, newest.scrapers, newest.title)
        hosts = hosts_of_run(work, named, newest.scrapers)
        with closing(work.open_source(())) as source:
            day = planning.day_to_check(work, source, newest.release.uploaded if newest.release else date.min)
            is_outdated = day in planning.outdated_days(work, source)
        judge_stored(work, hosts)
        left = releases if is_outdated else planning.unfinished(work, day, hosts, releases)
    shards = min(args.shards, len(hosts))
    groups = planning.release_groups(left, min(args.groups, planning.MAX_JOBS // shards))
    terminal.note(
        f"{len(left)} releases have work left for {day}: {shards * len(groups)} jobs." if left else "Nothing new."
    )
    outputs = {
        "work": json.dumps(bool(left)),
        "content_date": day,
        "parser_date": work.parser_date,
        "newest": newest.name,
        "shard_count": shards,
        "shards": json.dumps(list(range(1, shards + 1))),
        "groups": json.dumps([{"number": n, "releases": " ".join(group)} for n, group in enumerate(groups, 1)]),
    }
    terminal.say("\n".join(f"{name}={value}" for name, value in outputs.items()))
    return 0
