"""The objects in a page's JSON-LD, even where it is slightly invalid."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from harness.page.tree import decode_entities

MarkupItem = dict[str, Any]

_MOST_BLOCKS = 2000
_MOST_NODES = 50_000
_LONGEST_REPAIR = 500_000
_LISTING_KEYS = frozenset({"itemListElement", "relatedLink", "isRelatedTo", "isSimilarTo", "mentions", "citation"})
# Long, and never hold the page's recipe.
_SKIPPED_KEYS = frozenset({"@context", "review", "comment", "recipeInstructions", "recipeIngredient"})

# Numbers stay text: int() refuses very long ones.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_START = re.compile(r"(?<!CDATA)(?<!<!)\[|\{")
# A quote ends a string only before punctuation, which forgives unescaped quotes inside it.
_TOKEN = re.compile(
    r""""(?P<string>(?:[^"\\]+|\\.|"(?![ \t]*[,:\]}\r\n]))*)"?"""
    r"""|'(?P<single>[^']*+)'?|//[^\n]*+|/\*.*?(?:\*/|\Z)|(?P<mark>[\[\]{}:,])|(?P<word>[\w@.+-]++)""",
    re.S,
)


def json_ld_items(tree: LexborHTMLParser) -> list[tuple[MarkupItem, bool]]:
    """Give every typed JSON-LD object of a page, and whether it lies in a list of other pages."""
    blocks = [script.text() for script in tree.tags("script") if "ld+json" in (script.attrs.get("type") or "").lower()]
    documents = []
    repair_allowance = _LONGEST_REPAIR
    for block in blocks if len(blocks) <= _MOST_BLOCKS else [b for b in blocks if "ecipe" in b][:_MOST_BLOCKS]:
        try:
            documents.append(_DECODER.decode(block))
        except (ValueError, RecursionError):
            if "ecipe" in block or "WebSite" in block:
                documents.append(_repair(block[:repair_allowance]))
                repair_allowance = max(0, repair_allowance - len(block))
    return list(_nodes(documents))


def types_of(item: MarkupItem) -> set[str]:
    """Give the local names of an item's types."""
    types = item.get("@type") or item.get("type")
    return {local_name(name) for name in (types if isinstance(types, list) else [types]) if isinstance(name, str)}


def local_name(term: str) -> str:
    """Reduce `https://schema.org/Recipe`, `schema:Recipe` and `Recipe` to `recipe`."""
    return term.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2].lower()


def _nodes(documents: list[Any]) -> Iterator[tuple[MarkupItem, bool]]:
    """Every typed object, outermost first, and whether it lies in a list of other pages."""
    queue: list[tuple[Any, bool]] = [(documents, False)]
    for value, is_listed in queue:
        if isinstance(value, list):
            children = [(child, is_listed) for child in value[:_MOST_NODES] if isinstance(child, dict | list)]
        else:
            if "@type" in value or "type" in value:
                yield value, is_listed
            children = [
                (child, is_listed or key in _LISTING_KEYS)
                for key, child in value.items()
                if not isinstance(child, str) and isinstance(child, dict | list) and key not in _SKIPPED_KEYS
            ]
        queue += children[: _MOST_NODES - len(queue)]


def _repair(block: str) -> list[Any]:
    """Read what can be read of invalid JSON: stray or missing commas, comments, wrappers, bad quoting, a cut end."""
    if '"' not in block:
        block = decode_entities(block)
    start = _START.search(block)
    documents: list[Any] = []
    open_values: list[Any] = [documents]
    key = last_text = ""
    for token in _TOKEN.finditer(block, start.start() if start else len(block)):
        mark, parent = token["mark"], open_values[-1]
        if token.lastgroup is None:
            continue
        if mark in (":", ","):
            key = last_text if mark == ":" else ""
        elif mark in ("]", "}"):
            del open_values[max(1, len(open_values) - 1) :]
        else:
            value: Any = {} if mark == "{" else [] if mark == "[" else token[token.lastgroup].replace("\\/", "/")
            if isinstance(parent, list):
                parent.append(value)
            elif key:
                parent[key] = value
            key = ""
            if mark:
                open_values.append(value)
            else:
                last_text = value
    return documents
