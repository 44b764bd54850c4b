"""Recipes marked in JSON-LD."""

from collections.abc import Iterator
from typing import Any

from harness.page.json_ld import json_ld_nodes, local_name
from harness.page.recognition.item import FIELD_OF_PROPERTY, MarkedRecipe, Markup

_VALUE_KEYS = ("@value", "text", "name", "url", "itemListElement", "item", "value", "@id")


def read_json_ld(blocks: list[str], markup: Markup) -> None:
    """Add the items of these JSON-LD blocks to a page's markup."""
    for node, is_listed in json_ld_nodes(blocks):
        types = {local_name(name) for name in _texts(node.get("@type") or node.get("type"))}
        if "recipe" in types:
            markup.recipes.append(_recipe(node, is_listed))
        elif not is_listed:
            markup.types |= types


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
