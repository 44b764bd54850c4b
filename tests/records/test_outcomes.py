"""The contract's states and outcomes."""

import pytest

from harness.records.outcomes import outcome_of, state_of, states_of
from harness.records.parsing import BUILDING
from tests.support.facts import CRASH, MISSING, NOT_PROVIDED, parse

CORE = "title", "ingredients", "instructions"
EXPECTED = "author", "canonical_url", "host", "image", "language", "site_name", "total_time", "yields"


def outcome(found):
    return outcome_of(found, states_of(found))


@pytest.mark.parametrize(
    ("given", "state", "as_core", "as_expected"),
    [
        ("text", "value", "success", "success"),
        (NOT_PROVIDED, "n/a", "success", "success"),
        *((nothing, "empty", "partial", "partial") for nothing in (None, 0, " \n", [], {})),
        (MISSING, "missing", "error", "partial"),
        (CRASH, "crash", "error", "error"),
    ],
)
def test_what_one_field_makes_of_the_outcome(given, state, as_core, as_expected):
    assert state_of(parse(title=given), "title") == state
    assert {outcome(parse(**{field: given})) for field in CORE} == {as_core}
    assert {outcome(parse(**{field: given})) for field in EXPECTED} == {as_expected}
    assert outcome(parse(reviews=given)) == "success"


def test_a_scraper_that_was_not_built_or_was_stopped_is_an_error():
    unbuilt, stopped = parse(fields=()), parse(fields=())
    unbuilt.errors["raised"][BUILDING] = {"type": "Absent", "message": "", "own": True, "frames": []}
    stopped.errors["stop"] = {"cause": "timeout", "field": "title", "detail": ""}
    assert (outcome(unbuilt), outcome(stopped), state_of(unbuilt, "title")) == ("error", "error", "missing")


def test_asking_for_the_network_goes_before_any_fault():
    found = parse(title=CRASH)
    found.errors["asked_for"] = "https://a.example/api"
    assert outcome(found) == "needs-network"
