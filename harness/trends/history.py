"""Everything that is known of a host, across dates and releases.

A sample is referred to in two ways. `sampling.sample` and `trial.sample` are its id in the store. `sampling.name` and
`result.name` are made from its pages alone, so samples with different ids share a name if they have the same pages.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property
from typing import NamedTuple

from harness.records.observations import HostRecord, Result, SampleScore, Sampling
from harness.trends.chart import Timeline, best_status, chart_points, freshness, size_rank, soundness
from harness.trends.series import Details, Series
from harness.trends.status import HostStatus, status_of

# The conditions of a date on which the scraper was not tried at all.
_NO_RESULT = ("not-checked", "unsupported", "dropped")


class Findings(NamedTuple):
    """What one run, or all the checks of one date, found for a host."""

    host: str
    sampling: Sampling
    results: dict[str, Result]  # by release, highest first
    charted: HostStatus  # what the chart shows for that date, which may rest on another run's larger sample
    usable: float | None = None  # the share of pages that have every field that the team requires, if it requires any

    @property
    def status(self) -> HostStatus:
        """The host's status on this sample with the highest release, whatever the chart shows."""
        return status_of(self.sampling.day, self.sampling, next(iter(self.results.values()), None))


class Column(NamedTuple):
    """A column of a host's table of releases by dates: one set of pages, and each release's score on it."""

    captured: dict[date, str]  # for each date that sampled it, oldest first: the day of its newest capture
    scores: dict[str, SampleScore]  # by release, lowest first


class HostHistory:
    """A host's points in the chart, and the views that are derived from them."""

    def __init__(self, record: HostRecord, timeline: Timeline, details: Details) -> None:
        self.host = record.host
        self.record = record
        self.timeline = timeline
        self.details = details
        self.points = chart_points(record, timeline)
        self.series = Series(record, self.points, timeline.order, details)

    @cached_property
    def latest(self) -> HostStatus:
        """The host's present status: its last point, unless the last run did not get to it ("not-checked").

        Then its last result stays in force. A last point that is "unsupported" or "dropped" is no result either, but it
        is how things stand, and so is given as it is.
        """
        if not self.points:
            return HostStatus(max(self.timeline.days, default=date.min), "not-checked")
        if self.points[-1].condition != "not-checked":
            return self.points[-1]
        with_result = [point for point in self.points if point.condition not in _NO_RESULT]
        return with_result[-1] if with_result else self.points[-1]

    @property
    def had_recipes(self) -> bool:
        """Whether any check found a recipe."""
        return any(point.sampling and point.sampling.tally.recipes for point in self.points)

    @cached_property
    def matrix(self) -> dict[str, Column]:
        """The table of releases by dates: a column for each set of pages, by its name, oldest first.

        Results from `debug` and `bisect` count here too, since they help to say who is at fault.
        """
        charted = {point.sampling.name for point in self.points if point.sampling}
        checked = _by_name(result for result in self.record.results if result.score.pages)
        looked = _by_name(result for result in self.record.look_results if result.score.pages)
        columns: dict[str, Column] = {}
        for sampling in self.record.all_samplings:
            name = sampling.name
            is_shown = name in charted or not sampling.is_partial
            if is_shown and name not in columns and (name in checked or name in looked):
                columns[name] = Column({}, self._scores_by_release(checked.get(name, ()), looked.get(name, ())))
            if name in columns:
                columns[name].captured[sampling.day] = sampling.tally.newest or ""
        return columns

    def _scores_by_release(self, checked: Iterable[Result], looked: Iterable[Result]) -> dict[str, SampleScore]:
        """Give each release's score on one set of pages, lowest release first.

        `checked` are the results of health checks, and `looked` those of commands such as `debug`. The two are ranked
        apart, because a health check's result is preferred: the other replaces it only if it rests on more pages.
        """
        scores = {version: result.score for version, result in self._best(checked).items()}
        for version, result in self._best(looked).items():
            if version not in scores or result.score.pages > scores[version].pages:
                scores[version] = result.score
        return {version: scores[version] for version in sorted(scores, key=self.timeline.order.__getitem__)}

    def _best(self, results: Iterable[Result]) -> dict[str, Result]:
        """Choose each release's result on the most pages, highest release first."""
        order = self.timeline.order
        candidates = [result for result in results if result.version in order]
        if len(candidates) == 1:  # as for most samples of a long history
            return {candidates[0].version: candidates[0]}
        # Each release's best result is sorted last, and so replaces its others in the dict.
        ranked = sorted(
            candidates,
            key=lambda result: (-order[result.version], result.score.pages, soundness(result)),
        )
        return {result.version: result for result in ranked}

    @cached_property
    def _checks_of_day(self) -> dict[date, tuple[list[Sampling], list[Result]]]:
        """The samplings and the results of health checks, by date."""
        of_day: defaultdict[date, tuple[list[Sampling], list[Result]]] = defaultdict(lambda: ([], []))
        for sampling in self.record.samplings:
            of_day[sampling.day][0].append(sampling)
        for result in self.record.results:
            if result.version in self.timeline.order:
                of_day[result.day][1].append(result)
        return dict(of_day)

    def findings_on(self, day: date) -> Findings | None:
        """Give a date's largest sample, and the best result of each release that was run for it."""
        samplings, results = self._checks_of_day.get(day, ((), ()))
        if not samplings or day not in self.timeline.newest_of_day:
            return None
        sampling = best_status(day, samplings, _by_name(results), self.timeline).sampling
        assert sampling
        on_this_sample = self._best(result for result in results if result.trial.sample == sampling.sample)
        on_any_sample = self._best(results)
        # A release that was run only on another of the date's samples is still listed, with its result from there.
        best = {version: on_this_sample.get(version, result) for version, result in on_any_sample.items()}
        return Findings(self.host, sampling, best, self._point_on(day))

    def findings_of(self, sampling: Sampling, codes: Collection[tuple[str, int]]) -> Findings:
        """Give what one run found, from its sampling and the version and code of each release that it ran."""
        _, results = self._checks_of_day[sampling.day]
        of_run = (r for r in results if r.trial.sample == sampling.sample and (r.version, r.trial.code) in codes)
        return Findings(self.host, sampling, self._best(of_run), self._point_on(sampling.day))

    def _point_on(self, day: date) -> HostStatus:
        return next(point for point in reversed(self.points) if point.day == day)


def fullest_sampling(record: HostRecord, day: date) -> Sampling | None:
    """Give the sample of a date that the chart would show once it is parsed."""
    rivals = [sampling for sampling in record.samplings if sampling.day == day]
    return max(
        rivals,
        key=lambda sampling: (size_rank(sampling, rivals, sampling.tally.pages), freshness(sampling)),
        default=None,
    )


def _by_name(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Group results by the name of their sample, that is, by their set of pages."""
    by_name = defaultdict(list)
    for result in results:
        by_name[result.name].append(result)
    return dict(by_name)
