"""Proposes code that reads the ingredients or the steps from the text of a host's pages.

On a few seeds it finds the elements that hold the stated lines, and lists the *ways* to read them: a selector, and how
to split its elements into rows (`rows.py`). A way's *likeness* on a page says how close its rows are to the stated
list, from 0 to 1. The ways with a high likeness and a low cost are put to the checks, and the best are written as code.
For *examples* and *seeds*, see `fix/examples.py`, and for a selector's *cost*, `fix/selectors.py`.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from harness.fix import selectors
from harness.fix.examples import Example, fit_of, likeness, seeds_of
from harness.fix.fields.rows import COST_OF_SPLITTING, MOST_ROWS, LineSplitting, ListReading, heading_pattern
from harness.fix.placing import FieldCode
from harness.fix.selectors import BY_POSITION, ScraperSelector, squeezed
from harness.judge.suspects import lines_of

_MOST_SELECTORS = 30  # of one seed
_MOST_FINALISTS = 8
_LEAST_LIKENESS = 0.5  # on a seed, for a way to be considered at all
_CLOSE_LIKENESS = 0.7  # on a faulty page, for a way to be a finalist
_WEIGHT_OF_FAULTY_PAGE = 3
# Splittings that may give the same on a seed, and differ on another page. So both are tried.
_SIMILAR_SPLITTING: dict[LineSplitting, LineSplitting] = {
    "whole": "spaced",
    "spaced": "whole",
    "lines": "breaks",
    "breaks": "lines",
}
# To weigh likeness against cost. A selector that names its field is worth about a tenth of the words.
_WEIGHT_OF_LIKENESS = 25


class _ScoredWay(NamedTuple):
    """A way, with its likeness on one seed."""

    likeness: float
    way: ListReading


def code_for_list(examples: Sequence[Example]) -> list[FieldCode]:
    """Propose code for the ways to read a list that mend most of the examples, the best first."""
    ways = list(dict.fromkeys(way for seed in seeds_of(examples) for way in _ways_on_seed(seed)))
    stating = [example for example in examples if example.evidence.stated]
    scores = {way: [_likeness(way, example) for example in stating] for way in ways}

    def is_close_on_a_faulty_page(way: ListReading) -> bool:
        return any(score >= _CLOSE_LIKENESS for score, each in zip(scores[way], stating, strict=True) if each.is_faulty)

    def worth(way: ListReading) -> float:
        """Weigh a way's mean likeness, in which faulty pages count more, against its cost."""
        weights = [_WEIGHT_OF_FAULTY_PAGE if example.is_faulty else 1 for example in stating]
        return _WEIGHT_OF_LIKENESS * fmean(scores[way], weights) - way.cost

    for way in _for_two_layouts(sorted(ways, key=worth, reverse=True), scores):
        scores[way] = [_likeness(way, example) for example in stating]
    # Ask for a close likeness as well as passing checks. The checks forgive prices and hidden text in a row, and a
    # patch must not bring those in.
    close = filter(is_close_on_a_faulty_page, scores)
    # Of the ways with the same scores, keep one: a way whose selector names the field if there is any, and then the one
    # of most worth. `ranked` has the best last, so in `distinct` it replaces the others.
    ranked = sorted(close, key=lambda way: (way.selector.names(examples[0].field), worth(way)))
    distinct = {tuple(scores[way]): way for way in ranked}
    finalists = [_tidied(way, examples) for way in sorted(distinct.values(), key=worth, reverse=True)[:_MOST_FINALISTS]]
    fits = {way: fit_of(examples, (_value(way, each) for each in examples)) for way in finalists}
    best = sorted((way for way, fit in fits.items() if fit.mended), key=lambda way: fits[way].rank)
    return [way.as_code(examples[0].field) for way in best]


def _value(way: ListReading, example: Example) -> str | list[str]:
    """Give what a way reads on a page, in the form in which a scraper returns it."""
    rows = way.read(example.tree)
    return "\n".join(rows) if example.field == "instructions" else rows


def _likeness(way: ListReading, example: Example) -> float:
    """Give the share of words that the rows and the stated list have in common.

    Up to a quarter is taken off for a different number of rows.
    """
    rows = way.read(example.tree)
    stated = lines_of(example.evidence.stated)
    in_words = likeness(" ".join(rows), " ".join(stated))
    in_number = min(len(rows), len(stated)) / max(len(rows), len(stated), 1)
    return in_words * (0.75 + 0.25 * in_number)


