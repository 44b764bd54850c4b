"""The table that says where a scraper's time and memory go."""

import shlex

from harness.phrases import count
from harness.records.parsing import AVOIDABLE_STEPS, MARKUP, REST, SIDE_SOUP, SOUP, UNREAD_SOUP
from harness.records.profile import Profile, StepCost
from harness.report import terminal, wording
from harness.report.tables import plain_table

_STEP_NAMES = {
    SOUP: "building the soup",
    SIDE_SOUP: "building a soup that no core field reads",
    UNREAD_SOUP: "building a soup that nothing reads",
    MARKUP: "extracting the markup",
    REST: "the rest of building the scraper",
}
# Steps with less than this share of both the time and the memory are summed in one row.
_LEAST_SHARE = 0.01


def show_profile(profile: Profile) -> None:
    """Print the steps, the slowest first, and how to open the saved profile."""
    total = _sum_of("in all", profile.steps)
    small = [
        cost
        for cost in profile.steps
        if cost.seconds < _LEAST_SHARE * total.seconds and cost.memory <= _LEAST_SHARE * total.memory
    ]
    rows = [cost._replace(step=step_name(cost.step)) for cost in profile.steps if cost not in small]
    rows += [_sum_of(count(len(small), "smaller step"), small)] if small else []
    table = plain_table(f"Mean of {count(profile.pages)}", "Time", "Share", "Memory", numbers=(1, 2, 3))
    for name, seconds, memory in [*rows, total]:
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
    return _STEP_NAMES.get(step, f"{step}()") + (" (avoidable)" if step in AVOIDABLE_STEPS else "")


def _sum_of(name: str, costs: list[StepCost]) -> StepCost:
    return StepCost(name, sum(cost.seconds for cost in costs), sum(cost.memory for cost in costs))
