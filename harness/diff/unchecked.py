"""Say which of two values is worse where no check compares their content, as for notes, keywords or a description.

A value is split into its *facts*: its lines or items, each without its label. The value that loses a fact which is on
the page is the worse. Losing a label such as "Cuisine:", a nutrient's repeated name, text for machines or the site's
own name is no loss. Of two values with the same facts, the one with more labels is the worse.
"""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from harness.addresses import host_of
from harness.judge.optional import is_rounding
from harness.judge.suspects import lines_of
from harness.records.checks import MARKUP
from harness.records.outcomes import DECIDING
from harness.records.stated import PageReading, Statement
from harness.text.amounts import yields_in
from harness.text.nutrients import NUTRIENTS, figures_in
from harness.text.roles import LONGEST_HEADING, names_group
from harness.text.vocabulary import listed
from harness.text.words import has_number, letters_in, numbers_in, words_in

# Markup also holds what is meant for no reader: "http://schema.org/" for a diet, "locale: US" for a keyword.
FOR_MACHINES = re.compile(r"https?://schema\.org/?|(?:[a-z][\w-]*|[A-Z]+): .{0,80}")
_SCHEMA_TYPE = re.compile(r"(?:https?://schema\.org/)?Nutrition ?Information")
_FEWEST_WORDS_OF_PROSE = 5
_ENDS_OF_SENTENCE = (".", "!", "?", "…", "。")


class SearchableText:
    """A text for `part in text`, which compares letters and numbers, and ignores spaces, signs and case."""

    def __init__(self, *texts: str) -> None:
        text = html.unescape(" ".join(texts))
        self._letters, self._numbers = letters_in(text), set(numbers_in(text))

    def __contains__(self, part: str) -> bool:
        part = html.unescape(part)
        return letters_in(part) in self._letters and self._numbers.issuperset(numbers_in(part))


class LazyPage:
    """A page that is read on first use. `text in page` searches its visible text and its markup.

    A page that is no longer cached is taken to have every text.
    """

    def __init__(self, read: Callable[[], PageReading | None]) -> None:
        self._read = read

    @cached_property
    def reading(self) -> PageReading | None:
        """What the page states, or None if it cannot be read."""
        return self._read()

    @cached_property
    def markup(self) -> SearchableText:
        """All that its Recipe markup says."""
        if not self.reading:
            return SearchableText()
        return SearchableText(*(text for texts in self.reading.markup.values() for text in texts))

    @cached_property
    def _shown(self) -> SearchableText | None:
        return SearchableText(*(line.text for line in self.reading.lines)) if self.reading else None

    def statements(self, field: str) -> Sequence[Statement]:
        """Give what the page states for a field."""
        return self.reading.statements.get(field, ()) if self.reading else ()

    def __contains__(self, part: str) -> bool:
        return self._shown is None or part in self._shown or part in self.markup


def parts_of(value: Any) -> Iterator[str]:
    """Give every line of text in a value, however deep."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)
    elif value is not None:
        yield from lines_of(f"{value:g}" if isinstance(value, float) else str(value))


def falls_short(field: str, first: Any, second: Any, page: LazyPage) -> str:
    """Say how the second value has less of the page's content than the first, or give a blank. None is no value."""
    if field == "ingredient_groups":  # Only the headings are compared. The checks have dealt with the groups' lines.
        before, after = (_shown_headings(groups, page) for groups in (first, second))
        return "lacks part of what the page states" if len(first or ()) > 1 and len(before) > len(after) else ""
    if isinstance(first, int | float) and isinstance(second, int | float):
        is_stated, is_other_stated = (_is_stated(field, number, page) for number in (first, second))
        return "not what the page states" if is_stated and not is_other_stated else ""
    if _is_only_the_site(field, first, page):
        return ""
    kept = SearchableText(*parts_of(second))
    source = page.markup if _follows_markup(field, second, page) else page
    lost = [fact for fact, _ in _facts(field, first) if fact not in kept and not FOR_MACHINES.fullmatch(fact)]
    if isinstance(first, dict):  # Count each number too: of two nutrients with the same amount, one may be lost.
        had, has = (Counter(numbers_in(" ".join(parts_of(value)))) for value in (first, second))
        lost += had - has
    return "lacks part of what the page states" if any(fact in source for fact in lost) else ""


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
    key_stems = [word[:4] for word in words_in(re.sub("(?=[A-Z])", " ", key))]
    pieces = (rest if has_label else text).split()
    is_name = [
        not has_number(piece) and any(word[:4] in key_stems or NUTRIENTS.term_of(word) for word in words_in(piece))
        for piece in pieces
    ]
    # A name straight after a bare number is its unit.
    follows_number = [False, *(piece[-1].isdigit() for piece in pieces)]
    has_name = any(named and not follows_number[at] for at, named in enumerate(is_name))
    fact = " ".join(piece for piece, named in zip(pieces, is_name, strict=True) if not named)
    return fact, has_label or has_name


