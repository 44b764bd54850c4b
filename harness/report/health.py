"""`health.json`: what the dashboard shows, for scripts."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from harness.files import write_atomically
from harness.records.parsing import BUILDING
from harness.report.letter import letter_path
from harness.report.wording import number
from harness.trends.changes import Change, ChangeKind
from harness.trends.dashboard_data import DashboardData
from harness.trends.rows import Row
from harness.trends.todo import Task


def write_health(path: Path, document: Mapping[str, Any]) -> None:
    """Write the file, with the content that `health_document` gave."""
    write_atomically(path, json.dumps(document, indent=1) + "\n")


def health_document(data: DashboardData) -> dict[str, Any]:
    """Give the content of the file. docs/commands.md explains its keys."""
    return {
        "date": str(data.days[-1]),
        "release": data.newest,
        "hosts": [_host(row, is_usable_shown=data.usable is not None) for row in data.rows],
        **{kind: [_change(row, change, data) for row, change in data.changes(kind)] for kind in get_args(ChangeKind)},
        "todo": [_task(task, data) | _letter(task) for task in data.tasks],
        "mended_by_sites": [
            {"host": issue.host, "field": issue.field, "sent": str(issue.sent), "date": str(captured), "pages": pages}
            for issue, captured, pages in data.mendings
        ],
        "worth_a_look": [_task(doubt, data) for doubt in data.doubts],
        "coverage": {
            field: {"pages": found.pages, "given": found.given, "stated": found.stated}
            for field, found in data.coverage_on(data.days[-1]).items()
        },
    }


def _field_names(fields: Iterable[str]) -> list[str]:
    """Leave out BUILDING, which stands among the faulty fields when the scraper as a whole failed."""
    return [field for field in fields if field != BUILDING]


def _host(row: Row, *, is_usable_shown: bool) -> dict[str, Any]:
    """Give a host's entry under `hosts`.

    `usable` is there only with `--required`: the share of pages on which all core and required fields are sound.
    `last_score` is for a host of which the latest check learnt nothing: its score when a check last did.
    """
    latest = row.latest
    usable_share = row.usable.share if row.usable else None
    return {
        "host": row.host,
        "score": number(latest.score),
        "pages": latest.summary.pages if latest.summary else 0,
        **({"usable": usable_share} if is_usable_shown else {}),
        "release": latest.version,
        "date": str(latest.day),
        "condition": latest.condition,
        "current": row.is_current,
        "unchecked": latest.is_unchecked,
        "fields": _field_names(row.failing),
        "last_score": number(row.last_seen.score) if row.last_seen else None,
    }


def _change(row: Row, change: Change, data: DashboardData) -> dict[str, Any]:
    """Give the entry of a change in a host's health. Each list of two has the values before and after."""
    before, after = change.before, change.after
    return {
        "host": row.host,
        "before": number(before.score),
        "after": number(after.score),
        "sure": change.sure_on is not None,
        "date": str(change.day),
        "new": data.is_new(change),
        "fields": change.fields,
        "dates": [str(before.status.day), str(after.status.day)],
        "conditions": [before.status.condition, after.status.condition],
        "pages": [before.pages, after.pages],
    }


def _letter(task: Task) -> dict[str, str | None]:
    """Give the keys that say where a task's letter is, and when it was sent."""
    sent = task.known.sent if task.known else None
    return {"letter": letter_path(task.hosts[0]) if task.whose == "site" else None, "sent": str(sent) if sent else None}


def _task(task: Task, data: DashboardData) -> dict[str, Any]:
    """Give an entry under `todo` or `worth_a_look`.

    `recipes` is there only if the team has listed its recipes: how many of them the fault is expected to touch.
    `ages` has the age in days of each host's pages. `last_seen` names the hosts of which the archive has no more pages,
    so that the task rests on the last ones that it had.
    """
    ages = {source.host: (data.days[-1] - source.captured).days for source in task.sources}
    return {
        "hosts": task.hosts,
        "fields": _field_names(task.fields),
        "where": task.where or None,
        "whose": task.whose,
        "gain": number(task.gain),
        "pages": task.pages,
        **({"recipes": round(task.recipes)} if data.recipes else {}),
        "age": min(ages.values()),
        "ages": ages,
        "last_seen": [source.host for source in task.sources if source.is_last_seen],
        "title": task.title,
        "known": task.known.reason if task.known else None,
    }
