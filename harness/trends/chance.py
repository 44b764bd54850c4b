"""Fisher's exact test: how often chance alone would put so many more faulty pages on one side of a date.

A *split* is a place between two successive samples. The pages before it are compared with those after it.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import exp, lgamma
from typing import NamedTuple

from harness.trends.samples import Occurrences

# Shares that are closer than this many standard errors are not worth the exact test.
_STANDARD_ERRORS = 3


class Share(NamedTuple):
    """How many of some pages are faulty."""

    faulty: int
    pages: int
    points: int  # the sum of the faulty pages' losses

    @property
    def fraction(self) -> float:
        """The faulty pages' part of all pages, from 0 to 1."""
        return self.faulty / self.pages if self.pages else 0

    @property
    def loss(self) -> float:
        """The points that this takes off the mean score."""
        return self.points / self.pages if self.pages else 0


def shares_at_each_split(samples: Sequence[Occurrences]) -> list[tuple[Share, Share]]:
    """Give the shares of faulty pages before and after each split. The first pair is for the split after sample 0.

    An address counts once on a side, however often it was captured: sampling the same page again proves nothing. The
    exception is an address that was faulty at one time and sound at another, since each capture then tells something.
    """
    faulty = {address for sample in samples for address in sample.losses}
    changed = {address for sample in samples for address in (faulty & sample.captures.keys()) - sample.losses.keys()}
    if changed:
        samples = [_by_capture(sample, changed) for sample in samples]
    before = _running_shares(samples[:-1])
    after = reversed(_running_shares(reversed(samples[1:])))
    return list(zip(before, after, strict=True))


def _by_capture(sample: Occurrences, addresses: set[str]) -> Occurrences:
    """Give each capture of `addresses` a name of its own, so that they count as different pages."""
    names = {address: address + sample.captures[address] for address in addresses & sample.captures.keys()}
    return Occurrences(
        {names.get(address, address): capture for address, capture in sample.captures.items()},
        {names.get(address, address): points for address, points in sample.losses.items()},
    )


def _running_shares(samples: Iterable[Occurrences]) -> list[Share]:
    """Count the pages of the first sample, then those of the first two, and so on."""
    pages: set[str] = set()
    losses: dict[str, int] = {}
    shares = []
    for sample in samples:
        pages.update(sample.captures)
        losses.update(sample.losses)
        shares.append(Share(len(losses), len(pages), sum(losses.values())))
    return shares


def look_alike(samples: Sequence[Occurrences]) -> bool:
    """Tell whether the share of faulty pages is about the same on both sides of every split.

    This is a quick z-test, by which callers save the exact one. Shares within three standard errors count as the same.
    """
    counts = [(len(sample.losses), len(sample.captures)) for sample in samples]
    all_faulty, all_pages = map(sum, zip(*counts, strict=True))
    faulty = pages = 0
    for more_faulty, more_pages in counts[:-1]:
        faulty += more_faulty
        pages += more_pages
        # The z-test of two shares, squared and multiplied out, so that nothing is divided by zero.
        difference = faulty * all_pages - all_faulty * pages
        variance = pages * (all_pages - pages) * all_faulty * (all_pages - all_faulty)
        if difference**2 * all_pages > _STANDARD_ERRORS**2 * variance:
            return False
    return True


def chance_of(one: Share, other: Share) -> float:
    """Give the p-value of Fisher's exact test, one-sided in the direction in which the shares differ.

    >>> round(chance_of(Share(0, 4, 0), Share(4, 4, 400)), 4)
    0.0143
    """
    if one.fraction > other.fraction:
        one, other = other, one
    return _at_least(other.faulty, other.pages, one.faulty + other.faulty, one.pages + other.pages)


@lru_cache(maxsize=50_000)
def _at_least(faulty_drawn: int, drawn: int, faulty: int, pages: int) -> float:
    """Give the chance that `drawn` random pages have `faulty_drawn` or more faulty, if `faulty` of all `pages` are.

    This is the tail of the hypergeometric distribution. Each term is computed from the one before.
    """
    term = exp(
        _log_ways(faulty, faulty_drawn) + _log_ways(pages - faulty, drawn - faulty_drawn) - _log_ways(pages, drawn)
    )
    total = 0.0
    while term > total / 1e6:  # The terms shrink quickly, and end in zero.
        total += term
        term *= (
            (faulty - faulty_drawn)
            * (drawn - faulty_drawn)
            / ((faulty_drawn + 1) * (pages - faulty - drawn + faulty_drawn + 1))
        )
        faulty_drawn += 1
    return total


def _log_ways(things: int, chosen: int) -> float:
    """Give the logarithm of the binomial coefficient."""
    return lgamma(things + 1) - lgamma(chosen + 1) - lgamma(things - chosen + 1)
