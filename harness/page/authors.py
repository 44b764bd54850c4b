"""Whom a page credits with its recipe."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from harness.addresses import host_of
from harness.page.declared import Declared, site_names
from harness.page.selectors import Locate
from harness.page.summary import RecipeOutline
from harness.records.checks import MARKUP
from harness.records.stated import Statement, overruled
from harness.text.credits import CREDIT, CREDIT_WORD
from harness.text.roles import PRICE
from harness.text.vocabulary import Terms, beginnings, listed
from harness.text.words import letters_in, shared_words, words_in

_CREDIT_WORDS, _NOT_NAMES = Terms("credits.before"), Terms("credits.not_names")
_PER = Terms("credits.per")
_OF_LABELS = beginnings("credits.labels", "credits.before")
_ITEM_BEFORE = re.compile(r".*(?:[|•·/,©\d]|\s[–—-]\s)")
_PRICE_AT_END = re.compile(rf"(?:{PRICE.pattern})[\d.,]* ?$")
_NAME_END = re.compile(
    r"[|•·/,;:(\d©]|\s[–—-]\s|(?<=\w\w\w)\.(?: |$)|(?:Last )?(?:Published|Updated|Posted|Modified|Jump)"
    r"| (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
)
_PARTICLES = frozenset({"and", "&", "de", "van", "der", "den", "von", "da", "di", "la", "le", "of", "the", "und", "et"})
_AUTHOR_CLASS = re.compile(r"(?:author|byline)(?:[-_]*name)?(?: |$)", re.I)
_ADDRESS = re.compile(r"https?://|^[#/]")
_LONGEST_LINE = 120
_MOST_WORDS = 6
_FARTHEST = 15


def read_authors(summary: RecipeOutline, declared: Declared, locate: Locate) -> list[Statement]:
    """State the author. The markup's comes first if a byline bears it out, or if there is no byline."""
    marked = [name for name in summary.reading.markup.get("author", [])[:5] if not _ADDRESS.search(name)]
    of_page = declared.get("article author", []) + declared.get("author", [])
    others = [Statement(name, MARKUP, name, "open") for name in of_page if not _ADDRESS.search(name)]
    markup = [Statement(name, MARKUP, name) for name in marked]
    # On an English page, "Par Boiled Rice" and "Door County Cherries" credit nobody.
    is_english = declared.get("lang", [""])[0].lower().startswith("en")
    bylines = list(_bylines(summary, summary.lines_near(_FARTHEST), ["by"] if is_english else listed("credits.by")))
    if not bylines:
        return markup + others or [*islice(_weak_credits(summary, locate), 1)]
    # A site that signs with its own name leaves room for a person.
    sites = [letters_in(site) for site in (*site_names(declared), *host_of(summary.reading.url).split("."))]
    text = [Statement(name, "", quote, "open" if _is_site(name, sites) else "firm") for _, name, quote in bylines]
    is_borne_out = any(shared_words(name, byline) for name in marked for _, byline, _ in bylines)
    if markup and (is_borne_out or text[0].weight == "open"):
        return markup + text + others
    line, name, _ = bylines[0]
    return [text[0]._replace(where=locate(line, name)), *text[1:], *(overruled(markup) or others)]


def _is_site(name: str, sites: list[str]) -> bool:
    """One word of a site's name, as "Corrie" is of "Corrie Cooks", is a person's."""
    letters = letters_in(name)
    return any(letters in site if " " in name else letters == site for site in sites)


def _weak_credits(summary: RecipeOutline, locate: Locate) -> Iterator[Statement]:
    """Yield the names that stand alone in an element whose class says "author", and those credited further away."""
    for index in summary.lines_named(_AUTHOR_CLASS):
        text = summary.reading.lines[index].text
        if text.istitle() and 1 < len(text.split()) < 4 and _name_at_start(text, is_certain=False) == text:
            yield Statement(text, locate(index, text), weight="open")
    for index, name, quote in _bylines(summary, summary.lines_with(_OF_LABELS), enough=()):
        yield Statement(name, locate(index, name), quote, "open")


def _bylines(summary: RecipeOutline, indexes: list[int], enough: Collection[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the line, name and wording of each credit in these lines. Only the words in `enough` need no label."""
    lines = summary.reading.lines
    found = [
        index
        for index in indexes
        if len(lines[index].text) <= _LONGEST_LINE and CREDIT_WORD.search(lines[index].text.lower())
    ]
    for index in found:
        text = summary.short_texts[index] or lines[index].text
        for credit in CREDIT.finditer(text):
            if credit[0].islower() and _PRICE_AT_END.search(text, 0, credit.start()):
                continue  # In many languages "by" also means "per": "2 € par personne".
            before = _ITEM_BEFORE.sub("", text[: credit.start()])
            is_labelled = bool(credit["label"] or before.strip() or _CREDIT_WORDS.opening(text))  # "Posted May 7 by"
            is_credit = is_labelled or credit[0].strip(": ").lower() in enough
            if not is_credit or not all(map(_CREDIT_WORDS.term_of, words_in(before))):
                continue
            rest, line = text[credit.end() :], index
            if not rest and index + 1 in summary.neighbours(index):
                rest, line = lines[index + 1].text, index + 1
            name = _name_at_start(rest, is_certain=is_labelled)
            if name and not summary.is_elsewhere(index, found) and not summary.is_in_lists(index):
                yield line, name, f"{before}{credit[0].strip()} {name}".strip()
                break


def _name_at_start(text: str, *, is_certain: bool) -> str:
    """Give the name that a text starts with. After a bare "by", a sentence that goes on has none."""
    words = _NAME_END.split(text, maxsplit=1)[0].split()
    count = next(
        (at for at, word in enumerate(words) if at and word[0].islower() and word not in _PARTICLES), len(words)
    )
    name = words[:count]
    while name and name[-1] in _PARTICLES:
        name.pop()
    goes_on = len(words) - count > 2 or (bool(name) and name[0][0].islower() and len(words) > 1)
    if not name or len(name) > _MOST_WORDS or (goes_on and not is_certain) or not name[0][0].isalpha():
        return ""
    if _PER.opening(name[0]) and (len(name) == 1 or name[0].islower()):  # "Pessoa" is a surname too.
        return ""
    return "" if _NOT_NAMES.find("", words_in(" ".join(name))[:2]) else " ".join(name)
