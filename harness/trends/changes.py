"""What broke and what was mended.

A `Trend` is given a host's samples one at a time, oldest first, so it knows at each date only what the team knew then.
After each sample it asks `periods.py` for a step. A sure step for the worse opens a `Break`, which stays open until it
is mended.

A change is *told* when it goes into the feed. That happens once, when it becomes sure. An open break is told again only
if it gets much worse.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from harness.records.content import Cut
from harness.records.outcomes import CORE
from harness.trends.periods import SELDOM, SURE, Move, Step, move_between, step_in_fields, step_in_site
from harness.trends.samples import DatedSample, Occurrences, Period, Symptom
from harness.trends.status import HostStatus

ChangeKind = Literal["broke", "mended", "improved"]
# A break is told again once it has cost this many more points.
_FURTHER_POINTS = 30
# To be mended, a host must have won back this share of the points that it had lost.
_MOSTLY = 0.75


class PeriodLevel(NamedTuple):
    """How a host did in one period."""

    score: float | None
    pages: int
    status: HostStatus  # on the period's last check


class Change(NamedTuple):
    """The step from one steady period to the next."""

    kind: ChangeKind
    before: PeriodLevel
    after: PeriodLevel
    fields: tuple[str, ...]  # none for a site that is down, has moved or has no recipes
    day: date  # the first that showed it
    sure_on: date | None  # the check that made it sure


@dataclass(eq=False)
class Break:
    """A sure change for the worse that has not been mended."""

    step: Step
    told: list[Change]  # first the break itself, and then each time that it had grown
    symptoms: set[Symptom]
    least_loss: float = 0  # the points that it cost in its best period since it was last told: growth counts from here

    @property
    def fields(self) -> set[str]:
        """The fields that it broke."""
        return {symptom.field for symptom in self.symptoms}


class Trend(ABC):
    """The changes in one series of samples, which are added oldest first."""

    def __init__(self) -> None:
        self.samples: list[DatedSample] = []
        self.steps: list[Step] = []  # those that are sure
        self.breaks: list[Break] = []  # those that are open
        self.told: list[Change] = []  # each break, and each mending of one
        self._last_rise: Change | None = None  # the last change for the better, unless one for the worse followed

    @abstractmethod
    def add(self, sample: DatedSample) -> None:
        """Take in the next sample."""

    @abstractmethod
    def suspicion(self) -> Step | None:
        """Give the likeliest step that is not sure yet. Give None if there is none, or it would tell nothing new."""

    @abstractmethod
    def _shows(self, open_break: Break, sample: DatedSample) -> bool:
        """Tell whether any page of a sample has a break's fault."""

    @abstractmethod
    def _present_period(self, open_break: Break) -> Period:
        """Give the samples since a break last changed."""

    def listed(self) -> list[Change]:
        """Give the changes that the reports list.

        Those are the open breaks, each with its present score. After them comes a step that is notable but not sure, if
        no more pages can settle it, or else the last change for the better.
        """
        breaks = [self._as_it_is_now(each) for each in self.breaks if not self._has_faded(each, self.samples)]
        step = self.suspicion()
        if step and step.is_notable and not _is_still_growing(step.after[-1]):
            if step.moves[0].is_worse:
                change = _change("broke", step, step.falls)
            else:
                change = _change(_kind_of_rise(step), step, step.rises)
            return [*breaks, change._replace(sure_on=None)]
        return [*breaks, self._last_rise] if self._last_rise else breaks

    def _as_it_is_now(self, open_break: Break) -> Change:
        """Give a break with its first date, its present score, and the date on which it was last told."""
        first, last = open_break.told[0], open_break.told[-1]
        return first._replace(after=_level(self._present_period(open_break)), sure_on=last.sure_on)

    def alarms(self) -> list[Change]:
        """Give the changes for which `--fail-on-break` may fail: those of open breaks that the newest sample shows."""
        return [change for each in self.breaks if self._shows(each, self.samples[-1]) for change in each.told]

    def _has_faded(self, open_break: Break, samples: Sequence[DatedSample]) -> bool:
        """Tell whether a break has been absent from as many pages as there were while it showed.

        A release can make a break sure on a page or two, and other pages could take years to make its mending sure.
        """
        since = samples[open_break.step.place :]
        end = max((place + 1 for place, sample in enumerate(since) if self._shows(open_break, sample)), default=0)
        pages_while_shown, pages_since = _judged_pages(since[:end]), _judged_pages(since[end:])
        return pages_since >= max(1, pages_while_shown)


