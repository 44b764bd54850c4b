"""Proposes code that reads the Recipe markup: as the library does, or in a shape that the library misreads."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.fix.examples import Example
from harness.fix.fields.values import with_own_unit
from harness.fix.placing import MARKUP_GIVES, NEVER_RAISE, FieldCode
from harness.judge.shared_code import first_recipe
from harness.page.json_ld import json_ld_items

_PROPERTIES = {
    "author": "author",
    "yields": "recipeYield",
    "ingredients": "recipeIngredient",
    "instructions": "recipeInstructions",
}
_READ_BY_THE_SCHEMA = (
    *(*MARKUP_GIVES, "image", "category", "cooking_method", "cuisine", "description"),
    *("dietary_restrictions", "keywords", "nutrients", "ratings", "ratings_count"),
)
BELONGS_IN_SHARED_CODE = "the library misreads such markup on any site, so the repair belongs in its shared code"
# Code that lists the items of a page's JSON-LD graph for which the condition in `{}` holds.
_PEOPLE = (
    "people = [item for script in self.soup.select(\"script[type='application/ld+json']\") "
    'if \'"@graph"\' in script.text for item in json.loads(script.text)["@graph"] if {}]'
)


def default_code(field: str) -> FieldCode:
    """Give the code that does what the library does for a scraper without that method."""
    if field in _READ_BY_THE_SCHEMA:
        value = f"self.schema.{field}()"
        condition = MARKUP_GIVES.get(field, "self.schema.data")
        return FieldCode("read the markup", value, condition, or_blank=value if field in NEVER_RAISE else "")
    return FieldCode("use the library's default", f"super().{field}()", or_blank=f"super().{field}()")


def code_for_markup(examples: Sequence[Example]) -> list[FieldCode]:
    """Propose code that suits the shape of the markup on the faulty pages. It can only make a draft."""
    found = (code for example in examples if example.is_faulty for code in _code_for_shape(example))
    return list(dict.fromkeys(code._replace(doubt=BELONGS_IN_SHARED_CODE) for code in found))


def _marked_value(example: Example) -> Any:
    """Give the field's raw value in the page's JSON-LD recipe."""
    return first_recipe(item for item, _ in json_ld_items(example.tree)).get(_PROPERTIES.get(example.field, ""))


def _has_person(example: Example) -> bool:
    """Tell whether the page's JSON-LD has a Person with the stated author's name."""
    items = (item for item, _ in json_ld_items(example.tree))
    return any("Person" in str(item.get("@type")) and item.get("name") == example.evidence.stated for item in items)


def _code_for_shape(example: Example) -> Iterator[FieldCode]:
    """Yield code for the field's markup on one page, if that has a shape which the library is known to misread."""

    def from_property(summary: str, condition: str, value: str, *steps: str) -> FieldCode:
        lookup = f'marked = self.schema.data.get("{_PROPERTIES[example.field]}")'
        return FieldCode(summary, value, condition, lookup, steps)

    person = 'normalize_string(people[0]["name"]) if people else None'
    match example.field, _marked_value(example):
        case "author", {"@id": _} as reference if "name" not in reference:
            is_reference = 'isinstance(marked, dict) and "@id" in marked and "name" not in marked'
            people = _PEOPLE.format('item.get("@id") == marked["@id"]')
            yield from_property("look up the person whom the markup refers to", is_reference, person, people)
        case "author", [str(), *_]:
            are_names = "isinstance(marked, list) and all(isinstance(name, str) for name in marked)"
            yield from_property("join the markup's list of names", are_names, '", ".join(marked)')
        case "author", _ if _has_person(example):
            people = _PEOPLE.format('"Person" in item.get("@type", "")')
            yield FieldCode("take the person in the page's markup", person, "not self.schema.author()", steps=(people,))
        case "yields", str() | [*_, str()]:
            yield with_own_unit(from_property("keep the markup's unit", "marked", ""), "str(marked)")
        case "total_time", _ if {"preptime", "cooktime"} <= example.reading.markup.keys():
            total = "(self.schema.prep_time() or 0) + (self.schema.cook_time() or 0)"
            has_both = 'self.schema.data.keys() >= {"prepTime", "cookTime"}'
            yield FieldCode("add up the markup's preparation and cooking times", total, has_both)
        case "ingredients", str(text) if "\n" in text:
            rows = "[normalize_string(line) for line in marked.splitlines() if line.strip()]"
            yield from_property("split the markup's text into lines", "isinstance(marked, str)", rows)
        case "instructions", [*steps] if all(isinstance(step, dict) and "text" in step for step in steps):
            have_texts = 'marked and all(isinstance(step, dict) and "text" in step for step in marked)'
            texts = '"\\n".join(normalize_string(step["text"]) for step in marked)'
            if any(step.get("name") or step.get("@type") != "HowToStep" for step in steps):
                yield from_property("take only the text of the markup's steps", have_texts, texts)
