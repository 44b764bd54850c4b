"""The content stage: sample each host, and cache its pages, a page of every host in turn."""

from collections.abc import Collection, Sequence
from contextlib import closing
from datetime import date

from harness.archive.candidates import Window
from harness.archive.sampling import End
from harness.archive.selection import Selection, select
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from harness.records.content import Check, Sample, SampledPage
from harness.report import terminal
from harness.steps.workspace import Workspace

# With more of its pages withheld by the archive, a sample would overstate the site's errors.
_MOST_WITHHELD = 0.1
_REQUESTS_TO_LIST_A_HOST = 2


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
            has_markup=note.has_markup,
            published=note.published,
            listed_ingredients=note.listed_ingredients,
        )

    def check(self, day: date) -> Check | None:
        complete = not self.left and not self.withheld
        # What came before the trouble is a smaller sample, but a fair one.
        pages = self.pages[: self._unbroken] if self.is_hopeless else self.pages
        if not complete and not any(page.content == "retrieved" for page in pages):
            return None
        sample = Sample(self.selection.host, tuple(pages))
        return Check(day, sample, self.selection.source.kind, self.selection.crawl, complete)


class Retrieval:
    """However `run` ends, `checks` has what was retrieved, and the store has it too.

    A command that only looks into a host adds to the chart where that is blank, and changes nothing that it shows.
    """

    def __init__(self, work: Workspace, day: date, *, only_looking: bool = False) -> None:
        self._work, self.day, self._only_looking = work, day, only_looking
        self._fetches: list[_HostFetch] = []
        self.hosts: list[str] = []
        self.checks: dict[str, Check] = {}
        self.problems: dict[str, ArchiveError] = {}

    def run(self, all_hosts: Collection[str], version: str, budget: Budget) -> None:
        work = self._work
        with closing(work.source.open(work.data_dir, self.day, all_hosts, work.shard.of, budget)) as source:
            source.crawls()  # An archive that cannot be reached leaves no trace in the store.
            self.hosts = work.shard.share(all_hosts)
            if not self._only_looking:
                work.store.add_run(self.day, version, all_hosts)
            try:
                self._first_round(source, budget)
                self._later_rounds(source, budget)
            finally:
                self._keep(version)
        # Only now, so that all that the cache holds has been used.
        for problem in self.problems.values():
            if isinstance(problem, ArchiveDownError):
                raise problem

    def require_some_page(self) -> None:
        """Hosts with nothing to fetch prove nothing about the archive."""
        if self.problems and not any(check.sample.counts()["retrieved"] for check in self.checks.values()):
            raise ArchiveError(f"no page could be fetched: {next(iter(self.problems.values()))}")

    def _first_round(self, source: Source, budget: Budget) -> None:
        work, window = self._work, Window.ending(self.day, self._work.look_back)
        requests = len(self.hosts) * (work.pages + _REQUESTS_TO_LIST_A_HOST)
        terminal.note(
            f"Plan: up to {work.pages} pages for each of {len(self.hosts)} hosts, from {source.kind} as of {self.day}. "
            f"Expected time to fetch: {_duration(requests, source)}, if every host has that many and none is cached."
        )
        with terminal.progress("Sampling hosts", len(self.hosts)) as advance:
            for host in self.hosts:
                budget.check()
                collected = collected_pages(work.data_dir, host)
                try:
                    fetch = _HostFetch(work, select(host, source, collected, window, work.pages, work.cache))
                except ArchiveError as error:
                    self.problems[host] = error
                else:
                    self._fetches.append(fetch)
                    fetch.advance()
                advance(1)

    def _later_rounds(self, source: Source, budget: Budget) -> None:
        requests = sum(fetch.needs_request(end) for fetch in self._fetches for end in fetch.left)
        with terminal.progress(f"Fetching pages, {_duration(requests, source)}", requests) as advance:
            while unfinished := [fetch for fetch in self._fetches if fetch.left and not fetch.is_hopeless]:
                for fetch in unfinished:
                    budget.check()
                    fetch.advance()
                    advance(1)

    def _keep(self, version: str) -> None:
        store = self._work.store
        with store.transaction():
            for fetch in self._fetches:
                host = fetch.selection.host
                if fetch.withheld:
                    self.problems[host] = fetch.withheld[-1]
                if check := fetch.check(self.day):
                    self.checks[host] = check
                    if not self._only_looking or (check.sample.pages and self._is_blank(host)):
                        store.add_run(self.day, version, [host])
                        store.add_check(check, self._work.pages)

    def _is_blank(self, host: str) -> bool:
        days = [check.day for check in self._work.store.checks(host) if check.tally["newest"]]
        return not days or (self.day < days[-1] and self.day not in days)


def _duration(requests: int, source: Source) -> str:
    # Where nothing is paced, a page takes some milliseconds to check, recognise and write.
    seconds = requests * (source.seconds_a_request + 0.01)
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"about {seconds / length:.0f} {unit}"
    return f"about {max(1, seconds):.0f} s"
