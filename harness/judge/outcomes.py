"""The state of each field, the outcome of a parse, and its score."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any, Literal

from harness.judge.suspects import Suspect, find_suspects
from harness.records.content import Sample, SampledPage
from harness.records.parsing import BUILDING, Parse

State = Literal["n/a", "empty", "value", "missing", "crash"]
Outcome = Literal["success", "partial", "error", "needs-network"]
CORE = ("title", "ingredients", "instructions")
EXPECTED = ("author", "canonical_url", "host", "image", "language", "site_name", "total_time", "yields")
DECIDING = frozenset(CORE + EXPECTED)


@dataclass(frozen=True)
class Verdict:
    page: SampledPage
    parse: Parse
    states: Mapping[str, State]
    outcome: Outcome
    suspects: tuple[Suspect, ...]
    score: int | None  # None for a page that is not counted


def is_empty(value: Any) -> bool:
    return not (value.strip() if isinstance(value, str) else value)


def is_unbuilt(parse: Parse) -> bool:
    return parse.errors["stop"] is not None or BUILDING in parse.errors["raised"]


def state_of(parse: Parse, field: str) -> State:
    if field in parse.errors["not_provided"]:
        return "n/a"
    if field in parse.values:
        return "empty" if is_empty(parse.values[field]) else "value"
    raised = parse.errors["raised"].get(field) or parse.errors["raised"].get(BUILDING)
    return "missing" if raised and raised["own"] else "crash"


def outcome_of(parse: Parse, states: Mapping[str, State]) -> Outcome:
    deciding = {state for field, state in states.items() if field in DECIDING}
    if parse.errors["asked_for"]:
        return "needs-network"
    if is_unbuilt(parse) or "crash" in deciding or any(states.get(field) == "missing" for field in CORE):
        return "error"
    return "partial" if deciding & {"empty", "missing"} else "success"


def score_of(outcome: Outcome, states: Mapping[str, State], is_suspect: bool) -> int | None:
    if outcome == "needs-network":
        return None
    if outcome == "error" or any(states.get(field) == "empty" for field in CORE):
        return 0
    return 50 if outcome == "partial" or is_suspect else 100


def judge(page: SampledPage, parse: Parse, usual_ingredients: float = 0) -> Verdict:
    states = {field: state_of(parse, field) for field in parse.fields}
    outcome = outcome_of(parse, states)
    given = {field: value for field, value in parse.values.items() if states[field] == "value"}
    suspects = tuple(find_suspects(given, page.listed_ingredients, usual_ingredients))
    return Verdict(page, parse, states, outcome, suspects, score_of(outcome, states, bool(suspects)))


def judge_sample(sample: Sample, parses: Mapping[str, Parse]) -> dict[int, Verdict]:
    """The verdict on each page that was parsed, by its position in the sample."""
    lists = [found for parse in parses.values() if isinstance(found := parse.values.get("ingredients"), list)]
    usual = median([len(found) for found in lists if len(found) > 1] or [0])
    found_parses = ((n, page, parses.get(page.page_id or "")) for n, page in enumerate(sample.pages))
    return {n: judge(page, parse, usual) for n, page, parse in found_parses if parse}
