"""A whole run: several sites at once, within the budget, until done or interrupted."""

import asyncio
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress

from filelock import FileLock, Timeout

from harness.collector import limits
from harness.collector.browser import Renderer
from harness.collector.chromium import Chromium, open_chromium
from harness.collector.client import SiteClient
from harness.collector.downloader import Downloader, open_downloader
from harness.collector.guard import GuardedLoop, named_endpoints, proxy_endpoints
from harness.collector.job import CollectJob, LeaveSite, StopReason, VisitCounts
from harness.collector.pace import Pace
from harness.collector.schedule import Schedule
from harness.collector.visit import visit

_LOCK_POLL_SECONDS = 0.2


def crawl(job: CollectJob, tallies: Sequence[VisitCounts]) -> None:
    """Visit each tally's site and give it an ending. Ctrl-C is one of the endings, not an exception."""
    named = frozenset([*named_endpoints(job.sites), *proxy_endpoints()])
    with closing(Schedule(job.data_dir)) as schedule, asyncio.Runner(loop_factory=lambda: GuardedLoop(named)) as runner:
        try:
            early_ending = runner.run(_crawl(job, tallies, schedule))
        except ExceptionGroup as failures:
            raise _first_of(failures) from None
    for tally in tallies:
        tally.ending = tally.ending or early_ending


def _first_of(failure: Exception) -> Exception:
    return _first_of(failure.exceptions[0]) if isinstance(failure, ExceptionGroup) else failure


async def _crawl(job: CollectJob, tallies: Sequence[VisitCounts], schedule: Schedule) -> StopReason:
    """Visit the sites, and return the ending for those that did not get to one of their own."""
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    async with AsyncExitStack() as stack:
        chromium = await stack.enter_async_context(open_chromium()) if job.render else None
        downloader = await stack.enter_async_context(open_downloader())
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        racing = [
            tasks.create_task(_visit_all(job, tallies, schedule, downloader, chromium)),
            tasks.create_task(interrupted.wait()),
        ]
        await asyncio.wait(racing, timeout=job.budget, return_when=asyncio.FIRST_COMPLETED)
        for task in racing:
            task.cancel()
    return StopReason.INTERRUPTED if interrupted.is_set() else StopReason.OUT_OF_TIME


async def _visit_all(
    job: CollectJob,
    tallies: Sequence[VisitCounts],
    schedule: Schedule,
    downloader: Downloader,
    chromium: Chromium | None,
) -> None:
    room = asyncio.Semaphore(limits.HOSTS_AT_ONCE)

    async def visit_in_turn(tally: VisitCounts) -> None:
        async with room, _sole_visitor(job, tally):
            client = SiteClient(job, tally, downloader, Pace(tally.site.host, job.rate, schedule, job.clock))
            renderer = Renderer(job, tally, client, chromium) if chromium else None
            try:
                tally.ending = await visit(job, tally, client, schedule, renderer)
            except LeaveSite as reason:
                tally.ending, tally.detail = reason.ending, reason.detail

    async with asyncio.TaskGroup() as visits:
        for tally in tallies:
            visits.create_task(visit_in_turn(tally))


@asynccontextmanager
async def _sole_visitor(job: CollectJob, tally: VisitCounts) -> AsyncIterator[None]:
    """Runs that share a data folder take turns at a host, so that its rate holds for all of them together."""
    lock = FileLock(job.data_dir / "collecting" / f"{tally.site.host}.lock")
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(blocking=False)
        if not lock.is_locked:
            tally.activity = "waiting for another run to finish with this host"
            await asyncio.sleep(_LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()
