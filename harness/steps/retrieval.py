"""The fetch step: list each host, choose its sample, and cache the pages.

It has two parts. The first samples the hosts that need no search of an older crawl, which gives most of the pages.
The second searches the older crawls for the rest, which can take hours. A command can report in between.
"""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import date

from harness.archive.candidates import Window, candidates, ends_the_search
from harness.archive.selection import Selection, select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from harness.phrases import some_of
from harness.records.content import MAX_PAGES, Crawl
from harness.records.observations import Run
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.content_dates import continued_day
from harness.steps.forecast import Forecast
from harness.steps.host_fetch import Fetcher, HostFetch
from harness.steps.parsing import EarlyParser
from harness.steps.workspace import HostSample, Workspace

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
        self._work, self._all_hosts, self._newest, self._budget = work, all_hosts, newest, budget
        self._parse, self._window = parse, Window.ending(work.content_date, work.look_back)
        self._fetches: list[HostFetch] = []
        self._problems: dict[str, ArchiveError] = {}
        self._forecast: Forecast | None = None
        self.day = work.content_date
        self.hosts = work.shard.share(all_hosts)
        self.postponed: list[str] = []  # the hosts that are left for `search_older_crawls`
        self.is_recorded = False  # An archive that cannot be reached leaves no trace in the store.
        self.samples: list[HostSample] = []

    def run(self) -> None:
        """Sample all of this shard's hosts. Raise if the archive gave up, or gave no page."""
        self.sample_newest_crawl()
        self.search_older_crawls()

    def sample_newest_crawl(self) -> None:
        """Sample the hosts that the newest crawl has, and those whose older crawls have been listed before."""
        self._sample(self.hosts, may_search_older=False)

    def search_older_crawls(self) -> None:
        """Sample the hosts that the first part has left."""
        hosts, self.postponed = self.postponed, []
        if hosts:
            self._sample(hosts, may_search_older=True)

    def show_summary(self) -> None:
        """Say which hosts were not sampled in full and why, what the archive was asked, and what a full run takes."""
        if self.day != self._work.content_date:
            terminal.note(f"Nothing is new since {self.day}, so this run goes on with the check of that date.")
        sampled = {found.host: found.sampling for found in self.samples}
        for host, problem in list(self._problems.items())[:_PROBLEMS_SHOWN]:
            log.warning("%s: %s: %s", host, "some pages are lacking" if host in sampled else "not checked", problem)
        if unchecked := [host for host in self.hosts if host not in sampled]:
            terminal.say(f"Not checked for {self.day}: {some_of(unchecked)}")
        if collected := [host for host, sampling in sampled.items() if sampling.source == "collected"]:
            terminal.say(f"Collected pages were fresher than the source's for: {some_of(collected)}")
        if self._forecast:
            self._forecast.show_result(self._fetches, self._newest)

    def _sample(self, hosts: Sequence[str], *, may_search_older: bool) -> None:
        work = self._work
        with ExitStack() as stack:
            opened = work.source.open(work.data_dir, work.content_date, self._all_hosts, work.shard.of, self._budget)
            source = stack.enter_context(closing(opened))
            run = Run(work.content_date, self._newest.origin, newest_crawl(source, work.content_date))
            crawls = [crawl for crawl in source.crawls() if self._window.overlaps(crawl)]
            if self._forecast is None:
                self._forecast = Forecast(work, source, crawls)
                self._forecast.show_plan(self.hosts)
            parser = EarlyParser(work, self._newest)
            stack.callback(lambda: parser.close(self.samples))
            stack.callback(self._keep, run)
            fetcher = stack.enter_context(closing(Fetcher(work, self._budget, parser.offer if self._parse else None)))
            for host in self._as_listed(source, hosts, crawls, may_search_older):
                self._begin(host, source, fetcher)
            fetcher.finish()
        self._raise_if_failed()

    def _as_listed(
        self, source: Source, hosts: Sequence[str], crawls: Sequence[Crawl], may_search_older: bool
    ) -> Iterator[str]:
        """List the hosts in one crawl after another, and yield each as soon as it needs no older one."""
        if not crawls:
            yield from hosts
        for crawl in crawls:
            if crawl != crawls[0] and not may_search_older:
                self.postponed += [host for host in hosts if not source.is_listed(host, crawl)]
                hosts = [host for host in hosts if source.is_listed(host, crawl)]
            source.expect(hosts, crawl)
            undecided = []
            with terminal.progress(f"Listing {crawl.id or 'hosts'}", len(hosts), is_brief=True) as advance:
                for host in hosts:
                    self._budget.check()
                    try:
                        if crawl == crawls[-1] or self._is_found_in(source, host, crawl):
                            yield host
                        else:
                            undecided.append(host)
                    except ArchiveError as error:
                        self._problems[host] = error
                    advance(1)
            hosts = undecided

    def _is_found_in(self, source: Source, host: str, crawl: Crawl) -> bool:
        is_found = ends_the_search(candidates(source.listing(host, crawl), host, self._window))
        if self._forecast and not is_found:
            self._forecast.not_in_newest_crawl.add(host)
        return is_found

    def _begin(self, host: str, source: Source, fetcher: Fetcher) -> None:
        work = self._work
        try:
            collected = collected_pages(work.data_dir, host)
            selection = select(host, source, collected, self._window, work.pages or MAX_PAGES, work.cache)
        except ArchiveError as error:
            self._problems[host] = error
        else:
            self._fetches.append(HostFetch(work, selection, _size_so_far(work, selection)))
            fetcher.add(self._fetches[-1])

    def _raise_if_failed(self) -> None:
        """Raise only after a part has run to its end, so that all that the cache holds has been used."""
        for problem in self._problems.values():
            if isinstance(problem, ArchiveDownError):
                raise problem
        # Hosts with nothing to fetch prove nothing about the archive.
        has_page = any(found.sampling.tally.retrieved for found in self.samples)
        if self._problems and not has_page and not self.postponed:
            raise ArchiveError(f"no page could be fetched: {next(iter(self._problems.values()))}")

    def _keep(self, run: Run) -> None:
        """Store the samples so far, under the date of the check that they belong to."""
        work, all_hosts = self._work, self._all_hosts
        self._problems |= {fetch.selection.host: fetch.withheld[-1] for fetch in self._fetches if fetch.withheld}
        if work.writes_history and not work.date_is_named:
            self.day = continued_day(work, run, all_hosts, self._results()) or run.day
        self.samples = self._results()
        with work.store.transaction():
            if work.writes_history:
                work.store.add_run(run._replace(day=self.day), all_hosts)
            for sample, sampling, _ in self.samples:
                work.ledger.add_sampling(sample, sampling)
        self.is_recorded = True

    def _results(self) -> list[HostSample]:
        return [found for fetch in self._fetches if (found := fetch.result(self.day))]


def _size_so_far(work: Workspace, selection: Selection) -> int:
    """Give the size to which the host's last check took this sample, so that a new release meets the same pages."""
    checked = [s for s in work.store.record_of(selection.host).samplings if s.day <= work.content_date]
    if last := max(checked, key=lambda sampling: (sampling.day, sampling.tally.pages), default=None):
        return last.tally.pages if selection.continues(work.store.sample(last.sample)) else 0
    return 0


def newest_crawl(source: Source, day: date) -> str:
    """Name the newest crawl that a source lists by a date. Raise if the source cannot be reached."""
    return next((crawl.id for crawl in source.crawls() if crawl.first_day <= day), "")
