"""`summary.md`: what broke, what was mended and what to do first, for a job's summary page."""

from collections.abc import Iterable, Iterator, Sequence

from harness.judge.owners import Owner
from harness.report import wording
from harness.report.letter import letter_path
from harness.trends.changes import Change, ChangeKind
from harness.trends.dashboard_data import DashboardData
from harness.trends.rows import Row

_MOST_ROWS, _MOST_TASKS = 100, 10
_HEADINGS: tuple[tuple[ChangeKind, str, str], ...] = (
    ("broke", "Newly broken", "Broken earlier"),
    ("mended", "Mended", "Mended earlier"),
    ("improved", "Better, but not mended", "Better earlier"),
)


def summary_text(data: DashboardData) -> str:
    """Give the text of the file."""
    lines = [f"# Health of recipe-scrapers as of {data.days[-1]}", ""]
    lines += [
        wording.census(data.census) + (f" Mean score: {data.levels[-1][1].score:.1f}." if data.levels else ""),
        "",
    ]
    lines += [wording.usable(*data.usable), ""] if data.usable[1] else []
    if unscored := [row for row in data.rows if data.is_focused and (row.latest.score is None or not row.is_current)]:
        lines += [f"Without a score: {', '.join(wording.code(row.host) for row in unscored)}.", ""]
    if data.grey_recipes:
        lines += [wording.grey_recipes(data), ""]
    for kind, if_new, if_earlier in _HEADINGS:
        for heading, is_new in ((if_new, True), (if_earlier, False)):
            found = [_cells(row, change) for row, change in data.changes(kind) if data.is_new(change) == is_new]
            if found or (is_new and kind != "improved"):
                lines += [f"## {heading}: {len(found)}", ""]
                lines += _table(("Host", "Before", "Now", "Pages", "What", "Why", "Date"), found[:_MOST_ROWS])
    for whose, heading in wording.LISTS.items():
        lines += [f"## {heading}: {data.to_do(whose)}", "", *_todo_table(data, whose)]
    if data.tasks_for("site"):
        lines += [f"These need no code. A letter to each site is ready in `{letter_path('HOST')}`.", ""]
    if data.mendings:
        mended = ((each.issue.host, wording.mending(each)) for each in data.mendings[:_MOST_ROWS])
        lines += [f"## Mended after a letter: {len(data.mendings)}", "", *_table(("Host", "What"), mended)]
    if data.doubts:
        doubts = ((doubt.hosts[0], doubt.title) for doubt in data.doubts[:_MOST_TASKS])
        lines += [f"## Worth a look: {len(data.doubts)}", "", *_table(("Host", "What"), doubts)]
    return "\n".join(lines)


def _todo_table(data: DashboardData, whose: Owner) -> Iterator[str]:
    headings = ["Gain", "Host", "What", "Pages' age", "Note"]
    tasks, day = data.tasks_for(whose)[:_MOST_TASKS], data.days[-1]
    rows = [
        [wording.gain(t), wording.task_hosts(t, day), t.title, wording.task_age(t, day), wording.task_note(t)]
        for t in tasks
    ]
    if data.recipes:
        headings.insert(0, "Your recipes")
        rows = [[wording.recipes(task), *row] for task, row in zip(tasks, rows, strict=True)]
    return _table(headings, rows)


def _cells(row: Row, change: Change) -> tuple[str, ...]:
    scores = wording.period(change.before), wording.period(change.after)
    pages = str(change.after.pages) + ("" if change.sure_on else ", too few to be sure")
    why = str(row.blame) if row.blame and change.kind == "broke" else ""
    return row.host, *scores, pages, wording.changed_fields(change), why, str(change.day)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    if lines := [f"| {' | '.join(cell and wording.code(cell, 300) for cell in cells)} |" for cells in rows]:
        yield from (f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *lines, "")
