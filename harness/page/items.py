"""The ingredients or steps of a visible list, told apart from the headings and remarks among them."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from harness.page.growth import Growth
from harness.page.layout import Layout
from harness.records.stated import Item
from harness.text.amounts import amounts_in
from harness.text.durations import durations_in
from harness.text.roles import (
    INGREDIENT_ROLES,
    LEADING_NUMBER,
    LONGEST_HEADING,
    STEP_NUMBER,
    is_advert,
    is_promotion,
    role_of,
)
from harness.text.vocabulary import Terms
from harness.text.words import has_number, numbers_in, words_in

_YIELD_LABELS = Terms("yields.labels", "yields.for")
_YIELD_WORDS = Terms("yields.labels", "yields.for", "yields.fillers")
_SHOPPING = Terms("promotion.shopping")
_SHORT_ROW, _MOST_TABS, _LONGEST_AMOUNT = 3, 7, 24


def list_items(growth: Growth) -> list[Item]:
    """Give the items of a grown list."""
    layout, field = growth.layout, growth.field
    lines = growth.lines()
    if field == "instructions":
        found = [Item(layout.lines[index].text, index, layout.lines[index].element) for index in lines]
    else:
        found = list(_rows(growth, lines) if growth.row_signature else _flat(growth, lines))
    half = len(found) // 2
    if half > 1 and [item.text for item in found[:half]] == [item.text for item in found[half:]]:
        found = found[:half] if found[half].line > found[half - 1].line + 2 else found  # A copy, as for small screens.
    alternatives = _alternatives(layout, lines) if field == "instructions" else set()
    items: list[Item] = []
    section = ""
    for item in found:
        section = _section(layout, items[-1].line, item.line, section) if items else ""
        is_sure = not section and item.line not in alternatives and _is_sure(growth, item)
        items.append(Item(item.text, item.line, item.element, is_sure, section))
    return items


def _rows(growth: Growth, lines: list[int]) -> Iterator[Item]:
    layout, taken = growth.layout, 0
    rows = {index: growth.row_of(index) for index in lines}
    spans = {
        row: range(layout.elements[row].start, layout.elements[row].end) for row in rows.values() if row is not None
    }
    rows_with = Counter(signature for span in spans.values() for signature in {layout.shape(each)[0] for each in span})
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
    names = [index for index in lines if growth.fits(index) and not LEADING_NUMBER.match(layout.lines[index].text)]
    side = _amount_side(layout, names) if 3 * len(names) >= len(lines) else 0
    amounts = {index + side for index in names if side and _is_amount_of(layout, index + side, index)}
    for index in lines:
        if index not in amounts:
            parts = sorted({index, index + side if index + side in amounts else index})
            yield Item(layout.reading.text_of(parts[0], parts[-1] + 1), index, layout.lines[index].element)


def _amount_side(layout: Layout, names: list[int]) -> int:
    """Tell where amounts stand that share no box with their names: -1 above them, 1 below, 0 if there are none."""
    above, below = (sum(_is_amount_of(layout, line + side, line) for line in names) for side in (-1, 1))
    return 0 if 2 * max(above, below) < max(len(names), 3) else -1 if above >= below else 1


def _is_amount_of(layout: Layout, line: int, name: int) -> bool:
    """Whether a line could be the bare amount of the ingredient that another line names."""
    if not 0 <= line < len(layout.lines) or LEADING_NUMBER.match(layout.lines[name].text):
        return False
    if layout.elements[layout.lines[line].element].tag in ("li", "tr"):
        return False
    text = layout.lines[line].text
    is_bare = layout.shape(line) != layout.shape(name) or len(layout.letters[line]) <= 2
    return is_bare and len(text) <= _LONGEST_AMOUNT and bool(LEADING_NUMBER.match(text))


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
        part = layout.headings.get(index, "")
        if part == "equipment" or layout.reading.heading_level(layout.lines[index]):
            is_within = layout.list_around(index) is not None
            section = part if part in ("aside", "equipment") and not is_within else ""
        elif part and part != "aside":
            section = ""
    return section


def _is_sure(growth: Growth, item: Item) -> bool:
    index, text = item.line, item.text
    if growth.layout.headings.get(index) == "aside" or text.endswith((":", "：")):
        return False
    if index not in growth.seeds and text.startswith("*"):
        return False
    if growth.field == "instructions" and (index not in growth.seeds or index == growth.last) and is_advert(text):
        return False
    if index not in growth.seeds and is_promotion(text) and role_of(text) != "measured":
        return False
    if index not in growth.seeds and growth.layout.is_hidden(index) > growth.layout.is_hidden(growth.first):
        return False  # It is in a closed tab, for other units or another appliance.
    return _is_ingredient(growth, index, text) if growth.field == "ingredients" else _is_step(growth, index, text)


def _is_ingredient(growth: Growth, index: int, text: str) -> bool:
    layout = growth.layout
    is_remark = (text.endswith(".") and layout.is_imperative(index)) or (not has_number(text) and _SHOPPING.find(text))
    if _is_yield_or_time(text) or (index not in growth.seeds and is_remark):
        return False
    if LEADING_NUMBER.match(text):
        return growth.fits(index) or len(layout.words[index]) > 1
    if text == layout.lines[index].text:
        if _is_heading(growth, index):
            return False
        if layout.lines[index].is_link and not growth.is_linking_usual:  # It may be a product or a button.
            neighbours = growth.fits(index - 1) + growth.fits(min(index + 1, len(layout.lines) - 1))
            return neighbours >= (1 if index in growth.seeds or layout.reads_like("ingredients", index) else 2)
    if index in growth.seeds:
        return growth.fits(index) or layout.reads_like("ingredients", index) or has_number(text)
    return growth.is_in_structure(index) or growth.is_worded_as_item(index)


def _is_yield_or_time(text: str) -> bool:
    """Whether a line sums up the recipe: "Serves 4", "Recette pour 8 pièces", "Ready in 20 min"."""
    if len(text) > LONGEST_HEADING or not (numbers := numbers_in(text)):
        return False
    label = words_in(text.partition(numbers[0])[0])
    if any(map(_YIELD_LABELS.term_of, label)) and all(map(_YIELD_WORDS.term_of, label)):
        return True
    if role_of(text) in INGREDIENT_ROLES:
        return False
    is_time = any(duration.end == len(text) for duration in durations_in(text))
    return is_time or any(each.unit == "servings" for each in amounts_in(text))


def _is_step(growth: Growth, index: int, text: str) -> bool:
    if index in growth.announced:
        return not _is_heading(growth, index)
    is_link = growth.layout.lines[index].is_link and not growth.is_linking_usual
    if is_link or _is_heading(growth, index) or growth.is_beside_list(index):
        return False
    # Some pages show the ingredients beside the step that uses them.
    roles = ("measured",) if index in growth.seeds else INGREDIENT_ROLES
    if role_of(text) in roles and len(text) <= LONGEST_HEADING and not text.endswith("."):
        return False
    if index in growth.seeds or growth.is_worded_as_item(index) or growth.is_headed_imperative(index):
        return True
    if growth.is_in_structure(index) or STEP_NUMBER.match(text):
        return True
    # Between two steps, an imperative is a step. With no markup to say otherwise, so is any paragraph.
    is_likely = growth.layout.is_imperative(index) or (growth.is_unmarked and len(text) > LONGEST_HEADING)
    return is_likely and growth.first < index < growth.last


def _is_heading(growth: Growth, index: int) -> bool:
    layout = growth.layout
    if index in layout.headings and len(layout.lines[index].text) < LONGEST_HEADING:
        return True
    return layout.looks_like_heading(index, is_bold_usual=growth.is_bold_usual) and not growth.is_set_off_usual
