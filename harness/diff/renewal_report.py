"""What `diff --renew` did to the test cases, and the text of a pull request for upstream."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from harness.diff.comparison import FieldChange
from harness.diff.direction import Direction
from harness.diff.renewing import Outdated, Renewal
from harness.diff.result import Diff
from harness.phrases import count, some_of
from harness.report.wording import code
from harness.upstream.pull_requests import difference_of, fenced

# The text is published, so it shows only a part of a few pages.
_MOST_PAGES = 10
_HEADINGS: dict[Direction, str] = {"better": "Before and after", "worse": "What gets worse", "changed": "Other changes"}


class _PlacedChange(NamedTuple):
    """A change, and its page's address or its test case's file."""

    place: str
    host: str
    change: FieldChange


def renewal_lines(renewal: Renewal, quote: Callable[[str], str]) -> Iterator[str]:
    """Name each expected value that was renewed, and each that was left, with the reason."""
    for file, fields in _by_file(renewal.renewed).items():
        yield f"Renewed {', '.join(fields)} in {quote(file)}."
    for value in renewal.still_failing:
        yield f"Left {value.field} in {quote(value.file)}, which fails: {value.why_left}."
    if not renewal.renewed and not renewal.still_failing:
        yield "The change leaves no expected value out of date."


def _by_file(values: Sequence[Outdated]) -> dict[str, list[str]]:
    fields = defaultdict[str, list[str]](list)
    for value in values:
        fields[value.file].append(value.field)
    return fields


def pull_request(diff: Diff, renewal: Renewal) -> str | None:
    """Write the title and the description of a pull request. Give None if no value gets better."""
    changes = _changes(diff, renewal)
    if not (better := changes["better"]):
        return None
    fields = list(dict.fromkeys(each.change.field for each in better))
    hosts = sorted({each.host for each in better})
    parts = [f"# Fix {some_of(fields, 3)} for {hosts[0] if len(hosts) == 1 else count(len(hosts), 'site')}"]
    parts += ["## What was wrong", "\n".join(_what_was_wrong(better))]
    for direction, heading in _HEADINGS.items():
        if changes[direction]:
            parts += [f"## {heading}", *_before_and_after(changes[direction])]
    if cases := list(_case_lines(renewal)):
        parts += ["## Test cases", "\n".join(cases)]
    return "\n\n".join(parts) + "\n"


def _changes(diff: Diff, renewal: Renewal) -> dict[Direction, list[_PlacedChange]]:
    """Sort the changes by direction, once for each page and field. A reviewer has the test cases, so they are first."""
    values = (*renewal.renewed, *renewal.up_to_date, *renewal.still_failing)
    # A case's address is its bare host.
    of_cases = (_PlacedChange(value.file, value.change.new.page.url, value.change) for value in values if value.change)
    of_pages = (
        _PlacedChange(change.new.page.url, host.host, change) for host in diff.changed for change in host.changes
    )
    changes = defaultdict[Direction, list[_PlacedChange]](list)
    for each in {(each.place, each.change.field): each for each in (*of_cases, *of_pages)}.values():
        changes[each.change.direction].append(each)
    return changes


def _what_was_wrong(better: Sequence[_PlacedChange]) -> Iterator[str]:
    """Yield a line for each field and fault that the change mends, with its hosts."""
    hosts = defaultdict[tuple[str, str], list[str]](list)
    for each in better:
        hosts[each.change.field, _fault(each.change)].append(each.host)
    for (field, fault), some in hosts.items():
        names = some_of([code(host) for host in sorted(set(some))], _MOST_PAGES)
        yield f"- {code(f'{field}()')} {fault} on {count(len(some))} of {names}."


def _fault(change: FieldChange) -> str:
    old = change.old.fields.get(change.field)
    if old and old.state == "crash":
        return "raised an exception"
    if not old or not old.is_given:
        return "gave nothing"
    if old.check.kind:
        return f"did not give what the page says ({old.check.kind})"
    return "did not give what the page says"


def _before_and_after(changes: Sequence[_PlacedChange]) -> Iterator[str]:
    for place, _, change in changes[:_MOST_PAGES]:
        old, new = (side.fields.get(change.field) for side in (change.old, change.new))
        lines = list(difference_of(old, new)) if new else ["  (the method is gone)"]
        yield f"{code(f'{change.field}()')} on {code(place, 2000)}\n\n{fenced(lines)}"
    if len(changes) > _MOST_PAGES:
        yield f"And {count(len(changes) - _MOST_PAGES, 'more value')}."


def _case_lines(renewal: Renewal) -> Iterator[str]:
    for label, values in (
        ("Updated", [*renewal.renewed, *renewal.up_to_date]),
        ("Still failing", renewal.still_failing),
    ):
        for file, fields in sorted(_by_file(values).items()):
            yield f"- {label}: {', '.join(map(code, fields))} in {code(file)}"
