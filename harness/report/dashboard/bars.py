"""The geometry of the chart: where each date lies, and the SVG paths of each host's bar."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from itertools import groupby, pairwise

from harness.report.palette import band_of
from harness.trends.rows import Span

WIDTH, HEIGHT = 1000, 20
# A bar is thinner where it rests on fewer pages. Each pair is the least number of pages, and the thickness.
SIZES = ((20, 20), (5, 14), (1, 8))
_THICKNESS_WITHOUT_PAGES = {"no-data": 14, "not-checked": 14, "unsupported": 2}
_MOST_TICKS = 8
# Up to so many dates are each labelled, if they lie far enough apart.
_FEW_DATES = 6
_LEAST_GAP = WIDTH / 7
# The newest result's share of a bar. Its date fits above that, even on a phone.
_NEWEST_SHARE = 0.18
# A day that lies this far back is half as wide as the last.
_HALF_WIDTH_AFTER_DAYS = 365


class Axis:
    """Places dates across a bar, on a logarithmic scale of their age, so that the recent past has the most room."""

    width, height = WIDTH, HEIGHT

    def __init__(self, days: Sequence[date]) -> None:
        self.first, self.last = days[0], days[-1]
        self._past_share = 1 - max(_NEWEST_SHARE, 1 / (len(days) + 1))
        self.positions = {day: round(self.share(day) * WIDTH) for day in days}

    def share(self, day: date) -> float:
        """Say how far across a date lies, from 0 to 1. A single date begins at the left, and fills the bar."""
        if self.first == self.last:
            return 0
        return self._past_share * (1 - self._distance(day) / self._distance(self.first))

    def _distance(self, day: date) -> float:
        return math.log1p((self.last - day).days / _HALF_WIDTH_AFTER_DAYS)

    def ticks(self) -> list[tuple[float, str]]:
        """Choose the dates to label, and give each as a percentage across and its label. The newest is always one."""
        earlier = [(day, label) for day, label in self._round_dates() if day < self.last]
        return [(100 * self.share(day), label) for day, label in [*earlier, (self.last, self.last.isoformat())]]

    def _round_dates(self) -> list[tuple[date, str]]:
        """Label each checked date if there is room, and otherwise the years, the months or the days between them."""
        gaps = (right - left for left, right in pairwise(self.positions.values()))
        if len(self.positions) <= _FEW_DATES and all(gap > _LEAST_GAP for gap in gaps):
            return [(day, day.isoformat()) for day in self.positions]
        days = [self.first + timedelta(days=n) for n in range((self.last - self.first).days + 1)]
        months = [day for day in days if day.day == 1]
        years = [day for day in months if day.month == 1]
        if len(years) >= 3:
            return _labels(years, "%Y")
        if len(months) >= 3:
            return _labels(months, "%b" if self.first.year == self.last.year else "%b %Y")
        return _labels(days, "%d %b")


def _labels(days: Sequence[date], form: str) -> list[tuple[date, str]]:
    """Label as many of some dates as fit, evenly spaced."""
    stride = math.ceil(len(days) / _MOST_TICKS)
    return [(day, f"{day:{form}}") for day in days[::stride]]


def style_of(span: Span) -> str:
    """Name the CSS class that colours a span."""
    if span.condition == "scored" and span.score is not None:
        return f"s{band_of(span.score)}" if span.summary and span.summary.is_comparable else "other-rules"
    return {"barred": "no-data", "dropped": "unsupported"}.get(span.condition, span.condition)


@cache
def _thickness(style: str, pages: int) -> int:
    fixed = _THICKNESS_WITHOUT_PAGES.get(style)
    return fixed or next(thickness for least, thickness in SIZES if max(1, pages) >= least)


def paths_of(spans: Sequence[Span], axis: Axis) -> list[tuple[str, str]]:
    """Give one SVG path for each style. Equal neighbours are merged and moves are relative, to keep the page small."""
    edges = [*(axis.positions[span.day] for span in spans), WIDTH]
    styles = [style_of(span) for span in spans]
    colours = [(style, _thickness(style, span.pages)) for style, span in zip(styles, spans, strict=True)]
    # A pattern is drawn over the scores that rest on old pages.
    overlay = [
        ("old" if span.is_old and span.condition == "scored" else "", thickness)
        for span, (_, thickness) in zip(spans, colours, strict=True)
    ]
    pens: dict[str, tuple[int, int]] = {}  # where each path's last rectangle began
    shapes: defaultdict[str, list[str]] = defaultdict(list)
    for layer in (colours, overlay):
        done = 0
        for (style, thickness), run in groupby(layer):
            start = edges[done]
            done += len(list(run))
            end = edges[done]
            if style and end > start:
                x, y = pens.get(style, (0, 0))
                top = (HEIGHT - thickness) // 2
                shapes[style].append(f"m{start - x} {top - y}h{end - start}v{thickness}h{start - end}z")
                pens[style] = start, top
    return [(style, "".join(parts)) for style, parts in shapes.items()]
