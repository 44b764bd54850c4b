"""The table that a run ends with."""

from collections.abc import Sequence

from rich.table import Table

from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.palette import SCORE_BANDS, band_of
from harness.trends.blame import HEADLINES
from harness.trends.dashboard_data import DashboardData
from harness.trends.findings import Findings
from harness.trends.status import HostStatus, in_words, status_of, urgency

ROWS_SHOWN = 10
MADE_UP = "Made-up data: the demo's pages say nothing about the real sites."


def plain_table(*headings: str, numbers: Sequence[int] = ()) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for n, heading in enumerate(headings):
        table.add_column(heading, justify="right" if n in numbers else "left", overflow="fold", no_wrap=n == 0)
    return table


def show_findings(findings: Sequence[Findings], overview: DashboardData) -> None:
    standings = []
    for found in findings:
        version, summary = next(iter(found.summaries(overview.store).items()), (None, None))
        standings.append((found.check.host, status_of(found.check, version, summary)))
    show_least_healthy(standings, overview)


def show_least_healthy(standings: Sequence[tuple[str, HostStatus]], overview: DashboardData) -> None:
    rows = {row.host: row for row in overview.rows}
    table = plain_table("Least healthy hosts", "Score", "Pages", "What", "Why", numbers=(1, 2))
    for host, standing in sorted(standings, key=lambda s: (urgency(s[1], rows[s[0]].had_recipes), s[0]))[:ROWS_SHOWN]:
        blame = rows[host].blame if rows[host].latest == standing else None
        colour = "" if standing.score is None else SCORE_BANDS[band_of(standing.score)][1]
        table.add_row(
            terminal.inert(host),
            terminal.inert(wording.score(standing.score), colour),
            str(standing.pages),
            terminal.inert(in_words(standing)),
            HEADLINES[blame.party].lower() if blame and blame.party not in ("moved", "down") else "",
        )
    terminal.say()
    terminal.out.print(table)
    scores = [standing.score for _, standing in standings if standing.score is not None]
    terminal.say(
        f"\n{count(len(standings), 'host')}: {sum(score == 100 for score in scores)} healthy, "
        f"{sum(score < 100 for score in scores)} with faults, {len(standings) - len(scores)} without a score."
    )
    _show_costs(overview)
    if overview.store.made_up:
        terminal.say(MADE_UP, "bold")


def _show_costs(overview: DashboardData) -> None:
    costly = [(row.host, row.latest.summary) for row in overview.costliest()[:3] if row.latest.summary]
    if len(costly) > 1:
        times = (f"{host} ({wording.milliseconds(found.time_a_page)})" for host, found in costly)
        terminal.say(f"Slowest hosts, a page: {', '.join(times)}")
    releases = sorted(overview.release_costs(), key=lambda cost: cost.duration / cost.pages, reverse=True)
    if len(releases) > 3:
        times = (f"{cost.version} ({wording.milliseconds(cost.duration / cost.pages)})" for cost in releases[:3])
        terminal.say(f"Slowest releases, a page: {', '.join(times)}")
    dearer = [
        f"{cost.version} ({found} of {cost.previous})" for cost in overview.release_costs() for found in cost.growth()
    ]
    if dearer:
        terminal.say(f"Releases that made parsing dearer: {some_of(dearer, 3)}")
    if broken := overview.broken_releases():
        terminal.say(f"Broken releases: {some_of(list(broken))}")
