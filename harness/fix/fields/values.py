"""Proposes code that reads a single value, such as the time or the author, from the text of a host's pages.

On a few seeds it finds the element that shows the stated value, and lists the *ways* to read it: a selector, perhaps
with an attribute or a label. Each way is then tried on all examples, without running a scraper, and the best are
written as code.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.fix import selectors
from harness.fix.examples import Example, fit_of, likeness, seeds_of
from harness.fix.placing import FieldCode
from harness.fix.selectors import BY_POSITION, NAMES_RECIPE, ScraperSelector, squeezed
from harness.records.checks import MARKUP
from harness.records.outcomes import TIMES
from harness.text.amounts import unit_at, yields_in
from harness.text.durations import durations_in, marked_duration

_MOST_WAYS_PER_SEED = 25  # ways
_MOST_FINALISTS = 12  # ways that are put to the checks
_LONGEST_TEXT = 300  # characters
_LONGEST_ELEMENT = 149  # letters and digits
_SAME_TEXT = 0.9  # A value with a greater likeness to the stated text is that text.
_COST_PER_LABEL = 1.5
# Where any page may declare a field: a selector, and the attribute with the value.
_IN_THE_HEAD = {
    "title": [("meta[property='og:title']", "content")],
    "author": [("meta[name='author']", "content")],
    "image": [("meta[property='og:image']", "content"), ("meta[name='twitter:image']", "content")],
    "site_name": [("meta[property='og:site_name']", "content")],
    "canonical_url": [("link[rel='canonical']", "href"), ("meta[property='og:url']", "content")],
    "total_time": [("[itemprop='totalTime']", "content"), ("[itemprop='totalTime']", "datetime")],
    "yields": [("[itemprop='recipeYield']", "content")],
    "language": [("html", "lang")],
}
_NUMBER_AND_UNIT = r"(?<![\d/.,])\d+ [^\W\d]+(?: [^\W\d]+)?"
_PART_OF_THE_TIME = re.compile(r"prep|cook(?:ing)?[-_ ]?time|cook\b|bak(?:e|ing)|active", re.I)
_AMOUNT = re.compile(r"\d+(?:[.,]\d+)?(?: ?(?:[-–]|[^\W\d]{1,3}) ?\d+)?")
_LONGEST_LABEL = 5  # words, with the unit
_WORDS = re.compile(r"(?<=\d) ?([^\W\d_]+)")


class _ValueReading(NamedTuple):
    """A way to read a value. A time with several selectors or labels is the sum of its parts."""

    selectors: tuple[ScraperSelector, ...]
    attribute: str = ""  # to read in the place of the element's text
    labels: tuple[str, ...] = ()  # the value follows this word in the element's text

    @property
    def cost(self) -> float:
        """How hard it is to read and to trust."""
        return max(selector.cost for selector in self.selectors) + _COST_PER_LABEL * len(self.labels)

    def may_hit_by_chance(self, example: Example) -> bool:
        """Tell whether a selector does not name the field, or matches other texts too."""
        return any(not each.names(example.field) or each.is_ambiguous(example.tree) for each in self.selectors)

    def reads_more_than_value(self, example: Example) -> bool:
        """Tell whether the text has other numbers or words, which could be taken for the value on another page."""
        return any(_has_more_than_a_value(example.field, text) for text in self.texts(example.tree))

    def texts(self, tree: LexborHTMLParser) -> list[str]:
        """Read a page as the written method will, up to the library's own conversion."""
        nodes = [node for selector in self.selectors for node in selector.select(tree)]
        if len(self.selectors) == 1:
            nodes = nodes[:1]
        texts = [(node.attributes.get(self.attribute) or "") if self.attribute else node.text() for node in nodes]
        if len(self.labels) > 1:
            texts = [text.split(label)[1] for text in texts for label in self.labels if label in text]
        elif self.labels:
            texts = [text.split(self.labels[0], 1)[-1] for text in texts]
        return [" ".join(text.split()) for text in texts]


def code_for_value(examples: Sequence[Example]) -> list[FieldCode]:
    """Propose code for the ways to read a single value that mend most of the examples, the best first."""
    ways = list(dict.fromkeys(way for seed in seeds_of(examples) for way in _ways_on_seed(seed)))
    values = {way: tuple(_value(way, example) for example in examples) for way in ways}

    def rank(way: _ValueReading) -> tuple[int, int, float]:
        """Put first the ways that are right most often, then those with the fewest doubts, then the cheapest."""
        are_right = list(map(_is_stated, examples, values[way]))
        doubts = [way.may_hit_by_chance(examples[0]), any(map(way.reads_more_than_value, examples))]
        return -are_right.count(True), doubts.count(True), way.cost

    finalists = sorted(ways, key=rank)[:_MOST_FINALISTS]
    fits = {way: fit_of(examples, values[way]) for way in finalists}
    # Keep only the best of the ways that read the same texts: the library would make the same of each.
    distinct: dict[object, _ValueReading] = {}
    for way in sorted((way for way in finalists if fits[way].mended), key=lambda way: fits[way].rank):
        distinct.setdefault(tuple(tuple(way.texts(example.tree)) for example in examples), way)
    return [code for way in distinct.values() for code in _code_for(way, examples)]


