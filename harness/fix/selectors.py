"""The CSS selectors that could find an element again on a site's other pages.

Each has a *cost*, which says how hard it is for a maintainer to read and to trust. A selector such as `li.ingredient`,
in which the site itself *names* the field, costs least. One that counts elements costs most. A *label* is a word in the
page's text, such as "Serves", by which an element can be found where it has no good name.
"""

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
_MOST_ANCESTORS = 7
_MOST_CLASSES = 3
_LONGEST_PATH = 4  # steps
_MOST_ELEMENTS_HOLDING = 4
_LONGEST_EVIDENCE = 89  # characters
# How many words an element with a label may have: one that stands before the value, and one around it.
_LONGEST_BEFORE = 7
_LONGEST_AROUND = 39
_MOST_ANCHOR_SELECTORS = 25
_LABEL_TAGS = ("h2", "h3", "h4", "dt", "th")
_UNREAD = ("script", "style", "svg", "noscript", "template", "nav")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# The cost of a selector, by what it rests on.
_NAMES_FIELD = 0  # li.ingredient
_TAG_NAMES_FIELD = 0.5  # h1, for the title
_NAMED_EVIDENCE = 0.5  # the evidence's own selector, if it names the field
NAMES_RECIPE = 1.5  # div.recipe-body
_HAS_LABEL = 2  # p:-soup-contains("Serves")
_OTHER_NAME = 3  # div.box
_BARE_TAG = 5  # li, as one step of a path
BY_POSITION = 10  # p:nth-child(3)


class ScraperSelector(NamedTuple):
    """A selector for a scraper, in parts. As text it reads `css:-soup-contains("label") + sibling inner`.

    The parts are kept apart because selectolax, with which selectors are tried here, lacks `:-soup-contains`.
    Mind that `fields/values.py` breaks ties by the length of the repr, which has this class's name and field names.
    """

    css: str
    cost: float
    label: str = ""
    sibling: str = ""  # the tag of the next element
    inner: str = ""  # a selector for elements inside that one

    def __str__(self) -> str:
        text = self.css
        if self.label:
            text += f':-soup-contains("{self.label}")'
        if self.sibling:
            text += f" + {self.sibling}"
        if self.inner:
            text += f" {self.inner}"
        return text

    def names(self, field: str) -> bool:
        """Tell whether the site itself calls the element by the field's name, in a class, an attribute or a label."""
        parts = re.sub(r":not\([^,]*\)", "", f"{self.css} {self.inner}").split(", ")
        is_named = all(is_name_of(field, " ".join(re.findall(r"[.#'][\w:-]+", part))) for part in parts)
        is_labelled = field in _LABELS_OF and bool(_LABELS_OF[field].find(self.label))
        if field == "yields" and len(self.label) <= 4 and self.label.isascii():
            is_labelled = False  # So short a label is found inside other words: "pers" is in "persil".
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
            following = (_element_beside(node, "next") for node in nodes)
            nodes = [node for node in following if node and node.tag == self.sibling]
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


def _element_beside(node: LexborNode, side: str) -> LexborNode | None:
    """Give the nearest element on one side of a node, which is "prev" or "next"."""
    other: LexborNode | None = getattr(node, side)
    while other and not other.is_element_node:
        other = getattr(other, side)
    return other


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements around a node, inside the body."""
    while (parent := node.parent) and parent.is_element_node and parent.tag not in ("body", "head", "html"):
        yield parent
        node = parent


def squeezed(text: str) -> str:
    """Reduce a text to its letters and digits, in which a page and its markup seldom differ."""
    return _NOT_ALPHANUMERIC.sub("", text).casefold()


def elements_holding(tree: LexborHTMLParser, words: str) -> list[LexborNode]:
    """Find the first few of the innermost elements whose text holds `words`."""
    wanted = squeezed(words)
    found: list[LexborNode] = []
    waiting = [tree.body] if tree.body and wanted else []
    while waiting and len(found) < _MOST_ELEMENTS_HOLDING:
        node = waiting.pop()
        children = (child for child in node.iter() if child.is_element_node and child.tag not in _UNREAD)
        if inner := [child for child in children if wanted in squeezed(child.text())]:
            waiting += reversed(inner)
        elif node.tag != "body" and not node.css_first("script"):
            found.append(node)
    return found


def names_of(node: LexborNode, field: str) -> list[ScraperSelector]:
    """List an element's selectors of one step, such as `li.step`: the cheapest first, and its bare tag last."""
    if not _NAME.fullmatch(tag := node.tag or ""):
        return []
    attributes = node.attributes
    classes = attributes.get("class") or ""
    names = [f"[{key}='{name}']" for key in _ROLE_ATTRIBUTES if _NAME.fullmatch(name := attributes.get(key) or "")]
    names += [f"[class*='{stem[1]}']" for name in classes.split()[:5] if (stem := _MODULE_CLASS.fullmatch(name))]
    names += [f".{name}" for name in _stable_names(classes) if not _MODULE_CLASS.fullmatch(name)]
    names += [f"#{name}" for name in _stable_names(attributes.get("id") or "") if name == attributes["id"]]
    named = sorted(
        (ScraperSelector(tag + name, _cost_of_name(name, field)) for name in names), key=lambda each: each.cost
    )
    tag_names_field = (tag, field) in (("h1", "title"), ("address", "author"))
    return [*named[:_MOST_CLASSES], ScraperSelector(tag, _TAG_NAMES_FIELD if tag_names_field else _BARE_TAG)]


