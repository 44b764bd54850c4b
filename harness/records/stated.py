"""What one page states, and where: all that the checks need of it, with no HTML.

A *statement* is one value that the page gives for a field, such as a total time. A page may have several for one field,
say in its markup and in its text. They are kept in a list, and the first is the *main statement*: a fault is reported
against it. A value that matches one of the others is right too.

Ingredients and steps are lists of *items*. An item is *sure* if the scraper must give it.
"""

import json
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

NO_PARENT = -1  # in the place of an element's index, as the parent of the body
NO_ELEMENT = -1  # in the place of an element's index, for an item that is not from the visible text
NO_LINE = -1  # in the place of a line's index, for what the visible text does not have
BEST_RATING = 5
# How much a statement counts:
#   firm       if it is the main statement, a value that matches no statement is wrong
#   open       if it is the main statement, a value that matches no statement may still be right
#   hint       a value that matches it is right, but it does not show that the page states the field
#   overruled  markup that the visible text contradicts, so matching it proves nothing
Weight = Literal["firm", "open", "hint", "overruled"]
# Where the page has a line that the scraper gave, when that line matches no sure item of the list.
# A line that stands "beside" the items may be given. "absent" means that the page does not have it at all.
Place = Literal["beside", "heading", "equipment", "control", "advert", "elsewhere", "absent"]
# The property of the markup that holds each list.
PROPERTY_OF = {"ingredients": "recipeingredient", "instructions": "recipeinstructions"}
# The fields whose value is a list of lines.
LIST_FIELDS = tuple(PROPERTY_OF)


class Element(NamedTuple):
    """An element that holds at least one whole line of visible text. An element comes before those inside it."""

    parent: int  # an index into `PageReading.elements`, or NO_PARENT for the body
    tag: str
    classes: str  # as in the attribute
    id: str
    label: str  # an attribute that names its role, as CSS: `[itemprop="name"]`, `[data-testid="step"]`, or blank
    position: int  # as in `:nth-child()`
    start: int  # its text is `lines[start:end]`
    end: int
    is_hidden: bool  # by its own attributes or those around it; a closed tab is hidden too
    is_child: bool = True  # False if a link, a table cell or another inline element stands between it and `parent`


class Line(NamedTuple):
    """Text that a browser shows between two line breaks. The cells of a table row are one line."""

    text: str
    element: int  # the innermost block around it, as an index into `PageReading.elements`
    is_link: bool  # all of it
    is_bold: bool  # all of it, or it is in italics or underlined throughout
    has_bold: bool  # any of it is
    cells: str  # of a table row, with a tab between them; blank for any other line


class Statement(NamedTuple):
    """One value that a page states for a field."""

    value: str | float
    where: str  # `checks.MARKUP` or a CSS selector; it may be blank in all but the main statement
    quote: str = ""  # the page's own words
    weight: Weight = "firm"
    least: float = 0  # `least` and `most` are the ends of a time's range, in minutes
    most: float = 0
    part: str = ""  # of a field that has several: a nutrient, as schema.org names it
    is_guess: bool = False  # it is only inferred to be this field's value, as a time with no label is to be the total


def overruled(statements: Sequence[Statement]) -> list[Statement]:
    """Mark statements of the markup as contradicted by the text."""
    return [statement._replace(weight="overruled") for statement in statements]


@dataclass
class PageReading:
    """What can be read of a page by itself: its visible text, its Recipe markup, and its single values."""

    url: str
    # In the page's order, without menus and readers' comments.
    lines: list[Line] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    # The page's own Recipe item, as plain texts by lower-case property: "recipeingredient", "recipeinstructions",
    # "totaltime", "author", "nutrition.calories". The names of steps and of their sections are under "headings",
    # and those of them that say no more than "step" or "instructions" also under "labels".
    markup: dict[str, list[str]] = field(default_factory=dict)
    # By field, for the fields that have a single value and the optional ones.
    statements: dict[str, list[Statement]] = field(default_factory=dict)
    # The lines that head the "ingredients", the "instructions", "equipment" or an "aside", as indexes into `lines`.
    headings: dict[str, list[int]] = field(default_factory=dict)

    def text_of(self, start: int, end: int) -> str:
        """Join `lines[start:end]` into one text."""
        return " ".join(line.text for line in self.lines[start:end])

    def ancestry(self, element: int) -> Iterator[int]:
        """Yield an element's index and then those of the elements around it, up to the body."""
        while element != NO_PARENT:
            yield element
            element = self.elements[element].parent

    def heading_level(self, line: Line) -> int:
        """Give 1 to 6 for a line in an `h1` to `h6`, and 0 for any other."""
        tag = self.elements[line.element].tag
        return int(tag[1]) if tag in ("h1", "h2", "h3", "h4", "h5", "h6") else 0

    def to_json(self) -> str:
        """Write the reading as compact JSON, in ASCII."""
        parts = [self.url, self.lines, self.elements, self.markup, self.statements, self.headings]
        return json.dumps(parts, separators=(",", ":"), check_circular=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read what `to_json` wrote."""
        url, lines, elements, markup, statements, headings = json.loads(text)
        return cls(
            url,
            [tuple.__new__(Line, parts) for parts in lines],  # This takes half the time of `Line._make`.
            [tuple.__new__(Element, parts) for parts in elements],
            markup,
            {name: [Statement(*parts) for parts in found] for name, found in statements.items()},
            headings,
        )


class Item(NamedTuple):
    """One ingredient or step that a page states."""

    text: str
    line: int = NO_LINE  # its main line in the visible text, if it is from there
    element: int = NO_ELEMENT
    is_sure: bool = True  # False for what may as well be a heading or a remark: it need not be given
    section: str = ""  # why it is optional: "aside" or "equipment" under such a heading, a closing "remark", "hidden"


class StatedList(NamedTuple):
    """The ingredients or the steps of a page. What only a fault needs is worked out on demand."""

    items: list[Item]
    is_visible: bool  # False if they are from the markup
    evidence: Callable[[], tuple[list[str], str]]  # the sure items' texts, and a selector for their elements
    place_of: Callable[[str], Place]
    # Whether an item plainly belongs to the same list as some others, and whether the HTML sets it as an item.
    belongs_with: Callable[[Item, Sequence[Item]], bool] = lambda *_: True
    is_listed: Callable[[Item], bool] = lambda _: False
    shape_of: Callable[[int], Hashable] = lambda _: None  # of a line: the tags and classes around it


class Group(NamedTuple):
    """The ingredients under one heading."""

    heading: str  # blank for those above the first
    line: int  # of the heading, or NO_LINE if the visible text does not have it
    lines: list[str]


class Stated(NamedTuple):
    """What a page states for each field."""

    reading: PageReading
    values: Mapping[str, Sequence[Statement]]
    lists: Mapping[str, StatedList]
    groups: Sequence[Group] = ()  # none, or two or more
