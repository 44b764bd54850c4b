"""What a page says of itself in its head and its JSON-LD: its title, image, site, language and address.

`read_declared` collects the raw values. The other functions turn them into statements.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from harness.page.json_ld import MarkupItem, types_of
from harness.page.selectors import Locate
from harness.page.tree import decode_entities
from harness.records.checks import MARKUP
from harness.records.stated import PageReading, Statement, Weight, overruled
from harness.text.titles import is_stand_in, title_parts, without_site
from harness.text.words import shared_words

Declared = dict[str, list[str]]
_META_NAMES = frozenset(
    ("og:title", "og:site_name", "og:image", "og:url", "og:locale", "og:description", "twitter:image", "author")
) | {"og:type", "application-name", "description", "content-language"}
_PAGE_TYPES = frozenset({"article", "blogposting", "newsarticle", "webpage"})


class _Sources(NamedTuple):
    """Where a page may declare a field."""

    recipe_property: str  # blank if a Recipe has none for it
    stating: tuple[str, ...]  # keys of `Declared` that state it
    hinting: tuple[str, ...]  # and those that can only confirm a scraper's value


DECLARED_FIELDS = {
    "image": _Sources("image", ("og:image",), ("twitter:image",)),
    "site_name": _Sources("", ("website", "og:site_name"), ("other site name", "end of title", "application-name")),
    "language": _Sources("inlanguage", ("lang", "content-language"), ("og:locale",)),
    "canonical_url": _Sources("", ("canonical",), ("og:url",)),
}
# How well a heading of each level must fit the page's other names to be its title.
_LEAST_FIT = {"h1": 0.5, "h2": 0.9, "h3": 0.9}
_LONGEST_VALUE = 2000
_LONGEST_TITLE = 200
_MOST_VALUES = 10
_MOST_HEADINGS = 8


def read_declared(tree: LexborHTMLParser, items: list[tuple[MarkupItem, bool]]) -> Declared:
    """Collect values by the name of their meta tag, or as "title", "lang", "canonical", "website" and the like."""
    declared: Declared = {}
    for name, value in chain(_in_tags(tree), _in_items([item for item, is_listed in items if not is_listed])):
        if not isinstance(value, str):
            continue
        text = " ".join(decode_entities(value[:_LONGEST_VALUE]).split())
        if text and len(declared.get(name, ())) < _MOST_VALUES:
            declared.setdefault(name, []).append(text)
    for title in declared.get("title", []):
        parts = title_parts(title)
        declared["end of title"] = [parts[-1]] if len(parts) > 1 else []
    return declared


def _in_tags(tree: LexborHTMLParser) -> Iterator[tuple[str, object]]:
    """Yield the name and value of each declaration in the page's tags."""
    for node in tree.css('meta, link[rel="canonical" i], title'):
        attributes = node.attributes
        name = (attributes.get("property") or attributes.get("name") or attributes.get("http-equiv") or "").lower()
        if name in _META_NAMES:
            yield name, attributes.get("content")
        elif "href" in attributes:
            yield "canonical", attributes["href"] if node.tag == "link" else None
        elif node.tag == "title" and node.parent and node.parent.tag not in ("svg", "symbol", "g", "path"):
            yield "title", node.text()
    if root := tree.root:
        yield "lang", root.attrs.get("lang") or root.attrs.get("xml:lang")


def _in_items(items: list[MarkupItem]) -> Iterator[tuple[str, object]]:
    """Yield the same for JSON-LD objects: the site's names, an article's authors, and whether there are reviews."""
    by_id = {str(item["@id"]): item for item in items if "name" in item and "@id" in item}
    for item in items:
        types = types_of(item)
        if "website" in types:
            yield "website", item.get("name")
            yield "other site name", item.get("alternateName")
        elif "organization" in types:
            yield "other site name", item.get("name")
        elif "recipe" in types and item.get("review"):
            yield "review", "review"
        if not _PAGE_TYPES.isdisjoint(types):
            author = item.get("author")
            for person in author[:_MOST_VALUES] if isinstance(author, list) else [author]:
                yield "article author", _name_of(person, by_id)


def _name_of(person: object, by_id: dict[str, MarkupItem]) -> object:
    """Give an author's name, whether the author is a text, an object, or a reference to one."""
    return by_id.get(str(person.get("@id")), person).get("name") if isinstance(person, dict) else person


