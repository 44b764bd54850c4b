"""The page cache: one WARC file a record, and beside it a note of what decoding and recognising it found."""

import hashlib
import json
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from harness.archive import warc
from harness.archive.sources.protocol import Source
from harness.files import write_atomically
from harness.page import recognition
from harness.records import page_file
from harness.records.content import Capture, SkipReason

log = logging.getLogger(__name__)
_SUFFIX = ".warc.gz"


class Note(NamedTuple):
    checksum: int  # of the file
    recogniser: int
    location: str | None
    size: int
    skipped: SkipReason | None = None
    page_id: str | None = None
    has_markup: bool = False
    published: str = ""
    listed_ingredients: int = 0


def note_path(record: Path) -> Path:
    return record.with_name(record.name.removesuffix(_SUFFIX) + ".json")


def _read_note(record: Path) -> Note | None:
    try:
        return Note(**json.loads(note_path(record).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def is_sound(record: Path) -> bool:
    note = _read_note(record)
    return record.is_file() and (note is None or note.checksum == zlib.crc32(record.read_bytes()))


def discard(record: Path) -> None:
    note_path(record).unlink(missing_ok=True)
    record.unlink(missing_ok=True)


class PageCache:
    def __init__(self, data_dir: Path) -> None:
        self.root = data_dir.absolute() / "pages"

    def path(self, host: str, record_id: str) -> Path:
        return self.root / host / f"{record_id}{_SUFFIX}"

    def records(self) -> Iterator[Path]:
        return self.root.glob(f"*/*{_SUFFIX}")

    def holds(self, host: str, capture: Capture) -> bool:
        return self.path(host, capture.record_id).is_file()

    def fetch(self, host: str, capture: Capture, source: Source) -> Note:
        """The source is asked only for a record that is not here, or is damaged."""
        path = self.path(host, capture.record_id)
        if path.is_file():
            packed, note = path.read_bytes(), _read_note(path)
            if note and note.checksum == zlib.crc32(packed) and note.recogniser == recognition.VERSION:
                return note
            try:
                return _keep(path, capture, *_checked(warc.first_member(packed), capture))
            except warc.DamagedRecordError as error:
                log.warning("%s: %s; fetching it again", path, error)
        return _keep(path, capture, *source.read(capture, lambda packed: _checked(packed, capture)))

    def add_text(self, host: str, url: str, moment: str, parsed_as: str, text: str) -> str:
        """Keep a variant of a page for the probe. Gives its id, which names both the record and the page."""
        page_id = _page_id(parsed_as, text.encode())
        write_atomically(self.path(host, page_id), warc.conversion_record(url, moment, text.encode()))
        return page_id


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
        found = recognition.recognise(text)
        if found.is_recipe:
            utf8 = text.encode(errors="replace")
            if not page_file.ends_with_text(response.unpacked, utf8):
                packed += warc.conversion_record(capture.url, capture.moment, utf8)
            note = note._replace(
                page_id=_page_id(capture.url, utf8),
                has_markup=found.has_markup,
                published=" ".join(sorted(found.published)),
                listed_ingredients=found.listed_ingredients,
            )
        else:
            note = note._replace(skipped="not-recipe")
    note = note._replace(checksum=zlib.crc32(packed))
    write_atomically(path, packed)
    write_atomically(note_path(path), json.dumps(note._asdict()))
    return note
