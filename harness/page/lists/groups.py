"""Find the groups into which headings, such as "For the sauce", divide a page's ingredients.

Only *sure* items are put in a group: the real ingredients, which a scraper must give (see `items.py`).
"""

from bisect import bisect
from itertools import pairwise

from harness.page.lists.layout import Layout
from harness.page.selectors import selector_of_elements
from harness.records.checks import MARKUP
from harness.records.stated import NO_LINE, Group, Item, StatedList, Statement
from harness.text.roles import LONGEST_HEADING

# In lines: how far above its first ingredient a heading may stand.
_FARTHEST = 3


def find_groups(layout: Layout, ingredients: StatedList) -> list[Group]:
    """Give the groups, if there are two or more. The first may have no heading."""
    if not ingredients.is_visible:
        return _marked_groups(ingredients.items)
    sure = [item for item in ingredients.items if item.is_sure]
    between = (_heading_above(layout, after, _lines_of(layout, before).stop) for before, after in pairwise(sure))
    starts = [line for line in between if line is not None]
    if not starts:
        return []
    # Much else may stand above the first ingredient, so its heading must be like one of the others.
    first = _heading_above(layout, sure[0], 0)
    if first is not None and _signature_of(layout, first) in {_signature_of(layout, line) for line in starts}:
        starts.insert(0, first)
    groups = [Group("", NO_LINE, []), *(Group(layout.lines[line].text, line, []) for line in starts)]
    for item in sure:
        groups[bisect(starts, item.line)].lines.append(item.text)
    return [group for group in groups if group.lines]


def groups_statement(layout: Layout, groups: list[Group]) -> Statement:
    """State the headings, with a selector for their elements."""
    elements = {layout.lines[group.line].element for group in groups if group.line != NO_LINE}
    headings = "; ".join(group.heading for group in groups if group.heading)
    return Statement(headings, selector_of_elements(layout.reading, elements) if elements else MARKUP)


def _marked_groups(items: list[Item]) -> list[Group]:
    """Group the markup's ingredients. A short item that is not sure, such as "For the sauce:", starts a group."""
    groups = [Group("", NO_LINE, [])]
    for item in items:
        if item.is_sure:
            groups[-1].lines.append(item.text)
        elif len(item.text) <= LONGEST_HEADING:
            groups.append(Group(item.text, NO_LINE, []))
    filled = [group for group in groups if group.lines]
    return filled if len(filled) > 1 else []


def _signature_of(layout: Layout, line: int) -> str:
    return layout.signature(layout.lines[line].element)


def _lines_of(layout: Layout, item: Item) -> range:
    """Give the lines of an item's row, or else its one line."""
    is_row = layout.lines[item.line].element != item.element
    return layout.span(item.element) if is_row else range(item.line, item.line + 1)


def _heading_above(layout: Layout, item: Item, top: int) -> int | None:
    """Find the nearest heading of a group just above an item, and no higher than the line `top`."""
    start = _lines_of(layout, item).start
    return next(filter(layout.heads_group, reversed(range(max(top, start - _FARTHEST), start))), None)
