"""Whether a field got worse or better on one page, decided by what the page states.

`shift_of` tries a list of rules, the gravest first. A rule takes two results, and says in a few words how the second
is worse than the first, or gives a blank. It is asked both ways round, and decides if just one way has an answer.
"""

from functools import partial
from typing import Any, Literal, NamedTuple, get_args

from harness.diff.unchecked import (
    FOR_MACHINES,
    LazyPage,
    SearchableText,
    drops_what_is_counted,
    falls_short,
    labels_in,
    parts_of,
)
from harness.judge.verdicts import FieldResult
from harness.records.checks import Severity
from harness.records.outcomes import HAS_PARTS
from harness.text.words import shared_words, weight, words_in

Direction = Literal["worse", "better", "changed"]
_LEAST_SHARE_LOST = 0.2  # of the stated words, for one wrong text to be worse than another


class Shift(NamedTuple):
    """Which way a field went, and how, in a few words that are the same wherever that happens."""

    direction: Direction
    how: str


def shift_of(field: str, old: FieldResult | None, new: FieldResult | None, page: LazyPage) -> Shift | None:
    """Compare two results that differ. None stands for a release without that field. Give None if nothing shifts."""
    if old is None or new is None:
        return _shift_of_one_sided(old, new)
    if old.is_given and not new.is_given and new.state != "crash" and _was_worthless(old, new):
        return Shift("changed", "no longer given")
    by_checks = _crashes, _is_nonsense, _lacks_more, _is_at_fault, _adds_more
    for rule in (*by_checks, partial(_loses_page_content, field, page), partial(_has_more_labels, field)):
        worse, better = rule(old, new), rule(new, old)
        if worse and not better:
            return Shift("worse", worse if new.is_given or new.state == "crash" else "no longer given")
        if better and not worse:
            return Shift("better", f"mended ({better})" if old.is_given or old.state == "crash" else "now given")
    if old.is_given and new.is_given:
        return Shift("changed", "another value")
    if old.is_given or new.is_given:
        return Shift("changed", "now given" if new.is_given else "no longer given")
    return None


def _shift_of_one_sided(old: FieldResult | None, new: FieldResult | None) -> Shift | None:
    """Judge a field that only one of the two releases has."""
    if new and new.is_given:  # No caller can rely on a field that was not there, so it is never worse.
        return Shift("better" if new.is_stated and not new.check.is_fault else "changed", "now given")
    if old and old.is_given:
        return Shift("worse" if old.is_stated else "changed", "no longer given")
    return None


def _was_worthless(old: FieldResult, new: FieldResult) -> bool:
    """Whether a value that no check looked into was plainly not what the page states."""
    if old.check.check != "unchecked":
        return False
    if isinstance(old.value, int | float) and isinstance(stated := new.check.stated, int | float):
        return not stated / 2 <= old.value <= stated * 2
    return _holds_none(old.value) or all(map(FOR_MACHINES.fullmatch, parts_of(old.value)))


def _holds_none(value: Any) -> bool:
    if isinstance(value, list):
        return None in value or any(map(_holds_none, value))
    return isinstance(value, dict) and any(map(_holds_none, value.values()))


def _crashes(first: FieldResult, second: FieldResult) -> str:
    """The second crashes. Where the first raised the library's own exception, that counts only if it costs points."""
    if second.state == "crash" and (first.state != "missing" or second.loss > first.loss):
        return "crashes"
    return ""


def _is_nonsense(_: FieldResult, second: FieldResult) -> str:
    """The second is a placeholder such as "None", or of the wrong type, which is worse than no value or a wrong one.

    That does not hold if it still has what the page states, as "27 minutes" has 27.
    """
    if second.check.kind not in ("wrong type", "placeholder") or _is_list(second):
        return ""
    stated = list(parts_of(second.check.stated))
    given = SearchableText(str(second.value))
    return "" if stated and all(part in given for part in stated) else second.check.kind


def _lacks_more(first: FieldResult, second: FieldResult) -> str:
    """The second has less of what the page states. Severities cannot show that, since two faults weigh as one."""
    if _is_list(first) or _is_list(second):
        if first.is_given != second.is_given:
            gave_some = not first.check.is_total_loss or 0 < len(first.check.lacking) < len(second.check.lacking)
            return "lacks lines" if first.is_given and gave_some else ""
        return second.check.kind if _amount_lacking(second) > _amount_lacking(first) else ""
    stated = second.check.stated
    if not (first.check.is_fault and second.check.is_fault and isinstance(stated, str)):
        return ""
    before, after = (shared_words(stated, str(result.value)) if result.is_given else 0 for result in (first, second))
    return "lacks part of what the page states" if after < before - _LEAST_SHARE_LOST else ""


def _is_at_fault(first: FieldResult, second: FieldResult) -> str:
    """The second has a graver fault. It need not be certain, since both sides are compared with the same guess."""
    if not second.check.is_fault:
        return ""
    before, after = (get_args(Severity).index(result.check.severity) for result in (first, second))
    if first.check.is_fault and after <= before:
        return ""
    return second.check.kind or "gives nothing"


def _adds_more(first: FieldResult, second: FieldResult) -> str:
    """The second is newly suspect, or has more lines that the page's list does not have."""
    if not (first.is_given and second.is_given):
        return ""
    if second.check.suspect and not first.check.suspect:
        return second.check.kind
    return second.check.kind if len(second.check.extra) > len(first.check.extra) else ""


def _loses_page_content(field: str, page: LazyPage, first: FieldResult, second: FieldResult) -> str:
    """The second has lost something that is on the page, and that no check looks at."""
    if field in HAS_PARTS and first.check.check == second.check.check == "agrees":  # Their checks let details pass.
        return falls_short(field, first.value, second.value, page)
    if field == "yields" and first.check.check == second.check.check == "agrees":
        return "does not say what it counts" if drops_what_is_counted(first.value, second.value, page) else ""
    if second.check.check == "agrees" or not first.is_given or (first.check.is_fault and not first.check.suspect):
        return ""
    if first.check.check == "agrees":
        return "not what the page states"
    return falls_short(field, first.value, second.value if second.is_given else None, page)


def _has_more_labels(field: str, first: FieldResult, second: FieldResult) -> str:
    """The second has more labels such as "Cuisine:", in a field whose check does not see them."""
    overlooking = ("unchecked", "agrees") if field in HAS_PARTS else ("unchecked",)
    if not all(result.is_given and result.check.check in overlooking for result in (first, second)):
        return ""
    return "adds a label" if labels_in(field, second.value) > labels_in(field, first.value) else ""


def _is_list(result: FieldResult) -> bool:
    return isinstance(result.check.stated, list) or bool(result.check.lacking or result.check.extra)


def _amount_lacking(result: FieldResult) -> int:
    """Weigh the lacking lines by their words that are given nowhere: a line without its amount beats no line."""
    given = set(words_in(" ".join(parts_of(result.value))))
    return sum(1 + weight(set(words_in(line)) - given) for line in result.check.lacking)
