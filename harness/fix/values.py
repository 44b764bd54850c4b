"""Learning to read a single value from the text of a host's pages."""

import re
from collections.abc import Iterator, Sequence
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

_MOST_A_SEED, _MOST_FINALISTS, _LONGEST_TEXT = 25, 12, 300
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


class _Way(NamedTuple):
    """A way to read a value. A time with several selectors or labels is the sum of its parts."""

    selectors: tuple[ScraperSelector, ...]
    attribute: str = ""
    labels: tuple[str, ...] = ()  # the value follows this word in the element's text

    @property
    def cost(self) -> float:
        """How hard it is to read and to trust."""
        return max(selector.cost for selector in self.selectors) + 1.5 * len(self.labels)

    def is_doubtful(self, example: Example) -> bool:
        """Tell whether it may hit the value by chance."""
        return any(not each.names(example.field) or each.is_ambiguous(example.tree) for each in self.selectors)

    def is_loose(self, example: Example) -> bool:
        """Tell whether the text around the value could move it on another page."""
        return any(_has_more_than_a_value(example.field, text) for text in self.texts(example.tree))

    def texts(self, tree: LexborHTMLParser) -> list[str]:
        """Read a page as the written method will, up to the library's own conversion."""
        nodes = [node for selector in self.selectors for node in selector.select(tree)]
        nodes = nodes if len(self.selectors) > 1 else nodes[:1]
        texts = [(node.attributes.get(self.attribute) or "") if self.attribute else node.text() for node in nodes]
        if len(self.labels) > 1:
            texts = [text.split(label)[1] for text in texts for label in self.labels if label in text]
        elif self.labels:
            texts = [text.split(self.labels[0], 1)[-1] for text in texts]
        return [" ".join(text.split()) for text in texts]


def value_readers(examples: Sequence[Example]) -> list[FieldCode]:
    """Give the ways to read a single value that mend most of the examples, the best first."""
    ways = list(dict.fromkeys(way for seed in seeds_of(examples) for way in _ways_on(seed)))
    values = {way: tuple(_value(way, example) for example in examples) for way in ways}
    exact = {way: sum(map(_is_stated, examples, values[way])) for way in ways}
    doubts = {way: way.is_doubtful(examples[0]) + any(map(way.is_loose, examples)) for way in ways}
    finalists = sorted(ways, key=lambda way: (-exact[way], doubts[way], way.cost))[:_MOST_FINALISTS]
    fits = {way: fit_of(examples, values[way]) for way in finalists}
    # The library may make something else of one text than of another, so the runners-up must read other texts.
    distinct: dict[object, _Way] = {}
    for way in sorted((way for way in finalists if fits[way].mended), key=lambda way: fits[way].rank):
        distinct.setdefault(tuple(tuple(way.texts(example.tree)) for example in examples), way)
    return [reader for way in distinct.values() for reader in _readers(way, examples)]


def _value(way: _Way, example: Example) -> Any:
    if not (texts := way.texts(example.tree)) or max(map(len, texts)) > _LONGEST_TEXT:
        return texts and "too long to be a value"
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
    """Whether a value is the evidence itself. The checks accept more: any name that the page credits, for one."""
    stated = example.evidence.stated
    if not value or not stated:
        return False
    if example.field in TIMES:
        return isinstance(value, int) and example.check(value).check == "agrees"
    if example.field == "yields":
        return [found.most for found in yields_in(value)[:1]] == [q.most for q in yields_in(str(stated))[:1]]
    return likeness(value, str(stated)) > 0.9 or squeezed(value) == squeezed(str(stated))


def _ways_on(seed: Example) -> Iterator[_Way]:
    """Yield the plainest ways that read what one page states."""
    ways = {_Way((ScraperSelector(css, 1),), attribute) for css, attribute in _IN_THE_HEAD.get(seed.field, ())}
    where = seed.evidence.where
    ways |= {_Way((selector,)) for selector in selectors.of_evidence(where, seed.field) if "," not in where}
    if seed.field not in ("image", "canonical_url", "language"):
        statements = seed.reading.statements.get(seed.field, [])[:4]
        for quote in dict.fromkeys([seed.evidence.quote, *(each.quote or str(each.value) for each in statements)]):
            parts = re.split(r", (?=[^\W\d_]+\D*\d)", quote) if seed.field == "total_time" else [quote]
            ways |= set(_sums(seed, parts) if len(parts) > 1 else _ways_to(seed, quote))
    ordered = sorted(ways, key=lambda way: (way.cost, len(str(way)), way))
    values = ((way, _value(way, seed)) for way in ordered)
    is_right = (way for way, value in values if _is_stated(seed, value) or (value and way.attribute))
    yield from islice(is_right, _MOST_A_SEED)
    costlier = islice(is_right, 8 * _MOST_A_SEED)
    yield from islice((way for way in costlier if not (way.is_doubtful(seed) or way.is_loose(seed))), 3)


