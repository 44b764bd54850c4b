"""All hosts together: what the dashboard, the summary, `health.json` and the terminal show."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from harness.judge.owners import Owner
from harness.records.observations import SampleScore
from harness.trends.changes import Change, ChangeKind
from harness.trends.chart import Timeline
from harness.trends.gaps import day_to_compare, gap_changes
from harness.trends.known import Mending
from harness.trends.levels import Averages, Coverage, averages_of, coverage_of, summaries_by_day
from harness.trends.release_costs import ReleaseCost, release_costs
from harness.trends.rows import Row, join_migrations
from harness.trends.status import HostStatus
from harness.trends.todo import Task, todo_list
from harness.trends.usable import Usable, usable_in_all


class Census(NamedTuple):
    """How many hosts are in each state."""

    healthy: int
    faulty: int
    unscored: int  # checked, and without a parsed page
    unchecked: int  # the last run did not get to them


def census_state(status: HostStatus, *, is_current: bool = True) -> str:
    """Say whether a status counts as "healthy", "faulty", "unscored" or "unchecked"."""
    if status.condition == "not-checked" or not is_current:
        return "unchecked"
    if status.score is None or not (status.is_faulty or status.is_comparable):
        return "unscored"
    return "faulty" if status.is_faulty else "healthy"


def census_of(statuses: Iterable[HostStatus]) -> Census:
    """Count statuses."""
    return _census(map(census_state, statuses))


def _census(states: Iterable[str]) -> Census:
    counts = Counter(states)
    return Census(*(counts[name] for name in Census._fields))


class DashboardData:
    """The hosts' rows in the chart's order, and the totals and lists that are derived from them."""

    def __init__(
        self,
        rows: Sequence[Row],
        timeline: Timeline,
        *,
        is_focused: bool = False,
        recipes: Mapping[str, int] | None = None,
    ) -> None:
        """`is_focused` says that the user has named the hosts of `rows`. `recipes` counts the team's on each host."""
        self.recipes = recipes or {}
        self.timeline = timeline
        self.days = timeline.days
        self.is_focused = is_focused
        self.rows = sorted(join_migrations(rows), key=lambda row: row.urgency)
        self._summaries = summaries_by_day((row.spans for row in rows), self.days)

    @cached_property
    def newest(self) -> str | None:
        """The release that the page is headed with: the highest that a current row rests on."""
        current = [row.latest.version for row in self.rows if row.latest.version and row.is_current]
        versions = current or list(self.timeline.newest_of_day.values())[-1:]
        return max(versions, key=self.timeline.order.__getitem__, default=None)

    @cached_property
    def census(self) -> Census:
        """How many of the hosts are healthy, faulty, unscored and unchecked."""
        return _census(census_state(row.latest, is_current=row.is_current) for row in self.rows)

    @cached_property
    def left_out(self) -> list[Row]:
        """The supported hosts that were not checked on the last date, whether or not its run set out to."""
        return [
            row
            for row in self.rows
            if row.latest.condition not in ("dropped", "unsupported")
            and (row.latest.day < self.days[-1] or row.latest.condition == "not-checked")
        ]

    @cached_property
    def usable(self) -> Usable | None:
        """The usable pages of all hosts. None for a team that requires no field."""
        return usable_in_all(row.usable for row in self.rows)

    def changes(self, kind: ChangeKind) -> list[tuple[Row, Change]]:
        """List what broke, was mended or improved: the new ones first, then the other sure ones, each by date."""

        def rank(item: tuple[Row, Change]) -> tuple[bool, bool, date]:
            _, change = item
            return self.is_new(change), change.sure_on is not None, change.day

        found = [(row, change) for row in self.rows for change in row.changes if change.kind == kind]
        return sorted(found, key=rank, reverse=True)

    def is_new(self, change: Change) -> bool:
        """Tell whether the newest check made a change sure. One that is not sure is new on its first date."""
        return (change.sure_on or change.day) == self.days[-1]

    @cached_property
    def tasks(self) -> list[Task]:
        """The to-do list. A host that has moved to a supported one needs no fix."""
        supported = self.timeline.releases[self.newest].hosts if self.newest else ()
        rows = (row for row in self.rows if row.latest.moved_to not in supported)
        return todo_list((self._for_team(task, row) for row in rows for task in row.tasks), self.newest)

    def tasks_for(self, whose: Owner) -> list[Task]:
        """Give one owner's list, with its known issues at the end."""
        return [task for task in self.tasks if task.whose == whose]

    def to_do(self, whose: Owner) -> int:
        """Count one owner's items. Those that wait as known issues do not count."""
        return len([task for task in self.tasks_for(whose) if not task.known])

    @cached_property
    def mendings(self) -> list[Mending]:
        """The faults that sites have mended after a letter, the newest first."""
        return sorted((each for row in self.rows for each in row.mendings), key=lambda m: m.captured, reverse=True)

    def _for_team(self, task: Task, row: Row) -> Task:
        """Scale a task to the number of the team's recipes on its host."""
        return task.for_recipes(self.recipes.get(row.host, 0), row.explained.pages)

    @cached_property
    def grey_recipes(self) -> dict[str, int]:
        """How many of the team's recipes each grey host holds, the largest first."""
        grey = (row.host for row in self.rows if row.latest.is_grey)
        return dict(Counter({host: self.recipes[host] for host in grey if host in self.recipes}).most_common())

    @cached_property
    def doubts(self) -> list[Task]:
        """The doubtful faults, the costliest first."""
        doubts = (self._for_team(doubt, row) for row in self.rows for doubt in row.doubts)
        return sorted(doubts, key=lambda doubt: (-doubt.recipe_points, -doubt.gain))

    @cached_property
    def levels(self) -> list[tuple[date, Averages]]:
        """The averages over all hosts, on each date that has a score."""
        by_day = {day: averages_of(summaries) for day, summaries in self._summaries.items()}
        return [(day, averages) for day, averages in by_day.items() if averages]

    @cached_property
    def movement(self) -> tuple[Averages, Averages] | None:
        """The averages of the hosts' previous results and of their latest, over the hosts that have both scores."""
        pairs = [(row.previous, row.latest) for row in self.rows if row.previous]
        scored = [
            pair for pair in pairs if all(status.condition == "scored" and status.is_comparable for status in pair)
        ]
        before = averages_of([previous.summary for previous, _ in scored if previous.summary])
        after = averages_of([latest.summary for _, latest in scored if latest.summary])
        return (before, after) if before and after else None

    def coverage_on(self, day: date) -> dict[str, Coverage]:
        """Give each field's coverage over the results that hold on a date."""
        return coverage_of(self._summaries.get(day, ()))

    @cached_property
    def gaps_since(self) -> date | None:
        """The earlier date with which each field's gap, its share of missed pages, is compared."""
        return day_to_compare([day for day, _ in self.levels], self.days[-1])

    @cached_property
    def gap_changes(self) -> dict[str, float]:
        """How each field's gap has moved since then, in pages."""
        return gap_changes((row.spans for row in self.rows), self.days, self.gaps_since) if self.gaps_since else {}

    @cached_property
    def release_costs(self) -> list[ReleaseCost]:
        """What each release costs on the newest pages that it has parsed, highest first."""
        return sorted(release_costs(self.rows), key=lambda cost: self.timeline.order[cost.version], reverse=True)

    @cached_property
    def costliest(self) -> list[tuple[str, SampleScore]]:
        """The hosts that have a score, by their CPU time per page."""
        summaries = ((row.host, row.latest.summary) for row in self.rows)
        scored = [(host, summary) for host, summary in summaries if summary and summary.pages]
        return sorted(scored, key=lambda item: item[1].time_per_page, reverse=True)

    @cached_property
    def broken_releases(self) -> dict[str, str]:
        """Why each broken release cannot be used, highest first."""
        failures = {version: self.timeline.releases[version].failure for version in reversed(self.timeline.order)}
        return {version: failure for version, failure in failures.items() if failure}
