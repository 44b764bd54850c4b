"""Running a page's scripts in Chromium, for `--render`.

The browser has no network. It is handed the page that the collector already fetched, and each of its requests is
intercepted. Those for *resources* (scripts, style sheets and data) are queued, and fetched one at a time through the
site's client, under the same rules as pages. All others are refused.
"""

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
from harness.collector.job import CollectJob, VisitState
from harness.collector.sites import request_url
from harness.collector.warcs import Warc
from harness.page import recognition
from harness.page.document import Document

_RESOURCE_TYPES = {"script", "stylesheet", "xhr", "fetch"}
# A page is finished when it has loaded and then asked for nothing for this long.
_QUIET_SECONDS = 1.0
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Rendered:
    """A page after its scripts have run."""

    html: str
    is_recipe: bool


class Renderer:
    """Renders the pages of one site, which share their scripts and styles."""

    def __init__(self, job: CollectJob, state: VisitState, client: SiteClient, chromium: Chromium) -> None:
        self._job = job
        self._state = state
        self._client = client
        self._chromium = chromium
        self._warc = Warc(renderings.folder_of(job.data_dir, state.site.host), job.clock)
        self._resources: dict[str, Answer | None] = {}

    async def render(self, served: Answer, served_is_recipe: bool) -> Rendered | None:
        """Run a page's scripts, and store the result with a thumbnail. Return None if the browser fails."""
        load = _PageLoad(served, self)
        try:
            async with self._chromium.fresh_profile() as profile:
                await profile.route("**/*", load.intercept)
                html, png = await load.run(await profile.new_page())
        except (Error, TimeoutError):
            self._state.failed_renderings += 1
            return None
        is_recipe = recognition.is_recipe(Document(html))
        only_after_scripts = is_recipe and not served_is_recipe
        if only_after_scripts:
            self._state.only_after_scripts += 1
        renderings.keep(
            self._job.data_dir,
            self._warc,
            served.url,
            html,
            png,
            only_after_scripts=only_after_scripts,
            not_loaded=load.hosts_asked_for - {self._state.site.host},
        )
        return Rendered(html, is_recipe)

    def needs_request(self, url: str) -> bool:
        """Tell whether `resource` would ask the site for a URL: it is allowed, and not cached yet."""
        return url not in self._resources and self._client.may_be_allowed(url) and not self._job.stop_words.match(url)

    async def resource(self, url: str) -> Answer | None:
        """Return a script, style sheet or data, from the cache or the site. Return None if it is not to be had."""
        if self.needs_request(url):
            answer = await self._fetch_resource(url)
            cached_bytes = sum(len(cached.body) for cached in self._resources.values() if cached)
            if cached_bytes > limits.RENDER_CACHE_BYTES:
                self._resources.clear()
            self._resources[url] = answer
        return self._resources.get(url)

    async def _fetch_resource(self, url: str) -> Answer | None:
        try:
            answer = await self._client.get_through_redirects(url, record=self._warc.add_response)
        except (NoAnswerError, NotAllowedError):
            return None
        # The client would not follow this redirect. If the browser were handed it, it would follow it by itself.
        if 300 <= answer.status < 400:
            return None
        return answer


class _PageLoad:
    """Loads one page in the browser, and answers the requests that the page makes."""

    def __init__(self, served: Answer, renderer: Renderer) -> None:
        self._served = served
        self._renderer = renderer
        self._has_served = False
        self._waiting: asyncio.Queue[tuple[str, Route]] = asyncio.Queue()
        self._requests = 0
        self.hosts_asked_for: set[str] = set()

    async def intercept(self, route: Route) -> None:
        """Take a request of the browser's: serve the page itself, queue a resource, and refuse all else."""
        request = route.request
        url = request_url(request.url)
        with suppress(Error):  # The page has gone meanwhile.
            if request.is_navigation_request():
                await self._navigate(route)
            elif url and request.method == "GET" and request.resource_type in _RESOURCE_TYPES:
                self.hosts_asked_for.add(host_of(url))
                self._waiting.put_nowait((url, route))
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        """Answer the first navigation with the page. Later ones, by a script or a frame, get nothing."""
        if self._has_served:
            # Unlike an abort, "no content" leaves the page where it is.
            await route.fulfill(status=204)
        else:
            self._has_served = True
            media_type = self._served.header("content-type").partition(";")[0]
            await route.fulfill(content_type=f"{media_type}; charset=utf-8", body=self._served.text)

    async def run(self, page: Page) -> tuple[str, bytes]:
        """Load the page until it is quiet, and return its HTML and a screenshot."""
        await page.goto(self._served.url, wait_until="commit")
        await self._serve_until_quiet(page)
        async with asyncio.timeout(limits.RENDER_SECONDS):
            html = await page.content()
            return html[: limits.PAGE_BYTES], await page.screenshot()

    async def _serve_until_quiet(self, page: Page) -> None:
        """Answer the queued requests until the page is finished or its time is up. Then refuse those that are left."""
        last_busy = time.monotonic()
        deadline = last_busy + limits.RENDER_SECONDS
        while time.monotonic() < deadline:
            if not self._waiting.empty():
                url, route = self._waiting.get_nowait()
                started = time.monotonic()
                resource = await self._resource_within_limit(url)
                # Fetching is mostly waiting for the host's pace, which must not use up the page's time.
                deadline += time.monotonic() - started
                await _reply(route, resource)
                last_busy = time.monotonic()
            elif not await _has_loaded(page):
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > _QUIET_SECONDS and self._waiting.empty():
                return
        while not self._waiting.empty():
            _, route = self._waiting.get_nowait()
            await _reply(route, None)

    async def _resource_within_limit(self, url: str) -> Answer | None:
        """Return a resource. Once the page has used up its requests, it gets only those that are cached."""
        if self._renderer.needs_request(url):
            if self._requests >= limits.RENDER_REQUESTS:
                return None
            self._requests += 1
        return await self._renderer.resource(url)


async def _has_loaded(page: Page) -> bool:
    """Wait a moment, and then ask the page whether it has finished loading."""
    await asyncio.sleep(_POLL_SECONDS)
    with suppress(TimeoutError):
        # A page that is blocked on a request, or in an endless loop, gives no reply.
        return bool(await asyncio.wait_for(page.evaluate("document.readyState === 'complete'"), _QUIET_SECONDS))
    return False


async def _reply(route: Route, resource: Answer | None) -> None:
    """Hand the browser a resource, or fail its request if there is none."""
    with suppress(Error):  # The page no longer wants it.
        if resource is None:
            await route.abort()
        else:
            content_type = resource.header("content-type")
            await route.fulfill(status=resource.status, content_type=content_type, body=resource.body)
