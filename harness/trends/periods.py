"""Whether a steady period has ended: the best place to split its samples in two, and how sure that is.

Two crawls share few pages, so the share of faulty ones wanders by chance. Comparing each date with the one before takes
that for news, and misses a slow fall. So the samples since the last change are pooled, and each split of them is tried.

A `Move` is the difference in one symptom between the two sides of a split. A `Step` is the split with all of its moves.
A move for the worse is a *fall*, and one for the better a *rise*.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.judge.causes import SLIP_UNDER
from harness.judge.scoring import Grade
from harness.trends.chance import Share, chance_of, look_alike, shares_at_each_split
from harness.trends.samples import DatedSample, Occurrences, Period, Symptom

# A step is sure under this p-value. It is set so that 750 hosts that do not change give about one false step a year:
# see benchmarks/alarms.py.
SURE = 0.00002
# Under this one, a step is listed as not sure.
SELDOM = 0.01
# Under this one, a step is worth fetching more pages for.
SUSPICIOUS = 0.05
# Only so many of a period's newest samples are tested, which bounds the work for each date.
MOST_SAMPLES = 24
# Under this p-value, another symptom's move joins the step that the clearest symptom has made.
_PART_OF_STEP = 0.001


class Move(NamedTuple):
    """One symptom's share of pages before and after some date."""

    symptom: Symptom
    before: Share
    after: Share
    chance: float  # the p-value: how often chance alone would give such a difference

    @property
    def is_worse(self) -> bool:
        """Whether more pages show the symptom."""
        return self.after.fraction > self.before.fraction

    @property
    def is_more_than_slip(self) -> bool:
        """Whether it moves the score enough to matter."""
        return bool(self.before.pages and self.after.pages) and abs(self.after.loss - self.before.loss) >= SLIP_UNDER


class Step(NamedTuple):
    """A period split in two, with each symptom that differs between the parts. The clearest comes first."""

    before: Period
    after: Period
    moves: Sequence[Move]
    place: int  # the index of the first sample after it, among all of the host's samples

    @property
    def falls(self) -> list[Move]:
        """The moves for the worse."""
        return [move for move in self.moves if move.is_worse]

    @property
    def rises(self) -> list[Move]:
        """The moves for the better."""
        return [move for move in self.moves if not move.is_worse]

    @property
    def is_sure(self) -> bool:
        """Whether chance cannot explain it."""
        return self.moves[0].chance < SURE

    @property
    def is_notable(self) -> bool:
        """Whether it is worth listing, even if it is not sure.

        It is if chance would seldom give it. It also is if a fault beyond minor, which no page had, is now on every
        page, and the score has fallen.
        """
        move = self.moves[0]
        if move.chance < SELDOM:
            return True
        if move.before.faulty or move.after.fraction < 1 or move.symptom.grade == Grade.MINOR:
            return False
        then, now = self.before.score, self.after.score
        return then is None or now is None or now < then


def step_in_fields(
    samples: Sequence[DatedSample], starts: Mapping[str, int], *, only_sure: bool = False
) -> Step | None:
    """Find the likeliest change of the scraper's results. `starts` says where each field's steady period begins.

    With `only_sure`, no time is spent on symptoms that are plainly far from a sure step.
    """
    newest = len(samples) - 1
    if step := _best_step(samples, starts, {newest: list(_moves_by_release(samples, starts))}):
        return step
    series = _series_by_symptom(samples, starts)
    if only_sure and all(map(look_alike, series.values())):
        return None
    # The more symptoms are tested, the likelier one moves by chance, so p-values are multiplied by their number
    # (Bonferroni). Symptoms with the same counts, as on pages that have lost their markup, are one test.
    tests = len({tuple(len(each.losses) for each in found) for found in series.values()})
    moves: dict[int, list[Move]] = {}
    for symptom, found in series.items():
        first_split = len(samples) - len(found) + 1
        for place, shares in enumerate(shares_at_each_split(found), first_split):
            moves.setdefault(place, []).append(Move(symptom, *shares, tests * chance_of(*shares)))
    return _best_step(samples, starts, moves)


