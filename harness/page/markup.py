"""What a page's Recipe markup states, in full, whether it is JSON-LD or microdata."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.page.cues import is_label
from harness.page.json_ld import json_ld_nodes, local_name
from harness.page.source import decode_entities
from harness.page.visible import visible_text

Item = dict[str, Any]
_SYNONYMS = {
    "ingredients": "recipeingredient",
    "recipeingredients": "recipeingredient",
    "ingredient": "recipeingredient",
    "instructions": "recipeinstructions",
    "recipeinstruction": "recipeinstructions",
}
_LISTS = ("recipeingredient", "recipeinstructions")
_IGNORED = frozenset({"review", "comment", "video", "haspart", "ispartof", "mainentityofpage"})
_GROUPS = frozenset({"nutrition", "aggregaterating"})
_VALUE_KEYS = ("@value", "itemListElement", "text", "name", "url", "contentUrl", "item", "value", "description")
_BREAK = re.compile(r"<(?:br|/p|/li|/div|/h\d)\b[^<>]{0,200}>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,2000}>")
_DEEPEST, _MOST_VALUES, _MOST_PROPERTIES, _MOST_RECIPES, _LONGEST_VALUE = 6, 500, 100, 20, 50_000


def json_ld_items(tree: LexborHTMLParser) -> list[tuple[Item, bool]]:
    """Give every typed JSON-LD object of a page, and whether it lies in a list of other pages."""
    scripts = (script for script in tree.tags("script") if "ld+json" in (script.attrs.get("type") or "").lower())
    return list(json_ld_nodes([script.text() for script in scripts]))


def recipe_markup(tree: LexborHTMLParser, items: list[tuple[Item, bool]]) -> dict[str, list[str]]:
    """Give the texts of the page's own Recipe by property. Microdata fills in when JSON-LD lacks a list."""
    by_id = {item["@id"]: item for item, _ in items if isinstance(item.get("@id"), str) and len(item) > 2}
    recipes = [item for item, _ in sorted(items, key=lambda pair: pair[1]) if _is_recipe(item)]
    stated = _fullest([_properties(recipe, by_id) for recipe in recipes[:_MOST_RECIPES]])
    if not all(name in stated for name in _LISTS):
        scopes = tree.css('[itemtype*="/recipe" i]')[:_MOST_RECIPES]
        stated = _fullest([_properties(_microdata(scope), {}) for scope in scopes]) | stated
    return stated


def _is_recipe(item: Item) -> bool:
    types = item.get("@type") or item.get("type")
    return any(local_name(str(name)) == "recipe" for name in (types if isinstance(types, list) else [types]))


def _fullest(recipes: list[dict[str, list[str]]]) -> dict[str, list[str]]:
    return max(recipes, key=lambda recipe: sum(name in recipe for name in _LISTS), default={})


def _properties(recipe: Item, by_id: Mapping[str, Item]) -> dict[str, list[str]]:
    stated: dict[str, list[str]] = {}
    for key, value in islice(recipe.items(), _MOST_PROPERTIES):
        name = _SYNONYMS.get(name := local_name(key), name)
        if name in _GROUPS:
            group = value[0] if isinstance(value, list) and value else value
            for part, text in group.items() if isinstance(group, dict) else ():
                if not part.startswith("@"):
                    stated[f"{name}.{part.lower()}"] = _plain(_texts(text, {}, _VALUE_KEYS), is_list=False)
        elif name not in _IGNORED and not name.startswith("@"):
            keys = ("url", "contentUrl", "@value") if name == "image" else _VALUE_KEYS
            stated[name] = stated.get(name) or _plain(_texts(value, dict(by_id), keys), is_list=name in _LISTS)
            if name == "recipeinstructions":
                stated["headings"] = _plain(_headings(value), is_list=False)
                stated["labels"] = list(filter(is_label, stated["headings"]))
    return {name: texts for name, texts in stated.items() if texts}


def _texts(value: Any, by_id: dict[str, Item], keys: tuple[str, ...], depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth < _DEEPEST:
        for child in value[:_MOST_VALUES]:
            yield from _texts(child, by_id, keys, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST:
        if not any(map(value.get, keys)):
            # A reference is followed once, so that references cannot multiply.
            value, by_id = by_id.pop(str(value.get("@id")), value), {}
        yield from _texts(next(filter(None, map(value.get, keys)), None), by_id, keys, depth + 1)


def _headings(value: Any, depth: int = 0) -> Iterator[str]:
    for step in value[:_MOST_VALUES] if isinstance(value, list) else [value]:
        if isinstance(step, dict) and depth < _DEEPEST:
            if (step.get("text") or step.get("itemListElement")) and step.get("name") != step.get("text"):
                yield from _texts(step.get("name"), {}, ())
            yield from _headings(step.get("itemListElement"), depth + 1)


def _plain(texts: Iterator[str], *, is_list: bool) -> list[str]:
    """Remove tags and entities, which sites often escape twice. In a list, a line break starts a new item."""
    plain: list[str] = []
    for raw in islice(texts, 2 * _MOST_VALUES):
        text = decode_entities(decode_entities(raw[:_LONGEST_VALUE]))
        if "<" in text:
            text = _TAG.sub("", _BREAK.sub("\n", text))
        for part in text.replace("\r", "\n").split("\n") if is_list else [text]:
            if words := part.split():
                plain.append(" ".join(words))
    return plain[:_MOST_VALUES]


def _microdata(scope: LexborNode, depth: int = 0) -> Item:
    """Turn a microdata item into the object that JSON-LD would have for it."""
    item: Item = {}
    waiting = [(node, 0) for node in scope.iter()][::-1]
    while waiting:
        node, nesting = waiting.pop()
        attributes = node.attributes if node.is_element_node else {}
        is_item = "itemscope" in attributes or "itemtype" in attributes
        names = (attributes.get("itemprop") or "").split()[:3]
        if names and depth < _DEEPEST and _IGNORED.isdisjoint(names):
            value = (is_item and _microdata(node, depth + 1)) or _microdata_text(node, attributes, names)
            for name in names:
                item.setdefault(name, []).append(value)
        # A list's text has all that is inside it, and reading nested properties again and again would be slow.
        is_list = any(_SYNONYMS.get(name.lower(), name.lower()) in _LISTS for name in names)
        if not (is_item or is_list) and nesting < _DEEPEST and sum(map(len, item.values())) < _MOST_VALUES:
            waiting += [(child, nesting + bool(names)) for child in node.iter()][::-1]
    return item


def _microdata_text(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str:
    keys = ("content", "datetime", "src", "href") if node.tag != "a" or "image" in names else ("content",)
    if value := next(filter(None, map(attributes.get, keys)), None):
        return value
    return (" " if "ngredient" in names[0] and node.tag in ("li", "tr") else "\n").join(
        line.text for line in visible_text(node)[0]
    )
