"""The time, memory and energy of parsing, and when a growth in the stored figures is more than noise."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from math import log
from statistics import median
from typing import Literal, NamedTuple

from harness.records.parsing import MARKUP, REST, SOUP, UNREAD_SOUP

# An assumption, not a measurement: about what one busy core of a server draws.
WATTS_PER_CORE = 10
Resource = Literal["time", "memory"]
# A cost has grown if it did in this share of the pairs, and by the least ratio and the least difference a page.
_AGREEMENT = 0.8
_MANY_PAIRS = 8
_LEAST_WITH_MANY_PAIRS = {"time": (1.15, 0.002), "memory": (1.15, 2**20)}
_LEAST_WITH_FEW_PAIRS = {"time": (2.0, 0.05), "memory": (1.5, 16 * 2**20)}
_LEAST_SHARE = 0.02  # A smaller part of a parse cannot tell a machine's speed.
_ALIKE = 1.15  # Two parts of a parse have changed alike if their ratios are within this factor of each other.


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
        spread = (self.spread[0] * factor, self.spread[1] * factor) if self.spread else None
        return Ratio(self.resource, self.times * factor, spread)


def is_paid_for(step: str, fields: Collection[str]) -> bool:
    """Tell whether a caller who reads only `fields` pays for a step. Every caller builds the scraper."""
    return step in fields or step in (SOUP, UNREAD_SOUP, MARKUP, REST)


def joules(cpu_seconds: float) -> float:
    """Estimate the energy that some CPU time takes."""
    return cpu_seconds * WATTS_PER_CORE


def growth(pairs: Sequence[tuple[Cost, Cost]]) -> list[Ratio]:
    """Say what grew beyond noise from the first of each pair to the second. Each pair is of the same pages."""
    grown = []
    resources: tuple[Resource, ...] = ("time", "memory")
    for n, resource in enumerate(resources):
        measured = [(old[n], new[n]) for old, new in pairs if old[n] > 0]
        if not measured:
            continue
        least = _LEAST_WITH_MANY_PAIRS if len(measured) >= _MANY_PAIRS else _LEAST_WITH_FEW_PAIRS
        least_ratio, least_difference = least[resource]
        ratio = median(new / old for old, new in measured)
        if (
            ratio >= least_ratio
            and median(new - old for old, new in measured) >= least_difference
            and sum(new > old for old, new in measured) >= _AGREEMENT * len(measured)
        ):
            grown.append(Ratio(resource, ratio))
    return grown


def machine_factor(old: Parts, new: Parts) -> float | None:
    """Tell how many times slower the machine was for the second parses of the same pages, or None if nothing shows it.

    A slower or busier machine stretches every part alike, and a change of code seldom stretches two by one factor.
    So the two parts that changed most alike measure the machine. Mostly they are the soup and the markup, which other
    libraries make.
    """
    factor = None
    least_distance = log(_ALIKE)
    for (before, after), (other_before, other_after) in combinations(parts_in_common(old, new), 2):
        distance = abs(log(after / before) - log(other_after / other_before))
        if distance <= least_distance:
            factor = (after + other_after) / (before + other_before)
            least_distance = distance
    return factor


def parts_of(steps: Mapping[str, float], duration: float) -> Parts:
    """Split a duration by the seconds of its steps."""
    soup = sum(steps.get(step, 0) for step in (SOUP, UNREAD_SOUP))
    markup = steps.get(MARKUP, 0)
    return Parts(soup, markup, duration - soup - markup)


def parts_in_common(old: Parts, new: Parts) -> list[tuple[float, float]]:
    """Pair the seconds of each part that is large enough on both sides to tell a machine's speed."""
    least_before, least_after = _LEAST_SHARE * sum(old), _LEAST_SHARE * sum(new)
    return [
        (before, after) for before, after in zip(old, new, strict=True) if before > least_before and after > least_after
    ]