def _series_by_symptom(samples: Sequence[DatedSample], starts: Mapping[str, int]) -> dict[Symptom, list[Occurrences]]:
    """Give each symptom's occurrences in each sample of its field's steady period, if there is anything to compare."""
    oldest = max(0, len(samples) - MOST_SAMPLES)
    symptoms = {symptom for sample in samples[oldest:] for symptom in sample.parsed.symptoms}
    series = {}
    for symptom in sorted(symptoms):
        start = max(oldest, starts.get(symptom.field, 0))
        found = [sample.parsed.occurrences(symptom) for sample in samples[start:]]
        if len(found) > 1 and any(each.losses for each in found):
            series[symptom] = found
    return series


def step_in_site(
    samples: Sequence[DatedSample], start: int, occurrences_of: Callable[[DatedSample, str], Occurrences]
) -> Step | None:
    """Test the last change of a site's condition in the period from `start`. The symptom is named for the trouble.

    `occurrences_of` gives the pages of a sample that speak for a condition, such as "down".
    """
    first = max(start, len(samples) - MOST_SAMPLES)
    conditions = [sample.status.condition for sample in samples[first:]]
    if len({*conditions}) < 2:
        return None
    last_change = max(n for n in range(1, len(conditions)) if conditions[n] != conditions[n - 1])
    is_back = conditions[-1] == "scored"
    trouble = conditions[last_change - 1] if is_back else conditions[-1]
    shares = shares_at_each_split([occurrences_of(sample, trouble) for sample in samples[first:]])[last_change - 1]
    move = Move(Symptom(trouble, Grade.FAILED), *shares, chance_of(*shares))
    if move.is_worse == is_back:  # The pages have moved the other way than the condition.
        return None
    return _best_step(samples, {trouble: start}, {first + last_change: [move]})


def move_between(earlier: Period, later: Period, symptom: Symptom) -> Move:
    """Compare two periods by one symptom."""
    before, after = earlier[-MOST_SAMPLES:], later[-MOST_SAMPLES:]
    shares = shares_at_each_split([sample.parsed.occurrences(symptom) for sample in (*before, *after)])[len(before) - 1]
    return Move(symptom, *shares, chance_of(*shares))


def _moves_by_release(samples: Sequence[DatedSample], starts: Mapping[str, int]) -> Iterator[Move]:
    """Yield the differences between the newest sample's release and the one before it, on the same pages.

    No choice of pages can explain those, so their p-value is 0.
    """
    if len(samples) < 2 or not samples[-1].same_pages:
        return
    old, new = samples[-1].same_pages
    for symptom in sorted(old.symptoms | new.symptoms):
        with_old, with_new = old.occurrences(symptom), new.occurrences(symptom)
        shared = {address for address, _ in with_old.captures.items() & with_new.captures.items()}
        then, now = _share_among(shared, with_old), _share_among(shared, with_new)
        if then.faulty != now.faulty and starts.get(symptom.field, 0) < len(samples) - 1:
            # A release may only have kept up with a change of the site, and then the host's results do not move.
            overall = move_between(Period(samples[-2:-1]), Period(samples[-1:]), symptom)
            is_same_direction = (now.faulty - then.faulty) * (overall.after.fraction - overall.before.fraction) > 0
            if is_same_direction:
                yield Move(symptom, then, now, chance=0)


def _share_among(addresses: set[str], occurrences: Occurrences) -> Share:
    losses = [points for address, points in occurrences.losses.items() if address in addresses]
    return Share(len(losses), len(addresses), sum(losses))


def _best_step(
    samples: Sequence[DatedSample], starts: Mapping[str, int], moves: Mapping[int, Sequence[Move]]
) -> Step | None:
    """Make a step of the clearest move, and the other clear moves at the same split. Give None if all are slips.

    `moves` has the moves at each split, by the index of the first sample after it.
    """

    def step(place: int, parts: Sequence[Move]) -> Step:
        start = starts.get(parts[0].symptom.field, 0)
        return Step(Period(samples[start:place]), Period(samples[place:]), parts, place)

    alone = (step(place, [move]) for place, found in moves.items() for move in found if move.is_more_than_slip)
    best = min(alone, key=lambda each: (not each.is_notable, each.moves[0].chance, each.place), default=None)
    if best is None:
        return None
    clearest = best.moves[0]
    others = [move for move in moves[best.place] if move is not clearest]
    clear_too = [move for move in others if move.chance < _PART_OF_STEP or move.chance == clearest.chance]
    return step(best.place, [clearest, *clear_too])
