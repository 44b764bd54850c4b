"""The geometry of the chart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from itertools import groupby, pairwise

from harness.report.palette import band_of
from harness.trends.rows import Span

WIDTH, HEIGHT = 1000, 20
# The fewest pages for each thickness of bar.
SIZES = ((20, 20), (5, 14), (1, 8))
_THICKNESS_WITHOUT_PAGES = {"no-data": 14, "not-checked": 14, "unsupported": 2}
_MOST_TICKS = 8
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
        if len(self.positions) <= 6 and all(b - a > WIDTH / 7 for a, b in pairwise(self.positions.values())):
            return [(day, day.isoformat()) for day in self.positions]
        every = [self.first + timedelta(days=n) for n in range((self.last - self.first).days + 1)]
        for days, form in (
            ([day for day in every if (day.month, day.day) == (1, 1)], "%Y"),
            ([day for day in every if day.day == 1], "%b" if self.first.year == self.last.year else "%b %Y"),
            (every, "%d %b"),
        ):
            if len(days) >= 3 or days is every:
                return [(day, f"{day:{form}}") for day in days[:: -(-len(days) // _MOST_TICKS)]]
        return []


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
    colours = [(style := style_of(span), _thickness(style, span.pages)) for span in spans]
    overlay = [
        ("old" if span.is_old and span.condition == "scored" else "", thickness)
        for span, (_, thickness) in zip(spans, colours, strict=True)
    ]
    pens: dict[str, tuple[int, int]] = {}
    shapes: defaultdict[str, list[str]] = defaultdict(list)
    for layer in (colours, overlay):
        done = 0
        for (style, thickness), run in groupby(layer):
            start, end = edges[done], edges[done := done + len(list(run))]
            if style and end > start:
                (x, y), top = pens.get(style, (0, 0)), (HEIGHT - thickness) // 2
                shapes[style].append(f"m{start - x} {top - y}h{end - start}v{thickness}h{start - end}z")
                pens[style] = start, top
    return [(style, "".join(parts)) for style, parts in shapes.items()]
