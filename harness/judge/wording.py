"""How two wordings of one ingredient or step differ: in an amount, a unit, a food or a stray word.

`lists.py` has already paired the lines. `given` is the scraper's line, and `shown` is the page's. A function that
names a fault gives one of `lists.KINDS`, or a blank if there is none.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from harness.text.amounts import MEASURES, UNITS, Amount, amounts_in, unit_at
from harness.text.roles import FOODS, is_promotion
from harness.text.words import Words, has_number, is_unspaced, letters_in, numbers_in, weight, words_in

# What a database computed, and no cook would write: "18.20 gm".
_UNROUNDED = re.compile(r"\d\d[.,]\d\d+ ?(?:g|gm|ml)\b")
_STEP_NUMBER = re.compile(r"\W*(?:[^\W\d]{1,8} ?)?\d{1,2}(?![\d/])")
_REMARK = re.compile(r"\([^()]*\)|, .*")
_CONVERTED = re.compile(r"\(\W?\d[^()]*\)")  # "(100 g out of shell)"
# What a program prints for a missing value.
_NULL_WORDS = frozenset({"undefined", "null", "none", "nan"})
_DOUBLED_SIGN = re.compile(r"\(\(|\(,|,\s*,|\(\s*\)")
# Two words without the space between them, as in "stir.Then" or "saltPepper".
_NO_SPACE = re.compile(r"\b[^\W\d]{2,}+[.!:]?[A-ZÀ-Þ][^\W\d]+|\b[^\W\d][a-zà-ÿ]++[A-ZÀ-Þ][^\W\d]*")
# How far an amount may be off: by rounding, and by conversion into another unit.
_ROUNDING, _CONVERSION = 0.07, 0.35
_LEAST_TOLERANCE = 0.051  # Rounding to one decimal is always allowed.
_LONGEST_STEP = 1500  # `amounts_in` reads no further, so the last amounts of a longer step are not compared.


def ingredient_fault(given: str, shown: str, is_on_page: Callable[[str], bool]) -> str:
    """Name the way in which an ingredient differs from the page's line, or give a blank.

    >>> ingredient_fault("1 cup salt", "1 tsp salt", bool), ingredient_fault("5 ml salt", "1 tsp salt", bool)
    ('units changed', '')

    `is_on_page` tells whether the page has a word anywhere.
    """
    has_doubled_sign = bool(_DOUBLED_SIGN.search(given)) and not _DOUBLED_SIGN.search(shown)
    if not has_doubled_sign and words_in(given) == words_in(shown) and numbers_in(given) == numbers_in(shown):
        return ""
    given_name, shown_name = name_of(given), name_of(shown)
    if shown_name and not given_name and letters_in(given) != letters_in(shown):
        return "names lost"
    if fault := _amount_fault(given, shown):
        return fault
    new = _words_not_in(given_name, shown_name)
    lost = _words_not_in(shown_name, given_name)
    is_not_on_page = bool(new) and not any(map(is_on_page, new))
    if new and lost and not _NULL_WORDS.issuperset(new):
        # What follows a comma or stands in brackets is a remark, which may be worded in any way.
        is_of_name = not set(lost).isdisjoint(words_in(_REMARK.sub("", shown)))
        if lost == shown_name or (is_of_name and (is_not_on_page or FOODS.find("", [*lost, *new]))):
            return "foods changed"
    if (
        has_doubled_sign
        or (is_not_on_page and (not lost or _NULL_WORDS.issuperset(new)))
        or _has_stray_token(given, shown)
    ):
        return "stray words"
    is_cut = not new and not set(lost).isdisjoint(words_in(_CONVERTED.sub("", shown))) and not is_promotion(shown)
    return "words lost" if is_cut and letters_in(given) != letters_in(shown) else ""


def _has_stray_token(given: str, shown: str) -> bool:
    """Whether an ingredient has an amount of zero, words before its amount, or a number or a shop's button after it."""
    ours, theirs = amounts_in(given), amounts_in(shown)
    before, is_whole, after = given.partition(shown)
    has_words_before = bool(words_in(before)) and shown[0].isnumeric()
    if is_whole and theirs and (has_words_before or is_promotion(after) or (has_number(after) and not words_in(after))):
        return True
    return bool(ours) and not ours[0].most and all(amount.most for amount in theirs)


def name_of(text: str) -> Words:
    """Give the words of an ingredient without its units."""
    words = words_in(text)
    return words if is_unspaced(text) else [word for word in words if not UNITS.term_of(word)]


def is_among(word: str, others: Words, letters: str) -> bool:
    """Whether a word is among `others`, even with another ending or glued to one. `letters` is `others`, joined."""
    return word[: max(len(word) - 2, 4)] in letters if len(word) > 2 else word in others


def _words_not_in(words: Words, others: Words) -> Words:
    """Give the words that `others` lack in any form. Give none if they amount to only a letter or two."""
    letters = "".join(others)
    absent = [
        word
        for word in words
        if not is_among(word, others, letters)
        and not any(is_among(other, [word], word) for other in others if len(other) > 2)
    ]
    return absent if weight(absent) > 2 else []


