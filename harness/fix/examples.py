"""The pages that a repair is learnt from, and what each states for a field.

Selectors are taken from only a few of these examples, the *seeds*, and then tried on all of them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from harness.fix.selectors import is_label_word
from harness.judge.checks import check_fields, lists_in
from harness.judge.suspects import lines_of
from harness.judge.verdicts import FieldResult, Verdict, given_values
from harness.page.stating import state
from harness.records.checks import UNCHECKED, FieldCheck
from harness.records.stated import LIST_FIELDS, PageReading, Stated
from harness.text.words import words_in

_MOST_SEEDS = 4
_TITLE_HEADINGS = 2  # So many of a page's first <h1> elements are taken for the recipe's title.


def value_of(result: FieldResult) -> Any:
    """Give a field's value, or None if the scraper gave none.

    The text "None" counts as no value, because one of the library's plugins turns None into that text.
    """
    return result.value if result.is_given and result.value not in ("None", ["None"]) else None


@dataclass
class Example:
    """One field of one page: what the scraper gives for it (`value`), and what the page states (`evidence`)."""

    field: str
    verdict: Verdict
    reading: PageReading
    tree: LexborHTMLParser

    def __post_init__(self) -> None:
        result = self.verdict.fields[self.field]
        self.is_faulty = result.loss > 0
        self.works = result.is_given and not result.loss
        self.value = value_of(result)
        # A check records what the page states, and where, only when it finds a fault. So where it found none, the page
        # is checked again as if the scraper had given nothing, which is a fault if the page states the field.
        self.evidence = result.check if result.check.is_fault else self.check(None)
        if self.works and self.field in LIST_FIELDS:
            # The lines of a list that works today are what a repair must give too.
            self.evidence = self.evidence._replace(stated=lines_of(result.value))

    @cached_property
    def stated(self) -> Stated:
        """What the page states for each field."""
        return state(self.reading, lists_in(given_values(self.verdict.parse)))

    def quotes_recipe(self, label: str) -> bool:
        """Tell whether a label has a word of this recipe's title or ingredients, as "For the pancakes" may.

        Such a label is of no use in a repair, since other pages will not have it. Words that any recipe's labels may
        have do not count.
        """
        markup = self.reading.markup
        headings = [node.text() for node in self.tree.css("h1")[:_TITLE_HEADINGS]]
        ingredients = lines_of(self.verdict.parse.values.get("ingredients")) or markup.get("recipeingredient", [])
        recipe_words = set(words_in(" ".join([*markup.get("name", ()), *headings, *ingredients])))
        return any(recipe_words.intersection(words_in(word)) and not is_label_word(word) for word in label.split())

    def agrees_with(self, value: Any) -> bool:
        """Tell whether a value is what the page states for the field."""
        comparison = self.check(value)
        return comparison.check == "agrees"

    def check(self, value: Any) -> FieldCheck:
        """Check a value against the page, as if the scraper had given it."""
        given = {field: other for field, other in given_values(self.verdict.parse).items() if field != self.field}
        if value:
            given[self.field] = value
        # Only a list can change what the page is found to state.
        page = state(self.reading, lists_in(given)) if self.field in LIST_FIELDS else self.stated
        return check_fields(page, [self.field], given).get(self.field, UNCHECKED)


class Fit(NamedTuple):
    """How a way of reading a field does on the examples."""

    mended: int  # faulty pages on which it agrees with the page
    wrong: int  # values that do not agree with their page
    broken: int  # of those, on pages that work today

    @property
    def rank(self) -> tuple[int, int]:
        """A key to sort by, the best first. Breaking no page matters most, and a wrong value undoes two mended."""
        return self.broken, 2 * self.wrong - self.mended


def fit_of(examples: Sequence[Example], values: Iterable[Any]) -> Fit:
    """Judge a value for each example. None stands for nothing found."""
    mended = wrong = broken = 0
    for example, value in zip(examples, values, strict=True):
        if not value:
            continue
        if not example.agrees_with(value):
            wrong += 1
            if example.works:
                broken += 1
        elif example.is_faulty:
            mended += 1
    return Fit(mended, wrong, broken)


def seeds_of(examples: Sequence[Example]) -> list[Example]:
    """Choose the examples to take selectors from, faulty ones first.

    After the first two, an example is taken only if it states the field in another place than those before it.
    """
    stating = sorted((each for each in examples if each.evidence.stated), key=lambda each: not each.is_faulty)
    places = [each.evidence.where for each in stating]
    distinct = [each for n, each in enumerate(stating) if n < 2 or places[n] not in places[:n]]
    return distinct[:_MOST_SEEDS]


def likeness(text: str, other: str) -> float:
    """Give the share of two texts' words that both have, from 0 to 1."""
    words, others = Counter(text.casefold().split()), Counter(other.casefold().split())
    return 2 * (words & others).total() / (words.total() + others.total() or 1)
