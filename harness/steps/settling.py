"""The settle step: fetch, parse and judge more pages of the hosts that may have changed, until that is decided.

`trends/growth.py` says which stored samples should grow, or be fetched again after they were pruned. This step goes in
rounds. In each, it fetches the first such sample of every host that still wants one, and then asks again.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from datetime import date

from harness.archive.selection import select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.errors import ArchiveDownError, ArchiveError
from harness.phrases import count
from harness.records.content import MAX_PAGES, Cut
from harness.records.observations import Sampling, Trial
from harness.releases import environments
from harness.report import terminal
from harness.steps.ending import Ending
from harness.steps.host_fetch import Fetcher, HostFetch
from harness.steps.judging import judge_stored, judge_trials, unjudged
from harness.steps.parsing import parse_samples
from harness.steps.retrieval import SHARE_OF_BUDGET
from harness.steps.workspace import ContentOptions, HostSample, Workspace
from harness.store.scores import Waiting
from harness.trends.growth import Wanted
from harness.trends.history import HostHistory

log = logging.getLogger(__name__)
# The channel of notices for the samples that their source no longer had, so that no run is planned for them.
GONE = "sample gone"
# The channel for the changes that a check made sure by growing an earlier date's sample. They are news of that check,
# though the dates of the samples alone would say that they were sure sooner.
MADE_SURE = "made sure"


def pages_wanted(content: ContentOptions, history: HostHistory, first_day: date, last_day: date) -> list[Wanted]:
    """List what the checks between two dates leave to fetch for a host, of the samples that this source can give."""
    return [
        wanted
        for wanted in history.series.pages_wanted(first_day, last_day, may_grow=content.pages is None)
        if wanted.sampling.source in (content.source.kind, "collected") and wanted.sampling.day <= last_day
    ]


def may_want_pages(work: Workspace, sample: HostSample) -> bool:
    """Tell whether parsing a new sample could call for more pages: of its own, or of earlier ones."""
    points = work.history(sample.host).points
    earlier = [point for point in points if point.sampling and point.day < sample.sampling.day]
    if work.content.pages is None:
        return bool(earlier)
    # With `--pages` no sample grows, but one that was pruned before today's rules saw it may be fetched again.
    return any(not point.is_comparable for point in earlier)


def settle(
    work: Workspace, hosts: Sequence[str], first_day: date, last_day: date, parsed: Collection[Trial], ending: Ending
) -> set[Trial]:
    """Settle what the checks between two dates suggest, unless the run is ending early. Give the trials that it parsed.

    `parsed` is what the command has parsed before. `ending` holds back whatever stops this step.
    """
    newly_parsed: set[Trial] = set()
    rounds = _Rounds(work, hosts, first_day, last_day)
    ending.step_if_well(judge_stored, work, hosts, parsed)
    with ending.holding_back():
        while not ending.is_early:
            wanted = rounds.next_samples()
            if not wanted:
                break
            work.budget.check()
            terminal.note(f"Fetching more pages of {count(len(wanted), 'host')} that may have changed")
            fetched: list[HostSample] = []
            ending.step(_fetch, work, wanted, fetched)
            newly_parsed |= _parse(work, wanted, fetched, ending)
            ending.step(judge_trials, work, _to_judge(work, fetched), {*parsed, *newly_parsed})
    return newly_parsed


class _Rounds:
    """Chooses the samples of one round after another."""

    def __init__(self, work: Workspace, hosts: Sequence[str], first_day: date, last_day: date) -> None:
        self._work = work
        self._open_hosts = hosts
        self._first_day = first_day
        self._last_day = last_day
        # The host, date and size of what was asked for. Nothing is asked twice: the archive may no longer have it.
        self._tried: set[tuple[str, date, int]] = set()
        # For each host of which an earlier date's sample is growing: the dates of its sure changes before that.
        self._sure_before: dict[str, set[date]] = {}

    def next_samples(self) -> dict[str, Wanted]:
        """Give the next sample to fetch for each host that is not settled, and note what the last round made sure."""
        chosen = {}
        for history in self._work.histories(self._open_hosts):
            host = history.host
            self._note_newly_sure(history)
            for wanted in pages_wanted(self._work.content, history, self._first_day, self._last_day):
                request = host, wanted.sampling.day, wanted.pages
                if request not in self._tried:
                    self._tried.add(request)
                    chosen[host] = wanted
                    if self._grows_earlier_date(wanted):
                        self._sure_before[host] = _days_of_sure_changes(history)
                    break
        self._open_hosts = list(chosen)
        return chosen

    def _grows_earlier_date(self, wanted: Wanted) -> bool:
        """Tell whether the check of a single date is about to add pages to the sample of an earlier one."""
        is_one_check = self._first_day == self._last_day
        return is_one_check and wanted.sampling.day < self._last_day and wanted.pages > wanted.sampling.tally.pages

    def _note_newly_sure(self, history: HostHistory) -> None:
        if history.host in self._sure_before:
            days = _days_of_sure_changes(history) - self._sure_before.pop(history.host)
            self._work.store.add_notices(MADE_SURE, [[history.host, str(day), str(self._last_day)] for day in days])


def _days_of_sure_changes(history: HostHistory) -> set[date]:
    return {change.day for trend in history.series.trends for change in trend.told}


def as_grown(work: Workspace, samples: Sequence[HostSample]) -> list[HostSample]:
    """Give each of a run's samples at the size that it has reached."""
    if work.content.pages:
        return list(samples)
    grown = []
    for sample in samples:
        longer = [each for each in work.store.history.samplings(sample.host) if _has_grown_from(each, sample.sampling)]
        longest = max(longer, key=lambda sampling: sampling.tally.pages, default=None)
        grown.append(work.load(longest) if longest else sample)
    return grown


