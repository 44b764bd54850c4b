"""A page's lines by the shape of their elements, which is how a reader tells what belongs to one list."""

import re
from functools import cached_property, lru_cache

from harness.judge.lists.words import Words, is_unspaced, words_of_lines
from harness.records.stated import ASIDE, EQUIPMENT, FOOD, HEADING_OF, NO_PARENT, ORDER, PageReading

Shape = tuple[str, ...]
_VARYING = re.compile(
    r"(?<=[-_])\d+|(?<=[a-z]{4})\d+\b|\S*(?:odd|even|first|last|active|selected|checked|current)\S*|wp-block-\S+"
)
_NAMES = {
    "ingredients": re.compile(r"ingr[eé]d|zutat|skladnik|surovin|hozzaval|malzeme|material", re.I),
    "instructions": re.compile(
        r"instru[ck]|direction|method|step|preparat|prepar[oa]|zubereit|anleitung|bereiding|etape|proced|howto", re.I
    ),
}
_TITLE = re.compile(r"^h[1-6] |head|title|group-?name|caption", re.I)
_FOR_THE = re.compile(
    r"(?:for the|für d(?:en|ie|as)|pour l[ae]s?|para (?:el|las?|los|[ao]s?)|per (?:il|l[ae]|i)|voor (?:de|het)) ", re.I
)
_ITEM_TAGS = ("li", "tr", "dd")
_LONGEST_HEADING = 70


@lru_cache(maxsize=4096)
def _look(tag: str, classes: str, label: str) -> str:
    return " ".join([tag, *_VARYING.sub("", classes).split()]) + label


@lru_cache(maxsize=4096)
def _fields_named(classes: str, element_id: str, label: str) -> tuple[str, ...]:
    return tuple(field for field, pattern in _NAMES.items() if pattern.search(f"{classes} {element_id} {label}"))


@lru_cache(maxsize=4096)
def _is_title(tag: str, classes: str) -> bool:
    return bool(_TITLE.search(f"{tag} {classes}"))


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
        element = self.lines[line].element
        if element not in self._shapes:
            around = self.around(line, 3)
            self._shapes[element] = (*map(self.look, around[:2]), self.elements[around[-1]].tag)
        return self._shapes[element]

    def list_around(self, line: int) -> int | None:
        """Give the `ul`, `ol`, `dl` or table body in which a line is an item, if it is one."""
        if line not in self._lists:
            items = [self.elements[index] for index in self.around(line, 4) if self.elements[index].tag in _ITEM_TAGS]
            self._lists[line] = items[0].parent if items else None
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

    def is_titled(self, line: int) -> bool:
        """Whether a line's own element is a heading by its tag or class."""
        element = self.elements[self.lines[line].element]
        return _is_title(element.tag, element.classes)

    def looks_like_heading(self, line: int) -> bool:
        """Whether a line is short and set off: as a heading, in bold, in capitals or by a colon."""
        text = self.lines[line].text
        if len(text) > _LONGEST_HEADING:
            return False
        is_set_off = (
            self.lines[line].is_bold
            or text.endswith((":", "："))
            or (text.isupper() and not is_unspaced(text))
            or self.is_titled(line)
        )
        return is_set_off or bool(_FOR_THE.match(text))

    def heading_above(self, line: int, reach: int) -> str:
        """Give the cue of the nearest heading within so many lines above, or else a blank."""
        above = range(line - 1, max(line - reach, 0) - 1, -1)
        return next((self.headings[index] for index in above if index in self.headings), "")
