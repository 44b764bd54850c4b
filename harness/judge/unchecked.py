"""Tell two values apart by the page, where no check compares their content: notes, keywords, a nutrient's name.

A value is weighed by its *facts*, the parts that the page bears out. A label such as "Cuisine:", a nutrient's repeated
name and text for machines are none. Of two values with the same facts, the one with more labels is the worse.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from harness.judge.suspects import lines_of
from harness.records.checks import MARKUP
from harness.records.stated import BEST_RATING, PageReading
from harness.text.nutrients import NUTRIENTS
from harness.text.roles import part_headed_by
from harness.text.vocabulary import listed
from harness.text.words import has_number, letters_in, name_words, numbers_in, words_in

# Markup also holds what is meant for no reader: "http://schema.org/" for a diet, "locale: US" for a keyword.
FOR_MACHINES = re.compile(r"https?://schema\.org/?|(?:[a-z][\w-]*|[A-Z]+): .{0,80}")
_SCHEMA_TYPE = re.compile(r"(?:https?://schema\.org/)?Nutrition ?Information")
_LONGEST_GROUP = 80  # lines
# Groups that fit the page this much better have about one more ingredient in its place.
_BETTER_FIT = 0.1


class Text:
    """A text, in which parts are looked for by their letters and numbers."""

    def __init__(self, *texts: str) -> None:
        text = html.unescape(" ".join(texts))
        self._letters, self._numbers = letters_in(text), set(numbers_in(text))

    def __contains__(self, part: str) -> bool:
        part = html.unescape(part)
        return letters_in(part) in self._letters and self._numbers.issuperset(numbers_in(part))


class Page:
    """A page that is read on first use. One that is no longer cached is taken to have every text."""

    def __init__(self, read: Callable[[], PageReading | None]) -> None:
        self._read = read

    @cached_property
    def reading(self) -> PageReading | None:
        """What it states."""
        return self._read()

    @cached_property
    def markup(self) -> Text:
        """All that its Recipe markup says."""
        return Text(*(text for texts in self.reading.markup.values() for text in texts)) if self.reading else Text()

    @cached_property
    def _shown(self) -> Text | None:
        return Text(*(line.text for line in self.reading.lines)) if self.reading else None

    def __contains__(self, part: str) -> bool:
        return self._shown is None or part in self._shown or part in self.markup

    def marked(self, name: str) -> str:
        """Give the first text of a property of its markup, or a blank."""
        return next(iter(self.reading.markup.get(name, ())), "") if self.reading else ""


def parts_of(value: Any) -> Iterator[str]:
    """Give every line of text in a value, however deep."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)
    elif value is not None:
        yield from lines_of(f"{value:g}" if isinstance(value, float) else str(value))


def falls_short(field: str, first: Any, second: Any, page: Page) -> str:
    """Say in what way the page bears the second value out less than the first, if it does. None is no value."""
    if field == "ingredient_groups" and page.reading:
        fit, other_fit = _fits_of_groups(first, second, page.reading)
        return "ingredients under the wrong heading" * (other_fit < fit - _BETTER_FIT)
    if isinstance(first, int | float) and isinstance(second, int | float):
        stray, other_stray = (_stray(field, number, page) for number in (first, second))
        if stray is not None and other_stray is not None:
            return "not what the page states" * (other_stray > stray)
    if _contradictions(second, page) > _contradictions(first, page):
        return "not what the page states"
    kept = Text(*parts_of(second))
    source = page.markup if _follows_markup(field, second, page) else page
    lost = [fact for fact, _ in _facts(field, first) if fact not in kept and not FOR_MACHINES.fullmatch(fact)]
    if isinstance(first, dict):  # Two nutrients may have the same amount.
        had, has = (Counter(numbers_in(" ".join(parts_of(value)))) for value in (first, second))
        lost += had - has
    return "lacks part of what the page states" * any(fact in source for fact in lost)


def labels_in(field: str, value: Any) -> int:
    """Count the parts of a value that are, or have, a label."""
    return sum(has_label for _, has_label in _facts(field, value))


def _facts(field: str, value: Any) -> Iterator[tuple[str, bool]]:
    """Give each part of a value without its label, and whether it had one."""
    if isinstance(value, dict):
        yield from (_without_name(str(key), part) for key, item in value.items() for part in parts_of(item))
        return
    labels = {letters_in(label) for label in (field, *listed(f"labels.{field}"))}
    for part in parts_of(value):
        label, _, rest = part.partition(":")
        yield (rest, True) if letters_in(label) in labels else (part, False)


