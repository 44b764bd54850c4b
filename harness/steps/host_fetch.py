"""Fetching hosts' samples, a page of each in turn, until they are large enough."""

import time
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from harness.archive.prefetching import Prefetcher
from harness.archive.sampling import End
from harness.archive.selection import Selection, page_at
from harness.budget import Budget
from harness.errors import ArchiveError
from harness.page import recognition
from harness.records.content import ENOUGH_RECIPES, MAX_PAGES, Cut, Sample, SampledPage
from harness.records.observations import Sampling
from harness.report import terminal
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import sample_id

# With more of its pages withheld by the archive, a sample would overstate the site's errors.
_MOST_WITHHELD = 0.1
_SECONDS_BETWEEN_ROUNDS = 1  # while pages come in by themselves
OnPage = Callable[[str, SampledPage], None]


class HostFetch:
    """One host's sample while it is fetched."""

    def __init__(self, work: Workspace, selection: Selection, at_least: int = 0) -> None:
        """Without `--pages`, it stops at enough recipes, but not under `at_least` pages."""
        self._work, self.selection, self._at_least = work, selection, at_least
        self.pages: list[SampledPage] = []
        self.withheld: list[ArchiveError] = []
        self._unbroken = 0  # the pages before the first that was withheld
        self._ordered = 0  # the pages that the prefetcher has been told of

    @property
    def _tried(self) -> int:
        return len(self.pages) + len(self.withheld)

    @property
    def _untried(self) -> Sequence[End]:
        return self.selection.ends[self._tried :]

    @property
    def left(self) -> Sequence[End]:
        """The pages that it is sure to need still."""
        if self._work.pages:
            return self._untried
        recipes = sum(bool(page.page_id and not page.skipped) for page in self.pages)
        return self._untried[: max(0, ENOUGH_RECIPES - recipes, self._at_least - self._tried)]

    @property
    def is_hopeless(self) -> bool:
        """Whether the archive has withheld too much of it."""
        return len(self.withheld) > max(1, _MOST_WITHHELD * (self._tried + len(self.left)))

    def needs_request(self, end: End) -> bool:
        """Tell whether a page has to be asked for."""
        return end.body is not None and not self._work.cache.holds(self.selection.host, end.body)

    @property
    def is_unfinished(self) -> bool:
        """Whether it needs more pages, and may still get them."""
        return bool(self.left) and not self.is_hopeless

    def advance(self, prefetcher: Prefetcher, *, may_request: bool) -> None:
        """Add the next pages that are cached. Of the others, ask the source for at most one, so that hosts take turns.

        A page that the prefetcher will bring is left for a later turn.
        """
        while left := self.left:
            self._order(prefetcher, left)
            if prefetcher.will_bring(left[0].body):
                return
            if self.needs_request(left[0]):
                if not may_request:
                    return
                may_request = False
            try:
                self.pages.append(page_at(left[0], self.selection, self._work.cache))
            except ArchiveError as error:
                self._unbroken = self._unbroken if self.withheld else len(self.pages)
                self.withheld.append(error)

    def _order(self, prefetcher: Prefetcher, left: Sequence[End]) -> None:
        """Order the pages that are sure to be needed. Every host's first pages come before any host's later ones."""
        for position in range(self._ordered, self._tried + len(left)):
            if (body := self.selection.ends[position].body) and self.selection.source.kind == "commoncrawl":
                prefetcher.order(self.selection.host, body, priority=position)
            self._ordered = position + 1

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


class Fetcher:
    """Fetches many samples side by side, so that a run which is cut short has some pages of each."""

    def __init__(self, work: Workspace, budget: Budget, on_page: OnPage | None = None) -> None:
        """`on_page` is called with the host and the page, for each page that a sample gains."""
        self._prefetcher = Prefetcher(work.source.bucket, work.cache)
        self._budget, self._on_page = budget, on_page
        self._unfinished: list[HostFetch] = []
        self._last_round = time.monotonic()

    def close(self) -> None:
        """Stop fetching in the background."""
        self._prefetcher.close()

    def add(self, fetch: HostFetch) -> None:
        """Begin a sample. The bucket brings its pages while the caller lists the next hosts."""
        self._unfinished.append(fetch)
        self._turn(fetch, may_request=True)
        if time.monotonic() - self._last_round > _SECONDS_BETWEEN_ROUNDS:
            self._unfinished = [each for each in self._unfinished if each.is_unfinished]
            for each in self._unfinished:
                self._turn(each, may_request=False)
            self._last_round = time.monotonic()

    def finish(self) -> None:
        """Fetch the rest of every sample."""
        with terminal.progress("Fetching pages", sum(len(fetch.left) for fetch in self._unfinished)) as advance:
            while unfinished := [fetch for fetch in self._unfinished if fetch.is_unfinished]:
                for fetch in unfinished:
                    self._budget.check()
                    needed = len(fetch.left)
                    self._turn(fetch, may_request=True)
                    advance(needed - len(fetch.left))
                next_pages = (fetch.left[0].body for fetch in unfinished if fetch.is_unfinished)
                if all(map(self._prefetcher.will_bring, next_pages)):
                    self._prefetcher.wait(_SECONDS_BETWEEN_ROUNDS)

    def _turn(self, fetch: HostFetch, *, may_request: bool) -> None:
        before = len(fetch.pages)
        fetch.advance(self._prefetcher, may_request=may_request)
        if self._on_page:
            for page in fetch.pages[before:]:
                self._on_page(fetch.selection.host, page)
