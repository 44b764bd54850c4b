"""tardir beside the bare library, on real pages."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count, islice
from pathlib import Path

from w3lib.encoding import html_to_unicode
from warcio.archiveiterator import ArchiveIterator

from benchmarks.measuring import Usage, measure, show, tardir
from harness.addresses import host_of
from harness.archive import warc
from harness.page.recognition import recognise
from harness.records.content import MAX_PAGES, Capture
from harness.releases import catalog, environments

VERSION = "15.14.0"
DAY = "2026-12-01"


def _real_recipes(archive: Path, hosts: Collection[str]) -> Iterator[tuple[str, str]]:
    for path in sorted(archive.rglob("*.warc.gz"), reverse=True):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                url = record.rec_headers.get_header("WARC-Target-URI") or ""
                if record.rec_type == "response" and host_of(url) in hosts:
                    _, text = html_to_unicode(record.http_headers["Content-Type"], record.content_stream().read())
                    if recognise(text).is_recipe:
                        yield url, text


def _write_pages(archive: Path, hosts: Collection[str], wanted: int, folder: Path) -> list[tuple[str, str]]:
    """The first thousand recipes, as text files and in a WARC file. For more, they repeat under other addresses."""
    (folder / "warcs").mkdir(parents=True)
    originals = []
    for n, (url, text) in enumerate(islice(_real_recipes(archive, hosts), min(wanted, 1000))):
        (folder / f"{n}.txt").write_bytes(text.encode())
        originals.append((url, folder / f"{n}.txt"))
    pages: list[tuple[str, str]] = []
    a_host: Counter[str] = Counter()
    with (folder / "warcs/pages.warc.gz").open("wb") as file:
        for n in count():
            url, path = originals[n % len(originals)]
            a_host[host_of(url)] += 1
            if a_host[host_of(url)] <= MAX_PAGES:
                url = f"{url.partition('#')[0]}{'&' if '?' in url else '?'}copy={n}"
                capture = Capture(url, DAY.replace("-", "") + "000000", 200)
                file.write(
                    warc.response_record(capture, [("Content-Type", "text/html; charset=utf-8")], path.read_bytes())
                )
                pages.append((url, str(path)))
            if len(pages) == wanted:
                break
    return pages


def _health_check(folder: Path, pages: int) -> Usage:
    places = "--source", folder / "warcs", "--data-dir", folder / "data", "--out", folder / "out"
    usage = tardir("healthcheck", *places, "--releases", VERSION, "--content-date", DAY, "--jobs", "2")
    with (folder / "out/pages.jsonl").open() as lines:
        parsed = sum(bool(json.loads(line)["results"]) for line in lines)
    if parsed != pages:
        raise SystemExit(f"tardir parsed {parsed} of {pages} pages, so the figures cannot be compared")
    return usage


def run(archive: Path, scratch: Path, pages: int, many_pages: int) -> None:
    environment = environments.prepare(next(r for r in catalog.known_releases() if r.version == VERSION))
    few = scratch / "few"
    (few / "list.json").write_text(json.dumps(_write_pages(archive, environment.scrapers, pages, few)))
    bare = measure(
        environment.python, "-I", Path(__file__).with_name("bare_loop.py"), few / "list.json", *environment.fields
    )
    show(f"bare loop, {pages:,} pages", bare)
    first = _health_check(few, pages)
    show(f"tardir, {pages:,} pages", first, f"{first.cpu / bare.cpu:.2f}× CPU, {first.wall / bare.wall:.2f}× wall")
    with (few / "out/metrics.txt").open() as lines:
        reported = (
            sum(float(line.split()[1]) for line in lines if line.startswith("parse.") and ".duration " in line) / 2
        )
    print(f"  of which reported as `duration`: {reported:.1f} s, {reported / bare.cpu:.2f}× the bare loop")
    again = _health_check(few, pages)
    show("the same run again", again, f"{again.cpu / bare.cpu:.1%} of the bare loop's CPU")
    if many_pages:
        _write_pages(archive, environment.scrapers, many_pages, scratch / "many")
        many = _health_check(scratch / "many", many_pages)
        show(
            f"tardir, {many_pages:,} pages", many, f"{many.cpu / many_pages / (first.cpu / pages):.2f}× the CPU a page"
        )
