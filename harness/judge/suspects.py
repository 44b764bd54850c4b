"""Find values that look wrong in themselves, such as "None" for a title or "&amp;" in a step.

`find_suspects` needs only the scraper's values. `is_shown` then clears a suspect that the page shows just so.
"""

import html.entities
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from harness.records.checks import MARKUP
from harness.records.stated import LIST_FIELDS, PROPERTY_OF, PageReading
from harness.text.amounts import MEASURES, NUMBER_OF_WORD, NUMBER_WORD, amounts_in
from harness.text.words import numbers_in, phrases_in, share_in, words_in

MANY_INGREDIENTS = 4
LONGEST_STEP = 500
LONGEST_MINUTES = 30 * 24 * 60
MOST_SERVINGS = 500
_LONGEST_INGREDIENT = 200
_LONGEST_LABEL, _MOST_WORDS_OF_A_LABEL = 24, 2  # such as "Step 1"
_SHARE_OF_A_PARAGRAPH = 0.8  # of a text's phrases, which one paragraph must have to be that text
_HUGE = 10**30  # A whole number may be too large to be written as a float.
# Addresses have escapes of their own, and the other two only repeat a core field.
_UNCHECKED_TEXTS = frozenset({"canonical_url", "image", "host", "instructions_list", "ingredient_groups"})
_PLACEHOLDERS = frozenset({"none", "null", "undefined", "nan", "n/a", "[]", "{}", "[object object]", "array"})
# What a program printed in the place of an amount or a text.
_PRINTED = re.compile(
    r"^(?:None|null|undefined|NaN) (?!of )|\d ?(?:None|null|undefined)\b|\[object Object]|\{['\"]@type|\{\{", re.M
)
_HINTS = ("None", "null", "undefined", "NaN", "[object", "{")  # `_PRINTED` needs one, and these are quicker to find.

_ENTITY = re.compile(r"&(?: ?#\d{2,6}|#[xX][0-9a-fA-F]{2,5}|([A-Za-z][A-Za-z0-9]{1,30}));")
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|u00[2-9a-fA-F][0-9a-fA-F]|u20[12][0-9a-f]")
_TAG = re.compile(
    r"</?(?:a|b|br|div|em|font|h[1-6]|i|img|li|ol|p|small|span|strong|su[bp]|u|ul)(?:\s[^<>]{0,500})?/?>"
    r'|[a-z\d]">|\*\*[^\W\d][^*]{1,500}\*\*',  # The end of a tag, and Markdown.
    re.I,
)
# UTF-8 read as Windows-1252: a first byte, and then bytes that can only continue a character.
_NEXT = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
# ftfy 6.3's `is_bad` would change a verdict: of 6,046 scraped texts with other letters than ASCII, it flags this
# pattern's 15 and 6 more. Those are rightly flagged: they have a quote or a dash that was read as Latin-1.
_MOJIBAKE = re.compile(
    rf"(?<![A-ZÇ])[ÂÃ]{_NEXT}|[ÂÃÄÅ](?![’”“»«…–—\xa0]){_NEXT}|â[€…]{_NEXT}?|á[º»]{_NEXT}|ðŸ|(?<=[a-z ])Ã(?!\S)"
    rf"|(?:[Î-ÑÖ-Û]{_NEXT}){{2}}|(?:[à-ï]{_NEXT}{{2}}){{2}}|\ufffd"
)
_MAY_BE_MOJIBAKE = re.compile(rf"[Â-ð\ufffd](?:{_NEXT}|(?<=[Ã\ufffd]))")  # a quick first sieve
_NUMBER = re.compile(rf"\d{{1,2}}|{NUMBER_WORD}|[一二三四五六七八九十]")
_UNROUNDED = re.compile(r"\d[.,]\d{5,}")
_MINOR_KINDS = ("entity", "tag", "mojibake", "labels as steps", "one lump", "unrounded number", "placeholder")
# For these kinds the page must show each text as a whole line. For the others, a part of a line will do.
_OF_WHOLE_LINES = ("labels as steps", "single characters", "one ingredient")


