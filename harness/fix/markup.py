"""Methods that read the Recipe markup where the library's default does not."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from harness.fix.examples import Example
from harness.fix.source import Repair, method_of
from harness.page.json_ld import json_ld_items

PROPERTIES = {
    "title": "name",
    "author": "author",
    "image": "image",
    "total_time": "totalTime",
    "yields": "recipeYield",
    "ingredients": "recipeIngredient",
    "instructions": "recipeInstructions",
}
_STEP_NUMBER = r"(?:^|(?<=[.!)]))\s*\d+\.\s+"
_STEP_LABEL = re.compile(r"([^\W\d_]{3,12}) \d+([.:]?)")
_IN_THE_GRAPH = (
    "for script in self.soup.select(\"script[type='application/ld+json']\"):",
    "    if '\"@graph\"' in script.string:",
    '        for item in json.loads(script.string)["@graph"]:',
    "            if {}:",
    '                return normalize_string(item["name"])',
)


def markup_repairs(examples: Sequence[Example]) -> Iterator[Repair]:
    """Yield the repairs that suit the shape of the markup on the faulty pages."""
    field = examples[0].field
    faulty = (example for example in examples if example.is_faulty and field in PROPERTIES)
    for summary, body in dict(found for example in faulty for found in _bodies(example)).items():
        yield Repair(field, summary, method_of(field, body))


def _marked_value(example: Example) -> Any:
    recipes = (item for item, _ in json_ld_items(example.tree) if "Recipe" in str(item.get("@type")))
    return next(recipes, {}).get(PROPERTIES[example.field])


def _has_person(example: Example) -> bool:
    items = (item for item, _ in json_ld_items(example.tree))
    return any("Person" in str(item.get("@type")) and item.get("name") == example.evidence.stated for item in items)


def _for_shape(field: str, variable: str, condition: str, *lines: str) -> list[str]:
    """Write a body that reads a property of one shape, and leaves pages with any other to the library."""
    first = [f'{variable} = self.schema.data.get("{PROPERTIES[field]}")', f"if {condition}:"]
    return [*first, *(f"    {line}" for line in lines), f"return self.schema.{field}()"]


def _bodies(example: Example) -> Iterator[tuple[str, Sequence[str]]]:
    shaped = partial(_for_shape, example.field)
    match example.field, _marked_value(example):
        case "author", {"@id": _} as reference if "name" not in reference:
            person = (line.format('item.get("@id") == author["@id"]') for line in _IN_THE_GRAPH)
            is_reference = 'isinstance(author, dict) and "@id" in author and "name" not in author'
            yield "look up the person whom the markup refers to", shaped("author", is_reference, *person)
        case "author", [str(), *_]:
            are_names = "isinstance(names, list) and all(isinstance(name, str) for name in names)"
            yield "join the markup's list of names", shaped("names", are_names, 'return ", ".join(names)')
        case "author", _ if _has_person(example):
            person = (line.format('"Person" in item.get("@type", "")') for line in _IN_THE_GRAPH)
            first = ["if self.schema.author():", "    return self.schema.author()"]
            yield "take the person in the page's markup where the recipe names none", [*first, *person]
        case "yields", str():
            has_unit = "isinstance(amount, str) and not amount.isdigit()"
            yield "keep the markup's unit", shaped("amount", has_unit, "return normalize_string(amount)")
        case "yields", [*_, str()]:
            has_unit = "isinstance(amounts, list) and not str(amounts[-1]).isdigit()"
            yield "keep the markup's unit", shaped("amounts", has_unit, "return normalize_string(amounts[-1])")
        case "total_time", _ if {"preptime", "cooktime"} <= example.reading.markup.keys():
            total = "    return (self.schema.prep_time() or 0) + (self.schema.cook_time() or 0)"
            body = ['if self.schema.data.keys() >= {"prepTime", "cookTime"}:', total, "return self.schema.total_time()"]
            yield "add up the markup's preparation and cooking times", body
        case "ingredients", str(text) if "\n" in text:
            rows = "return [normalize_string(line) for line in text.splitlines() if line.strip()]"
            yield "split the markup's text into lines", shaped("text", "isinstance(text, str)", rows)
        case "instructions", steps:
            yield from _step_bodies(example, steps)


def _step_bodies(example: Example, steps: Any) -> Iterator[tuple[str, Sequence[str]]]:
    markup = example.reading.markup
    lines = markup.get("recipeinstructions", [])
    have_texts = isinstance(steps, list) and all(isinstance(step, dict) and "text" in step for step in steps)
    if have_texts and any(step.get("name") or step.get("@type") != "HowToStep" for step in steps):
        condition = 'steps and all(isinstance(s, dict) and "text" in s for s in steps)'
        texts = 'return "\\n".join(normalize_string(step["text"]) for step in steps)'
        yield "take only the text of the markup's steps", _for_shape("instructions", "steps", condition, texts)
    if label := next(filter(None, map(_STEP_LABEL.fullmatch, markup.get("headings", []) + lines)), None):
        # The pattern has letters and tardir's own signs only, so it is safe in a raw string.
        pattern = rf"{label[1]} \d+{re.escape(label[2])}"
        kept = f'return "\\n".join(step for step in steps if not re.fullmatch(r"{pattern}", step))'
        yield "leave out the labels of the markup's steps", ['steps = self.schema.instructions().split("\\n")', kept]
    if any(len(re.findall(_STEP_NUMBER, line)) > 1 for line in lines):
        split = f'steps = re.split(r"{_STEP_NUMBER}", self.schema.instructions())'
        yield (
            "split the markup's text at its step numbers",
            [split, 'return "\\n".join(step for step in steps if step)'],
        )
