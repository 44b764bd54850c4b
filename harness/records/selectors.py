"""CSS selectors for the elements of a page reading, made of the names that a person would choose."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from harness.records.stated import Element, PageReading

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{1,60}")
# Names that a build tool or a database made up, and names that only say how an element looks.
_GENERATED = re.compile(r"\d{3}|\d[a-zA-Z]+\d|^(?:css|sc|jsx|svelte|jss)-|__(?=[a-z_-]*[A-Z\d])[\w-]{5}$|[-_]\d+$")
_STYLING = re.compile(
    r"(?:[mp][trblxyse]?|[wh]|d|col|gap|text|font|bg|flex|grid|items|justify|align|border|is|has|u|js)(?:-.*)?"
    r"|row|clearfix|active|first|last|odd|even|relative|block|hidden|container|wrapper"
)
_OF_RECIPES = re.compile(r"ingred|instruc|direction|method|step|prep|recipe|zutat|rezept|recet", re.I)
_MOST_NAMES, _MOST_ANCESTORS, _MOST_SELECTORS = 3, 8, 4


class _Part(NamedTuple):
    """A selector for one element, such as `li.step`."""

    tag: str
    name: str = ""  # `.class`, `#id` or `[attribute="value"]`

    def __str__(self) -> str:
        return (self.tag if _NAME.fullmatch(f"{self.tag}_") else "*") + self.name

    def matches(self, element: Element) -> bool:
        """Whether this selects the element."""
        if element.tag != self.tag:
            return False
        if self.name.startswith("."):
            return self.name[1:] in element.classes and self.name[1:] in element.classes.split()
        return self.name in ("", element.label, f"#{element.id}")


@lru_cache(maxsize=4096)
def meaningful_classes(classes: str) -> tuple[str, ...]:
    """Pick the classes that say what an element is, those that speak of recipes first."""
    names = [name for name in classes.split()[:30] if _is_meaningful(name)]
    return tuple(sorted(names, key=lambda name: not _OF_RECIPES.search(name)))


def _is_meaningful(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _GENERATED.search(name) and not _STYLING.fullmatch(name)


def selector_for(reading: PageReading, elements: Collection[int]) -> str:
    """Write a selector that matches these elements and, as far as can be, no other that has text."""
    by_tag: dict[str, set[int]] = {}
    for index in sorted(elements):
        by_tag.setdefault(reading.elements[index].tag, set()).add(index)
    groups = sorted(by_tag.values(), key=len, reverse=True)[:_MOST_SELECTORS]
    return ", ".join(_selector_for_tag(reading, group) for group in groups)


def _parts(element: Element) -> list[_Part]:
    names = [element.label] if element.label else []
    names += [f".{name}" for name in meaningful_classes(element.classes)[:_MOST_NAMES]]
    names += [f"#{element.id}"] if _is_meaningful(element.id) else []
    return [_Part(element.tag, name) for name in [*names, ""]]


def _selector_for_tag(reading: PageReading, wanted: set[int]) -> str:
    elements = reading.elements
    tag = elements[min(wanted)].tag
    same_tag = [index for index, element in enumerate(elements) if element.tag == tag]
    best, fewest = str(_Part(tag)), len(elements) + 1
    for selector, matched in _by_names(reading, wanted, same_tag):
        if matched == wanted:
            return selector
        if len(matched) < fewest and wanted <= matched:
            best, fewest = selector, len(matched)
    # A path breaks when the page changes a little, so only an exact one is worth having.
    return next((selector for selector, matched in _by_path(reading, wanted, same_tag) if matched == wanted), best)


def _by_names(reading: PageReading, wanted: set[int], same_tag: list[int]) -> Iterator[tuple[str, set[int]]]:
    """Yield selectors of one or two names, with what each matches, the most telling first."""
    elements, first = reading.elements, min(wanted)
    own = {part: {index for index in same_tag if part.matches(elements[index])} for part in _parts(elements[first])}
    own = {part: matched for part, matched in own.items() if wanted <= matched}
    yield from ((str(part), matched) for part, matched in own.items() if part.name or part.tag == "h1")
    ancestors = islice(reading.ancestry(elements[first].parent), _MOST_ANCESTORS)
    outer = list(dict.fromkeys(part for index in ancestors for part in _parts(elements[index]) if part.name))
    outer.sort(key=lambda part: not _OF_RECIPES.search(part.name))
    for around in outer:
        holders = {
            index for index, element in enumerate(elements) if element.tag == around.tag and around.matches(element)
        }
        below = set(holders)
        for index in range(min(holders), same_tag[-1]):
            if elements[index].parent in below:
                below.add(index)
        for part, matched in own.items():
            yield f"{around} {part}", {index for index in matched if elements[index].parent in below}
            children = {index for index in matched if elements[index].parent in holders and elements[index].is_child}
            yield f"{around} > {part}", children


def _by_path(reading: PageReading, wanted: set[int], same_tag: list[int]) -> Iterator[tuple[str, set[int]]]:
    """Yield the way down from the nearest named element around them all: by tags, and then with positions."""
    elements = reading.elements
    ways = {index: list(reading.ancestry(index)) for index in same_tag}
    way = ways[min(wanted)]
    shared = [index for index in way if elements[index].end >= elements[max(wanted)].end and index not in wanted]
    top = next((index for index in shared[1:] if _parts(elements[index])[0].name), way[-1])
    way = way[: way.index(top) + 1]
    parts = [*(_Part(elements[index].tag) for index in way[:-1]), _parts(elements[top])[0]]
    matched = {
        index
        for index, own in ways.items()
        if len(own) >= len(way) and all(map(_Part.matches, parts, map(elements.__getitem__, own)))
    }
    if not wanted <= matched:
        return
    joints = [
        " > " if all(elements[ways[index][level]].is_child for index in wanted) else " "
        for level in range(len(way) - 1)
    ]

    def written(steps: list[str]) -> str:
        return steps[-1] + "".join(reversed([joint + step for joint, step in zip(joints, steps, strict=False)]))

    steps = list(map(str, parts))
    yield written(steps), matched
    for level, step in enumerate(steps):
        positions = sorted({elements[ways[each][level]].position for each in wanted})
        placed = {each for each in matched if elements[ways[each][level]].position in positions}
        paths = ([*steps[:level], f"{step}:nth-child({place})", *steps[level + 1 :]] for place in positions)
        if len(positions) <= _MOST_SELECTORS and (level or len(wanted) == 1):
            yield ", ".join(map(written, paths)), placed
