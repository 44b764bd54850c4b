"""The state of all hosts, gathered one host at a time so that memory does not grow with the matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean, median
from typing import NamedTuple

from packaging.version import Version

from harness.trends.blame import Blame, blame
from harness.trends.history import Histories, HostHistory
from harness.trends.known_issues import KnownIssue
from harness.trends.release_costs import ReleaseCost, ReleaseCosts
from harness.trends.status import Condition, HostStatus, urgency
from harness.trends.summaries import Detail, detail_of
from harness.trends.todo import TodoList


class Span(NamedTuple):
    """The little of a standing that a bar shows."""

    day: date
    condition: Condition
    score: float | None
    pages: int
    is_old: bool


@dataclass
class Row:
    host: str
    latest: HostStatus
    is_current: bool  # False if the last run that should have checked it did not
    had_recipes: bool
    blame: Blame | None
    change: tuple[HostStatus, HostStatus] | None  # the latest
    spans: list[Span]
    moved_to: str | None
    moved_from: list[str] = field(default_factory=list)

    @property
    def urgency(self) -> tuple[tuple[float, int], str]:
        return urgency(self.latest, self.had_recipes), self.host

    @property
    def got_worse(self) -> bool:
        if self.change is None:
            return False
        before, now = self.change
        return now.condition != "scored" or urgency(now)[0] < urgency(before, had_recipes=True)[0]


class Level(NamedTuple):
    """Over some hosts: the mean score, CPU seconds a page, and the middle host's peak memory."""

    score: float
    time: float
    memory: float


def level_of(standings: Sequence[HostStatus]) -> Level | None:
    summaries = [standing.summary for standing in standings if standing.summary]
    if not summaries:
        return None
    time = sum(summary.duration for summary in summaries) / sum(summary.pages for summary in summaries)
    return Level(fmean(s.score or 0 for s in summaries), time, median(s.memory for s in summaries))


class DashboardData:
    """Empty until `gather` has been run through."""

    def __init__(self, histories: Histories, known_issues: Sequence[KnownIssue], today: date) -> None:
        self.histories, self.store, self.days = histories, histories.store, histories.days
        self.newest = max((version for _, version in self.store.runs()), key=Version, default=None)
        # A later look at a few hosts must not push aside what the last full run found.
        broad_day = self.store.last_broad_day() or date.min
        self.date_before = max((day for day in self.days if day < broad_day), default=None)
        if self.date_before is None and len(self.days) > 1:
            self.date_before = self.days[0]
        self.rows: list[Row] = []
        self.todo = TodoList(self.store, known_issues, today)
        self._release_costs = ReleaseCosts()
        self._scored: dict[date, list[HostStatus]] = {day: [] for day in self.days}
        self._last_two: list[tuple[HostStatus, HostStatus]] = []

    def gather(self) -> Iterator[tuple[HostHistory, Row, Detail | None]]:
        supported = self.histories.releases[self.newest].hosts if self.newest in self.histories.releases else ()
        for history in self.histories:
            row = self._row(history)
            detail = detail_of(self.store, row.latest.summary) if row.latest.summary else None
            if row.latest.moved_to not in supported:
                self.todo.add(row.host, row.latest, detail["causes"] if detail else ())
            self.rows.append(row)
            self._release_costs.add(history)
            self._add_scores(history)
            yield history, row, detail
        self.rows.sort(key=lambda row: row.urgency)
        self._join_migrations()

    def _row(self, history: HostHistory) -> Row:
        return Row(
            history.host,
            history.latest,
            is_current=history.latest is history.standings[-1],
            had_recipes=history.had_recipes,
            blame=blame(history, history.latest, self.histories.releases),
            change=history.changes[-1] if history.changes else None,
            spans=[Span(s.day, s.condition, s.score, s.pages, s.is_old) for s in history.standings],
            moved_to=next((s.moved_to for s in reversed(history.results) if s.condition != "no-data"), None),
        )

    def _add_scores(self, history: HostHistory) -> None:
        """A result holds until the next."""
        news = {s.day: s._replace(check=None) for s in history.standings if s.condition != "not-checked"}
        before = holding = None
        for day in self.days:
            holding = news.get(day, holding)
            before = holding if day == self.date_before else before
            if holding and holding.condition == "scored":
                self._scored[day].append(holding)
        if before and holding and before.condition == holding.condition == "scored":
            self._last_two.append((before, holding))

    def _join_migrations(self) -> None:
        """A host's bar begins with the history of the host that it was before."""
        rows = {row.host: row for row in self.rows}
        moves = [(row, rows[row.moved_to]) for row in self.rows if row.moved_to in rows]
        for old, new in sorted(moves, key=lambda move: [span.day for span in move[0].spans if span.score is not None]):
            new.moved_from.append(old.host)
            first = next((s.day for s in new.spans if s.condition not in _BLANK), date.max)
            earlier = {s.day: s for s in old.spans if s.day < first and s.condition not in (*_BLANK, "moved")}
            new.spans = sorted(({span.day: span for span in new.spans} | earlier).values())

    def levels(self) -> list[tuple[date, Level]]:
        return [(day, level) for day, standings in self._scored.items() if (level := level_of(standings))]

    def movement(self) -> tuple[Level, Level] | None:
        """From the date before to the last one, over the hosts that have a score on both."""
        before, after = (level_of([pair[side] for pair in self._last_two]) for side in (0, 1))
        return (before, after) if before and after else None

    def changed(self, *, worse: bool) -> list[Row]:
        return [
            r
            for r in self.rows
            if r.change and r.change[1].day > (self.date_before or date.max) and r.got_worse == worse
        ]

    def release_costs(self) -> list[ReleaseCost]:
        return sorted(self._release_costs.by_version.values(), key=lambda cost: Version(cost.version), reverse=True)

    def costliest(self) -> list[Row]:
        def time_a_page(row: Row) -> float:
            return row.latest.summary.time_a_page if row.latest.summary else 0

        return sorted((row for row in self.rows if row.latest.score is not None), key=time_a_page, reverse=True)

    def broken_releases(self) -> dict[str, str]:
        releases = self.histories.releases
        return {v: reason for v in reversed(self.histories.order) if (reason := releases[v].broken)}


_BLANK = ("no-data", "not-checked", "unsupported")
