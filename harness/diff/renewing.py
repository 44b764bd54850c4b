"""`diff --renew`: give a checkout's test cases the values that its change makes better."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.diff.comparison import FieldChange, compare
from harness.diff.renewable import Outdated, Renewal, change_of, why_not_better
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


def renew_cases(work: Workspace, old: Environment, new: Environment, hosts: Sequence[str]) -> Renewal:
    """Rewrite the expected values of these hosts that hold under `old`, and get better under `new`."""
    cases = list(cases_of(new, (host for host in hosts if host in old.scrapers and host in new.scrapers)))
    before, after = (parse_as_cases(work, side, [(case.host, case.text) for case in cases]) for side in (old, new))
    found, up_to_date = list[tuple[Case, Parse, list[Outdated]]](), list[Outdated]()
    for case, was, now in zip(cases, before, after, strict=True):
        failed, failing = (formats.failing_keys(case.expected, parse) for parse in (was, now))
        if (was.values, failed) != (now.values, failing) and (failed or failing):
            changes = _changes(work, case, was, now)
            up_to_date += (Outdated(case.file, key, change_of(key, changes)) for key in failed if key not in failing)
            found.append((case, now, list(_outdated(case, was, now, changes, new))))

    # The files are read again just before they are written, since the user may have gone on editing.
    files, outdated = dict[Path, str](), list(_failing_on_new_hosts(work, old, new, hosts))
    for case, now, values in found:
        path, fields = new.library.parent / case.file, [value.field for value in values if not value.why_left]
        if fields and (text := _text_if_unchanged(path, case.expected)):
            files[path] = with_values(text, formats.refreshed(case.expected, fields, now, new), fields)
            outdated += values
        else:
            outdated += (v._replace(why_left=v.why_left or "the file was edited during this run") for v in values)
    write_all(files)
    return Renewal([v for v in outdated if not v.why_left], up_to_date, [v for v in outdated if v.why_left])


def _failing_on_new_hosts(
    work: Workspace, old: Environment, new: Environment, hosts: Sequence[str]
) -> Iterator[Outdated]:
    cases = list(cases_of(new, (host for host in hosts if host not in old.scrapers)))
    for case, now in zip(cases, parse_as_cases(work, new, [(case.host, case.text) for case in cases]), strict=True):
        for field in formats.failing_keys(case.expected, now):
            yield Outdated(case.file, field, None, "the old side does not support the host, so nothing is compared")


def _changes(work: Workspace, case: Case, was: Parse, now: Parse) -> list[FieldChange]:
    """Hold both sides' values against the case's page, as `diff` does with any other."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        cache = PageCache(Path(folder))
        page = add_page(cache, case.host, case.text)
        judge = SampleJudge(cache, Sample(case.host, (page,)), work.team.policy(case.host), {})
        old, new = ({0: judge.verdict(page, StoredParse(parse, ""))} for parse in (was, now))
        return list(compare(case.host, old, new, judge.reading).changes)


def _outdated(case: Case, was: Parse, now: Parse, changes: list[FieldChange], new: Environment) -> Iterator[Outdated]:
    """Yield each expected value that the change touches and that fails with it."""
    failing, newly = formats.failing_keys(case.expected, now), formats.newly_failing(case.expected, was, now)
    beyond_renewing = formats.failing_keys(formats.refreshed(case.expected, failing, now, new), now)
    for field in failing:
        change = change_of(field, changes)
        if field in newly:
            why_left = why_not_better(change)
            if not why_left and field in beyond_renewing:
                why_left = "it contradicts another field" if field in now.values else "there is no value to expect"
            yield Outdated(case.file, field, change, why_left)
        elif was.values.get(field) != now.values.get(field):
            yield Outdated(case.file, field, change, "it expects what neither side gives, which may be your edit")


def _text_if_unchanged(path: Path, expected: dict[str, Any]) -> str:
    with suppress(OSError, ValueError):
        if expected and json.loads(content := path.read_bytes()) == expected:
            return content.decode()
    return ""
