"""Listing the captures in one web archive, whatever wrote it and however damaged it is."""

import io
import mmap
import re
import zlib
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from harness.archive.candidates import HTML_TYPES
from harness.archive.compression import GZIP_START
from harness.archive.sources.cdx_rows import media_type
from harness.archive.sources.conversion import convert, converter_for
from harness.records.content import Capture

_DAMAGED = "is damaged"
_MOST_RESTARTS = 1000
_RECORD_START = re.compile(r"WARC/1\.[01]$")


class _ZippedAsAWholeError(Exception):
    """Records in such a file cannot be read from an offset."""


def scan(path: Path, unpack_to: Path) -> tuple[list[Capture], list[str]]:
    """List the captures of every sound record, and what is wrong with the file.

    A file whose records cannot be read where they lie is first converted to a plain WARC file at `unpack_to`.
    """
    if not converter_for(path.name):
        with suppress(_ZippedAsAWholeError):
            return _scan(path)
    with redirect_stderr(io.StringIO()):  # warcio prints its complaints
        problems = convert(path, unpack_to)
    if not unpack_to.stat().st_size:
        return [], problems or ["holds no pages"]
    try:
        captures, damage = _scan(unpack_to)
    except _ZippedAsAWholeError:
        return [], ["is compressed twice"]
    return captures, problems or damage


def _scan(path: Path) -> tuple[list[Capture], list[str]]:
    """List a WARC file's captures, and say whether it is damaged. After any damage, go on at the next record."""
    captures: list[Capture] = []
    if not path.stat().st_size:
        return captures, [_DAMAGED]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        record_start = GZIP_START if content[:3] == GZIP_START or path.suffix == ".gz" else b"WARC/1."
        position = 0
        for restarts in range(_MOST_RESTARTS):
            for end, capture in _sound_records(file, position, str(path)):
                position = end
                if capture:
                    captures.append(capture)
            is_at_end = not content[position : position + 4096].strip()
            if is_at_end:
                return captures, [_DAMAGED] if restarts else []
            position = content.find(record_start, position + 1)
            if position < 0:
                break
    return captures, [_DAMAGED]


def _sound_records(file: BinaryIO, position: int, name: str) -> Iterator[tuple[int, Capture | None]]:
    """Yield where each record ends, and its capture if it is one, from a position up to the first damage."""
    file.seek(position)
    records = ArchiveIterator(file)
    while True:
        try:
            with redirect_stderr(io.StringIO()):  # warcio prints its complaints
                record = next(records)
                offset, length = records.get_record_offset(), records.get_record_length()
        except (StopIteration, ArchiveLoadFailed, zlib.error, AttributeError, ValueError):
            return
        unread = getattr(record.raw_stream, "limit", None)  # None without a Content-Length
        if not _has_whole_headers(record) or unread != 0 or records.err_count:
            return
        if records.reader.decompressor and records.next_line:
            raise _ZippedAsAWholeError
        if records.reader.decompressor and not records.reader.decompressor.eof:
            return
        yield offset + length, _capture_of(record, name, offset, length)


def _timestamp(record: Any) -> str:
    """Give a record's date as 14 digits in UTC, or nothing if it cannot be read."""
    try:
        moment = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
    except ValueError:
        return ""
    return f"{moment - (moment.utcoffset() or timedelta()):%Y%m%d%H%M%S}"


def _has_whole_headers(record: Any) -> bool:
    """Tell whether a record's WARC headers are complete, and are those of one record.

    Where a record is cut off within its headers, the next one's run on from there.
    """
    headers = record.rec_headers
    names = [name.lower() for name, _ in headers.headers]
    if any(names.count(name) > 1 for name in ("warc-type", "warc-date", "warc-record-id", "warc-target-uri")):
        return False
    if any(_RECORD_START.search(name + value) for name, value in headers.headers):
        return False
    if record.rec_type == "response" and not headers.get_header("WARC-Target-URI"):
        return False
    return bool(_timestamp(record) and headers.get_header("WARC-Type"))


def _capture_of(record: Any, file: str, offset: int, length: int) -> Capture | None:
    """Describe a record as an index would. Give None for one that is no answer of a site, such as a request."""
    if record.rec_type not in ("response", "revisit", "resource"):
        return None
    field = record.rec_headers.get_header
    http = record.http_headers
    if not http and record.rec_type == "response":
        return None
    code = http.get_statuscode() if http else "200"
    if not re.fullmatch(r"\d{3}", code):
        return None
    content_type = http.get_header("Content-Type") if http else None
    if record.rec_type == "resource":
        content_type = record.content_type or "application/octet-stream"
    timestamp = _timestamp(record)
    return Capture(
        url=field("WARC-Target-URI", ""),
        timestamp=timestamp,
        status=304 if record.rec_type == "revisit" and code == "200" else int(code),
        mime=media_type(content_type) or HTML_TYPES[0],
        location=http.get_header("Location") if http else None,
        truncated=bool(field("WARC-Truncated")),
        for_robots=field("Tardir-Purpose") == "discovery" or "/robotstxt/" in file,
        file=file,
        offset=offset,
        length=length,
        revision=timestamp + field("WARC-Record-ID", "") + field("WARC-Payload-Digest", ""),
    )
