"""The total, preparation and cooking time that a page states."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from harness.page.selectors import Locate
from harness.page.summary import RecipeOutline, unglued
from harness.records.checks import MARKUP
from harness.records.stated import Statement, Weight, overruled
from harness.text.durations import NUMBER_AND_UNIT, Duration, durations_in, marked_duration
from harness.text.vocabulary import Terms, has_joined_script, listed
from harness.text.words import has_number, words_in

TimeKind = Literal["other", "total", "rest", "prep", "cook", "any", "unlabelled"]
_LABELLED: tuple[TimeKind, ...] = ("other", "total", "rest", "prep", "cook", "any")
_TERMS_OF_KIND = {kind: Terms(f"times.{kind}") for kind in _LABELLED}
_PROPERTY_OF_KIND: dict[TimeKind, str] = {
    "total": "totaltime",
    "prep": "preptime",
    "cook": "cooktime",
    "rest": "performtime",
}
_IN_MARKUP = -1
# Sites round what they show to five minutes.
_ROUNDING = 4
_MOST_EXTRAS = 3
_PARTIAL, _UP_TO, _MORE_THAN = Terms("times.never_total"), Terms("times.up_to"), Terms("times.more_than")
_FILLERS = frozenset(words_in(" ".join(listed("times.fillers", "times.up_to", "times.more_than"))))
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

    kind: TimeKind
    value: float  # the upper end of a range
    least: float
    most: float
    line: int
    words: str  # of the time alone
    quote: str  # with its label


def read_times(summary: RecipeOutline, locate: Locate) -> dict[str, list[Statement]]:
    """State a recipe's times. Where the text and the markup disagree on the total, only the text's is given."""
    shown = _with_sum_as_total(_distinct(_shown_times(summary)))
    marked = [
        Time(kind, found.most, found.least, found.most, _IN_MARKUP, text[found.start : found.end], text)
        for kind, name in _PROPERTY_OF_KIND.items()
        for text in summary.reading.markup.get(name, [])[:1]
        if (found := marked_duration(text))
    ]
    parts = {f"{kind}_time": _part(kind, shown, marked, locate) for kind in ("prep", "cook")}
    return {"total_time": _total(shown, marked, locate), **parts}


def _part(kind: str, shown: list[Time], marked: list[Time], locate: Locate) -> list[Statement]:
    """State the preparation or the cooking time. A rest, or a time with a vague label, may count to either."""
    own, in_markup = _of_kinds(shown, kind), _of_kinds(marked, kind)
    if not own and not in_markup:
        return []
    markup = [_statement([time], "firm" if time.words == time.quote else "open") for time in in_markup]
    others = _of_kinds([*shown, *marked], "rest", "any")
    ways = [[time] for time in (*own[1:], *others)] + _with_extras((own or in_markup)[:1], [*own[1:], *others])
    hints = [_statement(times, "hint") for times in ways]
    if not own:
        return markup + hints
    text = [_statement(own[:1], "firm"), *hints]
    if markup and any(_overlap(markup[0], each) for each in text):
        return markup + text
    # A lone time, under a label such as "Zubereitungszeit", may be the whole.
    is_whole = not markup and any(_overlap(own[0], total) for total in _of_kinds(marked, "total")) and not shown[1:]
    weight: Weight = "hint" if is_whole and not _PARTIAL.find(own[0].quote) else "firm"
    return [_statement(own[:1], weight, locate), *hints, *overruled(markup)]


def _distinct(times: list[Time]) -> list[Time]:
    """Leave out zeros, and the repeats of a summary that is shown twice."""
    first: dict[tuple[TimeKind, float, float], Time] = {}
    for time in times:
        if time.value:
            first.setdefault((time.kind, time.least, time.most), time)
    return list(first.values())


def _with_sum_as_total(times: list[Time]) -> list[Time]:
    """Take a time with no telling label for the total, if the others add up to it."""
    whole = sum(time.value for time in times)
    is_sum = len(times) > 2 and not _of_kinds(times, "total")
    return [
        time._replace(kind="total")
        if is_sum and time.kind in ("any", "unlabelled") and 2 * time.value == whole
        else time
        for time in times
    ]


def _of_kinds(times: list[Time], *kinds: str) -> list[Time]:
    return [time for kind in kinds for time in times if time.kind == kind]


def _total(shown: list[Time], marked: list[Time], locate: Locate) -> list[Statement]:
    ways = _ways_to_total(shown)
    text = [_statement(times, "firm") for times in ways]
    # Markup such as "PT1 hour + marinatingM" says more than was understood.
    weight: Weight = "firm" if all(time.words == time.quote for time in marked) else "open"
    markup = [_statement(times, weight) for times in _ways_to_total(marked)]
    if not text:
        return markup
    if markup and _contradicts(shown, marked, text, markup[0]):
        first = _statement(ways[0], "firm", locate)
        # Where only parts are shown, a longer total may include a rest.
        is_longer_total = bool(_of_kinds(marked, "total")) and markup[0].least > first.most
        may_include_rest = is_longer_total and not _of_kinds(shown, "total")
        return [first._replace(is_guess=first.is_guess or may_include_rest), *text[1:], *overruled(markup)]
    has_total = bool(_of_kinds(shown, "total"))
    if markup and (not has_total or any(markup[0].value == each.value for each in text)):
        return markup + text
    # A lone preparation time may well have a cooking time beside it, under a label that was not understood.
    is_part = [time.kind for time in ways[0]] in (["prep"], ["cook"]) and not marked
    weight = "hint" if is_part and _PARTIAL.find(ways[0][0].quote) else "open" if is_part else "firm"
    return [_statement(ways[0], weight, locate), *text[1:], *markup[:1]]


def _contradicts(shown: list[Time], marked: list[Time], text: list[Statement], total: Statement) -> bool:
    """Whether the text rules out the markup's total. Parts alone do not, since the total may include a rest."""
    if any(_overlap(total, statement) for statement in text):
        return False
    is_too_short = any(total.most + _ROUNDING < time.least for time in _of_kinds(shown, "any", "prep", "cook"))
    is_only_time = [time.kind for time in shown] == ["any"] and not any(_overlap(shown[0], time) for time in marked)
    if is_too_short or is_only_time or _of_kinds(shown, "total"):
        return True
    if _of_kinds(marked, "total"):
        return all(_of_kinds(shown, kind) for kind in ("prep", "cook", "rest")) and total.most < text[-1].least
    # The markup's total is the sum of its parts, so it is as right as they are.
    return any(_of_kinds(shown, part.kind) and not any(_overlap(part, time) for time in shown) for part in marked)


