"""The table that a run ends with."""

from collections.abc import Collection, Mapping, Sequence
from typing import get_args

from rich.table import Table

from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.palette import SCORE_BANDS, band_of
from harness.trends.blame import HEADLINES
from harness.trends.changes import Change, ChangeKind
from harness.trends.dashboard_data import DashboardData, census_of
from harness.trends.history import Findings
from harness.trends.rows import Row
from harness.trends.status import HostStatus, in_words, urgency
from harness.trends.usable import usable_in_all

ROWS_SHOWN = 10
_MOST_NAMED = 3  # hosts or releases in one line
# For these, the column "What is wrong" already says why.
_OBVIOUS_BLAME = ("moved", "down", "lost", "barred")


def plain_table(*headings: str, numbers: Sequence[int] = ()) -> Table:
    """Make a table without borders, in which the columns at the places in `numbers` hold numbers."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for n, heading in enumerate(headings):
        table.add_column(heading, justify="right" if n in numbers else "left", overflow="fold", no_wrap=n == 0)
    return table


def show_findings(findings: Sequence[Findings], data: DashboardData) -> None:
    """Print the least healthy hosts of one run, by its newest release."""
    _show({found.host: found.status for found in findings}, data)
    if larger := [found.host for found in findings if found.charted.size > found.status.size]:
        terminal.say(f"The chart keeps a fuller sample than this run's for: {some_of(larger)}")


def show_rows(data: DashboardData) -> None:
    """Print the least healthy hosts of the chart."""
    _show({row.host: row.latest for row in data.rows}, data)


def _show(statuses: Mapping[str, HostStatus], data: DashboardData) -> None:
    """Print the table of `statuses`, and under it the totals, the changes, the costs and what is to do."""
    rows = {row.host: row for row in data.rows}
    terminal.say()
    terminal.out.print(_least_healthy(statuses, rows))
    terminal.say(f"\n{wording.SCORE_MEANS}")
    terminal.say(wording.census(census_of(statuses.values())))
    if usable := usable_in_all(rows[host].usable for host in statuses):
        terminal.say(wording.usable(usable.pages, usable.of))
    if unscored := [row.host for row in data.rows if data.is_focused and row.latest.score is None]:
        terminal.say(f"Without a score: {some_of(unscored, 50)}")
    if unchecked := [host for host, status in statuses.items() if status.is_unchecked]:
        terminal.say(f"Not judged yet (their pages were pruned, or the budget ran out): {some_of(unchecked)}")
    _show_changes(statuses, data)
    _show_costs(data)
    if any(task.gain for task in data.tasks):
        items = f"{count(data.to_do('library'), 'item')} in the library, and {data.to_do('site')} for the sites"
        terminal.say(f"To do: {items}. `tardir todo` lists them.")


def _least_healthy(statuses: Mapping[str, HostStatus], rows: Mapping[str, Row]) -> Table:
    table = plain_table("Least healthy hosts", "Score", "Pages", "What is wrong", "Why", numbers=(1, 2))
    worst_first = sorted(statuses, key=lambda host: (urgency(statuses[host], rows[host].had_recipes), host))
    for host in worst_first[:ROWS_SHOWN]:
        status = statuses[host]
        score = status.comparable_score
        colour = "" if score is None else SCORE_BANDS[band_of(score)][1]
        table.add_row(
            terminal.inert(host),
            terminal.inert(wording.score(score), colour),
            str(status.pages),
            terminal.inert(in_words(status)),
            _why(status, rows[host]),
        )
    return table


def _why(status: HostStatus, row: Row) -> str:
    """Say who is at fault. The blame is about the chart's result, so it is left out for any other status."""
    is_charted = (row.latest.score, row.latest.condition) == (status.score, status.condition)
    if is_charted and row.blame and row.blame.party not in _OBVIOUS_BLAME:
        return HEADLINES[row.blame.party].lower()
    return ""


def _show_changes(hosts: Collection[str], data: DashboardData) -> None:
    for kind in get_args(ChangeKind):
        new, earlier = [], []
        for row, change in data.changes(kind):
            if row.host not in hosts:
                continue
            if data.is_new(change):
                new.append(f"{row.host} ({_change_in_words(change)})")
            else:
                earlier.append(f"{row.host} ({_change_in_words(change)}, since {change.day})")
        if new:
            terminal.say(f"{kind.capitalize()}: {some_of(new, _MOST_NAMED)}")
        if earlier:
            terminal.say(f"{kind.capitalize()} earlier: {some_of(earlier, _MOST_NAMED)}")


def _change_in_words(change: Change) -> str:
    """Show a change by its scores, unless they are equal, as when another fault keeps a host at 0."""
    score = wording.period(change.after)
    if not change.fields or wording.period(change.before) != score:
        return wording.change(change)
    direction = "worse" if change.kind == "broke" else "better"
    words = f"{direction} in {wording.changed_fields(change)}, but still {score}"
    return words if change.sure_on else f"{words}, not sure"


def _show_costs(data: DashboardData) -> None:
    if len(data.costliest) > 1:
        times = (
            f"{host} ({wording.milliseconds(found.time_per_page)})" for host, found in data.costliest[:_MOST_NAMED]
        )
        terminal.say(f"Slowest hosts, a page: {', '.join(times)}")
    releases = [cost for cost in data.release_costs if cost.hosts_on_latest_sample]
    if len(releases) > _MOST_NAMED:
        slowest = sorted(releases, key=lambda cost: cost.time_per_page, reverse=True)[:_MOST_NAMED]
        times = (f"{cost.version} ({wording.milliseconds(cost.time_per_page)})" for cost in slowest)
        terminal.say(f"Releases with the most CPU time a page, as measured: {', '.join(times)}")
    grown = [
        f"{cost.version} ({found} of {cost.previous})" for cost in data.release_costs for found in cost.grown_costs()
    ]
    if grown:
        terminal.say(f"Releases that made parsing slower or larger: {some_of(grown, _MOST_NAMED)}")
    if data.broken_releases:
        terminal.say(f"Broken releases: {some_of(list(data.broken_releases))}")