def _shown_headings(groups: Any, page: LazyPage) -> list[str]:
    """Give those of some ingredient groups' headings that the page has, and that are no prose."""
    given = [group for group in groups if isinstance(group, dict)] if isinstance(groups, list) else []
    headings = (str(group.get("purpose") or "") for group in given)
    return [heading for heading in headings if letters_in(heading) and heading in page and not _is_prose(heading, page)]


def _is_prose(heading: str, page: LazyPage) -> bool:
    """Tell whether a group's heading is rather a sentence about the dish, or the recipe's description."""
    if names_group(heading) or len(words_in(heading)) < _FEWEST_WORDS_OF_PROSE:
        return False
    is_sentence = len(heading) > LONGEST_HEADING and heading.rstrip().endswith(_ENDS_OF_SENTENCE)
    descriptions = (letters_in(str(each.value)) for each in page.statements("description"))
    # A statement holds only the beginning of a long description.
    return is_sentence or any(text and letters_in(heading).startswith(text) for text in descriptions)


def _is_only_the_site(field: str, value: Any, page: LazyPage) -> bool:
    """Tell whether an optional value is just the site's name. Every page shows that, so finding it proves nothing."""
    given = " ".join(parts_of(value))
    if field in DECIDING or not page.reading or not letters_in(given):
        return False
    host = host_of(page.reading.url) or page.reading.url  # A test case's address is its bare host.
    names = [host, max(host.split("."), key=len), *(str(each.value) for each in page.statements("site_name"))]
    is_stated = given in SearchableText(*(str(each.value) for each in page.statements(field)))
    return letters_in(given) in map(letters_in, names) and not is_stated


def drops_what_is_counted(first: Any, second: Any, page: LazyPage) -> bool:
    """Tell whether the first yield names what the page counts, and the second does not: "4 burgers", "4 servings"."""
    stated = [amount for each in page.statements("yields") for amount in yields_in(str(each.value))]
    things = {amount.word for amount in stated if amount.unit == "things"}
    before, after = (yields_in(str(value))[:1] for value in (first, second))
    if not before or not after or before[0].word not in things:
        return False
    is_plain = after[0].unit in ("", "servings") or after[0].word.startswith("item")
    is_stated = any(amount.unit == "servings" and amount.least <= after[0].most <= amount.most for amount in stated)
    return is_plain and not is_stated and after[0].word not in things


def _is_stated(field: str, number: float, page: LazyPage) -> bool:
    """Tell whether the page states this number for the field, but for rounding."""
    statements = page.statements(field)
    return any(is_rounding(number, figure) for each in statements for figure in figures_in(str(each.value))[:1])


def _follows_markup(field: str, value: Any, page: LazyPage) -> bool:
    """Tell whether a text or a list is what the markup gives for its field. The page's other text is then no loss."""
    statements = page.statements(field)
    if isinstance(value, dict) or not statements or statements[0].where != MARKUP:
        return False
    parts = list(parts_of(value))
    return all(part in page.markup for part in parts) and str(statements[0].value) in SearchableText(*parts)
