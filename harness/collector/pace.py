"""When a host may be asked again.

The *gap* is the least time from one answer to the next request. It comes from `--rate`, or from robots.txt if that
is slower. Each 429 or 503 doubles it for the rest of the visit, and may ask for a longer pause with Retry-After.
"""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz

from harness.collector import limits
from harness.collector.clock import Clock
from harness.collector.job import LeaveSite, StopReason
from harness.collector.schedule import Schedule

# The gap grows to at most this many times its length.
_MOST_SLOWDOWN = 16
_SHORTEST_BACK_OFF_SECONDS = 1


def retry_after_seconds(header: str, now: float) -> float:
    """Return the seconds that a Retry-After header asks for, as a number or as a date. 0 if it is neither."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - now if date else float(header)
    if seconds > 0:
        return min(seconds, limits.LONGEST_PAUSE_SECONDS)
    return 0


class Pace:
    """Keeps the gap from one answer to the next request to a host. It is stored, so it binds the next run too."""

    def __init__(self, host: str, rate: float, schedule: Schedule, clock: Clock) -> None:
        self._host = host
        self._schedule = schedule
        self._clock = clock
        self._gap = 60 / rate
        self._slowdown = 1
        last_request, not_before = schedule.pace_of(host)
        # If the last request lies in the future, the clock has been put back since. Both times go back with it.
        put_back_by = max(0, last_request - clock.now())
        self._last_request = last_request - put_back_by
        self._not_before = not_before - put_back_by

    def widen_gap(self, seconds: float) -> None:
        """Widen the gap to at least this many seconds."""
        self._gap = max(self._gap, min(seconds, limits.LONGEST_PAUSE_SECONDS))
        self._store(pause=seconds)

    async def wait(self) -> None:
        """Wait until the next request may go. Raise LeaveSite if that is too far off."""
        if self._not_before - self._clock.now() > limits.LONGEST_WAIT_SECONDS:
            until = datetime.fromtimestamp(self._not_before, UTC)
            raise LeaveSite(StopReason.ASKED_TO_WAIT, f"until {until:%Y-%m-%d %H:%M} UTC")
        earliest = max(self._not_before, self._last_request + self._gap)
        while self._clock.now() < earliest:
            await self._clock.sleep(earliest - self._clock.now())

    def note_request(self) -> None:
        """Start the gap anew from now."""
        self._last_request = self._clock.now()
        self._store(pause=self._gap * self._slowdown)

    def back_off(self, retry_after: str) -> None:
        """Halve the rate after a refusal, and pause for as long as its Retry-After header asks."""
        self._slowdown = min(2 * self._slowdown, _MOST_SLOWDOWN)
        asked = retry_after_seconds(retry_after, self._clock.now())
        self._store(pause=max(asked, self._gap * self._slowdown, _SHORTEST_BACK_OFF_SECONDS))

    def _store(self, pause: float) -> None:
        """Allow no request until `pause` seconds after the last one, in this run or a later one."""
        until = self._last_request + min(pause, limits.LONGEST_PAUSE_SECONDS)
        self._not_before = max(self._not_before, until)
        self._schedule.note_pace(self._host, self._last_request, self._not_before)
