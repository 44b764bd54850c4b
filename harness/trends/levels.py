"""Figures over all hosts, date by date: the mean score, the costs, and how well each field is covered."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from statistics import fmean, median
from typing import Literal, NamedTuple

from harness.records.observations import SampleScore
from harness.trends.rows import Row, Span

Figure = Literal["score", "time", "memory"]
_NOISE_IN_COSTS = 15  # percent; time and memory wander by a few between runs


class Averages(NamedTuple):
    """Over some hosts: the mean score, CPU seconds per page, and the median host's peak memory."""

    score: float
    time: float
    memory: float
    hosts: int


class Movement(NamedTuple):
    """How one of the averages has changed."""

    change: float  # in points for the score, and in percent for the time and the memory
    is_good: bool | None  # None if it may be noise
    may_be_the_machine: bool = False


class Coverage(NamedTuple):
    """How well one field is covered, in numbers of pages."""

    pages: int  # that were parsed by a release with this field
    given: int  # on which the scraper gives it
    stated: int  # that state it
    missed: int  # that state it, and on which the scraper does not give it


def summaries_by_day(bars: Iterable[Sequence[Span]], days: Sequence[date]) -> dict[date, list[SampleScore]]:
    """Give each date's results, one a host. `bars` has each host's spans in the chart."""
    by_day: dict[date, list[SampleScore]] = {day: [] for day in days}
    for spans in bars:
        for day, span in scored_spans(spans, days).items():
            assert span.summary
            by_day[day].append(span.summary)
    return by_day


def scored_spans(spans: Sequence[Span], days: Sequence[date]) -> dict[date, Span]:
    """Give the span that holds on each date, if it has a score by today's rules.

    A span holds until the host is checked again, so a date on which it was not checked gets the one before.
    """
    checked = {span.day: span for span in spans if span.condition != "not-checked"}
    current = None
    scored = {}
    for day in days:
        current = checked.get(day, current)
        if current and current.summary and current.summary.pages and current.summary.is_comparable:
            scored[day] = current
    return scored


def averages_of(summaries: Sequence[SampleScore]) -> Averages | None:
    """Average some hosts' results. Give None if there are none."""
    if not summaries:
        return None
    time = sum(summary.duration for summary in summaries) / sum(summary.pages for summary in summaries)
    score = fmean(summary.score or 0 for summary in summaries)
    memory = median(summary.memory for summary in summaries)
    return Averages(score, time, memory, len(summaries))


def movement_of(figure: Figure, before: Averages, after: Averages) -> Movement:
    """Say how the score, the time or the memory has moved, and whether that is good."""
    if figure == "score":
        return Movement(after.score - before.score, is_good=after.score > before.score)
    then, now = getattr(before, figure), getattr(after, figure)
    percent = 100 * (now / then - 1) if then else 0
    if abs(percent) <= _NOISE_IN_COSTS:
        return Movement(percent, is_good=None)
    if figure == "time":  # Two dates have other pages, so nothing tells a slower library from a slower machine.
        return Movement(percent, is_good=None, may_be_the_machine=True)
    return Movement(percent, is_good=percent < 0)


def coverage_of(summaries: Iterable[SampleScore]) -> dict[str, Coverage]:
    """Add up the coverage of each field over some results."""
    totals: dict[str, list[int]] = {}
    # Many hosts have just the same counts, which are then added once.
    alike = Counter((summary.pages, summary.coverage_json) for summary in summaries)
    for (pages, text), hosts in alike.items():
        for field, (given, stated, missed) in _counts(text):
            total = totals.setdefault(field, [0, 0, 0, 0])
            total[0] += hosts * pages
            total[1] += hosts * given
            total[2] += hosts * stated
            total[3] += hosts * missed
    return {field: Coverage(*total) for field, total in sorted(totals.items())}


def missed_in(summary: SampleScore | None) -> dict[str, int]:
    """Say on how many of a result's pages each field is stated and not given."""
    return {field: missed for field, (_, _, missed) in _counts(summary.coverage_json) if missed} if summary else {}


def time_by_step(rows: Iterable[Row]) -> dict[str, float]:
    """Give the library's CPU seconds per page for each step, the slowest first."""
    seconds = defaultdict[str, float](float)
    pages = 0
    for row in rows:
        if row.steps and row.latest.summary:
            for step, taken in row.steps.items():
                seconds[step] += taken
            pages += row.latest.summary.pages
    slowest_first = sorted(seconds, key=lambda step: (-seconds[step], step))
    return {step: seconds[step] / pages for step in slowest_first if seconds[step]}


@lru_cache(maxsize=2000)
def _counts(text: str) -> list[tuple[str, list[int]]]:
    """Read a result's `coverage_json`: each field, with its pages that are given, stated and missed."""
    return list(json.loads(text).items())
