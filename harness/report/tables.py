"""The table that a run ends with."""

from collections.abc import Mapping, Sequence
from typing import get_args

from rich.table import Table

from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.palette import SCORE_BANDS, band_of
from harness.trends.blame import HEADLINES
from harness.trends.changes import ChangeKind
from harness.trends.dashboard_data import DashboardData, census_of
from harness.trends.history import Findings
from harness.trends.status import HostStatus, in_words, status_of, urgency

ROWS_SHOWN = 10
_SAID_IN_WORDS = ("moved", "down", "lost", "barred")


def plain_table(*headings: str, numbers: Sequence[int] = ()) -> Table:
    """Make a table without borders, in which the columns at those places are numbers."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for n, heading in enumerate(headings):
        table.add_column(heading, justify="right" if n in numbers else "left", overflow="fold", no_wrap=n == 0)
    return table


def show_findings(findings: Sequence[Findings], data: DashboardData) -> None:
    """Print the least healthy hosts of one run, by its newest release."""
    statuses = {f.host: status_of(f.sampling.day, f.sampling, next(iter(f.results.values()), None)) for f in findings}
    _show(statuses, data)
    if kept := [f.host for f in findings if f.charted.size > statuses[f.host].size]:
        terminal.say(f"The chart keeps a fuller sample than this run's for: {some_of(kept)}")


def show_rows(data: DashboardData) -> None:
    """Print the least healthy hosts of the chart."""
    _show({row.host: row.latest for row in data.rows}, data)


def _show(statuses: Mapping[str, HostStatus], data: DashboardData) -> None:
    rows = {row.host: row for row in data.rows}
    table = plain_table("Least healthy hosts", "Score", "Pages", "What is wrong", "Why", numbers=(1, 2))
    for host in sorted(statuses, key=lambda host: (urgency(statuses[host], rows[host].had_recipes), host))[:ROWS_SHOWN]:
        status, row, score = statuses[host], rows[host], statuses[host].comparable_score
        blame = row.blame if (row.latest.score, row.latest.condition) == (status.score, status.condition) else None
        table.add_row(
            terminal.inert(host),
            terminal.inert(wording.score(score), "" if score is None else SCORE_BANDS[band_of(score)][1]),
            str(status.pages),
            terminal.inert(in_words(status)),
            HEADLINES[blame.party].lower() if blame and blame.party not in _SAID_IN_WORDS else "",
        )
    terminal.say()
    terminal.out.print(table)
    terminal.say(f"\n{wording.SCORE_MEANS}")
    terminal.say(wording.census(census_of(statuses.values())))
    if usable := list(filter(None, (rows[host].usable for host in statuses))):
        terminal.say(wording.usable(sum(each.pages for each in usable), sum(each.of for each in usable)))
    if unscored := [row.host for row in data.rows if data.is_focused and row.latest.score is None]:
        terminal.say(f"Without a score: {some_of(unscored, 50)}")
    if unchecked := [host for host, status in statuses.items() if status.is_unchecked]:
        terminal.say(f"Not judged yet (their pages were pruned, or the budget ran out): {some_of(unchecked)}")
    for kind in get_args(ChangeKind):
        found = [(row.host, change) for row, change in data.changes(kind) if row.host in statuses]
        if new := [f"{host} ({wording.change(change)})" for host, change in found if data.is_new(change)]:
            terminal.say(f"{kind.capitalize()}: {some_of(new, 3)}")
        if earlier := [f"{host} ({wording.dated_change(change)})" for host, change in found if not data.is_new(change)]:
            terminal.say(f"{kind.capitalize()} earlier: {some_of(earlier, 3)}")
    _show_costs(data)
    if any(task.gain for task in data.tasks):
        items = f"{count(data.to_do('library'), 'item')} in the library, and {data.to_do('site')} for the sites"
        terminal.say(f"To do: {items}. `tardir todo` lists them.")


def _show_costs(data: DashboardData) -> None:
    if len(data.costliest) > 1:
        times = (f"{host} ({wording.milliseconds(found.time_a_page)})" for host, found in data.costliest[:3])
        terminal.say(f"Slowest hosts, a page: {', '.join(times)}")
    releases = sorted(
        (c for c in data.release_costs if c.on_latest_pages), key=lambda cost: cost.duration / cost.pages, reverse=True
    )
    if len(releases) > 3:
        times = (f"{cost.version} ({wording.milliseconds(cost.duration / cost.pages)})" for cost in releases[:3])
        terminal.say(f"Releases with the most CPU time a page, as measured: {', '.join(times)}")
    if grown := [
        f"{cost.version} ({found} of {cost.previous})" for cost in data.release_costs for found in cost.growth()
    ]:
        terminal.say(f"Releases that made parsing slower or larger: {some_of(grown, 3)}")
    if data.broken_releases:
        terminal.say(f"Broken releases: {some_of(list(data.broken_releases))}")
