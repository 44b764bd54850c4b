"""Settle which list a page states, from its visible text and its markup. Where they disagree, the text wins."""

from collections.abc import Sequence, Set
from statistics import median_low
from typing import NamedTuple

from harness.judge.lists.items import Item, list_items
from harness.judge.lists.layout import Layout
from harness.judge.lists.locating import Seeds, find_texts, find_unaided
from harness.judge.lists.words import words_in
from harness.records.stated import HEADING_OF, PROPERTY_OF

_LEAST_RECALL = 0.5
_WELL_FOUND = 0.8
_NEAR = 8


class StatedList(NamedTuple):
    """The ingredients or the steps of a page."""

    items: list[Item]
    is_visible: bool  # False if they are from the markup


def find_seeds(layout: Layout, field: str, given: Sequence[str]) -> Seeds:
    """Find lines of a field's list in the visible text: by the markup, by what the scraper gave, or unaided."""
    marked = layout.reading.markup.get(PROPERTY_OF[field], [])
    by_markup = _found(layout, field, marked)
    is_markup = list(map(words_in, given)) == list(map(words_in, marked))
    by_scraper = Seeds([]) if is_markup else _found(layout, field, given)
    if field not in layout.reading.cues:
        return _better(layout, field, by_markup, by_scraper, trust=by_markup.recall >= _WELL_FOUND)
    # The markup lacks the list, or has a mere stub of it.
    if by_scraper.recall >= _WELL_FOUND and _is_list_in_place(layout, field, by_scraper):
        return by_scraper
    unaided = find_unaided(layout, field)
    is_stub_right = by_markup.lines and not _is_list_in_place(layout, field, unaided)
    return _better(layout, field, by_markup if is_stub_right else unaided, by_scraper, trust=False)


def _found(layout: Layout, field: str, texts: Sequence[str]) -> Seeds:
    seeds = find_texts(layout, field, texts) if texts else Seeds([])
    return seeds if seeds.recall >= _LEAST_RECALL else Seeds([])


def _better(layout: Layout, field: str, by_page: Seeds, by_scraper: Seeds, *, trust: bool) -> Seeds:
    """Choose between two finds. With `trust`, the page's own wins a tie, so that all releases meet the same list."""
    ours, theirs = by_scraper.lines, by_page.lines
    if not ours or not theirs:
        return by_scraper if ours else by_page
    is_apart = ours[0] > theirs[-1] or theirs[0] > ours[-1]
    if is_apart and (is_in_place := _is_in_place(layout, field, ours[0])) != _is_in_place(layout, field, theirs[0]):
        return by_scraper if is_in_place else by_page
    return by_page if trust and len(theirs) >= len(ours) else by_scraper


def _is_in_place(layout: Layout, field: str, line: int) -> bool:
    return layout.heading_above(line, _NEAR) == HEADING_OF[field] or layout.named_box(line, field) is not None


def _is_list_in_place(layout: Layout, field: str, seeds: Seeds) -> bool:
    return len(seeds.lines) > 1 and _is_in_place(layout, field, seeds.lines[0])


def stated_list(layout: Layout, field: str, seeds: Seeds, others: Set[int], furniture: Set[str]) -> StatedList:
    """Give the visible list that the seeds are in, or else the markup's. `others` are the other list's seeds."""
    items = list_items(layout, field, seeds, others, furniture) if seeds.lines else []
    marked = marked_items(layout, field)
    if items and marked and field == "ingredients":
        # Only a style sheet may part what the HTML has in one line, and a step may repeat the ingredients it uses.
        is_run_together = 3 * len(items) <= len(marked) and seeds.recall >= _WELL_FOUND
        is_in_method = layout.heading_above(median_low(seeds.lines), _NEAR) == HEADING_OF["instructions"]
        if is_run_together or (is_in_method and others and min(others) < seeds.lines[-1]):
            items = []
    return StatedList(items or marked, bool(items))


def marked_items(layout: Layout, field: str) -> list[Item]:
    """Give the markup's list."""
    texts = layout.reading.markup.get(PROPERTY_OF[field], [])
    return [Item(text, is_sure=not text.endswith((":", "："))) for text in texts]
