"""How near the scrapers of `tardir add` come to upstream's own, for the hosts that it added after 15.4.0.

Run `python -m benchmarks.add_accuracy`. A value is right by the measure of `fix_accuracy`.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.corpus import cases_in, command_line, is_held_out, records_in
from benchmarks.fix_accuracy import is_right
from benchmarks.workload import VERSION, environment_of
from harness.commands import setup
from harness.fix.fixing import patched_copy
from harness.fix.library import LibrarySource
from harness.fix.registry import INDEX, new_entry
from harness.judge.suspects import lines_of
from harness.upstream.cases import parse_as_cases

_OLD = "15.4.0"


def _is_equal(field: str, value: Any, right: Any) -> bool:
    return bool((lines_of(value) if field == "instructions" else value) == right)


def run(archive: Path, folder: Path) -> None:
    """Add the hosts, and parse their pages with empty scrapers, with the safe patches, and with the drafts too."""
    answers = {answer["sha256"]: answer["right"] for answer in records_in(archive / "real/answers.jsonl")}
    old, new = environment_of(_OLD), LibrarySource(environment_of(VERSION))
    lacking = new.files.keys() - old.scrapers.keys()
    cases = list({c.sha256: c for c in cases_in(archive, "real") if c.host in lacking and c.sha256 in answers}.values())
    hosts = sorted({case.host for case in cases})
    (folder / "pages").mkdir(exist_ok=True)
    for n, case in enumerate(cases):
        (folder / "pages" / case.host).mkdir(exist_ok=True)
        (folder / "pages" / case.host / f"{n}.html").write_text(case.html, encoding="utf-8-sig", errors="replace")
    options = [f"--source={folder}/pages", f"--releases={_OLD}", f"--data-dir={folder}/data", f"--out={folder}"]
    with (folder / "add.txt").open("wb") as said:
        subprocess.run([sys.executable, "-m", "harness", "add", *hosts, *options], check=True, stdout=said)
    print((folder / "add.txt").read_text().strip().splitlines()[-1])
    overriding = {host for host in hosts if new.scraper_of(host).methods.keys() & answers[cases[0].sha256].keys()}
    for title, places in (("Empty scrapers", []), ("With drafts", ["fixes", "fixes/drafts"])):
        patches = {path.stem: path for place in places for path in (folder / place).glob("*.patch")}
        with setup.workspace(argparse.Namespace(data_dir=folder / "data")) as work, patched_copy(old) as copy:
            _add_all(LibrarySource(copy.environment), hosts, patches)
            parses = parse_as_cases(work, copy.environment, [(case.host, case.html) for case in cases])
        right, equal, asked = Counter[str](), Counter[str](), Counter[str]()
        for case, parse in zip(cases, parses, strict=True):
            groups = ["all", *["overriding"] * (case.host in overriding), *["held out"] * is_held_out(case.host)]
            for field, expected in answers[case.sha256].items():
                value, has_scraper = parse.values.get(field), not places or case.host in patches
                is_equal = _is_equal(field, value, expected)
                asked.update(groups)
                equal.update(groups * (has_scraper and is_equal))
                right.update(groups * (has_scraper and (is_equal or is_right(field, value, expected))))
        for name, n in asked.items():
            print(f"{title}, {name}: of {n} values, {right[name] / n:.1%} are right and {equal[name] / n:.1%} equal")
    print(f"{len(hosts)} hosts, of which {len(overriding)} have a real scraper that overrides one of those fields")


def _add_all(library: LibrarySource, hosts: list[str], patches: dict[str, Path]) -> None:
    """Apply the patches, and give the other hosts an empty scraper."""
    root, rows = library.environment.library.parent, []
    for host in hosts:
        if host in patches:
            # The patches of neighbours in `__init__.py` conflict, so their lines go to its end.
            subprocess.run(["git", "apply", f"--exclude={INDEX}", patches[host].absolute()], cwd=root, check=False)
            added = re.findall(r"(?m)^\+([ f].*)", patches[host].read_text().split("diff --git")[1])
            rows += [line for line in added if line.startswith("from")]
            rows.append(f"SCRAPERS |= {{{''.join(line for line in added if line.startswith(' '))}}}")
        else:
            entry = new_entry(library, host, "", [row.split()[-1].lower() for row in rows])
            (root / entry.file).write_text(entry.source)
            rows += [f"from .{entry.name.lower()} import {entry.name}", f"SCRAPERS[{host!r}] = {entry.name}"]
    (root / INDEX).write_text("\n".join([library.text_of(INDEX), *rows]))


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this folder, and leave the patches there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(args.archive, args.keep or Path(scratch))