def _plainest_first(ways: Iterable[_ValueReading]) -> list[_ValueReading]:
    """Sort ways by their cost, then by their length, and last by their fields, so that the order is always the same."""
    # `str(way)` is a repr, which spells out the name of `ScraperSelector` and of each of its fields, once per selector.
    # Renaming any of them can change the order, and so the patch that is proposed.
    return sorted(ways, key=lambda way: (way.cost, len(str(way)), way))


def _value(way: _ValueReading, example: Example) -> Any:
    """Give what a way reads on a page: minutes for a time, and otherwise text. None if it finds nothing."""
    texts = way.texts(example.tree)
    if not texts:
        return None
    if max(map(len, texts)) > _LONGEST_TEXT:
        return "too long to be a value"  # This counts as a wrong value, which is worse than none.
    if example.field in TIMES:
        return round(sum(found.most for text in texts if (found := marked_duration(text))))
    return texts[0]


def _has_more_than_a_value(field: str, text: str) -> bool:
    """Tell whether a text has other numbers than the value's, or more words than a label.

    `get_yields` and `get_minutes` take a range wherever it stands, and `get_yields` a unit too.

    >>> [_has_more_than_a_value("yields", text) for text in ("Serves 4 to 6", "Servings 10 Time 30 mins")]
    [False, True]
    """
    if field in TIMES:
        found = durations_in(text)
        rest = text[: found[0].start] + text[found[0].end :] if found else re.sub(r"^P\w+$|\d+", "", text, count=1)
    elif field == "yields":
        rest = _AMOUNT.sub("", text, count=1)
    else:
        return False
    return bool(re.search(r"\d", rest)) or len(rest.split()) > _LONGEST_LABEL


def _is_stated(example: Example, value: Any) -> bool:
    """Tell whether a value is just what the evidence states. The checks accept more, such as any credited name."""
    stated = example.evidence.stated
    if not value or not stated:
        return False
    if example.field in TIMES:
        return isinstance(value, int) and example.agrees_with(value)
    if example.field == "yields":
        return [found.most for found in yields_in(value)[:1]] == [q.most for q in yields_in(str(stated))[:1]]
    return likeness(value, str(stated)) > _SAME_TEXT or squeezed(value) == squeezed(str(stated))


def _ways_on_seed(seed: Example) -> Iterator[_ValueReading]:
    """Yield the plainest ways that read what one page states."""
    ways = {_ValueReading((ScraperSelector(css, 1),), attribute) for css, attribute in _IN_THE_HEAD.get(seed.field, ())}
    where = seed.evidence.where
    ways |= {_ValueReading((selector,)) for selector in selectors.of_evidence(where, seed.field) if "," not in where}
    if seed.field not in ("image", "canonical_url", "language"):
        statements = seed.reading.statements.get(seed.field, [])[:4]
        for quote in dict.fromkeys([seed.evidence.quote, *(each.quote or str(each.value) for each in statements)]):
            # A total may be quoted in parts, such as "Prep 5 min, Cook 20 min".
            parts = re.split(r", (?=[^\W\d_]+\D*\d)", quote) if seed.field == "total_time" else [quote]
            ways |= set(_ways_to_sum(seed, parts) if len(parts) > 1 else _ways_to_quote(seed, quote))
    values = ((way, _value(way, seed)) for way in _plainest_first(ways))
    # This is one iterator, so each `islice` below goes on where the one before it stopped.
    right_ways = (way for way, value in values if _is_stated(seed, value) or (value and way.attribute))
    yield from islice(right_ways, _MOST_WAYS_PER_SEED)
    # The cheapest may all be open to doubt, so add a few costlier ones that are not.
    costlier = islice(right_ways, 8 * _MOST_WAYS_PER_SEED)
    yield from islice(
        (way for way in costlier if not (way.may_hit_by_chance(seed) or way.reads_more_than_value(seed))), 3
    )


