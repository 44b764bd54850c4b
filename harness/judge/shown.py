"""Whether a page shows a suspect value to its readers in just that form, which makes the value right."""

from typing import Any

from harness.judge.lists.words import phrases_in, share_in, words_in
from harness.judge.suspects import Suspect, lines_of
from harness.records.checks import MARKUP
from harness.records.stated import HEADING_OF, PROPERTY_OF, PageReading

_OF_WHOLE_LINES = ("labels as steps", "single characters", "one ingredient")


def is_shown(reading: PageReading, suspect: Suspect, value: Any) -> bool:
    """Whether a reader sees what makes this value suspect."""
    if suspect.kind in ("impossible time", "impossible yield"):
        shown = [each for each in reading.statements.get(suspect.field, ()) if each.where != MARKUP]
        return any(each.value == value or _digits(each.value) == _digits(value) for each in shown)
    lines = [_compact(line.text) for line in reading.lines if not reading.elements[line.element].is_hidden]
    if suspect.kind == "doubled":
        # A second copy for another size of screen does not count, and that never follows the first directly.
        return "\n".join(map(_compact, lines_of(value))) in "\n".join(lines)
    if not suspect.texts or suspect.is_total_loss:
        return False
    if suspect.kind == "one lump":
        return _is_one_paragraph(reading, suspect.texts[0])
    if suspect.kind == "labels as steps" and _is_numbering(reading, suspect.texts[0]):
        return False
    texts = set(map(_compact, suspect.texts))
    if suspect.kind in _OF_WHOLE_LINES or (suspect.kind == "placeholder" and suspect.texts[0].isalpha()):
        # A label may also open its step: "Day 1: Mix the dough."
        return texts <= {*lines, *(f"{line.partition(':')[0]}:" for line in lines if ":" in line)}
    return all(any(text in line for line in lines) for text in texts)


def _is_numbering(reading: PageReading, label: str) -> bool:
    """Whether a label such as "Step 1" only numbers the steps: it is no heading, and the markup leaves it out."""
    marked = reading.markup.get(PROPERTY_OF["instructions"], ())
    cued = (reading.lines[index] for index in reading.cues.get(HEADING_OF["instructions"], ()))
    shown = [line for line in cued if _compact(line.text) == _compact(label)]
    return bool(marked and shown) and label not in marked and not any(map(reading.heading_level, shown))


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
