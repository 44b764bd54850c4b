"""The file of known issues, which moves failures that have been looked at down the to-do list."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from harness.addresses import host_of, typed_host
from harness.dates import typed_date
from harness.errors import UsageError
from harness.records.observations import KnownIssue
from harness.records.outcomes import DECIDING

DEFAULT_FILE = Path("known-issues.toml")
MAX_SIZE = 2**20
_FIELDS = sorted(DECIDING | {"cook_time", "prep_time"})
_OTHER_SPELLINGS = {"expiry": "expires", "expire": "expires", "until": "expires", "url": "link"}
_HEADER = re.compile(r"\s*\[")


def read_known_issues(path: Path | None) -> list[KnownIssue]:
    """Read the named file, or else the default one if it is there. A mistake is raised with its line."""
    if path is None and not DEFAULT_FILE.exists():
        return []
    path = path or DEFAULT_FILE
    text = _text_of(path)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        where = str(error).replace("at end of document", f"at line {len(text.splitlines())}")
        raise UsageError(f'{path} is not TOML: {where}. Text goes in straight quotes, like "this".') from None
    lines = text.split("\n")
    issues = []
    for name, entries in document.items():
        named = re.compile(rf"\s*\[*\s*[\"']?{re.escape(name)}[\"']?\s*[]=.]")
        starts = [number for number, line in enumerate(lines) if named.match(line)] or [0]
        for n, entry in enumerate(entries if isinstance(entries, list) else [entries]):
            start = starts[min(n, len(starts) - 1)]
            try:
                if not re.fullmatch(r"(known[-_ ]?)?issues?|known", name, re.I) or not isinstance(entry, dict):
                    raise _EntryError(name, f"{name!r} is not understood; each entry starts with [[issue]]")
                issues.append(_issue(entry))
            except _EntryError as error:
                raise UsageError(f"{path}, line {_line_of(error.args[0], lines, start)}: {error.args[1]}") from None
    return issues


class _EntryError(Exception):
    """The key, and what is wrong with it."""


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SIZE + 1)
        if len(content) > MAX_SIZE:
            raise UsageError(f"{path} is larger than the limit of 1 MiB")
        return re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content))).replace("\xa0", " ")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def _line_of(key: str, lines: list[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        if _HEADER.match(lines[number]):
            break
        if key and lines[number].partition("=")[0].strip(" \t\"'") == key:
            return number + 1
    return start + 1


def _issue(entry: dict[str, Any]) -> KnownIssue:
    values: dict[str, Any] = {}
    for key, value in entry.items():
        name = _OTHER_SPELLINGS.get(key.strip().lower(), key.strip().lower())
        if name not in _READERS or name in values:
            raise _EntryError(key, f"{key!r} is unknown or given twice; the keys are {', '.join(_READERS)}")
        if not isinstance(value, str | date):
            raise _EntryError(key, f"{key} must be one piece of text or a date, not {value!r}")
        try:
            if text := (value.date().isoformat() if isinstance(value, datetime) else str(value).strip()):
                values[name] = _READERS[name](text)
        except ValueError as error:
            raise _EntryError(key, str(error)) from None
    if lacking := [name for name in ("host", "reason", "expires") if name not in values]:
        raise _EntryError("", f"this entry has no {' and no '.join(lacking)}")
    return KnownIssue(**values)


def _host(text: str) -> str:
    if not (host := typed_host(text)):
        raise ValueError(f"{text!r} is not a host")
    return host


def _field(text: str) -> str:
    if (field := re.sub(r"[\s-]+", "_", text.lower()).removesuffix("()")) not in _FIELDS:
        near = difflib.get_close_matches(field, _FIELDS, 1) or _FIELDS
        raise ValueError(f"{text!r} is no field that lowers a score; try {', '.join(near)}")
    return field


def _link(text: str) -> str:
    link = text if "://" in text else f"https://{text}"
    if not (link.lower().startswith(("https://", "http://")) and "." in host_of(link)) or re.search(r"\s", link):
        raise ValueError(f"{text!r} is not a web address")
    return link


_READERS: dict[str, Callable[[str], object]] = {
    "host": _host,
    "field": _field,
    "reason": lambda text: " ".join(text.split()),
    "link": _link,
    "expires": typed_date,
}
