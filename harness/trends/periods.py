"""Whether a steady period has ended: the best place to split its samples in two, and how sure that is.

Two crawls share few pages, so the share of faulty ones wanders by chance. Comparing each date with the one before takes
that for news, and misses a slow fall. So the samples since the last change are pooled, and each split of them is tried.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from harness.judge.causes import SLIP_UNDER
from harness.judge.scoring import Grade
from harness.trends.chance import Share, chance_of, shares_at_each_split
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

    @property
    def is_sure(self) -> bool:
        """Whether chance cannot explain it."""
        return self.moves[0].chance < SURE

    @property
    def is_notable(self) -> bool:
        """Whether it is worth listing, even if it is not sure."""
        return _is_notable(self.moves[0], self.before, self.after)


def _is_notable(move: Move, before: Sequence[DatedSample], after: Sequence[DatedSample]) -> bool:
    """Tell whether chance would seldom give a move, or what never failed now fails on every page, at a cost."""
    if move.chance < SELDOM:
        return True
    if move.before.faulty or move.after.fraction < 1 or move.symptom.grade == Grade.MINOR:
        return False
    then, now = Period(before).score, Period(after).score
    return then is None or now is None or now < then


def step_in_fields(period: Period) -> Step | None:
    """Find the likeliest change of the scraper's results among scored samples."""
    if step := _step_by_release(period):
        return step
    tested = period[-MOST_SAMPLES:]
    symptoms = sorted({symptom for sample in tested for symptom in sample.parsed.symptoms})
    occurrences = {symptom: [sample.parsed.occurrences(symptom) for sample in tested] for symptom in symptoms}
    # Each symptom is one more try for chance, but not if it goes with another, as all do on a page without markup.
    tries = len({tuple(len(found.losses) for found in series) for series in occurrences.values()})
    moves: dict[int, list[Move]] = {}
    for symptom, series in occurrences.items():
        for place, shares in enumerate(shares_at_each_split(series), len(period) - len(tested) + 1):
            moves.setdefault(place, []).append(Move(symptom, *shares, tries * chance_of(*shares)))
    return _best_step(period, moves)


def step_in_site(period: Period, occurrences_of: Callable[[DatedSample, str], Occurrences]) -> Step | None:
    """Test the last date on which a site began or ceased to be in trouble: down, moved or without recipes.

    `occurrences_of` gives the pages of a sample that show such a condition.
    """
    first = max(0, len(period) - MOST_SAMPLES)
    turns = [n for n in range(first + 1, len(period)) if period[n].is_scored != period[n - 1].is_scored]
    if not turns:
        return None
    place, is_back = turns[-1], period[-1].is_scored
    trouble = period[place - 1 if is_back else -1].status.condition
    shares = shares_at_each_split([occurrences_of(sample, trouble) for sample in period[first:]])[place - first - 1]
    move = Move(Symptom(trouble, Grade.FAILED), *shares, chance_of(*shares))
    return _best_step(period, {place: [move]}) if move.is_worse != is_back else None


def move_between(earlier: Period, later: Period, symptom: Symptom) -> Move:
    """Compare two periods by one symptom."""
    before, after = earlier[-MOST_SAMPLES:], later[-MOST_SAMPLES:]
    shares = shares_at_each_split([sample.parsed.occurrences(symptom) for sample in (*before, *after)])[len(before) - 1]
    return Move(symptom, *shares, chance_of(*shares))


def _step_by_release(period: Period) -> Step | None:
    """Find what the newest sample's release does otherwise than the one before, on the same pages. It is sure."""
    if len(period) < 2 or not period[-1].same_pages:
        return None
    old, new = period[-1].same_pages
    moves = []
    for symptom in sorted(old.symptoms | new.symptoms):
        both = old.occurrences(symptom), new.occurrences(symptom)
        shared = dict(both[0].captures.items() & both[1].captures.items())
        then, now = ([points for address, points in found.losses.items() if address in shared] for found in both)
        move = Move(symptom, Share(len(then), len(shared), sum(then)), Share(len(now), len(shared), sum(now)), chance=0)
        # A release may only have kept up with a change of the site, and then the host's results do not move.
        overall = move_between(Period(period[-2:-1]), Period(period[-1:]), symptom)
        if (move.after.faulty - move.before.faulty) * (overall.after.fraction - overall.before.fraction) > 0:
            moves.append(move)
    return _best_step(period, {len(period) - 1: moves})


def _best_step(period: Period, moves: Mapping[int, Sequence[Move]]) -> Step | None:
    """Choose among the splits, which are given by the place of the first sample after each."""

    def rank(move: Move, place: int) -> tuple[bool, float]:
        return not _is_notable(move, period[:place], period[place:]), move.chance

    candidates = [(rank(move, at), at) for at, found in moves.items() for move in found if move.is_more_than_slip]
    if not candidates:
        return None
    best, place = min(candidates)
    parts = [move for move in moves[place] if rank(move, place) == best or move.chance < _PART_OF_STEP]
    parts.sort(key=lambda move: (not move.is_more_than_slip, rank(move, place)))
    return Step(Period(period[:place]), Period(period[place:]), parts)