def _has_grown_from(sampling: Sampling, start: Sampling) -> bool:
    """Tell whether a sample goes on from one of the same date and source, which had stopped at enough recipes."""
    is_same_check = sampling.day == start.day and sampling.source == start.source
    could_grow = start.is_complete and start.cut == Cut.ENOUGH
    has_more_pages = sampling.name != start.name and sampling.name.startswith(start.name)
    return is_same_check and could_grow and has_more_pages


def _fetch(work: Workspace, wanted: Mapping[str, Wanted], fetched: list[HostSample]) -> None:
    """Fetch the samples of one date after another. Add each to the store and to `fetched`, even if this is stopped."""
    budget = work.budget.part(SHARE_OF_BUDGET)
    for day in sorted({each.sampling.day for each in wanted.values()}, reverse=True):
        on_day = work.with_content(day=day)
        hosts = [host for host, each in wanted.items() if each.sampling.day == day]
        fetches: list[HostFetch] = []
        with closing(on_day.open_source(hosts, budget)) as source, closing(Fetcher(work, budget)) as fetcher:
            try:
                for host in hosts:
                    budget.check()
                    if fetch := _continuation(on_day, source, host, wanted[host]):
                        fetches.append(fetch)
                        fetcher.add(fetch)
                fetcher.finish()
            finally:
                for fetch in fetches:
                    found = fetch.result(day)
                    if found and len(found.sample.pages) >= wanted[found.host].sampling.tally.pages:
                        work.ledger.add_sampling(found.sample, found.sampling)
                        fetched.append(found)
        for fetch in fetches:
            for error in fetch.withheld:
                if isinstance(error, ArchiveDownError):
                    raise error


def _continuation(work: Workspace, source: Source, host: str, wanted: Wanted) -> HostFetch | None:
    """Prepare to go on with a stored sample of the content date. Give None if the source no longer has its pages."""
    sampling = wanted.sampling
    # One that is only fetched again keeps its size, unless it had stopped by itself.
    is_same_size = wanted.pages == sampling.tally.pages
    size = wanted.pages if is_same_size and sampling.cut != Cut.ENOUGH else None
    try:
        collected = collected_pages(work.folder.path, host)
        selection = select(host, source, collected, work.content.window, size or MAX_PAGES, work.cache, sampling.crawl)
    except ArchiveDownError:
        raise
    except ArchiveError as error:
        log.warning("%s: cannot list its pages of %s again: %s", host, sampling.day, error)
        return None
    if not selection.continues(work.store.sample(sampling.sample)):
        work.store.add_notices(GONE, [[str(sampling.sample)]])
        return None
    return HostFetch(work.cache, selection, size, at_least=wanted.pages)


def _parse(work: Workspace, wanted: Mapping[str, Wanted], fetched: Sequence[HostSample], ending: Ending) -> set[Trial]:
    """Parse each sample with the release that its date rests on. Any other would rewrite that date."""
    if ending.is_interrupted:
        return set()
    releases = work.store.releases()
    by_version: defaultdict[str, list[HostSample]] = defaultdict(list)
    for sample in fetched:
        by_version[wanted[sample.host].version].append(sample)
    parsed: set[Trial] = set()
    with ending.holding_back():
        for version, samples in by_version.items():
            try:
                environment = environments.prepare(releases[version].release)
            except (environments.BrokenReleaseError, environments.CannotInstallError) as error:
                log.warning("recipe-scrapers %s cannot parse the pages of its earlier checks: %s", version, error)
                continue
            # An ending of its own, since a fetch that was stopped must not stop the parsing of what it brought.
            parsing = Ending()
            parsed |= parse_samples(work, [environment], samples, parsing)
            parsing.raise_any()
    return parsed


def _to_judge(work: Workspace, fetched: Collection[HostSample]) -> list[Waiting]:
    """List the trials of the `fetched` samples that lack a final score, or that were judged without their pages."""
    hosts = {found.host for found in fetched}
    samples = {found.sampling.sample for found in fetched}
    return [each for each in unjudged(work, hosts, unchecked_in=hosts) if each.trial.sample in samples]
