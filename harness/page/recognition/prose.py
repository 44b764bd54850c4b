"""Recipes in a page's text: a list of ingredients, and a method that goes with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from harness.page.recognition.lines import Role, cooking_verbs, names_food, role_of, run_in_ingredients
from harness.page.recognition.text import Line

# Lines that may lie between two ingredients, and between the heading and the first (servings, unit switches).
_WIDEST_GAP = 4
_WIDEST_GAP_AFTER_HEADING = 12
_SENTENCE_LENGTH = 100
_MOST_LISTS = 50
_METHOD_LINES = 100
_METHOD_LINES_BEFORE = 25


@dataclass(slots=True)
class IngredientList:
    start: int
    end: int
    heading: str = ""
    method_heading: str = ""
    measured: set[str] = field(default_factory=set)
    unmeasured: set[str] = field(default_factory=set)

    @property
    def size(self) -> int:
        return len(self.measured) + len(self.unmeasured)

    @property
    def is_plausible(self) -> bool:
        if self.size < 2:
            return False
        foods = sum(map(names_food, self.measured | self.unmeasured))
        if self.heading:
            return len(self.measured) >= 3 or foods >= (1 if self.measured else 2)
        return len(self.measured) >= 3 and foods >= 2

    def repeats(self, other: "IngredientList") -> bool:
        shared = len(self.measured & other.measured) + len(self.unmeasured & other.unmeasured)
        return shared >= 0.8 * min(self.size, other.size)


@dataclass(frozen=True, slots=True)
class Prose:
    # The lists that have a method, without repeats such as a print version.
    recipes: list[IngredientList]
    # Whether it has a list of ingredients or a method, perhaps without the other.
    has_part: bool


def read_prose(lines: list[Line]) -> Prose:
    text = _Text(lines, [role_of(line) for line in lines])
    lists = list(islice((found for found in text.ingredient_lists() if found.is_plausible), _MOST_LISTS))
    recipes: list[IngredientList] = []
    for found, limit in zip(lists, [*(later.start for later in lists[1:]), len(lines)], strict=False):
        end = min(limit, found.end + _METHOD_LINES)
        found.method_heading = text.method_heading(found.end, end)
        # A drink's whole method may be the next line.
        has_next_step = len(found.measured) >= 3 and text.verbs(found.end, min(end, found.end + 2)) >= 2
        has_method = has_next_step or text.verbs(found.end, end) >= _verbs_needed(found)
        if has_method and not any(map(found.repeats, recipes)):
            recipes.append(found)
    if lists and not recipes:
        # The method may come first, or be spread between the ingredients of each step.
        found = max(lists, key=lambda found: len(found.measured))
        is_clear = len(found.measured) >= (3 if found.heading else 5)
        if is_clear and text.verbs(max(0, found.start - _METHOD_LINES_BEFORE), found.end + _METHOD_LINES) >= 4:
            recipes.append(found)
    return Prose(recipes, bool(lists) or text.has_headed_method())


def _verbs_needed(found: IngredientList) -> int:
    """The less a page's headings and amounts say, the more its verbs must."""
    headings = bool(found.heading) + bool(found.method_heading)
    if len(found.measured) < 2:
        return 2 if headings == 2 else 6
    return 3 - headings


@dataclass(frozen=True, slots=True)
class _Text:
    lines: list[Line]
    roles: list[Role]

    def ingredient_lists(self) -> Iterator[IngredientList]:
        current = IngredientList(0, 0)
        for index, (line, role) in enumerate(zip(self.lines, self.roles, strict=True)):
            items = [] if line.is_link else run_in_ingredients(line.text)
            if role is Role.MEASURED and not items:
                items = [line.text]
            is_step = bool(current.size) and not items and (role is Role.METHOD_HEADING or _is_instruction(line))
            is_new = role is Role.INGREDIENT_HEADING and not (current.heading and current.size)
            if is_step or is_new or index - current.end > (_WIDEST_GAP if current.size else _WIDEST_GAP_AFTER_HEADING):
                yield current
                current = IngredientList(index, index, line.text if role is Role.INGREDIENT_HEADING else "")
            if items:
                if not current.heading and not current.size:
                    current.start = index
                current.measured.update(items)
                current.end = index + 1
            elif (role is Role.FOOD and current.measured) or (role in (Role.FOOD, Role.COUNTED) and current.heading):
                current.unmeasured.add(line.text)
                current.end = index + 1
        yield current

    def verbs(self, start: int, end: int) -> int:
        """The number of different cooking verbs in these lines."""
        lines = zip(self.lines[start:end], self.roles[start:end], strict=True)
        return len({verb for line, role in lines if role is not Role.MEASURED for verb in cooking_verbs(line)})

    def method_heading(self, start: int, end: int) -> str:
        roles = self.roles[start:end]
        return self.lines[start + roles.index(Role.METHOD_HEADING)].text if Role.METHOD_HEADING in roles else ""

    def has_headed_method(self) -> bool:
        starts = (index for index, role in enumerate(self.roles) if role is Role.METHOD_HEADING)
        return any(self.verbs(start, start + 12) >= 3 for start in islice(starts, 10))


def _is_instruction(line: Line) -> bool:
    is_sentence = len(line.text) > _SENTENCE_LENGTH or line.text.endswith((".", "。"))
    return is_sentence and len(cooking_verbs(line)) >= 2
