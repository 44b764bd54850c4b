"""What broke and what was mended. A host's checks are gone through by date, as the team saw them."""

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
    least_loss: float = 0  # the points that it has cost in its best period since it was last told

    @property
    def fields(self) -> set[str]:
        """The fields that it broke."""
        return {symptom.field for symptom in self.symptoms}


class Trend(ABC):
    """The changes in one series of samples, which are added oldest first."""

    def __init__(self) -> None:
        self.samples: list[DatedSample] = []
        self.steps: list[Step] = []  # the sure ones
        self.breaks: list[Break] = []  # that stand
        self.told: list[Change] = []  # each break, and each mending of one
        self._last_rise: Change | None = None  # if no fall has followed

    @abstractmethod
    def add(self, sample: DatedSample) -> None:
        """Take in the next sample."""

    @abstractmethod
    def suspicion(self) -> Step | None:
        """Give the likeliest step that is not sure, if it would be news."""

    @abstractmethod
    def _shows(self, standing: Break, sample: DatedSample) -> bool:
        """Tell whether any page of a sample has a break's fault."""

    @abstractmethod
    def _present_period(self, standing: Break) -> Period:
        """Give the samples since a break last changed."""

    def listed(self) -> list[Change]:
        """Give each break that stands, as it is now, the last rise, and a step that no more pages can settle."""
        found = [
            each.told[0]._replace(after=_level(self._present_period(each)), sure_on=each.told[-1].sure_on)
            for each in self.breaks
            if not self._has_faded(each, self.samples)
        ]
        if (step := self.suspicion()) and step.is_notable and not _is_still_growing(step.after[-1]):
            if step.falls[:1] == step.moves[:1]:
                return [*found, _change("broke", step, step.falls)._replace(sure_on=None)]
            return [*found, _change(_kind_of_rise(step), step, step.rises)._replace(sure_on=None)]
        return [*found, self._last_rise] if self._last_rise else found

    def alarms(self) -> list[Change]:
        """Give what was told of the breaks that stand, and that the newest sample shows."""
        return [change for each in self.breaks if self._shows(each, self.samples[-1]) for change in each.told]

    def _has_faded(self, standing: Break, samples: Sequence[DatedSample]) -> bool:
        """Tell whether a break has been absent from as many pages as there were while it showed.

        A release can make a break sure on a page or two, and other pages could take years to make its mending sure.
        """
        since = samples[standing.step.place :]
        showed = max((place for place, sample in enumerate(since, 1) if self._shows(standing, sample)), default=0)
        then, now = (sum(s.status.pages for s in part if s.is_checked) for part in (since[:showed], since[showed:]))
        return now >= max(1, then)


