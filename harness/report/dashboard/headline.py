"""The figures at the top of the page."""

from typing import NamedTuple

from harness.report import wording
from harness.trends.dashboard_data import DashboardData

_SPARK_WIDTH, _SPARK_HEIGHT = 100, 24


class Tile(NamedTuple):
    label: str
    value: str
    movement: str
    is_good: bool | None
    spark: str  # the points of an SVG polyline


def tiles(overview: DashboardData) -> list[Tile]:
    levels, movement = overview.levels, overview.movement
    if not levels:
        return []
    now = levels[-1][1]
    shown = (
        ("Mean score", f"{now.score:.1f}"),
        ("CPU time a page", wording.milliseconds(now.time)),
        ("Peak memory, median host", wording.megabytes(now.memory)),
    )
    found = []
    for n, (label, value) in enumerate(shown):
        words, is_good = _moved(movement[0][n], movement[1][n], is_score=n == 0) if movement else ("", None)
        found.append(Tile(label, value, words, is_good, _spark([level[n] for _, level in levels])))
    return found


def _moved(before: float, after: float, *, is_score: bool) -> tuple[str, bool | None]:
    change = after - before if is_score else 100 * (after / before - 1) if before else 0
    words = f"{abs(change):.1f}" if is_score else f"{abs(change):.0f}%"
    if not words.strip("0.%"):
        return "no change", None
    # Time and memory wander by a few percent between runs.
    return f"{'▲' if change > 0 else '▼'} {words}", (change > 0) == is_score if is_score or abs(change) > 15 else None


def _spark(values: list[float]) -> str:
    if len(values) < 2:
        return ""
    low, spread = min(values), max(max(values) - min(values), max(values) / 10) or 1
    step = _SPARK_WIDTH / (len(values) - 1)
    return " ".join(f"{n * step:.1f},{_SPARK_HEIGHT * (1 - (v - low) / spread):.1f}" for n, v in enumerate(values))
