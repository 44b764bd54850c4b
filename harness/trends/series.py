"""Turns a host's points in the chart into the series of samples in which changes are looked for.

Not every point is new evidence. One that repeats the last sample, returns to older pages, or tries an old release once
would otherwise look like a change, or be counted twice.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Protocol

from harness.addresses import page_key
from harness.judge.scoring import Detail, PageScore
from harness.records.content import Sample, SampledPage
from harness.records.observations import HostRecord, Result, Trial
from harness.trends.changes import ScraperTrend, SiteTrend, Trends
from harness.trends.chart import soundness
from harness.trends.growth import Wanted, to_fetch_again, to_grow
from harness.trends.periods import Step
from harness.trends.samples import DatedSample, Occurrences, ParsedPages
from harness.trends.status import INFORMATIVE, HostStatus


class Details(Protocol):
    """The parts of the store that are too large to read for every host, unless they are needed."""

    def detail(self, host: str, trial: Trial) -> Detail:
        """Give the detail of a trial that has been judged."""

    def sample(self, sample: int) -> Sample:
        """Give the sample of that id."""


class Series:
    """One host's samples, and what has changed between them."""

    def __init__(
        self, record: HostRecord, points: Sequence[HostStatus], order: Mapping[str, int], details: Details
    ) -> None:
        """`order` gives each release's place, from the lowest."""
        self._record = record
        self._points = points
        self._order = order
        self._details = details
        self._troubles: dict[tuple[int, str], Occurrences] = {}

    @cached_property
    def samples(self) -> list[DatedSample]:
        """The points that say something of the site or its scraper, with their pages. Repeats are joined."""
        samples: list[DatedSample] = []
        for point in _without_one_off_downgrades(self._points, self._order):
            new = DatedSample(point.day, point, self._parsed(point.result))
            if samples and _is_repeat(new, samples[-1]):
                samples[-1] = replace(samples[-1], status=point)
            elif not _returns_to_old_pages(point, [sample.status for sample in samples]):
                before = next((sample for sample in reversed(samples) if sample.is_scored), None)
                samples.append(replace(new, same_pages=self._same_pages(before, new) if before else None))
        return samples

    @cached_property
    def trends(self) -> Trends:
        """What has changed, and what may have."""
        trends, _ = self._replay(self.samples)
        return trends

    def _replay(
        self, samples: Sequence[DatedSample], asked: tuple[date, date] | None = None
    ) -> tuple[Trends, list[Step]]:
        """Find the changes in some samples, and the steps that were suspected on checks between the `asked` dates."""
        trends = Trends(ScraperTrend(), SiteTrend(self._trouble_in))
        suspected: list[Step | None] = []
        for sample in samples:
            trends.add(sample)
            if asked and _was_checked_between(sample, *asked):
                if sample.is_scored:
                    suspected.append(trends.scraper.suspicion())
                suspected.append(trends.site.suspicion())
        return trends, [step for step in suspected if step]

    def pages_wanted(self, first_day: date, last_day: date, *, may_grow: bool) -> Iterator[Wanted]:
        """Yield the samples to fetch again or grow, to settle what checks from `first_day` to `last_day` suspect.

        If today's rules have not judged some samples, the changes are found a second time, with the verdicts of earlier
        rules taken for today's. That guess shows which of those samples are worth fetching again.
        """
        are_all_judged = all(sample.is_checked for sample in self.samples)
        if are_all_judged and not may_grow:
            return
        asked = (first_day, last_day) if may_grow else None
        self.trends, suspected = self._replay(self.samples, asked)  # This fills the cached property too.
        if not are_all_judged:
            guessed, also_suspected = self._replay([sample.as_if_checked() for sample in self.samples], asked)
            yield from to_fetch_again(self.trends.scraper, guessed.scraper)
            suspected += also_suspected
        for step in suspected:
            yield from filter(self._is_safe_to_grow, to_grow(step))

    def _is_safe_to_grow(self, wanted: Wanted) -> bool:
        """Tell whether a sample can grow without changing what the chart shows for a later date.

        It cannot if a later date has the same pages with another release: the larger sample would displace that result.
        """
        later = (point for point in self._points if point.day > wanted.sampling.day)
        return not any(point.sample_name == wanted.sampling.name and point.version != wanted.version for point in later)

    def _parsed(self, result: Result | None) -> ParsedPages:
        """Load a result's verdicts on each page."""
        if result is None or not result.score.pages:
            return ParsedPages()
        detail = self._details.detail(self._record.host, result.trial)
        pages = list(map(PageScore._make, detail["pages"]))
        if result.score.unchecked == result.score.pages:  # Earlier rules made it, and marked its pages as checked.
            pages = [page._replace(is_checked=False) for page in pages]
        return ParsedPages(detail["states"].keys(), pages)

    def _same_pages(self, old: DatedSample, new: DatedSample) -> tuple[ParsedPages, ParsedPages] | None:
        """Give the old and the new code's verdicts on the same pages, or None if both samples had the same code.

        The pages are the new sample's, if the old release has parsed those too, or else the old sample's, if the new
        release has. Failing both, each sample's own verdicts are given, since the two may still have some pages in
        common.
        """
        then, now = old.status.result, new.status.result
        if not then or not now or then.trial.code == now.trial.code:
            return None
        if then.version != now.version:
            if other := self._best_result(then.version, now.name, new.first_day):
                return self._parsed(other), new.parsed
            if other := self._best_result(now.version, then.name, new.first_day):
                return old.parsed, self._parsed(other)
        return old.parsed, new.parsed

    def _best_result(self, version: str, name: str, last_day: date) -> Result | None:
        """Give a release's result on the most pages of a sample, from the checks up to a date."""
        found = (r for r in self._results.get((version, name), ()) if r.day <= last_day and r.score.pages)
        return max(found, key=lambda result: (result.score.pages, soundness(result)), default=None)

    @cached_property
    def _results(self) -> dict[tuple[str, str], list[Result]]:
        """The results of health checks, by release and name of the sample."""
        results: dict[tuple[str, str], list[Result]] = {}
        for result in self._record.results:
            results.setdefault((result.version, result.name), []).append(result)
        return results

    def _trouble_in(self, sample: DatedSample, condition: str) -> Occurrences:
        """Find the pages of a sample that speak for a condition: errors, redirects elsewhere, or all but recipes."""
        assert sample.status.sampling
        key = sample.status.sampling.sample, condition
        if key not in self._troubles:
            stored = self._details.sample(sample.status.sampling.sample)
            pages = {page_key(page.url): page for page in stored.pages}
            captures = {address: page.page_id or page.captured for address, page in pages.items()}
            losses = {address: 100 for address, page in pages.items() if _speaks_for(condition, page, stored)}
            self._troubles[key] = Occurrences(captures, losses)
        return self._troubles[key]


