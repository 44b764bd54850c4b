"""Real pages in the two forms that are compared: a WARC file for tardir, and text files for the bare loop."""

import json
import subprocess
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

from w3lib.encoding import html_to_unicode
from warcio.archiveiterator import ArchiveIterator

from benchmarks.measuring import Usage, measure, tardir
from harness.addresses import host_of
from harness.archive import warc
from harness.page.document import Document
from harness.page.recognition import is_recipe
from harness.records.content import MAX_PAGES, Capture
from harness.records.parsing import Environment
from harness.releases import catalog, environments

VERSION = "15.14.0"
DAY = "2026-12-01"
Page = tuple[str, str]  # its address and its text


def environment_of(version: str) -> Environment:
    """Give a release's environment, which is made on first use."""
    return environments.prepare(next(release for release in catalog.known_releases() if release.version == version))


def real_recipes(archive: Path, hosts: Collection[str]) -> Iterator[Page]:
    """Yield these hosts' recipes from a folder of WARC files, the last file first."""
    for path in sorted(archive.rglob("*.warc.gz"), reverse=True):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                url = record.rec_headers.get_header("WARC-Target-URI") or ""
                if record.rec_type == "response" and host_of(url) in hosts:
                    _, text = html_to_unicode(record.http_headers["Content-Type"], record.content_stream().read())
                    if is_recipe(Document(text)):
                        yield url, text


def repeated(originals: Sequence[Page], wanted: int) -> Iterator[Page]:
    """Yield that many pages, each under an address of its own, and no more of a host than tardir samples."""
    if wanted > MAX_PAGES * len({host_of(url) for url, _ in originals}):
        raise SystemExit(f"the archive has too few hosts with recipes for {wanted} pages")
    of_host: Counter[str] = Counter()
    for number, (url, text) in enumerate(cycle(originals)):
        if of_host.total() == wanted:
            return
        if of_host[host_of(url)] < MAX_PAGES:
            of_host[host_of(url)] += 1
            yield f"{url.partition('#')[0]}{'&' if '?' in url else '?'}copy={number}", text


class Workload:
    """A folder with pages, and with tardir's data and reports on them."""

    def __init__(self, folder: Path, pages: Iterable[Page]) -> None:
        self.folder, self.out = folder, folder / "out"
        self.places = "--data-dir", folder / "data", "--out", self.out, "--jobs", "2"
        self._files: list[tuple[str, str]] = []
        (folder / "warcs").mkdir(parents=True)
        file_of: dict[str, Path] = {}
        with (folder / "warcs/pages.warc.gz").open("wb") as file:
            for url, text in pages:
                if text not in file_of:
                    file_of[text] = folder / f"{len(file_of)}.txt"
                    file_of[text].write_bytes(text.encode())
                self._files.append((url, str(file_of[text])))
                capture = Capture(url, DAY.replace("-", "") + "000000", 200)
                file.write(warc.response_record(capture, [("Content-Type", "text/html; charset=utf-8")], text.encode()))

    def bare_loop(self, environment: Environment, hosts: Collection[str] | None = None) -> Usage:
        """Run the baseline on the pages of these hosts, by default of all that the release supports."""
        return measure(*self._loop(environment, hosts or environment.scrapers, turns=1))

    def warm_loop(self, environment: Environment) -> float:
        """Give the CPU seconds of the baseline's second turn through the pages."""
        return float(subprocess.check_output(self._loop(environment, environment.scrapers, turns=2)).split()[-1])

    def _loop(self, environment: Environment, hosts: Collection[str], turns: int) -> list[str | Path]:
        (listing := self.folder / "list.json").write_text(json.dumps(self._files_of(hosts)))
        script = Path(__file__).with_name("bare_loop.py")
        return [environment.python, "-I", script, listing, str(turns), *environment.fields]

    def health_check(self, releases: Sequence[Environment]) -> Usage:
        """Run `tardir healthcheck`. Exit unless each release has a result for every page of the hosts it supports."""
        source = "--source", self.folder / "warcs", "--content-date", DAY
        usage = tardir("healthcheck", *source, *self.places, *(f"--releases={release.name}" for release in releases))
        with (self.out / "pages.jsonl").open() as lines:
            results = sum(len(json.loads(line)["results"]) for line in lines)
        if results != (wanted := sum(len(self._files_of(release.scrapers)) for release in releases)):
            raise SystemExit(f"tardir has {results} of {wanted} results, so the figures cannot be compared")
        return usage

    def _files_of(self, hosts: Collection[str]) -> list[tuple[str, str]]:
        return [(url, file) for url, file in self._files if host_of(url) in hosts]
