"""Figures over all hosts, date by date: the mean score, the costs, and how well each field is covered."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from statistics import fmean, median
from typing import NamedTuple

from harness.records.observations import SampleScore
from harness.trends.rows import Row, Span


class Averages(NamedTuple):
    """Over some hosts: the mean score, CPU seconds a page, and the median host's peak memory."""

    score: float
    time: float
    memory: float
    hosts: int


class Coverage(NamedTuple):
    """Of the pages that were parsed by a release with this field: where it is given, stated, and only stated."""

    pages: int
    given: int
    stated: int
    missed: int


def summaries_by_day(bars: Iterable[Sequence[Span]], days: Sequence[date]) -> dict[date, list[SampleScore]]:
    """Give the results by today's rules that hold on each date, from each host's own bar."""
    by_day: dict[date, list[SampleScore]] = {day: [] for day in days}
    for spans in bars:
        for day, span in scored_spans(spans, days).items():
            assert span.summary
            by_day[day].append(span.summary)
    return by_day


def scored_spans(spans: Sequence[Span], days: Sequence[date]) -> dict[date, Span]:
    """Give the point of a bar that holds on each date, where it has a score by today's rules."""
    news, holding, scored = {span.day: span for span in spans if span.condition != "not-checked"}, None, {}
    for day in days:
        holding = news.get(day, holding)
        if holding and holding.summary and holding.summary.pages and holding.summary.is_comparable:
            scored[day] = holding
    return scored


def level_of(summaries: Sequence[SampleScore]) -> Averages | None:
    """Give the level of some results, if there are any."""
    if not summaries:
        return None
    time = sum(summary.duration for summary in summaries) / sum(summary.pages for summary in summaries)
    return Averages(fmean(s.score or 0 for s in summaries), time, median(s.memory for s in summaries), len(summaries))


def coverage_of(summaries: Iterable[SampleScore]) -> dict[str, Coverage]:
    """Add up the coverage of each field over some results."""
    totals: dict[str, list[int]] = {}
    for (pages, text), hosts in Counter((summary.pages, summary.coverage_json) for summary in summaries).items():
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
    """Give the library's CPU seconds a page for each step, the slowest first."""
    seconds = defaultdict[str, float](float)
    pages = 0
    for row in rows:
        if row.steps and row.latest.summary:
            for step, taken in row.steps.items():
                seconds[step] += taken
            pages += row.latest.summary.pages
    return {step: seconds[step] / pages for step in sorted(seconds, key=lambda s: (-seconds[s], s)) if seconds[step]}


@lru_cache(maxsize=2000)
def _counts(text: str) -> list[tuple[str, list[int]]]:
    return list(json.loads(text).items())
