"""The groups into which headings part a page's ingredients."""

from bisect import bisect
from itertools import pairwise

from harness.page.layout import Layout
from harness.page.selectors import selector_of_elements
from harness.records.checks import MARKUP
from harness.records.stated import Group, Item, StatedList, Statement
from harness.text.roles import LEADING_NUMBER, LONGEST_HEADING, is_promotion, names_group, role_of
from harness.text.words import has_number

# In lines: how far above its first ingredient a heading may stand.
_FARTHEST = 3


def find_groups(layout: Layout, ingredients: StatedList) -> list[Group]:
    """Give the groups, if there are two or more. The first may have no heading."""
    items = [item for item in ingredients.items if not item.section]
    if not ingredients.is_visible:
        return _marked_groups(items)
    sure = [item for item in items if item.is_sure]
    headings = {after.line: _heading_between(layout, before, after) for before, after in pairwise(sure)}
    shapes = {layout.shape(line)[0] for line in headings.values() if line is not None}
    if not shapes:
        return []
    above = range(sure[0].line - 1, max(-1, _start(layout, sure[0]) - _FARTHEST), -1)
    first = next((line for line in above if layout.shape(line)[0] in shapes and _is_heading(layout, line)), None)
    starts = sorted(line for line in (first, *headings.values()) if line is not None)
    groups = [Group("", -1, []), *(Group(layout.lines[line].text, line, []) for line in starts)]
    for item in items:
        if item.is_sure or (item.line not in starts and layout.reads_like("ingredients", item.line)):
            groups[bisect(starts, item.line)].lines.append(item.text)
    groups = [group for group in groups if group.lines]
    # Where each row has a heading, those are the names of the ingredients. A copy of the list is no group either.
    is_copy = len({tuple(map(str.lower, group.lines)) for group in groups}) == 1
    return [] if is_copy or 4 * len(groups) > 3 * len(sure) else groups


def groups_statement(layout: Layout, groups: list[Group]) -> Statement:
    """State the headings, with a selector for their elements."""
    elements = {layout.lines[group.line].element for group in groups if group.line >= 0}
    headings = "; ".join(group.heading for group in groups if group.heading)
    return Statement(headings, selector_of_elements(layout.reading, elements) if elements else MARKUP)


def _marked_groups(items: list[Item]) -> list[Group]:
    groups = [Group("", -1, [])]
    for item in items:
        if item.is_sure:
            groups[-1].lines.append(item.text)
        elif len(item.text) <= LONGEST_HEADING:
            groups.append(Group(item.text, -1, []))
    filled = [group for group in groups if group.lines]
    return filled if filled[1:] else []


def _start(layout: Layout, item: Item) -> int:
    is_row = item.text != layout.lines[item.line].text and layout.lines[item.line].element != item.element
    return layout.elements[item.element].start if is_row else item.line


def _heading_between(layout: Layout, before: Item, after: Item) -> int | None:
    is_row = layout.lines[before.line].element != before.element
    end, start = layout.elements[before.element].end if is_row else before.line + 1, _start(layout, after)
    return next(
        (line for line in range(start - 1, max(end, start - _FARTHEST) - 1, -1) if _is_heading(layout, line)), None
    )


def _is_heading(layout: Layout, line: int) -> bool:
    text = layout.lines[line].text
    if not layout.words[line] or layout.is_control(line) or is_promotion(text) or text.startswith(("*", "(")):
        return False
    if layout.headings.get(line, "ingredients") != "ingredients" or role_of(text) == "measured":
        return False
    if line in layout.headings and len(layout.words[line]) == 1:  # "Ingredients" heads them all.
        return False
    if LEADING_NUMBER.match(text) or (has_number(text) and not (names_group(text) or layout.is_titled(line))):
        return False
    is_plain_name = len(text) <= LONGEST_HEADING and layout.list_around(line) is None and not text.endswith(".")
    opens_list = line + 1 < len(layout.lines) and layout.list_around(line + 1) is not None
    return layout.looks_like_heading(line) or (is_plain_name and opens_list)
