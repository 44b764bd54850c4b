"""The evidence of a fault, in lines of text: what the scraper gave, what the page says, and where."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from harness.judge.verdicts import FieldResult
from harness.phrases import count
from harness.records.checks import MARKUP


def excerpt(value: Any, longest: int) -> str:
    """Show a value on one line, as JSON, cut to about that length.

    >>> excerpt("A long title", 6), excerpt(45.0, 6)
    ('"A long…"', '45')
    """
    if isinstance(value, str):
        return json.dumps(value[:longest] + "…" * (len(value) > longest), ensure_ascii=False)
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text[:longest] + "…" * (len(text) > longest)


def evidence_lines(field: str, result: FieldResult, *, longest: int = 110, most_lines: int = 5) -> Iterator[str]:
    """Yield what shows that a field is at fault. Of lists, only the lines that differ."""
    check = result.check
    if not check.is_fault:
        return
    where = " in its markup" if check.where == MARKUP else f" at {check.where[:150]}" if check.where else ""
    if isinstance(check.stated, list):
        yield f"{field}: the page has {count(len(check.stated), 'line')}{where}"
    elif check.stated is not None:
        minutes = (
            f" ({check.stated:g} minutes)" if field.endswith("_time") and not isinstance(check.stated, str) else ""
        )
        yield f"{field}: the page says {excerpt(check.quote or check.stated, longest)}{minutes}{where}"
    elif check.suspect:
        yield f"{field}: the value is suspect"
    else:
        yield f"{field}: " + ("tardir did not find it on the page either" if result.loss > 20 else "the page states it")
    lacking = check.lacking or (check.stated if isinstance(check.stated, list) and not result.is_given else ())
    yield from _some("lacks", lacking, longest, most_lines)
    yield from _some("adds", check.extra, longest, most_lines)
    if not (check.lacking or check.extra) and result.state == "value":
        yield f"  the scraper gave {excerpt(result.value, longest)}"
    if check.suspect:
        yield f"  suspect: {check.suspect[:longest]}"


def _some(verb: str, lines: Sequence[str], longest: int, most: int) -> Iterator[str]:
    yield from (f"  {verb} {excerpt(line, longest)}" for line in lines[:most])
    if len(lines) > most:
        yield f"  {verb} {len(lines) - most} more"
