"""A host's status on one date: a score, or the reason why it has none.

A status has one *condition*. It is "scored" if the scraper was run on recipes. The others say what prevented that.
"""

import json
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from harness.judge.fields import field_named
from harness.judge.scoring import faults_in
from harness.phrases import some_of
from harness.records.content import WALL_STATUSES, Tally
from harness.records.observations import Result, SampleScore, Sampling
from harness.records.outcomes import CORE

Condition = Literal[
    "scored",
    "down",
    "moved",
    "no-recipes",
    "needs-network",
    "barred",
    "no-data",
    "not-checked",
    "unsupported",
    "dropped",
]
# The conditions that say something of the site or its scraper. The others only say that tardir could not find out.
INFORMATIVE = ("scored", "down", "moved", "no-recipes")
# The chart is sorted by score. These stand in for a score, so that such hosts come after those with 100.
_PLACE_AT_THE_END = {
    "needs-network": 101,
    "barred": 102,
    "no-data": 102,
    "not-checked": 103,
    "dropped": 104,
    "unsupported": 104,
}
# Taken off a score, it gives a place in the chart just above the hosts with that score.
JUST_ABOVE = 1e-6
# What people read for each condition without a score, in the rows, the legend and the filters alike.
STATE_WORDS = {
    "down": "site down",
    "moved": "moved",
    "no-recipes": "pages, but no recipes",
    "needs-network": "scraper needs the network",
    "barred": "blocks the archive's crawler",
    "no-data": "no data",
    "not-checked": "not checked",
    "unsupported": "not yet supported",
    "dropped": "no longer supported",
}
OLD_AFTER_DAYS = 90
BROKEN_UNDER = 50  # a score
_NEARLY_ALL = 0.9  # of a sample's pages


class HostStatus(NamedTuple):
    """What the chart shows for one host and date, and what that rests on."""

    day: date
    condition: Condition
    sampling: Sampling | None = None
    result: Result | None = None

    @property
    def summary(self) -> SampleScore | None:
        """The score, page counts and costs of its result."""
        return self.result.score if self.result else None

    @property
    def sample_name(self) -> str:
        """The name of the set of pages that it rests on."""
        return self.sampling.name if self.sampling else ""

    @property
    def version(self) -> str | None:
        """The release that it rests on."""
        return self.result.version if self.result else None

    @property
    def score(self) -> float | None:
        """The mean score of its parsed pages."""
        return self.result.score.score if self.result else None

    @property
    def is_faulty(self) -> bool:
        """Whether it has a score, and loses points by more than small faults."""
        return bool(self.summary and self.score is not None and self.score < 100 and faults_in(self.summary))

    @property
    def pages(self) -> int:
        """How many pages it rests on."""
        if self.condition == "scored" and self.result:
            return self.result.score.pages
        return self.sampling.tally.pages if self.sampling else 0

    @property
    def size(self) -> int:
        """How many sampled pages are finished: parsed, or not to be parsed."""
        if not self.sampling:
            return 0
        tally, result = self.sampling.tally, self.result
        parsed = result.score.pages + result.score.needs_network if result else 0
        unparsed = max(0, tally.recipes - parsed)
        return tally.pages - unparsed

    @property
    def is_unchecked(self) -> bool:
        """Whether some of its values were not held against their pages by today's rules."""
        return bool(self.result and self.result.score.unchecked)

    @property
    def is_comparable(self) -> bool:
        """Whether its score may be compared with others: today's rules made it, or it has no result at all."""
        return self.result is None or self.result.score.is_comparable

    @property
    def comparable_score(self) -> float | None:
        """Its score, if today's rules made it."""
        return self.score if self.is_comparable else None

    @property
    def is_settled(self) -> bool:
        """Whether no page of its sample is still to be parsed or checked."""
        return bool(self.sampling and self.size == self.sampling.tally.pages and self.is_comparable)

    @property
    def age(self) -> int | None:
        """The days from its newest capture to its date."""
        newest = self.sampling.tally.newest if self.sampling else None
        return (self.day - date.fromisoformat(newest)).days if newest else None

    @property
    def is_old(self) -> bool:
        """Whether even its newest page was old on that date."""
        return (self.age or 0) > OLD_AFTER_DAYS

    @property
    def is_grey(self) -> bool:
        """Whether the archive has no pages of it, or the site blocks its crawler. The chart draws that grey."""
        return self.condition in ("no-data", "barred")

    @property
    def moved_to(self) -> str | None:
        """The host that it has moved to."""
        return self.sampling.tally.target if self.sampling and self.condition == "moved" else None


