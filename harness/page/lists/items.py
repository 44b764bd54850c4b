"""Turn the lines of a grown list into ingredients or steps.

An item is *sure* if a scraper must give it. Headings, remarks, buttons and adverts among the lines become items too,
but not sure ones: a scraper may give them or leave them out.
"""

from collections.abc import Iterator

from harness.page.lists.growth import Growth
from harness.page.lists.layout import Layout
from harness.records.stated import Item
from harness.text.amounts import UNITS
from harness.text.roles import LEADING_NUMBER, is_advert, is_promotion
from harness.text.vocabulary import Terms
from harness.text.words import has_number, words_in

_YIELDS = Terms("yields.labels")
_SHOPPING = Terms("promotion.shopping")
_LONGEST_AMOUNT = 24  # characters
_SHORTEST_COPY = 3  # items


def list_items(growth: Growth) -> list[Item]:
    """Give the items of a grown list."""
    layout = growth.layout
    lines = growth.lines()
    if growth.field == "ingredients":
        found = list(_ingredients(growth, lines))
    else:
        found = [Item(layout.lines[index].text, index, layout.lines[index].element) for index in lines]
    items: list[Item] = []
    for item in found:
        section = _section(layout, items[-1], item.line) if items else ""
        is_sure = not section and _is_sure(growth, item)
        items.append(Item(item.text, item.line, item.element, is_sure, section))
    return items


def first_copy(items: list[Item]) -> list[Item]:
    """Cut a list that is repeated, as for each number of servings, down to its first copy."""
    last_words = [words_in(item.text)[-1:] for item in items]
    for size in range(_SHORTEST_COPY, len(items) // 2 + 1):
        if last_words[size : 2 * size] == last_words[:size]:
            return items[:size]
    return items


def _ingredients(growth: Growth, lines: list[int]) -> Iterator[Item]:
    """Yield one item for each ingredient. Its text is its whole row, or its line with the amount beside it."""
    layout = growth.layout
    outside_rows = [index for index in lines if growth.fits(index) and growth.row_of(index) is None]
    amount_of = _separate_amounts(layout, outside_rows)
    end = 0  # of the last row, whose lines are done
    amounts = set(amount_of.values())
    for index in lines:
        if index < end or index in amounts:
            continue
        if (row := growth.row_of(index)) is None:
            first, last = sorted((index, amount_of.get(index, index)))
            yield Item(layout.reading.text_of(first, last + 1), index, layout.lines[index].element)
        else:
            span = layout.span(row)
            end = span.stop
            yield Item(layout.reading.text_of(span.start, end), next(filter(growth.fits, span), index), row)


def _separate_amounts(layout: Layout, lines: list[int]) -> dict[int, int]:
    """Map the line of each name ("flour") to that of its amount ("200 g").

    The map is empty unless most names have an amount right above them, or most have one right below.
    """
    names = [index for index in lines if not LEADING_NUMBER.match(layout.lines[index].text)]
    above = {name: name - 1 for name in names if _is_amount_of(layout, name - 1, name)}
    below = {name: name + 1 for name in names if _is_amount_of(layout, name + 1, name)}
    amounts = max(above, below, key=len)
    is_usual = len(amounts) >= 2 and len(amounts) >= len(names) / 2
    return amounts if is_usual else {}


def _is_amount_of(layout: Layout, line: int, name: int) -> bool:
    """Whether a line could be the bare amount of the ingredient that another line names."""
    if not 0 <= line < len(layout.lines):
        return False
    text = layout.lines[line].text
    # In the same shape as the name, "2 eggs" is the ingredient before it.
    is_apart = layout.shape(line) != layout.shape(name) or all(map(UNITS.term_of, layout.words[line]))
    return is_apart and len(text) <= _LONGEST_AMOUNT and bool(LEADING_NUMBER.match(text))


def _section(layout: Layout, above: Item, line: int) -> str:
    """Tell whether a line is under an "aside" or an "equipment" heading, or else give a blank.

    It is in the section of the item above it, unless a heading stands between them.
    """
    section = above.section
    for index in range(above.line + 1, line):
        part = layout.headings.get(index, "")
        # A "Tip:" that is no `h1` to `h6` is one remark, after which the list goes on.
        if part == "equipment" or layout.reading.heading_level(layout.lines[index]):
            section = part if part in ("aside", "equipment") else ""
    return section


def _is_sure(growth: Growth, item: Item) -> bool:
    """Whether a scraper must give an item. It need not give a heading, a remark or what the page hides."""
    layout = growth.layout
    index = item.line
    if layout.headings.get(index) == "aside" or item.text.endswith((":", "：")):
        return False
    if index not in growth.seeds and layout.is_hidden(index) and not layout.is_hidden(growth.first):
        return False
    return _is_ingredient(growth, item) if growth.field == "ingredients" else _is_step(growth, item)


def _is_step(growth: Growth, item: Item) -> bool:
    """Whether an item of the method is a step, and not a heading, a button or an advert."""
    layout = growth.layout
    index = item.line
    if growth.stands_out(index):
        return False
    if index in growth.seeds:
        return index < growth.last or not is_advert(item.text)  # The markup often ends with an advert too.
    if layout.is_control(index) or is_promotion(item.text):
        return False
    return growth.first < index < growth.last or index in growth.announced or _is_item(growth, index)


def _is_ingredient(growth: Growth, item: Item) -> bool:
    """Whether an item among the ingredients is one, and not a heading, the yield or a button."""
    index, text = item.line, item.text
    if index not in growth.seeds and _is_yield_or_button(text):
        return False
    if LEADING_NUMBER.match(text):
        return growth.fits(index)
    if growth.stands_out(index):
        return False
    return growth.fits(index) if index in growth.seeds else _is_item(growth, index)


def _is_yield_or_button(text: str) -> bool:
    """Whether a line is like "Serves 4", "2 portions" or "Add to shopping list"."""
    terms = _YIELDS if has_number(text) else _SHOPPING
    return bool(terms.find(text))


def _is_item(growth: Growth, index: int) -> bool:
    """Whether the HTML or the wording makes a line an item. A plain paragraph of the right shape could be anything."""
    layout = growth.layout
    return layout.is_listed(growth.field, index) or layout.reads_like(growth.field, index)
