"""Figures as people read them."""

import math
import re
from collections.abc import Iterable, Sequence

from harness.judge.costs import joules
from harness.phrases import count, some_of
from harness.trends.changes import Change, Level
from harness.trends.dashboard_data import Census, DashboardData
from harness.trends.status import HostStatus, in_words
from harness.trends.todo import Task

UNCHECKED = "not judged yet"
SCORE_MEANS = "A score, from 0 to 100, is how much of what a page states the scraper gives."


def score(value: float | None) -> str:
    """Show a score rounded down, so that only a flawless host shows 100."""
    return "–" if value is None else str(math.floor(value + 1e-9))


def number(value: float | None) -> float | None:
    """Round a score for a JSON file."""
    return None if value is None else int(value) if value == int(value) else round(value, 4)


def milliseconds(seconds: float) -> str:
    """Show a short time."""
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f} ms"


def megabytes(size: float) -> str:
    """Show a number of bytes."""
    return f"{size / 1e6:,.1f} MB"


def energy(cpu_seconds: float) -> str:
    """Show the energy that some CPU time is assumed to take."""
    return f"{joules(cpu_seconds):.2f} J"


def percent(part: float, whole: float) -> str:
    """Show a share. Only none is 0%, and only all is 100%."""
    return f"{100 if part >= whole > 0 else min(99, max(1, round(100 * part / whole))) if part else 0}%"


def state(status: HostStatus) -> str:
    """Show a status's score, or why it has none that can be compared."""
    if status.condition == "scored" and status.summary and not status.is_comparable:
        return f"{UNCHECKED} (fails on {count(status.summary.error)})" if status.summary.error else UNCHECKED
    return score(status.score) if status.condition == "scored" else in_words(status)


def period(found: Level) -> str:
    """Show a period's score, or why it has none."""
    return state(found.status) if found.score is None else score(found.score)


def change(found: Change) -> str:
    """Show a change, the fields that it is in, and whether it is sure."""
    fields = f" in {changed_fields(found)}" if found.fields else ""
    return f"{period(found.before)} → {period(found.after)}{fields}" + ("" if found.sure_on else ", not sure")


def dated_change(found: Change) -> str:
    """Show a change with the first date that showed it."""
    return f"{change(found)}, since {found.day}"


def changed_fields(found: Change) -> str:
    """Name the fields that a change is in."""
    return some_of(found.fields, 3) if found.fields else ""


def census(found: Census) -> str:
    """Say how many hosts are in each state."""
    states = f"{found.healthy} healthy, {found.faulty} with faults, {found.unscored} without a score"
    return f"{count(sum(found), 'host')}: {states}{f', {found.unchecked} not checked' if found.unchecked else ''}."


def usable(pages: int, of: int) -> str:
    """Say how many pages have the fields that the team requires."""
    return f"{pages:,} of {count(of)} with every field that you require ({percent(pages, of)})."


def accept_entries(host: str, faults: Iterable[Sequence[str]]) -> str:
    """Write the entries of `known-issues.toml` that accept these fields and kinds of fault."""
    entry = '[[accept]]\nhost = "{}"\nfield = "{}"\nkind = "{}"\nreason = "Our value is right"'
    return "\n\n".join(entry.format(host, *fault) for fault in faults)


def gain(task: Task) -> str:
    """Show the points that a task gains."""
    return f"+{task.gain:.{0 if task.gain >= 1 else 1}f}" if task.gain else "–"


def recipes(task: Task) -> str:
    """Show how many of the team's recipes a task is expected to touch."""
    return f"{task.recipes:.1f}" if 0 < task.recipes < 1 else f"{task.recipes:,.0f}"


def grey_recipes(data: DashboardData) -> str:
    """Say how many of the team's recipes lie on grey hosts, and name the largest of those."""
    grey = data.grey_recipes
    largest = some_of([f"{host} ({number:,})" for host, number in grey.items()], 3)
    share = f"{sum(grey.values()):,} of your {count(sum(data.recipes.values()), 'recipe')}"
    return f"No pages to check for {share}, on {count(len(grey), 'grey host')}: {largest}."


def task_note(task: Task) -> str:
    """Say who can do a task, and what is known of it."""
    if task.known:
        return f"known until {task.known.expires}: {task.known.reason}"
    notes = (task.for_owner and "on the site's side", task.lapsed)
    return "; ".join(note for note in notes if note)


def printable(text: str) -> str:
    """Put a space in the place of each control character."""
    return "".join(c if c.isprintable() else " " for c in text)


def code(text: str, longest: int = 200) -> str:
    """Make a Markdown code span for a table cell or a line. Whatever the text holds stays text."""
    text = printable(text[:longest]) + ("…" if len(text) > longest else "")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # A table ends its cell at any bar, even within code, and a backslash before it has its own rules.
    text = text.replace("|", "¦").strip() or " "
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
