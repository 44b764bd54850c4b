"""Grow seeds into the whole list that a page shows: the lines of the same shape that stand beside them."""

from collections import Counter
from collections.abc import Iterator, Set
from itertools import chain, takewhile

from harness.page.layout import Layout, Shape
from harness.page.locating import Seeds
from harness.records.stated import NO_PARENT
from harness.text.roles import LEADING_NUMBER, STEP_NUMBER, is_label
from harness.text.words import has_number, numbers_in, weight

_WIDEST_GAP, _MOST_LINES = 7, 1000
_ROW_LEVELS, _LONGEST_ROW, _LONGEST_LABEL = 5, 9, 12
_LISTS = ("ul", "ol", "dl", "table", "tbody", "body")


class Growth:
    """One list of the visible text. `others` are the lines that are known to belong to the other list."""

    def __init__(self, layout: Layout, field: str, seeds: Seeds, others: Set[int]) -> None:
        self.layout, self.field, self.seeds = layout, field, set(seeds.lines)
        self.first, self.last = seeds.lines[0], seeds.lines[-1]
        self.row_signature = _row_signature(layout, seeds) if field == "ingredients" else ""
        self.is_unmarked = field in layout.unmarked
        self.is_bold_usual = 2 * sum(layout.lines[index].has_bold for index in seeds.lines) > len(seeds.lines)
        self._is_headed_method = field == "instructions" and layout.heading_above(self.first, 3) == field
        self._others = others - self.seeds
        plain = [index for index in seeds.lines if not layout.looks_like_heading(index)]
        self.is_set_off_usual = 2 * len(plain) < len(seeds.lines)
        self.is_linking_usual = 4 * sum(layout.lines[index].is_link for index in seeds.lines) >= len(seeds.lines)
        # Weighing by distinct words keeps a column of amounts from passing for the list.
        words: dict[Shape, set[str]] = {}
        for index in seeds.lines if self.is_set_off_usual else plain:
            words.setdefault(layout.shape(index), set()).update(layout.words[index])
        weights = Counter({shape: weight(found) for shape, found in words.items()})
        self._shapes = {shape for shape, found in weights.items() if 4 * found >= max(weights.values())}
        self._lists = {layout.list_around(index) for index in seeds.lines} - {None}
        boxes = [layout.elements[box].tag for index in seeds.lines if (box := layout.list_around(index)) is not None]
        # Markup may hold a whole article, of which only the numbered list is the method.
        self._is_numbered = not self.is_unmarked and boxes.count("ol") >= max(3, 0.25 * len(self.seeds))
        self._parents = {self._parent(index) for index in seeds.lines}
        # The lines that the steps' numbers or titles make part of the list however far off they are.
        announced = chain(self._numbered_steps(), self._numbered_paragraphs(), self._titled_steps())
        self.announced = set(announced) if field == "instructions" else set()

    def _numbered_steps(self) -> Iterator[int]:
        """Yield the line after each of the labels "Step 1", "Step 2" and so on, if the seeds start under one."""
        layout, lines = self.layout, self.layout.lines
        above = [index for index in range(max(self.first - 3, 0), self.first) if self._is_step_label(index)]
        if not above:
            return
        label, number = above[-1], int(numbers_in(lines[above[-1]].text)[0])
        for index in range(label + 1, len(lines) - 1):
            if self._is_step_label(index) and layout.shape(index) == layout.shape(label):
                if int(numbers_in(lines[index].text)[0]) != (number := number + 1):
                    return
                if index > self.last:
                    yield index + 1

    def _numbered_paragraphs(self) -> Iterator[int]:
        """Yield the numbered paragraphs that follow the last `ol`, in an element that is named for the method."""
        layout, steps = self.layout, self.layout.list_around(self.last)
        if steps is not None and layout.elements[steps].parent != NO_PARENT:
            after = range(layout.elements[steps].end, layout.elements[layout.elements[steps].parent].end)
            for index in takewhile(lambda index: index not in layout.headings, after):
                if STEP_NUMBER.match(layout.lines[index].text) and layout.named_box(index, self.field) is not None:
                    yield index

    def _titled_steps(self) -> Iterator[int]:
        """Yield the line after each seed, if the seeds are only the titles of the steps."""
        layout = self.layout
        if self.is_set_off_usual and len(self.seeds) > 2 and self.last + 1 < len(layout.lines):
            after = {index + 1 for index in self.seeds} - self.seeds
            if 2 * sum(layout.reads_like(self.field, index) for index in after) > len(self.seeds):
                yield from after

    def _is_step_label(self, index: int) -> bool:
        text = self.layout.lines[index].text
        return len(text) <= _LONGEST_LABEL and "".join(numbers_in(text)).isdecimal() and is_label(text)

    def lines(self) -> list[int]:
        """Give the lines of the list, in the page's order."""
        first, last = self.first, self.last
        inside = [index for index in range(first, last + 1) if index in self.seeds or self.fits(index)]
        beyond = [*self._beyond(first, -1), *self._beyond(last, 1), *self.announced]
        return sorted({*inside, *beyond})[:_MOST_LINES]

    def fits(self, index: int) -> bool:
        """Whether a line has the shape of the list's lines."""
        if index in self._others or not self.layout.words[index]:
            return False
        if self.layout.shape(index) in self._shapes:
            return True
        if (row := self.row_of(index)) is not None:
            return bool(LEADING_NUMBER.match(self.layout.lines[self.layout.elements[row].start].text))
        return self._is_in_list(index) and self._is_odd_item(index)

    def row_of(self, line: int) -> int | None:
        """Give the element that holds one whole ingredient, where its amount, name and note are lines of their own."""
        boxes = _boxes(self.layout, line, is_counted=True) if self.row_signature else []
        return next((index for index in reversed(boxes) if self.layout.signature(index) == self.row_signature), None)

    def is_worded_as_item(self, index: int) -> bool:
        """Whether a line reads like an item, where no markup says which lines are."""
        return self.is_unmarked and self.layout.reads_like(self.field, index)

    def is_headed_imperative(self, index: int) -> bool:
        """Under the heading of the method, an imperative is a step even if the markup lacks it."""
        return self._is_headed_method and self.layout.is_imperative(index)

    def _is_in_list(self, index: int) -> bool:
        """Whether a line is in one of the `ul`s or `ol`s so far, or in a group of ingredients nested in one."""
        box, elements = self.layout.list_around(index), self.layout.elements
        if box is None or box in self._lists:
            return box is not None
        return self.field == "ingredients" and elements[elements[box].parent].parent in self._lists

    def _is_odd_item(self, index: int) -> bool:
        """Whether a line in the same `ul` or `ol` is an item, though it has a class or a wrapper that others lack."""
        layout = self.layout
        around = [layout.elements[each] for each in layout.around(index, 2)]
        opens_item = any(each.tag == "li" and each.start == index for each in around)
        signature = layout.shape(index)[0].split()[:2]
        is_variant = len(signature) > 1 and any(shape[0].split()[:2] == signature for shape in self._shapes)
        if layout.is_titled(index) or index in layout.headings:
            return False
        if self.field == "instructions":
            return is_variant or (opens_item and not around[0].classes)
        reads_right = layout.reads_like("ingredients", index) or bool(LEADING_NUMBER.match(layout.lines[index].text))
        return opens_item and reads_right and (is_variant or not around[0].classes)

    def is_beside_list(self, index: int) -> bool:
        """Whether a line stands outside the numbered lists that hold the others."""
        box, elements = self.layout.list_around(index), self.layout.elements
        if box is None or not self._is_numbered:
            return self._is_numbered
        is_nested = elements[elements[box].parent].tag == "li"
        return elements[box].tag != "ol" and not is_nested and self.layout.named_box(index, self.field) is None

    def is_in_structure(self, index: int) -> bool:
        """Whether the HTML sets a line as an item, where a paragraph of prose could be anything."""
        layout = self.layout
        if layout.list_around(index) is not None or layout.named_box(index, self.field) is not None:
            return True
        own, *outer = layout.shape(index)
        # A box for each line, unlike the paragraphs of an article, which all share one.
        return own.startswith("div ") or (
            len(self._parents) > 1 and self._parent(index) not in self._parents and " " in outer[0]
        )

    def _parent(self, index: int) -> int:
        return self.layout.elements[self.layout.lines[index].element].parent

    def _beyond(self, edge: int, step: int) -> Iterator[int]:
        """Yield the lines that carry the list on from its first or last seed, up or down the page."""
        layout, last = self.layout, edge
        for index in range(edge + step, len(layout.lines) if step > 0 else -1, step):
            in_same_list = self._is_in_list(index)
            if not in_same_list and (abs(index - last) > _WIDEST_GAP or self._ends_list(index, step)):
                return
            is_alike = self.fits(index) and layout.is_hidden(index) <= layout.is_hidden(edge)
            if is_alike and (in_same_list or self._carries_on(index, last)):
                self._lists |= {layout.list_around(index)} - {None}
                last = index
                yield index

    def _ends_list(self, index: int, step: int) -> bool:
        part = self.layout.headings.get(index)
        if part == self.field:
            return step < 0 and not has_number(self.layout.lines[index].text)
        is_in_row = self.row_of(index) is not None
        return (part is not None and not is_in_row) or index in self._others

    def _carries_on(self, index: int, last: int) -> bool:
        """Whether a line of the right shape, outside the `ul` or `ol` so far, is more of the same list."""
        layout = self.layout
        box = layout.list_around(index)
        if box is None:
            return self.is_in_structure(index) or self._reads_right(index, last)
        element = layout.elements[box]
        if (element.tag != "tbody" and layout.named_box(index, self.field) is not None) or (
            self.field == "instructions" and element.tag == "ol"
        ):
            return True
        members = [each for each in range(element.start, element.end)[:50] if self.fits(each)]
        return 2 * sum(self._reads_right(each, last) for each in members) >= len(members)

    def _reads_right(self, index: int, last: int) -> bool:
        line = self.layout.lines[index]
        if line.is_link:
            return False
        if self.field == "ingredients":
            is_measured = LEADING_NUMBER.match(line.text) and not STEP_NUMBER.match(line.text)
            return self.layout.reads_like("ingredients", index) or (len(line.text) < 100 and bool(is_measured))
        if self.layout.lines[last].text.endswith(".") and line.text[-1].isalnum():
            return False
        if self.is_headed_imperative(index) and index == last + 1:
            return True
        is_next = last < index and (index - last <= 2 or self.layout.list_around(index) is not None)
        return is_next and self.is_worded_as_item(index)


