"""Recipes in JSON-LD."""

import json
import re
from collections.abc import Iterator
from typing import Any

from harness.page.recognition.item import FIELD_OF_PROPERTY, MarkedRecipe, Markup, local_name
from harness.page.recognition.source import decode_entities

_MOST_BLOCKS = 2000
_MOST_NODES = 50_000
_LONGEST_REPAIR = 500_000
_LISTING_KEYS = frozenset({"itemListElement", "relatedLink", "isRelatedTo", "isSimilarTo", "mentions", "citation"})
# Long, and never hold the page's recipe.
_SKIPPED_KEYS = frozenset({"@context", "review", "comment", "recipeInstructions", "recipeIngredient"})
_VALUE_KEYS = ("@value", "text", "name", "url", "contentUrl", "itemListElement", "item", "value", "maxValue", "@id")

# Numbers stay text: only their presence matters, and int() refuses very long ones.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_START = re.compile(r"(?<!CDATA)(?<!<!)\[|\{")
# A quote ends a string only before punctuation, which forgives unescaped quotes inside it.
_TOKEN = re.compile(
    r""""(?P<string>(?:[^"\\]+|\\.|"(?![ \t]*[,:\]}\r\n]))*)"?"""
    r"""|'(?P<single>[^']*+)'?|//[^\n]*+|/\*.*?(?:\*/|\Z)|(?P<mark>[\[\]{}:,])|(?P<word>[\w@.+-]++)""",
    re.S,
)


def json_ld_nodes(blocks: list[str]) -> Iterator[tuple[dict[str, Any], bool]]:
    """Yield every typed object in a page's JSON-LD blocks, and whether it lies in a list of other pages."""
    documents = []
    repair_allowance = _LONGEST_REPAIR
    for block in blocks if len(blocks) <= _MOST_BLOCKS else [b for b in blocks if "ecipe" in b][:_MOST_BLOCKS]:
        try:
            documents.append(_DECODER.decode(block))
        except (ValueError, RecursionError):
            if "ecipe" in block or "WebSite" in block:
                documents.append(_repair(block[:repair_allowance]))
                repair_allowance = max(0, repair_allowance - len(block))
    return _nodes(documents)


def read_json_ld(blocks: list[str], markup: Markup) -> None:
    for node, is_listed in json_ld_nodes(blocks):
        types = {local_name(name) for name in _texts(node.get("@type") or node.get("type"))}
        if "recipe" in types:
            markup.recipes.append(_recipe(node, is_listed))
        elif not is_listed:
            markup.types |= types
            if "website" in types and any(_texts(node.get("name"))):
                markup.page_fields.add("site_name")
            if any(_texts(node.get("inLanguage"))):
                markup.page_fields.add("language")


def _nodes(documents: list[Any]) -> Iterator[tuple[dict[str, Any], bool]]:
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


def _recipe(node: dict[str, Any], is_listed: bool) -> MarkedRecipe:
    recipe = MarkedRecipe(is_listed)
    for key in sorted(node, key="name".__ne__):  # The name goes before a headline.
        if field_name := FIELD_OF_PROPERTY.get(local_name(key)):
            for text in _texts(node[key]):
                recipe.add(field_name, text)
    return recipe


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    """The non-blank texts of a property, whether it is a string, a list, or an object such as a HowToStep."""
    if isinstance(value, str):
        if value.strip():
            yield value
    elif depth < 6 and isinstance(value, list):
        for child in value[:200]:
            yield from _texts(child, depth + 1)
    elif depth < 6 and isinstance(value, dict):
        for key in (*_VALUE_KEYS, "description"):
            # An @id beside an empty name is no value; alone, it refers to one.
            if key in value and not (key == "@id" and "name" in value):
                texts = list(_texts(value[key], depth + 1))
                if texts:
                    yield from texts
                    return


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
