"""The table of where the library's time goes, for all hosts or for one."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from harness.phrases import count
from harness.report import wording
from harness.report.profile import ALL_FIELDS, TEAM_FIELDS, step_name
from harness.trends.costs import is_paid_for
from harness.trends.levels import time_by_step
from harness.trends.rows import Row

# Steps with less than this share of the time are summed in one line.
_LEAST_SHARE = 0.03


class StepView(NamedTuple):
    """One step of a parse, or a sum of steps."""

    name: str
    time: str  # a page
    share: str
    is_paid_for: bool  # by a caller who reads only the team's fields
    is_sum: bool


def step_views(rows: Iterable[Row], team_fields: Collection[str]) -> list[StepView]:
    """Give the steps on the rows' latest pages: the team's and their sum, then the others and the sum of all."""
    if not (seconds := time_by_step(rows)):
        return []
    total = sum(seconds.values())
    of_team = {step: time for step, time in seconds.items() if is_paid_for(step, team_fields)}
    others = {step: time for step, time in seconds.items() if step not in of_team}

    def view(name: str, time: float, *, is_paid_for: bool, is_sum: bool = False) -> StepView:
        return StepView(name, wording.milliseconds(time), wording.percent(time, total), is_paid_for, is_sum)

    return [
        *(view(name, time, is_paid_for=True) for name, time in _lines(of_team, total, "smaller step")),
        view(TEAM_FIELDS, sum(of_team.values()), is_paid_for=True, is_sum=True),
        *(view(name, time, is_paid_for=False) for name, time in _lines(others, total, "other field")),
        view(ALL_FIELDS, total, is_paid_for=False, is_sum=True),
    ]


def _lines(seconds: Mapping[str, float], total: float, noun_for_small: str) -> Iterator[tuple[str, float]]:
    """Yield each step's name and time. The small ones are summed in a last line, such as "3 other fields"."""
    small = []
    for step, time in seconds.items():
        if time < _LEAST_SHARE * total:
            small.append(time)
        else:
            yield step_name(step), time
    if small:
        yield count(len(small), noun_for_small), sum(small)
