"""How a host stands on one date: a score, or the reason why it has none."""

from datetime import date
from typing import Literal, NamedTuple

from harness.phrases import some_of
from harness.store.store import StoredCheck
from harness.trends.summaries import SampleScore

Condition = Literal["scored", "down", "moved", "no-recipes", "needs-network", "no-data", "not-checked", "unsupported"]
OLD_AFTER_DAYS = 90
_SICK = 50
_MOSTLY_ERRORS = 0.9


class HostStatus(NamedTuple):
    day: date
    condition: Condition
    check: StoredCheck | None = None
    version: str | None = None
    summary: SampleScore | None = None

    @property
    def score(self) -> float | None:
        return self.summary.score if self.summary else None

    @property
    def pages(self) -> int:
        """How many pages it rests on."""
        if self.condition == "scored" and self.summary:
            return self.summary.pages
        return sampled_pages(self.check) if self.check else 0

    @property
    def age(self) -> int | None:
        return age_of(self.check) if self.check else None

    @property
    def is_old(self) -> bool:
        return (self.age or 0) > OLD_AFTER_DAYS

    @property
    def moved_to(self) -> str | None:
        return next(iter(self.check.tally["targets"])) if self.check and self.condition == "moved" else None


def sampled_pages(check: StoredCheck) -> int:
    counts = check.tally["counts"]
    return counts["retrieved"] + counts["failed"] + counts["migrated"] + counts["unresolved"]


def age_of(check: StoredCheck) -> int | None:
    newest = check.tally["newest"]
    return (check.day - date.fromisoformat(newest)).days if newest else None


def status_of(check: StoredCheck, version: str | None, summary: SampleScore | None) -> HostStatus:
    return HostStatus(check.day, _condition(check, summary), check, version, summary)


def _condition(check: StoredCheck, summary: SampleScore | None) -> Condition:
    tally, sampled = check.tally, sampled_pages(check)
    failed, score = tally["counts"]["failed"], summary.score if summary else None
    if score is not None and score < _SICK:
        return "scored"
    if not check.complete and score is None:  # The first few pages say too little about the site.
        return "not-checked"
    if 2 * max(tally["targets"].values(), default=0) > sampled:
        return "moved"
    if failed and (failed >= _MOSTLY_ERRORS * sampled or (not tally["recipes"] and failed > tally["not_recipes"])):
        return "down"
    if score is not None:
        return "scored"
    if tally["recipes"]:
        return "needs-network" if summary and summary.needs_network else "not-checked"
    return "no-recipes" if tally["not_recipes"] else "no-data"


def urgency(standing: HostStatus, had_recipes: bool = False) -> tuple[float, int]:
    """Sorts the least healthy first. A site in trouble comes after the sick scrapers, and before the ailing ones."""
    if standing.condition == "scored" and standing.score is not None:
        return standing.score, -standing.pages
    if standing.condition in ("down", "moved") or (standing.condition == "no-recipes" and had_recipes):
        return _SICK - 1e-6, -standing.pages
    later: tuple[Condition, ...] = ("no-recipes", "needs-network", "no-data", "not-checked", "unsupported")
    return (100 - 1e-6 if standing.condition == "no-recipes" else 101 + later.index(standing.condition)), 0


def in_words(standing: HostStatus) -> str:
    if standing.condition == "scored" and standing.summary:
        return some_of([field or "cannot read the page" for field in standing.summary.faults], 3)
    if standing.condition == "down" and standing.check:
        return "site answers " + ", ".join(list(standing.check.tally["statuses"])[:3])
    return {
        "moved": f"moved to {standing.moved_to}",
        "no-recipes": "pages, but no recipes",
        "needs-network": "scraper needs the network",
        "no-data": "no data",
        "not-checked": "not checked",
        "unsupported": "not supported",
    }[standing.condition]
