"""Common Crawl's copy of its recent records on Hugging Face, which may be asked much faster than its data host.

Each record takes a look-up, which redirects to a signed address on another host. Only the look-ups are limited.
Nothing is tried again here: what the bucket does not give is fetched from the data host.
"""

import logging
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar
from urllib.parse import urlsplit

import requests
import urllib3

from harness.archive import http, warc
from harness.archive.refusals import AbsentError, RefusedError, no_answer
from harness.archive.traffic import Traffic
from harness.errors import ArchiveError
from harness.records.content import Capture

log = logging.getLogger(__name__)
T = TypeVar("T")
_FIRST_INTERVAL = 0.1  # between look-ups, until an answer says what is allowed
_LONGEST_WAIT = 10  # With a longer one before the next look-up, the data host is the quicker.
_FAILURES_BEFORE_PAUSE = 5
_SECONDS_OF_PAUSE = 60
_MISSES_PER_HIT = 3  # With more, a folder is taken to be lacking. One that is half uploaded is still worth asking for.
# The headers `RateLimit` (look-ups left, and seconds until the limit is reset) and `RateLimit-Policy`.
_RATE_LIMIT = re.compile(r";\s*r=(?P<left>\d{1,9})\s*;\s*t=(?P<seconds>\d{1,4})\b")
_POLICY = re.compile(r";\s*q=(?P<quota>[1-9]\d{0,8})\s*;\s*w=(?P<window>\d{1,4})\b")


class Bucket:
    """Reads records from `url/FILENAME`, from several threads at once."""

    # A record takes two requests. With half a second for each, this many at once still reach the limit with a token.
    records_at_once = 16

    def __init__(self, url: str, traffic: Traffic) -> None:
        self._url = (requests.Request("GET", url).prepare().url or url).rstrip("/")  # spelt as answers will spell it
        self._traffic = traffic
        self._token = _token_for(self._url)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = http.USER_AGENT
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=self.records_at_once))
        self._lock = threading.Lock()
        self._interval = _FIRST_INTERVAL
        self._next_turn = 0.0
        # What the policy allows in the long run, for estimates. `_interval` is shorter while look-ups are left over.
        self._lasting_interval: float | None = None
        self._failures_in_a_row = 0
        self._hits = Counter[str]()  # by `_crawl_and_subset`
        self._misses = Counter[str]()

    def close(self) -> None:
        """Close the connections. What has been learnt is kept, and a later read opens new ones."""
        self._session.close()

    @property
    def is_serving(self) -> bool:
        """Whether it is worth waiting for: it works, and its limit allows a look-up soon."""
        is_soon = self._next_turn - time.monotonic() < _LONGEST_WAIT
        return is_soon and self._failures_in_a_row < _FAILURES_BEFORE_PAUSE

    def may_have(self, capture: Capture) -> bool:
        """Tell whether a record is worth a look-up, going by those of the same crawl and subset."""
        folder = _crawl_and_subset(capture)
        return self._misses[folder] < _MISSES_PER_HIT * (self._hits[folder] + 1)

    def take_turn(self) -> float:
        """Claim the next look-up and give 0, or else give the seconds to wait before claiming again."""
        with self._lock:
            now = time.monotonic()
            if now < self._next_turn:
                return self._next_turn - now
            self._next_turn = now + self._interval
            return 0

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Fetch a record, once `take_turn` allows it, and hand it to `check`. Raise ArchiveError if that fails."""
        began = time.monotonic()
        try:
            checked = check(self._download(capture))
        except AbsentError:
            with self._lock:
                self._misses[_crawl_and_subset(capture)] += 1
                self._failures_in_a_row = 0
            raise
        except ArchiveError as error:
            self._note_failure(error)
            raise
        with self._lock:
            self._hits[_crawl_and_subset(capture)] += 1
            self._failures_in_a_row = 0
            own_seconds = (time.monotonic() - began) / self.records_at_once
            self._traffic.bucket_record.seconds.append(max(self._lasting_interval or self._interval, own_seconds))
        return checked

    def _download(self, capture: Capture) -> bytes:
        url = f"{self._url}/{capture.file}"
        length = warc.length_to_fetch(capture)
        headers = http.range_headers(capture.offset, length)
        if self._token:  # requests drops this header when a redirect leads to another host.
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            with self._session.get(
                url,
                headers=headers,
                timeout=(http.CONNECT_TIMEOUT, http.TIMEOUT),
                stream=True,
                hooks={"response": self._follow_rate_limit},
            ) as response:
                response.url = url  # for messages, which must not hold the signed address
                content, _ = http.read_range(response, capture.offset, length)
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            self._traffic.add(requests=1)
            raise no_answer(error, url) from None
        self._traffic.add(size=len(content))
        return content

    def _follow_rate_limit(self, response: requests.Response, **_: object) -> None:
        """Spread the look-ups that an answer says are left evenly over the rest of the limit's window."""
        self._traffic.add(requests=1)
        if not response.url.startswith(f"{self._url}/"):  # The signed address has no limit.
            return
        limit = _RATE_LIMIT.search(response.headers.get("RateLimit", ""))
        with self._lock:
            if policy := _POLICY.search(response.headers.get("RateLimit-Policy", "")):
                self._lasting_interval = int(policy["window"]) / int(policy["quota"])
            if limit and int(limit["left"]) and response.status_code != 429:
                self._interval = int(limit["seconds"]) / (int(limit["left"]) + 1)
            elif limit or response.status_code == 429:
                seconds = int(limit["seconds"]) if limit else _SECONDS_OF_PAUSE
                self._next_turn = max(self._next_turn, time.monotonic() + seconds)
            elif response.ok:  # A mirror that states no limit has none.
                self._interval = 0

    def _note_failure(self, error: ArchiveError) -> None:
        """Count a failure. Drop a token that is refused, and pause after several failures in a row."""
        self._traffic.add_failure("bucket", error)
        status = error.status if isinstance(error, RefusedError) else None
        if status == 429:  # Its answer has said how long to wait.
            return
        with self._lock:
            self._failures_in_a_row += 1
            if status == 401 and self._token:
                self._token = ""
                log.warning("The bucket refuses HF_TOKEN, so this run goes on without it.")
            if self._failures_in_a_row >= _FAILURES_BEFORE_PAUSE:
                self._next_turn = max(self._next_turn, time.monotonic() + _SECONDS_OF_PAUSE)
            if self._failures_in_a_row == _FAILURES_BEFORE_PAUSE:
                log.warning("The bucket is failing, so records come from the data host until it recovers: %s", error)


def _token_for(url: str) -> str:
    """Give the user's token if an address may see it: Hugging Face, or a relay of its bucket on this machine."""
    parts = urlsplit(url)
    token = os.environ.get("HF_TOKEN", "").strip()
    is_hub = (parts.scheme, parts.hostname) == ("https", "huggingface.co")
    is_relay = parts.hostname in ("127.0.0.1", "::1", "localhost") and parts.path.startswith("/buckets/")
    # requests would quote a token with other characters in its complaint.
    return token if (is_hub or is_relay) and re.fullmatch(r"[!-~]+", token) else ""


def _crawl_and_subset(capture: Capture) -> str:
    """Name the part of Common Crawl that holds a record. The bucket has or lacks each such part as a whole.

    >>> _crawl_and_subset(Capture("", "", 200, file="crawl-data/CC-MAIN-2026-17/segments/1.2/warc/a.warc.gz"))
    'crawl-data/CC-MAIN-2026-17/warc'
    """
    file = PurePosixPath(capture.file)
    return "/".join([*file.parent.parts[:2], file.parent.name])