class Suspect(NamedTuple):
    """A value that looks wrong in itself."""

    field: str
    kind: str  # a few fixed words
    reason: str
    texts: Sequence[str] = ()  # what a page would have to show its readers for the value to be right after all
    is_total_loss: bool = False

    @property
    def is_minor(self) -> bool:
        """Whether a cook still gets all that is needed."""
        return self.kind in _MINOR_KINDS and not self.is_total_loss


def find_suspects(values: Mapping[str, Any]) -> list[Suspect]:
    """Find what looks wrong in a scraper's values, the gravest first."""
    texts = {field: _texts(value) for field, value in values.items() if field not in _UNCHECKED_TEXTS}
    ingredients, steps = lines_of(values.get("ingredients")), lines_of(values.get("instructions"))
    return [
        *(fault for field, lines in texts.items() for fault in _placeholders(field, lines)),
        *_type_faults(values),
        *_ingredient_faults(ingredients),
        *_list_faults("ingredients", ingredients),
        *_list_faults("instructions", steps),
        *_step_faults(steps),
        *_number_faults(values),
        *(fault for field, lines in texts.items() for fault in _text_faults(field, "\n".join(lines))),
    ]


def lines_of(value: Any) -> list[str]:
    """Give the lines of a text, or the items of a list, without the blank ones."""
    if isinstance(value, str):
        value = value.split("\n")
    elif not isinstance(value, list):
        return []
    return [text for item in value if (text := str(item).strip())]


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [text for text in value.values() if isinstance(text, str)]
    return lines_of(value)


def _placeholders(field: str, lines: list[str]) -> Iterator[Suspect]:
    if found := [line for line in lines if len(line) < 16 and line.lower() in _PLACEHOLDERS]:
        yield Suspect(field, "placeholder", f"the text {found[0]!r}", found, is_total_loss=len(found) == len(lines))


def _type_faults(values: Mapping[str, Any]) -> Iterator[Suspect]:
    ingredients = values.get("ingredients") or []
    steps = values.get("instructions") or ""
    if not isinstance(ingredients, list):
        yield Suspect("ingredients", "wrong type", f"a {type(ingredients).__name__}, not a list")
    elif others := [item for item in ingredients if not isinstance(item, str)]:
        yield Suspect("ingredients", "wrong type", f"a {type(others[0]).__name__} in the list, not a text")
    if not isinstance(steps, str):
        yield Suspect("instructions", "wrong type", f"a {type(steps).__name__}, not a text")


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"


def _width(text: str) -> int:
    """Measure a text. A Chinese or Japanese character counts twice, since it says as much as several letters."""
    return len(text) if text.isascii() else len(text) + sum(map(_is_wide, text))


def _ingredient_faults(items: list[str]) -> Iterator[Suspect]:
    """Find a list whose only item seems to hold all the ingredients."""
    if len(items) != 1:
        return
    amounts = len(numbers_in(items[0][:1000]))
    if _width(items[0]) > _LONGEST_INGREDIENT or amounts >= MANY_INGREDIENTS or items[0].count("\n") > 1:
        yield Suspect("ingredients", "one ingredient", "the whole list seems to be in one lump", items)


def _list_faults(field: str, items: list[str]) -> Iterator[Suspect]:
    """Find a list that is given twice over, or a text that was split into its characters."""
    half = len(items) // 2
    if half > 1 and items[:half] == items[half:]:
        yield Suspect(field, "doubled", f"the first {half} items are repeated as the last {half}")
    single = [item for item in items if len(item) == 1]
    # Salt, oil and water are each one character in Chinese, but a whole list of such words is a split string.
    are_words = all(item.isalpha() and _is_wide(item) for item in single) and len(single) < max(8, len(items))
    if len(single) > max(2, half) and not are_words:
        yield Suspect(field, "single characters", f"{len(single)} of {len(items)} items are one character long", single)


