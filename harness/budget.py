"""The time that a run may take."""

import math
import time

_LONG_RUN_SECONDS = 600


class OutOfTimeError(Exception):
    """The budget is spent. This is no failure: the run reports what it has."""


class Budget:
    """A deadline so many seconds from now, or none."""

    def __init__(self, seconds: float | None = None) -> None:
        self._start = time.monotonic()
        self._end = math.inf if seconds is None else self._start + seconds

    def left(self) -> float:
        """Return the seconds until the deadline, which may be negative or infinite."""
        return self._end - time.monotonic()

    def spent(self) -> float:
        """Return the seconds since the run began."""
        return time.monotonic() - self._start

    def is_long_run(self) -> bool:
        """Whether the run has gone on for so long that nobody is watching it."""
        return self.spent() > _LONG_RUN_SECONDS

    def part(self, share: float) -> "Budget":
        """Make a budget for one step of the same run, with that share of the time that is left."""
        part = Budget(self.left() * share)
        part._start = self._start
        return part

    def cancel(self) -> None:
        """End it now, so that other threads stop at their next check."""
        self._end = -math.inf

    def check(self) -> None:
        """Raise OutOfTimeError if the deadline has passed."""
        if self.left() <= 0:
            raise OutOfTimeError

    def sleep(self, seconds: float) -> None:
        """Sleep, or raise OutOfTimeError at once if that would pass the deadline."""
        if seconds >= self.left():
            raise OutOfTimeError
        if seconds > 0:
            time.sleep(seconds)


def in_words(seconds: float) -> str:
    """Write a length of time in round figures.

    >>> in_words(0.2), in_words(200), in_words(8600), in_words(40_000)
    ('1 s', '3 min', '2.4 h', '11 h')
    """
    if 1.5 * 3600 <= seconds < 10 * 3600:
        return f"{round(seconds / 3600, 1):g} h"
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(1, seconds):.0f} s"
