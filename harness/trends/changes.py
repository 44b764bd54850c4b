"""What broke and what was mended. A host's checks are gone through by date, as the team saw them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from harness.records.content import Cut
from harness.records.outcomes import CORE
from harness.trends.periods import SELDOM, SURE, Move, Step, move_between, step_in_fields, step_in_site
from harness.trends.samples import DatedSample, Occurrences, Period, Symptom

Kind = Literal["broke", "mended", "improved"]
# A break is told again once it has cost this many more points.
_FURTHER_POINTS = 30
# To be mended, a host must have won back this share of the points that it had lost.
_MOSTLY = 0.75


class Change(NamedTuple):
    """The step from one steady period to the next."""

    kind: Kind
    before: Period
    after: Period
    fields: tuple[str, ...]  # none for a site that is down, has moved or has no recipes
    day: date  # the first that showed it
    sure_on: date | None  # the check that made it sure


@dataclass
class Break:
    """A sure change for the worse that has not been mended."""

    told: list[Change]  # first the break itself, and then each time that it had grown
    symptoms: set[Symptom]

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that it broke."""
        return _fields_of(self.symptoms) if self.told[0].fields else ()

    def shows_in(self, sample: DatedSample) -> bool:
        """Tell whether any page of a sample has it."""
        if not self.fields:
            return not sample.is_scored
        return any(sample.parsed.occurrences(symptom).losses for symptom in self.symptoms)


@dataclass
class Trend:
    """The changes in one series of samples, which are added oldest first."""

    samples: list[DatedSample] = field(default_factory=list)
    period: Period = field(default_factory=Period)  # the samples since the last sure step
    steps: list[Step] = field(default_factory=list)  # the sure ones
    # The likeliest step that would be news if it were sure, as it was after each sample that left one.
    suspicions: list[Step] = field(default_factory=list)
    breaks: list[Break] = field(default_factory=list)  # that stand
    told: list[Change] = field(default_factory=list)  # each break, and each mending of one
    last_rise: Change | None = None  # if no break has followed

    @property
    def suspicion(self) -> Step | None:
        """The step that the newest sample leaves open."""
        return next((step for step in self.suspicions[-1:] if step.after[-1] is self.samples[-1]), None)

    @property
    def steady_period(self) -> Period:
        """The samples since the last step that is sure or notable."""
        step = self.suspicion
        return step.after if step and step.is_notable else self.period

    def add(self, sample: DatedSample, find_step: Callable[[Period], Step | None]) -> None:
        """Take in the next sample."""
        self.samples.append(sample)
        self.period = Period((*self.period, sample))
        step, rises = find_step(self.period), []
        if step and step.is_sure:
            self.steps.append(step)
            self.period = step.after
            rises = [move for move in step.moves if not move.is_worse]
        elif step and (not step.moves[0].is_worse or self._is_news(step)):
            self.suspicions.append(step)
        if step and any(move.is_more_than_slip for move in rises):
            self.last_rise = _change("improved" if self.breaks else _kind_of_rise(step), step, rises)
        self._mend(rises)
        if step and step.is_sure and self._is_news(step):
            self._tell_break(step)

    def _is_news(self, step: Step) -> bool:
        """Tell whether a step breaks another field, or makes a standing break much worse."""
        return bool(self._new_moves(step) or self._grown_break(step))

    def _new_moves(self, step: Step) -> list[Move]:
        """Give the moves for the worse in fields that are not yet broken, if one of them would be a step by itself."""
        if _is_of_site(step):
            return [move for move in step.moves if move.is_worse and not self.breaks]
        broken = {name for standing in self.breaks for name in standing.fields}
        moves = [move for move in step.moves if move.is_worse and move.symptom.field not in broken]
        is_step = any(move.is_more_than_slip and move.chance <= max(SURE, step.moves[0].chance) for move in moves)
        return moves if is_step else []

    def _grown_break(self, step: Step) -> Break | None:
        worse = {move.symptom.field for move in step.moves if move.is_worse}
        for standing in self.breaks:
            further = step.after.loss(standing.fields) - standing.told[-1].after.loss(standing.fields)
            if worse.intersection(standing.fields) and further >= _FURTHER_POINTS:
                return standing
        return None

    def _tell_break(self, step: Step) -> None:
        standing = None if self._new_moves(step) else self._grown_break(step)
        if standing:
            moves = [move for move in step.moves if move.is_worse and move.symptom.field in standing.fields]
        else:
            moves, standing = self._new_moves(step), Break([], set())
            self.breaks.append(standing)
        change = _change("broke", step, moves)
        standing.told.append(change)
        standing.symptoms.update(move.symptom for move in moves)
        self.told.append(change)
        self.last_rise = None

    def _mend(self, rises: Sequence[Move]) -> None:
        """End the breaks that are over, and tell that as one mending."""
        if over := [standing for standing in self.breaks if self._is_over(standing, rises)]:
            self.breaks = [standing for standing in self.breaks if not any(standing is each for each in over)]
            fields = tuple(name for standing in over for name in standing.fields)
            days = self.period.first_day, self.samples[-1].first_day
            self.last_rise = Change("mended", self.steps[-1].before, self.period, fields, *days)
            self.told.append(self.last_rise)

    def _is_over(self, standing: Break, rises: Sequence[Move]) -> bool:
        """Tell whether the host has surely got better since a break, and is about as well as before it."""
        first, fields = standing.told[0], standing.fields
        broken = Period(sample for sample in self.samples if first.day <= sample.first_day < self.period.first_day)
        if not broken or not fields:
            return bool(rises)
        since = [*rises, *(move_between(broken, self.period, symptom) for symptom in standing.symptoms)]
        has_risen = any(move.symptom.field in fields and not move.is_worse and move.chance < SURE for move in since)
        left = (move_between(first.before, self.period, symptom) for symptom in standing.symptoms)
        lost, still_lost = (period.loss(fields) - first.before.loss(fields) for period in (broken, self.period))
        return (
            has_risen
            and still_lost <= (1 - _MOSTLY) * lost
            and not any(move.is_worse and move.chance < SELDOM for move in left)
        )

    def listed(self) -> list[Change]:
        """Give each break that stands, as it is now, the last rise, and a step that no more pages can settle."""
        found = [
            standing.told[0]._replace(after=self.period, sure_on=standing.told[-1].sure_on)
            for standing in self.breaks
            if not self._has_faded(standing)
        ]
        if (step := self.suspicion) and step.is_notable and not _is_still_growing(step.after[-1]):
            alike = [move for move in step.moves if move.is_worse == step.moves[0].is_worse]
            return [*found, _change("broke" if alike[0].is_worse else _kind_of_rise(step), step, alike)]
        return [*found, self.last_rise] if self.last_rise else found

    def alarms(self) -> list[Change]:
        """Give what was told of the breaks that stand, and that the newest sample shows."""
        return [change for standing in self.breaks if standing.shows_in(self.samples[-1]) for change in standing.told]

    def _has_faded(self, standing: Break) -> bool:
        """Tell whether a break has been absent from as many pages as there were while it showed.

        A release can make a break sure on a page or two, and other pages could take years to make its mending sure.
        """
        since = [sample for sample in self.samples if sample.first_day >= standing.told[0].day]
        showed = 1 + max(place for place, sample in enumerate(since) if standing.shows_in(sample))
        then, now = (sum(s.status.pages for s in part if s.is_checked) for part in (since[:showed], since[showed:]))
        return now >= max(1, then)


