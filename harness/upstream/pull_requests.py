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
_MOST_LINES, _LONGEST_LINE = 12, 160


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
    start = differs_at - 40 if differs_at > _LONGEST_LINE - 40 else 0
    before, after = "…" if start else "", "…" if len(line) > start + _LONGEST_LINE else ""
    return printable(before + line[start : start + _LONGEST_LINE] + after)


def difference_of(old: FieldResult | None, new: FieldResult) -> Iterator[str]:
    """Yield the lines that go and those that come, with a count of those that stay. Each side gets half the room."""
    was, now = _shown(old) if old else [], _shown(new)
    if old and was == now:  # They differ in their type, or in blanks.
        was, now = [repr(old.value)], [repr(new.value)]
    room, hidden, same = {"-": _MOST_LINES // 2, "+": _MOST_LINES - min(len(was), _MOST_LINES // 2)}, 0, 0
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind == "equal":
            same += end - start
            continue
        pairs = zip(was[start:end], now[new_start:new_end], strict=False)
        alike = [len(os.path.commonprefix(pair)) for pair in pairs]  # noqa: RUF071
        for sign, lines in (("-", was[start:end]), ("+", now[new_start:new_end])):
            shown = lines[: room[sign]]
            room[sign], hidden = room[sign] - len(shown), hidden + len(lines) - len(shown)
            yield from (
                f"{sign} {_excerpt(line, at)}" for line, at in zip(shown, chain(alike, repeat(0)), strict=False)
            )
    if rest := [f"{number} {words}" for number, words in ((hidden, "more changed"), (same, "the same")) if number]:
        yield f"  (lines: {', '.join(rest)})"


def fenced(lines: list[str]) -> str:
    """Make a block of code. No line of it can end the block, since each begins with a sign or a bracket."""
    return "\n".join(["```diff", *lines, "```"])
