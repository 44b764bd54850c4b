"""The evidence of a fault, in lines of text: what the scraper gave, what the page says, and where."""

import json
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, TypedDict

from harness.judge.verdicts import FieldResult
from harness.phrases import count
from harness.records.checks import MARKUP, Row
from harness.records.outcomes import CORE, HAS_PARTS
from harness.records.stated import PROPERTY_OF


class Side(TypedDict):
    """The evidence of one field, for a table."""

    field: str
    title: str  # what the page has, and where
    rows: list[Row]  # the store gives each back as a list
    more: int  # rows that are left out


def excerpt(value: Any, longest: int) -> str:
    """Show a value on one line, as JSON, cut to about that length.

    >>> excerpt("A long title", 6), excerpt(45.0, 6)
    ('"A long…"', '45')
    """
    if isinstance(value, str):
        return json.dumps(value[:longest] + "…" * (len(value) > longest), ensure_ascii=False)
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text[:longest] + "…" * (len(text) > longest)


def _title(field: str, result: FieldResult, longest: int) -> str:
    check = result.check
    where = " in its markup" if check.where == MARKUP else f" at {check.where[:150]}" if check.where else ""
    if isinstance(check.stated, list):
        return f"{field}: the page has {count(len(check.stated), 'line')}{where}"
    if check.stated is not None:
        minutes = "" if isinstance(check.stated, str) or not field.endswith("_time") else f" ({check.stated:g} minutes)"
        return f"{field}: the page says {excerpt(check.quote or check.stated, longest)}{minutes}{where}"
    if check.suspect:
        return f"{field}: the value is suspect"
    return f"{field}: " + ("tardir did not find it on the page either" if field in CORE else "the page states it")


def side_by_side(field: str, result: FieldResult, *, longest: int, most_rows: int) -> Side:
    """Set the page's lines, or its value, beside the scraper's."""
    check, rows = result.check, _rows_of(result)
    if not rows and (result.is_given or check.quote):
        value = (
            "" if not result.is_given else result.value if isinstance(result.value, str) else json.dumps(result.value)
        )
        rows = [Row(check.quote, value, remark=check.suspect[:longest])]
    shown = [shortened(row, longest) for row in rows[:most_rows]]
    return {"field": field, "title": _title(field, result, longest), "rows": shown, "more": len(rows) - len(shown)}


def evidence_lines(field: str, result: FieldResult, *, longest: int = 110, most_lines: int = 5) -> Iterator[str]:
    """Yield what shows that a field is at fault. Of lists, only the lines that differ."""
    check = result.check
    if not check.is_fault:
        return
    yield _title(field, result, longest)
    rows = _rows_of(result)
    for row in rows[:most_lines]:
        yield from _row_lines(shortened(row, longest), is_list=field in PROPERTY_OF or field in HAS_PARTS)
    if len(rows) > most_lines:
        yield f"  and {len(rows) - most_lines} more"
    if not rows and result.state == "value":
        yield f"  the scraper gave {excerpt(result.value, longest)}"
    if check.suspect:
        yield f"  suspect: {check.suspect[:longest]}"


def _rows_of(result: FieldResult) -> list[Row]:
    """Give the lines in which a field differs from its page. A single value has one if the markup differs too."""
    check = result.check
    lacking = check.lacking or (check.stated if isinstance(check.stated, list) and not result.is_given else ())
    rows = [Row(*row) for row in check.rows]
    if check.kind == "placeholder" and check.is_total_loss and rows:  # What it gave says more than what it lacks.
        rows.sort(key=lambda row: not row.scraper)
    return rows or [*(Row(text, "") for text in lacking), *(Row("", text) for text in check.extra)]


def shortened(row: Row, longest: int) -> Row:
    """Cut a row's texts to about that length, around the place where the page's and the scraper's part.

    >>> shortened(Row("Boil it, then add the oil", "Boil it, then add theoil"), 10)[:2]
    ('…d the oil', '…d theoil')
    """
    same = len(list(takewhile(bool, map(str.__eq__, row.page.lower(), row.scraper.lower()))))
    start = same - longest // 2 if same > 0.8 * longest else 0

    def cut(text: str) -> str:
        at = start if len(text) > start else 0
        return "…" * bool(at) + text[at : at + longest] + "…" * (len(text) > at + longest)

    return Row(cut(row.page), cut(row.scraper), row.markup and cut(row.markup), row.remark)


def _row_lines(row: Row, *, is_list: bool) -> Iterator[str]:
    page, scraper, markup = (json.dumps(text, ensure_ascii=False) for text in row[:3])
    remarks = [row.remark] * bool(row.remark) + ["as in the markup"] * (row.markup == row.scraper)
    remark = f" ({'; '.join(remarks)})" if remarks else ""
    if not is_list:
        yield f"  the scraper gave {scraper if row.scraper else 'nothing'}{remark}"
    elif row.page and row.scraper:
        yield from (f"  the page has {page}", f"   the scraper {scraper}{remark}")
    else:
        yield f"  lacks {page}{remark}" if row.page else f"  adds {scraper}{remark}"
    if row.markup and row.markup not in (row.page, row.scraper):
        yield f"    the markup {markup}"
