"""The CSS selectors that could find an element again on other pages, and how much each would mean to a reader."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.page.selectors import candidates, meaningful_classes
from harness.records.checks import MARKUP
from harness.records.stated import NO_PARENT, Element
from harness.text.vocabulary import Terms, pattern

# Only names of these shapes get into a selector, so nothing in one needs escaping.
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,60}")
LABEL = re.compile(r"[^\W\d_]+(?:[ '’][^\W\d_]+){0,3}")
_ROLE_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-test-id", "data-cy", "rel", "property", "name")
# A CSS module's class is a name and a hash, which changes with each build.
_MODULE_CLASS = re.compile(r"([A-Za-z][A-Za-z0-9-]*_{1,2}[A-Za-z][A-Za-z-]*?)_{2,3}[\w-]{5,6}")
# Names that tell of one post or of how an element looks, and hashes.
_UNSTABLE = re.compile(
    r"^(?:tag|comment|category|cuisine|course|status|format|max|min|space|select|rounded|shadow|leading|tracking|overflow|list"
    r"|order|self|inline|gap|pull|float|cursor|no|prose|whitespace|break|uppercase|ng|transition|xs|sm|md|lg|xl)(?:-|$)(?!.*ingred)"
    r"|\d[a-z]|^[a-z]{5,}\d+$|^(?=.*[A-Z].*[A-Z])(?!.*[a-z]{4})[A-Za-z]{5,7}$"
)
# What a site's HTML, and then its text, calls each field.
_CLASS_NAMES = {
    **{field: pattern(f"class_names.{field}") for field in ("ingredients", "instructions", "title", "author", "image")},
    "total_time": pattern("class_names.time", "times.prep", "times.cook"),
    "prep_time": pattern("times.prep"),
    "cook_time": pattern("times.cook"),
    "yields": pattern("class_names.yields", "yields.labels"),
    "ratings": "rating",
    "nutrients": pattern("labels.nutrients") + "|nutri",
    "ingredient_groups": pattern("class_names.ingredients"),
    "canonical_url": "canonical|og:url",
}
_LABELS_OF = {
    "ingredients": Terms("headings.ingredients"),
    "instructions": Terms("headings.instructions"),
    "author": Terms("credits.labels", "credits.by"),
    "total_time": Terms("times.total", "times.any", "times.prep", "times.cook"),
    "prep_time": Terms("times.prep"),
    "cook_time": Terms("times.cook"),
    "yields": Terms("yields.labels", "units.servings"),
}
_FILLERS = Terms("times.fillers", "yields.fillers", "credits.before")
_OF_RECIPES = re.compile(pattern("class_names.recipe") + "|content|article|entry|post", re.I)
_MOST_ANCESTORS, _MOST_CLASSES, _LONGEST_PATH, _MOST_HOLDERS = 7, 3, 4, 4
_UNREAD = ("script", "style", "svg", "noscript", "template", "nav")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# Costs. A selector that names its field costs least, and one that counts elements most.
_NAMES_FIELD, NAMES_RECIPE, _HAS_LABEL, _OTHER_NAME, _BARE_TAG, BY_POSITION = 0, 1.5, 2, 3, 5, 10


class ScraperSelector(NamedTuple):
    """A selector, in parts. It reads `css:-soup-contains("label") + sibling inner`."""

    css: str
    cost: float
    label: str = ""
    sibling: str = ""  # the tag of the next element
    inner: str = ""

    def __str__(self) -> str:
        contains = f':-soup-contains("{self.label}")' if self.label else ""
        return " ".join(filter(None, [self.css + contains, self.sibling and f"+ {self.sibling}", self.inner]))

    def names(self, field: str) -> bool:
        """Tell whether the site itself calls the element by the field's name, in a class, an attribute or a label."""
        parts = re.sub(r":not\([^,]*\)", "", f"{self.css} {self.inner}").split(", ")
        is_named = all(is_name_of(field, " ".join(re.findall(r"[.#'][\w:-]+", part))) for part in parts)
        is_labelled = field in _LABELS_OF and bool(_LABELS_OF[field].find(self.label))
        is_labelled &= field != "yields" or len(self.label) > 4 or not self.label.isascii()  # "pers" is in "persil".
        return is_labelled or is_named or (field, self.css) == ("title", "h1")

    def is_ambiguous(self, tree: LexborHTMLParser) -> bool:
        """Tell whether it finds several texts on a page, apart from one inside another."""
        nodes = self.select(tree)[:8]
        around = {outer.mem_id for node in nodes[1:] for outer in ancestors(node)}
        return len({squeezed(node.text()) for node in nodes if node.mem_id not in around}) > 1

    def select(self, tree: LexborHTMLParser) -> list[LexborNode]:
        """Find the elements, as BeautifulSoup would."""
        nodes = tree.css(self.css)
        if self.label:
            nodes = [node for node in nodes if self.label in node.text()]
        if self.sibling:
            nodes = [after for node in nodes if (after := _beside(node, "next")) and after.tag == self.sibling]
        if self.inner.startswith("> "):
            nodes = [
                child
                for node in nodes
                for child in node.css(self.inner[2:])
                if child.parent and child.parent.mem_id == node.mem_id
            ]
        elif self.inner:
            nodes = [inner for node in nodes for inner in node.css(self.inner) if inner.mem_id != node.mem_id]
        return list({node.mem_id: node for node in nodes}.values())


