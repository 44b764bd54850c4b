"""The figures at the top of the page."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from harness.phrases import count
from harness.report import wording
from harness.trends.dashboard_data import DashboardData
from harness.trends.levels import Figure, movement_of

_SPARK_WIDTH, _SPARK_HEIGHT = 100, 24


class Tile(NamedTuple):
    """One figure over all hosts, and how it has moved."""

    label: str
    value: str
    movement: str
    compared: str  # the movement's tooltip: what was compared, and for how many hosts
    is_good: bool | None  # None for a movement that may be noise
    spark: str  # the points of an SVG polyline


def tiles(data: DashboardData) -> list[Tile]:
    """Give the mean score, the time and the memory, if any host has a score now."""
    now = dict(data.levels).get(data.days[-1])
    if now is None:
        return []
    hosts_compared = 0
    if data.movement:
        _, latest = data.movement
        hosts_compared = latest.hosts
    compared = f"Compared with each host's previous result. {hosts_compared} of the {count(now.hosts, 'host')} had one."

    def tile(figure: Figure, label: str, value: str) -> Tile:
        words, is_good = _movement_in_words(figure, data)
        return Tile(label, value, words, compared, is_good, spark(_heights(figure, data)))

    return [
        tile("score", f"Mean score of {count(now.hosts, 'host')}", f"{now.score:.1f}"),
        tile("time", "CPU time a page", wording.milliseconds(now.time)),
        tile("memory", "Memory, median host", wording.megabytes(now.memory)),
    ]


def _movement_in_words(figure: Figure, data: DashboardData) -> tuple[str, bool | None]:
    """Say how a figure has moved, as in "▲ 1.5", and whether that is good."""
    if data.movement is None:
        return "", None
    movement = movement_of(figure, *data.movement)
    size = abs(movement.change)
    amount = f"{size:.1f}" if figure == "score" else f"{size:.0f}%"
    if amount in ("0.0", "0%"):
        return "no change", None
    words = f"▲ {amount}" if movement.change > 0 else f"▼ {amount}"
    if movement.may_be_the_machine:
        words += ", may be the machine"
    return words, movement.is_good


def _heights(figure: Figure, data: DashboardData) -> list[tuple[date, float]]:
    """Scale a figure's value on each date to a height from 0 to 1."""
    values = {day: getattr(averages, figure) for day, averages in data.levels}
    lowest, highest = min(values.values()), max(values.values())
    # A range of at least a tenth, so that noise does not look like a trend.
    spread = max(highest - lowest, highest / 10) or 1
    return [(day, (value - lowest) / spread) for day, value in values.items()]


def spark(heights: Sequence[tuple[date, float]]) -> str:
    """Give the points of a small line through heights from 0 to 1."""
    if len(heights) < 2:
        return ""
    since = heights[0][0]
    step = _SPARK_WIDTH / (heights[-1][0] - since).days
    return " ".join(f"{(day - since).days * step:.0f},{_SPARK_HEIGHT * (1 - height):.1f}" for day, height in heights)
