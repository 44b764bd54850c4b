"""The client through which every request to a site goes.

It checks that the URL is on the site and that robots.txt allows it, waits for the site's pace, counts the request,
and writes the answer to the WARC file. A retry and each hop of a redirect are requests like any other.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from harness.collector import limits
from harness.collector.answers import Answer
from harness.collector.downloader import Downloader, NoAnswerError
from harness.collector.guard import require_public
from harness.collector.job import CollectJob, LeaveSite, StopReason, VisitState
from harness.collector.pace import Pace
from harness.collector.robots import Robots, robots_from
from harness.collector.sites import origin_of
from harness.collector.warcs import Warc
from harness.files import collected_dir

Recorder = Callable[[Answer], None]


class NotAllowedError(Exception):
    """The address is on another site, or robots.txt does not allow it."""


async def _follow_redirects(
    url: str, get: Callable[[str], Awaitable[Answer]], may_go_to: Callable[[str], bool]
) -> Answer:
    """Fetch a URL and the targets of its redirects. The result is still a redirect if one was not followed."""
    answer = await get(url)
    for _ in range(limits.OTHER_HOPS):
        if answer.target is None or not may_go_to(answer.target):
            break
        answer = await get(answer.target)
    return answer


class SiteClient:
    """Sends all of one site's requests, one at a time."""

    def __init__(self, job: CollectJob, state: VisitState, downloader: Downloader, pace: Pace) -> None:
        self._state = state
        self._site = state.site
        self._named_sites = job.sites
        self._downloader = downloader
        self._pace = pace
        self._request_limit = limits.requests_per_host(job.pages, job.render)
        warc = Warc(collected_dir(job.data_dir) / self._site.host, job.clock)
        self._record_page: Recorder = warc.add_response
        # For robots.txt and sitemaps, which the health check must not take for pages.
        self.record_discovery: Recorder = partial(warc.add_response, purpose="discovery")
        self._robots: dict[str, Robots] = {}
        self._refusals_in_a_row = 0
        self._one_at_a_time = asyncio.Lock()

    async def robots_for(self, url: str) -> Robots:
        """Return the rules for a URL. Each scheme and each spelling of the host has a robots.txt of its own."""
        origin = origin_of(url)
        if origin not in self._robots:
            self._robots[origin] = await self._fetch_robots(origin)
        return self._robots[origin]

    async def _fetch_robots(self, origin: str) -> Robots:
        """Fetch and read an origin's robots.txt, and slow the pace if it asks for that."""
        try:
            # RFC 9309 has these redirects followed to other hosts too. Nothing else is ever asked of those.
            answer = await _follow_redirects(f"{origin}/robots.txt", self._get_robots_txt, may_go_to=lambda _: True)
        except NoAnswerError as error:
            return Robots(None, StopReason.UNREACHABLE, str(error))
        robots = robots_from(answer)
        final_origin = origin_of(answer.url)
        if answer.url == f"{final_origin}/robots.txt":
            # After a redirect to https or `www.`, that origin's own file need not be fetched again.
            self._robots.setdefault(final_origin, robots)
        self._pace.widen_gap(robots.gap)
        return robots

    async def _get_robots_txt(self, url: str) -> Answer:
        """Fetch robots.txt or a target of its redirects, which may be on another host if that is public."""
        try:
            await require_public(url, self._named_sites)
        except PermissionError as error:
            raise NoAnswerError(f"robots.txt redirects, and {error.strerror}") from None
        return await self._send(url, limits.ROBOTS_BYTES, self.record_discovery)

    def may_be_allowed(self, url: str) -> bool:
        """Tell whether a URL is on the site, and not forbidden by a robots.txt that has been read so far."""
        robots = self._robots.get(origin_of(url))
        return self._site.holds(url) and (robots is None or robots.allows(url))

    async def get(self, url: str, limit: int = limits.PAGE_BYTES, record: Recorder | None = None) -> Answer:
        """Fetch up to `limit` bytes of one URL, and follow no redirect.

        The answer is stored as a page, or else given to `record`. Raise NotAllowedError, NoAnswerError or LeaveSite.
        """
        async with self._one_at_a_time:
            if not self._site.holds(url):
                raise NotAllowedError(url)
            robots = await self.robots_for(url)
            if not robots.allows(url):
                raise NotAllowedError(url)
            return await self._send(url, limit, record or self._record_page)

    async def get_through_redirects(
        self, url: str, limit: int = limits.PAGE_BYTES, record: Recorder | None = None
    ) -> Answer:
        """Fetch as `get` does, and follow redirects that stay on the site."""
        return await _follow_redirects(url, partial(self.get, limit=limit, record=record), may_go_to=self._site.holds)

    async def _send(self, url: str, limit: int, record: Recorder) -> Answer:
        """Send a request. After a 429 or 503, try once more, when the pause that it asks for is over."""
        answer = await self._send_once(url, limit, record)
        if answer.is_refusal:
            answer = await self._send_once(url, limit, record)
        return answer

    async def _send_once(self, url: str, limit: int, record: Recorder) -> Answer:
        """Wait for the pace, send a request and record the answer. Raise LeaveSite if no more may be sent."""
        if self._refusals_in_a_row >= limits.REFUSALS_IN_A_ROW:
            raise LeaveSite(StopReason.ASKED_TO_WAIT, f"429 or 503, {self._refusals_in_a_row} times in a row")
        if self._state.requests >= self._request_limit:
            raise LeaveSite(StopReason.REQUEST_LIMIT, str(self._request_limit))
        await self._pace.wait()
        self._state.requests += 1
        self._state.activity = url
        # Noted before as well, in case the process is killed while it waits for the answer.
        self._pace.note_request()
        try:
            answer = await self._downloader.get(url, limit)
        finally:
            self._pace.note_request()
        if answer.is_refusal:
            self._refusals_in_a_row += 1
            self._pace.back_off(answer.header("retry-after"))
        else:
            self._refusals_in_a_row = 0
        record(answer)
        return answer
