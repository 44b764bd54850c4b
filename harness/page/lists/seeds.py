"""Find the *seeds* of a list: lines of the visible text that are known to belong to it.

There are three ways: search the page for the markup's lines, search it for the scraper's lines, or go *unaided*, by
headings, class names and wording. Each way groups the lines that it finds into *runs*, which are lines of one shape
that stand close together, and takes the best run. For a line's *shape*, see `layout.py`.

Texts are compared by their *pieces*: an ingredient's words, or a step's pairs of words.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, takewhile
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from harness.page.lists.layout import NEAR, Layout, Shape
from harness.text.words import Words, has_number, phrases_in, share_in, weight, words_in

_WIDEST_GAP = {"ingredients": 20, "instructions": 25}  # lines between two of one run
_MOST_RUNS = 200

# Searching for texts.
_LEAST_RECALL = 0.5  # the share of the sought texts that the page must show
_LEAST_SHARE = {"ingredients": 0.4, "instructions": 0.55}  # of a line, that must be pieces of the sought texts
_OPENING = 16  # a line is compared in full only if enough of this many first words are sought
_OPENING_SLACK = 0.1  # by how much those may fall short of `_LEAST_SHARE`
_NEARLY_BEST = 0.9  # of the best run's fit
_LEAST_SHARE_NEARBY = 0.7  # as `_LEAST_SHARE`, for a line of another shape than the run's
_LEAST_NEW = 0.25  # the share of a list's first or last block that must be in no other block

# How much likelier its place makes it that a line starts the list.
_LABEL_FACTOR = 2.5  # for a heading, and again for a class name
_LIST_FACTOR = 1.25
_HIDDEN_FACTOR = 0.8

# Searching unaided.
_LONGEST_SECTION = 40  # lines under a heading
# A few items make a list. Each further one adds little, or any long menu would win.
_ENOUGH_ITEMS = 4
_FURTHER_ITEM = 0.2
_MOST_ITEMS = 20
_LEAST_SCORE = 2  # which two clear items reach, or one under the list's heading


class Seeds(NamedTuple):
    """Lines that stand close together and hold a list, or a part of one."""

    lines: list[int]
    is_counted: bool = False  # several texts were sought, so there is about one seed for each item


class _Match(NamedTuple):
    """The pieces of the sought texts that one line of the page has."""

    pieces: set[str]
    share: float  # of the line that these pieces make up


def find_seeds(layout: Layout, field: str, given: Sequence[str]) -> Seeds:
    """Find lines of a field's list in the visible text. `given` are the scraper's lines, which are searched for."""
    marked = layout.marked(field)
    by_markup = _find_texts(layout, field, marked)
    gives_the_markup = list(map(words_in, given)) == list(map(words_in, marked))
    by_scraper = by_markup if gives_the_markup else _find_texts(layout, field, given)
    has_markup = field not in layout.unmarked
    if has_markup and by_markup.lines:
        # The markup comes first, so that all releases meet the same list. It may lack lines that the scraper found.
        return by_scraper if _extends(by_scraper.lines, by_markup.lines) else by_markup
    if has_markup or _is_labelled(layout, field, by_scraper):
        return by_scraper
    # The scraper may have taken the wrong part of the page, and the markup is at most a stub.
    unaided = _find_unaided(layout, field)
    if _is_labelled(layout, field, unaided):
        return unaided
    return next((seeds for seeds in (by_scraper, by_markup) if seeds.lines), unaided)


def _extends(lines: list[int], other: list[int]) -> bool:
    """Whether `lines` are more than `other`, and overlap them on the page."""
    return len(lines) > len(other) and lines[0] <= other[-1] and other[0] <= lines[-1]


def _is_labelled(layout: Layout, field: str, seeds: Seeds) -> bool:
    """Whether a heading, or the name of an element, says that some seeds are this field's list."""
    return bool(seeds.lines) and _count_labels(layout, field, seeds.lines[0]) > 0


