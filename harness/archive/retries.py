"""The two ways to try a failed request again: briefly, or until a *bad spell* is over.

A bad spell is a time, of minutes or hours, in which an overloaded server refuses nearly everything. `http.py` decides
which of the two a failure calls for.
"""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import tenacity

from harness.archive.refusals import AbsentError, ForbiddenError, OverloadError, RefusedError
from harness.budget import Budget, in_words
from harness.errors import ArchiveError

log = logging.getLogger(__name__)
T = TypeVar("T")
ATTEMPTS = 6
ATTEMPTS_WHEN_FORBIDDEN = 3
_ATTEMPTS_WHEN_LATE = 2  # A request that timed out is still tried once more.
_RETRY_SECONDS = 14  # for one request. So the failures that stop a run take under a minute together.
_SECONDS_BETWEEN_REMINDERS = 900


class Backoff(NamedTuple):
    """The seconds to wait before a retry. They double each time, from the first to the longest."""

    first: float
    first_in_a_bad_spell: float
    longest: float


PACED_SERVER = Backoff(first=1.0, first_in_a_bad_spell=30, longest=300)  # Common Crawl itself
UNPACED_SERVER = Backoff(first=0.1, first_in_a_bad_spell=1, longest=5)  # a mirror, or pywb


def retry_briefly(attempt: Callable[[], T], backoff: Backoff, budget: Budget) -> T:
    """Call `attempt` until it raises no ArchiveError, but only a few times and for some seconds. Raise the last one."""
    times_forbidden = 0

    def should_stop(state: tenacity.RetryCallState) -> bool:
        nonlocal times_forbidden
        if isinstance(_error(state), ForbiddenError):  # Counted apart: a stray 403 among 503s is no block.
            times_forbidden += 1
            return times_forbidden >= ATTEMPTS_WHEN_FORBIDDEN
        is_late = (state.seconds_since_start or 0) > _RETRY_SECONDS
        return state.attempt_number >= (_ATTEMPTS_WHEN_LATE if is_late else ATTEMPTS)

    retrying = tenacity.Retrying(
        stop=should_stop,
        wait=partial(_pause, backoff.first, backoff.longest),
        sleep=budget.sleep,
        retry=tenacity.retry_if_exception(_may_pass),
        reraise=True,
    )
    return retrying(attempt)


def wait_out_bad_spell(
    attempt: Callable[[], T], error: RefusedError, patience: float, backoff: Backoff, budget: Budget
) -> T:
    """Call `attempt`, which has just failed with `error`, until the overload is over, and keep the user told.

    Raise the last error after `patience` seconds, or as soon as the trouble is no longer an overload.
    """
    began = last_reminder = time.monotonic()
    longest = in_words(min(patience, budget.left()))
    log.warning("The archive is having a bad spell: %s. Waiting up to %s for it to pass.", error, longest)

    def remind(state: tenacity.RetryCallState) -> None:
        nonlocal last_reminder
        if time.monotonic() - last_reminder > _SECONDS_BETWEEN_REMINDERS:
            last_reminder = time.monotonic()
            log.warning("Still waiting for the archive after %s: %s", in_words(last_reminder - began), _error(state))

    def try_again() -> T:
        try:
            return attempt()
        except OverloadError:
            raise
        except ArchiveError:  # One stray 403 or garbled answer must not end hours of waiting.
            return retry_briefly(attempt, backoff, budget)

    budget.sleep(error.retry_after)
    retrying = tenacity.Retrying(
        stop=tenacity.stop_after_delay(patience),
        wait=partial(_pause, backoff.first_in_a_bad_spell, backoff.longest),
        sleep=budget.sleep,
        before_sleep=remind,
        retry=tenacity.retry_if_exception_type(OverloadError),
        reraise=True,
    )
    answer = retrying(try_again)
    log.warning("The archive answers again, after %s.", in_words(time.monotonic() - began))
    return answer


def _may_pass(error: BaseException) -> bool:
    """Tell whether asking again can help."""
    return isinstance(error, ArchiveError) and not isinstance(error, AbsentError)


def _pause(first: float, longest: float, state: tenacity.RetryCallState) -> float:
    """Give the seconds until the next try: twice the last pause, or the server's Retry-After if that is more."""
    doubled = tenacity.wait_exponential(first, max=longest)(state)
    return float(max(getattr(_error(state), "retry_after", 0), doubled))


def _error(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None
