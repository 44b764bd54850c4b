"""Tell where a page has a line that a scraper gave, but that is none of a list's sure items.

The judge weighs an added line by its `Place`. It may stand "beside" the list, be a "heading", "equipment", a "control"
(a link or a button) or an "advert", stand "elsewhere" on the page, or be "absent" from it.

An item is *sure* if a scraper must give it (see `items.py`). For a line's *shape*, see `layout.py`.
"""

from collections.abc import Sequence
from functools import cached_property

from harness.page.lists.layout import NEAR, Layout
from harness.records.stated import Item, Place
from harness.text.roles import (
    LEADING_NUMBER,
    LONGEST_HEADING,
    is_label,
    is_promotion,
    names_group,
    role_of,
)
from harness.text.words import has_number, letters_in, phrases_in, share_in, words_in

_LONGEST_ADVERT = 300  # characters
_LONGEST_REMARK = 25  # characters; a text this short counts as beside the steps wherever it stands
_LEAST_SHARE_BESIDE = 0.6  # of an ingredient's words, that the lines in and around the list must have
_LEAST_SHARE_SHOWN = 0.4  # of a text's phrases, that a line must have to show it
_FARTHEST_HEADING = 3  # lines above the first ingredient
_ROW_LEVELS = 5  # how many elements around a line may be its row


class Places:
    """Answers the judge's questions about one visible list; see `StatedList`."""

    def __init__(self, layout: Layout, field: str, items: list[Item]) -> None:
        self._layout = layout
        self._field = field
        self._items = items
        self._first = items[0].line
        self._last = items[-1].line

    def place_of(self, text: str) -> Place:
        """Find the place of a text that is none of the sure items."""
        layout = self._layout
        letters = letters_in(text)
        marked = layout.reading.markup
        same_lines = [index for index, line_letters in enumerate(layout.letters) if line_letters == letters]
        if not letters or (same_lines and not has_number(text) and all(map(self._is_control, same_lines))):
            return "control"
        if len(text) < _LONGEST_ADVERT and is_promotion(text) and role_of(text) not in ("measured", "imperative"):
            return "advert"
        if self._field == "ingredients":
            return self._place_of_ingredient(text, same_lines)
        if text in marked.get("headings", ()) and text not in marked.get("labels", ()):
            return "heading"
        return self._place_of_step(text)

    def is_listed(self, item: Item) -> bool:
        """Whether an item is in a list or a table, and reads like an item or is a link to another recipe."""
        layout = self._layout
        is_worded = layout.reads_like(self._field, item.line) or layout.lines[item.line].is_link
        return is_worded and layout.list_around(item.line) is not None

    def belongs_with(self, item: Item, others: Sequence[Item]) -> bool:
        """Whether an item plainly belongs to the same list as `others`.

        It must read like an item. It must also stand between others of its shape, share a `ul` or `ol` with one, or be
        in an element that is named for the field.
        """
        layout, field = self._layout, self._field
        if not (layout.reads_like(field, item.line) or (field == "ingredients" and has_number(item.text))):
            return False
        alike = [other.line for other in others if layout.shape(other.line) == layout.shape(item.line)]
        box = layout.list_around(item.line)
        is_between = bool(alike) and alike[0] < item.line < alike[-1]
        is_in_same_list = box is not None and box in map(layout.list_around, alike)
        return is_between or is_in_same_list or layout.named_box(item.line, field) is not None

    def _is_control(self, index: int) -> bool:
        """Whether a line outside the list is a link or a button."""
        layout = self._layout
        if self._first - 1 <= index <= self._last + 1 and layout.reads_like(self._field, index):
            return False
        return layout.is_control(index) and index not in self._list_lines

    @cached_property
    def _list_lines(self) -> range:
        """The lines among which a link is part of the list. Links before or after the sure steps are not."""
        lines = [item.line for item in self._items if item.is_sure or self._field == "ingredients"]
        return range(lines[0], lines[-1] + 1) if lines else range(0)

    def _place_of_ingredient(self, text: str, same_lines: list[int]) -> Place:
        """Find the place of a text that was given as an ingredient. `same_lines` have just its words."""
        layout = self._layout
        if any(item.section == "equipment" and item.line in same_lines for item in self._items):
            return "equipment"
        is_named = names_group(text) and len(text) <= LONGEST_HEADING
        if not has_number(text) and (is_named or any(map(self._is_heading, same_lines))):
            return "heading"
        near = layout.words[max(self._first - NEAR, 0) : self._last + NEAR]
        if share_in(set(words_in(text)), set().union(*near)) >= _LEAST_SHARE_BESIDE:
            return "beside"
        if (index := self._line_showing(text, self._last)) is None:
            return "absent"
        # A list may go on far away, as under "From your pantry". So a distant line still counts as beside the list
        # if it looks like an ingredient, or if a neighbour of the same shape does.
        alike = (
            each
            for each in range(index - 1, min(index + 2, len(layout.lines)))
            if layout.shape(each) == layout.shape(index)
        )
        is_among_foods = any(layout.reads_like("ingredients", each) for each in alike)
        is_ingredient = is_among_foods or text in layout.marked("ingredients") or LEADING_NUMBER.match(text)
        return "beside" if is_ingredient else "elsewhere"

    @cached_property
    def _rows(self) -> set[int]:
        """The elements of the sure ingredients that take several lines."""
        return {
            item.element for item in self._items if item.is_sure and item.text != self._layout.lines[item.line].text
        }

    def _is_heading(self, index: int) -> bool:
        """Whether a line is a heading among the ingredients or just above them, and no part of a row."""
        is_in_row = not self._rows.isdisjoint(self._layout.around(index, _ROW_LEVELS))
        is_heading = index in self._layout.headings or self._layout.heads_group(index)
        return is_heading and self._first - _FARTHEST_HEADING <= index < self._last and not is_in_row

    def _place_of_step(self, text: str) -> Place:
        """Find the place of a text that was given as a step."""
        layout = self._layout
        middle = (self._first + self._last) // 2
        index = self._line_showing(text, middle)
        if index is None:
            return "control" if is_label(text) else "absent"
        if layout.letters[index] == letters_in(text) and self._is_control(index):
            return "control"
        if self._first - NEAR <= index <= self._last + NEAR or len(text) <= _LONGEST_REMARK:
            return "beside"
        # Notes stand further down, and a scraper may well add them.
        is_note = index > self._last and layout.heading_above(index, 2 * NEAR) and not layout.lines[index].is_link
        is_marked = letters_in(text) in letters_in(" ".join(layout.marked("instructions")))
        is_named = layout.named_box(index, "instructions") is not None
        return "beside" if is_note or is_marked or is_named else "elsewhere"

    def _line_showing(self, text: str, near: int) -> int | None:
        """Find the line that shows a text, or a good part of it. Of several, take the closest to the line `near`."""
        words = words_in(text)
        phrases = phrases_in(words)
        vocabulary = set(words)
        found = [
            index
            for index, line_words in enumerate(self._layout.words)
            if line_words == words
            or (
                not vocabulary.isdisjoint(line_words)
                and share_in(phrases, phrases_in(line_words)) >= _LEAST_SHARE_SHOWN
            )
        ]
        return min(found, key=lambda index: abs(index - near), default=None)
