"""The page cache: one WARC file a record, and beside it what decoding, recognising and reading it found."""

import fcntl
import hashlib
import json
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from w3lib.encoding import html_to_unicode
from zlib_ng import gzip_ng, zlib_ng

from harness.archive import warc
from harness.archive.compression import DecompressionError, pack, unpack
from harness.archive.sources.protocol import RecordReader
from harness.errors import FAULTS_OF_TARDIR
from harness.files import write_atomically
from harness.page import reading, recognition
from harness.page.document import Document
from harness.records import page_file
from harness.records.content import Capture, SampledPage, SkipReason
from harness.records.stated import PageReading

log = logging.getLogger(__name__)
_SUFFIX = ".warc.gz"
_GONE_OR_DAMAGED: Any = (OSError, EOFError, ValueError, zlib_ng.error)


class Note(NamedTuple):
    """What decoding and recognising a record found."""

    checksum: int  # of the file
    recogniser: int
    location: str | None
    size: int
    skipped: SkipReason | None = None
    page_id: str | None = None


def note_path(record: Path) -> Path:
    """Give the path of a record's note."""
    return record.with_name(record.name.removesuffix(_SUFFIX) + ".json")


def _reading_path(record: Path) -> Path:
    return record.with_name(record.name.removesuffix(_SUFFIX) + ".reading")


def _read_note(record: Path) -> Note | None:
    try:
        found = json.loads(note_path(record).read_bytes())
        return Note(*(found[name] for name in Note._fields))
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def is_sound(record: Path) -> bool:
    """Tell whether a record is there, and is as it was written."""
    note = _read_note(record)
    return record.is_file() and (note is None or note.checksum == zlib.crc32(record.read_bytes()))


def discard(record: Path) -> None:
    """Delete a record and what was found in it."""
    for path in (_reading_path(record), note_path(record), record):
        path.unlink(missing_ok=True)


