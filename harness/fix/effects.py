"""What a patch does to each field of some pages."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, get_args

from harness.diff.comparison import BUILT_FROM
from harness.diff.direction import shift_of
from harness.diff.unchecked import LazyPage
from harness.judge.verdicts import FieldResult, Verdict, groups_hold_ingredients
from harness.records.outcomes import DECIDING

PageOutcome = Literal["mended", "worse", "wrong", "eased", "other"]


class Effect(NamedTuple):
    """The positions of the pages on which one field changed."""

    mended: frozenset[int] = frozenset()
    worse: frozenset[int] = frozenset()
    wrong: frozenset[int] = frozenset()  # it has a new value, which the page does not bear out
    eased: frozenset[int] = frozenset()  # it no longer crashes, or its fault is only a minor one now
    other: frozenset[int] = frozenset()  # it changed in a way that no check can weigh

    @property
    def changed(self) -> frozenset[int]:
        """All of them."""
        return frozenset().union(*self)

    def on(self, positions: Collection[int]) -> "Effect":
        """Give the effect on some of the pages."""
        return Effect(*(pages.intersection(positions) for pages in self))

    def outcome_on(self, position: int) -> PageOutcome:
        """Say how one of the changed pages fared."""
        names: tuple[PageOutcome, ...] = get_args(PageOutcome)
        return next(name for name in names if position in getattr(self, name))


def effects_of(before: Mapping[int, Verdict], after: Mapping[int, Verdict]) -> dict[str, Effect]:
    """Give the effect on each field that changed. One that is made from another counts as that one."""
    pages: dict[str, dict[str, set[int]]] = {}
    for position, new in after.items():
        old = before[position]
        changes = {field: _outcome(field, old.fields[field], new.fields[field]) for field in new.fields}
        for field, source in BUILT_FROM.items():
            if field in changes and changes.get(source):
                # It follows its source. Groups of no ingredients are no loss.
                is_lost = old.fields[source].is_given and _is_lost(old.fields[field], new.fields[field])
                is_stale = groups_hold_ingredients(old.parse) and not groups_hold_ingredients(new.parse)
                changes[source] = "worse" if is_lost or (is_stale and source == "ingredients") else changes[source]
                changes[field] = None
        for field, change in changes.items():
            if change:
                pages.setdefault(field, {}).setdefault(change, set()).add(position)
    return {field: Effect(**{name: frozenset(at) for name, at in found.items()}) for field, found in pages.items()}


def _is_lost(was: FieldResult, now: FieldResult) -> bool:
    return (was.is_given and not now.is_given) or now.state == "crash" != was.state


def _outcome(field: str, was: FieldResult, now: FieldResult) -> PageOutcome | None:
    if (was.state, was.value) == (now.state, now.value):
        return None
    shift = shift_of(field, was, now, LazyPage(lambda: None))
    hides_a_value = now.state == "n/a" and now.check.is_fault
    if hides_a_value or now.loss > was.loss or (shift and shift.direction == "worse"):
        return "worse"
    # Where a page states nothing, there is nothing to agree with, and it is enough that a crash ends.
    # Of an optional field, only the presence is checked.
    if was.loss and not now.loss and (now.check.check == "agrees" or was.check.stated is None or field not in DECIDING):
        return "mended"
    # A minor fault that the markup has too is the library's default once more, and no maintainer would write that.
    is_milder = now.loss < was.loss and (not now.is_given or (now.check.is_minor and not now.check.as_markup))
    if is_milder or (was.state == "crash" and not (now.is_given and now.check.is_fault) and not was.loss):
        return "eased"
    return "wrong" if now.is_given and (now.loss or field in DECIDING) and now.check.check != "agrees" else "other"
