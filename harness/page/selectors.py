"""Write CSS selectors that tell a maintainer where on a page a value stands.

They are made of the names that a person would choose. `candidates` ranks the selectors for an element, and the other
functions take the first that fits their purpose. A *path* is an element and those around it, from the inside out.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.page.lines import INLINE_TAGS, label_of
from harness.records.stated import NO_PARENT, Element, PageReading
from harness.text.vocabulary import pattern
from harness.text.words import letters_in

# `selector_of_words`, for one page: from a line's index and some of its words to a selector.
Locate = Callable[[int, str], str]
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{1,60}")
# Names that a build tool or a database made up, and names that only say how an element looks.
_GENERATED = re.compile(r"\d{3}|\d[a-zA-Z]+\d|^(?:css|sc|jsx|svelte|jss)-|__(?=[a-z_-]*[A-Z\d])[\w-]{5}$|[-_]\d+$")
_STYLING = re.compile(
    r"(?:[mp][trblxyse]?|[wh]|d|col|gap|text|font|bg|flex|grid|items|justify|align|border|is|has|u|js)(?:-.*)?"
    r"|row|clearfix|active|first|last|odd|even|relative|block|hidden|container|wrapper"
)
_RECIPE_CLASS = re.compile(pattern("class_names.ingredients", "class_names.instructions", "class_names.recipe"), re.I)
_DISTINCTIVE_TAGS = ("h1", "h2", "h3", "header")
_MOST_SELECTORS = 4  # that are joined by commas
# Limits on the work for one element.
_MOST_CLASSES = 3
_MOST_ANCESTORS = 8
_MOST_ALIKE = 30
_DEEPEST_INLINE = 6
_LONGEST_TEXT = 50_000
# A number and its unit may each have a line, and so share only a small element further up.
_LONGEST_PAIR = 300


class SelectorStep(NamedTuple):
    """The part of a selector that is about one element, such as `> li.step`."""

    tag: str
    name: str = ""  # `.class`, `#id` or `[attribute="value"]`
    position: int = 0
    is_child: bool = False  # of the step before

    def __str__(self) -> str:
        tag = self.tag if _NAME.fullmatch(f"{self.tag}_") else "*"
        css = tag + self.name
        if self.position:
            css += f":nth-child({self.position})"
        return f"> {css}" if self.is_child else css

    def matches(self, element: Element) -> bool:
        """Whether this selects the element, wherever that is."""
        if element.tag != self.tag or self.position not in (0, element.position):
            return False
        if self.name.startswith("."):
            return self.name[1:] in element.classes and self.name[1:] in element.classes.split()
        return self.name in ("", element.label, f"#{element.id}")


class Selector(tuple[SelectorStep, ...]):
    """Steps from the outside in. `str` gives it as CSS."""

    def __str__(self) -> str:
        return " ".join(map(str, self))

    @property
    def uses_position(self) -> bool:
        """Whether it has an `:nth-child()`, and so breaks when the page changes a little."""
        return any(step.position for step in self)


@lru_cache(maxsize=4096)
def meaningful_classes(classes: str) -> tuple[str, ...]:
    """Pick the classes that say what an element is, those that speak of recipes first."""
    names = [name for name in classes.split()[:30] if _is_meaningful(name)]
    return tuple(sorted(names, key=lambda name: not _RECIPE_CLASS.search(name)))


def _is_meaningful(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _GENERATED.search(name) and not _STYLING.fullmatch(name)


def _steps(element: Element) -> list[SelectorStep]:
    """List the ways to name an element. The last is its bare tag."""
    names = [element.label] if element.label else []
    names += [f".{name}" for name in meaningful_classes(element.classes)[:_MOST_CLASSES]]
    if _is_meaningful(element.id):
        names.append(f"#{element.id}")
    return [SelectorStep(element.tag, name) for name in [*names, ""]]


def candidates(path: Sequence[Element]) -> Iterator[Selector]:
    """Yield selectors that match the first element of a path, the most readable first. The last matches no other."""
    own = _steps(path[0])
    # By its own name: `li.step`.
    yield from (Selector([step]) for step in own if step.name or step.tag == "h1")
    # Within a named element: `div.method li`.
    for outer in _named_ancestors(path):
        for step in own:
            yield Selector([outer, step])
            if path[0].is_child and outer.matches(path[1]):
                yield Selector([outer, step._replace(is_child=True)])
    # By every step down from one of the two nearest named elements, or from the body: `div.method > ol > li`.
    named_levels = [level for level, element in enumerate(path[1:_MOST_ANCESTORS], 1) if _steps(element)[0].name]
    for level in [*named_levels[:2], len(path) - 1]:
        yield from _chains_down(path, level)


def _named_ancestors(path: Sequence[Element]) -> list[SelectorStep]:
    """List the ways to name the elements around the first of a path: names of recipes first, and then the nearest."""
    # Collected from the outside in, so that a name that recurs ranks as its outermost element does.
    steps = dict.fromkeys(step for element in path[_MOST_ANCESTORS:0:-1] for step in reversed(_steps(element)))
    named = [step for step in reversed(steps) if step.name or step.tag in _DISTINCTIVE_TAGS]
    return sorted(named, key=lambda step: not _RECIPE_CLASS.search(step.name))


def _chains_down(path: Sequence[Element], level: int) -> Iterator[Selector]:
    """Yield selectors that lead from `path[level]` to `path[0]`: with no position, with one, and then with all."""
    top = _steps(path[level])[0]
    below = path[:level][::-1]
    plain = [SelectorStep(each.tag, is_child=each.is_child) for each in below]
    placed = [SelectorStep(each.tag, position=each.position, is_child=each.is_child) for each in below]
    if level <= _MOST_ANCESTORS:
        yield Selector([top, *plain])
        for at in reversed(range(level)):
            yield Selector([top, *plain[:at], placed[at], *plain[at + 1 :]])
    yield Selector([top, *placed])


def path_in(reading: PageReading, element: int) -> list[Element]:
    """Give an element of a reading, and those around it."""
    return [reading.elements[index] for index in reading.ancestry(element)]


def path_of(node: LexborNode) -> list[Element]:
    """Give an element of a tree, and those around it."""
    path = []
    parent = node.parent
    while parent:
        tag, attributes = node.tag or "", node.attributes
        position = [child.mem_id for child in parent.iter() if child.is_element_node].index(node.mem_id) + 1
        names = attributes.get("class") or "", attributes.get("id") or "", label_of(attributes)
        path.append(Element(NO_PARENT, tag, *names, position, 0, 0, is_hidden=False))
        if tag == "body":
            break
        node = parent
        parent = node.parent
    return path


class _Matcher:
    """Applies selectors to the elements of a reading."""

    def __init__(self, reading: PageReading) -> None:
        self.reading = reading
        self._matches: dict[tuple[SelectorStep, ...], set[int]] = {}
        self._by_tag: dict[str, list[int]] = {}
        for index, element in enumerate(reading.elements):
            self._by_tag.setdefault(element.tag, []).append(index)

    def select(self, steps: tuple[SelectorStep, ...]) -> set[int]:
        """Give the indexes of the elements that `steps` match."""
        if steps not in self._matches:
            self._matches[steps] = self._select(steps[:-1], steps[-1])
        return self._matches[steps]

    def _select(self, outer: tuple[SelectorStep, ...], step: SelectorStep) -> set[int]:
        elements = self.reading.elements
        if not outer:
            return {index for index in self._by_tag.get(step.tag, ()) if step.matches(elements[index])}
        around = self.select(outer)
        own = self.select((step,))
        if step.is_child:
            return {index for index in own if elements[index].is_child and elements[index].parent in around}
        return {index for index in own if not around.isdisjoint(self._ancestors(index))}

    def _ancestors(self, index: int) -> Iterator[int]:
        return self.reading.ancestry(self.reading.elements[index].parent)


def selector_of_elements(reading: PageReading, elements: Collection[int]) -> str:
    """Write a selector that matches `elements` and, as far as can be, no other that has text."""
    by_tag: dict[str, set[int]] = {}
    for index in sorted(elements):
        by_tag.setdefault(reading.elements[index].tag, set()).add(index)
    groups = sorted(by_tag.values(), key=len, reverse=True)[:_MOST_SELECTORS]
    matcher = _Matcher(reading)
    return ", ".join(_selector_of_alike(matcher, group) for group in groups)


def _selector_of_alike(matcher: _Matcher, wanted: set[int]) -> str:
    """Write a selector for elements of one tag. If it matches others too, try one for each of their parents."""
    elements = matcher.reading.elements
    best, extra = _closest(matcher, wanted)
    parents = {elements[index].parent for index in wanted}
    if extra and 1 < len(parents) <= _MOST_SELECTORS:
        groups = ({index for index in wanted if elements[index].parent == each} for each in sorted(parents))
        found = [_closest(matcher, group) for group in groups]
        if not any(extra for _, extra in found):
            return ", ".join(selector for selector, _ in found)
    return best


def _closest(matcher: _Matcher, wanted: set[int]) -> tuple[str, int]:
    """Give the selector that matches all `wanted` elements of one tag and the fewest others, and how many that is."""
    path = path_in(matcher.reading, min(wanted))
    best = str(SelectorStep(path[0].tag))
    fewest = len(matcher.reading.elements)
    for selector in candidates(path):
        if not wanted <= matcher.select(selector[-1:]):  # Its last step alone is quicker to try.
            continue
        found = matcher.select(selector)
        if wanted <= found:
            if found == wanted:
                return str(selector), 0
            # One that uses a position is worth having only if it is exact.
            if len(found - wanted) < fewest and not selector.uses_position:
                best = str(selector)
                fewest = len(found - wanted)
    return best, fewest


def rough_selector(reading: PageReading, line: int) -> str:
    """Write a selector that matches the block around a line, and perhaps others. It costs next to nothing."""
    return str(next(candidates(path_in(reading, reading.lines[line].element))))


def selector_of_node(tree: LexborHTMLParser, node: LexborNode) -> str:
    """Write a selector whose first match is this element."""
    path = path_of(node)
    *likely, exact = candidates(path)
    # A position is not tried out among many siblings, where it would cost the square of their number.
    is_crowded = any(element.position > _MOST_ALIKE for element in path[:_MOST_ANCESTORS])
    tried = (str(selector) for selector in likely if not (is_crowded and selector.uses_position))
    for css in tried:
        first = tree.css_first(css)
        if first and first.mem_id == node.mem_id:
            return css
    return str(exact)


def selector_of_words(reading: PageReading, tree: LexborHTMLParser, line: int, words: str) -> str:
    """Write a selector whose first match is the smallest element that holds `words` of a line."""
    target = _node_of_line(reading, tree, line)
    if target is None:
        return rough_selector(reading, line)
    # Go up until an element has all of the words, and then down to the smallest that does.
    while not _holds(target, words) and target.tag != "body":
        parent = target.parent
        if parent is None or len(parent.text()) > _LONGEST_PAIR:
            break
        target = parent
    while inner := next((node for node in _children(target) if _holds(node, words)), None):
        target = inner
    return selector_of_node(tree, target)


def _node_of_line(reading: PageReading, tree: LexborHTMLParser, line: int) -> LexborNode | None:
    """Find the node of the tree that holds a line of the reading, by following its elements down from the body."""
    nodes = [tree.body] if tree.body else []
    *below_body, _ = reading.ancestry(reading.lines[line].element)
    for index in reversed(below_body):
        found = (child for node in nodes for child in _blocks_like(reading.elements[index], node))
        nodes = list(islice(found, _MOST_ALIKE))
    return next((node for node in nodes if len(nodes) == 1 or _holds(node, reading.lines[line].text)), None)


def _blocks_like(element: Element, parent: LexborNode, depth: int = 0) -> Iterator[LexborNode]:
    """Yield what may be an element's node. A reading leaves out the links and cells between it and its parent."""
    for position, child in enumerate((child for child in parent.iter() if child.is_element_node), 1):
        tag = child.tag
        if tag == element.tag and position == element.position:
            if (child.attrs.get("class") or "").startswith(element.classes):
                yield child
        elif tag in INLINE_TAGS and depth < _DEEPEST_INLINE:
            yield from _blocks_like(element, child, depth + 1)


def _holds(node: LexborNode, words: str) -> bool:
    """Whether a node's text has `words`. Only letters and digits are compared, as spaces and icons may differ."""
    text = node.text()
    return len(text) <= _LONGEST_TEXT and all(keep(words) in keep(text) for keep in (letters_in, _digits_in))


def _digits_in(text: str) -> str:
    return "".join(filter(str.isnumeric, text))


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node and child.tag not in ("script", "style", "svg"))
