"""Figures, changes and tasks as people read them, in the same words in every report."""

import math
import re
from datetime import date

from harness.judge.owners import Owner
from harness.phrases import count, some_of
from harness.trends.changes import Change, PeriodLevel
from harness.trends.costs import joules
from harness.trends.dashboard_data import Census, DashboardData
from harness.trends.known import Mending
from harness.trends.status import OLD_AFTER_DAYS, HostStatus, in_words
from harness.trends.todo import Task

LISTS: dict[Owner, str] = {"library": "To do in the library", "site": "For the sites to mend"}
UNCHECKED = "not judged yet"
SCORE_MEANS = "A score, from 0 to 100, is how much of what a page states the scraper gives."


def score(value: float | None) -> str:
    """Show a score rounded down, so that only a flawless host shows 100."""
    return "–" if value is None else str(math.floor(value + 1e-9))


def number(value: float | None) -> float | None:
    """Round a score for a JSON file."""
    if value is None:
        return None
    return int(value) if value == int(value) else round(value, 4)


def milliseconds(seconds: float) -> str:
    """Show a short time."""
    decimals = 0 if seconds >= 0.01 else 1
    return f"{seconds * 1000:,.{decimals}f} ms"


def megabytes(size: float) -> str:
    """Show a number of bytes."""
    return f"{size / 1e6:,.1f} MB"


def energy(cpu_seconds: float) -> str:
    """Show the energy that some CPU time is assumed to take."""
    return f"{joules(cpu_seconds):.2f} J"


def percent(part: float, total: float) -> str:
    """Show a share. Only none is 0%, and only all is 100%."""
    if not part:
        return "0%"
    if part >= total > 0:
        return "100%"
    return f"{min(99, max(1, round(100 * part / total)))}%"


def state(status: HostStatus) -> str:
    """Show a status's score, or why it has none that can be compared."""
    if status.condition != "scored":
        return in_words(status)
    if status.summary and not status.is_comparable:
        return f"{UNCHECKED} (fails on {count(status.summary.error)})" if status.summary.error else UNCHECKED
    return score(status.score)


def period(level: PeriodLevel) -> str:
    """Show a period's score, or why it has none."""
    return state(level.status) if level.score is None else score(level.score)


def change(score_change: Change) -> str:
    """Show a change, as in "100 → 80 in yields, not sure"."""
    words = f"{period(score_change.before)} → {period(score_change.after)}"
    if score_change.fields:
        words += f" in {changed_fields(score_change)}"
    if not score_change.sure_on:
        words += ", not sure"
    return words


def changed_fields(score_change: Change) -> str:
    """Name the fields that a change is in."""
    return some_of(score_change.fields, 3) if score_change.fields else ""


def census(host_counts: Census) -> str:
    """Say how many hosts are in each state."""
    states = f"{host_counts.healthy} healthy, {host_counts.faulty} with faults, {host_counts.unscored} without a score"
    if host_counts.unchecked:
        states += f", {host_counts.unchecked} not checked"
    return f"{count(sum(host_counts), 'host')}: {states}."


def usable(pages: int, of: int) -> str:
    """Say how many pages have the fields that the team requires."""
    return f"{pages:,} of {count(of)} with every field that you require ({percent(pages, of)})."


def gain(task: Task) -> str:
    """Show the points that a task gains."""
    if not task.gain:
        return "–"
    return f"+{task.gain:.0f}" if task.gain >= 1 else f"+{task.gain:.1f}"


def recipes(task: Task) -> str:
    """Show how many of the team's recipes a task is expected to touch."""
    return f"{task.recipes:.1f}" if 0 < task.recipes < 1 else f"{task.recipes:,.0f}"


def grey_recipes(data: DashboardData) -> str:
    """Say how many of the team's recipes lie on grey hosts, and name the largest of those."""
    grey = data.grey_recipes
    largest = some_of([f"{host} ({number:,})" for host, number in grey.items()], 3)
    share = f"{sum(grey.values()):,} of your {count(sum(data.recipes.values()), 'recipe')}"
    return f"No pages to check for {share}, on {count(len(grey), 'grey host')}: {largest}."


def age(days: int) -> str:
    """Show a number of days roughly.

    >>> age(1), age(100), age(1500)
    ('1 day', '3 months', '4 years')
    """
    if days <= OLD_AFTER_DAYS:
        return count(days, "day")
    return count(days // 30, "month") if days < 2 * 365 else count(days // 365, "year")


def task_age(task: Task, day: date) -> str:
    """Say how old a task's pages are on a day. Of several hosts, give the newest and the oldest."""
    ages = sorted((day - source.captured).days for source in task.sources)
    newest, oldest = age(ages[0]), age(ages[-1])
    return newest if newest == oldest else f"{newest} to {oldest}"


def task_hosts(task: Task, day: date) -> str:
    """Name a task's first hosts. One that the archive no longer has says when it was last seen."""
    names = [
        f"{each.host} (last seen {age((day - each.captured).days)} ago)" if each.is_last_seen else each.host
        for each in task.sources
    ]
    return some_of(names, 3)


def task_cells(task: Task, day: date) -> list[str]:
    """Give the cells that describe a task in a table: its hosts, title, the age of its pages, and a note."""
    return [task_hosts(task, day), task.title, task_age(task, day), task_note(task)]


def task_note(task: Task) -> str:
    """Say what is known of a task, and how many of its hosts the archive no longer has."""
    if known := task.known:
        sent = f"letter sent on {known.sent}; " if known.sent else ""
        return f"{sent}known until {known.expires}: {known.reason}"
    notes = []
    if gone := [source for source in task.sources if source.is_last_seen]:
        notes.append(f"{count(len(gone), 'host')} last seen with this fault")
    if task.lapsed:
        notes.append(task.lapsed)
    return "; ".join(notes)


def mending(site_mending: Mending) -> str:
    """Say that a site has mended what a letter was about, and which pages show that."""
    issue = site_mending.issue
    return (
        f"The site has mended {issue.field or 'its fault'} (letter sent on {issue.sent}): it is gone from the "
        f"{count(site_mending.pages)} of {site_mending.captured}. You can remove the known issue."
    )


def printable(text: str) -> str:
    """Put a space in the place of each control character."""
    return "".join(c if c.isprintable() else " " for c in text)


def code(text: str, longest: int = 200) -> str:
    """Make a Markdown code span for a table cell or a line. Whatever the text holds stays text."""
    text = printable(text[:longest]) + ("…" if len(text) > longest else "")
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    # A table ends its cell at any bar, even within code, and a backslash before it has its own rules.
    text = text.replace("|", "¦").strip() or " "
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