class HostLocks:
    """Keeps one process from deleting the pages of a host that another is using. A lock ends with its process."""

    def __init__(self, data_dir: Path) -> None:
        self._path, self._held = data_dir.absolute() / "pages/.lock", set[str]()

    @cached_property
    def _file(self) -> BinaryIO:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return self._path.open("a+b")

    def _lock(self, host: str, how: int) -> None:
        fcntl.lockf(self._file, how, 1, zlib.crc32(host.encode()))  # One byte of one file stands for each host.

    def share(self, host: str) -> None:
        """Keep a host's pages from being deleted until `close`. Wait if they are being deleted just now."""
        if host not in self._held:
            self._lock(host, fcntl.LOCK_SH)
            self._held.add(host)

    @contextmanager
    def alone(self, host: str) -> Iterator[bool]:
        """Keep others from a host's pages during the block. Give False if one is using them."""
        try:
            self._lock(host, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            yield False
            return
        self._held.add(host)
        try:
            yield True
        finally:
            self._held.remove(host)
            self._lock(host, fcntl.LOCK_UN)

    def close(self) -> None:
        """Give up all locks."""
        if "_file" in vars(self):
            self._file.close()


class PageCache:
    """The records in a data folder. Those of a second, read-only folder can be read through it."""

    def __init__(self, data_dir: Path, read_only_dir: Path | None = None, locks: HostLocks | None = None) -> None:
        self.root = data_dir.absolute() / "pages"
        self.read_only_dir, self._locks = read_only_dir, locks
        self.keeps_readings = True
        self._read_only = read_only_dir and PageCache(read_only_dir)

    def _own_path(self, host: str, record_id: str) -> Path:
        if self._locks:
            self._locks.share(host)
        return self.root / f"{host}/{record_id}{_SUFFIX}"

    def path(self, host: str, record_id: str | None) -> Path:
        """Give the path that a record is read from."""
        own = self._own_path(host, record_id or "")
        return self._read_only.path(host, record_id) if self._read_only and not own.exists() else own

    def records(self) -> Iterator[Path]:
        """Yield the path of every record."""
        return self.root.glob(f"*/*{_SUFFIX}")

    def holds(self, host: str, capture: Capture) -> bool:
        """Tell whether a capture's record is here."""
        return self.path(host, capture.record_id).is_file()

    def fetch(self, host: str, capture: Capture, source: RecordReader) -> Note:
        """Give a capture's note. The source is asked only for a record that is not here, or is damaged."""
        path, own_path = self.path(host, capture.record_id), self._own_path(host, capture.record_id)
        with suppress(FileNotFoundError):
            packed, note = path.read_bytes(), _read_note(path)
            if note and note.checksum == zlib.crc32(packed) and note.recogniser == recognition.VERSION:
                return note
            try:
                return _keep(own_path, capture, *_checked(warc.first_member(packed), capture))
            except warc.DamagedRecordError as error:
                log.warning("%s: %s; fetching it again", path, error)
        return _keep(own_path, capture, *source.read(capture, lambda packed: _checked(packed, capture)))

    def utf8(self, host: str, page: SampledPage) -> bytes | None:
        """Give a page's text in UTF-8, or None if its record is gone or damaged."""
        try:
            return bytes(page_file.read_utf8(self.path(host, page.record_id), page.page_id or "", gzip_ng.decompress))
        except _GONE_OR_DAMAGED:
            return None

    def text(self, host: str, page: SampledPage) -> str | None:
        """Give a page's decoded text, or None if its record is gone or damaged."""
        return None if (utf8 := self.utf8(host, page)) is None else utf8.decode()

    def reading(self, host: str, page: SampledPage) -> PageReading | None:
        """Give what a page states, which is read only once. Give None if its record is gone or damaged."""
        heading = _heading(page.page_id)
        with suppress(FileNotFoundError, DecompressionError):
            kept = unpack(_reading_path(self.path(host, page.record_id)).read_bytes())
            if kept.startswith(heading):
                return PageReading.from_json(kept.removeprefix(heading))
        if (utf8 := self.utf8(host, page)) is None:
            return None
        found = reading.read_page(utf8, page.url)
        if self.keeps_readings:
            _keep_reading(self._own_path(host, page.record_id or ""), page.page_id, found)
        return found

    def add_text(self, host: str, page: SampledPage, url: str, text: str) -> SampledPage:
        """Keep a variant of a page under another address and with another text, so that the probe can parse it."""
        page_id = _page_id(url, text.encode())
        write_atomically(self._own_path(host, page_id), warc.conversion_record(page.url, page.captured, text.encode()))
        return page._replace(url=url, record_id=page_id, page_id=page_id)


def _heading(page_id: str | None) -> bytes:
    return f"{reading.VERSION} {page_id}\n".encode()


def _keep_reading(record: Path, page_id: str | None, found: PageReading) -> None:
    with suppress(OSError):  # It only saves time, and judging must go on when the disk is full.
        write_atomically(_reading_path(record), pack(_heading(page_id) + found.to_json().encode()))


def _page_id(url: str, utf8: bytes) -> str:
    return page_file.page_id(hashlib.sha256(json.dumps(url).encode() + utf8).hexdigest()[:32], len(utf8))


def _checked(packed: bytes, capture: Capture) -> tuple[bytes, warc.Response]:
    return packed, warc.read_response(packed, capture)


def _keep(path: Path, capture: Capture, packed: bytes, response: warc.Response) -> Note:
    note = Note(0, recognition.VERSION, response.location, min(len(response.body), warc.MAX_BODY))
    if response.too_large or response.truncated:
        note = note._replace(skipped="too-large" if response.too_large else "truncated")
    elif capture.status == 200:
        # CC-MAIN-2018-34 has a stray line break before each body, which would hide a byte-order mark.
        _, text = html_to_unicode(response.content_type, response.body.removeprefix(b"\r\n"))
        utf8 = text.encode(errors="replace")
        if not page_file.ends_with_text(response.unpacked, utf8):
            packed += warc.conversion_record(capture.url, capture.moment, utf8)
        note = note._replace(page_id=_page_id(capture.url, utf8))
        if recognition.is_recipe(page := Document(utf8)):
            with suppress(*FAULTS_OF_TARDIR):  # Judging reads the page again, and reports the fault.
                _keep_reading(path, note.page_id, reading.reading_of(page, capture.url))
        else:
            note = note._replace(skipped="too-large" if page.is_cut else "not-recipe")
    note = note._replace(checksum=zlib.crc32(packed))
    write_atomically(path, packed)
    write_atomically(note_path(path), json.dumps(note._asdict()))
    return note
