"""The page cache: the archive's record cache, which also recognises each page and keeps what it states.

A page's *reading* is what the page states by itself (`page/reading.py`). It is kept in a file beside the record, so
that judging seldom has to parse HTML.
"""

from contextlib import suppress
from pathlib import Path

from harness.archive.cache import RecordCache, reading_path
from harness.archive.compression import DecompressionError, pack, unpack
from harness.errors import FAULTS_OF_TARDIR
from harness.files import write_atomically
from harness.page import reading, recognition
from harness.page.document import Document
from harness.records.content import SampledPage, SkipReason
from harness.records.stated import PageReading


class PageCache(RecordCache):
    """The pages in a data folder, with what each of them states."""

    def recogniser_version(self) -> int:
        """Give the version of the rules in `page/recognition.py`."""
        return recognition.VERSION

    def recognise(self, record: Path, url: str, page_id: str, utf8: bytes) -> SkipReason | None:
        """Give the reason to skip a page, or None for a recipe. A recipe is read at once, while its tree is at hand."""
        page = Document(utf8)
        if not recognition.is_recipe(page):
            return "too-large" if page.is_cut else "not-recipe"
        with suppress(*FAULTS_OF_TARDIR):  # Judging reads the page again, and reports the fault.
            _save_reading(record, page_id, reading.reading_of(page, url))
        return None

    def reading(self, host: str, page: SampledPage, *, keep: bool = True) -> PageReading | None:
        """Give what a page states, or None if its record is gone or damaged. With `keep`, it is read only once."""
        header = _header(page.page_id)
        with suppress(FileNotFoundError, DecompressionError):
            saved = unpack(reading_path(self.path(host, page.record_id)).read_bytes())
            if saved.startswith(header):
                return PageReading.from_json(saved.removeprefix(header))
        utf8 = self.utf8(host, page)
        if utf8 is None:
            return None
        found = reading.read_page(utf8, page.url)
        if keep:
            _save_reading(self._own_path(host, page.record_id or ""), page.page_id, found)
        return found


def _header(page_id: str | None) -> bytes:
    """Give the first line of a reading's file. A file that starts otherwise is of another text, or of older rules."""
    return f"{reading.VERSION} {page_id}\n".encode()


def _save_reading(record: Path, page_id: str | None, reading: PageReading) -> None:
    with suppress(OSError):  # It only saves time, and judging must go on when the disk is full.
        write_atomically(reading_path(record), pack(_header(page_id) + reading.to_json().encode()))
