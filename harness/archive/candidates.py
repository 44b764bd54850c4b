"""Which captures count, and which crawl a host's sample is drawn from.

A *candidate* is a capture that can be sampled: a page, a redirect or an error of the host, made within the look-back.
A *wall* is a crawl in which the site turned the crawler away on nearly every address.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import filterfalse

from harness.addresses import host_of, page_key, path_and_query
from harness.archive.ranking import Rank, names_asset, rank_of
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Listing
from harness.records.content import WALL_STATUSES, Capture, Crawl

HTML_TYPES = ("text/html", "application/xhtml+xml")
ENOUGH_PAGES = 5  # for a crawl to be chosen over an older one
_SHARE_OF_A_WALL = 0.9
DAYS_IN_PLACE_OF_A_CRAWL = 30


@dataclass(frozen=True)
class Window:
    """A span of whole days in UTC, both ends included."""

    first_day: date
    last_day: date

    @classmethod
    def ending(cls, last_day: date, days_back: int) -> "Window":
        """Make the window that reaches back so many days from its last."""
        return cls(last_day - timedelta(days=min(days_back, last_day.toordinal() - 1)), last_day)

    def overlaps(self, crawl: Crawl) -> bool:
        """Whether a crawl has any day in the window."""
        return crawl.first_day <= self.last_day and crawl.last_day >= self.first_day

    def keep(self, captures: Iterable[Capture]) -> list[Capture]:
        """Return the captures that were made in the window."""
        first, last = (day.isoformat().replace("-", "") for day in (self.first_day, self.last_day))
        return [capture for capture in captures if first <= capture.timestamp[:8] <= last]


def _is_page_or_trouble(capture: Capture) -> bool:
    if capture.status == 304:  # A revisit may not say what it is of.
        return capture.mime in (*HTML_TYPES, "warc/revisit", "unk") and not names_asset(capture.url)
    return capture.status >= 300 or (capture.status == 200 and capture.mime in HTML_TYPES)


def is_candidate(capture: Capture, host: str) -> bool:
    """Whether a capture can be sampled for a host: a page, a redirect or an error, and not made for robots.txt."""
    return (
        _is_page_or_trouble(capture)
        and not capture.for_robots
        and host_of(capture.url) == host
        and path_and_query(capture.url)[0] != "/robots.txt"
    )


def is_robots_file(capture: Capture, host: str) -> bool:
    """Whether a capture is of the host's robots.txt. A 404 is not: a site without the file bars nobody."""
    path = path_and_query(capture.url)[0]
    return path == "/robots.txt" and capture.status not in (404, 410) and host_of(capture.url) == host


def is_wall(captures: Sequence[Capture]) -> bool:
    """Whether nine in ten of `captures` turn the crawler away, which says nothing of the site."""
    if not captures:
        return False
    refused = [capture for capture in captures if capture.status in WALL_STATUSES]
    return len(refused) / len(captures) >= _SHARE_OF_A_WALL


def candidates(listing: Listing, host: str, window: Window) -> Listing:
    """Narrow a listing to the host's candidates in the window, and in a source without crawls to 30 days of them."""
    captures = [capture for capture in window.keep(listing.captures) if is_candidate(capture, host)]
    if listing.crawl == WHOLE_ARCHIVE and captures:
        newest_without_wall = next(filterfalse(is_wall, _periods(captures)), None)
        captures = newest_without_wall or next(_periods(captures))
    return replace(listing, captures=captures)


def _periods(captures: list[Capture]) -> Iterator[list[Capture]]:
    """Cut captures into the stretches of 30 days that stand for crawls, newest first."""
    while captures:
        newest = date.fromisoformat(max(capture.timestamp for capture in captures)[:8])
        period = Window.ending(newest, DAYS_IN_PLACE_OF_A_CRAWL).keep(captures)
        yield period
        earliest = min(capture.timestamp for capture in period)
        captures = [capture for capture in captures if capture.timestamp < earliest]


def has_likely_pages(listing: Listing, wanted: int) -> bool:
    """Whether a listing has that many different pages that are not ranked as unlikely."""
    likely: set[str] = set()
    for capture in listing.captures:
        if rank_of(capture.url) != Rank.UNLIKELY:
            likely.add(page_key(capture.url))
            if len(likely) == wanted:
                return True
    return False


def ends_the_search(listing: Listing) -> bool:
    """Whether a crawl's candidates are good enough that no older crawl need be listed."""
    return has_likely_pages(listing, ENOUGH_PAGES) and not is_wall(listing.captures)


def choose_crawl(newest_first: Iterable[Listing]) -> Listing | None:
    """Choose the newest crawl with enough likely pages, or else with any candidate. A wall is the last resort.

    So a stray 404 does not hide older recipes, and older recipes do not hide a site that broke.
    """
    # The newest crawl of each kind that is not good enough.
    small: Listing | None = None
    wall: Listing | None = None
    small_wall: Listing | None = None
    for listing in newest_first:
        if ends_the_search(listing):
            return listing
        if not listing.captures:
            continue
        if not is_wall(listing.captures):
            small = small or listing
        elif has_likely_pages(listing, ENOUGH_PAGES):
            wall = wall or listing
        else:
            small_wall = small_wall or listing
    return small or wall or small_wall


def is_fresher(collected: Listing, archived: Listing | None) -> bool:
    """Whether collected pages take the place of the archive's: they are newer and hold a likely page.

    A wall on either side gives way to the other, whatever their dates.
    """
    if archived is None:
        return True
    if is_wall(collected.captures) != is_wall(archived.captures):
        return is_wall(archived.captures) and has_likely_pages(collected, 1)
    newest_collected, newest_archived = (max(c.timestamp for c in side.captures) for side in (collected, archived))
    return newest_collected > newest_archived and has_likely_pages(collected, 1)
