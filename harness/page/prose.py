"""Find the recipes in a page's visible text, without markup: a list of ingredients, and a method that goes with it.

This serves to recognise a recipe page. Each line gets a role by its words (see `text.roles`). Lines of ingredients that
stand close together are a list, and a list has a method if enough different cooking verbs follow it. An ingredient is
*measured* if it has an amount.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from harness.records.stated import Element, Line
from harness.text.durations import durations_in
from harness.text.roles import (
    COOKING_VERBS,
    FOODS,
    LEADING_NUMBER,
    LONGEST_HEADING,
    count_measures,
    part_headed_by,
    role_of,
)
from harness.text.vocabulary import Terms, has_joined_script
from harness.text.words import DIGIT, numbers_in

_YIELD_WORDS = Terms("yields.labels", "units.servings")
_BARE_AMOUNT = re.compile(rf"{DIGIT}(?:{DIGIT}|[ .,/⁄–-]){{0,8}}")
# "4 people — 90 minutes".
_COUNT_AND_TIME = re.compile(r"\d++ [^\W\d]++ ?[—–|·•] ?\d")
# "flour 150 g", "onion 1, chopped".
_TRAILING_AMOUNT = re.compile(r" [\d¼-¾⅐-⅞][\d/.]{0,4}+(?: ?[^\W\d]{1,12}+\.?)?(?:, \D{1,30})?$")
# A bare range, or a figure after an amount, as in a table of cooking times or nutrients.
_TABLE_ROW = re.compile(r"\d\D.* \d{1,3}(?:[-–.,]\d{1,3})?$| \d{1,3}[-–]\d{1,3}$")
_SEPARATOR = re.compile(r"[,;•·、，]\s*+(?!\d{1,2} ?[a-z]{0,2}$)")
# Lines that may lie between two ingredients, and between the heading and the first (servings, unit switches).
_WIDEST_GAP = 4
_WIDEST_GAP_AFTER_HEADING = 12
_SENTENCE_LENGTH = 100  # characters; a longer line is a sentence even without a full stop
_MOST_LISTS = 50
_LEAST_SHARE_REPEATED = 0.8  # of the shorter list, for two lists to be the same
# How many lines after a list, and before it, are searched for its method.
_METHOD_LINES = 100
_METHOD_LINES_BEFORE = 25
# How far a method without a heading may lie from a list without one.
_FIRST_STEP_LINES = 8
_SUMMARY_LINES = 40  # how far above a list its time and yield may stand
_MOST_METHODS = 10
# In characters.
_MOST_CHARACTERS = 2000  # of a line
_SHORTEST_STEP = 12
_SHORTEST_JOINED_STEP = 5
_SHORTEST_RUN_IN_LIST = 15
_LONGEST_RUN_IN_ITEM = 60


@dataclass(slots=True)
class IngredientList:
    """A run of ingredient lines, from the line `start` to the one before `end`."""

    start: int
    end: int
    heading: str = ""
    method_heading: str = ""
    measured: set[str] = field(default_factory=set)
    unmeasured: set[str] = field(default_factory=set)

    @property
    def size(self) -> int:
        """The number of different ingredients."""
        return len(self.measured) + len(self.unmeasured)

    @property
    def is_plausible(self) -> bool:
        """Whether it is long enough, and names enough foods, to be a recipe's list without other signs."""
        table_rows = len([text for text in self.measured if _TABLE_ROW.search(text)])
        if self.size < 2 or table_rows > self.size / 2:
            return False
        foods = len([text for text in self.measured | self.unmeasured if FOODS.find(text)])
        if self.heading:
            foods_needed = 1 if self.measured else 2
            return len(self.measured) >= 3 or foods >= foods_needed
        return len(self.measured) >= 3 and foods >= 2

    def repeats(self, other: "IngredientList") -> bool:
        """Whether the two have nearly the same ingredients."""
        shared = len(self.measured & other.measured) + len(self.unmeasured & other.unmeasured)
        return shared >= _LEAST_SHARE_REPEATED * min(self.size, other.size)


@dataclass(frozen=True, slots=True)
class Prose:
    """What a page's text has of recipes."""

    # The lists that have a method, without repeats such as a print version.
    recipes: list[IngredientList]
    # Whether it has a list of ingredients or a method, perhaps without the other.
    has_part: bool