def _amount_fault(given: str, shown: str) -> str:
    """Name the way in which an ingredient's amount or unit differs from the page's. A conversion is no fault."""
    scraped = amounts_in(given)
    on_page = [amount for amount in amounts_in(shown) if amount.most]
    if not on_page:
        return ""
    if not scraped:
        # A number in a remark is no amount.
        return "amounts lost" if has_number(shown[:3] + shown[-5:]) or on_page[0].is_measure else ""
    first, stated = scraped[0], on_page[0]
    is_kept = any(_is_close(each, stated) and each.unit == stated.unit for each in scraped)
    has_same_words = letters_in(given) == letters_in(shown)
    # Where the words are the same, a later number cannot stand in for the first.
    if stated.unit and not is_kept and has_same_words and numbers_in(given) != numbers_in(shown):
        if len(scraped) < len(on_page) and not (on_page[1].unit == stated.unit == first.unit):
            return "amounts lost"
        if len(scraped) == len(on_page) and first.unit == stated.unit:
            return "amounts changed"
    if _UNROUNDED.search(given) and not any(_is_close(first, other) for other in on_page):
        return "amounts changed"
    if any(_is_converted(first, other) for other in on_page):
        return ""
    if same_number := [other for other in on_page if _is_close(first, other)]:
        return "" if has_same_words else _unit_fault(first, same_number, given)
    if any(_is_close(each, stated) for each in scraped):  # The page's amount is there, but another stands before it.
        return "amounts changed" if first.unit in ("", stated.unit) and len(scraped) > len(on_page) else ""
    # A weight and a volume cannot be compared.
    return "amounts changed" if any(first.dimension == other.dimension for other in on_page) else ""


def _unit_fault(given: Amount, stated: list[Amount], text: str) -> str:
    """Compare the unit of an amount with those that the page has after the same number."""
    if not all(each.unit in MEASURES for each in stated):
        return ""
    if given.unit in MEASURES:
        return "" if any(_is_alike_in_size(given, each) for each in stated) else "units changed"
    has_unit = any(unit_at(word) in (*MEASURES, "other") for word in words_in(text)) or is_unspaced(text)
    return "" if has_unit else "units lost"


def _is_alike_in_size(one: Amount, other: Amount) -> bool:
    """Whether two units are the same, or as good as that, as a gram and a millilitre are."""
    return MEASURES[one.unit] == MEASURES[other.unit]


def _is_converted(one: Amount, other: Amount) -> bool:
    """Whether two amounts are about the same quantity in different units, as 5 ml and 1 tsp are."""
    if one.unit == other.unit or one.unit not in MEASURES or other.unit not in MEASURES:
        return False
    factor = MEASURES[one.unit] / MEASURES[other.unit]
    return _is_close(one._replace(least=one.least * factor, most=one.most * factor), other, _CONVERSION)


def _is_close(one: Amount, other: Amount, tolerance: float = _ROUNDING) -> bool:
    """Whether two amounts or ranges overlap, within a tolerance. Their units are ignored."""
    slack = max(tolerance * other.most, _LEAST_TOLERANCE)
    return one.least <= other.most + slack and other.least - slack <= one.most


def step_fault(given: str, shown: str) -> str:
    """Compare the numbers in two steps that have the same words, but for the step's own number."""
    ours, theirs = amounts_in(given), amounts_in(shown)
    if _STEP_NUMBER.match(shown):
        theirs = theirs[1:]
    if max(len(given), len(shown)) > _LONGEST_STEP:
        theirs = theirs[:-2]
    if all(any(_is_close(each, amount) for each in ours) for amount in theirs):
        return ""
    return "amounts lost" if len(ours) < len(theirs) else "amounts changed"


def is_scaled(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether most amounts differ by one factor, as they do for another number of servings."""
    amounts = [(amounts_in(one), amounts_in(other)) for one, other in pairs]
    factors = sorted(ours[0].most / theirs[0].most for ours, theirs in amounts if ours and theirs and theirs[0].most)
    if len(factors) < 3:
        return False
    usual = factors[len(factors) // 2]
    if abs(usual - 1) <= _ROUNDING:
        return False
    slack = max(_ROUNDING * usual, _LEAST_TOLERANCE)
    agreeing = sum(abs(factor - usual) <= slack for factor in factors)
    return 2 * agreeing > len(factors)


def has_same_total(given: Sequence[str], shown: Sequence[str]) -> bool:
    """Whether some lines for one food add up to what others do, as "100 g butter" and twice "50 g butter"."""
    ours, theirs = ([amount for text in side for amount in amounts_in(text)[:1]] for side in (given, shown))
    if not ours or not theirs:
        return not ours and not theirs
    one, other = (sum(each.most * MEASURES.get(each.unit, 1) for each in side) for side in (ours, theirs))
    return abs(one - other) <= _ROUNDING * other


def glued_lines(given: Sequence[str], items: Sequence[str]) -> list[tuple[str, str]]:
    """Find the given lines with a word that the page has only as two or three words, such as "theoil".

    Give pairs of the page's line and the given one.
    """
    shown = {tuple(words_in(item)) for item in items}
    changed = [text for text in given if tuple(words_in(text)) not in shown and not is_unspaced(text)]
    if not changed:
        return []
    whole = " ".join(items)
    words = words_in(re.sub(r"\b[-'’]\b", "", whole))
    # Every two or three neighbouring words of the page, written as one.
    twos = [one + other for one, other in pairwise(words)]
    threes = [two + third for two, third in zip(twos, words[2:], strict=False)]
    joined = {*twos, *threes}.difference(words)

    def glued_words(text: str) -> list[str]:
        long_words = [word for word in words_in(text) if len(word) > 4]
        without_space = [letters_in(joint) for joint in _NO_SPACE.findall(text) if joint not in whole]
        return [word for word in long_words + without_space if word in joined]

    glued = [(text, glued_words(text)) for text in changed]
    # A single word made of two is no fault, since it may be a spelling: "corn flour" and "cornflour".
    found = {word for _, words in glued for word in words}
    if len(found) < 2 and found.isdisjoint(threes):
        return []
    letters_of = {item: letters_in(item) for item in items}

    def page_line_with(glued_word: str) -> str:
        return next((item for item, letters in letters_of.items() if glued_word in letters), "")

    return [(page_line_with(words[0]), text) for text, words in glued if words]
