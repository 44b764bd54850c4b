"""Two releases or checkouts on the same pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, Literal, NamedTuple

from harness.judge.causes import faults_of
from harness.judge.costs import Cost, Growth, growth
from harness.judge.verdicts import Verdict

Direction = Literal["worse", "better", "changed"]
_STANDING_OF_STATE = {"value": 2, "n/a": 1, "empty": 1, "missing": 1, "crash": 0}


class Reading(NamedTuple):
    state: str  # or "absent", where that side has no such field
    value: Any
    fault: str


class FieldChange(NamedTuple):
    field: str
    url: str
    direction: Direction
    old: Reading
    new: Reading


@dataclass(frozen=True)
class HostComparison:
    host: str
    old: Mapping[int, Verdict]
    new: Mapping[int, Verdict]
    support: Literal["both", "added", "dropped"]

    @cached_property
    def pairs(self) -> list[tuple[Verdict, Verdict]]:
        return [(old, self.new[position]) for position, old in self.old.items() if position in self.new]

    @cached_property
    def changes(self) -> list[FieldChange]:
        return [change for pair in self.pairs for change in _changes(*pair)]

    def score(self, side: int) -> float | None:
        scores = [verdict.score for verdict in (self.old, self.new)[side].values() if verdict.score is not None]
        return fmean(scores) if scores else None

    @property
    def costs(self) -> list[tuple[Cost, Cost]]:
        # A scraper that gives up at once is cheap, and mending it is no regression.
        return [
            (Cost(old.parse.duration, old.parse.memory), Cost(new.parse.duration, new.parse.memory))
            for old, new in self.pairs
            if old.parse.values and new.parse.values
        ]

    @property
    def growth(self) -> list[Growth]:
        return growth(self.costs, strict=True)

    @property
    def is_regression(self) -> bool:
        fell = any((new.score or 0) < (old.score or 0) for old, new in self.pairs)
        return fell or bool(self.growth) or self.support == "dropped" or self.has("worse")

    def has(self, direction: Direction) -> bool:
        return any(change.direction == direction for change in self.changes)


def compare(host: str, old: Mapping[int, Verdict] | None, new: Mapping[int, Verdict] | None) -> HostComparison:
    """A side that does not support the host is None."""
    return HostComparison(host, old or {}, new or {}, "added" if old is None else "dropped" if new is None else "both")


def _readings(verdict: Verdict) -> dict[str, Reading]:
    faults = {fault.field: f"{fault.what}: {fault.message}" for fault in faults_of(verdict) if fault.kind != "empty"}
    return {
        field: Reading(found.state, found.value, faults.get(field) or faults.get("", ""))
        for field, found in verdict.fields.items()
    }


def _changes(old: Verdict, new: Verdict) -> list[FieldChange]:
    before, after = _readings(old), _readings(new)
    absent = Reading("absent", None, "")
    changes = []
    for field in before | after:
        was, now = before.get(field, absent), after.get(field, absent)
        if absent in (was, now):
            # A field that comes or goes is news only where it moves the score.
            if old.score != new.score and (was.fault or now.fault or "empty" in (was.state, now.state)):
                changes.append(FieldChange(field, new.page.url, "worse" if was is absent else "better", was, now))
        elif (was.state, was.value) != (now.state, now.value):
            changes.append(FieldChange(field, new.page.url, _direction(was, now, old, new), was, now))
    return changes


def _direction(was: Reading, now: Reading, old: Verdict, new: Verdict) -> Direction:
    def worth(reading: Reading) -> float:
        return _STANDING_OF_STATE[reading.state] - (0.5 if reading.state == "value" and reading.fault else 0)

    gain = worth(now) - worth(was)
    if not gain and was.state != now.state:  # from one way of giving nothing to another
        gain = (new.score or 0) - (old.score or 0)
    return "better" if gain > 0 else "worse" if gain < 0 else "changed"
