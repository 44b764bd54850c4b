"""Which lines of a page sum up its own recipe, and which belong to steps, comments or the cards of other recipes."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from harness.page import vocabulary
from harness.page.terms import Terms, words_of
from harness.records.stated import PageReading

INGREDIENT_HEADINGS = Terms(vocabulary.INGREDIENT_HEADINGS)
METHOD_HEADINGS = Terms(vocabulary.METHOD_HEADINGS)
_ELSEWHERE = re.compile(
    r"related|similar|recommend|comment(?!s?-(?:open|closed))|reviews?(?![a-z])|popular|trending|teaser|filter"
    r"|(?:sub|mega|main|nav)-?menu|newsletter|cookie-|consent|nutri",
    re.I,
)
_GLUED = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ][a-zà-ÿ])")
LONGEST_HEADING = 50
# In lines: how far a summary may lie above and below the title, and above and below the start of the ingredients.
_AROUND_TITLE = (8, 25)
_AROUND_INGREDIENTS = (25, 5)
_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 160
_FARTHEST_NAMED = 12
_MOST_ANCHORS = 12
_LONGEST_CARD = 14


class Layout:
    """Where a recipe's title and ingredients stand on its page, which tells what the lines around them are."""

    def __init__(self, reading: PageReading, titles: Collection[str]) -> None:
        self.reading = reading
        names = {title.casefold() for title in titles}
        first_ingredients = reading.markup.get("recipeingredient", [])[:1]
        self.title_lines: list[int] = []
        self.ingredient_starts: list[int] = []
        for index, line in enumerate(reading.lines):
            text = line.text
            if len(text) > _LONGEST_TITLE:
                continue
            if text.casefold() in names:
                self.title_lines.append(index)
            elif not line.is_link and (text in first_ingredients or _is_ingredient_heading(text)):
                self.ingredient_starts.append(index)
        del self.title_lines[_MOST_ANCHORS:], self.ingredient_starts[_MOST_ANCHORS:]
        # Each line's text if it could be part of a summary, or else nothing.
        self.short_texts = [
            "" if line.is_link or len(line.text) > _LONGEST_SUMMARY else line.text for line in reading.lines
        ]
        self._anchors = self.title_lines + self.ingredient_starts

    def distance(self, index: int) -> int | None:
        """Count the lines from a line to the title or the ingredients. Give None if it is too far to sum them up."""
        spans = ((self.title_lines, _AROUND_TITLE), (self.ingredient_starts, _AROUND_INGREDIENTS))
        return min(
            (
                abs(index - anchor)
                for anchors, (above, below) in spans
                for anchor in anchors
                if anchor - above <= index <= anchor + below
            ),
            default=None,
        )

    def lines_near(self, farthest: int) -> list[int]:
        """List the lines, other than titles, whose `distance` is at most this."""
        spans = ((self.title_lines, _AROUND_TITLE), (self.ingredient_starts, _AROUND_INGREDIENTS))
        near = {
            index
            for anchors, (above, below) in spans
            for anchor in anchors
            for index in range(anchor - min(above, farthest), anchor + min(below, farthest) + 1)
        }
        return sorted(index for index in near.difference(self.title_lines) if 0 <= index < len(self.reading.lines))

    def lines_named(self, pattern: re.Pattern[str]) -> Iterator[int]:
        """Yield the lines of the summary that are all the text of an element with such a class."""
        reading = self.reading
        for index in self.lines_near(_FARTHEST_NAMED):
            around = (reading.elements[at] for at in islice(reading.ancestry(reading.lines[index].element), 2))
            is_named = any(element.end - element.start == 1 and pattern.search(element.classes) for element in around)
            if is_named and not self.is_elsewhere(index):
                yield index

    def is_elsewhere(self, index: int, alike: Collection[int] = ()) -> bool:
        """Whether a line speaks of something other than the page's recipe. `alike` are lines of the same kind."""
        reading = self.reading
        for position in reading.ancestry(reading.lines[index].element):
            element = reading.elements[position]
            if any(element.start <= anchor < element.end for anchor in self._anchors) or element.tag == "body":
                return False
            if element.tag == "ol" or _ELSEWHERE.search(f"{element.classes} {element.id}"):
                return True
            if element.end - element.start <= _LONGEST_CARD and self._is_card(position, index, alike):
                return True
        return False

    def _is_card(self, position: int, index: int, alike: Collection[int]) -> bool:
        """A card links to another page from a heading, or is one of a row that each have a name and such a line."""
        reading = self.reading
        element = reading.elements[position]
        names = [line for line in reading.lines[element.start : element.end] if len(line.text) > 8]
        if any(line.is_link and reading.heading_level(line) for line in names):
            return True
        if not any(line.is_link or reading.heading_level(line) for line in names):
            return False
        shape = self._shape(index)
        return any(
            twin != position and reading.elements[twin][:2] == element[:2]
            for other in alike
            if self._shape(other) == shape and not element.start <= other < element.end
            for twin in reading.ancestry(reading.lines[other].element)
            if reading.elements[twin].end - reading.elements[twin].start <= _LONGEST_CARD
        )

    def _shape(self, index: int) -> list[tuple[str, str]]:
        path = list(self.reading.ancestry(self.reading.lines[index].element))
        return [
            (self.reading.elements[at].tag, "" if up else self.reading.elements[at].classes)
            for up, at in enumerate(path)
        ]

    def neighbours(self, index: int) -> list[int]:
        """List the lines before and after a line that could be its label, leaving out one that is less close kin."""
        for position in self.reading.ancestry(self.reading.lines[index].element):
            element = self.reading.elements[position]
            if element.end - element.start > 1:
                return [other for other in (index - 1, index + 1) if element.start <= other < element.end]
        return []

    @cached_property
    def _steps(self) -> str:
        return "\n".join(
            self.reading.markup.get("recipeinstructions", []) + self.reading.markup.get("recipeingredient", [])
        )

    def is_in_lists(self, text: str) -> bool:
        """Whether the markup has this text among the ingredients or the steps."""
        return len(text) > 12 and text in self._steps


def unglued(text: str) -> str:
    """Part the labels and values that run together because each has an inline element: "10 minsCook Time"."""
    return _GLUED.sub(" ", text)


def _is_ingredient_heading(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and is_heading_of(INGREDIENT_HEADINGS, text)


@lru_cache(maxsize=4096)
def is_heading_of(headings: Terms, text: str) -> bool:
    """Whether a line is short and starts with one of these headings."""
    if len(text) > LONGEST_HEADING or text[0].isdigit() or text[-1] in ".?!":
        return False
    return bool(headings.find(text[:12], words_of(text)[:3]))