def read_prose(lines: list[Line], elements: list[Element]) -> Prose:
    """Find the recipes in a page's lines."""
    text = _ClassifiedLines(lines, elements)
    runs = [found for found in text.ingredient_lists() if found.size]
    lists = list(islice((found for found in runs if found.is_plausible), _MOST_LISTS))
    recipes: list[IngredientList] = []
    next_starts = [*(later.start for later in lists[1:]), len(lines)]
    for found, next_start in zip(lists, next_starts, strict=False):
        end = min(next_start, found.end + _METHOD_LINES)
        found.method_heading = text.method_heading(found.end, end)
        if _has_method_after(text, found, end) and not any(map(found.repeats, recipes)):
            recipes.append(found)
    if lists and not recipes:
        longest = max(lists, key=lambda found: len(found.measured))
        if _has_method_around(text, longest):
            recipes.append(longest)
    if not lists:
        recipes += islice(_small_recipes(text, runs[:_MOST_LISTS]), 1)
    return Prose(recipes, has_part=bool(lists) or text.has_headed_method())


def _has_method_after(text: "_ClassifiedLines", ingredient_list: IngredientList, end: int) -> bool:
    """Whether a method stands between a list and the line `end`."""
    # A drink's whole method may be the next line.
    if (
        len(ingredient_list.measured) >= 3
        and text.count_verbs(ingredient_list.end, min(end, ingredient_list.end + 2)) >= 2
    ):
        return True
    if text.count_verbs(ingredient_list.end, end) < _verbs_needed(ingredient_list):
        return False
    # An article has lists of foods too, and cooking verbs strewn over the rest of it.
    return bool(ingredient_list.heading or ingredient_list.method_heading) or text.is_method_near(
        ingredient_list, ingredient_list.end
    )


def _has_method_around(text: "_ClassifiedLines", ingredient_list: IngredientList) -> bool:
    """Whether a long list has a method that comes first, or that is spread between the ingredients of each step."""
    amounts_needed = 3 if ingredient_list.heading else 5
    if len(ingredient_list.measured) < amounts_needed:
        return False
    first = max(0, ingredient_list.start - _METHOD_LINES_BEFORE)
    is_near = bool(ingredient_list.heading) or text.is_method_near(ingredient_list, first)
    return is_near and text.count_verbs(first, ingredient_list.end + _METHOD_LINES) >= 4


def _small_recipes(text: "_ClassifiedLines", runs: list[IngredientList]) -> Iterator[IngredientList]:
    """Yield recipes with few or unknown ingredients, or with no list at all.

    They count only with headings for both parts, or with a time and a yield above them.
    """
    for found in runs:
        end = found.end + _FIRST_STEP_LINES
        if len(found.measured) > len(found.unmeasured) and text.count_verbs(found.end, end) >= 2:
            found.method_heading = text.method_heading(found.end, end)
            is_summed_up = text.count_verbs(found.end, found.end + 3) >= 2 and text.has_summary(found.start)
            if is_summed_up or (found.heading and found.method_heading):
                yield found
    for start in text.method_starts():
        method = text.lines[start + 1 : start + 4]
        amounts = sum(count_measures(line.text) for line in method)
        if amounts >= 2 and text.count_verbs(start, start + 4) >= 2 and text.has_summary(start):
            yield IngredientList(start, start, method_heading=text.lines[start].text)


def _verbs_needed(ingredient_list: IngredientList) -> int:
    """Tell how many cooking verbs must follow a list. The fewer headings and amounts it has, the more it needs."""
    has_amounts = len(ingredient_list.measured) >= 2
    if ingredient_list.heading and ingredient_list.method_heading:
        return 1 if has_amounts else 2
    if not has_amounts:
        return 6
    return 2 if ingredient_list.heading or ingredient_list.method_heading else 3


