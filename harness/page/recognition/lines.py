"""The part that one line of text could play in a recipe."""

import re
from enum import Enum, auto

from harness.page import vocabulary
from harness.page.recognition.text import Line
from harness.page.terms import Terms, has_joined_script, words_of

_INGREDIENT_HEADINGS = Terms(vocabulary.INGREDIENT_HEADINGS)
_METHOD_HEADINGS = Terms(vocabulary.METHOD_HEADINGS)
_UNITS = Terms(vocabulary.UNITS)
_VAGUE_AMOUNTS = Terms(vocabulary.VAGUE_AMOUNTS)
_FOODS = Terms(vocabulary.FOODS)
_COOKING_VERBS = Terms(vocabulary.COOKING_VERBS)
_NUTRIENTS = Terms(vocabulary.NUTRIENTS)
_TIME_UNITS = Terms(vocabulary.TIME_UNITS)
_YIELD_WORDS = Terms(vocabulary.YIELD_WORDS)

_COUNT_AND_TIME = re.compile(r"\d++ [^\W\d]++ ?[—–|·•] ?\d")
_NUMBER = re.compile(r"[\d¼-¾⅐-⅞]++")
_WORD_AFTER_NUMBER = re.compile(r"[\d¼-¾⅐-⅞] ?([^\W\d_¼-¾⅐-⅞]++)")
_LEADING_AMOUNT = re.compile(r"\W{0,3}(?:[¼-¾⅐-⅞]|\d{1,3}(?![\d%]|[.):] ))")
# "flour 150 g", "onion 1, chopped".
_TRAILING_AMOUNT = re.compile(r" [\d¼-¾⅐-⅞][\d/.]{0,4}+(?: ?[^\W\d]{1,12}+\.?)?(?:, \D{1,30})?$")
_TABLE_ROW = re.compile(r"\d\D.* \d{1,3}(?:[-–.,]\d{1,3})?$| \d{1,3}[-–]\d{1,3}$")
_STEP_NUMBER = re.compile(r"\d{1,2}[.)] ")
PRICE = re.compile(r"[$€£¥₽₹] ?\d|\d ?(?:[€₽円]|kr\b|zł|Kč|Ft\b|руб)")
_SEPARATOR = re.compile(r"[,;•·、，]\s*+(?!\d{1,2} ?[a-z]{0,2}$)")
_LONGEST_INGREDIENT = 140
_LONGEST_HEADING = 50


class Role(Enum):
    """What a line can be in a recipe."""

    INGREDIENT_HEADING = auto()
    METHOD_HEADING = auto()
    # An ingredient with an amount, and one without.
    MEASURED = auto()
    FOOD = auto()
    # A number and a few unknown words, which is an ingredient only among others.
    COUNTED = auto()
    OTHER = auto()


def role_of(line: Line) -> Role:
    """Return what a line would be in a recipe, judged by itself."""
    text = line.text
    if len(text) > _LONGEST_INGREDIENT or line.is_main_heading:
        return Role.OTHER
    if line.is_link and not (_LEADING_AMOUNT.match(text) or _TRAILING_AMOUNT.search(text)):
        return Role.OTHER
    words = words_of(text)
    if is_measured(text, words):
        return Role.MEASURED
    if line.is_link or not words or text.endswith((".", "。")):
        return Role.OTHER
    if len(text) <= (16 if has_joined_script(text) else _LONGEST_HEADING):
        if _INGREDIENT_HEADINGS.find(text, words[:4]):
            return Role.INGREDIENT_HEADING
        if _METHOD_HEADINGS.find(text, words[:4]):
            return Role.METHOD_HEADING
        if _FOODS.find(text, words):
            return Role.FOOD
    return Role.COUNTED if _LEADING_AMOUNT.match(text) and not _COOKING_VERBS.term_of(words[0]) else Role.OTHER


def is_measured(text: str, words: list[str]) -> bool:
    """Whether a text, whose `words_of` are given, reads as an ingredient with its amount."""
    if not _NUMBER.search(text):
        return len(words) <= 7 and len(text) <= _LONGEST_HEADING and bool(_VAGUE_AMOUNTS.find(text, words))
    leads = bool(_LEADING_AMOUNT.match(text))
    if _is_step(text, words, leads=leads):
        return False
    has_unit = any(map(_UNITS.term_of, words_of(" ".join(_WORD_AFTER_NUMBER.findall(text)))))
    if has_unit or (has_joined_script(text) and _UNITS.find(text, [])):
        if _NUTRIENTS.find(text, words) and not (len(words) > 3 and _FOODS.find(text, words)):
            return False
        # Some sites cost each ingredient, after its amount. A shop's amount is part of a product's name.
        return leads or not PRICE.search(text)
    is_counted = leads or (len(words) <= 3 and (text[-1].isdigit() or text.partition(", ")[0][-1:].isdigit()))
    return is_counted and len(words) <= 8 and bool(_FOODS.find(text, words))


def _is_step(text: str, words: list[str], *, leads: bool) -> bool:
    """Steps name amounts too: "Add 2 tbsp of the oil"."""
    if has_joined_script(text):
        return len(text) > 40 or text.endswith("。") or len(_COOKING_VERBS.find(text, [])) >= 2
    if leads:
        return len(words) > 4 and text.endswith(".") and bool(_COOKING_VERBS.term_of(words[0]))
    if _STEP_NUMBER.match(text) and len(words) > 6:
        return True
    return len(words) > 10 or bool(words and _COOKING_VERBS.term_of(words[0]))


def is_table_row(text: str) -> bool:
    """Whether it ends in a bare range, or in a figure after its amount, as in a table of cooking times or nutrients."""
    return _TABLE_ROW.search(text) is not None


def states_time(text: str) -> bool:
    """Whether a short line gives a duration."""
    return len(text) <= _LONGEST_HEADING and _follows_number(_TIME_UNITS, text)


def states_yield(text: str) -> bool:
    """Whether a short line says how much a recipe makes, by a word such as "serves" or by a count beside its time."""
    if len(text) > _LONGEST_HEADING:
        return False
    return _YIELD_WORDS.occur_in(text) or (bool(_COUNT_AND_TIME.match(text)) and states_time(text))


def _follows_number(units: Terms, text: str) -> bool:
    return units.occur_in(" ".join(_WORD_AFTER_NUMBER.findall(text)))


def names_food(text: str) -> bool:
    """Whether a text has the word for a common food."""
    return _FOODS.occur_in(text)


def run_in_ingredients(text: str) -> list[str]:
    """The measured items of a list written as a paragraph: "2 eggs, 100 g flour, 1 cup milk"."""
    if len(text) < 15 or len(_NUMBER.findall(text)) < 3:
        return []
    items = _SEPARATOR.split(text.partition(":")[2] or text)
    measured = [item for item in items if len(item) <= 60 and is_measured(item.strip() or "-", words_of(item))]
    return measured if len(measured) >= 3 and 2 * len(measured) >= len(items) else []


def count_amounts(text: str) -> int:
    """Return how many numbers in a text are followed by a unit of measure."""
    return sum(bool(_UNITS.term_of(word)) for word in words_of(" ".join(_WORD_AFTER_NUMBER.findall(text))))


def cooking_verbs(line: Line) -> set[str]:
    """Return the cooking verbs in a line that is long enough to be a step."""
    if line.is_link or len(line.text) < (5 if has_joined_script(line.text) else 12):
        return set()
    return _COOKING_VERBS.find(line.text, words_of(line.text))
