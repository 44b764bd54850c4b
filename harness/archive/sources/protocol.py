"""What every source offers."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol, TypeVar

from harness.records.content import Capture, Crawl

T = TypeVar("T")
# The one "crawl" of a source that has none.
WHOLE_ARCHIVE = Crawl("", date.min, date.max)


@dataclass(frozen=True)
class Listing:
    """A host's captures in one crawl. It may hold rows that are no candidates."""

    crawl: Crawl
    captures: Sequence[Capture]
    # Set where a cap left rows out: gives the captures around one URL.
    look_up: Callable[[str], Sequence[Capture]] | None = None
    of_saved_files: bool = False


class RecordReader(Protocol):
    """A place from which records can be read."""

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Hand the capture's gzipped WARC record to `check`, and again if that raises and another try can help."""


class Source(RecordReader, Protocol):
    """An archive in which a host's captures can be listed, and their records read."""

    kind: str
    seconds_between_requests: float = 0  # the pause that its server asks for

    def crawls(self) -> Sequence[Crawl]:
        """List the crawls, newest first."""

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List a host's captures in one crawl."""

    def is_listed(self, host: str, crawl: Crawl) -> bool:
        """Tell whether a host's listing in a crawl can be had without searching that crawl's index."""
        return True

    def expect(self, hosts: Collection[str], crawl: Crawl) -> None:
        """Learn which hosts are about to be listed in a crawl, so as to choose the cheapest way for that many."""
        return

    def census(self, day: date) -> Counter[str]:
        """Count each host's addresses that may be recipes, among those that the source can list for a day."""
        return Counter()

    def close(self) -> None:
        """Release what the source holds open."""
