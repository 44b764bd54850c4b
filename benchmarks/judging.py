"""Judging stored parses again, as after an upgrade that changes the rules: on two cores, beside one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import Usage, measure, ratios, show, tardir
from benchmarks.workload import VERSION, Workload, environment_of, real_recipes, repeated
from harness.store.database import FILE_NAME


def run(archive: Path, scratch: Path, pages: int, other_python: Path | None) -> None:
    """`other_python` has another release of tardir installed, which is a second baseline."""
    environment = environment_of(VERSION)
    workload = Workload(scratch / "judging", repeated(list(real_recipes(archive, environment.scrapers)), pages))
    workload.health_check([environment])

    def report(jobs: int, python: Path | None = None) -> Usage:
        shutil.rmtree(data := scratch / "outdated", ignore_errors=True)
        shutil.copytree(workload.folder / "data", data, ignore=shutil.ignore_patterns("*.reading"))
        with closing(sqlite3.connect(data / FILE_NAME)) as store, store:
            store.execute("DELETE FROM scores")
        arguments = "report", "--data-dir", data, "--out", workload.out, f"--jobs={jobs}"
        return measure(python, "-Pm", "harness", *arguments) if python else tardir(*arguments)

    both, one = report(2), report(1)
    show(f"judging {pages:,} pages again, two cores", both)
    show("  on one core", one, f"two cores take {ratios(both, one)}")
    if other_python:
        show("  by the other release", other := report(2, other_python), f"two cores take {ratios(both, other)}")
