"""What the HTML around each line says about it: whether it is in a list, hidden, a heading, or like another line.

A reader sees that lines belong to one list because they look alike. Two words stand for that here:
- An element's *signature* is its tag and classes, without those that vary within a list: "li step" for `<li class="step
  odd">`.
- A line's *shape* is the signatures of its element and of the parent, and the tag around those.
"""

import re
from functools import lru_cache

from harness.records.stated import LIST_FIELDS, NO_PARENT, PROPERTY_OF, PageReading
from harness.text.roles import INGREDIENT_ROLES, LONGEST_HEADING, STEP_ROLES, names_group, role_of
from harness.text.vocabulary import pattern
from harness.text.words import has_number, is_unspaced, words_in

Shape = tuple[str, ...]
# What varies between the classes of one list's items: the number in "step-2", and classes such as "odd".
_SERIAL = re.compile(r"(?<=[-_])\d+|(?<=[a-z]{4})\d+\b")
_STATE = re.compile(r"odd|even|first|last|active|selected|checked|current|wp-block-")
_CLASS_NAMES_OF_FIELD = {field: re.compile(pattern(f"class_names.{field}")) for field in LIST_FIELDS}
_HEADING_ELEMENT = re.compile(r"^h[1-6] |head|title|group-?name|caption")
_ITEM_TAGS = ("li", "tr", "dd")
_LONGEST_STYLED_HEADING = 70  # characters
_LEVELS = 4  # how many elements around a line are searched for its list
# In characters: a list in the markup that is shorter than this in all is a stub.
_LONGEST_STUB = {"ingredients": 25, "instructions": 45}
# In lines: how far what belongs to a list may stand from it.
NEAR = 8


@lru_cache(maxsize=4096)
def _signature(tag: str, classes: str, label: str) -> str:
    return " ".join([tag, *filter(None, map(_constant_part, classes.split()))]) + label


@lru_cache(maxsize=8192)
def _constant_part(name: str) -> str:
    """Give what a class has in common with those of the other items of its list."""
    return "" if _STATE.search(name) else _SERIAL.sub("", name)


@lru_cache(maxsize=4096)
def _fields_named(classes: str, element_id: str, label: str) -> tuple[str, ...]:
    """Tell which lists an element is named for, as `class="recipe-steps"` is for the instructions."""
    names = f"{classes} {element_id} {label}".lower()
    return tuple(field for field, known in _CLASS_NAMES_OF_FIELD.items() if known.search(names))


@lru_cache(maxsize=4096)
def _is_heading_element(tag: str, classes: str) -> bool:
    return bool(_HEADING_ELEMENT.search(f"{tag} {classes}".lower()))


