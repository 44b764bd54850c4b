"""Check the made-up year of `../shared/archive/year.py` month by month, and hold what is told against its stories.

Run `python -m benchmarks.year --seed 1`. Other options, such as `--pages 20`, go to the health check.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import parse

from benchmarks.corpus import command_line
from benchmarks.workload import VERSION

_ATOM = "{http://www.w3.org/2005/Atom}"


@dataclass
class Audit:
    """What the reports of a year told, month by month."""

    stories: dict[str, Any]  # by host
    told: defaultdict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))  # kind and date
    untrue: set[str] = field(default_factory=set)  # what the lists and the feed should not have said
    not_sure: int = 0  # listings of hosts that never change
    _ids: set[str] = field(default_factory=set)
    _broken: set[str] = field(default_factory=set)

    def read(self, out: Path, day: str) -> None:
        """Take in the reports of one check."""
        entries = {entry.findtext(f"{_ATOM}id", ""): entry for entry in parse(out / "feed.xml").iter(f"{_ATOM}entry")}
        self.untrue |= {f"an entry is gone on {day}" for _ in self._ids - entries.keys()}
        health = json.loads((out / "health.json").read_text())
        for entry in (entry for name, entry in entries.items() if name not in self._ids):
            host, kind = (
                entry.findtext(f"{_ATOM}title", "").split()[0],
                next(entry.iter(f"{_ATOM}category")).attrib["term"],
            )
            self.told[host].append((kind, day))
            if not any(change["host"] == host and change["new"] and change["sure"] for change in health[kind]):
                self.untrue.add(f"{host} is not listed as newly {kind} on {day}")
        self._ids |= entries.keys()
        for kind in ("broke", "mended", "improved"):
            for change in health[kind]:
                due = [news["kind"] for news in self.stories[change["host"]]["news"] if news["from"] <= day]
                self.not_sure += not due and not change["sure"]
                if change["sure"] and kind not in due:
                    self.untrue.add(f"{change['host']} is listed as surely {kind} on {change['date']}")
        self._broken = {change["host"] for change in health["broke"] if change["sure"]}

    def verdict(self) -> dict[str, list[str]]:
        """List what was false, what was late or never told, and the standing breaks that the last report lacks."""
        found: dict[str, list[str]] = {"false": sorted(self.untrue), "late": [], "unlisted": []}
        for host, story in self.stories.items():
            told, name = list(self.told[host]), f"{host}, which {story['about']}"
            for news in story["news"]:
                if fitting := next(
                    (each for each in told if each[0] == news["kind"] and each[1] >= news["from"]), None
                ):
                    told.remove(fitting)
                if not fitting or fitting[1] > news["by"]:
                    found["late"].append(f"{name}: {fitting or news['kind']}, due by {news['by']}")
            found["false"] += [f"{name}: {each}" for each in told[story["repeats"] :]]
            is_broken = bool(story["news"]) and story["news"][-1]["kind"] == "broke"
            if is_broken != (host in self._broken):
                found["unlisted" if is_broken else "false"].append(f"{name}, at the end")
        return found


@contextmanager
def serving(archive: Path, year: Path) -> Iterator[str]:
    """Play Common Crawl with a year, and give the `--source`."""
    command = [sys.executable, str(archive / "serve.py"), str(year)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f"commoncrawl+{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def main() -> None:
    """Write a year, check each of its months, and print the verdict."""
    parser = command_line(__doc__)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the year and its results")
    args, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        year, data, out = ((args.keep or Path(scratch)) / name for name in ("year", "data", "reports"))
        subprocess.run([sys.executable, args.archive / "year.py", year, "--seed", args.seed], check=True)
        stories = json.loads((year / "stories.json").read_text())
        audit = Audit(stories["hosts"])
        options += [
            f"--data-dir={data}",
            f"--out={out}",
            f"--releases={VERSION}",
            *(f"--host={h}" for h in audit.stories),
        ]
        with serving(args.archive, year) as source:
            for day in stories["dates"]:
                check = [sys.executable, "-m", "harness", "healthcheck", f"--source={source}", f"--content-date={day}"]
                subprocess.run([*check, *options], check=True, capture_output=True)
                audit.read(out, day)
        records = sum(1 for _ in data.glob("pages/*/*.warc.gz")) / (len(audit.stories) * len(stories["dates"]))
    for name, found in audit.verdict().items():
        print(f"{name}: {len(found)}", *found, sep="\n    ")
    print(f"{sum(map(len, audit.told.values()))} entries in the feed")
    print(f"{audit.not_sure} listings of unchanged hosts as not sure, and {records:.1f} records a host and month")


if __name__ == "__main__":
    main()
