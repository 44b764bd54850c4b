"""One release: tardir beside the bare library, on real pages."""

from itertools import islice
from pathlib import Path

from benchmarks.measuring import ratios, show
from benchmarks.workload import VERSION, Workload, environment_of, real_recipes, repeated

_MOST_ORIGINALS = 1000


def run(archive: Path, scratch: Path, pages: int, many_pages: int) -> None:
    """Measure a first run, the same run again and, if `many_pages` is given, a larger one."""
    environment = environment_of(VERSION)
    originals = list(islice(real_recipes(archive, environment.scrapers), min(max(pages, many_pages), _MOST_ORIGINALS)))
    few = Workload(scratch / "few", repeated(originals, pages))
    bare = few.bare_loop(environment)
    show(f"bare loop, {pages:,} pages", bare)
    first = few.health_check([environment])
    show(f"tardir, {pages:,} pages", first, ratios(first, bare))
    with (few.out / "metrics.txt").open() as lines:
        # Each duration stands twice: under its release, and as the newest release's.
        reported = (
            sum(float(line.split()[1]) for line in lines if line.startswith("parse.") and ".duration " in line) / 2
        )
    print(f"  of which reported as `duration`: {reported:.1f} s, {reported / bare.cpu:.2f}× the bare loop")
    again = few.health_check([environment])
    show("the same run again", again, f"{again.cpu / bare.cpu:.1%} of the bare loop's CPU")
    if many_pages:
        many = Workload(scratch / "many", repeated(originals, many_pages)).health_check([environment])
        show(
            f"tardir, {many_pages:,} pages", many, f"{many.cpu / many_pages / (first.cpu / pages):.2f}× the CPU a page"
        )
