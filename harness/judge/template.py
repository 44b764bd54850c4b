"""What the pages of one host have in common."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from harness.records.stated import PageReading

# A template is made from this many recipes, the first of a host's sample.
TEMPLATE_PAGES = 8
_FEWEST_PAGES = 3
_NEARLY_ALL = 0.85


class Template(NamedTuple):
    """What a host's pages share. `Template()` knows nothing."""

    furniture: frozenset[str] = frozenset()  # the texts of lines that stand on nearly every page


def template_of(readings: Sequence[PageReading]) -> Template:
    """Learn a host's template from the readings of its first `TEMPLATE_PAGES` recipes."""
    # One recipe under several addresses counts once, or all of it would pass for furniture.
    recipes = {_name_of(reading): reading for reading in readings}.values()
    pages_with = Counter(text for reading in recipes for text in {line.text for line in reading.lines})
    needed = max(_FEWEST_PAGES, _NEARLY_ALL * len(recipes))
    return Template(frozenset(text for text, pages in pages_with.items() if pages >= needed))


def _name_of(reading: PageReading) -> tuple[str, ...]:
    headings = (line.text for line in reading.lines if reading.heading_level(line) == 1)
    return (*reading.markup.get("name", ()), *headings) or (reading.url,)
