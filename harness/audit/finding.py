"""Find the page that each of a host's addresses leads to in a source, through any redirects, and cache it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from harness.addresses import page_key
from harness.archive.candidates import Window, is_candidate, is_wall
from harness.archive.prefetching import Prefetcher
from harness.archive.sampling import Chains, End, precedence
from harness.archive.selection import HostLookups, page_at
from harness.archive.sources.protocol import Listing, Source
from harness.archive.sources.squid import Squid
from harness.errors import ArchiveDownError, ArchiveError
from harness.records.content import Crawl, SampledPage
from harness.steps.page_cache import PageCache

_PREFETCHED_AT_ONCE = 50


class IndexedPage(NamedTuple):
    """One address of the index, and the page at its end."""

    host: str
    indexed: str
    page: SampledPage | None  # None if the source lacks it
    source: str


class Withheld(NamedTuple):
    """Addresses of which nothing is known, because of trouble with the source."""

    addresses: int
    error: ArchiveError


def find_pages(
    host: str,
    addresses: Sequence[str],
    sources: Sequence[Source],
    window: Window,
    cache: PageCache,
    prefetcher: Prefetcher,
) -> Iterator[IndexedPage | Withheld]:
    """Look for each address in one crawl after another, the newest first. Raise if a source is down."""
    addresses_left = addresses
    crawls = _crawls(host, sources, window, cache)
    try:
        while addresses_left and (lookups := next(crawls, None)):
            chains = Chains(lookups.chosen.captures if lookups.chosen else (), host, lookups)
            lacking = []
            for position, address in enumerate(addresses_left):
                if lookups.source.kind == "commoncrawl" and position % _PREFETCHED_AT_ONCE == 0:
                    _prefetch(addresses_left[position : position + 2 * _PREFETCHED_AT_ONCE], chains, host, prefetcher)
                try:
                    if end := _end_of(address, chains, lookups):
                        prefetcher.wait_for(end.body)
                        page = page_at(end, lookups, cache)
                        yield IndexedPage(host, address, page, lookups.source.kind)
                    else:
                        lacking.append(address)
                except ArchiveDownError:
                    raise
                except ArchiveError as error:
                    yield Withheld(1, error)
            addresses_left = lacking
    except ArchiveDownError:
        raise
    except ArchiveError as error:  # The crawl that could not be listed may have any of them.
        yield Withheld(len(addresses_left), error)
    else:
        yield from (IndexedPage(host, address, None, sources[0].kind) for address in addresses_left)


def _prefetch(addresses: Sequence[str], chains: Chains, host: str, prefetcher: Prefetcher) -> None:
    """Start downloading the pages that are listed under `addresses`, ahead of their turn."""
    for address in addresses:
        if pages := [capture for capture in chains.by_page.get(page_key(address), ()) if capture.status == 200]:
            prefetcher.order(host, max(pages, key=precedence))


def _crawls(host: str, sources: Sequence[Source], window: Window, cache: PageCache) -> Iterator[HostLookups]:
    """Yield the host's part of each crawl. Those in which the site turned the crawler away come last."""
    blocked = []
    for source in sources:
        for crawl in filter(window.overlaps, source.crawls()):
            listing = _listing(source, host, crawl)
            captures = [capture for capture in window.keep(listing.captures) if is_candidate(capture, host)]
            lookups = HostLookups(host, source, window, cache, replace(listing, captures=captures))
            if is_wall(captures):
                blocked.append(lookups)
            elif captures or listing.look_up:
                yield lookups
    yield from blocked


def _listing(source: Source, host: str, crawl: Crawl) -> Listing:
    if isinstance(source, Squid):  # Its listing is only some of these same addresses, looked up.
        return Listing(crawl, (), source.look_up)
    return source.listing(host, crawl)


def _end_of(address: str, chains: Chains, lookups: HostLookups) -> End | None:
    """Follow an address. If it leads nowhere, take another spelling of the same page that does."""
    start = chains.deciding(address)
    end = chains.follow(start) if start else None
    if end and (end.content != "unresolved" or end.capture in lookups.unreadable):
        return end
    key = page_key(address)
    spellings = chains.by_page.get(key) or [each for each in lookups.unlisted(address) if page_key(each.url) == key]
    other = chains.best_end(spellings) if spellings else None
    if other and (not end or other.content != "unresolved"):
        return other
    return end
