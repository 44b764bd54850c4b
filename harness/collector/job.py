"""What a run is asked to do, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from harness.collector import limits
from harness.collector.clock import Clock
from harness.collector.sites import Site
from harness.collector.stopwords import StopWords


@dataclass(frozen=True)
class CollectJob:
    """What one run of `collect` is asked to do. `rate` is in requests a minute, and `budget` in seconds."""

    sites: tuple[Site, ...]
    data_dir: Path
    pages: int = 100
    rate: float = limits.DEFAULT_RATE
    budget: float | None = None
    render: bool = False
    stop_words: StopWords = field(default_factory=StopWords)
    clock: Clock = field(default_factory=Clock)
    indexed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The addresses of the team's recipes, by host. They are asked for first."""


class StopReason(Enum):
    """Why a visit to a site ended, in the words of the closing table."""

    ENOUGH = "has enough recipes"
    NOTHING_DUE = "nothing more is due"
    FORBIDDEN = "forbidden by the site"
    MOVED = "redirects to another host"
    REQUEST_LIMIT = "reached the limit on requests"
    ASKED_TO_WAIT = "the site asks for a pause"
    OUTAGE = "the site is failing or blocks tardir"
    UNREACHABLE = "could not be reached"
    OUT_OF_TIME = "the budget ran out"
    INTERRUPTED = "interrupted"


class LeaveSite(Exception):  # noqa: N818 - most endings are no errors
    """Raised to end a site's visit at once: nothing more may be asked of it in this run."""

    def __init__(self, ending: StopReason, detail: str = "") -> None:
        super().__init__(ending.value)
        self.ending = ending
        self.detail = detail


@dataclass
class VisitState:
    """A site, with what its visit has done so far and why it ended. The progress display reads it meanwhile."""

    site: Site
    requests: int = 0
    is_recipe: dict[str, bool] = field(default_factory=dict)
    """Whether each page that this run fetched is a recipe, by `page_key`."""
    recipes_in_hand: int = 0
    """What counts towards `--pages`: this run's recipes, and earlier ones that are not due yet."""
    only_after_scripts: int = 0
    """The pages that were recipes only once they were rendered."""
    redirects: int = 0
    errors: int = 0
    failed_renderings: int = 0
    activity: str = ""
    """The URL that is being fetched, or what the visit is waiting for."""
    ending: StopReason | None = None
    detail: str = ""
    """More about the ending, such as "robots.txt gave 403"."""

    @property
    def recipes(self) -> int:
        """The number of recipes that this run fetched."""
        return list(self.is_recipe.values()).count(True)

    @property
    def other_pages(self) -> int:
        """The number of pages that this run fetched and that are no recipes."""
        return len(self.is_recipe) - self.recipes
