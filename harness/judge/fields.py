"""The table of fields, `FIELDS`: what a fault in each costs, and the function that compares its value with the page.

Each such function gets the scraper's value, the page's statements of that field (the best first), and all that the
page states. It returns AGREES, a fault, or UNCHECKED if the page neither confirms the value nor rules it out.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

from harness.addresses import host_of, typed_host
from harness.judge.lists import compare_list
from harness.judge.optional import compare_groups, compare_nutrients, compare_rating
from harness.records.checks import AGREES, MARKUP, UNCHECKED, EvidenceRow, FieldCheck
from harness.records.stated import Stated, Statement
from harness.text.amounts import Amount, yields_in
from harness.text.credits import byline_label
from harness.text.durations import durations_in
from harness.text.roles import LONGEST_INGREDIENT
from harness.text.titles import is_stand_in, without_site
from harness.text.vocabulary import listed
from harness.text.words import letters_in, name_words, numbers_in, shared_words

Statements = Sequence[Statement]
_RECIPE_WORDS = " ".join(listed("titles.recipe"))
_SUBTITLE = re.compile(r"(?: [|–—-] |: | ?[(（]).*")
_SLUG = re.compile(r"[a-z\d]+(?:[-_][a-z\d]+)+(?:\.html?)?")
_ADDRESS = re.compile(r"(?:https?:)?(?://)?(?:www\.)?([^/?#:]*)(?::\d+)?([^?#]*)", re.I)
_HAS_HOST = re.compile(r"\s*(?:https?:)?//\w", re.I)
# Sites serve one picture in many sizes: "soup-480x270.jpg".
_SIZE = re.compile(r"(?:-\d+x\d+|-scaled)*(?:\.\w{3,4})*$")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*", re.I)
_SAME_LANGUAGE = {"nb": "no", "nn": "no", "se": "sv", "dk": "da"}
_TIME_TOLERANCE = 0.03  # of the stated time, and at least a minute
_YIELD_TOLERANCE = 0.01
# Shares of a title's words.
_MOST_WORDS = 0.7
_SOME_WORDS = 0.3
_TOTAL_LOSS_UNDER = 0.5


class Field(NamedTuple):
    """How one field is judged."""

    compare: Callable[[Any, Statements, Stated], FieldCheck] = lambda *_: UNCHECKED
    types: tuple[type, ...] = ()  # a value of any other is at fault; none means any
    points: int = 20  # lost by a major fault; a minor one loses a fifth. An optional field loses them only if counted.


def mismatch(statements: Statements, kind: str, is_shown: Callable[[], bool] = lambda: False) -> FieldCheck:
    """Judge a value that matches no statement. It is a fault only if the page's first statement is firm.

    The fault is doubtful in two cases. Only the markup states the field, and `is_shown` finds the scraper's value in
    the text. Or only the text states it, and that statement is a guess.
    """
    if not statements or statements[0].weight != "firm":
        return UNCHECKED
    is_marked = [each.where == MARKUP for each in statements]
    fault = FieldCheck("differs", kind)
    if all(is_marked):
        return fault.doubted(is_shown())
    return fault.doubted(statements[0].is_guess and not any(is_marked))


def _short_lines(page: Stated) -> Iterator[str]:
    """Yield the short lines outside the ingredients and steps. A time or a yield would be in one of them."""
    listed = {item.line for found in page.lists.values() for item in found.items}
    lines = enumerate(page.reading.lines)
    return (line.text for at, line in lines if len(line.text) <= LONGEST_INGREDIENT and at not in listed)


def _texts(statements: Statements) -> list[str]:
    return [str(statement.value) for statement in statements]


def _is_declared(statements: Statements) -> bool:
    """Whether the page states the field outright, and does not only hint at it."""
    return bool(statements) and statements[0].weight != "hint"


def _compare_list(field: str, value: Any, _: Statements, page: Stated) -> FieldCheck:
    return compare_list(field, value, page)


def _compare_title(title: str, statements: Statements, page: Stated) -> FieldCheck:
    """Compare a title with the page's by their words. A subtitle, or a word such as "recipe", may differ."""
    stated = _texts(statements)
    if _SLUG.fullmatch(title) and title not in stated:
        return FieldCheck("differs", "an address for a title")
    if any(_joined(title) in map(_joined, (name, _SUBTITLE.sub("", name))) for name in stated):
        return AGREES
    if not stated:
        return UNCHECKED
    # How much of the page's title the scraper kept, and how much of the scraper's title is from the page's.
    kept = max(shared_words(name, f"{title} {_RECIPE_WORDS}") for name in stated)
    from_page = shared_words(title, " ".join([*stated, _RECIPE_WORDS]))
    sites = [site for site in _texts(page.values.get("site_name", ())) if shared_words(site, title) == 1]
    adds_site = without_site(title, sites) != title or any(
        all(shared_words(site, name) < 1 for name in stated) for site in sites
    )
    if kept >= _MOST_WORDS and not adds_site and (from_page >= _MOST_WORDS or _is_shown(title, page)):
        return AGREES
    # A recipe's box often has a heading of its own, on the subject of the page's.
    shares_long_word = any(len(word) > 4 and word in name_words(stated[0]) for word in name_words(title))
    is_on_subject = from_page >= _SOME_WORDS or shares_long_word
    unlinked_lines = (letters_in(line.text) for line in page.reading.lines if not line.is_link)
    if is_on_subject and letters_in(title) in unlinked_lines:
        return AGREES
    if kept >= _MOST_WORDS:
        return FieldCheck("differs", "adds to the title", is_minor=True)
    kind = "lacks part of the title" if from_page == 1 else "wrong title"
    is_guess = len(statements) == 1 and _is_shown(title, page)
    return FieldCheck("differs", kind, is_total_loss=kept < _TOTAL_LOSS_UNDER).doubted(is_guess)


