"""How each field's gap has moved. The gap is the share of pages that state a field and get no value for it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from math import sqrt
from typing import NamedTuple

from harness.trends.levels import coverage_of, scored_spans
from harness.trends.rows import Span

# Checks that are closer than this mostly rest on the same crawl.
_A_MONTH = timedelta(days=28)
# A change on other pages counts only if it is this large.
_STANDARD_ERRORS = 3


class _HostGap(NamedTuple):
    """One host's gap in one field, on both dates."""

    missed_before: int
    pages_before: int
    missed: int
    pages: int
    is_same_pages: bool

    @property
    def growth(self) -> float:
        """How many more of today's pages are missed than the earlier share would give."""
        return self.missed - self.pages * self.missed_before / self.pages_before

    @property
    def variance(self) -> float:
        """The variance of `growth`, if nothing has changed but which pages were sampled."""
        pages = self.pages_before + self.pages
        missed = self.missed_before + self.missed
        return self.pages / self.pages_before * missed * (pages - missed) / (pages - 1)


def day_to_compare(scored_days: Sequence[date], today: date) -> date | None:
    """Choose the last date that is at least four weeks old, or else the first."""
    earlier = [day for day in scored_days if day < today]
    return max((day for day in earlier if day <= today - _A_MONTH), default=min(earlier, default=None))


def gap_changes(bars: Iterable[Sequence[Span]], days: Sequence[date], since: date) -> dict[str, float]:
    """Say for each field how many more of the last date's pages are missed, on hosts that have it on both dates."""
    by_field = defaultdict[str, list[_HostGap]](list)
    for spans in bars:
        scored = scored_spans(spans, days)
        old, new = scored.get(since), scored.get(days[-1])
        if not (old and old.summary and new and new.summary) or old.host != new.host:
            continue
        is_same_pages = (old.sample_name, old.summary.pages) == (new.sample_name, new.summary.pages)
        before = coverage_of([old.summary])
        for field, now in coverage_of([new.summary]).items():
            if then := before.get(field):
                by_field[field].append(_HostGap(then.missed, then.pages, now.missed, now.pages, is_same_pages))
    return {field: _change(gaps) for field, gaps in by_field.items()}


def _change(gaps: Sequence[_HostGap]) -> float:
    """Count every change on the same pages, and those on other pages only if together they are more than chance."""
    on_same_pages = sum(gap.growth for gap in gaps if gap.is_same_pages)
    resampled = [gap for gap in gaps if not gap.is_same_pages]
    on_other_pages = sum(gap.growth for gap in resampled)
    if abs(on_other_pages) < _STANDARD_ERRORS * sqrt(sum(gap.variance for gap in resampled)):
        on_other_pages = 0
    return on_same_pages + on_other_pages
