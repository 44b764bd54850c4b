"""Fetch and parse the index's pages in batches, so that memory does not grow with the index.

A *batch* is parsed at once, and may span hosts. It is handed on in *groups*, each with a few addresses of one host.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from harness.archive.prefetching import Prefetcher
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import collected_pages
from harness.audit.finding import IndexedPage, Withheld, find_pages
from harness.budget import Budget, OutOfTimeError
from harness.errors import ArchiveError
from harness.page import recognition
from harness.phrases import count
from harness.records.content import Cut, Sample, SampledPage
from harness.records.observations import Sampling
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import sample_id

# A batch is parsed in one session of pytest, whose start takes about a second.
_ADDRESSES_PER_BATCH = 500
# With a slow source a batch ends sooner, so that the bar moves.
_SECONDS_TO_FETCH_A_BATCH = 30
# The pages of a group are judged together, and are all in memory then.
_ADDRESSES_PER_GROUP = 50


class AddressGroup(NamedTuple):
    """A few addresses of one host, and the recipes at their ends."""

    indexed_pages: Sequence[IndexedPage]
    recipes: HostSample


class IndexPass:
    """One pass over the index's addresses on some hosts."""

    def __init__(self, work: Workspace, hosts: Collection[str]) -> None:
        """`hosts` are those of all shards."""
        assert work.team.index
        self._work = work
        self._all_hosts = hosts
        self._window = work.content.window
        self.addresses = {host: work.team.index.addresses[host] for host in work.content.shard.share(hosts)}
        self.total = sum(map(len, self.addresses.values()))
        self.withheld = 0  # addresses that the source could not give
        self._first_error = ""

    @property
    def trouble(self) -> str:
        """A sentence on the addresses that the source withheld, if there are any."""
        if not self.withheld:
            return ""
        return f"{count(self.withheld)} could not be read from the source, and so not checked: {self._first_error}"

    def run(
        self,
        title: str,
        environments: Sequence[Environment],
        use: Callable[[AddressGroup], None],
        is_done: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """Hand `use` each group, once every environment has parsed it. Addresses that are done are passed over.

        If parsing is cut short, `use` still gets the last batch's groups, some of whose pages then have no parse.
        """
        work = self._work
        if not self.total:
            return
        source = work.open_source(self._all_hosts)
        prefetcher = Prefetcher(work.content.source.bucket, work.cache)
        with closing(source), closing(prefetcher), terminal.sole_progress(title, self.total) as advance:
            # A source that is out of reach ends the run here.
            if newest := next(filter(self._window.overlaps, source.crawls()), None):
                source.expect(self.addresses, newest)
            for batch in _batches(self._found(source, prefetcher, is_done, advance), work.budget):
                groups = list(_groups(work, batch))
                try:
                    for environment in environments:
                        parse_samples(work, [environment], [group.recipes for group in groups])
                finally:
                    for group in groups:
                        use(group)
                        advance(len(group.indexed_pages))

    def _found(
        self, source: Source, prefetcher: Prefetcher, is_done: Callable[[str], bool], advance: Callable[[int], None]
    ) -> Iterator[IndexedPage]:
        """Yield each address that is not done, with its page. Those that the source withholds are only counted."""
        work = self._work
        for host, addresses in self.addresses.items():
            left = [address for address in addresses if not is_done(address)]
            advance(len(addresses) - len(left))
            sources = [source, *filter(None, [collected_pages(work.folder.path, host)])]
            for found in find_pages(host, left, sources, self._window, work.cache, prefetcher):
                if isinstance(found, Withheld):
                    self.withheld += found.addresses
                    self._first_error = self._first_error or str(found.error)
                    advance(found.addresses)
                else:
                    yield found
                work.budget.check()


def _batches(indexed_pages: Iterator[IndexedPage], budget: Budget) -> Iterator[list[IndexedPage]]:
    """Cut the pages into batches. If the source or the time gives out, yield the last pages before raising."""
    batch = []
    began = time.monotonic()
    try:
        for each in indexed_pages:
            batch.append(each)
            # Stop fetching once it has taken as long as the budget has left, so that there is as long for parsing.
            seconds = min(_SECONDS_TO_FETCH_A_BATCH, max(1, budget.left()))
            if len(batch) == _ADDRESSES_PER_BATCH or time.monotonic() - began > seconds:
                yield batch
                batch = []
                began = time.monotonic()
    except (ArchiveError, OutOfTimeError):
        yield batch
        raise
    yield batch


def _groups(work: Workspace, batch: Sequence[IndexedPage]) -> Iterator[AddressGroup]:
    """Cut a batch into groups, each of one host. A recipe that several addresses lead to is parsed once."""
    for host, of_host in groupby(batch, lambda found: found.host):
        found = list(of_host)
        for start in range(0, len(found), _ADDRESSES_PER_GROUP):
            some = found[start : start + _ADDRESSES_PER_GROUP]
            pages = [each.page for each in some if each.page]
            recipes = {page.page_id: page for page in pages if page.page_id and not page.skipped}
            yield AddressGroup(some, unstored_sample(work, host, list(recipes.values())))


def unstored_sample(work: Workspace, host: str, pages: Sequence[SampledPage]) -> HostSample:
    """Make a sample for the parse and judge steps. Only its parses get stored, so no later command takes it up."""
    sample = Sample(host, tuple(pages))
    sampling = Sampling(
        work.content.day,
        sample_id(sample),
        work.content.source.kind,
        crawl="",
        is_complete=True,
        cut=Cut.NONE,
        is_barred=False,
        recogniser=recognition.VERSION,
        saved_at=0,  # no time of saving
        name=sample.name,
        tally=sample.tally(),
    )
    return HostSample(sample, sampling, only=frozenset(range(len(pages))))
