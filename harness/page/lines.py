"""A page's visible text, as lines with the elements around them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from harness.records.stated import NO_PARENT, Element, Line

# The roles of tags. The first two are also the bits of a text's style.
_LINK, _BOLD, _INLINE, _CELL, _UNSEEN = 1, 2, 4, 8, 16
_IN_LINE = _LINK | _BOLD | _INLINE | _CELL
_ROLE_OF_TAG = {
    tag: role
    for role, tags in {
        _UNSEEN: "-comment script style svg template noscript iframe nav select textarea img input source link meta "
        "picture video audio canvas object title rt",
        _INLINE: "span abbr acronym bdi big cite code data del font ins kbd label mark nobr q ruby s small strike sub "
        "sup time tt var wbr",
        _CELL: "td th",
        _LINK: "a",
        _BOLD: "b strong em i u",
    }.items()
    for tag in tags.split()
}
# The tags that are part of a line, and so are no `Element`.
INLINE_TAGS = frozenset(tag for tag, role in _ROLE_OF_TAG.items() if role & _IN_LINE)
# The classes of menus and of readers' comments.
_LEFT_OUT = frozenset(("menu-item", "sub-menu", "dropdown-menu", "nav-menu", "mega-menu", "navbar-nav")) | {
    "commentlist",
    "comment-list",
    "commentslist",
    "comments-list",
    "comments-area",
    "comment-body",
    "wpd-thread-list",
}
_HIDDEN = re.compile(r"display: *none")
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "u-hidden", "display-none", "uk-hidden"})
# Shows a hidden element again on screens of some size: "md:block", "d-md-flex", "visible-lg", "show-for-large".
_SHOWING_CLASS = re.compile(
    r"(?:^|\s)(?:(?:[\w-]*(?:sm|md|lg|xl|tablet|desktop)|min-\S+):!?|d-(?:sm|md|lg|xx?l)-)"
    r"(?:block|inline|flex|grid|table|contents|list-item)|(?:^|\s)(?:visible|show-for)-(?!print)"
)
_LABELS = ("itemprop", "data-testid", "data-test", "data-test-id")
_TELLING = frozenset({"hidden", "style", *_LABELS})
_PLAIN_VALUE = re.compile(r"[\w :.-]{1,60}")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff▢☐□\ue000-\uf8ff]")
_FIRST_UNSPACED = "\u3040"
_NEXT_CELL = "\x1f"  # `str.split` takes it for a space
_DEEPEST = 200
# From this depth on, elements that only wrap another are stepped over. Together with `_DEEPEST` they stay below the
# depth at which `tree` drops tags.
_DEEP, _MOST_WRAPPERS = 100, 750
_WRAPPERS = frozenset({"div", "section", "span", "font"})
_MOST_LINES = 6000
_LONGEST_MENU = 300  # lines in a row that are links; the rest of them is left out
_LONGEST_LINE = 10_000
# Makes a named tuple in half the time that its class takes.
_new = tuple.__new__
_PENDING = Element(NO_PARENT, "", "", "", "", 0, 0, 0, False)


class VisibleText(NamedTuple):
    """What was read of a page's text."""

    lines: list[Line]
    elements: list[Element]
    cut_at: int | None  # the number of lines before the first text that a limit left unread, if one did


def visible_text(body: LexborNode) -> VisibleText:
    """Read the lines that a reader sees in a page's body, and the elements that hold them."""
    reader = _LineCollector()
    reader.read_block(body, "body", NO_PARENT, 2, 0, 0, False)
    return VisibleText(reader.lines, reader.elements, reader.cut_at)


