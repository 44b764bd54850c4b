"""The rules of the schedule: what each answer does to a URL's priority and to when it is due.

An *entry* is what the schedule knows of one URL. It is *due* once it may be fetched again. After an error it *rests*
for a month, and after two in a row it is *retired*, which means never due. These functions store nothing.
"""

import hashlib
import math
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum

from harness.collector.limits import DAY

# The least and the most days until a URL is due again.
RECIPE_DAYS = (1, 4)
OTHER_DAYS = (28, 56)
REST_DAYS = 30
ERRORS_TO_RETIRE = 2


class Priority(IntEnum):
    """Which of the due URLs goes first: the highest."""

    NEW = 0
    OTHER = 1
    RECIPE = 2


class UrlState(StrEnum):
    """What a URL gave when it was last asked for. One error makes it rest, and a second retires it."""

    NEW = "new"
    RECIPE = "recipe"
    OTHER = "other"
    REDIRECT = "redirect"
    RESTING = "resting"
    RETIRED = "retired"


class UrlOrigin(IntEnum):
    """Where a URL was found. Among equals, the lower goes first."""

    USER = 0
    SITEMAP = 1
    LINK = 2


@dataclass(frozen=True)
class ScheduledUrl:
    """One URL in the schedule. `due` and `fetched` are seconds since the epoch."""

    url: str
    source: UrlOrigin = UrlOrigin.LINK
    depth: int = 0
    """How many links lie between it and a start URL or a sitemap."""
    state: UrlState = UrlState.NEW
    priority: Priority = Priority.NEW
    due: float = 0
    fetched: float = 0
    errors: int = 0
    unrendered: bool = False
    """It is an HTML page that was fetched but not rendered, so that a run with `--render` finds it due."""

    @property
    def has_failed(self) -> bool:
        """Whether its last answer was an error."""
        return self.state in (UrlState.RESTING, UrlState.RETIRED)

    def is_fresh_page(self, now: float) -> bool:
        """Tell whether it gave a page within the last day."""
        return self.state in (UrlState.RECIPE, UrlState.OTHER) and now - self.fetched < DAY


def stable_fraction(text: str) -> float:
    """Hash a text to a number from 0 to 1, the same on every machine."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) / 2**32


def _due_within(days: tuple[int, int], url: str, now: float) -> float:
    """Pick a time within a range of days from now. A hash spreads out the pages that were fetched together."""
    earliest, latest = days
    return now + DAY * (earliest + (latest - earliest) * stable_fraction(f"{url} {now}"))


def after_page(entry: ScheduledUrl, now: float, *, is_recipe: bool, unrendered: bool = False) -> ScheduledUrl:
    """Return the entry of a URL that has just given a page."""
    return replace(
        entry,
        state=UrlState.RECIPE if is_recipe else UrlState.OTHER,
        priority=Priority.RECIPE if is_recipe else Priority.OTHER,
        due=_due_within(RECIPE_DAYS if is_recipe else OTHER_DAYS, entry.url, now),
        fetched=now,
        errors=0,
        unrendered=unrendered,
    )


def after_error(entry: ScheduledUrl, now: float, *, counts: bool = True) -> ScheduledUrl:
    """Return the entry of a URL that has just failed. Only errors that count bring it nearer to retirement."""
    errors = entry.errors + 1 if counts else entry.errors
    if errors >= ERRORS_TO_RETIRE:
        return replace(entry, state=UrlState.RETIRED, due=math.inf, errors=errors, unrendered=False)
    return replace(entry, state=UrlState.RESTING, due=now + REST_DAYS * DAY, errors=errors, unrendered=False)


def after_redirect(entry: ScheduledUrl, now: float) -> ScheduledUrl:
    """Return the entry of a URL that has just redirected. It loses its priority: see `as_redirect_target`."""
    return replace(after_page(entry, now, is_recipe=False), state=UrlState.REDIRECT, priority=Priority.NEW)


def as_redirect_target(target: ScheduledUrl, redirected: ScheduledUrl, now: float) -> ScheduledUrl:
    """Return the entry of a URL that another has just redirected to.

    It takes the better priority, source and depth of the two. It is due now, unless it has failed or was just fetched.
    """
    keeps_its_date = target.has_failed or target.is_fresh_page(now)
    return replace(
        target,
        priority=max(target.priority, redirected.priority),
        source=min(target.source, redirected.source),
        depth=min(target.depth, redirected.depth),
        due=target.due if keeps_its_date else min(target.due, now),
    )
