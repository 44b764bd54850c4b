"""What runs observed, as the store hands it on.

A *sample* is a list of a host's pages, and a *sampling* says when and from where a run took it. A *trial* gives a
sample to one release's scraper, and a *result* is a trial with its date and its score.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from harness.records.checks import FieldCheck
from harness.records.content import Cut, Tally, fingerprint
from harness.records.parsing import Parse, Release

_PAGES_FOR_ONE_UNCHECKED = 20  # One page in twenty can move a score by five points.


class Run(NamedTuple):
    """A health check that was begun for a content date."""

    day: date
    version: str  # its newest release
    newest_crawl: str  # that the source listed then; empty for a source without crawls


class Sampling(NamedTuple):
    """A host's sample as one run took it."""

    day: date
    sample: int  # its id in the store
    source: str  # "commoncrawl", "pywb", "folder", "collected" or "demo"
    crawl: str  # empty for a source without crawls
    is_complete: bool  # not if the run was stopped, or the archive withheld pages
    cut: Cut  # why it stopped before the source had no more pages
    is_barred: bool  # the crawler found only robots.txt
    recogniser: int  # the version that told its recipes from its other pages
    # For a sample of saved files: when the newest was written, in nanoseconds since 1970, or 1 if all were gone.
    # For any other sample: 0.
    saved_at: int
    name: str  # the sample's: a few letters for each page, so a sample that has grown begins with its earlier name
    tally: Tally

    @property
    def is_partial(self) -> bool:
        """Whether a full run would have found more pages."""
        return self.cut != Cut.NONE or not self.is_complete

    def covers(self, other: "Sampling") -> bool:
        """Tell whether the other sample is this one, a start of it, or drawn from the same crawl."""
        is_start = other.is_partial and bool(other.name) and self.name.startswith(other.name)
        is_same_crawl = bool(self.crawl) and self.crawl == other.crawl
        return self.name == other.name or is_start or is_same_crawl


class SampleScore(NamedTuple):
    """How one version of a scraper did on one sample."""

    success: int
    partial: int
    error: int
    needs_network: int
    suspect: int  # pages with a suspect value
    unchecked: int  # pages that today's rules have not been applied to: they were pruned, or their turn is to come
    score: float | None
    duration: float
    memory: int
    measured_with: str  # the release under which most pages were parsed; empty for a checkout
    faults_json: str  # on how many pages each field loses points
    coverage_json: str  # for each field, the pages on which it is given, on which stated, and on which only stated

    @property
    def pages(self) -> int:
        """How many pages the score rests on."""
        return self.success + self.partial + self.error

    @property
    def is_comparable(self) -> bool:
        """Whether today's rules made the score. Unchecked pages that move it by under five points are let pass."""
        return self.unchecked * _PAGES_FOR_ONE_UNCHECKED < max(1, self.pages)

    @property
    def error_share(self) -> float:
        """The share of pages on which the scraper failed outright, which does not depend on the checks."""
        return self.error / self.pages

    @property
    def time_per_page(self) -> float:
        """The mean of the library's CPU seconds."""
        return self.duration / self.pages


class Trial(NamedTuple):
    """One sample, given to one release's scraper."""

    sample: int
    code: int  # the id of all the code that reaches the host, which several releases may share


class Result(NamedTuple):
    """A trial that a run made for a date, and its score."""

    day: date
    version: str
    trial: Trial
    name: str  # of the sample
    score: SampleScore


class HostRecord(NamedTuple):
    """All that is stored of one host, but for its pages and parses."""

    host: str
    wanted: frozenset[date]  # the dates for which a check was to sample it
    # What health checks found. The chart, the metrics and the lists come from these alone.
    samplings: list[Sampling]
    results: list[Result]
    # What `debug`, `bisect` and the other commands that only look found.
    look_samplings: list[Sampling]
    look_results: list[Result]

    @property
    def all_samplings(self) -> list[Sampling]:
        """The samplings of both checks and looks, oldest first."""
        both = [*self.look_samplings, *self.samplings]
        return sorted(both, key=lambda each: (each.day, each.sample, each.source, each.crawl))


class StoredRelease(NamedTuple):
    """A release that some run installed, or failed to."""

    release: Release
    failure: str | None  # why the last check could not use it
    hosts: frozenset[str]
    fields: tuple[str, ...]


class StoredParse(NamedTuple):
    """A parse, and the release under which it was made: empty for a checkout."""

    parse: Parse
    version: str


class PageChecks(NamedTuple):
    """For each field, whether the value that a scraper gave agrees with what one page states."""

    basis: str  # names the page and the values, so that releases that give the same ones share their checks
    rules: int  # the version of the reader and the checks; 0 if the page was no longer cached for them
    fields: Mapping[str, FieldCheck]
    stated: Sequence[str]  # the fields that the page states


class KnownIssue(NamedTuple):
    """An entry in the file of known issues."""

    host: str
    reason: str
    expires: date  # the last day on which it holds
    field: str | None = None
    link: str | None = None
    sent: date | None = None  # the day on which the letter went to the site. It then covers only the site's faults.

    @property
    def id(self) -> str:
        """Its name in the store. A new `expires` makes it a new entry."""
        return fingerprint(self.host, self.field, str(self.expires))


class Acceptance(NamedTuple):
    """An entry in the file of known issues that says that a fault is none."""

    host: str
    field: str
    kind: str
    reason: str
    link: str | None = None

    @property
    def fault(self) -> tuple[str, str]:
        """Its field and kind."""
        return self.field, self.kind
