"""How much a page says that its recipe makes."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from harness.page.values.layout import Layout
from harness.page.values.locating import Locate, locate_node
from harness.page.values.yield_labels import shown_yields
from harness.records.checks import MARKUP
from harness.records.quantities import Quantity, quantities_in
from harness.records.stated import Statement

_OF_YIELD = re.compile(r"yield|servings|serves|portion|porsjon|porcj|person[se]", re.I)
_FIELD_NAMES = ("name", "id", "class", "aria-label")
_LONGEST_YIELD = 30


def read_yields(layout: Layout, tree: LexborHTMLParser, locate: Locate) -> list[Statement]:
    """State a recipe's yield. Where the text and the markup disagree, only the text's is given."""
    marked = [text for text in layout.reading.markup.get("recipeyield", [])[:4] if quantities_in(text)]
    # Plugins give the number alone, and then with its unit.
    marked = [text for text in marked if not any(other.startswith(f"{text} ") for other in marked)]
    markup = [Statement(words, MARKUP) for words in marked]
    shown = shown_yields(layout)
    if not shown:
        return markup or [*_named_as_yield(layout, tree, locate)][:1]
    text = [Statement(found.quote, "") for found in shown]
    in_markup = [quantity for words in marked for quantity in quantities_in(words)]
    pairs = [(one, other) for found in shown for one in quantities_in(found.words) for other in in_markup]
    if any(_bears_out(*pair) for pair in pairs):
        return markup + text
    if any(_rules_out(*pair) for pair in pairs):
        markup = []
    return [text[0]._replace(where=locate(shown[0].line, shown[0].words)), *text[1:], *markup]


def _bears_out(shown: Quantity, marked: Quantity) -> bool:
    has_unit = marked.is_measure or not shown.is_measure
    return has_unit and shown.least <= marked.most and marked.least <= shown.most


def _rules_out(shown: Quantity, marked: Quantity) -> bool:
    """Whether the text gives another number of the same thing, or a unit or a fraction that the markup lost."""
    is_same_thing = (shown.unit or "servings") == (marked.unit or "servings")
    return is_same_thing or marked.most in (int(shown.least), int(shown.most))


def _named_as_yield(layout: Layout, tree: LexborHTMLParser, locate: Locate) -> Iterator[Statement]:
    """Yield the numbers that have no label but an icon, or that stand in a field with which readers scale a recipe."""
    for index in layout.lines_named(_OF_YIELD):
        text = layout.reading.lines[index].text
        if len(text) <= _LONGEST_YIELD and text[0].isdigit() and quantities_in(text):
            yield Statement(text, locate(index, text), weight="open")
    for field in tree.tags("input")[:200]:
        value = field.attrs.get("value") or ""
        is_shown_number = field.attrs.get("type") in (None, "text", "number") and len(value) < 4 and value.isdecimal()
        if is_shown_number and int(value) and any(_OF_YIELD.search(field.attrs.get(key) or "") for key in _FIELD_NAMES):
            yield Statement(value, locate_node(tree, field), weight="open")
            return
