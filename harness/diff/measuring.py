"""Measure the time and memory of both sides again, where the stored figures suggest that they differ.

Stored figures are of one parse a page, maybe from another day or machine, so they only choose what to measure.
Measuring runs both sides in turns on a few pages. That is slow, so it is done for only a few hosts.

The two *sides* are the old and the new version of the library, and their *costs* are time and memory. A *suspect* is a
host whose costs may have grown. It is a *false alarm* if measuring does not confirm that.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from harness.budget import Budget, OutOfTimeError
from harness.diff.comparison import HostComparison, Sides
from harness.diff.costs import Measurement, apparent_growth, sampling_error
from harness.records.parsing import Environment, Limits, PageToParse, Parse
from harness.report import terminal
from harness.steps.probing import run_job
from harness.steps.workspace import HostSample, Workspace
from harness.trends.costs import Cost, Ratio

# Stored figures settle a host only if it has this many pages, and they moved by less than this.
_ENOUGH_PAGES = 8
_SUSPECT_RATIO = 1.1
# Hosts are measured, the most suspect first, until this many were false alarms or this many were measured.
_MOST_FALSE_ALARMS = 3
_MOST_MEASURED = 8
_HOSTS_OF_A_WHOLE = 4  # With fewer hosts, the library is not measured as a whole.


class _Allowance(NamedTuple):
    """How much one measurement may take on."""

    pages: int
    seconds: float  # for both sides to parse all of those pages once


_FOR_A_HOST = _Allowance(pages=4, seconds=2.0)
_FOR_THE_WHOLE = _Allowance(pages=20, seconds=8.0)


class Costs(NamedTuple):
    """What measuring again found."""

    hosts: list[HostComparison]  # as they were given, each with its confirmed growth
    measurements: list[Measurement]
    unmeasured: list[str]  # hosts that look costlier in the stored figures, and had no turn
    is_complete: bool  # not if the budget ran out


class _Pair(NamedTuple):
    """Both sides' stored parses of one page."""

    host: str
    old: Parse
    new: Parse


class _StoredCosts(NamedTuple):
    """What the stored parses suggest of one host's costs."""

    host: str
    pairs: list[_Pair]
    growth: float  # the new side's costs as a multiple of the old side's
    shrinkage: float  # the old side's as a multiple of the new side's

    @property
    def is_doubtful(self) -> bool:
        """Whether its stored figures are too few to rely on, or may hold work that a process does once."""
        is_warm = all(pair.old.errors.get("is_warm") and pair.new.errors.get("is_warm") for pair in self.pairs)
        return len(self.pairs) < _ENOUGH_PAGES or not is_warm


def confirm_costs(
    work: Workspace, sides: Sides, hosts: Sequence[HostComparison], samples: Mapping[str, HostSample]
) -> Costs:
    """Measure both sides in turns wherever the stored figures cannot rule out that their costs differ."""
    candidates = sorted(filter(None, map(_stored_costs, hosts)), key=lambda each: -each.growth)
    old, new = sides
    common_hosts = old.scrapers.keys() & new.scrapers
    is_shared_code_changed = all(old.id_for(host) != new.id_for(host) for host in common_hosts)
    cheaper = sorted(
        (each for each in candidates if each.shrinkage >= _SUSPECT_RATIO), key=lambda each: -each.shrinkage
    )
    suspects = [
        each for each in candidates if is_shared_code_changed or each.growth >= _SUSPECT_RATIO or each.is_doubtful
    ]
    every_pair = [pair for each in candidates for pair in each.pairs]
    library_costs = None
    of_hosts: dict[str, Measurement] = {}

    def measure(pairs: Sequence[_Pair], host: str | None) -> Measurement | None:
        """Measure some pages of one host, or of the library as a whole if `host` is None."""
        terminal.note(f"Measuring both sides in turns: {host or 'the library as a whole'}")
        pages = [page for pair in pairs for page in work.pages_to_parse(samples[pair.host], [pair.old.page_id])]
        among = 0 if host else len(every_pair)
        measurement = compare_costs(old, new, pages, limits=work.limits, budget=work.budget, among=among)
        return measurement._replace(host=host) if measurement else None

    def measure_hosts(waiting: list[_StoredCosts], is_confirmed: Callable[[Measurement], bool]) -> None:
        """Measure hosts from the front of `waiting`, and take them off it, until one of the two limits is reached."""
        measured = false_alarms = 0
        while waiting and measured < _MOST_MEASURED and false_alarms < _MOST_FALSE_ALARMS:
            stored = waiting[0]
            measurement = of_hosts.get(stored.host) or measure(_pages_to_measure(stored), stored.host)
            if measurement:
                of_hosts[stored.host] = measurement
                measured += 1
                if not is_confirmed(measurement):
                    false_alarms += 1
            del waiting[0]  # Only now, so that a host whose turn the budget cut short counts as unmeasured.

    is_complete = False
    with suppress(OutOfTimeError):
        if is_shared_code_changed and len(candidates) >= _HOSTS_OF_A_WHOLE:
            library_costs = measure(_typical_pages(every_pair, _FOR_THE_WHOLE), None)
        if not (library_costs and library_costs.growth):  # Where the whole library grew, so did nearly every host.
            measure_hosts(suspects, lambda each: bool(each.growth))
        if not library_costs:
            measure_hosts(cheaper, lambda each: bool(each.savings))
        is_complete = True
    with_growth = [
        replace(host, growth=of_hosts[host.host].growth) if host.host in of_hosts else host for host in hosts
    ]
    measurements = list(of_hosts.values())
    if library_costs:
        measurements.insert(0, library_costs)
    unmeasured = [each.host for each in suspects if each.growth >= _SUSPECT_RATIO and each.host not in of_hosts]
    return Costs(with_growth, measurements, unmeasured, is_complete)


