"""Fetching one host's sample, a page at a time, until it is large enough."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from harness.archive.estimates import time_to_fetch
from harness.archive.sampling import End
from harness.archive.selection import Selection
from harness.archive.sources.protocol import Source
from harness.budget import Budget, in_words
from harness.errors import ArchiveError
from harness.page import recognition
from harness.records.content import ENOUGH_RECIPES, MAX_PAGES, Cut, Sample, SampledPage
from harness.records.observations import Sampling
from harness.report import terminal
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import sample_id

# With more of its pages withheld by the archive, a sample would overstate the site's errors.
_MOST_WITHHELD = 0.1


class HostFetch:
    """One host's sample while it is fetched."""

    def __init__(self, work: Workspace, selection: Selection, at_least: int = 0) -> None:
        """Without `--pages`, it stops at enough recipes, but not under `at_least` pages."""
        self._work, self.selection, self._at_least = work, selection, at_least
        self.pages: list[SampledPage] = []
        self.withheld: list[ArchiveError] = []
        self._unbroken = 0  # the pages before the first that was withheld

    @property
    def _untried(self) -> Sequence[End]:
        return self.selection.ends[len(self.pages) + len(self.withheld) :]

    @property
    def left(self) -> Sequence[End]:
        """The pages that it is sure to need still."""
        if self._work.pages:
            return self._untried
        recipes = sum(bool(page.page_id and not page.skipped) for page in self.pages)
        return self._untried[: max(0, ENOUGH_RECIPES - recipes, self._at_least - len(self.pages) - len(self.withheld))]

    @property
    def is_hopeless(self) -> bool:
        """Whether the archive has withheld too much of it."""
        return len(self.withheld) > max(1, _MOST_WITHHELD * (len(self.pages) + len(self.withheld) + len(self.left)))

    def needs_request(self, end: End) -> bool:
        """Tell whether a page has to be asked for."""
        return end.body is not None and not self._work.cache.holds(self.selection.host, end.body)

    def advance(self) -> None:
        """Take cached pages, and make at most one request, so that hosts take turns."""
        requests = 0
        while left := self.left:
            requests += self.needs_request(left[0])
            if requests > 1:
                return
            try:
                self.pages.append(self._page(left[0]))
            except ArchiveError as error:
                self._unbroken = self._unbroken if self.withheld else len(self.pages)
                self.withheld.append(error)

    def _page(self, end: End) -> SampledPage:
        if end.capture in self.selection.unreadable:
            raise self.selection.unreadable[end.capture]
        page = SampledPage(end.capture.url, end.capture.moment, end.content, end.capture.status, end.target)
        if end.body is None:
            return page
        note = self._work.cache.fetch(self.selection.host, end.body, self.selection.source)
        return page._replace(
            status=end.body.status,
            size=note.size,
            skipped=note.skipped,
            record_id=end.body.record_id,
            page_id=note.page_id,
        )

    def result(self, day: date) -> HostSample | None:
        """Give what has been fetched as the sample of a date, unless that says nothing."""
        selection, is_complete = self.selection, not self.left and not self.withheld
        # What came before the trouble is a smaller sample, but a fair one.
        pages = self.pages[: self._unbroken] if self.is_hopeless else self.pages
        if not is_complete and not any(page.content == "retrieved" for page in pages):
            return None
        saved_at = 0
        if selection.of_saved_files:  # Their pages count as captured on the content date.
            pages = [page._replace(captured=f"{day}T00:00:00Z") for page in pages]
            files = [file for end in selection.ends if (file := Path(end.capture.file)).exists()]
            saved_at = max((file.stat().st_mtime_ns for file in files), default=1)
        if self._work.pages:
            cut = Cut.FIXED if self._work.pages == len(selection.ends) < MAX_PAGES else Cut.NONE
        else:
            cut = Cut.ENOUGH if self._untried else Cut.NONE
        sample = Sample(selection.host, tuple(pages))
        sampling = Sampling(
            day,
            sample_id(sample),
            selection.source.kind,
            selection.crawl or "",
            is_check=self._work.is_check,
            is_complete=is_complete,
            cut=cut,
            is_barred=selection.barred,
            recogniser=recognition.VERSION,
            saved_at=saved_at,
            name=sample.name,
            tally=sample.tally(),
        )
        return HostSample(sample, sampling)


def fetch_in_turns(fetches: Sequence[HostFetch], source: Source, budget: Budget) -> None:
    """Fetch a page of every host in turn, so that a run which is cut short has some of each."""
    requests = sum(fetch.needs_request(end) for fetch in fetches for end in fetch.left)
    with terminal.progress(f"Fetching pages, {in_words(time_to_fetch(source, requests))}", requests) as advance:
        while unfinished := [fetch for fetch in fetches if fetch.left and not fetch.is_hopeless]:
            for fetch in unfinished:
                budget.check()
                fetch.advance()
                advance(1)
