"""What the team has said of failures in `known-issues.toml`: known issues, which wait, and accepted faults.

A known issue *covers* the failures that its field had when the entry was first seen. A failure that is new, or has got
worse, goes back on the to-do list.
"""

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple, get_args

from harness.judge.causes import is_fault, owner_of
from harness.judge.owners import Owner
from harness.judge.scoring import Detail
from harness.records.checks import Severity
from harness.records.observations import Acceptance, KnownIssue
from harness.records.parsing import BUILDING
from harness.trends.status import HostStatus, crashes

_SITE_TROUBLE = ("moved", "no-recipes", "down")
_SEVERITIES = get_args(Severity)
# A failure has got worse if it is on this much more of the pages.
_WORSE_BY = 20  # percent


class Failure(NamedTuple):
    """One way in which a field fails, named so that it outlasts a change of line numbers."""

    name: str
    severity: Severity = "total"
    percent: int = 100  # of the pages

    def __str__(self) -> str:
        return f"{self.name}|{self.severity}|{self.percent}"

    def beside(self, covered: Iterable[str]) -> str:
        """Say why it is not one of the failures that the store has for a known issue. Give a blank if it is."""
        for name, severity, percent in (text.rsplit("|", 2) for text in covered):
            if name == self.name:
                is_graver = _SEVERITIES.index(self.severity) > _SEVERITIES.index(severity)
                is_worse = is_graver or self.percent >= int(percent) + _WORSE_BY
                return "the failure has got worse since its known issue was noted" if is_worse else ""
        return "the failure is not the one that its known issue covers"


class Mending(NamedTuple):
    """A site's fault, about which a letter was sent, and which its newest pages no longer have."""

    issue: KnownIssue
    captured: date  # the newest of those pages
    pages: int


def owner_of_trouble(status: HostStatus) -> Owner:
    """Say whose work a host is that has moved, is down or has no recipes. The library must follow a move."""
    return "library" if status.condition == "moved" or crashes(status) else "site"


def fields_in(stored_failures: Iterable[str]) -> set[str]:
    """Give the fields of the failures that a known issue covers. Trouble with the whole site has no field.

    >>> fields_in(["yields differs wrong number|major|100", "down |total|100"])
    {'yields'}
    """
    return {failure.partition(" ")[0] for failure in stored_failures} - set(_SITE_TROUBLE)


def failures_of(
    status: HostStatus, detail: Detail | None, whose: Owner | None = None, *, slips_too: bool = False
) -> dict[str, list[Failure]]:
    """Give each field's failures: those of one owner, or all."""
    if status.condition in _SITE_TROUBLE:
        is_wanted = whose in (None, owner_of_trouble(status))
        return {BUILDING: [Failure(f"{status.condition} {status.moved_to}")]} if is_wanted else {}
    alike = defaultdict(list)
    causes = detail["causes"] if detail and status.condition == "scored" else ()
    for cause in causes:
        counts = is_fault(cause) or (slips_too and cause["loss"] > 0)
        if counts and whose in (None, owner_of(cause)):
            for field in cause["fields"]:
                alike[field, f"{field} {cause['kind']} {cause['what']}"].append(cause)
    failures = defaultdict(list)
    for (field, name), causes in alike.items():
        severity = max((cause["severities"].get(field, "major") for cause in causes), key=_SEVERITIES.index)
        pages = sum(len(cause["pages"]) for cause in causes)
        failures[field].append(Failure(name, severity, 100 * pages // status.pages))
    return dict(failures)


class KnownIssues(NamedTuple):
    """The known issues, and the failures that each covered when it was first seen."""

    entries: Sequence[KnownIssue] = ()
    covered: Mapping[str, Collection[str]] = {}
    today: date = date.min

    def of(self, host: str) -> list[KnownIssue]:
        """Give a host's entries."""
        return [issue for issue in self.entries if issue.host == host]

    def about(self, host: str, field: str, whose: Owner) -> list[KnownIssue]:
        """Give the entries about one owner's faults in a field. A letter to the site excuses none of the library's."""
        return [each for each in self.of(host) if each.field in (None, field) and (whose == "site" or not each.sent)]

    def holds(self, host: str, fields: Iterable[str]) -> bool:
        """Tell whether an entry that has not expired is about the library's faults in one of `fields`."""
        return any(issue.expires >= self.today for field in fields for issue in self.about(host, field, "library"))

    def excuse(
        self, host: str, field: str, whose: Owner, failures: Collection[Failure]
    ) -> tuple[KnownIssue | None, str]:
        """Give the entry that covers a field's failures, or else why the entry about that field does not."""
        about = self.about(host, field, whose)
        why = f"its known issue expired on {about[0].expires}" if about else ""
        for issue in about:
            if issue.expires < self.today:
                continue
            objections = [failure.beside(self.covered.get(issue.id, ())) for failure in failures]
            if not any(objections):
                return issue, ""
            # Of several, the last in the alphabet is shown, which prefers a new failure to one that has got worse.
            why = sorted(objections)[-1]
        return None, why


def unused_entries(
    entries: Iterable[KnownIssue | Acceptance], present: Mapping[str, Collection[object]], supported: Collection[str]
) -> Iterator[str]:
    """Say which entries match nothing, given what each checked host has: failing fields, or accepted (field, kind)."""
    for entry in entries:
        found = present.get(entry.host, ())
        if isinstance(entry, Acceptance):
            name, is_used = f"[[accept]] for {entry.host} {entry.field} ({entry.kind})", entry.fault in found
        else:
            name = f"known issue for {' '.join(filter(None, [entry.host, entry.field]))}"
            is_used = any(entry.field in (None, field) for field in found)
        if entry.host not in supported:
            near = difflib.get_close_matches(entry.host, supported, 1, 0.7)
            yield f"The {name} names no supported host." + "".join(f" Did you mean {host}?" for host in near)
        elif entry.host not in present:
            yield f"The {name} matches nothing: that host has not been checked."
        elif not is_used and isinstance(entry, KnownIssue) and entry.sent:
            yield f"The {name} says that a letter was sent, and matches no present fault of the site's own."
        elif not is_used:
            yield f"The {name} matches no present failure."
