"""Asking an archive politely: paced, named, with bounded retries, and waiting out or giving up on a bad spell."""

import itertools
import logging
import math
import re
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import TypeVar

import requests
import tenacity
import urllib3

from harness.archive.refusals import AbsentError, ForbiddenError, OverloadError, RefusedError, no_answer, refusal
from harness.archive.traffic import Traffic
from harness.budget import Budget, in_words
from harness.errors import ArchiveDownError, ArchiveError

log = logging.getLogger(__name__)
T = TypeVar("T")
USER_AGENT = f"tardir/{version('tardir')} (health check for recipe-scrapers)"
ATTEMPTS = 6
ATTEMPTS_WHEN_FORBIDDEN = 3
FAILURES_BEFORE_STOPPING = 3
TIMEOUT = 15.0
_RETRY_SECONDS = 14  # for one request. So the failures that stop a run take under a minute together.
_SECONDS_BEFORE_STOPPING = 30
_SECONDS_BETWEEN_REMINDERS = 900
_MOST_SLOWDOWN = 8.0


def range_headers(offset: int, length: int) -> dict[str, str]:
    """Make the headers that ask for some bytes of a file."""
    return {"Range": f"bytes={offset}-{offset + length - 1}", "Accept-Encoding": "identity"}


def read_range(response: requests.Response, offset: int, length: int) -> tuple[bytes, int]:
    """Read the answer to `range_headers`: those bytes, fewer only at the file's end, and the file's size."""
    if response.status_code == 200:
        raise RefusedError(f"{response.url} ignores requests for a range of bytes")
    if response.status_code != 206:
        raise refusal(response)
    given = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    content = response.raw.read(length + 1)
    if not given or int(given[1]) != offset or len(content) != min(length, int(given[2]) - offset):
        raise RefusedError(f"{response.url} gave other bytes than were asked for")
    return content, int(given[2])