def _ways_to(seed: Example, quote: str) -> Iterator[_Way]:
    """Yield ways to the element that shows a quote, such as "Serves 4", or to the part of it with the value."""
    field, tree = seed.field, seed.tree
    if field in (*TIMES, "yields"):
        before, after = re.split(r"[\d¼-¾].*?(?=[^\W\d_]{3}|$)|$", quote, maxsplit=1)
        value = quote.removeprefix(before).strip()
    else:
        value = str(seed.evidence.stated)
        before, after = quote.partition(value)[0] if value in quote else "", ""
    label, unit = (found[0] if (found := selectors.LABEL.search(side)) else "" for side in (before, after))
    # A label's last words may belong to the value, as in "Time: up to 1 h".
    labels = [label.rsplit(" ", cut)[0] for cut in range(label.count(" ") + 1)]
    labels = [each for each in labels if not seed.is_own_word(each)]
    label = labels[0] if labels else ""
    # What a recipe makes, be it "cookies" or "pieces", is its own word too.
    unit = unit.partition(" ")[0] if field != "yields" or unit_at(unit.partition(" ")[0].lower()) == "servings" else ""
    nodes = [*selectors.holders(tree, quote), *(selectors.holders(tree, value) if len(value) > 2 else ())]
    if seed.evidence.where not in ("", MARKUP):
        nodes += tree.css(seed.evidence.where)[:1]
    for node in _with_neighbours(nodes):
        plain = [_doubted(selector, tree) for selector in selectors.selectors_for(node, field)]
        plain += next(filter(None, (list(selectors.labelled_selectors_for(node, field, each)) for each in labels)), [])
        if field == "yields" or not label:
            plain += selectors.labelled_selectors_for(node, field, unit)
        plain = [selector._replace(cost=selector.cost + _looseness(node, quote, field)) for selector in plain]
        yield from (_Way((selector,)) for selector in plain)
        if label and label in node.text():
            written = label + ":" * (f"{label}:" in node.text() and field == "author")
            yield from (_Way((selector,), labels=(written,)) for selector in plain)


def _looseness(node: LexborNode, quote: str, field: str) -> float:
    """Give the cost of an element that holds more than the value, or a time without its unit: it may be hours."""
    surplus = len(node.text().split()) - len(quote.split())
    return min(3, 0.4 * max(0, surplus)) + 3 * (field in TIMES and node.text().strip().isdecimal())


def _doubted(selector: ScraperSelector, tree: LexborHTMLParser) -> ScraperSelector:
    """Raise the cost of a selector that may hit the value by chance: it names no such field, or matches others too."""
    is_ambiguous = selector.is_ambiguous(tree)
    if selector.cost < NAMES_RECIPE:
        return selector._replace(cost=selector.cost + 1.5 * is_ambiguous)
    return selector._replace(cost=selector.cost + (BY_POSITION if is_ambiguous else 2))


def _with_neighbours(nodes: list[LexborNode]) -> list[LexborNode]:
    near = (other for node in nodes for other in (node, *islice(selectors.ancestors(node), 1), *islice(node.iter(), 4)))
    return list({n.mem_id: n for n in near if n.is_element_node and 0 < len(squeezed(n.text())) < 150}.values())


def _sums(seed: Example, parts: list[str]) -> Iterator[_Way]:
    """Yield ways to add up times, such as preparation and cooking, which differ only in their label or name."""
    by_part = []
    for part in parts[:3]:
        minutes = sum(found.most for found in durations_in(part))
        ways = sorted(set(_ways_to(seed, part)), key=lambda way: (way.cost, len(str(way)), way))
        by_part.append([way for way in ways if _value(way, seed) == round(minutes)])
    if not all(by_part):
        return
    first, *others = by_part
    for way in (*first[:_MOST_A_SEED], *islice((way for way in first if way.labels), _MOST_A_SEED)):
        [own] = way.selectors
        if way.labels:
            alike = [next((w for w in ways if w.labels and w.selectors[0].css == own.css), None) for ways in others]
            if all(alike):
                yield way._replace(labels=tuple(each.labels[0] for each in (way, *alike) if each))
        else:
            plain = [[w.selectors[0] for w in ways if not w.labels] for ways in others]
            if all(plain):
                yield _Way((own, *(min(found, key=lambda s: (s.css != own.css, s.cost)) for found in plain)))