def _was_checked_between(sample: DatedSample, first_day: date, last_day: date) -> bool:
    """Tell whether the dates from a sample's first check to its last overlap the given ones."""
    return first_day <= sample.status.day and sample.first_day <= last_day


def _speaks_for(condition: str, page: SampledPage, sample: Sample) -> bool:
    """Tell whether a page is a sign that its site is "down", has "moved", or has no recipes."""
    if condition == "down":
        return page.content == "failed"
    if condition == "moved":
        return page.content == "migrated"
    return page.page_id not in sample.recipes


def _is_repeat(new: DatedSample, last: DatedSample) -> bool:
    """Tell whether two samples have the same pages and the same verdicts."""
    is_same_pages = new.status.sample_name == last.status.sample_name
    return is_same_pages and new.is_scored == last.is_scored and new.parsed == last.parsed


def _without_one_off_downgrades(points: Sequence[HostStatus], order: Mapping[str, int]) -> list[HostStatus]:
    """Keep the points that say something, except where a lower release than before was run just once.

    Someone who tries an old release has not broken the host. But if a lower release is run on other pages too, the team
    has gone back to it, and both points count.
    """
    kept: list[HostStatus] = []
    last_scored = None  # the last scored point that is kept
    held_back = None  # the first point with a lower release since then
    for point in points:
        if point.condition not in INFORMATIVE or not point.sampling:
            continue
        if point.condition == "scored":
            if last_scored and _is_downgrade(point, last_scored, order):
                held_back = held_back or point
                if held_back.sample_name == point.sample_name:
                    continue
                kept.append(held_back)
            last_scored = point
            held_back = None
        kept.append(point)
    return sorted(kept, key=lambda point: point.day)


def _is_downgrade(point: HostStatus, last: HostStatus, order: Mapping[str, int]) -> bool:
    """Tell whether a point has a lower release than the last one.

    It does not count if it has over twice the pages: then it was the higher release that was only tried.
    """
    return order[point.version or ""] < order[last.version or ""] and point.size <= 2 * last.size


def _returns_to_old_pages(point: HostStatus, earlier: Sequence[HostStatus]) -> bool:
    """Tell whether a point has older pages than the last one, which the same release has parsed before.

    That is no news, even if the score is better.
    """
    sampling = point.sampling
    last = earlier[-1].sampling if earlier else None
    if not sampling or not last or (sampling.tally.newest or "") >= (last.tally.newest or ""):
        return False
    return any(old.sampling and old.sampling.covers(sampling) and old.version == point.version for old in earlier[:-1])
