"""Which expected values of upstream's test cases a change may renew: only those that get better."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.diff.comparison import BUILT_FROM, FieldChange


class Outdated(NamedTuple):
    """An expected value that holds no longer, or did not hold with the old side."""

    file: str  # from the checkout's root
    field: str
    change: FieldChange | None  # the field's own, or that of the field which it is built from
    why_left: str = ""  # blank for a value that is renewed


class Renewal(NamedTuple):
    """What became of the expected values that a change touches."""

    renewed: Sequence[Outdated] = ()
    up_to_date: Sequence[Outdated] = ()  # renewed by an earlier run, or by hand
    left: Sequence[Outdated] = ()


def change_of(field: str, changes: Sequence[FieldChange]) -> FieldChange | None:
    """Find a field's change among those of one page. A field that only follows another goes the same way."""
    by_field = {change.field: change for change in changes}
    return by_field.get(field) or by_field.get(BUILT_FROM.get(field, ""))


def why_not_better(change: FieldChange | None) -> str:
    """Say why a change is no ground for renewing a value. Give a blank if it is one."""
    if change is None or change.direction == "changed":
        return "the page does not show that the new value is better"
    return f"it gets worse ({change.how})" if change.direction == "worse" else ""
