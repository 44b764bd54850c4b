"""CSS selectors for the element that holds a value, which may be only part of a line."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.page.visible import INLINE_TAGS
from harness.records.selectors import meaningful_classes
from harness.records.stated import Element, PageReading

# `locate`, for one page: from a line's index and some of its words to a selector.
Locate = Callable[[int, str], str]
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_TAG = re.compile(r"[a-z][a-z0-9-]*")
_LONGEST_TEXT = 50_000
# A number and its unit may each have a line, and so share only a small element further up.
_LONGEST_PAIR = 300
_DEEPEST_INLINE = 6
_MOST_ALIKE = 30
_MOST_NAMED_ANCESTORS = 3


def locate(reading: PageReading, tree: LexborHTMLParser, line: int, words: str) -> str:
    """Write a selector whose first match is the smallest element that holds these words of a line."""
    target = _node_of_line(reading, tree, line)
    if target is None:
        return locate_roughly(reading, line)
    while not _holds(target, words) and target.tag != "body" and (parent := target.parent):
        if len(parent.text()) > _LONGEST_PAIR:
            break
        target = parent
    while inner := next((node for node in _children(target) if _holds(node, words)), None):
        target = inner
    return locate_node(tree, target)


def locate_node(tree: LexborHTMLParser, target: LexborNode) -> str:
    """Write a selector whose first match is this element: by names where they are enough, or else by counting."""
    chain = [target]
    while chain[-1].tag != "body" and (parent := chain[-1].parent) and parent.is_element_node:
        chain.append(parent)
    own, *outer = names = [_name(node.tag or "", node.attrs.get("class") or "") for node in chain]
    selectors = [own] if "." in own or own == "h1" else []
    if (label := target.attrs.get("itemprop") or "").isalpha():
        selectors.append(f'{own}[itemprop="{label}"]')
    named = [name for name in outer if "." in name or name in ("h1", "h2", "h3", "header")]
    for selector in selectors + [f"{name} {own}" for name in named[:_MOST_NAMED_ANCESTORS]]:
        if _is_first(tree, selector, target):
            return selector
    # The count is not tried out on the tree, where it would cost the square of the number of siblings.
    path: list[str] = []
    for node, name, parent in zip(chain, names, chain[1:], strict=False):
        if path and "." in name and _is_first(tree, name, node):
            return " > ".join([name, *path])
        twins = [child.mem_id for child in parent.iter() if child.tag == node.tag]
        path.insert(0, f"{name}:nth-of-type({twins.index(node.mem_id) + 1})" if len(twins) > 1 else name)
    return " > ".join([names[-1], *path])


def locate_roughly(reading: PageReading, line: int) -> str:
    """Write a selector that matches the block around a line, and perhaps others. It costs next to nothing."""
    block = reading.lines[line].element
    names = (_name(reading.elements[at].tag, reading.elements[at].classes) for at in reading.ancestry(block))
    if "." in (own := next(names)) or own == "body":
        return own
    around = next((name for name in names if "." in name), "body")
    return f"{around} {own}:nth-child({reading.elements[block].position})"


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
    return len(text) <= _LONGEST_TEXT and _NOT_ALPHANUMERIC.sub("", words) in _NOT_ALPHANUMERIC.sub("", text)


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node and child.tag not in ("script", "style", "svg"))


def _is_first(tree: LexborHTMLParser, selector: str, node: LexborNode) -> bool:
    first = tree.css_first(selector)
    return first is not None and first.mem_id == node.mem_id


def _name(tag: str, classes: str) -> str:
    return ".".join([tag if _TAG.fullmatch(tag) else "*", *meaningful_classes(classes)[:1]])