class SiteTrend(Trend):
    """When a site was down, had moved or had no recipes. It has one such break at a time."""

    def __init__(self, occurrences_of: Callable[[DatedSample, str], Occurrences]) -> None:
        """`occurrences_of` gives the pages of a sample that speak for a condition, such as "down"."""
        super().__init__()
        self._occurrences_of = occurrences_of

    def add(self, sample: DatedSample) -> None:
        """Take in the next sample."""
        self.samples.append(sample)
        step = self.suspicion()
        if step is None or not step.is_sure:
            return
        self.steps.append(step)
        change = _change("broke" if step.falls else "mended", step, ())
        if step.falls or self.breaks:
            self.told.append(change)
        self.breaks = [Break(step, [change], {move.symptom}) for move in step.falls]
        self._last_rise = None if step.falls else change

    def suspicion(self) -> Step | None:
        """Test the last change of the site's condition, unless that is the trouble of the break that is open."""
        step = step_in_site(self.samples, self.steps[-1].place if self.steps else 0, self._occurrences_of)
        if step and any(move.symptom in each.symptoms for move in step.falls for each in self.breaks):
            return None
        return step

    def _shows(self, open_break: Break, sample: DatedSample) -> bool:
        return not sample.is_scored

    def _present_period(self, open_break: Break) -> Period:
        return Period(self.samples[open_break.step.place :])


class ScraperTrend(Trend):
    """When the scraper's fields broke and were mended. A step ends the steady period only of the fields that moved."""

    def __init__(self) -> None:
        super().__init__()
        self._starts: dict[str, int] = {}  # by field, the place of the first sample of its steady period

    def add(self, sample: DatedSample) -> None:
        """Take in the next sample. A release and the site may each have made a step at once."""
        self.samples.append(sample)
        rises = []
        while (step := step_in_fields(self.samples, self._starts, only_sure=True)) and step.is_sure:
            self.steps.append(step)
            self._starts.update(dict.fromkeys((move.symptom.field for move in step.moves), step.place))
            self._note_rise(step)
            self._note_fall(step)
            rises += step.rises
        for open_break in [each for each in self.breaks if self._is_mended(each, rises)]:
            self._tell_mending(open_break)

    def suspicion(self) -> Step | None:
        """Give the likeliest step that is not sure, unless it would only make an open break a little worse."""
        step = step_in_fields(self.samples, self._starts)
        if step and step.moves[0].is_worse and not self._new_falls(step) and not self._grown_break(step):
            return None
        return step

    def steady_period(self, field: str) -> Sequence[DatedSample]:
        """Give the samples since a field's last step that is sure or notable."""
        step = self.suspicion()
        if step and step.is_notable and any(move.symptom.field == field for move in step.moves):
            return step.after
        return self.samples[self._starts.get(field, 0) :]

    def _shows(self, open_break: Break, sample: DatedSample) -> bool:
        return any(sample.parsed.occurrences(symptom).losses for symptom in open_break.symptoms)

    def _present_period(self, open_break: Break) -> Period:
        return Period(self.samples[max(self._starts[field] for field in open_break.fields) :])

    def _open_before(self, step: Step) -> list[Break]:
        """Give the breaks that were open, and had not faded, just before a step."""
        return [each for each in self.breaks if not self._has_faded(each, self.samples[: step.place])]

    def _new_falls(self, step: Step) -> list[Move]:
        """Give a step's falls in fields that were not broken, if one of them is as clear as the step itself."""
        broken = {field for open_break in self._open_before(step) for field in open_break.fields}
        falls = [move for move in step.falls if move.symptom.field not in broken]
        clear = (move for move in falls if move.chance < SURE or move is step.moves[0])
        return falls if any(move.is_more_than_slip for move in clear) else []

    def _grown_break(self, step: Step) -> Break | None:
        """Give the open break that a step makes so much worse that it must be told again."""
        fallen = {move.symptom.field for move in step.falls}
        for open_break in self._open_before(step):
            if (
                fallen & open_break.fields
                and step.after.loss(open_break.fields) >= open_break.least_loss + _FURTHER_POINTS
            ):
                return open_break
        return None

    def _note_rise(self, step: Step) -> None:
        """Record a sure step's moves for the better. Whether they mend a break is decided afterwards."""
        if any(move.is_more_than_slip for move in step.rises):
            affected = [each for each in self.breaks if any(move.symptom.field in each.fields for move in step.rises)]
            self._last_rise = _change("improved" if affected else _kind_of_rise(step), step, step.rises)
            for open_break in affected:
                open_break.least_loss = min(open_break.least_loss, step.after.loss(open_break.fields))

    def _note_fall(self, step: Step) -> None:
        """Record a sure step's moves for the worse: open a break, or add to one, and tell it."""
        if not any(move.is_more_than_slip for move in step.falls):
            return
        self._last_rise = None
        if falls := self._new_falls(step):
            fields = {move.symptom.field for move in falls}
            self.breaks = [each for each in self.breaks if not each.fields & fields]  # Earlier ones there had faded.
            # A rarer fault of the same date takes longer to be sure of. It joins that date's break.
            open_break = next((each for each in self.breaks if each.step.place == step.place), None)
            if open_break is None:
                open_break = Break(step, told=[], symptoms=set())
                self.breaks.append(open_break)
        elif open_break := self._grown_break(step):
            falls = [move for move in step.falls if move.symptom.field in open_break.fields]
        else:
            return
        open_break.symptoms.update(move.symptom for move in falls)
        open_break.least_loss = step.after.loss(open_break.fields)
        if open_break.told and open_break.step.place == step.place:
            open_break.told[0] = self._add_fields(open_break.told[0], open_break.fields)
        else:
            open_break.told.append(_change("broke", step, falls))
            self.told.append(open_break.told[-1])

    def _add_fields(self, change: Change, fields: Collection[str]) -> Change:
        """Add fields to a change that has been told."""
        wider = change._replace(fields=_core_first({*change.fields, *fields}))
        self.told[self.told.index(change)] = wider
        return wider

    def _is_mended(self, open_break: Break, rises: Sequence[Move]) -> bool:
        """Tell whether a break's fields have surely got better, and are about as well as before it.

        `rises` are the sure ones of the newest sample.
        """
        before, now = open_break.step.before, self._present_period(open_break)
        broken = Period(self.samples[open_break.step.place : -len(now)])
        if not broken:
            return False
        fields = open_break.fields
        usual_loss = before.loss(fields)
        lost, still_lost = broken.loss(fields) - usual_loss, now.loss(fields) - usual_loss
        if still_lost > (1 - _MOSTLY) * lost:
            return False
        since_broken = [*rises, *(move_between(broken, now, symptom) for symptom in open_break.symptoms)]
        is_surely_better = any(
            move.symptom.field in fields and not move.is_worse and move.chance < SURE for move in since_broken
        )
        since_before = [move_between(before, now, symptom) for symptom in open_break.symptoms]
        is_still_worse = any(move.is_worse and move.chance < SELDOM for move in since_before)
        return is_surely_better and not is_still_worse

    def _tell_mending(self, open_break: Break) -> None:
        """Close a break, and tell that. Breaks that were mended on the same date are told as one change."""
        now = self._present_period(open_break)
        self.breaks.remove(open_break)
        for change in self.told:
            if change.kind == "mended" and change.day == now.first_day:
                self._last_rise = self._add_fields(change, open_break.fields)
                return
        broken = Period(self.samples[open_break.step.place : -len(now)])
        fields = _core_first(open_break.fields)
        self._last_rise = Change("mended", _level(broken), _level(now), fields, now.first_day, now[-1].first_day)
        self.told.append(self._last_rise)


