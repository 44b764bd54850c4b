"""The optional fields that a page states. Of most, only the presence is read, with a few words as evidence."""

import re
from functools import lru_cache
from itertools import islice

from harness.page.declared import Declared
from harness.page.nutrients import read_nutrients
from harness.page.outline import RecipeOutline
from harness.page.selectors import Locate, rough_selector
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
# "4.5 / 5", "4.5 out of 5", "4.5 from 12 votes", "4.5 (12)".
_RATING = re.compile(
    rf"(?<![\d.,/(])(?P<figure>[1-4](?:[.,]\d\d?)?|5(?:[.,]00?)?) ?(?:stars? )?"
    rf"(?:(?:/|{pattern('ratings.out_of')}) ?5(?![\d/])|{pattern('ratings.from')} \d|\( ?\d)",
    re.I,
)
# The readers' own notes, and what a site says under every recipe.
_NO_NOTE = re.compile(
    r"private.?notes?|your (?:own )?notes?|(?:log|sign) ?in\b|nutrition(?:al)? (?:info|fact|value|data)", re.I
)
_EMPTY_VALUE = re.compile(r"[0.,]+(?: ?[a-zA-Z]+)?|null|None|https?://schema\.org/?")
# In lines: how far above and below the start of the ingredients a label is looked for.
_LINES_ABOVE = 25
_LINES_BELOW = 80
_LONGEST_LABEL = 29  # characters
_LONGEST_QUOTE = 120
_FEWEST_WORDS_OF_NOTE = 3
_FARTHEST_RATING = 25  # lines from the title or the ingredients


def read_optional(outline: RecipeOutline, declared: Declared, locate: Locate) -> dict[str, list[Statement]]:
    """State each optional field that the markup has, or that has a label or a heading in the recipe's text."""
    reading = outline.reading
    by_field = _labelled(outline)
    if "review" in declared:
        by_field["reviews"] = Statement("review", MARKUP, "", "open")
    for field, names in _PROPERTIES_OF_FIELD.items():
        texts = [text for name in names for text in reading.markup.get(name, ()) if not _EMPTY_VALUE.fullmatch(text)]
        if field != "ratings_count":  # A bare number is the site's id for a category, and no name.
            texts = [text for text in texts if words_in(text)]
        if field == "description":
            texts += declared.get("og:description", []) + declared.get("description", [])
        if texts:
            by_field[field] = Statement(texts[0][:_LONGEST_QUOTE], MARKUP, "", "open")
    by_value = {"nutrients": read_nutrients(outline), "ratings": _ratings(outline, locate)}
    return {field: [statement] for field, statement in by_field.items()} | by_value


def _labelled(outline: RecipeOutline) -> dict[str, Statement]:
    """Find lines such as "Cuisine: Thai", and headings such as "Notes", from the summary to the end of the recipe."""
    reading = outline.reading
    starts = outline.ingredient_starts
    start = max(0, min(starts, default=len(reading.lines)) - _LINES_ABOVE)
    end = max(starts, default=0) + _LINES_BELOW
    # Notes count only below the heading of the method or, if it has none, below the start of the ingredients.
    ingredients = min(starts, default=0)
    notes_after = next((at for at in reading.headings.get("instructions", ()) if at > ingredients), ingredients)
    by_field = {}
    for index in range(start, min(end, len(reading.lines) - 1)):
        label, _, value = outline.short_texts[index].partition(":")
        if label[:4].lower() not in _LABEL_BEGINNINGS or len(label) > _LONGEST_LABEL:
            continue
        field = _field_of(label)
        if not field or field in by_field or outline.is_elsewhere(index):
            continue
        line, text = _value_after_label(reading, field, index, value.strip())
        if field != "notes":
            by_field[field] = Statement(text[:_LONGEST_QUOTE], rough_selector(reading, line), weight="open")
        elif index > notes_after and _is_note(reading, line, text):
            quote = reading.lines[line].text
            by_field[field] = Statement(text[:_LONGEST_QUOTE], rough_selector(reading, line), quote, "open")
    return by_field


def _value_after_label(reading: PageReading, field: str, index: int, rest: str) -> tuple[int, str]:
    """Give the line and the text of a label's value: the `rest` of the label's own line, or else the next line."""
    if rest:
        return index, rest
    line = index + 1
    text = reading.lines[line].text
    is_subheading = text.endswith(":") and not part_headed_by(text)
    if field == "notes" and is_subheading and line + 1 < len(reading.lines):
        line += 1
    return line, reading.lines[line].text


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


def _ratings(outline: RecipeOutline, locate: Locate) -> list[Statement]:
    """State the rating, out of five: the markup's, or else the one that stands in the recipe's summary."""
    markup = outline.reading.markup
    found_ratings = []
    value = figures_in(" ".join(markup.get("aggregaterating.ratingvalue", ())))
    best = figures_in(" ".join(markup.get("aggregaterating.bestrating", ())))
    scale = best[0] if best and best[0] else BEST_RATING
    if value and 0 < value[0] <= scale:
        found_ratings.append(
            Statement(round(value[0] * BEST_RATING / scale, 2), MARKUP, f"{value[0]:g} out of {scale:g}")
        )
    for index in outline.lines_near(_FARTHEST_RATING):
        text = outline.reading.lines[index].text
        shown = _RATING.search(text) if len(text) <= LONGEST_HEADING else None
        if shown and not outline.is_elsewhere(index):
            rating = figures_in(shown["figure"])[0]
            around = outline.reading.text_of(max(0, index - 1), index + 2)
            if _RATING_LABELS.find(around):
                where = "" if found_ratings else locate(index, shown["figure"])
                found_ratings.append(Statement(rating, where, text, "open"))
    return found_ratings


@lru_cache(maxsize=4096)
def _field_of(label: str) -> str | None:
    return _FIELD_OF_LABEL.get(" ".join(words_in(label)))