def _without_name(key: str, text: str) -> tuple[str, bool]:
    """Take a nutrient's name off its amount.

    >>> _without_name("fatContent", "Fett: 35 g"), _without_name("saturatedFatContent", "15 grams saturated fat")
    (('35 g', True), ('15 grams', True))
    >>> _without_name("calories", "463 calories"), _without_name("servingSize", "1 large pear")
    (('463', False), ('1 large pear', False))
    """
    if key.startswith("@") or _SCHEMA_TYPE.fullmatch(text):
        return "", True
    label, colon, rest = text.partition(":")
    has_label = bool(colon) and not has_number(label)
    own = [word[:4] for word in words_in(re.sub("(?=[A-Z])", " ", key))]
    pieces = (rest if has_label else text).split()
    is_name = [
        not has_number(piece) and any(word[:4] in own or NUTRIENTS.term_of(word) for word in words_in(piece))
        for piece in pieces
    ]
    # A name straight after a bare number is its unit.
    names = (n for n in range(len(pieces)) if is_name[n] and not (n and pieces[n - 1][-1].isdigit()))
    fact = " ".join(piece for piece, named in zip(pieces, is_name, strict=True) if not named)
    return fact, has_label or next(names, None) is not None


def _contradictions(value: Any, page: Page) -> int:
    """Count the nutrients for which the markup has another amount."""
    entries = value.items() if isinstance(value, dict) else ()
    amounts = ((_number(str(given)), _number(page.marked(f"nutrition.{key.lower()}"))) for key, given in entries)
    return sum(given is not None and stated is not None and abs(given - stated) >= 1 for given, stated in amounts)


def _number(text: str) -> float | None:
    """Read the first number of a text, in which a comma before three digits parts thousands."""
    found = re.search(r"\d+(?:[.,]\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    return float(found[0].replace(",", ".")) if found else None


def _stray(field: str, number: float, page: Page) -> int | None:
    """Give 0 for a number that the page states, 1 for another and 2 for a rating off the scale. None is not known."""
    statements = page.reading.statements.get(field, ()) if page.reading else ()
    stated = [found for each in statements if (found := _number(str(each.value))) is not None]
    if field != "ratings":
        return int(all(abs(number - found) >= 1 for found in stated)) if stated else None
    return int(all(abs(number - found) > 0.1 for found in stated)) if 0 <= number <= BEST_RATING else 2


def _follows_markup(field: str, value: Any, page: Page) -> bool:
    """Tell whether a text or a list is what the markup gives for its field. The page's other text is then no loss."""
    statements = page.reading.statements.get(field, ()) if page.reading else ()
    marked, parts = [str(each.value) for each in statements[:1] if each.where == MARKUP], list(parts_of(value))
    is_all_marked = not isinstance(value, dict) and all(part in page.markup for part in parts)
    return bool(marked) and is_all_marked and marked[0] in Text(*parts)


def _fits_of_groups(first: Any, second: Any, reading: PageReading) -> tuple[float, float]:
    """Score both groupings. An ingredient gains where the page has it under its heading, and loses elsewhere."""
    placings = [list(_placings(groups)) for groups in (first, second)]
    under: dict[str, list[int]] = {heading: [] for placed in placings for heading, _ in placed}
    ends = {index for part, found in reading.headings.items() if part != "ingredients" for index in found}
    heading, start = "", 0
    for index, line in enumerate(reading.lines):
        if (letters := letters_in(line.text)) in under:
            heading, start = letters, index
        elif heading and index not in ends and index - start <= _LONGEST_GROUP:
            under[heading].append(index)
        else:
            heading = ""
    words = [_words(line.text) for line in reading.lines]
    # An amount may stand in a line of its own, before its food.
    words = [own | after if len(own) <= 2 else own for own, after in pairwise([*words, frozenset()])]

    def fit(heading: str, ingredient: frozenset[str]) -> float:
        shares = [len(ingredient & line) / (len(ingredient) or 1) for line in words]
        return max(shares[index] for index in under[heading]) - max(shares) / 2 if under[heading] else 0

    return sum(fit(*each) for each in placings[0]), sum(fit(*each) for each in placings[1])


def _placings(groups: Any) -> Iterator[tuple[str, frozenset[str]]]:
    """Give the letters of each heading with each of its ingredients. "Ingredients" over all of them heads no group."""
    for group in groups if isinstance(groups, list) else ():
        purpose = str(group.get("purpose") or "") if isinstance(group, dict) else ""
        if letters_in(purpose) and (len(groups) > 1 or part_headed_by(purpose) != "ingredients"):
            yield from ((letters_in(purpose), _words(line)) for line in parts_of(group.get("ingredients")))


def _words(text: str) -> frozenset[str]:
    return frozenset(name_words(unicodedata.normalize("NFKC", text).replace("⁄", "/")))
