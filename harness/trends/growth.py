"""Which samples to fetch more of, or again, so that pages are fetched only where they decide something.

A sample *grows* when a step is suspected and more pages could make it sure. It is fetched *again* when a change depends
on it, and its pages were pruned before today's rules could judge them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from harness.records.content import MAX_PAGES, Cut
from harness.records.observations import Sampling
from harness.trends.chance import Share, chance_of
from harness.trends.changes import Trend
from harness.trends.periods import MOST_SAMPLES, SURE_P_VALUE, SUSPICIOUS_P_VALUE, Step
from harness.trends.samples import DatedSample

# A newest sample grows to this size first. Many suspicions are gone by then.
_HALFWAY = 50
# New rules may find a fault that was always there. That looks like a break after the last sample that they have not
# judged, and moves back with each one that is fetched again. It is followed through this many samples, and no further.
_MOST_FOLLOWED_BACK = 3


class Wanted(NamedTuple):
    """A request to have so many pages of a sample in the cache, and parsed by the release that the chart uses."""

    sampling: Sampling
    version: str
    pages: int


def to_grow(step: Step) -> Iterator[Wanted]:
    """Yield the samples whose growth could make a suspected step sure, the most useful first.

    The newest sample grows if the step is suspicious, or if no earlier page of the period had its fault. The samples
    before the step grow, the latest first, only if all the pages that they could gain would be enough.
    """
    move = step.clearest
    newest = step.after[-1]
    is_new_fault = not move.before.faulty and len(step.after) == 1
    if _can_grow(newest) and (move.p_value < SUSPICIOUS_P_VALUE or is_new_fault):
        if _size(newest) < _HALFWAY and not step.is_notable:
            yield from _wanted(newest, _HALFWAY)
        yield from _wanted(newest, MAX_PAGES)
    earlier = [sample for sample in step.before[-MOST_SAMPLES:] if _can_grow(sample) and sample.is_checked]
    pages_to_gain = sum(MAX_PAGES - _size(sample) for sample in earlier)
    if earlier and _would_be_sure(step, pages_to_gain):
        for sample in reversed(earlier):
            yield from _wanted(sample, MAX_PAGES)


def to_fetch_again(trend: Trend, guessed: Trend) -> Iterator[Wanted]:
    """Yield the samples that today's rules have not judged, and that a change rests on.

    `guessed` has the same samples, with the verdicts of earlier rules taken for today's. It only says where to look.
    """
    sure_days = {step.after.first_day for step in trend.steps}
    steps = list(guessed.steps)
    suspected = guessed.suspicion()
    if suspected and suspected.is_notable:
        steps.append(suspected)
    for step in reversed(steps):
        is_already_sure = step.after.first_day in sure_days
        since = guessed.samples[step.split :]
        has_gone_back_far_enough = len(since) >= _MOST_FOLLOWED_BACK and all(sample.is_checked for sample in since)
        if has_gone_back_far_enough and not is_already_sure and not step.before[-1].is_checked:
            continue
        # The two samples beside a change give its date and its scores. More are needed only to make it sure.
        samples = [step.before[-1], step.after[0]]
        if step.is_sure and not is_already_sure:
            samples += [*step.after[1:], *reversed(step.before[-MOST_SAMPLES:-1])]
        for sample in samples:
            if not sample.is_checked:
                yield from _wanted(sample, _size(sample))


def _wanted(sample: DatedSample, pages: int) -> Iterator[Wanted]:
    """Yield the request for `pages` pages of a sample, or nothing if no release has parsed it."""
    if sample.status.sampling and sample.status.version:
        yield Wanted(sample.status.sampling, sample.status.version, pages)


def _size(sample: DatedSample) -> int:
    return sample.status.sampling.tally.pages if sample.status.sampling else 0


def _can_grow(sample: DatedSample) -> bool:
    """Tell whether a sample stopped before its source ran out of pages, and is under the largest size."""
    return bool(sample.status.sampling and sample.status.sampling.cut != Cut.NONE) and _size(sample) < MAX_PAGES


def _would_be_sure(step: Step, more_pages: int) -> bool:
    """Tell whether a step would be sure with `more_pages` more pages before it, if they were like the others."""
    _, before, after, p_value = step.clearest
    pages = before.pages + more_pages
    grown = Share(round(before.fraction * pages), pages, 0)
    # The move's own p-value allows for the number of symptoms that were tested, so it is scaled and not replaced.
    factor = chance_of(grown, after) / chance_of(before, after)
    return p_value * factor < SURE_P_VALUE
