"""`summary.md`: what newly broke and what was mended, for a job's summary page."""

from pathlib import Path

from harness.files import write_atomically
from harness.report import wording
from harness.report.tables import MADE_UP
from harness.trends.dashboard_data import DashboardData, Row
from harness.trends.status import in_words

_MOST_ROWS = 100


def write_summary(path: Path, overview: DashboardData) -> None:
    lines = [f"# Health of recipe-scrapers as of {overview.days[-1]}", "", *([MADE_UP, ""] * overview.store.made_up)]
    if levels := overview.levels():
        lines += [f"Mean score: {levels[-1][1].score:.1f} of 100.", ""]
    if unchecked := sum(not row.is_current or row.latest.condition == "not-checked" for row in overview.rows):
        lines += [f"{unchecked} of {len(overview.rows)} hosts are not checked yet.", ""]
    for heading, rows in (("Newly broken", overview.changed(worse=True)), ("Mended", overview.changed(worse=False))):
        lines += [f"## {heading}: {len(rows)}", ""]
        if rows:
            lines += ["| Host | Before | Now | Pages | What | Why |", "|---|---|---|---|---|---|"]
            lines += [*map(_line, rows[:_MOST_ROWS]), ""]
    write_atomically(path, "\n".join(lines))


def _line(row: Row) -> str:
    assert row.change
    before, now = row.change
    cells = row.host, wording.state(before), wording.state(now), str(now.pages), in_words(now), str(row.blame or "")
    return f"| {' | '.join(cell and wording.code(cell, 300) for cell in cells)} |"
