"""The verdict on a parsed page, with its score."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

from harness.judge.suspects import Suspect, find_suspects
from harness.records.content import Sample, SampledPage
from harness.records.outcomes import CORE, Outcome, State, outcome_of, states_of
from harness.records.parsing import Parse


@dataclass(frozen=True)
class Verdict:
    page: SampledPage
    parse: Parse
    states: Mapping[str, State]
    outcome: Outcome
    suspects: tuple[Suspect, ...]
    score: int | None  # None for a page that is not counted


def score_of(outcome: Outcome, states: Mapping[str, State], is_suspect: bool) -> int | None:
    if outcome == "needs-network":
        return None
    if outcome == "error" or any(states.get(field) == "empty" for field in CORE):
        return 0
    return 50 if outcome == "partial" or is_suspect else 100


def judge(page: SampledPage, parse: Parse, usual_ingredients: float = 0) -> Verdict:
    states = states_of(parse)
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
