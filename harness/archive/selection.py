"""Applies the sampling rules to a source: which captures make up one host's sample."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from harness.archive import sampling
from harness.archive.cache import RecordCache
from harness.archive.candidates import Window, candidates, choose_crawl, is_candidate, is_fresher, is_robots_file
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Listing, Source
from harness.errors import ArchiveError
from harness.records.content import Capture, Crawl, Sample, SampledPage


@dataclass(frozen=True)
class Selection:
    """The captures that make up a host's sample, in rank order, before their pages are fetched."""

    host: str
    source: Source
    crawl: str | None
    ends: tuple[sampling.End, ...]
    unreadable: Mapping[Capture, ArchiveError]  # redirects whose records the archive withheld
    barred: bool = False  # The look-back has the host's robots.txt and no candidate: it bars the crawler.
    of_saved_files: bool = False  # Each page is a saved file, whose path is its `Capture.file`.

    def continues(self, sample: Sample) -> bool:
        """Tell whether it has all the captures of a sample that was taken before."""
        captures = {(end.capture.url, end.body.record_id if end.body else None) for end in self.ends}
        return all((page.url, page.record_id) in captures for page in sample.pages)


class HostLookups:
    """Asks the source what `sampling.py` cannot tell from `chosen`, a host's candidates in one crawl.

    That is where a redirect points, which page a 304 stands for, and what a capped listing left out.
    """

    def __init__(self, host: str, source: Source, window: Window, cache: RecordCache, chosen: Listing | None) -> None:
        self.host = host
        self.source = source
        self.window = window
        self.cache = cache
        self.chosen = chosen
        self.crawls = [crawl for crawl in source.crawls() if window.overlaps(crawl)]
        self.unreadable: dict[Capture, ArchiveError] = {}
        self._pages: dict[Crawl, tuple[dict[str, list[Capture]], Listing]] = {}
        self._last_look_up: tuple[str, list[Capture]] = "", []

    def _usable(self, captures: Iterable[Capture]) -> list[Capture]:
        return [capture for capture in self.window.keep(captures) if is_candidate(capture, self.host)]

    def location(self, redirect: Capture) -> str | None:
        """Read where a redirect points from its record."""
        if redirect not in self.unreadable:
            try:
                return self.cache.fetch(self.host, redirect, self.source).location
            except ArchiveError as error:
                self.unreadable[redirect] = error
        return None

    def unlisted(self, url: str) -> list[Capture]:
        """Find captures of an address that a capped listing left out."""
        if self.chosen and self.chosen.look_up and url != self._last_look_up[0]:
            self._last_look_up = url, self._usable(self.chosen.look_up(url))
        return self._last_look_up[1]

    def earlier_page(self, revisit: Capture) -> Capture | None:
        """Find the newest 200 of a 304's URL that is no later than it."""
        for crawl in self.crawls:
            if crawl.first_day.isoformat() <= revisit.moment:
                earlier = [c for c in self._pages_at(revisit.url, crawl) if c.timestamp <= revisit.timestamp]
                if earlier:
                    return max(earlier, key=sampling.precedence)
        return None

    def _pages_at(self, url: str, crawl: Crawl) -> list[Capture]:
        """List the 200s of an address in one crawl."""
        if crawl not in self._pages:
            self._pages[crawl] = self._revisited_pages(self.source.listing(self.host, crawl))
        listed, rest = self._pages[crawl]
        wanted = sampling.address(url)
        captures = listed.get(wanted) or (self._usable(rest.look_up(url)) if rest.look_up else [])
        return [c for c in captures if c.status == 200 and sampling.address(c.url) == wanted]

    def _revisited_pages(self, listing: Listing) -> tuple[dict[str, list[Capture]], Listing]:
        """Give a crawl's captures of the addresses that have a 304 in `chosen`, and its listing without any rows.

        The other rows are dropped to save memory, since a look-back spans some twenty crawls.
        """
        revisited = {sampling.address(c.url) for c in (self.chosen.captures if self.chosen else ()) if c.status == 304}
        pages: dict[str, list[Capture]] = {}
        for capture in self._usable(listing.captures):
            if (address := sampling.address(capture.url)) in revisited:
                pages.setdefault(address, []).append(capture)
        return pages, Listing(listing.crawl, (), listing.look_up)


class _HostIndex(HostLookups):
    """Chooses a host's crawl in one source, or takes the crawl `only`, and walks its pages."""

    def __init__(self, host: str, source: Source, window: Window, cache: RecordCache, only: str = "") -> None:
        super().__init__(host, source, window, cache, None)
        self._has_robots_file = False
        self.chosen = choose_crawl(self._candidates(crawl) for crawl in self.crawls if only in ("", crawl.id))

    def _candidates(self, crawl: Crawl) -> Listing:
        listing = self.source.listing(self.host, crawl)
        found = candidates(listing, self.host, self.window)
        if not found.captures:
            self._has_robots_file |= any(is_robots_file(each, self.host) for each in self.window.keep(listing.captures))
        return found

    def is_barred(self) -> bool:
        """Whether the host has its robots.txt in the look-back, and no candidate."""
        return self._has_robots_file and not self.chosen

    def ends(self) -> Iterator[sampling.End]:
        """Yield the pages of the chosen crawl in rank order."""
        if self.chosen is None:
            return iter(())
        if self.chosen.of_saved_files:
            return sampling.walk_files(self.chosen.captures)
        return sampling.walk(self.chosen.captures, self.host, self)


def select(
    host: str, source: Source, collected: Source | None, window: Window, pages: int, cache: RecordCache, crawl: str = ""
) -> Selection:
    """Choose up to `pages` pages of a host, from the source or from collected pages that are fresher.

    Given a crawl's id, they are taken from that crawl.
    """
    index = _HostIndex(host, source, window, cache, crawl)
    if collected and not crawl:
        own = _HostIndex(host, collected, window, cache)
        if own.chosen and is_fresher(own.chosen, index.chosen):
            index = own
    crawl_id = index.chosen.crawl.id if index.chosen and index.chosen.crawl != WHOLE_ARCHIVE else None
    ends = tuple(islice(index.ends(), pages))
    of_saved_files = index.chosen is not None and index.chosen.of_saved_files
    return Selection(host, index.source, crawl_id, ends, index.unreadable, index.is_barred(), of_saved_files)


def page_at(end: sampling.End, found_by: Selection | HostLookups, cache: RecordCache) -> SampledPage:
    """Fetch the page at the end of a chain of redirects into the cache. Raise if the archive withholds a record."""
    if end.capture in found_by.unreadable:
        raise found_by.unreadable[end.capture]
    page = SampledPage(end.capture.url, end.capture.moment, end.content, end.capture.status, end.target)
    if end.body is None:
        return page
    note = cache.fetch(found_by.host, end.body, found_by.source)
    return page._replace(
        status=end.body.status, size=note.size, skipped=note.skipped, record_id=end.body.record_id, page_id=note.page_id
    )
