"""Hold each value that a scraper gave against what its page states."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.judge.lists import LIST_FIELDS, check_list
from harness.judge.suspects import find_suspects
from harness.judge.template import Template
from harness.judge.values import check_value
from harness.records.checks import CORE, EXPECTED, FieldCheck
from harness.records.stated import PageReading


def check_fields(
    reading: PageReading | None, fields: Sequence[str], given: Mapping[str, Any], template: Template
) -> dict[str, FieldCheck]:
    """Check each core and expected field among `fields`, and add the optional ones that are at fault.

    `given` has the fields for which the scraper gave a value. `reading` is None for a page that is no longer cached.
    """
    suspects = {suspect.field: suspect for suspect in reversed(find_suspects(given))}
    checks = {}
    for field in fields:
        check = _check(reading, field, given, template)
        if suspect := suspects.get(field):
            check = check._replace(check="differs", kind=check.kind or suspect.kind, suspect=suspect.reason)
        if check.is_fault or field in CORE or field in EXPECTED:
            checks[field] = check
    return checks


def _check(reading: PageReading | None, field: str, given: Mapping[str, Any], template: Template) -> FieldCheck:
    if reading is not None:
        return (check_list if field in LIST_FIELDS else check_value)(reading, field, given, template)
    if field in CORE and field not in given:
        return FieldCheck("missed", "gives nothing", is_total_loss=True)
    return FieldCheck("unchecked")
