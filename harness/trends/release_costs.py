"""What each release costs, and which made parsing slower or larger, from the hosts' latest pages."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from harness.judge.costs import Cost, Growth, growth
from harness.trends.rows import Row


@dataclass
class ReleaseCost:
    """One release's costs and scores, summed over hosts."""

    version: str
    hosts: int = 0
    borrowed: int = 0  # hosts whose figures were measured under another release with the same code
    pages: int = 0
    duration: float = 0
    memory: int = 0
    points: float = 0
    # For each release before it that parsed the same pages: each host's cost there and here.
    pairs: defaultdict[str, dict[str, tuple[Cost, Cost]]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def previous(self) -> str | None:
        """The release before it on most hosts."""
        return max(self.pairs, key=lambda version: len(self.pairs[version]), default=None)

    def growth(self) -> list[Growth]:
        """Say what grew beyond noise since the previous release."""
        return growth(list(self.pairs[self.previous].values())) if self.previous else []

    def grown_hosts(self) -> dict[str, list[Growth]]:
        """Name the hosts whose time or memory grew, where that of the release as a whole did not."""
        general = {found.resource for found in self.growth()}
        grown = {host: growth([pair]) for pairs in self.pairs.values() for host, pair in pairs.items()}
        own = {host: [each for each in found if each.resource not in general] for host, found in grown.items()}
        return {host: found for host, found in own.items() if found}


def release_costs(rows: Iterable[Row]) -> list[ReleaseCost]:
    """Add up each release's costs over the hosts that it was run on."""
    by_version: dict[str, ReleaseCost] = {}
    for row in rows:
        for version, summary in row.releases.items():
            cost = by_version.setdefault(version, ReleaseCost(version))
            cost.hosts += 1
            cost.borrowed += summary.measured_with != version
            cost.pages += summary.pages
            cost.duration += summary.duration
            cost.memory = max(cost.memory, summary.memory)
            cost.points += summary.score or 0
        for (before, old), (version, new) in pairwise(row.releases.items()):
            if old.pages == new.pages:
                pair = Cost(old.time_a_page, old.memory), Cost(new.time_a_page, new.memory)
                by_version[version].pairs[before][row.host] = pair
    return list(by_version.values())
