"""How much a page says that its recipe makes: "Serves 4", "Makes 2 dozen cookies", "Zutaten für 4 Portionen"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from harness.page.outline import RecipeOutline, unglued
from harness.page.selectors import Locate, selector_of_node
from harness.records.checks import MARKUP
from harness.records.stated import Statement, overruled
from harness.text.amounts import NUMBER, NUMBER_WORD, TO, Amount, unit_at, yields_in
from harness.text.durations import durations_in
from harness.text.vocabulary import Terms, beginnings, has_joined_script, pattern
from harness.text.words import DIGIT, has_number, numbers_in, words_in

_LABELS = Terms("yields.labels")
_FILLERS = Terms("yields.fillers", "yields.for")
# A quick filter for lines. The Polish "os." counts only in full, since "os" is in too many words.
_BEGINNINGS = beginnings("yields.labels", "units.servings") - {"os"} | {" os."}
_YIELD_CLASS = re.compile(pattern("class_names.yields"), re.I)
_NAMING_ATTRIBUTES = ("name", "id", "class", "aria-label")
_AMOUNT = re.compile(rf"(?:{NUMBER}(?:{TO}{NUMBER})?|{NUMBER_WORD}) ?([^\W\d_]*)", re.I)
_HAS_AMOUNT = re.compile(rf"{DIGIT}|^(?i:(?:serves|makes|yields?)\b.{{0,20}}?{NUMBER_WORD})")
_ASIDE = re.compile(r" ?\([^\d()]*\)")
_SEPARATOR = re.compile(r"[|•·;,(（\d]|\. |\s[–—/]\s(?=\w)")
# Where the words of a yield end: at the next item of a summary.
_NEXT_ITEM = re.compile(r"[|•·;]|\.(?: |$)|\s[–—/]\s| (?:\S+ )?time\b| \S+:| (?:prep|cook|total|ready)\b", re.I)
_FOR = re.compile(rf"\b{pattern('yields.for')} $", re.I)
# "82 people saved this", "per 1 serving".
_PEOPLE_WHO = re.compile(r"(?:people|per?ss?o\w+|os\w*) (?!or |as |als |ou |oder )[a-zà-ÿ]")
_PER_ONE = re.compile(r"\b(?:per|pro|par|por) 1 |[あ当]たり", re.I)
_PER_SERVING = re.compile(pattern("yields.each"), re.I)
# In characters.
_LONGEST_UNLABELLED = 60
_LONGEST_LABEL = 40
_LONGEST_YIELD = 30
# Limits on the work for one page.
_MOST_MARKED = 4
_MOST_INPUTS = 200
_MOST_AMOUNTS = 8
_MOST_LINES = 150
_MOST_PEOPLE = 100  # a larger number without a label is no yield


class ShownYield(NamedTuple):
    """A yield in the text."""

    line: int
    words: str  # without its label
    quote: str
    is_labelled: bool


def read_yields(outline: RecipeOutline, tree: LexborHTMLParser, locate: Locate) -> list[Statement]:
    """State a recipe's yield. Where the text and the markup disagree, the markup's is overruled."""
    marked = [text for text in outline.reading.markup.get("recipeyield", [])[:_MOST_MARKED] if yields_in(text)]
    # Recipe plugins give both "4" and "4 servings". Keep only the one with the unit.
    marked = [text for text in marked if not any(other.startswith(f"{text} ") for other in marked)]
    markup = [Statement(words, MARKUP) for words in marked]
    shown = _shown_yields(outline)
    if not shown:
        return markup or list(islice(_named_as_yield(outline, tree, locate), 1))
    text = [Statement(found.quote, "") for found in shown]
    in_markup = [quantity for words in marked for quantity in yields_in(words)]
    in_text = [quantity for found in shown for quantity in yields_in(found.words)]
    pairs = list(product(in_text, in_markup))
    if any(_agree(*pair) for pair in pairs):
        return markup + text
    # The markup may have taken a size for the yield: "9", where the text says "a 9-inch cake".
    is_size = any(words in numbers_in(found.words) for words, found in product(marked, shown))
    if is_size or any(_contradicts(*pair) for pair in pairs):
        markup = overruled(markup)
    return [text[0]._replace(where=locate(shown[0].line, shown[0].words)), *text[1:], *markup]


def _agree(shown: Amount, marked: Amount) -> bool:
    """Whether two amounts overlap, and the markup has a unit of measure if the text has one."""
    has_unit = marked.is_measure or not shown.is_measure
    return has_unit and shown.least <= marked.most and marked.least <= shown.most


def _contradicts(shown: Amount, marked: Amount) -> bool:
    """Whether the text gives another number of the same thing, or a unit or a fraction that the markup lost."""
    is_same_thing = (shown.dimension or "servings") == (marked.dimension or "servings")
    return is_same_thing or marked.most in (int(shown.least), int(shown.most))


def _named_as_yield(outline: RecipeOutline, tree: LexborHTMLParser, locate: Locate) -> Iterator[Statement]:
    """Yield the numbers that have no label but an icon, or that stand in a field with which readers scale a recipe."""
    for index in outline.lines_named(_YIELD_CLASS):
        text = outline.reading.lines[index].text
        if len(text) <= _LONGEST_YIELD and text[0].isdigit() and yields_in(text):
            yield Statement(text, locate(index, text), weight="open")
    for field in tree.tags("input")[:_MOST_INPUTS]:
        value = field.attrs.get("value") or ""
        is_shown_number = field.attrs.get("type") in (None, "text", "number") and len(value) < 4 and value.isdecimal()
        if (
            is_shown_number
            and int(value)
            and any(_YIELD_CLASS.search(field.attrs.get(key) or "") for key in _NAMING_ATTRIBUTES)
        ):
            yield Statement(value, selector_of_node(tree, field), weight="open")
            return


def _shown_yields(outline: RecipeOutline) -> list[ShownYield]:
    """Find the yields of the page's own recipe: those with a label first, and otherwise in the page's order."""
    texts = outline.short_texts
    named = outline.lines_with(_BEGINNINGS) + outline.reading.headings.get("ingredients", [])
    # A label or a unit may have a line of its own, beside the number's.
    alone = (index for index in named if len(texts[index]) < _LONGEST_LABEL and not has_number(texts[index]))
    beside = (other for index in alone for other in (index - 1, index + 1))
    indexes = sorted({*named, *beside} - {-1, len(texts)})[:_MOST_LINES]
    found = [
        shown for index in indexes if _HAS_AMOUNT.search(texts[index]) for shown in _yields_in_line(outline, index)
    ]
    lines = [shown.line for shown in found]
    of_this_recipe = [
        shown for shown in found if yields_in(shown.words) and not outline.is_elsewhere(shown.line, lines)
    ]
    return sorted(of_this_recipe, key=lambda shown: not shown.is_labelled)


def _yields_in_line(outline: RecipeOutline, index: int) -> Iterator[ShownYield]:
    """Yield the amounts in a line that follow a label ("Serves 4") or count servings ("4 portions")."""
    if outline.is_in_lists(index):
        return
    text = _ASIDE.sub("", unglued(_with_label_below(outline, index) or outline.text_with_unit(index)))
    for amount in islice(_AMOUNT.finditer(text), _MOST_AMOUNTS):
        before = text[: amount.start()]
        unit = amount[1]
        label = _label_at_end(before) if before else _label_above(outline, index)
        is_servings = unit_at(unit.lower()) == "servings"
        if unit and not is_servings and _opens_ingredients(outline, index, before):
            label = before
        if not (label or is_servings) or durations_in(amount[0]):
            continue
        words = _NEXT_ITEM.split(text[amount.start() :], maxsplit=1)[0].strip()[:_LONGEST_UNLABELLED]
        if "size" in label.lower() and ((unit and not is_servings) or words.split()[0] == "1"):
            continue  # "Serving size: 4" is a yield, and "Serving size: 1 cup" is none.
        if label:
            yield ShownYield(index, words, label + words, is_labelled=True)
        elif outline.distance(index) is not None and _counts_servings(before, words, text):
            preposition = _FOR.search(before)
            words = (preposition[0] if preposition else "") + words.rstrip(")）")
            yield ShownYield(index, words, words, is_labelled=False)


def _opens_ingredients(outline: RecipeOutline, index: int, before: str) -> bool:
    """Whether a number follows "Ingredients for", in one line or two."""
    headings = outline.reading.headings.get("ingredients", ())
    if index in headings:
        most_words = 2  # "Ingredients for"
    elif index - 1 in headings:
        most_words = 1  # "for"
    else:
        most_words = 0
    return bool(_FOR.search(before)) and len(words_in(before)) <= most_words


def _with_label_below(outline: RecipeOutline, index: int) -> str:
    """Turn the line "20" above the line "Makes" into "Makes 20". Give a blank for any other line."""
    if not outline.has_label_below(index):
        return ""
    below = outline.short_texts[index + 1]
    return f"{below} {outline.short_texts[index]}" if _is_label(below) else ""


def _label_above(outline: RecipeOutline, index: int) -> str:
    """Give the label that has a line of its own above a number, with a space after it, or else a blank."""
    if index == 0 or outline.has_label_below(index) or len(outline.short_texts[index]) > _LONGEST_UNLABELLED:
        return ""
    above = _ASIDE.sub("", outline.short_texts[index - 1])
    return f"{above} " if _is_label(above) and index - 1 in outline.neighbours(index) else ""


def _is_label(text: str) -> bool:
    """Whether a text is the label of a yield, and nothing else."""
    return bool(text) and _label_at_end(text) == text


@lru_cache(maxsize=4096)
def _label_at_end(text: str) -> str:
    """Give the label that a text ends with, such as "Serves about ", or nothing if it ends with other words."""
    part = _SEPARATOR.split(text)[-1].lstrip()
    words = words_in(part) if len(part) < _LONGEST_LABEL else []
    if words == ["serving", "size"]:
        return part
    if not any(map(_LABELS.term_of, words)):
        return ""
    unknown = [word for word in words if not (_LABELS.term_of(word) or _FILLERS.term_of(word))]
    if not unknown:
        return part
    # One word may be left over from the item before: "10 mins Serves 4".
    rest = part.partition(" ")[2]
    return rest if unknown == words[:1] and rest[:1].isupper() else ""


def _counts_servings(before: str, words: str, text: str) -> bool:
    """Whether words such as "4 Portionen" are a yield, and not part of a sentence or a count of readers."""
    if len(text) > _LONGEST_UNLABELLED or words[0].isalpha() or _PER_ONE.search(text) or _PEOPLE_WHO.search(words):
        return False
    if _PER_SERVING.search(before):  # The basis of an estimate: "Nutrition per serving (4 servings)".
        return False
    other_words = [word for word in words_in(_SEPARATOR.split(before)[-1]) if not _FILLERS.term_of(word)]
    is_item = has_joined_script(text) or (len(other_words) <= 1 and len(words_in(words)) <= 4)
    return is_item and all(quantity.least <= _MOST_PEOPLE for quantity in yields_in(words)[:1])
