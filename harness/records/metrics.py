"""What is sent to carbon."""

from typing import NamedTuple

# The value of `health.HOST.score` where a host has no score: it can be coloured, and it sorts last.
NO_SCORE = 101


class Metric(NamedTuple):
    """One point of one series."""

    name: str
    value: float
    timestamp: int
