"""The ingredients or steps of a visible list, told apart from the headings and remarks among them."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from harness.judge.lists.growing import STEP_NUMBER, Growth
from harness.judge.lists.layout import Layout
from harness.judge.lists.locating import Seeds
from harness.judge.lists.rows import LEADING_AMOUNT, amount_side, is_amount_of, row_of
from harness.records.stated import ASIDE, EQUIPMENT, NO_PARENT

_PROMOTION = re.compile(
    r"https?://|www\.|[@#][a-z]{4}|instagram|facebook|pinterest|youtube|tiktok|newsletter|nieuwsbrief|subscri|abonn"
    r"|suscr[ií]b|sign up|advert|werbung|anzeige|publici[dt]|reklam|реклам|sponsor|affiliate|click here|cookbook"
    r"|download|\bapp\b|©|広告|广告"
)
_SERVINGS = re.compile(
    r"(?:[^\W\d]+:? ){0,2}[\d –-]{1,7} ?(?:por[ctzçs]|pers[oe.]|serving|people|raci[oó]n|порц|人)"
    r"|(?:serves|makes|yields?|recette pour|ergibt)\b",
    re.I,
)


class Item(NamedTuple):
    """One ingredient or step that a page states."""

    text: str
    line: int = -1  # its main line in the visible text, if it is from there
    element: int = NO_PARENT
    is_sure: bool = True  # False for what may as well be a heading or a remark: it need not be given
    section: str = ""  # ASIDE or EQUIPMENT, if it stands under such a heading


def is_promotion(text: str) -> bool:
    """Whether a text has an address, or a word of advertising, in it."""
    return _PROMOTION.search(text.lower()) is not None


def list_items(layout: Layout, field: str, seeds: Seeds, others: Set[int], furniture: Set[str]) -> list[Item]:
    """Give the list that the seeds are part of. `others` are lines that belong to the other list."""
    growth = Growth(layout, field, seeds, others)
    lines = growth.lines()
    if field == "instructions":
        found = [Item(layout.lines[index].text, index, layout.lines[index].element) for index in lines]
    else:
        found = list(_rows(growth, lines) if growth.row_look else _flat(growth, lines))
    half = len(found) // 2
    if half > 1 and [item.text for item in found[:half]] == [item.text for item in found[half:]]:
        found = found[:half] if found[half].line > found[half - 1].line + 2 else found  # A copy, as for small screens.
    items: list[Item] = []
    section = ""
    for item in found:
        section = _section(layout, items[-1].line, item.line, section) if items else ""
        is_sure = not section and _is_sure(growth, item, furniture)
        items.append(Item(item.text, item.line, item.element, is_sure, section))
    return items


def _rows(growth: Growth, lines: list[int]) -> Iterator[Item]:
    layout, taken = growth.layout, 0
    for index in sorted(lines):
        row = row_of(layout, index, growth.row_look)
        if row is None:
            yield Item(layout.lines[index].text, index, layout.lines[index].element)
        elif index >= taken:
            start, taken = layout.elements[row].start, layout.elements[row].end
            main = next((each for each in range(start, taken) if growth.fits(each)), index)
            yield Item(layout.reading.text_of(start, taken), main, row)


def _flat(growth: Growth, lines: list[int]) -> Iterator[Item]:
    layout = growth.layout
    names = [index for index in lines if growth.fits(index) and not LEADING_AMOUNT.match(layout.lines[index].text)]
    side = amount_side(layout, names) if 3 * len(names) >= len(lines) else 0
    amounts = {index + side for index in names if side and is_amount_of(layout, index + side, index)}
    for index in lines:
        if index not in amounts:
            parts = sorted({index, index + side if index + side in amounts else index})
            yield Item(layout.reading.text_of(parts[0], parts[-1] + 1), index, layout.lines[index].element)


def _section(layout: Layout, above: int, line: int, section: str) -> str:
    """Give the section that a line is in, from that of the item above. A tip within a step starts none."""
    for index in range(above + 1, line):
        cue = layout.headings.get(index, "")
        if cue == EQUIPMENT or layout.reading.heading_level(layout.lines[index]):
            is_within = layout.list_around(index) is not None
            section = cue if cue in (ASIDE, EQUIPMENT) and not is_within else ""
        elif cue and cue != ASIDE:
            section = ""
    return section


def _is_sure(growth: Growth, item: Item, furniture: Set[str]) -> bool:
    layout, index, text = growth.layout, item.line, item.text
    if layout.headings.get(index) == ASIDE or text.endswith((":", "：")):
        return False
    is_seed = index in growth.seeds
    if not is_seed and (text.startswith("*") or text in furniture or is_promotion(text)):
        return False
    is_ingredient = growth.field == "ingredients"
    if is_ingredient and _SERVINGS.match(text):
        return False
    if is_ingredient and LEADING_AMOUNT.match(text):
        return growth.fits(index) or len(layout.words[index]) > 1
    is_whole_line = text == layout.lines[index].text
    if is_whole_line and index in layout.headings and len(text) < 50:
        return False
    if is_whole_line and layout.looks_like_heading(index) and not growth.is_set_off_usual:
        return False
    if not is_ingredient and growth.is_listed and layout.list_around(index) is None:
        return False
    if is_seed:
        return growth.fits(index) or not is_ingredient or index in layout.foods or any(map(str.isnumeric, text))
    if not is_ingredient and layout.lines[index].is_link:
        return False
    return growth.is_in_structure(index) or index in growth.cued or bool(STEP_NUMBER.match(text))
