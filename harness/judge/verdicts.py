"""How each field of a page fared, and the page's score."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from harness.judge.fields import field_named
from harness.judge.suspects import lines_of
from harness.records.checks import AGREES, UNCHECKED, FieldCheck
from harness.records.content import SampledPage
from harness.records.observations import PageChecks, StoredParse
from harness.records.outcomes import CORE, DECIDING, Outcome, State, is_unbuilt, outcome_of, states_of
from harness.records.parsing import BUILDING, Parse

_ALL_POINTS = 100
_MINOR_DIVISOR = 5  # A minor or doubtful fault costs a fifth of the field's points.


class Policy(NamedTuple):
    """What a team has decided that changes one host's scores."""

    counted: Collection[str] = ()  # the optional fields that cost points
    accepted: Collection[tuple[str, str]] = ()  # the fields and kinds of the faults that the team has accepted


class FieldResult(NamedTuple):
    """How one field fared on one page."""

    state: State
    value: Any
    check: FieldCheck
    is_given: bool  # it has a value that is no mere fallback
    is_stated: bool
    loss: int  # points of the page's score
    accepted: FieldCheck | None = None  # the check as it was, if the team has accepted a part of its fault or all

    @property
    def is_acceptable(self) -> bool:
        """Whether it has a fault that a team may accept. Neither a certain total loss nor a crash is one."""
        is_total_loss = self.check.is_total_loss and not self.check.is_doubtful
        return self.check.is_fault and not is_total_loss and self.state != "crash"

    @property
    def is_sound(self) -> bool:
        """Whether it has a value, and at worst a minor or doubtful fault."""
        return self.is_given and not self.check.is_grave


class Verdict(NamedTuple):
    """One parse of one page, judged."""

    page: SampledPage
    parse: Parse
    measured_with: str  # the release under which it was parsed; empty for a checkout
    outcome: Outcome
    fields: Mapping[str, FieldResult]
    is_checked: bool  # not if the page was no longer cached

    @property
    def losses(self) -> dict[str, int]:
        """The points that each faulty field loses, or that the scraper as a whole does."""
        if is_unbuilt(self.parse):
            return {BUILDING: _ALL_POINTS}
        return {field: result.loss for field, result in self.fields.items() if result.loss}

    @property
    def score(self) -> int | None:
        """From 0 to 100. None for a page that is not counted."""
        return None if self.outcome == "needs-network" or self.page.skipped else score_after(self.losses)


def score_after(losses: Mapping[str, int], mended: Collection[str] = ()) -> int:
    """Give a page's score, as it would be with some fields mended."""
    return max(0, _ALL_POINTS - sum(points for field, points in losses.items() if field not in mended))


def given_values(parse: Parse) -> dict[str, Any]:
    """Give the fields whose state is `value`, with their values."""
    return {field: parse.values[field] for field, state in states_of(parse).items() if state == "value"}


def judge(page: SampledPage, stored: StoredParse, checks: PageChecks, policy: Policy) -> Verdict:
    """Turn the checks of one parse into each field's result and the points that it loses, under a team's policy."""
    parse = stored.parse
    fields = {}
    states = states_of(parse)
    for field, state in states.items():
        value = parse.values.get(field)
        check = checks.fields.get(field, UNCHECKED)
        is_given = state == "value" and (field != "ingredient_groups" or has_groups(parse))
        is_stated = check.check in ("agrees", "differs", "missed") if field in DECIDING else field in checks.stated
        if is_stated and not is_given and not check.is_fault:
            check = FieldCheck("missed", "gives nothing")
        elif field not in checks.fields and checks.rules and not (is_stated or is_given):
            check = FieldCheck("unstated")
        result = FieldResult(state, value, check, is_given, is_stated, _loss(field, state, check, policy.counted))
        fields[field] = _without_accepted(field, result, policy) if policy.accepted and result.is_acceptable else result
    return Verdict(page, parse, stored.version, outcome_of(parse, states), fields, bool(checks.rules))


def _without_accepted(field: str, result: FieldResult, policy: Policy) -> FieldResult:
    """Take the accepted kinds of fault out of a result. With none left, the value counts as what the page states."""
    kinds = result.check.kinds
    left = {kind: is_minor for kind, is_minor in kinds.items() if (field, kind) not in policy.accepted}
    if left == kinds:
        return result
    if not left:
        return result._replace(
            check=AGREES, is_stated=result.is_given and result.is_stated, loss=0, accepted=result.check
        )
    (kind, is_minor), *others = left.items()
    is_total_loss = result.check.is_total_loss and kind == result.check.kind
    check = result.check._replace(kind=kind, is_minor=is_minor, is_total_loss=is_total_loss, also=others)
    return result._replace(check=check, loss=_loss(field, result.state, check, policy.counted), accepted=result.check)


def has_groups(parse: Parse) -> bool:
    """Tell whether a parse has real groups of ingredients. The library's fallback is one group without a purpose."""
    groups = parse.values.get("ingredient_groups")
    if not isinstance(groups, list):
        return False
    return len(groups) > 1 or any(isinstance(group, dict) and group.get("purpose") for group in groups)


def groups_hold_ingredients(parse: Parse) -> bool:
    """Tell whether the groups, in a release that has them, hold just the ingredients. Upstream's suite asks that."""
    groups, ingredients = parse.values.get("ingredient_groups"), parse.values.get("ingredients")
    if not isinstance(groups, list) or not all(isinstance(group, dict) for group in groups):
        return "ingredient_groups" not in parse.fields
    grouped = [line for group in groups for line in lines_of(group.get("ingredients"))]
    return sorted(grouped) == sorted(lines_of(ingredients))


def fails_outright(field: str, state: State) -> bool:
    """Tell whether a field's state alone costs the page all its points, whatever the page says."""
    return (field in DECIDING and state == "crash") or (field in CORE and state != "value")


def _loss(field: str, state: State, check: FieldCheck, counted: Collection[str]) -> int:
    """Give the points that one field costs its page."""
    if field not in DECIDING and field not in counted:
        return 0
    if fails_outright(field, state) or (field in CORE and check.is_total_loss and check.is_grave):
        return _ALL_POINTS
    if not check.is_fault:
        return 0
    points = field_named(field).points
    return points if check.is_grave else points // _MINOR_DIVISOR
