"""Methods that read the Recipe markup where the library's default does not."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.fix.examples import Example
from harness.fix.source import Repair, method_of
from harness.page.markup import json_ld_items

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
_AUTHOR_BY_ID = (
    'author_id = self.schema.data["author"].get("@id")',
    "for script in self.soup.select(\"script[type='application/ld+json']\"):",
    "    if author_id and '\"@graph\"' in script.string:",
    '        for item in json.loads(script.string)["@graph"]:',
    '            if item.get("@id") == author_id:',
    '                return normalize_string(item["name"])',
    "return self.schema.author()",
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


def _bodies(example: Example) -> Iterator[tuple[str, Sequence[str]]]:
    data = f'self.schema.data["{PROPERTIES[example.field]}"]'
    match example.field, _marked_value(example):
        case "author", {"@id": _} as person if "name" not in person:
            yield "look up the person whom the markup refers to", _AUTHOR_BY_ID
        case "author", [str(), *_]:
            yield "join the markup's list of names", [f'return ", ".join({data})']
        case "yields", str():
            yield "keep the markup's unit", [f"return normalize_string({data})"]
        case "yields", [*_, str()]:
            yield "keep the markup's unit", [f"return normalize_string({data}[-1])"]
        case "total_time", _ if {"preptime", "cooktime"} <= example.reading.markup.keys():
            total = "return (self.schema.prep_time() or 0) + (self.schema.cook_time() or 0)"
            yield "add up the markup's preparation and cooking times", [total]
        case "ingredients", str(text) if "\n" in text:
            rows = "return [normalize_string(line) for line in lines if line.strip()]"
            yield "split the markup's text into lines", [f"lines = {data}.splitlines()", rows]
        case "instructions", steps:
            yield from _step_bodies(example, steps, data)


def _step_bodies(example: Example, steps: Any, data: str) -> Iterator[tuple[str, Sequence[str]]]:
    markup = example.reading.markup
    lines = markup.get("recipeinstructions", [])
    have_texts = isinstance(steps, list) and all(isinstance(step, dict) and "text" in step for step in steps)
    if have_texts and any(step.get("name") or step.get("@type") != "HowToStep" for step in steps):
        texts = 'return "\\n".join(normalize_string(step["text"]) for step in steps)'
        yield "take only the text of the markup's steps", [f"steps = {data}", texts]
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
