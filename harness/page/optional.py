"""Which optional fields a page states. Only their presence is read, with a few words as evidence."""

import re
from functools import lru_cache

from harness.page.declared import Declared
from harness.page.selectors import rough_selector
from harness.page.summary import Summary
from harness.records.checks import MARKUP
from harness.records.stated import Line, PageReading, Statement
from harness.text.roles import LEADING_NUMBER, LONGEST_HEADING, LONGEST_INGREDIENT
from harness.text.vocabulary import beginnings, listed
from harness.text.words import has_number, words_in

_PROPERTIES_OF_FIELD = {
    "description": ("description",),
    "category": ("recipecategory",),
    "cuisine": ("recipecuisine",),
    "keywords": ("keywords",),
    "equipment": ("tool",),
    "cooking_method": ("cookingmethod",),
    "dietary_restrictions": ("suitablefordiet",),
    "ratings": ("aggregaterating.ratingvalue",),
    "ratings_count": ("aggregaterating.ratingcount", "aggregaterating.reviewcount"),
    "nutrients": ("nutrition.calories", "nutrition.proteincontent", "nutrition.fatcontent"),
}
_LABELLED = ("notes", "equipment", "category", "cuisine", "keywords", "dietary_restrictions", "nutrients")
_FIELD_OF_LABEL = {" ".join(words_in(label)): field for field in _LABELLED for label in listed(f"labels.{field}")}
_LABEL_BEGINNINGS = beginnings(*(f"labels.{field}" for field in _LABELLED))
_OF_HEADING = re.compile(r"group|head|title|section", re.I)
_ZERO = re.compile(r"[0.,]+(?: ?[a-zA-Z]+)?|null|None|https?://schema\.org/?")
_LONGEST_LIST = 80
_LONGEST_QUOTE = 120


def read_optional(summary: Summary, declared: Declared) -> dict[str, list[Statement]]:
    """State each optional field that the markup has, or that has a label or a heading in the recipe's text."""
    reading = summary.reading
    found = _labelled(summary)
    headings = (_group_heading(reading, start) for start in summary.ingredient_starts[::-1][:3])
    if heading := next(filter(None, headings), None):
        found["ingredient_groups"] = _of_line(reading, *heading)
    if "review" in declared:
        found["reviews"] = Statement("review", MARKUP, "", "open")
    for field, names in _PROPERTIES_OF_FIELD.items():
        texts = [text for name in names for text in reading.markup.get(name, ()) if not _ZERO.fullmatch(text)]
        if field == "description":
            texts += declared.get("og:description", []) + declared.get("description", [])
        if texts:
            found[field] = Statement(texts[0][:_LONGEST_QUOTE], MARKUP, "", "open")
    return {field: [statement] for field, statement in found.items()}


def _of_line(reading: PageReading, index: int, text: str) -> Statement:
    return Statement(text[:_LONGEST_QUOTE], rough_selector(reading, index), "", "open")


def _labelled(summary: Summary) -> dict[str, Statement]:
    """Find lines such as "Cuisine: Thai", and headings such as "Notes", from the summary to the end of the recipe."""
    lines, found = summary.reading.lines, {}
    start = max(0, min(summary.ingredient_starts, default=len(lines)) - 25)
    end = min(len(lines) - 1, max(summary.ingredient_starts, default=0) + _LONGEST_LIST)
    for index in range(start, end):
        label, _, value = summary.short_texts[index].partition(":")
        if label[:4].lower() in _LABEL_BEGINNINGS and len(label) < 30:
            field = _field_of(label)
            if field and field not in found and (field == "nutrients" or not summary.is_elsewhere(index)):
                line = index if value.strip() else index + 1
                if field != "nutrients" or has_number(summary.reading.text_of(line, line + 4)):
                    found[field] = _of_line(summary.reading, line, value.strip() or lines[line].text)
    return found


def _group_heading(reading: PageReading, start: int) -> tuple[int, str] | None:
    """Find a heading that parts the ingredients that start at this line: it has items of one shape above and below."""
    lines = reading.lines
    ends = {index for part, found in reading.headings.items() if part != "ingredients" for index in found}
    shape = None  # of the last line with an amount
    for index in range(start, min(start + _LONGEST_LIST, len(lines) - 1)):
        line = lines[index]
        is_higher = 0 < reading.heading_level(line) < reading.heading_level(lines[start])
        if len(line.text) > LONGEST_INGREDIENT or (shape and (index in ends or is_higher)):
            break
        if _is_subheading(reading, line):
            below = [after for after in lines[index + 1 : index + 3] if not after.text.endswith(".")]
            if shape and any(_shape(reading, after) == shape for after in below):
                return index, line.text
        elif has_number(line.text):
            shape = _shape(reading, line)
    return None


def _shape(reading: PageReading, line: Line) -> tuple[str, str]:
    element = reading.elements[line.element]
    return element.tag, element.classes


@lru_cache(maxsize=4096)
def _field_of(label: str) -> str | None:
    return _FIELD_OF_LABEL.get(" ".join(words_in(label)))


def _is_subheading(reading: PageReading, line: Line) -> bool:
    if line.is_link or LEADING_NUMBER.match(line.text):
        return False
    if reading.heading_level(line) or line.text.endswith(":"):
        return True
    is_styled = line.is_bold or _OF_HEADING.search(reading.elements[line.element].classes)
    return bool(is_styled) and len(line.text) <= LONGEST_HEADING and not has_number(line.text)
