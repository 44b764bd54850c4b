"""Whether a steady period has ended: the best place to split its samples in two, and how sure that is.

Two crawls share few pages, so the share of faulty ones wanders by chance. Comparing each date with the one before takes
that for news, and misses a slow fall. So the samples since the last change are pooled, and each split of them is tried.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.judge.causes import SLIP_UNDER
from harness.judge.scoring import Grade
from harness.trends.chance import Share, chance_of, look_alike, shares_at_each_split
from harness.trends.samples import DatedSample, Occurrences, Period, Symptom

# How seldom chance may give a step, for it to be sure, to be listed as not sure, and to be worth more pages.
# The first is set so that 750 hosts that do not change give about one false step a year: see benchmarks/alarms.py.
SURE, SELDOM, SUSPICIOUS = 0.00002, 0.01, 0.05
# Only so many of a period's newest samples are tested, which bounds the work for each date.
MOST_SAMPLES = 24
# Beside the symptom that shows a step best, another is part of it if chance gives its move this seldom.
_PART_OF_STEP = 0.001


class Move(NamedTuple):
    """One symptom's share of pages before and after some date."""

    symptom: Symptom
    before: Share
    after: Share
    chance: float  # that it is luck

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
    place: int  # of the first sample after it, among all of the series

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
        """Whether chance would seldom give it, or what never failed now fails on every page, and the score fell."""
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
    if step := _best_step(samples, starts, {len(samples) - 1: list(_moves_by_release(samples, starts))}):
        return step
    oldest, series = max(0, len(samples) - MOST_SAMPLES), {}
    for symptom in sorted(set().union(*(sample.parsed.symptoms for sample in samples[oldest:]))):
        found = [sample.parsed.occurrences(symptom) for sample in samples[max(oldest, starts.get(symptom.field, 0)) :]]
        if len(found) > 1 and any(each.losses for each in found):
            series[symptom] = found
    if only_sure and all(map(look_alike, series.values())):
        return None
    # Each symptom is one more try for chance, but not if it goes with another, as all do on a page without markup.
    tries = len({tuple(len(each.losses) for each in found) for found in series.values()})
    moves: dict[int, list[Move]] = {}
    for symptom, found in series.items():
        for place, shares in enumerate(shares_at_each_split(found), len(samples) - len(found) + 1):
            moves.setdefault(place, []).append(Move(symptom, *shares, tries * chance_of(*shares)))
    return _best_step(samples, starts, moves)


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
    turn = max(n for n in range(1, len(conditions)) if conditions[n] != conditions[n - 1])
    is_back = conditions[-1] == "scored"
    trouble = conditions[turn - 1] if is_back else conditions[-1]
    shares = shares_at_each_split([occurrences_of(sample, trouble) for sample in samples[first:]])[turn - 1]
    move = Move(Symptom(trouble, Grade.FAILED), *shares, chance_of(*shares))
    return _best_step(samples, {trouble: start}, {first + turn: [move]}) if move.is_worse != is_back else None


def move_between(earlier: Period, later: Period, symptom: Symptom) -> Move:
    """Compare two periods by one symptom."""
    before, after = earlier[-MOST_SAMPLES:], later[-MOST_SAMPLES:]
    shares = shares_at_each_split([sample.parsed.occurrences(symptom) for sample in (*before, *after)])[len(before) - 1]
    return Move(symptom, *shares, chance_of(*shares))


def _moves_by_release(samples: Sequence[DatedSample], starts: Mapping[str, int]) -> Iterator[Move]:
    """Yield what the newest sample's release does otherwise than the one before, on the same pages. That is sure."""
    if len(samples) < 2 or not samples[-1].same_pages:
        return
    old, new = samples[-1].same_pages
    for symptom in sorted(old.symptoms | new.symptoms):
        both = old.occurrences(symptom), new.occurrences(symptom)
        shared = dict(both[0].captures.items() & both[1].captures.items())
        then, now = ([points for address, points in found.losses.items() if address in shared] for found in both)
        if len(then) != len(now) and starts.get(symptom.field, 0) < len(samples) - 1:
            # A release may only have kept up with a change of the site, and then the host's results do not move.
            overall = move_between(Period(samples[-2:-1]), Period(samples[-1:]), symptom)
            if (len(now) - len(then)) * (overall.after.fraction - overall.before.fraction) > 0:
                yield Move(symptom, Share(len(then), len(shared), sum(then)), Share(len(now), len(shared), sum(now)), 0)


def _best_step(
    samples: Sequence[DatedSample], starts: Mapping[str, int], moves: Mapping[int, Sequence[Move]]
) -> Step | None:
    """Choose among the splits, which are given by the place of the first sample after each."""

    def step(place: int, parts: Sequence[Move]) -> Step:
        start = starts.get(parts[0].symptom.field, 0)
        return Step(Period(samples[start:place]), Period(samples[place:]), parts, place)

    alone = (step(place, [move]) for place, found in moves.items() for move in found if move.is_more_than_slip)
    best = min(alone, key=lambda each: (not each.is_notable, each.moves[0].chance, each.place), default=None)
    if best is None:
        return None
    clearest = best.moves[0]
    others = (move for move in moves[best.place] if move is not clearest)
    return step(best.place, [clearest, *(m for m in others if m.chance < _PART_OF_STEP or m.chance == clearest.chance)])