def _stable_names(names: str) -> list[str]:
    """Pick from a `class` or `id` attribute the names that are likely to be on the site's other pages too."""
    return [name for name in meaningful_classes(names) if not _UNSTABLE.search(name)]


def _cost_of_name(name: str, field: str) -> float:
    if is_name_of(field, name.rpartition("=")[2]):
        return _NAMES_FIELD
    return NAMES_RECIPE if _OF_RECIPES.search(name) else _OTHER_NAME


def selectors_for(node: LexborNode, field: str) -> Iterator[ScraperSelector]:
    """Yield selectors for an element: its bare tag, its own names, and short paths to it from a named ancestor."""
    nodes = [node, *islice(ancestors(node), _MOST_ANCESTORS)]
    names = [names_of(each, field) for each in nodes]
    if not names[0]:
        return
    bare_tag = names[0][-1]
    # With nothing around it, a tag that says nothing of the field is as bad as a position.
    yield bare_tag._replace(cost=BY_POSITION) if bare_tag.cost == _BARE_TAG else bare_tag
    costs = {name.css: name.cost for of_node in names for name in of_node}
    distances: dict[str, int] = {}  # to the nearest ancestor with each name; 0 is the parent
    for distance, of_ancestor in enumerate(names[1:]):
        for name in of_ancestor:
            distances.setdefault(name.css, distance)
    path = [_element(each.tag or "", of_node) for each, of_node in zip(nodes, names, strict=True)]
    for steps in dict.fromkeys(candidates(path)):
        outer, inner = (step.tag + step.name for step in (steps[0], steps[-1]))
        if len(steps) == 1 and steps[0].name:
            yield ScraperSelector(inner, costs[inner])
        is_anchored = outer in distances and (steps[0].name or outer in ("h1", "header"))
        # selectolax adds a `tbody` to each table, but the scrapers' html.parser does not.
        if is_anchored and 1 < len(steps) <= _LONGEST_PATH and " tbody" not in str(steps):
            # A path costs as much as the cheaper of its two ends. A little is added for the other end, for the distance
            # between the two, and for having several steps at all.
            better_end, worse_end = sorted([costs[outer], costs[inner]])
            cost = better_end + 0.1 * (distances[outer] + worse_end) + 0.5
            if inner in ("div", "span"):
                cost += 1
            if steps[-1].is_child:
                steps_between = len(steps) - 2
                cost += 0.2 + 0.5 * steps_between
            yield ScraperSelector(str(steps), cost)


def _element(tag: str, names: list[ScraperSelector]) -> Element:
    """Describe an element by those of its names that a patch may use."""
    suffixes = [name.css.removeprefix(tag) for name in names]
    attribute = next((name for name in suffixes if name.startswith("[")), "")
    element_id = next((name[1:] for name in suffixes if name.startswith("#")), "")
    classes = " ".join(name[1:] for name in suffixes if name.startswith("."))
    return Element(NO_PARENT, tag, classes, element_id, attribute, 0, 0, 0, is_hidden=False)


def labelled_selectors_for(node: LexborNode, field: str, label: str) -> Iterator[ScraperSelector]:
    """Yield selectors that find an element by a label, such as `dt:-soup-contains("Serves") + dd`.

    The *anchor* is the element that has the label. It is the node, a near ancestor, or just before one of them.
    """
    if not LABEL.fullmatch(label):
        return
    for distance, outer in enumerate([node, *islice(ancestors(node), 3)]):
        inners = [name.css for name in names_of(node, field)] if distance else [""]
        if distance == 1 and inners and not _element_beside(node, "prev") and outer.text().lstrip().startswith(label):
            # Such a box may go on with other labels, each with the same kind of element.
            inners.append(f"> {node.tag}:first-child")
        anchors = [(outer, "")]
        before = _element_beside(outer, "prev")
        if before and names_of(outer, field):
            anchors.append((before, outer.tag or ""))
        for anchor, sibling in anchors:
            text = anchor.text()
            if label in text and len(text.split()) <= (_LONGEST_BEFORE if sibling else _LONGEST_AROUND):
                for name in islice(selectors_for(anchor, field), _MOST_ANCHOR_SELECTORS):
                    cost = _cost_with_label(name, label, distance)
                    yield from (ScraperSelector(name.css, cost, label, sibling, inner) for inner in inners)


def _cost_with_label(anchor: ScraperSelector, label: str, distance: int) -> float:
    """Give the cost of finding an element by a label that is `distance` ancestors away, in an anchor."""
    for_name = min(anchor.cost, _OTHER_NAME) / 4
    for_distance = 0.2 * distance
    for_bare_div = 3 if anchor.css == "div" else 0  # Any div around a label contains it too.
    for_short_label = 1 if len(label) < 4 else 0
    for_path = 0.1 * anchor.css.count(" ")
    bonus_for_label_tag = 0.8 if anchor.css in _LABEL_TAGS else 0
    cost = _HAS_LABEL + for_name + for_distance + for_bare_div
    return cost + (for_short_label + for_path - bonus_for_label_tag)


def of_evidence(where: str, field: str) -> list[ScraperSelector]:
    """Make a selector of the place that a check's evidence names. The list is empty if that is unfit for a patch."""
    if where in ("", MARKUP) or len(where) > _LONGEST_EVIDENCE or "tbody" in where:
        return []
    selector = ScraperSelector(where.replace('"', "'"), BY_POSITION)
    is_stable = all(_stable_names(name) for name in re.findall(r"[.#]([\w-]+)", where)) and ":nth-child" not in where
    return [selector._replace(cost=_NAMED_EVIDENCE) if is_stable and selector.names(field) else selector]
