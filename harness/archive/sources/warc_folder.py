"""Web archives on disk: those that the user names, and those that `collect` wrote."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

from harness.addresses import host_of
from harness.archive import warc
from harness.archive.candidates import is_candidate
from harness.archive.compression import GZIP_START, compress
from harness.archive.memo import listings_dir, remembered
from harness.archive.ranking import Rank, rank_of
from harness.archive.sources.conversion import WARC_SUFFIXES, converter_for
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Listing, Source, T
from harness.archive.sources.warc_scan import scan
from harness.errors import ArchiveError
from harness.phrases import count
from harness.records.content import Capture, Crawl, fingerprint

log = logging.getLogger(__name__)
_SCAN_VERSION = 2  # Raise it when scanning finds more, so that files are scanned again.


def is_web_archive(path: Path) -> bool:
    """Whether a file is named as a WARC, ARC, WACZ or HAR file."""
    return path.name.lower().endswith(WARC_SUFFIXES) or converter_for(path.name) is not None


class WarcFolder(Source):
    """A source of web archive files. Each is scanned once, and again when it changes."""

    def __init__(self, files: Sequence[Path], memos: Path, kind: str = "folder") -> None:
        self.kind = kind
        self._files = files
        self._memos = memos.absolute() / "warc"

    def close(self) -> None:
        """Do nothing: no file stays open."""

    def crawls(self) -> Sequence[Crawl]:
        """Return one stand-in crawl that spans all dates, since files on disk are not divided into crawls."""
        return [WHOLE_ARCHIVE]

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List the host's captures in all of the files."""
        return Listing(crawl, self._by_host.get(host, []))

    def census(self, day: date) -> Counter[str]:
        """Count each host's pages up to `day`, without addresses that seldom have a recipe, such as a tag's page."""
        captures = (each for some in self._by_host.values() for each in some if each.moment[:10] <= str(day))
        pages = {each.url for each in captures if each.status == 200 and is_candidate(each, host_of(each.url))}
        return Counter(host_of(url) for url in pages if rank_of(url) != Rank.UNLIKELY)

    def is_empty(self) -> bool:
        """Whether none of the files has a capture that can be read."""
        return not self._by_host

    @cached_property
    def _by_host(self) -> dict[str, list[Capture]]:
        by_host = defaultdict(list)
        for path in self._files:
            for capture in self._captures_in(path):
                by_host[host_of(capture.url)].append(capture)
        return by_host

    def _captures_in(self, path: Path) -> list[Capture]:
        """List a file's captures, from its memo unless the file has changed, and warn of what is wrong with it."""
        try:
            name = fingerprint(str(path), path.stat().st_size, path.stat().st_mtime_ns)
            memo = self._memos / f"{name}-{_SCAN_VERSION}.json.gz"
            # A file whose records cannot be read in place, such as a HAR file, is first converted to a WARC file here.
            converted = self._memos / f"{name}.plain"
            rows, problems = remembered(memo, lambda: scan(path, converted))
        except OSError as error:
            if error.filename != str(path):
                raise
            rows, problems = [], [f"cannot be opened ({error.strerror})"]
        if problems:
            used = f"; using the {count(len(rows), 'sound capture')} in it" if rows else ""
            log.warning("%s %s%s", path, " and ".join(problems), used)
        return [Capture(*row) for row in rows]

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Hand the capture's gzipped record to `check`."""
        try:
            with Path(capture.file).open("rb") as file:
                file.seek(capture.offset)
                record = file.read(warc.length_to_fetch(capture))
        except OSError as error:
            raise ArchiveError(f"cannot read {capture.file}: {error.strerror}") from None
        if not record.startswith(GZIP_START):  # Uncompressed, a record's length leaves out the blank lines after it.
            record = compress(record[: warc.MAX_RECORD] + b"\r\n\r\n")
        return check(record)


def collected_pages(data_dir: Path, host: str) -> WarcFolder | None:
    """Open the pages that `collect` fetched for a host, if there are any."""
    files = sorted(filter(is_web_archive, (data_dir.resolve() / "collected" / host).glob("*")))
    return WarcFolder(files, listings_dir(data_dir), "collected") if files else None