def site_names(declared: Declared) -> list[str]:
    """List the names that a page declares for its site."""
    return declared.get("website", []) + declared.get("og:site_name", [])


def declared_statements(field: str, reading: PageReading, declared: Declared) -> list[Statement]:
    """State one of `DECLARED_FIELDS`."""
    name, stating, hinting = DECLARED_FIELDS[field]
    texts = [*reading.markup.get(name, ())[:_MOST_VALUES], *(text for key in stating for text in declared.get(key, ()))]
    weights: dict[str, Weight] = {text: "hint" if _is_site_default(field, text, reading) else "open" for text in texts}
    weights |= {text: "hint" for key in hinting for text in declared.get(key, ()) if text not in weights}
    hints_last = sorted(weights, key=lambda text: weights[text] == "hint")
    return [Statement(text, MARKUP, weight=weights[text]) for text in hints_last]


def _is_site_default(field: str, text: str, reading: PageReading) -> bool:
    """Tell whether a value is only a site's default: its logo, or English for a recipe in another script."""
    if field == "language" and text.lower().startswith("en"):
        letters = [letter for letter in "".join(reading.markup.get("recipeinstructions", ()))[:300] if letter.isalpha()]
        return sum(letter.isascii() for letter in letters) < len(letters) / 2
    return field == "image" and is_stand_in(text)


def read_titles(reading: PageReading, declared: Declared, locate: Locate) -> list[Statement]:
    """State the title, by the markup's name, the main heading and the title of the browser's tab.

    The markup comes first if the page shows that name, or a heading that shares a word with it. Otherwise the heading
    overrules it.
    """
    sites = {name.casefold() for name in site_names(declared)}
    tabs = declared.get("og:title", [])[:1] + declared.get("title", [])[:1]
    subjects = []
    for tab in tabs:
        parts = [part for part in title_parts(tab) if part.casefold() not in sites]
        subjects += parts[:1]
    marked = (reading.markup.get("name") or reading.markup.get("headline") or [])[:1]
    of_markup = [Statement(name, MARKUP) for name in marked]
    of_tab = [Statement(subject, MARKUP, weight="open") for subject in subjects]
    heading = _main_heading(reading, marked + tabs + subjects, sites)
    if heading is None:
        return of_markup + of_tab
    element = reading.elements[reading.lines[heading].element]
    text = reading.text_of(element.start, element.end)[:_LONGEST_TITLE]
    plain = [without_site(name, sites) for name in marked]
    # The markup adds the site's name to the title, and the heading does not.
    if plain != marked and without_site(text, sites) == text:
        return [Statement(text, locate(heading, text)), Statement(plain[0], MARKUP), *overruled(of_markup)]
    if any(shared_words(name, text) or _is_shown(reading, name) for name in marked):
        return [*of_markup, Statement(text, ""), *of_tab]
    return [Statement(text, locate(heading, text)), *of_tab, *overruled(of_markup)]


def _is_shown(reading: PageReading, name: str) -> bool:
    """Whether a name is a whole line of the page, other than a link."""
    return name.casefold() in (line.text.casefold() for line in reading.lines if not line.is_link)


def _main_heading(reading: PageReading, names: list[str], sites: set[str]) -> int | None:
    """Find the line of the heading that is the recipe's title.

    An `h1` may be a logo, so it is the heading of the highest level that fits the page's other `names`. Failing that,
    it is the page's only `h1`, unless those names agree with each other.
    """
    lines = reading.lines
    starts: dict[str, list[int]] = {tag: [] for tag in _LEAST_FIT}
    for element in reading.elements:
        if element.tag in starts and lines[element.start].text.casefold() not in sites:
            starts[element.tag].append(element.start)
    for tag, least in _LEAST_FIT.items():
        fits = {index: _fit(lines[index].text, names) for index in starts[tag][:_MOST_HEADINGS]}
        if fits and max(fits.values()) >= least:
            return max(fits, key=fits.__getitem__)
    plain = [index for index in starts["h1"] if not lines[index].is_link]
    names_agree = any(shared_words(names[0], other) for other in names[1:] if other != names[0])
    return plain[0] if len(plain) == 1 and not names_agree else None


def _fit(heading: str, names: list[str]) -> float:
    """Give the share of a heading's words that a name has, less a little for the name's words that it lacks."""
    return max((shared_words(heading, name) * (0.8 + 0.2 * shared_words(name, heading)) for name in names), default=0)
