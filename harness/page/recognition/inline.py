"""Recipes marked in the HTML itself: microdata, RDFa and hRecipe."""

import re
from dataclasses import dataclass
from itertools import islice

from harness.page.json_ld import local_name
from harness.page.recognition.item import FIELD_OF_PROPERTY, MarkedRecipe, Markup
from harness.page.source import TAG_REST, attributes, decode_entities

_TAG = re.compile(rf"<(/?)([a-zA-Z][^\s/>]*+)({TAG_REST})")
# Patterns that begin with a literal are searched for many times faster than a choice of them.
_ITEM_TYPES = [
    re.compile(rf"""{attribute}\s*+=\s*+("[^"<>]{{0,300}}+|'[^'<>]{{0,300}}+|[^\s<>]{{0,300}}+)""")
    for attribute in ("itemtype", "itemType", "typeof")
]
_HRECIPE_CLASSES = frozenset({"hrecipe", "h-recipe"})
_MARKED = re.compile(r"item(?:prop|scope|type)|typeof|property|h-?recipe", re.I)
_VOID_TAGS = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"})
_VALUE_ATTRIBUTES = ("content", "datetime", "src", "data-src", "resource")
_MOST_TAGS = 100_000
_MOST_VALUES = 3000
_LONGEST_CONTENT = 5000


@dataclass(slots=True)
class _Scope:
    """An item, which owns the properties below it."""

    recipe: MarkedRecipe | None = None
    is_listed: bool = False
    uses_classes: bool = False


@dataclass(slots=True)
class _Element:
    name: str
    scope: _Scope
    # The item and the fields that this element's content is a value of.
    owner: _Scope
    fields: list[str]
    content_start: int


def read_inline(body: str, markup: Markup) -> None:
    """Add the items that a page's tags mark to its markup."""
    types = {
        local_name(name)
        for pattern in _ITEM_TYPES
        for match in islice(pattern.finditer(body), _MOST_TAGS)
        for name in match[1].lstrip("\"'").split()
    }
    markup.types |= types - {"recipe"}
    if "recipe" in types or any(name in body for name in ("hrecipe", "hRecipe", '"h-recipe', " h-recipe")):
        _Reader(body, markup).read()


class _Reader:
    def __init__(self, body: str, markup: Markup) -> None:
        self._body = body
        self._markup = markup
        self._open = [_Element("", _Scope(), _Scope(), [], 0)]
        self._open_counts: dict[str, int] = {}
        self._values_left = _MOST_VALUES

    def read(self) -> None:
        for tag in islice(_TAG.finditer(self._body), _MOST_TAGS):
            name = tag[2].lower()
            if not tag[1]:
                self._start(name, tag[3], tag.end())
            elif self._open_counts.get(name):
                while self._end(tag.start()) != name:
                    pass
        while len(self._open) > 1:
            self._end(len(self._body))

    def _start(self, name: str, rest: str, position: int) -> None:
        owner = scope = self._open[-1].scope
        fields: list[str] = []
        if rest != ">" and (owner.uses_classes or _MARKED.search(rest)):
            values = attributes(rest)
            properties = _properties(values, owner)
            scope = self._new_scope(values, properties, owner) or owner
            fields = [FIELD_OF_PROPERTY[key] for key in properties if key in FIELD_OF_PROPERTY]
            value = next(filter(None, map(values.get, _VALUE_ATTRIBUTES)), "")
            if not value and name == "link":
                value = values.get("href", "")
            if value:
                self._record(owner, fields, value)
                fields = []
        if name not in _VOID_TAGS:
            self._open.append(_Element(name, scope, owner, fields, position))
            self._open_counts[name] = self._open_counts.get(name, 0) + 1

    def _end(self, position: int) -> str:
        element = self._open.pop()
        self._open_counts[element.name] -= 1
        if element.fields and element.owner.recipe and self._values_left:
            self._values_left -= 1
            content = self._body[element.content_start : min(position, element.content_start + _LONGEST_CONTENT)]
            self._record(element.owner, element.fields, _text_of(content, element.fields))
        return element.name

    def _new_scope(self, values: dict[str, str], properties: set[str], parent: _Scope) -> _Scope | None:
        types = {local_name(name) for name in (values.get("itemtype") or values.get("typeof", "")).split()}
        is_hrecipe = not _HRECIPE_CLASSES.isdisjoint(values.get("class", "").lower().split())
        if not (types or is_hrecipe or "itemscope" in values):
            return None
        is_listed = parent.is_listed or "itemlistelement" in properties
        if "recipe" not in types and not is_hrecipe:
            return _Scope(is_listed=is_listed)
        if parent.recipe and "recipe" not in types:  # Two syntaxes around one recipe.
            return _Scope(parent.recipe, is_listed, uses_classes=True)
        recipe = MarkedRecipe(is_listed)
        self._markup.recipes.append(recipe)
        return _Scope(recipe, is_listed, uses_classes=is_hrecipe)

    def _record(self, owner: _Scope, fields: list[str], value: str) -> None:
        if owner.recipe:
            for field_name in fields:
                owner.recipe.add(field_name, value)


def _properties(values: dict[str, str], owner: _Scope) -> set[str]:
    names = (values.get("itemprop") or values.get("property", "")).split()
    properties = {local_name(name) for name in names if not name.startswith("og:")}
    if owner.uses_classes:
        classes = values.get("class", "").lower().split()
        properties.update(
            name.split("-", 1)[1] if name.startswith(("p-", "e-", "u-", "dt-")) else name for name in classes
        )
    return properties


def _text_of(content: str, fields: list[str]) -> str:
    text = " ".join(decode_entities(_TAG.sub(" ", content)).split())
    if text or "title" in fields:
        return text
    # A nested item, such as a HowToStep, may keep all of its values in attributes.
    nested = (attributes(tag[3]) for tag in _TAG.finditer(content))
    return next((values[key] for values in nested for key in ("content", "title") if values.get(key)), "")
