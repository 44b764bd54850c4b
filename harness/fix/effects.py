"""What a patch does to each field of some pages."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from harness.judge.direction import shift_of
from harness.judge.unchecked import Page
from harness.judge.verdicts import FieldResult, Verdict, groups_hold_ingredients
from harness.records.outcomes import DECIDING

# The field whose method decides another's value.
_MADE_FROM = {"ingredient_groups": "ingredients", "instructions_list": "instructions"}
# A large sample has a few odd pages, and a few on which a check is wrong. They were faulty before, too.
_MENDED_FOR_A_DOUBT = 4
_Change = Literal["mended", "worse", "doubtful", "eased", "other"]


class Effect(NamedTuple):
    """The positions of the pages on which one field changed."""

    mended: frozenset[int] = frozenset()
    worse: frozenset[int] = frozenset()
    doubtful: frozenset[int] = frozenset()  # it has a new value, which the page does not bear out
    eased: frozenset[int] = frozenset()  # it no longer crashes, or its fault is only a minor one now
    other: frozenset[int] = frozenset()  # it changed in a way that no check can weigh

    @property
    def changed(self) -> frozenset[int]:
        """All of them."""
        return frozenset().union(*self)

    def on(self, positions: Collection[int]) -> "Effect":
        """Give the effect on some of the pages."""
        return Effect(*(pages.intersection(positions) for pages in self))

    @property
    def is_harmless(self) -> bool:
        """Whether nothing gets worse, and four in five of the new values agree with their page."""
        return not self.worse and _MENDED_FOR_A_DOUBT * len(self.doubtful) <= len(self.mended | self.eased)


def effects_of(before: Mapping[int, Verdict], after: Mapping[int, Verdict]) -> dict[str, Effect]:
    """Give the effect on each field that changed. One that is made from another counts as that one."""
    pages: dict[str, dict[str, set[int]]] = {}
    for position, new in after.items():
        old = before[position]
        changes = {field: _change(field, old.fields[field], new.fields[field]) for field in new.fields}
        for field, source in _MADE_FROM.items():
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


def _change(field: str, was: FieldResult, now: FieldResult) -> _Change | None:
    if (was.state, was.value) == (now.state, now.value):
        return None
    shift = shift_of(field, was, now, Page(lambda: None))
    hides_a_value = now.state == "n/a" and now.check.is_fault
    if hides_a_value or now.loss > was.loss or (shift and shift.direction == "worse"):
        return "worse"
    # Where a page states nothing, there is nothing to agree with, and it is enough that a crash ends.
    # Of an optional field, only the presence is checked.
    if was.loss and not now.loss and (now.check.check == "agrees" or was.check.stated is None or field not in DECIDING):
        return "mended"
    if now.loss < was.loss and (not now.is_given or (now.check.is_minor and not now.check.as_markup)):
        return "eased"
    return "doubtful" if now.is_given and (now.loss or field in DECIDING) and now.check.check != "agrees" else "other"
