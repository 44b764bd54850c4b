"""Scrapy's engine, set up to send exactly the requests that it is given."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request, Spider, signals
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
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

from harness.collector import limits
from harness.collector.answers import Answer, plain

ROBOT_NAME = "tardir"
USER_AGENT = f"{ROBOT_NAME}/{version('tardir')} (a health check for recipe-scrapers; obeys robots.txt)"

_PRINTABLE = bytes(range(32, 127))
_CREDENTIALS = re.compile(r"//[^/@\s]*@")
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


class _SingleTryHandler(AiohttpDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # aiohttp would repeat a request at once when the server hangs up, which breaks the rate.
        self._session._retry_connection = False


_SETTINGS = {
    "TWISTED_REACTOR_ENABLED": False,
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "SPIDER_MIDDLEWARES_BASE": {},
    # Redirects, retries and robots.txt are left out: each would send requests past the pace and the WARC.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 1,
        "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 2,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 3,
    },
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), _SingleTryHandler),
        **dict.fromkeys(("file", "data", "ftp", "s3")),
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


class _OpenSpider(Spider):
    """Keeps the engine running until it is stopped."""

    name = ROBOT_NAME

    async def start(self) -> AsyncIterator[Any]:
        """Wait for ever, and so ask for nothing."""
        yield await asyncio.Future()


def _stop_at_limit(data: bytes, request: Request) -> None:
    request.meta["bytes_left"] -= len(data)
    if request.meta["bytes_left"] < 0:
        raise StopDownload(fail=False)


def _answer(url: str, response: Response) -> Answer:
    headers = tuple(
        (quote_from_bytes(name, _PRINTABLE), quote_from_bytes(value, _PRINTABLE))
        for name, values in response.headers.items()
        for value in values
    )
    reasons = {"download_stopped": "length", "dataloss": "disconnect"}
    truncated = next((reasons[flag] for flag in response.flags if flag in reasons), None)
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
        return plain(_answer(url, response), limit)


@asynccontextmanager
async def open_downloader() -> AsyncIterator[Downloader]:
    """Run Scrapy's engine for as long as the block lasts."""
    logging.getLogger("scrapy").setLevel(logging.ERROR)
    crawler = Crawler(_OpenSpider, _SETTINGS)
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
