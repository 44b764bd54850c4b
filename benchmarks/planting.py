"""Faults of the kinds that scrapers have, to be planted in the right lines of a list."""

import math
import re
from collections.abc import Callable
from typing import Any

from harness.text.roles import FOODS, LONGEST_HEADING

Plant = Callable[[list[str]], list[str]]
_AMOUNT = r"^[\d¼-¾⅐-⅞/., -]+"


def _in_each(pattern: str, replacement: str) -> Plant:
    return lambda lines: [re.sub(pattern, replacement, line, count=1) or line for line in lines]


def _in_one(pattern: str, replacement: str) -> Plant:
    def plant(lines: list[str]) -> list[str]:
        at = next((index for index, line in enumerate(lines) if re.search(pattern, line)), 0)
        return [*lines[:at], *_in_each(pattern, replacement)(lines[at : at + 1]), *lines[at + 1 :]]

    return plant


def _another_food(lines: list[str]) -> list[str]:
    """Replace one word of the middle line: a known food if it has one, or else its longest."""
    middle = len(lines) // 2
    word = max(re.findall(r"[^\W\d]+", lines[middle]), key=lambda word: (bool(FOODS.find(word)), len(word)), default="")
    return [*lines[:middle], lines[middle].replace(word, "quince", bool(word)), *lines[middle + 1 :]]


def _without_first_step(lines: list[str]) -> list[str]:
    """Drop the first line that is too long to be a heading, whose loss would be no fault."""
    at = next((index for index, line in enumerate(lines) if len(line) > LONGEST_HEADING), len(lines))
    return lines[:at] + lines[at + 1 :]


def spoiled(field: str, value: Any) -> Any:
    """Double a number, or put another name in the place of a name."""
    if field in ("title", "author"):
        return "Quince marmalade" if field == "title" else "Zora Quill"
    return (
        re.sub(r"\d+", lambda number: str(2 * int(number[0])), value, count=1) if isinstance(value, str) else 2 * value
    )


_OF_ANY_LIST: dict[str, Plant] = {
    "the first line is dropped": lambda lines: lines[1:],
    "a middle line is dropped": lambda lines: lines[: len(lines) // 2] + lines[len(lines) // 2 + 1 :],
    "the last line is dropped": lambda lines: lines[:-1],
    "the last two fifths are dropped": lambda lines: lines[: -math.ceil(0.4 * len(lines))],
    "all is one lump": lambda lines: [" ".join(lines)],
    "all is doubled": lambda lines: lines * 2,
    "words are glued": _in_each(r"(?<=[^\W\d]{2}) (?=[^\W\d]{3})", ""),
    "a button is added": lambda lines: [*lines, "Print Recipe"],
}
# By field. A plant that finds nothing to change gives the lines as they were.
PLANTS: dict[str, dict[str, Plant]] = {
    "ingredients": {
        **_OF_ANY_LIST,
        "one amount is lost": _in_one(_AMOUNT, ""),
        "one amount is changed": _in_one(r"^\d+(?= )", r"1\g<0>"),
        "fractions are lost": _in_each(r"^(\d+) ?(?: \d/\d|[¼-¾])", r"\1"),
        "units are lost": _in_each(rf"({_AMOUNT})(?:cups?|g|ml|tbsp|tsp|tablespoons?|teaspoons?) ", r"\1 "),
        "teaspoons are cups": _in_each(r"(?<=[\d¼-¾⅐-⅞]) ?(?:tsps?|teaspoons?|TL|tl|tsk)\b", " cups"),
        "one unit is another": _in_one(r"(?<=[\d¼-¾⅐-⅞]) ?(?:g|ml|cups?|tbsp|tablespoons?)\b", " kg"),
        "one food is another": _another_food,
        "the whole list is one more line": lambda lines: [*lines, " ".join(lines)],
        "a heading is added": lambda lines: [*lines[:2], "For the sauce", *lines[2:]],
    },
    "instructions": {
        **_OF_ANY_LIST,
        "the first whole step is dropped": _without_first_step,
        "the steps are reversed": lambda lines: lines[::-1],
        "the last two steps are swapped": lambda lines: [*lines[:-2], lines[-1], lines[-2]],
        "an advert is added": lambda lines: [lines[0], "Advertisement", *lines[1:]],
        "labels are added": lambda lines: [text for n, line in enumerate(lines, 1) for text in (f"Step {n}", line)],
    },
}
