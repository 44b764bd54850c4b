"""One host's row: all that the reports need of its history, and little enough to keep for every host."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from harness.judge.causes import is_fault
from harness.judge.scoring import Detail, accepted_in
from harness.records.observations import KnownIssue, SampleScore
from harness.records.parsing import BUILDING
from harness.trends.blame import Blame, blame
from harness.trends.changes import Change
from harness.trends.cost_pairs import CostPair, cost_pairs
from harness.trends.history import HostHistory
from harness.trends.known import KnownIssues, Mending, failures_of
from harness.trends.status import INFORMATIVE, JUST_ABOVE, Condition, HostStatus, crashes, urgency
from harness.trends.todo import Task, doubts_of, tasks_of
from harness.trends.usable import Usable, usable_in


class Span(NamedTuple):
    """One stretch of a host's bar in the chart: a date's result, which holds until the next."""

    host: str  # whose result it is: a bar begins with that of the host that it moved from
    day: date
    condition: Condition
    summary: SampleScore | None
    pages: int
    is_old: bool
    sample_name: str

    @property
    def score(self) -> float | None:
        """The mean score of its parsed pages."""
        return self.summary.score if self.summary else None


@dataclass(frozen=True)
class Row:
    """A host in the chart and the lists."""

    host: str
    latest: HostStatus
    is_current: bool  # False if the last run did not get to it, so that `latest` is an earlier result
    last_seen: HostStatus | None  # the last point that said something, where the latest does not
    had_recipes: bool
    blame: Blame | None
    previous: HostStatus | None  # on the last date with other pages or other verdicts
    changes: list[Change]  # the open breaks, the last change for the better, and any that is not sure
    told: list[Change]  # every sure break, and every mending of one, oldest first
    alarms: list[Change]  # those of them that are open, and that the newest sample shows
    spans: list[Span]
    releases: dict[str, SampleScore]  # each that a check ran on its latest pages, lowest first
    other_releases: dict[str, SampleScore]  # each that checks ran only on other pages, on the newest of those
    cost_pairs: dict[str, CostPair]  # by the later release
    steps: dict[str, float]  # the library's CPU seconds on those pages, by step
    failing: list[str]  # the fields whose faults are more than slips
    failing_pages: int
    flagged: list[str]  # the fields that are at fault, whatever that costs
    accepted: list[tuple[str, str]]  # the accepted fields and kinds that it has
    usable: Usable | None
    tasks: list[Task]
    doubts: list[Task]
    known_issues: list[KnownIssue]
    moved_to: str | None
    moved_from: tuple[str, ...] = ()
    mendings: Sequence[Mending] = ()  # of the faults about which a letter was sent

    @property
    def site_fields(self) -> list[str]:
        """The fields in which the site has a fault of its own, with a blank if it is down or has lost its recipes."""
        return [field for task in self.tasks if task.whose == "site" for field in task.fields or [""]]

    @property
    def is_last_seen_faulty(self) -> bool:
        """Whether the archive has no more pages of it, and it was faulty then."""
        seen = self.last_seen
        return bool(self.latest.is_grey and seen and seen.condition == "scored" and seen.is_faulty)

    @property
    def urgency(self) -> tuple[tuple[float, ...], str]:
        """Its place in the chart. A host that was last seen faulty stays above the healthy ones."""
        if self.is_last_seen_faulty and self.last_seen:
            return (100 - 2 * JUST_ABOVE, round(self.last_seen.score or 0)), self.host
        return urgency(self.latest, self.had_recipes), self.host

    @property
    def needs_attention(self) -> bool:
        """Whether it stands above the healthy hosts in the chart, and for more than slips."""
        (place, *_), _ = self.urgency
        has_score = self.latest.condition == "scored" and self.latest.score is not None
        return place < 100 and (not has_score or self.latest.is_faulty)

    @property
    def is_worth_a_patch(self) -> bool:
        """Whether it has a score, and a fault or doubt that is more than a slip."""
        return self.latest.condition == "scored" and any(not task.is_slip for task in (*self.tasks, *self.doubts))

    @property
    def changed(self) -> date | None:
        """The date of its last change."""
        return max((change.day for change in (*self.changes, *self.told)), default=None)

    @property
    def explained(self) -> HostStatus:
        """The status whose causes are shown: the latest, or the last with pages if the host was last seen faulty."""
        return self.last_seen if self.last_seen and self.is_last_seen_faulty else self.latest


def row_of(history: HostHistory, detail: Detail | None, known: KnownIssues, required: Collection[str]) -> Row:
    """Sum up a host's history, given the detail of its latest result."""
    latest, host = history.latest, history.host
    informative = [point for point in history.points if point.condition in INFORMATIVE]
    samples, trends = history.series.samples, history.series.trends
    releases, other_releases = _scores_by_release(history)
    # A few pages without a recipe, of a host that never had one, are no sign of anything to mend.
    is_nothing_to_mend = latest.condition == "no-recipes" and not history.had_recipes and not crashes(latest)
    followed = [] if latest.condition == "dropped" else list(trends)
    causes = detail["causes"] if detail else []
    return Row(
        host,
        latest,
        is_current=not history.points or latest is history.points[-1],
        last_seen=informative[-1] if informative and latest.condition not in INFORMATIVE else None,
        had_recipes=history.had_recipes,
        blame=blame(history, latest, causes),
        previous=samples[-2].status if len(samples) > 1 else None,
        changes=[change for trend in followed for change in trend.listed()],
        told=sorted((change for trend in trends for change in trend.told), key=lambda change: change.day),
        alarms=[change for trend in followed for change in trend.alarms()],
        spans=spans_of(history),
        releases=releases,
        other_releases=other_releases,
        cost_pairs=cost_pairs(history),
        steps=detail["steps"] if detail else {},
        failing=list(failures_of(latest, detail)),
        failing_pages=len({page for cause in causes if is_fault(cause) for page in cause["pages"]}),
        flagged=sorted({field for cause in causes for field in cause["fields"]} - {BUILDING}),
        accepted=list(accepted_in(detail)),
        usable=usable_in(latest, detail, required),
        tasks=[] if is_nothing_to_mend else list(tasks_of(host, latest, detail, known)),
        doubts=doubts_of(host, latest, detail, known),
        known_issues=known.of(host),
        moved_to=informative[-1].moved_to if informative else None,
    )


