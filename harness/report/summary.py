"""`summary.md`: what broke, what was mended and what to do first, for a job's summary page."""

from collections.abc import Iterator, Sequence

from harness.judge.owners import Owner
from harness.report import wording
from harness.report.letter import letter_path
from harness.trends.changes import Change, ChangeKind
from harness.trends.dashboard_data import DashboardData
from harness.trends.rows import Row

_MOST_ROWS = 100
_MOST_TASKS = 10
# For each kind of change, the heading of the new ones and that of the earlier ones.
_HEADINGS: dict[ChangeKind, tuple[str, str]] = {
    "broke": ("Newly broken", "Broken earlier"),
    "mended": ("Mended", "Mended earlier"),
    "improved": ("Better, but not mended", "Better earlier"),
}


def summary_text(data: DashboardData) -> str:
    """Give the text of the file."""
    blocks = [f"# Health of recipe-scrapers as of {data.days[-1]}", *_totals(data), *_changes(data), *_lists(data)]
    return "\n\n".join(blocks) + "\n"


def _totals(data: DashboardData) -> Iterator[str]:
    census = wording.census(data.census)
    if data.levels:
        _, averages = data.levels[-1]
        census += f" Mean score: {averages.score:.1f}."
    yield census
    if data.usable:
        yield wording.usable(data.usable.pages, data.usable.of)
    unscored = [wording.code(row.host) for row in data.rows if row.latest.score is None or not row.is_current]
    if data.is_focused and unscored:
        yield f"Without a score: {', '.join(unscored)}."
    if data.grey_recipes:
        yield wording.grey_recipes(data)


def _changes(data: DashboardData) -> Iterator[str]:
    """Yield a section for each kind of change. Those of new breaks and new mendings are there even if empty."""
    for kind, (if_new, if_earlier) in _HEADINGS.items():
        for heading, is_new in ((if_new, True), (if_earlier, False)):
            rows = [_cells(row, change) for row, change in data.changes(kind) if data.is_new(change) == is_new]
            if rows or (is_new and kind != "improved"):
                yield f"## {heading}: {len(rows)}"
                yield from _table(("Host", "Before", "Now", "Pages", "What", "Why", "Date"), rows[:_MOST_ROWS])


def _lists(data: DashboardData) -> Iterator[str]:
    """Yield the to-do lists, what sites have mended after a letter, and the doubtful faults."""
    for whose, heading in wording.LISTS.items():
        yield f"## {heading}: {data.to_do(whose)}"
        yield from _todo_table(data, whose)
    if data.tasks_for("site"):
        yield f"These need no code. A letter to each site is ready in `{letter_path('HOST')}`."
    if data.mendings:
        yield f"## Mended after a letter: {len(data.mendings)}"
        yield from _table(
            ("Host", "What"), [(each.issue.host, wording.mending(each)) for each in data.mendings[:_MOST_ROWS]]
        )
    if data.doubts:
        yield f"## Worth a look: {len(data.doubts)}"
        yield from _table(("Host", "What"), [(doubt.hosts[0], doubt.title) for doubt in data.doubts[:_MOST_TASKS]])


def _todo_table(data: DashboardData, whose: Owner) -> Iterator[str]:
    headings = ["Gain", "Host", "What", "Pages' age", "Note"]
    if data.recipes:
        headings.insert(0, "Your recipes")
    day = data.days[-1]
    rows = []
    for task in data.tasks_for(whose)[:_MOST_TASKS]:
        cells = [wording.gain(task), *wording.task_cells(task, day)]
        if data.recipes:
            cells.insert(0, wording.recipes(task))
        rows.append(cells)
    return _table(headings, rows)


def _cells(row: Row, change: Change) -> tuple[str, ...]:
    scores = wording.period(change.before), wording.period(change.after)
    pages = str(change.after.pages)
    if not change.sure_on:
        pages += ", too few to be sure"
    why = str(row.blame) if row.blame and change.kind == "broke" else ""
    return row.host, *scores, pages, wording.changed_fields(change), why, str(change.day)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield a Markdown table, unless it has no rows. Each cell is a code span, so that text from pages stays text."""
    if not rows:
        return
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    for cells in rows:
        spans = [wording.code(cell, 300) if cell else "" for cell in cells]
        lines.append(f"| {' | '.join(spans)} |")
    yield "\n".join(lines)
