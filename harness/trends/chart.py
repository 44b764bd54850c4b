"""Chooses the chart's points: one status for each host and date.

Several runs may have checked one date, with samples of different sizes and with different releases. The choice depends
only on what they stored, never on the order in which they ran.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from packaging.version import Version

from harness.records.observations import HostRecord, Result, Run, Sampling, StoredRelease
from harness.trends.status import HostStatus, status_of


class Timeline:
    """The dates that were checked, the newest release of each, and the order of all releases."""

    def __init__(self, runs: Iterable[Run], releases: Mapping[str, StoredRelease]) -> None:
        self.releases = releases
        self.order = {version: n for n, version in enumerate(sorted(releases, key=Version))}
        known = (run for run in runs if run.version in releases)
        ranked = sorted(known, key=lambda run: (run.day, self.preference(run.version, run.day)))
        self.newest_of_day = {run.day: run.version for run in ranked}
        self.days = list(self.newest_of_day)

    def existed(self, version: str, day: date) -> bool:
        """Tell whether a release had been uploaded by a date."""
        return self.releases[version].release.uploaded <= day

    def preference(self, version: str, day: date) -> tuple[bool, int]:
        """Rank a release for a date: those that existed on that date go first, and then the higher ones."""
        return self.existed(version, day), self.order[version]

    def supported_before(self, host: str, version: str) -> bool:
        """Tell whether any release below this one supports a host."""
        lower = (other for other in self.releases if self.order[other] < self.order[version])
        return any(host in self.releases[other].hosts for other in lower)


def chart_points(record: HostRecord, timeline: Timeline) -> list[HostStatus]:
    """Give a host's status on each date that says something of it, oldest first. Each holds until the next."""
    of_day: defaultdict[date, list[Sampling]] = defaultdict(list)
    for sampling in record.samplings:
        of_day[sampling.day].append(sampling)
    results: defaultdict[str, list[Result]] = defaultdict(list)
    for result in record.results:
        if result.version in timeline.order:
            results[result.name].append(result)
    points = []
    # The place of the highest release of the dates on which this host was sampled. -1 is below every release.
    highest_checked = -1
    earlier: defaultdict[str, list[Sampling]] = defaultdict(list)  # by crawl
    for day, newest in timeline.newest_of_day.items():
        if own := of_day.get(day):
            # A small sample must not displace a larger one of the same pages from an earlier date.
            covering = [
                old for new in own if new.crawl or new.is_partial for old in earlier[new.crawl] if old.covers(new)
            ]
            points.append(best_status(day, [*own, *covering], results, timeline))
            for sampling in own:
                earlier[sampling.crawl].append(sampling)
            highest_checked = max(highest_checked, timeline.order[newest])
        elif day in record.wanted:
            points.append(HostStatus(day, "not-checked"))
        elif record.host not in timeline.releases[newest].hosts and timeline.order[newest] > highest_checked:
            # A run with an older release than before drops no host.
            was_supported = timeline.supported_before(record.host, newest)
            points.append(HostStatus(day, "dropped" if was_supported else "unsupported"))
    return points


def best_status(
    day: date, samplings: Sequence[Sampling], results: Mapping[str, Sequence[Result]], timeline: Timeline
) -> HostStatus:
    """Choose the status that rests on most pages, and among those on the preferred release.

    `results` are by the sample's name, so a release that was run on the same pages for an earlier date counts too. One
    that was run for a later date does not: it would rewrite this point, and hide the change that it brought.
    """
    candidates = []
    for sampling in samplings:
        found = (result for result in results.get(sampling.name, ()) if result.day <= day)
        usable = [
            result for result in found if result.day in (day, sampling.day) or timeline.existed(result.version, day)
        ]
        candidates += [status_of(day, sampling, result) for result in usable]
        if not usable:
            candidates.append(status_of(day, sampling, None))
    if len(candidates) == 1:
        return candidates[0]

    def rank(status: HostStatus) -> tuple[object, ...]:
        sampling, result = status.sampling, status.result
        assert sampling
        says_something = status.condition not in ("not-checked", "barred")
        pages = sampling.tally.pages if status.condition == "not-checked" else status.size
        release_rank: tuple[object, ...] = ()
        result_rank: tuple[object, ...] = ()
        if result:
            release_rank = timeline.preference(result.version, day)
            result_rank = result.trial.sample == sampling.sample, result.day == day, result.day, soundness(result)
        return says_something, size_rank(sampling, samplings, pages), release_rank, freshness(sampling), result_rank

    return max(candidates, key=rank)


def size_rank(sampling: Sampling, rivals: Sequence[Sampling], pages: int) -> tuple[bool, int, bool, bool]:
    """Rank a sample among its rivals of one date: the more pages and the more complete, the higher.

    Pages that `tardir collect` fetched from the live site outrank all others, if no rival has newer ones.
    """
    is_freshest = all((rival.tally.newest or "") <= (sampling.tally.newest or "") for rival in rivals)
    return sampling.source == "collected" and is_freshest, pages, sampling.is_complete, not sampling.is_partial


def freshness(sampling: Sampling) -> tuple[object, ...]:
    """Rank samples of equal size: the newer, the higher. Their other fields settle a tie, never the order of runs."""
    return sampling.day, sampling.tally.newest or "", sampling.recogniser, sampling.saved_at, sampling[:-1]


def soundness(result: Result) -> tuple[object, ...]:
    """Rank results of one release: the fewer pages are unjudged or end in an error, the higher.

    So a parse that ran into the time limit gives way to a second attempt that did not.
    """
    return -result.score.unchecked, -result.score.error, result.trial
