"""From a host's points in the chart to the series of samples in which changes are looked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Protocol

from harness.addresses import page_key
from harness.judge.scoring import Detail, PageScore
from harness.records.content import Sample
from harness.records.observations import HostRecord, Result, Trial
from harness.trends.changes import ScraperTrend, SiteTrend, Trends
from harness.trends.chart import soundness
from harness.trends.growth import Wanted, to_fetch_again, to_grow
from harness.trends.samples import DatedSample, Occurrences, ParsedPages
from harness.trends.status import TELLING, HostStatus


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
        self._record, self._points, self._order, self._details = record, points, order, details
        self._troubles: dict[tuple[int, str], Occurrences] = {}

    @cached_property
    def samples(self) -> list[DatedSample]:
        """The points that say something of the site or its scraper, with their pages. Repeats are joined."""
        samples: list[DatedSample] = []
        for point in _without_trials_of_old_releases(self._points, self._order):
            new, last = DatedSample(point.day, point, self._parsed(point.result)), samples[-1] if samples else None
            if last and (last.status.sample_name, last.is_scored, last.parsed) == (
                point.sample_name,
                new.is_scored,
                new.parsed,
            ):
                samples[-1] = replace(last, status=point)
            elif not _returns_to_old_pages(point, [sample.status for sample in samples]):
                before = next((sample for sample in reversed(samples) if sample.is_scored), None)
                samples.append(replace(new, same_pages=self._same_pages(before, new) if before else None))
        return samples

    @cached_property
    def trends(self) -> Trends:
        """What has changed, and what may have."""
        return self._trends_of(self.samples)

    def _trends_of(self, samples: Sequence[DatedSample]) -> Trends:
        trends = Trends(ScraperTrend(), SiteTrend(self._trouble_in))
        for sample in samples:
            trends.add(sample)
        return trends

    def pages_wanted(self, first_day: date, last_day: date, *, may_grow: bool) -> Iterator[Wanted]:
        """Yield the samples that would settle whether the host has changed, as checks between those dates ask."""
        readings = [self.samples]
        if not all(sample.is_checked for sample in self.samples):
            readings.append([sample.as_if_checked() for sample in self.samples])
            yield from to_fetch_again(self.trends.scraper, self._trends_of(readings[-1]).scraper)
        for samples in readings if may_grow else ():
            trends = self._trends_of(())
            for sample in samples:
                trends.add(sample)
                if first_day <= sample.status.day and sample.first_day <= last_day:
                    steps = (trend.suspicion() for trend in (trends if sample.is_scored else [trends.site]))
                    yield from (each for step in steps if step for each in to_grow(step) if self._is_last_use(each))

    def _is_last_use(self, wanted: Wanted) -> bool:
        """Tell whether no later date rests on the same pages with another release. The fuller sample would oust it."""
        later = (point for point in self._points if point.day > wanted.sampling.day)
        return not any(point.sample_name == wanted.sampling.name and point.version != wanted.version for point in later)

    def _parsed(self, result: Result | None) -> ParsedPages:
        if result is None or not result.score.pages:
            return ParsedPages()
        detail = self._details.detail(self._record.host, result.trial)
        pages = list(map(PageScore._make, detail["pages"]))
        if result.score.unchecked == result.score.pages:  # Other rules may have made it, and taken it for checked.
            pages = [page._replace(is_checked=False) for page in pages]
        return ParsedPages(detail["states"].keys(), pages)

    def _same_pages(self, old: DatedSample, new: DatedSample) -> tuple[ParsedPages, ParsedPages] | None:
        """Give what the releases of two samples make of the newer one's pages, or else of the older one's.

        Failing both, give each sample's own results, which may still have some pages in common.
        """
        then, now = old.status.result, new.status.result
        if not then or not now or then.trial.code == now.trial.code:
            return None
        if then.version != now.version:
            if other := self._checked(then.version, now.name, new.first_day):
                return self._parsed(other), new.parsed
            if other := self._checked(now.version, then.name, new.first_day):
                return old.parsed, self._parsed(other)
        return old.parsed, new.parsed

    def _checked(self, version: str, name: str, last_day: date) -> Result | None:
        """Give a release's fullest result on a set of pages, from the checks up to a date."""
        found = (r for r in self._results.get((version, name), ()) if r.day <= last_day and r.score.pages)
        return max(found, key=lambda result: (result.score.pages, soundness(result)), default=None)

    @cached_property
    def _results(self) -> dict[tuple[str, str], list[Result]]:
        results: dict[tuple[str, str], list[Result]] = {}
        for result in self._record.results:
            results.setdefault((result.version, result.name), []).append(result)
        return results

    def _trouble_in(self, sample: DatedSample, condition: str) -> Occurrences:
        """Find the pages of a sample that speak for a condition: errors, redirects elsewhere, or all but recipes."""
        assert sample.status.sampling
        if (key := (sample.status.sampling.sample, condition)) not in self._troubles:
            stored = self._details.sample(sample.status.sampling.sample)
            pages = {page_key(page.url): page for page in stored.pages}
            content = {"down": "failed", "moved": "migrated"}.get(condition)
            self._troubles[key] = Occurrences(
                {address: page.page_id or page.captured for address, page in pages.items()},
                {
                    address: 100
                    for address, page in pages.items()
                    if (page.content == content if content else page.page_id not in stored.recipes)
                },
            )
        return self._troubles[key]


def _without_trials_of_old_releases(points: Sequence[HostStatus], order: Mapping[str, int]) -> list[HostStatus]:
    """Keep the points that say something, but not a single try of an older release than the host has had.

    If it is run again on other pages, the team has stayed with that release, and both count.
    """
    kept: list[HostStatus] = []
    last = tried = None  # the last scored point that is kept, and a try since then
    for point in (point for point in points if point.condition in TELLING and point.sampling):
        if point.condition == "scored":
            # If the higher release has had far fewer pages, it was that one which was only tried.
            is_back = last and order[point.version or ""] < order[last.version or ""] and point.size <= 2 * last.size
            if is_back and (tried is None or tried.sample_name == point.sample_name):
                tried = tried or point
                continue
            if is_back and tried:
                kept.append(tried)
            last, tried = point, None
        kept.append(point)
    return sorted(kept, key=lambda point: point.day)


def _returns_to_old_pages(point: HostStatus, earlier: Sequence[HostStatus]) -> bool:
    """Tell whether a check only repeats one on pages that newer ones have replaced. That mends nothing."""
    own, last = point.sampling, earlier[-1].sampling if earlier else None
    if not own or not last or (own.tally.newest or "") >= (last.tally.newest or ""):
        return False
    return any(old.sampling and old.sampling.covers(own) and old.version == point.version for old in earlier[:-1])