def _ways_to_quote(seed: Example, quote: str) -> Iterator[_ValueReading]:
    """Yield ways to the element that shows a quote, such as "Serves 4", or to the part of it with the value."""
    field, tree = seed.field, seed.tree
    labels, value, unit = _split_quote(seed, quote)
    label = labels[0] if labels else ""
    nodes = selectors.elements_holding(tree, quote)
    if len(value) > 2:
        nodes += selectors.elements_holding(tree, value)
    if seed.evidence.where not in ("", MARKUP):
        nodes += tree.css(seed.evidence.where)[:1]
    for node in _with_neighbours(nodes):
        found = [_with_cost_of_chance(selector, tree) for selector in selectors.selectors_for(node, field)]
        for each in labels:
            if by_label := list(selectors.labelled_selectors_for(node, field, each)):
                found += by_label
                break
        if field == "yields" or not label:
            found += selectors.labelled_selectors_for(node, field, unit)
        found = [selector._replace(cost=selector.cost + _cost_of_element(node, quote, field)) for selector in found]
        yield from (_ValueReading((selector,)) for selector in found)
        if label and label in node.text():
            written = f"{label}:" if field == "author" and f"{label}:" in node.text() else label
            yield from (_ValueReading((selector,), labels=(written,)) for selector in found)


def _split_quote(seed: Example, quote: str) -> tuple[list[str], str, str]:
    """Split a quote into the labels that it may have (the longest first), its value and its unit.

    "Total time 45 min" gives ["Total time", "Total"], "45 min" and "min". Words of this one recipe are left out.
    """
    if seed.field in (*TIMES, "yields"):
        before, after = re.split(r"[\d¼-¾].*?(?=[^\W\d_]{3}|$)|$", quote, maxsplit=1)
        value = quote.removeprefix(before).strip()
    else:
        value = str(seed.evidence.stated)
        before = quote.partition(value)[0] if value in quote else ""
        after = ""
    label = _first_words(before)
    # A label's last words may belong to the value, as in "Time: up to 1 h".
    labels = [label.rsplit(" ", dropped)[0] for dropped in range(label.count(" ") + 1)]
    unit = _first_words(after).partition(" ")[0]
    if seed.field == "yields" and unit_at(unit.lower()) != "servings":
        unit = ""  # What a recipe makes, be it "cookies" or "pieces", is its own word too.
    return [each for each in labels if not seed.quotes_recipe(each)], value, unit


def _first_words(text: str) -> str:
    found = selectors.LABEL.search(text)
    return found[0] if found else ""


def _cost_of_element(node: LexborNode, quote: str, field: str) -> float:
    """Give the cost of an element that holds more than the value, or a time without its unit: it may be hours."""
    surplus_words = max(0, len(node.text().split()) - len(quote.split()))
    for_surplus = min(3, 0.4 * surplus_words)
    for_bare_number = 3 if field in TIMES and node.text().strip().isdecimal() else 0
    return for_surplus + for_bare_number


def _with_cost_of_chance(selector: ScraperSelector, tree: LexborHTMLParser) -> ScraperSelector:
    """Raise the cost of a selector that may hit the value by chance: it names no such field, or matches others too."""
    names_field = selector.cost < NAMES_RECIPE
    if_ambiguous, if_unique = (1.5, 0.0) if names_field else (BY_POSITION, 2)
    extra = if_ambiguous if selector.is_ambiguous(tree) else if_unique
    return selector._replace(cost=selector.cost + extra)


def _with_neighbours(nodes: list[LexborNode]) -> list[LexborNode]:
    """Give `nodes` with their parents and first children, as far as they have a short text."""
    by_id = {}
    for node in nodes:
        parent = islice(selectors.ancestors(node), 1)
        first_children = islice(node.iter(), 4)
        for near in (node, *parent, *first_children):
            if near.is_element_node and 0 < len(squeezed(near.text())) <= _LONGEST_ELEMENT:
                by_id[near.mem_id] = near
    return list(by_id.values())


def _ways_to_sum(seed: Example, parts: list[str]) -> Iterator[_ValueReading]:
    """Yield ways to add up the parts of a time, such as preparation and cooking, each by its label or selector."""
    by_part = []
    for part in parts[:3]:
        minutes = sum(found.most for found in durations_in(part))
        ways = _plainest_first(set(_ways_to_quote(seed, part)))
        by_part.append([way for way in ways if _value(way, seed) == round(minutes)])
    if not all(by_part):
        return
    first, *others = by_part
    for way in (*first[:_MOST_WAYS_PER_SEED], *islice((way for way in first if way.labels), _MOST_WAYS_PER_SEED)):
        [first_selector] = way.selectors
        if way.labels:  # One element has all parts, each after its label.
            labels = [_label_with_css(ways, first_selector.css) for ways in others]
            if all(labels):
                yield way._replace(labels=(way.labels[0], *labels))
        else:  # Each part has its own element. Prefer the selectors that differ only in their label.
            choices = [[other.selectors[0] for other in ways if not other.labels] for ways in others]
            if all(choices):
                chosen = [min(found, key=lambda each: (each.css != first_selector.css, each.cost)) for found in choices]
                yield _ValueReading((first_selector, *chosen))


