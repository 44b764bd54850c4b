"""What one row of the chart shows."""

from typing import NamedTuple

from harness.report import wording
from harness.report.dashboard.bars import Axis, paths_of
from harness.trends.rows import Row
from harness.trends.status import in_words


class RowView(NamedTuple):
    row: Row
    paths: list[tuple[str, str]]
    score: str
    note: str
    tags: str  # what the filters go by
    changed: str
    cost: float


def view_of(row: Row, axis: Axis, heading: str | None) -> RowView:
    latest, summary = row.latest, row.latest.summary
    notes = [in_words(latest)]
    if not row.is_current:
        notes = [f"not checked; was {wording.state(latest)} on {latest.day}"]
    elif row.is_last_seen_faulty and row.last_seen:
        notes.append(f"was {wording.state(row.last_seen)} on {row.last_seen.day}")
    if latest.version and latest.version != heading and latest.score is not None:
        notes.append(f"with {latest.version}")
    if latest.is_unchecked:
        notes.append(wording.UNCHECKED)
    if row.moved_from:
        notes.append(f"was {', '.join(row.moved_from)}")
    if latest.sampling and latest.sampling.source == "collected":
        notes.append("collected pages")
    return RowView(
        row,
        paths_of(row.spans, axis),
        score=wording.score(latest.score if row.is_current else None),
        note=" · ".join(filter(None, notes)),
        tags=" ".join(_tags(row)),
        changed=str(row.changed or ""),
        cost=round(summary.time_a_page, 5) if summary and summary.pages else 0,
    )


def _tags(row: Row) -> list[str]:
    latest = row.latest
    score = latest.score if latest.condition == "scored" else None
    applies = {
        "attention": row.urgency[0][0] < 100,
        "broken": score is not None and score < 50,
        "degraded": score is not None and 50 <= score < 100,
        "healthy": score == 100,
        "suspect": bool(latest.summary and latest.summary.suspect),
        "old": latest.is_old,
        "not-checked": not row.is_current,
    }
    blame = [f"blame-{row.blame.party}"] if row.blame else []
    return [latest.condition, *blame, *(tag for tag, does in applies.items() if does)]
