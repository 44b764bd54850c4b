"""Showing a value before and after a change, in the text of a pull request."""

import difflib
import json
import os
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from harness.judge.suspects import lines_of
from harness.judge.verdicts import FieldResult
from harness.report.wording import printable

# The text is published, so it shows only a part of a page.
_MOST_LINES = 12
_LONGEST_LINE = 160
_CONTEXT = 40  # characters before the first that differs


def _shown(result: FieldResult) -> list[str]:
    """Give a value in lines that can be compared."""
    value: Any = result.value
    if result.state != "value":
        return [{"crash": "(crashes)", "n/a": "(declared not provided)"}.get(result.state, "(nothing)")]
    if isinstance(value, dict):
        return [f"{key}: {item}" for key, item in value.items()]
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return [json.dumps(item, ensure_ascii=False) for item in value]
    return lines_of(value) or [str(value)]


def _excerpt(line: str, differs_at: int) -> str:
    """Cut a long line so that its first difference is in view."""
    start = differs_at - _CONTEXT if differs_at > _LONGEST_LINE - _CONTEXT else 0
    end = start + _LONGEST_LINE
    before = "…" if start else ""
    after = "…" if len(line) > end else ""
    return printable(before + line[start:end] + after)


def difference_of(old: FieldResult | None, new: FieldResult) -> Iterator[str]:
    """Yield a short diff of two values: "-" and "+" lines, and then a count of the lines that are not shown."""
    was = _shown(old) if old else []
    now = _shown(new)
    if old and was == now:  # They differ in their type, or in blanks.
        was, now = [repr(old.value)], [repr(new.value)]
    # The old lines get half of the room at most, and the new ones the rest.
    room = {"-": _MOST_LINES // 2, "+": _MOST_LINES - min(len(was), _MOST_LINES // 2)}
    hidden = same = 0
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind == "equal":
            same += end - start
            continue
        removed, added = was[start:end], now[new_start:new_end]
        differs_at = [len(os.path.commonprefix(pair)) for pair in zip(removed, added, strict=False)]  # noqa: RUF071
        for sign, lines in (("-", removed), ("+", added)):
            shown = lines[: room[sign]]
            room[sign] -= len(shown)
            hidden += len(lines) - len(shown)
            for line, at in zip(shown, chain(differs_at, repeat(0)), strict=False):
                yield f"{sign} {_excerpt(line, at)}"
    counts = [f"{number} {words}" for number, words in ((hidden, "more changed"), (same, "the same")) if number]
    if counts:
        yield f"  (lines: {', '.join(counts)})"


def fenced(lines: list[str]) -> str:
    """Make a block of code. No line of it can end the block, since each begins with a sign or a bracket."""
    return "\n".join(["```diff", *lines, "```"])
