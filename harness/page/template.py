"""What the pages of one host have in common: the shapes that hold each list, and the text that stands on all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.page.groups import find_groups, groups_statement
from harness.page.layout import Layout, Shape
from harness.page.lists import find_lists
from harness.records.stated import PROPERTY_OF, PageReading, Stated, StatedList
from harness.text.roles import FOODS

# A template is made from this many recipes, the first of a host's sample.
TEMPLATE_PAGES = 8
_FEWEST_PAGES = 3
_NEARLY_ALL = 0.85


class Template(NamedTuple):
    """What a host's pages share. `Template()` knows nothing."""

    boilerplate: frozenset[str] = frozenset()  # the texts of lines that stand on nearly every page
    shapes: Mapping[str, frozenset[Shape]] = {}  # by field: those that hold its list on most pages, and little else


def template_of(readings: Sequence[PageReading]) -> Template:
    """Learn a host's template from the readings of its first `TEMPLATE_PAGES` recipes. No scraper takes part."""
    # One recipe under several addresses counts once, or all of it would pass for boilerplate.
    recipes = {_name_of(reading): reading for reading in readings}.values()
    if len(recipes) < _FEWEST_PAGES:
        return Template()
    pages_with = Counter(text for reading in recipes for text in {line.text for line in reading.lines})
    needed = max(_FEWEST_PAGES, _NEARLY_ALL * len(recipes))
    common = (text for text, pages in pages_with.items() if pages >= needed)
    boilerplate = frozenset(text for text in common if text.endswith(".") or not FOODS.find(text))  # All need salt.
    pages = [(layout, find_lists(layout, {}, boilerplate, {})) for layout in map(Layout, recipes)]
    return Template(boilerplate, {field: _elected_shapes(field, pages) for field in PROPERTY_OF})


def _name_of(reading: PageReading) -> tuple[str, ...]:
    headings = (line.text for line in reading.lines if reading.heading_level(line) == 1)
    return (*reading.markup.get("name", ()), *headings) or (reading.url,)


def _elected_shapes(field: str, pages: list[tuple[Layout, dict[str, StatedList]]]) -> frozenset[Shape]:
    """Each page votes for the shapes of its list. A shape wins with half the votes, if few other lines have it."""
    listed = [(layout, [item for item in lists[field].items if item.line >= 0]) for layout, lists in pages]
    votes = Counter(shape for layout, items in listed for shape in {layout.shape(i.line) for i in items if i.is_sure})
    popular = {shape for shape, count in votes.items() if count >= max(_FEWEST_PAGES, len(pages) / 2)}
    in_lists = Counter(layout.shape(item.line) for layout, items in listed for item in items)
    in_all = Counter(layout.shape(line) for layout, _ in listed for line in layout.lines_shaped(popular))
    return frozenset(shape for shape in popular if in_lists[shape] >= _NEARLY_ALL * in_all[shape])


def state(reading: PageReading, template: Template, given: Mapping[str, Sequence[str]] = {}) -> Stated:
    """Settle what a page states. `given` has a scraper's lines, which help to find a list that the template lacks."""
    layout = Layout(reading)
    lists, values = find_lists(layout, given, template.boilerplate, template.shapes), dict(reading.statements)
    if groups := find_groups(layout, lists["ingredients"]):
        values["ingredient_groups"] = [groups_statement(layout, groups)]
    if any(each.quote in template.boilerplate for each in values.get("notes", ())):
        del values["notes"]
    return Stated(reading, values, lists, groups)
