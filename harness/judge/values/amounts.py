"""Hold a time or a yield against the page."""

from harness.judge.values.results import AGREES, UNCHECKED, mismatch
from harness.records.checks import FieldCheck
from harness.records.quantities import Quantity, quantities_in
from harness.records.stated import PageReading, Statement

_ROUNDING = 0.03


def compare_time(minutes: float, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare minutes with each time or range that the page states, allowing for rounding."""
    for statement in statements:
        slack = max(1, _ROUNDING * float(statement.value))
        if statement.least - slack <= minutes <= statement.most + slack:
            return AGREES
    return mismatch(statements, "wrong time")


def compare_yield(value: str | float, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare a yield's number, and the kind of its unit, with each quantity that the page states."""
    stated = [quantity for statement in statements for quantity in quantities_in(str(statement.value))]
    given = quantities_in(str(value))
    if not stated:
        return UNCHECKED
    if not given:
        return mismatch(statements, "no number")
    # "8 people (makes 1 loaf)" is not "8 loaves".
    if given[0].unit == "things" and "item" not in str(value):
        stated = [quantity for quantity in stated if quantity.unit not in ("", "servings")] or stated
    if any(_is_same(given[0], quantity) for quantity in stated):
        return AGREES
    has_number = any(quantity.least <= given[0].most <= quantity.most for quantity in stated)
    return mismatch(statements, "wrong unit" if has_number else "wrong number")


def _is_same(given: Quantity, stated: Quantity) -> bool:
    if (given.unit == "dozen") != (stated.unit == "dozen") and stated.unit:
        given, stated = _counted(given), _counted(stated)
    # "40 servings" will do for 40 meatballs, but not for 40 grams.
    if stated.is_measure and given.unit != stated.unit:
        return False
    if given.is_measure and stated.unit == "servings":
        return False
    return stated.least - 0.01 <= given.most and given.least <= stated.most + 0.01


def _counted(quantity: Quantity) -> Quantity:
    return Quantity(12 * quantity.least, 12 * quantity.most, "things") if quantity.unit == "dozen" else quantity
