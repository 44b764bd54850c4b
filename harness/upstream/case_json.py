"""Changing some values of a test case's JSON file, and no other character of it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

_BEFORE_KEY, _BEFORE_VALUE = re.compile(r'\s*[{,](\s*)(?=")'), re.compile(r"\s*:\s*")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")


class _JsonMember(NamedTuple):
    key: str
    lead: str  # the blanks before its key
    start: int  # of its value
    end: int


def with_values(text: str, values: Mapping[str, Any], keys: Collection[str]) -> str:
    """Give these keys their values in the text of an object that has some. A new key goes where `values` has it.

    >>> with_values('{"a": 1.50, "c": [3]}', {"a": 1.5, "b": 2, "c": [4]}, ["b", "c"])
    '{"a": 1.50, "b": 2, "c": [4]}'
    """
    order = list(values)
    is_ascii = text.isascii() and bool(_ESCAPED_LETTER.search(text))
    for key in sorted(keys, key=order.index):
        entries = {entry.key: entry for entry in _entries(text)}
        first, *_ = entries.values()
        # The blanks before a key hold both the file's kind of newline and its indent.
        indent = first.lead.rpartition("\n")[2] if "\n" in first.lead else None
        value = json.dumps(values[key], indent=indent, ensure_ascii=is_ascii).replace("\n", first.lead)
        entry, comma = f"{json.dumps(key)}: {value}", f",{first.lead or ' '}"
        if key in entries:
            text = text[: entries[key].start] + value + text[entries[key].end :]
        elif earlier := [entries[other] for other in order[: order.index(key)] if other in entries]:
            text = text[: earlier[-1].end] + comma + entry + text[earlier[-1].end :]
        else:
            text = text.replace('"', f'{entry}{comma}"', 1)
    return text


def _entries(text: str) -> Iterator[_JsonMember]:
    decoder, end = json.JSONDecoder(), text.index("{")
    while before := _BEFORE_KEY.match(text, end):
        key, end = decoder.raw_decode(text, before.end())
        colon = _BEFORE_VALUE.match(text, end)
        start = colon.end() if colon else end
        _, end = decoder.raw_decode(text, start)
        yield _JsonMember(key, before[1], start, end)
