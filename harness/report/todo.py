"""The to-do list, for the terminal."""

from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.tables import MADE_UP, plain_table
from harness.trends.dashboard_data import DashboardData


def show_todo(data: DashboardData, most: int) -> None:
    """Print the first items, with their gain in points of score."""
    figures = ("Your recipes", "Gain", "Pages") if data.recipes else ("Gain", "Pages")
    table = plain_table(*figures, "Host", "What", "Note", numbers=range(len(figures)))
    for task in data.tasks[:most]:
        cells = wording.gain(task), str(task.pages), some_of(task.hosts, 3), task.title, wording.task_note(task)
        recipes = [wording.recipes(task)] if data.recipes else []
        table.add_row(*map(terminal.inert, (*recipes, *cells)))
    if table.rows:
        terminal.out.print(table)
        if data.recipes:
            terminal.say("Your recipes are estimated from each host's sample. The points that they win set the order.")
    else:
        terminal.say("Nothing to mend.")
    if len(data.tasks) > most:
        terminal.say(f"And {count(len(data.tasks) - most, 'more item')}: --top shows more.")
    if data.doubts:
        terminal.say(
            "\nWorth a look: only a guess at the page's text speaks for these. `tardir debug HOST` shows them."
        )
        for doubt in data.doubts[:most]:
            terminal.say(f"  {doubt.hosts[0]}: {doubt.title}, on {count(doubt.pages)}")
    if unscored := [row.host for row in data.rows if row.latest.score is None and data.is_focused]:
        terminal.say(f"Without a score: {some_of(unscored, 50)}")
    if data.made_up:
        terminal.say(MADE_UP, "bold")
