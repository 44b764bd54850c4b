"""The total, preparation and cooking time that a page states."""

from itertools import combinations

from harness.page.values.durations import marked_duration
from harness.page.values.layout import Layout
from harness.page.values.locating import Locate, locate_roughly
from harness.page.values.time_labels import Kind, Time, shown_times
from harness.records.checks import MARKUP
from harness.records.stated import Statement, Weight

_PROPERTY_OF_KIND: dict[Kind, str] = {
    "total": "totaltime",
    "prep": "preptime",
    "cook": "cooktime",
    "rest": "performtime",
}
_IN_MARKUP = -1
# Sites round what they show to five minutes.
_ROUNDING = 4
_MOST_EXTRAS = 3


def read_times(layout: Layout, locate: Locate) -> dict[str, list[Statement]]:
    """State a recipe's times. Where the text and the markup disagree on the total, only the text's is given."""
    shown = _distinct(shown_times(layout))
    marked = [
        Time(kind, found.most, found.least, found.most, _IN_MARKUP, text[found.start : found.end], text)
        for kind, name in _PROPERTY_OF_KIND.items()
        for text in layout.reading.markup.get(name, [])[:1]
        if (found := marked_duration(text))
    ]
    statements = {"total_time": _total(shown, marked, locate)}
    for kind in ("prep", "cook"):
        statements[f"{kind}_time"] = [
            _statement([time], "open", lambda line, _: locate_roughly(layout.reading, line))
            for time in _of_kinds([*marked, *shown], kind)
        ]
    return statements


def _distinct(times: list[Time]) -> list[Time]:
    """Leave out zeros, and the repeats of a summary that is shown twice."""
    first: dict[tuple[Kind, float, float], Time] = {}
    for time in times:
        if time.value:
            first.setdefault((time.kind, time.least, time.most), time)
    return list(first.values())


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
        markup = []
    has_total = bool(_of_kinds(shown, "total"))
    if markup and (not has_total or any(markup[0].value == each.value for each in text)):
        return markup + text
    # A lone preparation time may well have a cooking time beside it, under a label that was not understood.
    is_part = [time.kind for time in ways[0]] in (["prep"], ["cook"]) and not marked
    return [_statement(ways[0], "open" if is_part else "firm", locate), *text[1:], *markup[:1]]


def _contradicts(shown: list[Time], marked: list[Time], text: list[Statement], total: Statement) -> bool:
    """Whether the text rules out the markup's total. Parts alone do not, since the total may include a rest."""
    if any(_overlap(total, statement) for statement in text):
        return False
    is_too_short = any(total.most + _ROUNDING < time.least for time in _of_kinds(shown, "any", "prep", "cook"))
    if is_too_short or _of_kinds(shown, "total"):
        return True
    if _of_kinds(marked, "total"):
        return False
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
    return Statement(round(sum(time.value for time in times)), where, quote, weight, least, most)
