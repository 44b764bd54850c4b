"""Change some values in a test case's JSON file, and keep every other character, so that its diff stays small."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

_BEFORE_KEY = re.compile(r'\s*[{,](\s*)(?=")')
_BEFORE_VALUE = re.compile(r"\s*:\s*")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")


class _JsonMember(NamedTuple):
    """One key of a JSON object, and where its value is in the text."""

    key: str
    lead: str  # the blanks before its key
    start: int  # of its value
    end: int


def with_values(text: str, values: Mapping[str, Any], keys: Collection[str]) -> str:
    """Set `keys` to their `values` in the text of a JSON object that is not empty. New keys follow `values`' order.

    >>> with_values('{"a": 1.50, "c": [3]}', {"a": 1.5, "b": 2, "c": [4]}, ["b", "c"])
    '{"a": 1.50, "b": 2, "c": [4]}'
    """
    order = list(values)
    # A file that escapes its letters goes on doing so.
    is_ascii = text.isascii() and bool(_ESCAPED_LETTER.search(text))
    for key in sorted(keys, key=order.index):
        members = {entry.key: entry for entry in _members(text)}
        first, *_ = members.values()
        # The blanks before a key hold both the file's kind of newline and its indent.
        indent = first.lead.rpartition("\n")[2] if "\n" in first.lead else None
        value = json.dumps(values[key], indent=indent, ensure_ascii=is_ascii).replace("\n", first.lead)
        entry = f"{json.dumps(key)}: {value}"
        comma = f",{first.lead or ' '}"
        earlier = [members[other] for other in order[: order.index(key)] if other in members]
        if key in members:
            text = text[: members[key].start] + value + text[members[key].end :]
        elif earlier:
            text = text[: earlier[-1].end] + comma + entry + text[earlier[-1].end :]
        else:  # It goes before the first key.
            text = text.replace('"', f'{entry}{comma}"', 1)
    return text


def _members(text: str) -> Iterator[_JsonMember]:
    decoder = json.JSONDecoder()
    end = text.index("{")
    while before := _BEFORE_KEY.match(text, end):
        key, end = decoder.raw_decode(text, before.end())
        colon = _BEFORE_VALUE.match(text, end)
        start = colon.end() if colon else end
        _, end = decoder.raw_decode(text, start)
        yield _JsonMember(key, before[1], start, end)
