"""The state of each field and the outcome of a parse, from the raw facts alone."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from harness.records.parsing import BUILDING, Parse

State = Literal["n/a", "empty", "value", "missing", "crash"]
Outcome = Literal["success", "partial", "error", "needs-network"]
CORE = ("title", "ingredients", "instructions")
EXPECTED = ("author", "canonical_url", "host", "image", "language", "site_name", "total_time", "yields")
# The fields that decide a page's outcome. The others are only recorded.
DECIDING = frozenset(CORE + EXPECTED)
# Those of the others that a page can be seen to state.
OPTIONAL = (
    *("category", "cook_time", "cooking_method", "cuisine", "description", "dietary_restrictions", "equipment"),
    *("ingredient_groups", "instructions_list", "keywords", "notes", "nutrients", "prep_time", "ratings"),
    *("ratings_count", "reviews"),
)
HAS_PARTS = ("nutrients", "ingredient_groups")
TIMES = ("total_time", "prep_time", "cook_time")


def typed_field(text: str) -> str:
    """Spell a field's name as the library does.

    >>> typed_field(" Cook-time() ")
    'cook_time'
    """
    return re.sub(r"[\s-]+", "_", text.strip().lower()).removesuffix("()")


def is_empty(value: Any) -> bool:
    """Tell whether a value is None, 0, blank text, or an empty list or mapping."""
    return not (value.strip() if isinstance(value, str) else value)


def is_unbuilt(parse: Parse) -> bool:
    """Tell whether no field could be read, because the scraper could not be built or the parse was stopped."""
    return parse.errors["stop"] is not None or BUILDING in parse.errors["raised"]


def state_of(parse: Parse, field: str) -> State:
    """Say what the scraper gave for one field."""
    if field in parse.errors["not_provided"]:
        return "n/a"
    if field in parse.values:
        return "empty" if is_empty(parse.values[field]) else "value"
    raised = parse.errors["raised"].get(field) or parse.errors["raised"].get(BUILDING)
    return "missing" if raised and raised["own"] else "crash"


def states_of(parse: Parse) -> dict[str, State]:
    """Give the state of every field that the release has."""
    return {field: state_of(parse, field) for field in parse.fields}


def outcome_of(parse: Parse, states: Mapping[str, State]) -> Outcome:
    """Say how the parse went as a whole, given the states of its fields."""
    deciding = {state for field, state in states.items() if field in DECIDING}
    if parse.errors["asked_for"]:
        return "needs-network"
    if is_unbuilt(parse) or "crash" in deciding or any(states.get(field) == "missing" for field in CORE):
        return "error"
    return "partial" if deciding & {"empty", "missing"} else "success"
