"""The nutrients that a page states, in its markup and in the table or line that it shows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from harness.page.selectors import rough_selector
from harness.page.summary import RecipeOutline, unglued
from harness.records.checks import MARKUP
from harness.records.stated import Statement, Weight
from harness.text.nutrients import AMOUNT, MAIN, PIECES, figures_in, nutrient_named
from harness.text.words import has_number, words_in

_LONGEST_LINE, _LONGEST_LABEL, _MOST_LABEL_WORDS = 700, 40, 4
# In lines: how far two labels of one table may stand apart.
_WIDEST_GAP = 5
_MOST_TABLES, _MOST_LINES = 6, 120
_SEPARATOR = re.compile(r"[|•·,;/]")


def read_nutrients(summary: RecipeOutline) -> list[Statement]:
    """State each nutrient: by the markup, then by the first table. The figures of other tables only bear values out."""
    marked = [
        Statement(texts[0][:_LONGEST_LABEL], MARKUP, part=name)
        for key, texts in summary.reading.markup.items()
        if key.startswith("nutrition.") and (name := nutrient_named(key.partition(".")[2])) and figures_in(texts[0])
    ]
    stated = marked if any(any(figures_in(str(each.value))) for each in marked) else []
    hints, has_table = [], False
    for lines in list(_tables(summary))[:_MOST_TABLES]:
        text = "\n".join(summary.reading.lines[index].text for index in lines)
        shown = {name: (amount, lines[line]) for name, amount, line in reversed(list(_pairs(unglued(text))))}
        is_table = not has_table and _is_of_the_recipe(summary, shown)
        weight: Weight = "firm" if len(shown) > 1 else "open"
        stated += [
            Statement(amount, rough_selector(summary.reading, line), weight=weight, part=name)
            for name, (amount, line) in reversed(shown.items())
            if is_table
        ]
        has_table = has_table or (is_table and len(shown) > 1)
        hints += [Statement(" ".join(found[0] for found in AMOUNT.finditer(text)), "", weight="hint")] * bool(shown)
    return stated + hints


def _tables(summary: RecipeOutline) -> Iterator[range]:
    """Yield each run of lines that name nutrients, with a line more at each end for a figure."""
    lines, run = summary.reading.lines, list[int]()
    for index, line in enumerate(lines):
        text = line.text
        # A long line without figures is prose, whatever it speaks of.
        may_be_row = len(text) <= 2 * _LONGEST_LABEL or (len(text) <= _LONGEST_LINE and has_number(text))
        if may_be_row and not line.is_link and PIECES.search(text.lower()):
            if run and (index - run[-1] > _WIDEST_GAP or index - run[0] > _MOST_LINES):
                yield range(max(0, run[0] - 2), min(len(lines), run[-1] + 3))
                run = []
            run += [index] * (not summary.is_in_lists(index))
    if run:
        yield range(max(0, run[0] - 2), min(len(lines), run[-1] + 3))


def _pairs(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield each nutrient with its amount, and the line of that. All labels of a table stand on one side."""
    amounts = [found for found in AMOUNT.finditer(text) if found["unit"] != "%"]
    ends = [0, *(edge for found in amounts for edge in found.span()), len(text)]
    gaps = [_labels_in(text[start:end]) for start, end in zip(ends[::2], ends[1::2], strict=True)]
    readings = [
        [
            (_nutrient(found, labels[side][-1 if side == 0 else 0]), found)
            for found, labels in zip(amounts, pairwise(gaps), strict=True)
        ]
        for side in (0, 1)
    ]
    best = max(map(_with_units, readings), key=lambda reading: len({name for name, _ in reading if name}))
    yield from ((name, " ".join(found[0].split()), text.count("\n", 0, found.start())) for name, found in best if name)


def _with_units(pairs: list[tuple[str, re.Match[str]]]) -> list[tuple[str, re.Match[str]]]:
    """Leave out bare figures, other than calories, unless the whole table has its units in its labels or none."""
    weights = [(name, found) for name, found in pairs if name not in ("", "calories")]
    is_bare = not any(found["unit"] for _, found in weights) and {name for name, _ in weights}.issuperset(MAIN[1:])
    return [(name, found) for name, found in pairs if is_bare or name == "calories" or found["unit"]]


def _labels_in(gap: str) -> list[str]:
    parts = (part for line in AMOUNT.sub("", gap).split("\n") for part in _SEPARATOR.split(line))
    return [part for part in parts if words_in(part)] or [""]


def _nutrient(amount: re.Match[str], label: str) -> str:
    """Name the nutrient of an amount, if its unit fits its label."""
    unit = (amount["unit"] or "").lower()
    if amount["energy"]:
        return "calories" * (unit != "kj")
    is_label = len(label) <= _LONGEST_LABEL and len(words_in(label)) <= _MOST_LABEL_WORDS
    name = nutrient_named(label) if is_label else ""
    return "" if name == "calories" and (unit or "kj" in label.lower()) else name


def _is_of_the_recipe(summary: RecipeOutline, shown: dict[str, tuple[str, int]]) -> bool:
    """A lone figure may be that of another recipe's card, and two those of a list of ingredients."""
    main = [name for name in MAIN if name in shown and any(figures_in(shown[name][0]))]
    if len(main) > 2 or ("calories" in main and main[1:]):
        return not summary.is_elsewhere(shown[main[0]][1])
    if main != ["calories"] and len(main) < 2:
        return False
    line, reading = min(shown[name][1] for name in main), summary.reading
    is_headed = any(0 < line - heading <= 3 for heading in reading.headings.get("aside", ()))
    is_near = main == ["calories"] and summary.distance(line) is not None and not summary.is_elsewhere(line)
    return (is_headed or is_near) and len(reading.lines[line].text) <= 2 * _LONGEST_LABEL
