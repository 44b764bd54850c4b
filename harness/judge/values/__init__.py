"""Checks of the fields that have a single value, and of the optional ones."""

from collections.abc import Mapping
from typing import Any

from harness.judge.template import Template
from harness.records.checks import CORE, FieldCheck
from harness.records.stated import PageReading


def stated_fields(reading: PageReading) -> frozenset[str]:
    """Name every field of `AbstractScraper` that a recipe's page states."""
    stated = (field for field, statements in reading.statements.items() if statements)
    return frozenset((*CORE, "instructions_list", "host", *stated))


def check_value(reading: PageReading, field: str, given: Mapping[str, Any], template: Template) -> FieldCheck:
    """Hold one field against the page. It is absent from `given` when the scraper gave nothing."""
    statements = reading.statements.get(field)
    if field in given:
        is_stated = any(statement.value == given[field] for statement in statements or ())
        return FieldCheck("agrees" if is_stated else "unchecked")
    if statements:
        value, where, quote = statements[0]
        return FieldCheck("missed", "gives nothing", value, where, quote, is_total_loss=field in CORE)
    return FieldCheck("missed", "gives nothing", is_total_loss=True) if field in CORE else FieldCheck("unstated")
