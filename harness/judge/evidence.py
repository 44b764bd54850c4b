"""The evidence of a fault: what the scraper gave, what the page says, and where.

`side_by_side` makes the rows of a table, for the dashboard. `evidence_lines` writes the same rows as text.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, TypedDict

from harness.judge.alignment import closest, step_pieces, steps_within
from harness.judge.fields import field_named
from harness.judge.marking import Marked, differences, marked
from harness.judge.suspects import lines_of
from harness.judge.verdicts import FieldResult
from harness.phrases import count
from harness.records.checks import MARKUP, EvidenceRow
from harness.records.outcomes import CORE, HAS_PARTS, TIMES
from harness.records.stated import LIST_FIELDS

_LONGEST_SELECTOR = 150
_TYPE_NAMES = {str: "a text", int: "a number", float: "a number", list: "a list", dict: "a mapping"}


class MarkedRow(NamedTuple):
    """A row as it is shown: cut around the words that differ, and with those marked."""

    page: Marked
    scraper: Marked
    markup: Marked  # empty unless it differs from both of the others
    remark: str


class Side(TypedDict):
    """The evidence of one kind of fault in one field, for a table."""

    field: str
    title: str  # what the page has, and where
    rows: list[MarkedRow]  # the store gives each back as a list.
    more: int  # rows that are left out
    kind: str
    is_doubtful: bool
    note: str  # what holds for all the rows


def excerpt(value: Any, longest: int) -> str:
    """Show a value on one line, as JSON, cut to about that length.

    >>> excerpt("A long title", 6), excerpt(45.0, 6)
    ('"A long…"', '45')
    """
    if isinstance(value, str):
        return json.dumps(_shortened(value, longest), ensure_ascii=False)
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return _shortened(text, longest)


def _shortened(text: str, longest: int) -> str:
    return text[:longest] + "…" if len(text) > longest else text


def _title(field: str, result: FieldResult, longest: int) -> str:
    """Write the first line of a field's evidence: what the page has, and where."""
    check = result.check
    where = ""
    if check.where == MARKUP:
        where = " in its markup"
    elif check.where:
        where = f" at {check.where[:_LONGEST_SELECTOR]}"
    if isinstance(check.stated, list):
        return f"{field}: the page has {count(len(check.stated), 'line')}{where}"
    if check.stated is not None:
        minutes = "" if isinstance(check.stated, str) or not field.endswith("_time") else f" ({check.stated:g} minutes)"
        return f"{field}: the page says {excerpt(check.quote or check.stated, longest)}{minutes}{where}"
    if check.suspect:
        return f"{field}: the value looks wrong in itself"
    return f"{field}: " + ("tardir did not find it on the page either" if field in CORE else "the page states it")


def side_by_side(field: str, result: FieldResult, *, longest: int, most_rows: int) -> Iterator[Side]:
    """Set the page's lines, or its value, beside the scraper's: once for each kind of fault, the named one first."""
    check = result.check
    for kind, found in _rows_by_kind(result).items():
        rows = [
            _with_remark(field, kind, _with_page_line(field, kind, row, result), result) for row in found[:most_rows]
        ]
        shown = [_marked_row(field, kind, row, result, longest) for row in rows]
        notes = [_note_on_markup(rows)]
        has_marked_words = any(len(row.scraper) > 1 for row in shown)
        if check.suspect and kind == check.kind and not has_marked_words:
            notes.insert(0, f"What stands out: {check.suspect[:longest]}.")
        yield {
            "field": field,
            "kind": kind,
            "is_doubtful": kind in check.doubtful_kinds and not check.is_confirmed,
            "title": _title(field, result, longest),
            "rows": shown,
            "more": len(found) - len(rows),
            "note": " ".join(filter(None, notes)),
        }


def _rows_by_kind(result: FieldResult) -> dict[str, list[EvidenceRow]]:
    """Give the lines in which a field differs from its page, without those whose fault the team has accepted."""
    check = result.check
    kinds = (result.accepted or check).kinds
    found: dict[str, list[EvidenceRow]] = {kind: [] for kind in kinds}
    # A suspect value stands in for the lesser kinds that it explains, so their rows are its own.
    for row, kind in zip_longest(check.rows, check.row_kinds):
        found[kind if kind in kinds else next(iter(kinds))].append(EvidenceRow(*row))
    if not check.rows:
        found[check.kind] = _plain_rows(result)
    if check.kind == "placeholder" and check.is_total_loss:  # What it gave says more than what it lacks.
        found[check.kind].sort(key=lambda row: not row.scraper)
    return {kind: found[kind] for kind in check.kinds if found[kind] or kind == check.kind}


def _plain_rows(result: FieldResult) -> list[EvidenceRow]:
    """Make the rows of a check that has none of its own."""
    check = result.check
    lacking = check.lacking
    if not lacking and not result.is_given and isinstance(check.stated, list):
        lacking = check.stated
    rows = [EvidenceRow(text, "") for text in lacking] + [EvidenceRow("", text) for text in check.extra]
    if rows:
        return rows
    if not result.is_given:
        return [EvidenceRow(check.quote, "")] if check.quote else []
    value = result.value if isinstance(result.value, str) else json.dumps(result.value, ensure_ascii=False)
    return [EvidenceRow(check.quote, value)]


