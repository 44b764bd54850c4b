"""How long retrieval takes: for the run's plan, and to decide how long a bad spell is worth waiting out."""

from typing import NamedTuple, Protocol, runtime_checkable

from harness.archive.candidates import Window
from harness.archive.sources.protocol import Source
from harness.records.content import MAX_PAGES

FEW_HOSTS = 5  # in a small run. Common Crawl asks larger ones to leave its index server alone.
_OWN_SECONDS_A_PAGE = 0.01  # to check, recognise and write it


@runtime_checkable
class SlowToList(Protocol):
    """A source in which listing a host takes paced requests."""

    def seconds_to_list(self, hosts: int) -> float:
        """Estimate the time to list that many hosts in one crawl."""


class Estimate(NamedTuple):
    """Seconds, where nothing is cached and the archive answers at once."""

    usual: float  # Every host has all of its pages in the newest crawl.
    longest: float  # Every host also needs each crawl of the look-back listed, as a dead host or a 304 can.


def time_to_fetch(source: Source, pages: int) -> float:
    """Estimate the seconds to fetch that many pages, once they are listed."""
    return pages * (source.seconds_a_request + _OWN_SECONDS_A_PAGE)


def time_to_retrieve(source: Source, hosts: int, pages_a_host: int, window: Window) -> Estimate:
    """Estimate the seconds to list this machine's hosts and fetch their pages."""
    fetching = time_to_fetch(source, hosts * pages_a_host)
    listing = source.seconds_to_list(hosts) if isinstance(source, SlowToList) else 0
    return Estimate(fetching + listing, fetching + listing * max(1, sum(map(window.overlaps, source.crawls()))))


def patience(hosts: int, seconds_a_request: float) -> float:
    """Return the seconds for which a run waits out a bad spell: as long as it may take itself, and none if small."""
    return hosts * MAX_PAGES * (seconds_a_request + _OWN_SECONDS_A_PAGE) if hosts > FEW_HOSTS else 0