def _count_labels(layout: Layout, field: str, line: int) -> int:
    """Count what names a line as this field's: the heading above it, and the class or id of an element around it."""
    is_under_heading = layout.heading_above(line, NEAR) == field
    is_in_named_box = layout.named_box(line, field) is not None
    return [is_under_heading, is_in_named_box].count(True)


def _place_factor(layout: Layout, field: str, line: int) -> float:
    """Tell how much likelier its place makes it that a line starts the list. A label counts most."""
    factor = _LABEL_FACTOR ** _count_labels(layout, field, line)
    if layout.list_around(line) is not None:
        factor *= _LIST_FACTOR
    if layout.is_hidden(line):
        factor *= _HIDDEN_FACTOR
    return factor


def _find_texts(layout: Layout, field: str, texts: Sequence[str]) -> Seeds:
    """Find where the page shows `texts`. Their order, and how they are split, may differ."""
    sought = {"".join(words): _pieces_of(words, field) for words in map(words_in, texts) if words}
    matches = _matches(layout, field, texts, sought) if sought else {}
    if not matches:
        return Seeds([])

    def fit(run: list[int]) -> float:
        """Rate a run by how much of the texts it holds and, less so, by how little else."""
        amount_found = weight(_pieces_in(run, matches))
        purity = fmean([matches[index].share for index in run])
        return amount_found * sqrt(purity)

    # A page may show the texts twice. Of the runs that fit about equally well, take the one in the best place.
    fits = [(fit(run), run) for run in _runs(layout, field, matches)]
    least = _NEARLY_BEST * max(found for found, _ in fits)
    close = [run for found, run in fits if found >= least]
    best = max(close, key=lambda run: (_place_factor(layout, field, run[0]), fit(run)))
    lines = _with_lines_nearby(_trimmed(layout, best, matches), matches)
    recall = share_in(set().union(*sought.values()), _pieces_in(lines, matches))
    if recall < _LEAST_RECALL:
        return Seeds([])
    return Seeds(lines, is_counted=len(texts) > 2)


def _with_lines_nearby(run: list[int], matches: dict[int, _Match]) -> list[int]:
    """Add the lines near a run that mostly hold what it still lacks. A list may change its shape on the way."""
    held = _pieces_in(run, matches)
    for index in [*matches, *reversed(matches)]:  # The run may grow down the page, and then up.
        pieces, share = matches[index]
        is_near = run[0] - NEAR <= index <= run[-1] + NEAR
        if is_near and share > _LEAST_SHARE_NEARBY and weight(pieces - held) > weight(pieces) / 2:
            run = sorted({*run, index})
            held |= pieces
    return run


def _pieces_of(words: Words, field: str) -> set[str]:
    """Give what a line of this field is recognised by: an ingredient's words, or a step's phrases."""
    return set(words) if field == "ingredients" else phrases_in(words)


def _pieces_in(lines: Iterable[int], matches: Mapping[int, _Match]) -> set[str]:
    return set().union(*(matches[index].pieces for index in lines))


def _matches(layout: Layout, field: str, texts: Sequence[str], sought: Mapping[str, set[str]]) -> dict[int, _Match]:
    """Find the lines that are largely made of the texts. `sought` has each text's pieces, by its letters."""
    vocabulary = set().union(*map(words_in, texts))
    all_pieces = set().union(*sought.values())
    least = _LEAST_SHARE[field]
    matches = {}
    for index, (words, letters) in enumerate(zip(layout.words, layout.letters, strict=True)):
        if letters in sought:
            matches[index] = _Match(sought[letters], 1)
            continue
        opening = words[:_OPENING]
        if vocabulary.isdisjoint(opening):
            continue
        if sum(map(vocabulary.__contains__, opening)) >= (least - _OPENING_SLACK) * len(opening):
            pieces = _pieces_of(words, field)
            share = share_in(pieces, all_pieces)
            if share >= least:
                matches[index] = _Match(pieces & all_pieces, share)
    return matches


