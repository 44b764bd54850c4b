"""Compare each value that a scraper gave with what its page states. `check_fields` is the way in.

A field's check is made in three steps: compare the value with the page by the table in `fields.py`, add what looks
wrong in the value itself (a *suspect*), and, if there is a fault, add what the page says and where (the *evidence*).
"""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.addresses import host_of
from harness.judge.fields import field_named
from harness.judge.lists import given_lines, list_evidence, rows_holding
from harness.judge.suspects import Suspect, find_suspects, is_shown
from harness.records.checks import AGREES, MARKUP, UNCHECKED, EvidenceRow, FieldCheck
from harness.records.outcomes import CORE, DECIDING, TIMES
from harness.records.stated import LIST_FIELDS, PROPERTY_OF, Stated, Statement
from harness.text.words import letters_in, numbers_in

# These kinds of suspect explain why a value differs from the page, so they replace the kinds that the comparison found.
_EXPLAIN_A_LOSS = ("placeholder", "wrong type", "single characters", "mojibake")


def lists_in(given: Mapping[str, Any]) -> dict[str, list[str]]:
    """Give the lines of the ingredients and the instructions among a scraper's values."""
    return {field: given_lines(given.get(field)) for field in LIST_FIELDS}


def stated_fields(page: Stated) -> frozenset[str]:
    """Name every field of `AbstractScraper` that a recipe's page states."""
    return frozenset(
        (*CORE, "instructions_list", "host", *(field for field in page.values if _main_statement(page, field)))
    )


def check_fields(page: Stated | None, fields: Sequence[str], given: Mapping[str, Any]) -> dict[str, FieldCheck]:
    """Check each core and expected field among `fields`, and add the optional ones that agree or are at fault.

    `given` has the fields for which the scraper gave a value. `page` is None for one that is no longer cached.
    """
    suspects: dict[str, Suspect] = {}
    for suspect in find_suspects(given):
        if suspect.field not in suspects and not (page and is_shown(page.reading, suspect, given[suspect.field])):
            suspects[suspect.field] = suspect
    if page and _is_only_prep_or_cook_time_wrong(page, given):
        suspects.pop("total_time", None)
    checks = {}
    for field in fields:
        if field not in given or (field == "ingredient_groups" and _is_ungrouped(given[field])):
            check = _check_absence(page, field)
        else:
            check = _check_value(page, field, given[field]) if page else UNCHECKED
        if field in suspects:
            check = _with_suspect(check, suspects[field])
            if page and field in page.lists and not check.rows:
                check = _with_suspect_lines(check, page, suspects[field], given[field])
        if check.is_fault:
            check = check._replace(is_total_loss=check.is_total_loss and field in CORE)
            checks[field] = _with_evidence(check, page, field, given.get(field)) if page else check
        elif field in DECIDING or check.check == "agrees":
            checks[field] = check
    return checks


def _is_only_prep_or_cook_time_wrong(page: Stated, given: Mapping[str, Any]) -> bool:
    """Whether the total time is right and a part of it is wrong. A total below its part is then not suspect."""
    checks = {field: _check_value(page, field, given[field]) for field in TIMES if field in given}
    return checks.pop("total_time", None) == AGREES and any(check.is_fault for check in checks.values())


def _main_statement(page: Stated, field: str) -> Statement | None:
    """Give the statement that is quoted as a field's evidence, or None if the page does not state the field."""
    if field == "host":
        return Statement(host_of(page.reading.url), MARKUP)
    statements = page.values.get(field, ())
    if statements and statements[0].weight != "hint":
        return statements[0]
    return None


def _is_ungrouped(groups: Any) -> bool:
    """Whether this is the library's fallback for a scraper that knows of no groups: one group without a purpose."""
    is_one = isinstance(groups, list) and len(groups) == 1
    return is_one and isinstance(groups[0], dict) and not groups[0].get("purpose")


def _check_absence(page: Stated | None, field: str) -> FieldCheck:
    """Check a field without a value. That is a fault if it is a core field, or the page states it."""
    first = _main_statement(page, field) if page else None
    if field in CORE or first:
        items = page.lists[field].items if page and field in page.lists else ()
        lacking = tuple(item.text for item in items if item.is_sure)
        is_guess = field not in CORE and first is not None and first.is_guess
        return FieldCheck("missed", "gives nothing", lacking=lacking, is_total_loss=True).doubted(is_guess)
    return FieldCheck("unstated") if page else UNCHECKED


