"""A collection in pywb, a server that replays web archives. Each replay is turned back into a WARC record."""

import json
import re
from collections.abc import Callable, Sequence
from email.utils import parsedate_to_datetime
from functools import cached_property, partial

import requests

from harness.archive import warc
from harness.archive.candidates import is_candidate, is_robots_file
from harness.archive.http import ArchiveClient
from harness.archive.refusals import AbsentError, RefusedError, refusal
from harness.archive.sources.cdx_rows import capture_from
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Listing, Source, T
from harness.archive.traffic import Traffic
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from harness.records.content import Capture, Crawl

_KEPT_HEADERS = ("Content-Type", "Content-Encoding", "Content-Length")
_REPLAY_ADDRESS = re.compile(r"\d{14}id_/(.+)")
# `collect` marks what it fetched only to find pages, but pywb's index drops the mark.
_SITEMAP = re.compile(r"sitemap[^/]*\.(?:xml|txt|gz)$", re.I)
_MOST_OWN_REDIRECTS = 4
_SECONDS_TO_LIST_A_LARGE_HOST = 60
# What pywb answers when it has skipped every capture of a urlkey.
_ONLY_SELF_REDIRECTS = (400, 404)


class Pywb(Source):
    """A source that lists hosts through pywb's index, and reads pages by replaying them unaltered."""

    kind = "pywb"

    def __init__(
        self, collection_url: str, budget: Budget, patience: float = 0, traffic: Traffic | None = None
    ) -> None:
        self._collection = collection_url
        self._client = ArchiveClient(0, budget, patience, traffic)

    def close(self) -> None:
        """Close the connections."""
        self._client.close()

    def crawls(self) -> Sequence[Crawl]:
        """Check that the collection answers, and return the one crawl of a source that has none."""
        return self._crawls

    @cached_property
    def _crawls(self) -> list[Crawl]:
        try:
            self._client.retrying(partial(self._index, "example.invalid"))
        except ArchiveError as error:
            raise ArchiveDownError(f"cannot reach a pywb collection at {self._collection}: {error}") from None
        self._client.timeout = _SECONDS_TO_LIST_A_LARGE_HOST
        return [WHOLE_ARCHIVE]

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List the host's candidates and robots.txt rows."""
        with self._client.traffic.listing.measure():
            return Listing(crawl, self._client.retrying(partial(self._index, host)))

    def _index(self, host: str) -> list[Capture]:
        """Ask pywb's CDX API for a host's candidates and robots.txt rows."""
        with self._client.send(f"{self._collection}/cdx", {"url": f"{host}/*", "output": "json"}) as response:
            if response.status_code != 200:
                raise refusal(response)
            try:
                rows = (json.loads(line) for line in response.iter_lines(2**16) if line)
                captures = (capture_from(row["timestamp"], row) for row in rows)
                return [
                    capture
                    for capture in captures
                    if is_robots_file(capture, host)
                    or (is_candidate(capture, host) and not _SITEMAP.search(capture.url))
                ]
            except (ValueError, KeyError, TypeError):
                raise RefusedError(f"{response.url} gave no index rows") from None

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Replay the capture, and hand it to `check` as a WARC record."""
        with self._client.traffic.record.measure():
            return self._client.retrying(lambda: check(self._replay(capture)))

    def _replay(self, capture: Capture) -> bytes:
        """Make a capture's WARC record from pywb's replay of it."""
        with self._request_replay(capture) as response:
            is_archived = "Memento-Datetime" in response.headers
            if capture.is_redirect and (is_archived or response.status_code in _ONLY_SELF_REDIRECTS):
                return warc.response_record(capture, [("Location", _target(capture, response))], b"")
            if not is_archived:
                raise refusal(response)
            # pywb serves the nearest capture that it can, even one made after T.
            if response.status_code != 200 or _timestamp(response) != capture.timestamp:
                raise AbsentError(f"pywb cannot replay {capture.url} as of {capture.moment}")
            headers = [(name, response.headers[name]) for name in _KEPT_HEADERS if name in response.headers]
            return warc.response_record(capture, headers, response.raw.read(warc.MAX_RECORD))

    def _request_replay(self, capture: Capture) -> requests.Response:
        """Ask for a capture. Follow pywb's own redirects, to a trailing slash or an exact time, but no archived one."""
        address = f"{capture.timestamp}id_/{capture.url}"
        for _ in range(_MOST_OWN_REDIRECTS):
            response = self._client.send(f"{self._collection}/{address}")
            own = _REPLAY_ADDRESS.search(response.headers.get("Location", ""))
            if "Memento-Datetime" in response.headers or not own:
                return response
            response.close()
            address = own[0]
        raise AbsentError(f"pywb keeps redirecting {capture.url}")


def _target(redirect: Capture, response: requests.Response) -> str:
    """Give the address that an archived redirect points to.

    pywb skips a redirect that stays within one urlkey, and answers for the capture that it leads to. That one's
    address is then the target.
    """
    served = _REPLAY_ADDRESS.search(response.headers.get("Content-Location", ""))
    if served and served[1] != redirect.url:
        return served[1]
    return response.headers.get("Location", "")


def _timestamp(response: requests.Response) -> str:
    return parsedate_to_datetime(response.headers["Memento-Datetime"]).strftime("%Y%m%d%H%M%S")
