"""A page's visible text, as lines with the elements around them."""

import re

from selectolax.lexbor import LexborNode

from harness.records.stated import NO_PARENT, Element, Line

_UNSEEN, _INLINE, _BLOCK, _BREAK, _CELL, _LINK, _BOLD, _TEXT = range(8)
_ROLE_OF_TAG = {
    tag: role
    for role, tags in {
        _UNSEEN: "-comment script style svg template noscript iframe nav select textarea img input source link meta "
        "picture video audio canvas object title rt",
        _INLINE: "span abbr acronym bdi big cite code data del font ins kbd label mark nobr q ruby s small strike sub "
        "sup time tt var wbr",
        _BREAK: "br hr",
        _CELL: "td th",
        _LINK: "a",
        _BOLD: "b strong em i u",
        _TEXT: "-text",
    }.items()
    for tag in tags.split()
}
# The tags that are part of a line, and so are no `Element`.
INLINE_TAGS = frozenset(tag for tag, role in _ROLE_OF_TAG.items() if role in (_INLINE, _CELL, _LINK, _BOLD))
_COMMENTS = re.compile(r"(?:^| )(?:comments?-?list|comments-area|wpd-thread-list)(?: |$)")
_HIDDEN = re.compile(r"display: *none")
_LABELS = ("itemprop", "data-testid", "data-test", "data-test-id")
_PLAIN_VALUE = re.compile(r"[\w :.-]{1,60}")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff▢☐□\ue000-\uf8ff]")
_FIRST_UNSPACED = "\u3040"
_DEEPEST = 200
_MOST_LINES = 6000
_LONGEST_LINE = 10_000
_PENDING = Element(NO_PARENT, "", "", "", "", 0, 0, 0, False)


def visible_text(body: LexborNode) -> tuple[list[Line], list[Element]]:
    """Read the lines that a reader sees in a page's body, and the elements that hold them."""
    reader = _Reader()
    reader.read_block(body, "body", NO_PARENT, 2, 0, False)
    return reader.lines, reader.elements


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.elements: list[Element] = []
        self._pieces: list[str] = []
        self._links = self._bolds = 0
        self._is_in_inline = False
        self._is_link = self._is_bold = True

    def read_block(self, node: LexborNode, tag: str, parent: int, position: int, depth: int, is_hidden: bool) -> None:
        """Read a block element, and keep it if it has any text."""
        attributes = node.attributes
        classes = element_id = label = ""
        if attributes:
            classes, element_id = attributes.get("class") or "", attributes.get("id") or ""
            if "comment" in classes and _COMMENTS.search(classes):
                return
            if len(attributes) > 1 or not classes:
                is_hidden = is_hidden or "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style") or ""))
                label = _label(attributes)
        elements, lines = self.elements, self.lines
        index, start = len(elements), len(lines)
        elements.append(_PENDING)
        is_child, self._is_in_inline = not self._is_in_inline, False
        self._read_children(node, index, depth + 1, is_hidden, tag in ("ul", "ol"))
        self._is_in_inline = not is_child
        if self._pieces:
            self._end_line(index)
        if len(lines) == start:
            elements.pop()
        else:
            elements[index] = Element(
                parent, tag, classes[:300], element_id[:100], label, position, start, len(lines), is_hidden, is_child
            )

    def _read_children(self, node: LexborNode, block: int, depth: int, is_hidden: bool, is_list: bool) -> None:
        if depth > _DEEPEST or len(self.lines) > _MOST_LINES:
            return
        pieces = self._pieces
        position = 0
        for child in node.iter(include_text=True):
            tag = child.tag or "-comment"
            role = _ROLE_OF_TAG.get(tag, _BLOCK)
            if role == _TEXT:
                text = child.text_content or ""
                if pieces or not text.isspace():
                    self._add_text(text, node, child)
                continue
            position += tag != "-comment"
            if role == _UNSEEN:
                continue
            # Whatever stands directly in a list is an item of it.
            if role not in (_BLOCK, _BREAK) and not is_list:
                self._read_inline(child, role, block, depth, is_hidden)
                continue
            if pieces:
                self._end_line(block)
            if role != _BREAK:
                self.read_block(child, tag, block, position, depth, is_hidden)

    def _add_text(self, text: str, parent: LexborNode, node: LexborNode) -> None:
        pieces = self._pieces
        if text and not text.isspace():
            if pieces and text[0].isalnum() and _is_set_apart(pieces[-1][-1], text, parent, node):
                pieces.append(" ")
            if not self._links:
                self._is_link = False
            if self._is_bold and not self._bolds:
                self._is_bold = text.strip() == ":"
        pieces.append(text or " ")

    def _read_inline(self, node: LexborNode, role: int, block: int, depth: int, is_hidden: bool) -> None:
        if role == _CELL and self._pieces:
            self._pieces.append(" ")
        self._links += role == _LINK
        self._bolds += role == _BOLD
        was_in_inline, self._is_in_inline = self._is_in_inline, True
        self._read_children(node, block, depth + 1, is_hidden, False)
        self._is_in_inline = was_in_inline
        self._links -= role == _LINK
        self._bolds -= role == _BOLD

    def _end_line(self, block: int) -> None:
        text = "".join(self._pieces)
        if not text.isascii():
            text = _INVISIBLE.sub("", text)
        if text := " ".join(text.split())[:_LONGEST_LINE]:
            self.lines.append(Line(text, block, self._is_link, self._is_bold))
        self._pieces.clear()
        self._is_link = self._is_bold = True


def _is_set_apart(before: str, text: str, parent: LexborNode, node: LexborNode) -> bool:
    """Whether a text is a new word, though no space precedes it. Style sheets space the parts of a row."""
    if not before.isalnum() or before >= _FIRST_UNSPACED:
        return False
    if before.isnumeric() != text[0].isnumeric() or (before.islower() and text[0].isupper()):
        return True
    if before.isdigit():
        return parent.tag == "sup" or "/" in text[:3]
    return parent.tag == "span" and node.prev is None and len(text) > 3 and "class" in parent.attrs


def _label(attributes: dict[str, str | None]) -> str:
    for name in _LABELS:
        if (value := attributes.get(name)) and _PLAIN_VALUE.fullmatch(value):
            return f'[{name}="{value}"]'
    return ""
