"""The table of where the library's time goes, for all hosts or for one."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.phrases import count
from harness.records.parsing import AVOIDABLE_STEPS
from harness.report import wording
from harness.report.profile import step_name
from harness.trends.levels import time_by_step
from harness.trends.rows import Row

# Steps with less than this share of the time are summed in one line.
_LEAST_SHARE = 0.03


class StepView(NamedTuple):
    """One step of a parse."""

    name: str
    time: str  # a page
    share: str
    is_avoidable: bool


def step_views(rows: Iterable[Row]) -> list[StepView]:
    """Give the steps on those hosts' latest pages, with the largest avoidable cost first."""
    seconds = time_by_step(rows)
    total = sum(seconds.values())
    small = [step for step in seconds if seconds[step] < _LEAST_SHARE * total and step not in AVOIDABLE_STEPS]
    lines = [(step_name(step), seconds[step], step in AVOIDABLE_STEPS) for step in seconds if step not in small]
    if small:
        lines.append((count(len(small), "smaller step"), sum(seconds[step] for step in small), False))
    return [
        StepView(name, wording.milliseconds(time), wording.percent(time, total), is_avoidable)
        for name, time, is_avoidable in lines
    ]
