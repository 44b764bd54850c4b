"""Find the times that a page shows to its readers, and tell from each one's label which time it is.

"Prep: 10 min | Cook: 1 hr" gives a "prep" time of 10 and a "cook" time of 60. Times in steps, in sentences and on the
cards of other recipes are left out. `times` decides what those that are found state.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from harness.page.outline import RecipeOutline, unglued
from harness.text.durations import NUMBER_AND_UNIT, Duration, durations_in
from harness.text.vocabulary import Terms, has_joined_script, listed
from harness.text.words import has_number, words_in

TimeKind = Literal[
    "other",  # no time of the recipe: "5 min read", "2 days ago"
    "total",
    "rest",  # any part besides preparing and cooking: "Chill", "Rising time"
    "prep",
    "cook",
    "any",  # the label says only "Time" or "Duration"
    "unlabelled",
]
# A label with words of several kinds is of the first: "Cooking time" is "cook", and not "any".
_LABELLED: tuple[TimeKind, ...] = ("other", "total", "rest", "prep", "cook", "any")
_TERMS_OF_KIND = {kind: Terms(f"times.{kind}") for kind in _LABELLED}
_UP_TO = Terms("times.up_to")
_MORE_THAN = Terms("times.more_than")
# Words that may stand in a label without changing its kind: "about", "required".
_FILLERS = frozenset(words_in(" ".join(listed("times.fillers", "times.up_to", "times.more_than"))))
# What parts the items of a line such as "Serves 4 | Prep 10 min".
_SEPARATOR = re.compile(r"[|•·/,;()\d]|\. |\s[–—]\s(?=\S)")
# A unit of one letter or mark, as in "2 t" or "9'". Without a label, it may mean teaspoons or inches.
_AMBIGUOUS = re.compile(r"[^a-z]*[tdus'’′]\.?", re.I)
# The label of a part of the time that the vocabulary lacks: "Abtropfzeit", "Mixing up:".
_OTHER_PART = re.compile(r" ?(?:\w{3,}(?:zeit|tijd|tid|idő|aika) ?:?|\w+ing(?: \w+)?:) ?", re.I)

_DAY = 24 * 60
_OPEN_END = 30 * _DAY  # stands for the upper end of "2 hours or more"
_MOST_IN_LINE = 6
_MOST_WORDS_AFTER = 4  # more words after a time are a clause
_FARTHEST_UNLABELLED = 12  # lines from the title or the ingredients
# In characters.
_LONGEST_LABEL = 45
_LONGEST_JOINED_LABEL = 10
_LONGEST_JOINED_FILLER = 3
_LONGEST_UNLABELLED = 45


class Time(NamedTuple):
    """A time that a page gives, in minutes."""

    kind: TimeKind
    value: float  # the figure that is written; of a range, the upper one
    least: float  # "under 30 min" is from 0 to 30
    most: float
    line: int
    words: str  # the time alone: "10 min"
    quote: str  # with its label: "Prep: 10 min"


def shown_times(outline: RecipeOutline) -> list[Time]:
    """Find the times of the page's own recipe, in the page's order."""
    found = [time for index in outline.lines_matching(NUMBER_AND_UNIT) for time in _times_in_line(outline, index)]
    own = []
    for time in found:
        lines_of_its_kind = [other.line for other in found if other.kind == time.kind]
        if time.kind != "other" and not outline.is_elsewhere(time.line, lines_of_its_kind):
            own.append(time)
    return own


def _times_in_line(outline: RecipeOutline, index: int) -> Iterator[Time]:
    """Yield the times in one line that have a label, or that stand alone near the top of the recipe."""
    if index in outline.title_lines or outline.is_in_lists(index):
        return
    text = _with_bar_as_colon(unglued(outline.text_with_unit(index)))
    durations = durations_in(text)[:_MOST_IN_LINE]
    distance = outline.distance(index)
    gaps = _texts_around(text, durations)
    # "15m prep 55m cook" has each label after its time.
    labels_follow = _kind_of(_last_item(gaps[0])) is None and _kind_of(_first_item(gaps[-1])) is not None
    for duration, before, after in zip(durations, gaps, gaps[1:], strict=False):
        if _is_prose(after):
            continue
        words = text[duration.start : duration.end].strip()
        if labels_follow:
            label = _first_item(after)
            quote = f"{words} {label}"
        else:
            label = _last_item(before)
            quote = f"{label} {words}"
        if not _kind_of(label) and len(durations) == 1 and _is_filler(before):
            label, quote = _label_beside(outline, index, text)

        if kind := _kind_of(label):
            # A bare verb, as in "Bake 20 min", is a label only in the recipe's summary, and outside a sentence.
            is_item = labels_follow or not (_is_in_sentence(words, after) or _AMBIGUOUS.fullmatch(words))
            if _is_clear_label(label, words) or (distance is not None and is_item):
                yield _time_of(kind, duration, f"{_last_item(before)} {after}", index, words, quote)
        elif distance is not None and distance <= _FARTHEST_UNLABELLED and _stands_alone(text, duration, before, after):
            yield _time_of("unlabelled", duration, f"{before} {after}", index, words, text)


def _with_bar_as_colon(text: str) -> str:
    """Turn "Prep time | 10 minutes" into "Prep time: 10 minutes". In other lines, a bar parts two items."""
    label = text.partition("|")[0]
    if text.count("|") == 1 and _kind_of(label) and not has_number(label):
        return text.replace(" |", ":")
    return text


def _texts_around(text: str, durations: list[Duration]) -> list[str]:
    """Give the text before the first duration, those between each two, and the text after the last."""
    starts = [0, *(duration.end for duration in durations)]
    ends = [*(duration.start for duration in durations), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _is_clear_label(label: str, words: str) -> bool:
    """Whether a label marks a time wherever it stands on the page: it says "total" or "time", or has a colon."""
    if _kind_of(label) == "total" or _TERMS_OF_KIND["any"].find(label):
        return True
    return ":" in label and not _AMBIGUOUS.fullmatch(words)


def _is_prose(after: str) -> bool:
    """Whether a clause follows a time, as in "Ready in 40 minutes – mostly in the oven"."""
    clause = after.lstrip(" ,–—-")
    return clause[:1].islower() and len(clause.split()) > _MOST_WORDS_AFTER and not _MORE_THAN.find(clause[:12])


def _is_in_sentence(words: str, after: str) -> bool:
    """Whether a time is part of a sentence, as in "Bake 20 minutes." and "Chill 1 hour before serving"."""
    if not after:
        return words.endswith(("minutes.", "hours.", "hour."))
    following = _first_item(after).strip()
    return following[:1].islower() and not (_is_filler(following) or _MORE_THAN.find(following) or _kind_of(following))


def _time_of(kind: TimeKind, duration: Duration, around: str, line: int, words: str, quote: str) -> Time:
    """Make a `Time`. Words such as "under" or "or more" in the text `around` it leave one of its ends open."""
    least = 0 if _UP_TO.find(around) or "<" in around else duration.least
    most = _OPEN_END if _MORE_THAN.find(around) or "+" in around or ">" in around else duration.most
    return Time(kind, duration.most, least, most, line, words, " ".join(quote.split()))


def _label_beside(outline: RecipeOutline, index: int, text: str) -> tuple[str, str]:
    """Find a time's label in the line above or below it. Give the label, and the label joined with the time.

    Both are blank if there is none.
    """
    for other in outline.neighbours(index):
        label = unglued(outline.reading.lines[other].text[: 2 * _LONGEST_LABEL])
        if not has_number(label) and _kind_of(label):
            return label, f"{label} {text}" if other < index else f"{text} {label}"
    return "", ""


def _stands_alone(text: str, duration: Duration, before: str, after: str) -> bool:
    """Whether a time without a label is an item of a summary, as in "4 people — 90 minutes", and not of a phrase."""
    # Days without a label are an age, or the length of an offer.
    is_doubtful = duration.most >= _DAY or _AMBIGUOUS.fullmatch(text, duration.start, duration.end)
    if len(text) > _LONGEST_UNLABELLED or is_doubtful or _TERMS_OF_KIND["other"].find(text):
        return False
    following = _first_item(after).strip()
    is_next_label = bool(before) and following.istitle() and " " not in following
    return (_is_filler(following) or is_next_label) and len(words_in(_last_item(before))) <= 1


def _last_item(text: str) -> str:
    """Give what follows the last separator: " Prep " of "Serves 4 | Prep "."""
    return _SEPARATOR.split(text.rstrip(" (–—"))[-1]


def _first_item(text: str) -> str:
    """Give what precedes the first separator: " prep " of " prep | Serves 4"."""
    return _SEPARATOR.split(text, maxsplit=1)[0]


def _is_filler(text: str) -> bool:
    """Whether a text is blank, or has only words such as "about" and "up to"."""
    return (has_joined_script(text) and len(text) <= _LONGEST_JOINED_FILLER) or all(
        map(_FILLERS.__contains__, words_in(text))
    )


@lru_cache(maxsize=4096)
def _kind_of(label: str) -> TimeKind | None:
    """Tell which time a label names. Most of its words must be those of labels, or it is part of a sentence."""
    if len(label) > _LONGEST_LABEL:
        return None
    words = words_in(label)
    terms_by_kind: dict[TimeKind, set[str]] = {}
    for kind, known in _TERMS_OF_KIND.items():
        if terms := known.find(label, words):
            terms_by_kind[kind] = terms
    if not terms_by_kind:
        return "rest" if _OTHER_PART.fullmatch(label) else None
    unknown = _unknown_words(label, terms_by_kind)
    most_unknown = 1 if "any" in terms_by_kind or ":" in label else 0
    if len(unknown) > most_unknown:
        return None
    if unknown and terms_by_kind.keys() == {"any"}:  # "Smoking time" is only a part.
        return "rest"
    if "prep" in terms_by_kind and "cook" in terms_by_kind and "other" not in terms_by_kind:  # "Prep and cook time"
        return "total"
    if "total" in terms_by_kind and (
        "cook" in terms_by_kind or "rest" in terms_by_kind
    ):  # "Total cook time" is only a part.
        del terms_by_kind["total"]
    return next(iter(terms_by_kind))


def _unknown_words(label: str, terms_by_kind: dict[TimeKind, set[str]]) -> list[str]:
    """List the words of a label that are neither fillers nor words for times. `terms_by_kind` has its terms."""
    if has_joined_script(label) and len(label) <= _LONGEST_JOINED_LABEL:
        return []
    in_phrases = " ".join(term for terms in terms_by_kind.values() for term in terms).split()
    return [
        word
        for word in words_in(label)
        if not (word in in_phrases or word in _FILLERS or any(terms.term_of(word) for terms in _TERMS_OF_KIND.values()))
    ]
