"""Every point at which a host's score changed. Health is not monotonic, so nothing is skipped."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from harness.store.store import StoredRelease
from harness.trends.history import is_change
from harness.trends.status import HostStatus, in_words


def bisection(
    by_release: Sequence[HostStatus], by_date: Sequence[HostStatus], releases: Mapping[str, StoredRelease]
) -> dict[str, Any]:
    """The content of `bisect.json`. Both lists are oldest first: one of the same pages, one of the same release."""
    changes = _release_changes(by_release)
    for change in changes:  # A field that did not exist could not fail.
        added = {*releases[change["release"]].fields} - {*releases[change["previous"]].fields}
        change["new_fields"] = [field for field in change["broke"] if field in added]
    return {
        "changes": changes,
        "content_changes": _content_changes(by_date),
        "date": by_release[-1].day.isoformat(),
        "pages": by_release[-1].pages,
        "newest": by_release[-1].version,
        "releases": {standing.version: _number(standing.score) for standing in by_release},
        "dates": {standing.day.isoformat(): _number(standing.score) for standing in by_date},
    }


def _number(score: float | None) -> float | None:
    return None if score is None else int(score) if score.is_integer() else round(score, 2)


def _fields(worse: HostStatus, better: HostStatus) -> list[str]:
    more, fewer = (side.summary.faults if side.summary else {} for side in (worse, better))
    return [field or "the scraper" for field, pages in more.items() if pages > fewer.get(field, 0)]


def _change(before: HostStatus, after: HostStatus) -> dict[str, Any]:
    return {
        "before": _number(before.score),
        "after": _number(after.score),
        "broke": _fields(after, before),
        "mended": _fields(before, after),
    }


def _release_changes(oldest_first: Sequence[HostStatus]) -> list[dict[str, Any]]:
    scored = [standing for standing in oldest_first if standing.score is not None]
    return [
        {"release": after.version, **_change(before, after), "previous": before.version}
        for before, after in pairwise(scored)
        if before.score != after.score
    ]


def _content_changes(oldest_first: Sequence[HostStatus]) -> list[dict[str, Any]]:
    telling = [standing for standing in oldest_first if standing.condition not in ("no-data", "not-checked")]
    return [
        {
            "date": after.day.isoformat(),
            **_change(before, after),
            "previous": before.day.isoformat(),
            "pages": [before.pages, after.pages],
            "conditions": [None if side.condition == "scored" else in_words(side) for side in (before, after)],
            "beyond_chance": is_change(before, after),
        }
        for before, after in pairwise(telling)
        if (before.score, before.condition) != (after.score, after.condition)
    ]
