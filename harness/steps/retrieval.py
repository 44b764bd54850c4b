"""The fetch step: sample each host, and cache its pages, a page of every host in turn."""

import logging
from collections.abc import Collection, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from harness.archive.candidates import Window
from harness.archive.estimates import time_to_fetch, time_to_retrieve
from harness.archive.sampling import End
from harness.archive.selection import Selection, select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.budget import Budget, in_words
from harness.errors import ArchiveDownError, ArchiveError
from harness.page import recognition
from harness.phrases import count, some_of
from harness.records.content import MAX_PAGES, Sample, SampledPage
from harness.records.observations import Run, Sampling
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.content_dates import continued_day
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import sample_id

log = logging.getLogger(__name__)
_PROBLEMS_SHOWN = 5
# Fetching is the slow part. It leaves some of a budget, so that what it fetched gets parsed.
SHARE_OF_BUDGET = 0.8
# With more of its pages withheld by the archive, a sample would overstate the site's errors.
_MOST_WITHHELD = 0.1


class _HostFetch:
    def __init__(self, work: Workspace, selection: Selection) -> None:
        self._cache, self.selection = work.cache, selection
        self.pages: list[SampledPage] = []
        self.withheld: list[ArchiveError] = []
        self._unbroken = 0  # the pages before the first that was withheld

    @property
    def left(self) -> Sequence[End]:
        return self.selection.ends[len(self.pages) + len(self.withheld) :]

    @property
    def is_hopeless(self) -> bool:
        return len(self.withheld) > max(1, _MOST_WITHHELD * len(self.selection.ends))

    def needs_request(self, end: End) -> bool:
        return end.body is not None and not self._cache.holds(self.selection.host, end.body)

    def advance(self) -> None:
        """Take pages up to the second that needs a request."""
        requests = 0
        for end in self.left:
            requests += self.needs_request(end)
            if requests > 1:
                return
            try:
                self.pages.append(self._page(end))
            except ArchiveError as error:
                self._unbroken = self._unbroken if self.withheld else len(self.pages)
                self.withheld.append(error)

    def _page(self, end: End) -> SampledPage:
        if end.capture in self.selection.unreadable:
            raise self.selection.unreadable[end.capture]
        page = SampledPage(end.capture.url, end.capture.moment, end.content, end.capture.status, end.target)
        if end.body is None:
            return page
        note = self._cache.fetch(self.selection.host, end.body, self.selection.source)
        return page._replace(
            status=end.body.status,
            size=note.size,
            skipped=note.skipped,
            record_id=end.body.record_id,
            page_id=note.page_id,
        )

    @property
    def is_complete(self) -> bool:
        return not self.left and not self.withheld

    def sample(self) -> Sample | None:
        # What came before the trouble is a smaller sample, but a fair one.
        pages = self.pages[: self._unbroken] if self.is_hopeless else self.pages
        is_usable = self.is_complete or any(page.content == "retrieved" for page in pages)
        return Sample(self.selection.host, tuple(pages)) if is_usable else None


class Retrieval:
    """The sampling of some hosts. However `run` ends, `samples` has what was retrieved, and the store has it too."""

    def __init__(self, work: Workspace) -> None:
        self._work, self.day = work, work.content_date
        self._fetches: list[_HostFetch] = []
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
                self._later_rounds(source, budget)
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
        usual, longest = map(in_words, time_to_retrieve(source, len(self.hosts), work.pages, window))
        terminal.note(
            f"Plan: up to {count(work.pages)} for each of {count(len(self.hosts), 'host')}, from {source.kind} as of "
            f"{self.day}. Expected time to fetch: {usual}, if every host has that many and none is cached"
            + ("." if usual == longest else f"; {longest} if every crawl has to be searched.")
        )
        with terminal.progress("Sampling hosts", len(self.hosts)) as advance:
            for host in self.hosts:
                budget.check()
                collected = collected_pages(work.data_dir, host)
                try:
                    fetch = _HostFetch(work, select(host, source, collected, window, work.pages, work.cache))
                except ArchiveError as error:
                    self._problems[host] = error
                else:
                    self._fetches.append(fetch)
                    fetch.advance()
                advance(1)

    def _later_rounds(self, source: Source, budget: Budget) -> None:
        requests = sum(fetch.needs_request(end) for fetch in self._fetches for end in fetch.left)
        with terminal.progress(f"Fetching pages, {in_words(time_to_fetch(source, requests))}", requests) as advance:
            while unfinished := [fetch for fetch in self._fetches if fetch.left and not fetch.is_hopeless]:
                for fetch in unfinished:
                    budget.check()
                    fetch.advance()
                    advance(1)

    def _keep(self, run: Run, all_hosts: Collection[str]) -> None:
        work = self._work
        self._problems |= {fetch.selection.host: fetch.withheld[-1] for fetch in self._fetches if fetch.withheld}
        found = [(fetch, sample) for fetch in self._fetches if (sample := fetch.sample())]
        if work.is_check and not work.date_is_named:
            self.day = continued_day(work, run, all_hosts, [self._sampled(*each) for each in found]) or self.day
            if self.day != run.day:
                terminal.note(f"Nothing is new since {self.day}, so this run goes on with the check of that date.")
        self.samples = [self._sampled(*each) for each in found]
        with work.store.transaction():
            if work.is_check:
                work.store.add_run(run._replace(day=self.day), all_hosts)
            for sample, sampling, _ in self.samples:
                work.store.add_sampling(sample, sampling)
        self.is_recorded = True

    def _sampled(self, fetch: _HostFetch, sample: Sample) -> HostSample:
        selection, saved_at = fetch.selection, 0
        if selection.of_saved_files:  # Their pages count as captured on the content date.
            sample = Sample(sample.host, tuple(p._replace(captured=f"{self.day}T00:00:00Z") for p in sample.pages))
            files = [file for end in selection.ends if (file := Path(end.capture.file)).exists()]
            saved_at = max((file.stat().st_mtime_ns for file in files), default=1)
        sampling = Sampling(
            self.day,
            sample_id(sample),
            selection.source.kind,
            selection.crawl or "",
            is_check=self._work.is_check,
            is_complete=fetch.is_complete,
            is_cut=self._work.pages == len(selection.ends) < MAX_PAGES,
            is_barred=selection.barred,
            recogniser=recognition.VERSION,
            saved_at=saved_at,
            name=sample.name,
            tally=sample.tally(),
        )
        return HostSample(sample, sampling)


def newest_crawl(source: Source, day: date) -> str:
    """Name the newest crawl that a source lists by a date. Raise if the source cannot be reached."""
    return next((crawl.id for crawl in source.crawls() if crawl.first_day <= day), "")
