"""Inspect, verify or prune the cached pages. No result is lost by it."""

import argparse
from dataclasses import replace
from datetime import date
from pathlib import Path

from harness.archive.cache import discard, is_sound
from harness.commands import options, setup
from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.tables import plain_table
from harness.steps import housekeeping
from harness.steps.page_cache import PageCache
from harness.steps.workspace import Workspace

_LARGEST_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("action", nargs="?", choices=("show", "verify", "prune"), default="show")
    parser.add_argument("--dry-run", action="store_true", help="say what would be deleted, and delete nothing")
    parser.add_argument("--listings", action="store_true", help="prune: also what was read from the archive's index")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--keep-since", type=options.past_date, metavar="DATE", help="prune: keep the pages of checks since then"
    )
    which.add_argument("--all", dest="keep_since", action="store_const", const=date.max, help="prune: keep no page")
    options.add(parser, "host", "data_dir", "source")


def run(args: argparse.Namespace) -> int:
    """Show, verify or prune."""
    must_write = args.action == "prune" and not args.dry_run
    with setup.workspace(args, needs_results=True, must_write=must_write, may_lack_room=True) as work:
        if data_dir := work.cache.read_only_dir:  # It is that folder that is asked about, and not its stand-in.
            work = replace(work, folder=work.folder._replace(path=data_dir, cache=PageCache(data_dir)))
        records = sorted(path for path in work.cache.records() if not args.host or path.parent.name in args.host)
        if args.action == "show":
            _show(work, records)
        elif args.action == "verify":
            _verify(work, records, dry_run=args.dry_run)
        else:
            _prune(work, args)
    return 0


def _prune(work: Workspace, args: argparse.Namespace) -> None:
    if not args.dry_run:
        housekeeping.clear_scratch(work.folder.path, listings_too=args.listings)
    sizes, in_use, unjudged = housekeeping.prune(work, args.host or (), args.keep_since, dry_run=args.dry_run)
    amount = f"{count(len(sizes), 'record')} ({wording.megabytes(sum(sizes))})"
    terminal.say(f"{'Would delete' if args.dry_run else 'Deleted'} {amount}. All results are kept.")
    if in_use:
        terminal.say(f"Left alone, because another run is using their pages: {some_of(in_use)}")
    if unjudged:
        terminal.say(f"With no room to store new scores, these have dates that stay unchecked: {some_of(unjudged)}")


def _show(work: Workspace, records: list[Path]) -> None:
    """Print the size of each part of the data folder, and of the largest hosts."""
    parts = plain_table(f"In {work.folder.path.name}", "Size", numbers=(1,))
    for part in sorted(work.folder.path.iterdir()):
        parts.add_row(terminal.inert(part.name), wording.megabytes(housekeeping.size_of([part, *part.rglob("*")])))
    terminal.out.print(parts)
    by_host: dict[str, list[Path]] = {}
    for record in records:
        by_host.setdefault(record.parent.name, []).append(record)
    sizes = {host: housekeeping.size_of(paths) for host, paths in by_host.items()}
    hosts = plain_table("Largest hosts", "Records", "Size", "Dates", numbers=(1, 2, 3))
    for host in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_LARGEST_SHOWN]:
        dates = str(len(work.store.record_of(host).wanted))
        hosts.add_row(terminal.inert(host), str(len(by_host[host])), wording.megabytes(sizes[host]), dates)
    terminal.say(f"\n{count(len(records), 'record')} of {count(len(by_host), 'host')}")
    terminal.out.print(hosts)


def _verify(work: Workspace, records: list[Path], *, dry_run: bool) -> None:
    """Check the records and the store, and delete the records that are damaged."""
    damaged = []
    for record in (record for record in records if not is_sound(record)):
        # Another run may be between writing it and its note, or may just have pruned it.
        with work.folder.locks.alone(record.parent.name) as is_alone:
            if is_alone and record.exists() and not is_sound(record):
                damaged.append(record)
                if not dry_run:
                    discard(record)
            elif not is_alone:
                terminal.say(f"In use by another run, and not verified: {record}")
    for record in damaged:
        terminal.say(f"Damaged{'' if dry_run else ', and deleted so that it is fetched again'}: {record}")
    terminal.say(f"{len(records) - len(damaged):,} of {count(len(records), 'record')} are sound.")
    work.store.verify()
    terminal.say("The store is sound.")
