"""The record cache: one WARC file for each record that was fetched, in `pages/HOST/` of the data folder.

Up to three files share a record's id:

- `ID.warc.gz` is the record as the archive gave it. Unless that ends with the page's text in UTF-8, a second record
  with this text follows, so that the probe needs no decoder (`records/page_file.py`).
- `ID.json` is its *note*: what decoding and recognising it found.
- `ID.reading` is what the page states. `steps/page_cache.py` writes it.
"""

import fcntl
import hashlib
import json
import logging
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from w3lib.encoding import html_to_unicode
from zlib_ng import gzip_ng, zlib_ng

from harness.archive import warc
from harness.archive.sources.protocol import RecordReader
from harness.files import write_atomically
from harness.records import page_file
from harness.records.content import Capture, SampledPage, SkipReason

log = logging.getLogger(__name__)
_SUFFIX = ".warc.gz"
_GONE_OR_DAMAGED: Any = (OSError, EOFError, ValueError, zlib_ng.error)


class Note(NamedTuple):
    """What decoding and recognising a record found."""

    checksum: int  # of the file
    recogniser: int  # the version of the rules that decided `skipped`
    location: str | None  # where a redirect points
    size: int  # of the body, uncompressed
    skipped: SkipReason | None = None
    page_id: str | None = None


def note_path(record: Path) -> Path:
    """Give the path of a record's note."""
    return record.with_name(record.name.removesuffix(_SUFFIX) + ".json")


def reading_path(record: Path) -> Path:
    """Give the path of the file that keeps what a record's page states."""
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
    for path in (reading_path(record), note_path(record), record):
        path.unlink(missing_ok=True)


class HostLocks:
    """Keeps one process from deleting the pages of a host that another is using. A lock ends with its process."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir.absolute() / "pages/.lock"
        self._held: set[str] = set()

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
        if "_file" in vars(self):  # It is opened at the first lock.
            self._file.close()


class RecordCache(ABC):
    """The records in a data folder. Those of a second, read-only folder can be read through it.

    It knows nothing of recipes: `PageCache` in `steps/page_cache.py` adds that, and is the class to use.
    """

    def __init__(self, data_dir: Path, read_only_dir: Path | None = None, locks: HostLocks | None = None) -> None:
        self.root = data_dir.absolute() / "pages"
        self.read_only_dir = read_only_dir
        self._locks = locks

    @abstractmethod
    def recogniser_version(self) -> int:
        """Give the version of the rules of `recognise`. A note that another version made is made again."""

    @abstractmethod
    def recognise(self, record: Path, url: str, page_id: str, utf8: bytes) -> SkipReason | None:
        """Give the reason to skip a page that has just been decoded, or None if it is to be parsed."""

    def _own_path(self, host: str, record_id: str) -> Path:
        """Give the path that a record is written to, and keep others from deleting the host's pages."""
        if self._locks:
            self._locks.share(host)
        return self.root / f"{host}/{record_id}{_SUFFIX}"

    def path(self, host: str, record_id: str | None) -> Path:
        """Give the path that a record is read from."""
        own = self._own_path(host, record_id or "")
        if self.read_only_dir and not own.exists():
            return self.read_only_dir.absolute() / "pages" / own.relative_to(self.root)
        return own

    def records(self) -> Iterator[Path]:
        """Yield the path of every record."""
        return self.root.glob(f"*/*{_SUFFIX}")

    def holds(self, host: str, capture: Capture) -> bool:
        """Tell whether a capture's record is here."""
        return self.path(host, capture.record_id).is_file()

    def fetch(self, host: str, capture: Capture, source: RecordReader) -> Note:
        """Give a capture's note. The source is asked only for a record that is not here, or is damaged."""
        path = self.path(host, capture.record_id)
        own_path = self._own_path(host, capture.record_id)
        with suppress(FileNotFoundError):
            packed = path.read_bytes()
            note = _read_note(path)
            if note and note.checksum == zlib.crc32(packed) and note.recogniser == self.recogniser_version():
                return note
            try:
                record = warc.first_member(packed)
                return self._save(own_path, capture, record, warc.read_response(record, capture))
            except warc.DamagedRecordError as error:
                log.warning("%s: %s; fetching it again", path, error)
        record, response = source.read(capture, lambda packed: (packed, warc.read_response(packed, capture)))
        return self._save(own_path, capture, record, response)

    def _save(self, path: Path, capture: Capture, packed: bytes, response: warc.Response) -> Note:
        """Decode and recognise a record's page, and write the record and its note."""
        skipped: SkipReason | None = None
        page_id = None
        if response.too_large:
            skipped = "too-large"
        elif response.truncated:
            skipped = "truncated"
        elif capture.status == 200:
            utf8 = _as_utf8(response)
            if not page_file.ends_with_text(response.unpacked, utf8):
                packed += warc.conversion_record(capture.url, capture.moment, utf8)
            page_id = _page_id(capture.url, utf8)
            skipped = self.recognise(path, capture.url, page_id, utf8)
        size = min(len(response.body), warc.MAX_BODY)
        note = Note(zlib.crc32(packed), self.recogniser_version(), response.location, size, skipped, page_id)
        write_atomically(path, packed)
        write_atomically(note_path(path), json.dumps(note._asdict()))
        return note

    def utf8(self, host: str, page: SampledPage) -> bytes | None:
        """Give a page's text in UTF-8, or None if its record is gone or damaged."""
        try:
            return bytes(page_file.read_utf8(self.path(host, page.record_id), page.page_id or "", gzip_ng.decompress))
        except _GONE_OR_DAMAGED:
            return None

    def text(self, host: str, page: SampledPage) -> str | None:
        """Give a page's decoded text, or None if its record is gone or damaged."""
        utf8 = self.utf8(host, page)
        return None if utf8 is None else utf8.decode()

    def add_text(self, host: str, page: SampledPage, url: str, text: str) -> SampledPage:
        """Keep a variant of a page under another address and with another text, so that the probe can parse it."""
        page_id = _page_id(url, text.encode())
        write_atomically(self._own_path(host, page_id), warc.conversion_record(page.url, page.captured, text.encode()))
        return page._replace(url=url, record_id=page_id, page_id=page_id)


def _page_id(url: str, utf8: bytes) -> str:
    return page_file.page_id(hashlib.sha256(json.dumps(url).encode() + utf8).hexdigest()[:32], len(utf8))


def _as_utf8(response: warc.Response) -> bytes:
    # CC-MAIN-2018-34 has a stray line break before each body, which would hide a byte-order mark.
    _, text = html_to_unicode(response.content_type, response.body.removeprefix(b"\r\n"))
    return text.encode(errors="replace")
