"""Read what a page states. No scraper takes part."""

from harness.page.cues import find_cues
from harness.page.markup import json_ld_items, recipe_markup
from harness.page.tree import parse_html
from harness.page.values import read_statements
from harness.page.visible import visible_text
from harness.records.stated import PageReading

# Raise this when a page would be read differently, so that stored readings are made again.
VERSION = 5


def read_page(html: str | bytes, url: str) -> PageReading:
    """Read a page's visible text, its Recipe markup, and the values that it states. Bytes are UTF-8."""
    tree = parse_html(html)
    items = json_ld_items(tree)
    reading = PageReading(url, markup=recipe_markup(tree, items))
    if tree.body:
        reading.lines, reading.elements = visible_text(tree.body)
    reading.cues = find_cues(reading)
    reading.statements = read_statements(reading, tree, items)
    return reading
