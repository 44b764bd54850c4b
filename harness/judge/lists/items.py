"""The ingredients or steps of a visible list, told apart from the headings and remarks among them."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import groupby
from typing import NamedTuple

from harness.judge.lists.growing import STEP_NUMBER, Growth
from harness.judge.lists.layout import Layout
from harness.judge.lists.locating import Seeds
from harness.judge.lists.rows import LEADING_AMOUNT, amount_side, is_amount_of, row_of
from harness.judge.lists.words import words_in
from harness.records.stated import ASIDE, EQUIPMENT, NO_PARENT

_PROMOTION = re.compile(
    r"https?://|www\.|[@#][a-z]{4}|instagram|facebook|pinterest|youtube|tiktok|newsletter|nieuwsbrief|subscri|abonn"
    r"|suscr[ií]b|sign up|advert|werbung|anzeige|publici[dt]|reklam|реклам|sponsor|affiliate|click here|cookbook"
    r"|download|\bapp\b|©|広告|广告"
)
_SERVINGS_OR_TIME = re.compile(
    r"(?:[^\W\d]+:? ){0,2}[\d –-]{1,7} ?(?:por[ctzçs]|pers[oe.]|serving|people|raci[oó]n|порц|人)"
    r"|(?:serves|makes|yields?|recette pour|ergibt)\b|[^\d]{0,25}\d+ ?(?:min(?:s|ut\w*)?|std|hours?)\.?$",
    re.I,
)
_LONGEST_HEADING, _SHORT_ROW, _MOST_TABS = 50, 3, 7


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
    alternatives = _alternatives(layout, lines) if field == "instructions" else set()
    items: list[Item] = []
    section = ""
    for item in found:
        section = _section(layout, items[-1].line, item.line, section) if items else ""
        is_sure = not section and item.line not in alternatives and _is_sure(growth, item, furniture)
        items.append(Item(item.text, item.line, item.element, is_sure, section))
    return items


def _rows(growth: Growth, lines: list[int]) -> Iterator[Item]:
    layout, taken = growth.layout, 0
    rows = {index: row_of(layout, index, growth.row_look) for index in lines}
    spans = {
        row: range(layout.elements[row].start, layout.elements[row].end) for row in rows.values() if row is not None
    }
    rows_with = Counter(look for span in spans.values() for look in {layout.shape(each)[0] for each in span})
    for index, row in rows.items():
        if index < taken:
            continue
        if row is None:
            yield Item(layout.lines[index].text, index, layout.lines[index].element)
            continue
        span, taken = spans[row], spans[row].stop
        main = next((each for each in span if growth.fits(each)), index)
        usual = [each for each in span if rows_with[layout.shape(each)[0]] > 0.7 * len(spans)]
        start, end = _core(layout, usual) if usual and len(span) > _SHORT_ROW else (span.start, span.stop)
        yield Item(layout.reading.text_of(start, end), main, row)


def _core(layout: Layout, usual: list[int]) -> tuple[int, int]:
    """Give the part of a long row around the lines that all rows have. The rest is a product's price and the like."""
    boxes = (layout.elements[index] for index in layout.reading.ancestry(layout.lines[usual[0]].element))
    return next((box.start, min(box.end, usual[-1] + 2)) for box in boxes if box.end > max(usual[-1], box.start + 1))


def first_copy(items: list[Item]) -> list[Item]:
    """Cut a list that is repeated, as for each number of servings, down to its first copy."""
    names = [words_in(item.text)[-1:] for item in items]
    sizes = (size for size in range(3, len(items) // 2 + 1) if names[size : 2 * size] == names[:size])
    return items[: next(sizes, len(items))]


def _flat(growth: Growth, lines: list[int]) -> Iterator[Item]:
    layout = growth.layout
    names = [index for index in lines if growth.fits(index) and not LEADING_AMOUNT.match(layout.lines[index].text)]
    side = amount_side(layout, names) if 3 * len(names) >= len(lines) else 0
    amounts = {index + side for index in names if side and is_amount_of(layout, index + side, index)}
    for index in lines:
        if index not in amounts:
            parts = sorted({index, index + side if index + side in amounts else index})
            yield Item(layout.reading.text_of(parts[0], parts[-1] + 1), index, layout.lines[index].element)


def _alternatives(layout: Layout, lines: list[int]) -> set[int]:
    """Give the steps of lists that are the method for another appliance: in tabs, or repeating an earlier list."""
    lists = [list(group) for box, group in groupby(lines, key=layout.list_around) if box is not None]
    if len(lists) < 2:
        return set()
    # The tabs stand above the first list's heading, and each list's heading ends with the name of its tab.
    above = range(max(lists[0][0] - _MOST_TABS, 0), lists[0][0] - 1)
    tabs = tuple(layout.letters[index] for index in above if layout.words[index] and index not in layout.headings)
    in_tabs = [steps for steps in lists if layout.letters[steps[0] - 1].endswith(tabs)]
    found = {index for steps in in_tabs[1:] for index in steps} if in_tabs[:1] == lists[:1] else set()
    seen: set[str] = set()
    for steps in lists:
        texts = {layout.lines[index].text for index in steps}
        if len(seen & texts) >= max(2, len(steps) / 4):
            found.update(steps)
        seen |= texts
    return found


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
    index, text = item.line, item.text
    if growth.layout.headings.get(index) == ASIDE or text.endswith((":", "：")):
        return False
    if index not in growth.seeds and (text.startswith("*") or text in furniture or is_promotion(text)):
        return False
    if index not in growth.seeds and growth.layout.is_hidden(index) > growth.layout.is_hidden(growth.first):
        return False  # It is in a closed tab, for other units or another appliance.
    return _is_ingredient(growth, index, text) if growth.field == "ingredients" else _is_step(growth, index, text)


def _is_ingredient(growth: Growth, index: int, text: str) -> bool:
    layout = growth.layout
    if _SERVINGS_OR_TIME.match(text):
        return False
    if LEADING_AMOUNT.match(text):
        return growth.fits(index) or len(layout.words[index]) > 1
    if text == layout.lines[index].text:
        if _is_heading(growth, index):
            return False
        if layout.lines[index].is_link and not growth.is_linking_usual:  # Alone, it is a product to buy.
            return growth.fits(index - 1) or growth.fits(min(index + 1, len(layout.lines) - 1))
    if index in growth.seeds:
        return growth.fits(index) or index in layout.foods or any(map(str.isnumeric, text))
    return growth.is_in_structure(index) or index in growth.cued


def _is_step(growth: Growth, index: int, text: str) -> bool:
    is_footnote = text.startswith("*") and text[1:2].isalpha()
    is_link = growth.layout.lines[index].is_link and not growth.is_linking_usual
    if is_footnote or is_link or _is_heading(growth, index) or growth.is_beside_list(index):
        return False
    if any(index in known for known in (growth.seeds, growth.cued, growth.orders)):
        return True
    if growth.is_in_structure(index) or STEP_NUMBER.match(text):
        return True
    # Between two steps, an order is a step. With no markup to say otherwise, so is any paragraph.
    is_likely = index in growth.layout.orders or (bool(growth.cued) and len(text) > _LONGEST_HEADING)
    return is_likely and growth.first < index < growth.last


def _is_heading(growth: Growth, index: int) -> bool:
    layout = growth.layout
    if index in layout.headings and len(layout.lines[index].text) < _LONGEST_HEADING:
        return True
    return layout.looks_like_heading(index) and not growth.is_set_off_usual
