"""The optional fields that a page states. Of most, only the presence is read, with a few words as evidence."""

import re
from functools import lru_cache
from itertools import islice

from harness.page.declared import Declared
from harness.page.nutrients import read_nutrients
from harness.page.selectors import Locate, rough_selector
from harness.page.summary import RecipeOutline
from harness.records.checks import MARKUP
from harness.records.stated import BEST_RATING, PageReading, Statement
from harness.text.nutrients import figures_in, names_nutrients
from harness.text.roles import LONGEST_HEADING, is_advert, part_headed_by
from harness.text.vocabulary import Terms, beginnings, listed, pattern
from harness.text.words import words_in

_PROPERTIES_OF_FIELD = {
    "description": ("description",),
    "category": ("recipecategory",),
    "cuisine": ("recipecuisine",),
    "keywords": ("keywords",),
    "equipment": ("tool",),
    "cooking_method": ("cookingmethod",),
    "dietary_restrictions": ("suitablefordiet",),
    "ratings_count": ("aggregaterating.ratingcount", "aggregaterating.reviewcount"),
}
_LABELLED = ("notes", "equipment", "category", "cuisine", "keywords", "dietary_restrictions")
_FIELD_OF_LABEL = {" ".join(words_in(label)): field for field in _LABELLED for label in listed(f"labels.{field}")}
_LABEL_BEGINNINGS = beginnings(*(f"labels.{field}" for field in _LABELLED))
_RATING_LABELS = Terms("ratings.labels")
_RATING = re.compile(
    rf"(?<![\d.,/(])(?P<figure>[1-4](?:[.,]\d\d?)?|5(?:[.,]00?)?) ?(?:stars? )?"
    rf"(?:(?:/|{pattern('ratings.out_of')}) ?5(?![\d/])|{pattern('ratings.from')} \d|\( ?\d)",
    re.I,
)
# The readers' own notes, and what a site says under every recipe.
_NO_NOTE = re.compile(
    r"private.?notes?|your (?:own )?notes?|(?:log|sign) ?in\b|nutrition(?:al)? (?:info|fact|value|data)", re.I
)
_ZERO = re.compile(r"[0.,]+(?: ?[a-zA-Z]+)?|null|None|https?://schema\.org/?")
_LONGEST_LIST = 80
_LONGEST_QUOTE = 120
_FEWEST_WORDS_OF_NOTE = 3
_FARTHEST_RATING = 25


def read_optional(summary: RecipeOutline, declared: Declared, locate: Locate) -> dict[str, list[Statement]]:
    """State each optional field that the markup has, or that has a label or a heading in the recipe's text."""
    reading = summary.reading
    found = _labelled(summary)
    if "review" in declared:
        found["reviews"] = Statement("review", MARKUP, "", "open")
    for field, names in _PROPERTIES_OF_FIELD.items():
        texts = [text for name in names for text in reading.markup.get(name, ()) if not _ZERO.fullmatch(text)]
        if field != "ratings_count":  # A bare number is the site's id for a category, and no name.
            texts = [text for text in texts if words_in(text)]
        if field == "description":
            texts += declared.get("og:description", []) + declared.get("description", [])
        if texts:
            found[field] = Statement(texts[0][:_LONGEST_QUOTE], MARKUP, "", "open")
    by_value = {"nutrients": read_nutrients(summary), "ratings": _ratings(summary, locate)}
    return {field: [statement] for field, statement in found.items()} | by_value


def _labelled(summary: RecipeOutline) -> dict[str, Statement]:
    """Find lines such as "Cuisine: Thai", and headings such as "Notes", from the summary to the end of the recipe."""
    reading, found = summary.reading, {}
    start = max(0, min(summary.ingredient_starts, default=len(reading.lines)) - 25)
    end = min(len(reading.lines) - 1, max(summary.ingredient_starts, default=0) + _LONGEST_LIST)
    ingredients = min(summary.ingredient_starts, default=0)
    first_of_notes = next((at for at in reading.headings.get("instructions", ()) if at > ingredients), ingredients)
    for index in range(start, end):
        label, _, value = summary.short_texts[index].partition(":")
        if label[:4].lower() in _LABEL_BEGINNINGS and len(label) < 30:
            field = _field_of(label)
            if field and field not in found and not summary.is_elsewhere(index):
                line = index if value.strip() else index + 1
                text = value.strip() or reading.lines[line].text
                # Notes may have headings of their own.
                if (
                    field == "notes"
                    and index < line < len(reading.lines) - 1
                    and text.endswith(":")
                    and not part_headed_by(text)
                ):
                    line, text = line + 1, reading.lines[line + 1].text
                if field != "notes" or (index > first_of_notes and _is_note(reading, line, text)):
                    found[field] = Statement(
                        text[:_LONGEST_QUOTE],
                        rough_selector(reading, line),
                        reading.lines[line].text * (field == "notes"),
                        "open",
                    )
    return found


def _is_note(reading: PageReading, index: int, text: str) -> bool:
    """Whether what follows the label "Notes" is a remark for the cook, and not a button, a count or the next box."""
    line = reading.lines[index]
    if line.is_link or reading.elements[line.element].tag == "button" or is_advert(text):
        return False
    boxes = " ".join(reading.elements[at].classes for at in islice(reading.ancestry(line.element), 4))
    return (
        len(words_in(text)) >= _FEWEST_WORDS_OF_NOTE
        and not _NO_NOTE.search(f"{boxes} {text}")
        and not names_nutrients(text)
        and not (reading.heading_level(line) and not text.endswith("."))
    )


def _ratings(summary: RecipeOutline, locate: Locate) -> list[Statement]:
    """State the rating, out of five: the markup's, or else the one that stands in the recipe's summary."""
    markup, found = summary.reading.markup, []
    value, best = (
        figures_in(" ".join(markup.get(f"aggregaterating.{name}", ()))) for name in ("ratingvalue", "bestrating")
    )
    scale = best[0] if best and best[0] else BEST_RATING
    if value and 0 < value[0] <= scale:
        found.append(Statement(round(value[0] * BEST_RATING / scale, 2), MARKUP, f"{value[0]:g} out of {scale:g}"))
    for index in summary.lines_near(_FARTHEST_RATING):
        text = summary.reading.lines[index].text
        if len(text) <= LONGEST_HEADING and (shown := _RATING.search(text)) and not summary.is_elsewhere(index):
            rating, around = figures_in(shown["figure"])[0], summary.reading.text_of(max(0, index - 1), index + 2)
            if _RATING_LABELS.find(around):
                where = "" if found else locate(index, shown["figure"])
                found.append(Statement(rating, where, text, "open"))
    return found


@lru_cache(maxsize=4096)
def _field_of(label: str) -> str | None:
    return _FIELD_OF_LABEL.get(" ".join(words_in(label)))