def _compare_author(author: str, statements: Statements, page: Stated) -> FieldCheck:
    """Compare an author with those whom the page credits. The site's own name in their place is no fault."""
    as_markup = [author] == page.reading.markup.get("author")
    if author.startswith(("/", "http://", "https://")):
        return FieldCheck("differs", "an address for a name", as_markup=as_markup)
    if names := [name for name in _texts(statements) if _is_same_name(author, name)]:
        rows = [EvidenceRow(name, author) for name in names if byline_label(author) and not byline_label(name)]
        if rows:
            return FieldCheck("differs", "adds a label", is_minor=True, as_markup=as_markup, rows=rows[:1])
        return AGREES
    sites = [*_texts(page.values.get("site_name", ())), host_of(page.reading.url)]
    if any(_is_same_name(author, site) for site in sites) or (statements and _is_shown(author, page)):
        return UNCHECKED
    return mismatch(statements, "wrong author")


def _compare_site_name(name: str, statements: Statements, page: Stated) -> FieldCheck:
    """Compare a site's name with the page's, or with its host.

    The library falls back on the author's name. That is a fault, and a minor one if the two are named alike.
    """
    sites, host = _texts(statements), host_of(page.reading.url)
    is_host = _is_same_name(name, host) or _joined(max(host.split("."), key=len)) in _joined(name)
    is_author = _joined(name) in map(_joined, _texts(page.values.get("author", ())))
    is_sites = any(_joined(name) in _joined(site) for site in sites) or (is_host and not _is_declared(statements))
    if is_author and not is_sites and _joined(name) not in _joined(host):
        return FieldCheck(
            "differs", "the author as the site", is_minor=any(_is_same_name(name, site) for site in sites)
        )
    if any(_is_same_name(name, site) for site in sites):
        return AGREES
    return FieldCheck("differs", "wrong site name") if _is_declared(statements) and not is_host else UNCHECKED


def _joined(name: str) -> str:
    """Give a name's words without spaces or signs, so that "Budget Bytes" equals "budgetbytes"."""
    return "".join(name_words(name))


def _is_same_name(one: str, other: str) -> bool:
    """Whether one is most of the other, as "Beth" is of "Beth - Budget Bytes", or is the other without spaces."""
    shorter, longer = sorted((_joined(one), _joined(other)), key=len)
    return (len(shorter) > 2 and shorter in longer) or max(shared_words(one, other), shared_words(other, one)) > 0.5


def _is_shown(name: str, page: Stated) -> bool:
    """Whether a short line of the page, or two such lines together, have this name."""
    short = (line.text for line in page.reading.lines if len(line.text) <= LONGEST_INGREDIENT)
    return letters_in(name.replace("'", "")) in letters_in(" ".join(short))


def _compare_time(minutes: float, statements: Statements, page: Stated) -> FieldCheck:
    """Compare minutes with each time, or range of times, that the page states."""
    for statement in statements:
        slack = max(1, _TIME_TOLERANCE * float(statement.value))
        if statement.least - slack <= minutes <= statement.most + slack:
            return AGREES
    shown = (found.most for line in _short_lines(page) for found in durations_in(line))
    return mismatch(statements, "wrong time", lambda: minutes in shown)


def _compare_yield(value: str | float, statements: Statements, page: Stated) -> FieldCheck:
    """Compare a yield's number and unit. Both must be from one phrase: "8 people (makes 1 loaf)" is not "8 loaves"."""
    stated = [amount for text in _texts(statements) for amount in yields_in(text)]
    if not stated:
        is_zero = numbers_in(str(value)) == ["0"]
        return FieldCheck("differs", "no number", suspect="a yield of nothing") if is_zero else UNCHECKED
    if not (found := yields_in(str(value))):
        return mismatch(statements, "no number")
    given = found[0]
    comparable = stated
    if given.unit not in ("", "servings", "dozen") and not given.word.startswith("item"):
        comparable = [amount for amount in stated if amount.unit not in ("", "servings")] or stated
    elif given.unit == "servings" and stated[0].is_measure:  # What a volume comes to in pieces is no servings.
        comparable = [amount for amount in stated if amount.unit != "things"]
    if any(_is_same_yield(given, amount) for amount in comparable):
        return AGREES
    has_number = any(amount.least <= given.most <= amount.most for amount in stated)
    if has_number or any(int(amount.most) == given.most for amount in stated):  # It is plainly the same yield, cut.
        return mismatch(statements, "wrong unit" if has_number else "wrong number")
    shown = (number for line in _short_lines(page) for number in numbers_in(line))
    return mismatch(statements, "wrong number", lambda: f"{given.most:g}" in shown)


