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
_FEW_TAGS, _FEW_FORMATTING_TAGS, _FEW_LONG_TAGS = 12_000, 300, 5
_TOO_FEW_TO_PILE_UP = 3500  # Half of them times the other half is less than the two limits above allow.
_LONG_TAG = 10_000
_MOST_TAGS, _MOST_OPEN, _MOST_OPEN_FORMATTING, _MOST_SPACES_IN_TAG = 100_000, 1000, 30, 2000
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
    # html.unescape raises on a number with thousands of digits.
    return unescape(_LONG_NUMBER.sub("\ufffd", text)) if "&" in text else text


def _has_long_tags(html: bytes) -> bool:
    """Whether long stretches of words lie inside tags. Probing is much quicker than reading every tag."""
    long_tags, start = 0, _LONG_TAG
    while start < len(html):
        end = html.find(b">", start) % (len(html) + 1)
        if end - start >= _LONG_TAG and _may_be_in_tag(html, html.rfind(b">", 0, start) + 1, end):
            stretches = (html[at : at + _LONG_TAG] for at in range(start, end - _LONG_TAG + 1, _LONG_TAG))
            long_tags += sum(len(stretch.split()) > _LONG_TAG // 20 for stretch in stretches)
        start = max(start + _LONG_TAG, end)
    return long_tags > _FEW_LONG_TAGS


def _may_be_in_tag(html: bytes, start: int, end: int) -> bool:
    """Whether a stretch without ">" has a tag that opens well before its end, unlike a script's end tag."""
    return html.find(b"<", start, end - _LONG_TAG) >= 0


def _flattened(html: str) -> tuple[str, bool]:
    kept: list[str] = []
    kept_from = 0
    open_tags: Counter[str] = Counter()
    room = {False: _MOST_OPEN, True: _MOST_OPEN_FORMATTING}  # by whether a tag is for formatting
    tags = _TAG.finditer(html)
    for tag in islice(tags, _MOST_TAGS):
        if not (name := (tag["name"] or "").lower()):
            continue
        is_formatting, replacement = name in _FORMATTING_TAGS, None
        if len(tag[0]) > _MOST_SPACES_IN_TAG and len(tag[0].split()) > _MOST_SPACES_IN_TAG:
            replacement = f"<{tag['end']}{name}>"
        if tag["end"] and open_tags[name]:
            open_tags[name] -= 1
            room[is_formatting] += 1
        elif not tag["end"] and not _NEVER_NESTED.fullmatch(name):
            if room[is_formatting]:
                open_tags[name] += 1
                room[is_formatting] -= 1
            else:
                replacement = ""
        if replacement is not None:
            kept += [html[kept_from : tag.start()], replacement]
            kept_from = tag.end()
    beyond = next(tags, None)
    return "".join([*kept, html[kept_from : beyond.start() if beyond else len(html)]]), beyond is not None
