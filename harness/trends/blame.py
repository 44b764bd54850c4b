"""Decides who is at fault for a host's failures, and since when.

It reads the host's table of releases by dates, one failing field at a time. If an older release does better on the same
pages, a release broke it. If the same release does better on older pages, the site changed. If nothing ever did better,
it never worked. Where the table is too empty to tell, the causes on today's pages decide.
"""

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
_MOST_PAGES = 0.5  # as a share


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
        return _blame_without_score(history, now)
    if now.summary is None or not now.is_faulty:
        return None
    costly = list(filter(is_fault, causes))
    library_causes = [cause for cause in costly if owner_of(cause) == "library"]
    library_fields = {field for cause in library_causes for field in cause["fields"]}
    site_fields = list(
        dict.fromkeys(field for cause in costly if owner_of(cause) == "site" for field in cause["fields"])
    )
    failing = [_FailingField(history, now, field) for field in faults_in(now.summary)]
    of_library = [each for each in failing if each.field in library_fields or each.field not in site_fields]
    # What has changed matters more than what has always been wrong, even if that costs more.
    change = None
    for each in of_library:
        change = each.blame_release() or each.blame_site()
        if change:
            break
    if not site_fields:
        return change or of_library[0].blame_from_the_start() or of_library[0].blame_scraper(library_causes)
    of_site = _blame_markup([each for each in failing if each.field in site_fields] or failing, site_fields)
    if not of_library:
        return of_site
    also = f"The site's markup is wrong too: {of_site.reason}"
    if change:
        return change._replace(reason=f"{change.reason} {also}")
    return of_site._replace(party="both", reason=f"{of_library[0].blame_scraper(library_causes).reason} {also}")


def _blame_markup(failing: Sequence["_FailingField"], fields: Sequence[str]) -> Blame:
    """Blame the site for its markup, and say since when if older pages did better."""
    reason = (
        f"for {some_of(fields, 3)}, the recipe data that the site publishes for search engines (schema.org markup) "
        "does not say what its pages show."
    )
    if change := next(filter(None, (each.blame_site() for each in failing)), None):
        return change._replace(party="markup", reason=f"{reason} {change.reason}")
    first = failing[0]
    return Blame("markup", reason, first.why_no_date(), _bisect_command(first.history, first.now))


def _blame_without_score(history: HostHistory, now: HostStatus) -> Blame | None:
    """Blame a host that has moved, is down, blocks the crawler or has no recipes."""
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
    found = f"no recipe is in the {count(tally.not_recipes)} as served"
    if crashes(now):
        found += ", and the scraper crashes"
    if before:
        reason = f"it had recipes on {before[-1]}, and now {found}. Scripts may be building the pages."
        return Blame("lost" if owner_of_trouble(now) == "site" else "site", reason)
    reason = f"{found}. No earlier date shows that it had any."
    return Blame("scraper" if crashes(now) else "unknown", reason, command=_bisect_command(history, now))


def _bisect_command(history: HostHistory, now: HostStatus) -> str:
    """Write the command that looks a year further back than the chart goes."""
    first_day = min([now.day, *(point.day for point in history.points)])
    return f"tardir bisect {history.host} --since {first_day - _A_YEAR}"


def _result_in_words(one: SampleScore, beside: SampleScore, *, past: bool = False) -> str:
    """Say "scores 80". If the score cannot be compared with the one beside it, say "has 3 errors"."""
    if one.is_comparable and beside.is_comparable:
        return f"{'scored' if past else 'scores'} {one.score:.0f}"
    return f"{'had' if past else 'has'} {count(one.error, 'error')}"


def _some_fields(fields: Sequence[str]) -> str:
    return some_of([field or "the recipe" for field in dict.fromkeys(fields)], 3)


class _OlderPages(NamedTuple):
    """A set of pages, the day on which it was last seen, and each release's score on it."""

    name: str
    day: str
    scores: dict[str, SampleScore]


