"""The steps of `diff`: hold two sides against each other, and measure again what looks slower or larger."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from harness.budget import OutOfTimeError
from harness.judge.comparison import HostComparison, compare
from harness.judge.costs import Cost, Growth, Measurement, apparent_growth
from harness.judge.verdicts import Verdict
from harness.records.parsing import Environment, Parse
from harness.report import terminal
from harness.steps.judging import judge_of, verdicts_of
from harness.steps.timing import LEAST_RATIO, compare_costs
from harness.steps.workspace import HostSample, Workspace

# Stored figures clear a host only if it has this many pages, and they grew by less than this.
_ENOUGH_PAGES, _SUSPECT_GROWTH = 8, 1.1
# Hosts are measured, the most suspect first, until this many were found innocent or this many were measured.
_MOST_CLEARED, _MOST_MEASURED = 3, 8
_PAGES_MEASURED = 4
_Sides = tuple[Environment, Environment]


class Costs(NamedTuple):
    """What measuring again found."""

    hosts: list[HostComparison]  # as they were given, each with its confirmed growth
    measurements: list[Measurement]
    unmeasured: list[str]  # hosts that look costlier in the stored figures, and had no turn


class _Candidate(NamedTuple):
    growth: float
    host: str
    pairs: list[tuple[Parse, Parse]]  # without the time of new fields; the page that grew most comes first


def compare_host(work: Workspace, sides: _Sides, host: str, sample: HostSample | None) -> HostComparison:
    """Judge both sides' parses of a host's sample, and compare them."""
    if sample is None:
        old, new = (dict[int, Verdict]() if host in side.scrapers else None for side in sides)
        return compare(host, old, new, lambda _: None)
    own = judge_of(work, sample)
    old, new = (verdicts_of(work, side, sample, own) if host in side.scrapers else None for side in sides)
    return compare(host, old, new, own.reading)


def confirm_costs(
    work: Workspace, sides: _Sides, hosts: Sequence[HostComparison], samples: Mapping[str, HostSample]
) -> Costs:
    """Measure both sides in turns wherever the stored figures cannot rule out that the new one costs more."""
    candidates = sorted(filter(None, map(_candidate, hosts)), key=lambda found: -found.growth)
    old, new = sides
    changes_shared_code = not any(old.id_for(host) == new.id_for(host) for host in old.scrapers.keys() & new.scrapers)
    waiting = [
        found
        for found in candidates
        if changes_shared_code or found.growth >= _SUSPECT_GROWTH or len(found.pairs) < _ENOUGH_PAGES
    ]

    whole, of_hosts = None, list[Measurement]()
    with suppress(OutOfTimeError):
        if changes_shared_code and len(candidates) >= _PAGES_MEASURED:
            whole = _measure(work, sides, _typical(candidates), samples)
        # Where the whole library grew, so did nearly every host.
        while waiting and not (whole and whole.growth) and not _is_enough(of_hosts):
            of_hosts += filter(None, [_measure(work, sides, waiting[:1], samples)])
            del waiting[0]
    grown = {found.host: found.growth for found in of_hosts}
    return Costs(
        [replace(host, growth=grown.get(host.host, ())) for host in hosts],
        [whole, *of_hosts] if whole else of_hosts,
        [found.host for found in waiting if found.growth >= _SUSPECT_GROWTH],
    )


def _candidate(host: HostComparison) -> _Candidate | None:
    # A scraper that gives up is cheap, and mending it is no regression.
    working = [
        (old.parse, new.parse) for old, new in host.pairs if {old.outcome, new.outcome} <= {"success", "partial"}
    ]
    pairs = [(old, new._replace(duration=new.duration - _seconds_in_new_fields(old, new))) for old, new in working]
    if not pairs:
        return None
    return _Candidate(apparent_growth(pairs), host.host, sorted(pairs, key=lambda pair: -apparent_growth([pair])))


def _seconds_in_new_fields(old: Parse, new: Parse) -> float:
    """Only a caller who asks for a new field pays for it, so its time is no regression."""
    return sum(new.steps.get(field, 0) for field in new.fields if field not in old.fields)


def _typical(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """Pick a page each of a few hosts, whose time changed as the total did. Hosts can go both ways, by far."""

    def ratio(pairs: Sequence[tuple[Parse, Parse]]) -> float:
        return sum(new.duration for _, new in pairs) / (sum(old.duration for old, _ in pairs) or 1)

    def distance(pair: tuple[Parse, Parse]) -> float:
        return abs(ratio([pair]) - total)

    total = ratio([pair for found in candidates for pair in found.pairs])
    narrowed = (found._replace(pairs=[min(found.pairs, key=distance)]) for found in candidates)
    return sorted(narrowed, key=lambda found: distance(found.pairs[0]))[:_PAGES_MEASURED]


def _is_enough(measured: Sequence[Measurement]) -> bool:
    return len(measured) >= _MOST_MEASURED or sum(not found.growth for found in measured) >= _MOST_CLEARED


def _measure(
    work: Workspace, sides: _Sides, chosen: Sequence[_Candidate], samples: Mapping[str, HostSample]
) -> Measurement | None:
    """Measure one host, or several for the library as a whole."""
    host = chosen[0].host if len(chosen) == 1 else None
    terminal.note(f"Measuring both sides in turns: {host or 'the library as a whole'}")
    pairs = [(found.host, *pair) for found in chosen for pair in found.pairs[:_PAGES_MEASURED]]
    pages = [page for name, old, _ in pairs for page in work.pages_to_parse(samples[name], [old.page_id])]
    if not (timing := compare_costs(*sides, pages, limits=work.limits, budget=work.budget)):
        return None
    time, memory = timing.time, timing.memory
    seconds = sum(new.duration for *_, new in pairs)
    added = sum(_seconds_in_new_fields(old, new) for _, old, new in pairs)
    ratio = time.ratio * seconds / (seconds + added) if added else time.ratio
    growth = [Growth("time", ratio)] * (time.grew and ratio >= LEAST_RATIO) + [
        Growth("memory", memory.ratio)
    ] * memory.grew
    return Measurement(host, timing.pages, Cost(time.old, memory.old), Cost(time.new, memory.new), growth)