def _step_faults(steps: list[str]) -> Iterator[Suspect]:
    """Find instructions that are one long step, or that have labels such as "Step 1" as steps."""
    if len(steps) == 1 and _width(steps[0]) > LONGEST_STEP:
        yield Suspect("instructions", "one lump", f"one step of {len(steps[0])} characters", steps)
    # A label is a short step that comes again with the next number, whatever its word for "step" is.
    numbers: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for step in steps:
        if len(step) <= _LONGEST_LABEL and (number := _NUMBER.search(step.lower())):
            words = words_in(_NUMBER.sub(" ", step.lower()))
            if len(words) <= _MOST_WORDS_OF_A_LABEL:
                numbers[" ".join(words)][int(NUMBER_OF_WORD.get(number[0], number[0]))] = step
    for labels in numbers.values():
        if first := next((labels[n] for n in (1, 2) if n in labels and n + 1 in labels), None):
            reason = f"{len(labels)} steps are only a label, like {first!r}"
            yield Suspect("instructions", "labels as steps", reason, list(labels.values()))
            return


def _number_faults(values: Mapping[str, Any]) -> Iterator[Suspect]:
    """Find times and yields that no recipe has, and a total time that is less than one of its parts."""
    names = ("total_time", "cook_time", "prep_time")
    minutes = {name: values[name] for name in names if isinstance(values.get(name), int | float) and values[name]}
    total = minutes.get("total_time")
    for name, value in minutes.items():
        if not 0 < value <= LONGEST_MINUTES:
            yield Suspect(name, "impossible time", f"{min(max(value, -_HUGE), _HUGE):,.0f} minutes")
        elif total and 0 < total < value:
            yield Suspect("total_time", "impossible time", f"{total:g} minutes in all, but {name} is {value:g}")
            return
    amounts = amounts_in(str(values.get("yields") or ""))
    if amounts and amounts[0].least > MOST_SERVINGS and amounts[0].unit not in MEASURES and amounts[0].word != "kcal":
        yield Suspect("yields", "impossible yield", f"{str(values['yields'])[:40]!r}")


def _text_faults(field: str, text: str) -> Iterator[Suspect]:
    """Find what is left of HTML, of a program or of a wrong encoding in a text. Cheap tests spare the slow patterns."""
    entities = (found for found in _ENTITY.finditer(text) if not found[1] or f"{found[1]};" in html.entities.html5)
    matches = {"entity": next(entities, None)}
    if not matches["entity"] and ("\\u" in text or "u00" in text or "u20" in text):
        matches["entity"] = _ESCAPE.search(text)
    if any(hint in text for hint in _HINTS):
        matches["placeholder"] = _PRINTED.search(text)
    if field in LIST_FIELDS or field == "yields":
        matches["unrounded number"] = _UNROUNDED.search(text)
    matches["tag"] = _TAG.search(text)
    if not text.isascii() and _MAY_BE_MOJIBAKE.search(text):
        matches["mojibake"] = _MOJIBAKE.search(text)
    for kind, found in matches.items():
        if found:
            excerpt = text[max(0, found.start() - 15) : found.start() + 30]
            yield Suspect(field, kind, f"{found[0][:30]!r} in {excerpt!r}", [found[0]])


def is_shown(reading: PageReading, suspect: Suspect, value: Any) -> bool:
    """Whether the page itself shows what makes this value suspect, so that the scraper is right to give it."""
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
    """Whether a label such as "Step 1" only numbers the steps: it is a bare number, or no heading and not marked up."""
    if not words_in(label):
        return True
    marked = reading.markup.get(PROPERTY_OF["instructions"], ())
    headings = (reading.lines[index] for index in reading.headings.get("instructions", ()))
    shown = [line for line in headings if _compact(line.text) == _compact(label)]
    return bool(marked and shown) and label not in marked and not any(map(reading.heading_level, shown))


def _is_one_paragraph(reading: PageReading, text: str) -> bool:
    """Whether one element has all of a text, or all but a heading or a last remark."""
    paragraphs: dict[int, list[str]] = {}
    for line in reading.lines:
        paragraphs.setdefault(line.element, []).append(line.text)
    phrases = phrases_in(words_in(text))
    texts = (" ".join(lines) for lines in paragraphs.values() if len(lines) < 3)
    long_enough = (shown for shown in texts if 2 * len(shown) > len(text))
    return any(share_in(phrases, phrases_in(words_in(shown))) > _SHARE_OF_A_PARAGRAPH for shown in long_enough)


def _compact(text: str) -> str:
    return "".join(text.casefold().split())


def _digits(value: object) -> str:
    return "".join(filter(str.isdigit, str(value).removesuffix(".0")))
