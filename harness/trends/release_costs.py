"""What each release costs, and which made parsing dearer, from the hosts' latest pages."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from harness.judge.costs import Cost, Growth, growth
from harness.trends.history import HostHistory
from harness.trends.summaries import SampleScore


@dataclass
class ReleaseCost:
    version: str
    hosts: int = 0
    pages: int = 0
    duration: float = 0
    memory: int = 0
    points: float = 0
    # For each release before it that parsed the same pages: each host's cost there and here.
    pairs: defaultdict[str, dict[str, tuple[Cost, Cost]]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def previous(self) -> str | None:
        return max(self.pairs, key=lambda version: len(self.pairs[version]), default=None)

    def growth(self) -> list[Growth]:
        return growth(list(self.pairs[self.previous].values())) if self.previous else []

    def dearer_hosts(self) -> dict[str, list[Growth]]:
        """Hosts that grew in what the release as a whole did not."""
        general = {found.resource for found in self.growth()}
        grown = {host: growth([pair]) for pairs in self.pairs.values() for host, pair in pairs.items()}
        own = {host: [each for each in found if each.resource not in general] for host, found in grown.items()}
        return {host: found for host, found in own.items() if found}


def cost_of(summary: SampleScore) -> Cost:
    return Cost(summary.time_a_page, summary.memory)


class ReleaseCosts:
    def __init__(self) -> None:
        self.by_version: dict[str, ReleaseCost] = {}

    def add(self, history: HostHistory) -> None:
        sample = history.latest.check and history.latest.check.sample
        # Releases that were tried only to place the blame saw only sick hosts, and would look sick themselves.
        days = [standing.day for standing in history.standings if standing.check and standing.check.sample == sample]
        chosen = {version for day in days for version in history.cells.get(day, ())}
        results = {v: summary for v, summary in history.matrix.get(sample or 0, {}).items() if v in chosen}
        for version, summary in results.items():
            cost = self.by_version.setdefault(version, ReleaseCost(version))
            cost.hosts += 1
            cost.pages += summary.pages
            cost.duration += summary.duration
            cost.memory = max(cost.memory, summary.memory)
            cost.points += summary.score or 0
        for (before, old), (version, new) in pairwise(results.items()):
            if old.pages == new.pages:
                self.by_version[version].pairs[before][history.host] = cost_of(old), cost_of(new)
