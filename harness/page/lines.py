"""Turn a page's tree into the lines of text that a reader sees, and the block elements that hold them.

A line ends wherever a block begins or ends. Inline tags, such as links, bold text and table cells, stay within it.
Scripts, menus and readers' comments are left out. Hidden text is kept and marked, since it may be in a closed tab.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from harness.records.stated import NO_PARENT, Element, Line

# The roles of tags, as bits. A tag that has none is a block.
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
_LABEL_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-test-id")
_ATTRIBUTES_OF_INTEREST = frozenset({"hidden", "style", *_LABEL_ATTRIBUTES})
_PLAIN_VALUE = re.compile(r"[\w :.-]{1,60}")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff▢☐□\ue000-\uf8ff]")
_FIRST_UNSPACED = "\u3040"  # Japanese, Chinese and Korean letters start here
_NEXT_CELL = "\x1f"  # marks the start of a table cell; `str.split` takes it for a space
_DEEPEST = 200
# From this depth on, elements that only wrap another are stepped over. Together with `_DEEPEST` they stay below the
# depth at which `tree` drops tags.
_DEEP = 100
_MOST_WRAPPERS = 750
_WRAPPERS = frozenset({"div", "section", "span", "font"})
_MOST_LINES = 6000
_LONGEST_MENU = 300  # lines in a row that are links; the rest of them is left out
_LONGEST_LINE = 10_000
# Makes a named tuple in half the time that its class takes.
_new_tuple = tuple.__new__
# Keeps an element's place in the list while its children are read.
_PENDING = Element(NO_PARENT, "", "", "", "", 0, 0, 0, False)


class VisibleText(NamedTuple):
    """What was read of a page's text."""

    lines: list[Line]
    elements: list[Element]
    cut_at: int | None  # the number of lines before the first text that a limit left unread, if one did


def visible_text(body: LexborNode) -> VisibleText:
    """Read the lines that a reader sees in a page's body, and the elements that hold them."""
    reader = _LineCollector()
    reader.read_block(body, "body", NO_PARENT, position=2, depth=0, style=0, is_hidden=False)
    return VisibleText(reader.lines, reader.elements, reader.cut_at)


class _LineCollector:
    """Walks a page's tree and collects its lines. This is the costliest part of reading a page, so it makes few calls.

    A `style` has the role bits of the inline elements around a node. `_INLINE` is set if any of them is within the
    node's block. A `position` counts elements as `:nth-child()` does.
    """

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.elements: list[Element] = []
        self.cut_at: int | None = None
        self._pieces: list[str] = []  # the texts of the line that is being read
        self._links_in_a_row = 0
        self._wrappers = 0  # how many were stepped over so far
        self._line_style = _LINK | _BOLD  # what all of the pieces share
        self._any_style = 0  # what at least one of them has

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
                if not _ATTRIBUTES_OF_INTEREST.isdisjoint(attributes):
                    is_hidden = is_hidden or _is_hidden(attributes)
                    label = label_of(attributes)
        elements, lines = self.elements, self.lines
        index, start = len(elements), len(lines)
        if start > _MOST_LINES:
            self._note_cut()
            return
        elements.append(_PENDING)
        self._read_children(node, index, depth + 1, style & ~_INLINE, is_hidden, tag in ("ul", "ol"))
        if self._pieces:
            self._end_line(index)
        end = len(lines)
        if end == start:
            elements.pop()
        else:
            is_child = not style & _INLINE
            elements[index] = _new_tuple(
                Element, (parent, tag, classes[:300], element_id, label, position, start, end, is_hidden, is_child)
            )

    def _read_children(  # noqa: C901 (a call for each text would cost a fifth more)
        self, node: LexborNode, block: int, depth: int, style: int, is_hidden: bool, is_list: bool
    ) -> None:
        """Add the texts inside a node to the current line, and read each block inside it. `block` is the one around."""
        pieces = self._pieces
        position = 0
        if depth > _DEEP:
            if depth > _DEEPEST:
                self._note_cut()
                return
            if (inner := self._unwrapped(node)) is not node:
                node = inner
                style |= _INLINE
        child = node.first_child
        while child is not None:
            if child.is_text_node:
                if (text := child.text_content) and not text.isspace():
                    if pieces and text[0].isalnum() and _starts_new_word(pieces[-1][-1], text, node, child):
                        pieces.append(" ")
                    if self._line_style:  # A plain colon after a bold label leaves the line bold.
                        self._line_style &= (style | _BOLD) if text.strip() == ":" else style
                    self._any_style |= style
                    pieces.append(text)
                elif pieces:
                    pieces.append(" ")
                child = child.next
                continue
            tag = child.tag or "-comment"
            role = _ROLE_OF_TAG.get(tag, 0)
            if role == _UNSEEN:
                if tag != "-comment":
                    position += 1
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
        """Remember where a limit first left text unread."""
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
        """Join the pieces that were collected into a line of this block, and start a new one."""
        text = "".join(self._pieces)
        if not text.isascii():
            text = _INVISIBLE.sub("", text)
        cells = ""
        if _NEXT_CELL in text:
            cells = "\t".join(" ".join(cell.split()) for cell in text.split(_NEXT_CELL))[:_LONGEST_LINE]
        if len(self.lines) > _MOST_LINES:
            self._note_cut()
        elif text := " ".join(text.split())[:_LONGEST_LINE]:
            is_link = self._line_style & _LINK != 0
            is_bold = self._line_style & _BOLD != 0
            has_bold = self._any_style & _BOLD != 0
            self._links_in_a_row = self._links_in_a_row + 1 if is_link else 0
            if self._links_in_a_row <= _LONGEST_MENU:
                self.lines.append(_new_tuple(Line, (text, block, is_link, is_bold, has_bold, cells)))
        self._pieces.clear()
        self._line_style = _LINK | _BOLD
        self._any_style = 0


def _starts_new_word(before: str, text: str, parent: LexborNode, node: LexborNode) -> bool:
    """Whether a text needs a space after the character `before`, as in "<b>2</b><span>eggs</span>".

    The HTML has none there, but style sheets set the parts of such a row apart.
    """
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
    """Whether an element has the attribute `hidden`, or the style `display: none`."""
    return "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "") is not None


def label_of(attributes: dict[str, str | None]) -> str:
    """Give the attribute that names an element's role as CSS, such as `[itemprop="name"]`, or else a blank."""
    for name in _LABEL_ATTRIBUTES:
        if (value := attributes.get(name)) and _PLAIN_VALUE.fullmatch(value):
            return f'[{name}="{value}"]'
    return ""
