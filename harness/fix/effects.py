"""Compares the verdicts without and with a patch, to say on which pages each field got better or worse.

A page is named by its *position* in the sample. A field's *loss* is what its fault takes off the page's score, so it is
0 for a field without a fault. The `DECIDING` fields are those that decide a page's outcome: the three `CORE` ones
(title, ingredients and instructions), and the `EXPECTED` ones, such as author and yields. See `records/outcomes.py`.
"""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, get_args

from harness.diff.comparison import BUILT_FROM
from harness.diff.direction import shift_of
from harness.diff.unchecked import LazyPage
from harness.judge.verdicts import FieldResult, Verdict, groups_hold_ingredients
from harness.records.outcomes import DECIDING

PageOutcome = Literal["mended", "worse", "wrong", "eased", "other"]
# `shift_of` can search a page's text for what a value has lost. Only verdicts are at hand here, so it gets a page that
# cannot be read. Such a page is taken to have every text, so a lost text is assumed to be on the page.
_UNREAD_PAGE = LazyPage(read=lambda: None)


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
    effects = {}
    for field, by_outcome in pages.items():
        effects[field] = Effect(**{outcome: frozenset(positions) for outcome, positions in by_outcome.items()})
    return effects


def _outcomes_on_page(old: Verdict, new: Verdict) -> dict[str, PageOutcome]:
    """Say how each changed field of one page fared.

    Some fields are built from another, as the groups are from the ingredients. If that source changed, they are not
    listed by themselves, but the source counts as worse if one of them is lost or no longer matches it.
    """
    outcomes = {field: _outcome(field, old.fields[field], new.fields[field]) for field in new.fields}
    for field, source in BUILT_FROM.items():
        if field in outcomes and outcomes.get(source):
            # Losing a built field counts only if its source had a value: there are no groups without ingredients.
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
    if _is_worse(field, was, now):
        return "worse"
    if _is_mended(field, was, now):
        return "mended"
    if _is_eased(was, now):
        return "eased"
    if now.is_given and not _agrees_with_page(now) and (now.loss or field in DECIDING):
        return "wrong"
    return "other"


def _agrees_with_page(result: FieldResult) -> bool:
    """Tell whether a field's value was compared with what the page states, and matches it."""
    comparison = result.check
    return comparison.check == "agrees"


def _is_worse(field: str, was: FieldResult, now: FieldResult) -> bool:
    """Tell whether a field loses more points, denies a value that the page has, or is worse by the rules of `diff`."""
    denies_stated_value = now.state == "n/a" and now.check.is_fault
    if denies_stated_value or now.loss > was.loss:
        return True
    shift = shift_of(field, was, now, _UNREAD_PAGE)
    return shift is not None and shift.direction == "worse"


def _is_mended(field: str, was: FieldResult, now: FieldResult) -> bool:
    """Tell whether a field no longer loses points, and agrees with the page where that can be asked of it."""
    if now.loss or not was.loss:
        return False
    # Where a page states nothing, there is nothing to agree with, and it is enough that a crash ends.
    # Of a field that is not deciding, only the presence is checked.
    must_agree = was.check.stated is not None and field in DECIDING
    return _agrees_with_page(now) if must_agree else True


def _is_eased(was: FieldResult, now: FieldResult) -> bool:
    """Tell whether a field that is not mended has at least a milder fault, or has stopped crashing."""
    if now.loss < was.loss:
        if not now.is_given:
            return True
        # `as_markup` says that the new value is just the markup's, fault and all. The library gives that by default,
        # so a patch that gets no further is not worth a maintainer's time, even if the fault is minor.
        return now.check.is_minor and not now.check.as_markup
    # Some crashes cost no points. Ending one is still a gain, unless a faulty value takes its place.
    was_costless_crash = was.state == "crash" and not was.loss
    gives_faulty_value = now.is_given and now.check.is_fault
    return was_costless_crash and not gives_faulty_value
