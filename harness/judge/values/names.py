"""Hold a title, an author or a site's name against the page."""

import re

from harness.judge.values.addresses import host_of
from harness.judge.values.results import AGREES, UNCHECKED, mismatch
from harness.records.checks import FieldCheck
from harness.records.names import name_words, shared_words
from harness.records.stated import Line, PageReading, Statement

_RECIPE_WORDS = "recipe rezept recept recette receta ricetta receita opskrift oppskrift przepis"
_SUBTITLE = re.compile(r"(?: [|–—-] |: | ?[(（]).*")
_LONGEST_CREDIT = 150


def compare_title(title: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare a title with each that the page gives its recipe. A subtitle or a word such as "recipe" may differ."""
    stated = [str(statement.value) for statement in statements]
    if any(_joined(title) in map(_joined, (name, _SUBTITLE.sub("", name))) for name in stated):
        return AGREES
    if not stated:
        return UNCHECKED
    kept = max(shared_words(name, f"{title} {_RECIPE_WORDS}") for name in stated)
    from_page = shared_words(title, " ".join([*stated, _RECIPE_WORDS]))
    adds_site = any(_is_added(site, title, stated) for site in _site_names(reading))
    if kept >= 0.7 and not adds_site and (from_page >= 0.7 or _is_shown(title, reading)):
        return AGREES
    # A recipe's box often has a heading of its own, on the subject of the page's.
    if from_page >= 0.3 and any(
        _joined(line.text) == _joined(title) for line in _short_lines(reading) if not line.is_link
    ):
        return AGREES
    kind = "adds to the title" if kept >= 0.7 else "lacks part of the title" if from_page == 1 else "wrong title"
    return FieldCheck("differs", kind, is_total_loss=kept < 0.5)


def _is_added(site: str, title: str, stated: list[str]) -> bool:
    return shared_words(site, title) == 1 and all(shared_words(site, name) < 1 for name in stated)


def compare_author(author: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare an author with each that the page credits. The site itself may stand for any of them."""
    if any(_is_same_name(author, str(statement.value)) for statement in statements):
        return AGREES
    is_site = any(_is_same_name(author, name) for name in [*_site_names(reading), host_of(reading.url)])
    if is_site or (statements and _is_shown(author, reading)):
        return UNCHECKED
    return mismatch(statements, "wrong author")


def compare_site_name(name: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare a site's name with those that the page declares, and with its host."""
    if any(_is_same_name(name, str(statement.value)) for statement in statements):
        return AGREES
    if not statements or statements[0].weight == "hint" or _is_same_name(name, host_of(reading.url)):
        return UNCHECKED
    return FieldCheck("differs", "wrong site name")


def _site_names(reading: PageReading) -> list[str]:
    return [str(statement.value) for statement in reading.statements.get("site_name", ())]


def _joined(name: str) -> str:
    return "".join(name_words(name))


def _is_same_name(one: str, other: str) -> bool:
    """Whether one is most of the other, as "Beth" is of "Beth - Budget Bytes", or is the other without spaces."""
    shorter, longer = sorted((_joined(one), _joined(other)), key=len)
    return (len(shorter) > 2 and shorter in longer) or max(shared_words(one, other), shared_words(other, one)) > 0.5


def _is_shown(name: str, reading: PageReading) -> bool:
    """Whether a short line of the page, or two such lines together, have this name."""
    return _joined(name) in "".join(_joined(line.text) for line in _short_lines(reading))


def _short_lines(reading: PageReading) -> list[Line]:
    return [line for line in reading.lines if len(line.text) <= _LONGEST_CREDIT]
