"""The to-do lists, for the terminal."""

from pathlib import Path

from harness.judge.owners import Owner
from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.letter import letter_path
from harness.report.tables import plain_table
from harness.trends.dashboard_data import DashboardData


def show_todo(data: DashboardData, limit: int, out: Path) -> None:
    """Print the first items of each list, with their gain in points of score. `out` is the folder of the reports."""
    if data.tasks_for("library"):
        _show_list(data, "library", limit)
    else:
        terminal.say("Nothing to mend in the library." if data.tasks else "Nothing to mend.")
    if data.tasks_for("site"):
        terminal.say()
        _show_list(data, "site", limit)
        terminal.say(f"These need no code. `tardir report` writes a letter to each: {out / letter_path('HOST')}")
    if data.tasks and data.recipes:
        terminal.say("Your recipes are estimated from each host's sample. The points that they win set the order.")
    for found in data.mendings:
        terminal.say(f"{found.issue.host}: {wording.mending(found)}", "green")
    if data.doubts:
        terminal.say(
            "\nWorth a look: only a guess at the page's text speaks for these. `tardir debug HOST` shows them."
        )
        for doubt in data.doubts[:limit]:
            terminal.say(f"  {doubt.hosts[0]}: {doubt.title}, on {count(doubt.pages)}")
    if unscored := [row.host for row in data.rows if row.latest.score is None and data.is_focused]:
        terminal.say(f"Without a score: {some_of(unscored, 50)}")


def _show_list(data: DashboardData, whose: Owner, limit: int) -> None:
    tasks = data.tasks_for(whose)
    day = data.days[-1]
    figures = ("Your recipes", "Gain", "Pages") if data.recipes else ("Gain", "Pages")
    table = plain_table(*figures, "Host", "What", "Pages' age", "Note", numbers=range(len(figures)))
    for task in tasks[:limit]:
        cells = [wording.gain(task), str(task.pages), *wording.task_cells(task, day)]
        if data.recipes:
            cells.insert(0, wording.recipes(task))
        table.add_row(*map(terminal.inert, cells))
    terminal.say(f"{wording.LISTS[whose]}: {data.to_do(whose)}", "bold")
    terminal.out.print(table)
    if len(tasks) > limit:
        terminal.say(f"And {count(len(tasks) - limit, 'more item')}: --top shows more.")
