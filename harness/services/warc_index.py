"""Writing the CDXJ index by which pywb finds each page in the WARC files, which stay where they are.

pywb's own `cdx-indexer` makes the rows. This file adds what that lacks: it leaves out damaged files and names them,
and it caches each file's rows, so that a later start reads only the files that are new or changed.

cdxj-indexer (1.5.0) would not replace any of that. It too indexes a record that was cut short as a good one, ends the
whole call at one missing file or bad date, and caches nothing. It depends on `surt`, which is under the AGPL, so it
could not be imported either, and would be one more program to install.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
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
    cache_file = index.with_suffix(".json")
    cached: dict[str, list[str]] = {}
    with suppress(FileNotFoundError, ValueError):
        cached = json.loads(cache_file.read_bytes())
    keys = {path: _cache_key(path) for path in map(Path.resolve, warcs)}
    rows = {path: cached[key] for path, key in keys.items() if key in cached}
    rows |= _index_in_batches(indexer, [path for path in keys if path not in rows])
    if not any(rows.values()):
        raise TardirError("no pages to serve: none of the WARC files holds a readable page.")
    write_atomically(cache_file, json.dumps({keys[path]: lines for path, lines in rows.items()}))
    write_atomically(index, "".join(sorted(line for lines in rows.values() for line in lines)))


def _cache_key(path: Path) -> str:
    """Return a text that changes when the file does. It is empty if the file is missing."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {path}"


def _index_in_batches(indexer: Path, paths: Sequence[Path]) -> RowsByFile:
    """Return the rows of the files that are not damaged, with one batch running on each core."""
    if len(paths) > FILES_PER_CALL:
        print(f"Indexing {len(paths):,} new files.", file=sys.stderr)

    def index_batch(batch: Sequence[Path]) -> RowsByFile:
        return _run_indexer(indexer, [path for path in batch if _is_whole(path)])

    batches = (paths[start : start + FILES_PER_CALL] for start in range(0, len(paths), FILES_PER_CALL))
    rows: RowsByFile = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for batch_rows in pool.map(index_batch, batches):
            rows |= batch_rows
    return rows


def _is_whole(path: Path) -> bool:
    """Tell whether a file is a WARC file that decompresses to its end, and warn if not.

    pywb's indexer takes a file that was cut short for a good one.
    """
    try:
        with path.open("rb") as file:
            pieces = decompress_file(file, may_be_plain=path.suffix != ".gz")
            if not next(pieces, b"").startswith(b"WARC/"):
                _warn_left_out(path, "it is not a WARC file")
                return False
            for _ in pieces:  # Reading raises at any damage.
                pass
    except (OSError, DecompressionError) as error:
        _warn_left_out(path, str(error))
        return False
    return True


def _warn_left_out(path: Path, reason: str) -> None:
    sys.stderr.write(f"tardir: left out the damaged file {path}: {reason}\n")


def _run_indexer(indexer: Path, paths: Sequence[Path]) -> RowsByFile:
    """Return the rows of each file that the indexer can read.

    One bad file fails the whole call. Each half of the files is then tried again, until the bad one stands alone.
    """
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
    if done.returncode == 0 and "Error while indexing" not in done.stderr:
        return _pages_by_file(paths, done.stdout)
    if len(paths) == 1:
        last_line = done.stderr.strip().rpartition("\n")[2]
        _warn_left_out(paths[0], f"pywb cannot index it: {last_line}")
        return {}
    middle = len(paths) // 2
    return _run_indexer(indexer, paths[:middle]) | _run_indexer(indexer, paths[middle:])


def _pages_by_file(paths: Sequence[Path], cdxj: str) -> RowsByFile:
    """Group the indexer's lines by file, and keep only those of responses and revisits."""
    rows: RowsByFile = {path: [] for path in paths}
    for line in cdxj.split("\n")[:-1]:
        _url_key, _timestamp, fields = line.split(" ", 2)
        row = json.loads(fields)
        # A conversion record has no status. It shares its page's address and time, and would be replayed instead.
        if "status" in row or row.get("mime") == "warc/revisit":
            rows[Path("/", row["filename"])].append(line + "\n")
    return rows
