"""Chooses the chart's points: one status for each host and date.

Several runs may have checked one date, with samples of different sizes and with different releases. The choice depends
only on what they stored, never on the order in which they ran.

Each pair of a date's sample and a result on it is a candidate, and `_CandidateRank` says which wins. Ranks are
tuples: the higher is the better, and a later part only settles a tie in the earlier ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from packaging.version import Version

from harness.records.observations import HostRecord, Result, Run, Sampling, StoredRelease
from harness.trends.status import HostStatus, status_of

_BELOW_EVERY_RELEASE = -1  # as a position in `Timeline.order`


class Timeline:
    """The dates that were checked, the newest release of each, and the order of all releases."""

    def __init__(self, runs: Iterable[Run], releases: Mapping[str, StoredRelease]) -> None:
        self.releases = releases
        # Each release's position among all of them, from 0 for the lowest version.
        self.order = {version: position for position, version in enumerate(sorted(releases, key=Version))}
        versions_of_day: defaultdict[date, list[str]] = defaultdict(list)
        for run in runs:
            if run.version in releases:
                versions_of_day[run.day].append(run.version)
        self.newest_of_day = {day: self._preferred(versions_of_day[day], day) for day in sorted(versions_of_day)}
        self.days = list(self.newest_of_day)

    def existed(self, version: str, day: date) -> bool:
        """Tell whether a release had been uploaded by a date."""
        return self.releases[version].release.uploaded <= day

    def preference(self, version: str, day: date) -> tuple[bool, int]:
        """Rank a release for a date: those that existed on that date go first, and then the higher ones."""
        return self.existed(version, day), self.order[version]

    def _preferred(self, versions: Iterable[str], day: date) -> str:
        return max(versions, key=lambda version: self.preference(version, day))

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
    # The position in `timeline.order` of the highest release so far on a date when this host was sampled.
    highest_checked = _BELOW_EVERY_RELEASE
    earlier_by_crawl: defaultdict[str, list[Sampling]] = defaultdict(list)
    for day, newest in timeline.newest_of_day.items():
        if samplings := of_day.get(day):
            covering = _earlier_covering(samplings, earlier_by_crawl)
            points.append(best_status(day, [*samplings, *covering], results, timeline))
            for sampling in samplings:
                earlier_by_crawl[sampling.crawl].append(sampling)
            highest_checked = max(highest_checked, timeline.order[newest])
        elif day in record.wanted:
            points.append(HostStatus(day, "not-checked"))
        elif record.host not in timeline.releases[newest].hosts and timeline.order[newest] > highest_checked:
            # The release must be higher than those checked before: an older one may lack a host that came later.
            was_supported = timeline.supported_before(record.host, newest)
            points.append(HostStatus(day, "dropped" if was_supported else "unsupported"))
    return points


def _earlier_covering(samplings: Sequence[Sampling], earlier_by_crawl: Mapping[str, list[Sampling]]) -> list[Sampling]:
    """Find the samplings of earlier dates that cover one of a date's samplings (see `Sampling.covers`).

    They compete for the date too, so that a small sample does not displace a larger one of the same pages.
    """
    covering = []
    for new in samplings:
        # A full sample from a source without crawls, such as a folder, already has all that the source offers.
        if new.crawl or new.is_partial:
            covering += [old for old in earlier_by_crawl.get(new.crawl, ()) if old.covers(new)]
    return covering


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
    return max(candidates, key=lambda status: _rank(status, samplings, timeline))


class SizeRank(NamedTuple):
    """How a sample's size compares with that of its rivals of one date."""

    is_freshly_collected: bool  # `tardir collect` fetched it from the live site, and no rival has newer pages
    pages: int
    is_complete: bool  # the run was not stopped, and the archive withheld no pages
    is_full: bool  # a full run would have found no more pages


class _ResultRank(NamedTuple):
    """How a result compares with others of the same release on the same pages."""

    is_of_this_sample: bool  # and not of another sample with the same pages
    is_of_this_day: bool
    day: date
    soundness: tuple[object, ...]


class _CandidateRank(NamedTuple):
    """How good a candidate for a date's point is. With no result, `release` and `result` are empty, so lowest."""

    is_an_answer: bool  # it is neither "not-checked", nor "barred" (the site blocks the archive's crawler)
    size: SizeRank
    release: tuple[bool, int] | tuple[()]  # see `Timeline.preference`
    freshness: tuple[object, ...]
    result: _ResultRank | tuple[()]


def _rank(status: HostStatus, rivals: Sequence[Sampling], timeline: Timeline) -> _CandidateRank:
    sampling, result = status.sampling, status.result
    assert sampling
    is_an_answer = status.condition not in ("not-checked", "barred")
    pages = sampling.tally.pages if status.condition == "not-checked" else status.size
    size = size_rank(sampling, rivals, pages)
    if not result:
        return _CandidateRank(is_an_answer, size, release=(), freshness=freshness(sampling), result=())
    result_rank = _ResultRank(
        is_of_this_sample=result.trial.sample == sampling.sample,  # Both are ids in the store.
        is_of_this_day=result.day == status.day,
        day=result.day,
        soundness=soundness(result),
    )
    return _CandidateRank(
        is_an_answer, size, timeline.preference(result.version, status.day), freshness(sampling), result_rank
    )


def size_rank(sampling: Sampling, rivals: Sequence[Sampling], pages: int) -> SizeRank:
    """Rank a sample among its rivals of one date: the more pages and the more complete, the higher.

    Pages that `tardir collect` fetched from the live site outrank all others, if no rival has newer ones.
    """
    has_newest_pages = all((rival.tally.newest or "") <= (sampling.tally.newest or "") for rival in rivals)
    is_freshly_collected = sampling.source == "collected" and has_newest_pages
    return SizeRank(is_freshly_collected, pages, sampling.is_complete, is_full=not sampling.is_partial)


def freshness(sampling: Sampling) -> tuple[object, ...]:
    """Rank samples of equal size: by their date, their newest capture, their recogniser and their newest saved file."""
    # The order of these means nothing. They are compared so that a tie is not left to the order of runs.
    tie_break = (
        sampling.sample,
        sampling.source,
        sampling.crawl,
        sampling.is_complete,
        sampling.cut,
        sampling.is_barred,
        sampling.name,
    )
    return sampling.day, sampling.tally.newest or "", sampling.recogniser, sampling.saved_at, tie_break


def soundness(result: Result) -> tuple[object, ...]:
    """Rank results of one release: the fewer pages are unjudged or end in an error, the higher.

    So a parse that ran into the time limit gives way to a second attempt that did not. The trial's ids settle a tie.
    """
    return -result.score.unchecked, -result.score.error, result.trial
