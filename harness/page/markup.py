"""The Recipe items of a page, whether they are marked in JSON-LD, microdata, RDFa or hRecipe.

The last three are *inline* syntaxes, which mark elements of the HTML. Their items are first turned into the objects
that JSON-LD would have. Then one reader flattens each object into lists of plain texts, by property.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.page.json_ld import MarkupItem, local_name, types_of
from harness.page.lines import visible_text
from harness.page.tree import decode_entities
from harness.records.stated import PROPERTY_OF
from harness.text.roles import is_label

Attributes = Mapping[str, str | None]
_INGREDIENTS = PROPERTY_OF["ingredients"]
_STEPS = PROPERTY_OF["instructions"]
_LISTS = (_INGREDIENTS, _STEPS)
# The older names of schema.org and data-vocabulary.org.
_SYNONYMS = {
    **dict.fromkeys(("ingredients", "recipeingredients", "ingredient"), _INGREDIENTS),
    **dict.fromkeys(("instructions", "recipeinstruction", "instruction"), _STEPS),
    "yield": "recipeyield",
}
# The classes of hRecipe, and the same with the prefixes of its successor, h-recipe.
_HRECIPE_ROOTS = ".hrecipe, .hRecipe, .h-recipe"
_PROPERTY_OF_CLASS = {
    **{name: name for name in ("ingredient", "instructions", "instruction", "yield", "author", "preptime", "cooktime")},
    "fn": "name",
    "duration": "totaltime",
    "photo": "image",
}
_PROPERTY_OF_CLASS |= {
    f"{prefix}-{old}": new for old, new in _PROPERTY_OF_CLASS.items() for prefix in ("p", "e", "u", "dt")
}
_PROPERTY_OF_CLASS["p-name"] = "name"
# Microformats that may stand inside an hRecipe, and have a name, an author or a photo of their own.
_NESTED_CLASSES = ("hreview", "hReview", "h-review", "hreview-aggregate", "h-review-aggregate", "h-cite")
_IGNORED = frozenset({"review", "comment", "video", "haspart", "ispartof", "mainentityofpage"})
# Properties whose own properties are kept, under names such as "nutrition.calories".
_GROUPS = frozenset({"nutrition", "aggregaterating"})
_NODE = "@node"  # the element of an item that is marked in the HTML
# Where an object has its text. The first of these that it has is taken.
_VALUE_KEYS = (
    "@value",
    "@list",
    "itemListElement",
    "text",
    "name",
    "url",
    "contentUrl",
    "item",
    "value",
    "description",
)
_IMAGE_KEYS = ("@value", "@list", "url", "contentUrl")
# The codes of UN/CEFACT for the units of a kitchen. The last three count pieces, and need no word.
_UNIT_OF_CODE = {
    "MGM": "mg", "GRM": "g", "KGM": "kg", "ONZ": "oz", "LBR": "lb",
    "MLT": "ml", "CLT": "cl", "DLT": "dl", "LTR": "l", "G25": "tsp", "G24": "tbsp", "G21": "cup",
    "OZA": "fl oz", "OZI": "fl oz", "PT": "pint", "PTI": "pint", "PTL": "pint", "QT": "quart", "QTI": "quart",
    "QTL": "quart", "GLL": "gallon", "GLI": "gallon", "CMT": "cm", "INH": "inch", "DZN": "dozen",
    "SEC": "seconds", "MIN": "minutes", "HUR": "hours", "DAY": "days", "E14": "kcal", "KJO": "kJ",
    "C62": "", "H87": "", "EA": "",
}  # fmt: skip
_AMOUNT_KEYS = ("value", "minValue", "maxValue")
_PLACEHOLDERS = frozenset({"null", "none", "undefined"})
_BREAK = re.compile(r"<(?:br|/p|/li|/div|/h\d)\b[^<>]{0,200}>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,2000}>")
# Limits on the work for one page.
_DEEPEST = 6
_MOST_VALUES = 500
_MOST_PROPERTIES = 100
_MOST_NAMES_OF_ELEMENT = 3
_MOST_RECIPES = 30
_MOST_NODES = 5000
_LONGEST_VALUE = 50_000


class Recipe(NamedTuple):
    """One Recipe item: a whole recipe, a stub, or a card that points to another page."""

    properties: dict[str, list[str]]  # see `PageReading.markup`
    is_listed: bool  # the markup places it in a list, or among related pages

    @property
    def name(self) -> str:
        """Its name, or a blank."""
        return next(iter(self.properties.get("name") or self.properties.get("headline") or ()), "")

    @property
    def ingredients(self) -> list[str]:
        """The texts of its ingredients."""
        return self._filled(_INGREDIENTS)

    @property
    def fullness(self) -> int:
        """How complete it is, for ranking: 0 without ingredients, 1 with them, and 2 with steps too."""
        if not self.ingredients:
            return 0
        return 2 if self._filled(_STEPS) else 1

    @property
    def is_whole(self) -> bool:
        """Whether it has both ingredients and steps."""
        return self.fullness == 2

    def _filled(self, name: str) -> list[str]:
        """Give the texts of a property, without placeholders such as "null"."""
        return [text for text in self.properties.get(name, ()) if text.lower() not in _PLACEHOLDERS]


class _Syntax(NamedTuple):
    """A way to mark items in the HTML itself."""

    recipes: str  # a selector for its recipes
    nodes: str  # and one for its items and properties
    types: Callable[[Attributes], str | None]  # of the item that an element opens, if it opens one
    names: Callable[[Attributes], list[str]]  # of the properties whose value an element is


def _words(attributes: Attributes, name: str) -> list[str]:
    return (attributes.get(name) or "").split()


def _microformat_type(attributes: Attributes) -> str | None:
    """Tell by its classes whether an element opens a recipe, a nested review, or no item."""
    classes = set(_words(attributes, "class"))
    if not classes.isdisjoint(("hrecipe", "hRecipe", "h-recipe")):
        return "Recipe"
    return None if classes.isdisjoint(_NESTED_CLASSES) else "Review"


_SYNTAXES = (
    _Syntax(
        '[itemtype*="recipe" i]',
        "[itemprop], [itemscope], [itemtype]",
        lambda found: found.get("itemtype") or ("" if "itemscope" in found else None),
        lambda found: _words(found, "itemprop"),
    ),
    _Syntax(
        '[typeof*="recipe" i]',
        "[property], [typeof]",
        lambda found: found.get("typeof"),
        lambda found: [name.rpartition(":")[2] for name in _words(found, "property") if not name.startswith("og:")],
    ),
    _Syntax(
        _HRECIPE_ROOTS,
        _HRECIPE_ROOTS + "".join(f", .{name}" for name in (*_PROPERTY_OF_CLASS, *_NESTED_CLASSES)),
        _microformat_type,
        lambda found: [_PROPERTY_OF_CLASS[name] for name in _words(found, "class") if name in _PROPERTY_OF_CLASS],
    ),
)


def recipes_in(tree: LexborHTMLParser | None, items: list[tuple[MarkupItem, bool]]) -> list[Recipe]:
    """Read a page's recipes. `items` are its JSON-LD objects.

    Given a tree, the other syntaxes are read until a whole recipe is found.
    """
    by_id = {item["@id"]: item for item, _ in items if isinstance(item.get("@id"), str) and len(item) > 2}
    recipes = _recipes(items, by_id)
    for syntax in _SYNTAXES:
        has_whole = any(recipe.is_whole and not recipe.is_listed for recipe in recipes)
        if tree and not has_whole and tree.css_first(syntax.recipes):
            recipes += _recipes(_inline_items(tree, syntax), {})
    return recipes


def _recipes(items: list[tuple[MarkupItem, bool]], by_id: Mapping[str, MarkupItem]) -> list[Recipe]:
    """Read the Recipe items among some objects. Those that are in no list and have ingredients come first."""
    found = [(item, is_listed) for item, is_listed in items if "recipe" in types_of(item)]

    def rank(pair: tuple[MarkupItem, bool]) -> tuple[bool, bool]:
        item, is_listed = pair
        return is_listed, _INGREDIENTS not in map(_property_name, item)

    found.sort(key=rank)
    return [Recipe(_properties(item, by_id), is_listed) for item, is_listed in found[:_MOST_RECIPES]]


def _property_name(key: str) -> str:
    name = local_name(key)
    return _SYNONYMS.get(name, name)


def _properties(recipe: MarkupItem, by_id: Mapping[str, MarkupItem]) -> dict[str, list[str]]:
    """Flatten a Recipe object into plain texts by property; see `PageReading.markup`."""
    stated: dict[str, list[str]] = {}
    for key, value in islice(recipe.items(), _MOST_PROPERTIES):
        name = _property_name(key)
        if name in _GROUPS:
            for part, text in _group_in(value, by_id).items():
                if not part.startswith("@"):
                    stated[f"{name}.{part.lower()}"] = _plain(_texts(text, {}, name), is_list=False)
        elif name not in _IGNORED and not name.startswith("@") and not stated.get(name):
            stated[name] = _plain(_texts(value, dict(by_id), name), is_list=name in _LISTS)
            if name == _STEPS:
                stated["headings"] = _plain(_headings(value), is_list=False)
                stated["labels"] = list(filter(is_label, stated["headings"]))
    return {name: texts for name, texts in stated.items() if texts}


def _group_in(value: Any, by_id: Mapping[str, MarkupItem]) -> MarkupItem:
    """Give the object that a property such as `nutrition` holds, merged with the one that its `@id` refers to."""
    group = value[0] if isinstance(value, list) and value else value
    if not isinstance(group, dict):
        return {}
    return by_id.get(str(group.get("@id")), {}) | group


def _texts(value: Any, by_id: dict[str, MarkupItem], name: str, depth: int = 0) -> Iterator[str]:
    """Yield the texts in the value of the property `name`, be it a text, an element, a list or an object."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, LexborNode):
        yield _text_of_node(value, name)
    elif isinstance(value, list) and depth < _DEEPEST:
        for child in value[:_MOST_VALUES]:
            yield from _texts(child, by_id, name, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST:
        keys = (*(_IMAGE_KEYS if name == "image" else _VALUE_KEYS), _NODE)
        if not any(value.get(key) for key in keys if key != "url" or name == "image"):
            # A reference is followed once, so that references cannot multiply. It may have an address beside its id.
            value = value | by_id.pop(str(value.get("@id")), {})
            by_id = {}
        is_ingredient = name == _INGREDIENTS and not value.get("itemListElement")
        if is_ingredient and _NODE in value:
            yield _text_of_node(value[_NODE], name)
        elif is_ingredient and value.get("name"):  # A PropertyValue has its amount apart.
            yield " ".join([_quantity(value, depth), *_texts(value["name"], {}, "", depth + 1)])
        elif any(map(value.get, _AMOUNT_KEYS)):
            yield _quantity(value, depth)
        else:
            yield from _texts(next(filter(None, map(value.get, keys)), None), by_id, name, depth + 1)


def _quantity(item: MarkupItem, depth: int) -> str:
    """Write the amount or the range of a QuantitativeValue or a PropertyValue, with its unit: "2-3 tbsp"."""

    def text_of(key: str) -> str:
        return " ".join(_texts(item.get(key), {}, "", depth + 1))

    amount = text_of("value") or "-".join(filter(None, [text_of("minValue"), text_of("maxValue")]))
    unit = text_of("unitText") or _UNIT_OF_CODE.get(local_name(text_of("unitCode")).upper(), "")
    return f"{amount} {unit}" if amount else unit


def _text_of_node(node: LexborNode, name: str) -> str:
    """Give the value that an element has for the property `name`: an attribute such as `content`, or else its text."""
    keys: tuple[str, ...]
    if node.tag in ("data", "meter"):
        keys = ("content", "value")
    elif node.tag == "a" and name != "image":
        keys = ("content",)
    else:
        keys = ("content", "datetime", "src", "href")
    if value := next(filter(None, map(node.attributes.get, keys)), None):
        return value
    if name.endswith("time") and (inner := node.css_first(".value-title[title]")):
        return inner.attributes["title"] or ""
    is_one_line = name == _INGREDIENTS and node.tag in ("li", "tr")
    return (" " if is_one_line else "\n").join(line.text for line in visible_text(node).lines)


def _headings(value: Any, depth: int = 0) -> Iterator[str]:
    """Yield the names of the steps and of their sections, in the value of `recipeInstructions`."""
    for step in value[:_MOST_VALUES] if isinstance(value, list) else [value]:
        if isinstance(step, dict) and depth < _DEEPEST:
            if (step.get("text") or step.get("itemListElement")) and step.get("name") != step.get("text"):
                yield from _texts(step.get("name"), {}, "")
            yield from _headings(step.get("itemListElement") or step.get("@list"), depth + 1)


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


class _Scope(NamedTuple):
    """The item that the elements inside a marked element belong to."""

    item: MarkupItem  # the item to which their properties belong
    is_listed: bool = False
    nesting: int = 0  # how many properties are around them; it is limited, as each repeats the text inside it


def _inline_items(tree: LexborHTMLParser, syntax: _Syntax) -> list[tuple[MarkupItem, bool]]:
    """Turn the items of one syntax into the objects that JSON-LD would have, with elements in the place of texts."""
    nodes = {node.mem_id: (node, node.attributes) for node in tree.css(syntax.nodes)[:_MOST_NODES]}
    items: dict[int, MarkupItem] = {
        key: {"@type": types.split(), _NODE: node}
        for key, (node, attributes) in nodes.items()
        if (types := syntax.types(attributes)) is not None
    }
    referred = {name: _Scope(items[key]) for key in items for name in _words(nodes[key][1], "itemref")}
    scopes: dict[int, _Scope] = {}
    found_items = []
    for key, (node, attributes) in nodes.items():
        outer = _scope_of(node, scopes, referred)
        names = syntax.names(attributes)[:_MOST_NAMES_OF_ELEMENT]
        if outer.nesting < _DEEPEST:
            for name in names:
                outer.item.setdefault(name.replace("@", ""), []).append(items.get(key, node))
        is_listed = outer.is_listed or "itemListElement" in names
        # A list's text has all that is inside it, and an author's name is not the recipe's.
        is_closed = any(_property_name(name) in (*_LISTS, "author") for name in names)
        owner = items.get(key, {} if is_closed else outer.item)
        nesting = outer.nesting + 1 if names else outer.nesting
        scopes[key] = _Scope(owner, is_listed, nesting)
        if key in items:
            found_items.append((items[key], is_listed))
    return found_items


def _scope_of(node: LexborNode | None, scopes: dict[int, _Scope], referred: Mapping[str, _Scope]) -> _Scope:
    """Find the scope that an element is in, and remember it in `scopes` for the elements passed on the way up.

    `referred` has the scopes that microdata's `itemref` gives to elements elsewhere, by their id.
    """
    passed = []
    scope = None
    while node and node.is_element_node:
        scope = scopes.get(node.mem_id)
        if scope is None and referred:
            scope = referred.get(node.id or "")
        if scope is not None:
            break
        passed.append(node.mem_id)
        node = node.parent
    if scope is None:
        scope = _Scope({})
    scopes.update(dict.fromkeys(passed, scope))
    return scope
