"""The nutrients that a page states, in its markup and in its visible text.

A *table* here is any run of lines that name nutrients, even a single line such as "Calories: 200 | Fat: 8 g".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.page.outline import RecipeOutline, unglued
from harness.page.selectors import rough_selector
from harness.records.checks import MARKUP
from harness.records.stated import Statement, Weight
from harness.text.nutrients import AMOUNT, MAIN, MAY_NAME_NUTRIENT, figures_in, nutrient_named
from harness.text.words import has_number, words_in

_LONGEST_LINE = 700  # characters
_LONGEST_LABEL = 40
_MOST_LABEL_WORDS = 4
# In lines: how far two labels of one table may stand apart, how far beyond them a figure, and how far above a heading.
_WIDEST_GAP = 5
_MARGIN = 2
_FARTHEST_HEADING = 3
_MOST_TABLES = 6
_MOST_LINES = 120  # of one table
_MAIN_BY_WEIGHT = [name for name in MAIN if name != "calories"]
_SEPARATOR = re.compile(r"[|•·,;/]")


class _ShownAmount(NamedTuple):
    """The amount that a table gives for a nutrient."""

    amount: str
    line: int


def read_nutrients(outline: RecipeOutline) -> list[Statement]:
    """State each nutrient: by the markup, and then by the recipe's first table.

    The figures of every table are added as hints, which can confirm a scraper's value but not contradict it.
    """
    reading = outline.reading
    stated = _marked_nutrients(reading.markup)
    hints = []
    has_table = False
    for lines in list(_tables(outline))[:_MOST_TABLES]:
        text = "\n".join(reading.lines[index].text for index in lines)
        # Backwards, so that the first amount of a nutrient that is named twice is kept.
        shown = {
            name: _ShownAmount(amount, lines[line]) for name, amount, line in reversed(list(_pairs(unglued(text))))
        }
        if not shown:
            continue
        if not has_table and _is_of_the_recipe(outline, shown):
            has_table = len(shown) > 1
            weight: Weight = "firm" if has_table else "open"
            for name, (amount, line) in reversed(shown.items()):
                stated.append(Statement(amount, rough_selector(reading, line), weight=weight, part=name))
        figures = " ".join(found[0] for found in AMOUNT.finditer(text))
        hints.append(Statement(figures, "", weight="hint"))
    return stated + hints


def _marked_nutrients(markup: dict[str, list[str]]) -> list[Statement]:
    """State the nutrients of the markup, unless all of them are zero."""
    marked = []
    for key, texts in markup.items():
        if key.startswith("nutrition."):
            name = nutrient_named(key.removeprefix("nutrition."))
            if name and figures_in(texts[0]):
                marked.append(Statement(texts[0][:_LONGEST_LABEL], MARKUP, part=name))
    has_amount = any(any(figures_in(str(each.value))) for each in marked)
    return marked if has_amount else []


def _tables(outline: RecipeOutline) -> Iterator[range]:
    """Yield each run of lines that name nutrients, with a margin at each end for a figure on a line of its own."""
    lines = outline.reading.lines
    run: list[int] = []

    def with_margin(run: list[int]) -> range:
        return range(max(0, run[0] - _MARGIN), min(len(lines), run[-1] + 1 + _MARGIN))

    for index, line in enumerate(lines):
        text = line.text
        # A long line without figures is prose, whatever it speaks of.
        may_be_row = len(text) <= 2 * _LONGEST_LABEL or (len(text) <= _LONGEST_LINE and has_number(text))
        if may_be_row and not line.is_link and MAY_NAME_NUTRIENT.search(text.lower()):
            if run and (index - run[-1] > _WIDEST_GAP or index - run[0] > _MOST_LINES):
                yield with_margin(run)
                run = []
            if not outline.is_in_lists(index):
                run.append(index)
    if run:
        yield with_margin(run)


def _pairs(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield each nutrient of a table with its amount, and the line of that within the text.

    All labels stand before their amounts ("Fat 8 g"), or all after ("8 g fat"). The side that names more nutrients is
    taken.
    """
    amounts = [found for found in AMOUNT.finditer(text) if found["unit"] != "%"]
    ends = [0, *(edge for found in amounts for edge in found.span()), len(text)]
    gaps = [_labels_in(text[start:end]) for start, end in zip(ends[::2], ends[1::2], strict=True)]
    labels_first = [(_nutrient(found, before[-1]), found) for found, before in zip(amounts, gaps[:-1], strict=True)]
    labels_last = [(_nutrient(found, after[0]), found) for found, after in zip(amounts, gaps[1:], strict=True)]
    readings = _with_units(labels_first), _with_units(labels_last)
    best = max(readings, key=lambda reading: len({name for name, _ in reading if name}))
    for name, found in best:
        if name:
            yield name, " ".join(found[0].split()), text.count("\n", 0, found.start())


def _with_units(pairs: list[tuple[str, re.Match[str]]]) -> list[tuple[str, re.Match[str]]]:
    """Leave out figures without a unit, other than calories.

    They stay if the table has fat, carbohydrate and protein, and no unit after any figure.
    """
    weights = [(name, found) for name, found in pairs if name not in ("", "calories")]
    is_bare = not any(found["unit"] for _, found in weights) and {name for name, _ in weights}.issuperset(
        _MAIN_BY_WEIGHT
    )
    return [(name, found) for name, found in pairs if is_bare or name == "calories" or found["unit"]]


def _labels_in(gap: str) -> list[str]:
    """Split the text between two amounts into its possible labels. There is always one, though it may be blank."""
    parts = (part for line in AMOUNT.sub("", gap).split("\n") for part in _SEPARATOR.split(line))
    return [part for part in parts if words_in(part)] or [""]


def _nutrient(amount: re.Match[str], label: str) -> str:
    """Name the nutrient of an amount, if its unit fits its label."""
    unit = (amount["unit"] or "").lower()
    if amount["energy"]:
        return "" if unit == "kj" else "calories"
    is_label = len(label) <= _LONGEST_LABEL and len(words_in(label)) <= _MOST_LABEL_WORDS
    name = nutrient_named(label) if is_label else ""
    return "" if name == "calories" and (unit or "kj" in label.lower()) else name


def _is_of_the_recipe(outline: RecipeOutline, shown: dict[str, _ShownAmount]) -> bool:
    """Whether a table gives the nutrients of the page's own recipe.

    Calories alone may be on another recipe's card, and two other nutrients may be ingredients. So those count only
    under a heading such as "Nutrition", or, for calories, in the recipe's summary.
    """
    main = [name for name in MAIN if name in shown and any(figures_in(shown[name].amount))]
    if len(main) > 2 or ("calories" in main and len(main) > 1):
        return not outline.is_elsewhere(shown[main[0]].line)
    if main != ["calories"] and len(main) < 2:
        return False
    reading = outline.reading
    line = min(shown[name].line for name in main)
    is_headed = any(0 < line - heading <= _FARTHEST_HEADING for heading in reading.headings.get("aside", ()))
    is_near = main == ["calories"] and outline.distance(line) is not None and not outline.is_elsewhere(line)
    return (is_headed or is_near) and len(reading.lines[line].text) <= 2 * _LONGEST_LABEL
