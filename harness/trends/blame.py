"""Decide who is at fault for a host's failures, and since when."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from harness.judge.causes import Cause, is_fault, owner_of
from harness.judge.scoring import faults_in
from harness.phrases import count, some_of
from harness.records.observations import SampleScore
from harness.records.parsing import BUILDING
from harness.trends.history import Column, HostHistory
from harness.trends.known import owner_of_trouble
from harness.trends.status import HostStatus, crashes

Party = Literal["scraper", "release", "never", "site", "moved", "markup", "down", "lost", "both", "barred", "unknown"]
HEADLINES: dict[Party, str] = {
    # The library's work.
    "scraper": "The library is at fault",
    "release": "A release broke it",
    "never": "It never worked in the library",
    "site": "The site changed, and the library must follow",
    "moved": "The site moved, and the library must follow",
    # The site's work.
    "markup": "The site's markup is at fault",
    "down": "The site is down",
    "lost": "The site has lost its recipes",
    # Work for each, or for neither.
    "both": "The library and the site each have a fault",
    "barred": "The site blocks the archive's crawler",
    "unknown": "Not known",
}
_A_YEAR = timedelta(days=365)


class Blame(NamedTuple):
    """The answers to "whose fault?" and "since when?"."""

    party: Party
    reason: str
    since: str = ""
    command: str = ""  # that would settle what is still open

    def __str__(self) -> str:
        return f"{HEADLINES[self.party]}: {self.reason}"


def blame(history: HostHistory, now: HostStatus, causes: Sequence[Cause]) -> Blame | None:
    """Blame a status, given its causes. Give None for a host that is healthy, or of which nothing is known."""
    if now.condition != "scored":
        return _blame_site(history, now)
    if now.summary is None or not now.is_faulty:
        return None
    costly = list(filter(is_fault, causes))
    own = [cause for cause in costly if owner_of(cause) == "library"]
    own_fields = {field for cause in own for field in cause["fields"]}
    marked = list(dict.fromkeys(field for cause in costly if owner_of(cause) == "site" for field in cause["fields"]))
    inquiries = [_Inquiry(history, now, field) for field in faults_in(now.summary)]
    of_library = [each for each in inquiries if each.field in own_fields or each.field not in marked]
    # What has changed matters more than what has always been wrong, even if that costs more.
    change = next(filter(None, (each.release() or each.site() for each in of_library)), None)
    if not marked:
        return change or of_library[0].never() or of_library[0].scraper(own)
    of_site = _blame_markup([each for each in inquiries if each.field in marked] or inquiries, marked)
    if not of_library:
        return of_site
    also = f"The site's markup is wrong too: {of_site.reason}"
    if change:
        return change._replace(reason=f"{change.reason} {also}")
    return of_site._replace(party="both", reason=f"{of_library[0].scraper(own).reason} {also}")


def _blame_markup(inquiries: Sequence["_Inquiry"], fields: Sequence[str]) -> Blame:
    """Blame the site for its markup, and say since when if older pages did better."""
    reason = (
        f"for {some_of(fields, 3)}, the recipe data that the site publishes for search engines (schema.org markup) "
        "does not say what its pages show."
    )
    if change := next(filter(None, (each.site() for each in inquiries)), None):
        return change._replace(party="markup", reason=f"{reason} {change.reason}")
    first = inquiries[0]
    return Blame("markup", reason, first.what_is_lacking(), _bisect(first.history, first.now))


def _blame_site(history: HostHistory, now: HostStatus) -> Blame | None:
    if now.sampling is None:
        return None
    tally = now.sampling.tally
    refusals = f"{tally.failed} of {count(tally.pages)} answered {', '.join(tally.statuses)}."
    if now.condition == "moved":
        return Blame("moved", f"{tally.to_target} of {count(tally.pages)} redirect to {now.moved_to}.")
    if now.condition == "down":
        return Blame("down", refusals)
    if now.condition == "barred":
        how = refusals if tally.failed else "the crawler fetched only robots.txt."
        return Blame("barred", f"{how} That says nothing of the scraper.", command=f"tardir collect {history.host}")
    if now.condition != "no-recipes":
        return None
    before = [s.day for s in history.points if s.day < now.day and s.sampling and s.sampling.tally.recipes]
    found = f"no recipe is in the {count(tally.not_recipes)} as served" + ", and the scraper crashes" * crashes(now)
    if before:
        reason = f"it had recipes on {before[-1]}, and now {found}. Scripts may be building the pages."
        return Blame("lost" if owner_of_trouble(now) == "site" else "site", reason)
    reason = f"{found}. No earlier date shows that it had any."
    return Blame("scraper" if crashes(now) else "unknown", reason, command=_bisect(history, now))


def _bisect(history: HostHistory, now: HostStatus) -> str:
    first_day = min([now.day, *(point.day for point in history.points)])
    return f"tardir bisect {history.host} --since {first_day - _A_YEAR}"


def _fares(one: SampleScore, beside: SampleScore, *, past: bool = False) -> str:
    if one.is_comparable and beside.is_comparable:
        return f"{'scored' if past else 'scores'} {one.score:.0f}"
    return f"{'had' if past else 'has'} {count(one.error, 'error')}"


class _OlderPages(NamedTuple):
    """A set of pages, the day on which it was last seen, and each release's score on it."""

    name: str
    day: str
    scores: dict[str, SampleScore]


