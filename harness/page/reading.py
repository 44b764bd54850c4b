"""The first step: read what a page states by itself. No scraper's code or values take part, so it is cached."""

from functools import partial

from harness.page.authors import read_authors
from harness.page.declared import DECLARED_FIELDS, declared_statements, read_titles
from harness.page.document import Document
from harness.page.optional import read_optional
from harness.page.outline import RecipeOutline
from harness.page.selectors import selector_of_words
from harness.page.times import read_times
from harness.page.yields import read_yields
from harness.records.stated import PageReading
from harness.text.roles import part_headed_by

# Raise this when a page would be read differently, so that stored readings are made again.
VERSION = 10


def read_page(html: str | bytes, url: str) -> PageReading:
    """Read a page's visible text, its Recipe markup, and the values that it states. Bytes are UTF-8."""
    return reading_of(Document(html), url)


def reading_of(page: Document, url: str) -> PageReading:
    """Read a page that is already parsed."""
    reading = PageReading(url, *page.text, page.markup())
    for index, line in enumerate(reading.lines):
        if not line.is_link and (part := part_headed_by(line.text)):
            reading.headings.setdefault(part, []).append(index)
    locate = partial(selector_of_words, reading, page.tree)
    titles = read_titles(reading, page.declared, locate)
    outline = RecipeOutline(reading, [str(title.value) for title in titles if title.weight != "overruled"])
    statements = {
        "title": titles,
        "author": read_authors(outline, page.declared, locate),
        "yields": read_yields(outline, page.tree, locate),
        **read_times(outline, locate),
        **{field: declared_statements(field, reading, page.declared) for field in DECLARED_FIELDS},
        **read_optional(outline, page.declared, locate),
    }
    reading.statements = {field: found for field, found in statements.items() if found}
    return reading
