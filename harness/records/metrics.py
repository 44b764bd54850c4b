"""What is sent to carbon."""

from typing import NamedTuple

# `health.HOST.condition` is a place in this list, so a new one goes at the end.
CONDITIONS = (
    "scored",
    "down",
    "moved",
    "no-recipes",
    "needs-network",
    "barred",
    "no-data",
    "unchecked",  # It has a score, but other rules made it.
)


class Metric(NamedTuple):
    """One point of one series."""

    name: str
    value: float
    timestamp: int
