"""Joining data folders."""

import shutil
from pathlib import Path

from harness.archive.cache import PageCache, discard, is_sound, note_path
from harness.files import collected_dir, replacing
from harness.steps.workspace import Workspace
from harness.store.database import FILE_NAME
from harness.store.merging import merge_into

# Files in these are named for their content, or are unique to the run that wrote them.
COLLECTED_FOLDERS = (collected_dir(Path()).name, "rendered")


def merge_folder(work: Workspace, folder: Path) -> None:
    """Add another data folder's results, cached pages and collected pages."""
    if folder.resolve() == work.data_dir.resolve():
        return
    merge_into(work.store, folder / FILE_NAME)
    for record in PageCache(folder).records():
        own = work.cache.root / record.parent.name / record.name
        if not is_sound(own) and is_sound(record):
            discard(own)
            _copy(record, own)
            if note_path(record).exists():
                _copy(note_path(record), note_path(own))
    for file in (file for name in COLLECTED_FOLDERS for file in (folder / name).rglob("*") if file.is_file()):
        own = work.data_dir / file.relative_to(folder)
        if not own.exists() or own.stat().st_size < file.stat().st_size:  # It may have been copied while it grew.
            _copy(file, own)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as copy:
        shutil.copyfileobj(original, copy)
