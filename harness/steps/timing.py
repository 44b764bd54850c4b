"""Find out whether one environment really takes more time or memory than another."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from harness.budget import Budget
from harness.records.parsing import Environment, Limits, PageToParse
from harness.steps.probing import run_job

# What growth takes: the median ratio of the passes, their lower quartile, and the difference between the medians.
LEAST_RATIO, _LEAST_LOW_RATIO = 1.15, 1.05
_LEAST_SECONDS, _LEAST_BYTES = 0.0005, 2 * 2**20


class Change(NamedTuple):
    """One cost on both sides."""

    old: float  # the median, in CPU seconds a page, or in bytes for the page that takes most
    new: float
    ratio: float  # the median of new over old
    grew: bool  # beyond noise


class Timing(NamedTuple):
    """What repeated rounds showed."""

    pages: int
    rounds: int  # parses, of both sides together
    time: Change
    memory: Change


def compare_costs(
    old: Environment, new: Environment, pages: Sequence[PageToParse], *, limits: Limits, budget: Budget
) -> Timing | None:
    """Measure both sides in interleaved rounds, under pytest-benchmark. Give None if no page suits both.

    It takes the first four pages that both sides get through, or fewer if they are slow, so put the most suspect first.
    That costs about 75 parses.
    """
    job = {"pages": pages, "limits": limits, "sides": [(str(side.python), side.checkout) for side in (old, new)]}
    [facts] = map(json.loads, run_job(new, "job.rounds.json", job, 1, budget, ["-p", "harness.probe.rounds"]))
    if facts is None:
        return None
    time, memory = _change(_LEAST_SECONDS, **facts["time"]), _change(_LEAST_BYTES, **facts["memory"])
    return Timing(facts["pages"], facts["rounds"], time, memory)


def _change(least_difference: float, old: float, new: float, ratio: float, low_ratio: float) -> Change:
    grew = ratio >= LEAST_RATIO and low_ratio >= _LEAST_LOW_RATIO and new - old >= least_difference
    return Change(old, new, ratio, grew)
