"""CSS selectors for elements, made of the names that a person would choose.

`candidates` ranks the selectors for an element. The other functions take the first that fits their purpose.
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
_OF_RECIPES = re.compile(pattern("class_names.ingredients", "class_names.instructions", "class_names.recipe"), re.I)
_TELLING_TAGS = ("h1", "h2", "h3", "header")
_MOST_CLASSES, _MOST_ANCESTORS, _MOST_SELECTORS, _MOST_ALIKE, _DEEPEST_INLINE = 3, 8, 4, 30, 6
# A number and its unit may each have a line, and so share only a small element further up.
_LONGEST_PAIR, _LONGEST_TEXT = 300, 50_000


class SelectorStep(NamedTuple):
    """The part of a selector that is about one element, such as `> li.step`."""

    tag: str
    name: str = ""  # `.class`, `#id` or `[attribute="value"]`
    position: int = 0
    is_child: bool = False  # of the step before

    def __str__(self) -> str:
        tag = self.tag if _NAME.fullmatch(f"{self.tag}_") else "*"
        return "> " * self.is_child + tag + self.name + f":nth-child({self.position})" * bool(self.position)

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
    def counts(self) -> bool:
        """Whether it counts elements, and so breaks when the page changes a little."""
        return any(step.position for step in self)


@lru_cache(maxsize=4096)
def meaningful_classes(classes: str) -> tuple[str, ...]:
    """Pick the classes that say what an element is, those that speak of recipes first."""
    names = [name for name in classes.split()[:30] if _is_meaningful(name)]
    return tuple(sorted(names, key=lambda name: not _OF_RECIPES.search(name)))


def _is_meaningful(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _GENERATED.search(name) and not _STYLING.fullmatch(name)


def _steps(element: Element) -> list[SelectorStep]:
    """List the ways to name an element. The last is its bare tag."""
    names = [element.label] if element.label else []
    names += [f".{name}" for name in meaningful_classes(element.classes)[:_MOST_CLASSES]]
    names += [f"#{element.id}"] if _is_meaningful(element.id) else []
    return [SelectorStep(element.tag, name) for name in [*names, ""]]


def candidates(path: Sequence[Element]) -> Iterator[Selector]:
    """Yield selectors that match the first element of a path to the body, the most telling first. The last is exact."""
    own = _steps(path[0])
    yield from (Selector([step]) for step in own if step.name or step.tag == "h1")
    around = {step: element for element in path[_MOST_ANCESTORS:0:-1] for step in _steps(element)[::-1]}
    named = (step for step in reversed(around) if step.name or step.tag in _TELLING_TAGS)
    for outer in sorted(named, key=lambda step: not _OF_RECIPES.search(step.name)):
        for step in own:
            yield Selector([outer, step])
            if path[0].is_child and outer.matches(path[1]):
                yield Selector([outer, step._replace(is_child=True)])
    tops = [level for level, element in enumerate(path[1:_MOST_ANCESTORS], 1) if _steps(element)[0].name]
    for top in [*tops[:2], len(path) - 1]:
        way = [_steps(path[top])[0], *(SelectorStep(each.tag, is_child=each.is_child) for each in path[:top][::-1])]
        counted = [
            way[0],
            *(step._replace(position=each.position) for step, each in zip(way[1:], path[:top][::-1], strict=True)),
        ]
        if top <= _MOST_ANCESTORS:
            yield Selector(way)
            yield from (Selector([*way[:at], counted[at], *way[at + 1 :]]) for at in range(top, 0, -1))
        yield Selector(counted)


def path_in(reading: PageReading, element: int) -> list[Element]:
    """Give an element of a reading, and those around it."""
    return [reading.elements[index] for index in reading.ancestry(element)]


def path_of(node: LexborNode) -> list[Element]:
    """Give an element of a tree, and those around it."""
    path, parent = [], node.parent
    while parent:
        tag, attributes = node.tag or "", node.attributes
        position = [child.mem_id for child in parent.iter() if child.is_element_node].index(node.mem_id) + 1
        names = attributes.get("class") or "", attributes.get("id") or "", label_of(attributes)
        path.append(Element(NO_PARENT, tag, *names, position, 0, 0, is_hidden=False))
        node, parent = parent, parent.parent if tag != "body" else None
    return path


class _Matcher:
    """Applies selectors to the elements of a reading."""

    def __init__(self, reading: PageReading) -> None:
        self.reading, self._found = reading, dict[tuple[SelectorStep, ...], set[int]]()
        self._by_tag: dict[str, list[int]] = {}
        for index, element in enumerate(reading.elements):
            self._by_tag.setdefault(element.tag, []).append(index)

    def select(self, steps: tuple[SelectorStep, ...]) -> set[int]:
        if steps not in self._found:
            self._found[steps] = self._select(steps[:-1], steps[-1])
        return self._found[steps]

    def _select(self, outer: tuple[SelectorStep, ...], step: SelectorStep) -> set[int]:
        elements = self.reading.elements
        if not outer:
            return {index for index in self._by_tag.get(step.tag, ()) if step.matches(elements[index])}
        around, own = self.select(outer), self.select((step,))
        if step.is_child:
            return {index for index in own if elements[index].is_child and elements[index].parent in around}
        return {index for index in own if not around.isdisjoint(self._ancestors(index))}

    def _ancestors(self, index: int) -> Iterator[int]:
        return self.reading.ancestry(self.reading.elements[index].parent)


def selector_of_elements(reading: PageReading, elements: Collection[int]) -> str:
    """Write a selector that matches these elements and, as far as can be, no other that has text."""
    by_tag: dict[str, set[int]] = {}
    for index in sorted(elements):
        by_tag.setdefault(reading.elements[index].tag, set()).add(index)
    groups = sorted(by_tag.values(), key=len, reverse=True)[:_MOST_SELECTORS]
    matcher = _Matcher(reading)
    return ", ".join(_selector_of_alike(matcher, group) for group in groups)


def _selector_of_alike(matcher: _Matcher, wanted: set[int]) -> str:
    elements = matcher.reading.elements
    best, strays = _closest(matcher, wanted)
    parents = {elements[index].parent for index in wanted}
    if strays and 1 < len(parents) <= _MOST_SELECTORS:
        groups = ({index for index in wanted if elements[index].parent == each} for each in sorted(parents))
        found = [_closest(matcher, group) for group in groups]
        if not any(strays for _, strays in found):
            return ", ".join(selector for selector, _ in found)
    return best


def _closest(matcher: _Matcher, wanted: set[int]) -> tuple[str, int]:
    """Give the selector that matches all of these elements of one tag and the fewest others, and how many that is."""
    path = path_in(matcher.reading, min(wanted))
    best, fewest = str(SelectorStep(path[0].tag)), len(matcher.reading.elements)
    for selector in candidates(path):
        if wanted <= matcher.select(selector[-1:]) and wanted <= (found := matcher.select(selector)):
            if found == wanted:
                return str(selector), 0
            # One that counts is worth having only if it is exact.
            if len(found - wanted) < fewest and not selector.counts:
                best, fewest = str(selector), len(found - wanted)
    return best, fewest


def rough_selector(reading: PageReading, line: int) -> str:
    """Write a selector that matches the block around a line, and perhaps others. It costs next to nothing."""
    return str(next(candidates(path_in(reading, reading.lines[line].element))))


def selector_of_node(tree: LexborHTMLParser, node: LexborNode) -> str:
    """Write a selector whose first match is this element."""
    *likely, exact = candidates(path := path_of(node))
    # A count is not tried out among many siblings, where it would cost the square of their number.
    is_crowded = any(element.position > _MOST_ALIKE for element in path[:_MOST_ANCESTORS])
    tried = (str(selector) for selector in likely if not (is_crowded and selector.counts))
    return next((css for css in tried if (first := tree.css_first(css)) and first.mem_id == node.mem_id), str(exact))


def selector_of_words(reading: PageReading, tree: LexborHTMLParser, line: int, words: str) -> str:
    """Write a selector whose first match is the smallest element that holds these words of a line."""
    target = _node_of_line(reading, tree, line)
    if target is None:
        return rough_selector(reading, line)
    while not _holds(target, words) and target.tag != "body" and (parent := target.parent):
        if len(parent.text()) > _LONGEST_PAIR:
            break
        target = parent
    while inner := next((node for node in _children(target) if _holds(node, words)), None):
        target = inner
    return selector_of_node(tree, target)


def _node_of_line(reading: PageReading, tree: LexborHTMLParser, line: int) -> LexborNode | None:
    nodes = [tree.body] if tree.body else []
    for index in list(reading.ancestry(reading.lines[line].element))[-2::-1]:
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
    """Compare letters and digits alone, since lines and the tree differ in their spaces and icons."""
    text = node.text()
    return len(text) <= _LONGEST_TEXT and all(keep(words) in keep(text) for keep in (letters_in, _digits_in))


def _digits_in(text: str) -> str:
    return "".join(filter(str.isnumeric, text))


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node and child.tag not in ("script", "style", "svg"))
