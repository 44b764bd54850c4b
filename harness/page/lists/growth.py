"""Grow seeds into the whole list that a page shows, by adding the lines of the same shape that stand beside them.

This is how the lines that a scraper left out are found. *Seeds* are lines that are known to belong to the list (see
`seeds.py`). A line's *shape* and an element's *signature* are made of tags and classes (see `layout.py`).

Some sites give an ingredient's amount, name and note a line each. The element that holds those lines is the
ingredient's *row*. A *box* is any element around a line.
"""

from collections import Counter
from collections.abc import Iterator, Set

from harness.page.lists.layout import Layout
from harness.page.lists.seeds import Seeds
from harness.text.roles import LEADING_NUMBER, STEP_NUMBER, is_label
from harness.text.words import numbers_in

_WIDEST_GAP = 7  # lines between two items that are not in one `ul` or `ol`
_MOST_LINES = 1000
_LINES_SAMPLED = 50  # of a further `ul` or `ol`, to tell whether it continues the list
_ROW_LEVELS = 5  # how many elements around a line may be its row
_LONGEST_ROW = 9  # lines
_LEAST_ROWS_PER_INGREDIENT = 0.8
# Of a label such as "Step 2": in characters, and in lines above its step.
_LONGEST_LABEL = 12
_FARTHEST_LABEL = 3
_LIST_TAGS = ("ul", "ol", "dl", "table", "tbody", "body")


class Growth:
    """Grows one list from its seeds. `others` are the lines of the recipe's other list, at which it stops."""

    def __init__(self, layout: Layout, field: str, seeds: Seeds, others: Set[int]) -> None:
        self.layout = layout
        self.field = field
        self.seeds = set(seeds.lines)
        self.first = seeds.lines[0]
        self.last = seeds.lines[-1]
        self._others = others - self.seeds
        self._row_signature = _row_signature(layout, seeds) if field == "ingredients" else ""
        plain = [index for index in seeds.lines if not layout.looks_like_heading(index)]
        # If most items are bold, or look like headings, then a line that does so too is no heading.
        self._is_bold_usual = sum(layout.lines[index].has_bold for index in seeds.lines) > len(seeds.lines) / 2
        self._seeds_look_like_headings = len(plain) < len(seeds.lines) / 2
        self._shapes = set(map(layout.shape, seeds.lines if self._seeds_look_like_headings else plain))
        self._lists = set(map(layout.list_around, seeds.lines)) - {None}
        # The lines that follow a label such as "Step 2", or a step's title. They are steps, however far off they are.
        self.announced = {*self._numbered_steps(), *self._titled_steps()} if field == "instructions" else set()

    def lines(self) -> list[int]:
        """Give the lines of the list, in the page's order."""
        inside = [index for index in range(self.first, self.last + 1) if index in self.seeds or self.fits(index)]
        beyond = [*self._beyond(self.first, -1), *self._beyond(self.last, 1)]
        return sorted({*inside, *beyond, *self.announced})[:_MOST_LINES]

    def fits(self, index: int) -> bool:
        """Whether a line has the shape of the list's lines, or is plainly one of its items in another shape."""
        layout = self.layout
        if not layout.words[index]:
            return False
        if layout.shape(index) in self._shapes:
            return True
        if (row := self.row_of(index)) is not None:
            return bool(LEADING_NUMBER.match(layout.lines[layout.elements[row].start].text))
        line = layout.lines[index]
        if self.field == "instructions":
            return bool(STEP_NUMBER.match(line.text)) and layout.named_box(index, self.field) is not None
        # An ingredient may lack the class or the wrapper of the others in its `ul`.
        is_bare_item = self._is_in_list(index) and not layout.elements[line.element].classes
        return is_bare_item and layout.reads_like(self.field, index)

    def row_of(self, line: int) -> int | None:
        """Give the element that holds one whole ingredient, where its amount, name and note are lines of their own."""
        boxes = _possible_rows(self.layout, line) if self._row_signature else []
        return next((box for box in reversed(boxes) if self.layout.signature(box) == self._row_signature), None)

    def stands_out(self, index: int) -> bool:
        """Whether a line looks like a heading, and the list's items do not."""
        if self._seeds_look_like_headings:
            return False
        return self.layout.looks_like_heading(index, is_bold_usual=self._is_bold_usual)

    def _numbered_steps(self) -> Iterator[int]:
        """Yield the line after each of the labels "Step 2", "Step 3" and so on, if the seeds start under one."""
        layout = self.layout
        above = range(max(self.first - _FARTHEST_LABEL, 0), self.first)
        number = max((_step_number(layout.lines[index].text) for index in above), default=0)
        if not number:
            return
        for index in range(self.first, len(layout.lines) - 1):
            if found := _step_number(layout.lines[index].text):
                if found != number + 1:
                    return
                number = found
                if index > self.last:
                    yield index + 1

    def _titled_steps(self) -> set[int]:
        """Give the line after each seed, if the seeds are only the titles of the steps."""
        if not self._seeds_look_like_headings:
            return set()
        after = {index + 1 for index in self.seeds} - self.seeds - {len(self.layout.lines)}
        steps = sum(self.layout.reads_like(self.field, index) for index in after)
        return after if steps > len(self.seeds) / 2 else set()

    def _is_in_list(self, index: int) -> bool:
        """Whether a line is in one of the `ul`s or `ol`s found so far, or in a list that is nested in one."""
        box = self.layout.list_around(index)
        if box is None:
            return False
        item_around = self.layout.elements[self.layout.elements[box].parent]
        return box in self._lists or item_around.parent in self._lists

    def _beyond(self, edge: int, direction: int) -> Iterator[int]:
        """Yield the lines that continue the list from the seed `edge`. `direction` is 1 for down, and -1 for up."""
        layout = self.layout
        last = edge
        stop = len(layout.lines) if direction > 0 else -1
        for index in range(edge + direction, stop, direction):
            is_in_list = self._is_in_list(index)
            if not is_in_list and (abs(index - last) > _WIDEST_GAP or self._ends_list(index, direction)):
                return
            if self.fits(index) and (is_in_list or self._continues_list(index, last)):
                self._lists |= {layout.list_around(index)} - {None}
                last = index
                yield index

    def _ends_list(self, index: int, direction: int) -> bool:
        """Whether a line is in the other list, or heads another part. Going up, the list's own heading ends it too."""
        if index in self.layout.headings:
            return direction < 0 or self.layout.headings[index] != self.field
        return index in self._others

    def _continues_list(self, index: int, last: int) -> bool:
        """Whether a line of the right shape, outside the `ul`s and `ol`s so far, is more of the same list."""
        layout = self.layout
        if layout.named_box(index, self.field) is not None:
            return True
        # Introductions and tips read like steps too, so a line counts only right after a step.
        if self.field == "instructions" and not last < index <= last + 2:
            return False
        box = layout.list_around(index)
        members = [index] if box is None else layout.span(box)[:_LINES_SAMPLED]
        return sum(layout.reads_like(self.field, each) for each in members) >= len(members) / 2


