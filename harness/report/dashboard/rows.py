"""What one row of the chart shows."""

from typing import NamedTuple

from harness.phrases import count
from harness.report import wording
from harness.report.dashboard.bars import Axis, paths_of
from harness.trends.dashboard_data import census_state
from harness.trends.levels import missed_in
from harness.trends.rows import Row
from harness.trends.status import BROKEN_UNDER, in_words


class RowView(NamedTuple):
    """A row's bar and text, and the data by which the page searches, filters and sorts it."""

    row: Row
    paths: list[tuple[str, str]]
    score: str
    pages: str
    note: str
    tags: set[str]  # the filters that show it
    attributes: dict[str, object]  # those that are None are left out


def view_of(row: Row, axis: Axis, heading: str | None) -> RowView:
    """Draw a row, given the release that the page is headed with."""
    summary = row.latest.summary if row.latest.score is not None else None
    missed = " ".join(f"{field}:{pages}" for field, pages in missed_in(summary).items())
    tags = _tags(row)
    data = {
        "tags": " ".join(tags),
        "failing": " ".join(row.failing).strip(),
        "flagged": " ".join(field for field in row.flagged if field not in row.failing),
        "missed": missed,
        "usable": f"{row.usable.share} {','.join(row.usable.lacking)}".strip() if row.usable else None,
        "changed": row.changed,
        "cost": f"{summary.time_per_page:.5f} {summary.memory} {summary.pages}" if summary else None,
        # The tooltip must know whose result each span is.
        "spans": " ".join(f"{span.day}:{span.host}" for span in row.spans) if row.moved_from else None,
    }
    return RowView(
        row,
        paths_of(row.spans, axis),
        score=wording.score(row.latest.comparable_score if row.is_current else None),
        pages=f"{row.failing_pages} of {summary.pages}" if summary and row.latest.condition == "scored" else "",
        note=" · ".join(filter(None, _notes(row, heading))),
        tags=set(tags),
        attributes={f"data-{name}": value or None for name, value in data.items()},
    )


def _notes(row: Row, heading: str | None) -> list[str]:
    """Give the parts of a row's last column: what is wrong, and then whatever is unusual about its result."""
    latest = row.latest
    notes = _what_is_wrong(row)
    if row.is_last_seen_faulty and row.last_seen:
        notes.append(f"was {wording.state(row.last_seen)} on {row.last_seen.day}: {in_words(row.last_seen)}")
    if latest.version and latest.version != heading and latest.score is not None:
        notes.append(f"with release {latest.version}")
    if latest.summary and latest.is_unchecked:
        notes.append(f"{count(latest.summary.unchecked)} {wording.UNCHECKED}")
    if row.moved_from:
        notes.append(f"formerly {', '.join(row.moved_from)}")
    if latest.sampling and latest.sampling.source == "collected":
        notes.append("collected pages, from the live site")
    return notes


def _what_is_wrong(row: Row) -> list[str]:
    latest = row.latest
    if not row.is_current:
        return [f"not checked; was {wording.state(latest)} on {latest.day}"]
    if row.doubts:
        fields = dict.fromkeys(field for doubt in row.doubts for field in doubt.fields)
        doubts = f"worth a look: {', '.join(fields)}"
        return [in_words(latest), doubts] if latest.is_faulty else [doubts]
    if latest.condition == "scored" and not latest.is_faulty and latest.score != 100:
        return ["only small faults"] if latest.is_comparable else []
    return [in_words(latest)]


def _tags(row: Row) -> list[str]:
    """Name the filters that show a row. `filters.py` has their words."""
    latest = row.latest
    score = latest.score if latest.condition == "scored" else None
    applies = {
        "attention": row.needs_attention,
        "broken": score is not None and score < BROKEN_UNDER,
        "degraded": score is not None and score >= BROKEN_UNDER and latest.is_faulty,
        "was-faulty": row.is_last_seen_faulty,
        "suspect": bool(latest.summary and latest.summary.suspect),
        "old": latest.is_old,
        "pruned": latest.is_unchecked,
    }
    blame = [f"blame-{row.blame.party}"] if row.blame else []
    state = census_state(latest, is_current=row.is_current)
    return [state, latest.condition, *blame, *(tag for tag, does in applies.items() if does)]
