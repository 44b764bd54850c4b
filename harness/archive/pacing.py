"""Keeping a pause between the requests to one server, and a longer one while it has trouble."""

import math
import time

from harness.budget import Budget

# Each failure doubles the pause, up to eight times the usual one. Each good answer takes a fifth off again.
_SLOWDOWN_AFTER_FAILURE = 2
_SLOWDOWN_AFTER_SUCCESS = 0.8
_MOST_SLOWDOWN = 8.0


class Pacer:
    """Makes each request wait until at least `interval` seconds have passed since the last answer."""

    def __init__(self, interval: float, budget: Budget) -> None:
        self._interval = interval
        self._budget = budget
        self._last_answer = -math.inf
        self._slowdown = 1.0

    def wait_for_turn(self) -> None:
        """Sleep until the next request may be made. Raise OutOfTimeError if that is past the budget."""
        next_turn = self._last_answer + self._interval * self._slowdown
        self._budget.sleep(max(0.0, next_turn - time.monotonic()))

    def start_pause(self) -> None:
        """Count the pause from now: a request has just been answered, or has failed."""
        self._last_answer = time.monotonic()

    def slow_down(self) -> None:
        """Lengthen the pause, after a failure."""
        self._slowdown = min(self._slowdown * _SLOWDOWN_AFTER_FAILURE, _MOST_SLOWDOWN)

    def speed_up(self) -> None:
        """Shorten the pause towards `interval`, after a good answer."""
        self._slowdown = max(1.0, self._slowdown * _SLOWDOWN_AFTER_SUCCESS)