def _readers(way: _Way, examples: Sequence[Example]) -> Iterator[FieldCode]:
    field, css = examples[0].field, ", ".join(map(str, way.selectors))
    name = ("time" if field in TIMES else "link" if field == "canonical_url" else field) + "_tag"
    text = f"{name}.get({way.attribute!r}, '')" if way.attribute else f"{name}.get_text()"
    if len(way.labels) == 1:
        text += f".split({way.labels[0]!r}, 1)[-1]"
    reader = FieldCode("read {}", text, name, f"{name} = self.soup.select_one({css!r})", selectors=way.selectors)
    if any(map(way.is_loose, examples)):
        reader = reader._replace(doubt="its element has other numbers or words, which may move the value")
    if field in TIMES:
        yield _time_reader(way, reader, examples)
    elif field == "yields":
        # `get_yields` makes "0 servings" of a text without a number.
        has_number = f'{name} and re.search(r"\\d", {text})'
        yield reader._replace(value=f"get_yields({text.removesuffix('.get_text()')})", condition=has_number)
        yield with_own_unit(reader._replace(summary="read {} with its unit"), text)
    else:
        nodes = (node for example in examples for node in way.selectors[0].select(example.tree)[:1])
        raw = [node.attributes.get(way.attribute) or "" for node in nodes]
        if way.attribute and all(each == " ".join(unescape(each).split()) for each in raw):
            text = f"{name}.get({way.attribute!r})"
        elif field != "title":  # A plugin of the library normalises every title.
            text = f"normalize_string({text})"
        yield reader._replace(value=text, name=field, or_blank=f"{name} and {text}")


def with_own_unit(reader: FieldCode, text: str) -> FieldCode:
    """Make a reader give a yield as a number and the word after it. `get_yields` makes servings of unknown units."""
    return reader._replace(
        condition=f'{reader.condition} and (amount := re.search(r"{_NUMBER_AND_UNIT}", {text}))',
        value="amount[0]",
        doubt='it would also give "4 people" where the library gives "4 servings"',
    )


def _time_reader(way: _Way, reader: FieldCode, examples: Sequence[Example]) -> FieldCode:
    text = reader.value + "".join(f".replace({word!r}, 'h')" for word in _foreign_hours(way, examples))
    argument, css = text.removesuffix(".get_text()"), reader.selector
    if any(found.isdecimal() for example in examples for found in way.texts(example.tree)):
        reader = reader._replace(doubt="it reads a number without its unit, which may be hours on another page")
    minutes = f"get_minutes({argument})"
    is_a_part = _PART_OF_THE_TIME.search(" ".join([css, *way.labels])) and "total" not in css.lower()
    if len(way.selectors) > 1:
        lookup = f"time_tags = self.soup.select({css!r})"
        minutes = f"sum({minutes.replace('time_tag', 'tag', 1)} or 0 for tag in time_tags)"
        return reader._replace(summary="add up {}", value=minutes, condition="time_tags", lookup=lookup, name="minutes")
    if len(way.labels) > 1:
        minutes = f"sum(get_minutes(text.split(label)[1]) or 0 for label in {way.labels!r} if label in text)"
        lookup = f"{reader.lookup}\ntext = {text} if time_tag else ''\nminutes = {minutes}"
        return reader._replace(value="minutes", condition="minutes", lookup=lookup)
    if is_a_part and examples[0].field == "total_time":
        reader = reader._replace(doubt="it reads one part of the time, and other pages may have more")
    return reader._replace(value=minutes, name="minutes", or_blank=f"time_tag and {minutes}")


def _foreign_hours(way: _Way, examples: Sequence[Example]) -> list[str]:
    """List the pages' words for hours that get_minutes() does not know."""
    words = {word for example in examples for text in way.texts(example.tree) for word in _WORDS.findall(text)}
    hours = (word for word in words if (found := durations_in(f"1 {word}")) and found[0].most == 60)
    return sorted((word for word in hours if len(word) > 1 and word[0] not in "hH"), key=lambda w: (-len(w), w))
