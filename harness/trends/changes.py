"""What broke and what was mended: a host's newest evidence beside the last that differed from it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.trends.status import TELLING, HostStatus, urgency

LEAST_CHANGE = 5  # points


class Change(NamedTuple):
    """Two statuses of a host, the earlier first."""

    before: HostStatus
    after: HostStatus

    @property
    def is_change(self) -> bool:
        """Whether the condition changed, or the score moved by at least five points."""
        if self.before.condition != "scored" or self.after.condition != "scored":
            return self.before.condition != self.after.condition
        return self._points >= LEAST_CHANGE

    @property
    def is_worse(self) -> bool:
        """Whether it counts as broken. A host that loses its score is never mended."""
        return self.after.condition != "scored" or urgency(self.after)[0] < urgency(self.before, had_recipes=True)[0]

    @property
    def is_sure(self) -> bool:
        """Whether chance cannot explain it: the pages are the same, or n of them moved by 100/√n points."""
        before, after = self
        assert before.sampling
        assert after.sampling
        if before.is_unchecked != after.is_unchecked:
            return False
        if before.sampling.name == after.sampling.name and before.pages == after.pages:
            return True
        pages = min(before.pages, after.pages)
        return pages > 1 and (before.condition != after.condition or self._points >= 100 / math.sqrt(pages))

    @property
    def _points(self) -> float:
        return round(abs((self.after.score or 0) - (self.before.score or 0)), 6)


def evidence_in(points: Sequence[HostStatus], order: Mapping[str, int]) -> list[HostStatus]:
    """Keep the points that bring news: other pages, more of them, or another release."""
    evidence: list[HostStatus] = []
    highest: HostStatus | None = None  # the fullest point with the highest release so far
    for point in points:
        # A point that rests on an earlier date's sample is no news.
        if point.condition not in TELLING or not point.sampling or point.sampling.day != point.day:
            continue
        if point.condition == "scored" and point.version:
            if highest and order[point.version] < order[highest.version or ""] and not is_fuller(point, highest):
                continue  # A run with an older release than before says nothing of today's library.
            highest = highest if highest and is_fuller(highest, point) else point
        if not evidence or not _is_same(evidence[-1], point):
            evidence.append(point)
        elif point.size > evidence[-1].size:
            evidence[-1] = point
    return evidence


def _is_same(one: HostStatus, other: HostStatus) -> bool:
    assert one.sampling
    assert other.sampling
    return one.version == other.version and (one.sampling.covers(other.sampling) or other.sampling.covers(one.sampling))


def is_fuller(one: HostStatus, other: HostStatus) -> bool:
    """Tell whether the other is a smaller sample. Whole samples vary in size by chance, so those must be under half."""
    size = one.size
    return size > other.size and size > _size_to_beat(other)


def _size_to_beat(status: HostStatus) -> int:
    return status.size * (1 if status.is_partial else 2)


def fullest_recent(evidence: Sequence[HostStatus]) -> Iterator[int]:
    """Yield the place of the newest evidence, and of each before it that is fuller than all after."""
    to_beat = -1
    for place, status in reversed(list(enumerate(evidence))):
        if status.size > to_beat:
            yield place
            if status.sampling and status.sampling.source == "collected":
                return
            to_beat = _size_to_beat(status)


def comparisons(evidence: Sequence[HostStatus]) -> list[Change]:
    """Pair the newest evidence with what came before it, the fullest pair first.

    A smaller sample hides no change between two fuller ones: those are compared with each other too.
    """
    pairs = []
    for place in fullest_recent(evidence):
        after, earlier = evidence[place], evidence[:place]
        if earlier:
            previous = earlier[-1]
            peers = (old for old in reversed(earlier) if not is_fuller(after, old))
            peer = next(peers, None) or max(reversed(earlier), key=lambda old: old.size)
            if previous is not peer and not previous.is_partial:
                pairs.append(Change(previous, after))
            pairs.append(Change(peer, after))
    return pairs[::-1]
