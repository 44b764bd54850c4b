"""What `bisect` found, for the terminal."""

from collections.abc import Mapping
from typing import Any

from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.tables import plain_table


def _what(change: Mapping[str, Any]) -> str:
    moved = [f"{verb} {', '.join(change[verb])}" for verb in ("broke", "mended") if change[verb]]
    return "; ".join(moved) or ("" if None in (change["before"], change["after"]) else "the same fields fail otherwise")


def show_bisection(found: Mapping[str, Any]) -> None:
    """Print the releases at which the score changed, and then the dates."""
    releases, dates = found["releases"], found["dates"]
    terminal.say(
        f"\n{found['host']}: {count(len(releases), 'release')} on {count(found['pages'])} as of {found['date']}", "bold"
    )
    table = plain_table("Release", "Score", "Previous", "What")
    for change in found["changes"]:
        scores = f"{wording.score(change['before'])} → {wording.score(change['after'])}"
        what = _what(change) + (f" (new in it: {', '.join(change['new_fields'])})" if change["new_fields"] else "")
        table.add_row(change["release"], scores, change["previous"], what)
    if table.rows:
        terminal.out.print(table)
    elif releases:
        terminal.say(f"The score is {wording.score(next(iter(releases.values())))} with each of them.")
    if found["broken"]:
        terminal.say(f"Not tried, because they are broken: {some_of(found['broken'])}")

    terminal.say(f"\nIts pages on {count(len(dates), 'date')}, all with {found['newest']}", "bold")
    table = plain_table("Date", "Score", "Previous", "Pages", "What")
    for change in found["content_changes"]:
        before, after = (
            words or wording.score(change[side])
            for side, words in zip(("before", "after"), change["conditions"], strict=True)
        )
        what = _what(change) + ("" if change["beyond_chance"] else " (could be chance)")
        pages = " → ".join(map(str, change["pages"]))
        table.add_row(change["date"], terminal.inert(f"{before} → {after}"), change["previous"], pages, what)
    if table.rows:
        terminal.out.print(table)
    else:
        terminal.say(
            "No change." if len(dates) > 1 else "There is no earlier date to compare with; --since DATE samples some."
        )
