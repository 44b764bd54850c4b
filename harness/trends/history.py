"""Everything that is known of a host, across dates and releases."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

from packaging.version import Version

from harness.store.store import Store, StoredCheck
from harness.trends.status import HostStatus, status_of
from harness.trends.summaries import SampleScore, summaries_of, summary_of

_NOT_RESULTS = ("not-checked", "unsupported")
_LEAST_CHANGE = 5
_Result = tuple[date, str, SampleScore]  # the date that it was run for, and the release


@dataclass(frozen=True)
class HostHistory:
    host: str
    standings: list[HostStatus]  # oldest first; each holds until the next
    cells: dict[date, dict[str, SampleScore]]  # the releases that were run for each date, lowest first
    matrix: dict[int, dict[str, SampleScore]]  # by sample: every release that has parsed it, lowest first
    order: dict[str, int]  # the place of each release, from the lowest

    @cached_property
    def results(self) -> list[HostStatus]:
        return [standing for standing in self.standings if standing.condition not in _NOT_RESULTS]

    @property
    def latest(self) -> HostStatus:
        """The last result, which a run that did not get to this host leaves in force."""
        last = self.standings[-1]
        return self.results[-1] if self.results and last.condition != "unsupported" else last

    @property
    def had_recipes(self) -> bool:
        return any(standing.check and standing.check.tally["recipes"] for standing in self.standings)

    @cached_property
    def changes(self) -> list[tuple[HostStatus, HostStatus]]:
        """Each move, beyond chance, from one result to the next that says anything."""
        telling, highest = [], -1
        for standing in self.results:
            # A run with an older release than before says nothing of the site, or of today's library.
            place = self.order[standing.version] if standing.version else highest
            if standing.condition not in ("no-data", "needs-network") and place >= highest:
                telling.append(standing)
                highest = place
        return [pair for pair in pairwise(telling) if is_change(*pair)]


def beyond_chance(pages_before: int, pages_after: int) -> float:
    """The points by which scores on different pages must differ: all 100 on one page, and 10 on a hundred."""
    return 100 / math.sqrt(max(1, min(pages_before, pages_after)))


def is_change(before: HostStatus, after: HostStatus) -> bool:
    if before.condition != "scored" or after.condition != "scored":
        return before.condition != after.condition
    assert before.check
    assert after.check
    same_pages = before.check.sample == after.check.sample and before.pages == after.pages
    least = _LEAST_CHANGE if same_pages else beyond_chance(before.pages, after.pages)
    return abs((after.score or 0) - (before.score or 0)) >= least


class Histories:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.releases = store.releases()
        self.order = {version: n for n, version in enumerate(sorted(self.releases, key=Version))}
        runs = [(day, self._existed(v, day), self.order[v], v) for day, v in store.runs() if v in self.order]
        self.newest_of_day = {day: version for day, *_, version in sorted(runs)}
        self._versions = dict(store.execute("SELECT id, version FROM environments WHERE version IS NOT NULL"))

    @property
    def days(self) -> list[date]:
        return list(self.newest_of_day)

    def __iter__(self) -> Iterator[HostHistory]:
        return (history for host in self.store.hosts() if (history := self.of(host)).standings)

    def of(self, host: str) -> HostHistory:
        # Another run may be adding dates and releases meanwhile. They are left for the next report.
        checks = {check.day: check for check in self.store.checks(host) if check.day in self.newest_of_day}
        run = {
            day: sorted(((v, e) for v, e in cells.items() if v in self.order), key=lambda cell: self.order[cell[0]])
            for day, cells in self.store.cells(host).items()
            if day in checks and checks[day].tally["recipes"]
        }
        needed = [(checks[day].sample, environment) for day in run for _, environment in run[day]]
        summaries = summaries_of(self.store, host, needed)
        cells = {
            day: {v: found for v, e in run[day] if (found := summaries[checks[day].sample, e]).is_result} for day in run
        }
        standings = list(self._standings(host, checks, cells))
        return HostHistory(host, standings, cells, self._matrix(summaries), self.order)

    def standing(self, host: str, day: date) -> HostStatus | None:
        """What the chart shows for that date."""
        for check in self.store.checks(host, day):
            cells = self.store.cells_of_sample(host, check.sample) if check.tally["recipes"] else []
            results = [
                (when, v, summary_of(self.store, host, check.sample, e)) for when, v, e in cells if v in self.order
            ]
            return self._standing(check, [result for result in results if result[2].is_result])
        return None

    def _existed(self, version: str, day: date) -> bool:
        return self.releases[version].release.uploaded <= day

    def _standing(self, check: StoredCheck, of_its_pages: list[_Result]) -> HostStatus:
        """By the highest release that existed on that date, or else the highest that was run for it.

        A release that was run on the same pages for another date counts, so a run with old releases hides nothing.
        """
        ranked = [
            (existed, self.order[version], day == check.day, day, version, summary)
            for day, version, summary in of_its_pages
            if (existed := self._existed(version, check.day)) or day == check.day
        ]
        return status_of(check, *(max(ranked)[-2:] if ranked else (None, None)))

    def _matrix(self, summaries: dict[tuple[int, int], SampleScore]) -> dict[int, dict[str, SampleScore]]:
        known = [
            (self.order[version], summary.pages, environment, sample, version)
            for (sample, environment), summary in summaries.items()
            if (version := self._versions.get(environment)) in self.order and summary.pages
        ]
        matrix: dict[int, dict[str, SampleScore]] = {}
        for *_, environment, sample, version in sorted(known):
            matrix.setdefault(sample, {})[version] = summaries[sample, environment]
        return matrix

    def _standings(
        self, host: str, checks: dict[date, StoredCheck], cells: dict[date, dict[str, SampleScore]]
    ) -> Iterator[HostStatus]:
        wanted = set(self.store.wanted_days(host))
        by_sample: defaultdict[int, list[_Result]] = defaultdict(list)
        for day, results in cells.items():
            by_sample[checks[day].sample] += ((day, *result) for result in results.items())
        supported_by = -1
        for day, newest in self.newest_of_day.items():
            if day in checks:
                yield self._standing(checks[day], by_sample[checks[day].sample])
                supported_by = max(supported_by, self.order[newest])
            elif day in wanted:
                yield HostStatus(day, "not-checked")
            elif host not in self.releases[newest].hosts and self.order[newest] > supported_by:
                yield HostStatus(day, "unsupported", version=newest)  # A run with an older release drops no host.
