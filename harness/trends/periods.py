"""Whether a steady period has ended: the best place to split its samples in two, and how sure that is.

Two crawls share few pages, so the share of faulty ones wanders by chance. Comparing each date with the one before takes
that for news, and misses a slow fall. So the samples since the last change are pooled, and each split of them is tried.

- A *symptom* is what is counted on each page, such as "a major fault in yields, or worse".
- A *split* is a place between two samples. It is given as the index of the first sample after it.
- A *move* is the difference in one symptom across a split, such as from 1 of 40 pages to 18 of 20. A move for the worse
  is a *fall*, and one for the better a *rise*.
- A *step* is a split with the moves that happen there.

A move's *p-value* says how often chance alone would give such a difference, so the lower it is, the clearer the move.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.judge.causes import SLIP_UNDER
from harness.judge.scoring import Grade
from harness.trends.chance import Share, chance_of, look_alike, shares_at_each_split
from harness.trends.samples import DatedSample, Occurrences, Period, Symptom

# A step is sure under this p-value. It is set so that 750 hosts that do not change give about one false step a year:
# see benchmarks/alarms.py.
SURE_P_VALUE = 0.00002
# Under this one, a step is *notable*: the reports may list it, marked as not sure.
NOTABLE_P_VALUE = 0.01
# Under this one, a step is worth fetching more pages for.
SUSPICIOUS_P_VALUE = 0.05
# Only so many of a period's newest samples are tested, which bounds the work for each date.
MOST_SAMPLES = 24
# Under this p-value, another symptom's move joins the step that the clearest symptom has made.
_JOINING_P_VALUE = 0.001


class Move(NamedTuple):
    """One symptom's share of pages before and after some date."""

    symptom: Symptom
    before: Share
    after: Share
    p_value: float  # how often chance alone would give such a difference

    @property
    def is_sure(self) -> bool:
        """Whether it is too clear to be chance."""
        return self.p_value < SURE_P_VALUE

    @property
    def is_worse(self) -> bool:
        """Whether more pages show the symptom."""
        return self.after.fraction > self.before.fraction

    @property
    def is_more_than_slip(self) -> bool:
        """Whether it moves the score enough to matter."""
        return bool(self.before.pages and self.after.pages) and abs(self.after.loss - self.before.loss) >= SLIP_UNDER


class Step(NamedTuple):
    """A period split in two, with each symptom that differs between the parts."""

    before: Period
    after: Period
    moves: Sequence[Move]  # the clearest first, and the others in no special order
    split: int  # the index of the first sample after it, among all of the host's samples

    @property
    def clearest(self) -> Move:
        """The move for which this split was chosen. It alone decides whether the step is sure or notable."""
        return self.moves[0]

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
        return self.clearest.is_sure

    @property
    def is_notable(self) -> bool:
        """Whether it is worth listing, even if it is not sure.

        It is if chance would seldom give it. It also is if a fault beyond minor, which no page had, is now on every
        page, and the score has fallen.
        """
        move = self.clearest
        if move.p_value < NOTABLE_P_VALUE:
            return True
        is_from_none_to_all = move.before.faulty == 0 and move.after.fraction >= 1
        if not is_from_none_to_all or move.symptom.grade == Grade.MINOR:
            return False
        then, now = self.before.score, self.after.score
        return then is None or now is None or now < then


