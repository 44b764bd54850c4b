"""Measure what one environment takes against another, in turns on the same pages."""

import json
from collections.abc import Sequence

from harness.budget import Budget
from harness.judge.costs import Cost, Measurement, Ratio, sampling_error
from harness.records.parsing import Environment, Limits, PageToParse
from harness.steps.probing import run_job


def compare_costs(
    old: Environment, new: Environment, pages: Sequence[PageToParse], *, limits: Limits, budget: Budget, among: int = 0
) -> Measurement | None:
    """Measure both sides in interleaved rounds, under pytest-benchmark. Give None if no page suits both.

    The pages should be known to keep within the limits. Four of them cost 72 parses, and twenty cost 200.
    If they stand for `among` pages, in whose ranking they lie at even steps, the spread allows for that.
    """
    job = {"pages": pages, "limits": limits, "sides": [(str(side.python), side.checkout) for side in (old, new)]}
    [facts] = map(json.loads, run_job(new, "job.rounds.json", job, 1, budget, ["-p", "harness.probe.rounds"]))
    if facts is None:
        return None
    time, memory = facts["time"], facts["memory"]
    (low, high), error = time["spread"], sampling_error(facts["pages"], among)
    return Measurement(
        None,
        len(facts["pages"]),
        Cost(time["old"], memory["old"]),
        Cost(time["new"], memory["new"]),
        Ratio("time", time["ratio"], (min(low, time["ratio"] - error), max(high, time["ratio"] + error))),
        Ratio("memory", memory["ratio"], tuple(memory["spread"])),
        facts["in_new_fields"],
    )