def _overlap(one: Statement | Time, other: Statement | Time) -> bool:
    return one.least <= other.most + _ROUNDING and other.least <= one.most + _ROUNDING


def _ways_to_total(times: list[Time]) -> list[list[Time]]:
    """List the times, and sums of times, that could be called the total. The likeliest comes first."""
    totals, vague, unlabelled = (_of_kinds(times, kind) for kind in ("total", "any", "unlabelled"))
    work = _of_kinds(times, "prep")[:1] + _of_kinds(times, "cook")[:1]
    if totals:
        # Whether a rest that is shown apart counts towards the total is a matter of taste.
        ways = [[time] for time in totals] + _with_extras(totals[:1], _of_kinds(times, "rest"))
        # A page whose parts add up to more than its total states both.
        return [*ways, work] if sum(time.least for time in work) > totals[0].most else ways
    ways = [[time] for time in vague] + [work] * bool(work) + [[time] for time in unlabelled]
    extras = [time for time in _of_kinds(times, "rest", "cook", "prep", "any", "unlabelled") if time not in work]
    return ways and ways + _with_extras(work, extras)


def _with_extras(base: list[Time], extras: list[Time]) -> list[list[Time]]:
    """List the sums of some times with any choice of others."""
    sizes = range(1 if base else 2, _MOST_EXTRAS + 1)
    return [[*base, *more] for size in sizes for more in combinations(extras[:_MOST_EXTRAS], size)]


def _statement(times: list[Time], weight: Weight, locate: Locate | None = None) -> Statement:
    where = MARKUP if times[0].line == _IN_MARKUP else ""
    if locate and not where:
        where = ", ".join(dict.fromkeys(locate(time.line, time.words) for time in times))
    quote = ", ".join(dict.fromkeys(time.quote for time in times))
    least, most = sum(time.least for time in times), sum(time.most for time in times)
    is_guess = any(time.kind == "unlabelled" for time in times) or (weight == "open" and where != MARKUP)
    return Statement(round(sum(time.value for time in times)), where, quote, weight, least, most, is_guess=is_guess)


def _shown_times(summary: RecipeOutline) -> list[Time]:
    """Find the times of the page's own recipe, in the page's order. Those in steps and cards are left out."""
    found = [time for index in summary.lines_matching(NUMBER_AND_UNIT) for time in _times_in_line(summary, index)]
    return [
        time
        for time in found
        if time.kind != "other"
        and not summary.is_elsewhere(time.line, [other.line for other in found if other.kind == time.kind])
    ]


