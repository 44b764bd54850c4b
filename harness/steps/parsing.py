"""The parse step: give each version of a scraper's code the pages that it has not seen, and store what comes back."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import zip_longest

from harness.errors import TardirError
from harness.phrases import count, some_of
from harness.records.content import SampledPage
from harness.records.parsing import Environment, PageToParse, Parse
from harness.report import terminal
from harness.steps.probing import parse_pages
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import code_of

_SECONDS_BETWEEN_COMMITS = 2
# Up to this many pages, a core for each release is quicker than all cores for one release after another.
_FEW_PAGES = 200
_PAGES_WORTH_A_SESSION = 100  # Starting one takes as long as about ten pages.
_Parsed = tuple[PageToParse, Parse | None]


def parse_samples(work: Workspace, environments: Iterable[Environment], samples: Sequence[HostSample]) -> None:
    """Parse the samples in each environment that supports their hosts.

    At the end, raise if some pages were no longer in the cache.
    """
    is_alone = isinstance(environments, Sequence) and len(environments) == 1
    with closing(_ParseSessions(work)) as parser:
        try:
            for environment, its_samples in _batches(environments, samples):
                pages = parser.pages_left(environment, its_samples)
                if pages and (is_alone or len(pages) > _FEW_PAGES):
                    parser.parse_now(environment, pages)
                elif pages:
                    parser.parse_beside_others(environment, pages)
        except TardirError:  # A release that could not be installed costs the others nothing.
            parser.wait_until(0)
            raise
        parser.wait_until(0)
    if parser.unreadable:
        hosts = sorted({page.host for page in parser.unreadable.values()})
        raise TardirError(
            f"{count(len(parser.unreadable))} of {some_of(hosts)} could not be parsed: pruned from the cache, "
            f"or damaged. `tardir fetch --content-date {samples[0].sampling.day}` fetches them again."
        )


def _batches(
    environments: Iterable[Environment], samples: Sequence[HostSample]
) -> Iterator[tuple[Environment, list[HostSample]]]:
    """Pair each environment with the samples of its hosts. Those whose parses are not shared come apart."""
    for environment in environments:
        supported = [sample for sample in samples if sample.host in environment.scrapers]
        yield environment, [each for each in supported if environment.for_sample(each.sample) is environment]
        if unshared := [each for each in supported if environment.for_sample(each.sample) is not environment]:
            yield environment.for_sample(unshared[0].sample), unshared


class EarlyParser:
    """Parses recipes in the background while others are still being fetched.

    It only stores parses, which `parse_samples` then finds done. Whatever fails here, that step meets and reports.
    """

    def __init__(self, work: Workspace, environment: Environment) -> None:
        self._work, self._environment, self._parser = work, environment, _ParseSessions(work)
        self._waiting: list[PageToParse] = []
        self._begun: set[str] = set()

    def offer(self, host: str, page: SampledPage) -> None:
        """Take a page that has been fetched. Begin a session once enough are waiting, and the last one is over."""
        work, environment = self._work, self._environment
        # Without a server to wait for, the cores have no time to spare.
        if not work.source.traffic.requests or not page.page_id or page.skipped:
            return
        if work.ledger.adopt_parses(environment, host, [page.page_id], work.limits):
            self._waiting.append(PageToParse(host, page.url, page.page_id, str(work.cache.path(host, page.record_id))))
        with suppress(TardirError):
            self._parser.collect()
        if len(self._waiting) >= _PAGES_WORTH_A_SESSION and self._parser.is_idle:
            self._parser.begin(environment, self._waiting, work.jobs)
            self._begun.update(page.page_id for page in self._waiting)
            self._waiting = []

    def close(self, samples: Iterable[HostSample]) -> None:
        """Stop, and keep what is finished. `samples` are those that the offered pages became."""
        self._parser.close()
        for sample in samples:
            if not self._begun.isdisjoint(sample.to_parse):
                self._work.parsed.add((sample.sampling.sample, code_of(self._environment, sample.host)))


class _ParseSessions:
    def __init__(self, work: Workspace) -> None:
        self._work, self._budget = work, work.budget.part(1)
        self._pool = ThreadPoolExecutor(work.jobs)
        self._running: dict[Future[None], tuple[Environment, list[_Parsed], set[tuple[str, str]]]] = {}
        self._last_commit = time.monotonic()
        self.unreadable: dict[str, PageToParse] = {}

    def pages_left(self, environment: Environment, samples: Sequence[HostSample]) -> list[PageToParse]:
        """Record the trials, and list a page of every host in turn, so that a short run says something of each."""
        work, by_sample = self._work, []
        taken = {claim for *_, claims in self._running.values() for claim in claims}
        with work.store.transaction():
            if environment.release:
                whole = [(s.host, s.sampling) for s in samples if s.only is None and s.sample.to_parse]
                work.ledger.add_trials(environment, whole)
            for sample in samples:
                code = environment.id_for(sample.host)
                left = work.ledger.adopt_parses(environment, sample.host, sample.to_parse, work.limits)
                if left:
                    work.parsed.add((sample.sampling.sample, code_of(environment, sample.host)))
                free = (name for name in left if (code, name) not in taken and name not in self.unreadable)
                by_sample.append(work.pages_to_parse(sample, free))
        return list({page.page_id: page for turn in zip_longest(*by_sample) for page in turn if page}.values())

    def parse_now(self, environment: Environment, pages: Sequence[PageToParse]) -> None:
        """Parse on all cores."""
        self.wait_until(0)
        waiting: list[_Parsed] = []
        last_commit = time.monotonic()
        found = parse_pages(environment, pages, jobs=self._work.jobs, limits=self._work.limits, budget=self._budget)
        with terminal.progress(f"Parsing with {environment.name}", len(pages)) as advance, closing(found):
            try:
                for parsed in found:
                    waiting.append(parsed)
                    advance(1)
                    if time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                        self._store(environment, waiting)
                        last_commit = time.monotonic()
            finally:
                self._store(environment, waiting)

    def parse_beside_others(self, environment: Environment, pages: Sequence[PageToParse]) -> None:
        """Begin to parse on one core, once there is one free."""
        self.wait_until(self._work.jobs - 1)
        terminal.note(f"Parsing with {environment.name}: {count(len(pages))}")
        self.begin(environment, pages, jobs=1)

    @property
    def is_idle(self) -> bool:
        """Whether nothing is being parsed in the background."""
        return not self._running

    def begin(self, environment: Environment, pages: Sequence[PageToParse], jobs: int) -> None:
        """Begin to parse in the background."""
        waiting: list[_Parsed] = []

        def parse() -> None:
            for parsed in parse_pages(environment, pages, jobs=jobs, limits=self._work.limits, budget=self._budget):
                waiting.append(parsed)  # The main thread stores them as they come.

        claims = {(environment.id_for(page.host), page.page_id) for page in pages}
        self._running[self._pool.submit(parse)] = environment, waiting, claims

    def wait_until(self, running: int) -> None:
        """Store what comes in, until no more than that many releases are running."""
        while len(self._running) > running:
            wait(self._running, _SECONDS_BETWEEN_COMMITS, FIRST_COMPLETED)
            self.collect()

    def collect(self) -> None:
        """Store what has come in, if that is due, and raise what has stopped a session. This does not wait."""
        done = [future for future in self._running if future.done()]
        if done or time.monotonic() - self._last_commit >= _SECONDS_BETWEEN_COMMITS:
            self._store_running()
            self._last_commit = time.monotonic()
        for future in done:
            del self._running[future]
            future.result()

    def _store_running(self) -> None:
        for environment, waiting, _ in self._running.values():
            self._store(environment, waiting)

    def _store(self, environment: Environment, waiting: list[_Parsed]) -> None:
        work, batch = self._work, waiting[:]
        parses = ((page.host, parse) for page, parse in batch if parse)
        work.ledger.add_parses(environment, parses, work.limits)
        self.unreadable |= {page.page_id: page for page, parse in batch if not parse}
        del waiting[: len(batch)]

    def close(self) -> None:
        """End what is still running, and keep what it has finished."""
        self._budget.cancel()
        self._pool.shutdown()
        self._store_running()