def is_name_of(field: str, name: str) -> bool:
    """Tell whether a class or another name in the HTML speaks of a field."""
    return bool(re.search(_CLASS_NAMES.get(field, field), name, re.I))


def is_label_word(word: str) -> bool:
    """Tell whether a word may stand in the label of any recipe's field."""
    return any(terms.find(word) for terms in (*_LABELS_OF.values(), _FILLERS))


def _beside(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    while other and not other.is_element_node:
        other = getattr(other, side)
    return other


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements around a node, inside the body."""
    while (parent := node.parent) and parent.is_element_node and parent.tag not in ("body", "head", "html"):
        yield (node := parent)


def squeezed(text: str) -> str:
    """Reduce a text to its letters and digits, in which a page and its markup seldom differ."""
    return _NOT_ALPHANUMERIC.sub("", text).casefold()


def holders(tree: LexborHTMLParser, words: str) -> list[LexborNode]:
    """Find the first few of the smallest elements that hold these words."""
    wanted, found = squeezed(words), list[LexborNode]()
    waiting = [tree.body] if tree.body and wanted else []
    while waiting and len(found) < _MOST_HOLDERS:
        node = waiting.pop()
        children = (child for child in node.iter() if child.is_element_node and child.tag not in _UNREAD)
        if inner := [child for child in children if wanted in squeezed(child.text())]:
            waiting += reversed(inner)
        elif node.tag != "body" and not node.css_first("script"):
            found.append(node)
    return found


def names_of(node: LexborNode, field: str) -> list[ScraperSelector]:
    """List the selectors of one step that match an element, the most telling first and its bare tag last."""
    if not _NAME.fullmatch(tag := node.tag or ""):
        return []
    attributes, names = node.attributes, []
    classes = attributes.get("class") or ""
    names += [f"[{key}='{name}']" for key in _ROLE_ATTRIBUTES if _NAME.fullmatch(name := attributes.get(key) or "")]
    names += [f"[class*='{stem[1]}']" for name in classes.split()[:5] if (stem := _MODULE_CLASS.fullmatch(name))]
    names += [f".{name}" for name in _stable(classes) if not _MODULE_CLASS.fullmatch(name)]
    names += [f"#{name}" for name in _stable(attributes.get("id") or "") if name == attributes["id"]]
    named = sorted((ScraperSelector(tag + name, _cost(name, field)) for name in names), key=lambda each: each.cost)
    is_telling = (tag, field) in (("h1", "title"), ("address", "author"))
    return [*named[:_MOST_CLASSES], ScraperSelector(tag, 0.5 if is_telling else _BARE_TAG)]


def _stable(names: str) -> list[str]:
    return [name for name in meaningful_classes(names) if not _UNSTABLE.search(name)]


def _cost(name: str, field: str) -> float:
    if is_name_of(field, name.rpartition("=")[2]):
        return _NAMES_FIELD
    return NAMES_RECIPE if _OF_RECIPES.search(name) else _OTHER_NAME


def selectors_for(node: LexborNode, field: str) -> Iterator[ScraperSelector]:
    """Yield the page's candidates for an element, each with its cost for this field."""
    nodes = [node, *islice(ancestors(node), _MOST_ANCESTORS)]
    names = [names_of(each, field) for each in nodes]
    if not names[0]:
        return
    yield names[0][-1]._replace(cost=names[0][-1].cost + _BARE_TAG * (names[0][-1].cost == _BARE_TAG))
    costs = {name.css: name.cost for own in names for name in own}
    distances = {name.css: far for far, own in reversed([*enumerate(names[1:])]) for name in own}
    path = [_element(each.tag or "", own) for each, own in zip(nodes, names, strict=True)]
    for steps in dict.fromkeys(candidates(path)):
        outer, own = (step.tag + step.name for step in (steps[0], steps[-1]))
        if len(steps) == 1:
            yield from [ScraperSelector(own, costs[own])] * bool(steps[0].name)
        is_anchored = outer in distances and (steps[0].name or outer in ("h1", "header"))
        if is_anchored and 1 < len(steps) <= _LONGEST_PATH and " tbody" not in str(steps):  # html.parser adds none.
            least, most = sorted([costs[outer], costs[own]])
            cost = least + 0.1 * (distances[outer] + most) + 0.5 + (own in ("div", "span"))
            yield ScraperSelector(str(steps), cost + (0.2 + 0.5 * (len(steps) - 2)) * steps[-1].is_child)


def _element(tag: str, names: list[ScraperSelector]) -> Element:
    """Describe an element by those of its names that a patch may use."""
    own = [name.css.removeprefix(tag) for name in names]
    label, element_id = (next((name for name in own if name.startswith(sign)), "") for sign in "[#")
    classes = " ".join(name[1:] for name in own if name.startswith("."))
    return Element(NO_PARENT, tag, classes, element_id[1:], label, 0, 0, 0, is_hidden=False)


def labelled_selectors_for(node: LexborNode, field: str, label: str) -> Iterator[ScraperSelector]:
    """Yield selectors that find an element by a label: in it, around it, or just before it or what is around it."""
    if not LABEL.fullmatch(label):
        return
    for distance, outer in enumerate([node, *islice(ancestors(node), 3)]):
        inners = [name.css for name in names_of(node, field)] if distance else [""]
        if distance == 1 and inners and not _beside(node, "prev") and outer.text().lstrip().startswith(label):
            # Such a box may go on with other labels, each with the same kind of element.
            inners.append(f"> {node.tag}:first-child")
        before = _beside(outer, "prev")
        anchors = [(outer, ""), *([(before, outer.tag or "")] if before and names_of(outer, field) else [])]
        for anchor, sibling in anchors:
            if label in (text := anchor.text()) and len(text.split()) < (8 if sibling else 40):
                for name in islice(selectors_for(anchor, field), 25):
                    # Any div around a label contains it too.
                    cost = _HAS_LABEL + min(name.cost, _OTHER_NAME) / 4 + 0.2 * distance + 3 * (name.css == "div")
                    cost += (
                        (len(label) < 4)
                        + 0.1 * name.css.count(" ")
                        - 0.8 * (name.css in ("h2", "h3", "h4", "dt", "th"))
                    )
                    yield from (ScraperSelector(name.css, cost, label, sibling, inner) for inner in inners)


def of_evidence(where: str, field: str) -> list[ScraperSelector]:
    """Give the evidence's own selector, if it is short to review."""
    if where in ("", MARKUP) or len(where) >= 90 or "tbody" in where:
        return []
    selector = ScraperSelector(where.replace('"', "'"), BY_POSITION)
    is_stable = all(_stable(name) for name in re.findall(r"[.#]([\w-]+)", where)) and ":nth-child" not in where
    return [selector._replace(cost=0.5) if is_stable and selector.names(field) else selector]
