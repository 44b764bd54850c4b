"""Turn the lines of a page's list into ingredients or steps, and tell which of them a scraper must give.

The lines come from a `Growth` (see `growth.py`). It starts from a few lines that are known to belong to the list, and
adds those around them that look alike. A line is named by its index in the page's visible text. The terms used here:
- `growth.seeds` are the lines that it started from. `growth.first` and `growth.last` are the first and last of them.
- A line's *shape* is the tags and classes around it. A line `fits` if it has the seeds' shape, or is plainly an item.
- A line `stands_out` if it looks like a heading, while the seeds do not.
- `growth.announced` are the lines that follow a label such as "Step 2", or a step's title.
- A *row* is an element that holds one ingredient in several lines, such as its amount, its name and a note.

Every line of the list goes into an `Item`, even a heading, a remark, a button or an advert. `Item.is_sure` is true of
the real ingredients and steps, which a scraper is *required* to give. It may give the others or leave them out.
(This has nothing to do with a "sure" break in the chart.)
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
    """Make an item of each ingredient or step among the list's lines, and mark those that a scraper must give."""
    layout = growth.layout
    lines = growth.lines()
    if growth.field == "ingredients":
        found = list(_ingredients(growth, lines))
    else:
        found = [Item(layout.lines[index].text, index, layout.lines[index].element) for index in lines]
    items: list[Item] = []
    for item in found:
        section = _section(layout, items[-1], item.line) if items else ""
        is_sure = not section and _is_required(growth, item)
        items.append(Item(item.text, item.line, item.element, is_sure, section))
    return items


def first_copy(items: list[Item]) -> list[Item]:
    """Cut a list that is repeated, as for each number of servings, down to its first copy.

    Only each item's last word is compared, since the amounts before it differ between copies: "2 eggs", "4 eggs".
    """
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
    row_end = 0  # the line after the latest row; the lines before it are already in an item
    amount_lines = set(amount_of.values())
    for index in lines:
        if index < row_end or index in amount_lines:
            continue
        if (row := growth.row_of(index)) is None:
            first, last = sorted((index, amount_of.get(index, index)))
            yield Item(layout.reading.text_of(first, last + 1), index, layout.lines[index].element)
        else:
            span = layout.span(row)
            row_end = span.stop
            main_line = next(filter(growth.fits, span), index)
            yield Item(layout.reading.text_of(span.start, row_end), main_line, row)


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


def _is_amount_of(layout: Layout, line: int, name_line: int) -> bool:
    """Whether `line` could be just the amount ("200 g") of the ingredient that `name_line` names ("flour")."""
    if not 0 <= line < len(layout.lines):
        return False
    text = layout.lines[line].text
    if len(text) > _LONGEST_AMOUNT or not LEADING_NUMBER.match(text):
        return False
    # A short line that starts with a number may also be a whole ingredient, as "2 eggs" is above "salt". So it counts
    # as an amount only if the HTML sets it differently from the name, or if it has no word but units, as in "200 g".
    if layout.shape(line) != layout.shape(name_line):
        return True
    return all(UNITS.term_of(word) for word in layout.words[line])


def _section(layout: Layout, above: Item, line: int) -> str:
    """Give "aside" (notes, tips, nutrition) or "equipment" if a line is under such a heading, and otherwise a blank.

    The line is in the same section as the item `above`, unless a heading stands between the two.
    """
    section = above.section
    for index in range(above.line + 1, line):
        part = layout.headings.get(index, "")
        # A "Tip:" that is no `h1` to `h6` is one remark, after which the list goes on.
        if part == "equipment" or layout.reading.heading_level(layout.lines[index]):
            section = part if part in ("aside", "equipment") else ""
    return section


def _is_required(growth: Growth, item: Item) -> bool:
    """Whether a scraper must give an item. It need not give a heading, a remark or what the page hides."""
    layout = growth.layout
    index = item.line
    if layout.headings.get(index) == "aside" or item.text.endswith((":", "：")):
        return False
    is_hidden_in_shown_list = layout.is_hidden(index) and not layout.is_hidden(growth.first)
    if is_hidden_in_shown_list and index not in growth.seeds:
        return False
    return _is_ingredient(growth, item) if growth.field == "ingredients" else _is_step(growth, item)


def _is_step(growth: Growth, item: Item) -> bool:
    """Whether an item of the method is a step, and not a heading, a button or an advert."""
    layout = growth.layout
    index = item.line
    if growth.stands_out(index):
        return False
    if index in growth.seeds:
        # A seed is a step, unless it is the last one and an advert: the markup's steps often end with one too.
        return index < growth.last or not is_advert(item.text)
    if layout.is_control(index) or is_promotion(item.text):
        return False
    is_between_seeds = growth.first < index < growth.last
    return is_between_seeds or index in growth.announced or _is_listed_or_reads_like(growth, index)


def _is_ingredient(growth: Growth, item: Item) -> bool:
    """Whether an item among the ingredients is one, and not a heading, the yield or a button."""
    index, text = item.line, item.text
    if index not in growth.seeds and _is_yield_or_button(text):
        return False
    if LEADING_NUMBER.match(text):
        return growth.fits(index)
    if growth.stands_out(index):
        return False
    return growth.fits(index) if index in growth.seeds else _is_listed_or_reads_like(growth, index)


def _is_yield_or_button(text: str) -> bool:
    """Whether a line is like "Serves 4", "2 portions" or "Add to shopping list"."""
    terms = _YIELDS if has_number(text) else _SHOPPING
    return bool(terms.find(text))


def _is_listed_or_reads_like(growth: Growth, index: int) -> bool:
    """Whether the HTML puts a line in a list, or its words read like an ingredient or a step.

    A line that is no seed needs such a sign, since a plain paragraph of the right shape could be anything.
    """
    layout = growth.layout
    return layout.is_listed(growth.field, index) or layout.reads_like(growth.field, index)
