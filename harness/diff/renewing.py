"""`diff --renew`: update the expected values in a checkout's test cases, where its change makes them better.

Each case's page is parsed by both sides, and judged like any other page. A value *gets better* if the new side's
matches that page better than the old side's. A value that fails and does not get better is left as it is, with the
reason.
"""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from harness.diff.comparison import BUILT_FROM, FieldChange, compare
from harness.records.content import Sample
from harness.records.observations import StoredParse
from harness.records.parsing import Environment, Parse
from harness.steps.judging import SampleJudge
from harness.steps.page_cache import PageCache
from harness.steps.workspace import Workspace
from harness.upstream import formats
from harness.upstream.case_json import with_values
from harness.upstream.cases import Case, add_page, cases_of, parse_as_cases
from harness.upstream.transactions import write_all


class Outdated(NamedTuple):
    """An expected value of a test case that fails on one of the two sides."""

    file: str  # from the checkout's root
    field: str
    change: FieldChange | None  # the field's own, or that of the field which it is built from
    why_left: str = ""  # blank for a value that is renewed


class Renewal(NamedTuple):
    """What became of the expected values that a change touches."""

    renewed: Sequence[Outdated] = ()
    up_to_date: Sequence[Outdated] = ()  # renewed by an earlier run, or by hand
    still_failing: Sequence[Outdated] = ()


def renew_cases(work: Workspace, old: Environment, new: Environment, hosts: Sequence[str]) -> Renewal:
    """Rewrite the expected values of `hosts` that hold under `old`, and get better under `new`."""
    cases = list(cases_of(new, (host for host in hosts if host in old.scrapers and host in new.scrapers)))
    before, after = (parse_as_cases(work, side, [(case.host, case.text) for case in cases]) for side in (old, new))
    outdated_cases: list[tuple[Case, Parse, list[Outdated]]] = []
    up_to_date: list[Outdated] = []
    for case, was, now in zip(cases, before, after, strict=True):
        failed = formats.failing_keys(case.expected, was)
        failing = formats.failing_keys(case.expected, now)
        sides_differ = was.values != now.values or failed != failing
        if sides_differ and (failed or failing):
            changes = _changes(work, case, was, now)
            up_to_date += (Outdated(case.file, key, _change_of(key, changes)) for key in failed if key not in failing)
            outdated_cases.append((case, now, list(_outdated(case, was, now, changes, new))))

    outdated = list(_failing_on_new_hosts(work, old, new, hosts))
    # The files are read again just before they are written, since the user may have gone on editing.
    files: dict[Path, str] = {}
    for case, now, values in outdated_cases:
        path = new.library.parent / case.file
        fields = [value.field for value in values if not value.why_left]
        if fields and (text := _text_if_unchanged(path, case.expected)):
            files[path] = with_values(text, formats.refreshed(case.expected, fields, now, new), fields)
            outdated += values
        else:
            outdated += (v._replace(why_left=v.why_left or "the file was edited during this run") for v in values)
    write_all(files)
    renewed = [value for value in outdated if not value.why_left]
    return Renewal(renewed, up_to_date, still_failing=[value for value in outdated if value.why_left])


def _failing_on_new_hosts(
    work: Workspace, old: Environment, new: Environment, hosts: Sequence[str]
) -> Iterator[Outdated]:
    """Yield the failing values of the hosts that only the new side supports. None of them is renewed."""
    cases = list(cases_of(new, (host for host in hosts if host not in old.scrapers)))
    for case, now in zip(cases, parse_as_cases(work, new, [(case.host, case.text) for case in cases]), strict=True):
        for field in formats.failing_keys(case.expected, now):
            yield Outdated(case.file, field, None, "the old side does not support the host, so nothing is compared")


def _changes(work: Workspace, case: Case, was: Parse, now: Parse) -> list[FieldChange]:
    """Compare both sides' values on the case's page, as `diff` does on any other."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        cache = PageCache(Path(folder))
        page = add_page(cache, case.host, case.text)
        judge = SampleJudge(cache, Sample(case.host, (page,)), work.team.policy(case.host), {})
        old, new = ({0: judge.verdict(page, StoredParse(parse, ""))} for parse in (was, now))
        return list(compare(case.host, old, new, judge.reading).changes)


def _outdated(case: Case, was: Parse, now: Parse, changes: list[FieldChange], new: Environment) -> Iterator[Outdated]:
    """Yield each expected value that the change touches and that fails with it."""
    failing = formats.failing_keys(case.expected, now)
    newly = formats.newly_failing(case.expected, was, now)
    failing_even_if_renewed = formats.failing_keys(formats.refreshed(case.expected, failing, now, new), now)
    for field in failing:
        change = _change_of(field, changes)
        if field in newly:
            why_left = _why_not_better(change)
            if not why_left and field in failing_even_if_renewed:
                why_left = "it contradicts another field" if field in now.values else "there is no value to expect"
            yield Outdated(case.file, field, change, why_left)
        elif was.values.get(field) != now.values.get(field):
            yield Outdated(case.file, field, change, "it expects what neither side gives, which may be your edit")


def _change_of(field: str, changes: Sequence[FieldChange]) -> FieldChange | None:
    """Find a field's change among those of one page. A field that only follows another goes the same way."""
    by_field = {change.field: change for change in changes}
    return by_field.get(field) or by_field.get(BUILT_FROM.get(field, ""))


def _why_not_better(change: FieldChange | None) -> str:
    """Say why a change is no ground for renewing a value. Give a blank if it is one."""
    if change is None or change.direction == "changed":
        return "the page does not show that the new value is better"
    return f"it gets worse ({change.how})" if change.direction == "worse" else ""


def _text_if_unchanged(path: Path, expected: dict[str, Any]) -> str:
    """Read a case's JSON file. Give a blank if it no longer holds the `expected` values."""
    with suppress(OSError, ValueError):
        if expected and json.loads(content := path.read_bytes()) == expected:
            return content.decode()
    return ""
