"""The file of known issues, which moves failures down the to-do list, or says that they are none."""

import difflib
import re
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from harness.addresses import host_of, typed_host
from harness.dates import typed_date
from harness.errors import UsageError
from harness.phrases import did_you_mean
from harness.records.observations import Acceptance, KnownIssue
from harness.records.outcomes import DECIDING, OPTIONAL, typed_field
from harness.steps.toml_file import TomlFile

DEFAULT_FILE = Path("known-issues.toml")
_FIELDS = sorted({*DECIDING, *OPTIONAL})
_ISSUE_TABLE = re.compile(r"(known[-_ ]?)?issues?|known", re.IGNORECASE)
_ACCEPT_TABLE = re.compile(r"accept(s|ed)?", re.IGNORECASE)
_OTHER_SPELLINGS = {"expiry": "expires", "expire": "expires", "until": "expires", "url": "link"}


def read_known_issues(path: Path | None) -> tuple[list[KnownIssue], list[Acceptance]]:
    """Read the named file, or else the default one if it is there. A mistake is raised with its line."""
    if path is None and not DEFAULT_FILE.exists():
        return [], []
    file = TomlFile(path or DEFAULT_FILE)
    issues, accepted = [], []
    for name, value in file.content.items():
        entries = value if isinstance(value, list) else [value]  # [[issue]] gives a list, and [issue] one table.
        starts = file.lines_naming(name) or [1]
        for n, entry in enumerate(entries):
            try:
                if isinstance(entry, dict) and _ISSUE_TABLE.fullmatch(name):
                    issues.append(KnownIssue(**_values(entry, KnownIssue)))
                elif isinstance(entry, dict) and _ACCEPT_TABLE.fullmatch(name):
                    accepted.append(Acceptance(**_values(entry, Acceptance)))
                else:
                    raise _EntryError("", f"{name!r} is not understood; each entry starts with [[issue]] or [[accept]]")
            except _EntryError as error:
                key, problem = error.args
                start = starts[min(n, len(starts) - 1)]
                line = file.line_of_key(key, start) if key else start
                raise UsageError(f"{file.place(line)}: {problem}") from None
    return issues, accepted


class _EntryError(Exception):
    """A mistake in an entry. Its arguments are the key, which is empty for the whole entry, and what is wrong."""


def _values(entry: dict[str, Any], record: type[KnownIssue | Acceptance]) -> dict[str, Any]:
    """Read an entry's keys as the fields of that record. Raise _EntryError for a mistake."""
    keys = record._fields
    values: dict[str, Any] = {}
    for key, value in entry.items():
        typed = key.strip().lower()
        name = _OTHER_SPELLINGS.get(typed, typed)
        if name in _READERS and name not in keys:
            raise _EntryError(key, f"{key!r} is only for an {'[[issue]]' if record is Acceptance else '[[accept]]'}")
        if name not in keys:
            hint = did_you_mean(name, keys) or f" The keys are {', '.join(keys)}."
            raise _EntryError(key, f"{key!r} is unknown.{hint}")
        if name in values:
            raise _EntryError(key, f"{key!r} is given twice")
        if not isinstance(value, str | date):
            raise _EntryError(key, f"{key} must be one piece of text or a date, not {value!r}")
        text = value.date().isoformat() if isinstance(value, datetime) else str(value).strip()
        try:
            if text:
                values[name] = _READERS[name](text)
        except ValueError as error:
            raise _EntryError(key, str(error)) from None
    if lacking := [name for name in keys if name not in values and name not in record._field_defaults]:
        raise _EntryError("", f"this entry has no {' and no '.join(lacking)}")
    return values


def _host(text: str) -> str:
    host = typed_host(text)
    if not host:
        raise ValueError(f"{text!r} is not a host")
    return host


def _field(text: str) -> str:
    field = typed_field(text)
    if field not in _FIELDS:
        near = difflib.get_close_matches(field, _FIELDS, 1) or _FIELDS
        raise ValueError(f"{text!r} is no field; try {', '.join(near)}")
    return field


def _link(text: str) -> str:
    link = text if "://" in text else f"https://{text}"
    is_web = link.lower().startswith(("https://", "http://")) and "." in host_of(link)
    if not is_web or re.search(r"\s", link):
        raise ValueError(f"{text!r} is not a web address")
    return link


# For each key, what turns its text into a value, or raises ValueError.
_READERS: dict[str, Callable[[str], object]] = {
    "host": _host,
    "field": _field,
    "kind": lambda text: " ".join(re.split(r"[\s_-]+", text.lower())),
    "reason": lambda text: " ".join(text.split()),
    "link": _link,
    "expires": typed_date,
    "sent": typed_date,
}
