"""A file or folder that the user names: web archives, saved pages, or both."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import date
from pathlib import Path

from harness.archive.candidates import is_candidate
from harness.archive.ranking import names_asset
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Listing, Source, T
from harness.archive.sources.saved_file import is_page
from harness.archive.sources.saved_pages import SavedPages
from harness.archive.sources.walking import FoundPath, walk
from harness.archive.sources.warc_folder import WarcFolder, is_web_archive
from harness.errors import UsageError
from harness.phrases import count, some_of
from harness.records.content import Capture, Crawl

log = logging.getLogger(__name__)
# In the warning about files that are not read.
_MOST_NAMED = 20
_MOST_ASSETS_NAMED = 3  # of one extension; more are only counted
_MAY_HOLD_PAGES = (".gz", ".zip")  # so these are always named


class Folder(Source):
    """A source of files. It warns of each one that it does not read.

    A host with pages in the web archives is read from them alone: wget leaves copies of the same pages beside them.
    """

    kind = "folder"

    def __init__(self, folder: Path, day: date, hosts: Collection[str], data_dir: Path, memos: Path) -> None:
        self._root = folder.resolve()
        archives: list[Path] = []
        pages: list[FoundPath] = []
        others: list[FoundPath] = []
        unreadable: list[Path] = []
        # The data folder may lie inside the source, and its cache is no part of that.
        for file in walk(folder, frozenset(hosts), data_dir.resolve(), unreadable):
            if is_web_archive(file.path):
                archives.append(file.path)
            elif not file.is_part_of_a_page and is_page(file.path):
                pages.append(file)
            else:
                others.append(file)
        # A file that two hosts' links lead to would give each of its captures twice.
        by_real_path = {path.resolve(): path for path in reversed(archives)}
        self._archives = WarcFolder(list(by_real_path.values()), memos)
        self._saved = SavedPages(pages, day)
        unchecked = sorted({page.host for page in pages} - {*hosts, ""})
        not_read = {
            "pages that state no address: put them in HOST/": self._names(self._saved.without_address),
            "hosts that this run does not check": some_of([f"{host}/" for host in unchecked]) if hosts else "",
            "cannot be opened": self._names(unreadable),
            "neither pages nor web archives": self._names_and_counts(others),
        }
        said = "; ".join(f"{files} ({reason})" for reason, files in not_read.items() if files)
        if not self._saved.count() and self._archives.is_empty():
            raise UsageError(
                f"{folder} holds no web archive (WARC, ARC, WACZ, HAR) that can be read, and no saved page with a host"
                + (f". Not read: {said}" if said else "")
            )
        if said:
            log.warning("Not read in %s: %s", folder, said)

    def _names(self, paths: Sequence[Path]) -> str:
        """List the first few paths, each from the source's folder."""
        return some_of(
            [str(path.relative_to(self._root)) if path != self._root else path.name for path in paths], _MOST_NAMED
        )

    def _names_and_counts(self, files: Sequence[FoundPath]) -> str:
        """Name the files, but only count the pictures and the like, of which a mirror has thousands."""
        kinds = [Path(file.path.name.partition("?")[0]).suffix.lower() for file in files]
        assets = Counter(
            kind
            for file, kind in zip(files, kinds, strict=True)
            if file.is_part_of_a_page or names_asset(f"//host/{kind}")
        )
        many = {
            kind: number
            for kind, number in assets.most_common()
            if number > _MOST_ASSETS_NAMED and kind not in _MAY_HOLD_PAGES
        }
        named = self._names([file.path for file, kind in zip(files, kinds, strict=True) if kind not in many])
        return ", ".join(filter(None, [named, *(count(n, f"{kind or 'other'} file") for kind, n in many.items())]))

    def close(self) -> None:
        """Do nothing: no file stays open."""

    def crawls(self) -> Sequence[Crawl]:
        """Return the one crawl of a source that has none."""
        return [WHOLE_ARCHIVE]

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List the host's captures in the web archives, or else its saved pages."""
        archived = self._archives.listing(host, crawl)
        saved = self._saved.count(host)
        if saved and not any(is_candidate(capture, host) for capture in archived.captures):
            return self._saved.listing(host, crawl)
        if saved:
            log.warning("Not read: %s of %s, which is read from the web archives.", count(saved, "saved page"), host)
        return archived

    def census(self, day: date) -> Counter[str]:
        """Count each host's pages, but for the unlikely ones."""
        return self._archives.census(day) | self._saved.census()

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Hand the capture's WARC record to `check`."""
        if capture.length:  # A saved page is a whole file, and has no length in an archive.
            return self._archives.read(capture, check)
        return self._saved.read(capture, check)