def _row_signature(layout: Layout, seeds: Seeds) -> str:
    """Give the signature of the outermost elements of which there is about one an ingredient, or a blank."""
    own = [layout.elements[layout.lines[line].element] for line in seeds.lines]
    if all(each.tag in ("li", "tr") and each.end - each.start == 1 for each in own):
        return ""
    names = max(Counter(map(layout.shape, seeds.lines)).values())
    expected = min(names, seeds.sought) if seeds.sought > 2 else names
    rows: dict[str, set[int]] = {}
    held: Counter[str] = Counter()
    for line in seeds.lines:
        signatures = {
            layout.signature(element): element for element in _boxes(layout, line, is_counted=seeds.sought > 2)
        }
        held.update(signatures.keys())
        for signature, element in signatures.items():
            rows.setdefault(signature, set()).add(element)

    def size(signature: str) -> float:
        return sum(layout.elements[row].end - layout.elements[row].start for row in rows[signature])

    fitting = [
        signature
        for signature in rows
        if len(rows[signature]) >= 0.8 * expected and held[signature] >= 0.75 * len(seeds.lines)
    ]
    best = max(reversed(fitting), key=size, default="")
    return best if best and size(best) > len(rows[best]) else ""


def _boxes(layout: Layout, line: int, *, is_counted: bool) -> list[int]:
    """Give the elements around a line that could be its row, from the inside out."""
    boxes = []
    for index in layout.around(line, _ROW_LEVELS):
        element = layout.elements[index]
        lines = range(element.start, element.end)
        if len(lines) > _LONGEST_ROW or element.tag in _LISTS:
            break
        # Without a count to go by, a row is told from a group by having no two lines alike.
        if len(lines) > 1 and not is_counted and len(set(map(layout.shape, lines))) < len(lines):
            break
        boxes.append(index)
        if element.tag in ("li", "tr"):
            break
    return boxes