class _Inquiry:
    """Follows one failing field, since scores alone mislead: old releases have fewer fields to fail on."""

    def __init__(self, history: HostHistory, now: HostStatus, field: str) -> None:
        assert now.sampling
        assert now.result
        self.history, self.now, self.field = history, now, field
        self.summary, self.version = now.result.score, now.result.version
        self.name = field or "reading the page"
        self.order = history.timeline.order
        self.captured = now.sampling.tally.newest or ""
        own = history.matrix.get(now.sampling.name, Column({}, {}))
        self.same_pages, self.seen = self._having_field(own), [self.captured, *own.captured.values()]
        # Each other set of pages that is older, by the day on which it was last seen, newest first.
        older = [
            _OlderPages(name, max(seen), self._having_field(column))
            for name, column in history.matrix.items()
            if column is not own
            and (seen := [when for day, when in column.captured.items() if day < now.day and when < self.captured])
        ]
        self.earlier = sorted((found for found in older if found.scores), key=lambda found: found.day, reverse=True)
        # Among many samples of one steady period, some will look better by chance.
        self.steady = {
            sample.status.sample_name for sample in history.series.trends.scraper.steady_period(field or "title")
        }
        # What happened before the chart last showed the field working does not explain why it fails now.
        statuses = (
            sample.status for sample in reversed(history.series.samples) if sample.status.sample_name not in self.steady
        )
        worked = next((s for s in statuses if s.day < now.day and self._works_in(s)), None)
        self.lowest = min(self.order[worked.version or ""], self.order[self.version]) if worked else 0

    def _has_field(self, version: str) -> bool:
        return not self.field or self.field in self.history.timeline.releases[version].fields

    def _having_field(self, column: Column) -> dict[str, SampleScore]:
        return {version: found for version, found in column.scores.items() if self._has_field(version)}

    def _works_in(self, status: HostStatus) -> bool:
        found = status.result
        return bool(found and found.score.pages and self._has_field(found.version) and self._explains(found.score))

    def _failing(self, summary: SampleScore) -> float:
        faults = faults_in(summary)
        return sum(faults.get(field, 0) for field in {self.field, BUILDING}) / summary.pages

    def _explains(self, other: SampleScore) -> bool:
        """Tell whether it lacks most of today's failures, and not one in fifty."""
        return 2 * self._failing(other) <= self._failing(self.summary)

    def _is_better(self, one: SampleScore, other: SampleScore) -> bool:
        # Other rules find other faults, and only outright errors are the same under all.
        is_fair = (one.is_comparable and other.is_comparable) or other.error_share > one.error_share
        return is_fair and self._failing(one) < self._failing(other) and (one.score or 0) > (other.score or 0)

    def _is_clearly_better(self, one: SampleScore, other: SampleScore) -> bool:
        """Tell whether two sets of pages differ by more than chance: by two standard errors."""
        share = (self._failing(one) * one.pages + self._failing(other) * other.pages) / (one.pages + other.pages)
        error = (share * (1 - share) * (1 / one.pages + 1 / other.pages)) ** 0.5
        gap = self._failing(other) - self._failing(one)
        # On a page or two, a wrong value may be a quirk of those pages. A field that is no longer found is not.
        is_lost = gap >= 0.5 and (one.success / one.pages > other.success / other.pages or other.error > one.error)
        return self._is_better(one, other) and gap >= (1 if is_lost else 2) * error

    def _between(self, low: int, high: int, scores: dict[str, SampleScore]) -> list[str]:
        return [version for version in scores if low <= self.order[version] <= high]

    def release(self) -> Blame | None:
        """Blame a release if an older one does better on the same pages."""
        for good in reversed(self._between(self.lowest, self.order[self.version] - 1, self.same_pages)):
            found = self.same_pages[good]
            if found.pages == self.summary.pages and self._is_better(found, self.summary) and self._explains(found):
                return Blame(
                    "release",
                    f"{good} {_fares(found, self.summary)} on the same {count(found.pages)}, where {self.version} "
                    f"{_fares(self.summary, found)}, failing at {self.name}.",
                    f"After {good}, and with {self._first_bad(good)} at the latest.",
                    f"tardir bisect {self.history.host} --releases '>={good}'",
                )
        return None

    def _first_bad(self, good: str) -> str:
        """Name the lowest release above a good one that fails, on these pages or others on which that one worked."""
        alike = [scores for _, _, scores in self.earlier if good in scores and self._explains(scores[good])]
        bad = (
            version
            for scores in (self.same_pages, *alike)
            for version in self._between(self.order[good] + 1, self.order[self.version], scores)
            if not self._explains(scores[version])
        )
        return min(bad, key=self.order.__getitem__, default=self.version)

    def site(self) -> Blame | None:
        """Blame the site if one release does better on older pages: today's, wherever that has parsed them."""
        for _, day, scores in (older for older in self.earlier if older.name not in self.steady):
            tried = self._between(self.lowest, self.order[self.version], scores)
            for version in [self.version] if self.version in scores else reversed(tried):
                then, now = scores[version], self.same_pages.get(version)
                if now and self._is_clearly_better(then, now):
                    failed = min(when for when in (*self.seen, *(older.day for older in self.earlier)) if when > day)
                    return Blame(
                        "site",
                        f"{version} {_fares(then, now, past=True)} on {count(then.pages)} from {day}, and "
                        f"{_fares(now, then)} on {count(now.pages)} from {self.captured}, failing at {self.name}.",
                        f"Between the pages of {day} and those of {failed}.",
                        f"tardir bisect {self.history.host} --since {day}",
                    )
        return None

    def never(self) -> Blame | None:
        """Blame the scraper from the start if several releases fail on several sets of pages, and none works."""
        everything = [self.same_pages, *(scores for _, _, scores in self.earlier)]
        versions = {version for scores in everything for version in scores}
        never_better = all(self._failing(found) > 0.5 for scores in everything for found in scores.values())
        if not (self.earlier and len(versions) > 1 and never_better):
            return None
        return Blame(
            "never",
            f"the scraper fails at {self.name} with each of {count(len(versions), 'release')} tried, "
            f"on {len(everything)} sets of pages.",
            f"At least since the pages of {self.earlier[-1].day}.",
        )

    def scraper(self, costly: Sequence[Cause]) -> Blame:
        """Blame the scraper by the page alone, where nothing tells since when."""
        crashing = [field for c in costly if c["kind"] in ("crash", "stopped") for field in c["fields"]]
        misread = [field for c in costly if c["is_located"] or c["kind"] == "differs" for field in c["fields"]]
        reasons = [
            phrase.format(some_of([field or "the recipe" for field in dict.fromkeys(fields)], 3))
            for phrase, fields in (
                ("the scraper crashes on {}", crashing),
                (
                    "the scraper does not give {} as the page states",
                    [field for field in misread if field not in crashing],
                ),
            )
            if fields
        ]
        why = "its pages were pruned" if self.now.is_unchecked else "tardir cannot find that on the page either"
        reason = ", and ".join(reasons) or f"the scraper fails at {self.name}, and {why}"
        return Blame("scraper", f"{reason}.", self.what_is_lacking(), _bisect(self.history, self.now))

    def what_is_lacking(self) -> str:
        """Say why the stored results do not tell since when."""
        if not self.earlier:
            pages = "there are no older pages to compare with"
        elif not any(version in self.same_pages for _, _, scores in self.earlier for version in scores):
            pages = "no release has parsed both these pages and older ones"
        else:
            pages = "older pages show no clear difference"
        return f"Not known: {pages}."
