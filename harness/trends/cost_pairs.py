"""One host's costs under two releases on the same pages, with the speed of the machine taken out."""

from collections import defaultdict
from functools import cache
from itertools import pairwise
from math import isclose
from typing import NamedTuple

from harness.judge.scoring import Detail
from harness.records.observations import Result, Trial
from harness.trends.costs import Cost, machine_factor, parts_of
from harness.trends.history import HostHistory

# If the steps' times miss the whole by more than this, some pages were not timed by step.
_UNTIMED_SHARE = 0.02


class CostPair(NamedTuple):
    """What an earlier release and a later one took on the same pages."""

    earlier: str  # the release
    old: Cost
    new: Cost
    machine: float | None  # how many times slower the machine was for the later one; None if that is not known

    @property
    def machine_adjusted_costs(self) -> tuple[Cost, Cost]:
        """Both costs as if the first machine had measured them. Times that cannot be compared are 0."""
        if self.machine is None:
            return Cost(0, self.old.memory), Cost(0, self.new.memory)
        return self.old, Cost(self.new.time / self.machine, self.new.memory)


def cost_pairs(history: HostHistory) -> dict[str, CostPair]:
    """Pair each release with the nearest earlier one that checks ran on the same pages of a host, on whatever dates."""
    order = history.timeline.order
    by_pages = defaultdict[tuple[int, str], dict[str, Result]](dict)
    for result in sorted(history.record.results, key=lambda result: (result.day, result.trial)):
        if result.version in order and result.score.pages:
            by_pages[result.score.pages, result.name][result.version] = result
    neighbours = [
        pair
        for results in by_pages.values()
        for pair in pairwise(sorted(results.values(), key=lambda result: order[result.version]))
    ]
    # Of a release's pairs the last is kept: that with the nearest release, then the most pages, then the newest.
    neighbours.sort(key=lambda pair: (order[pair[0].version], pair[1].score.pages, pair[1].day, pair[1].name))
    nearest = {new.version: (old, new) for old, new in neighbours}

    @cache
    def detail(trial: Trial) -> Detail:
        return history.details.detail(history.host, trial)

    pairs = {}
    for version, (old, new) in nearest.items():
        # Releases with the same code for this host share one measurement.
        machine = 1 if old.trial == new.trial else _machine_factor(old, detail(old.trial), new, detail(new.trial))
        pairs[version] = CostPair(old.version, _cost(old), _cost(new), machine)
    return pairs


def _cost(result: Result) -> Cost:
    return Cost(result.score.time_per_page, result.score.memory)


def _machine_factor(old: Result, old_detail: Detail, new: Result, new_detail: Detail) -> float | None:
    """Say how many times slower the machine was for the new result.

    Give None unless all pages of both results were timed by step, and in the same way.
    """
    sides = (old_detail["steps"], old.score.duration), (new_detail["steps"], new.score.duration)
    if not all(isclose(sum(steps.values()), duration, rel_tol=_UNTIMED_SHARE) for steps, duration in sides):
        return None
    if old_detail["cold_pages"] != new_detail["cold_pages"]:
        return None
    return machine_factor(*(parts_of(steps, duration) for steps, duration in sides))