def _with_page_line(field: str, kind: str, row: EvidenceRow, result: FieldResult) -> EvidenceRow:
    """Find the page's own version of a glued, misplaced or doubled line, and put it into the row.

    The check finds those three kinds without pairing the line with its own version.
    """
    stated = result.check.stated
    if kind not in ("glued words", "steps out of order", "doubled") or not isinstance(stated, list):
        return row
    page = closest(row.scraper, stated, step_pieces)
    given = lines_of(result.value)
    if kind == "doubled":
        row = row._replace(remark="the scraper gives this line more often than the page does")
        held = steps_within(row.scraper, stated)
        if len(held) > 1 and field == "instructions":
            page = held[0]
            row = row._replace(remark=f"this line also holds {count(len(held) - 1, 'other step')} of the list")
    elif kind == "steps out of order":
        if not page or row.scraper not in given:
            return row
        place = f"step {stated.index(page) + 1} on the page, but step {given.index(row.scraper) + 1} of the scraper's"
        row = row._replace(remark=place)
    elif field == "instructions":  # Words are often glued where several steps were joined.
        joined = " ".join(steps_within(row.scraper, stated))
        if len(joined) > len(page):
            page = joined
    if not page or page == row.page:
        return row
    markup = row.markup if row.markup == row.scraper else None  # Any other is that of the former partner.
    return row._replace(page=page, markup=markup)


def _with_remark(field: str, kind: str, row: EvidenceRow, result: FieldResult) -> EvidenceRow:
    """Add a remark to a single value whose fault cannot be seen by reading it."""
    value, stated = result.value, result.check.stated
    if kind == "wrong type" and (types := field_named(field).types):
        given, due = (_TYPE_NAMES.get(each, f"a {each.__name__}") for each in (type(value), types[0]))
        if isinstance(stated, int | float):
            due = f"the number {stated:g}"
        return row._replace(remark=f"this is {given}, and a program that calls {field}() expects {due}")
    if kind == "relative address":
        return row._replace(remark='it should begin with "https://" and a domain, which a browser adds by itself')
    if field in TIMES and isinstance(value, int | float) and isinstance(stated, int | float) and value:
        return row._replace(remark=f"{value} minutes, where the page says {stated:g}")
    return row


def _marked_row(field: str, kind: str, row: EvidenceRow, result: FieldResult, longest: int) -> MarkedRow:
    """Mark the words in which the scraper and the markup differ from the page, and shorten each text around them."""
    is_comparable = field not in TIMES and kind not in ("wrong type", "steps out of order", "one lump")
    # A label around the page's value, as in "Author: Ann", is no difference.
    stated = result.check.stated
    value = stated if isinstance(stated, str) and stated in row.page else row.page
    if field == "yields":
        value = value.rpartition(": ")[2]
    at = row.page.index(value)
    found = []
    if is_comparable and value and row.scraper:
        found = differences(value, row.scraper, spacing_only=kind == "glued words")
    page = marked(row.page, [(at + start, at + end) for (start, end), _ in found], longest)
    scraper = marked(row.scraper, [span for _, span in found], longest)
    if not row.markup or row.markup in (row.page, row.scraper):
        return MarkedRow(page, scraper, [], row.remark)
    found = differences(row.page, row.markup) if is_comparable and row.page else []
    return MarkedRow(page, scraper, marked(row.markup, [span for _, span in found], longest), row.remark)


def _note_on_markup(rows: Sequence[EvidenceRow]) -> str:
    """Say with which side the markup agrees, if that is the same in every row."""
    if rows and all(row.markup == row.scraper for row in rows):
        is_lacking = not any(row.scraper for row in rows)
        return "The site's markup lacks this too." if is_lacking else "The site's markup says the same as the scraper."
    if rows and all(row.markup == row.page for row in rows):
        return "The site's markup agrees with the page."
    return ""


def evidence_lines(field: str, result: FieldResult, *, longest: int = 110, most_lines: int = 5) -> Iterator[str]:
    """Yield what shows that a field is at fault. Of lists, only the lines that differ. ⟦Brackets⟧ mark the words."""
    if not result.check.is_fault:
        return
    yield _title(field, result, longest)
    is_list = field in LIST_FIELDS or field in HAS_PARTS
    for side in side_by_side(field, result, longest=longest, most_rows=most_lines):
        if side["kind"] != result.check.kind:
            yield f"  Also {side['kind']}{' (worth a look: may be no fault)' if side['is_doubtful'] else ''}:"
        for row in side["rows"]:
            yield from _row_lines(row, is_list=is_list)
        if side["more"]:
            yield f"  and {side['more']} more"
        if side["note"]:
            yield f"  {side['note']}"


def _bracketed(parts: Marked) -> str:
    text = "".join(f"⟦{part}⟧" if at % 2 and part else part for at, part in enumerate(parts))
    return json.dumps(text, ensure_ascii=False)


def _row_lines(row: MarkedRow, *, is_list: bool) -> Iterator[str]:
    """Write one row as text: both sides one above the other, or only the side that has something to show."""
    page, scraper, markup = map(_bracketed, row[:3])
    remark = f" ({row.remark})" if row.remark else ""
    if any(row.page) and any(row.scraper) and (is_list or len(row.page) > 1):
        yield from (f"  the page has {page}", f"   the scraper {scraper}{remark}")
    elif is_list:
        yield f"  lacks {page}{remark}" if any(row.page) else f"  adds {scraper}{remark}"
    elif any(row.scraper):
        yield f"  the scraper gave {scraper}{remark}"
    if row.markup:
        yield f"    the markup {markup}"