class Trends(NamedTuple):
    """A host's changes. Those of the site are followed apart, so that an outage neither hides nor mends a fault."""

    scraper: Trend
    site: Trend


def trends_of(samples: Sequence[DatedSample], occurrences_of: Callable[[DatedSample, str], Occurrences]) -> Trends:
    """Go through a host's samples. `occurrences_of` gives the pages of one that show a condition, such as "down"."""
    trends = Trends(Trend(), Trend())
    for sample in samples:
        trends.site.add(sample, lambda period: step_in_site(period, occurrences_of))
        if sample.is_scored:
            trends.scraper.add(sample, step_in_fields)
    return trends


def _change(kind: Kind, step: Step, moves: Sequence[Move]) -> Change:
    fields = () if _is_of_site(step) else _fields_of({move.symptom for move in moves})
    sure_on = step.after[-1].first_day if step.is_sure else None
    return Change(kind, step.before, step.after, fields, step.after.first_day, sure_on)


def _kind_of_rise(step: Step) -> Kind:
    """Call a host mended if it has no fault left, or has won back most of the points that it lacked."""
    then, now = (100 - (period.score or 0) for period in (step.before, step.after))
    is_well = _is_of_site(step) or not step.after.status.is_faulty or now <= (1 - _MOSTLY) * then
    return "mended" if is_well else "improved"


def _is_of_site(step: Step) -> bool:
    return not (step.before[-1].is_scored and step.after[-1].is_scored)


def _is_still_growing(sample: DatedSample) -> bool:
    return bool(sample.status.sampling and sample.status.sampling.cut == Cut.ENOUGH)


def _fields_of(symptoms: set[Symptom]) -> tuple[str, ...]:
    """Name the fields, the core ones first."""
    names = {symptom.field for symptom in symptoms}
    return (*(name for name in CORE if name in names), *sorted(names - {*CORE}))
