"""Whose fault it is, as far as the matrix of releases and dates can tell."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from harness.judge.causes import Cause
from harness.phrases import count
from harness.records.content import Sample
from harness.records.parsing import BUILDING
from harness.store.store import StoredRelease
from harness.trends.history import HostHistory
from harness.trends.status import HostStatus
from harness.trends.summaries import SampleScore

Party = Literal["release", "site", "never", "moved", "down", "unknown"]
HEADLINES: dict[Party, str] = {
    "release": "A release broke it",
    "site": "The site changed",
    "never": "It never worked",
    "moved": "The site moved",
    "down": "The site is down",
    "unknown": "Not known",
}
SCHEMA_PROPERTIES = {
    "title": "name",
    "ingredients": "recipeIngredient",
    "instructions": "recipeInstructions",
    "author": "author",
    "image": "image",
    "language": "inLanguage",
    "site_name": "name (of the WebSite)",
    "total_time": "totalTime",
    "yields": "recipeYield",
}
_WALLS = {"401", "403", "429", "503"}
_LEAST_EVIDENCE = 1.0  # standard errors; one page that worked against one that does not is 1.4


class Blame(NamedTuple):
    party: Party
    reason: str

    def __str__(self) -> str:
        return f"{HEADLINES[self.party]}: {self.reason}"


def blame(history: HostHistory, now: HostStatus, releases: Mapping[str, StoredRelease]) -> Blame | None:
    """None for a host that is healthy, or of which nothing is known."""
    if now.check is None:
        return None
    tally = now.check.tally
    if now.condition == "moved":
        return Blame("moved", f"{max(tally['targets'].values())} of {count(now.pages)} redirect to {now.moved_to}.")
    if now.condition == "down":
        wall = " That may be a wall against the crawler." if next(iter(tally["statuses"])) in _WALLS else ""
        statuses = ", ".join(tally["statuses"])
        return Blame("down", f"{tally['counts']['failed']} of {count(now.pages)} answered {statuses}.{wall}")
    if now.condition == "no-recipes":
        before = [s.day for s in history.results if s.day < now.day and s.check and s.check.tally["recipes"]]
        found = f"none of its {count(tally['not_recipes'])} is a recipe as served"
        if before:
            return Blame("site", f"it had recipes on {before[-1]}, and now {found}. Scripts may be building them.")
        return Blame("unknown", f"{found}, and no earlier date shows whether they once were.")
    if now.summary is None or now.score in (None, 100):
        return None
    # What has changed matters more than what has always been wrong, even if that costs more.
    inquiries = [_Inquiry(history, now, releases, field) for field in now.summary.faults or [BUILDING]]
    changes = filter(None, (inquiry.release() or inquiry.site() for inquiry in inquiries))
    return next(changes, None) or inquiries[0].never() or inquiries[0].unknown()


class _Inquiry:
    """Follows one failing field, since scores alone mislead: old releases have fewer fields to fail on."""

    def __init__(
        self, history: HostHistory, now: HostStatus, releases: Mapping[str, StoredRelease], field: str
    ) -> None:
        assert now.check
        assert now.summary
        assert now.version
        self.history, self.summary, self.version = history, now.summary, now.version
        self.captured = now.check.tally["newest"]
        self.field = field
        self.name = self.field or "reading the page"
        self.releases = releases
        self.same_pages = self._having_field(now.check.sample)
        earlier = {
            s.check.sample: s.check.tally["newest"] or "" for s in history.results if s.check and s.day < now.day
        }
        self.earlier = [
            (day, results)
            for sample, day in sorted(earlier.items(), key=lambda item: item[1], reverse=True)
            if day < (self.captured or "") and (results := self._having_field(sample))
        ]

    def _having_field(self, sample: int) -> dict[str, SampleScore]:
        results = self.history.matrix.get(sample, {})
        return {v: found for v, found in results.items() if not self.field or self.field in self.releases[v].fields}

    def _failing(self, summary: SampleScore) -> float:
        faults = summary.faults
        return sum(faults.get(field, 0) for field in {self.field, BUILDING}) / summary.pages

    def _is_better(self, one: SampleScore, other: SampleScore) -> bool:
        return self._failing(one) < self._failing(other) and (one.score or 0) > (other.score or 0)

    def _is_clearly_better(self, one: SampleScore, other: SampleScore) -> bool:
        """On different pages, a small difference is chance."""
        share = (self._failing(one) * one.pages + self._failing(other) * other.pages) / (one.pages + other.pages)
        error = (share * (1 - share) * (1 / one.pages + 1 / other.pages)) ** 0.5
        gap = self._failing(other) - self._failing(one)
        return self._is_better(one, other) and (gap >= 2 * error or (gap >= 0.5 and gap >= _LEAST_EVIDENCE * error))

    def release(self) -> Blame | None:
        versions = [version for version, found in self.same_pages.items() if found.pages == self.summary.pages]
        older = versions[: versions.index(self.version)] if self.version in versions else []
        for version in reversed(older):
            found = self.same_pages[version]
            # It must explain most of the failures, and not one page in fifty.
            if self._is_better(found, self.summary) and 2 * self._failing(found) <= self._failing(self.summary):
                return Blame(
                    "release",
                    f"{version} scores {found.score:.0f} on the same {count(found.pages)}, where {self.version} scores "
                    f"{self.summary.score:.0f}, failing at {self.name}. Of the releases tried, it got worse with "
                    f"{versions[versions.index(version) + 1]}.",
                )
        return None

    def site(self) -> Blame | None:
        for day, results in self.earlier:
            for version in reversed(results):
                then, now = results[version], self.same_pages.get(version)
                if now and self._is_clearly_better(then, now):
                    return Blame(
                        "site",
                        f"{version} scored {then.score:.0f} on {count(then.pages)} from {day}, and scores "
                        f"{now.score:.0f} on {count(now.pages)} from {self.captured}, failing at {self.name}.",
                    )
        return None

    def never(self) -> Blame | None:
        everything = [self.same_pages, *(results for _, results in self.earlier)]
        versions = {version for results in everything for version in results}
        never_better = all(self._failing(found) > 0.5 for results in everything for found in results.values())
        if not (self.earlier and len(versions) > 1 and never_better):
            return None
        return Blame(
            "never",
            f"{self.name} fails with each of {count(len(versions), 'release')} tried, "
            f"on {len(everything)} sets of pages back to {self.earlier[-1][0]}.",
        )

    def unknown(self) -> Blame:
        if not self.earlier:
            lack = "there are no older pages to compare with"
        elif not any(version in self.same_pages for _, results in self.earlier for version in results):
            lack = "no release has parsed both these pages and older ones"
        else:
            lack = "older pages show no clear difference"
        tried = "only one release was tried"
        if len(self.same_pages) > 1:
            tried = f"no older release does clearly better at {self.name} ({len(self.same_pages)} were tried)"
        return Blame("unknown", f"{lack}, and {tried}.")


def unpublished(cause: Cause) -> list[str]:
    """The fields that fail only for want of something to read: that is for the site's owner to mend."""
    if cause["kind"] not in ("missing", "empty"):
        return []
    return _absent_from_markup(cause)


