"""Parse HTML in a time that grows no faster than the page.

A tree builder takes quadratic time on deep nesting, on formatting tags that are never closed, and on a tag with
thousands of attributes. A page that could have enough of those to matter first loses the tags that go too far.
"""

import re
from collections import Counter
from html import unescape
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

# From after a tag's name to its end. A quoted value may hold ">". It always matches, so nothing is read twice.
_TAG_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?"""
_LONG_NUMBER = re.compile(r"&#\d{9,}+")
# A page within these limits is parsed as it is.
_FEW_TAGS = 12_000
_FEW_FORMATTING_TAGS = 300
_FEW_LONG_TAGS = 5
_TOO_FEW_TO_PILE_UP = 3500  # tags; even if half are for formatting, they cost less than the limits above allow
_LONG_TAG = 10_000  # bytes
_WORDS_IN_LONG_TAG = 500  # each of which could be an attribute
# Any other page loses what goes beyond these.
_MOST_TAGS = 100_000
_MOST_OPEN = 1000
_MOST_OPEN_FORMATTING = 30
_MOST_SPACES_IN_TAG = 2000
_FORMATTING = "b|i|u|s|em|strong|font|small|big|code|tt|strike|nobr"
# Only with attributes do they pile up. The look ahead spares most tags the slower comparison.
_FORMATTING_TAG = re.compile(rf"<(?=[biuesfctnBIUESFCTN])(?i:{_FORMATTING})\s".encode())
_TAG = re.compile(
    rf"<(script|style)\b.*?(?:</\1|\Z)|<(?P<end>/?)(?P<name>[a-z][^\s/>]*+){_TAG_REST}", re.I | re.S | re.A
)
_FORMATTING_TAGS = frozenset(_FORMATTING.split("|"))
# These are empty, or end where the next of their kind begins.
_NEVER_NESTED = re.compile(
    "a|p|li|dd|dt|t[dhr]|tbody|option|area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
    "|path|circle|ellipse|rect|line|polygon|polyline|stop|use"
)


def parse_html(html: str | bytes) -> LexborHTMLParser:
    """Build a page's tree. Bytes are UTF-8, which is what the parser reads."""
    return parse_within_limits(html)[0]


def parse_within_limits(html: str | bytes) -> tuple[LexborHTMLParser, bool]:
    """Build a page's tree, and tell whether its end was cut off because it has too many tags."""
    is_cut = False
    utf8 = html.encode(errors="replace") if isinstance(html, str) else html
    tags = utf8.count(b"<")
    may_pile_up = tags > _TOO_FEW_TO_PILE_UP and len(_FORMATTING_TAG.findall(utf8)) > _FEW_FORMATTING_TAGS
    if tags > _FEW_TAGS or may_pile_up or _has_long_tags(utf8):
        flat, is_cut = _flattened(utf8.decode(errors="replace"))
        utf8 = flat.encode()
    return LexborHTMLParser(utf8, options=LexborDocumentOptions.WO_EVENTS), is_cut


def decode_entities(text: str) -> str:
    """Replace character references with their characters."""
    # html.unescape raises on a number with thousands of digits. ftfy's `unescape_html` does not, but it would save only
    # this guard, and it leaves a reference without a semicolon ("1&#189 cups") as it is, which a browser decodes.
    return unescape(_LONG_NUMBER.sub("\ufffd", text)) if "&" in text else text


def _has_long_tags(html: bytes) -> bool:
    """Whether some tags may have thousands of attributes.

    It samples the page, which is quicker than reading each tag.
    """
    long_tags = 0
    start = _LONG_TAG
    while start < len(html):
        end = html.find(b">", start)
        if end < 0:
            end = len(html)
        if end - start >= _LONG_TAG and _may_be_in_tag(html, html.rfind(b">", 0, start) + 1, end):
            stretches = (html[at : at + _LONG_TAG] for at in range(start, end - _LONG_TAG + 1, _LONG_TAG))
            long_tags += sum(len(stretch.split()) > _WORDS_IN_LONG_TAG for stretch in stretches)
        start = max(start + _LONG_TAG, end)
    return long_tags > _FEW_LONG_TAGS


def _may_be_in_tag(html: bytes, start: int, end: int) -> bool:
    """Whether a stretch without ">" has a tag that opens well before its end, unlike a script's end tag."""
    return html.find(b"<", start, end - _LONG_TAG) >= 0


def _flattened(html: str) -> tuple[str, bool]:
    """Drop the tags that nest too deeply, the attributes of huge tags, and all that follows the last tag allowed.

    Give the HTML that is left, and whether its end was cut off.
    """
    kept: list[str] = []
    kept_from = 0
    open_tags: Counter[str] = Counter()
    room = {"formatting": _MOST_OPEN_FORMATTING, "other": _MOST_OPEN}  # how many more tags may be opened
    tags = _TAG.finditer(html)
    for tag in islice(tags, _MOST_TAGS):
        name = (tag["name"] or "").lower()
        if not name:  # a script or a style sheet
            continue
        kind = "formatting" if name in _FORMATTING_TAGS else "other"
        replacement = None
        if len(tag[0]) > _MOST_SPACES_IN_TAG and len(tag[0].split()) > _MOST_SPACES_IN_TAG:
            replacement = f"<{tag['end']}{name}>"
        if tag["end"] and open_tags[name]:
            open_tags[name] -= 1
            room[kind] += 1
        elif not tag["end"] and not _NEVER_NESTED.fullmatch(name):
            if room[kind]:
                open_tags[name] += 1
                room[kind] -= 1
            else:
                replacement = ""
        if replacement is not None:
            kept += [html[kept_from : tag.start()], replacement]
            kept_from = tag.end()
    beyond = next(tags, None)
    end = beyond.start() if beyond else len(html)
    kept.append(html[kept_from:end])
    return "".join(kept), beyond is not None
