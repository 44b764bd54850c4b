"""Amounts as recipes write them: "1½ cups", "1,250 g", "4 to 6 servings", "2 dozen"."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from harness.text.vocabulary import Terms, by_language, pattern

_GLYPH = "[¼-¾⅐-⅞]"
# "1/2", "1 1/2", "1 and 1/2". Its groups are the whole number, the numerator and the denominator.
_FRACTION = r"(?:(\d{1,3})(?: and | ?[&+] ?|[ -]))?(\d{1,2}) ?[/⁄∕] ?([1-9]\d?)(?!\d)"
_FRACTION_WITHOUT_GROUPS = re.sub(r"[(](?![?])", "(?:", _FRACTION)
# A fraction, "1½", ".5", or a whole or decimal number. It has no groups.
NUMBER = (
    rf"(?<!\d)(?:{_FRACTION_WITHOUT_GROUPS}|(?:\d{{1,3}} ?)?{_GLYPH}|(?<![^\s(])\.\d{{1,3}}"
    r"|\d{1,9}(?:[.,]\d{1,20}| 000)?(?!\d))"
)
# What stands between the ends of a range.
TO = rf" ?\(?(?:[-–—~〜～]|{pattern('numbers.to')}) ?"
NUMBER_OF_WORD = {word: number for words in by_language("numbers.words") for number, word in enumerate(words, 1)}
NUMBER_WORD = rf"\b{pattern('numbers.words')}\b"

# In grams or millilitres.
_MASSES = {"gram": 1, "kilogram": 1000, "ounce": 28.35, "pound": 453.6}
_VOLUMES = {"millilitre": 1, "centilitre": 10, "decilitre": 100, "litre": 1000, "teaspoon": 5, "tablespoon": 15}
_VOLUMES |= {"cup": 240, "pint": 500, "quart": 950, "gallon": 3800}
MEASURES = _MASSES | _VOLUMES
_TERMS_OF_UNIT = {unit: Terms(f"units.{unit}") for unit in (*MEASURES, "dozen", "servings", "length", "other")}
# The units of ingredients.
UNITS = Terms(*(f"units.{unit}" for unit in (*MEASURES, "other")))

# Its groups are a number, the other end of its range, and the words after them.
_AMOUNT = re.compile(rf"({NUMBER})(?:{TO}({NUMBER}))?(?=\)? ?(?:fl\.? ?)?((?:[^\W\d]\D{{0,23}})?))")
_AS_FRACTION = re.compile(rf"{_FRACTION}|(\d*) ?({_GLYPH})")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[., ]\d{3}")
# Some pages show a garbled fraction, "1Â¼", where their markup has a sound one.
_SPACED_GLYPH = re.compile(f" ?â?({_GLYPH})")
_NUMBER_WORD = re.compile(NUMBER_WORD)
# "6/8 people", and the words after it.
_SLASHED_RANGE = re.compile(r"(?<![\d/] )(?<![\d/])(\d\d?) ?/ ?(\d\d?)(?![\d/])(?= ?(\D{0,20}))")
# "8 (1/2-cup) servings", "3 8-oz jars"
_SIZE = re.compile(rf"(?<=\d) (?:\([^()]*\)|\(?~?{NUMBER}-[^\W\d]+\.?) (?=[^\W\d])")
_ONE_TIN = re.compile(r"\D*(?:[6-9]|[123]\d)(?: ?x ?\d\d?\b|[ -](?:inch|cm) )\D*[^\Ws\d]\W*$")  # "9x13 pan"
_EACH = re.compile(rf" {pattern('yields.each')}\W*$")
# How many characters of a text are read.
_LONGEST = 1500
_LONGEST_YIELD = 300


class Amount(NamedTuple):
    """A number or a range, and what follows it."""

    least: float
    most: float
    unit: str  # a key of the languages' `[units]`, "things" for any other word, and blank for none
    word: str  # the first after it

    @property
    def dimension(self) -> str:
        """Either "mass" or "volume", or else the unit."""
        if self.unit in _MASSES:
            return "mass"
        return "volume" if self.unit in _VOLUMES else self.unit

    @property
    def is_measure(self) -> bool:
        """Whether the number means something else without its unit."""
        return self.unit in MEASURES or self.unit == "dozen"


def number_of(text: str, unit: str = "") -> float:
    """Give the value of a text that matches `NUMBER`. The unit tells whether "1,250" is thousands.

    >>> number_of("1 1/2"), number_of("1,250", "gram"), number_of("1,250", "litre")
    (1.5, 1250.0, 1.25)
    """
    if fraction := _AS_FRACTION.fullmatch(text):
        whole, numerator, denominator, before_glyph, glyph = fraction.groups()
        if glyph:
            return int(before_glyph or 0) + unicodedata.numeric(glyph)
        return int(whole or 0) + int(numerator) / int(denominator)
    # Grams and millilitres come in thousands. With no unit of measure, a round number such as "1,250" does too.
    is_small_unit = MEASURES[unit] == 1 if unit in MEASURES else text.endswith("0")
    if " " in text or (is_small_unit and _THOUSANDS.fullmatch(text)):
        return float(text[:-4] + text[-3:])  # without the mark of thousands
    return float(text.replace(",", "."))


@lru_cache(maxsize=8192)
def unit_at(text: str) -> str:
    """Tell which unit a text starts with; see `Amount.unit`."""
    found = (unit for unit, terms in _TERMS_OF_UNIT.items() if terms.opening(text))
    return next(found, "things") if text else ""


@lru_cache(maxsize=256)
def amounts_in(text: str) -> Sequence[Amount]:
    """Read every number and range of a text, with its unit.

    >>> [amount[:3] for amount in amounts_in("2-3 c. à soupe (1½ oz)")]
    [(2.0, 3.0, 'tablespoon'), (1.5, 1.5, 'ounce')]
    """
    text = text[:_LONGEST].lower()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _SPACED_GLYPH.sub(r" \1", text))
    amounts = []
    for first, last, rest in _AMOUNT.findall(text):
        unit = unit_at(rest)
        least, most = sorted((number_of(first, unit), number_of(last or first, unit)))
        amounts.append(Amount(least, most, unit, rest.partition(" ")[0].strip(".,;)")))
    return amounts


def yields_in(text: str) -> list[Amount]:
    """Read the amounts in the words of a yield. The sizes of tins and of servings are left out.

    >>> [amount[:3] for amount in yields_in("6/8 people") + yields_in("one 9 inch pie, or 3/4 cup")]
    [(6.0, 8.0, 'servings'), (1.0, 1.0, ''), (0.75, 0.75, 'cup')]
    """
    text = text[:_LONGEST_YIELD].lower().partition("(serving size")[0]
    text = _NUMBER_WORD.sub(lambda word: str(NUMBER_OF_WORD[word[0]]), text)
    text = _SLASHED_RANGE.sub(_as_range, _SIZE.sub(" ", text))
    amounts = [amount for amount in amounts_in(text) if amount.most and amount.unit != "length"]
    if not amounts and _ONE_TIN.match(text):
        return [Amount(1, 1, "things", text.split()[-1].strip(".,;)"))]
    if len(amounts) > 1 and _EACH.search(text):  # "4 (3 fritters each)" makes 12.
        servings, *_, size = amounts
        amounts[-1] = size._replace(least=size.least * servings.least, most=size.most * servings.most)
    return amounts


def _as_range(match: re.Match[str]) -> str:
    """Rewrite "6/8 people" as the range "6-8". A true fraction, as in "3/4 cup" or "1/2 loaf", stays."""
    unit = unit_at(match[3])
    is_range = unit == "servings" or (unit not in MEASURES and match[1] != "1")
    return f"{match[1]}-{match[2]}" if is_range else match[0]