class ArchiveClient:
    """Requests to one server, `interval` seconds apart.

    An overload is waited out for `patience` seconds, or as long as a long run has taken so far; with None, never.
    """

    def __init__(
        self, interval: float, budget: Budget, patience: float | None = 0, traffic: Traffic | None = None
    ) -> None:
        self.interval, self._budget, self._patience = interval, budget, patience
        self.timeout, self.traffic = TIMEOUT, traffic or Traffic()
        # A file that the server has. Asking for it tells one bad record from a server that refuses everything.
        self.known_file: str | None = None
        self.is_right_address = False  # known from elsewhere, before this server has given a good answer
        self._session = requests.Session()
        self._session.headers["User-Agent"] = USER_AGENT
        self._last_answer = -math.inf
        self._slowdown = 1.0
        self._failures: list[float] = []  # when each request began that has failed since the last good answer
        self._down = ""  # why nothing more is asked
        self._has_answered = False
        self._uncounted: list[requests.Response] = []  # answers whose bytes are still being read

    def close(self) -> None:
        """Close the connections."""
        self._session.close()

    def send(
        self, url: str, params: Mapping[str, str | int] | None = None, headers: Mapping[str, str] | None = None
    ) -> requests.Response:
        """Make one request, whose body is still to be read. Call it within `retrying`."""
        self._budget.sleep(max(0.0, self._last_answer + self.interval * self._slowdown - time.monotonic()))
        self.traffic.add(requests=1)
        try:
            response = self._session.get(
                url, params=params, headers=headers, timeout=(10, self.timeout), stream=True, allow_redirects=False
            )
        finally:
            self._last_answer = time.monotonic()
        self._uncounted.append(response)
        return response

    def byte_range(self, url: str, offset: int, length: int) -> tuple[bytes, int]:
        """Fetch those bytes, fewer only at the file's end, and the file's size. Call it within `retrying`."""
        with self.send(url, headers=range_headers(offset, length)) as response:
            content_and_size = read_range(response, offset, length)
        self.known_file = url
        return content_and_size

    def serves(self, url: str) -> bool:
        """Whether the first byte of a file can be had, in one try."""
        try:
            self._once(partial(self.byte_range, url, 0, 1))
        except ArchiveError:
            return False
        return True

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Call `attempt`, which raises an ArchiveError for any answer that it cannot trust, until it succeeds.

        Raise ArchiveDownError, now and from then on, if the trouble is with the whole server and does not pass.
        """
        if self._down:
            raise ArchiveDownError(self._down)
        began, attempt = time.monotonic(), self._counting_retries(attempt)
        try:
            answer = self._try_briefly(attempt)
        except RefusedError as error:
            self._failures.append(began)
            if not self._refuses_everything(error):
                raise
            answer = self._wait_out(attempt, error)
        self._failures, self._has_answered = [], True
        return answer

    def _counting_retries(self, attempt: Callable[[], T]) -> Callable[[], T]:
        calls = itertools.count()

        def counted() -> T:
            if next(calls):
                self.traffic.add(retries=1)
            return attempt()

        return counted

    def _once(self, attempt: Callable[[], T]) -> T:
        try:
            answer = attempt()
        except (ArchiveError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            self._slowdown = min(self._slowdown * 2, _MOST_SLOWDOWN)
            failure = error if isinstance(error, ArchiveError) else no_answer(error)
            self.traffic.add_failure("archive", failure)
            raise failure from None
        finally:
            self.traffic.add(size=sum(response.raw.tell() for response in self._uncounted))
            self._uncounted.clear()
        self._slowdown = max(1.0, self._slowdown * 0.8)
        return answer

    def _try_briefly(self, attempt: Callable[[], T]) -> T:
        forbidden = 0

        def is_enough(state: tenacity.RetryCallState) -> bool:
            nonlocal forbidden
            if isinstance(_error(state), ForbiddenError):  # Counted apart: a stray one among 503s is no block.
                forbidden += 1
                return forbidden >= ATTEMPTS_WHEN_FORBIDDEN
            is_late = (state.seconds_since_start or 0) > _RETRY_SECONDS
            return state.attempt_number >= (2 if is_late else ATTEMPTS)

        answer: T = tenacity.Retrying(
            stop=is_enough,
            wait=partial(self._pause, 1.0 if self.interval else 0.1),
            sleep=self._budget.sleep,
            retry=tenacity.retry_if_exception(lambda e: isinstance(e, ArchiveError) and not isinstance(e, AbsentError)),
            reraise=True,
        )(self._once, attempt)
        return answer

    def _pause(self, first: float, state: tenacity.RetryCallState) -> float:
        doubling = tenacity.wait_exponential(first, max=300 if self.interval else 5)
        return float(max(getattr(_error(state), "retry_after", 0), doubling(state)))

    def _refuses_everything(self, error: RefusedError) -> bool:
        if len(self._failures) >= FAILURES_BEFORE_STOPPING or error.retry_after:
            return True
        if self.known_file:
            return not self.serves(self.known_file)
        return time.monotonic() - self._failures[0] > _SECONDS_BEFORE_STOPPING

    def _wait_out(self, attempt: Callable[[], T], error: RefusedError) -> T:
        patience = self._patience
        if patience is not None and self._budget.is_long_run():
            patience = max(patience, self._budget.spent())
        is_there = self._has_answered or (self.is_right_address and error.status)
        if not (isinstance(error, OverloadError) and patience and is_there):
            raise self._stop(error)
        began = reminded = time.monotonic()
        longest = in_words(min(patience, self._budget.left()))
        log.warning("The archive is having a bad spell: %s. Waiting up to %s for it to pass.", error, longest)

        def remind(state: tenacity.RetryCallState) -> None:
            nonlocal reminded
            if time.monotonic() - reminded > _SECONDS_BETWEEN_REMINDERS:
                reminded = time.monotonic()
                log.warning("Still waiting for the archive after %s: %s", in_words(reminded - began), _error(state))

        self._budget.sleep(error.retry_after)
        try:
            answer: T = tenacity.Retrying(
                stop=tenacity.stop_after_delay(patience),
                wait=partial(self._pause, 30 if self.interval else 1),
                sleep=self._budget.sleep,
                before_sleep=remind,
                retry=tenacity.retry_if_exception_type(OverloadError),
                reraise=True,
            )(self._try_in_a_spell, attempt)
        except RefusedError as last:
            raise self._stop(last) from None
        log.warning("The archive answers again, after %s.", in_words(time.monotonic() - began))
        return answer

    def _try_in_a_spell(self, attempt: Callable[[], T]) -> T:
        try:
            return self._once(attempt)
        except OverloadError:
            raise
        except ArchiveError:  # One stray 403 or garbled answer must not end hours of waiting.
            return self._try_briefly(attempt)

    def _stop(self, error: RefusedError) -> ArchiveDownError:
        self._down = f"the archive keeps refusing: {error}"
        if isinstance(error, ForbiddenError):
            self._down = f"the archive has blocked this machine, so nothing more is asked of it: {error}"
        return ArchiveDownError(self._down)


def _error(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None
