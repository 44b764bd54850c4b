"""When a difference in time or memory between the two sides of a diff is more than noise."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt
from statistics import median_low
from typing import NamedTuple

from harness.records.parsing import Parse
from harness.trends.costs import Cost, Parts, Ratio, parts_in_common, parts_of

_SLOWEST_MACHINE = 1.5  # the most that a slower machine is taken to explain
_MEMORY_NOISE = 2**20  # bytes
# A measured cost has changed, either way, if it meets all three of these.
_LEAST_RATIO = 1.15
_LEAST_END = 1.05  # the end of the ratio's spread that is nearer to 1
_LEAST_DIFFERENCE = Cost(time=0.0005, memory=2 * 2**20)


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
    def savings(self) -> list[Ratio]:
        """The costs that fell beyond noise."""
        return [found for found in self._beyond_noise(self.time) if found.times < 1]

    def _beyond_noise(self, time: Ratio) -> Iterator[Ratio]:
        """Yield the ratios, of this time and of the memory, that show a real change in either direction."""
        for ratio, old, new, least in zip((time, self.memory), self.old, self.new, _LEAST_DIFFERENCE, strict=True):
            low, high = ratio.spread or (ratio.times, ratio.times)
            grew = ratio.times >= _LEAST_RATIO and low >= _LEAST_END
            fell = ratio.times <= 1 / _LEAST_RATIO and high <= 1 / _LEAST_END
            if (grew or fell) and abs(new - old) >= least:
                yield ratio


def sampling_error(seconds: Sequence[Sequence[float]], among: int) -> float:
    """Give the standard error of the ratio of two sides' total time, when only a few pages of `among` were measured.

    `seconds` has each measured page's time on the old and the new side. The pages were taken at even steps of a
    ranking (a systematic sample), so the variance is estimated from the differences between neighbours.

    >>> sampling_error([(1, 2), (2, 4)], 100), sampling_error([(1, 1), (1, 2)], 2), sampling_error([(1, 1), (1, 2)], 4)
    (0.0, 0, 0.3535533905932738)
    """
    n = len(seconds)
    if not 1 < n < among:
        return 0
    old, new = (sum(side) for side in zip(*seconds, strict=True))
    residuals = [after - before * new / old for before, after in seconds]
    variance = sum((one - other) ** 2 for one, other in pairwise(residuals)) / (2 * (n - 1))
    unmeasured_share = 1 - n / among
    return sqrt(n * variance * unmeasured_share) / old


def apparent_growth(pairs: Sequence[tuple[Parse, Parse]]) -> float:
    """Estimate how many times the time or the memory the second parses take, from one measurement of each.

    The two sides may have run on other days or machines. That changes every step of a parse alike, and a change of code
    seldom does, so the median of the parts' ratios is put down to the machine.
    """
    old, new = (_parts_of_parses(side) for side in zip(*pairs, strict=True))
    ratios = [after / before for before, after in parts_in_common(old, new)]
    machine = min(median_low(ratios), _SLOWEST_MACHINE) if len(ratios) > 1 else 1
    time_ratio = sum(new) / (sum(old) * machine or 1)
    old_memory, new_memory = (max(parse.memory for parse in side) for side in zip(*pairs, strict=True))
    memory_ratio = new_memory / (old_memory + _MEMORY_NOISE)
    return max(time_ratio, memory_ratio)


def _parts_of_parses(parses: Sequence[Parse]) -> Parts:
    """Add up the seconds of each part over some parses."""
    soups, markups, rests = zip(*(parts_of(parse.steps, parse.duration) for parse in parses), strict=True)
    return Parts(sum(soups), sum(markups), sum(rests))
