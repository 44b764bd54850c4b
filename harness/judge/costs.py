"""Time, memory and energy, and when a difference in them is more than noise."""

from collections.abc import Sequence
from statistics import median
from typing import Literal, NamedTuple

# An assumption, not a measurement: about what one busy core of a server draws.
WATTS_A_CORE = 10
Resource = Literal["time", "memory"]
_MANY_PAIRS = 8
_AGREEMENT = 0.8
# The least ratio and the least difference a page: where many pairs agree, and where there are only a few.
_NOISE = {"time": ((1.25, 0.002), (2.0, 0.05)), "memory": ((1.15, 2**20), (1.5, 16 * 2**20))}


class Cost(NamedTuple):
    time: float  # CPU seconds a page
    memory: float  # bytes


class Growth(NamedTuple):
    resource: Resource
    ratio: float

    def __str__(self) -> str:
        return f"{self.ratio:.1f} times the {self.resource}"


def joules(cpu_seconds: float) -> float:
    return cpu_seconds * WATTS_A_CORE


def growth(pairs: Sequence[tuple[Cost, Cost]], *, strict: bool = False) -> list[Growth]:
    """What grew beyond noise from the first of each pair to the second. Each pair was measured on the same pages.

    With `strict`, only what a busy machine could not cause.
    """
    found = []
    resources: tuple[Resource, ...] = ("time", "memory")
    for n, resource in enumerate(resources):
        measured = [(old[n], new[n]) for old, new in pairs if old[n] > 0]
        if not measured:
            continue
        least_ratio, least_difference = _NOISE[resource][strict or len(measured) < _MANY_PAIRS]
        ratio = median(new / old for old, new in measured)
        if (
            ratio >= least_ratio
            and median(new - old for old, new in measured) >= least_difference
            and sum(new > old for old, new in measured) >= _AGREEMENT * len(measured)
        ):
            found.append(Growth(resource, ratio))
    return found
