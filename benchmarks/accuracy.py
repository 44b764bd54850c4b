"""How well the checks of ingredients and instructions do on real pages with known answers.

Run `python -m benchmarks.accuracy`. No release is needed: the files of answers hold what the scrapers gave.
"""

import argparse
import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode
from warcio.archiveiterator import ArchiveIterator

from benchmarks.planting import PLANTS
from harness.judge.checks import check_fields
from harness.judge.lists.words import share_in, words_in
from harness.judge.suspects import lines_of
from harness.judge.template import Template
from harness.page.reading import read_page
from harness.records.checks import FieldCheck
from harness.records.stated import PageReading

FIELDS = ("ingredients", "instructions")


class Tally:
    """Shares of cases that went right, by what was asked."""

    def __init__(self) -> None:
        self._right: Counter[str] = Counter()
        self._all: Counter[str] = Counter()

    def add(self, question: str, is_so: bool) -> None:
        """Count one case."""
        self._right[question] += is_so
        self._all[question] += 1

    def show(self) -> None:
        """Print each share."""
        for question, cases in self._all.items():
            print(f"{question}: {self._right[question]} of {cases} ({self._right[question] / cases:.1%})")


def pages_in(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each page's address, the SHA-256 of its body, and its text."""
    for path in sorted(folder.rglob("*.warc.gz")):
        with path.open("rb") as stream:
            for record in ArchiveIterator(stream):
                if record.rec_type == "response" and record.http_headers.get_statuscode() == "200":
                    body = record.content_stream().read()
                    _, text = html_to_unicode(record.http_headers.get("Content-Type"), body)
                    yield record.rec_headers["WARC-Target-URI"], hashlib.sha256(body).hexdigest(), text


def records_in(path: Path) -> list[Any]:
    """Read a file with one JSON value a line."""
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _check(reading: PageReading, lines: dict[str, list[str]]) -> dict[str, FieldCheck]:
    given = {field: found if field == "ingredients" else "\n".join(found) for field, found in lines.items() if found}
    return check_fields(reading, FIELDS, given, Template())


def _holds(check: FieldCheck, right: list[str]) -> bool:
    """Whether the evidence has 80% of the right words, and 70% of its own are right."""
    stated, wanted = (set(words_in(" ".join(lines))) for lines in (lines_of(check.stated), right))
    return share_in(wanted, stated) >= 0.8 and share_in(stated, wanted) >= 0.7


def _measure_plants(reading: PageReading, right: dict[str, list[str]], field: str, tally: Tally) -> None:
    for fault, plant in PLANTS[field].items():
        if (lines := plant(right[field])) != right[field]:
            tally.add(f"{field}: differs when {fault}", _check(reading, right | {field: lines})[field].is_fault)


def _measure_answers(folder: Path, tally: Tally) -> None:
    answers = {answer["sha256"]: answer["right"] for answer in records_in(folder / "answers.jsonl")}
    seconds = []
    for url, sha256, html in pages_in(folder):
        if (answer := answers.pop(sha256, None)) is None:
            continue
        right = {field: lines_of(answer.get(field)) for field in FIELDS}
        started = time.process_time()
        checks = _check(reading := read_page(html, url), right)
        seconds.append(time.process_time() - started)
        tally.add("both lists are checked", all(check.check != "unchecked" for check in checks.values()))
        tally.add("a list differs", any(check.check == "differs" for check in checks.values()))
        for field, check in checks.items():
            if check.check == "differs":
                print(f"{url} {field}: {check.kind}: {(*check.lacking, *check.extra, check.suspect)[0][:60]}")
            if len(lines := right[field]) > 1:
                tally.add(f"{field}: found with no value to go by", _holds(_check(reading, {})[field], lines))
            if len(lines) > 2 and check.check == "agrees":
                _measure_plants(reading, right, field, tally)
    print(f"CPU to read a page and check its lists: {1000 * sum(seconds) / len(seconds):.1f} ms")


def _measure_faults(folder: Path, tally: Tally) -> None:
    faults = [fault for fault in records_in(folder / "faults.jsonl") if fault["field"] in FIELDS]
    for release in sorted({fault["release"] for fault in faults}):
        pages = {url: html for url, _, html in pages_in(folder / release)}
        for fault in (fault for fault in faults if fault["release"] == release):
            field, is_silent = fault["field"], fault["kind"] == "silent"
            reading = read_page(pages[fault["url"]], fault["url"])
            check = _check(reading, {field: lines_of(fault["got"]) if is_silent else []})[field]
            is_caught = check.check == "differs" if is_silent else _holds(check, lines_of(fault["right"]))
            tally.add("silent faults differ" if is_silent else "loud faults have the right evidence", is_caught)
            if not is_caught:
                print(f"{fault['url']} {field}: a {fault['kind']} fault is not caught")


def archive_of_command(description: str) -> Path:
    """Read the folder of the test archives from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--archive", type=Path, default=Path("../shared/archive"), help="has real/ and faults/")
    archive: Path = parser.parse_args().archive
    if not (archive / "real").is_dir():
        parser.error(f"{archive} has no folder real/")
    return archive


if __name__ == "__main__":
    archive, figures = archive_of_command(__doc__), Tally()
    _measure_answers(archive / "real", figures)
    _measure_faults(archive / "faults", figures)
    figures.show()
