"""Finds every release, and every date, at which a host's score changed.

Despite its name this is no binary search. A host can break and be mended several times, so all neighbours are compared.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from harness.judge.scoring import faults_in
from harness.records.observations import StoredRelease
from harness.trends.chance import Share, chance_of
from harness.trends.periods import NOTABLE_P_VALUE
from harness.trends.status import INFORMATIVE, HostStatus, in_words


def bisection(
    by_release: Sequence[HostStatus], by_date: Sequence[HostStatus], releases: Mapping[str, StoredRelease]
) -> dict[str, Any]:
    """Give the content of `bisect.json`.

    `by_release` has each release's status on the same pages, and `by_date` each date's with the same release. Both are
    oldest first.
    """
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
        "releases": {status.version: _rounded_score(status) for status in by_release},
        "dates": {status.day.isoformat(): _rounded_score(status) for status in by_date},
    }


def _rounded_score(status: HostStatus) -> float | None:
    score = status.comparable_score
    if score is None:
        return None
    return int(score) if score.is_integer() else round(score, 2)


def _fields_failing_more(worse: HostStatus, better: HostStatus) -> list[str]:
    """Name the fields that fail on more pages in the first status than in the second."""
    more, fewer = (faults_in(side.summary) if side.summary else {} for side in (worse, better))
    return [field or "the scraper" for field, pages in more.items() if pages > fewer.get(field, 0)]


def _change(before: HostStatus, after: HostStatus) -> dict[str, Any]:
    return {
        "before": _rounded_score(before),
        "after": _rounded_score(after),
        "broke": _fields_failing_more(after, before),
        "mended": _fields_failing_more(before, after),
    }


def _release_changes(oldest_first: Sequence[HostStatus]) -> list[dict[str, Any]]:
    scored = [status for status in oldest_first if status.score is not None]
    return [
        {"release": after.version, **_change(before, after), "previous": before.version}
        for before, after in pairwise(scored)
        if before.score != after.score
    ]


def _content_changes(oldest_first: Sequence[HostStatus]) -> list[dict[str, Any]]:
    informative = [status for status in oldest_first if status.condition in INFORMATIVE]
    return [
        {
            "date": after.day.isoformat(),
            **_change(before, after),
            "previous": before.day.isoformat(),
            "pages": [before.pages, after.pages],
            "conditions": [None if side.condition == "scored" else in_words(side) for side in (before, after)],
            "beyond_chance": _chance(before, after) < NOTABLE_P_VALUE,
        }
        for before, after in pairwise(informative)
        if _has_changed(before, after)
    ]


def _has_changed(before: HostStatus, after: HostStatus) -> bool:
    if before.condition != after.condition:
        return True
    return before.is_comparable and after.is_comparable and before.score != after.score


def _chance(before: HostStatus, after: HostStatus) -> float:
    """Say how often other pages alone would give two dates such different results."""
    if not (before.summary and after.summary and before.condition == after.condition):
        # With another condition, every page counts as changed.
        return chance_of(Share(0, before.pages, 0), Share(after.pages, after.pages, 0))
    then, now = faults_in(before.summary), faults_in(after.summary)
    chances = [
        chance_of(Share(then.get(field, 0), before.pages, 0), Share(now.get(field, 0), after.pages, 0))
        for field in {*then, *now}
    ]
    return min(chances, default=1)
