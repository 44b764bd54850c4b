"""Decide which total, preparation and cooking time a page states.

There are two witnesses: the times that the page shows (see `shown_times`), and those of its markup. Where they
disagree, the text wins and the markup's statement is "overruled".

A field gets several statements, because several answers may be right. For "Prep 10, Cook 20, Chill 60", both 30 and 90
are fair totals. Each answer is a *sum*: a list of one or more times. The first statement is the one that is quoted as
evidence, and its `Weight` says whether a value that matches none of them is wrong.
"""

from itertools import combinations

from harness.page.outline import RecipeOutline
from harness.page.selectors import Locate
from harness.page.shown_times import Time, TimeKind, shown_times
from harness.records.checks import MARKUP
from harness.records.stated import Statement, Weight, overruled
from harness.text.durations import marked_duration
from harness.text.vocabulary import Terms

_Sum = list[Time]

_PROPERTY_OF_KIND: dict[TimeKind, str] = {
    "total": "totaltime",
    "prep": "preptime",
    "cook": "cooktime",
    "rest": "performtime",
}
_IN_MARKUP = -1  # the `line` of a time that is from the markup
_ROUNDING = 4  # minutes; sites round what they show to five
_MOST_EXTRAS = 3  # times that may each be added to a sum or left out
_NEVER_TOTAL = Terms("times.never_total")  # "active", "hands-on"


def read_times(outline: RecipeOutline, locate: Locate) -> dict[str, list[Statement]]:
    """Give the statements for "total_time", "prep_time" and "cook_time"."""
    shown = _with_sum_as_total(_distinct(shown_times(outline)))
    marked = _marked_times(outline.reading.markup)
    return {
        "total_time": _state_total(shown, marked, locate),
        "prep_time": _state_part("prep", shown, marked, locate),
        "cook_time": _state_part("cook", shown, marked, locate),
    }


def _marked_times(markup: dict[str, list[str]]) -> list[Time]:
    """Read the times of the markup: at most one of each kind."""
    times = []
    for kind, name in _PROPERTY_OF_KIND.items():
        for text in markup.get(name, [])[:1]:
            if found := marked_duration(text):
                words = text[found.start : found.end]
                times.append(Time(kind, found.most, found.least, found.most, _IN_MARKUP, words, text))
    return times


def _distinct(times: list[Time]) -> list[Time]:
    """Leave out zeros, and the repeats of a summary that is shown twice."""
    first: dict[tuple[TimeKind, float, float], Time] = {}
    for time in times:
        if time.value:
            first.setdefault((time.kind, time.least, time.most), time)
    return list(first.values())


def _with_sum_as_total(times: list[Time]) -> list[Time]:
    """Take a time with a vague label, or none, for the total if two or more others add up to it."""
    if len(times) <= 2 or _of_kinds(times, "total"):
        return times
    sum_of_all = sum(time.value for time in times)

    def is_total(time: Time) -> bool:
        return time.kind in ("any", "unlabelled") and time.value == sum_of_all / 2

    return [time._replace(kind="total") if is_total(time) else time for time in times]


def _state_total(shown: list[Time], marked: list[Time], locate: Locate) -> list[Statement]:
    """State the total time. The markup's comes first, unless the text contradicts it or shows a total of its own."""
    sums = _possible_totals(shown)
    of_text = [_statement(times, "firm") for times in sums]
    of_markup = [_statement(times, _weight_of_markup(marked)) for times in _possible_totals(marked)]
    if not of_text:
        return of_markup
    shows_total = bool(_of_kinds(shown, "total"))

    if of_markup and _text_contradicts(shown, marked, of_text, of_markup[0]):
        first = _statement(sums[0], "firm", locate)
        # Where only parts are shown, a longer total in the markup may include a rest.
        if not shows_total and _of_kinds(marked, "total") and of_markup[0].least > first.most:
            first = first._replace(is_guess=True)
        return [first, *of_text[1:], *overruled(of_markup)]

    if of_markup and (not shows_total or any(of_markup[0].value == each.value for each in of_text)):
        return of_markup + of_text

    weight: Weight = "firm"
    likeliest = sums[0]
    if not marked and len(likeliest) == 1 and likeliest[0].kind in ("prep", "cook"):
        # A lone preparation time may well have a cooking time beside it, under a label that was not understood.
        weight = "hint" if _NEVER_TOTAL.find(likeliest[0].quote) else "open"
    return [_statement(likeliest, weight, locate), *of_text[1:], *of_markup[:1]]


