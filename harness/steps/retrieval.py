"""The fetch step: list each host in the archive, choose its sample, and cache the pages.

It has two parts, and a command can report in between. The first samples the hosts that need no search of an older
crawl, which gives most of the pages. It *postpones* the others. The second searches the older crawls for those, which
can take hours.

Each part goes through the crawls, newest first. As soon as a host's crawl is found, `archive/selection.py` chooses its
pages, and `host_fetch.py` begins to fetch them while the next hosts are listed. Trouble with one host is noted as its
*problem*, and stops no other.
"""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from datetime import date

from harness.archive.candidates import candidates, ends_the_search
from harness.archive.selection import Selection, select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from harness.phrases import some_of
from harness.records.content import MAX_PAGES, Crawl
from harness.records.observations import Run, Trial
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.content_dates import continued_day
from harness.steps.forecast import Forecast
from harness.steps.host_fetch import Fetcher, HostFetch
from harness.steps.parsing import EarlyParser
from harness.steps.workspace import HostSample, Workspace
from harness.store.store import Store

log = logging.getLogger(__name__)
_PROBLEMS_SHOWN = 5
# Fetching is the slow part. It leaves some of a budget, so that what it fetched gets parsed.
SHARE_OF_BUDGET = 0.8


class Retrieval:
    """The sampling of some hosts. However a part ends, `samples` has what was retrieved, and the store has it too."""

    def __init__(
        self, work: Workspace, all_hosts: Collection[str], newest: Environment, budget: Budget, *, parse: bool = False
    ) -> None:
        """`all_hosts` are those of every shard. With `parse`, the newest release parses pages while others come."""
        self._work = work
        self._all_hosts = all_hosts
        self._newest = newest
        self._budget = budget
        self._parses_early = parse
        self._fetches: list[HostFetch] = []
        self._problems: dict[str, ArchiveError] = {}  # by host
        self._forecast: Forecast | None = None  # made once the source is open

        self.hosts = work.content.shard.share(all_hosts)
        self.postponed: list[str] = []  # the hosts that are left for `search_older_crawls`
        self.day = work.content.day  # or that of an earlier check, if this run only goes on with it
        self.samples: list[HostSample] = []
        self.parsed: set[Trial] = set()  # the samples of which some pages were parsed while others came
        self.is_recorded = False  # An archive that cannot be reached leaves no trace in the store.

    def run(self) -> None:
        """Sample all of this shard's hosts. Raise if the archive gave up, or gave no page."""
        self.sample_newest_crawl()
        self.search_older_crawls()

    def sample_newest_crawl(self) -> None:
        """Sample the hosts that the newest crawl has, and those whose older crawls have been listed before."""
        self._sample(self.hosts, may_search_older=False)

    def search_older_crawls(self) -> None:
        """Sample the hosts that the first part has postponed."""
        hosts = self.postponed
        self.postponed = []
        if hosts:
            self._sample(hosts, may_search_older=True)

    def show_summary(self) -> None:
        """Say which hosts were not sampled in full and why, what the archive was asked, and what a full run takes."""
        if self.day != self._work.content.day:
            terminal.note(f"Nothing is new since {self.day}, so this run goes on with the check of that date.")
        sampled = {sample.host for sample in self.samples}
        for host, problem in list(self._problems.items())[:_PROBLEMS_SHOWN]:
            outcome = "some pages are lacking" if host in sampled else "not checked"
            log.warning("%s: %s: %s", host, outcome, problem)
        if unchecked := [host for host in self.hosts if host not in sampled]:
            terminal.say(f"Not checked for {self.day}: {some_of(unchecked)}")
        if collected := [sample.host for sample in self.samples if sample.sampling.source == "collected"]:
            terminal.say(f"Collected pages were fresher than the source's for: {some_of(collected)}")
        if self._forecast:
            self._forecast.show_result(self._fetches, self._newest)

    def _sample(self, hosts: Sequence[str], *, may_search_older: bool) -> None:
        """Do one of the two parts, and store what it has got, even if it is cut short."""
        work = self._work
        with closing(work.open_source(self._all_hosts, self._budget)) as source:
            run = Run(work.content.day, self._newest.origin, newest_crawl(source, work.content.day))
            crawls = [crawl for crawl in source.crawls() if work.content.window.overlaps(crawl)]
            if self._forecast is None:
                self._forecast = Forecast(work, source, crawls)
                self._forecast.show_plan(self.hosts)
            with closing(EarlyParser(work, self._newest)) as parser:
                on_page = parser.offer if self._parses_early else None
                try:
                    with closing(Fetcher(work, self._budget, on_page)) as fetcher:
                        for host in self._hosts_as_found(source, hosts, crawls, may_search_older):
                            self._begin_fetch(host, source, fetcher)
                        fetcher.finish()
                finally:
                    self._store_samples(run)
                    self.parsed |= parser.trials_begun(self.samples)
        self._raise_if_failed()

    def _hosts_as_found(
        self, source: Source, hosts: Sequence[str], crawls: Sequence[Crawl], may_search_older: bool
    ) -> Iterator[str]:
        """List the hosts in one crawl after another, and yield each as soon as it needs no older one."""
        if not crawls:  # They may still have collected pages.
            yield from hosts
        for crawl in crawls:
            if crawl != crawls[0] and not may_search_older:
                # An older crawl is free only where an earlier run has listed the host in it.
                self.postponed += [host for host in hosts if not source.is_listed(host, crawl)]
                hosts = [host for host in hosts if source.is_listed(host, crawl)]
            source.expect(hosts, crawl)
            not_found = []
            with terminal.progress(f"Listing {crawl.id or 'hosts'}", len(hosts), is_brief=True) as advance:
                for host in hosts:
                    self._budget.check()
                    try:
                        if crawl == crawls[-1] or self._has_enough_in(source, host, crawl):
                            yield host
                        else:
                            not_found.append(host)
                    except ArchiveError as error:
                        self._problems[host] = error
                    advance(1)
            hosts = not_found

    def _has_enough_in(self, source: Source, host: str, crawl: Crawl) -> bool:
        """List a host in a crawl, and tell whether that has enough likely pages to search no older crawl."""
        has_enough = ends_the_search(candidates(source.listing(host, crawl), host, self._work.content.window))
        if self._forecast and not has_enough:
            self._forecast.not_in_newest_crawl.add(host)
        return has_enough

    def _begin_fetch(self, host: str, source: Source, fetcher: Fetcher) -> None:
        """Choose a host's pages, and hand them to the fetcher."""
        work = self._work
        content = work.content
        try:
            collected = collected_pages(work.folder.path, host)
            selection = select(host, source, collected, content.window, content.pages or MAX_PAGES, work.cache)
        except ArchiveError as error:
            self._problems[host] = error
            return
        at_least = _size_in_last_check(work.store, selection, content.day)
        fetch = HostFetch(work.cache, selection, content.pages, at_least)
        self._fetches.append(fetch)
        fetcher.add(fetch)

    def _store_samples(self, run: Run) -> None:
        """Store the samples so far, under the date of the check that they belong to."""
        work = self._work
        for fetch in self._fetches:
            if fetch.withheld:
                self._problems[fetch.selection.host] = fetch.withheld[-1]
        if work.writes_history and not work.content.day_is_named:
            self.day = continued_day(work, run, self._all_hosts, self._fetched_samples()) or run.day
        self.samples = self._fetched_samples()
        with work.store.transaction():
            if work.writes_history:
                work.store.add_run(run._replace(day=self.day), self._all_hosts)
            for found in self.samples:
                work.ledger.add_sampling(found.sample, found.sampling)
        self.is_recorded = True

    def _fetched_samples(self) -> list[HostSample]:
        results = (fetch.result(self.day) for fetch in self._fetches)
        return [sample for sample in results if sample]

    def _raise_if_failed(self) -> None:
        """Raise if the archive is down, or gave no page at all.

        This waits until a part has run to its end, so that all that the cache holds has been used.
        """
        for problem in self._problems.values():
            if isinstance(problem, ArchiveDownError):
                raise problem
        # Hosts with nothing to fetch prove nothing about the archive.
        has_page = any(found.sampling.tally.retrieved for found in self.samples)
        if self._problems and not has_page and not self.postponed:
            first_problem = next(iter(self._problems.values()))
            raise ArchiveError(f"no page could be fetched: {first_problem}")


def _size_in_last_check(store: Store, selection: Selection, day: date) -> int:
    """Give the size to which the host's last check by a date grew this same sample, or 0 if it took another.

    The sample is fetched to that size again, so that a new release meets the same pages.
    """
    earlier = [sampling for sampling in store.history.samplings(selection.host) if sampling.day <= day]
    last = max(earlier, key=lambda sampling: (sampling.day, sampling.tally.pages), default=None)
    if last and selection.continues(store.sample(last.sample)):
        return last.tally.pages
    return 0


def newest_crawl(source: Source, day: date) -> str:
    """Name the newest crawl that a source lists by a date. Raise if the source cannot be reached."""
    return next((crawl.id for crawl in source.crawls() if crawl.first_day <= day), "")
