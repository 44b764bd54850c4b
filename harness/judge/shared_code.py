"""Find the smallest call of the library's shared code that shows a fault, such as `get_yields("2 loaves")`.

Most scrapers leave a field to code that all of them share, which reads the markup. If the markup is right and the
value is wrong, a fix in that code mends many hosts at once. The call is only written down here, and never run.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from harness.judge.fields import field_named
from harness.records.checks import MARKUP, Call, EvidenceRow, FieldCheck
from harness.records.stated import Stated
from harness.text.amounts import yields_in
from harness.text.durations import marked_duration
from harness.text.roles import is_label
from harness.text.words import letters_in, name_words

Items = Sequence[dict[str, Any]]
# Recipe plugins, by how their classes begin. Each writes the same markup on all of its sites.
_PLUGINS = {
    "wprm-": "WP Recipe Maker",
    "tasty-recipes": "Tasty Recipes",
    "mv-create": "Create",
    "wpzoom-": "Recipe Card Blocks",
    "wp-block-wpzoom": "Recipe Card Blocks",
    "easyrecipe": "EasyRecipe",
    "zlrecipe": "Zip Recipes",
    "zrdn-": "Zip Recipes",
    "wpurp-": "WP Ultimate Recipe",
    "dr-": "WP Delicious",
    "cooked-": "Cooked",
}
_TIME_PROPERTIES = {"total_time": "totalTime", "prep_time": "prepTime", "cook_time": "cookTime"}
# The call is published, so it holds only a little of the page.
_LONGEST_CALL = 700
_MOST_PEOPLE = 3


def plugin_of(classes: str) -> str:
    """Name the recipe plugin that `classes` are of, if any."""
    return next((plugin for start, plugin in _PLUGINS.items() if classes.startswith(start)), "")


def shared_call(field: str, check: FieldCheck, value: Any, page: Stated, json_ld: Callable[[], Items]) -> Call | None:
    """Give the call that would explain a fault, if the scraper left the field to the library."""
    if check.as_markup:
        calls = _plugin_calls(field, check, value, page)
    elif field == "yields":
        calls = _yields_calls(value, page, json_ld)
    elif field in _TIME_PROPERTIES:
        calls = _time_calls(field, value, page, json_ld)
    elif field == "author" and check.where == MARKUP:
        calls = _author_calls(str(check.stated), value, json_ld())
    elif field == "instructions" and value and page.reading.markup.get("headings"):
        calls = _step_calls(check, json_ld())
    else:
        return None
    return next((call for call in calls if len(call.code) <= _LONGEST_CALL), None)


def _is_right(field: str, value: Any, page: Stated) -> bool:
    statements = [each for each in page.values.get(field, ()) if each.weight != "overruled"]
    return field_named(field).compare(value, statements, page).check == "agrees"


def _literal(value: Any) -> str:
    """Write a value as Python, with the quotes that black likes."""
    return json.dumps(value, ensure_ascii=False) if '"' not in str(value) and str(value).isprintable() else repr(value)


def _yields_calls(value: Any, page: Stated, json_ld: Callable[[], Items]) -> Iterator[Call]:
    """Yield a call of `get_yields` for each text of the markup from which the right yield can be read."""
    if not value:
        return
    # Without markup, a scraper's own method may hand the words of the page to the same function.
    shown = [str(each.value) for each in page.values.get("yields", ())[:1]]
    texts = page.reading.markup.get("recipeyield", shown)
    with_words = [text for text in texts if letters_in(text)]
    # Of a list the library takes one text, and only a unit in the value tells which.
    is_text_known = len(texts) == 1 or (len(with_words) == 1 and "serving" not in str(value))
    for text in with_words:
        right = _as_yield(text)
        if not right or right == value or not _is_right("yields", right, page):
            continue
        if first_recipe(json_ld()).get("recipeYield", texts) in (text, texts):
            argument = _literal(text if is_text_known else texts)
            yield Call("_utils.py:get_yields", f"get_yields({argument})", right, value)


def _as_yield(text: str) -> str:
    """Write the first yield in a text as the library should, such as "4 servings". Give a blank if there is none."""
    amounts = yields_in(text)
    if not amounts:
        return ""
    amount = amounts[0]
    unit = amount.word
    if amount.unit in ("", "servings"):
        unit = "serving" if amount.most == 1 else "servings"
    return f"{round(amount.most, 2):g} {unit}"


def _time_calls(field: str, value: Any, page: Stated, json_ld: Callable[[], Items]) -> Iterator[Call]:
    """Yield the call that should give a time, if the markup has the right one."""
    name = _TIME_PROPERTIES[field]
    texts = page.reading.markup.get(name.lower())
    if not texts:
        return
    text = texts[0]
    duration = marked_duration(text)
    if not duration or not duration.most:
        return
    right = round(duration.most)
    if not _is_right(field, right, page):
        return
    recipe = first_recipe(json_ld()) or {name: text}
    times = {key: recipe[key] for key in _TIME_PROPERTIES.values() if key in recipe}
    # Where it cannot read the total, the library adds up the parts.
    if recipe.get(name) == text and (field != "total_time" or len(times) == 1 or not value):
        yield Call("_utils.py:get_minutes", f"get_minutes({_literal(text)})", right, value)
    elif name in recipe:
        yield _schema_call(field, right, times, gives=value)


def _schema_call(field: str, right: Any, recipe: dict[str, Any], others: Items = (), gives: Any = None) -> Call:
    """Write a call of `SchemaOrg` on a page that has only the properties in `recipe`, and the items in `others`."""
    recipe = {"@type": "Recipe", **recipe}
    markup = {"@context": "https://schema.org", **({"@graph": [recipe, *others]} if others else recipe)}
    text = json.dumps(markup, ensure_ascii=False).replace("</", "<\\/")
    html = f'<script type="application/ld+json">{text}</script>'
    return Call(f"_schemaorg.py:{field}", f"SchemaOrg({html!r}).{field}()", right, gives)


def first_recipe(items: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Give the first JSON-LD item with "Recipe" in its `@type`, or an empty one."""
    return next((item for item in items if "Recipe" in str(item.get("@type"))), {})


