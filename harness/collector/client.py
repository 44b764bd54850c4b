"""The only way to a site: on the host, allowed by robots.txt, paced, counted and recorded."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from harness.collector import limits
from harness.collector.answers import Answer
from harness.collector.downloader import Downloader, NoAnswerError
from harness.collector.guard import require_public
from harness.collector.job import CollectJob, LeaveSite, StopReason, VisitCounts
from harness.collector.pace import Pace
from harness.collector.robots import Robots, robots_from
from harness.collector.sites import origin_of
from harness.collector.warcs import Warc
from harness.files import collected_dir

Recorder = Callable[[Answer], None]


class NotAllowedError(Exception):
    """The address is on another site, or robots.txt does not allow it."""


async def _follow(url: str, get: Callable[[str], Awaitable[Answer]], may_go_to: Callable[[str], bool]) -> Answer:
    answer = await get(url)
    for _ in range(limits.OTHER_HOPS):
        if answer.target is None or not may_go_to(answer.target):
            break
        answer = await get(answer.target)
    return answer


class SiteClient:
    """Sends all of one site's requests, one at a time."""

    def __init__(self, job: CollectJob, tally: VisitCounts, downloader: Downloader, pace: Pace) -> None:
        self._tally = tally
        self._site = tally.site
        self._named_sites = job.sites
        self._downloader = downloader
        self._pace = pace
        self._most_requests = limits.requests_a_host(job.pages, job.render)
        warc = Warc(collected_dir(job.data_dir) / self._site.host, job.clock)
        self._record_page: Recorder = warc.add_response
        self.record_discovery: Recorder = partial(warc.add_response, purpose="discovery")
        self._robots: dict[str, Robots] = {}
        self._refusals = 0
        self._one_at_a_time = asyncio.Lock()

    async def robots_for(self, url: str) -> Robots:
        """Return the rules for a URL. Each scheme and each spelling of the host has a robots.txt of its own."""
        origin = origin_of(url)
        if origin not in self._robots:
            try:
                answer = await _follow(f"{origin}/robots.txt", self._get_robots_txt, may_go_to=bool)
            except NoAnswerError as error:
                self._robots[origin] = Robots(None, StopReason.UNREACHABLE, str(error))
            else:
                self._robots[origin] = robots = robots_from(answer)
                if answer.url == f"{origin_of(answer.url)}/robots.txt":
                    self._robots.setdefault(origin_of(answer.url), robots)
                self._pace.keep_gap_of(robots.gap)
        return self._robots[origin]

    async def _get_robots_txt(self, url: str) -> Answer:
        """RFC 9309 has its redirects followed to other hosts too. Nothing else is ever asked of those."""
        try:
            await require_public(url, self._named_sites)
        except PermissionError as error:
            raise NoAnswerError(f"robots.txt redirects, and {error.strerror}") from None
        return await self._send(url, limits.ROBOTS_BYTES, self.record_discovery)

    def may_be_allowed(self, url: str) -> bool:
        """Tell whether a URL may be asked for, as far as is known without a request."""
        robots = self._robots.get(origin_of(url))
        return self._site.holds(url) and (robots is None or robots.allows(url))

    async def get(self, url: str, limit: int = limits.PAGE_BYTES, record: Recorder | None = None) -> Answer:
        """Fetch and record one URL, up to `limit` bytes. Raise NotAllowedError, NoAnswerError or LeaveSite."""
        async with self._one_at_a_time:
            if not self._site.holds(url) or not (await self.robots_for(url)).allows(url):
                raise NotAllowedError(url)
            return await self._send(url, limit, record or self._record_page)

    async def get_through_redirects(
        self, url: str, limit: int = limits.PAGE_BYTES, record: Recorder | None = None
    ) -> Answer:
        """Fetch as `get` does, and follow redirects that stay on the site."""
        return await _follow(url, partial(self.get, limit=limit, record=record), may_go_to=self._site.holds)

    async def _send(self, url: str, limit: int, record: Recorder) -> Answer:
        answer = await self._send_once(url, limit, record)
        return await self._send_once(url, limit, record) if answer.is_refusal else answer

    async def _send_once(self, url: str, limit: int, record: Recorder) -> Answer:
        if self._refusals >= limits.REFUSALS_IN_A_ROW:
            raise LeaveSite(StopReason.ASKED_TO_WAIT, f"429 or 503, {self._refusals} times in a row")
        if self._tally.requests >= self._most_requests:
            raise LeaveSite(StopReason.REQUEST_LIMIT, str(self._most_requests))
        await self._pace.wait()
        self._tally.requests += 1
        self._tally.activity = url
        # Noted before as well, in case the process is killed while it waits for the answer.
        self._pace.note_request()
        try:
            answer = await self._downloader.get(url, limit)
        finally:
            self._pace.note_request()
        self._refusals = self._refusals + 1 if answer.is_refusal else 0
        if answer.is_refusal:
            self._pace.back_off(answer.header("retry-after"))
        record(answer)
        return answer
