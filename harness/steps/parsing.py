"""The parse step: give each version of a scraper's code the pages that it has not seen, and store what comes back.

A *session* is one run of pytest in one release's environment (see `probing.py`). A release with many pages gets all
cores for its session. Releases with few pages run side by side in threads, on one core each. Only the main thread
writes to the store.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import zip_longest
from typing import NamedTuple

from harness.errors import TardirError
from harness.phrases import count, some_of
from harness.records.content import SampledPage
from harness.records.observations import Trial
from harness.records.parsing import Environment, PageToParse, Parse
from harness.report import terminal
from harness.steps.ending import Ending
from harness.steps.probing import parse_pages
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import code_of

_SECONDS_BETWEEN_COMMITS = 2
# Up to this many pages, a core for each release is quicker than all cores for one release after another.
_FEW_PAGES = 200
_PAGES_WORTH_A_SESSION = 100  # Starting one takes as long as about ten pages.
_ParsedPage = tuple[PageToParse, Parse | None]  # None if the page's record is gone or damaged


def parse_samples(
    work: Workspace, environments: Iterable[Environment], samples: Sequence[HostSample], ending: Ending | None = None
) -> set[Trial]:
    """Parse the samples in each environment that supports their hosts. Give the trials that had pages to parse.

    At the end, raise if some pages were no longer in the cache. Given `ending`, it holds back whatever stops this step,
    and the trials that were begun by then are returned all the same.
    """
    sessions = _ParseSessions(work)
    if ending:
        ending.step(_parse_all, sessions, environments, samples)
    else:
        _parse_all(sessions, environments, samples)
    return sessions.trials


def _parse_all(sessions: "_ParseSessions", environments: Iterable[Environment], samples: Sequence[HostSample]) -> None:
    is_only_one = isinstance(environments, Sequence) and len(environments) == 1
    with closing(sessions):
        try:
            for environment, its_samples in _batches(environments, samples):
                pages = sessions.pages_left(environment, its_samples)
                if not pages:
                    continue
                if is_only_one or len(pages) > _FEW_PAGES:
                    sessions.parse_now(environment, pages)
                else:
                    sessions.parse_beside_others(environment, pages)
        except TardirError:  # A release that could not be installed costs the others nothing.
            sessions.wait_until(running=0)
            raise
        sessions.wait_until(running=0)
    if sessions.unreadable:
        hosts = sorted({page.host for page in sessions.unreadable.values()})
        raise TardirError(
            f"{count(len(sessions.unreadable))} of {some_of(hosts)} could not be parsed: pruned from the cache, "
            f"or damaged. `tardir fetch --content-date {samples[0].sampling.day}` fetches them again."
        )


def _batches(
    environments: Iterable[Environment], samples: Sequence[HostSample]
) -> Iterator[tuple[Environment, list[HostSample]]]:
    """Pair each environment with the samples of its hosts.

    Samples whose parses are stored under other ids (see `Environment.for_sample`) come in a batch of their own.
    """
    for environment in environments:
        supported = [sample for sample in samples if sample.host in environment.scrapers]
        usual = [each for each in supported if environment.for_sample(each.sample) is environment]
        others = [each for each in supported if environment.for_sample(each.sample) is not environment]
        yield environment, usual
        if others:
            yield environment.for_sample(others[0].sample), others


class EarlyParser:
    """Parses recipes in the background while others are still being fetched.

    It only stores parses, which `parse_samples` then finds done. Whatever fails here, that step meets and reports.
    """

    def __init__(self, work: Workspace, environment: Environment) -> None:
        self._work = work
        self._environment = environment
        self._sessions = _ParseSessions(work)
        self._waiting: list[PageToParse] = []
        self._begun: set[str] = set()  # the ids of the pages that were given to a session

    def offer(self, host: str, page: SampledPage) -> None:
        """Take a page that has been fetched. Begin a session once enough are waiting, and the last one is over."""
        work = self._work
        if not work.content.source.traffic.requests:  # Without a server to wait for, the cores have no time to spare.
            return
        if not page.page_id or page.skipped:
            return
        unparsed = work.ledger.adopt_parses(self._environment, host, [page.page_id], work.limits)
        if unparsed:
            self._waiting.append(PageToParse(host, page.url, page.page_id, str(work.cache.path(host, page.record_id))))
        with suppress(TardirError):
            self._sessions.collect()
        if len(self._waiting) >= _PAGES_WORTH_A_SESSION and self._sessions.is_idle:
            self._sessions.begin(self._environment, self._waiting, work.jobs)
            self._begun.update(page.page_id for page in self._waiting)
            self._waiting = []

    def trials_begun(self, samples: Iterable[HostSample]) -> set[Trial]:
        """Give a trial for each of `samples` of which it has begun to parse some pages."""
        return {_trial(self._environment, sample) for sample in samples if not self._begun.isdisjoint(sample.to_parse)}

    def close(self) -> None:
        """Stop, and keep what is finished."""
        self._sessions.close()


def _trial(environment: Environment, sample: HostSample) -> Trial:
    return Trial(sample.sampling.sample, code_of(environment, sample.host))


class _BackgroundSession(NamedTuple):
    """A session that runs in a thread."""

    environment: Environment
    unstored: list[_ParsedPage]  # The thread adds to the end, and the main thread takes from the start.
    claims: set[tuple[str, str]]  # the code and id of each of its pages, which no other session is to parse


class _ParseSessions:
    """Runs sessions, and stores their parses every few seconds."""

    def __init__(self, work: Workspace) -> None:
        self._work = work
        self._budget = work.budget.part(1)  # Its own copy, which `close` cancels to stop the threads.
        self._pool = ThreadPoolExecutor(work.jobs)
        self._running: dict[Future[None], _BackgroundSession] = {}
        self._last_commit = time.monotonic()
        self.trials: set[Trial] = set()  # those that had pages to parse
        self.unreadable: dict[str, PageToParse] = {}  # by id, the pages whose records are gone or damaged

    @property
    def is_idle(self) -> bool:
        """Whether nothing is being parsed in the background."""
        return not self._running

    def pages_left(self, environment: Environment, samples: Sequence[HostSample]) -> list[PageToParse]:
        """Record that a release is run on `samples`, and list the pages that it still has to parse.

        The list has a page of every host in turn, so that a run which is cut short says something of each.
        """
        work = self._work
        claimed = {claim for session in self._running.values() for claim in session.claims}
        by_sample = []
        with work.store.transaction():
            if environment.release:  # A checkout, or a part of a sample, gets no stored result.
                whole = [(each.host, each.sampling) for each in samples if each.only is None and each.sample.to_parse]
                work.ledger.add_trials(environment, whole)
            for sample in samples:
                unparsed = work.ledger.adopt_parses(environment, sample.host, sample.to_parse, work.limits)
                if unparsed:
                    self.trials.add(_trial(environment, sample))
                code = environment.id_for(sample.host)
                free = [page for page in unparsed if (code, page) not in claimed and page not in self.unreadable]
                by_sample.append(work.pages_to_parse(sample, free))
        in_turn = (page for turn in zip_longest(*by_sample) for page in turn if page)
        return list({page.page_id: page for page in in_turn}.values())  # Two samples of a host may share a page.

    def parse_now(self, environment: Environment, pages: Sequence[PageToParse]) -> None:
        """Parse on all cores, and return when that is done."""
        self.wait_until(running=0)
        unstored: list[_ParsedPage] = []
        last_commit = time.monotonic()
        found = parse_pages(environment, pages, jobs=self._work.jobs, limits=self._work.limits, budget=self._budget)
        with terminal.progress(f"Parsing with {environment.name}", len(pages)) as advance, closing(found):
            try:
                for parsed in found:
                    unstored.append(parsed)
                    advance(1)
                    if time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                        self._store(environment, unstored)
                        last_commit = time.monotonic()
            finally:
                self._store(environment, unstored)

    def parse_beside_others(self, environment: Environment, pages: Sequence[PageToParse]) -> None:
        """Begin to parse on one core, once there is one free."""
        self.wait_until(running=self._work.jobs - 1)
        terminal.note(f"Parsing with {environment.name}: {count(len(pages))}")
        self.begin(environment, pages, jobs=1)

    def begin(self, environment: Environment, pages: Sequence[PageToParse], jobs: int) -> None:
        """Begin to parse in the background."""
        unstored: list[_ParsedPage] = []

        def parse() -> None:
            for parsed in parse_pages(environment, pages, jobs=jobs, limits=self._work.limits, budget=self._budget):
                unstored.append(parsed)  # The main thread stores them as they come.

        claims = {(environment.id_for(page.host), page.page_id) for page in pages}
        self._running[self._pool.submit(parse)] = _BackgroundSession(environment, unstored, claims)

    def wait_until(self, *, running: int) -> None:
        """Store what comes in, until no more than that many sessions are running."""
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

    def close(self) -> None:
        """End what is still running, and keep what it has finished."""
        self._budget.cancel()
        self._pool.shutdown()
        self._store_running()

    def _store_running(self) -> None:
        for session in self._running.values():
            self._store(session.environment, session.unstored)

    def _store(self, environment: Environment, unstored: list[_ParsedPage]) -> None:
        """Move parses from a list into the store. Another thread may add to the list meanwhile."""
        batch = unstored.copy()
        parses = [(page.host, parse) for page, parse in batch if parse]
        self._work.ledger.add_parses(environment, parses, self._work.limits)
        self.unreadable |= {page.page_id: page for page, parse in batch if not parse}
        del unstored[: len(batch)]
