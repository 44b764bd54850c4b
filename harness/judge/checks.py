"""Hold each value that a scraper gave against what its page states."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.judge.lists import check_lists
from harness.judge.lists.words import phrases_in, share_in, words_in
from harness.judge.suspects import Suspect, find_suspects, lines_of
from harness.judge.template import Template
from harness.judge.values import check_value
from harness.records.checks import CORE, EXPECTED, MARKUP, FieldCheck
from harness.records.stated import PageReading

_EXPLAIN_A_LOSS = ("placeholder", "wrong type", "single characters", "mojibake")
_WHOLE_LINES = ("labels as steps", "single characters", "one ingredient")


def check_fields(
    reading: PageReading | None, fields: Sequence[str], given: Mapping[str, Any], template: Template
) -> dict[str, FieldCheck]:
    """Check each core and expected field among `fields`, and add the optional ones that are at fault.

    `given` has the fields for which the scraper gave a value. `reading` is None for a page that is no longer cached.
    """
    suspects = {
        each.field: each for each in reversed(find_suspects(given)) if not (reading and _is_shown(reading, each, given))
    }
    lists = check_lists(reading, given, template, suspects) if reading else {}
    checks = {}
    for field in fields:
        if reading is None:
            check = _without_page(field, given)
        else:
            check = lists[field] if field in lists else check_value(reading, field, given, template)
        if field in suspects:
            check = _with_suspect(check, suspects[field])
        if check.is_fault or field in CORE or field in EXPECTED:
            checks[field] = check
    return checks


def _without_page(field: str, given: Mapping[str, Any]) -> FieldCheck:
    if field in CORE and field not in given:
        return FieldCheck("missed", "gives nothing", is_total_loss=True)
    return FieldCheck("unchecked")


def _with_suspect(check: FieldCheck, suspect: Suspect) -> FieldCheck:
    """Add a suspect value to a check. It names the fault, unless the page shows a loss that it does not explain."""
    is_graver = check.kind == "lacks lines" and suspect.kind not in _EXPLAIN_A_LOSS
    return check._replace(
        check="differs",
        kind=check.kind if is_graver else suspect.kind,
        suspect=suspect.reason,
        is_total_loss=suspect.field in CORE and (check.is_total_loss or suspect.is_total_loss),
    )


def _is_shown(reading: PageReading, suspect: Suspect, given: Mapping[str, Any]) -> bool:
    """Whether the page shows a suspect value to its readers in just that form."""
    value = given[suspect.field]
    if suspect.kind in ("impossible time", "impossible yield"):
        shown = [each for each in reading.statements.get(suspect.field, ()) if each.where != MARKUP]
        return any(each.value == value or _digits(each.value) == _digits(value) for each in shown)
    if suspect.kind == "doubled":
        # Also a page that has its list twice, for two sizes of screen, shows it once: those copies stand apart.
        return "\n".join(map(_compact, lines_of(value))) in "\n".join(_compact(line.text) for line in reading.lines)
    if not suspect.texts or suspect.is_total_loss:
        return False
    lines = [_compact(line.text) for line in reading.lines if not reading.elements[line.element].is_hidden]
    if suspect.kind == "labels as steps":
        return all(
            any(line.startswith(_compact(text)) for line in lines) for text in suspect.texts if text[-1] == ":"
        ) and {_compact(text) for text in suspect.texts if text[-1] != ":"} <= set(lines)
    if suspect.kind in _WHOLE_LINES or suspect.texts[0].isalpha():
        return set(map(_compact, suspect.texts)) <= set(lines)
    if suspect.kind == "one lump":
        return _is_one_paragraph(reading, suspect.texts[0])
    return any(_compact(suspect.texts[0]) in line for line in lines)


def _is_one_paragraph(reading: PageReading, text: str) -> bool:
    """Whether one element has all of a text, or all but a heading or a last remark."""
    paragraphs: dict[int, list[str]] = {}
    for line in reading.lines:
        paragraphs.setdefault(line.element, []).append(line.text)
    phrases = phrases_in(words_in(text))
    texts = (" ".join(lines) for lines in paragraphs.values() if len(lines) < 3)
    return any(2 * len(shown) > len(text) and share_in(phrases, phrases_in(words_in(shown))) > 0.8 for shown in texts)


def _compact(text: str) -> str:
    return "".join(text.casefold().split())


def _digits(value: object) -> str:
    return "".join(filter(str.isdigit, str(value).removesuffix(".0")))
