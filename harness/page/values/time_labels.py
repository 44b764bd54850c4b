"""The times in a page's text that sum up its recipe, each with what its label says that it is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from harness.page.terms import Terms, has_joined_script, words_of
from harness.page.values import vocabulary
from harness.page.values.durations import NUMBER_AND_UNIT, Duration, durations_in
from harness.page.values.layout import Layout, unglued

Kind = Literal["other", "total", "rest", "prep", "cook", "any", "unlabelled"]
_TERMS_OF_KIND: dict[Kind, Terms] = {
    "other": Terms(vocabulary.OTHER_TIME),
    "total": Terms(vocabulary.TOTAL_TIME),
    "rest": Terms(vocabulary.REST_TIME),
    "prep": Terms(vocabulary.PREP_TIME),
    "cook": Terms(vocabulary.COOK_TIME),
    "any": Terms(vocabulary.ANY_TIME),
}
_UP_TO, _MORE_THAN = Terms(vocabulary.UP_TO), Terms(vocabulary.MORE_THAN)
_FILLERS = Terms(vocabulary.LABEL_FILLERS + vocabulary.UP_TO.replace("_", " ") + vocabulary.MORE_THAN.replace("_", " "))
_DIGIT = re.compile(r"[\d¼-¾]")
_SEPARATOR = re.compile(r"[|•·/,;()\d]|\. |\s[–—]\s(?=\S)")
# Without a label, these may be teaspoons or inches.
_AMBIGUOUS = re.compile(r"[^a-z]*[tdus'’′]\.?", re.I)
# A part of the time that the vocabulary lacks: "Abtropfzeit", "Mixing up:".
_OTHER_PART = re.compile(r" ?(?:\w{3,}(?:zeit|tijd|tid|idő|aika) ?:?|\w+ing(?: \w+)?:) ?", re.I)
_DAY = 24 * 60
_MOST_IN_LINE = 6
_LONGEST_LABEL = 45
_LONGEST_JOINED_LABEL = 10
_LONGEST_UNLABELLED = 45
_FARTHEST_UNLABELLED = 12


class Time(NamedTuple):
    """A time that a page gives, in minutes."""

    kind: Kind
    value: float  # the upper end of a range
    least: float
    most: float
    line: int
    words: str  # of the time alone
    quote: str  # with its label


def shown_times(layout: Layout) -> list[Time]:
    """Find the times of the page's own recipe, in the page's order. Those in steps and cards are left out."""
    found = [time for index in layout.lines_matching(NUMBER_AND_UNIT) for time in _times_in_line(layout, index)]
    return [
        time
        for time in found
        if time.kind != "other"
        and not layout.is_elsewhere(time.line, [other.line for other in found if other.kind == time.kind])
    ]


def _times_in_line(layout: Layout, index: int) -> Iterator[Time]:
    text = unglued(layout.text_with_unit(index))
    if text.count("|") == 1 and _kind_of(text.partition("|")[0]) and not _DIGIT.search(text.partition("|")[0]):
        text = text.replace(" |", ":")  # In "Prep time | 10 minutes", the bar parts no two items.
    if index in layout.title_lines or layout.is_in_lists(layout.short_texts[index]):
        return
    durations = durations_in(text)[:_MOST_IN_LINE]
    distance = layout.distance(index)
    edges = [0, *(edge for duration in durations for edge in (duration.start, duration.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    # "15m prep 55m cook" has each label after its time.
    labels_follow = not _kind_of(_last_part(gaps[0])) and _kind_of(_first_part(gaps[-1]))
    for duration, before, after in zip(durations, gaps, gaps[1:], strict=False):
        words = text[duration.start : duration.end].strip()
        label = _first_part(after) if labels_follow else _last_part(before)
        quote = f"{words} {label}" if labels_follow else f"{label} {words}"
        kind = _kind_of(label)
        if not kind and len(durations) == 1 and _is_filler(before):
            label, quote = _label_beside(layout, index, text)
            kind = _kind_of(label)
        if _is_prose(after):
            continue
        if kind:
            is_named_time = kind == "total" or _TERMS_OF_KIND["any"].occur_in(label)
            is_named_time = is_named_time or (":" in label and not _AMBIGUOUS.fullmatch(words))
            is_item = labels_follow or not (_goes_on(words, after) or _AMBIGUOUS.fullmatch(words))
            if is_named_time or (distance is not None and is_item):
                yield _shown(kind, duration, f"{_last_part(before)} {after}", index, words, quote)
        elif distance is not None and distance <= _FARTHEST_UNLABELLED and _stands_alone(text, duration, before, after):
            yield _shown("unlabelled", duration, f"{before} {after}", index, words, text)


def _is_prose(after: str) -> bool:
    """Whether a clause follows a time, as in "Ready in 40 minutes – mostly in the oven"."""
    clause = after.lstrip(" ,–—-")
    return clause[:1].islower() and len(clause.split()) > 4 and not _MORE_THAN.occur_in(clause[:12])


def _goes_on(words: str, after: str) -> bool:
    """Whether a time is part of a sentence, as in "Bake 20 minutes." and "Chill 1 hour before serving"."""
    if not after:
        return words.endswith(("minutes.", "hours.", "hour."))
    following = _first_part(after).strip()
    return following[:1].islower() and not (
        _is_filler(following) or _MORE_THAN.occur_in(following) or _kind_of(following)
    )


def _shown(kind: Kind, duration: Duration, around: str, line: int, words: str, quote: str) -> Time:
    least = 0 if _UP_TO.occur_in(around) or "<" in around else duration.least
    most = 30 * 24 * 60 if _MORE_THAN.occur_in(around) or "+" in around or ">" in around else duration.most
    return Time(kind, duration.most, least, most, line, words, " ".join(quote.split()))


def _label_beside(layout: Layout, index: int, text: str) -> tuple[str, str]:
    """Give the label that has a line of its own beside a time, and the two together."""
    for other in layout.neighbours(index):
        label = unglued(layout.reading.lines[other].text[: 2 * _LONGEST_LABEL])
        if not _DIGIT.search(label) and _kind_of(label):
            return label, f"{label} {text}" if other < index else f"{text} {label}"
    return "", ""


def _stands_alone(text: str, duration: Duration, before: str, after: str) -> bool:
    """Whether a time without a label is an item of a summary, as in "4 people — 90 minutes", and not of a phrase."""
    # Days without a label are an age, or the length of an offer.
    is_doubtful = duration.most >= _DAY or _AMBIGUOUS.fullmatch(text, duration.start, duration.end)
    if len(text) > _LONGEST_UNLABELLED or is_doubtful or _TERMS_OF_KIND["other"].occur_in(text):
        return False
    following = _first_part(after).strip()
    is_ended = _is_filler(following) or (following.istitle() and " " not in following and bool(before))
    return is_ended and len(words_of(_last_part(before))) <= 1


def _last_part(text: str) -> str:
    return _SEPARATOR.split(text.rstrip(" (–—"))[-1]


def _first_part(text: str) -> str:
    return _SEPARATOR.split(text, maxsplit=1)[0]


def _is_filler(text: str) -> bool:
    return (has_joined_script(text) and len(text) < 4) or all(map(_FILLERS.term_of, words_of(text)))


@lru_cache(maxsize=4096)
def _kind_of(label: str) -> Kind | None:
    """Tell which time a label names. Most of its words must be those of labels, or it is part of a sentence."""
    if len(label) > _LONGEST_LABEL:
        return None
    words = words_of(label)
    found = {kind: terms for kind, known in _TERMS_OF_KIND.items() if (terms := known.find(label, words))}
    if not found:
        return "rest" if _OTHER_PART.fullmatch(label) else None
    in_phrases = " ".join(term for terms in found.values() for term in terms).split()
    unknown = [
        word
        for word in words
        if word not in in_phrases and not any(terms.term_of(word) for terms in (_FILLERS, *_TERMS_OF_KIND.values()))
    ]
    if has_joined_script(label) and len(label) <= _LONGEST_JOINED_LABEL:
        unknown = []
    if len(unknown) > ("any" in found or ":" in label):
        return None
    if unknown and found.keys() == {"any"}:  # "Smoking time" is only a part.
        return "rest"
    is_both = {"prep", "cook"} <= found.keys() and "other" not in found
    if "total" in found and not is_both and found.keys() & {"cook", "rest"}:  # "Total cook time" is only a part.
        del found["total"]
    return "total" if is_both else next(iter(found))
