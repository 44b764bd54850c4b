"""The choices of the chart's "Show" menu."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.report import wording
from harness.report.dashboard.legend import OLD_PAGES
from harness.report.dashboard.rows import RowView
from harness.trends.blame import HEADLINES
from harness.trends.levels import missed_in
from harness.trends.status import BROKEN_UNDER, STATE_WORDS

_NO_SCORE = ("down", "moved", "lost", "no-recipes", "needs-network", "barred", "no-data", "dropped")
# By heading, the words for each tag that a row can have.
_MENU = {
    "Health": {
        "attention": "in need of attention",
        "faulty": "with faults",
        "broken": f"broken: under {BROKEN_UNDER}",
        "healthy": "healthy",
        "old": OLD_PAGES,
    },
    "Why": {f"blame-{party}": words.lower() for party, words in HEADLINES.items() if party not in _NO_SCORE},
    "No score": {
        "unscored": "without a score",
        "was-faulty": "last seen with faults",
        **{state: words for state, words in STATE_WORDS.items() if state in _NO_SCORE},
        "unchecked": STATE_WORDS["not-checked"],
        "pruned": wording.UNCHECKED,
    },
}
# The menu does not offer these, but a link or a search may ask for them.
_ONLY_BY_LINK = {
    "degraded": f"with faults, {BROKEN_UNDER} or more",
    "suspect": "a value looks wrong in itself",
    **{f"blame-{party}": words.lower() for party, words in HEADLINES.items() if party in _NO_SCORE},
}


class Filter(NamedTuple):
    """A tag of the rows, its words, and how many hosts have it."""

    tag: str
    words: str
    hosts: int


class Filters(NamedTuple):
    """The filters that the menu offers, by heading, and those that it shows only when a link asks for one."""

    offered: dict[str, list[Filter]]
    others: list[Filter]


def filters_of(views: Sequence[RowView], fields: Iterable[str]) -> Filters:
    """Count each filter's hosts. The menu offers none that is empty, and leaves the fields' to the Fields tab."""
    hosts = Counter(tag for view in views for tag in view.tags)
    hosts.update(f"missed-{field}" for view in views for field in missed_in(view.row.latest.summary))
    by_link = _ONLY_BY_LINK | {f"missed-{field}": f"{field} not given" for field in fields}
    filters = Filters({}, [Filter(tag, words, hosts[tag]) for tag, words in by_link.items()])
    for heading, choices in _MENU.items():
        for tag, words in choices.items():
            choice = Filter(tag, words, hosts[tag])
            if choice.hosts:
                filters.offered.setdefault(heading, []).append(choice)
            else:
                filters.others.append(choice)
    return filters
