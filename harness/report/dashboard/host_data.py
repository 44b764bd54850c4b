"""What the page shows when a host is opened. `assets/panel.js` draws it, and reads these keys.

Some values are arrays that panel.js reads by position. Each function that makes one names its reader and the order,
which must be changed in both files at once.
"""

import json
from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from typing import Any

from harness.judge.causes import Cause, call_of, describe
from harness.judge.evidence import Side
from harness.judge.scoring import Detail, accepted_in
from harness.records.content import Sample
from harness.records.observations import Acceptance, KnownIssue
from harness.report import explaining, wording
from harness.report.commands import Commands
from harness.report.dashboard.fields import by_group
from harness.report.dashboard.steps import step_views
from harness.report.letter import draft_for_owner, letter_path, site_side
from harness.trends.blame import HEADLINES, Blame
from harness.trends.history import Column, HostHistory
from harness.trends.rows import Row
from harness.trends.status import HostStatus, in_words

_OTHER_PAGES_SHOWN = 20
_LONGEST_MESSAGE = 200  # An exception may quote a whole page, and the dashboard is published.
_day = cache(date.isoformat)  # Every host has the same dates.


def host_data(
    history: HostHistory,
    row: Row,
    detail: Detail | None,
    sample: Sample,
    commands: Commands,
    team_fields: Collection[str],
    accepted: Sequence[Acceptance],
) -> dict[str, Any]:
    """Gather a host's panel, for `hostPanel`.

    `detail` and `sample` belong to `row.explained`, the status whose faults are shown. That is the latest one, unless
    the host has no pages now and was faulty when it last had some.
    """
    latest = row.latest
    causes = detail["causes"] if detail else []
    versions = {version for column in history.matrix.values() for version in column.scores}
    return {
        "host": row.host,
        "latest": _latest(row, commands, causes),
        "blame": _blame(row.blame, latest, commands) if row.blame else None,
        "known_issues": [_known_issue(issue) for issue in row.known_issues],
        "accepted": [_accepted(entry, detail) for entry in accepted],
        "usable": row.usable,
        "lapsed": [task.lapsed for task in row.tasks if task.lapsed],
        "debug": commands.repeat("debug", row.host, latest) if latest.sampling else None,
        "fix": commands.repeat("fix", row.host, latest) if row.is_worth_a_patch else None,
        "causes": [_cause(cause, sample, row.explained.pages) for cause in causes],
        # What only the site can mend. It has nothing to do with a cause's "sides", which are tables of evidence.
        "site_side": site_side(detail) if detail else [],
        "letter": draft_for_owner(sample, detail) if detail else None,
        "letter_file": letter_path(row.host) if row.site_fields else None,
        "letter_notes": [
            *(f"The letter was sent on {task.known.sent}." for task in row.tasks if task.known and task.known.sent),
            *map(wording.mending, row.mendings),
        ],
        "coverage": _coverage(row.explained, detail),
        "steps": step_views([row], team_fields),
        "other_pages": _other_pages(sample),
        "dates": [_date(status) for status in history.points],
        "versions": sorted(versions, key=history.timeline.order.__getitem__, reverse=True),
        "matrix": [_column(column) for column in history.matrix.values()],
    }


def _known_issue(issue: KnownIssue) -> list[Any]:
    """Give what `knownIssueBox` reads: field, reason, last day and link."""
    return [issue.field, issue.reason, str(issue.expires), issue.link]


def _accepted(entry: Acceptance, detail: Detail | None) -> list[Any]:
    """Give what `acceptedBox` reads: field, kind of fault, reason, link, and the number of pages with it, or None."""
    return [entry.field, entry.kind, entry.reason, entry.link, accepted_in(detail).get(entry.fault)]


def _other_pages(sample: Sample) -> list[list[Any]]:
    """List the first pages that are no recipes, as `otherPage` reads each: address, what it is, and where it led."""
    pages = [page for page in sample.pages if page.page_id not in sample.recipes][:_OTHER_PAGES_SHOWN]
    return [[page.url, page.skipped or f"{page.content} ({page.status})", page.target] for page in pages]


def _blame(blame: Blame, latest: HostStatus, commands: Commands) -> dict[str, str]:
    """Give what `blameBox` shows: whose fault it is, why, since when, and a command that finds out more."""
    return {
        "headline": HEADLINES[blame.party],
        "reason": blame.reason,
        "since": blame.since,
        "command": commands.complete(blame.command, latest) if blame.command else "",
        "command_costs": explaining.BISECT_COSTS if blame.command.startswith("tardir bisect") else "",
    }


