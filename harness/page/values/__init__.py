"""What a page states for the fields that have a single value, and for the optional ones."""

from functools import partial

from selectolax.lexbor import LexborHTMLParser

from harness.page.markup import Item
from harness.page.values.authors import read_authors
from harness.page.values.declared import Declared, read_declared
from harness.page.values.layout import Layout
from harness.page.values.locating import locate
from harness.page.values.optional import read_optional
from harness.page.values.times import read_times
from harness.page.values.titles import read_titles
from harness.page.values.yields import read_yields
from harness.records.checks import MARKUP
from harness.records.names import is_stand_in
from harness.records.stated import PageReading, Statement, Weight

# For each field: its property in the Recipe, and the declarations that state it and that only hint at it.
_SOURCES = {
    "image": ("image", ("og:image",), ("twitter:image",)),
    "site_name": ("", ("website", "og:site_name"), ("other site name", "end of title", "application-name")),
    "language": ("inlanguage", ("lang", "content-language"), ("og:locale",)),
    "canonical_url": ("", ("canonical",), ("og:url",)),
}


def read_statements(
    reading: PageReading, tree: LexborHTMLParser, items: list[tuple[Item, bool]]
) -> dict[str, list[Statement]]:
    """Find each field's statements. `reading` has its lines and markup; `items` are all of the JSON-LD objects."""
    declared = read_declared(tree, items)
    locate_words = partial(locate, reading, tree)
    titles = read_titles(reading, declared, locate_words)
    layout = Layout(reading, [str(title.value) for title in titles])
    statements = {
        "title": titles,
        "author": read_authors(layout, declared, locate_words),
        "yields": read_yields(layout, tree, locate_words),
        **read_times(layout, locate_words),
        **{field: _declared(field, reading, declared) for field in _SOURCES},
        **read_optional(layout, declared),
    }
    return {field: found for field, found in statements.items() if found}


def _is_left_over(field: str, text: str, reading: PageReading) -> bool:
    """Tell whether a value is only a site's default: its logo, or English for a recipe in another script."""
    if field == "language" and text.lower().startswith("en"):
        letters = [letter for letter in "".join(reading.markup.get("recipeinstructions", ()))[:300] if letter.isalpha()]
        return 2 * sum(letter.isascii() for letter in letters) < len(letters)
    return field == "image" and is_stand_in(text)


def _declared(field: str, reading: PageReading, declared: Declared) -> list[Statement]:
    name, stating, hinting = _SOURCES[field]
    texts = [*reading.markup.get(name, ())[:10], *(text for key in stating for text in declared.get(key, ()))]
    weights: dict[str, Weight] = {text: "hint" if _is_left_over(field, text, reading) else "open" for text in texts}
    weights |= {text: "hint" for key in hinting for text in declared.get(key, ()) if text not in weights}
    return [
        Statement(text, MARKUP, "", weights[text]) for text in sorted(weights, key=lambda text: weights[text] == "hint")
    ]
