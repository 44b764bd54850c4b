"""The pytest plugin. It turns each page in a `*.pages.json` job into a test, and each test into a line of facts.

pytest -p harness.probe.plugin --tardir-facts facts.jsonl job.pages.json

A page's test passes on `success`, fails on `partial` and `error`, and is skipped if the page cannot be judged.
Its *facts* are one line of JSON, which `steps/probing.py` reads:

    [position, parse]       the page at that position in the job was parsed
    [position, null]        its cached file cannot be read
    [position, "message"]   the machine's limits ended the parse
    "message"               the test itself broke
"""

import gc
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from harness.probe.reader import MachineLimitError, PageParser, UnreadablePageError
from harness.records.outcomes import DECIDING, outcome_of, states_of
from harness.records.parsing import Limits, PageToParse, Parse

_FACTS = "tardir-facts"


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add `--tardir-facts`."""
    parser.addoption("--tardir-facts", metavar="FILE", help="write what each page gave, as JSON Lines")


def pytest_configure(config: pytest.Config) -> None:
    """Write the facts from the controlling process, to which xdist's workers send them."""
    if (path := config.getoption("tardir_facts")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_FactsWriter(Path(path)))


def pytest_collection_finish() -> None:
    """Keep the garbage collector from walking through all the tests again and again."""
    gc.freeze()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect `*.pages.json` files."""
    return PagesFile.from_parent(parent, path=file_path) if file_path.name.endswith(".pages.json") else None


class PageTest(pytest.Function):
    """The test of one page."""

    page: PageToParse
    position: int

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        """Give just the message of a sick page. pytest's own report of it would cost more than many a parse."""
        return str(excinfo.value) if excinfo.errisinstance(pytest.fail.Exception) else super().repr_failure(excinfo)


class Pages(pytest.File):
    """A file whose tests are pages, all parsed by one `PageParser`."""

    reader: PageParser

    def tests_for(self, pages: Iterable[PageToParse], test: Callable[..., None]) -> Iterator[pytest.Item]:
        """Make a test of `test` for each page, named by its address."""
        for position, page in enumerate(pages):
            name = f"test_page[{page.url.partition('://')[2]}]".encode("ascii", "backslashreplace").decode()
            item = PageTest.from_parent(self, name=name, callobj=test)
            item.page = page
            item.position = position
            item.extra_keyword_matches.add(f"www.{page.host}")
            yield item

    def start(self, reader: PageParser) -> None:
        """Parse with this reader, and time by its clock, until the last test is done."""
        self.reader = reader
        self.addfinalizer(reader.close)
        self.add_marker(pytest.mark.benchmark(timer=reader.library_clock))


class PagesFile(Pages):
    """A JSON file with `pages`, `limits` and `checkout`."""

    @cached_property
    def _job(self) -> Any:
        return json.loads(self.path.read_bytes())

    def collect(self) -> Iterable[pytest.Item]:
        """Make a test for each page."""
        return self.tests_for((PageToParse(*page) for page in self._job["pages"]), _test_page)

    def setup(self) -> None:
        """Start a reader with this environment's interpreter."""
        self.start(PageParser(sys.executable, Limits(*self._job["limits"]), self._job["checkout"]))


def measure(request: pytest.FixtureRequest, benchmark: Any) -> tuple[PageToParse, Parse]:
    """Parse the test's page under pytest-benchmark. Skip the test if the page cannot be read."""
    page = request.node.page
    # pytest-benchmark turns itself off under xdist, for fear of noise. CPU time has little of that.
    benchmark.disabled = False
    try:
        parse: Parse = benchmark.pedantic(request.node.parent.reader.read, (page,), rounds=1, iterations=1)
    except UnreadablePageError as error:
        pytest.skip(str(error))
    return page, parse._replace(duration=round(benchmark.stats.stats.total, 6))


def record_facts(request: pytest.FixtureRequest, facts: object) -> None:
    """Make `facts` the test's line in the file of facts."""
    request.node.user_properties.append((_FACTS, json.dumps(facts)))
    request.addfinalizer(request.node.user_properties.clear)  # Or they would travel again with the teardown report.


def _test_page(request: pytest.FixtureRequest, benchmark: Any) -> None:
    """Parse the page and record its facts. Fail unless the outcome is `success`."""
    try:
        _, parse = measure(request, benchmark)
    except pytest.skip.Exception as skip:
        is_limit = isinstance(skip.__context__, MachineLimitError)
        record_facts(request, [request.node.position, skip.msg if is_limit else None])
        raise
    record_facts(request, [request.node.position, parse])
    states = states_of(parse)
    outcome = outcome_of(parse, states)
    if outcome == "needs-network":
        pytest.skip("the scraper needs the network")
    if outcome != "success":
        deciding = {name: state for name, state in states.items() if name in DECIDING}
        sick = (f"{name} {state}" for name, state in deciding.items() if state not in ("value", "n/a"))
        stop = parse.errors["stop"]
        pytest.fail(f"{outcome}: {stop['detail'] if stop else ', '.join(sick)}", pytrace=False)


class _FactsWriter:
    """Writes each test's facts as soon as it ends, so that tardir can store them while the rest run."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        lines = [facts for name, facts in report.user_properties if name == _FACTS]
        if report.failed and not lines:
            crash = getattr(report.longrepr, "reprcrash", None)
            lines = [json.dumps(crash.message if crash else report.longreprtext)]
        try:
            self._file.writelines(f"{line}\n" for line in lines)
            self._file.flush()
        except BrokenPipeError:
            os._exit(1)  # tardir is gone. The workers end with this process.
        report.user_properties.clear()  # pytest keeps every report.

    def pytest_unconfigure(self) -> None:
        self._file.close()
