"""The fetch step: sample each host, and cache its pages, a page of every host in turn."""

import logging
from collections.abc import Collection
from contextlib import closing
from datetime import date

from harness.archive.candidates import Window
from harness.archive.estimates import time_to_retrieve
from harness.archive.selection import Selection, select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.budget import Budget, in_words
from harness.errors import ArchiveDownError, ArchiveError
from harness.phrases import count, some_of
from harness.records.content import MAX_PAGES
from harness.records.observations import Run
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.content_dates import continued_day
from harness.steps.host_fetch import HostFetch, fetch_in_turns
from harness.steps.workspace import HostSample, Workspace

log = logging.getLogger(__name__)
_PROBLEMS_SHOWN = 5
# Fetching is the slow part. It leaves some of a budget, so that what it fetched gets parsed.
SHARE_OF_BUDGET = 0.8
# Not every page is a recipe, and some samples grow.
_USUAL_PAGES = 35


class Retrieval:
    """The sampling of some hosts. However `run` ends, `samples` has what was retrieved, and the store has it too."""

    def __init__(self, work: Workspace) -> None:
        self._work, self.day = work, work.content_date
        self._fetches: list[HostFetch] = []
        self._problems: dict[str, ArchiveError] = {}
        self.hosts: list[str] = []  # this shard's
        self.is_recorded = False  # An archive that cannot be reached leaves no trace in the store.
        self.samples: list[HostSample] = []

    def run(self, all_hosts: Collection[str], newest: Environment, budget: Budget) -> None:
        """Sample this shard's hosts. Raise if the archive gave up, or gave no page."""
        work = self._work
        with closing(work.source.open(work.data_dir, self.day, all_hosts, work.shard.of, budget)) as source:
            run = Run(self.day, newest.origin, newest_crawl(source, self.day))
            self.hosts = work.shard.share(all_hosts)
            try:
                self._first_round(source, budget)
                fetch_in_turns(self._fetches, source, budget)
            finally:
                self._keep(run, all_hosts)
        # Only now, so that all that the cache holds has been used.
        for problem in self._problems.values():
            if isinstance(problem, ArchiveDownError):
                raise problem
        # Hosts with nothing to fetch prove nothing about the archive.
        if self._problems and not any(found.sampling.tally.retrieved for found in self.samples):
            raise ArchiveError(f"no page could be fetched: {next(iter(self._problems.values()))}")

    def show_gaps(self) -> None:
        """Say which hosts were not sampled in full, and why."""
        sampled = {found.host: found.sampling for found in self.samples}
        for host, problem in list(self._problems.items())[:_PROBLEMS_SHOWN]:
            log.warning("%s: %s: %s", host, "some pages are lacking" if host in sampled else "not checked", problem)
        if unchecked := [host for host in self.hosts if host not in sampled]:
            terminal.say(f"Not checked for {self.day}: {some_of(unchecked)}")
        if collected := [host for host, sampling in sampled.items() if sampling.source == "collected"]:
            terminal.say(f"Collected pages were fresher than the source's for: {some_of(collected)}")

    def _first_round(self, source: Source, budget: Budget) -> None:
        work, window = self._work, Window.ending(self.day, self._work.look_back)
        usual, longest = map(in_words, time_to_retrieve(source, len(self.hosts), work.pages or _USUAL_PAGES, window))
        size = f"up to {count(work.pages)}" if work.pages else f"about {_USUAL_PAGES} pages"
        terminal.note(
            f"Plan: {size} for each of {count(len(self.hosts), 'host')}, from {source.kind} as of "
            f"{self.day}. Expected time to fetch: {usual}, if every host has that many and none is cached"
            + ("." if usual == longest else f"; {longest} if every crawl has to be searched.")
        )
        with terminal.progress("Sampling hosts", len(self.hosts)) as advance:
            for host in self.hosts:
                budget.check()
                collected = collected_pages(work.data_dir, host)
                try:
                    selection = select(host, source, collected, window, work.pages or MAX_PAGES, work.cache)
                    fetch = HostFetch(work, selection, _size_so_far(work, selection))
                except ArchiveError as error:
                    self._problems[host] = error
                else:
                    self._fetches.append(fetch)
                    fetch.advance()
                advance(1)

    def _keep(self, run: Run, all_hosts: Collection[str]) -> None:
        work = self._work
        self._problems |= {fetch.selection.host: fetch.withheld[-1] for fetch in self._fetches if fetch.withheld}
        if work.is_check and not work.date_is_named:
            self.day = continued_day(work, run, all_hosts, self._results()) or self.day
            if self.day != run.day:
                terminal.note(f"Nothing is new since {self.day}, so this run goes on with the check of that date.")
        self.samples = self._results()
        with work.store.transaction():
            if work.is_check:
                work.store.add_run(run._replace(day=self.day), all_hosts)
            for sample, sampling, _ in self.samples:
                work.store.add_sampling(sample, sampling)
        self.is_recorded = True

    def _results(self) -> list[HostSample]:
        return [found for fetch in self._fetches if (found := fetch.result(self.day))]


def _size_so_far(work: Workspace, selection: Selection) -> int:
    """Give the size to which the host's last check took this sample, so that a new release meets the same pages."""
    checked = [s for s in work.store.record_of(selection.host).samplings if s.is_check and s.day <= work.content_date]
    if last := max(checked, key=lambda sampling: (sampling.day, sampling.tally.pages), default=None):
        return last.tally.pages if selection.continues(work.store.sample(last.sample)) else 0
    return 0


def newest_crawl(source: Source, day: date) -> str:
    """Name the newest crawl that a source lists by a date. Raise if the source cannot be reached."""
    return next((crawl.id for crawl in source.crawls() if crawl.first_day <= day), "")
