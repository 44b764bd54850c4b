"""Checks of the ingredients and the instructions."""

from collections.abc import Mapping
from typing import Any

from harness.judge.template import Template
from harness.records.checks import MARKUP, FieldCheck
from harness.records.stated import PageReading

LIST_FIELDS = {"ingredients": "recipeingredient", "instructions": "recipeinstructions"}


def check_list(reading: PageReading, field: str, given: Mapping[str, Any], template: Template) -> FieldCheck:
    """Hold the ingredients or the instructions against the page."""
    stated = reading.markup.get(LIST_FIELDS[field])
    if field not in given:
        return FieldCheck("missed", "gives nothing", stated, MARKUP if stated else "", is_total_loss=True)
    return FieldCheck("agrees" if stated and given[field] in (stated, "\n".join(stated)) else "unchecked")
