"""Fetching hosts' samples, a page of each in turn, until they are large enough.

A `HostFetch` walks down the pages that were chosen for one host. Until it is fetched, a page is an `End`: the place
where an address's redirects end. Its `body` is the capture to download, or None if there is nothing to download, as
after a 404. A page is *withheld* if the archive fails to give it, which says nothing about the site.

The `Fetcher` lets the hosts take turns, so that a run which is cut short has some pages of each. Meanwhile a
`Prefetcher` downloads pages in the background from the *bucket*, Common Crawl's faster copy of its recent records.
"""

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
from harness.steps.page_cache import PageCache
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import sample_id

# With more of its pages withheld by the archive, a sample would overstate the site's errors.
_MOST_WITHHELD = 0.1
_SECONDS_BETWEEN_ROUNDS = 1  # while pages come in by themselves
_SAVED_AT_UNKNOWN = 1  # for saved files that are gone. 0 would say that the sample is not of saved files.
OnPage = Callable[[str, SampledPage], None]


class HostFetch:
    """One host's sample while it is fetched."""

    def __init__(self, cache: PageCache, selection: Selection, size: int | None, at_least: int = 0) -> None:
        """`size` is that of `--pages`. Without one, it stops at enough recipes, but not under `at_least` pages."""
        self._cache = cache
        self._size = size
        self._at_least = at_least
        self.selection = selection
        self.pages: list[SampledPage] = []
        self.withheld: list[ArchiveError] = []  # one for each page that the archive did not give
        self._before_withheld = 0  # how many pages came before the first withheld one
        self._ordered_count = 0  # how many pages the prefetcher has been told of

    @property
    def _tried_count(self) -> int:
        return len(self.pages) + len(self.withheld)

    @property
    def _untried_pages(self) -> Sequence[End]:
        """All chosen pages that have not been asked for yet, needed or not."""
        return self.selection.ends[self._tried_count :]

    @property
    def recipes(self) -> int:
        """How many of its pages so far are recipes."""
        return sum(1 for page in self.pages if page.page_id and not page.skipped)

    @property
    def needed_pages(self) -> Sequence[End]:
        """The first of the untried pages: as many as the sample needs even if each turns out to be a recipe."""
        if self._size:
            return self._untried_pages
        lacking_recipes = ENOUGH_RECIPES - self.recipes
        lacking_pages = self._at_least - self._tried_count
        return self._untried_pages[: max(0, lacking_recipes, lacking_pages)]

    @property
    def is_hopeless(self) -> bool:
        """Whether the archive has withheld too much of it. One page is always let pass."""
        size = self._tried_count + len(self.needed_pages)
        return len(self.withheld) > max(1, _MOST_WITHHELD * size)

    def needs_request(self, end: End) -> bool:
        """Tell whether a page has to be asked for."""
        return end.body is not None and not self._cache.holds(self.selection.host, end.body)

    @property
    def is_unfinished(self) -> bool:
        """Whether it needs more pages, and may still get them."""
        return bool(self.needed_pages) and not self.is_hopeless

    def advance(self, prefetcher: Prefetcher, *, may_request: bool) -> None:
        """Add the next pages that are cached. Of the others, ask the source for at most one, so that hosts take turns.

        A page that the prefetcher will bring is left for a later turn.
        """
        while needed_pages := self.needed_pages:
            self._order(prefetcher, needed_pages)
            next_page = needed_pages[0]
            if prefetcher.will_bring(next_page.body):
                return
            if self.needs_request(next_page):
                if not may_request:
                    return
                may_request = False
            try:
                self.pages.append(page_at(next_page, self.selection, self._cache))
            except ArchiveError as error:
                if not self.withheld:
                    self._before_withheld = len(self.pages)
                self.withheld.append(error)

    def _order(self, prefetcher: Prefetcher, needed_pages: Sequence[End]) -> None:
        """Order the pages that are sure to be needed. Every host's first pages come before any host's later ones."""
        for position in range(self._ordered_count, self._tried_count + len(needed_pages)):
            body = self.selection.ends[position].body
            if body and self.selection.source.kind == "commoncrawl":
                prefetcher.order(self.selection.host, body, priority=position)
            self._ordered_count = position + 1

    def result(self, day: date) -> HostSample | None:
        """Give what has been fetched as the sample of a date. Give None if it is incomplete and retrieved no page."""
        selection = self.selection
        is_complete = not self.needed_pages and not self.withheld
        # What came before the trouble is a smaller sample, but a fair one.
        pages = self.pages[: self._before_withheld] if self.is_hopeless else self.pages
        if not is_complete and not any(page.content == "retrieved" for page in pages):
            return None
        saved_at = 0  # See `Sampling.saved_at`.
        if selection.of_saved_files:  # Their pages count as captured on the content date.
            pages = [page._replace(captured=f"{day}T00:00:00Z") for page in pages]
            files = [Path(end.capture.file) for end in selection.ends]
            saved_at = max((file.stat().st_mtime_ns for file in files if file.exists()), default=_SAVED_AT_UNKNOWN)
        sample = Sample(selection.host, tuple(pages))
        sampling = Sampling(
            day,
            sample_id(sample),
            selection.source.kind,
            selection.crawl or "",
            is_complete=is_complete,
            cut=self._cut(),
            is_barred=selection.barred,
            recogniser=recognition.VERSION,
            saved_at=saved_at,
            name=sample.name,
            tally=sample.tally(),
        )
        return HostSample(sample, sampling)

    def _cut(self) -> Cut:
        """Say what kept the sample from having more pages: enough recipes, `--pages`, or nothing."""
        if not self._size:
            return Cut.ENOUGH if self._untried_pages else Cut.NONE
        has_reached_size = len(self.selection.ends) == self._size
        # No sample has more than MAX_PAGES, so a `--pages` of that size has cut nothing off.
        return Cut.PAGES_OPTION if has_reached_size and self._size < MAX_PAGES else Cut.NONE


