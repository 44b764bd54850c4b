"""How many of upstream's past faults `tardir fix` mends to the right value.

Run `python -m benchmarks.fix_accuracy`. It installs each release from 14.36.1 on that has known faults.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from packaging.version import Version

from benchmarks.corpus import cases_in, command_line, is_held_out, records_in
from harness.addresses import host_of
from harness.commands import setup
from harness.fix.examples import likeness
from harness.fix.fixing import patched_copy
from harness.judge.suspects import lines_of
from harness.judge.verdicts import given_values
from harness.upstream.cases import parse_as_cases

_OLDEST = Version("14.36.1")


class Result(NamedTuple):
    """What the patched scraper gives for one known fault."""

    host: str
    release: str
    field: str
    has_drafts: bool
    is_changed: bool
    is_right: bool


def is_right(field: str, value: Any, right: Any) -> bool:
    """Whether a value has the right minutes, the right number, or nine tenths of the right words."""
    if field == "total_time":
        return bool(value == right)
    if field == "yields":
        return re.findall(r"\d+", str(value))[:1] == re.findall(r"\d+", str(right))[:1]
    texts = (" ".join(re.findall(r"[^\W\d]+|\d+", " ".join(lines_of(each)))) for each in (value, right))
    is_one_lump = len(lines_of(value)) == 1 < len(lines_of(right))
    return likeness(*texts) >= 0.9 and not is_one_lump


def results_of(source: Path, faults: list[Any], folder: Path) -> Iterator[Result]:
    """Run `fix` on one release's pages, apply its patches with git, and parse the faulty pages again."""
    release, hosts = source.name, sorted({host_of(fault["url"]) for fault in faults})
    options = ["--source", str(source), "--releases", release, "--data-dir", str(folder / "data"), "--out", str(folder)]
    done = subprocess.run([sys.executable, "-m", "harness", "fix", *hosts, *options], check=True, capture_output=True)
    (folder / "fix.txt").write_bytes(done.stdout)
    args = argparse.Namespace(data_dir=folder / "data", releases=[release], checkout=None)
    texts = {case.url: case.html for case in cases_in(source.parent, source.name)}
    pages = [(host_of(url), text) for url, text in texts.items()]
    values = []
    with setup.workspace(args) as work:
        old = setup.one_environment(args, work)
        for places in ([], ["fixes"], ["fixes", "fixes/drafts"]):  # A draft takes the place of a safe patch.
            patches = {old.file_of(path.stem): path for place in places for path in (folder / place).glob("*.patch")}
            with patched_copy(old) as copy:
                for patch in patches.values():
                    subprocess.run(["git", "apply", patch.absolute()], cwd=copy.environment.library.parent, check=True)
                parses = parse_as_cases(work, copy.environment, pages)
            values.append(dict(zip(texts, map(given_values, parses), strict=True)))
    for fault in faults:
        field, was, *patched = fault["field"], *(side[fault["url"]].get(fault["field"]) for side in values)
        for has_drafts, now in zip((False, True), patched, strict=True):
            is_mended = now != was and is_right(field, now, fault["right"])
            yield Result(host_of(fault["url"]), release, field, has_drafts, now != was, is_mended)


def show(title: str, results: list[Result]) -> None:
    """Print the mean share of a host's faults that is mended, and how many of the changed values are wrong."""
    by_host = defaultdict(list)
    for result in results:
        by_host[result.release, result.host].append(result.is_right)
    changed = [result for result in results if result.is_changed]
    print(
        f"{title}: {fmean(map(fmean, by_host.values())):.0%} of a host's faults mended, over {len(by_host)} hosts and "
        f"releases; {sum(not result.is_right for result in changed)} of {len(changed)} changed values are wrong"
    )


if __name__ == "__main__":
    archive, found = command_line(__doc__).parse_args().archive / "faults", list[Result]()
    known = [fault for fault in records_in(archive / "faults.jsonl") if Version(fault["release"]) >= _OLDEST]
    for version in sorted({fault["release"] for fault in known}, key=Version):
        with tempfile.TemporaryDirectory() as scratch:
            found += results_of(archive / version, [f for f in known if f["release"] == version], Path(scratch))
    for each in found:
        if each.is_changed and not each.is_right:
            print(f"Wrong{' with drafts' * each.has_drafts}: {each.field} of {each.host}, {each.release}")
    show("Safe patches", [each for each in found if not each.has_drafts])
    show("With drafts", [each for each in found if each.has_drafts])
    show("With drafts, held out", [each for each in found if each.has_drafts and is_held_out(each.host)])
