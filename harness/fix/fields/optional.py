"""Proposes code that reads ratings, nutrients and groups of ingredients, for a team that counts those fields."""

import re
from collections.abc import Iterator, Sequence

from harness.fix.examples import Example
from harness.fix.fields.markup import BELONGS_IN_SHARED_CODE
from harness.fix.placing import FieldCode
from harness.fix.selectors import ScraperSelector, of_evidence
from harness.text.nutrients import nutrient_named

_RATING = r"\d+(?:[.,]\d+)?"
# A nutrient's row, with its name first or last.
_ROWS = (r"(?P<name>\D+?):? (?P<amount>\d.*)", r"(?P<amount>\d[\d.,]* ?(?:k?[cC]al|kJ|[mµ]?g)?) (?P<name>\D+)")


def code_for_optional(examples: Sequence[Example]) -> list[FieldCode]:
    """Propose code that reads the field where the faulty pages state it. Only the fields in `LEARNERS` get any."""
    learn = LEARNERS.get(examples[0].field)
    if not learn:
        return []
    return list(dict.fromkeys(code for each in examples if each.is_faulty for code in learn(each)))


def _ratings(example: Example) -> Iterator[FieldCode]:
    """Yield code that scales the markup's rating to five stars, and code that reads the rating from the text."""
    if example.reading.markup.get("aggregaterating.bestrating", ["5"]) != ["5"]:
        yield FieldCode(
            "give the markup's rating out of five",
            'round(5 * float(rating["ratingValue"]) / float(rating["bestRating"]), 2)',
            'isinstance(rating, dict) and rating.get("ratingValue") and rating.get("bestRating")',
            'rating = self.schema.data.get("aggregateRating")',
            doubt=BELONGS_IN_SHARED_CODE,
        )
    for selector in of_evidence(example.evidence.where, "ratings"):
        yield FieldCode(
            "read {}",
            'float(rating[0].replace(",", "."))',
            f'rating_tag and (rating := re.search(r"{_RATING}", rating_tag.get_text()))',
            f"rating_tag = self.soup.select_one({str(selector)!r})",
            selectors=(selector,),
        )


def _nutrients(example: Example) -> Iterator[FieldCode]:
    """Yield code that reads rows such as "Fat: 12 g", with a table from the site's names to schema.org's."""
    places = (each.where for each in example.stated.values.get("nutrients", ()) if each.part)
    for selector in (selector for where in dict.fromkeys(places) for selector in of_evidence(where, "nutrients")):
        # A figure and its name may be two blocks of one row.
        for css in (str(selector), f"*:has(> {str(selector).split()[-1]})"):
            texts = [" ".join(node.text(separator=" ").split()) for node in example.tree.css(css)]
            for row in _ROWS:
                names = (found["name"] for text in texts if (found := re.fullmatch(row, text)))
                if keys := {name: key for name in names if (key := nutrient_named(name))}:
                    pairs = f'pairs = [re.fullmatch(r"{row}", normalize_string(row.get_text(" "))) for row in rows]'
                    value = '{keys[pair["name"]]: pair["amount"] for pair in pairs if pair and pair["name"] in keys}'
                    lookup = f"rows = self.soup.select({css!r})\nkeys = {keys!r}\n{pairs}\nfound = {value}"
                    yield FieldCode(
                        "read {}", "found", "found", lookup, selectors=(ScraperSelector(css, selector.cost),)
                    )


def _groups(example: Example) -> Iterator[FieldCode]:
    """Yield code that calls the library's `group_ingredients` with selectors for the headings and the items."""
    listed = of_evidence(example.stated.lists["ingredients"].evidence()[1], "ingredients")
    for headings, items in zip(of_evidence(example.evidence.where, "ingredients"), listed, strict=False):
        yield FieldCode(
            "group the ingredients by {}",
            f"group_ingredients(self.ingredients(), self.soup, {str(headings)!r}, {str(items)!r})",
            # The library's helper raises where the counts differ.
            f"headings and len(self.soup.select({str(items)!r})) == len(self.ingredients())",
            f"headings = self.soup.select({str(headings)!r})",
            selectors=(headings,),
        )


LEARNERS = {"ratings": _ratings, "nutrients": _nutrients, "ingredient_groups": _groups}
