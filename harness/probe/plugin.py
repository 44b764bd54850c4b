"""The pytest plugin. It turns each page in a `*.pages.json` job into a test, and each test into a line of facts.

pytest -p harness.probe.plugin --tardir-facts facts.jsonl job.pages.json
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

from harness.probe.reader import Reader, UnreadablePageError
from harness.records.parsing import Limits, PageToParse, Parse

_PAGE = pytest.StashKey[PageToParse]()
_POSITION = pytest.StashKey[int]()
_FACTS = "tardir-facts"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--tardir-facts", metavar="FILE", help="write what each page gave, as JSON Lines")


def pytest_configure(config: pytest.Config) -> None:
    if (path := config.getoption("tardir_facts")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_FactsWriter(Path(path)))


def pytest_collection_finish() -> None:
    gc.freeze()  # Or the collector walks through all the tests again and again, and each costs more in a large job.


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return Job.from_parent(parent, path=file_path) if file_path.name.endswith(".pages.json") else None


class Pages(pytest.File):
    """Pages that one reader parses."""

    reader: Reader

    def tests_for(self, pages: Iterable[PageToParse], test: Callable[..., None]) -> Iterator[pytest.Item]:
        for position, page in enumerate(pages):
            name = f"test_page[{page.url.partition('://')[2]}]".encode("ascii", "backslashreplace").decode()
            item = pytest.Function.from_parent(self, name=name, callobj=test)
            item.stash[_PAGE], item.stash[_POSITION] = page, position
            item.extra_keyword_matches.add(f"www.{page.host}")
            yield item

    def start(self, reader: Reader) -> None:
        self.reader = reader
        self.addfinalizer(reader.close)
        self.add_marker(pytest.mark.benchmark(timer=reader.library_clock))


class Job(Pages):
    @cached_property
    def _job(self) -> Any:
        return json.loads(self.path.read_bytes())

    def collect(self) -> Iterable[pytest.Item]:
        return self.tests_for((PageToParse(*page) for page in self._job["pages"]), _record_page)

    def setup(self) -> None:
        self.start(Reader(sys.executable, Limits(*self._job["limits"]), self._job["checkout"]))


def measure(request: pytest.FixtureRequest, benchmark: Any) -> tuple[PageToParse, Parse]:
    """Parse the test's page under pytest-benchmark. Skip the test if the page cannot be read."""
    page = request.node.stash[_PAGE]
    # pytest-benchmark turns itself off under xdist, for fear of noise. CPU time has little of that.
    benchmark.disabled = False
    try:
        parse: Parse = benchmark.pedantic(request.node.parent.reader.read, (page,), rounds=1, iterations=1)
    except UnreadablePageError as error:
        pytest.skip(str(error))
    return page, parse._replace(duration=round(benchmark.stats.stats.total, 6))


def _record_page(request: pytest.FixtureRequest, benchmark: Any) -> None:
    parse = None
    try:
        _, parse = measure(request, benchmark)
    except Exception as error:
        request.session.shouldstop = f"{type(error).__name__}: {error}"
        raise
    finally:
        if not request.session.shouldstop:
            request.node.user_properties.append((_FACTS, json.dumps([request.node.stash[_POSITION], parse])))
            # Or they would travel again with the teardown report.
            request.addfinalizer(request.node.user_properties.clear)


class _FactsWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        try:
            self._file.writelines(f"{facts}\n" for name, facts in report.user_properties if name == _FACTS)
            self._file.flush()
        except BrokenPipeError:
            os._exit(1)  # tardir is gone. The workers end with this process.
        report.user_properties.clear()  # pytest keeps every report.

    def pytest_unconfigure(self) -> None:
        self._file.close()
