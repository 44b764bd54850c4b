"""Finding pages in a site's sitemaps."""

import asyncio
import re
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
_OF_RECIPES = re.compile(r"recip|rezept|recet|recept|ricett|receit|post", re.I)
_OF_LISTS = re.compile(r"tag|categor|author|taxonom|attachment|image|video|user|product", re.I)
# A full sitemap takes seconds, in which other sites' requests would time out. The loop's own threads look up names.
_READER = ThreadPoolExecutor(max_workers=1)


def read_sitemap(url: str, body: bytes, wanted: Callable[[str], bool] = bool) -> tuple[bool, list[str]]:
    """Return whether a sitemap is an index, and its sitemaps or wanted pages. It is XML or text, gzipped or not."""
    if body.startswith(_GZIP_MAGIC):
        body = decompress(body, "gzip", limits.SITEMAP_BYTES) or b""
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"http"):
        lines = body.decode(errors="replace").split(maxsplit=limits.SITEMAP_URLS)[: limits.SITEMAP_URLS]
        return False, list(filter(wanted, _resolved(url, lines)))
    is_index, places = False, []
    # A broken file yields what came before the break.
    with suppress(SyntaxError, StopIteration):
        sitemap = Sitemap(body)
        is_index = sitemap.type == "sitemapindex"
        for item in islice(sitemap, limits.SITEMAP_URLS):
            places.append(item["loc"])
    return is_index, list(filter(bool if is_index else wanted, _resolved(url, places)))


def _resolved(base: str, places: Iterable[str]) -> list[str]:
    targets = filter(None, (redirect_target(base, place) for place in places))
    return list(filter(None, map(request_url, targets)))


def _turn(url: str) -> tuple[bool, bool]:
    name = "?".join(path_and_query(url))
    return bool(_OF_LISTS.search(name)), not _OF_RECIPES.search(name)


async def pages_in_sitemaps(client: SiteClient, home: str, wanted: Callable[[str], bool]) -> AsyncIterator[list[str]]:
    """Yield the pages of each sitemap in turn, beginning with those whose names promise recipes."""
    named = filter(client.may_be_allowed, _resolved(home, (await client.robots_for(home)).sitemaps))
    waiting = dict.fromkeys(list(named) or [f"{home}sitemap.xml"], 1)
    read: set[str] = set()
    found = 0
    while waiting and len(read) < limits.SITEMAP_FILES and found < limits.SITEMAP_URLS:
        url = min(waiting, key=_turn)
        nesting = waiting.pop(url)
        read.add(url)
        try:
            answer = await client.get_through_redirects(url, limits.SITEMAP_BYTES, client.record_discovery)
        except (NoAnswerError, NotAllowedError):
            continue
        body = answer.body if answer.is_ok else b""
        is_index, urls = await asyncio.wrap_future(_READER.submit(read_sitemap, answer.url, body, wanted))
        if not is_index:
            found += len(urls)
            yield urls
        elif nesting < limits.SITEMAP_NESTING:
            children = (child for child in urls if child not in read and client.may_be_allowed(child))
            waiting = dict.fromkeys(children, nesting + 1) | waiting