def status_of(day: date, sampling: Sampling, result: Result | None) -> HostStatus:
    """Say what a sample, and one release's result on it, show."""
    return HostStatus(day, _condition(sampling, result.score if result else None), sampling, result)


def _condition(sampling: Sampling, summary: SampleScore | None) -> Condition:
    """Name a sample's condition. The first rule that applies decides."""
    tally, score = sampling.tally, summary.score if summary else None
    if score is not None and score < BROKEN_UNDER:
        return "scored"
    if not sampling.is_complete and score is None:  # The first few pages say too little about the site.
        return "not-checked"
    if tally.to_target > tally.pages / 2:
        return "moved"
    if sampling.is_barred:
        return "barred"
    if tally.failed and (condition := _condition_of_errors(tally)):
        return condition
    if score is not None:
        return "scored"
    if tally.recipes:
        return "needs-network" if summary and summary.needs_network else "not-checked"
    return "no-recipes" if tally.not_recipes else "no-data"


def _condition_of_errors(tally: Tally) -> Condition | None:
    """Say whether a sample's HTTP errors mean that the site blocks the crawler or is down. Give None if neither."""
    refused = sum(tally.statuses.get(str(status), 0) for status in WALL_STATUSES)
    if refused >= _NEARLY_ALL * tally.pages:
        return "barred"
    nearly_all_failed = tally.failed >= _NEARLY_ALL * tally.pages
    mostly_failed_and_no_recipes = not tally.recipes and tally.failed > tally.not_recipes
    if not (nearly_all_failed or mostly_failed_and_no_recipes):
        return None
    return "barred" if refused == tally.failed and not tally.not_recipes else "down"


def urgency(status: HostStatus, had_recipes: bool = False) -> tuple[float, ...]:
    """Give a key that sorts broken scrapers first, then sites in trouble, then the other scores, then the rest."""
    if status.condition == "scored" and status.score is not None:
        if status.score == 0 and status.summary:
            return 0, *_worst_fault(status.summary), -status.pages
        return status.score, -status.pages
    if status.condition == "no-recipes" and not had_recipes and not crashes(status):
        return 100 - JUST_ABOVE, 0
    if status.condition in INFORMATIVE:
        return BROKEN_UNDER - JUST_ABOVE, -status.pages
    return _PLACE_AT_THE_END[status.condition], 0


def _worst_fault(summary: SampleScore) -> tuple[int, int]:
    """Rank a host at 0 by the most important field that it loses, then by that field's place among its faults.

    A crash in `language` scores 0 too, but leaves the recipe. A fault without a field loses the whole page.
    """
    ranks = ((-field_named(field or CORE[0]).points, place) for place, field in enumerate(faults_in(summary)))
    return min(ranks, default=(0, 0))


def crashes(status: HostStatus) -> bool:
    """Tell whether a host has no recipe, and its scraper crashes on the pages that it has."""
    return status.condition == "no-recipes" and bool(status.summary and faults_in(status.summary))


def in_words(status: HostStatus) -> str:
    """Say in a few words what is wrong: the faulty fields, or why there is no score."""
    if status.condition == "scored" and (summary := status.summary):
        if fields := _faulty_fields(summary.faults_json):
            return fields
        return "" if summary.score == 100 else "small faults, or worth a look"
    words = STATE_WORDS[status.condition]
    statuses = ", ".join(list(status.sampling.tally.statuses)[:3]) if status.sampling else ""
    if crashes(status):
        return f"{words}; the scraper crashes"
    return {
        "down": f"{words} (answers {statuses})",
        "moved": f"{words} to {status.moved_to}",
        "barred": f"{words} ({statuses or 'robots.txt'}); try tardir collect",
    }.get(status.condition, words)


@lru_cache(maxsize=1000)
def _faulty_fields(faults_json: str) -> str:
    """Name up to three fields, or two and the number of the rest, so that they fit on one line of a row."""
    fields = [field or "cannot read the page" for field in json.loads(faults_json)]
    return some_of(fields, 3 if len(fields) <= 3 else 2)
