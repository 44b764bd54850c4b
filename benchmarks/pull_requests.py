"""`tardir diff` on pull requests that change one scraper: how long it takes, and whether it finds a slowdown."""

import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.corpus import records_in
from benchmarks.measuring import Usage, ratios, show, tardir
from benchmarks.workload import VERSION, Page, Workload, environment_of, real_recipes, repeated
from harness.addresses import host_of
from harness.records.content import MAX_PAGES
from harness.records.parsing import LIBRARY, Environment

_PAGES_FOR_COSTS, _COMPARISONS = 8, 20
_RECIPE = {"@context": "https://schema.org", "@type": "Recipe", "name": "Toast", "recipeIngredient": ["bread", "jam"]}
_SMALL_PAGE = f'<script type="application/ld+json">{json.dumps(_RECIPE | {"recipeInstructions": "Toast."})}</script>'
# Once it has been asked for its last field, the scraper spins for 30% of the time that it has taken.
_SLOWDOWN = """
import resource

def _clock():
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])

class {name}({name}):
    def __init__(self, *args, **options):
        self._started = _clock()
        super().__init__(*args, **options)

    def {field}(self):
        try:
            return super().{field}()
        finally:
            end = _clock() + 0.3 * (_clock() - self._started)
            while _clock() < end:
                pass
"""
# The first scraper that a process builds spins for 50 ms.
_FIRST_USE = """
import resource

class {name}({name}):
    def __init__(self, *args, _done=[], **options):
        end = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) + 0.05 * (not _done)
        _done.append(True)
        while sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) < end:
            pass
        super().__init__(*args, **options)
"""


def run_one_scraper(archive: Path, scratch: Path) -> None:
    """Time `diff` on a host's 100 pages, with a health check of every host in the store."""
    release = environment_of(VERSION)
    host, originals = _fullest_host(archive, release)
    others = [(f"https://{other}/recipes/toast", _SMALL_PAGE) for other in release.scrapers if other != host]
    workload = Workload(scratch / "pull-request", [*repeated(originals, MAX_PAGES), *others])
    workload.health_check([release])
    bare = workload.bare_loop(release, [host])
    show(f"bare loop, {MAX_PAGES} pages of one host", bare)
    usage, _ = _diff(workload, release, host, before="\n")
    show(f"diff, with {len(release.scrapers)} hosts stored", usage, ratios(usage, bare))


def run_slowdown(archive: Path, scratch: Path) -> None:
    """Count what `diff` calls costlier: a planted slowdown, a planted first-use cost, and edits that change nothing."""
    release = environment_of(VERSION)
    host, originals = _fullest_host(archive, release)
    workload = Workload(scratch / "slowdown", repeated(originals, _PAGES_FOR_COSTS))
    workload.health_check([release])
    for label, code in (
        ("30% slower", _SLOWDOWN),
        ("50 ms on first use", _FIRST_USE),
        ("both", _FIRST_USE + _SLOWDOWN),
    ):
        planted = code.format(name=release.scrapers[host].partition(":")[2], field=release.fields[-1])
        usage, found = _diff(workload, release, host, after=planted)
        costs, [measured] = found["totals"]["costs"], found["measured"] or [None]
        ratio = f"{measured['ratio']['time']:.2f}" if measured else "not needed"
        stored = costs["after"]["time"] / costs["before"]["time"]
        show(
            f"diff, planted: {label}",
            usage,
            f"regression: {found['regression']}, stored {stored:.2f}, in turns {ratio}",
        )
    # Moving the scraper's lines makes tardir parse anew. A release and its exact copy would share their parses.
    alarms = [_diff(workload, release, host, before="\n" * (n + 1))[1]["regression"] for n in range(_COMPARISONS)]
    print(f"  {_COMPARISONS} comparisons of the same code found {sum(alarms)} slower or larger")


def run_fixes(folder: Path, scratch: Path) -> None:
    """Say what `diff` calls each of upstream's real fixes in a folder, and its reverse."""
    for fix in records_in(folder / "fixes.jsonl"):
        said = []
        places = "--source", folder / fix["source"], "--data-dir", scratch / fix["source"], "--out", scratch
        for sides in ((fix["before"], fix["after"]), (fix["after"], fix["before"])):
            tardir("diff", *sides, "--host", fix["url"], *places, statuses=(0, 1))
            found = json.loads((scratch / "diff.json").read_text())
            ways = [host["fields"].get(fix["field"]) for host in found["hosts"]]
            said.append(f"{next(iter(ways), None)}, {'a' if found['regression'] else 'no'} regression")
        print(f"{host_of(fix['url'])}, {fix['field']}: {said[0]}; the reverse: {said[1]}", flush=True)


def _fullest_host(archive: Path, release: Environment) -> tuple[str, list[Page]]:
    """The host with most recipes, among those whose scraper's file serves no other."""
    hosts_of_file = Counter(place.partition(":")[0] for place in release.scrapers.values())
    alone = {host for host, place in release.scrapers.items() if hosts_of_file[place.partition(":")[0]] == 1}
    [(host, _)] = Counter(host_of(url) for url, _ in real_recipes(archive, alone)).most_common(1)
    return host, list(real_recipes(archive, [host]))


def _diff(workload: Workload, release: Environment, host: str, before: str = "", after: str = "") -> tuple[Usage, Any]:
    """Compare the release with a checkout that has text around the host's scraper. Give `diff.json` too."""
    checkout = workload.folder / "checkout"
    shutil.copytree(release.library, checkout / LIBRARY, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.pyc"))
    file = checkout / (release.scrapers[host].partition(":")[0].replace(".", "/") + ".py")
    file.write_text(before + file.read_text() + after)
    usage = tardir("diff", release.name, checkout, *workload.places, statuses=(0, 1))
    return usage, json.loads((workload.out / "diff.json").read_text())
