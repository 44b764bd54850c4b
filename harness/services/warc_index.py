"""pywb's index of WARC files, which stay where they are."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness.archive.compression import DecompressionError, decompress_file
from harness.errors import TardirError
from harness.files import write_atomically
from harness.services.tools import tool_variables

# Few enough for any system's limit on the length of a command.
FILES_PER_CALL = 1000

RowsByFile = dict[Path, list[str]]


def write_index(warcs: Iterable[Path], index: Path, indexer: Path) -> None:
    """Write a CDXJ index with file names relative to `/`. Files that have not changed are not read again."""
    memory = index.with_suffix(".json")
    known: dict[str, list[str]] = {}
    with suppress(FileNotFoundError, ValueError):
        known = json.loads(memory.read_bytes())
    stamps = {path: _stamp(path) for path in map(Path.resolve, warcs)}
    rows = {path: known[stamp] for path, stamp in stamps.items() if stamp in known}
    rows |= _read_all([path for path in stamps if path not in rows], indexer)
    if not any(rows.values()):
        raise TardirError("no pages to serve: none of the WARC files holds a readable page.")
    write_atomically(memory, json.dumps({stamps[path]: lines for path, lines in rows.items()}))
    write_atomically(index, "".join(sorted(line for lines in rows.values() for line in lines)))


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {path}"


def _read_all(paths: Sequence[Path], indexer: Path) -> RowsByFile:
    if len(paths) > FILES_PER_CALL:
        print(f"Indexing {len(paths):,} new files.", file=sys.stderr)
    batches = (paths[start : start + FILES_PER_CALL] for start in range(0, len(paths), FILES_PER_CALL))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {path: rows for batch in pool.map(partial(_read, indexer), batches) for path, rows in batch.items()}


def _read(indexer: Path, paths: Sequence[Path]) -> RowsByFile:
    return _index(indexer, [path for path in paths if _is_whole(path)])


def _is_whole(path: Path) -> bool:
    """pywb's indexer takes a file that was cut short for a good one."""
    try:
        with path.open("rb") as file:
            pieces = decompress_file(file, may_be_plain=path.suffix != ".gz")
            if not next(pieces, b"").startswith(b"WARC/"):
                return _leave_out(path, "it is not a WARC file")
            for _ in pieces:
                pass
    except (OSError, DecompressionError) as error:
        return _leave_out(path, error)
    return True


def _leave_out(path: Path, reason: object) -> bool:
    sys.stderr.write(f"tardir: left out the damaged file {path}: {reason}\n")
    return False


def _index(indexer: Path, paths: Sequence[Path]) -> RowsByFile:
    """The rows of each file that the indexer can read. One bad file fails a call, so a failed call is halved."""
    if not paths:
        return {}
    done = subprocess.run(
        [indexer, "--cdxj", "--dir-root=/", "--output=-", *paths],
        env=tool_variables(),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode < 0:
        raise TardirError(f"pywb's indexer was stopped by signal {-done.returncode}.")
    if not done.returncode and "Error while indexing" not in done.stderr:
        return _pages_by_file(paths, done.stdout)
    if len(paths) == 1:
        _leave_out(paths[0], "pywb cannot index it: " + done.stderr.strip().rpartition("\n")[2])
        return {}
    middle = len(paths) // 2
    return _index(indexer, paths[:middle]) | _index(indexer, paths[middle:])


def _pages_by_file(paths: Sequence[Path], cdxj: str) -> RowsByFile:
    rows: RowsByFile = {path: [] for path in paths}
    for line in cdxj.split("\n")[:-1]:
        row = json.loads(line.split(" ", 2)[2])
        # A conversion record has no status. It shares its page's address and time, and would be replayed instead.
        if "status" in row or row.get("mime") == "warc/revisit":
            rows[Path("/", row["filename"])].append(line + "\n")
    return rows
