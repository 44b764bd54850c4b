"""Inspecting and pruning the data folder. Results, and pages that were collected, are never touched."""

import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from pathlib import Path

from harness.archive.cache import discard
from harness.archive.memo import listings_dir
from harness.steps.judging import judge_stored
from harness.steps.looking import stored_samplings
from harness.steps.workspace import Workspace
from harness.trends.changes import fullest_recent
from harness.trends.history import fullest_sampling

_ABANDONED_AFTER_SECONDS = 3600


def size_of(paths: Iterable[Path]) -> int:
    """Add up the sizes of those that are files."""
    return sum(path.stat().st_size for path in paths if path.is_file())


def unneeded_records(work: Workspace, hosts: Collection[str], keep_since: date | None) -> Iterator[Path]:
    """Yield the records in no sample since that date. With no date, those outside each host's current samples."""
    cached = [folder.name for folder in sorted(work.cache.root.glob("*/")) if not hosts or folder.name in hosts]
    judge_stored(work, cached)  # While the pages are there: after an upgrade, their dates are still to be judged.
    for history in work.histories(cached):
        if keep_since:
            kept = [sampling for sampling in history.record.samplings if sampling.day >= keep_since]
        else:
            fullest = (history.evidence[place].sampling for place in fullest_recent(history.evidence))
            to_parse = fullest_sampling(history.record, max(history.record.wanted, default=date.min))
            kept = [sampling for sampling in (*stored_samplings(history, date.max)[:1], to_parse, *fullest) if sampling]
        samples = map(work.store.sample, {sampling.sample for sampling in kept})
        needed = {work.cache.path(history.host, page.record_id) for sample in samples for page in sample.pages}
        yield from (record for record in (work.cache.root / history.host).glob("*.warc.gz") if record not in needed)


def prune(work: Workspace, records: Iterable[Path], *, listings_too: bool) -> None:
    """Delete these records, the saved copies of pages, and unfinished files."""
    for record in records:
        discard(record)
    for folder in (work.data_dir / "saved", *([listings_dir(work.data_dir)] if listings_too else [])):
        shutil.rmtree(folder, ignore_errors=True)
    for leftover in work.data_dir.rglob(".*.part"):  # of a process that was killed while it wrote
        if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
            leftover.unlink(missing_ok=True)
