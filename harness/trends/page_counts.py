"""How many of a sample's pages the scraper gets right."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.judge.causes import Cause
from harness.records.observations import SampleScore


class PageCounts(NamedTuple):
    """A sample's parsed pages, each counted once."""

    right: int
    wrong: int  # they lose points by a certain fault
    doubtful: int  # they lose points, but only by faults that may be none
    unjudged: int  # they show no fault, but today's rules have not seen them


def count_pages(summary: SampleScore, causes: Sequence[Cause]) -> PageCounts:
    """Sort a result's pages by the causes that they have."""
    costly = [cause for cause in causes if cause["loss"]]
    wrong = {page for cause in costly if not cause["is_doubtful"] for page in cause["pages"]}
    doubtful = {page for cause in costly for page in cause["pages"]} - wrong
    others = summary.pages - len(wrong) - len(doubtful)
    unjudged = min(others, summary.unchecked)
    return PageCounts(others - unjudged, len(wrong), len(doubtful), unjudged)
