"""CSS selectors for the element that holds a value, which may be only part of a line."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.records.selectors import meaningful_classes
from harness.records.stated import PageReading

# `locate`, for one page: from a line's index and some of its words to a selector.
Locate = Callable[[int, str], str]
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_TAG = re.compile(r"[a-z][a-z0-9-]*")
_MOST_MATCHES = 1000
# A number and its unit may each have a line, and so share only a small element further up.
_LONGEST_PAIR = 300
_MOST_ANCESTORS = 12
_MOST_NAMED_ANCESTORS = 3


def locate(reading: PageReading, tree: LexborHTMLParser, line: int, words: str) -> str:
    """Write a selector whose first match is the smallest element that holds these words of a line."""
    target = _node_of_line(reading, tree, line)
    if target is None:
        return locate_roughly(reading, line)
    wanted = _bare(words)
    while wanted not in _bare(target.text()) and target.parent and len(target.parent.text()) < _LONGEST_PAIR:
        target = target.parent
    while inner := next((node for node in _children(target) if wanted in _bare(node.text())), None):
        target = inner
    return locate_node(tree, target)


def locate_node(tree: LexborHTMLParser, target: LexborNode) -> str:
    """Write a selector whose first match is this element, by names where they are enough."""
    selector = "body"
    for selector in _candidates(target):
        first = tree.css_first(selector)
        if first and first.mem_id == target.mem_id:
            break
    return selector


def locate_roughly(reading: PageReading, line: int) -> str:
    """Write a selector that matches the block around a line, and perhaps others. It costs next to nothing."""
    block = reading.lines[line].element
    names = (_name(reading.elements[at].tag, reading.elements[at].classes) for at in reading.ancestry(block))
    if "." in (own := next(names)) or own == "body":
        return own
    around = next((name for name in names if "." in name), "body")
    return f"{around} {own}:nth-child({reading.elements[block].position})"


def _node_of_line(reading: PageReading, tree: LexborHTMLParser, line: int) -> LexborNode | None:
    element = reading.elements[reading.lines[line].element]
    if element.tag == "body":
        return tree.body
    text = _bare(reading.lines[line].text)
    alike = tree.css(f"{_name(element.tag, element.classes)}:nth-child({element.position})")[:_MOST_MATCHES]
    parent_class = reading.elements[element.parent].classes
    alike.sort(key=lambda node: not node.parent or (node.parent.attrs.get("class") or "") != parent_class)
    return next((node for node in alike if _has_classes(node, element.classes) and text in _bare(node.text())), None)


def _has_classes(node: LexborNode, classes: str) -> bool:
    return (node.attrs.get("class") or "").startswith(classes)


def _bare(text: str) -> str:
    """Reduce a text to its letters and digits, since lines and the tree differ in their spaces and icons."""
    return _NOT_ALPHANUMERIC.sub("", text)


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node and child.tag not in ("script", "style", "svg"))


def _candidates(target: LexborNode) -> Iterator[str]:
    """Yield selectors by names, and then ones that count siblings from ever further up."""
    chain = [target]
    while len(chain) < _MOST_ANCESTORS and chain[-1].tag != "body" and (parent := chain[-1].parent):
        chain.append(parent)
    own, *outer = names = [_name(node.tag or "", node.attrs.get("class") or "") for node in chain]
    if "." in own or own == "h1":
        yield own
    if (label := target.attrs.get("itemprop") or "").isalpha():
        yield f'{own}[itemprop="{label}"]'
    named = [name for name in outer if "." in name or name in ("h1", "h2", "h3", "header")]
    yield from (f"{name} {own}" for name in named[:_MOST_NAMED_ANCESTORS])
    path: list[str] = []
    for node, name, parent, parent_name in zip(chain, names, chain[1:], outer, strict=False):
        twins = [child.mem_id for child in parent.iter() if child.tag == node.tag]
        path.insert(0, f"{name}:nth-of-type({twins.index(node.mem_id) + 1})" if len(twins) > 1 else name)
        if "." in parent_name or parent is chain[-1]:
            yield " > ".join([parent_name, *path])


def _name(tag: str, classes: str) -> str:
    return ".".join([tag if _TAG.fullmatch(tag) else "*", *meaningful_classes(classes)[:1]])
