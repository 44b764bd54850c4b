"""Learning to read the ingredients or the steps from the text of a host's pages."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean

from selectolax.lexbor import LexborNode

from harness.fix import selectors
from harness.fix.examples import Example, fit_of, likeness, seeds_of
from harness.fix.placing import FieldCode
from harness.fix.rows import COST_OF_CUT, MOST_ROWS, LineSplitting, ListReading, heading_pattern
from harness.fix.selectors import BY_POSITION, ScraperSelector, squeezed
from harness.judge.suspects import lines_of

_MOST_SELECTORS, _MOST_FINALISTS = 30, 8
_LEAST_LIKENESS, _FAITHFUL = 0.5, 0.7
# Cuts that give the same on one page, and may not on another.
_TWINS: dict[LineSplitting, LineSplitting] = {
    "whole": "spaced",
    "spaced": "whole",
    "lines": "breaks",
    "breaks": "lines",
}
_WEIGHT_OF_LIKENESS = 25  # A selector that names its field is worth a tenth of the words.


def list_readers(examples: Sequence[Example]) -> list[FieldCode]:
    """Give the ways to read a list that mend most of the examples, the best first."""
    ways = list(dict.fromkeys(way for seed in seeds_of(examples) for way in _ways_on(seed)))
    stating = [example for example in examples if example.evidence.stated]
    scores = {way: [_likeness(way, example) for example in stating] for way in ways}

    def worth(way: ListReading) -> float:
        weights = [3 if example.is_faulty else 1 for example in stating]
        return _WEIGHT_OF_LIKENESS * fmean(scores[way], weights) - way.cost

    for way in _joined(sorted(ways, key=worth, reverse=True), scores):
        scores[way] = [_likeness(way, example) for example in stating]
    # The checks forgive prices and hidden text in a row, and a patch must not bring those in.
    faithful = (
        way
        for way in scores
        if any(s >= _FAITHFUL for s, each in zip(scores[way], stating, strict=True) if each.is_faulty)
    )
    # Of the ways that read alike, the plainest that names its field will do.
    ranked = sorted(faithful, key=lambda way: (way.selector.names(examples[0].field), worth(way)))
    distinct = {tuple(scores[way]): way for way in ranked}
    finalists = [_tidied(way, examples) for way in sorted(distinct.values(), key=worth, reverse=True)[:_MOST_FINALISTS]]
    fits = {way: fit_of(examples, (_value(way, each) for each in examples)) for way in finalists}
    best = sorted((way for way, fit in fits.items() if fit.mended), key=lambda way: fits[way].rank)
    return [way.reader(examples[0].field) for way in best]


def _value(way: ListReading, example: Example) -> str | list[str]:
    rows = way.read(example.tree)
    return "\n".join(rows) if example.field == "instructions" else rows


def _likeness(way: ListReading, example: Example) -> float:
    rows, stated = way.read(example.tree), lines_of(example.evidence.stated)
    in_number = min(len(rows), len(stated)) / max(len(rows), len(stated), 1)
    return likeness(" ".join(rows), " ".join(stated)) * (0.75 + 0.25 * in_number)


def _ways_on(seed: Example) -> Iterator[ListReading]:
    """Yield the ways that read one page best."""
    found = {each: each.select(seed.tree) for each in sorted(set(_selectors_on(seed)))}
    cheapest: dict[tuple[int, ...], list[ScraperSelector]] = {}
    for selector in sorted(found, key=lambda each: (each.cost, len(str(each)))):
        if 0 < len(found[selector]) < MOST_ROWS:
            cheapest.setdefault(tuple(node.mem_id for node in found[selector]), []).append(selector)
    scored = []
    for alike in cheapest.values():
        score, cut = max(
            (_likeness(ListReading(alike[0], cut), seed) - cost / 50, cut) for cut, cost in COST_OF_CUT.items()
        )
        if score > _LEAST_LIKENESS:
            named = [selector for selector in alike if selector.names(seed.field)]
            scored += [(score, ListReading(selector, cut)) for selector in dict.fromkeys([*alike[:4], *named[:1]])]
    scored.sort(key=lambda pair: pair[1].cost - _WEIGHT_OF_LIKENESS * pair[0])
    for n, (_, way) in enumerate(scored[:_MOST_SELECTORS]):
        yield from (way, way._replace(cut=_TWINS[way.cut]))
        if n < _MOST_FINALISTS and not way.selector.label and way.selector.cost < BY_POSITION:
            yield from _narrowed(way, found[way.selector], seed)


def _selectors_on(seed: Example) -> Iterator[ScraperSelector]:
    lines, field = lines_of(seed.evidence.stated), seed.field
    headings = (seed.reading.lines[n].text for n in seed.reading.headings.get(field, ())[:3])
    labels = {found[0].split()[0] for text in headings if (found := selectors.LABEL.match(text))}
    labels = {label for label in labels if not seed.is_own_word(label)}
    yield from selectors.of_evidence(seed.evidence.where, field)
    for line in {lines[0], lines[len(lines) // 2], lines[-1]}:
        # The markup's wording may differ a little from the text's.
        parts = (line, " ".join(line.split()[1:7]), " ".join(line.split()[-3:]))
        for node in next(filter(None, (selectors.holders(seed.tree, part) for part in parts)), []):
            longest = 2 * len("".join(lines) if node.css_first("br") else line) + 20
            around = (n for n in islice(selectors.ancestors(node), 3) if len(squeezed(n.text())) < longest)
            for row in (node, *around):
                yield from selectors.selectors_for(row, field)
                yield from (each for label in labels for each in selectors.labelled_selectors_for(row, field, label))


def _narrowed(way: ListReading, nodes: list[LexborNode], seed: Example) -> Iterator[ListReading]:
    """Yield ways that leave out the headings among the rows, or a second copy of the list."""
    css, cost = way.selector.css, way.selector.cost
    texts, stated = [squeezed(node.text()) for node in nodes], squeezed("".join(lines_of(seed.evidence.stated)))
    for node in [node for node, text in zip(nodes, texts, strict=True) if text not in stated][:2]:
        for name in selectors.names_of(node, seed.field)[:-1]:
            other = name.css.removeprefix(node.tag or "")
            yield way._replace(selector=ScraperSelector(f"{css}:not({other})", cost + 1))
        if inner := node.css_first("h2, h3, h4, h5, strong, b"):
            yield way._replace(selector=ScraperSelector(f"{css}:not(:has({inner.tag}))", cost + 1.5))
    if texts[: len(texts) // 2] == texts[len(texts) // 2 :]:
        for outer in islice(selectors.ancestors(nodes[0]), 6):
            yield from (way._replace(box=name.css) for name in selectors.names_of(outer, seed.field)[:-1][:1])


def _joined(ways: list[ListReading], scores: dict[ListReading, list[float]]) -> Iterator[ListReading]:
    """Yield the best way together with one for the pages of another layout."""
    plain = [way for way in ways if not (way.selector.label or way.box)]
    for first in plain[:2]:
        for other in sorted(plain, key=lambda way: -sum(map(max, scores[first], scores[way])))[:2]:
            if sum(map(max, scores[first], scores[other])) > sum(scores[first]) + _LEAST_LIKENESS:
                cost = max(first.selector.cost, other.selector.cost) + 1
                both = ScraperSelector(f"{first.selector}, {other.selector}", cost)
                yield ListReading(both, max(first.cut, other.cut, key=COST_OF_CUT.__getitem__))


def _tidied(way: ListReading, examples: Sequence[Example]) -> ListReading:
    """Leave out the bullets, numbers, headings and blanks that the examples have in their rows."""
    for example in examples:
        way = way.without_prefix(way.read(example.tree), example.field)
    checks = (example.check(_value(way, example)) for example in examples if example.field == "ingredients")
    has_blanks = any(not node.text().strip() for each in examples for node in way.selector.select(each.tree))
    return way._replace(heading=heading_pattern(row for check in checks for row in check.extra), has_blanks=has_blanks)