def _times_in_line(summary: RecipeOutline, index: int) -> Iterator[Time]:
    text = unglued(summary.text_with_unit(index))
    if text.count("|") == 1 and _kind_of(text.partition("|")[0]) and not has_number(text.partition("|")[0]):
        text = text.replace(" |", ":")  # In "Prep time | 10 minutes", the bar parts no two items.
    if index in summary.title_lines or summary.is_in_lists(index):
        return
    durations = durations_in(text)[:_MOST_IN_LINE]
    distance = summary.distance(index)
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
            label, quote = _label_beside(summary, index, text)
            kind = _kind_of(label)
        if _is_prose(after):
            continue
        if kind:
            is_named_time = kind == "total" or bool(_TERMS_OF_KIND["any"].find(label))
            is_named_time = is_named_time or (":" in label and not _AMBIGUOUS.fullmatch(words))
            is_item = labels_follow or not (_goes_on(words, after) or _AMBIGUOUS.fullmatch(words))
            if is_named_time or (distance is not None and is_item):
                yield _shown(kind, duration, f"{_last_part(before)} {after}", index, words, quote)
        elif distance is not None and distance <= _FARTHEST_UNLABELLED and _stands_alone(text, duration, before, after):
            yield _shown("unlabelled", duration, f"{before} {after}", index, words, text)


def _is_prose(after: str) -> bool:
    """Whether a clause follows a time, as in "Ready in 40 minutes – mostly in the oven"."""
    clause = after.lstrip(" ,–—-")
    return clause[:1].islower() and len(clause.split()) > 4 and not _MORE_THAN.find(clause[:12])


def _goes_on(words: str, after: str) -> bool:
    """Whether a time is part of a sentence, as in "Bake 20 minutes." and "Chill 1 hour before serving"."""
    if not after:
        return words.endswith(("minutes.", "hours.", "hour."))
    following = _first_part(after).strip()
    return following[:1].islower() and not (_is_filler(following) or _MORE_THAN.find(following) or _kind_of(following))


def _shown(kind: TimeKind, duration: Duration, around: str, line: int, words: str, quote: str) -> Time:
    least = 0 if _UP_TO.find(around) or "<" in around else duration.least
    most = 30 * 24 * 60 if _MORE_THAN.find(around) or "+" in around or ">" in around else duration.most
    return Time(kind, duration.most, least, most, line, words, " ".join(quote.split()))


def _label_beside(summary: RecipeOutline, index: int, text: str) -> tuple[str, str]:
    """Give the label that has a line of its own beside a time, and the two together."""
    for other in summary.neighbours(index):
        label = unglued(summary.reading.lines[other].text[: 2 * _LONGEST_LABEL])
        if not has_number(label) and _kind_of(label):
            return label, f"{label} {text}" if other < index else f"{text} {label}"
    return "", ""


def _stands_alone(text: str, duration: Duration, before: str, after: str) -> bool:
    """Whether a time without a label is an item of a summary, as in "4 people — 90 minutes", and not of a phrase."""
    # Days without a label are an age, or the length of an offer.
    is_doubtful = duration.most >= _DAY or _AMBIGUOUS.fullmatch(text, duration.start, duration.end)
    if len(text) > _LONGEST_UNLABELLED or is_doubtful or _TERMS_OF_KIND["other"].find(text):
        return False
    following = _first_part(after).strip()
    is_ended = _is_filler(following) or (following.istitle() and " " not in following and bool(before))
    return is_ended and len(words_in(_last_part(before))) <= 1


def _last_part(text: str) -> str:
    return _SEPARATOR.split(text.rstrip(" (–—"))[-1]


def _first_part(text: str) -> str:
    return _SEPARATOR.split(text, maxsplit=1)[0]


def _is_filler(text: str) -> bool:
    return (has_joined_script(text) and len(text) < 4) or all(map(_FILLERS.__contains__, words_in(text)))


@lru_cache(maxsize=4096)
def _kind_of(label: str) -> TimeKind | None:
    """Tell which time a label names. Most of its words must be those of labels, or it is part of a sentence."""
    if len(label) > _LONGEST_LABEL:
        return None
    words = words_in(label)
    found = {kind: terms for kind, known in _TERMS_OF_KIND.items() if (terms := known.find(label, words))}
    if not found:
        return "rest" if _OTHER_PART.fullmatch(label) else None
    in_phrases = " ".join(term for terms in found.values() for term in terms).split()
    unknown = [
        word
        for word in words
        if not (word in in_phrases or word in _FILLERS or any(terms.term_of(word) for terms in _TERMS_OF_KIND.values()))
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