class Trends(NamedTuple):
    """A host's changes. Those of the site are followed apart, so that an outage neither hides nor mends a fault."""

    scraper: ScraperTrend
    site: SiteTrend

    def add(self, sample: DatedSample) -> None:
        """Take in the next sample."""
        self.site.add(sample)
        if sample.is_scored:
            self.scraper.add(sample)


def _judged_pages(samples: Iterable[DatedSample]) -> int:
    return sum(sample.status.pages for sample in samples if sample.is_checked)


def _level(period: Period) -> PeriodLevel:
    return PeriodLevel(period.score, period.pages, period.status)


def _change(kind: ChangeKind, step: Step, moves: Iterable[Move]) -> Change:
    # The symptom of a site in trouble is named for its condition, such as "down", which is no field.
    conditions = {step.before.status.condition, step.after.status.condition}
    fields = _core_first({move.symptom.field for move in moves} - conditions)
    return Change(kind, _level(step.before), _level(step.after), fields, step.after.first_day, step.after[-1].first_day)


def _kind_of_rise(step: Step) -> ChangeKind:
    """Call a host mended if it has no fault left, or has won back most of the points that it lacked."""
    if not step.before[-1].is_scored or not step.after.status.is_faulty:
        return "mended"
    lacked = 100 - (step.before.score or 0)
    still_lacks = 100 - (step.after.score or 0)
    return "mended" if still_lacks <= (1 - _MOSTLY) * lacked else "improved"


def _is_still_growing(sample: DatedSample) -> bool:
    """Tell whether a sample stopped at its usual size, so that more pages can still be fetched for it."""
    return bool(sample.status.sampling and sample.status.sampling.cut == Cut.ENOUGH)


def _core_first(fields: Collection[str]) -> tuple[str, ...]:
    """Sort fields by name, with the core fields first."""
    return (*(field for field in CORE if field in fields), *sorted({*fields} - {*CORE}))
