"""Whether two wordings of one ingredient give the same amount."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

from harness.judge.lists.words import letters_in, numbers_in, words_in

# Some pages show a garbled fraction, "1Â¼", where their markup has a sound one.
_FRACTION_SIGN = re.compile("â?([¼-¾⅐-⅞])")
_AMOUNT = re.compile(
    r"(?:(?:(?P<whole>\d{1,4})(?: and | ?[ &+-] ?))?(?P<over>\d{1,3}) ?[/⁄∕] ?(?P<under>[1-9]\d?)(?!\d)"
    r"|(?P<thousands>[1-9]\d{0,2}[,. ]\d00)(?!\d)|(?P<decimal>\d{0,6}[.,]\d{1,20}|\d{1,9}))"
    r"(?= ?(?P<unit>[^\W\d]*))"
)
# What a database computed, and no cook would write: "18.20 gm".
_UNROUNDED = re.compile(r"\d\d[.,]\d\d+ ?(?:g|gm|ml)\b")
_STEP_NUMBER = re.compile(r"\W*(?:[^\W\d]{1,8} ?)?\d{1,2}(?![\d/])")
# Units without which a number means something else, unlike "piece" or "clove".
_UNITS = (
    "g gr gram grams kg ml cl dl l oz ounce ounces lb lbs pound pounds cup cups tbsp tsp tablespoon tablespoons "
    "teaspoon teaspoons el tl msk tsk spsk ss ts rkl taza tazas xícara xícaras г гр кг мл л γρ"
)
_MEASURES = frozenset(_UNITS.encode().split())
_ROUNDING = 0.07
_LONGEST = 1500


class Amount(NamedTuple):
    """A number, and the word after it."""

    value: float
    unit: str


def amounts_in(text: str) -> list[Amount]:
    """Read every number of a text, be it written as 1.5, 1,5, 1 1/2 or 1½."""
    text = text[:_LONGEST].lower()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _FRACTION_SIGN.sub(r" \1", text)).replace("  ", " ")
    amounts = []
    for found in _AMOUNT.finditer(text):
        if found["over"]:
            values = [int(found["whole"] or 0) + int(found["over"]) / int(found["under"])]
        elif digits := found["thousands"]:
            values = [float(digits[:-4] + digits[-3:]), float(f"{digits[:-4]}.{digits[-3:]}")]
        else:
            values = [float(found["decimal"].replace(",", "."))]
        amounts += [Amount(value, found["unit"]) for value in values]
    return amounts


def compare_amounts(given: str, stated: str) -> Literal["same", "lost", "changed"]:
    """Compare an ingredient's amount with the page's. Another unit, or rounding, is no change."""
    if numbers_in(given) == numbers_in(stated):
        return "same"
    ours, theirs = amounts_in(given), [amount for amount in amounts_in(stated) if amount.value]
    if not theirs:
        return "same"
    if not ours:
        return "lost"
    if letters_in(given) == letters_in(stated) and (verdict := _compare_first(ours, theirs)) != "same":
        return verdict
    if any(_is_close(ours[0].value, other.value) for other in theirs):
        return "same"
    if any(_is_close(theirs[0].value, other.value) for other in ours):
        return "changed" if ours[0].unit in ("", theirs[0].unit) and len(ours) > len(theirs) else "same"
    if _UNROUNDED.search(given) and not _UNROUNDED.search(stated):
        return "changed"
    return "changed" if any(ours[0].unit == other.unit for other in theirs) else "same"


def _compare_first(ours: list[Amount], theirs: list[Amount]) -> Literal["same", "lost", "changed"]:
    """Compare the first amounts of two lines with the same words, where a later number cannot stand in for it."""
    first = theirs[0]
    if not first.unit or any(_is_close(each.value, first.value) and each.unit == first.unit for each in ours):
        return "same"
    if len(ours) < len(theirs):
        return "same" if any(each.unit == first.unit for each in ours) and theirs[1].unit == first.unit else "lost"
    return "changed" if len(ours) == len(theirs) and ours[0].unit == first.unit else "same"


def lacks_unit(given: str, stated: str) -> bool:
    """Whether an ingredient has the page's number without its weight or volume: "2 flour" for "2 cups flour"."""
    ours, theirs = words_in(given), words_in(stated)
    if not ours or len(theirs) < 2 or theirs[0] not in _MEASURES or ours[0] != theirs[1] or theirs[0] in ours:
        return False
    return bool(numbers := numbers_in(given)) and numbers[:1] == numbers_in(stated)[:1]


def lacks_name(given: str, stated: str) -> bool:
    """Whether an ingredient is only the amount of the page's: "2 cups" for "2 cups flour"."""
    return _MEASURES.issuperset(words_in(given)) and not _MEASURES.issuperset(words_in(stated))


def compare_step_amounts(given: str, stated: str) -> Literal["same", "lost", "changed"]:
    """Compare the numbers in two steps that have the same words, but for the step's own number."""
    if given == stated:
        return "same"
    ours, theirs = amounts_in(given), amounts_in(stated)[bool(_STEP_NUMBER.match(stated)) :]
    if len(given) > _LONGEST or len(stated) > _LONGEST:
        theirs = theirs[:-2]
    absent = [amount for amount in theirs if not any(_is_close(other.value, amount.value) for other in ours)]
    return "same" if not absent else "lost" if len(ours) < len(theirs) else "changed"


def is_scaled(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether most amounts differ by one factor, as they do for another number of servings."""
    amounts = [(amounts_in(given), amounts_in(stated)) for given, stated in pairs]
    factors = sorted(ours[0].value / theirs[0].value for ours, theirs in amounts if ours and theirs and theirs[0].value)
    if len(factors) < 3 or _is_close(usual := factors[len(factors) // 2], 1):
        return False
    return 2 * sum(_is_close(factor, usual) for factor in factors) > len(factors)


def _is_close(one: float, other: float) -> bool:
    return abs(one - other) <= max(_ROUNDING * other, 0.051)