class Layout:
    """A page reading with the words and shapes of its lines."""

    def __init__(self, reading: PageReading) -> None:
        self.reading = reading
        self.lines = reading.lines
        self.elements = reading.elements
        self.words = [words_in(line.text) for line in self.lines]
        # Each line's words with nothing between them, which is the same however they are spaced.
        self.letters = list(map("".join, self.words))
        # By line: the part of the recipe that it heads.
        self.headings = {index: part for part, found in reading.headings.items() for index in found}
        # The fields of which the markup has nothing, or a mere stub.
        self.unmarked = {field for field in LIST_FIELDS if self._is_stub(field)}
        self._shapes: dict[int, Shape] = {}
        self._lists: dict[int, int | None] = {}

    def marked(self, field: str) -> list[str]:
        """Give the markup's lines for "ingredients" or "instructions"."""
        return self.reading.markup.get(PROPERTY_OF[field], [])

    def _is_stub(self, field: str) -> bool:
        """Whether the markup's list is missing, very short, or only a copy of the description."""
        marked = self.marked(field)
        return sum(map(len, marked)) < _LONGEST_STUB[field] or marked == self.reading.markup.get("description")

    def reads_like(self, field: str, line: int) -> bool:
        """Whether a line's words are those of an ingredient, or of a step."""
        return role_of(self.lines[line].text) in (INGREDIENT_ROLES if field == "ingredients" else STEP_ROLES)

    def is_imperative(self, line: int) -> bool:
        """Whether a line opens with a verb of cooking."""
        return not self.lines[line].is_link and role_of(self.lines[line].text) == "imperative"

    def signature(self, element: int) -> str:
        """Give an element's tag and classes, without those that vary from one item of a list to the next."""
        found = self.elements[element]
        return _signature(found.tag, found.classes, found.label)

    def around(self, line: int, levels: int) -> list[int]:
        """Give the innermost elements around a line, from the inside out."""
        index = self.lines[line].element
        found = [index]
        while len(found) < levels:
            index = self.elements[index].parent
            if index == NO_PARENT:
                break
            found.append(index)
        return found

    def span(self, element: int) -> range:
        """Give the lines in an element."""
        return range(self.elements[element].start, self.elements[element].end)

    def shape(self, line: int) -> Shape:
        """Give the tags and classes of a line's element and its parent, and the tag around those."""
        if (shape := self._shapes.get(line)) is None:
            own = self.elements[self.lines[line].element]
            parent = self.elements[max(own.parent, 0)]
            outer = self.elements[max(parent.parent, 0)]
            shape = (
                _signature(own.tag, own.classes, own.label),
                _signature(parent.tag, parent.classes, parent.label),
                outer.tag,
            )
            self._shapes[line] = shape
        return shape

    def list_around(self, line: int) -> int | None:
        """Give the `ul`, `ol`, `dl` or table body in which a line is an item, if it is one."""
        if line not in self._lists:
            self._lists[line] = None
            for index in self.around(line, _LEVELS):
                if self.elements[index].tag in _ITEM_TAGS:
                    self._lists[line] = self.elements[index].parent
                    break
        return self._lists[line]

    def named_box(self, line: int, field: str) -> int | None:
        """Give the nearest element around a line whose class or id names the field, and not the other list too."""
        for index in self.around(line, _LEVELS):
            element = self.elements[index]
            if named := _fields_named(element.classes, element.id, element.label):
                return index if named == (field,) else None
        return None

    def is_listed(self, field: str, line: int) -> bool:
        """Whether a line is in a list or a table, or in an element that is named for the field."""
        return self.list_around(line) is not None or self.named_box(line, field) is not None

    def is_hidden(self, line: int) -> bool:
        """Whether a line is in an element that the HTML hides."""
        return self.elements[self.lines[line].element].is_hidden

    def is_control(self, line: int) -> bool:
        """Whether a line is a link or a button."""
        return self.lines[line].is_link or self.elements[self.lines[line].element].tag == "button"

    def looks_like_heading(self, line: int, *, is_bold_usual: bool = False) -> bool:
        """Whether a line is short, and stands out by its tag or class, in bold, in capitals, or by its wording.

        With `is_bold_usual`, bold does not count.
        """
        text = self.lines[line].text
        if len(text) > _LONGEST_STYLED_HEADING:
            return False
        is_bold = self.lines[line].is_bold and not is_bold_usual
        is_in_capitals = text.isupper() and not is_unspaced(text)
        return is_bold or is_in_capitals or self._has_heading_element(line) or names_group(text)

    def heads_group(self, line: int) -> bool:
        """Whether a line among the ingredients names a group: it looks like a heading, or stands right above a `ul`."""
        text = self.lines[line].text
        is_main_heading = line in self.headings and len(self.words[line]) == 1  # "Ingredients" heads them all.
        if is_main_heading:
            return False
        if has_number(text):  # It may be an ingredient in bold, so only its tag or its wording makes it a heading.
            return self._has_heading_element(line) or names_group(text)
        opens_list = line + 1 < len(self.lines) and self.list_around(line + 1) is not None
        is_plain_name = len(text) <= LONGEST_HEADING and self.list_around(line) is None
        return self.looks_like_heading(line) or (is_plain_name and opens_list)

    def _has_heading_element(self, line: int) -> bool:
        element = self.elements[self.lines[line].element]
        return _is_heading_element(element.tag, element.classes)

    def heading_above(self, line: int, farthest: int) -> str:
        """Tell which part, such as "ingredients", the nearest heading above a line opens.

        Give a blank if there is none within `farthest` lines.
        """
        above = range(line - 1, max(line - farthest, 0) - 1, -1)
        return next((self.headings[index] for index in above if index in self.headings), "")
