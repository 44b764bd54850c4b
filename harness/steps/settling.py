"""The settle step: fetch, parse and judge more pages of the hosts that may have changed, until that is decided."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date

from harness.archive.candidates import Window
from harness.archive.selection import select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.errors import ArchiveDownError, ArchiveError
from harness.phrases import count
from harness.records.content import MAX_PAGES, Cut
from harness.records.observations import Sampling
from harness.releases import environments
from harness.report import terminal
from harness.steps.ending import Ending
from harness.steps.host_fetch import Fetcher, HostFetch
from harness.steps.judging import judge_stored, judge_trials, unjudged
from harness.steps.parsing import parse_samples
from harness.steps.retrieval import SHARE_OF_BUDGET
from harness.steps.workspace import HostSample, Workspace
from harness.store.scores import Waiting
from harness.trends.growth import Wanted
from harness.trends.history import HostHistory

log = logging.getLogger(__name__)
# The store notes under this name the samples that their source no longer had, so that no run is planned for them.
GONE = "sample gone"
# And under this the changes that a check made sure by growing an earlier sample. By their dates they were sure sooner.
MADE_SURE = "made sure"


def pages_wanted(work: Workspace, history: HostHistory, first_day: date, last_day: date) -> list[Wanted]:
    """List what the checks between two dates leave to fetch for a host, of the samples that this source can give."""
    return [
        wanted
        for wanted in history.series.pages_wanted(first_day, last_day, may_grow=work.pages is None)
        if wanted.sampling.source in (work.source.kind, "collected") and wanted.sampling.day <= last_day
    ]


def may_want_pages(work: Workspace, sample: HostSample) -> bool:
    """Tell whether parsing a new sample could call for more pages: of its own, or of earlier ones."""
    earlier = [
        point for point in work.history(sample.host).points if point.sampling and point.day < sample.sampling.day
    ]
    return any(work.pages is None or not point.is_comparable for point in earlier)


def settle(work: Workspace, hosts: Sequence[str], first_day: date, last_day: date) -> None:
    """Settle what the checks between two dates suggest. In each round, one sample of each open host is fetched."""
    judge_stored(work, hosts)
    sure_before: dict[str, set[date]] = {}  # for the hosts of which an earlier sample is growing
    tried: set[tuple[str, date, int]] = set()  # The archive may no longer have what is wanted.
    while True:
        wanted = {}
        for history in work.histories(hosts):
            found = pages_wanted(work, history, first_day, last_day)
            sure = {change.day for trend in history.series.trends for change in trend.told}
            if newly_sure := sure - sure_before.pop(history.host, sure):
                work.store.add_notices(MADE_SURE, [[history.host, str(day), str(last_day)] for day in newly_sure])
            if first := next(
                (each for each in found if (history.host, each.sampling.day, each.pages) not in tried), None
            ):
                wanted[history.host] = first
                tried.add((history.host, first.sampling.day, first.pages))
                if first_day == last_day and first.sampling.day < last_day and first.pages > first.sampling.tally.pages:
                    sure_before[history.host] = sure
        if not (hosts := list(wanted)):
            return
        work.budget.check()
        terminal.note(f"Fetching more pages of {count(len(hosts), 'host')} that may have changed")
        fetched, ending = list[HostSample](), Ending()
        ending.step(_fetch, work, wanted, fetched)
        ending.step(_parse, work, wanted, fetched)
        ending.step(judge_trials, work, _to_judge(work, fetched))
        ending.raise_any()


def as_grown(work: Workspace, samples: Sequence[HostSample]) -> list[HostSample]:
    """Give each of a run's samples at the size that it has reached."""
    if work.pages:
        return list(samples)
    grown = []
    for sample in samples:
        own, stored = sample.sampling, work.store.record_of(sample.host).samplings
        longer = [s for s in stored if (s.day, s.source) == (own.day, own.source) and _extends(s, own)]
        grown.append(work.load(max(longer, key=lambda sampling: sampling.tally.pages)) if longer else sample)
    return grown


def _extends(sampling: Sampling, start: Sampling) -> bool:
    return (
        start.is_complete
        and start.cut == Cut.ENOUGH
        and sampling.name != start.name
        and sampling.name.startswith(start.name)
    )


def _fetch(work: Workspace, wanted: Mapping[str, Wanted], fetched: list[HostSample]) -> None:
    """Fetch the samples of one date after another, and add each to the store and to `fetched`."""
    budget = work.budget.part(SHARE_OF_BUDGET)
    for day in sorted({each.sampling.day for each in wanted.values()}, reverse=True):
        hosts = [host for host, each in wanted.items() if each.sampling.day == day]
        fetches: list[HostFetch] = []
        with (
            closing(work.source.open(work.data_dir, day, hosts, work.shard.of, budget)) as source,
            closing(Fetcher(work, budget)) as fetcher,
        ):
            try:
                for host in hosts:
                    budget.check()
                    if fetch := _continuation(work, source, host, wanted[host]):
                        fetches.append(fetch)
                        fetcher.add(fetch)
                fetcher.finish()
            finally:
                for found in filter(None, (fetch.result(day) for fetch in fetches)):
                    if len(found.sample.pages) >= wanted[found.host].sampling.tally.pages:
                        work.ledger.add_sampling(found.sample, found.sampling)
                        fetched.append(found)
        for error in (error for fetch in fetches for error in fetch.withheld):
            if isinstance(error, ArchiveDownError):
                raise error


def _continuation(work: Workspace, source: Source, host: str, wanted: Wanted) -> HostFetch | None:
    """Prepare to go on with a stored sample. Give None if the source no longer has the same pages for its date."""
    sampling = wanted.sampling
    # One that is only fetched again keeps its size, unless it had stopped by itself.
    is_same_size = wanted.pages == sampling.tally.pages
    size = wanted.pages if is_same_size and sampling.cut != Cut.ENOUGH else None
    window = Window.ending(sampling.day, work.look_back)
    try:
        selection = select(
            host, source, collected_pages(work.data_dir, host), window, size or MAX_PAGES, work.cache, sampling.crawl
        )
    except ArchiveDownError:
        raise
    except ArchiveError as error:
        log.warning("%s: cannot list its pages of %s again: %s", host, sampling.day, error)
        return None
    if not selection.continues(work.store.sample(sampling.sample)):
        work.store.add_notices(GONE, [[str(sampling.sample)]])
        return None
    return HostFetch(replace(work, pages=size), selection, wanted.pages)


def _parse(work: Workspace, wanted: Mapping[str, Wanted], fetched: Sequence[HostSample]) -> None:
    """Parse each sample with the release that its date rests on. Any other would rewrite that date."""
    releases, by_version = work.store.releases(), defaultdict[str, list[HostSample]](list)
    for sample in fetched:
        by_version[wanted[sample.host].version].append(sample)
    for version, samples in by_version.items():
        try:
            parse_samples(work, [environments.prepare(releases[version].release)], samples)
        except (environments.BrokenReleaseError, environments.CannotInstallError) as error:
            log.warning("recipe-scrapers %s cannot parse the pages of its earlier checks: %s", version, error)


def _to_judge(work: Workspace, fetched: Collection[HostSample]) -> list[Waiting]:
    hosts, samples = {found.host for found in fetched}, {found.sampling.sample for found in fetched}
    return [each for each in unjudged(work, hosts, hosts) if each.trial.sample in samples]
