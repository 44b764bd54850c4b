"""From a host's candidates in one crawl to its sample: follow redirects, count each page once, walk in rank order."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol
from urllib.parse import quote

from harness.addresses import exact_url, host_of, page_key, redirect_target
from harness.archive.ranking import Rank, rank_of
from harness.records.content import Capture, Content

MAX_HOPS = 30  # more than any browser follows


class Lookups(Protocol):
    """Answers the questions that a listing alone cannot."""

    def location(self, redirect: Capture) -> str | None:
        """Read where a redirect points from its record."""

    def earlier_page(self, revisit: Capture) -> Capture | None:
        """Find the 200 that a 304 stands for."""

    def unlisted(self, url: str) -> Iterable[Capture]:
        """Find captures of an address that a capped listing left out."""


class End(NamedTuple):
    """Where a chain of redirects ends: one page of a sample."""

    content: Content
    capture: Capture  # the last one on the way
    target: str | None = None
    body: Capture | None = None  # the capture that holds the page


def precedence(capture: Capture) -> tuple[str, bool, bool, str]:
    """Make a sort key for the captures of one URL. The greatest decides: the newest, and in a tie a 200.

    The rest of the key only makes the order of rows irrelevant.
    """
    return capture.timestamp, capture.status == 200, capture.url.startswith("https"), repr(capture)


def place(url: str) -> tuple[Rank, bytes]:
    """Make the key by which a URL is sorted into the sample: its rank, then a stable hash."""
    return rank_of(url), hashlib.sha256(page_key(url).encode(errors="replace")).digest()


def address(url: str) -> str:
    """Return a URL with uniform percent-escapes, since a Location header may spell out what a crawler escaped."""
    return quote(exact_url(url), safe="%/:?=&@!$'()*+,;[]", errors="replace")


class Chains:
    """Follows redirects among a host's captures in one crawl."""

    def __init__(self, captures: Iterable[Capture], host: str, lookups: Lookups) -> None:
        self.host, self.lookups = host, lookups
        self.by_page: defaultdict[str, list[Capture]] = defaultdict(list)
        self.by_address: defaultdict[str, list[Capture]] = defaultdict(list)
        for capture in captures:
            self.by_page[page_key(capture.url)].append(capture)
            self.by_address[address(capture.url)].append(capture)

    def deciding(self, url: str) -> Capture | None:
        """Find the capture that decides for an exact URL."""
        wanted = address(url)
        captures = self.by_address.get(wanted) or [c for c in self.lookups.unlisted(url) if address(c.url) == wanted]
        return max(captures, key=precedence, default=None)

    def best_end(self, of_page: Iterable[Capture]) -> End:
        """Follow each of a page's addresses. One that leads somewhere beats one that does not."""
        last_by_url = {capture.url: capture for capture in of_page}
        starts = {self.deciding(url) or capture for url, capture in last_by_url.items()}
        ends = (self.follow(start) for start in starts)
        return max(ends, key=lambda end: (end.content != "unresolved", precedence(end.capture)))

    def follow(self, capture: Capture) -> End:
        """Follow redirects from a capture to their end."""
        way: list[End] = []
        while capture.is_redirect:
            target = redirect_target(capture.url, capture.location or self.lookups.location(capture) or "")
            if target and host_of(target) != self.host:
                return End("migrated", capture, target)
            way.append(End("unresolved", capture, target))
            following = self.deciding(target) if target and len(way) <= MAX_HOPS else None
            if following is None:
                return way[-1]
            passed = [step.capture for step in way]
            if following in passed:  # A loop is one end, wherever it is entered.
                return max(way[passed.index(following) :], key=lambda end: precedence(end.capture))
            capture = following
        if capture.status == 304:
            body = self.lookups.earlier_page(capture)
            return End("retrieved" if body else "unresolved", capture, body=body)
        return End("retrieved", capture, body=capture) if capture.status == 200 else End("failed", capture)


def walk(captures: Iterable[Capture], host: str, lookups: Lookups) -> Iterator[End]:
    """Yield each page once, in the place of the best-ranked address that leads to it."""
    chains = Chains(captures, host, lookups)
    counted: set[str] = set()
    for key in sorted(chains.by_page, key=lambda key: place(chains.by_page[key][0].url)):
        end = chains.best_end(chains.by_page[key])
        if (reached := page_key(end.capture.url)) not in counted:
            counted.add(reached)
            yield end


def walk_files(captures: Iterable[Capture]) -> Iterator[End]:
    """Yield saved files in rank order. Each is a page, even where two name the same address."""
    for capture in sorted(captures, key=lambda capture: (place(capture.url), capture.revision)):
        yield End("retrieved", capture, body=capture)
