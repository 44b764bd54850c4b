"""What a page states for the fields that have a single value, and for the optional ones."""

from selectolax.lexbor import LexborHTMLParser

from harness.page.markup import Item
from harness.records.checks import MARKUP
from harness.records.stated import PageReading, Statement

_PROPERTY_OF_FIELD = {"title": "name", "author": "author", "image": "image", "yields": "recipeyield"}


def read_statements(
    reading: PageReading, tree: LexborHTMLParser, items: list[tuple[Item, bool]]
) -> dict[str, list[Statement]]:
    """Find each field's statements. `reading` has its lines and markup; `items` are all of the JSON-LD objects."""
    return {
        field: [Statement(text, MARKUP) for text in reading.markup[name]]
        for field, name in _PROPERTY_OF_FIELD.items()
        if name in reading.markup
    }