def _ways_on_seed(seed: Example) -> Iterator[ListReading]:
    """Yield the ways that read one page best."""
    selected = {each: each.select(seed.tree) for each in sorted(set(_selectors_on(seed)))}
    # Selectors that pick the same elements are scored once. Each group has its cheapest first.
    by_elements: dict[tuple[int, ...], list[ScraperSelector]] = {}
    for selector in sorted(selected, key=lambda each: (each.cost, len(str(each)))):
        if 0 < len(selected[selector]) < MOST_ROWS:
            by_elements.setdefault(tuple(node.mem_id for node in selected[selector]), []).append(selector)
    scored = []
    for alike in by_elements.values():
        score, splitting = _best_splitting(alike[0], seed)
        if score > _LEAST_LIKENESS:
            named = [selector for selector in alike if selector.names(seed.field)]
            scored += [
                _ScoredWay(score, ListReading(selector, splitting))
                for selector in dict.fromkeys([*alike[:4], *named[:1]])
            ]
    scored.sort(key=lambda each: each.way.cost - _WEIGHT_OF_LIKENESS * each.likeness)
    for n, (_, way) in enumerate(scored[:_MOST_SELECTORS]):
        yield from (way, way._replace(splitting=_SIMILAR_SPLITTING[way.splitting]))
        if n < _MOST_FINALISTS and not way.selector.label and way.selector.cost < BY_POSITION:
            yield from _narrowed(way, selected[way.selector], seed)


def _best_splitting(selector: ScraperSelector, seed: Example) -> tuple[float, LineSplitting]:
    """Find the splitting that reads a page best, with its likeness. A little is taken off that for its cost."""
    return max(
        (_likeness(ListReading(selector, splitting), seed) - cost / 50, splitting)
        for splitting, cost in COST_OF_SPLITTING.items()
    )


def _selectors_on(seed: Example) -> Iterator[ScraperSelector]:
    """Yield selectors for the elements that hold a page's first, middle and last stated line."""
    field = seed.field
    lines = lines_of(seed.evidence.stated)
    headings = (seed.reading.lines[n].text for n in seed.reading.headings.get(field, ())[:3])
    labels = {found[0].split()[0] for text in headings if (found := selectors.LABEL.match(text))}
    labels = {label for label in labels if not seed.quotes_recipe(label)}
    yield from selectors.of_evidence(seed.evidence.where, field)
    for line in {lines[0], lines[len(lines) // 2], lines[-1]}:
        # The markup's wording may differ a little from the text's.
        parts = (line, " ".join(line.split()[1:7]), " ".join(line.split()[-3:]))
        for node in next(filter(None, (selectors.elements_holding(seed.tree, part) for part in parts)), []):
            # The row may be an element around this one, if that has not much more text.
            longest = 2 * len("".join(lines) if node.css_first("br") else line) + 20
            around = (n for n in islice(selectors.ancestors(node), 3) if len(squeezed(n.text())) < longest)
            for row in (node, *around):
                yield from selectors.selectors_for(row, field)
                yield from (each for label in labels for each in selectors.labelled_selectors_for(row, field, label))


def _narrowed(way: ListReading, nodes: list[LexborNode], seed: Example) -> Iterator[ListReading]:
    """Yield ways that leave out the headings among the rows, or a second copy of the list."""
    css, cost = way.selector.css, way.selector.cost
    texts = [squeezed(node.text()) for node in nodes]
    stated = squeezed("".join(lines_of(seed.evidence.stated)))
    unwanted = [node for node, text in zip(nodes, texts, strict=True) if text not in stated]
    for node in unwanted[:2]:
        for name in selectors.names_of(node, seed.field)[:-1]:  # The last is the bare tag.
            other = name.css.removeprefix(node.tag or "")
            yield way._replace(selector=ScraperSelector(f"{css}:not({other})", cost + 1))
        if inner := node.css_first("h2, h3, h4, h5, strong, b"):
            yield way._replace(selector=ScraperSelector(f"{css}:not(:has({inner.tag}))", cost + 1.5))
    half = len(texts) // 2
    if texts[:half] == texts[half:]:
        for outer in islice(selectors.ancestors(nodes[0]), 6):
            if names := selectors.names_of(outer, seed.field)[:-1]:  # The last is the bare tag.
                yield way._replace(box=names[0].css)


def _for_two_layouts(ways: list[ListReading], scores: dict[ListReading, list[float]]) -> Iterator[ListReading]:
    """Yield ways that join one of the best selectors with a second, which reads the pages that the first cannot."""

    def score_together(one: ListReading, other: ListReading) -> float:
        return sum(map(max, scores[one], scores[other]))

    plain = [way for way in ways if not (way.selector.label or way.box)]
    for first in plain[:2]:
        for other in sorted(plain, key=lambda way: -score_together(first, way))[:2]:
            if score_together(first, other) > sum(scores[first]) + _LEAST_LIKENESS:
                cost = max(first.selector.cost, other.selector.cost) + 1
                both = ScraperSelector(f"{first.selector}, {other.selector}", cost)
                splitting = max(first.splitting, other.splitting, key=lambda each: COST_OF_SPLITTING[each])
                yield ListReading(both, splitting)


def _tidied(way: ListReading, examples: Sequence[Example]) -> ListReading:
    """Leave out the bullets, numbers, headings and blanks that the examples have in their rows."""
    for example in examples:
        way = way.without_prefix(way.read(example.tree), example.field)
    checks = (example.check(_value(way, example)) for example in examples if example.field == "ingredients")
    has_blanks = any(not node.text().strip() for each in examples for node in way.selector.select(each.tree))
    return way._replace(heading=heading_pattern(row for check in checks for row in check.extra), has_blanks=has_blanks)
