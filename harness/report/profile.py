"""The table that says where a scraper's time and memory go."""

import shlex
from collections.abc import Collection

from harness.phrases import count
from harness.records.parsing import MARKUP, REST, SOUP, UNREAD_SOUP
from harness.records.profile import Profile, StepCost
from harness.report import terminal, wording
from harness.report.tables import plain_table
from harness.trends.costs import is_paid_for

ALL_FIELDS = "in all"
TEAM_FIELDS = "for the fields that you count"
_STEP_NAMES = {
    SOUP: "building the soup",
    UNREAD_SOUP: "building a soup that nothing reads (avoidable)",
    MARKUP: "extracting the markup",
    REST: "the rest of building the scraper",
}
# Steps with less than this share of both the time and the memory are summed in one row.
_LEAST_SHARE = 0.01


def show_profile(profile: Profile, team_fields: Collection[str]) -> None:
    """Print the steps, the slowest first, their sum for the team's fields, and how to open the saved profile."""
    total = _sum_of(ALL_FIELDS, profile.steps)
    of_team = _sum_of(TEAM_FIELDS, [cost for cost in profile.steps if is_paid_for(cost.step, team_fields)])
    small = [
        cost
        for cost in profile.steps
        if cost.seconds < _LEAST_SHARE * total.seconds and cost.memory <= _LEAST_SHARE * total.memory
    ]
    rows = [cost._replace(step=step_name(cost.step)) for cost in profile.steps if cost not in small]
    if small:
        rows.append(_sum_of(count(len(small), "smaller step"), small))
    table = plain_table(f"Mean of {count(profile.pages)}", "Time", "Share", "Memory", numbers=(1, 2, 3))
    for name, seconds, memory in [*rows, total, of_team]:
        share = f"{seconds / (total.seconds or 1):.0%}"
        table.add_row(terminal.inert(name), wording.milliseconds(seconds), share, wording.megabytes(memory))
    terminal.say()
    terminal.out.print(table)
    terminal.say()
    if profile.left_out:
        terminal.say(f"Left out: {count(profile.left_out)} that ran into a limit or could not be read.")
    terminal.say(f"The calls for the slowest {count(profile.pages_in_file)} open in snakeviz, or with:")
    terminal.say(f"  python -m pstats {shlex.quote(str(profile.file))}")


def step_name(step: str) -> str:
    """Name a step for a reader."""
    return _STEP_NAMES.get(step, f"{step}()")


def _sum_of(name: str, costs: list[StepCost]) -> StepCost:
    return StepCost(name, sum(cost.seconds for cost in costs), sum(cost.memory for cost in costs))
