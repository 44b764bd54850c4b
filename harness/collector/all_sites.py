"""A whole run of `collect`: several sites at once, within the budget, until done or interrupted."""

import asyncio
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing

from filelock import FileLock, Timeout

from harness.collector import limits
from harness.collector.browser import Renderer
from harness.collector.chromium import Chromium, open_chromium
from harness.collector.client import SiteClient
from harness.collector.downloader import Downloader, open_downloader
from harness.collector.guard import GuardedLoop, named_endpoints, proxy_endpoints
from harness.collector.job import CollectJob, LeaveSite, StopReason, VisitState
from harness.collector.pace import Pace
from harness.collector.schedule import Schedule
from harness.collector.visit import visit

_LOCK_POLL_SECONDS = 0.2


def visit_sites(job: CollectJob, states: Sequence[VisitState]) -> None:
    """Visit the sites, and fill in each one's state. Ctrl-C ends the visits, and is not raised."""
    # The loop refuses to connect to private addresses, except for the sites and proxies that the user gave.
    allowed_endpoints = frozenset([*named_endpoints(job.sites), *proxy_endpoints()])
    with (
        closing(Schedule(job.data_dir)) as schedule,
        asyncio.Runner(loop_factory=lambda: GuardedLoop(allowed_endpoints)) as runner,
    ):
        try:
            unfinished_ending = runner.run(_visit_until_stopped(job, states, schedule))
        except ExceptionGroup as failures:
            raise _first_error(failures) from None
    for state in states:
        if state.ending is None:
            state.ending = unfinished_ending


def _first_error(failure: Exception) -> Exception:
    """Unwrap the exception groups in which asyncio's task groups put an error."""
    while isinstance(failure, ExceptionGroup):
        failure = failure.exceptions[0]
    return failure


async def _visit_until_stopped(job: CollectJob, states: Sequence[VisitState], schedule: Schedule) -> StopReason:
    """Visit the sites until all are done, the budget runs out or a signal comes. Return why any are unfinished."""
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    async with AsyncExitStack() as stack:
        chromium = await stack.enter_async_context(open_chromium()) if job.render else None
        downloader = await stack.enter_async_context(open_downloader())
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        racing = [
            tasks.create_task(_visit_all(job, states, schedule, downloader, chromium)),
            tasks.create_task(interrupted.wait()),
        ]
        await asyncio.wait(racing, timeout=job.budget, return_when=asyncio.FIRST_COMPLETED)
        for task in racing:
            task.cancel()
    return StopReason.INTERRUPTED if interrupted.is_set() else StopReason.OUT_OF_TIME


async def _visit_all(
    job: CollectJob,
    states: Sequence[VisitState],
    schedule: Schedule,
    downloader: Downloader,
    chromium: Chromium | None,
) -> None:
    """Visit a limited number of sites at once, each with a client and a pace of its own."""
    slots = asyncio.Semaphore(limits.HOSTS_AT_ONCE)

    async def visit_in_turn(state: VisitState) -> None:
        async with slots, _host_lock(job, state):
            client = SiteClient(job, state, downloader, Pace(state.site.host, job.rate, schedule, job.clock))
            renderer = Renderer(job, state, client, chromium) if chromium else None
            try:
                state.ending = await visit(job, state, client, schedule, renderer)
            except LeaveSite as reason:
                state.ending, state.detail = reason.ending, reason.detail

    async with asyncio.TaskGroup() as visits:
        for state in states:
            visits.create_task(visit_in_turn(state))


@asynccontextmanager
async def _host_lock(job: CollectJob, state: VisitState) -> AsyncIterator[None]:
    """Wait until no other run with this data folder is visiting the host, so that its rate holds for all runs."""
    lock = FileLock(job.data_dir / "collecting" / f"{state.site.host}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            state.activity = "waiting for another run to finish with this host"
            await asyncio.sleep(_LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()
