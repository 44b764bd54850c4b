"""What speaks for a repair or against it, apart from the checks that it was searched with."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, takewhile
from statistics import fmean
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.fix.placing import Reader, Repair
from harness.fix.rows import heading_pattern
from harness.fix.selectors import BY_POSITION, Selector, ancestors, is_name_of, squeezed
from harness.fix.tidying import ESCAPE, is_step_label
from harness.judge.suspects import lines_of
from harness.records.outcomes import TIMES
from harness.records.stated import PROPERTY_OF, PageReading
from harness.text.amounts import amounts_in
from harness.text.credits import byline_label
from harness.text.durations import durations_in
from harness.text.roles import part_headed_by, role_of
from harness.text.vocabulary import pattern
from harness.text.words import letters_in, share_in, words_in

_FORMS = {
    "yields": re.compile(r"\d+(?:\.\d+)? [^\W\d]+(?: [^\W\d]+)?"),
    "author": re.compile(
        r"(?!.*\b(?:admin\w*|webmaster|unknown)\b|(?:\w+ )?by\b|author$)[^@/\n]{1,80}[^\s,:|–-]", re.I
    ),
    "language": re.compile(r"[A-Za-z]{2,3}(?:[-_]\w{2,8})*"),
    "image": re.compile(r"https?://\S+"),
    "canonical_url": re.compile(r"https?://\S+"),
}
_NOT_CONTENT = re.compile(r"</?\w[^<>]*>|^\W*(?:[^\W\d]{3,12} )?\d{1,2}[.):](?!\d)|(?<=[.!)])\s*\d{1,2}\.\s")
_OF_OTHER_RECIPES = re.compile(r"teaser|related|correlat|similar|carousel|slide|swiper|sidebar|comment", re.I)
_BY_CONSTRUCTION = {
    "corrects": "the old code cannot work on any page",
    "tidies": "it only cleans the old value, and keeps its words and amounts",
}
_LOGIN = re.compile(r"\S*[\d_]\S*|\w*[a-z][A-Z]{2}\w*")
_OTHER_TIME = re.compile(rf"(?<![a-z]){pattern('times.other')}(?:time|(?![a-z]))", re.I)
_STUTTER = re.compile(r"\b([^\W\d]+(?: [^\W\d]+)?) \1\b")
_NOT_ROWS = "h1, h2, h3, h4, h5, h6, button, script, style, svg, noscript"
_FEWEST_HELD_OUT, _NEARLY_ALL, _FEWEST_WORDS_A_STEP = 2, 0.9, 5


class NewValue(NamedTuple):
    """What a repair changes on one page."""

    old: Any  # None for nothing
    new: Any
    reading: PageReading
    tree: LexborHTMLParser
    was_usable: bool = False  # the old value was right, or had only a minor fault


class Testimony(NamedTuple):
    """A repair is safe if it has a witness. Otherwise there is a doubt."""

    witness: str = ""
    doubt: str = ""
    shows_harm: bool = False  # the values themselves look worse, and do not just lack a witness


def has_form(field: str, value: Any) -> bool:
    """Tell whether a value has the form that the library gives for its field.

    >>> has_form("yields", "2.5 cups"), has_form("yields", "Servings: 2 1/2 cups"), has_form("author", "admin")
    (True, False, False)
    """
    if field in TIMES:
        return isinstance(value, int | float)
    if field == "ratings":
        return isinstance(value, int | float) and value <= 5
    return field not in _FORMS or (isinstance(value, str) and bool(_FORMS[field].fullmatch(value)))


def testify(repair: Repair, values: Sequence[NewValue], *, held_out: int, is_overridden: bool) -> Testimony:
    """Hear the witnesses of a repair.

    `held_out` counts the pages that it was not learnt from and that bear it out. `is_overridden` says whether the
    scraper has code of its own for the field.
    """
    field, reader, is_held_out = repair.field, repair.reader, held_out >= _FEWEST_HELD_OUT
    for value in values:
        # The checks grade held-out pages too, and a list that loses something in their blind spot does so on all.
        is_excused = is_confirmed(field, value) or (is_held_out and field not in PROPERTY_OF)
        if harm := flaw_in(field, lines_of(value.new)) or ("" if is_excused else loss_of(value.old, value.new)):
            return Testimony(doubt=harm, shows_harm=True)
    if doubt := reader.doubt or next(_doubts_of_selectors(field, reader, values), ""):
        return Testimony(doubt=doubt)
    has_name = bool(reader.selectors) and all(selector.names(field) for selector in reader.selectors)
    # Markup, a constant and a bare tag are on every layout, also on the one that the override was written for.
    if repair.reach == "replaces" and is_overridden and not (has_name and reader.selector != "h1"):
        return Testimony(doubt="it would overrule the scraper's own code on layouts that the sample lacks")
    # A list of whatever a page has in its paragraphs agrees with the checks on too many pages.
    is_held_out &= has_name or not reader.selectors or field not in PROPERTY_OF
    # Without held-out pages, only a list that is gravely wrong has more to gain by a replacement than others to lose.
    is_rewrite = field not in PROPERTY_OF or any(value.was_usable or not value.old for value in values)
    witnesses = [
        _BY_CONSTRUCTION.get(repair.reach, ""),
        f"it holds on {held_out} pages that it was not learnt from" * is_held_out,
    ]
    if values and not reader.is_constant and (repair.reach == "fills" or not (is_overridden or is_rewrite)):
        witnesses.append("the markup and the text both give it" * all(is_confirmed(field, each) for each in values))
    if values and repair.reach == "fills":
        witnesses.append(_witness_of_a_gap(field, reader, values, has_name=has_name))
    if witness := next(filter(None, witnesses), ""):
        return Testimony(witness)
    if reader.selectors and not has_name and field in PROPERTY_OF:
        return Testimony(doubt=f"neither the markup nor the site's HTML says that these are the {field}")
    lacking = "it replaces a value" if repair.reach == "replaces" else "only tardir's checks speak for it"
    return Testimony(doubt=f"{lacking}, and too few other pages bear it out")


def _witness_of_a_gap(field: str, reader: Reader, values: Sequence[NewValue], *, has_name: bool) -> str:
    if field in PROPERTY_OF:
        is_whole = has_name and all(_fills_its_box(field, reader, value) for value in values)
        return f"it is the whole of what the site's HTML calls the {field}" * is_whole
    if has_name:
        return "the site's HTML names the element so, and has no other"
    return "the site declares it in its markup" * (not reader.selectors and not reader.is_constant)


def loss_of(old: Any, new: Any) -> str:
    """Say what a new value loses of the old one. Labels, headings, tags and repeats are no loss."""
    if old is None or not isinstance(old, str | list):
        return "it replaces another value" * (old is not None and old != new)
    if isinstance(new, int | float):
        return "it replaces another value" * ([found.most for found in durations_in(str(old))] != [new])
    was, now = _content(old), _content(new)
    amounts = Counter(round(amount.most, 2) for line in now for amount in amounts_in(line))
    letters = letters_in(" ".join(now))
    for line in dict.fromkeys(was):
        amounts.subtract(round(amount.most, 2) for amount in amounts_in(line))
        if -amounts:
            return f"it loses an amount of {line[:60]!r}"
    for line in was:
        if any(word not in letters for word in words_in(line)):
            return f"it loses words of {line[:60]!r}"
    return f"it makes {len(now)} lines of {len(set(was))}" * (len(now) < len(set(was)))


def _is_heading(line: str) -> bool:
    return bool(heading_pattern([line])) and role_of(line) != "measured"


def _content(value: Any) -> list[str]:
    lines = (line for line in lines_of(value) if not (is_step_label(line) or _is_heading(line)))
    decoded = (ESCAPE.sub(lambda found: chr(int(found[1], 16)), html.unescape(html.unescape(line))) for line in lines)
    return [_NOT_CONTENT.sub(" ", line.removeprefix(byline_label(line))).strip() for line in decoded]


def flaw_in(field: str, lines: list[str]) -> str:
    """Say what is wrong with a value in itself."""
    if field == "author" and any(map(_LOGIN.fullmatch, lines)):
        return f"{lines[0]!r} looks like a login, and not like a name"
    if field not in PROPERTY_OF or not lines:
        return ""
    if stray := next((line[0] for line in lines if unicodedata.category(line[0]) == "So"), ""):
        return f"its lines begin with {stray!r}"
    keys = set(filter(None, map(squeezed, lines)))
    if len(keys) < 0.7 * len(lines):
        return "it gives lines twice"
    if any(sum(len(part) > 8 and part in key for part in keys) > 3 for key in keys if len(key) > 60):
        return "one of its lines holds the others"
    if field == "ingredients":
        endings = Counter(word for line in lines for word in line.split()[-1:] if word.isalpha())
        if sum(bool(_STUTTER.search(line)) for line in lines) > 1 or 3 < len(lines) in endings.values():
            return "its lines repeat words, as a button or a hidden copy would"
        with_amounts = [len(amounts_in(line)) for line in lines]
        if max(with_amounts) > 6 or max(map(len, lines)) > 300:
            return "one of its lines looks like many"
        return "its lines have no amounts" * (not any(with_amounts))
    if max(map(len, lines)) > 1200:
        return "one of its steps looks like many"
    return "its steps look like headings" * (fmean(len(words_in(line)) for line in lines) < _FEWEST_WORDS_A_STEP)


def is_confirmed(field: str, value: NewValue) -> bool:
    """Tell whether both the markup and the visible text give a new value."""
    marked = value.reading.markup.get(PROPERTY_OF.get(field) or {"title": "name"}.get(field, field), [])
    lines, stated = _content(value.new), letters_in(" ".join(_content(marked)))
    if (
        not lines
        or not marked
        or loss_of(marked, lines)
        or any(word not in stated for word in words_in(" ".join(lines)))
    ):
        return False
    text = squeezed("".join(line.text for line in value.reading.lines))
    return fmean(squeezed(line) in text for line in lines) >= _NEARLY_ALL


def _doubts_of_selectors(field: str, reader: Reader, values: Sequence[NewValue]) -> Iterator[str]:
    for selector in reader.selectors:
        if selector.cost >= BY_POSITION and not selector.names(field):
            yield "its selector rests on the page's layout, and not on names"
        if field in TIMES and _OTHER_TIME.search(str(selector)):
            yield "the site's HTML calls it another time than the recipe's"
        for value in values:
            yield from (_doubts_of_rows if field in PROPERTY_OF else _doubts_of_a_value)(field, selector, value)


def _doubts_of_a_value(field: str, selector: Selector, value: NewValue) -> Iterator[str]:
    tree = value.tree
    if selector.is_ambiguous(tree) and field not in ("nutrients", "ingredient_groups"):
        yield "its selector matches several values on a page"
    if any(_is_in_a_teaser(node) or (node.tag == "a" and field != "author") for node in selector.select(tree)[:1]):
        yield "it may read the teaser of another recipe"


def _doubts_of_rows(field: str, selector: Selector, value: NewValue) -> Iterator[str]:
    marked = set(words_in(" ".join(value.reading.markup.get(PROPERTY_OF[field], ()))))
    if marked and share_in(marked, set(words_in(" ".join(lines_of(value.new))))) < 0.7:
        yield "it lacks much of what the markup has"
    rows, lines = {node.mem_id: node for node in selector.select(value.tree)}, set(map(squeezed, lines_of(value.new)))
    for node in rows.values():
        if len(node.css("li")) > 3 and squeezed(node.text()) in lines:
            yield "it makes one line of a whole list"
        if any(outer.mem_id in rows for outer in ancestors(node)):
            yield "it reads a row inside another, and so gives it twice"
        if field == "instructions" and (link := node.css_first("a")) and squeezed(link.text()) == squeezed(node.text()):
            yield "one of its steps is only a link"


def _is_in_a_teaser(node: LexborNode) -> bool:
    around = list(islice(ancestors(node), 6))
    names = " ".join(outer.attributes.get("class") or "" for outer in around[:4])
    return any(outer.tag in ("a", "nav") for outer in around) or bool(_OF_OTHER_RECIPES.search(names))


def _fills_its_box(field: str, reader: Reader, value: NewValue) -> bool:
    """Tell whether a list has nearly all the words and digits of the part of the page that is named for it."""
    boxes = [box.clone() for box in _named_part(field, reader.selectors[0], value.tree)]
    whole = squeezed("".join(box.text() for box in boxes))
    for other in (other for box in boxes for other in box.css(_NOT_ROWS) if other.mem_id != box.mem_id):
        other.decompose(recursive=False)
    held = squeezed("".join(box.text() for box in boxes if box.tag not in _NOT_ROWS.split(", ")))
    given = squeezed("".join(lines_of(value.new)))
    # A second heading of its kind shows that this may be a part of the whole, such as a list inside one step.
    headings = [value.reading.lines[at].text for at in value.reading.headings.get(field, ())]
    if sum(squeezed(heading) not in whole for heading in set(headings)) > 1:
        return False
    has_digits = field != "ingredients" or sum(map(str.isdigit, given)) >= 0.8 * sum(map(str.isdigit, held))
    return 0 < 0.8 * len(held) <= len(given) and has_digits


def _named_part(field: str, selector: Selector, tree: LexborHTMLParser) -> list[LexborNode]:
    """Give all that stands under a selector's heading, or else the largest box of its rows that has the name."""
    if selector.sibling:
        headings = Selector(selector.css, 0, selector.label).select(tree)[:1]
        siblings = (node for heading in headings if heading.parent for node in heading.parent.iter())
        after = list(dropwhile(lambda node: node.mem_id != headings[0].mem_id, siblings))[1:]
        return list(takewhile(lambda node: not part_headed_by(node.text().strip()), after))
    if not (nodes := selector.select(tree)):
        return []
    around_last = {outer.mem_id for outer in (nodes[-1], *ancestors(nodes[-1]))}
    common = [outer for outer in (nodes[0], *ancestors(nodes[0])) if outer.mem_id in around_last][:6]
    return [each for each in common if is_name_of(field, f"{each.attributes.get('class')} {each.id}")][-1:] or common[
        :1
    ]
