"""Inspecting and pruning the data folder. Results, and pages that were collected, are never touched."""

import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from pathlib import Path

from harness.archive.cache import discard
from harness.archive.memo import listings_dir
from harness.steps.stored_pages import stored_check
from harness.steps.workspace import Workspace

_ABANDONED_AFTER_SECONDS = 3600


def size_of(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())


def unneeded_records(work: Workspace, hosts: Collection[str], keep_since: date | None) -> Iterator[Path]:
    """Those in no sample since that date. With no date, those outside each host's newest sample."""
    for folder in sorted(work.cache.root.glob("*/")):
        host = folder.name
        if hosts and host not in hosts:
            continue
        if keep_since:
            samples = [work.store.sample(check.sample) for check in work.store.checks(host) if check.day >= keep_since]
        else:
            samples = [check.sample] if (check := stored_check(work, host)) else []
        needed = {
            work.cache.path(host, page.record_id) for sample in samples for page in sample.pages if page.record_id
        }
        yield from (record for record in folder.glob("*.warc.gz") if record not in needed)


def prune(work: Workspace, records: Iterable[Path], *, listings_too: bool) -> None:
    for record in records:
        discard(record)
    for folder in (work.data_dir / "saved", *([listings_dir(work.data_dir)] if listings_too else [])):
        shutil.rmtree(folder, ignore_errors=True)
    for leftover in work.data_dir.rglob(".*.part"):  # of a process that was killed while it wrote
        if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
            leftover.unlink(missing_ok=True)
