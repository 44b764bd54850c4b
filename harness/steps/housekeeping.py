"""Pruning and joining data folders. No result, and no page that was collected, is ever deleted."""

import shutil
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from harness.archive.cache import discard, is_sound, note_path
from harness.archive.memo import listings_dir
from harness.errors import UsageError, is_disk_full
from harness.files import collected_dir, replacing
from harness.judge.verdicts import Policy
from harness.records.content import Cut
from harness.records.observations import Sampling
from harness.steps.judging import judge_trials, newest_of, storing_afterwards, unjudged
from harness.steps.looking import stored_samplings
from harness.steps.page_cache import PageCache
from harness.steps.workspace import DataFolder, Workspace, rules_of
from harness.store.database import FILE_NAME
from harness.store.merging import merge_into
from harness.trends.history import HostHistory, fullest_sampling

# Files in these are named for their content, or are unique to the run that wrote them.
COLLECTED_FOLDERS = (collected_dir(Path()).name, "rendered")
_ABANDONED_AFTER_SECONDS = 3600
_CLEARLY_LARGER = 2  # times the pages of a whole sample, since those vary in size by chance


class Pruned(NamedTuple):
    """What was deleted, or would be."""

    sizes: list[int]  # of each record
    in_use: list[str]  # the hosts that were left alone, because another run has their pages in hand
    unjudged: list[str]  # the hosts whose pages had to go before there was room for their scores


def size_of(paths: Iterable[Path]) -> int:
    """Add up the sizes of those that are files."""
    size = 0
    for path in paths:
        with suppress(FileNotFoundError):  # Another run may rename or delete it.
            if path.is_file():
                size += path.stat().st_size
    return size


def clear_scratch(data_dir: Path, *, listings_too: bool) -> None:
    """Delete the saved copies of pages and unfinished files, and on request what was read from the sources' indexes."""
    shutil.rmtree(data_dir / "saved", ignore_errors=True)
    if listings_too:
        shutil.rmtree(listings_dir(data_dir), ignore_errors=True)
    for leftover in data_dir.rglob(".*.part"):  # of a process that was killed while it wrote
        with suppress(FileNotFoundError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                leftover.unlink()


def prune(work: Workspace, hosts: Collection[str], keep_since: date | None, *, dry_run: bool) -> Pruned:
    """Delete the records in no sample since `keep_since`. Without it, all outside each host's current samples."""
    cached = [folder.name for folder in sorted(work.cache.root.glob("*/")) if not hosts or folder.name in hosts]
    pruned = Pruned([], [], [])
    # Hosts that need no judging go first: they make room for the scores of the others.
    for host in sorted(cached, key=lambda host: _is_outdated(work, host)):
        with work.folder.locks.alone(host) as is_alone:
            if is_alone:
                _prune_host(work, host, keep_since, pruned, dry_run)
            else:
                pruned.in_use.append(host)
    return pruned


def _prune_host(work: Workspace, host: str, keep_since: date | None, pruned: Pruned, dry_run: bool) -> None:
    """Delete a host's unneeded records, and add them to `pruned`.

    After an upgrade its dates are still to be judged, which needs the pages, so that comes first. If the disk has no
    room for the scores, they are held in memory, and written once the pages are gone.
    """
    waiting = unjudged(work, [host])
    sizes = []
    loses_scores = work.store.is_in_memory and _is_outdated(work, host)
    if dry_run or work.store.is_in_memory:  # Only what decides which samples are kept.
        waiting = newest_of(work, waiting)
    else:
        with _despite_full_disk():
            judge_trials(work, waiting)
            waiting = []
    with _despite_full_disk(), storing_afterwards(work, waiting, store_scores=not dry_run):
        for record in _unneeded_records(work, host, keep_since):
            sizes.append(size_of([record]))
            if not dry_run:
                discard(record)
    pruned.sizes.extend(sizes)
    if sizes and not dry_run and (loses_scores or _is_outdated(work, host)):
        pruned.unjudged.append(host)


def _is_outdated(work: Workspace, host: str) -> bool:
    """Tell whether one of a host's results has no score by today's rules."""
    return any(each.is_outdated for each in unjudged(work, [host]))


@contextmanager
def _despite_full_disk() -> Iterator[None]:
    """Leave the block, and go on after it, if the disk is full."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if not is_disk_full(error):
            raise


def _unneeded_records(work: Workspace, host: str, keep_since: date | None) -> list[Path]:
    """List a host's records that are in no sample since that date, or with no date in no current sample."""
    history = work.history(host)
    if keep_since:
        kept = [sampling for sampling in history.record.all_samplings if sampling.day >= keep_since]
    else:
        kept = _current_samplings(history)
    samples = map(work.store.sample, {sampling.sample for sampling in kept})
    needed = {work.cache.path(host, page.record_id) for sample in samples for page in sample.pages}
    return [record for record in (work.cache.root / host).glob("*.warc.gz") if record not in needed]


def _current_samplings(history: HostHistory) -> list[Sampling]:
    """List the samples that are still of use: the one for `debug`, the one for `parse`, and the last large ones."""
    kept = stored_samplings(history, date.max)[:1]
    last_day = max(history.record.wanted, default=date.min)
    if to_parse := fullest_sampling(history.record, last_day):
        kept.append(to_parse)
    charted = [point.sampling for point in history.points if point.sampling]
    return [*kept, *_newest_and_larger(charted)]


def _newest_and_larger(oldest_first: Sequence[Sampling]) -> Iterator[Sampling]:
    """Yield the newest sample that has pages, and each earlier one that is clearly larger than those after it."""
    to_beat = 0
    for sampling in reversed(oldest_first):
        if sampling.tally.pages > to_beat:
            yield sampling
            if sampling.source == "collected" or sampling.cut == Cut.ENOUGH:  # It has all that is needed.
                return
            to_beat = sampling.tally.pages
            if not sampling.is_partial:
                to_beat *= _CLEARLY_LARGER


def merge_results(work: Workspace, folder: Path, hosts: Collection[str] | None = None) -> None:
    """Add another data folder's results: all, or those of some hosts."""
    if not (folder / FILE_NAME).is_file():
        raise UsageError(f"{folder} is no data folder: it has no {FILE_NAME}")
    if folder.resolve() != work.folder.path.resolve():
        merge_into(work.store, folder / FILE_NAME, rules_of(Policy(work.team.counted)), hosts)


def merge_folder(work: Workspace, folder: Path) -> None:
    """Add another data folder's results, cached pages and collected pages."""
    if folder.resolve() == work.folder.path.resolve():
        return
    merge_results(work, folder)
    _merge_cached_pages(work.folder, folder)
    _merge_collected_pages(work.folder.path, folder)


def _merge_cached_pages(ours: DataFolder, theirs: Path) -> None:
    """Copy each sound record that we lack, or have only damaged."""
    for record in PageCache(theirs).records():
        host = record.parent.name
        ours.locks.share(host)
        own = ours.cache.root / host / record.name
        if not is_sound(own) and is_sound(record):
            discard(own)
            _copy(record, own)
            if note_path(record).exists():
                _copy(note_path(record), note_path(own))


def _merge_collected_pages(ours: Path, theirs: Path) -> None:
    """Copy each of the collector's files that we lack, or have shorter: it may have been copied while it grew."""
    for name in COLLECTED_FOLDERS:
        for file in filter(Path.is_file, (theirs / name).rglob("*")):
            own = ours / file.relative_to(theirs)
            if not own.exists() or own.stat().st_size < file.stat().st_size:
                _copy(file, own)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as copy:
        shutil.copyfileobj(original, copy)
