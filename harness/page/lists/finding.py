"""Settle which lists a page states: those of its visible text, or else those of its markup.

For each list, this finds some lines that are known to belong to it (*seeds*, from `seeds.py`), adds the similar lines
around them (`growth.py`), and makes items of them (`items.py`). An item is *sure* if a scraper must give it, and
otherwise *optional*. The *marked* list is the one in the markup.
"""

from collections.abc import Mapping, Sequence, Set
from functools import partial
from statistics import median_low

from harness.page.lists.growth import Growth
from harness.page.lists.hidden import with_hidden_optional
from harness.page.lists.items import first_copy, list_items
from harness.page.lists.layout import NEAR, Layout
from harness.page.lists.places import Places
from harness.page.lists.seeds import Seeds, find_seeds
from harness.page.selectors import selector_of_elements
from harness.records.checks import MARKUP
from harness.records.stated import LIST_FIELDS, Item, Place, StatedList
from harness.text.roles import (
    LONGEST_HEADING,
    STEP_NUMBER,
    names_group,
)
from harness.text.words import has_number, phrases_in, share_in, words_in

_LEAST_SHARE_MARKED = 0.5  # of the phrases of a last paragraph, for the markup to count it as a step


def find_lists(layout: Layout, given: Mapping[str, Sequence[str]]) -> dict[str, StatedList]:
    """Find a page's ingredients and steps. `given` has a scraper's lines by field, which are looked for on the page."""
    seeds = {field: find_seeds(layout, field, given.get(field, ())) for field in LIST_FIELDS}
    lists = {}
    other_list = set(seeds["instructions"].lines)  # Neither list may grow into the other.
    for field in LIST_FIELDS:
        items = _visible_items(layout, field, seeds[field], other_list)
        if items:
            items = with_hidden_optional(items, layout.reading, given.get(field, ()))
            lists[field] = _visible_list(layout, field, items)
        else:
            lists[field] = _marked_list(layout, field)
        other_list = {item.line for item in lists[field].items}
    return lists


def _visible_items(layout: Layout, field: str, seeds: Seeds, other_list: Set[int]) -> list[Item]:
    """Grow a list's seeds into its items. There are none if the page does not show the list."""
    if not seeds.lines or (field == "ingredients" and _are_repeats_beside_steps(layout, seeds, other_list)):
        return []
    items = list_items(Growth(layout, field, seeds, other_list))
    if field == "instructions":
        return _with_closing_remark_optional(layout, items)
    return items


def _visible_list(layout: Layout, field: str, items: list[Item]) -> StatedList:
    """Wrap the items of the visible text with the functions by which the judge asks about them."""
    places = Places(layout, field, items)
    return StatedList(
        items,
        is_visible=True,
        evidence=partial(_evidence, layout, field, items),
        place_of=places.place_of,
        belongs_with=places.belongs_with,
        is_listed=places.is_listed,
        shape_of=layout.shape,
    )


def _are_repeats_beside_steps(layout: Layout, seeds: Seeds, steps: Set[int]) -> bool:
    """Whether the seeds are only the ingredients that a page repeats beside each step, and not its list of them."""
    is_in_method = layout.heading_above(median_low(seeds.lines), NEAR) == "instructions"
    return is_in_method and bool(steps and layout.marked("ingredients")) and min(steps) < seeds.lines[-1]


def _with_closing_remark_optional(layout: Layout, items: list[Item]) -> list[Item]:
    """Make a last paragraph optional, if neither the markup, a list nor its words make it a step."""
    last = next((item for item in reversed(items) if item.is_sure), None)
    if last is None or layout.list_around(last.line) is not None or layout.is_imperative(last.line):
        return items
    marked = " ".join(layout.marked("instructions"))
    reads_like_step = "instructions" in layout.unmarked and layout.reads_like("instructions", last.line)
    is_announced = STEP_NUMBER.match(last.text) or layout.heading_above(last.line, 1) == "instructions"
    if reads_like_step or is_announced or last.text in marked:
        return items
    share_marked = share_in(phrases_in(layout.words[last.line]), phrases_in(words_in(marked)))
    if share_marked >= _LEAST_SHARE_MARKED:
        return items
    return [item._replace(is_sure=False, section="remark") if item is last else item for item in items]


def _evidence(layout: Layout, field: str, items: list[Item]) -> tuple[list[str], str]:
    """Give the texts that a report quotes as the page's list, and a selector for their elements."""
    items = [item for item in items if item.is_sure or item.section == "remark"] or items
    if field == "ingredients":
        items = first_copy(items)
    return [item.text for item in items], selector_of_elements(layout.reading, {item.element for item in items})


def _marked_list(layout: Layout, field: str) -> StatedList:
    """State the markup's list, for a page on which none was found in the visible text."""
    texts = layout.marked(field)
    markup = layout.reading.markup

    def heads_group(text: str) -> bool:
        return field == "ingredients" and names_group(text) and not has_number(text)

    def place_of(text: str) -> Place:
        if field == "ingredients":
            return "heading" if heads_group(text) else "absent"
        if text in markup.get("labels", ()):
            return "control"
        return "heading" if text in markup.get("headings", ()) or len(text) <= LONGEST_HEADING else "absent"

    items = [Item(text, is_sure=not (text.endswith((":", "：")) or heads_group(text))) for text in texts]
    return StatedList(items, is_visible=False, evidence=lambda: (texts, MARKUP), place_of=place_of)
