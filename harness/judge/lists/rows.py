"""The elements that each hold one whole ingredient, where its amount, name and note are lines of their own."""

import re
from collections import Counter
from collections.abc import Sequence

from harness.judge.lists.layout import Layout
from harness.judge.lists.locating import Seeds

LEADING_AMOUNT = re.compile(r"\W{0,3}[\d¼-¾⅐-⅞]")
_LEVELS, _MOST_LINES, _LONGEST_AMOUNT = 5, 9, 24
_LISTS = ("ul", "ol", "dl", "table", "tbody", "body")


def row_look(layout: Layout, seeds: Seeds) -> str:
    """Give the look of the outermost elements of which there is about one for each ingredient, or else a blank."""
    own = [layout.elements[layout.lines[line].element] for line in seeds.lines]
    if all(each.tag in ("li", "tr") and each.end - each.start == 1 for each in own):
        return ""
    names = max(Counter(map(layout.shape, seeds.lines)).values())
    expected = min(names, seeds.sought) if seeds.sought > 2 else names
    rows: dict[str, set[int]] = {}
    held: Counter[str] = Counter()
    for line in seeds.lines:
        looks = {layout.look(element): element for element in _boxes(layout, line, is_counted=seeds.sought > 2)}
        held.update(looks.keys())
        for look, element in looks.items():
            rows.setdefault(look, set()).add(element)

    def size(look: str) -> float:
        return sum(layout.elements[row].end - layout.elements[row].start for row in rows[look])

    fitting = [look for look in rows if len(rows[look]) >= 0.8 * expected and held[look] >= 0.75 * len(seeds.lines)]
    best = max(reversed(fitting), key=size, default="")
    return best if best and size(best) > len(rows[best]) else ""


def _boxes(layout: Layout, line: int, *, is_counted: bool) -> list[int]:
    """Give the elements around a line that could be its row, from the inside out."""
    boxes = []
    for index in layout.around(line, _LEVELS):
        element = layout.elements[index]
        lines = range(element.start, element.end)
        if len(lines) > _MOST_LINES or element.tag in _LISTS:
            break
        # Without a count to go by, a row is told from a group by having no two lines alike.
        if len(lines) > 1 and not is_counted and len(set(map(layout.shape, lines))) < len(lines):
            break
        boxes.append(index)
        if element.tag in ("li", "tr"):
            break
    return boxes


def row_of(layout: Layout, line: int, look: str) -> int | None:
    """Give the row of this look that a line is in."""
    boxes = _boxes(layout, line, is_counted=True) if look else []
    return next((index for index in reversed(boxes) if layout.look(index) == look), None)


def amount_side(layout: Layout, names: Sequence[int]) -> int:
    """Tell where amounts stand that share no box with their names: -1 above them, 1 below, 0 if there are none."""
    above, below = (sum(is_amount_of(layout, line + side, line) for line in names) for side in (-1, 1))
    return 0 if 2 * max(above, below) < max(len(names), 3) else -1 if above >= below else 1


def is_amount_of(layout: Layout, line: int, name: int) -> bool:
    """Whether a line could be the bare amount of the ingredient that another line names."""
    if not 0 <= line < len(layout.lines) or LEADING_AMOUNT.match(layout.lines[name].text):
        return False
    if layout.elements[layout.lines[line].element].tag in ("li", "tr"):
        return False
    text = layout.lines[line].text
    is_bare = layout.shape(line) != layout.shape(name) or len(layout.letters[line]) <= 2
    return is_bare and len(text) <= _LONGEST_AMOUNT and bool(LEADING_AMOUNT.match(text))
