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
_COMMENTS = re.compile(r"(?:^| )(?:comments?-?list|comments-area|wpd-thread-list)(?: |$)")
_HIDDEN = re.compile(r"display: *none")
_LABELS = ("itemprop", "data-testid", "data-test", "data-test-id")
_PLAIN_VALUE = re.compile(r"[\w :.-]{1,60}")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff▢☐□\ue000-\uf8ff]")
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
        self._is_link = self._is_bold = True

    def read_block(self, node: LexborNode, tag: str, parent: int, position: int, depth: int, is_hidden: bool) -> None:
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
        self._read_children(node, index, depth + 1, is_hidden)
        if self._pieces:
            self._end_line(index)
        if len(lines) == start:
            elements.pop()
        else:
            elements[index] = Element(
                parent, tag, classes[:300], element_id[:100], label, position, start, len(lines), is_hidden
            )

    def _read_children(self, node: LexborNode, block: int, depth: int, is_hidden: bool) -> None:
        if depth > _DEEPEST or len(self.lines) > _MOST_LINES:
            return
        pieces = self._pieces
        position = 0
        for child in node.iter(include_text=True):
            tag = child.tag or "-comment"
            role = _ROLE_OF_TAG.get(tag, _BLOCK)
            if role == _TEXT:
                text = child.text_content or ""
                if not text.isspace():
                    pieces.append(text)
                    self._is_link = self._is_link and self._links > 0
                    self._is_bold = self._is_bold and (self._bolds > 0 or text.strip() == ":")
                elif pieces:
                    pieces.append(" ")
                continue
            position += tag != "-comment"
            if role in (_BLOCK, _BREAK):
                if pieces:
                    self._end_line(block)
                if role == _BLOCK:
                    self.read_block(child, tag, block, position, depth, is_hidden)
            elif role != _UNSEEN:
                self._read_inline(child, role, block, depth, is_hidden)

    def _read_inline(self, node: LexborNode, role: int, block: int, depth: int, is_hidden: bool) -> None:
        if role == _CELL and self._pieces:
            self._pieces.append(" ")
        self._links += role == _LINK
        self._bolds += role == _BOLD
        self._read_children(node, block, depth + 1, is_hidden)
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


def _label(attributes: dict[str, str | None]) -> str:
    for name in _LABELS:
        if (value := attributes.get(name)) and _PLAIN_VALUE.fullmatch(value):
            return f'[{name}="{value}"]'
    return ""
