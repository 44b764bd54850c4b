"""Settle which lists a page states, from its visible text and its markup. Where they disagree, the text wins."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property, partial
from statistics import median_low

from harness.page.growth import Growth
from harness.page.hidden import with_hidden_optional
from harness.page.items import first_copy, list_items
from harness.page.layout import NEAR, Layout
from harness.page.locating import Seeds, find_seeds
from harness.page.selectors import selector_of_elements
from harness.records.checks import MARKUP
from harness.records.stated import PROPERTY_OF, Item, Place, StatedList
from harness.text.roles import (
    LEADING_NUMBER,
    LONGEST_HEADING,
    STEP_NUMBER,
    is_label,
    is_promotion,
    names_group,
    role_of,
)
from harness.text.words import has_number, letters_in, phrases_in, share_in, words_in

_LONGEST_ADVERT, _LONGEST_REMARK = 300, 25


def find_lists(layout: Layout, given: Mapping[str, Sequence[str]]) -> dict[str, StatedList]:
    """Find a page's ingredients and steps."""
    seeds = {field: find_seeds(layout, field, given.get(field, ())) for field in PROPERTY_OF}
    lists, others = {}, set(seeds["instructions"].lines)
    for field, found in seeds.items():
        items = []
        if found.lines:
            items = list_items(Growth(layout, field, found, others))
        if items and not (field == "ingredients" and _is_echo(layout, found, others)):
            items = _without_closing_remark(layout, items) if field == "instructions" else items
            items = with_hidden_optional(items, layout.reading, given.get(field, ()))
            places = _Places(layout, field, items)
            evidence = partial(_evidence, layout, field, items)
            questions = places.place_of, places.belongs_with, places.is_listed, layout.shape
            lists[field] = StatedList(items, True, evidence, *questions)
        else:
            lists[field] = _marked_list(layout, field)
        others = {item.line for item in lists[field].items}
    return lists


def _is_echo(layout: Layout, seeds: Seeds, steps: Set[int]) -> bool:
    """Whether the ingredients that were found only echo the markup's, beside the steps that use them."""
    is_in_method = layout.heading_above(median_low(seeds.lines), NEAR) == "instructions"
    return is_in_method and bool(steps and layout.marked("ingredients")) and min(steps) < seeds.lines[-1]


def _without_closing_remark(layout: Layout, items: list[Item]) -> list[Item]:
    """Make a last paragraph optional, if neither the markup, a list nor its words make it a step."""
    last = next((item for item in reversed(items) if item.is_sure), None)
    if last is None or layout.list_around(last.line) is not None or layout.is_imperative(last.line):
        return items
    marked = " ".join(layout.marked("instructions"))
    if (
        ("instructions" in layout.unmarked and layout.reads_like("instructions", last.line))
        or STEP_NUMBER.match(last.text)
        or layout.heading_above(last.line, 1) == "instructions"
        or last.text in marked
        or share_in(phrases_in(layout.words[last.line]), phrases_in(words_in(marked))) >= 0.5
    ):
        return items
    return [item._replace(is_sure=False, section="remark") if item is last else item for item in items]


def _evidence(layout: Layout, field: str, items: list[Item]) -> tuple[list[str], str]:
    items = [item for item in items if item.is_sure or item.section == "remark"] or items
    items = first_copy(items) if field == "ingredients" else items
    return [item.text for item in items], selector_of_elements(layout.reading, {item.element for item in items})


def _marked_list(layout: Layout, field: str) -> StatedList:
    texts, markup = layout.marked(field), layout.reading.markup

    def heads_group(text: str) -> bool:
        return field == "ingredients" and names_group(text) and not has_number(text)

    def place_of(text: str) -> Place:
        if field == "ingredients":
            return "heading" if heads_group(text) else "absent"
        if text in markup.get("labels", ()):
            return "control"
        return "heading" if text in markup.get("headings", ()) or len(text) <= LONGEST_HEADING else "absent"

    items = [Item(text, is_sure=not (text.endswith((":", "：")) or heads_group(text))) for text in texts]
    return StatedList(items, False, lambda: (texts, MARKUP), place_of)


class _Places:
    """Tells where a page has a text, as seen from one of its lists."""

    def __init__(self, layout: Layout, field: str, items: list[Item]) -> None:
        self._layout, self._field, self._items = layout, field, items
        self._first, self._last = items[0].line, items[-1].line

    def place_of(self, text: str) -> Place:
        """Find the place of a text that is none of the sure items."""
        layout = self._layout
        letters, marked = letters_in(text), layout.reading.markup
        shown = [index for index, own in enumerate(layout.letters) if own == letters]
        if not letters or (shown and not has_number(text) and all(map(self._is_control, shown))):
            return "control"
        if len(text) < _LONGEST_ADVERT and is_promotion(text) and role_of(text) not in ("measured", "imperative"):
            return "advert"
        if self._field == "ingredients":
            return self._place_of_ingredient(text, shown)
        if text in marked.get("headings", ()) and text not in marked.get("labels", ()):
            return "heading"
        return self._place_of_step(text)

    def is_listed(self, item: Item) -> bool:
        """Tell whether the HTML sets a line as an item, and it reads like one or is a link to another recipe."""
        layout = self._layout
        is_worded = layout.reads_like(self._field, item.line) or layout.lines[item.line].is_link
        return is_worded and layout.list_around(item.line) is not None

    def belongs_with(self, item: Item, others: Sequence[Item]) -> bool:
        """Tell whether an item reads like one, and the site names it so or it stands among others in the same form."""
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
        return layout.is_control(index) and index not in self._own_lines

    @cached_property
    def _own_lines(self) -> range:
        """The lines among which a link is part of the list. Links before or after the sure steps are not."""
        lines = [item.line for item in self._items if item.is_sure or self._field == "ingredients"]
        return range(lines[0], lines[-1] + 1) if lines else range(0)

    def _place_of_ingredient(self, text: str, shown: list[int]) -> Place:
        layout = self._layout
        if any(item.section == "equipment" and item.line in shown for item in self._items):
            return "equipment"
        is_named = names_group(text) and len(text) <= LONGEST_HEADING
        if not has_number(text) and (is_named or any(map(self._is_heading, shown))):
            return "heading"
        near = layout.words[max(self._first - NEAR, 0) : self._last + NEAR]
        if share_in(set(words_in(text)), set().union(*near)) >= 0.6:
            return "beside"
        if (index := self._line_showing(text, self._last)) is None:
            return "absent"
        # The rest of a list, such as what is in any pantry, may stand elsewhere.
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
        return {
            item.element for item in self._items if item.is_sure and item.text != self._layout.lines[item.line].text
        }

    def _is_heading(self, index: int) -> bool:
        is_in_row = not self._rows.isdisjoint(self._layout.around(index, 5))
        is_heading = index in self._layout.headings or self._layout.heads_group(index)
        return is_heading and self._first - 3 <= index < self._last and not is_in_row

    def _place_of_step(self, text: str) -> Place:
        layout = self._layout
        if (index := self._line_showing(text, (self._first + self._last) // 2)) is None:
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
        """Find the line nearest to another that shows this text, or a good part of it."""
        layout, words = self._layout, words_in(text)
        phrases, vocabulary = phrases_in(words), set(words)
        found = [
            index
            for index, shown in enumerate(layout.words)
            if shown == words or (not vocabulary.isdisjoint(shown) and share_in(phrases, phrases_in(shown)) >= 0.4)
        ]
        return min(found, key=lambda index: abs(index - near), default=None)
