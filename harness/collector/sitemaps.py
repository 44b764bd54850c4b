"""Finding pages in a site's sitemaps.

A sitemap lists either pages, or further sitemaps, and is then called an *index*. A large site has more of them than
one visit may read, so those whose names suggest recipes are read first.
"""

import asyncio
import re
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

from scrapy.utils.sitemap import Sitemap

from harness.addresses import path_and_query, redirect_target
from harness.archive.compression import decompress
from harness.collector import limits
from harness.collector.client import NotAllowedError, SiteClient
from harness.collector.downloader import NoAnswerError
from harness.collector.sites import request_url

_GZIP_MAGIC = b"\x1f\x8b"
_NAMES_RECIPES = re.compile(r"recip|rezept|recet|recept|ricett|receit|post", re.I)
_NAMES_OTHER_CONTENT = re.compile(r"tag|categor|author|taxonom|attachment|image|video|user|product", re.I)
# Reading a full sitemap takes seconds, in which other sites' requests would time out, so it is done in a thread.
# That is not one of the event loop's own threads, which are needed for DNS.
_READER = ThreadPoolExecutor(max_workers=1)


def read_sitemap(url: str, body: bytes, wanted: Callable[[str], bool] = lambda _: True) -> tuple[bool, list[str]]:
    """Return whether a sitemap is an index, and its sitemaps or wanted pages. It is XML or text, gzipped or not."""
    if body.startswith(_GZIP_MAGIC):
        body = decompress(body, "gzip", limits.SITEMAP_BYTES) or b""
    is_index, locations = _parse(body.removeprefix(BOM_UTF8).lstrip())
    urls = _request_urls(url, locations)
    if is_index:
        return True, urls
    return False, list(filter(wanted, urls))


def _parse(body: bytes) -> tuple[bool, list[str]]:
    """Return whether a sitemap is an index, and the addresses as it spells them."""
    if body.startswith(b"http"):  # Plain text, with one address a line.
        lines = body.decode(errors="replace").split(maxsplit=limits.SITEMAP_URLS)
        return False, lines[: limits.SITEMAP_URLS]
    is_index = False
    locations = []
    # A broken file yields what came before the break.
    with suppress(SyntaxError, StopIteration):
        sitemap = Sitemap(body)
        is_index = sitemap.type == "sitemapindex"
        for item in islice(sitemap, limits.SITEMAP_URLS):
            locations.append(item["loc"])
    return is_index, locations


def _request_urls(base: str, locations: Iterable[str]) -> list[str]:
    """Make addresses absolute and fit to be asked for, and drop those that cannot be."""
    absolute = (redirect_target(base, location) for location in locations)
    urls = (request_url(url) for url in absolute if url)
    return [url for url in urls if url]


def _reading_order(url: str) -> tuple[bool, bool]:
    """Sort key: sitemaps of tags, authors and the like go last. Apart from that, those of recipes or posts go first."""
    name = "?".join(path_and_query(url))
    names_other_content = bool(_NAMES_OTHER_CONTENT.search(name))
    names_recipes = bool(_NAMES_RECIPES.search(name))
    return names_other_content, not names_recipes


async def _first_sitemaps(client: SiteClient, home: str) -> list[str]:
    """Return the sitemaps that robots.txt names and that may be fetched, or else /sitemap.xml."""
    robots = await client.robots_for(home)
    named = [url for url in _request_urls(home, robots.sitemaps) if client.may_be_allowed(url)]
    return named or [f"{home}sitemap.xml"]


async def pages_in_sitemaps(client: SiteClient, home: str, wanted: Callable[[str], bool]) -> AsyncIterator[list[str]]:
    """Yield the pages of each sitemap in turn, beginning with those whose names promise recipes."""
    # Each sitemap that is still to be read, and how deeply it is nested.
    waiting = dict.fromkeys(await _first_sitemaps(client, home), 1)
    read: set[str] = set()
    pages_found = 0
    while waiting and len(read) < limits.SITEMAP_FILES and pages_found < limits.SITEMAP_URLS:
        url = min(waiting, key=_reading_order)
        nesting = waiting.pop(url)
        read.add(url)
        try:
            answer = await client.get_through_redirects(url, limits.SITEMAP_BYTES, client.record_discovery)
        except (NoAnswerError, NotAllowedError):
            continue
        if not answer.is_ok:
            continue
        is_index, urls = await asyncio.wrap_future(_READER.submit(read_sitemap, answer.url, answer.body, wanted))
        if not is_index:
            pages_found += len(urls)
            yield urls
        elif nesting < limits.SITEMAP_NESTING:
            children = (child for child in urls if child not in read and client.may_be_allowed(child))
            waiting = dict.fromkeys(children, nesting + 1) | waiting
