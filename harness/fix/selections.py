"""Two questions that the gate asks about what a repair's selector picks on a page.

Could it pick the wrong thing on a page like this one? And is the list that it picks the whole list?
"""

import re
from itertools import dropwhile, islice, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.fix.selectors import BY_POSITION, ScraperSelector, ancestors, is_name_of, squeezed
from harness.judge.suspects import lines_of
from harness.records.outcomes import HAS_PARTS, TIMES
from harness.records.stated import LIST_FIELDS, PageReading
from harness.text.roles import part_headed_by
from harness.text.vocabulary import pattern

_OF_OTHER_RECIPES = re.compile(r"teaser|related|correlat|similar|carousel|slide|swiper|sidebar|comment", re.I)
_OTHER_TIME = re.compile(rf"(?<![a-z]){pattern('times.other')}(?:time|(?![a-z]))", re.I)
_NOT_ROWS = ("h1", "h2", "h3", "h4", "h5", "h6", "button", "script", "style", "svg", "noscript")
_LEAST_SHARE = 0.8  # of a part's letters, and of its digits, that a list must have to be the whole of it


def weakness_of(selector: ScraperSelector, field: str, tree: LexborHTMLParser) -> str:
    """Say why a selector may read something else on a page like this one, if it may."""
    nodes = selector.select(tree)
    if selector.cost >= BY_POSITION and not selector.names(field):
        return "its selector rests on the page's layout, and not on names"
    if field in LIST_FIELDS:
        rows = {node.mem_id for node in nodes}
        if any(outer.mem_id in rows for node in nodes for outer in ancestors(node)):
            return "it reads a row inside another, and so gives it twice"
        return "one of its steps is only a link" if field == "instructions" and any(map(_is_link, nodes)) else ""
    if field in TIMES and _OTHER_TIME.search(str(selector)):
        return "the site's HTML calls it another time than the recipe's"
    if field not in HAS_PARTS and selector.is_ambiguous(tree):
        return "its selector matches several values on a page"
    if nodes and (_is_in_a_teaser(nodes[0]) or (nodes[0].tag == "a" and field != "author")):
        return "it may read the teaser of another recipe"
    return ""


def _is_link(node: LexborNode) -> bool:
    """Tell whether all of an element's text is one link."""
    link = node.css_first("a")
    return link is not None and squeezed(link.text()) == squeezed(node.text())


def _is_in_a_teaser(node: LexborNode) -> bool:
    """Tell whether an element lies in a link, a menu, or a box whose class speaks of other recipes or comments."""
    around = list(islice(ancestors(node), 6))
    names = " ".join(outer.attributes.get("class") or "" for outer in around[:4])
    return any(outer.tag in ("a", "nav") for outer in around) or bool(_OF_OTHER_RECIPES.search(names))


def is_whole_part(
    value: object, field: str, selector: ScraperSelector, reading: PageReading, tree: LexborHTMLParser
) -> bool:
    """Tell whether a list has most of the words and digits of the part of the page that is named for it."""
    boxes = [box.clone() for box in _named_part(field, selector, tree)]
    whole = squeezed("".join(box.text() for box in boxes))
    # A second heading of its kind shows that this may be a part of the whole, such as a list inside one step.
    headings = {reading.lines[at].text for at in reading.headings.get(field, ())}
    if len([heading for heading in headings if squeezed(heading) not in whole]) > 1:
        return False
    for other in (other for box in boxes for other in box.css(", ".join(_NOT_ROWS)) if other.mem_id != box.mem_id):
        other.decompose(recursive=False)
    held = squeezed("".join(box.text() for box in boxes if box.tag not in _NOT_ROWS))
    given = squeezed("".join(lines_of(value)))
    if field == "ingredients" and _count_digits(given) < _LEAST_SHARE * _count_digits(held):
        return False
    return bool(held) and len(given) >= _LEAST_SHARE * len(held)


def _count_digits(text: str) -> int:
    return len([character for character in text if character.isdigit()])


def _named_part(field: str, selector: ScraperSelector, tree: LexborHTMLParser) -> list[LexborNode]:
    """Give the elements of the part of the page that a list's selector points into.

    If the selector goes by a heading, that is all under the heading. Otherwise it is the largest box around the rows
    that is named for the field, or else the smallest box around them.
    """
    if selector.sibling:
        headings = ScraperSelector(selector.css, 0, selector.label).select(tree)[:1]
        siblings = (node for heading in headings if heading.parent for node in heading.parent.iter())
        after = list(dropwhile(lambda node: node.mem_id != headings[0].mem_id, siblings))[1:]
        return list(takewhile(lambda node: not part_headed_by(node.text().strip()), after))
    if not (nodes := selector.select(tree)):
        return []
    around_last = {outer.mem_id for outer in (nodes[-1], *ancestors(nodes[-1]))}
    common = [outer for outer in (nodes[0], *ancestors(nodes[0])) if outer.mem_id in around_last][:6]
    named = [box for box in common if is_name_of(field, f"{box.attributes.get('class')} {box.id}")]
    return named[-1:] or common[:1]