def _scores_by_release(history: HostHistory) -> tuple[dict[str, SampleScore], dict[str, SampleScore]]:
    """Give each release's score on the host's latest pages, and each other release's on the newest that it parsed."""
    order = history.timeline.order
    name = history.latest.sampling.name if history.latest.sampling else None
    # Only health checks count. Releases tried just to place the blame saw only sick hosts, and would look sick too.
    checked = [r for r in history.record.results if r.version in order and r.score.pages]
    # In both dicts, a release's preferred result is sorted last, and so replaces its others.
    on_latest_pages = [result for result in checked if result.name == name]
    on_latest_pages.sort(key=lambda result: (order[result.version], result.score.pages, result.trial))
    latest = {result.version: result.score for result in on_latest_pages}
    on_other_pages = [result for result in checked if result.version not in latest]
    on_other_pages.sort(key=lambda result: (result.day, result.score.pages, result.trial))
    return latest, {result.version: result.score for result in on_other_pages}


def spans_of(history: HostHistory) -> list[Span]:
    """Give the points of a host's bar."""
    return [Span(history.host, s.day, s.condition, s.summary, s.pages, s.is_old, s.sample_name) for s in history.points]


def join_migrations(rows: Sequence[Row]) -> list[Row]:
    """Begin each host's bar with the history of the host that it was before."""
    by_host = {row.host: row for row in rows}
    moved = [row for row in rows if row.moved_to in by_host]
    # Earlier moves go first, so that a history is handed on if a site has moved twice.
    for old in sorted(moved, key=lambda row: [span.day for span in row.spans if span.score is not None]):
        new = by_host[old.moved_to or ""]
        first = next((span.day for span in new.spans if span.condition in INFORMATIVE), date.max)
        earlier = {
            span.day: span
            for span in by_host[old.host].spans
            if span.day < first and span.condition in INFORMATIVE and span.condition != "moved"
        }
        by_day = {span.day: span for span in new.spans} | earlier
        spans = sorted(by_day.values(), key=lambda span: span.day)
        by_host[new.host] = replace(new, spans=spans, moved_from=(*new.moved_from, old.host))
    return list(by_host.values())
