"""Learning to read the ingredients or the steps from the text of a host's pages."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.fix import selectors
from harness.fix.examples import Example, Reader, fit_of, likeness, seeds_of
from harness.fix.selectors import BY_POSITION, Selector, squeezed
from harness.judge.suspects import lines_of
from harness.records.stated import HEADING_OF

_MOST_SELECTORS, _MOST_FINALISTS, _MOST_ROWS = 30, 8, 300
_LEAST_LIKENESS = 0.5
_WEIGHT_OF_LIKENESS = 25  # A selector that names its field is worth a tenth of the words.
_BULLET = r"^[•·*–-]\s*"
_NUMBER = re.compile(r"([^\W\d_]{3,12} )?1(?:[.):]|(?(1)|(?= ?[A-ZÀ-Ý])))")


class _Way(NamedTuple):
    """A way to read a list."""

    selector: Selector
    separator: str = ""  # for the text of an element's parts; a line break makes a row of each part
    box: str = ""  # look only in the first such element: the page has the list twice
    prefix: str = ""  # a pattern for the bullet or number at the start of a row

    @property
    def cost(self) -> float:
        """How hard it is to read and to trust."""
        return self.selector.cost + 0.2 * bool(self.separator) + 2 * bool(self.box) + (self.separator == "\n")

    def rows(self, tree: LexborHTMLParser) -> list[str]:
        """Read a page as the written method will."""
        nodes = self.selector.select(tree)[:_MOST_ROWS]
        if self.box and (first := tree.css_first(self.box)):
            nodes = [n for n in nodes if any(outer.mem_id == first.mem_id for outer in selectors.ancestors(n))]
        if self.separator == "\n":
            texts = [part.text() for node in nodes for part in node.traverse(include_text=True) if part.is_text_node]
        else:
            texts = [node.text(separator=self.separator) for node in nodes]
        return [re.sub(self.prefix, "", row) for text in texts if (row := " ".join(text.split()))]


def list_readers(examples: Sequence[Example]) -> list[Reader]:
    """Give the ways to read a list that mend most of the examples, the best first."""
    ways = list(dict.fromkeys(way for seed in seeds_of(examples) for way in _ways_on(seed)))
    stating = [example for example in examples if example.evidence.stated]
    scores = {way: [_likeness(way, example) for example in stating] for way in ways}

    def worth(way: _Way) -> float:
        weights = [3 if example.is_faulty else 1 for example in stating]
        return _WEIGHT_OF_LIKENESS * fmean(scores[way], weights) - way.cost

    for way in _joined(sorted(ways, key=worth, reverse=True), scores):
        scores[way] = [_likeness(way, example) for example in stating]
    # Of the ways that read alike, the plainest will do.
    distinct = {tuple(scores[way]): way for way in sorted(scores, key=worth)}
    finalists = [_unnumbered(way, examples) for way in sorted(distinct.values(), key=worth, reverse=True)]
    fits = {way: fit_of(examples, (_value(way, each) for each in examples)) for way in finalists[:_MOST_FINALISTS]}
    best = sorted((way for way, fit in fits.items() if fit.mended), key=lambda way: fits[way].rank)
    return [_reader(examples[0].field, way)._replace(needs_old_code=fits[way].unread > 0) for way in best]


def _value(way: _Way, example: Example) -> str | list[str]:
    rows = way.rows(example.tree)
    return "\n".join(rows) if example.field == "instructions" else rows


def _likeness(way: _Way, example: Example) -> float:
    rows, stated = way.rows(example.tree), lines_of(example.evidence.stated)
    in_number = min(len(rows), len(stated)) / max(len(rows), len(stated), 1)
    return likeness(" ".join(rows), " ".join(stated)) * (0.75 + 0.25 * in_number)


def _ways_on(seed: Example) -> Iterator[_Way]:
    """Yield the ways that read one page best."""
    found = {each: each.select(seed.tree) for each in sorted(set(_selectors_on(seed)))}
    cheapest: dict[tuple[int, ...], list[Selector]] = {}
    for selector in sorted(found, key=lambda each: (each.cost, len(str(each)))):
        if 0 < len(found[selector]) < _MOST_ROWS:
            cheapest.setdefault(tuple(node.mem_id for node in found[selector]), []).append(selector)
    scored = []
    for alike in cheapest.values():
        score, separator = max(
            (_likeness(_Way(alike[0], each), seed) - len(each) / 200, each) for each in ("", " ", "\n")
        )
        if score > _LEAST_LIKENESS:
            scored += [(score, _Way(selector, separator)) for selector in alike[:4]]
    scored.sort(key=lambda pair: pair[1].cost - _WEIGHT_OF_LIKENESS * pair[0])
    for n, (_, way) in enumerate(scored[:_MOST_SELECTORS]):
        yield from (way, way._replace(separator="" if way.separator else " "))
        if n < _MOST_FINALISTS and not way.selector.label and way.selector.cost < BY_POSITION:
            yield from _narrowed(way, found[way.selector], seed)


def _selectors_on(seed: Example) -> Iterator[Selector]:
    lines, field = lines_of(seed.evidence.stated), seed.field
    headings = (seed.reading.lines[n].text for n in seed.reading.cues.get(HEADING_OF[field], ())[:3])
    labels = {found[0].split()[0] for text in headings if (found := selectors.LABEL.match(text))}
    yield from selectors.positional(seed.evidence.where)
    for line in {lines[0], lines[len(lines) // 2], lines[-1]}:
        # The markup's wording may differ a little from the text's.
        parts = (line, " ".join(line.split()[1:7]), " ".join(line.split()[-3:]))
        for node in next(filter(None, (selectors.holders(seed.tree, part) for part in parts)), []):
            around = (n for n in islice(selectors.ancestors(node), 3) if len(squeezed(n.text())) < 2 * len(line) + 20)
            for row in (node, *around):
                yield from selectors.selectors_for(row, field)
                yield from (each for label in labels for each in selectors.labelled_selectors_for(row, field, label))


def _narrowed(way: _Way, nodes: list[LexborNode], seed: Example) -> Iterator[_Way]:
    """Yield ways that leave out the headings among the rows, or a second copy of the list."""
    css, cost = way.selector.css, way.selector.cost
    texts, stated = [squeezed(node.text()) for node in nodes], squeezed("".join(lines_of(seed.evidence.stated)))
    for node in [node for node, text in zip(nodes, texts, strict=True) if text not in stated][:2]:
        for name in selectors.names_of(node, seed.field)[:-1]:
            other = name.css.removeprefix(node.tag or "")
            yield way._replace(selector=Selector(f"{css}:not({other})", cost + 1))
        if inner := node.css_first("h2, h3, h4, h5, strong, b"):
            yield way._replace(selector=Selector(f"{css}:not(:has({inner.tag}))", cost + 1.5))
    if texts[: len(texts) // 2] == texts[len(texts) // 2 :]:
        for outer in islice(selectors.ancestors(nodes[0]), 6):
            yield from (way._replace(box=name.css) for name in selectors.names_of(outer, seed.field)[:-1][:1])


def _joined(ways: list[_Way], scores: dict[_Way, list[float]]) -> Iterator[_Way]:
    """Yield the best way together with one for the pages of another layout."""
    plain = [way for way in ways if not (way.selector.label or way.box or way.separator == "\n")]
    for first in plain[:2]:
        for other in sorted(plain, key=lambda way: -sum(map(max, scores[first], scores[way])))[:2]:
            if sum(map(max, scores[first], scores[other])) > sum(scores[first]) + _LEAST_LIKENESS:
                cost = max(first.selector.cost, other.selector.cost) + 1
                both = Selector(f"{first.selector}, {other.selector}", cost)
                yield _Way(both, first.separator or other.separator)


def _unnumbered(way: _Way, examples: Sequence[Example]) -> _Way:
    """Take off the bullets or numbers that a page writes before its rows."""
    for rows in (way.rows(example.tree) for example in examples):
        patterns = [_BULLET]
        if rows and examples[0].field == "instructions" and (number := _NUMBER.match(rows[0])):
            patterns.append(rf"^{number[1] or ''}\d+{'[.):]' if number[0][-1] != '1' else ''}\s*")
        for pattern in patterns:
            if len(rows) > 1 and all(re.match(f"{pattern}.", row) for row in rows):
                return way._replace(prefix=pattern)
    return way


def _reader(field: str, way: _Way) -> Reader:
    one = "step" if field == "instructions" else "item"
    scope = f"self.soup.select_one({way.box!r})" if way.box else "self.soup"
    if way.separator == "\n":
        text, loop = "normalize_string(line)", f"for {one} in {one}s for line in {one}.stripped_strings"
    else:
        text, loop = (
            f"normalize_string({one}.get_text({way.separator and repr(way.separator)}))",
            f"for {one} in {one}s",
        )
        loop += f" if {one}.get_text(strip=True)"
    steps: tuple[str, ...] = ()
    if way.prefix:
        # The pattern has letters and tardir's own signs only, so it is safe in a raw string.
        steps, text, loop = (f"lines = [{text} {loop}]",), f're.sub(r"{way.prefix}", "", line)', "for line in lines"
    value = f'"\\n".join({text} {loop})' if field == "instructions" else f"[{text} {loop}]"
    lookup = f"{scope}.select({str(way.selector)!r})"
    return Reader(str(way.selector), f"{one}s", lookup, value, steps, is_brittle=way.selector.cost >= BY_POSITION)
