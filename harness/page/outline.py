"""Where a recipe stands on its page, so that its own values are told from those of other things there.

The readers of times, yields, authors and nutrients all ask this file, in these words:
- An *anchor* is a line that has the recipe's title, or at which its ingredients start.
- The *summary* is the lines near an anchor, where a page says "Serves 4 | Prep 10 min | By Ana".
- A *card* is a small box that advertises another recipe, often with a time and a yield of its own.
- A line is *elsewhere* if it is in a card, a comment, a menu or a numbered list of steps.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from harness.records.stated import Element, PageReading
from harness.text.roles import LONGEST_HEADING, LONGEST_INGREDIENT
from harness.text.words import has_number

# The classes and ids of boxes that are not about the page's own recipe.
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
_FARTHEST_NAMED = 12  # lines from an anchor, for a value that only its class names
_LONGEST_CARD = 14  # lines
_SHORTEST_NAME_ON_CARD = 9  # characters
_SHORTEST_LIST_ITEM = 13  # characters; a shorter line could be part of a step by chance
# Limits on the work for one page.
_DEEPEST = 30
_MOST_ANCHORS = 12
_MOST_FOUND = 100


class _Anchor(NamedTuple):
    """A line of the title or the start of the ingredients, and how many lines around it may be the summary."""

    line: int
    above: int
    below: int


class RecipeOutline:
    """Where a recipe's title and ingredients stand on its page, which tells what the lines around them are."""

    def __init__(self, reading: PageReading, titles: Collection[str]) -> None:
        self.reading = reading
        self.title_lines = _title_lines(reading, titles)
        self._below_title = range(0)
        if self.title_lines:
            self._below_title = range(self.title_lines[0] + 1, self.title_lines[0] + 1 + _JUST_BELOW_TITLE)

        # Each line's text if it could be part of a summary, and a blank for links and long lines.
        self.short_texts = [
            "" if line.is_link or len(line.text) > LONGEST_INGREDIENT else line.text for line in reading.lines
        ]
        self.ingredient_starts = self._find_ingredient_starts()
        self._add_links_and_table_rows()
        self._text = "\n".join(self.short_texts)
        self._lower = self._text.lower().encode(errors="replace")

        self._anchors = [_Anchor(line, *_AROUND_TITLE) for line in self.title_lines]
        self._anchors += [_Anchor(line, *_AROUND_INGREDIENTS) for line in self.ingredient_starts]

    def _find_ingredient_starts(self) -> list[int]:
        """Find the headings of the ingredients, and the line that shows the markup's first ingredient."""
        starts = self.reading.headings.get("ingredients", [])[:_MOST_ANCHORS]
        marked = self.reading.markup.get("recipeingredient")
        if marked and marked[0] in self.short_texts:
            starts.append(self.short_texts.index(marked[0]))
        return sorted(starts)

    def _add_links_and_table_rows(self) -> None:
        """Add to `short_texts` the links just below the title, and rewrite table rows as labelled items."""
        lines = self.reading.lines
        for index, line in enumerate(lines):
            is_short_below_title = index in self._below_title and len(line.text) <= LONGEST_HEADING
            if is_short_below_title and not self.reading.heading_level(line):
                self.short_texts[index] = line.text
            if line.cells and self.short_texts[index]:
                row_above = lines[index - 1].cells if index else ""
                self.short_texts[index] = _items_of_row(line.cells, row_above)

    def lines_with(self, pieces: Collection[str]) -> list[int]:
        """List the short lines that contain any of the lower-case `pieces`. It is a quick filter before a pattern."""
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
        return " ".join(self.short_texts[index : self._end_of_value(index)])

    def _end_of_value(self, index: int) -> int:
        """Give the index of the line after a value. A number with its unit below it takes two lines."""
        is_pair = _NUMBER_ABOVE_UNIT.fullmatch("\n".join(self.short_texts[index : index + 2]))
        if is_pair and index + 1 in self._closest_beside(index, index + 1):
            return index + 2
        return index + 1

    def neighbours(self, index: int) -> list[int]:
        """List the lines just before and after a value that could be its label."""
        return self._closest_beside(index, self._end_of_value(index))

    def _closest_beside(self, start: int, end: int) -> list[int]:
        """Of the two lines around `lines[start:end]`, give the one that shares the smaller element with them.

        Both are given if that is the same element.
        """
        for position in self.reading.ancestry(self.reading.lines[start].element):
            element = self.reading.elements[position]
            if beside := [other for other in (start - 1, end) if element.start <= other < element.end]:
                return beside
        return []

    def has_label_below(self, index: int) -> bool:
        """Whether a line is in a row of figures that each stand above their label: "20", "Makes", "4.5", "Rating"."""
        boxes = map(self.reading.elements.__getitem__, self.reading.ancestry(self.reading.lines[index].element))
        box = next((each for each in boxes if each.end - each.start > 1), None)
        if box is None or box.end - box.start > _LONGEST_CARD:
            return False
        are_figures = [text[:1].isdigit() for text in self.short_texts[box.start : box.end]]
        # Figures and labels must alternate up to this line, for two pairs at least, and the box must end in a label.
        pairs = max(2, (index - box.start) // 2 + 1)
        alternating = [at % 2 == 0 for at in range(2 * pairs)]
        return are_figures[: 2 * pairs] == alternating and not are_figures[-1]

    def distance(self, index: int) -> int | None:
        """Count the lines from a line to the nearest anchor. Give None if it is outside the summary."""
        near = (abs(index - anchor) for anchor, above, below in self._anchors if -above <= index - anchor <= below)
        return min(near, default=None)

    def lines_near(self, farthest: int) -> list[int]:
        """List the lines, other than titles, whose `distance` is at most this."""
        near: set[int] = set()
        for anchor, above, below in self._anchors:
            end = min(len(self.short_texts), anchor + min(below, farthest) + 1)
            near.update(range(max(0, anchor - min(above, farthest)), end))
        return sorted(near.difference(self.title_lines))

    def lines_named(self, pattern: re.Pattern[str]) -> Iterator[int]:
        """Yield the lines of the summary that are the whole text of an element whose class matches a pattern."""
        reading = self.reading
        for index in self.lines_near(_FARTHEST_NAMED):
            around = (reading.elements[at] for at in islice(reading.ancestry(reading.lines[index].element), 2))
            is_named = any(element.end - element.start == 1 and pattern.search(element.classes) for element in around)
            if is_named and not self.is_elsewhere(index):
                yield index

    def is_elsewhere(self, index: int, alike: Collection[int] = ()) -> bool:
        """Whether a line speaks of something other than the page's recipe.

        The elements around it are tried from the inside out, until one holds an anchor. `alike` are the lines that have
        the same kind of value, by which a row of cards is recognised.
        """
        reading = self.reading
        # Each element that is tried as a card has more lines than the last. Just below the title, none is tried.
        size = _LONGEST_CARD if index in self._below_title else 1
        for position in islice(reading.ancestry(reading.lines[index].element), _DEEPEST):
            element = reading.elements[position]
            if element.tag == "body" or any(element.start <= anchor.line < element.end for anchor in self._anchors):
                return False
            if element.tag == "ol" or _is_named_elsewhere(element.classes, element.id):
                return True
            if size < element.end - element.start <= _LONGEST_CARD:
                size = element.end - element.start
                if self._is_card(element, index, alike):
                    return True
        return False

    def _is_card(self, element: Element, index: int, alike: Collection[int]) -> bool:
        """Whether a small element around a line is the card of another recipe.

        It is if it has a heading that is a link. With only a heading or only a link, it is if one of the `alike` lines
        stands close by in the same shape, as in a row of cards.
        """
        reading = self.reading
        names = [
            line for line in reading.lines[element.start : element.end] if len(line.text) >= _SHORTEST_NAME_ON_CARD
        ]
        if any(line.is_link and reading.heading_level(line) for line in names):
            return True
        if not any(line.is_link or reading.heading_level(line) for line in names):
            return False
        start, end = element.start, element.end
        nearby = {other for other in alike if 0 < start - other <= _LONGEST_CARD or 0 <= other - end < _LONGEST_CARD}
        return self._shape(index) in map(self._shape, nearby)

    def _shape(self, index: int) -> list[str]:
        """Give the classes of a line's element, and the tags around it."""
        elements = self.reading.elements
        own = self.reading.lines[index].element
        return [elements[own].classes, *(elements[at].tag for at in islice(self.reading.ancestry(own), _DEEPEST))]

    def is_in_lists(self, index: int) -> bool:
        """Whether a line's text is part of the markup's ingredients or steps."""
        text = self.reading.lines[index].text
        return len(text) >= _SHORTEST_LIST_ITEM and text in self._marked_lists

    @cached_property
    def _marked_lists(self) -> str:
        markup = self.reading.markup
        return "\n".join(markup.get("recipeinstructions", []) + markup.get("recipeingredient", []))


def _title_lines(reading: PageReading, titles: Collection[str]) -> list[int]:
    """Find the lines whose whole text is one of the titles, in any letter case."""
    lengths = set(map(len, titles))  # Comparing these first spares most lines the `lower()`.
    names = set(map(str.lower, titles))
    found = (at for at, line in enumerate(reading.lines) if len(line.text) in lengths and line.text.lower() in names)
    return list(islice(found, _MOST_ANCHORS))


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
    """Put a space where two inline elements run together: "10 minsCook Time" becomes "10 mins Cook Time"."""
    return _GLUED.sub(" ", text)
