"""Sending single HTTP requests through Scrapy's engine.

Scrapy does the connection, the proxy, the certificates and the timeout. It sends exactly the requests that it is
given: `client.py` decides what may be asked for, and when. The settings below say why Scrapy does not.
"""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    StopDownload,
    UnsupportedURLSchemeError,
)
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from harness.collector import limits
from harness.collector.answers import Answer, decompressed

ROBOT_NAME = "tardir"
USER_AGENT = f"{ROBOT_NAME}/{version('tardir')} (a health check for recipe-scrapers; obeys robots.txt)"

_PRINTABLE_ASCII = bytes(range(32, 127))
_CREDENTIALS = re.compile(r"//[^/@\s]*@")
# Scrapy's flags on an incomplete response, and the WARC-Truncated value for each.
_TRUNCATION_BY_FLAG = {"download_stopped": "length", "dataloss": "disconnect"}
_FAILURES = (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    UnsupportedURLSchemeError,
    ValueError,
)


class NoAnswerError(Exception):
    """A request got no HTTP response."""


class _SingleTryHandler:
    """Builds Scrapy's default HTTP handler, without aiohttp's own retry.

    When a server hangs up, aiohttp repeats the request at once, which breaks the rate. Neither library has a public
    switch for that. The test of the rate in tests/collector/test_manners.py fails if the private one stops working.
    """

    lazy = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        """Return the handler that Scrapy would have used."""
        handler = build_from_crawler(load_object(crawler.settings["DOWNLOAD_HANDLERS_BASE"]["https"]), crawler)
        handler._session._retry_connection = False
        return handler


_SETTINGS = {
    # Scrapy then connects through asyncio's loop, where `guard.GuardedLoop` sees each address.
    "TWISTED_REACTOR_ENABLED": False,
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "SPIDER_MIDDLEWARES_BASE": {},
    # Only these middlewares run. Three of Scrapy 2.19's others would break promises of docs/collecting.md:
    #
    # RobotsTxtMiddleware fetches pages after robots.txt gave 500 or no answer, which RFC 9309 forbids, and after 403
    # or 429. It ignores Crawl-delay, and takes one robots.txt for both http and https. See `robots.py`.
    #
    # RedirectMiddleware follows a chain to its end, on any host, and a loop 20 times. Between two hops, tardir must
    # update the schedule, and stop at a target that is off the site, has a stop word or was just fetched. At its limit
    # the middleware raises, and the response is lost. See `visit.py`, and `client._follow_redirects`.
    #
    # RetryMiddleware asks again at once, even after "Retry-After: 120", and returns only the last response, so the
    # refusal would neither slow the rate nor reach the WARC file. A middleware of our own below it could add both,
    # but would be far longer than the retry in `SiteClient._send`.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 1,
        "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 2,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 3,
    },
    # Scrapy's delay runs from request to request, so a slow server would get no rest, and it is forgotten between
    # runs. See `pace.py`.
    "DOWNLOAD_DELAY": 0,
    "DOWNLOAD_HANDLERS": {
        "http": _SingleTryHandler,
        "https": _SingleTryHandler,
        "file": None,
        "data": None,
        "ftp": None,
        "s3": None,
    },
    "DEFAULT_REQUEST_HEADERS": {
        "User-Agent": USER_AGENT,
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Encoding": "gzip",
        # Servers drop an idle connection within the usual gap, and that would look like an error.
        "Connection": "close",
    },
    "CONCURRENT_REQUESTS": limits.HOSTS_AT_ONCE,
    "CONCURRENT_REQUESTS_PER_DOMAIN": limits.HOSTS_AT_ONCE,
    "DOWNLOAD_TIMEOUT": limits.RESPONSE_SECONDS,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_FAIL_ON_DATALOSS": False,
    # Scrapy's own limit throws the response away. `_stop_at_limit` keeps its beginning.
    "DOWNLOAD_MAXSIZE": 0,
    "DOWNLOAD_WARNSIZE": 0,
}


class _IdleSpider(Spider):
    """Keeps the engine running until it is stopped."""

    name = ROBOT_NAME

    async def start(self) -> AsyncIterator[Any]:
        """Wait for ever, and so ask for nothing."""
        yield await asyncio.Future()


def _stop_at_limit(data: bytes, request: Request) -> None:
    """Count each piece of a body as it arrives, and end the download once it is over the request's limit."""
    request.meta["bytes_left"] -= len(data)
    if request.meta["bytes_left"] < 0:
        raise StopDownload(fail=False)


def _as_answer(url: str, response: Response) -> Answer:
    """Convert Scrapy's response. Bytes in its headers that are not printable ASCII are percent-encoded."""
    headers = tuple(
        (quote_from_bytes(name, _PRINTABLE_ASCII), quote_from_bytes(value, _PRINTABLE_ASCII))
        for name, values in response.headers.items()
        for value in values
    )
    truncated = next((_TRUNCATION_BY_FLAG[flag] for flag in response.flags if flag in _TRUNCATION_BY_FLAG), None)
    return Answer(url, response.status, headers, response.body, truncated)


class Downloader:
    """Sends single requests through Scrapy."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def get(self, url: str, limit: int) -> Answer:
        """Fetch up to `limit` bytes of a URL, following no redirect. Raise NoAnswerError without a response."""
        request = Request(url, meta={"verbatim_url": True, "bytes_left": limit})
        try:
            response = await self._crawler.engine.download_async(request)
        except _FAILURES as error:
            # A proxy's refusal quotes the proxy's address, and with it the password.
            raise NoAnswerError(_CREDENTIALS.sub("//", str(error))) from error
        return decompressed(_as_answer(url, response), limit)


@asynccontextmanager
async def open_downloader() -> AsyncIterator[Downloader]:
    """Run Scrapy's engine for as long as the block lasts."""
    logging.getLogger("scrapy").setLevel(logging.ERROR)
    crawler = Crawler(_IdleSpider, _SETTINGS)
    started = asyncio.Event()

    def note_start() -> None:
        started.set()

    crawler.signals.connect(note_start, signals.engine_started)
    crawler.signals.connect(_stop_at_limit, signals.bytes_received)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(crawler.crawl_async())
        await started.wait()
        try:
            yield Downloader(crawler)
        finally:
            await crawler.stop_async()
