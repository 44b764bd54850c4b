"""What `bisect` found, for the terminal."""

from collections.abc import Mapping
from typing import Any

from harness.phrases import count, some_of
from harness.report import terminal, wording
from harness.report.tables import plain_table


def show_bisection(report: Mapping[str, Any]) -> None:
    """Print the content of `bisect.json`: the releases at which the score changed, and then the dates."""
    _show_releases(report)
    _show_dates(report)


def _show_releases(report: Mapping[str, Any]) -> None:
    releases = report["releases"]
    terminal.say(
        f"\n{report['host']}: {count(len(releases), 'release')} on {count(report['pages'])} as of {report['date']}",
        "bold",
    )
    table = plain_table("Release", "Score", "Previous", "What")
    for change in report["changes"]:
        scores = f"{wording.score(change['before'])} → {wording.score(change['after'])}"
        what = _fields_in_words(change)
        if change["new_fields"]:
            what += f" (new in it: {', '.join(change['new_fields'])})"
        table.add_row(change["release"], scores, change["previous"], what)
    if table.rows:
        terminal.out.print(table)
    elif releases:
        terminal.say(f"The score is {wording.score(next(iter(releases.values())))} with each of them.")
    if report["broken"]:
        terminal.say(f"Not tried, because they are broken: {some_of(report['broken'])}")


def _show_dates(report: Mapping[str, Any]) -> None:
    dates = report["dates"]
    terminal.say(f"\nIts pages on {count(len(dates), 'date')}, all with {report['newest']}", "bold")
    table = plain_table("Date", "Score", "Previous", "Pages", "What")
    for change in report["content_changes"]:
        condition_before, condition_after = change["conditions"]
        before = condition_before or wording.score(change["before"])
        after = condition_after or wording.score(change["after"])
        what = _fields_in_words(change)
        if not change["beyond_chance"]:
            what += " (could be chance)"
        pages = " → ".join(map(str, change["pages"]))
        table.add_row(change["date"], terminal.inert(f"{before} → {after}"), change["previous"], pages, what)
    if table.rows:
        terminal.out.print(table)
    elif len(dates) > 1:
        terminal.say("No change.")
    else:
        terminal.say("There is no earlier date to compare with; --since DATE samples some.")


def _fields_in_words(change: Mapping[str, Any]) -> str:
    """Say which fields a change broke and mended, as in "broke title; mended yields"."""
    if parts := [f"{verb} {', '.join(change[verb])}" for verb in ("broke", "mended") if change[verb]]:
        return "; ".join(parts)
    if change["before"] is None or change["after"] is None:
        return ""
    return "the same fields fail otherwise"