def _absent_from_markup(cause: Cause) -> list[str]:
    return [field for field in cause["fields"] if field in SCHEMA_PROPERTIES and field not in cause["held"]]


def markup_evidence(cause: Cause) -> str:
    if cause["kind"] not in ("missing", "empty", "crash"):
        return ""
    absent = _absent_from_markup(cause)
    held = f"The page's own markup holds {', '.join(cause['held'])}: the scraper lost it." if cause["held"] else ""
    lacking = f"The site does not publish {', '.join(absent)} in its markup." if absent else ""
    if absent and cause["unmarked"] and not held:
        lacking = "The page has no Recipe markup to fall back on."
    return f"{held} {lacking}".strip()


def note_to_owner(host: str, causes: list[Cause], sample: Sample) -> str | None:
    properties = list(dict.fromkeys(SCHEMA_PROPERTIES[field] for cause in causes for field in unpublished(cause)))
    if not properties:
        return None
    example_url = next(sample.pages[cause["pages"][0]].url for cause in causes if unpublished(cause))
    return (
        f"Subject: Recipe markup on {host}\n\nHello,\n\n"
        f"Search engines and recipe apps read your recipes through schema.org markup. On pages such as\n{example_url}\n"
        f"we could not find these properties: {', '.join(properties)}.\n\n"
        "Most recipe plugins add them once the matching boxes are filled in. https://schema.org/Recipe describes them, "
        "and https://validator.schema.org/ checks a page.\n\nThank you for your recipes."
    )
