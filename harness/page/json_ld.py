"""The objects in a page's JSON-LD, even where it is slightly invalid."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from harness.page.tree import decode_entities

MarkupItem = dict[str, Any]

_RECIPE = "ecipe"  # finds "Recipe" and "recipe" without a copy of the block in lower case
_MOST_BLOCKS = 2000
_MOST_NODES = 50_000
_LONGEST_REPAIR = 500_000  # characters, over all the blocks of a page
# The objects under these keys describe other pages.
_LISTING_KEYS = frozenset({"itemListElement", "relatedLink", "isRelatedTo", "isSimilarTo", "mentions", "citation"})
# Long, and never hold the page's recipe.
_SKIPPED_KEYS = frozenset({"@context", "review", "comment", "recipeInstructions", "recipeIngredient"})

# Numbers stay text: int() refuses very long ones.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
# The first bracket of the JSON, which is not one of a `<![CDATA[` around it.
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
    if len(blocks) > _MOST_BLOCKS:
        blocks = [block for block in blocks if _RECIPE in block][:_MOST_BLOCKS]
    documents = []
    repair_allowance = _LONGEST_REPAIR
    for block in blocks:
        try:
            documents.append(_DECODER.decode(block))
        except (ValueError, RecursionError):
            if _RECIPE in block or "WebSite" in block:
                documents.append(_repair(block[:repair_allowance]))
                repair_allowance = max(0, repair_allowance - len(block))
    return list(_typed_objects(documents))


def types_of(item: MarkupItem) -> set[str]:
    """Give the local names of an item's types."""
    types = item.get("@type") or item.get("type")
    return {local_name(name) for name in (types if isinstance(types, list) else [types]) if isinstance(name, str)}


def local_name(term: str) -> str:
    """Reduce `https://schema.org/Recipe`, `schema:Recipe` and `Recipe` to `recipe`."""
    return term.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2].lower()


def _typed_objects(documents: list[Any]) -> Iterator[tuple[MarkupItem, bool]]:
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


# json-repair 0.64 was tried in this place. It read 3 of the 6 pages of the test archives that need repair differently,
# and on one of them it lost properties of the recipe, which changed seven checks. It is safe enough, though slower:
# 1.5 s at worst on nine hostile blocks of 500 kB, against 0.6 s.
def _repair(block: str) -> list[Any]:
    """Read what can be read of invalid JSON: stray or missing commas, comments, wrappers, bad quoting, a cut end."""
    if '"' not in block:
        block = decode_entities(block)
    start = _START.search(block)
    documents: list[Any] = []
    open_values: list[Any] = [documents]  # the lists and objects that are not yet closed, the innermost last
    key = ""  # under which the next value goes, if it is in an object
    last_text = ""
    for token in _TOKEN.finditer(block, start.start() if start else len(block)):
        if token.lastgroup is None:  # a comment
            continue
        mark = token["mark"]
        if mark in (":", ","):
            key = last_text if mark == ":" else ""
        elif mark in ("]", "}"):
            if len(open_values) > 1:
                open_values.pop()
        else:
            parent = open_values[-1]
            value: Any
            if mark:
                value = {} if mark == "{" else []
                open_values.append(value)
            else:
                value = last_text = token[token.lastgroup].replace("\\/", "/")
            if isinstance(parent, list):
                parent.append(value)
            elif key:
                parent[key] = value
            key = ""
    return documents