def _author_calls(name: str, value: Any, items: Items) -> Iterator[Call]:
    """Yield calls on markup that names the right author: the recipe's own property, and then the page's people too."""

    def bare(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: item[key] for key in ("@type", "@id", "name") if key in item}
        return list(map(bare, item[:_MOST_PEOPLE])) if isinstance(item, list) else item

    if recipe := first_recipe(items):
        own = {"author": bare(recipe["author"])} if recipe.get("author") else {}
        people = [bare(item) for item in items if "Person" in str(item.get("@type"))][:_MOST_PEOPLE]
        for others in ([], people):
            if name in json.dumps([own, others], ensure_ascii=False):
                yield _schema_call("author", name, own, others, value)


def _steps_in(value: Any) -> Iterator[dict[str, Any]]:
    """Yield the steps of JSON-LD instructions, those within sections too."""
    for step in value if isinstance(value, list) else [value]:
        if isinstance(step, dict):
            yield from [step] if "text" in step else _steps_in(step.get("itemListElement"))


def _step_calls(check: FieldCheck, items: Items) -> Iterator[Call]:
    """Find the shortest step whose name the library gives as a step of its own."""
    added = {EvidenceRow(*row).scraper for row in check.rows if not EvidenceRow(*row).page}
    steps = _steps_in(first_recipe(items).get("recipeInstructions"))
    for step in sorted(steps, key=lambda step: len(str(step["text"]))):
        name, text = str(step.get("name")).strip(), " ".join(str(step["text"]).split())
        if name in added and is_label(name) and not re.search("[<&]", text):
            only = {"@type": "HowToStep", "name": name, "text": text}
            yield _schema_call("instructions", text, {"recipeInstructions": [only]}, gives=f"{name}\n{text}")


def _as_shown(row: EvidenceRow) -> str:
    """Give the scraper's line without what the page does not show. No function could add what the markup lacks.

    >>> _as_shown(EvidenceRow("▢ 1 leek, (or onion) sliced", "1 leek ((or onion) sliced)"))
    '1 leek (or onion) sliced'
    """
    blocks = SequenceMatcher(None, row.page, row.scraper, autojunk=False).get_matching_blocks()
    kept = {at for start, _, size in blocks for at in range(start, start + size)}
    text = "".join(character for at, character in enumerate(row.page) if at in kept or character == " ")
    return re.sub(r" (?=[,)])|(?<=\() ", "", " ".join(text.split()))


def _plugin_calls(field: str, check: FieldCheck, value: Any, page: Stated) -> Iterator[Call]:
    """Yield calls for the untidy ingredients that a recipe plugin writes: headings among them, and stray signs.

    Only what the plugin does to any recipe counts, since a cook's own slip is in the markup too.
    """
    plugins = (plugin_of(element.classes) for element in page.reading.elements)
    if field != "ingredients" or not isinstance(value, list):
        return
    plugin = next(filter(None, plugins), "")
    if not plugin:
        return
    for row in sorted(map(EvidenceRow._make, check.rows), key=lambda row: len(row.scraper)):
        shown = _as_shown(row)
        if check.kind == "headings as ingredients" and not row.page and row.scraper in value[:-1]:
            lines = value[value.index(row.scraper) :][:2]
            yield _schema_call(field, lines[1:], {"recipeIngredient": lines}, gives=lines)._replace(plugin=plugin)
        elif check.is_minor and shown != row.scraper and name_words(shown) == name_words(row.scraper):
            code = f"normalize_string({_literal(row.scraper)})"
            yield Call("_utils.py:normalize_string", code, shown, row.scraper, plugin)