def _check_value(page: Stated, field: str, value: Any) -> FieldCheck:
    """Compare a value with the page. A wrong one that agrees with markup which the text overrules is `as_markup`."""
    entry, statements = field_named(field), page.values.get(field, ())
    if entry.types and type(value) not in entry.types:
        return FieldCheck("differs", "wrong type")
    check = entry.compare(value, [each for each in statements if each.weight != "overruled"], page)
    overruled = [each for each in statements if each.weight == "overruled"]
    if check.is_fault and overruled and entry.compare(value, overruled, page).check == "agrees":
        return check._replace(as_markup=True)
    return check


def _with_suspect(check: FieldCheck, suspect: Suspect) -> FieldCheck:
    """Add a suspect value, which is a certain fault. It names the fault, unless the page shows a graver one."""
    kinds = {suspect.kind: suspect.is_minor}  # each kind of fault, and whether it is minor
    if check.is_fault and suspect.kind in _EXPLAIN_A_LOSS:
        kinds[suspect.kind] = suspect.is_minor and not check.is_grave
    elif check.is_fault and suspect.field in LIST_FIELDS and not check.is_minor:
        # A list keeps the kinds of both. The first names the fault.
        if check.is_grave and (suspect.is_minor or check.kind == "lacks lines"):
            kinds = {**check.kinds, **kinds}
        else:
            kinds |= {kind: is_minor for kind, is_minor in check.kinds.items() if kind != suspect.kind}
    elif check.is_grave:
        kinds[suspect.kind] = False
    (kind, is_minor), *others = kinds.items()
    return check._replace(
        check="differs",
        kind=kind,
        also=others,
        suspect=suspect.reason,
        is_total_loss=(check.is_total_loss and check.is_grave) or suspect.is_total_loss,
        is_minor=is_minor,
        doubtful_kinds=[kind for kind in check.doubtful_kinds if kind != suspect.kind],
    )


def _with_suspect_lines(check: FieldCheck, page: Stated, suspect: Suspect, value: Any) -> FieldCheck:
    """Add the lines that are suspect, where nothing else is wrong with a list."""
    rows = rows_holding(suspect.texts, suspect.field, value, page)
    if given_lines(value) != page.reading.markup.get(PROPERTY_OF[suspect.field]):
        return check._replace(rows=rows)
    return check._replace(rows=[row._replace(markup=row.scraper) for row in rows], as_markup=True)


def _with_evidence(check: FieldCheck, page: Stated, field: str, value: Any) -> FieldCheck:
    """Add to a fault what the page states for the field, and where."""
    if field in page.lists:
        stated, where = list_evidence(field, page)
        return check._replace(stated=stated, where=where)
    if (first := _main_statement(page, field)) is None:
        return check
    if first.part:  # The field has several parts, as the nutrients do.
        parts = {each.part: each for each in reversed(page.values[field]) if each.part}
        named = {row.page.partition(":")[0] for row in check.rows}
        where = next((each.where for name, each in parts.items() if name in named), first.where)
        return check._replace(stated=[f"{name}: {each.value}" for name, each in reversed(parts.items())], where=where)
    quote = first.quote or str(first.value)
    marked = [each.quote or str(each.value) for each in page.values.get(field, ()) if each.weight == "overruled"]
    rows = check.rows or [EvidenceRow(quote, str(value or ""), text) for text in marked[:1]]
    return check._replace(stated=first.value, where=first.where, quote=quote, rows=rows)


def is_just_as_stated(value: Any, check: FieldCheck) -> bool:
    """Tell whether a value, such as another release's, has the very words and numbers of a check's evidence."""
    if isinstance(check.stated, int | float):
        return bool(value == check.stated)
    given, stated = (" ".join(given_lines(each)) for each in (value, check.stated))
    return bool(stated) and (letters_in(given), numbers_in(given)) == (letters_in(stated), numbers_in(stated))
