"""Saved pages: those at any depth under `HOST/`, as in a wget mirror, and loose ones that state their address."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from urllib.parse import quote

from harness.addresses import host_of, redirect_target
from harness.archive import warc
from harness.archive.sources.protocol import Listing, T
from harness.archive.sources.saved_file import CONTENT_TYPES, SavedPage, read_page, stated_addresses
from harness.archive.sources.walking import FoundPath
from harness.errors import ArchiveError
from harness.phrases import some_of
from harness.records.content import Capture, Crawl

log = logging.getLogger(__name__)


def _url_in_folder(page: SavedPage, file: FoundPath) -> str:
    """Give the address of a page under `HOST/`: its canonical link if that is on the host, or else the file's path."""
    extension = file.path.suffix if file.path.suffix.lower() in CONTENT_TYPES else ""
    path, _, query = "/".join(file.below_host).removesuffix(extension).partition("?")
    url = f"https://{file.host}/{quote(path, errors='replace')}"
    if query:
        url += f"?{quote(query, safe='=&%+', errors='replace')}"
    canonical = redirect_target(url, stated_addresses(page).canonical)
    return canonical if canonical and host_of(canonical) == file.host else url


def _url_stated(page: SavedPage) -> str | None:
    """Give the address that a loose page states, or None.

    Where it was saved from decides its host, since its canonical link can name another site.
    """
    stated = stated_addresses(page)
    for address in stated:
        url = redirect_target("https:", address) if host_of(address.strip()) else None
        if url:
            canonical = redirect_target(url, stated.canonical)
            return canonical if canonical and host_of(canonical) == host_of(url) else url
    return None


class SavedPages:
    """Each file is one page, captured on `day`. Files in a host's folder are read only when that host is listed."""

    def __init__(self, files: Iterable[FoundPath], day: date) -> None:
        self._timestamp = day.isoformat().replace("-", "") + "000000"
        self._in_folders: defaultdict[str, list[FoundPath]] = defaultdict(list)
        self._loose: defaultdict[str, list[Capture]] = defaultdict(list)
        self._without_scripts: set[str] = set()
        self.without_address: list[Path] = []
        for file in files:
            if file.host:
                self._in_folders[file.host].append(file)
            elif page := _read_or_warn(file.path):
                self._add_loose(file.path, page)

    def _add_loose(self, path: Path, page: SavedPage) -> None:
        if url := _url_stated(page):
            self._loose[host_of(url)].append(self._capture(url, path, page))
        else:
            self.without_address.append(path)

    def count(self, host: str | None = None) -> int:
        """Count the pages of one host, or of all."""
        if host:
            return len(self._in_folders.get(host, ())) + len(self._loose.get(host, ()))
        return sum(map(len, self._in_folders.values())) + sum(map(len, self._loose.values()))

    def census(self) -> Counter[str]:
        """Count each host's pages."""
        return Counter({host: self.count(host) for host in (*self._in_folders, *self._loose)})

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List the host's pages."""
        captures = [
            self._capture(_url_in_folder(page, file), file.path, page)
            for file in self._in_folders.get(host, [])
            if (page := _read_or_warn(file.path))
        ]
        captures += self._loose.get(host, [])
        if stripped := [Path(c.file).name for c in captures if c.file in self._without_scripts]:
            log.warning(
                "The browser left the scripts, and so any JSON-LD, out of %s. A scraper that fails on such a page may "
                "work on the site: save it as HTML only.",
                some_of(stripped),
            )
        return Listing(crawl, captures, of_saved_files=True)

    def _capture(self, url: str, path: Path, page: SavedPage) -> Capture:
        if page.lost_scripts:
            self._without_scripts.add(str(path))
        return Capture(url, self._timestamp, 200, file=str(path), revision=hashlib.sha256(page.body).hexdigest())

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Hand the page to `check` as a WARC record."""
        page = read_page(Path(capture.file))
        return check(warc.response_record(capture, [("Content-Type", page.content_type)], page.body))


def _read_or_warn(path: Path) -> SavedPage | None:
    try:
        return read_page(path)
    except ArchiveError as error:
        log.warning("%s", error)
        return None
