"""The time, memory and energy of parsing, and when a growth in the stored figures is more than noise.

The probe times a parse in *steps*: one for each field, and those of building the scraper. These are the *soup* (the
page as a BeautifulSoup tree, called UNREAD_SOUP if no field then used it), the *markup* (extracting the schema.org
data), and the rest. A *pair* is an old and a new cost of the same pages.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from math import log
from statistics import median
from typing import Literal, NamedTuple

from harness.records.parsing import MARKUP, REST, SOUP, UNREAD_SOUP

# An assumption, not a measurement: about what one busy core of a server draws.
WATTS_PER_CORE = 10
Resource = Literal["time", "memory"]
_MIB = 2**20


class _Threshold(NamedTuple):
    """By how much a cost must grow, in the median pair, to be more than noise. It must reach both figures."""

    ratio: float  # the new cost divided by the old
    difference: float  # the new cost minus the old: CPU seconds per page for time, and bytes for memory


_MANY_PAIRS = 8
_THRESHOLDS_FOR_MANY_PAIRS = {
    "time": _Threshold(ratio=1.15, difference=0.002),
    "memory": _Threshold(ratio=1.15, difference=1 * _MIB),
}
_THRESHOLDS_FOR_FEW_PAIRS = {
    "time": _Threshold(ratio=2.0, difference=0.05),
    "memory": _Threshold(ratio=1.5, difference=16 * _MIB),
}
_AGREEMENT = 0.8  # The cost must also have risen in this share of the pairs.
_LEAST_SHARE = 0.02  # A part that takes a smaller share of a parse's time cannot tell a machine's speed.
_ALIKE = 1.15  # Two parts of a parse have changed alike if their ratios are within this factor of each other.


class Cost(NamedTuple):
    """What parsing takes."""

    time: float  # CPU seconds per page
    memory: float  # bytes


class Parts(NamedTuple):
    """The CPU seconds of some parses, in three parts that run different code."""

    soup: float
    markup: float
    rest: float  # the fields, and the remainder of building the scraper


class Ratio(NamedTuple):
    """A cost, as a multiple of what it was."""

    resource: Resource
    times: float
    # The lowest and the highest that `times` may really be, given the noise. It is known only after several passes.
    spread: tuple[float, float] | None = None

    def __str__(self) -> str:
        if self.spread is None:
            return f"{self.times:.1f} times the {self.resource}"
        return f"{self.times:.2f} times the {self.resource} ({self.spread[0]:.2f} to {self.spread[1]:.2f})"

    def scaled(self, factor: float) -> "Ratio":
        """Multiply it, and its spread."""
        spread = (self.spread[0] * factor, self.spread[1] * factor) if self.spread else None
        return Ratio(self.resource, self.times * factor, spread)


def is_paid_for(step: str, fields: Collection[str]) -> bool:
    """Tell whether a caller who reads only `fields` pays for a step of a parse. Every caller builds the scraper."""
    return step in fields or step in (SOUP, UNREAD_SOUP, MARKUP, REST)


def joules(cpu_seconds: float) -> float:
    """Estimate the energy that some CPU time takes."""
    return cpu_seconds * WATTS_PER_CORE


def growth(pairs: Sequence[tuple[Cost, Cost]]) -> list[Ratio]:
    """Say what grew beyond noise from the first of each pair to the second. Each pair is of the same pages."""
    grown = []
    resources: tuple[Resource, ...] = ("time", "memory")
    for resource in resources:
        figures = [(getattr(old, resource), getattr(new, resource)) for old, new in pairs]
        measured = [(old, new) for old, new in figures if old > 0]
        if not measured:
            continue
        thresholds = _THRESHOLDS_FOR_MANY_PAIRS if len(measured) >= _MANY_PAIRS else _THRESHOLDS_FOR_FEW_PAIRS
        threshold = thresholds[resource]
        ratio = median(new / old for old, new in measured)
        difference = median(new - old for old, new in measured)
        risen_pairs = sum(new > old for old, new in measured)
        is_large = ratio >= threshold.ratio and difference >= threshold.difference
        if is_large and risen_pairs >= _AGREEMENT * len(measured):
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
    """Split the CPU seconds of some parses into the three parts, given the seconds of each step."""
    soup = sum(steps.get(step, 0) for step in (SOUP, UNREAD_SOUP))
    markup = steps.get(MARKUP, 0)
    return Parts(soup, markup, duration - soup - markup)


def parts_in_common(old: Parts, new: Parts) -> list[tuple[float, float]]:
    """Pair the seconds of each part that is large enough on both sides to tell a machine's speed."""
    least_before, least_after = _LEAST_SHARE * sum(old), _LEAST_SHARE * sum(new)
    return [
        (before, after) for before, after in zip(old, new, strict=True) if before > least_before and after > least_after
    ]
