"""What each release costs, and which made parsing slower or larger."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NamedTuple

from packaging.version import Version

from harness.records.observations import SampleScore
from harness.trends.cost_pairs import CostPair
from harness.trends.costs import Ratio, growth
from harness.trends.rows import Row


class TimeRatio(NamedTuple):
    """A release's CPU time as a multiple of another's on the same pages, for the median host."""

    times: float
    hosts: int
    is_machine_known: bool  # if not, the ratio may say more of the machines than of the releases


@dataclass
class ReleaseCost:
    """One release's costs and scores, summed over hosts.

    Each host adds one sample: its latest if the release was run on that, or else the last that the release was run on.
    """

    version: str
    hosts: int = 0
    hosts_on_latest_sample: int = 0  # how many of `hosts` added their latest sample
    measured_with: Counter[str] = field(default_factory=Counter)  # hosts, by the release whose parses they rest on
    pages: int = 0
    duration: float = 0
    peaks: list[int] = field(default_factory=list)  # for each host, the most memory that one page took
    scores: list[float] = field(default_factory=list)  # those that today's rules made
    pairs: dict[str, CostPair] = field(default_factory=dict)  # by host

    def add(self, summary: SampleScore) -> None:
        """Count one host's result."""
        self.hosts += 1
        self.measured_with[summary.measured_with] += 1
        self.pages += summary.pages
        self.duration += summary.duration
        self.peaks.append(summary.memory)
        if summary.is_comparable:
            self.scores.append(summary.score or 0)

    @property
    def score(self) -> float | None:
        """The mean of the hosts' scores."""
        return sum(self.scores) / len(self.scores) if self.scores else None

    @property
    def time_per_page(self) -> float:
        """The mean CPU seconds of a page."""
        return self.duration / self.pages

    @property
    def memory(self) -> float:
        """The median host's peak memory."""
        return median(self.peaks)

    @property
    def borrowed(self) -> dict[str, int]:
        """The other releases whose measurements it uses, with the number of hosts for each, most first.

        Releases with the same code for a host share one parse of each page.
        """
        return {version: hosts for version, hosts in self.measured_with.most_common() if version != self.version}

    @cached_property
    def previous(self) -> str | None:
        """The nearest earlier release that has parsed the same pages.

        Each host has its own such release. The one that most hosts have is taken, and in a tie the highest.
        """
        hosts = Counter(pair.earlier for pair in self.pairs.values())
        return max(hosts, key=lambda version: (hosts[version], Version(version)), default=None)

    @cached_property
    def _with_previous(self) -> list[CostPair]:
        return [pair for pair in self.pairs.values() if pair.earlier == self.previous]

    @cached_property
    def time_ratio(self) -> TimeRatio | None:
        """CPU time over the previous release's, on the hosts where the machines' speeds are known, or else on all."""
        timed = [pair for pair in self._with_previous if pair.old.time]
        adjusted = [pair.machine_adjusted_costs for pair in timed if pair.machine is not None]
        costs = adjusted or [(pair.old, pair.new) for pair in timed]
        if not costs:
            return None
        return TimeRatio(median(new.time / old.time for old, new in costs), len(costs), is_machine_known=bool(adjusted))

    def grown_costs(self) -> list[Ratio]:
        """Say what grew since the previous release, beyond what noise or the machine can explain."""
        return growth([pair.machine_adjusted_costs for pair in self._with_previous])

    def grown_hosts(self) -> dict[str, list[Ratio]]:
        """Name the hosts whose time or memory grew, where that of the release as a whole did not."""
        grown_overall = {ratio.resource for ratio in self.grown_costs()}
        ratios_by_host = {}
        for host, pair in self.pairs.items():
            ratios = [ratio for ratio in growth([pair.machine_adjusted_costs]) if ratio.resource not in grown_overall]
            if ratios:
                ratios_by_host[host] = ratios
        return ratios_by_host


def release_costs(rows: Iterable[Row]) -> list[ReleaseCost]:
    """Add up each release's costs over the hosts that it was run on."""
    by_version: dict[str, ReleaseCost] = {}
    for row in rows:
        for version, summary in (row.releases | row.other_releases).items():
            if version not in by_version:
                by_version[version] = ReleaseCost(version)
            cost = by_version[version]
            cost.add(summary)
            if version in row.releases:
                cost.hosts_on_latest_sample += 1
        for version, pair in row.cost_pairs.items():
            by_version[version].pairs[row.host] = pair
    return list(by_version.values())
