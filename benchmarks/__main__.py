"""`nox -s benchmark`: run the chosen cases, each beside its baseline."""

import argparse
import os
import platform
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    audit,
    candidates,
    dashboard,
    full_check,
    judging,
    parsing,
    pull_requests,
    recipe_index,
    releases,
    store,
)

CASES: dict[str, Callable[[argparse.Namespace, Path], None]] = {
    "parsing": lambda args, scratch: parsing.run(args.archive, scratch, args.pages or 1000, args.many_pages),
    "judging": lambda args, scratch: judging.run(args.archive, scratch, args.pages or 3000, args.beside),
    "releases": lambda args, scratch: releases.run_fifteen(args.archive, scratch, args.pages or 100, args.first),
    "ratios": lambda args, scratch: releases.run_ratios(args.archive, scratch, args.pages or 60),
    "pull-request": lambda args, scratch: pull_requests.run_one_scraper(args.archive, scratch),
    "fixes": lambda args, scratch: pull_requests.run_fixes(args.archive.with_name("mended"), scratch),
    "slowdown": lambda args, scratch: pull_requests.run_slowdown(args.archive, scratch),
    "candidates": lambda args, scratch: candidates.run(args.archive.parent / "serve.py", scratch),
    "audit": lambda args, scratch: audit.run(scratch, args.pages or 2000),
    "full-check": lambda args, scratch: full_check.run(args.archive, scratch, args.scale),
    "index": lambda _, scratch: recipe_index.run(scratch),
    "dashboard": lambda _, scratch: dashboard.run(scratch),
    "store": lambda _, scratch: store.run(scratch),
    "all-releases": lambda args, scratch: releases.run_all(args.archive, scratch, args.pages or 50),
}
_SLOW_CASES = ("judging", "audit", "store", "all-releases", "full-check")

parser = argparse.ArgumentParser(prog="nox -s benchmark --")
parser.add_argument("--only", choices=CASES, action="append", help=f"default: all but {', '.join(_SLOW_CASES)}")
parser.add_argument("--archive", type=Path, default=Path("../shared/archive/real"), help="WARC files of real recipes")
parser.add_argument("--pages", type=int, help="default: parsing 1000, judging 3000, releases 100, others less")
parser.add_argument("--many-pages", type=int, default=0, metavar="N", help="also run with this many, such as 10000")
parser.add_argument("--beside", type=Path, metavar="PYTHON", help="judging: also run the tardir that this one has")
parser.add_argument("--first", default=releases.TYPICAL_FIRST, metavar="VERSION", help="of the fifteen releases")
parser.add_argument("--scale", type=float, default=25, help="full-check: check 750 hosts divided by this")

if __name__ == "__main__":
    args = parser.parse_args()
    cases = args.only or [case for case in CASES if case not in _SLOW_CASES]
    if set(cases) - {"audit", "dashboard", "index", "store"} and not args.archive.is_dir():
        parser.error(
            f"{args.archive} is not there; give --archive a folder of WARC files, such as fixtures_cache/pages"
        )
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(prefix="tardir-benchmark-") as scratch:
        for case in dict.fromkeys(cases):
            CASES[case](args, Path(scratch))
