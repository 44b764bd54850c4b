"""Find the lines of the visible text that are known to belong to a list: its seeds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, takewhile
from math import sqrt
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

from harness.page.layout import NEAR, Layout, Shape
from harness.text.words import Words, has_number, phrases_in, share_in, weight, words_in

_WIDEST_GAP = {"ingredients": 20, "instructions": 25}
_LEAST_RECALL, _WELL_FOUND = 0.5, 0.8
_LEAST_SHARE = {"ingredients": 0.4, "instructions": 0.55}
_OPENING = 16  # words that must be familiar for a line to be read to its end
_LONGEST_SECTION = 40
_MOST_RUNS = 200


class Seeds(NamedTuple):
    """Lines that stand close together and hold a list, or a part of one."""

    lines: list[int]
    recall: float = 0  # the share of the sought text that they hold
    sought: int = 0  # how many lines were looked for


def find_seeds(layout: Layout, field: str, given: Sequence[str]) -> Seeds:
    """Find lines of a field's list in the visible text: by the markup, by what the scraper gave, or unaided."""
    marked = layout.marked(field)
    by_markup = _found(layout, field, marked)
    is_markup = list(map(words_in, given)) == list(map(words_in, marked))
    by_scraper = Seeds([]) if is_markup else _found(layout, field, given)
    if field not in layout.unmarked:
        return _better(layout, field, by_markup, by_scraper, trust=by_markup.recall >= _WELL_FOUND)
    if by_scraper.recall >= _WELL_FOUND and _is_list_in_place(layout, field, by_scraper):
        return by_scraper
    unaided = _find_unaided(layout, field)
    is_stub_right = by_markup.lines and not _is_list_in_place(layout, field, unaided)
    return _better(layout, field, by_markup if is_stub_right else unaided, by_scraper, trust=False)


def _found(layout: Layout, field: str, texts: Sequence[str]) -> Seeds:
    seeds = _find_texts(layout, field, texts) if texts else Seeds([])
    return seeds if seeds.recall >= _LEAST_RECALL else Seeds([])


def _better(layout: Layout, field: str, by_page: Seeds, by_scraper: Seeds, *, trust: bool) -> Seeds:
    """Choose between two finds. With `trust`, the page's own wins a tie, so that all releases meet the same list."""
    ours, theirs = by_scraper.lines, by_page.lines
    if not ours or not theirs:
        return by_scraper if ours else by_page
    is_apart = ours[0] > theirs[-1] or theirs[0] > ours[-1]
    if is_apart and (is_in_place := _is_in_place(layout, field, ours[0])) != _is_in_place(layout, field, theirs[0]):
        return by_scraper if is_in_place else by_page
    return by_page if trust and (is_apart or len(theirs) >= len(ours)) else by_scraper


def _is_in_place(layout: Layout, field: str, line: int) -> bool:
    return layout.heading_above(line, NEAR) == field or layout.named_box(line, field) is not None


def _is_list_in_place(layout: Layout, field: str, seeds: Seeds) -> bool:
    return len(seeds.lines) > 1 and _is_in_place(layout, field, seeds.lines[0])


def _pieces_of(words: Words, field: str) -> set[str]:
    """Give what a line of this field is recognised by: an ingredient's words, or a step's phrases."""
    return set(words) if field == "ingredients" else phrases_in(words)


def _find_texts(layout: Layout, field: str, texts: Sequence[str]) -> Seeds:
    """Find where the page shows these lines. Their order, and how they are split, may differ."""
    found, shares, sought = _echoes(layout, field, texts)
    runs = _runs(layout, field, found)
    held_by = [set().union(*map(found.__getitem__, run)) for run in runs]
    fits = [
        weight(held) * sqrt(sum(map(shares.__getitem__, run)) / len(run))
        for run, held in zip(runs, held_by, strict=True)
    ]
    if not runs:
        return Seeds([])
    least = 0.8 * max(fits)
    contenders = (
        (fit * _standing(layout, field, run), run) for fit, run in zip(fits, runs, strict=True) if fit >= least
    )
    run = _trimmed(layout, max(contenders, key=itemgetter(0))[1], found, shares)
    held = set().union(*map(found.__getitem__, run))
    if held == sought:
        return Seeds(run, 1, len(texts))
    # A recipe in parts has a list for each, with the other field's between them.
    for other, pieces in zip(runs, held_by, strict=True):
        is_part = len(other) > 1 and layout.shape(other[0]) == layout.shape(run[0])
        if is_part and 3 * weight(pieces - held) > weight(pieces) and fmean(map(shares.__getitem__, other)) > 0.8:
            run, held = sorted({*run, *other}), held | pieces
    # A list may change its shape on the way. Lines nearby join it if they hold what is still sought.
    for index in [*found, *reversed(found)]:
        is_near = shares[index] > 0.7 and run[0] - NEAR <= index <= run[-1] + NEAR
        if is_near and 2 * weight(found[index] - held) > weight(found[index]):
            run, held = sorted({*run, index}), held | found[index]
    return Seeds(run, share_in(sought, held), len(texts))


