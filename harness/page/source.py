"""One pass over a page's source, without a tree.

An HTML tree builder takes quadratic time on deep nesting. Here a pattern that has started on a tag always
matches, at worst to the end of the page, so nothing is read twice.
"""

import re
from dataclasses import dataclass
from html import unescape

# From after a tag's name to its end. A quoted value may hold ">".
TAG_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?"""

_LANDMARK = re.compile(rf"<(?:!--|(script|style|title|meta)(?=[\s/>])({TAG_REST}))", re.I | re.A)
_END_TAGS = {name: re.compile(rf"</{name}[^>]*+>?", re.I | re.A) for name in ("script", "style", "title")}
_COMMENT_END = re.compile(r"--!?>")
_ATTRIBUTE = re.compile(r"""([^\s=/>]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""")
_JSON_LD_TYPE = re.compile(r"ld(?:\+|&#x2b;|&#43;|&plus;)json", re.I)
_LONG_NUMBER = re.compile(r"&#\d{9,}+")
_LONGEST_TAG = 10_000
_LONGEST_TITLE = 300


@dataclass(frozen=True, slots=True)
class Source:
    """A page, parted into what it declares and its body."""

    title: str
    json_ld: list[str]
    og_type: str
    # The HTML without scripts, styles, titles and comments.
    body: str


def decode_entities(text: str) -> str:
    """Replace character references with their characters."""
    # html.unescape raises on a number with thousands of digits.
    return unescape(_LONG_NUMBER.sub("\ufffd", text)) if "&" in text else text


def attributes(tag_rest: str) -> dict[str, str]:
    """Read the attributes in the rest of a tag, by their names in lower case."""
    found = _ATTRIBUTE.findall(tag_rest, 0, _LONGEST_TAG)
    return {name.lower(): (double or single or bare).strip() for name, double, single, bare in reversed(found)}


def read_source(html: str) -> Source:
    """Part a page's source into its title, JSON-LD, Open Graph type and body."""
    title = og_type = ""
    json_ld: list[str] = []
    kept: list[str] = []
    kept_from = position = 0
    while tag := _LANDMARK.search(html, position):
        name, position = (tag[1] or "").lower(), tag.end()
        if name == "meta":
            if not og_type and "og:type" in tag[2].lower():
                og_type = attributes(tag[2]).get("content", "")
            continue
        if name == "title" and tag[2].endswith("/>"):  # An icon's empty title.
            continue
        end = _END_TAGS[name].search(html, position) if name else _COMMENT_END.search(html, position - 2)
        content_end, after = end.span() if end else (len(html), len(html))
        if name == "script" and _JSON_LD_TYPE.search(tag[2]):
            json_ld.append(html[position:content_end])
        elif name == "title" and not title:
            title = decode_entities(html[position:content_end].strip()[:_LONGEST_TITLE])
        kept.append(html[kept_from : tag.start()])
        kept_from = position = after
    kept.append(html[kept_from:])
    return Source(title, json_ld, og_type, "".join(kept))
