"""A page's lines by the shape of their elements, which is how a reader tells what belongs to one list."""

import re
from functools import cached_property, lru_cache

from harness.judge.lists.words import Words, is_unspaced, words_of_lines
from harness.records.stated import ASIDE, EQUIPMENT, FOOD, HEADING_OF, NO_PARENT, ORDER, PageReading

Shape = tuple[str, ...]
_SERIAL = re.compile(r"(?<=[-_])\d+|(?<=[a-z]{4})\d+\b")
_STATE = re.compile(r"odd|even|first|last|active|selected|checked|current|wp-block-")
_NAMES = {
    "ingredients": re.compile(r"ingr[eé]d|zutat|skladnik|surovin|hozzaval|malzeme|material"),
    "instructions": re.compile(
        r"instru[ck]|direction|method|step|preparat|prepar[oa]|zubereit|anleitung|bereiding|etape|proced|howto"
    ),
}
_TITLE = re.compile(r"^h[1-6] |head|title|group-?name|caption")
_FOR_THE = re.compile(
    r"(?:for the|für d(?:en|ie|as)|pour l[ae]s?|para (?:el|las?|los|[ao]s?)|per (?:il|l[ae]|i)|voor (?:de|het)) ", re.I
)
_ITEM_TAGS = ("li", "tr", "dd")
_LONGEST_HEADING = 70


@lru_cache(maxsize=4096)
def _look(tag: str, classes: str, label: str) -> str:
    return " ".join([tag, *filter(None, map(_constant_part, classes.split()))]) + label


@lru_cache(maxsize=8192)
def _constant_part(name: str) -> str:
    return "" if _STATE.search(name) else _SERIAL.sub("", name)


@lru_cache(maxsize=4096)
def _fields_named(classes: str, element_id: str, label: str) -> tuple[str, ...]:
    names = f"{classes} {element_id} {label}".lower()
    return tuple(field for field, pattern in _NAMES.items() if pattern.search(names))


@lru_cache(maxsize=4096)
def _is_title(tag: str, classes: str) -> bool:
    return bool(_TITLE.search(f"{tag} {classes}".lower()))


def names_group(text: str) -> bool:
    """Whether a text is worded as the heading of a group: "Topping:", "For the sauce"."""
    return text.endswith((":", "：")) or _FOR_THE.match(text) is not None


class Layout:
    """A page reading with the words and shapes of its lines, each worked out once."""

    def __init__(self, reading: PageReading) -> None:
        self.reading = reading
        self.lines, self.elements = reading.lines, reading.elements
        self._shapes: dict[int, Shape] = {}
        self._lists: dict[int, int | None] = {}

    @cached_property
    def words(self) -> list[Words]:
        """The words of each line."""
        return words_of_lines(line.text for line in self.lines)

    @cached_property
    def letters(self) -> list[bytes]:
        """The words of each line with nothing between them, which is the same however they are spaced."""
        return list(map(b"".join, self.words))

    @cached_property
    def headings(self) -> dict[int, str]:
        """The cue of each line that starts a part of the page."""
        cues = (ASIDE, EQUIPMENT, *HEADING_OF.values())
        return {index: cue for cue in cues for index in self.reading.cues.get(cue, ())}

    @cached_property
    def foods(self) -> set[int]:
        """The lines that are known to name a food."""
        return {*self.reading.cues.get(FOOD, ()), *self.reading.cues.get("ingredients", ())}

    @cached_property
    def orders(self) -> set[int]:
        """The lines that open with a verb of cooking."""
        return set(self.reading.cues.get(ORDER, ()))

    def look(self, element: int) -> str:
        """Give an element's tag and classes, without those that vary from one item of a list to the next."""
        found = self.elements[element]
        return _look(found.tag, found.classes, found.label)

    def around(self, line: int, levels: int) -> list[int]:
        """Give the innermost elements around a line, from the inside out."""
        found = [index := self.lines[line].element]
        while len(found) < levels and (index := self.elements[index].parent) != NO_PARENT:
            found.append(index)
        return found

    def shape(self, line: int) -> Shape:
        """Give the tags and classes of a line's element and its parent, and the tag around those."""
        if (shape := self._shapes.get(line)) is None:
            own = self.elements[self.lines[line].element]
            parent = self.elements[max(own.parent, 0)]
            outer = self.elements[max(parent.parent, 0)]
            shape = _look(own.tag, own.classes, own.label), _look(parent.tag, parent.classes, parent.label), outer.tag
            self._shapes[line] = shape
        return shape

    def list_around(self, line: int) -> int | None:
        """Give the `ul`, `ol`, `dl` or table body in which a line is an item, if it is one."""
        if line not in self._lists:
            self._lists[line] = None
            for index in self.around(line, 4):
                if self.elements[index].tag in _ITEM_TAGS:
                    self._lists[line] = self.elements[index].parent
                    break
        return self._lists[line]

    def named_box(self, line: int, field: str) -> int | None:
        """Give the nearest element around a line whose class or id names the field, and not the other list too."""
        for index in self.around(line, 4):
            element = self.elements[index]
            if named := _fields_named(element.classes, element.id, element.label):
                is_page = 2 * (element.end - element.start) > len(self.lines) > 60
                return index if named == (field,) and not is_page else None
        return None

    def is_hidden(self, line: int) -> bool:
        """Whether a line is in an element that the HTML hides."""
        return self.elements[self.lines[line].element].is_hidden

    def is_control(self, line: int) -> bool:
        """Whether a line is a link or a button."""
        return self.lines[line].is_link or self.elements[self.lines[line].element].tag == "button"

    def is_titled(self, line: int) -> bool:
        """Whether a line's own element is a heading by its tag or class."""
        element = self.elements[self.lines[line].element]
        return _is_title(element.tag, element.classes)

    def looks_like_heading(self, line: int) -> bool:
        """Whether a line is short and set off: as a heading, in bold, in capitals or by a colon."""
        text = self.lines[line].text
        if len(text) > _LONGEST_HEADING:
            return False
        is_set_off = self.lines[line].is_bold or (text.isupper() and not is_unspaced(text)) or self.is_titled(line)
        return is_set_off or names_group(text)

    def heading_above(self, line: int, reach: int) -> str:
        """Give the cue of the nearest heading within so many lines above, or else a blank."""
        above = range(line - 1, max(line - reach, 0) - 1, -1)
        return next((self.headings[index] for index in above if index in self.headings), "")
