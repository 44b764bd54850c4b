"""What broke and what was mended.

A `Trend` is given a host's samples one at a time, oldest first, so it knows at each date only what the team knew then.
After each sample it asks `periods.py` for a step. A sure step for the worse opens a `Break`, which stays open until it
is mended.

- A *symptom* is what is counted on each page, such as "a major fault in yields, or worse".
- A *move* is a difference in one symptom between earlier and later samples, such as from 1 of 40 pages to 18 of 20. It
  is a *fall* if it is for the worse, and otherwise a *rise*.
- A *step* is the moves at one date. Its `split` is the index of the first sample after it. It is *sure* if its clearest
  move cannot be chance, and *notable* if it is at least worth listing (`Step.is_notable`).
- A change is *told* when it goes into the feed. That happens once, when it becomes sure. An open break is told again
  only if it has *grown*: got much worse.
- A break has *faded* if its fault has long been absent, though no sure step has mended it. It is no longer listed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from harness.records.content import Cut
from harness.records.outcomes import CORE
from harness.trends.periods import NOTABLE_P_VALUE, Move, Step, move_between, step_in_fields, step_in_site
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

    step: Step  # the one that opened it
    changes: list[Change]  # what was told of it: first the break itself, and then each time that it had grown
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
        self.told: list[Change] = []  # for the feed: each break, each growth of one, and each mending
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
        if step and step.is_notable and not _may_get_more_pages(step.after[-1]):
            if step.clearest.is_worse:
                change = _change("broke", step, step.falls)
            else:
                change = _change(_kind_of_rise(step), step, step.rises)
            return [*breaks, change._replace(sure_on=None)]
        return [*breaks, self._last_rise] if self._last_rise else breaks

    def _as_it_is_now(self, open_break: Break) -> Change:
        """Give a break with its first date, its present score, and the date on which it was last told."""
        first, last = open_break.changes[0], open_break.changes[-1]
        return first._replace(after=_level(self._present_period(open_break)), sure_on=last.sure_on)

    def alarms(self) -> list[Change]:
        """Give the changes for which `--fail-on-break` may fail: those of open breaks that the newest sample shows."""
        return [change for each in self.breaks if self._shows(each, self.samples[-1]) for change in each.changes]

    def _has_faded(self, open_break: Break, samples: Sequence[DatedSample]) -> bool:
        """Tell whether a break's fault has been gone for long enough to stop listing it.

        Count the judged pages from the break's start through the last of `samples` that shows the fault. The break has
        faded once as many pages have been judged after that.

        This is for breaks that rest on very few pages. If a new release fails on a page that the old one read well,
        that cannot be chance, so a page or two make the break sure. Other pages could take years to make its mending
        sure.
        """
        since = samples[open_break.step.split :]
        gone_from = max((n + 1 for n, sample in enumerate(since) if self._shows(open_break, sample)), default=0)
        pages_while_broken = _judged_pages(since[:gone_from])
        pages_since_gone = _judged_pages(since[gone_from:])
        return pages_since_gone >= max(1, pages_while_broken)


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
        step = step_in_site(self.samples, self.steps[-1].split if self.steps else 0, self._occurrences_of)
        if step and any(move.symptom in each.symptoms for move in step.falls for each in self.breaks):
            return None
        return step

    def _shows(self, open_break: Break, sample: DatedSample) -> bool:
        return not sample.is_scored

    def _present_period(self, open_break: Break) -> Period:
        return Period(self.samples[open_break.step.split :])


class ScraperTrend(Trend):
    """When the scraper's fields broke and were mended.

    Each field has its own *steady period*: the samples since the last sure step in which it moved. Steps are looked for
    only within those. So a break of the image in May does not hide a slow fall of the title since March.
    """

    def __init__(self) -> None:
        super().__init__()
        self._starts: dict[str, int] = {}  # by field, the index of the first sample of its steady period

    def add(self, sample: DatedSample) -> None:
        """Take in the next sample: record each step that it makes sure, and then close the breaks that are mended.

        There may be several steps, as when a release and the site change at once. Each one shortens its fields' steady
        periods, so it is not found again.
        """
        self.samples.append(sample)
        rises = []
        while step := self._next_sure_step():
            self.steps.append(step)
            for move in step.moves:
                self._starts[move.symptom.field] = step.split
            self._note_rise(step)
            self._note_fall(step)
            rises += step.rises
        for open_break in [each for each in self.breaks if self._is_mended(each, rises)]:
            self._tell_mending(open_break)

    def _next_sure_step(self) -> Step | None:
        """Find a sure step within the fields' present steady periods."""
        step = step_in_fields(self.samples, self._starts, only_sure=True)
        return step if step and step.is_sure else None

    def suspicion(self) -> Step | None:
        """Give the likeliest step that is not sure, unless it would only make an open break a little worse."""
        step = step_in_fields(self.samples, self._starts)
        if step and step.clearest.is_worse and not self._new_falls(step) and not self._grown_break(step):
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

    def _broken_period(self, open_break: Break) -> Period:
        """Give the samples from a break's start up to its present period. Until its fields move again, none."""
        return Period(self.samples[open_break.step.split : -len(self._present_period(open_break))])

    def _open_before(self, step: Step) -> list[Break]:
        """Give the breaks that were open, and had not faded, just before a step."""
        return [each for each in self.breaks if not self._has_faded(each, self.samples[: step.split])]

    def _new_falls(self, step: Step) -> list[Move]:
        """Give a step's falls in fields that were not broken yet, or none if they are too weak to open a break.

        One of them must cost more than a slip, and be sure by itself or be the step's clearest move. The latter is for
        `suspicion`, whose steps are not sure yet. So a weak fall opens no break by sharing its date with a clear move.
        """
        broken_fields = {field for open_break in self._open_before(step) for field in open_break.fields}
        falls = [move for move in step.falls if move.symptom.field not in broken_fields]
        clear_falls = [move for move in falls if move.is_sure or move is step.clearest]
        return falls if any(move.is_more_than_slip for move in clear_falls) else []

    def _grown_break(self, step: Step) -> Break | None:
        """Give the open break that a step makes so much worse that it must be told again."""
        fallen_fields = {move.symptom.field for move in step.falls}
        for open_break in self._open_before(step):
            if fallen_fields & open_break.fields:
                loss_now = step.after.loss(open_break.fields)
                if loss_now >= open_break.least_loss + _FURTHER_POINTS:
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
        """Record a sure step's moves for the worse.

        Falls in sound fields make a new break. Failing those, falls in broken fields count if their break has grown.
        """
        if not any(move.is_more_than_slip for move in step.falls):
            return
        self._last_rise = None
        new_falls = self._new_falls(step)
        if new_falls:
            self._note_new_break(step, new_falls)
            return
        grown = self._grown_break(step)
        if grown:
            its_falls = [move for move in step.falls if move.symptom.field in grown.fields]
            self._extend_break(grown, step, its_falls)

    def _note_new_break(self, step: Step, falls: Sequence[Move]) -> None:
        """Open a break for falls in fields that were sound, or add them to the break that began on the same date."""
        fields = {move.symptom.field for move in falls}
        # A break that is still open in one of these fields had faded, or the falls would not be new. It is dropped.
        self.breaks = [each for each in self.breaks if not each.fields & fields]
        # Of two faults that began together, the rarer one becomes sure later. They are still one break.
        open_break = next((each for each in self.breaks if each.step.split == step.split), None)
        if open_break is None:
            open_break = Break(step, changes=[], symptoms=set())
            self.breaks.append(open_break)
        self._extend_break(open_break, step, falls)

    def _extend_break(self, open_break: Break, step: Step, falls: Sequence[Move]) -> None:
        """Add falls to a break, and tell them. If their date has been told already, that change gains their fields."""
        open_break.symptoms.update(move.symptom for move in falls)
        open_break.least_loss = step.after.loss(open_break.fields)
        if open_break.changes and open_break.step.split == step.split:
            open_break.changes[0] = self._add_fields(open_break.changes[0], open_break.fields)
        else:
            change = _change("broke", step, falls)
            open_break.changes.append(change)
            self.told.append(change)

    def _add_fields(self, change: Change, fields: Collection[str]) -> Change:
        """Replace a change in `told` by a copy that has `fields` too, and give the copy."""
        wider = change._replace(fields=_core_first({*change.fields, *fields}))
        self.told[self.told.index(change)] = wider
        return wider

    def _is_mended(self, open_break: Break, rises: Sequence[Move]) -> bool:
        """Tell whether a break is mended. `rises` are those of the steps that the newest sample made sure.

        Three periods are compared: before the break, while it was broken, and now. All of this must hold:

        - Its fields have won back most of the points that they lost.
        - One of them is surely better now than while it was broken.
        - None of its symptoms is notably more common now than before the break.
        """
        before, now = open_break.step.before, self._present_period(open_break)
        broken = self._broken_period(open_break)
        if not broken:
            return False
        fields = open_break.fields
        usual_loss = before.loss(fields)
        lost = broken.loss(fields) - usual_loss
        still_lost = now.loss(fields) - usual_loss
        if still_lost > (1 - _MOSTLY) * lost:
            return False
        since_broken = [*rises, *(move_between(broken, now, symptom) for symptom in open_break.symptoms)]
        is_surely_better = any(
            move.symptom.field in fields and not move.is_worse and move.is_sure for move in since_broken
        )
        since_before = [move_between(before, now, symptom) for symptom in open_break.symptoms]
        is_still_worse = any(move.is_worse and move.p_value < NOTABLE_P_VALUE for move in since_before)
        return is_surely_better and not is_still_worse

    def _tell_mending(self, open_break: Break) -> None:
        """Close a break, and tell that. Breaks that were mended on the same date are told as one change."""
        now = self._present_period(open_break)
        self.breaks.remove(open_break)
        for change in self.told:
            if change.kind == "mended" and change.day == now.first_day:
                self._last_rise = self._add_fields(change, open_break.fields)
                return
        broken = self._broken_period(open_break)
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
    """Count the pages of those samples that today's rules have judged."""
    return sum(sample.status.pages for sample in samples if sample.is_checked)


def _level(period: Period) -> PeriodLevel:
    return PeriodLevel(period.score, period.pages, period.status)


def _change(kind: ChangeKind, step: Step, moves: Iterable[Move]) -> Change:
    """Describe a step as a change in the fields of `moves`, which became sure with the step's last sample."""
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


def _may_get_more_pages(sample: DatedSample) -> bool:
    """Tell whether a suspicion can still make a sample grow.

    That is so if it stopped at the usual size (`Cut.ENOUGH`), and not for lack of pages or because of `--pages`.
    """
    return bool(sample.status.sampling and sample.status.sampling.cut == Cut.ENOUGH)


def _core_first(fields: Collection[str]) -> tuple[str, ...]:
    """Sort fields by name, with the core fields first."""
    return (*(field for field in CORE if field in fields), *sorted({*fields} - {*CORE}))