def step_in_fields(
    samples: Sequence[DatedSample], starts: Mapping[str, int], *, only_sure: bool = False
) -> Step | None:
    """Find the likeliest change of the scraper's results, whether it is sure or not.

    `starts` has, for each field, the index of the first sample of its steady period. A difference that a new release
    makes on the same pages is taken first. Failing that, each symptom is tested at each split of its field's steady
    period. With `only_sure`, those tests are skipped if every symptom is plainly far from a sure step.
    """
    newest = len(samples) - 1
    step_by_release = _best_step(samples, starts, {newest: list(_moves_by_release(samples, starts))})
    if step_by_release:
        return step_by_release
    series = _series_by_symptom(samples, starts)
    if only_sure and all(map(look_alike, series.values())):
        return None
    # The more symptoms are tested, the likelier one moves by chance, so p-values are multiplied by their number
    # (Bonferroni). Symptoms with the same counts, as on pages that have lost their markup, are one test.
    tests = len({tuple(len(each.losses) for each in found) for found in series.values()})
    moves: dict[int, list[Move]] = {}
    for symptom, found in series.items():
        first_split = len(samples) - len(found) + 1
        for split, (before, after) in enumerate(shares_at_each_split(found), first_split):
            moves.setdefault(split, []).append(Move(symptom, before, after, tests * chance_of(before, after)))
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
    """Test the last change of a site's condition, among the samples from the index `start` on.

    The *trouble* is the condition that the site went into or came back from, such as "down". It stands in the symptom
    in the place of a field. `occurrences_of` gives the pages of a sample that show a trouble.
    """
    first = max(start, len(samples) - MOST_SAMPLES)
    conditions = [sample.status.condition for sample in samples[first:]]
    if len({*conditions}) < 2:
        return None
    last_change = max(n for n in range(1, len(conditions)) if conditions[n] != conditions[n - 1])
    is_back = conditions[-1] == "scored"
    trouble = conditions[last_change - 1] if is_back else conditions[-1]
    occurrences = [occurrences_of(sample, trouble) for sample in samples[first:]]
    move = _move_at(last_change, Symptom(trouble, Grade.FAILED), occurrences)
    if move.is_worse == is_back:  # The pages have moved the other way than the condition.
        return None
    return _best_step(samples, {trouble: start}, {first + last_change: [move]})


def move_between(earlier: Period, later: Period, symptom: Symptom) -> Move:
    """Compare two periods by one symptom."""
    before, after = earlier[-MOST_SAMPLES:], later[-MOST_SAMPLES:]
    occurrences = [sample.parsed.occurrences(symptom) for sample in (*before, *after)]
    return _move_at(len(before), symptom, occurrences)


def _move_at(split: int, symptom: Symptom, occurrences: Sequence[Occurrences]) -> Move:
    """Compare a symptom's occurrences in the first `split` samples with those in the rest."""
    before, after = shares_at_each_split(occurrences)[split - 1]
    return Move(symptom, before, after, chance_of(before, after))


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
        has_step_here_already = starts.get(symptom.field, 0) >= len(samples) - 1
        if then.faulty != now.faulty and not has_step_here_already:
            # A release may only have kept up with a change of the site, and then the host's results do not move.
            overall = move_between(Period(samples[-2:-1]), Period(samples[-1:]), symptom)
            is_same_direction = (now.faulty - then.faulty) * (overall.after.fraction - overall.before.fraction) > 0
            if is_same_direction:
                yield Move(symptom, then, now, p_value=0)


def _share_among(addresses: set[str], occurrences: Occurrences) -> Share:
    """Count the faulty pages among `addresses` only."""
    losses = [points for address, points in occurrences.losses.items() if address in addresses]
    return Share(len(losses), len(addresses), sum(losses))


def _best_step(
    samples: Sequence[DatedSample], starts: Mapping[str, int], moves: Mapping[int, Sequence[Move]]
) -> Step | None:
    """Make a step of the clearest move, and the other clear moves at the same split. Give None if all are slips.

    `moves` has the moves at each split, by the index of the first sample after it.
    """

    def step_at(split: int, its_moves: Sequence[Move]) -> Step:
        start = starts.get(its_moves[0].symptom.field, 0)
        return Step(Period(samples[start:split]), Period(samples[split:]), its_moves, split)

    candidates = (step_at(split, [move]) for split, found in moves.items() for move in found if move.is_more_than_slip)
    # A notable step comes first, then the lowest p-value, and then the earliest split.
    best = min(candidates, key=lambda each: (not each.is_notable, each.clearest.p_value, each.split), default=None)
    if best is None:
        return None
    clearest = best.clearest
    others = [move for move in moves[best.split] if move is not clearest]
    clear_too = [move for move in others if move.p_value < _JOINING_P_VALUE or move.p_value == clearest.p_value]
    return step_at(best.split, [clearest, *clear_too])
