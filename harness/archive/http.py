"""The HTTP client for an archive's server, and what it does when a request fails.

1. The request is tried again a few times, within seconds (`retries.retry_briefly`).
2. If it still fails, the client finds out whether the server refuses only this record. Then only this one fails.
3. If the server refuses everything because it is overloaded, a large run waits (`retries.wait_out_bad_spell`).
4. Otherwise the client gives up: it raises ArchiveDownError, and asks that server nothing more.

All the while, `pacing.py` keeps the requests apart.
"""

import re
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import TypeVar

import requests
import urllib3

from harness.archive import retries
from harness.archive.pacing import Pacer
from harness.archive.refusals import ForbiddenError, OverloadError, RefusedError, no_answer, refusal
from harness.archive.traffic import Traffic
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError

T = TypeVar("T")
USER_AGENT = f"tardir/{version('tardir')} (health check for recipe-scrapers)"
CONNECT_TIMEOUT = 10
TIMEOUT = 15.0  # for reading
# A server is taken to refuse everything once so many requests in a row have failed, or have for so long.
_FAILURES_BEFORE_STOPPING = 3
_SECONDS_BEFORE_STOPPING = 30


def range_headers(offset: int, length: int) -> dict[str, str]:
    """Make the headers that ask for some bytes of a file."""
    return {"Range": f"bytes={offset}-{offset + length - 1}", "Accept-Encoding": "identity"}


def read_range(response: requests.Response, offset: int, length: int) -> tuple[bytes, int]:
    """Read the answer to `range_headers`: `length` bytes, fewer only at the file's end, and the file's size."""
    if response.status_code == 200:
        raise RefusedError(f"{response.url} ignores requests for a range of bytes")
    if response.status_code != 206:
        raise refusal(response)
    given = re.fullmatch(r"bytes (?P<start>\d+)-\d+/(?P<size>\d+)", response.headers.get("Content-Range", ""))
    content = response.raw.read(length + 1)  # One more, to notice an answer that is too long.
    if not given or int(given["start"]) != offset or len(content) != min(length, int(given["size"]) - offset):
        raise RefusedError(f"{response.url} gave other bytes than were asked for")
    return content, int(given["size"])


class ArchiveClient:
    """Requests to one server, `interval` seconds apart.

    `patience` is the seconds for which an overload is waited out. A long run waits at least as long as it has taken
    so far, even with a patience of 0. With None, no run waits.
    """

    def __init__(
        self, interval: float, budget: Budget, patience: float | None = 0, traffic: Traffic | None = None
    ) -> None:
        self.interval = interval
        self.timeout = TIMEOUT
        self.traffic = traffic or Traffic()
        # A file that the server has. Asking for it tells one bad record from a server that refuses everything.
        self.known_file: str | None = None
        self.is_right_address = False  # known from elsewhere, before this server has given a good answer
        self._budget = budget
        self._patience = patience
        self._pacer = Pacer(interval, budget)
        self._backoff = retries.PACED_SERVER if interval else retries.UNPACED_SERVER
        self._session = requests.Session()
        self._session.headers["User-Agent"] = USER_AGENT
        self._failure_times: list[float] = []  # when each request began that has failed since the last good answer
        self._why_given_up = ""
        self._has_answered = False
        self._uncounted: list[requests.Response] = []  # answers whose bytes are still being read

    def close(self) -> None:
        """Close the connections."""
        self._session.close()

    def send(
        self, url: str, params: Mapping[str, str | int] | None = None, headers: Mapping[str, str] | None = None
    ) -> requests.Response:
        """Make one request, whose body is still to be read. Call it within `retrying`."""
        self._pacer.wait_for_turn()
        timeout = CONNECT_TIMEOUT, self.timeout
        self.traffic.add(requests=1)
        try:
            response = self._session.get(
                url, params=params, headers=headers, timeout=timeout, stream=True, allow_redirects=False
            )
        finally:
            self._pacer.start_pause()
        self._uncounted.append(response)
        return response

    def byte_range(self, url: str, offset: int, length: int) -> tuple[bytes, int]:
        """Fetch `length` bytes, fewer only at the file's end, and the file's size. Call it within `retrying`."""
        with self.send(url, headers=range_headers(offset, length)) as response:
            content_and_size = read_range(response, offset, length)
        self.known_file = url
        return content_and_size

    def serves(self, url: str) -> bool:
        """Whether the first byte of a file can be had, in one try."""
        try:
            self._try_once(partial(self.byte_range, url, 0, 1))
        except ArchiveError:
            return False
        return True

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Call `attempt`, which raises an ArchiveError for any answer that it cannot trust, until it succeeds.

        Raise ArchiveDownError, now and from then on, if the trouble is with the whole server and does not pass.
        """
        if self._why_given_up:
            raise ArchiveDownError(self._why_given_up)
        began = time.monotonic()
        is_retry = False

        def counted_attempt() -> T:
            nonlocal is_retry
            if is_retry:
                self.traffic.add(retries=1)
            is_retry = True
            return self._try_once(attempt)

        try:
            answer = retries.retry_briefly(counted_attempt, self._backoff, self._budget)
        except RefusedError as error:
            self._failure_times.append(began)
            if not self._refuses_everything(error):
                raise
            answer = self._wait_or_give_up(counted_attempt, error)
        self._failure_times.clear()
        self._has_answered = True
        return answer

    def _try_once(self, attempt: Callable[[], T]) -> T:
        """Call `attempt`, count its traffic and adjust the pace. A failed connection becomes an ArchiveError too."""
        try:
            answer = attempt()
        except (ArchiveError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            self._pacer.slow_down()
            failure = error if isinstance(error, ArchiveError) else no_answer(error)
            self.traffic.add_failure("archive", failure)
            raise failure from None
        finally:
            self.traffic.add(size=sum(response.raw.tell() for response in self._uncounted))
            self._uncounted.clear()
        self._pacer.speed_up()
        return answer

    def _refuses_everything(self, error: RefusedError) -> bool:
        """Tell whether the trouble is with the whole server, and not only with what was just asked for."""
        if len(self._failure_times) >= _FAILURES_BEFORE_STOPPING or error.retry_after:
            return True
        if self.known_file:
            return not self.serves(self.known_file)
        return time.monotonic() - self._failure_times[0] > _SECONDS_BEFORE_STOPPING

    def _wait_or_give_up(self, attempt: Callable[[], T], error: RefusedError) -> T:
        """Wait out an overload of a server that is known to exist. A mistyped address must fail at once."""
        patience = self._patience
        if patience is not None and self._budget.is_long_run():
            patience = max(patience, self._budget.spent())
        server_exists = self._has_answered or (self.is_right_address and error.status is not None)
        if not (isinstance(error, OverloadError) and patience and server_exists):
            raise self._give_up(error)
        try:
            return retries.wait_out_bad_spell(attempt, error, patience, self._backoff, self._budget)
        except RefusedError as last:
            raise self._give_up(last) from None

    def _give_up(self, error: RefusedError) -> ArchiveDownError:
        """Ask this server nothing more, and make the error that says why."""
        if isinstance(error, ForbiddenError):
            self._why_given_up = f"the archive has blocked this machine, so nothing more is asked of it: {error}"
        else:
            self._why_given_up = f"the archive keeps refusing: {error}"
        return ArchiveDownError(self._why_given_up)
