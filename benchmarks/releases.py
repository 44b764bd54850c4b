"""Many releases on the same pages: one run of tardir beside a bare loop for each."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import dropwhile, islice
from pathlib import Path

from benchmarks.measuring import Usage, ratios, show, tardir
from benchmarks.workload import Workload, environment_of, real_recipes, repeated
from harness.records.parsing import Environment, Release
from harness.releases import catalog, choice, environments

# From here, fifteen releases have as much distinct code as the median of all such stretches in 14.x.
TYPICAL_FIRST = "14.1.0"
# Pairs whose shared code differs: in its parser, its plugins, its selectors and its fields.
_PAIRS = (
    ("13.33.0", "14.1.0"),
    ("14.3.1", "14.54.0"),
    ("14.58.0", "15.2.1"),
    ("15.2.1", "15.11.0"),
    ("15.11.0", "15.14.0"),
)


def run_fifteen(archive: Path, scratch: Path, pages: int, first: str) -> None:
    """Measure fifteen consecutive releases that work, from `first` on."""
    onwards = dropwhile(lambda release: release.version != first, _oldest_first())
    if not (releases := list(islice(_working(onwards), 15))):
        raise SystemExit(f"there is no release {first}")
    _run(archive, scratch / "fifteen", pages, releases)


def run_all(archive: Path, scratch: Path, pages: int) -> None:
    """Measure every release that works."""
    _run(archive, scratch / "all", pages, list(_working(_oldest_first())))


def run_ratios(archive: Path, scratch: Path, pages: int) -> None:
    """Hold the ratios that tardir gives for pairs of releases against those of a plain warm loop on the same pages."""
    for names in _PAIRS:
        old, new = sides = list(map(environment_of, names))
        originals = list(islice(real_recipes(archive, old.scrapers.keys() & new.scrapers.keys()), pages))
        workload = Workload(scratch / f"ratios-{new.name}", repeated(originals, len(originals)))
        before = workload.warm_loop(old)
        workload.health_check(sides)
        tardir("diff", *names, *workload.places, statuses=(0, 1))
        plain = workload.warm_loop(new) / before
        found = json.loads((workload.out / "diff.json").read_text())
        [whole], costs = (each for each in found["measured"] if each["host"] is None), found["totals"]["costs"]
        measured, stored = whole["ratio"]["time"], costs["after"]["time"] / costs["before"]["time"]
        low, high = whole["spread"]["time"]
        print(
            f"{old.name} to {new.name}, {len(originals)} pages: warm loop {plain:.2f}, "
            f"diff {measured:.2f} ({low:.2f} to {high:.2f}) or {measured / plain - 1:+.0%}, "
            f"stored durations {stored:.2f} or {stored / plain - 1:+.0%}",
            flush=True,
        )


def _oldest_first() -> list[Release]:
    return choice.choose(catalog.known_releases(), ["all"], date.max)[::-1]


def _working(releases: Iterable[Release]) -> Iterator[Environment]:
    for release in releases:
        with suppress(environments.BrokenReleaseError):
            yield environments.prepare(release)


def _run(archive: Path, folder: Path, pages: int, releases: list[Environment]) -> None:
    hosts = releases[0].scrapers.keys() & releases[-1].scrapers.keys()
    originals = list(islice(real_recipes(archive, hosts), pages))
    # The first pytest in a new environment compiles itself, which is part of making the environment.
    Workload(folder / "first", repeated(originals, 1)).health_check(releases)
    workload = Workload(folder / "measured", repeated(originals, pages))
    loops = [workload.bare_loop(release) for release in releases]
    bare = Usage(sum(loop.cpu for loop in loops), sum(loop.wall for loop in loops), max(loop.memory for loop in loops))
    show(f"{len(releases)} bare loops, {pages:,} pages", bare)
    usage = workload.health_check(releases)
    show(f"tardir, {releases[0].name} to {releases[-1].name}", usage, ratios(usage, bare))
    codes = [(host, release.id_for(host)) for release in releases for host in release.scrapers]
    print(f"  of {len(codes):,} pairs of host and release, {len(set(codes)) / len(codes):.0%} have code of their own")