class Fetcher:
    """Fetches many samples side by side, so that a run which is cut short has some pages of each."""

    def __init__(self, work: Workspace, budget: Budget, on_page: OnPage | None = None) -> None:
        """`on_page` is called with the host and the page, for each page that a sample gains."""
        self._prefetcher = Prefetcher(work.content.source.bucket, work.cache)
        self._budget = budget
        self._on_page = on_page
        self._unfinished: list[HostFetch] = []
        self._last_round = time.monotonic()

    def close(self) -> None:
        """Stop fetching in the background."""
        self._prefetcher.close()

    def add(self, fetch: HostFetch) -> None:
        """Begin a sample. The prefetcher downloads its pages while the caller lists the next hosts."""
        self._unfinished.append(fetch)
        self._turn(fetch, may_request=True)
        if time.monotonic() - self._last_round > _SECONDS_BETWEEN_ROUNDS:
            self._unfinished = [each for each in self._unfinished if each.is_unfinished]
            for each in self._unfinished:
                self._turn(each, may_request=False)
            self._last_round = time.monotonic()

    def finish(self) -> None:
        """Fetch the rest of every sample."""
        with terminal.progress("Fetching pages", sum(len(fetch.needed_pages) for fetch in self._unfinished)) as advance:
            while unfinished := [fetch for fetch in self._unfinished if fetch.is_unfinished]:
                for fetch in unfinished:
                    self._budget.check()
                    needed = len(fetch.needed_pages)
                    self._turn(fetch, may_request=True)
                    advance(needed - len(fetch.needed_pages))
                next_pages = (fetch.needed_pages[0].body for fetch in unfinished if fetch.is_unfinished)
                if all(map(self._prefetcher.will_bring, next_pages)):
                    self._prefetcher.wait(_SECONDS_BETWEEN_ROUNDS)

    def _turn(self, fetch: HostFetch, *, may_request: bool) -> None:
        """Let one sample advance, and hand on its new pages."""
        before = len(fetch.pages)
        fetch.advance(self._prefetcher, may_request=may_request)
        if self._on_page:
            for page in fetch.pages[before:]:
                self._on_page(fetch.selection.host, page)
