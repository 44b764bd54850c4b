"""The yields in a page's text: "Serves 4", "Makes 2 dozen cookies", "Zutaten für 4 Portionen"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from harness.page.terms import Terms, beginnings, has_joined_script, words_of
from harness.page.values import vocabulary
from harness.page.values.durations import durations_in
from harness.page.values.layout import Layout, unglued
from harness.page.vocabulary import YIELD_WORDS
from harness.records.quantities import NUMBER, NUMBER_WORD, TO, quantities_in, unit_of

_LABELS, _FILLERS = Terms(vocabulary.YIELD_LABELS), Terms(vocabulary.YIELD_FILLERS)
_BEGINNINGS = beginnings(f"{vocabulary.YIELD_LABELS} {YIELD_WORDS} pessoas osob osób _os. fő")
_AMOUNT = re.compile(rf"(?:{NUMBER}(?:{TO}{NUMBER})?|{NUMBER_WORD}) ?([^\W\d_]*)", re.I)
_DIGIT = re.compile(r"\d")
_HAS_AMOUNT = re.compile(rf"[\d¼-¾⅐-⅞]|^(?i:(?:serves|makes|yields?)\b.{{0,20}}?{NUMBER_WORD})")
_ASIDE = re.compile(r" ?\([^\d()]*\)")
_SEPARATOR = re.compile(r"[|•·;,(（\d]|\. |\s[–—/]\s(?=\w)")
# Where the words of a yield end: at the next item of a summary.
_NEXT_ITEM = re.compile(r"[|•·;]|\.(?: |$)|\s[–—/]\s| (?:\S+ )?time\b| \S+:| (?:prep|cook|total|ready)\b", re.I)
_FOR = re.compile(r"\b(?:for|für|pour|voor|para|per|för|til|dla|pro|на) $", re.I)
# "82 people saved this", "per 1 serving".
_PEOPLE_WHO = re.compile(r"(?:people|per?ss?o\w+|os\w*) (?!or |as |als |ou |oder )[a-zà-ÿ]")
_EACH = re.compile(r"\b(?:per|pro|par|por) 1 |[あ当]たり", re.I)
_LONGEST_UNLABELLED, _LONGEST_LABEL = 60, 40
_MOST_AMOUNTS = 8
_MOST_LINES = 150
_MOST_PEOPLE = 100


class ShownYield(NamedTuple):
    """A yield in the text."""

    line: int
    words: str  # without its label
    quote: str
    is_labelled: bool


def shown_yields(layout: Layout) -> list[ShownYield]:
    """Find the yields of the page's own recipe: those with a label first, and otherwise in the page's order."""
    texts = layout.short_texts
    named = layout.lines_with(_BEGINNINGS)
    # A label or a unit may have a line of its own, beside the number's.
    alone = (index for index in named if len(texts[index]) < _LONGEST_LABEL and not _DIGIT.search(texts[index]))
    beside = (other for index in alone for other in (index - 1, index + 1))
    indexes = sorted({*named, *beside} - {-1, len(texts)})[:_MOST_LINES]
    found = [shown for index in indexes if _HAS_AMOUNT.search(texts[index]) for shown in _yields_in_line(layout, index)]
    lines = [shown.line for shown in found]
    own = [shown for shown in found if quantities_in(shown.words) and not layout.is_elsewhere(shown.line, lines)]
    return sorted(own, key=lambda shown: not shown.is_labelled)


def _yields_in_line(layout: Layout, index: int) -> Iterator[ShownYield]:
    if layout.is_in_lists(layout.short_texts[index]):
        return
    text = _ASIDE.sub("", unglued(_with_label_below(layout, index) or layout.text_with_unit(index)))
    for amount in islice(_AMOUNT.finditer(text), _MOST_AMOUNTS):
        before, unit = text[: amount.start()], amount[1]
        label = _label_at_end(before) if before else _label_above(layout, index)
        is_servings = unit_of(unit.lower()) == "servings"
        if not (label or is_servings) or durations_in(amount[0]):
            continue
        words = _NEXT_ITEM.split(text[amount.start() :], maxsplit=1)[0].strip()[:_LONGEST_UNLABELLED]
        if "size" in label.lower() and ((unit and not is_servings) or words.split()[0] == "1"):
            continue  # "Serving size: 4" is a yield, and "Serving size: 1 cup" is none.
        if label:
            yield ShownYield(index, words, label + words, is_labelled=True)
        elif layout.distance(index) is not None and _counts_servings(before, words, text):
            preposition = _FOR.search(before)
            words = (preposition[0] if preposition else "") + words.rstrip(")）")
            yield ShownYield(index, words, words, is_labelled=False)


def _with_label_below(layout: Layout, index: int) -> str:
    """Give a number that stands above its label as if it followed it, or else nothing."""
    below = layout.short_texts[index + 1] if layout.has_label_below(index) else ""
    return f"{below} {layout.short_texts[index]}" if below and _label_at_end(below) == below else ""


def _label_above(layout: Layout, index: int) -> str:
    above = _ASIDE.sub("", layout.short_texts[index - 1]) if index and not layout.has_label_below(index) else ""
    is_label = above and _label_at_end(above) == above and index - 1 in layout.neighbours(index)
    return f"{above} " if is_label and len(layout.short_texts[index]) <= _LONGEST_UNLABELLED else ""


@lru_cache(maxsize=4096)
def _label_at_end(text: str) -> str:
    """Give the label that a text ends with, such as "Serves about ", or nothing if it ends with other words."""
    part = _SEPARATOR.split(text)[-1].lstrip()
    words = words_of(part) if len(part) < _LONGEST_LABEL else []
    if words == ["serving", "size"]:
        return part
    if not any(map(_LABELS.term_of, words)):
        return ""
    unknown = [word for word in words if not (_LABELS.term_of(word) or _FILLERS.term_of(word))]
    # One word may be left over from the item before: "10 mins Serves 4".
    rest = part.partition(" ")[2]
    return part if not unknown else rest if unknown == words[:1] and rest[:1].isupper() else ""


def _counts_servings(before: str, words: str, text: str) -> bool:
    """Whether words such as "4 Portionen" are a yield, and not part of a sentence or a count of readers."""
    if len(text) > _LONGEST_UNLABELLED or words[0].isalpha() or _EACH.search(text) or _PEOPLE_WHO.search(words):
        return False
    other_words = sum(not _FILLERS.term_of(word) for word in words_of(_SEPARATOR.split(before)[-1]))
    is_item = has_joined_script(text) or (other_words <= 1 and len(words_of(words)) <= 4)
    return is_item and all(quantity.least <= _MOST_PEOPLE for quantity in quantities_in(words)[:1])
