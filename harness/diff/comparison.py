"""Compare one host under the two sides, on the same pages: which fields changed, and whether that is a regression."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Literal, NamedTuple

from harness.diff.direction import Direction, shift_of
from harness.diff.unchecked import LazyPage
from harness.judge.verdicts import FieldResult, Verdict
from harness.records.content import SampledPage
from harness.records.parsing import Environment
from harness.records.stated import PageReading
from harness.steps.judging import judge_of, verdicts_of
from harness.steps.workspace import HostSample, Workspace
from harness.trends.costs import Ratio

DIRECTIONS: tuple[Direction, ...] = ("worse", "better", "changed")
Sides = tuple[Environment, Environment]  # the old and the new
Support = Literal["both", "added", "dropped"]
ReadingOf = Callable[[SampledPage], PageReading | None]
# The library builds each of these from another field, whose change says it all.
BUILT_FROM = {"instructions_list": "instructions", "ingredient_groups": "ingredients"}
# A scraper that gives more may take longer for it, up to this many times as long.
_PRICE_OF_A_FIX = 2


class FieldChange(NamedTuple):
    """How one field changed on one page."""

    field: str
    direction: Direction
    how: str
    old: Verdict
    new: Verdict
    pages: int = 1  # more if it also stands for further pages that changed alike


@dataclass(frozen=True)
class HostComparison:
    """All that changed for one host."""

    host: str
    support: Support
    before: float | None  # the score
    after: float | None
    pairs: Sequence[tuple[Verdict, Verdict]] = ()  # each recipe that both sides parsed
    changes: Sequence[FieldChange] = ()
    growth: Sequence[Ratio] = ()  # only what repeated rounds have confirmed
    must_be_same: bool = False
    pairs_left_out: int = 0  # Of an index's pages, only the first are kept.

    @property
    def pages(self) -> int:
        """How many recipes were compared."""
        return len(self.pairs) + self.pairs_left_out

    @property
    def fields(self) -> dict[str, Direction]:
        """The direction of each field that changed. One page on which it got worse makes it worse."""
        fields: dict[str, Direction] = {}
        for change in sorted(self.changes, key=lambda change: DIRECTIONS.index(change.direction)):
            fields.setdefault(change.field, change.direction)
        return fields

    @property
    def is_too_costly(self) -> bool:
        """Whether it takes more time or memory than what it gains can excuse."""
        if "better" in self.fields.values():
            return any(found.times >= _PRICE_OF_A_FIX for found in self.growth)
        return bool(self.growth)

    @property
    def is_regression(self) -> bool:
        """Whether it was dropped, has a worse field or is too costly. The score alone decides nothing."""
        is_worse = bool(self.changes) if self.must_be_same else "worse" in self.fields.values()
        return self.support == "dropped" or is_worse or self.is_too_costly

    @property
    def has_changed(self) -> bool:
        """Whether its support, score, values or costs differ between the sides."""
        return self.support != "both" or self.before != self.after or bool(self.changes or self.growth)


def compare_host(work: Workspace, sides: Sides, host: str, sample: HostSample | None, *, same: bool) -> HostComparison:
    """Judge both sides' parses of a host's sample, and compare them. With `same`, any change is a regression."""
    if sample is None:
        old, new = (dict[int, Verdict]() if host in side.scrapers else None for side in sides)
        return compare(host, old, new, lambda _: None)
    own = judge_of(work, sample)
    old, new = (verdicts_of(work, side, sample, own) if host in side.scrapers else None for side in sides)
    return compare(host, old, new, own.reading, same=same)


def compare(
    host: str,
    old: Mapping[int, Verdict] | None,
    new: Mapping[int, Verdict] | None,
    reading_of: ReadingOf,
    *,
    same: bool = False,
) -> HostComparison:
    """Compare the verdicts of two sides, by their pages' positions. A side that does not support the host is None.

    With `same`, every difference that a caller could see is a change, and every change is a regression.
    """
    if old is None or new is None:
        return HostComparison(host, "added" if old is None else "dropped", _score(old or {}), _score(new or {}))
    pairs = [(old[position], new[position]) for position in old if position in new and not old[position].page.skipped]
    changes = [change for pair in pairs for change in _changes(*pair, reading_of, same)]
    return HostComparison(host, "both", _score(old), _score(new), pairs, changes, must_be_same=same)


def _score(verdicts: Mapping[int, Verdict]) -> float | None:
    scores = [score for verdict in verdicts.values() if (score := verdict.score) is not None]
    return fmean(scores) if scores else None


def _changes(old: Verdict, new: Verdict, reading_of: ReadingOf, same: bool) -> Iterator[FieldChange]:
    """Yield the change of each field that differs between two verdicts on one page."""
    page = LazyPage(partial(reading_of, new.page))

    def differs(field: str) -> bool:
        before, after = _gave(old.fields.get(field)), _gave(new.fields.get(field))
        # 30 equals 30.0 in Python, and not in what a caller saves.
        return before != after or (same and json.dumps(before, sort_keys=True) != json.dumps(after, sort_keys=True))

    for field in filter(differs, {**old.fields, **new.fields}):
        was, now = old.fields.get(field), new.fields.get(field)
        if field in BUILT_FROM and differs(BUILT_FROM[field]) and _headings(was) == _headings(now):
            continue
        if shift := shift_of(field, was, now, page):
            yield FieldChange(field, *shift, old, new)
        elif same and was:
            yield FieldChange(field, "changed", "gives nothing in another way", old, new)


def _gave(result: FieldResult | None) -> object:
    """Give all that a caller sees of a field: its state and its value."""
    return (result.state, result.value) if result else None


def _headings(result: FieldResult | None) -> list[object]:
    """Give the headings, if the value is a list of ingredient groups."""
    groups = result.value if result and isinstance(result.value, list) else []
    return [group["purpose"] for group in groups if isinstance(group, dict) and group.get("purpose")]
