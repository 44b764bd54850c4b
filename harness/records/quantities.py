"""Numbers and yields as recipes write them: "1½", "3 1/2 cups", "4 to 6 servings", "2 dozen"."""

import re
import unicodedata
from typing import Literal, NamedTuple

_GLYPH = "[¼-¾⅐-⅞]"
NUMBER = (
    rf"(?<![\d/])(?:(?:\d{{1,3}}[ -])?\d{{1,2}}[/⁄][1-9]\d?(?!\d)|(?:\d{{1,3}} ?)?{_GLYPH}"
    r"|\d{1,6}(?:[.,]\d{1,3})?(?!\d))"
)
# What stands between the ends of a range.
TO = r" ?\(?(?:[-–—~〜～]|to|or|bis|à|a|á|tot|till?|do|ou|o|eller|до) ?"
_FRACTION = re.compile(rf"(?:(\d+)[ -])?(\d+)[/⁄](\d+)|(\d*) ?({_GLYPH})")
_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d00")
_QUANTITY = re.compile(rf"({NUMBER})(?:{TO}({NUMBER}))?\)? ?([^\W\d_]*)", re.I)
_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"), 1
    )
}
NUMBER_WORD = rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b"
_NUMBER_WORD = re.compile(NUMBER_WORD)

Unit = Literal["", "servings", "dozen", "mass", "volume", "length", "things"]
_PATTERN_OF_UNIT: dict[Unit, str] = {
    "servings": r"servings?|serves|people|pers|os|人|fő(?:re)?|(?:per+son|por[tczsçț]|pessoa|osob|osób|raci|comensal"
    r"|adag|annos|kişi|порци|порці|персон|μερίδ|άτομ|人[分前份]|인분).*",
    "dozen": r"doz|dozens?|dutzend|douzaines?|docenas?|dúzias?",
    "mass": r"gr?|kg|(?:kilo)?gram.*|kilos?|lbs?|pounds?|oz|ounces?|г|кг",
    "volume": r"[mcd]?l|(?:milli)?lit(?:er|re|ro|ri)s?|cups?|pints?|quarts?|qts?|gallons?|мл|л",
    "length": r"cm|mm|inch|inches|in|x|см",
}
_UNIT = re.compile("|".join(f"(?P<{unit}>{pattern})" for unit, pattern in _PATTERN_OF_UNIT.items()))


class Quantity(NamedTuple):
    """A number or a range, and the kind of word that follows it."""

    least: float
    most: float
    unit: Unit  # blank without a word, and "things" for any word that is no unit: cookies, loaves

    @property
    def is_measure(self) -> bool:
        """Whether the number means something else without its unit."""
        return self.unit in ("dozen", "mass", "volume")


def number_of(text: str) -> float:
    """Give the value of a text that matches `NUMBER`."""
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below, before_glyph, glyph = fraction.groups()
        return int(whole or before_glyph or 0) + (unicodedata.numeric(glyph) if glyph else int(above) / int(below))
    return float(text.replace(",", "").replace(".", "") if _THOUSANDS.fullmatch(text) else text.replace(",", "."))


def unit_of(word: str) -> Unit:
    """Tell what kind of unit a word in lower case is."""
    found = _UNIT.fullmatch(word)
    return next((unit for unit in _PATTERN_OF_UNIT if found[unit]), "") if found else "things" if word else ""


def _with_digits(text: str) -> str:
    """Put a text in lower case, with digits for the English words of small numbers."""
    return _NUMBER_WORD.sub(lambda word: _NUMBER_WORDS[word[0]], text.lower())


def quantities_in(text: str) -> list[Quantity]:
    """Find the quantities in the words of a yield. The sizes of tins and of servings are left out."""
    found = []
    for first, last, word in _QUANTITY.findall(_with_digits(text[:300]).partition("(serving size")[0]):
        least, most = sorted((number_of(first), number_of(last or first)))
        found.append(Quantity(least, most, unit_of(word)))
    return [quantity for quantity in found if quantity.most and quantity.unit != "length"]
