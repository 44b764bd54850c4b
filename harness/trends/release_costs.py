"""What each release costs, and which made parsing slower or larger, from the newest pages that each has parsed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from harness.judge.costs import Cost, Ratio, growth
from harness.records.observations import SampleScore
from harness.trends.rows import Row


@dataclass
class ReleaseCost:
    """One release's costs and scores, summed over hosts."""

    version: str
    hosts: int = 0
    on_latest_pages: int = 0  # of those hosts; on the others it has parsed only other pages
    measured_with: Counter[str] = field(default_factory=Counter)  # hosts, by the release whose parses they rest on
    pages: int = 0
    duration: float = 0
    peaks: list[int] = field(default_factory=list)  # for each host, the most memory that one page took
    scores: list[float] = field(default_factory=list)  # those that today's rules made
    # For each release before it that parsed the same pages: each host's cost there and here.
    pairs: defaultdict[str, dict[str, tuple[Cost, Cost]]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, summary: SampleScore) -> None:
        """Count one host's result."""
        self.hosts += 1
        self.measured_with[summary.measured_with] += 1
        self.pages += summary.pages
        self.duration += summary.duration
        self.peaks.append(summary.memory)
        self.scores += [summary.score or 0] * summary.is_comparable

    @property
    def memory(self) -> float:
        """The median host's peak memory."""
        return median(self.peaks)

    @property
    def borrowed(self) -> dict[str, int]:
        """How many hosts were measured under each other release that has the same code for them, most first."""
        return {version: hosts for version, hosts in self.measured_with.most_common() if version != self.version}

    @property
    def previous(self) -> str | None:
        """The release before it on most hosts."""
        return max(self.pairs, key=lambda version: len(self.pairs[version]), default=None)

    @property
    def times_previous(self) -> float | None:
        """Its CPU time as a multiple of the previous release's on the same pages, for the median host."""
        pairs = self.pairs[self.previous].values() if self.previous else ()
        ratios = [new.time / old.time for old, new in pairs if old.time]
        return median(ratios) if ratios else None

    def growth(self) -> list[Ratio]:
        """Say what grew beyond noise since the previous release."""
        return growth(list(self.pairs[self.previous].values())) if self.previous else []

    def grown_hosts(self) -> dict[str, list[Ratio]]:
        """Name the hosts whose time or memory grew, where that of the release as a whole did not."""
        general = {found.resource for found in self.growth()}
        grown = {host: growth([pair]) for pairs in self.pairs.values() for host, pair in pairs.items()}
        own = {host: [each for each in found if each.resource not in general] for host, found in grown.items()}
        return {host: found for host, found in own.items() if found}


def release_costs(rows: Iterable[Row]) -> list[ReleaseCost]:
    """Add up each release's costs over the hosts that it was run on."""
    by_version: dict[str, ReleaseCost] = {}
    for row in rows:
        for version, summary in (row.releases | row.other_releases).items():
            cost = by_version.get(version) or by_version.setdefault(version, ReleaseCost(version))
            cost.add(summary)
            cost.on_latest_pages += version in row.releases
        for (before, old), (version, new) in pairwise(row.releases.items()):
            if old.pages == new.pages:
                pair = Cost(old.time_a_page, old.memory), Cost(new.time_a_page, new.memory)
                by_version[version].pairs[before][row.host] = pair
    return list(by_version.values())
