"""The steps of `diff`: hold two sides against each other, and measure again what looks dearer or cheaper."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from harness.budget import Budget, OutOfTimeError
from harness.diff.comparison import HostComparison, compare
from harness.judge.costs import Cost, Measurement, Ratio, apparent_growth, sampling_error
from harness.judge.verdicts import Verdict
from harness.records.parsing import Environment, Limits, PageToParse, Parse
from harness.report import terminal
from harness.steps.judging import judge_of, verdicts_of
from harness.steps.probing import run_job
from harness.steps.workspace import HostSample, Workspace

# Stored figures settle a host only if it has this many pages, and they moved by less than this.
_ENOUGH_PAGES, _SUSPECT_RATIO = 8, 1.1
# Hosts are measured, the most suspect first, until this many were false alarms or this many were measured.
_MOST_CLEARED, _MOST_MEASURED = 3, 8
_HOSTS_OF_A_WHOLE = 4
# The most pages that are measured, and the most seconds that one parse of them by both sides may take.
_FOR_A_HOST, _FOR_THE_WHOLE = (4, 2.0), (20, 8.0)
Sides = tuple[Environment, Environment]


class Costs(NamedTuple):
    """What measuring again found."""

    hosts: list[HostComparison]  # as they were given, each with its confirmed growth
    measurements: list[Measurement]
    unmeasured: list[str]  # hosts that look costlier in the stored figures, and had no turn
    is_complete: bool  # not if the budget ran out


class _Pair(NamedTuple):
    host: str
    old: Parse
    new: Parse


class _CostSuspect(NamedTuple):
    host: str
    pairs: list[_Pair]
    growth: float  # by the stored figures
    gain: float  # the same, from the new side to the old one

    @property
    def is_doubtful(self) -> bool:
        """Whether its stored figures are too few to rely on, or may hold work that a process does once."""
        is_warm = all(parse.errors.get("is_warm") for _, *parses in self.pairs for parse in parses)
        return len(self.pairs) < _ENOUGH_PAGES or not is_warm


def compare_host(work: Workspace, sides: Sides, host: str, sample: HostSample | None, *, same: bool) -> HostComparison:
    """Judge both sides' parses of a host's sample, and compare them. With `same`, any change is a regression."""
    if sample is None:
        old, new = (dict[int, Verdict]() if host in side.scrapers else None for side in sides)
        return compare(host, old, new, lambda _: None)
    own = judge_of(work, sample)
    old, new = (verdicts_of(work, side, sample, own) if host in side.scrapers else None for side in sides)
    return compare(host, old, new, own.reading, same=same)


def confirm_costs(
    work: Workspace, sides: Sides, hosts: Sequence[HostComparison], samples: Mapping[str, HostSample]
) -> Costs:
    """Measure both sides in turns wherever the stored figures cannot rule out that their costs differ."""
    candidates = sorted(filter(None, map(_candidate, hosts)), key=lambda found: -found.growth)
    old, new = sides
    is_shared = not any(old.id_for(host) == new.id_for(host) for host in old.scrapers.keys() & new.scrapers)
    cheaper = sorted((found for found in candidates if found.gain >= _SUSPECT_RATIO), key=lambda found: -found.gain)
    suspects = [found for found in candidates if is_shared or found.growth >= _SUSPECT_RATIO or found.is_doubtful]
    every_pair = [pair for found in candidates for pair in found.pairs]
    whole, of_hosts = None, dict[str, Measurement]()

    def measure(pairs: Sequence[_Pair], host: str | None) -> Measurement | None:
        terminal.note(f"Measuring both sides in turns: {host or 'the library as a whole'}")
        pages = [page for pair in pairs for page in work.pages_to_parse(samples[pair.host], [pair.old.page_id])]
        found = compare_costs(
            old, new, pages, limits=work.limits, budget=work.budget, among=0 if host else len(every_pair)
        )
        return found and found._replace(host=host)

    def measure_hosts(waiting: list[_CostSuspect], confirmed: Callable[[Measurement], object]) -> None:
        measured: list[Measurement] = []
        while waiting and len(measured) < _MOST_MEASURED and sum(not confirmed(m) for m in measured) < _MOST_CLEARED:
            host = waiting[0].host
            if found := of_hosts.get(host) or measure(_telling(waiting[0]), host):
                measured.append(of_hosts.setdefault(host, found))
            del waiting[0]

    is_complete = False
    with suppress(OutOfTimeError):
        if is_shared and len(candidates) >= _HOSTS_OF_A_WHOLE:
            whole = measure(_typical(every_pair, *_FOR_THE_WHOLE), None)
        if not (whole and whole.growth):  # Where the whole library grew, so did nearly every host.
            measure_hosts(suspects, lambda found: found.growth)
        if not whole:
            measure_hosts(cheaper, lambda found: found.gains)
        is_complete = True
    return Costs(
        [replace(host, growth=of_hosts[host.host].growth) if host.host in of_hosts else host for host in hosts],
        [*filter(None, [whole]), *of_hosts.values()],
        [found.host for found in suspects if found.growth >= _SUSPECT_RATIO and found.host not in of_hosts],
        is_complete,
    )


def _candidate(host: HostComparison) -> _CostSuspect | None:
    # A scraper that gives up is cheap, and mending it is no regression.
    working = [(old, new) for old, new in host.pairs if {old.outcome, new.outcome} <= {"success", "partial"}]
    if not (pairs := [_Pair(host.host, old.parse, new.parse) for old, new in working]):
        return None
    return _CostSuspect(host.host, pairs, _growth(pairs), _growth([_Pair(name, new, old) for name, old, new in pairs]))


def _growth(pairs: Sequence[_Pair]) -> float:
    return apparent_growth(
        [(old, new._replace(duration=new.duration - new.seconds_beyond(old.fields))) for _, old, new in pairs]
    )


def _telling(host: _CostSuspect) -> list[_Pair]:
    """Pick the pages that grew most, since a few may hold all of a loss. A gain is claimed only for typical ones."""
    if host.growth < _SUSPECT_RATIO <= host.gain:
        return _typical(host.pairs, *_FOR_A_HOST)
    return sorted(host.pairs, key=lambda pair: -_growth([pair]))[: _affordable(host.pairs, *_FOR_A_HOST)]


def _typical(pairs: Sequence[_Pair], most: int, seconds: float) -> list[_Pair]:
    """Pick pages at even steps from the one that gained most to the one that lost most, so that they stand for all."""
    ranked = sorted(pairs, key=lambda pair: pair.new.duration - pair.old.duration)
    wanted = _affordable(pairs, most, seconds)
    return [ranked[int((n + 0.5) * len(ranked) / wanted)] for n in range(wanted)]


def _affordable(pairs: Sequence[_Pair], most: int, seconds: float) -> int:
    a_pair = sum(old.duration + new.duration for _, old, new in pairs) / len(pairs)
    return min(len(pairs), most, ceil(seconds / (a_pair or 1)))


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
