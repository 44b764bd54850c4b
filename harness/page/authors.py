"""Whom a page credits with its recipe.

A *byline* is a credit near the title or the ingredients: "By Ana Lima", "Author: Ana". It overrules an author in the
markup with whom it shares no word. Weaker signs are used only if there is neither.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from harness.addresses import host_of
from harness.page.declared import Declared, site_names
from harness.page.outline import RecipeOutline
from harness.page.selectors import Locate
from harness.records.checks import MARKUP
from harness.records.stated import Statement, overruled
from harness.text.credits import CREDIT, CREDIT_WORD
from harness.text.roles import PRICE
from harness.text.vocabulary import Terms, beginnings, listed
from harness.text.words import letters_in, shared_words, words_in

_CREDIT_WORDS = Terms("credits.before")  # may stand before "by", as "Recipe" and "Posted" do
_NOT_NAMES = Terms("credits.not_names")
_PER = Terms("credits.per")
_LABEL_BEGINNINGS = beginnings("credits.labels", "credits.before")
# The earlier items of a line such as "May 7 | By Ana".
_ITEM_BEFORE = re.compile(r".*(?:[|•·/,©\d]|\s[–—-]\s)")
_PRICE_AT_END = re.compile(rf"(?:{PRICE.pattern})[\d.,]* ?$")
_NAME_END = re.compile(
    r"[|•·/,;:(\d©]|\s[–—-]\s|(?<=\w\w\w)\.(?: |$)|(?:Last )?(?:Published|Updated|Posted|Modified|Jump)"
    r"| (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
)
# Words in lower case that may be part of a name.
_PARTICLES = frozenset({"and", "&", "de", "van", "der", "den", "von", "da", "di", "la", "le", "of", "the", "und", "et"})
_AUTHOR_CLASS = re.compile(r"(?:author|byline)(?:[-_]*name)?(?: |$)", re.I)
_ADDRESS = re.compile(r"https?://|^[#/]")
_LONGEST_LINE = 120  # characters
_MOST_WORDS = 6  # of a name
_MOST_MARKED = 5
_FARTHEST = 15  # lines from the title or the ingredients


class _Byline(NamedTuple):
    """A credit in the visible text."""

    line: int  # of the name
    name: str
    quote: str  # the name with its label


def read_authors(outline: RecipeOutline, declared: Declared, locate: Locate) -> list[Statement]:
    """State the author. The markup's comes first if a byline confirms it, or if there is no byline."""
    marked = [name for name in outline.reading.markup.get("author", [])[:_MOST_MARKED] if not _ADDRESS.search(name)]
    of_page = declared.get("article author", []) + declared.get("author", [])
    others = [Statement(name, MARKUP, name, "open") for name in of_page if not _ADDRESS.search(name)]
    markup = [Statement(name, MARKUP, name) for name in marked]
    # On an English page, "Par Boiled Rice" and "Door County Cherries" credit nobody.
    is_english = declared.get("lang", [""])[0].lower().startswith("en")
    bare_words = ["by"] if is_english else listed("credits.by")
    bylines = list(_bylines(outline, outline.lines_near(_FARTHEST), bare_words))
    if not bylines:
        if markup or others:
            return markup + others
        return list(islice(_weak_credits(outline, locate), 1))
    # A byline that is only the site's name is "open": it does not rule out that a person is the author.
    sites = [letters_in(site) for site in (*site_names(declared), *host_of(outline.reading.url).split("."))]
    text = [Statement(name, "", quote, "open" if _is_site(name, sites) else "firm") for _, name, quote in bylines]
    is_confirmed = any(shared_words(name, byline.name) for name in marked for byline in bylines)
    if markup and (is_confirmed or text[0].weight == "open"):
        return markup + text + others
    first = text[0]._replace(where=locate(bylines[0].line, bylines[0].name))
    rest = overruled(markup) if markup else others
    return [first, *text[1:], *rest]


def _is_site(name: str, sites: list[str]) -> bool:
    """Whether a name is the site's own. One word of that, as "Corrie" is of "Corrie Cooks", is a person's."""
    letters = letters_in(name)
    return any(letters in site if " " in name else letters == site for site in sites)


def _weak_credits(outline: RecipeOutline, locate: Locate) -> Iterator[Statement]:
    """Yield the names that stand alone in an element whose class says "author", and those credited further away."""
    for index in outline.lines_named(_AUTHOR_CLASS):
        text = outline.reading.lines[index].text
        if text.istitle() and 1 < len(text.split()) < 4 and _name_at_start(text, is_certain=False) == text:
            yield Statement(text, locate(index, text), weight="open")
    for index, name, quote in _bylines(outline, outline.lines_with(_LABEL_BEGINNINGS), bare_words=()):
        yield Statement(name, locate(index, name), quote, "open")


def _bylines(outline: RecipeOutline, indexes: list[int], bare_words: Collection[str]) -> Iterator[_Byline]:
    """Yield the first credit in each of the lines at `indexes`.

    A credit needs a label, such as "Author" or "Recipe by". Only the `bare_words`, such as "by", are enough alone.
    """
    lines = outline.reading.lines
    line_credits = [
        index
        for index in indexes
        if len(lines[index].text) <= _LONGEST_LINE and CREDIT_WORD.search(lines[index].text.lower())
    ]
    for index in line_credits:
        text = outline.short_texts[index] or lines[index].text
        for credit in CREDIT.finditer(text):
            if credit[0].islower() and _PRICE_AT_END.search(text, 0, credit.start()):
                continue  # In many languages "by" also means "per": "2 € par personne".
            before = _ITEM_BEFORE.sub("", text[: credit.start()])
            is_labelled = bool(credit["label"] or before.strip() or _CREDIT_WORDS.opening(text))  # "Posted May 7 by"
            is_credit = is_labelled or credit[0].strip(": ").lower() in bare_words
            if not is_credit or not all(map(_CREDIT_WORDS.term_of, words_in(before))):
                continue
            line = index
            rest = text[credit.end() :]
            if not rest and index + 1 in outline.neighbours(index):  # The name has a line of its own.
                line = index + 1
                rest = lines[line].text
            name = _name_at_start(rest, is_certain=is_labelled)
            if name and not outline.is_elsewhere(index, line_credits) and not outline.is_in_lists(index):
                yield _Byline(line, name, f"{before}{credit[0].strip()} {name}".strip())
                break


def _name_at_start(text: str, *, is_certain: bool) -> str:
    """Give the name that a text starts with, or a blank.

    `is_certain` says that a label announced a name. Otherwise a text that goes on as a sentence has none.
    """
    words = _NAME_END.split(text, maxsplit=1)[0].split()
    # The name ends before the next word in lower case.
    ends = (at for at, word in enumerate(words) if at > 0 and word[0].islower() and word not in _PARTICLES)
    count = next(ends, len(words))
    name = words[:count]
    while name and name[-1] in _PARTICLES:
        name.pop()
    if not name or len(name) > _MOST_WORDS or not name[0][0].isalpha():
        return ""
    is_sentence = len(words) - count > 2 or (name[0][0].islower() and len(words) > 1)
    if is_sentence and not is_certain:
        return ""
    if _PER.opening(name[0]) and (len(name) == 1 or name[0].islower()):  # "Pessoa" is a surname too.
        return ""
    return "" if _NOT_NAMES.find("", words_in(" ".join(name))[:2]) else " ".join(name)
