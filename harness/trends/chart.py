"""The chart's points, chosen from all that checks observed. The order in which they did plays no part."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from packaging.version import Version

from harness.records.observations import HostRecord, Result, Run, Sampling, StoredRelease
from harness.trends.status import HostStatus, status_of


class Timeline:
    """The dates that were checked, and the releases."""

    def __init__(self, runs: Iterable[Run], releases: Mapping[str, StoredRelease]) -> None:
        self.releases = releases
        self.order = {version: n for n, version in enumerate(sorted(releases, key=Version))}
        known = (run for run in runs if run.version in releases)
        ranked = sorted(known, key=lambda run: (run.day, self.preference(run.version, run.day)))
        self.newest_of_day = {run.day: run.version for run in ranked}
        self.days = list(self.newest_of_day)

    def preference(self, version: str, day: date) -> tuple[bool, int]:
        """Give a key that is greatest for the highest release that existed on a date, or else for the highest."""
        return self.releases[version].release.uploaded <= day, self.order[version]


def chart_points(record: HostRecord, timeline: Timeline) -> list[HostStatus]:
    """Give a host's status on each date that says something of it, oldest first. Each holds until the next."""
    of_day: defaultdict[date, list[Sampling]] = defaultdict(list)
    for sampling in record.samplings:
        of_day[sampling.day].append(sampling)
    results: defaultdict[str, list[Result]] = defaultdict(list)
    for result in record.results:
        if result.version in timeline.order:
            results[result.name].append(result)
    points, supported_by = [], -1
    earlier: defaultdict[str, list[Sampling]] = defaultdict(list)  # by crawl
    for day, newest in timeline.newest_of_day.items():
        if own := of_day.get(day):
            wholes = [
                old for new in own if new.crawl or new.is_partial for old in earlier[new.crawl] if old.covers(new)
            ]
            points.append(best_status(day, [*own, *wholes], results, timeline))
            for sampling in own:
                earlier[sampling.crawl].append(sampling)
            supported_by = max(supported_by, timeline.order[newest])
        elif day in record.wanted:
            points.append(HostStatus(day, "not-checked"))
        elif record.host not in timeline.releases[newest].hosts and timeline.order[newest] > supported_by:
            # A run with an older release than before drops no host.
            lower = (found for v, found in timeline.releases.items() if timeline.order[v] < timeline.order[newest])
            points.append(HostStatus(day, "dropped" if any(record.host in r.hosts for r in lower) else "unsupported"))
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
        usable = [r for r in found if r.day in (day, sampling.day) or timeline.preference(r.version, day)[0]]
        candidates += [status_of(day, sampling, result) for result in usable] or [status_of(day, sampling, None)]
    if len(candidates) == 1:
        return candidates[0]

    def rank(status: HostStatus) -> tuple[object, ...]:
        sampling, result = status.sampling, status.result
        assert sampling
        return (
            status.condition not in ("not-checked", "barred"),
            fullness(sampling, samplings, sampling.tally.pages if status.condition == "not-checked" else status.size),
            timeline.preference(result.version, day) if result else (),
            freshness(sampling),
            (result.trial.sample == sampling.sample, result.day == day, result.day, soundness(result))
            if result
            else (),
        )

    return max(candidates, key=rank)


def fullness(sampling: Sampling, rivals: Sequence[Sampling], pages: int) -> tuple[bool, int, bool, bool]:
    """Give a key that is greatest for the fullest sample. Collected pages go first where they are the freshest."""
    is_freshest = all((rival.tally.newest or "") <= (sampling.tally.newest or "") for rival in rivals)
    return sampling.source == "collected" and is_freshest, pages, sampling.is_complete, not sampling.is_partial


def freshness(sampling: Sampling) -> tuple[object, ...]:
    """Give a key that settles a tie between samples in favour of the fresher, and never by the order of runs."""
    return sampling.day, sampling.tally.newest or "", sampling.recogniser, sampling.saved_at, sampling[:-1]


def soundness(result: Result) -> tuple[object, ...]:
    """Give a key that settles a tie between results of one release: a stop that was tried again gives way."""
    return -result.score.unchecked, -result.score.error, result.trial
