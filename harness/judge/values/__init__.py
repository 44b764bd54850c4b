"""Checks of the fields that have a single value, and of the optional ones."""

from collections.abc import Callable, Mapping
from typing import Any

from harness.judge.template import Template
from harness.judge.values import addresses, amounts, names
from harness.judge.values.results import UNCHECKED
from harness.records.checks import MARKUP, FieldCheck
from harness.records.outcomes import CORE
from harness.records.stated import PageReading, Statement

_TIMES = ("total_time", "cook_time", "prep_time")
_COMPARISONS: dict[str, Callable[[Any, list[Statement], PageReading], FieldCheck]] = {
    **dict.fromkeys(_TIMES, amounts.compare_time),
    "yields": amounts.compare_yield,
    "title": names.compare_title,
    "author": names.compare_author,
    "site_name": names.compare_site_name,
    "language": addresses.compare_language,
    "image": addresses.compare_image,
    "canonical_url": addresses.compare_canonical_url,
    "host": addresses.compare_host,
}


def stated_fields(reading: PageReading) -> frozenset[str]:
    """Name every field of `AbstractScraper` that a recipe's page states."""
    stated = (field for field, statements in reading.statements.items() if statements[0].weight != "hint")
    return frozenset((*CORE, "instructions_list", "host", *stated))


def check_value(reading: PageReading, field: str, given: Mapping[str, Any], template: Template) -> FieldCheck:
    """Hold one field against the page. It is absent from `given` when the scraper gave nothing."""
    statements = reading.statements.get(field, [])
    if field == "host":
        statements = [Statement(addresses.host_of(reading.url), MARKUP)]
    stated = statements[0] if statements and statements[0].weight != "hint" else None
    if field not in given or (field == "ingredient_groups" and _is_ungrouped(given[field])):
        if stated is None and field not in CORE:
            return FieldCheck("unstated")
        return _with_evidence(FieldCheck("missed", "gives nothing", is_total_loss=field in CORE), stated)
    check = _compare(field, given[field], statements, reading)
    if not check.is_fault:
        return check
    return _with_evidence(check._replace(is_total_loss=check.is_total_loss and field in CORE), stated)


def _compare(field: str, value: Any, statements: list[Statement], reading: PageReading) -> FieldCheck:
    if field not in _COMPARISONS:
        return UNCHECKED
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number if field in _TIMES else isinstance(value, str) or (is_number and field == "yields")):
        return FieldCheck("differs", "wrong type")
    return _COMPARISONS[field](value, statements, reading)


def _is_ungrouped(groups: Any) -> bool:
    """The library gives one group without a purpose when a scraper knows of no groups."""
    return (
        isinstance(groups, list) and len(groups) == 1 and isinstance(groups[0], dict) and not groups[0].get("purpose")
    )


def _with_evidence(check: FieldCheck, stated: Statement | None) -> FieldCheck:
    if stated is None:
        return check
    return check._replace(stated=stated.value, where=stated.where, quote=stated.quote or str(stated.value))
