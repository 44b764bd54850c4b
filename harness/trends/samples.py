"""The samples in which changes are looked for, each with the faults of every page.

Changes are found by counting the pages that show a *symptom*, such as "a major fault in yields, or worse".
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from harness.judge.scoring import Grade, PageScore
from harness.trends.status import HostStatus


class Symptom(NamedTuple):
    """A fault in one field, of this grade or worse."""

    field: str
    grade: Grade


class Occurrences(NamedTuple):
    """The pages of one sample that can show a symptom, and those that do."""

    captures: Mapping[str, str]  # for each address that can show it, a name for that version of the page
    losses: Mapping[str, int]  # the points that each faulty address loses


@dataclass(frozen=True)
class ParsedPages:
    """What one release made of some pages."""

    fields: Collection[str] = ()  # the fields that the release has
    pages: Sequence[PageScore] = ()
    _occurrences: dict[Symptom, Occurrences] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def symptoms(self) -> set[Symptom]:
        """The symptoms that at least one page shows."""
        return {Symptom(name, grade) for page in self.pages for name, (grade, _) in page.known_faults.items()}

    def occurrences(self, symptom: Symptom) -> Occurrences:
        """Find the pages that show a symptom.

        A page that cannot say whether it has the symptom counts neither as faulty nor as sound. That is so for all
        pages if the release lacks the field.
        """
        if symptom not in self._occurrences:
            candidates = self.pages if symptom.field in self.fields else ()
            pages = [page for page in candidates if page.can_show(*symptom)]
            faults = ((page.address, page.faults[symptom.field]) for page in pages if symptom.field in page.faults)
            self._occurrences[symptom] = Occurrences(
                {page.address: page.capture for page in pages},
                {address: points for address, (grade, points) in faults if grade >= symptom.grade},
            )
        return self._occurrences[symptom]

    def as_if_checked(self) -> "ParsedPages":
        """Give a copy in which pages that earlier rules judged count as judged by today's."""
        return ParsedPages(self.fields, [page._replace(is_checked=True) for page in self.pages])


@dataclass(frozen=True)
class DatedSample:
    """One set of pages with one set of verdicts. Successive checks that find just the same share one of these."""

    first_day: date
    status: HostStatus  # on the last of those checks
    parsed: ParsedPages
    # If it was parsed by other code than the sample before it: what the old and the new code make of the same pages.
    same_pages: tuple[ParsedPages, ParsedPages] | None = None

    @property
    def is_scored(self) -> bool:
        """Whether it says how the scraper does. Otherwise the site is down, has moved or has no recipes."""
        return self.status.condition == "scored"

    @property
    def is_checked(self) -> bool:
        """Whether today's rules have judged it."""
        return self.status.is_comparable

    def as_if_checked(self) -> "DatedSample":
        """Give a copy in which pages that earlier rules judged count as judged by today's."""
        return self if self.is_checked else replace(self, parsed=self.parsed.as_if_checked())


class Period(tuple[DatedSample, ...]):
    """Samples that follow each other, and count together."""

    @property
    def first_day(self) -> date:
        """The date of its first check."""
        return self[0].first_day

    @property
    def status(self) -> HostStatus:
        """The host's status on its last check."""
        return self[-1].status

    @property
    def _latest_pages(self) -> Collection[PageScore]:
        """Each address once, with its newest result."""
        return {page.address: page for sample in self for page in sample.parsed.pages}.values()

    @property
    def pages(self) -> int:
        """How many different pages it rests on."""
        return len(self._latest_pages) if self[-1].is_scored else self.status.pages

    @property
    def score(self) -> float | None:
        """The mean score of the pages that today's rules have judged, each counted once."""
        scores = [page.score for page in self._latest_pages if page.is_checked]
        return fmean(scores) if scores and self[-1].is_scored else None

    def loss(self, fields: Collection[str]) -> float:
        """Give the points that a page loses by `fields`, on average."""
        losses = (
            sum(points for name, (_, points) in page.known_faults.items() if name in fields)
            for page in self._latest_pages
        )
        return fmean([min(100, points) for points in losses] or [0])
