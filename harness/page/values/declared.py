"""What a page declares of itself outside its Recipe: in its head, and in its other JSON-LD items."""

import re
from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborHTMLParser

from harness.page.markup import Item
from harness.page.source import decode_entities

Declared = dict[str, list[str]]
_META_NAMES = frozenset(
    ("og:title", "og:site_name", "og:image", "og:url", "og:locale", "og:description", "twitter:image", "author")
) | {"application-name", "description", "content-language"}
_PAGE_TYPES = frozenset({"Article", "BlogPosting", "NewsArticle", "WebPage"})
_TITLE_SEPARATOR = re.compile(r" [|–—•·»:-]+ |[|｜]")
_LONGEST_VALUE = 2000
_MOST_VALUES = 10


def read_declared(tree: LexborHTMLParser, items: list[tuple[Item, bool]]) -> Declared:
    """Collect values by the name of their meta tag, or as "title", "lang", "canonical", "website" and the like."""
    declared: Declared = {}
    for name, value in chain(_in_tags(tree), _in_items([item for item, is_listed in items if not is_listed])):
        if isinstance(value, str) and (words := decode_entities(value[:_LONGEST_VALUE]).split()):
            values = declared.setdefault(name, [])
            values += [" ".join(words)][: _MOST_VALUES - len(values)]
    for title in declared.get("title", []):
        declared["end of title"] = title_parts(title)[1:][-1:]
    return declared


def _in_tags(tree: LexborHTMLParser) -> Iterator[tuple[str, object]]:
    for node in tree.css('meta, link[rel="canonical" i], title'):
        attributes = node.attributes
        name = (attributes.get("property") or attributes.get("name") or attributes.get("http-equiv") or "").lower()
        if name in _META_NAMES:
            yield name, attributes.get("content")
        elif "href" in attributes:
            yield "canonical", attributes["href"] if node.tag == "link" else None
        elif node.tag == "title" and node.parent and node.parent.tag in ("head", "body"):
            yield "title", node.text()
    if root := tree.root:
        yield "lang", root.attrs.get("lang") or root.attrs.get("xml:lang")


def _in_items(items: list[Item]) -> Iterator[tuple[str, object]]:
    by_id = {str(item["@id"]): item for item in items if "name" in item and "@id" in item}
    for item in items:
        kind = item.get("@type")
        types = set(map(str, kind)) if isinstance(kind, list) else {str(kind)}
        if "WebSite" in types:
            yield "website", item.get("name")
            yield "other site name", item.get("alternateName")
        elif "Organization" in types:
            yield "other site name", item.get("name")
        elif "Recipe" in types and item.get("review"):
            yield "review", "review"
        if not _PAGE_TYPES.isdisjoint(types):
            author = item.get("author")
            for person in author[:_MOST_VALUES] if isinstance(author, list) else [author]:
                yield "article author", _name_of(person, by_id)


def _name_of(person: object, by_id: dict[str, Item]) -> object:
    return by_id.get(str(person.get("@id")), person).get("name") if isinstance(person, dict) else person


def site_names(declared: Declared) -> list[str]:
    """List the names that a page declares for its site."""
    return declared.get("website", []) + declared.get("og:site_name", [])


def title_parts(title: str) -> list[str]:
    """Split the title of a browser's tab into the page's name, the site's, and any between them."""
    return [part for part in map(str.strip, _TITLE_SEPARATOR.split(title)) if part]