class SiteTrend(Trend):
    """When a site was down, had moved or had no recipes. It has one such break at a time."""

    def __init__(self, occurrences_of: Callable[[DatedSample, str], Occurrences]) -> None:
        """`occurrences_of` gives the pages of a sample that speak for a condition, such as "down"."""
        super().__init__()
        self._occurrences_of = occurrences_of

    def add(self, sample: DatedSample) -> None:
        """Take in the next sample."""
        self.samples.append(sample)
        if not ((step := self.suspicion()) and step.is_sure):
            return
        self.steps.append(step)
        change = _change("broke" if step.falls else "mended", step, ())
        if step.falls or self.breaks:
            self.told.append(change)
        self.breaks = [Break(step, [change], {move.symptom}) for move in step.falls]
        self._last_rise = None if step.falls else change

    def suspicion(self) -> Step | None:
        """Test the last change of the site's condition, unless it is back to the trouble that stands."""
        step = step_in_site(self.samples, self.steps[-1].place if self.steps else 0, self._occurrences_of)
        is_known = step and any(move.symptom in each.symptoms for move in step.falls for each in self.breaks)
        return None if is_known else step

    def _shows(self, standing: Break, sample: DatedSample) -> bool:
        return not sample.is_scored

    def _present_period(self, standing: Break) -> Period:
        return Period(self.samples[standing.step.place :])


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
        for standing in [each for each in self.breaks if self._is_mended(each, rises)]:
            self._tell_mending(standing)

    def suspicion(self) -> Step | None:
        """Give the likeliest step that is not sure, unless it would only make a standing break a little worse."""
        step = step_in_fields(self.samples, self._starts)
        is_news = step and (not step.moves[0].is_worse or self._new_falls(step) or self._grown_break(step))
        return step if is_news else None

    def steady_period(self, field: str) -> Sequence[DatedSample]:
        """Give the samples since a field's last step that is sure or notable."""
        step = self.suspicion()
        if step and step.is_notable and any(move.symptom.field == field for move in step.moves):
            return step.after
        return self.samples[self._starts.get(field, 0) :]

    def _shows(self, standing: Break, sample: DatedSample) -> bool:
        return any(sample.parsed.occurrences(symptom).losses for symptom in standing.symptoms)

    def _present_period(self, standing: Break) -> Period:
        return Period(self.samples[max(self._starts[field] for field in standing.fields) :])

    def _standing_before(self, step: Step) -> list[Break]:
        return [each for each in self.breaks if not self._has_faded(each, self.samples[: step.place])]

    def _new_falls(self, step: Step) -> list[Move]:
        """Give a step's falls in fields that were not broken, if one of them is as clear as the step itself."""
        broken = {field for standing in self._standing_before(step) for field in standing.fields}
        falls = [move for move in step.falls if move.symptom.field not in broken]
        clear = (move for move in falls if move.chance < SURE or move is step.moves[0])
        return falls if any(move.is_more_than_slip for move in clear) else []

    def _grown_break(self, step: Step) -> Break | None:
        fallen = {move.symptom.field for move in step.falls}
        for standing in self._standing_before(step):
            if fallen & standing.fields and step.after.loss(standing.fields) >= standing.least_loss + _FURTHER_POINTS:
                return standing
        return None

    def _note_rise(self, step: Step) -> None:
        if any(move.is_more_than_slip for move in step.rises):
            affected = [each for each in self.breaks if any(move.symptom.field in each.fields for move in step.rises)]
            self._last_rise = _change("improved" if affected else _kind_of_rise(step), step, step.rises)
            for standing in affected:
                standing.least_loss = min(standing.least_loss, step.after.loss(standing.fields))

    def _note_fall(self, step: Step) -> None:
        if not any(move.is_more_than_slip for move in step.falls):
            return
        self._last_rise = None
        if falls := self._new_falls(step):
            fields = {move.symptom.field for move in falls}
            self.breaks = [each for each in self.breaks if not each.fields & fields]  # Those had faded.
            # A rarer fault of the same date takes longer to be sure of, and is no further news.
            standing = next((each for each in self.breaks if each.step.place == step.place), None)
            if standing is None:
                self.breaks.append(standing := Break(step, [], set()))
        elif standing := self._grown_break(step):
            falls = [move for move in step.falls if move.symptom.field in standing.fields]
        else:
            return
        standing.symptoms.update(move.symptom for move in falls)
        standing.least_loss = step.after.loss(standing.fields)
        if standing.told and standing.step.place == step.place:
            standing.told[0] = self._retold(standing.told[0], standing.fields)
        else:
            standing.told.append(_change("broke", step, falls))
            self.told.append(standing.told[-1])

    def _retold(self, change: Change, fields: Collection[str]) -> Change:
        """Add fields to a change that has been told."""
        self.told[self.told.index(change)] = wider = change._replace(fields=_in_order({*change.fields, *fields}))
        return wider

    def _is_mended(self, standing: Break, rises: Sequence[Move]) -> bool:
        """Tell whether a break's fields have surely got better, and are about as well as before it.

        `rises` are the sure ones of the newest sample.
        """
        before, now, fields = standing.step.before, self._present_period(standing), standing.fields
        if not (broken := Period(self.samples[standing.step.place : -len(now)])):
            return False
        lost, still_lost = (period.loss(fields) - before.loss(fields) for period in (broken, now))
        if still_lost > (1 - _MOSTLY) * lost:
            return False
        since = [*rises, *(move_between(broken, now, symptom) for symptom in standing.symptoms)]
        left = [move_between(before, now, symptom) for symptom in standing.symptoms]
        has_risen = any(move.symptom.field in fields and not move.is_worse and move.chance < SURE for move in since)
        return has_risen and not any(move.is_worse and move.chance < SELDOM for move in left)

    def _tell_mending(self, standing: Break) -> None:
        now = self._present_period(standing)
        self.breaks.remove(standing)
        if same := next((c for c in self.told if (c.kind, c.day) == ("mended", now.first_day)), None):
            self._last_rise = self._retold(same, standing.fields)
            return
        broken, fields = Period(self.samples[standing.step.place : -len(now)]), _in_order(standing.fields)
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


def _level(period: Period) -> PeriodLevel:
    return PeriodLevel(period.score, period.pages, period.status)


def _change(kind: ChangeKind, step: Step, moves: Iterable[Move]) -> Change:
    fields = _in_order(
        {move.symptom.field for move in moves} - {step.before.status.condition, step.after.status.condition}
    )
    return Change(kind, _level(step.before), _level(step.after), fields, step.after.first_day, step.after[-1].first_day)


def _kind_of_rise(step: Step) -> ChangeKind:
    """Call a host mended if it has no fault left, or has won back most of the points that it lacked."""
    then, now = (100 - (period.score or 0) for period in (step.before, step.after))
    is_well = not step.before[-1].is_scored or not step.after.status.is_faulty or now <= (1 - _MOSTLY) * then
    return "mended" if is_well else "improved"


def _is_still_growing(sample: DatedSample) -> bool:
    return bool(sample.status.sampling and sample.status.sampling.cut == Cut.ENOUGH)


def _in_order(fields: Collection[str]) -> tuple[str, ...]:
    """Put the core fields first."""
    return (*(field for field in CORE if field in fields), *sorted({*fields} - {*CORE}))
