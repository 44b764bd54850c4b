"""The pages of the test archives, each with what a real release gives for it and tardir's verdict on that."""

import argparse
import gzip
import hashlib
import json
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from w3lib.encoding import html_to_unicode
from warcio.archiveiterator import ArchiveIterator

from benchmarks.workload import VERSION, environment_of
from harness.addresses import host_of
from harness.files import environments_dir, write_atomically
from harness.judge.checks import check_fields, lists_in, stated_fields
from harness.judge.verdicts import Policy, Verdict, given_values, judge
from harness.page.document import Document
from harness.page.reading import reading_of
from harness.page.recognition import is_recipe
from harness.page.stating import state
from harness.probe.reader import PageParser
from harness.records import page_file
from harness.records.content import SampledPage
from harness.records.observations import PageChecks, StoredParse
from harness.records.outcomes import CORE, EXPECTED
from harness.records.parsing import Limits, PageToParse, Parse, no_errors
from harness.records.stated import PageReading
from harness.releases.launching import probe_variables

ARCHIVES = ("faults", "labelled", "not-recipes", "real", "small", "wild")


def is_held_out(host: str) -> bool:
    """Tell whether a host is among the third that no rule or repair is tuned on."""
    return zlib.crc32(host.encode()) % 3 == 0


class Case(NamedTuple):
    """One page of a test archive."""

    archive: str
    source: str  # the file or folder that holds it, which stands for a crawl
    url: str
    sha256: str  # of its body
    html: str
    release: str

    @property
    def host(self) -> str:
        """The page's host."""
        return host_of(self.url)

    @property
    def is_held_out(self) -> bool:
        """Whether it is a real page of a held-out host."""
        return self.archive in ("labelled", "real", "wild") and is_held_out(self.host)


class Judged(NamedTuple):
    """A case and what tardir makes of it. Only a recipe has a reading, and a verdict only if its host is supported."""

    case: Case
    reading: PageReading | None = None
    verdict: Verdict | None = None


def records_in(path: Path) -> list[Any]:
    """Read a file with one JSON value a line."""
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def cases_in(root: Path, archive: str) -> Iterator[Case]:
    """Yield the pages of one archive."""
    for path in sorted(path for pattern in ("*.warc.gz", "*.html") for path in (root / archive).rglob(pattern)):
        release = path.relative_to(root).parts[1] if archive in ("faults", "small") else VERSION
        for url, content_type, body in _pages_in(path):
            _, html = html_to_unicode(content_type, body)
            yield Case(archive, str(path.relative_to(root)), url, hashlib.sha256(body).hexdigest(), html, release)


def _pages_in(path: Path) -> Iterator[tuple[str, str, bytes]]:
    if path.suffix == ".html":
        yield f"https://{path.parent.name}/{path.stem}", "text/html", path.read_bytes()
        return
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type == "response" and record.http_headers.get_statuscode() == "200":
                url = record.rec_headers["WARC-Target-URI"]
                yield url, record.http_headers.get("Content-Type"), record.content_stream().read()


def parses_of(root: Path, cases: Sequence[Case]) -> dict[Case, Parse]:
    """Give what each case's release makes of it. For faults/, whose answers hold that, no release is installed."""
    parses = {}
    for (archive, release), group in groupby(cases, lambda case: (case.archive, case.release)):
        if archive == "faults":
            faults = [fault for fault in records_in(root / "faults/faults.jsonl") if fault["release"] == release]
            for case in group:
                values = {fault["field"]: fault["got"] for fault in faults if fault["url"] == case.url}
                parses[case] = Parse("", tuple(values), values, no_errors(), 0, 0)
        elif archive != "not-recipes":
            parses |= _parsed(release, list(group))
    return parses


def _parsed(release: str, cases: Sequence[Case]) -> dict[Case, Parse]:
    """Parse the pages of supported hosts. Each parse is kept beside the environments, and made only once."""
    environment = environment_of(release)
    folder = environments_dir() / "parses" / environment.id
    paths = {case: folder / f"{case.host}-{case.sha256[:16]}" for case in cases if case.host in environment.scrapers}
    if waiting := {case: path for case, path in paths.items() if not path.exists()}:
        reader = PageParser(str(environment.python), Limits(), None, probe_variables())
        with closing(reader), tempfile.NamedTemporaryFile() as page:
            for case, path in waiting.items():
                utf8 = case.html.encode(errors="replace")
                Path(page.name).write_bytes(gzip.compress(utf8 + b"\r\n\r\n", 0))
                parse = reader.read(PageToParse(case.host, case.url, page_file.page_id("", len(utf8)), page.name))
                write_atomically(path, json.dumps(parse))
    return {case: Parse(*json.loads(path.read_bytes())) for case, path in paths.items()}


def verdict_on(reading: PageReading, parse: Parse) -> Verdict:
    """Judge one parse, as a health check does."""
    given = given_values(parse)
    page = state(reading, lists_in(given))
    checks = PageChecks("", 1, check_fields(page, parse.fields, given), sorted(stated_fields(page)))
    return judge(SampledPage(reading.url, "", "retrieved", 200), StoredParse(parse, ""), checks, Policy())


def parse_giving(values: dict[str, Any]) -> Parse:
    """Make the parse of a scraper that gives these values, and nothing for the other core and expected fields."""
    fields = (*CORE, *EXPECTED)
    return Parse("", fields, {field: values.get(field) for field in fields}, no_errors(), 0, 0)


def right_answers(root: Path) -> dict[str, Parse]:
    """Give upstream's expected values for pages of real/, as parses, by the SHA-256 of the page."""
    answers = {answer["sha256"]: answer["right"] for answer in records_in(root / "real/answers.jsonl")}
    return {
        sha256: parse_giving(right | {"instructions": "\n".join(right.get("instructions") or ())})
        for sha256, right in answers.items()
    }


def recipes_among(cases: Sequence[Case]) -> dict[Case, PageReading]:
    """Read the cases that are recipes."""
    pages = ((case, Document(case.html)) for case in cases)
    return {case: reading_of(page, case.url) for case, page in pages if is_recipe(page)}


def judged_cases(root: Path, cases: Sequence[Case], answers: Mapping[str, Parse] = {}) -> Iterator[Judged]:
    """Recognise, read and judge some cases. One of `answers` takes the place of what the release gives."""
    recipes = recipes_among(cases)
    answered = {case: answers[case.sha256] for case in recipes if case.archive == "real" and case.sha256 in answers}
    parses = parses_of(root, [case for case in recipes if case not in answered]) | answered
    for case in cases:
        if case not in recipes:
            yield Judged(case)
        else:
            reading, parse = recipes[case], parses.get(case)
            yield Judged(case, reading, parse and verdict_on(reading, parse))


def command_line(description: str) -> argparse.ArgumentParser:
    """Make a parser for a benchmark that reads the test archives."""

    def folder(text: str) -> Path:
        if not Path(text, "real").is_dir():
            raise argparse.ArgumentTypeError(f"{text} has no folder real/")
        return Path(text)

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--archive", type=folder, default="../shared/archive", help="has real/, faults/ and the rest")
    return parser
