"""Where a scraper's time and memory go."""

from pathlib import Path
from typing import NamedTuple


class StepCost(NamedTuple):
    """What one step of the library takes, as a mean over the pages."""

    step: str  # as in `Parse.steps`
    seconds: float  # of CPU time
    memory: float  # bytes by which the peak rose during it


class Profile(NamedTuple):
    """The costs of some pages, by step."""

    pages: int  # that were parsed to their end
    left_out: int  # pages that ran into a limit or could not be read
    steps: list[StepCost]  # the slowest first
    file: Path  # in the format of pstats
    pages_in_file: int
