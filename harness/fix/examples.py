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
from harness.records.stated import PROPERTY_OF, PageReading, Stated
from harness.text.words import words_in

_MOST_SEEDS = 4


def value_of(result: FieldResult) -> Any:
    """Give a field's value, or None if it has none. "None" is none too: a plugin of the library makes that of None."""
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
        # Only a fault has evidence. To get it for a page without one, check the page as if nothing were given.
        self.evidence = result.check if result.check.is_fault else self.check(None)
        if self.works and self.field in PROPERTY_OF:
            self.evidence = self.evidence._replace(stated=lines_of(result.value))

    @cached_property
    def stated(self) -> Stated:
        """What the page states for each field."""
        return state(self.reading, lists_in(given_values(self.verdict.parse)))

    def is_own_word(self, label: str) -> bool:
        """Tell whether a label quotes this recipe, by its title or its ingredients, and so is on no other page."""
        own = [*self.reading.markup.get("name", ()), *(node.text() for node in self.tree.css("h1")[:2])]
        own += lines_of(self.verdict.parse.values.get("ingredients")) or self.reading.markup.get("recipeingredient", ())
        words = set(words_in(" ".join(own)))
        return any(words.intersection(words_in(word)) and not is_label_word(word) for word in label.split())

    def check(self, value: Any) -> FieldCheck:
        """Check a value against the page, as if the scraper had given it."""
        given = {field: other for field, other in given_values(self.verdict.parse).items() if field != self.field}
        if value:
            given[self.field] = value
        # Only a list can change what the page is found to state.
        page = state(self.reading, lists_in(given)) if self.field in PROPERTY_OF else self.stated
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
        if example.check(value).check != "agrees":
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