def _is_same_yield(given: Amount, stated: Amount) -> bool:
    if (given.unit == "dozen") != (stated.unit == "dozen") and stated.unit:
        given, stated = _without_dozens(given), _without_dozens(stated)
    # "40 servings" will do for 40 meatballs, but not for 40 grams.
    if (stated.is_measure and given.dimension != stated.dimension) or (given.is_measure and stated.unit == "servings"):
        return False
    return stated.least - _YIELD_TOLERANCE <= given.most and given.least <= stated.most + _YIELD_TOLERANCE


def _without_dozens(amount: Amount) -> Amount:
    return Amount(12 * amount.least, 12 * amount.most, "things", "") if amount.unit == "dozen" else amount


def _compare_image(url: str, statements: Statements, _: Stated) -> FieldCheck:
    """Check that an image is a full address, and no placeholder. Another size or another picture is no fault."""
    if is_stand_in(url) and _is_declared(statements):
        return FieldCheck("differs", "placeholder")
    if not _HAS_HOST.match(url):
        return FieldCheck("differs", "relative address" if "/" in url or "." in url else "no address")
    return AGREES if _picture(url) in map(_picture, _texts(statements)) else UNCHECKED


def _compare_canonical_url(url: str, statements: Statements, page: Stated) -> FieldCheck:
    """Accept the page's own address, or the one that it declares. The scheme, "www." and the query may differ."""
    page_url = page.reading.url
    if _resolved(url, page_url) in (_resolved(address, page_url) for address in [page_url, *_texts(statements)]):
        return AGREES
    return FieldCheck("differs", "wrong address") if _is_declared(statements) else UNCHECKED


def _compare_host(host: str, _: Statements, page: Stated) -> FieldCheck:
    """Confirm a host if it is the page's. Another is no fault: a scraper for several domains names only one."""
    return AGREES if typed_host(host) == host_of(page.reading.url) else UNCHECKED


def _host_and_path(url: str) -> tuple[str, str]:
    found = _ADDRESS.match(url.strip()[:2000])
    return (found[1].lower(), unquote(found[2]).rstrip("/")) if found else ("", "")


def _resolved(url: str, base: str) -> tuple[str, str]:
    try:
        return _host_and_path(urljoin(base, url))
    except ValueError:
        return "", url


def _picture(url: str) -> str:
    """Give a picture's file name without its size and extension: "soup" for ".../soup-480x270.jpg"."""
    return _SIZE.sub("", _host_and_path(url)[1].rpartition("/")[2][-200:])


def _compare_language(code: str, statements: Statements, _: Stated) -> FieldCheck:
    """Compare a language with the one that the page declares. The region may differ."""
    stated = set(map(_language, _texts(statements)))
    if _language(code) in stated:
        return AGREES
    # Editors declare "en" by default, so a scraper may well know better.
    is_declared = any(len(language) <= 3 and language != "en" for language in stated)
    return FieldCheck("differs", "wrong language") if is_declared else UNCHECKED


def _language(code: str) -> str:
    """Give the first language of a code, without its region: "en" for "en-US, de"."""
    first = code.partition(",")[0].strip().lower()
    tag = _LANGUAGE_TAG.fullmatch(first)
    return _SAME_LANGUAGE.get(tag[1], tag[1]) if tag else first


_TEXT, _NUMBER = (str,), (int, float)
# A field that is not here is checked only for presence and for suspect values.
FIELDS = {
    "title": Field(_compare_title, _TEXT, 50),
    "ingredients": Field(partial(_compare_list, "ingredients"), points=50),
    "instructions": Field(partial(_compare_list, "instructions"), points=50),
    "total_time": Field(_compare_time, _NUMBER),
    "yields": Field(_compare_yield, _TEXT + _NUMBER),
    "author": Field(_compare_author, _TEXT),
    "image": Field(_compare_image, _TEXT),
    "site_name": Field(_compare_site_name, _TEXT, 5),
    "language": Field(_compare_language, _TEXT, 5),
    "canonical_url": Field(_compare_canonical_url, _TEXT, 5),
    "host": Field(_compare_host, _TEXT, 5),
    "prep_time": Field(_compare_time, _NUMBER),
    "cook_time": Field(_compare_time, _NUMBER),
    "ratings": Field(compare_rating, _NUMBER),
    "nutrients": Field(compare_nutrients, (dict,)),
    "ingredient_groups": Field(compare_groups, (list,)),
    **{name: Field(types=_TEXT) for name in ("category", "cooking_method", "cuisine", "description")},
    **{name: Field(types=(list,)) for name in ("equipment", "keywords", "reviews")},
    **{name: Field(types=(str, list)) for name in ("dietary_restrictions", "notes")},
    "ratings_count": Field(types=_NUMBER),
}


def field_named(name: str) -> Field:
    """Give a field's entry in the table."""
    return FIELDS.get(name) or Field()