def _column(column: Column) -> list[Any]:
    """Give a column of the table of releases by dates, as `matrixSection` reads it.

    That is the column's first date, and then for each release its score and its number of pages.
    """
    cells = {
        version: [found.score if found.is_comparable else None, found.pages] for version, found in column.scores.items()
    }
    return [_day(min(column.captured)), cells]


def _last_seen(row: Row, seen: HostStatus, commands: Commands) -> dict[str, Any]:
    """Describe the last status with pages, for a host that has none now."""
    return {
        "day": str(seen.day),
        "state": wording.state(seen),
        "failing": in_words(seen) if seen.condition == "scored" else "",
        "debug": commands.repeat("debug", row.host, seen) if row.is_last_seen_faulty else None,
    }


def _latest(row: Row, commands: Commands, causes: Sequence[Cause]) -> dict[str, Any]:
    """Give the head of the panel: the latest status, its sample and its parses."""
    latest = row.latest
    panel_data: dict[str, Any] = {
        "day": str(latest.day),
        "state": wording.state(latest),
        "is_current": row.is_current,
        "moved_to": latest.moved_to,
        "last_seen": _last_seen(row, row.last_seen, commands) if row.last_seen else None,
    }
    if sampling := latest.sampling:
        panel_data |= {"source": sampling.source, "crawl": sampling.crawl, "age": latest.age}
        panel_data |= {"counts": explaining.sample_in_words(sampling.tally), "complete": bool(sampling.is_complete)}
    if (summary := latest.summary) and summary.pages:
        # Releases with the same code share parses, so another may have been timed. A checkout is stored as "".
        measured_with = summary.measured_with or "a checkout"
        panel_data["parse"] = {
            "version": latest.version,
            "score": summary.score,
            "pages": summary.pages,
            "verdicts": explaining.pages_in_words(summary, causes),
            "unchecked": summary.unchecked,
            "comparable": summary.is_comparable,
            "time": summary.time_per_page,
            "memory": summary.memory,
            "measured_with": None if summary.measured_with == latest.version else measured_with,
        }
    return panel_data


def _cause(cause: Cause, sample: Sample, scored_pages: int) -> dict[str, Any]:
    """Give what `causeBox` shows of one cause."""
    message = cause["message"]
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]}…"
    return {
        "sentence": explaining.what_is_wrong(cause),
        "gravity": explaining.gravity(cause),
        "cost": explaining.cost(cause, scored_pages),
        "title": describe(cause),
        "message": message,
        "sides": _evidence_tables(cause["sides"]),
        "evidence": [] if cause["sides"] else cause["evidence"],
        "slip": cause["is_slip"],
        "doubtful": cause["is_doubtful"],
        "call": str(call_of(cause) or ""),
        "accept": explaining.accept_entry(sample.host, cause),
        "issue": explaining.issue_entry(sample.host, cause),
        "costs": bool(cause["loss"]),
        "urls": [sample.pages[position].url for position in cause["pages"]],
    }


def _evidence_tables(sides: Sequence[Side]) -> list[dict[str, Any]]:
    """Give a cause's tables for `sideTable`, which sets the page's lines and the scraper's side by side.

    A second table for the same field is of another kind of fault, which "also" names.
    """
    tables = []
    fields = set()
    for side in sides:
        is_other = side["field"] in fields
        fields.add(side["field"])
        tables.append(
            {
                "title": side["title"],
                "also": explaining.kind_in_words(side["kind"], side["field"]) if is_other else "",
                "doubtful": side["is_doubtful"],
                "spacing": side["kind"] == "glued words",
                "rows": side["rows"],
                "more": side["more"],
                "note": side["note"],
            }
        )
    return tables


def _coverage(explained: HostStatus, detail: Detail | None) -> list[list[Any]]:
    """Give a line for each field, as `coverageSection` reads it.

    A line has the field's name, its group, and four counts of pages: those on which the scraper gives the field, those
    that state it, those that state it though the scraper does not give it, and those on which it crashes.
    """
    if not (detail and explained.summary):
        return []
    counts = json.loads(explained.summary.coverage_json)
    return [[name, group, *counts[name], detail["states"][name].get("crash", 0)] for name, group in by_group(counts)]


def _date(status: HostStatus) -> list[Any]:
    """Give a date's line, as `datesSection` reads it.

    It has the day, the number of pages, what is wrong in words, and the newest page's age. If there is a score, four
    more follow: the score, the release, the CPU seconds per page and the memory.
    """
    words = in_words(status)
    summary = status.summary
    if summary and summary.unchecked:
        words = f"{words}; {wording.UNCHECKED}" if words else wording.UNCHECKED
    line = [_day(status.day), status.pages, words, status.age]
    if summary and summary.score is not None:
        return [*line, status.comparable_score, status.version, round(summary.time_per_page, 5), summary.memory]
    return line
