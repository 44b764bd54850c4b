"""The figures at the top of the page."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from harness.phrases import count
from harness.report import wording
from harness.trends.dashboard_data import DashboardData
from harness.trends.levels import Averages

_SPARK_WIDTH, _SPARK_HEIGHT = 100, 24
_NOISE_IN_COSTS = 15  # percent; time and memory wander by a few between runs


class Tile(NamedTuple):
    """One figure over all hosts, and how it has moved."""

    label: str
    value: str
    movement: str
    compared: str  # says which hosts the movement is of
    is_good: bool | None  # None for a movement that may be noise
    spark: str  # the points of an SVG polyline


def tiles(data: DashboardData) -> list[Tile]:
    """Give the mean score, the time and the memory, if any host has a score now."""
    levels, movement = dict(data.levels), data.movement
    if not (now := levels.get(data.days[-1])):
        return []
    shown = (
        (f"Mean score of {count(now.hosts, 'host')}", f"{now.score:.1f}"),
        ("CPU time a page", wording.milliseconds(now.time)),
        ("Memory, median host", wording.megabytes(now.memory)),
    )
    found, hosts = [], movement[1].hosts if movement else 0
    compared = f"Beside each host's result before. {hosts} of the {count(now.hosts, 'host')} had one."
    for n, (label, value) in enumerate(shown):
        words, is_good = _moved(movement[0][n], movement[1][n], Averages._fields[n]) if movement else ("", None)
        values = [level[n] for level in levels.values()]
        # A range of at least a tenth, so that noise does not look like a trend.
        spread = max(max(values) - min(values), max(values) / 10) or 1
        line = spark([(day, (level[n] - min(values)) / spread) for day, level in levels.items()])
        found.append(Tile(label, value, words, compared, is_good, line))
    return found


def _moved(before: float, after: float, figure: str) -> tuple[str, bool | None]:
    """Say how the score, the time or the memory has moved, and whether that is good."""
    is_score = figure == "score"
    change = after - before if is_score else 100 * (after / before - 1) if before else 0
    words = f"{abs(change):.1f}" if is_score else f"{abs(change):.0f}%"
    if not words.strip("0.%"):
        return "no change", None
    words = f"{'▲' if change > 0 else '▼'} {words}"
    if not is_score and abs(change) <= _NOISE_IN_COSTS:
        return words, None
    if figure == "time":  # Two dates have other pages, so nothing tells a slower library from a slower machine.
        return f"{words}, may be the machine", None
    return words, (change > 0) == is_score


def spark(heights: Sequence[tuple[date, float]]) -> str:
    """Give the points of a small line through heights from 0 to 1."""
    if len(heights) < 2:
        return ""
    since = heights[0][0]
    step = _SPARK_WIDTH / (heights[-1][0] - since).days
    return " ".join(f"{(day - since).days * step:.0f},{_SPARK_HEIGHT * (1 - height):.1f}" for day, height in heights)
