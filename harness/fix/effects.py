"""Compares the verdicts without and with a patch, to say on which pages each field got better or worse."""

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
    wrong: frozenset[int] = frozenset()  # it has a new value, which is not what the page states
    eased: frozenset[int] = frozenset()  # it no longer crashes, or its fault is only a minor one now
    other: frozenset[int] = frozenset()  # it changed in a way that no check can weigh

    @property
    def changed(self) -> frozenset[int]:
        """The pages on which it changed in any way."""
        return frozenset().union(*self)

    def on(self, positions: Collection[int]) -> "Effect":
        """Give the effect on some of the pages."""
        return Effect(*(pages.intersection(positions) for pages in self))

    def outcome_on(self, position: int) -> PageOutcome:
        """Say how one of the changed pages fared."""
        names: tuple[PageOutcome, ...] = get_args(PageOutcome)
        return next(name for name in names if position in getattr(self, name))


def effects_of(before: Mapping[int, Verdict], after: Mapping[int, Verdict]) -> dict[str, Effect]:
    """Give the effect on each field that changed on any of the pages."""
    pages: dict[str, dict[str, set[int]]] = {}
    for position, new in after.items():
        for field, outcome in _outcomes_on_page(before[position], new).items():
            pages.setdefault(field, {}).setdefault(outcome, set()).add(position)
    return {field: Effect(**{name: frozenset(at) for name, at in found.items()}) for field, found in pages.items()}


def _outcomes_on_page(old: Verdict, new: Verdict) -> dict[str, PageOutcome]:
    """Say how each changed field of one page fared.

    Some fields are built from another, as the groups are from the ingredients. If that source changed, they are not
    listed by themselves, but the source counts as worse if one of them is lost or no longer matches it.
    """
    outcomes = {field: _outcome(field, old.fields[field], new.fields[field]) for field in new.fields}
    for field, source in BUILT_FROM.items():
        if field in outcomes and outcomes.get(source):
            # Groups of no ingredients are no loss.
            is_lost = old.fields[source].is_given and _is_lost(old.fields[field], new.fields[field])
            is_stale = groups_hold_ingredients(old.parse) and not groups_hold_ingredients(new.parse)
            if is_lost or (is_stale and source == "ingredients"):
                outcomes[source] = "worse"
            outcomes[field] = None
    return {field: outcome for field, outcome in outcomes.items() if outcome}


def _is_lost(was: FieldResult, now: FieldResult) -> bool:
    """Tell whether a field has lost its value, or has begun to crash."""
    return (was.is_given and not now.is_given) or (now.state == "crash" and was.state != "crash")


def _outcome(field: str, was: FieldResult, now: FieldResult) -> PageOutcome | None:
    """Say how one field of one page fared, in the terms of `Effect`. Give None if it is as it was."""
    if (was.state, was.value) == (now.state, now.value):
        return None
    shift = shift_of(field, was, now, LazyPage(lambda: None))
    hides_a_value = now.state == "n/a" and now.check.is_fault
    if hides_a_value or now.loss > was.loss or (shift and shift.direction == "worse"):
        return "worse"
    agrees = now.check.check == "agrees"
    # Where a page states nothing, there is nothing to agree with, and it is enough that a crash ends.
    # Of an optional field, only the presence is checked.
    need_not_agree = was.check.stated is None or field not in DECIDING
    if was.loss and not now.loss and (agrees or need_not_agree):
        return "mended"
    # A minor fault that the markup has too is the library's default once more, and no maintainer would write that.
    is_milder = now.loss < was.loss and (not now.is_given or (now.check.is_minor and not now.check.as_markup))
    ends_a_costless_crash = was.state == "crash" and not was.loss and not (now.is_given and now.check.is_fault)
    if is_milder or ends_a_costless_crash:
        return "eased"
    if now.is_given and not agrees and (now.loss or field in DECIDING):
        return "wrong"
    return "other"