def _echoes(layout: Layout, field: str, texts: Sequence[str]) -> tuple[dict[int, set[str]], dict[int, float], set[str]]:
    """Find the lines that are largely made of the texts. Give their pieces, their shares, and all sought pieces."""
    sought_words = [words_in(text) for text in texts]
    vocabulary = set().union(*sought_words)
    whole = {"".join(words): _pieces_of(words, field) for words in sought_words if words}
    sought = set().union(*whole.values())
    found: dict[int, set[str]] = {}
    shares: dict[int, float] = {}
    least = _LEAST_SHARE[field]
    for index, (words, letters) in enumerate(zip(layout.words, layout.letters, strict=True)):
        if letters in whole:
            found[index], shares[index] = whole[letters], 1
        elif vocabulary.isdisjoint(opening := words[:_OPENING]):
            continue
        elif sum(map(vocabulary.__contains__, opening)) >= (least - 0.1) * len(opening):
            share = share_in(pieces := _pieces_of(words, field), sought)
            if share >= least:
                found[index], shares[index] = pieces & sought, share
    return found, shares, sought


def _find_unaided(layout: Layout, field: str) -> Seeds:
    """Find a list by its heading, the names of its elements and its words, with no text to look for."""
    worded = {index for index in range(len(layout.lines)) if layout.reads_like(field, index)}
    headed = {index for start in layout.reading.headings.get(field, ()) for index in _section(layout, start)}
    # Under its heading, a list is known by its structure even if no word of it is.
    listed = {i for i in headed if layout.list_around(i) is not None or layout.named_box(i, field) is not None}
    if field == "ingredients":  # The method may follow under a heading that is not known.
        listed = {index for index in listed if len(layout.words[index]) < 5 or layout.lines[index].text[-1] != "."}
    candidates = [index for index in sorted(worded | listed) if layout.words[index] and index not in layout.headings]

    def merit(run: list[int]) -> float:
        worth = sum(_worth(layout, field, index) * (1 if index in worded else 0.5) for index in run)
        density = len(run) / sum(layout.shape(i) == layout.shape(run[0]) for i in range(run[0], run[-1] + 1))
        return (min(worth, 4) + min(worth, 20) / 5) * density * _standing(layout, field, run) ** 12

    runs = [part for run in _runs(layout, field, candidates) for part in _split_at_headings(layout, field, run)]
    if field == "ingredients":  # A menu may stand under the heading of a list that scripts draw.
        runs = [
            run for run in runs if 4 * sum(i in worded or has_number(layout.lines[i].text) for i in run) >= len(run)
        ]
    run = max(runs, key=merit, default=[])
    return Seeds(run, 1.0) if run and merit(run) >= 2.2 else Seeds([])


def _split_at_headings(layout: Layout, field: str, run: list[int]) -> list[list[int]]:
    parts = [run[:1]]
    for above, below in pairwise(run):
        between = {layout.headings.get(index) for index in range(above + 1, below)} - {None, field}
        if between and (layout.list_around(above) != layout.list_around(below) or "aside" not in between):
            parts.append([])
        parts[-1].append(below)
    return parts


def _section(layout: Layout, heading: int) -> Iterator[int]:
    below = range(heading + 1, min(heading + _LONGEST_SECTION, len(layout.lines)))
    return takewhile(lambda index: index not in layout.headings, below)


def _worth(layout: Layout, field: str, index: int) -> float:
    line = layout.lines[index]
    if field == "ingredients":
        return 1 if has_number(line.text) else 0.1 if line.is_link else 0.5
    return 0.1 if line.is_link or layout.looks_like_heading(index) else 1 if len(layout.words[index]) > 6 else 0.4


def _standing(layout: Layout, field: str, run: list[int]) -> float:
    """Rate a run by its place on the page, as a factor near 1."""
    heading = layout.heading_above(run[0], NEAR)
    return (
        1
        + (0.08 if heading == field else -0.03 if heading else 0)
        + 0.08 * (layout.named_box(run[0], field) is not None)
        + 0.02 * (layout.list_around(run[0]) is not None)
        - 0.02 * layout.is_hidden(run[0])
    )


def _runs(layout: Layout, field: str, indexes: Iterable[int]) -> list[list[int]]:
    """Group lines of one shape that stand close together, with no other part of the page between them."""
    runs: list[list[int]] = []
    latest: dict[Shape, list[int]] = {}
    for index in indexes:
        run = latest.get(shape := layout.shape(index))
        if not run or index - run[-1] > _WIDEST_GAP[field] or _is_parted(layout, field, run[-1], index):
            runs.append(run := [])
            latest[shape] = run
        run.append(index)
    return sorted(runs, key=len, reverse=True)[:_MOST_RUNS]


def _is_parted(layout: Layout, field: str, above: int, below: int) -> bool:
    if layout.is_hidden(above) != layout.is_hidden(below):
        return field == "ingredients"
    if below == above + 1:
        return False
    between = {layout.headings.get(index) for index in range(above + 1, below)} - {None}
    return len(between) > 1 and field in between


def _trimmed(layout: Layout, run: list[int], found: Mapping[int, set[str]], shares: Mapping[int, float]) -> list[int]:
    """Drop the groups at either end of a run that only echo it, as a short step echoes the ingredients."""
    groups = [run[:1]]
    for above, below in pairwise(run):
        is_headed = any(index in layout.headings for index in range(above + 1, below))
        if is_headed or below - above > 2 or layout.list_around(above) != layout.list_around(below):
            groups.append([])
        groups[-1].append(below)
    if len(groups) == 1:
        return run
    counts = Counter(chain.from_iterable(map(found.__getitem__, run)))
    for end in (-1, 0):
        while len(groups) > 1:
            group = groups[end]
            own = Counter(chain.from_iterable(map(found.__getitem__, group)))
            new = weight(piece for piece, count in own.items() if count == counts[piece])
            if new > 0.25 * weight(own) / max(shares[index] for index in group) or 2 * len(group) > len(run):
                break
            counts.subtract(own)
            groups.pop(end)
    return [index for group in groups for index in group]