def _label_with_css(ways: Iterable[_ValueReading], css: str) -> str:
    """Give the label of the first way that has one and reads this element. It is blank without such a way."""
    return next((way.labels[0] for way in ways if way.labels and way.selectors[0].css == css), "")


def _code_for(way: _ValueReading, examples: Sequence[Example]) -> Iterator[FieldCode]:
    """Write a way as code. A yield gets two versions: with `get_yields`, and with the page's own unit."""
    field = examples[0].field
    css = ", ".join(map(str, way.selectors))
    name = _variable_for(field)
    text = f"{name}.get({way.attribute!r}, '')" if way.attribute else f"{name}.get_text()"
    if len(way.labels) == 1:
        text += f".split({way.labels[0]!r}, 1)[-1]"
    code = FieldCode("read {}", text, name, f"{name} = self.soup.select_one({css!r})", selectors=way.selectors)
    if any(map(way.reads_more_than_value, examples)):
        code = code._replace(doubt="its element has other numbers or words, which may move the value")
    if field in TIMES:
        yield _code_for_time(way, code, examples)
    elif field == "yields":
        # `get_yields` makes "0 servings" of a text without a number.
        has_number = f'{name} and re.search(r"\\d", {text})'
        yield code._replace(value=f"get_yields({text.removesuffix('.get_text()')})", condition=has_number)
        yield with_own_unit(code._replace(summary="read {} with its unit"), text)
    else:
        nodes = (node for example in examples for node in way.selectors[0].select(example.tree)[:1])
        raw = [node.attributes.get(way.attribute) or "" for node in nodes]
        if way.attribute and all(each == " ".join(unescape(each).split()) for each in raw):
            text = f"{name}.get({way.attribute!r})"
        elif field != "title":  # A plugin of the library normalises every title.
            text = f"normalize_string({text})"
        yield code._replace(value=text, name=field, or_blank=f"{name} and {text}")


def _variable_for(field: str) -> str:
    """Name the variable that holds a field's element in the written code."""
    if field in TIMES:
        return "time_tag"
    return "link_tag" if field == "canonical_url" else f"{field}_tag"


def with_own_unit(code: FieldCode, text: str) -> FieldCode:
    """Make code give a yield as a number and the word after it. `get_yields` makes servings of unknown units."""
    return code._replace(
        condition=f'{code.condition} and (amount := re.search(r"{_NUMBER_AND_UNIT}", {text}))',
        value="amount[0]",
        doubt='it would also give "4 people" where the library gives "4 servings"',
    )


def _code_for_time(way: _ValueReading, code: FieldCode, examples: Sequence[Example]) -> FieldCode:
    """Make code that reads a text give minutes, and add up the parts if the way has several."""
    text = code.value + "".join(f".replace({word!r}, 'h')" for word in _foreign_hours(way, examples))
    argument = text.removesuffix(".get_text()")  # `get_minutes` takes an element too.
    css = code.selector
    if any(found.isdecimal() for example in examples for found in way.texts(example.tree)):
        code = code._replace(doubt="it reads a number without its unit, which may be hours on another page")
    minutes = f"get_minutes({argument})"
    is_a_part = _PART_OF_THE_TIME.search(" ".join([css, *way.labels])) and "total" not in css.lower()
    if len(way.selectors) > 1:
        lookup = f"time_tags = self.soup.select({css!r})"
        minutes = f"sum({minutes.replace('time_tag', 'tag', 1)} or 0 for tag in time_tags)"
        return code._replace(summary="add up {}", value=minutes, condition="time_tags", lookup=lookup, name="minutes")
    if len(way.labels) > 1:
        minutes = f"sum(get_minutes(text.split(label)[1]) or 0 for label in {way.labels!r} if label in text)"
        lookup = f"{code.lookup}\ntext = {text} if time_tag else ''\nminutes = {minutes}"
        return code._replace(value="minutes", condition="minutes", lookup=lookup)
    if is_a_part and examples[0].field == "total_time":
        code = code._replace(doubt="it reads one part of the time, and other pages may have more")
    return code._replace(value=minutes, name="minutes", or_blank=f"time_tag and {minutes}")


def _foreign_hours(way: _ValueReading, examples: Sequence[Example]) -> list[str]:
    """List the pages' words for hours that get_minutes() does not know."""
    words = {word for example in examples for text in way.texts(example.tree) for word in _WORDS.findall(text)}
    hours = (word for word in words if [found.most for found in durations_in(f"1 {word}")[:1]] == [60])
    return sorted((word for word in hours if len(word) > 1 and word[0] not in "hH"), key=lambda w: (-len(w), w))
