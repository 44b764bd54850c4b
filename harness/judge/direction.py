"""Whether a field got worse or better on one page, decided by what the page states."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from harness.judge.suspects import lines_of
from harness.judge.verdicts import FieldResult
from harness.records.stated import PageReading
from harness.text.words import letters_in, numbers_in, shared_words, weight, words_in

Direction = Literal["worse", "better", "changed"]
IsOnPage = Callable[[str], bool]
# Markup also holds what is meant for no reader: "http://schema.org/" for a diet, "locale: US" for a keyword.
_FOR_MACHINES = re.compile(r"https?://schema\.org/?|(?:[a-z][\w-]*|[A-Z]+): .{0,80}")


class Shift(NamedTuple):
    """Which way a field went, and how, in a few words that are the same wherever that happens."""

    direction: Direction
    how: str


def shift_of(old: FieldResult | None, new: FieldResult | None, is_on_page: IsOnPage) -> Shift | None:
    """Compare two results that differ. None stands for a release without that field. Give None if it is no news."""
    if old is None or new is None:
        return _shift_of_one_sided(old, new)
    if old.is_given and not new.is_given and new.state != "crash" and _was_worthless(old, new):
        return Shift("changed", "no longer given")
    # Each rule says in what way its second result is worse than its first. The first that tells them apart decides.
    for rule in _RULES:
        worse, better = rule(old, new, is_on_page), rule(new, old, is_on_page)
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
    return _has_holes(old.value) or all(map(_FOR_MACHINES.fullmatch, _parts(old.value)))


def _has_holes(value: Any) -> bool:
    if isinstance(value, list):
        return None in value or any(map(_has_holes, value))
    return isinstance(value, dict) and any(map(_has_holes, value.values()))


def _crashes(first: FieldResult, second: FieldResult, _: IsOnPage) -> str:
    """One exception in the place of another matters only where it costs points."""
    return "crashes" * (second.state == "crash" and (first.state != "missing" or second.loss > first.loss))


def _is_nonsense(_: FieldResult, second: FieldResult, __: IsOnPage) -> str:
    """A value such as "soon" or "None" is worse than none, and than a wrong one. "27 minutes" for 27 is not."""
    if second.check.kind not in ("wrong type", "placeholder") or _is_list(second):
        return ""
    stated, given = list(_parts(second.check.stated)), _key(str(second.value))
    return "" if stated and all(_holds(given, part) for part in stated) else second.check.kind


def _lacks_more(first: FieldResult, second: FieldResult, _: IsOnPage) -> str:
    """Less of what the page states. This comes before the score, which does not tell one fault from two."""
    if _is_list(first) or _is_list(second):
        if first.is_given != second.is_given:
            gave_some = not first.check.is_total_loss or 0 < len(first.check.lacking) < len(second.check.lacking)
            return "lacks lines" * (first.is_given and gave_some)
        return second.check.kind * (_amount_lacking(second) > _amount_lacking(first))
    if not (first.check.is_fault and second.check.is_fault) or not isinstance(stated := second.check.stated, str):
        return ""
    kept = [shared_words(stated, str(result.value)) if result.is_given else 0 for result in (first, second)]
    return "lacks part of what the page states" * (kept[1] < kept[0] - 0.2)


def _is_at_fault(first: FieldResult, second: FieldResult, _: IsOnPage) -> str:
    is_graver = (second.loss, second.check.is_fault) > (first.loss, first.check.is_fault)
    return (second.check.kind or "gives nothing") * is_graver


def _adds_more(first: FieldResult, second: FieldResult, _: IsOnPage) -> str:
    if not (first.is_given and second.is_given):
        return ""
    if second.check.suspect and not first.check.suspect:
        return second.check.kind
    return second.check.kind * (len(second.check.extra) > len(first.check.extra))


def _loses_unchecked_text(first: FieldResult, second: FieldResult, is_on_page: IsOnPage) -> str:
    """Where no check compares the content, as for nutrients, a part that the page shows must not go."""
    if second.check.check == "agrees" or not first.is_given or (first.check.is_fault and not first.check.suspect):
        return ""
    if first.check.check == "agrees":
        return "not what the page states"
    kept = _key(" ".join(_parts(second.value))) if second.is_given else ("", [])
    lost = (part for part in _parts(first.value) if not _holds(kept, part) and not _FOR_MACHINES.fullmatch(part))
    return "lacks part of what the page states" * any(map(is_on_page, lost))


_RULES = (_crashes, _is_nonsense, _lacks_more, _is_at_fault, _adds_more, _loses_unchecked_text)


def _is_list(result: FieldResult) -> bool:
    return isinstance(result.check.stated, list) or bool(result.check.lacking or result.check.extra)


def _amount_lacking(result: FieldResult) -> int:
    """Weigh the lacking lines by their words that are given nowhere: a line without its amount beats no line."""
    given = set(words_in(" ".join(_parts(result.value))))
    return sum(1 + weight(set(words_in(line)) - given) for line in result.check.lacking)


def _parts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _parts(item)
    elif value is not None:
        yield from lines_of(f"{value:g}" if isinstance(value, float) else str(value))


def _key(text: str) -> tuple[str, list[str]]:
    return letters_in(text), numbers_in(text)


def _holds(whole: tuple[str, list[str]], part: str) -> bool:
    letters, numbers = _key(part)
    return letters in whole[0] and all(number in whole[1] for number in numbers)


def text_finder(reading: PageReading | None) -> IsOnPage:
    """Make a test of whether a page has a text, for its readers or in its markup."""
    if reading is None:
        return lambda _: True
    marked = (text for texts in reading.markup.values() for text in texts)
    page = _key(" ".join([*(line.text for line in reading.lines), *marked]))
    return lambda text: _holds(page, text)
