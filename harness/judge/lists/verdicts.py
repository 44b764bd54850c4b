"""The checks of a page's two lists, with their evidence."""

from collections.abc import Collection, Mapping
from typing import Any

from harness.judge.lists.faults import find_faults
from harness.judge.lists.items import first_copy
from harness.judge.lists.layout import Layout
from harness.judge.lists.stating import StatedList, find_seeds, marked_items, stated_list
from harness.judge.suspects import lines_of
from harness.judge.template import Template
from harness.records.checks import MARKUP, FieldCheck
from harness.records.selectors import selector_for
from harness.records.stated import PROPERTY_OF, PageReading

_MOST_LINES = 500


def check_lists(
    reading: PageReading, given: Mapping[str, Any], template: Template, suspected: Collection[str] = ()
) -> dict[str, FieldCheck]:
    """Hold the ingredients and the instructions against the page. A `suspected` field gets evidence in any case."""
    layout = Layout(reading)
    lines = {field: lines_of(given.get(field))[:_MOST_LINES] for field in PROPERTY_OF}
    seeds = {field: find_seeds(layout, field, lines[field]) for field in PROPERTY_OF}
    checks = {}
    others = set(seeds["instructions"].lines)
    for field in ("ingredients", "instructions"):
        stated = stated_list(layout, field, seeds[field], others, template.furniture)
        others = {item.line for item in stated.items}
        check = _check(layout, field, lines[field], stated, template)
        if check.is_fault or field in suspected:
            right, where = _evidence(layout, field, stated, template)
            check = check._replace(stated=right, where=where)
        checks[field] = check
    return checks


def _check(layout: Layout, field: str, lines: list[str], stated: StatedList, template: Template) -> FieldCheck:
    if not lines:
        lacking = tuple(item.text for item in stated.items if item.is_sure)
        return FieldCheck("missed", "gives nothing", lacking=lacking, is_total_loss=True)
    if not stated.items:
        return FieldCheck("unchecked")
    faults = list(find_faults(layout, field, lines, stated, template.furniture))
    if not faults:
        return FieldCheck("agrees")
    return FieldCheck(
        "differs",
        faults[0].kind,
        lacking=tuple(text for fault in faults for text in fault.lacking),
        extra=tuple(dict.fromkeys(text for fault in faults for text in fault.extra)),
        is_total_loss=any(fault.is_total_loss for fault in faults),
    )


def _evidence(layout: Layout, field: str, stated: StatedList, template: Template) -> tuple[list[str] | None, str]:
    """Give the right lines and their place. That is the markup, the easier to read, if it says what the text does."""
    marked = [item.text for item in marked_items(layout, field)]
    if marked and not (stated.is_visible and any(find_faults(layout, field, marked, stated, template.furniture))):
        return marked, MARKUP
    if items := [item for item in stated.items if item.is_sure] or stated.items:
        items = first_copy(items) if field == "ingredients" else items
        return [item.text for item in items], selector_for(layout.reading, {item.element for item in items})
    return None, ""
