"""Rendering a page. The browser's every request is answered by the polite client, or refused."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error, Page, Route

from harness.addresses import host_of
from harness.collector import limits, renderings
from harness.collector.answers import Answer
from harness.collector.chromium import Chromium
from harness.collector.client import NotAllowedError, SiteClient
from harness.collector.downloader import NoAnswerError
from harness.collector.job import CollectJob, VisitCounts
from harness.collector.sites import request_url
from harness.collector.warcs import Warc
from harness.page import recognition
from harness.page.document import Document

_KINDS_THAT_BUILD_A_PAGE = {"script", "stylesheet", "xhr", "fetch"}
_QUIET_SECONDS = 1.0
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Rendered:
    """A page after its scripts have run."""

    html: str
    is_recipe: bool


class Renderer:
    """Renders the pages of one site, which share their scripts and styles."""

    def __init__(self, job: CollectJob, tally: VisitCounts, client: SiteClient, chromium: Chromium) -> None:
        self._job = job
        self._tally = tally
        self._client = client
        self._chromium = chromium
        self._warc = Warc(renderings.folder_of(job.data_dir, tally.site.host), job.clock)
        self._resources: dict[str, Answer | None] = {}

    async def render(self, served: Answer, served_is_recipe: bool) -> Rendered | None:
        """Run a page's scripts, and store the result with a thumbnail. Return None if the browser fails."""
        load = _Load(served, self)
        try:
            async with self._chromium.fresh_profile() as profile:
                await profile.route("**/*", load.answer)
                html, png = await load.run(await profile.new_page())
        except (Error, TimeoutError):
            self._tally.failed_renderings += 1
            return None
        is_recipe = recognition.is_recipe(Document(html))
        only_after_scripts = is_recipe and not served_is_recipe
        self._tally.only_after_scripts += only_after_scripts
        renderings.keep(
            self._job.data_dir,
            self._warc,
            served.url,
            html,
            png,
            only_after_scripts=only_after_scripts,
            not_loaded=load.other_hosts - {self._tally.site.host},
        )
        return Rendered(html, is_recipe)

    def needs_no_request(self, url: str) -> bool:
        """Tell whether `resource` can answer without a request."""
        return url in self._resources or not self._may_ask(url)

    def _may_ask(self, url: str) -> bool:
        return self._client.may_be_allowed(url) and not self._job.stop_words.stop(url)

    async def resource(self, url: str) -> Answer | None:
        """Fetch a script, style sheet or data for a page, once a site. Return None if it is not to be had."""
        if not self.needs_no_request(url):
            try:
                answer = await self._client.get_through_redirects(url, record=self._warc.add_response)
            except (NoAnswerError, NotAllowedError):
                answer = None
            if sum(len(part.body) for part in self._resources.values() if part) > limits.RENDER_CACHE_BYTES:
                self._resources.clear()
            # The browser would follow a redirect by itself.
            self._resources[url] = None if answer and 300 <= answer.status < 400 else answer
        return self._resources.get(url)


class _Load:
    """One page in the browser."""

    def __init__(self, served: Answer, renderer: Renderer) -> None:
        self._served = served
        self._renderer = renderer
        self._has_served = False
        self._waiting: asyncio.Queue[tuple[str, Route]] = asyncio.Queue()
        self.other_hosts: set[str] = set()

    async def answer(self, route: Route) -> None:
        """Serve the page itself, queue a request for something that builds it, and refuse all else."""
        request = route.request
        url = request_url(request.url)
        with suppress(Error):  # The page has gone meanwhile.
            if request.is_navigation_request():
                await self._navigate(route)
            elif url and request.method == "GET" and request.resource_type in _KINDS_THAT_BUILD_A_PAGE:
                self.other_hosts.add(host_of(url))
                self._waiting.put_nowait((url, route))
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        if self._has_served:
            # Unlike an abort, "no content" leaves the page where it is.
            await route.fulfill(status=204)
        else:
            self._has_served = True
            kind = self._served.header("content-type").partition(";")[0]
            await route.fulfill(content_type=f"{kind}; charset=utf-8", body=self._served.text)

    async def run(self, page: Page) -> tuple[str, bytes]:
        """Load the page until it is quiet, and return its HTML and a screenshot."""
        await page.goto(self._served.url, wait_until="commit")
        await self._serve_until_quiet(page)
        async with asyncio.timeout(limits.RENDER_SECONDS):
            return (await page.content())[: limits.PAGE_BYTES], await page.screenshot()

    async def _serve_until_quiet(self, page: Page) -> None:
        """Time spent waiting for the host's pace is not the page's."""
        requests = 0
        last_busy = time.monotonic()
        deadline = last_busy + limits.RENDER_SECONDS
        while time.monotonic() < deadline:
            if not self._waiting.empty():
                url, route = self._waiting.get_nowait()
                needs_no_request = self._renderer.needs_no_request(url)
                requests += not needs_no_request
                asked = time.monotonic()
                part = (
                    await self._renderer.resource(url)
                    if needs_no_request or requests <= limits.RENDER_REQUESTS
                    else None
                )
                deadline += time.monotonic() - asked
                await _fulfil(route, part)
                last_busy = time.monotonic()
            elif not await _has_loaded(page):
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > _QUIET_SECONDS and self._waiting.empty():
                return
        while not self._waiting.empty():
            await _fulfil(self._waiting.get_nowait()[1], None)


async def _has_loaded(page: Page) -> bool:
    await asyncio.sleep(_POLL_SECONDS)
    with suppress(TimeoutError):
        # A page that is blocked on a request, or in an endless loop, gives no reply.
        return bool(await asyncio.wait_for(page.evaluate("document.readyState === 'complete'"), _QUIET_SECONDS))
    return False


async def _fulfil(route: Route, part: Answer | None) -> None:
    with suppress(Error):  # The page no longer wants it.
        if part is None:
            await route.abort()
        else:
            await route.fulfill(status=part.status, content_type=part.header("content-type"), body=part.body)