class _LineCollector:
    """Visits every node of a page, which is the costliest part of reading it: each call here counts.

    A `style` has the roles of the inline elements around a node. `_INLINE` is set if any is within the node's block.
    """

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.elements: list[Element] = []
        self.cut_at: int | None = None
        self._pieces: list[str] = []
        self._links_in_a_row = self._wrappers = 0
        self._line_style = _LINK | _BOLD  # what all of the pieces share
        self._any_style = 0

    def read_block(
        self, node: LexborNode, tag: str, parent: int, position: int, depth: int, style: int, is_hidden: bool
    ) -> None:
        """Read a block element, and keep it if it has any text."""
        classes = element_id = label = ""
        if attributes := node.attributes:
            classes = attributes.get("class") or ""
            if classes and (effect := _effect_of(classes)):
                if effect == "left out":
                    return
                is_hidden = True
            if len(attributes) > 1 or not classes:
                element_id = (attributes.get("id") or "")[:100]
                if not _TELLING.isdisjoint(attributes):
                    is_hidden, label = is_hidden or _is_hidden(attributes), label_of(attributes)
        elements, lines = self.elements, self.lines
        index, start = len(elements), len(lines)
        if start > _MOST_LINES:
            self._note_cut()
            return
        elements.append(_PENDING)
        self._read_children(node, index, depth + 1, style & ~_INLINE, is_hidden, tag in ("ul", "ol"))
        if self._pieces:
            self._end_line(index)
        if (end := len(lines)) == start:
            elements.pop()
        else:
            is_child = not style & _INLINE
            elements[index] = _new(
                Element, (parent, tag, classes[:300], element_id, label, position, start, end, is_hidden, is_child)
            )

    def _read_children(  # noqa: C901 (a call for each text would cost a fifth more)
        self, node: LexborNode, block: int, depth: int, style: int, is_hidden: bool, is_list: bool
    ) -> None:
        pieces = self._pieces
        position = 0
        if depth > _DEEP:
            if depth > _DEEPEST:
                self._note_cut()
                return
            if (inner := self._unwrapped(node)) is not node:
                node, style = inner, style | _INLINE
        child = node.first_child
        while child is not None:
            if child.is_text_node:
                if (text := child.text_content) and not text.isspace():
                    if pieces and text[0].isalnum() and _is_set_apart(pieces[-1][-1], text, node, child):
                        pieces.append(" ")
                    if self._line_style:
                        self._line_style &= style | _BOLD if text.strip() == ":" else style
                    self._any_style |= style
                    pieces.append(text)
                elif pieces:
                    pieces.append(" ")
            elif (role := _ROLE_OF_TAG.get(tag := child.tag or "-comment", 0)) == _UNSEEN:
                position += tag != "-comment"
            elif role & _IN_LINE and not is_list:  # Whatever stands directly in a list is an item of it.
                position += 1
                if role == _CELL and pieces:
                    pieces.append(_NEXT_CELL)
                if child.first_child is not None:
                    self._read_children(child, block, depth + 1, style | role | _INLINE, is_hidden, False)
            else:
                position += 1
                if pieces:
                    self._end_line(block)
                if child.first_child is not None:
                    self.read_block(child, tag, block, position, depth, style, is_hidden)
            child = child.next

    def _note_cut(self) -> None:
        if self.cut_at is None:
            self.cut_at = len(self.lines)

    def _unwrapped(self, node: LexborNode) -> LexborNode:
        """Step down through elements that hold nothing but one other, which takes no recursion."""
        while self._wrappers < _MOST_WRAPPERS and node.tag in _WRAPPERS:
            children = [child for child in node.iter(include_text=True) if not child.is_empty_text_node]
            if len(children) != 1 or children[0].tag not in _WRAPPERS or _hides(children[0].attributes):
                break
            node = children[0]
            self._wrappers += 1
        return node

    def _end_line(self, block: int) -> None:
        text, style = "".join(self._pieces), self._line_style
        if not text.isascii():
            text = _INVISIBLE.sub("", text)
        cells = (
            "\t".join(" ".join(cell.split()) for cell in text.split(_NEXT_CELL))[:_LONGEST_LINE]
            if _NEXT_CELL in text
            else ""
        )
        if len(self.lines) > _MOST_LINES:
            self._note_cut()
        elif text := " ".join(text.split())[:_LONGEST_LINE]:
            is_link, is_bold, has_bold = style & _LINK > 0, style & _BOLD > 0, self._any_style & _BOLD > 0
            self._links_in_a_row = self._links_in_a_row + 1 if is_link else 0
            if self._links_in_a_row <= _LONGEST_MENU:
                self.lines.append(_new(Line, (text, block, is_link, is_bold, has_bold, cells)))
        self._pieces.clear()
        self._line_style, self._any_style = _LINK | _BOLD, 0


def _is_set_apart(before: str, text: str, parent: LexborNode, node: LexborNode) -> bool:
    """Whether a text is a new word, though no space precedes it. Style sheets space the parts of a row."""
    if not before.isalnum() or before >= _FIRST_UNSPACED:
        return False
    if before.isnumeric() != text[0].isnumeric() or (before.islower() and text[0].isupper()):
        return True
    if before.isdigit():
        return parent.tag == "sup" or "/" in text[:3]
    return parent.tag == "span" and node.prev is None and len(text) > 3 and "class" in parent.attrs


@lru_cache(maxsize=4096)
def _effect_of(classes: str) -> Literal["left out", "hidden", ""]:
    """Tell what an element's classes mean for its text."""
    names = classes.split()
    if not _LEFT_OUT.isdisjoint(names):
        return "left out"
    return "" if _HIDING_CLASSES.isdisjoint(names) or _SHOWING_CLASS.search(classes) else "hidden"


def _hides(attributes: dict[str, str | None]) -> bool:
    """Whether an element is hidden, by an attribute or by a class."""
    if (classes := attributes.get("class")) and _effect_of(classes) == "hidden":
        return True
    return ("hidden" in attributes or "style" in attributes) and _is_hidden(attributes)


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    return "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "") is not None


def label_of(attributes: dict[str, str | None]) -> str:
    """Give the attribute that names an element's role, as CSS, or else a blank."""
    for name in _LABELS:
        if (value := attributes.get(name)) and _PLAIN_VALUE.fullmatch(value):
            return f'[{name}="{value}"]'
    return ""