def _text_contradicts(shown: list[Time], marked: list[Time], of_text: list[Statement], total: Statement) -> bool:
    """Whether the text rules out the markup's `total`. Parts that add up to less do not: it may include a rest."""
    if any(_overlap(total, statement) for statement in of_text):
        return False
    if _of_kinds(shown, "total"):
        return True
    is_below_a_part = any(total.most + _ROUNDING < time.least for time in _of_kinds(shown, "any", "prep", "cook"))
    shows_one_vague_time = [time.kind for time in shown] == ["any"]
    if is_below_a_part or (shows_one_vague_time and not _overlaps_any(shown[0], marked)):
        return True
    if _of_kinds(marked, "total"):
        shows_every_part = all(_of_kinds(shown, kind) for kind in ("prep", "cook", "rest"))
        return shows_every_part and total.most < of_text[-1].least
    # The markup's total is the sum of its parts, so it is as right as they are.
    return any(_of_kinds(shown, part.kind) and not _overlaps_any(part, shown) for part in marked)


def _possible_totals(times: list[Time]) -> list[_Sum]:
    """List the sums that could be called the total. The likeliest comes first."""
    totals = _of_kinds(times, "total")
    prep_and_cook = _of_kinds(times, "prep")[:1] + _of_kinds(times, "cook")[:1]
    if totals:
        # Whether a rest that is shown apart counts towards the total is a matter of taste.
        sums = [[time] for time in totals] + _with_extras(totals[:1], _of_kinds(times, "rest"))
        # A page whose parts add up to more than its total states both.
        if sum(time.least for time in prep_and_cook) > totals[0].most:
            sums.append(prep_and_cook)
        return sums
    sums = [[time] for time in _of_kinds(times, "any")]
    if prep_and_cook:
        sums.append(prep_and_cook)
    sums += [[time] for time in _of_kinds(times, "unlabelled")]
    if not sums:  # Rests alone make no total.
        return []
    parts = _of_kinds(times, "rest", "cook", "prep", "any", "unlabelled")
    return sums + _with_extras(prep_and_cook, [time for time in parts if time not in prep_and_cook])


def _state_part(kind: TimeKind, shown: list[Time], marked: list[Time], locate: Locate) -> list[Statement]:
    """State the preparation or the cooking time. A rest, or a time with a vague label, may count towards either."""
    in_text = _of_kinds(shown, kind)
    in_markup = _of_kinds(marked, kind)
    if not in_text and not in_markup:
        return []
    of_markup = [_statement([time], _weight_of_markup([time])) for time in in_markup]
    main = in_text[0] if in_text else in_markup[0]
    extras = in_text[1:] + _of_kinds(shown + marked, "rest", "any")
    other_sums = [[time] for time in extras] + _with_extras([main], extras)
    hints = [_statement(times, "hint") for times in other_sums]
    if not in_text:
        return of_markup + hints

    of_text = [_statement([main], "firm"), *hints]
    if of_markup and any(_overlap(of_markup[0], each) for each in of_text):
        return of_markup + of_text

    # The only time that is shown, under a label such as "Zubereitungszeit", may be the total.
    may_be_total = len(shown) == 1 and not in_markup and _overlaps_any(main, _of_kinds(marked, "total"))
    weight: Weight = "hint" if may_be_total and not _NEVER_TOTAL.find(main.quote) else "firm"
    return [_statement([main], weight, locate), *hints, *overruled(of_markup)]


def _with_extras(base: _Sum, extras: list[Time]) -> list[_Sum]:
    """List the sums of `base` and each choice of extras. Each has at least two times, and the last has the most."""
    sizes = range(1 if base else 2, _MOST_EXTRAS + 1)
    return [[*base, *more] for size in sizes for more in combinations(extras[:_MOST_EXTRAS], size)]


def _weight_of_markup(times: list[Time]) -> Weight:
    """Give "open" if the markup says more than was understood, as "PT1 hour + marinatingM" does, and else "firm"."""
    return "firm" if all(time.words == time.quote for time in times) else "open"


def _statement(times: _Sum, weight: Weight, locate: Locate | None = None) -> Statement:
    """State the sum of some times. Only a field's first statement needs a selector, and so `locate`."""
    is_from_markup = times[0].line == _IN_MARKUP
    if is_from_markup:
        where = MARKUP
    elif locate:
        where = ", ".join(dict.fromkeys(locate(time.line, time.words) for time in times))
    else:
        where = ""
    return Statement(
        value=round(sum(time.value for time in times)),
        where=where,
        quote=", ".join(dict.fromkeys(time.quote for time in times)),
        weight=weight,
        least=sum(time.least for time in times),
        most=sum(time.most for time in times),
        is_guess=any(time.kind == "unlabelled" for time in times) or (weight == "open" and not is_from_markup),
    )


def _of_kinds(times: list[Time], *kinds: TimeKind) -> list[Time]:
    """Pick the times of `kinds`, in the order of the kinds."""
    return [time for kind in kinds for time in times if time.kind == kind]


def _overlap(one: Statement | Time, other: Statement | Time) -> bool:
    """Whether two times or ranges could be the same, allowing for rounding."""
    return one.least <= other.most + _ROUNDING and other.least <= one.most + _ROUNDING


def _overlaps_any(time: Time, others: list[Time]) -> bool:
    return any(_overlap(time, other) for other in others)
