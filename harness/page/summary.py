"""Which lines of a page sum up its own recipe, and which belong to steps, comments or the cards of other recipes."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from harness.records.stated import Element, PageReading
from harness.text.roles import LONGEST_HEADING, LONGEST_INGREDIENT
from harness.text.words import has_number

_ELSEWHERE = re.compile(
    r"related|similar|recommend|comment(?!s?-(?:open|closed))|reviews?(?![a-z])|popular|trending|teaser|filter"
    r"|(?:sub|mega|main|nav)-?menu|navigation|newsletter|cookie-|consent"
)
_GLUED = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ][a-zà-ÿ])")
_NUMBER_ABOVE_UNIT = re.compile(r"[\d¼-¾][\d¼-¾ .,/–-]{0,8}\n[^\W\d_]{1,12}\.?")
# In lines: how far a summary may lie above and below the title, and above and below the start of the ingredients.
_AROUND_TITLE = (8, 25)
_AROUND_INGREDIENTS = (25, 5)
_JUST_BELOW_TITLE = 5
_FARTHEST_NAMED = 12
_LONGEST_CARD = 14
_DEEPEST = 30
_MOST_ANCHORS = 12
_MOST_FOUND = 100


class RecipeOutline:
    """Where a recipe's title and ingredients stand on its page, which tells what the lines around them are."""

    def __init__(self, reading: PageReading, titles: Collection[str]) -> None:
        self.reading = reading
        lines = reading.lines
        lengths, names = set(map(len, titles)), set(map(str.lower, titles))
        found = (index for index, line in enumerate(lines) if len(line.text) in lengths and line.text.lower() in names)
        self.title_lines = list(islice(found, _MOST_ANCHORS))
        # Each line's text if it could be part of a summary, or else nothing. A link counts only below the title.
        self.short_texts = ["" if line.is_link or len(line.text) > LONGEST_INGREDIENT else line.text for line in lines]
        first = [text for text in reading.markup.get("recipeingredient", [])[:1] if text in self.short_texts]
        headings = reading.headings.get("ingredients", [])
        self.ingredient_starts = sorted([*headings[:_MOST_ANCHORS], *map(self.short_texts.index, first)])
        self._below_title = [title + step for title in self.title_lines[:1] for step in range(1, _JUST_BELOW_TITLE + 1)]
        for index, line in enumerate(lines):
            if index in self._below_title and len(line.text) <= LONGEST_HEADING and not reading.heading_level(line):
                self.short_texts[index] = line.text
            if line.cells and self.short_texts[index]:
                self.short_texts[index] = _items_of_row(line.cells, lines[index - 1].cells if index else "")
        self._text = "\n".join(self.short_texts)
        self._lower = self._text.lower().encode(errors="replace")
        self._spans = [(line, *_AROUND_TITLE) for line in self.title_lines]
        self._spans += [(line, *_AROUND_INGREDIENTS) for line in self.ingredient_starts]

    def lines_with(self, pieces: Collection[str]) -> list[int]:
        """List the short lines that have any of these pieces of text in lower case. It is a quick first sieve."""
        found = set()
        for piece in filter(self._lower.__contains__, map(str.encode, pieces)):
            line = 0
            for between in self._lower.split(piece, _MOST_FOUND)[:-1]:
                line += between.count(b"\n")
                found.add(line)
        return sorted(found)

    def lines_matching(self, pattern: re.Pattern[str]) -> list[int]:
        """List the short lines in which a match of a pattern starts."""
        starts = (found.start() for found in islice(pattern.finditer(self._text), _MOST_FOUND))
        return list(dict.fromkeys(self._text.count("\n", 0, start) for start in starts))

    def text_with_unit(self, index: int) -> str:
        """Give a short line's text. A number that has a line of its own gets the word below it: "45 minutes"."""
        return " ".join(self.short_texts[index : index + 1 + self._has_unit_below(index)])

    def _has_unit_below(self, index: int) -> bool:
        is_pair = _NUMBER_ABOVE_UNIT.fullmatch("\n".join(self.short_texts[index : index + 2]))
        return bool(is_pair) and index + 1 in self._kin(index, index + 1)

    def neighbours(self, index: int) -> list[int]:
        """List the lines before and after a value that could be its label, leaving out one that is less close kin."""
        return self._kin(index, index + 1 + self._has_unit_below(index))

    def _kin(self, start: int, end: int) -> list[int]:
        for position in self.reading.ancestry(self.reading.lines[start].element):
            element = self.reading.elements[position]
            if kin := [other for other in (start - 1, end) if element.start <= other < element.end]:
                return kin
        return []

    def has_label_below(self, index: int) -> bool:
        """Whether a line is in a row of figures that each stand above their label: "20", "Makes", "4.5", "Rating"."""
        boxes = map(self.reading.elements.__getitem__, self.reading.ancestry(self.reading.lines[index].element))
        box = next((each for each in boxes if each.end - each.start > 1), None)
        if box is None or box.end - box.start > _LONGEST_CARD:
            return False
        are_figures = [text[:1].isdigit() for text in self.short_texts[box.start : box.end]]
        pairs = max(2, (index - box.start) // 2 + 1)
        return are_figures[: 2 * pairs] == [True, False] * pairs and not are_figures[-1]

    def distance(self, index: int) -> int | None:
        """Count the lines from a line to the title or the ingredients. Give None if it is too far to sum them up."""
        near = (abs(index - anchor) for anchor, above, below in self._spans if -above <= index - anchor <= below)
        return min(near, default=None)

    def lines_near(self, farthest: int) -> list[int]:
        """List the lines, other than titles, whose `distance` is at most this."""
        near: set[int] = set()
        for anchor, above, below in self._spans:
            end = min(len(self.short_texts), anchor + min(below, farthest) + 1)
            near.update(range(max(0, anchor - min(above, farthest)), end))
        return sorted(near.difference(self.title_lines))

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
        size = _LONGEST_CARD if index in self._below_title else 1
        for position in islice(reading.ancestry(reading.lines[index].element), _DEEPEST):
            element = reading.elements[position]
            if element.tag == "body" or any(element.start <= span[0] < element.end for span in self._spans):
                return False
            if element.tag == "ol" or _is_named_elsewhere(element.classes, element.id):
                return True
            if size < element.end - element.start <= _LONGEST_CARD:
                size = element.end - element.start
                if self._is_card(element, index, alike):
                    return True
        return False

    def _is_card(self, element: Element, index: int, alike: Collection[int]) -> bool:
        """A card links to another page from a heading, or is one of a row that each have a name and such a line."""
        reading = self.reading
        names = [line for line in reading.lines[element.start : element.end] if len(line.text) > 8]
        if any(line.is_link and reading.heading_level(line) for line in names):
            return True
        if not any(line.is_link or reading.heading_level(line) for line in names):
            return False
        start, end = element.start, element.end
        nearby = {other for other in alike if 0 < start - other <= _LONGEST_CARD or 0 <= other - end < _LONGEST_CARD}
        return self._shape(index) in map(self._shape, nearby)

    def _shape(self, index: int) -> list[str]:
        """Give the classes of a line's element, and the tags around it."""
        elements, own = self.reading.elements, self.reading.lines[index].element
        return [elements[own].classes, *(elements[at].tag for at in islice(self.reading.ancestry(own), _DEEPEST))]

    def is_in_lists(self, index: int) -> bool:
        """Whether the markup has a line among the ingredients or the steps."""
        return len(text := self.reading.lines[index].text) > 12 and text in self._lists

    @cached_property
    def _lists(self) -> str:
        markup = self.reading.markup
        return "\n".join(markup.get("recipeinstructions", []) + markup.get("recipeingredient", []))


def _items_of_row(row: str, above: str) -> str:
    """Write the cells of a table row as items, each with the label before or above it: "Serves 4 | Prep 10 min"."""
    cells, labels = row.split("\t"), above.split("\t")
    if len(labels) == len(cells) and not has_number(above) and has_number(cells[0]):
        return " | ".join(map("{} {}".format, labels, cells))
    text = next(filter(None, cells))
    for before, cell in pairwise(filter(None, cells)):
        is_label = not has_number(before) and (has_number(cell) or " " not in before or before.endswith(":"))
        is_unit = before.isdecimal() and not has_number(cell) and cell == cells[-1]
        text += f" {cell}" if is_label or is_unit else f" | {cell}"
    return text


@lru_cache(maxsize=4096)
def _is_named_elsewhere(classes: str, element_id: str) -> bool:
    return _ELSEWHERE.search(unglued(f"{classes} {element_id}").lower()) is not None


def unglued(text: str) -> str:
    """Part the labels and values that run together because each has an inline element: "10 minsCook Time"."""
    return _GLUED.sub(" ", text)