class _ClassifiedLines:
    """A page's lines, each with its role or with the part that it heads."""

    def __init__(self, lines: list[Line], elements: list[Element]) -> None:
        self.lines = [line._replace(text=line.text[:_MOST_CHARACTERS]) for line in lines]
        for index, (above, line) in enumerate(pairwise(lines), 1):
            # Layouts often put an amount and its name in boxes of their own.
            if len(line.text) <= LONGEST_HEADING and _BARE_AMOUNT.fullmatch(above.text):
                self.lines[index] = line._replace(text=f"{above.text} {line.text}")
        self.roles = ["other" if elements[line.element].tag == "h1" else _role(line) for line in self.lines]

    def ingredient_lists(self) -> Iterator[IngredientList]:
        """Yield each run of ingredient lines; some are empty. A run ends at a step, a new heading or a wide gap."""
        current = IngredientList(0, 0)
        for index, (line, role) in enumerate(zip(self.lines, self.roles, strict=True)):
            items = [] if line.is_link else _run_in_ingredients(line.text)
            if role == "measured" and not items:
                items = [line.text]
            is_step = bool(current.size) and not items and (role == "instructions" or _is_instruction(line))
            is_new = role == "ingredients" and not (current.heading and current.size)
            widest_gap = _WIDEST_GAP if current.size else _WIDEST_GAP_AFTER_HEADING
            if is_step or is_new or index - current.end > widest_gap:
                yield current
                current = IngredientList(index, index, line.text if role == "ingredients" else "")
            if items:
                if not current.heading and not current.size:
                    current.start = index
                current.measured.update(items)
                current.end = index + 1
            elif (role == "food" and current.measured) or (role in ("food", "counted") and current.heading):
                current.unmeasured.add(line.text)
                current.end = index + 1
        yield current

    def count_verbs(self, start: int, end: int) -> int:
        """Count the different cooking verbs in the lines from `start` to `end`."""
        lines = zip(self.lines[start:end], self.roles[start:end], strict=True)
        return len({verb for line, role in lines if role != "measured" for verb in _cooking_verbs(line)})

    def method_heading(self, start: int, end: int) -> str:
        """Give the text of the first heading of a method in the lines from `start` to `end`, or a blank."""
        roles = self.roles[start:end]
        return self.lines[start + roles.index("instructions")].text if "instructions" in roles else ""

    def method_starts(self) -> Iterator[int]:
        """Yield the lines that head a method."""
        return islice((index for index, role in enumerate(self.roles) if role == "instructions"), _MOST_METHODS)

    def has_headed_method(self) -> bool:
        """Whether a heading of a method has steps below it."""
        return any(self.count_verbs(start, start + 12) >= 3 for start in self.method_starts())

    def is_method_near(self, ingredient_list: IngredientList, start: int) -> bool:
        """Whether steps lie between this line and just past the list, or a recipe's summary stands above the list."""
        return self.count_verbs(start, ingredient_list.end + _FIRST_STEP_LINES) >= 3 or self.has_summary(
            ingredient_list.start
        )

    def has_summary(self, end: int) -> bool:
        """Whether a time and a yield stand above this line, as they do at the top of a recipe."""
        lines = self.lines[max(0, end - _SUMMARY_LINES) : end + 1]
        above = [line.text for line in lines if not line.is_link and len(line.text) <= LONGEST_HEADING]
        times = list(filter(durations_in, above))
        return bool(times) and (any(map(_YIELD_WORDS.find, above)) or any(map(_COUNT_AND_TIME.match, times)))


def _is_instruction(line: Line) -> bool:
    """Whether a line is a sentence with two or more cooking verbs."""
    is_sentence = len(line.text) > _SENTENCE_LENGTH or line.text.endswith((".", "。"))
    return is_sentence and len(_cooking_verbs(line)) >= 2


def _role(line: Line) -> str:
    """Give the part that a line heads, or else its role. A link counts only if it is an ingredient with an amount."""
    if not line.is_link:
        return part_headed_by(line.text) or role_of(line.text)
    has_amount = LEADING_NUMBER.match(line.text) or _TRAILING_AMOUNT.search(line.text)
    return "measured" if has_amount and role_of(line.text) == "measured" else "other"


def _run_in_ingredients(text: str) -> list[str]:
    """Give the measured items of a list written as a paragraph: "2 eggs, 100 g flour, 1 cup milk"."""
    if len(text) < _SHORTEST_RUN_IN_LIST or len(numbers_in(text)) < 3:
        return []
    items = _SEPARATOR.split(text.partition(":")[2] or text)
    measured = [item for item in items if len(item) <= _LONGEST_RUN_IN_ITEM and role_of(item.strip()) == "measured"]
    return measured if len(measured) >= 3 and len(measured) >= len(items) / 2 else []


def _cooking_verbs(line: Line) -> set[str]:
    """Give the cooking verbs in a line that is long enough to be a step."""
    shortest = _SHORTEST_JOINED_STEP if has_joined_script(line.text) else _SHORTEST_STEP
    if line.is_link or len(line.text) < shortest:
        return set()
    return COOKING_VERBS.find(line.text)
