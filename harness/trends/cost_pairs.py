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
    neighbours: list[tuple[Result, Result]] = []
    for results in by_pages.values():
        neighbours += pairwise(sorted(results.values(), key=lambda result: order[result.version]))

    def preference(pair: tuple[Result, Result]) -> tuple[object, ...]:
        """Rank a release's pairs: by the nearest earlier release, then the most pages, then the latest date."""
        old, new = pair
        return order[old.version], new.score.pages, new.day, new.name

    # A release's preferred pair is sorted last, and so replaces its others in the dict.
    nearest = {new.version: (old, new) for old, new in sorted(neighbours, key=preference)}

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
