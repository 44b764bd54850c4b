"""What broke and what was mended: a host's newest evidence beside the last that differed from it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.trends.status import TELLING, HostStatus, urgency

LEAST_CHANGE = 5  # points
_LEAST_CHANGE_IN_ERRORS = 25  # percent of the pages; faults that only some rules find could outweigh fewer


class Change(NamedTuple):
    """Two statuses of a host, the earlier first."""

    before: HostStatus
    after: HostStatus

    @property
    def is_comparable(self) -> bool:
        """Whether the same rules made both scores. If not, only the share of outright errors is compared."""
        return self.before.is_comparable and self.after.is_comparable

    @property
    def is_change(self) -> bool:
        """Whether the condition changed, or the score moved by at least five points."""
        if self.before.condition != "scored" or self.after.condition != "scored":
            return self.before.condition != self.after.condition
        return self._points >= LEAST_CHANGE

    @property
    def is_worse(self) -> bool:
        """Whether it counts as broken. A host that loses its score is never mended."""
        if self.before.condition == self.after.condition == "scored":
            return self.gain < 0
        return self.after.condition != "scored" or urgency(self.after)[0] < urgency(self.before, had_recipes=True)[0]

    @property
    def is_sure(self) -> bool:
        """Whether chance cannot explain it.

        That is so on the same pages. On n other pages, the score must move by 100/√n points, or the share of pages on
        which one field fails by 2/√n.
        """
        before, after = self
        assert before.sampling
        assert after.sampling
        if before.condition == after.condition and not self.is_comparable:
            return False
        if before.sampling.name == after.sampling.name and before.pages == after.pages:
            return True
        then, now = before.failing_shares, after.failing_shares
        shift = max((abs(now.get(field, 0) - then.get(field, 0)) for field in {*then, *now}), default=0)
        pages, size = min(before.pages, after.pages), max(self._points / 100, shift / 2)
        return pages > 1 and (before.condition != after.condition or size >= 1 / math.sqrt(pages))

    @property
    def gain(self) -> float:
        """The points that the score rose by. Between different rules, only those that many outright errors explain."""
        then, now, gain = self.before.summary, self.after.summary, (self.after.score or 0) - (self.before.score or 0)
        if then and now and then.pages and now.pages and not self.is_comparable:
            by_errors = 100 * (then.error_share - now.error_share)
            return by_errors if abs(by_errors) >= _LEAST_CHANGE_IN_ERRORS and by_errors * gain > 0 else 0
        return gain

    @property
    def _points(self) -> float:
        return round(abs(self.gain), 6)


def own_points(points: Iterable[HostStatus]) -> list[HostStatus]:
    """Keep the points that say something of the host, and do not rest on an earlier date's sample."""
    return [p for p in points if p.condition in TELLING and p.sampling and p.sampling.day == p.day]


def evidence_in(points: Sequence[HostStatus], order: Mapping[str, int]) -> list[HostStatus]:
    """Keep the points that bring news: other pages, more of them, or another release."""
    evidence: list[HostStatus] = []
    for point in _without_steps_back(own_points(points), order):
        if not evidence or not is_same(evidence[-1], point):
            evidence.append(point)
        elif point.size > evidence[-1].size:
            evidence[-1] = point
    return evidence


def _without_steps_back(points: Iterable[HostStatus], order: Mapping[str, int]) -> Iterator[HostStatus]:
    """Leave out a single try of an older release. If a second follows, on other evidence, the user has stayed there."""
    highest: HostStatus | None = None  # the fullest point with the highest release so far
    step_back: HostStatus | None = None
    for point in points:
        if point.condition == "scored" and point.version:
            if highest and order[point.version] < order[highest.version or ""] and not is_fuller(point, highest):
                if step_back is None or is_same(step_back, point) or is_fuller(highest, point):
                    step_back = step_back or point
                    continue
                yield step_back
            highest, step_back = highest if highest and is_fuller(highest, point) else point, None
        yield point


def is_same(one: HostStatus, other: HostStatus) -> bool:
    """Tell whether one release gave both, on one set of pages or crawl, and only their sizes set them apart."""
    assert one.sampling
    assert other.sampling
    if one.version != other.version or not (one.sampling.covers(other.sampling) or other.sampling.covers(one.sampling)):
        return False
    is_part = one.size != other.size and min(one, other, key=lambda status: status.size).is_partial
    return is_part or not Change(one, other).is_change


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
    return [with_earlier(evidence[place], evidence[:place]) for place in fullest_recent(evidence) if place][::-1]


def with_earlier(after: HostStatus, earlier: Sequence[HostStatus]) -> Change:
    """Compare with the last sample of its size. If that shows no change, a small but whole one since then may."""
    peers = (old for old in reversed(earlier) if not is_fuller(after, old))
    pair = Change(next(peers, None) or max(reversed(earlier), key=lambda old: old.size), after)
    latest = Change(earlier[-1], after)
    return latest if latest.is_change and not pair.is_change and not latest.before.is_partial else pair
