"""When a host may be asked again."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz

from harness.collector import limits
from harness.collector.clock import Clock
from harness.collector.job import LeaveSite, StopReason
from harness.collector.schedule import Schedule

_MOST_SLOWDOWN = 16
_SHORTEST_BACK_OFF_SECONDS = 1


def retry_after_seconds(header: str, now: float) -> float:
    """Return the seconds that a Retry-After header asks for, as a number or as a date. 0 if it is neither."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - now if date else float(header)
    return min(seconds, limits.LONGEST_RETRY_AFTER_SECONDS) if seconds > 0 else 0


class Pace:
    """Keeps the gap from one answer to the next request to a host. It is stored, so it binds the next run too."""

    def __init__(self, host: str, rate: float, schedule: Schedule, clock: Clock) -> None:
        self._host = host
        self._schedule = schedule
        self._clock = clock
        self._gap = 60 / rate
        self._slowdown = 1
        last_request, self._not_before = schedule.pace_of(host)
        # The clock may have been put back since.
        self._last_request = min(last_request, clock.now())
        self._not_before -= last_request - self._last_request

    def keep_gap_of(self, seconds: float) -> None:
        """Widen the gap to at least this many seconds."""
        self._gap = max(self._gap, min(seconds, limits.LONGEST_RETRY_AFTER_SECONDS))
        self._store(pause=seconds)

    async def wait(self) -> None:
        """Wait until the next request may go. Raise LeaveSite if that is too far off."""
        if self._not_before - self._clock.now() > limits.LONGEST_WAIT_SECONDS:
            until = datetime.fromtimestamp(self._not_before, UTC)
            raise LeaveSite(StopReason.ASKED_TO_WAIT, f"until {until:%Y-%m-%d %H:%M} UTC")
        while (left := max(self._not_before, self._last_request + self._gap) - self._clock.now()) > 0:
            await self._clock.sleep(left)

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
        until = self._last_request + min(pause, limits.LONGEST_RETRY_AFTER_SECONDS)
        self._not_before = max(self._not_before, until)
        self._schedule.note_pace(self._host, self._last_request, self._not_before)