def _step_number(text: str) -> int:
    """Give the number of a label such as "Step 2", and 0 for any other text."""
    digits = "".join(numbers_in(text)) if len(text) <= _LONGEST_LABEL else ""
    return int(digits) if digits.isdecimal() and is_label(text) else 0


def _row_signature(layout: Layout, seeds: Seeds) -> str:
    """Give the signature of the rows, if ingredients take several lines each, or else a blank.

    The rows are the largest elements of which there is about one for each ingredient.
    """
    ingredients = max(Counter(map(layout.shape, seeds.lines)).values())
    boxes: dict[str, set[int]] = {}
    for line in seeds.lines:
        rows = _possible_rows(layout, line)
        if not seeds.is_counted:
            # The number of ingredients is unknown, so a row is told from a group of ingredients by its lines: an
            # amount, a name and a note differ in shape, while the ingredients of a group share one.
            rows = [box for box in rows if _has_no_shape_twice(layout, box)]
        # `rows` go from the inside out, so an outer element replaces an inner one of the same signature.
        outermost = {layout.signature(box): box for box in rows}
        for signature, box in outermost.items():
            boxes.setdefault(signature, set()).add(box)
    lines_covered = {
        signature: sum(len(layout.span(box)) for box in found)
        for signature, found in boxes.items()
        if len(found) >= _LEAST_ROWS_PER_INGREDIENT * ingredients
    }
    best = max(reversed(lines_covered), key=lines_covered.__getitem__, default="")
    has_several_lines = bool(best) and lines_covered[best] > len(boxes[best])
    return best if has_several_lines else ""


def _has_no_shape_twice(layout: Layout, box: int) -> bool:
    """Whether all lines of an element differ in shape."""
    lines = layout.span(box)
    return len(set(map(layout.shape, lines))) == len(lines)


def _possible_rows(layout: Layout, line: int) -> list[int]:
    """Give the elements around a line that are small enough to be its row, from the inside out."""
    boxes = []
    for box in layout.around(line, _ROW_LEVELS):
        if len(layout.span(box)) > _LONGEST_ROW or layout.elements[box].tag in _LIST_TAGS:
            break
        boxes.append(box)
    return boxes
