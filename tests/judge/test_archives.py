"""The verdicts on the archives in ../shared."""

from functools import cache

import pytest

from benchmarks import snapshot
from benchmarks.corpus import cases_in, judged_cases, records_in
from tests.support.shared import ARCHIVE, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize("part", range(snapshot.PARTS))
def test_every_verdict_is_that_of_the_snapshot(part):
    stored = {name: line for name, line in snapshot.stored_lines().items() if snapshot.part_of(name.split()[1]) == part}
    found = {name: snapshot.summary(judged) for name, judged in snapshot.verdicts_in(ARCHIVE, part)}
    assert found == stored, "`python -m benchmarks.snapshot` shows what changed, and renews the snapshot"


@cache
def small_pages():
    return {judged.case.url: judged for judged in judged_cases(ARCHIVE, list(cases_in(ARCHIVE, "small")))}


def small_cases():
    for case in records_in(ARCHIVE / "small/cases.jsonl") if ARCHIVE.is_dir() else ():
        name = case["url"].rpartition("/")[2]
        yield pytest.param(case, id=name)


@pytest.mark.parametrize("case", list(small_cases()))
def test_a_made_up_page_with_one_kind_of_fault(case):
    verdict = small_pages()[case["url"]].verdict
    assert verdict.score >= case.get("least", 0)
    if "score" in case:
        assert verdict.score == case["score"]
    if "check" in case:
        assert verdict.fields[case["field"]].check.check == case["check"]
    if "severity" in case:
        assert verdict.fields[case["field"]].check.severity == case["severity"]


def test_every_known_fault_is_shown():
    verdicts = {
        (judged.case.release, judged.case.url): judged.verdict
        for judged in judged_cases(ARCHIVE, list(cases_in(ARCHIVE, "faults")))
    }
    passed = [
        (fault["url"], fault["field"])
        for fault in records_in(ARCHIVE / "faults/faults.jsonl")
        if not verdicts[fault["release"], fault["url"]].fields[fault["field"]].check.is_fault
    ]
    # These expect an author whom the page does not credit.
    assert {field for _, field in passed} <= {"author"}
    assert len(passed) <= 5
