"""Hold a scraper's lines against the items that a page states, by their text alone."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from harness.judge.wording import has_same_total, is_among, name_of
from harness.records.stated import Item
from harness.text.words import Words, is_unspaced, letters_in, numbers_in, phrases_in, share_in, weight, words_in

_LEAST_LIKENESS = 0.3
_MOST_UNPAIRED = 80
_NO_SPACE = re.compile(r"\b[^\W\d]{2,}+[.!:]?[A-ZÀ-Þ][^\W\d]+|\b[^\W\d][a-zà-ÿ]++[A-ZÀ-Þ][^\W\d]*")
_SHORTEST_STEP, _START = 9, 20  # letters


@dataclass
class Comparison:
    """How a scraper's lines differ from a page's items."""

    lacking: list[Item] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)  # given lines that are none of the items
    pairs: list[tuple[str, Item]] = field(default_factory=list)  # given lines, each with the item that it is
    summaries: list[str] = field(default_factory=list)  # given lines that repeat most of the others
    share_given: float = 1.0  # of what the page states


def compare_ingredients(given: Sequence[str], items: Sequence[Item]) -> Comparison:
    """Pair each given ingredient with at most one item, the most alike first."""
    ours, theirs = [words_in(text) for text in given], [words_in(item.text) for item in items]
    if ours != theirs:
        given, items = _without_sums(given, items)
        ours, theirs = [words_in(text) for text in given], [words_in(item.text) for item in items]
    pairs = _pair_texts(given, items, ours, theirs)
    whole = {our for their, our in pairs.items() if len(ours[our]) <= len(theirs[their]) + 1}
    our_text = "".join("".join(words) for index, words in enumerate(ours) if index not in whole)
    shown = {items[index].text for index in pairs}
    # What is left may be split in another way, or be shown twice, as in two systems of units.
    left = [index for index in range(len(items)) if index not in pairs and items[index].is_sure]
    again = {index for index in left if items[index].text in shown}
    is_copy = 4 * len(again) > len(pairs)  # A few lines may well stand in two groups.
    lacking = [i for i in left if "".join(theirs[i]) not in our_text and not (is_copy and i in again)]
    if len(given) == 1:  # A lump may be worded as the markup is, and not as the text.
        lacking = [index for index in lacking if _share_within(theirs[index], ours[0]) < 0.6]
    copies = _copies({index: theirs[index] for index in left}, [theirs[index] for index in pairs]) if lacking else set()
    lacking = [index for index in lacking if index not in copies]
    paired = set(pairs.values())
    rest = {text: "".join(ours[index]) for index, text in enumerate(given) if index not in paired}
    sure_text = "".join("".join(words) for words, item in zip(theirs, items, strict=True) if item.is_sure)
    unmatched = [text for text, letters in rest.items() if not letters or letters not in sure_text]
    summaries = _summaries(list(rest), given)
    return Comparison(
        [items[index] for index in lacking],
        [text for text in unmatched if text not in summaries],
        [(given[pairs[index]], items[index]) for index in sorted(pairs)],
        summaries,
        1 - len(lacking) / (sum(item.is_sure for index, item in enumerate(items) if index not in copies) or 1),
    )


def _without_sums(given: Sequence[str], items: Sequence[Item]) -> tuple[list[str], list[Item]]:
    """Leave out each food that one side has in several lines and the other in fewer, if their amounts add up alike."""
    lines: dict[str, tuple[list[str], list[str]]] = {}
    for side, texts in enumerate((given, [item.text for item in items if item.is_sure])):
        for text in texts:
            lines.setdefault(" ".join(name_of(text.partition(", ")[0].partition(" (")[0])), ([], []))[side].append(text)
    uneven = [(ours, theirs) for name, (ours, theirs) in lines.items() if name and 0 < len(ours) != len(theirs) > 0]
    summed = {text for ours, theirs in uneven if has_same_total(ours, theirs) for text in ours + theirs}
    return [text for text in given if text not in summed], [item for item in items if item.text not in summed]


def _summaries(suspected: Sequence[str], given: Sequence[str]) -> list[str]:
    """Pick the lines that hold most of the other given lines once more."""
    letters = [found for text in given if (found := letters_in(text))]
    wholes = {text: letters_in(text) for text in suspected[:_MOST_UNPAIRED]}
    least = max(2, len(letters) / 2)
    return [text for text, whole in wholes.items() if sum(part != whole and part in whole for part in letters) >= least]


def _copies(rest: dict[int, Words], paired: list[Words]) -> set[int]:
    """Pick the items that name the ingredients again, if the page repeats its list for other units or servings."""
    paired = paired[:_MOST_UNPAIRED]
    first = {tuple(words): index for index, words in reversed(rest.items())}
    alike = {
        words: {index for index, other in enumerate(paired) if _likeness(list(words), other) >= 0.45}
        for words in list(first)[:_MOST_UNPAIRED]
    }
    copies = {index for index, words in rest.items() if alike.get(tuple(words))}
    if len(copies) < max(2, 0.7 * len(paired)) or len(set().union(*alike.values())) < 0.7 * len(paired):
        return set()
    return copies | {index for index, words in rest.items() if first[tuple(words)] != index}


def _pair_texts(given: Sequence[str], items: Sequence[Item], ours: list[Words], theirs: list[Words]) -> dict[int, int]:
    """Map the index of each item that has a counterpart to that of the given line. Equal amounts go first."""
    our_keys = [[*words, *numbers_in(text)] for words, text in zip(ours, given, strict=True)]
    their_keys = [[*words, *numbers_in(item.text)] for words, item in zip(theirs, items, strict=True)]
    pairs = _pair_equal(our_keys, their_keys)
    our_rest = sorted(set(range(len(ours))).difference(pairs.values()))
    their_rest = [index for index in range(len(theirs)) if index not in pairs]
    rest = _pair([ours[index] for index in our_rest], [theirs[index] for index in their_rest])
    return pairs | {their_rest[their]: our_rest[our] for their, our in rest.items()}


def _pair_equal(ours: Sequence[Words], theirs: Sequence[Words]) -> dict[int, int]:
    """Map the index of each of `theirs` to that of one of `ours` with the same letters."""
    waiting: dict[str, list[int]] = {}
    for index, words in enumerate(ours):
        waiting.setdefault("".join(words), []).append(index)
    return {index: same.pop(0) for index, words in enumerate(theirs) if (same := waiting.get("".join(words)))}


def _pair(ours: list[Words], theirs: list[Words]) -> dict[int, int]:
    """Map the index of each of `theirs` that has a counterpart to that of `ours`."""
    pairs = _pair_equal(ours, theirs)
    our_rest = sorted(set(range(len(ours))).difference(pairs.values()))[:_MOST_UNPAIRED]
    their_rest = [index for index in range(len(theirs)) if index not in pairs][:_MOST_UNPAIRED]
    ranked = sorted((-_likeness(ours[i], theirs[j]), abs(i - j), i, j) for i in our_rest for j in their_rest)
    taken = set()
    for likeness, _, our, their in ranked:
        if -likeness >= _LEAST_LIKENESS and our not in taken and their not in pairs:
            pairs[their] = our
            taken.add(our)
    return pairs


def _likeness(one: Words, other: Words) -> float:
    shares = sorted((_share_within(one[:40], other[:40]), _share_within(other[:40], one[:40])))
    return 0.35 * shares[0] + 0.65 * shares[1]


def _share_within(words: Words, others: Words) -> float:
    """Give the share of the words that the others hold, also with another ending or glued together."""
    text = "".join(others)
    return weight(word for word in words if is_among(word, others, text)) / (weight(words) or 1)


def compare_steps(given: Sequence[str], items: Sequence[Item]) -> Comparison:
    """Compare steps by their phrases, so that it does not matter where one ends and the next begins."""
    ours, theirs = [words_in(text) for text in given], [words_in(item.text) for item in items]
    our_words, their_words = ([word for words in side for word in words] for side in (ours, theirs))
    our_text, their_text = "".join(our_words), "".join(their_words)
    pairs = [(given[our], items[their]) for their, our in _pair_equal(ours, theirs).items()]
    if our_text == their_text:
        return Comparison(unmatched=[text for text, words in zip(given, ours, strict=True) if not words], pairs=pairs)
    unmatched = [i for i, words in enumerate(ours) if "".join(words) not in their_text]
    absent = [j for j, words in enumerate(theirs) if "".join(words) not in our_text]
    # A step that is given word for word stands for that item alone, however like it the other items are.
    whole = {"".join(words) for words in theirs}
    free = [word for words in ours if "".join(words) not in whole for word in words]
    free_phrases, their_phrases = phrases_in(free), phrases_in(their_words)
    reworded = {word for i in unmatched for word in ours[i]}
    lacking, lost = [], 0.0
    for index in absent:
        words = theirs[index]
        if items[index].is_sure and weight(words) >= _SHORTEST_STEP:
            share = max(share_in(phrases_in(words), free_phrases), share_in(set(words), reworded))
            if share < 0.5:
                lacking.append(items[index])
                lost += (1 - share) * weight(words)
    stated = sum(weight(words) for words, item in zip(theirs, items, strict=True) if item.is_sure)
    their_vocabulary = set(their_words)
    foreign = [
        given[i]
        for i in unmatched
        if share_in(phrases_in(ours[i]), their_phrases) < 0.4
        and (len(ours[i]) < 8 or share_in(set(ours[i]), their_vocabulary) < 0.6)
    ]
    summaries = _summaries([max(given, key=len)], given) if weight(our_words) > 1.5 * stated else []
    return Comparison(lacking, foreign, pairs, summaries, 1 - lost / (stated or 1))


def misplaced_steps(given: Sequence[str], items: Sequence[Item]) -> list[tuple[str, str]]:
    """Give each step that is out of order, after the step that the page has in its place."""
    text, places, place = "".join(letters_in(item.text) for item in items), dict[str, int](), 0
    for step in given:
        if weight([start := letters_in(step)[: 2 * _START]]) >= _START and start in text and step not in places:
            # A page may say one thing twice, so the search goes on from the step before.
            place = places[step] = found if (found := text.find(start, place)) >= 0 else text.find(start)
    in_order = sorted(places, key=places.__getitem__)
    rising: list[int] = []
    for place in places.values():
        rising[(at := bisect_right(rising, place)) : at + 1] = [place]
    # One step that has moved shifts many others, and is still one fault.
    return [pair for pair in zip(in_order, places, strict=True) if pair[0] != pair[1]][: len(places) - len(rising)]


def split_sentences(given: Sequence[str], items: Sequence[Item]) -> list[tuple[str, str]]:
    """Give the steps that begin in the middle of one of the page's sentences, each after the page's line."""
    breaks = [(one, other) for one, other in pairwise(given) if other[0].islower() and one[-1] not in ".!?:;)"]
    letters = {letters_in(item.text): item.text for item in items} if breaks[1:] else {}
    joints = ((letters_in(one)[-_START:] + letters_in(other)[:_START], other) for one, other in breaks[:_MOST_UNPAIRED])
    found = [(line, step) for joint, step in joints for own, line in letters.items() if joint in own]
    return found if found[1:] else []


def glued_lines(given: Sequence[str], items: Sequence[Item]) -> list[tuple[str, str]]:
    """Give the lines with a word that the page has only as two or three words, each after the page's line."""
    shown = {tuple(words_in(item.text)) for item in items}
    changed = [text for text in given if tuple(words_in(text)) not in shown and not is_unspaced(text)]
    if not changed:
        return []
    whole = " ".join(item.text for item in items)
    words = words_in(re.sub(r"\b[-'’]\b", "", whole))
    twos = [one + other for one, other in pairwise(words)]
    threes = [two + third for two, third in zip(twos, words[2:], strict=False)]
    joined = {*twos, *threes}.difference(words)
    glued = [(text, [word for word in words_in(text) if word in joined and len(word) > 4]) for text in changed]
    for text, own in glued:
        own += [
            letters_in(joint) for joint in _NO_SPACE.findall(text) if joint not in whole and letters_in(joint) in joined
        ]
    # One such word may be a spelling: "corn flour" and "cornflour".
    found = {word for _, words in glued for word in words}
    if len(found) < 2 and found.isdisjoint(threes):
        return []
    letters = [(letters_in(item.text), item.text) for item in items]
    return [(next((line for own, line in letters if words[0] in own), ""), text) for text, words in glued if words]
