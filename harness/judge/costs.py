"""Time, memory and energy, and when a difference in them is more than noise."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from math import log, sqrt
from statistics import median, median_low
from typing import Literal, NamedTuple

from harness.records.parsing import MARKUP, REST, SIDE_SOUP, SOUP, UNREAD_SOUP, Parse

# An assumption, not a measurement: about what one busy core of a server draws.
WATTS_A_CORE = 10
Resource = Literal["time", "memory"]
_MANY_PAIRS = 8
_AGREEMENT = 0.8
# The least ratio and the least difference a page: where many pairs agree, and where there are only a few.
_NOISE = {"time": ((1.15, 0.002), (2.0, 0.05)), "memory": ((1.15, 2**20), (1.5, 16 * 2**20))}
# The least part of a parse that can tell a machine's speed, and the most that a slower machine is taken to explain.
_LEAST_SHARE, _SLOWEST_MACHINE = 0.02, 1.5
# Two parts of a parse have changed alike if their ratios are within this factor of each other.
_ALIKE = 1.15
_MEMORY_NOISE = 2**20
# What a change takes when it is measured in turns, either way: the ratio, the spread's near end, and seconds or bytes.
_LEAST_RATIO, _LEAST_END, _LEAST_DIFFERENCE = 1.15, 1.05, (0.0005, 2 * 2**20)


class Cost(NamedTuple):
    """What parsing takes."""

    time: float  # CPU seconds a page
    memory: float  # bytes


class Parts(NamedTuple):
    """The CPU seconds of some parses, in three parts that run different code."""

    soup: float
    markup: float
    rest: float


class Ratio(NamedTuple):
    """A cost, as a multiple of what it was."""

    resource: Resource
    times: float
    spread: tuple[float, float] | None = None  # what noise leaves open, where it was measured in several passes

    def __str__(self) -> str:
        if self.spread is None:
            return f"{self.times:.1f} times the {self.resource}"
        return f"{self.times:.2f} times the {self.resource} ({self.spread[0]:.2f} to {self.spread[1]:.2f})"

    def scaled(self, factor: float) -> "Ratio":
        """Multiply it, and its spread."""
        spread = self.spread and (self.spread[0] * factor, self.spread[1] * factor)
        return Ratio(self.resource, self.times * factor, spread)


class Measurement(NamedTuple):
    """The costs of two sides, measured in turns on the same pages."""

    host: str | None  # None for the library as a whole, on pages of several hosts
    pages: int
    old: Cost
    new: Cost
    time: Ratio
    memory: Ratio
    in_new_fields: float = 0  # the share of the new side's time that goes to fields which the old one lacks

    @property
    def growth(self) -> list[Ratio]:
        """The costs that grew beyond noise. Only a caller who asks for a new field pays for it, so that is left out."""
        return [found for found in self._beyond_noise(self.time.scaled(1 - self.in_new_fields)) if found.times > 1]

    @property
    def gains(self) -> list[Ratio]:
        """The costs that fell beyond noise."""
        return [found for found in self._beyond_noise(self.time) if found.times < 1]

    def _beyond_noise(self, time: Ratio) -> Iterator[Ratio]:
        for ratio, old, new, least in zip((time, self.memory), self.old, self.new, _LEAST_DIFFERENCE, strict=True):
            low, high = ratio.spread or (ratio.times, ratio.times)
            grew = ratio.times >= _LEAST_RATIO and low >= _LEAST_END
            fell = ratio.times <= 1 / _LEAST_RATIO and high <= 1 / _LEAST_END
            if (grew or fell) and abs(new - old) >= least:
                yield ratio


def is_paid_for(step: str, fields: Collection[str]) -> bool:
    """Tell whether a caller who reads only these fields pays for a step. Every caller builds the scraper."""
    return step in fields or step in (SOUP, UNREAD_SOUP, MARKUP, REST)


def joules(cpu_seconds: float) -> float:
    """Estimate the energy that some CPU time takes."""
    return cpu_seconds * WATTS_A_CORE


def growth(pairs: Sequence[tuple[Cost, Cost]]) -> list[Ratio]:
    """Say what grew beyond noise from the first of each pair to the second. Each pair is of the same pages."""
    found = []
    resources: tuple[Resource, ...] = ("time", "memory")
    for n, resource in enumerate(resources):
        measured = [(old[n], new[n]) for old, new in pairs if old[n] > 0]
        if not measured:
            continue
        least_ratio, least_difference = _NOISE[resource][len(measured) < _MANY_PAIRS]
        ratio = median(new / old for old, new in measured)
        if (
            ratio >= least_ratio
            and median(new - old for old, new in measured) >= least_difference
            and sum(new > old for old, new in measured) >= _AGREEMENT * len(measured)
        ):
            found.append(Ratio(resource, ratio))
    return found


def sampling_error(seconds: Sequence[Sequence[float]], among: int) -> float:
    """Give the standard error of the ratio of two sides' total time, from each side's seconds on a few of the pages.

    They are taken at even steps of a ranking, so each is compared with its neighbour, and not with the mean.

    >>> sampling_error([(1, 2), (2, 4)], 100), sampling_error([(1, 1), (1, 2)], 2), sampling_error([(1, 1), (1, 2)], 4)
    (0.0, 0, 0.3535533905932738)
    """
    if not 1 < (n := len(seconds)) < among:
        return 0
    old, new = (sum(side) for side in zip(*seconds, strict=True))
    residuals = [after - before * new / old for before, after in seconds]
    variance = sum((one - other) ** 2 for one, other in pairwise(residuals)) / (2 * (n - 1))
    return sqrt(n * variance * (1 - n / among)) / old


def apparent_growth(pairs: Sequence[tuple[Parse, Parse]]) -> float:
    """Estimate how many times the time or the memory the second parses take, from one measurement of each.

    The two sides may have run on other days or machines. That changes every step of a parse alike, and a change of code
    seldom does, so the step in the middle stands for the machine.
    """
    old, new = (_parts_of_parses(side) for side in zip(*pairs, strict=True))
    paces = [after / before for before, after in _parts_in_common(old, new)]
    pace = min(median_low(paces), _SLOWEST_MACHINE) if len(paces) > 1 else 1
    old_memory, new_memory = (max(parse.memory for parse in side) for side in zip(*pairs, strict=True))
    return max(sum(new) / (sum(old) * pace or 1), new_memory / (old_memory + _MEMORY_NOISE))


def machine_factor(old: Parts, new: Parts) -> float | None:
    """Tell how many times slower the machine was for the second parses of the same pages, or None if nothing shows it.

    A slower or busier machine stretches every part alike, and a change of code seldom stretches two by one factor.
    So the two parts that changed most alike measure the machine. Mostly they are the soup and the markup, which other
    libraries make.
    """
    factor, least_distance = None, log(_ALIKE)
    for (before, after), (other_before, other_after) in combinations(_parts_in_common(old, new), 2):
        distance = abs(log(after / before) - log(other_after / other_before))
        if distance <= least_distance:
            factor, least_distance = (after + other_after) / (before + other_before), distance
    return factor


def parts_of(steps: Mapping[str, float], duration: float) -> Parts:
    """Split a duration by the seconds of its steps."""
    soup, markup = sum(steps.get(step, 0) for step in (SOUP, SIDE_SOUP, UNREAD_SOUP)), steps.get(MARKUP, 0)
    return Parts(soup, markup, duration - soup - markup)


def _parts_of_parses(parses: Sequence[Parse]) -> Parts:
    return Parts(*map(sum, zip(*(parts_of(parse.steps, parse.duration) for parse in parses), strict=True)))


def _parts_in_common(old: Parts, new: Parts) -> list[tuple[float, float]]:
    """Pair the seconds of each part that is large enough on both sides to tell a machine's speed."""
    least_before, least_after = _LEAST_SHARE * sum(old), _LEAST_SHARE * sum(new)
    return [
        (before, after) for before, after in zip(old, new, strict=True) if before > least_before and after > least_after
    ]
