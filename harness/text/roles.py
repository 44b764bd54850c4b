"""What a line would be in a recipe, judged by its words alone."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from harness.text.amounts import UNITS
from harness.text.nutrients import NUTRIENTS
from harness.text.vocabulary import Terms, has_joined_script
from harness.text.words import DIGIT, Words, has_number, words_in

# The parts of a recipe that a heading may open. An aside is notes, tips, nutrition or the like.
RecipePart = Literal["equipment", "aside", "ingredients", "instructions"]
LineRole = Literal[
    "heading",
    "measured",  # an ingredient with an amount
    "food",  # one without
    "counted",  # a number and a few unknown words, which is an ingredient only among others
    "imperative",  # a sentence that opens with a verb of cooking
    "step",  # any other sentence that has one
    "other",
]
INGREDIENT_ROLES = ("measured", "food")
STEP_ROLES = ("imperative", "step")
# In characters.
LONGEST_HEADING = 50
LONGEST_INGREDIENT = 160
FOODS = Terms("cooking.foods")
COOKING_VERBS = Terms("cooking.verbs")
LEADING_NUMBER = re.compile(rf"\W{{0,3}}{DIGIT}")
# "2.", "Step 2:", "②".
STEP_NUMBER = re.compile(r"(?:[^\W\d]{1,8} ?)?\d{1,2} ?[.):、](?!\d)|\d{1,2} [\u3040-\u9fff]|[①-⑳❶-❿]")
PRICE = re.compile(r"[$€£¥₽₹] ?\d|\d ?(?:[€₽円]|kr\b|zł|Kč|Ft\b|руб)")

_PARTS: tuple[RecipePart, ...] = ("equipment", "aside", "ingredients", "instructions")
_HEADINGS = {part: Terms(f"headings.{part}") for part in _PARTS}
_ANY_HEADING = Terms(*(f"headings.{part}" for part in _PARTS))
_GROUP = Terms("headings.group")
_VAGUE_AMOUNTS = Terms("cooking.vague_amounts")
_TOOLS = Terms("cooking.tools")
_PROMOTIONS = Terms("promotion.adverts", "promotion.purchases")
_FOR = Terms("yields.for")
_ADDRESS = re.compile(r"https?://|www\.|[@#][a-zA-Z]{4}|©")
_GENERIC_HEADING = re.compile(r"instru[ck]|section|untitled|default|heading", re.I)
_AFTER_NUMBER = re.compile(rf"{DIGIT} ?([^\W\d_¼-¾⅐-⅞]++)")
# A number that is no year, percentage or number of a step.
_LEADING_AMOUNT = re.compile(r"\W{0,3}(?:[¼-¾⅐-⅞]|\d{1,3}(?![\d%]|[.):] ))")
# In characters. "Joined" is for scripts without spaces; see `has_joined_script`.
_LONGEST_JOINED_HEADING = 16
_LONGEST_JOINED_INGREDIENT = 40
_SHORTEST_STEP = 12
_OPENING = 250  # no more of a line is read
# The most words of an ingredient that has a vague amount, a count without a unit, or its amount further on.
_MOST_WORDS_VAGUE = 7
_MOST_WORDS_COUNTED = 8
_MOST_WORDS_LATE_AMOUNT = 10


@lru_cache(maxsize=8192)
def role_of(text: str) -> LineRole:
    """Tell what a line reads like.

    >>> [role_of(text) for text in ("Nutrition facts", "nutritional yeast", "2 EL Öl", "Stir in the oil and the salt.")]
    ['heading', 'food', 'measured', 'imperative']
    """
    if part_headed_by(text):
        return "heading"
    text = text[:_OPENING]
    words = words_in(text)
    if len(text) <= LONGEST_INGREDIENT and _is_measured(text, words):
        return "measured"
    opens_with_verb = bool(words and COOKING_VERBS.term_of(words[0]))
    if opens_with_verb and len(words) > 3:
        return "imperative"
    is_food = len(text) <= LONGEST_HEADING and bool(FOODS.find(text, words))
    if len(text) <= LONGEST_INGREDIENT and words and not text.endswith((".", "。")):
        if is_food:
            return "food"
        if _LEADING_AMOUNT.match(text) and not opens_with_verb:
            return "counted"
    if (len(text) >= _SHORTEST_STEP or has_joined_script(text)) and COOKING_VERBS.find(text, words):
        return "step"
    return "food" if is_food else "other"


def part_headed_by(text: str) -> RecipePart | None:
    """Tell which part of a recipe a line opens, alone or as its label: "Notes", "Tip: add a lime"."""
    label = text.partition(":")[0]
    return _part_named(label) if 0 < len(label) <= LONGEST_HEADING else None


@lru_cache(maxsize=8192)
def _part_named(label: str) -> RecipePart | None:
    """Tell which part of a recipe a short text is the heading of, if any."""
    if LEADING_NUMBER.match(label) or (len(label) > _LONGEST_JOINED_HEADING and has_joined_script(label)):
        return None
    words = words_in(label.partition("(")[0])
    # In what may be a sentence, the heading's word must come early.
    if len(words) > 4:
        opening = words[:1]
    elif words and COOKING_VERBS.term_of(words[0]):
        opening = words[:3]
    else:
        opening = words
    if (len(words) > 1 and label.endswith((".", "。"))) or not _ANY_HEADING.find(label, opening):
        return None
    part = next(part for part, terms in _HEADINGS.items() if terms.find(label, opening))
    # "Nutritional yeast" and "asparagus tips" are foods, though "Tips for the sauce" is none.
    return None if part == "aside" and FOODS.find("", words[:2]) else part


def _is_measured(text: str, words: Words) -> bool:
    """Whether a line is an ingredient with an amount: "200 g flour", "2 eggs", "a pinch of salt"."""
    if not has_number(text):
        return len(words) <= _MOST_WORDS_VAGUE and bool(_VAGUE_AMOUNTS.find(text, words))
    starts_with_amount = bool(_LEADING_AMOUNT.match(text))
    if _is_step(text, words, starts_with_amount=starts_with_amount):
        return False
    if count_measures(text) or (has_joined_script(text) and UNITS.find(text, [])):
        if NUTRIENTS.find(text, words) and not (len(words) > 3 and FOODS.find(text, words)):
            return False
        # Some sites cost each ingredient, after its amount. A shop's amount is part of a product's name.
        return starts_with_amount or not PRICE.search(text)
    # With no unit, a number counts a food: "2 eggs", or "onion 1, chopped".
    is_counted = starts_with_amount or (len(words) <= 3 and text.partition(", ")[0][-1:].isdigit())
    return is_counted and len(words) <= _MOST_WORDS_COUNTED and bool(FOODS.find(text, words))


def _is_step(text: str, words: Words, *, starts_with_amount: bool) -> bool:
    """Whether a line with a number is a step, as "Add 2 tbsp of the oil" is, and no ingredient."""
    if has_joined_script(text):
        return len(text) > _LONGEST_JOINED_INGREDIENT or text.endswith("。")
    if starts_with_amount:
        return len(words) > 4 and text.endswith(".") and bool(COOKING_VERBS.term_of(words[0]))
    return len(words) > _MOST_WORDS_LATE_AMOUNT or bool(words and COOKING_VERBS.term_of(words[0]))


def count_measures(text: str) -> int:
    """Count the numbers in a text that a unit of measure follows."""
    return len([word for word in words_in(" ".join(_AFTER_NUMBER.findall(text))) if UNITS.term_of(word)])


def is_label(heading: str) -> bool:
    """Whether a heading says only that a step or a method follows, as "Step 2", "3" and "First instruction" do."""
    words = words_in(heading)
    return len(words) <= 2 and bool(
        not words or _HEADINGS["instructions"].find(heading) or _GENERIC_HEADING.search(heading)
    )


def names_group(text: str) -> bool:
    """Whether a text is worded as the heading of a group: "Topping:", "For the sauce"."""
    return text.endswith((":", "：")) or bool(text[:1].isalpha() and _GROUP.opening(text[:LONGEST_HEADING]))


def names_tool(text: str) -> bool:
    """Whether a line names a tool. In "butter, for the cake tin", that is only a remark."""
    words = words_in(text[:LONGEST_INGREDIENT].partition(",")[0].partition("(")[0])
    before_for = list(takewhile(lambda word: not _FOR.term_of(word), words))
    return bool(_TOOLS.find("", before_for))


def is_promotion(text: str) -> bool:
    """Whether a text has an address, or a word of advertising, in it."""
    return bool(_ADDRESS.search(text) or _PROMOTIONS.find(text))


def is_advert(text: str) -> bool:
    """Whether a text promotes something, and tells a cook nothing."""
    return len(text) < _OPENING and is_promotion(text) and role_of(text) not in ("measured", *STEP_ROLES)