def _stored_costs(host: HostComparison) -> _StoredCosts | None:
    """Estimate a host's change of costs from the pages that both sides could read. Give None if there are none."""
    # A scraper that gives up is cheap, and mending it is no regression.
    working = [(old, new) for old, new in host.pairs if {old.outcome, new.outcome} <= {"success", "partial"}]
    if not working:
        return None
    pairs = [_Pair(host.host, old.parse, new.parse) for old, new in working]
    swapped = [_Pair(name, new, old) for name, old, new in pairs]
    return _StoredCosts(host.host, pairs, growth=_stored_growth(pairs), shrinkage=_stored_growth(swapped))


def _stored_growth(pairs: Sequence[_Pair]) -> float:
    """Estimate how many times the costs grew, without the time of the fields that only the new side has."""
    return apparent_growth(
        [(old, new._replace(duration=new.duration - new.seconds_beyond(old.fields))) for _, old, new in pairs]
    )


def _pages_to_measure(host: _StoredCosts) -> list[_Pair]:
    """Pick the pages that grew most, since a few may hold all of a loss. A gain is claimed only for typical ones."""
    if host.growth < _SUSPECT_RATIO <= host.shrinkage:
        return _typical_pages(host.pairs, _FOR_A_HOST)
    most_grown_first = sorted(host.pairs, key=lambda pair: -_stored_growth([pair]))
    return most_grown_first[: _affordable_pages(host.pairs, _FOR_A_HOST)]


def _typical_pages(pairs: Sequence[_Pair], allowance: _Allowance) -> list[_Pair]:
    """Pick pages at even steps from the one that gained most to the one that lost most, so that they stand for all."""
    ranked = sorted(pairs, key=lambda pair: pair.new.duration - pair.old.duration)
    wanted = _affordable_pages(pairs, allowance)
    return [ranked[int((n + 0.5) * len(ranked) / wanted)] for n in range(wanted)]


def _affordable_pages(pairs: Sequence[_Pair], allowance: _Allowance) -> int:
    """Say how many pages of `pairs` both sides can parse within an allowance."""
    seconds_per_page = sum(old.duration + new.duration for _, old, new in pairs) / len(pairs)
    return min(len(pairs), allowance.pages, ceil(allowance.seconds / (seconds_per_page or 1)))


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
    low, high = time["spread"]
    error = sampling_error(facts["pages"], among)
    return Measurement(
        None,
        len(facts["pages"]),
        Cost(time["old"], memory["old"]),
        Cost(time["new"], memory["new"]),
        Ratio("time", time["ratio"], (min(low, time["ratio"] - error), max(high, time["ratio"] + error))),
        Ratio("memory", memory["ratio"], tuple(memory["spread"])),
        facts["in_new_fields"],
    )
