"""`diff.md`, fit for a pull request."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from harness.judge.comparison import FieldChange, HostComparison, Reading
from harness.judge.costs import growth
from harness.phrases import count, some_of
from harness.report import wording
from harness.report.tables import MADE_UP
from harness.report.wording import code

# GitHub refuses a comment of more than 65,536 characters.
_ROOM = 60_000
_HOSTS_IN_TABLE = 150
_EXCERPT = 90
_ORDER = {"worse": 0, "better": 1, "changed": 2}


@dataclass(frozen=True)
class Diff:
    old: str
    new: str
    hosts: Sequence[HostComparison]
    unreached: int  # hosts whose code is the same on both sides
    without_pages: Sequence[str]
    made_up: bool

    @property
    def regressions(self) -> list[HostComparison]:
        return [host for host in self.hosts if host.is_regression]

    @property
    def differing(self) -> list[HostComparison]:
        found = (host for host in self.hosts if host.changes or host.is_regression or host.support != "both")
        return sorted(found, key=lambda host: (not host.is_regression, not host.has("better"), host.host))

    @property
    def verdict(self) -> str:
        if self.regressions:
            return f"Regression on {count(len(self.regressions), 'host')}."
        if self.without_pages and not self.hosts:
            return "Nothing could be compared."
        return (
            f"No regression. Changes on {count(len(self.differing), 'host')}." if self.differing else "No differences."
        )

    @property
    def scope(self) -> str:
        compared = [host for host in self.hosts if host.pairs]
        scope = f"Compared {count(sum(len(host.pairs) for host in compared))} of {count(len(compared), 'host')}."
        if self.unreached:
            scope += f" The change cannot reach the other {count(self.unreached, 'host')}."
        if self.without_pages:
            scope += f" Not compared, for want of pages: {some_of(self.without_pages)}."
        return scope


def what_changed(host: HostComparison) -> str:
    parts = {"added": ["newly supported"], "dropped": ["no longer supported"], "both": []}[host.support]
    for direction in _ORDER:
        if fields := list(dict.fromkeys(change.field for change in host.changes if change.direction == direction)):
            parts.append(f"{direction}: {some_of(fields, 6)}")
    return "; ".join([*parts, *map(str, host.growth)])


def costs_line(diff: Diff) -> str:
    pairs = [pair for host in diff.hosts for pair in host.costs]
    if not pairs:
        return ""
    times = " → ".join(wording.milliseconds(sum(pair[side].time for pair in pairs) / len(pairs)) for side in (0, 1))
    peaks = " → ".join(wording.megabytes(max(pair[side].memory for pair in pairs)) for side in (0, 1))
    moved = [*map(str, growth(pairs)), *(f"less {less.resource}" for less in growth([pair[::-1] for pair in pairs]))]
    return f"CPU time a page: {times}. Peak memory: {peaks}. Overall: {', '.join(moved) or 'within noise'}."


def markdown(diff: Diff) -> str:
    lines = [f"## tardir: {code(diff.old)} → {code(diff.new)}", "", *([MADE_UP, ""] * diff.made_up)]
    lines += [f"**{diff.verdict}** {diff.scope}", "", costs_line(diff), ""]
    if hosts := diff.differing:
        lines += ["| Host | Score | Success / partial / error | What |", "|---|---|---|---|"]
        lines += map(_table_line, hosts[:_HOSTS_IN_TABLE])
    text = "\n".join(lines) + "\n"
    detailed = [host for host in hosts if host.changes]
    for shown, host in enumerate(detailed):
        section = "\n".join(_section(host)) + "\n"
        if len(text) + len(section) > _ROOM:
            return f"{text}\nThere is no room for {count(len(detailed) - shown, 'more host')}; `--host` shows any.\n"
        text += section
    return text


def _table_line(host: HostComparison) -> str:
    scores = " → ".join(wording.score(host.score(side)) for side in (0, 1))
    outcomes = " → ".join(
        "/".join(str(sum(v.outcome == outcome for v in side)) for outcome in ("success", "partial", "error"))
        for side in (host.old.values(), host.new.values())
    )
    return f"| {'❌ ' * host.is_regression}{code(host.host)} | {scores} | {outcomes} | {what_changed(host)} |"


def _section(host: HostComparison) -> Iterator[str]:
    yield from ("", f"### {code(host.host)}", "")

    def kind(change: FieldChange) -> tuple[int, str]:
        return _ORDER[change.direction], change.field

    for _, group in groupby(sorted(host.changes, key=kind), kind):
        first, *others = group
        old, new = _text(first.old), _text(first.new)
        # Long values usually differ far from their start.
        start = max(
            0,
            next(
                (n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
            )
            - 25,
        )
        yield f"- {code(first.field)} {first.direction} on {count(1 + len(others))}, such as {code(first.url)}"
        for label, text in (("before", old), ("after", new)):
            yield f"  - {label}: {code('…' * bool(start) + text[start:], _EXCERPT)}"


def _text(reading: Reading) -> str:
    if reading.state in ("value", "empty"):
        return json.dumps(reading.value, ensure_ascii=False)
    return f"{reading.state}: {reading.fault}".removesuffix(": ")