class _FailingField:
    """One field that fails today, and how it did with other releases and on older pages.

    Whole scores would mislead, since old releases have fewer fields to fail on.
    """

    def __init__(self, history: HostHistory, now: HostStatus, field: str) -> None:
        assert now.sampling
        assert now.result
        self.history = history
        self.now = now
        self.field = field  # BUILDING, which is empty, if the scraper cannot be built
        self.summary = now.result.score
        self.version = now.result.version
        self.name = field or "reading the page"
        self.order = history.timeline.order
        self.captured = now.sampling.tally.newest or ""
        column = history.matrix.get(now.sampling.name, Column({}, {}))
        # Each release's score on today's pages, and the days on which those pages were captured.
        self.same_pages = self._having_field(column)
        self.seen = [self.captured, *column.captured.values()]
        self.earlier = self._older_pages(column)
        # The samples of the present steady period. Some of them will look better by chance, so they are no evidence.
        steady_period = history.series.trends.scraper.steady_period(field or "title")
        self.steady = {sample.status.sample_name for sample in steady_period}
        self.lowest = self._lowest_release_to_compare()

    def _older_pages(self, own_column: Column) -> list[_OlderPages]:
        """List the other sets of pages that are older than today's, newest first."""
        older = []
        for name, column in self.history.matrix.items():
            seen = [when for day, when in column.captured.items() if day < self.now.day and when < self.captured]
            scores = self._having_field(column)
            if column is not own_column and seen and scores:
                older.append(_OlderPages(name, max(seen), scores))
        return sorted(older, key=lambda pages: pages.day, reverse=True)

    def _lowest_release_to_compare(self) -> int:
        """Give the place of the release with which the chart last showed the field working, or else 0.

        What happened before that does not explain why it fails now.
        """
        for sample in reversed(self.history.series.samples):
            status = sample.status
            if status.sample_name not in self.steady and status.day < self.now.day and self._works_in(status):
                return min(self.order[status.version or ""], self.order[self.version])
        return 0

    def _has_field(self, version: str) -> bool:
        return not self.field or self.field in self.history.timeline.releases[version].fields

    def _having_field(self, column: Column) -> dict[str, SampleScore]:
        """Give a column's scores, without the releases that lack this field."""
        return {version: found for version, found in column.scores.items() if self._has_field(version)}

    def _works_in(self, status: HostStatus) -> bool:
        found = status.result
        return bool(found and found.score.pages and self._has_field(found.version) and self._mostly_works(found.score))

    def _failing_share(self, summary: SampleScore) -> float:
        """Give the share of a result's pages on which this field fails, or the scraper cannot be built."""
        faults = faults_in(summary)
        return sum(faults.get(field, 0) for field in {self.field, BUILDING}) / summary.pages

    def _mostly_works(self, other: SampleScore) -> bool:
        """Tell whether the field fails at most half as often in another result as it does today."""
        return 2 * self._failing_share(other) <= self._failing_share(self.summary)

    def _is_better(self, one: SampleScore, other: SampleScore) -> bool:
        """Tell whether the field fails less often in one result than in the other, and the score is higher."""
        # Other rules find other faults, and only outright errors are the same under all.
        is_fair = (one.is_comparable and other.is_comparable) or other.error_share > one.error_share
        return (
            is_fair and self._failing_share(one) < self._failing_share(other) and (one.score or 0) > (other.score or 0)
        )

    def _is_clearly_better(self, one: SampleScore, other: SampleScore) -> bool:
        """Tell whether one result is better than one on other pages, by more than chance: by two standard errors."""
        one_share, other_share = self._failing_share(one), self._failing_share(other)
        pooled = (one_share * one.pages + other_share * other.pages) / (one.pages + other.pages)
        standard_error = (pooled * (1 - pooled) * (1 / one.pages + 1 / other.pages)) ** 0.5
        gap = other_share - one_share
        # On a page or two, a wrong value may be a quirk of those pages. A field that is no longer found is not, so one
        # standard error will do for that.
        gives_less = one.success / one.pages > other.success / other.pages or other.error > one.error
        errors_needed = 1 if gap >= _MOST_PAGES and gives_less else 2
        return self._is_better(one, other) and gap >= errors_needed * standard_error

    def _between(self, low: int, high: int, scores: dict[str, SampleScore]) -> list[str]:
        """List the releases in `scores` whose places lie from `low` to `high`."""
        return [version for version in scores if low <= self.order[version] <= high]

    def blame_release(self) -> Blame | None:
        """Blame a release if an older one does better on the same pages."""
        for good in reversed(self._between(self.lowest, self.order[self.version] - 1, self.same_pages)):
            found = self.same_pages[good]
            if found.pages == self.summary.pages and self._is_better(found, self.summary) and self._mostly_works(found):
                return Blame(
                    "release",
                    f"{good} {_result_in_words(found, self.summary)} on the same {count(found.pages)}, "
                    f"where {self.version} {_result_in_words(self.summary, found)}, failing at {self.name}.",
                    f"After {good}, and with {self._first_bad(good)} at the latest.",
                    f"tardir bisect {self.history.host} --releases '>={good}'",
                )
        return None

    def _first_bad(self, good: str) -> str:
        """Name the lowest release above a good one that fails, on the same pages or others on which `good` worked."""
        alike = [scores for _, _, scores in self.earlier if good in scores and self._mostly_works(scores[good])]
        bad = (
            version
            for scores in (self.same_pages, *alike)
            for version in self._between(self.order[good] + 1, self.order[self.version], scores)
            if not self._mostly_works(scores[version])
        )
        return min(bad, key=self.order.__getitem__, default=self.version)

    def blame_site(self) -> Blame | None:
        """Blame the site if one release does better on older pages than on today's.

        Today's release is used if it has parsed the older pages, and otherwise any that has parsed both.
        """
        for _, day, scores in (older for older in self.earlier if older.name not in self.steady):
            if self.version in scores:
                versions = [self.version]
            else:
                versions = self._between(self.lowest, self.order[self.version], scores)
            for version in reversed(versions):
                then, now = scores[version], self.same_pages.get(version)
                if now and self._is_clearly_better(then, now):
                    all_days = [*self.seen, *(older.day for older in self.earlier)]
                    failed = min(when for when in all_days if when > day)
                    return Blame(
                        "site",
                        f"{version} {_result_in_words(then, now, past=True)} on {count(then.pages)} from {day}, and "
                        f"{_result_in_words(now, then)} on {count(now.pages)} from {self.captured}, "
                        f"failing at {self.name}.",
                        f"Between the pages of {day} and those of {failed}.",
                        f"tardir bisect {self.history.host} --since {day}",
                    )
        return None

    def blame_from_the_start(self) -> Blame | None:
        """Blame the scraper from the start if several releases fail on several sets of pages, and none works."""
        everything = [self.same_pages, *(scores for _, _, scores in self.earlier)]
        versions = {version for scores in everything for version in scores}
        never_better = all(
            self._failing_share(found) > _MOST_PAGES for scores in everything for found in scores.values()
        )
        if not (self.earlier and len(versions) > 1 and never_better):
            return None
        return Blame(
            "never",
            f"the scraper fails at {self.name} with each of {count(len(versions), 'release')} tried, "
            f"on {len(everything)} sets of pages.",
            f"At least since the pages of {self.earlier[-1].day}.",
        )

    def blame_scraper(self, costly: Sequence[Cause]) -> Blame:
        """Blame the scraper by the page alone, where nothing tells since when."""
        crashing: list[str] = []
        misread: list[str] = []
        for cause in costly:
            if cause["kind"] in ("crash", "stopped"):
                crashing += cause["fields"]
            if cause["is_located"] or cause["kind"] == "differs":
                misread += cause["fields"]
        misread = [field for field in misread if field not in crashing]
        reasons = []
        if crashing:
            reasons.append(f"the scraper crashes on {_some_fields(crashing)}")
        if misread:
            reasons.append(f"the scraper does not give {_some_fields(misread)} as the page states")
        why = "its pages were pruned" if self.now.is_unchecked else "tardir cannot find that on the page either"
        reason = ", and ".join(reasons) or f"the scraper fails at {self.name}, and {why}"
        return Blame("scraper", f"{reason}.", self.why_no_date(), _bisect_command(self.history, self.now))

    def why_no_date(self) -> str:
        """Say why the stored results do not tell since when."""
        if not self.earlier:
            pages = "there are no older pages to compare with"
        elif not any(version in self.same_pages for _, _, scores in self.earlier for version in scores):
            pages = "no release has parsed both these pages and older ones"
        else:
            pages = "older pages show no clear difference"
        return f"Not known: {pages}."
