"""Hold each value that a scraper gave against what its page states."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.judge.lists import check_lists
from harness.judge.shown import is_shown
from harness.judge.suspects import Suspect, find_suspects
from harness.judge.template import Template
from harness.judge.values import check_value
from harness.records.checks import FieldCheck
from harness.records.outcomes import CORE, DECIDING
from harness.records.stated import PageReading

_EXPLAIN_A_LOSS = ("placeholder", "wrong type", "single characters", "mojibake")


def check_fields(
    reading: PageReading | None, fields: Sequence[str], given: Mapping[str, Any], template: Template
) -> dict[str, FieldCheck]:
    """Check each core and expected field among `fields`, and add the optional ones that are at fault.

    `given` has the fields for which the scraper gave a value. `reading` is None for a page that is no longer cached.
    """
    suspects: dict[str, Suspect] = {}
    for suspect in find_suspects(given):
        if suspect.field not in suspects and not (reading and is_shown(reading, suspect, given[suspect.field])):
            suspects[suspect.field] = suspect
    lists = check_lists(reading, given, template, suspects) if reading else {}
    checks = {}
    for field in fields:
        if reading is None:
            check = _without_page(field, given)
        else:
            check = lists[field] if field in lists else check_value(reading, field, given, template)
        if field in suspects:
            check = _with_suspect(check, suspects[field])
        if check.is_fault or field in DECIDING:
            checks[field] = check
    return checks


def _without_page(field: str, given: Mapping[str, Any]) -> FieldCheck:
    if field in CORE and field not in given:
        return FieldCheck("missed", "gives nothing", is_total_loss=True)
    return FieldCheck("unchecked")


def _with_suspect(check: FieldCheck, suspect: Suspect) -> FieldCheck:
    """Add a suspect value to a check. It names the fault, unless the page shows a loss that it does not explain."""
    is_graver = check.kind == "lacks lines" and suspect.kind not in _EXPLAIN_A_LOSS
    return check._replace(
        check="differs",
        kind=check.kind if is_graver else suspect.kind,
        suspect=suspect.reason,
        is_total_loss=suspect.field in CORE and (check.is_total_loss or suspect.is_total_loss),
    )