def _trimmed(layout: Layout, run: list[int], matches: Mapping[int, _Match]) -> list[int]:
    """Drop the blocks at either end of a run that only repeat words from the rest of it.

    A block is lines that follow each other in one `ul` or `ol`, or in none. A short step that names the ingredients
    again is such a repeat.
    """
    blocks = [run[:1]]
    for above, below in pairwise(run):
        if below - above > 2 or layout.list_around(above) != layout.list_around(below):
            blocks.append([])
        blocks[-1].append(below)
    blocks_with = Counter(piece for block in blocks for piece in _pieces_in(block, matches))
    for end in (-1, 0):
        while len(blocks) > 1:
            pieces = _pieces_in(blocks[end], matches)
            new = weight(piece for piece in pieces if blocks_with[piece] == 1)
            # A block that is mostly other words must bring more that is new.
            if new * max(matches[index].share for index in blocks[end]) > _LEAST_NEW * weight(pieces):
                break
            blocks_with.subtract(pieces)
            blocks.pop(end)
    return list(chain.from_iterable(blocks))


def _find_unaided(layout: Layout, field: str) -> Seeds:
    """Find a list by its heading, the names of its elements and its words, with no text to look for."""
    worded = {index for index in range(len(layout.lines)) if layout.reads_like(field, index)}
    # Under its heading, a list is known by its structure even if no word of it is.
    listed = {index for index in _lines_under_heading(layout, field) if layout.is_listed(field, index)}
    if field == "ingredients":  # The method may follow, under a heading that is not known.
        listed = {index for index in listed if not layout.lines[index].text.endswith(".")}

    def score(run: list[int]) -> float:
        # A line that only its structure speaks for counts half.
        items = sum(_item_weight(layout, field, index) / (1 if index in worded else 2) for index in run)
        size = min(items, _ENOUGH_ITEMS) + _FURTHER_ITEM * min(items, _MOST_ITEMS)
        # In a list, most lines of the items' shape read like items. In an article, few do.
        alike = sum(layout.shape(index) == layout.shape(run[0]) for index in range(run[0], run[-1] + 1))
        density = len(run) / alike
        return size * density * _place_factor(layout, field, run[0])

    runs = _runs(layout, field, sorted(worded | listed))
    best = max((part for run in runs for part in _split_at_headings(layout, field, run)), key=score, default=[])
    return Seeds(best) if best and score(best) >= _LEAST_SCORE else Seeds([])


def _lines_under_heading(layout: Layout, field: str) -> Iterator[int]:
    """Yield the lines from each heading of this field down to the next heading."""
    for heading in layout.reading.headings.get(field, ()):
        below = range(heading + 1, min(heading + _LONGEST_SECTION, len(layout.lines)))
        yield from takewhile(lambda index: index not in layout.headings, below)


def _item_weight(layout: Layout, field: str, index: int) -> float:
    """Tell how much a line counts as an item, up to 1.

    A link counts little, since menus are made of them. A food without an amount counts half, since it may be a tag.
    """
    line = layout.lines[index]
    if field == "ingredients" and has_number(line.text):
        return 1
    if line.is_link:
        return 0.1
    return 0.5 if field == "ingredients" else 1


def _split_at_headings(layout: Layout, field: str, run: list[int]) -> list[list[int]]:
    """Split a run where the heading of another part stands in it. A tip within one `ul` or `ol` is no such heading."""
    parts = [run[:1]]
    for above, below in pairwise(run):
        between = {layout.headings.get(index) for index in range(above + 1, below)} - {None, field}
        if between and not ("aside" in between and layout.list_around(above) == layout.list_around(below)):
            parts.append([])
        parts[-1].append(below)
    return parts


def _runs(layout: Layout, field: str, indexes: Iterable[int]) -> list[list[int]]:
    """Group lines of one shape that stand close together. Hidden ingredients are a list of their own."""
    runs: list[list[int]] = []
    latest: dict[tuple[Shape, bool], list[int]] = {}
    for index in indexes:
        kind = layout.shape(index), field == "ingredients" and layout.is_hidden(index)
        run = latest.get(kind)
        if not run or index - run[-1] > _WIDEST_GAP[field]:
            run = []
            runs.append(run)
            latest[kind] = run
        run.append(index)
    return sorted(runs, key=len, reverse=True)[:_MOST_RUNS]
