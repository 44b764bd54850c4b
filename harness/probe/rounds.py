"""A pytest plugin that measures two sides against each other, on the pages of a `*.rounds.json` job.

The job has `pages`, `limits` and two `sides`, each an interpreter and a checkout or null. Its one test hands
pytest-benchmark a round for each parse. The sides take turns on every page, so whatever slows the machine slows both.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import pytest

from harness.probe.plugin import record_facts
from harness.probe.reader import Reader, UnreadablePageError
from harness.records.outcomes import is_unbuilt
from harness.records.parsing import Limits, PageToParse

# A pass is one parse of every page by each side.
_MOST_PAGES, _MOST_SECONDS_A_PASS = 4, 2.0
_LEAST_PASSES, _LEAST_PAIRS = 8, 16


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect `*.rounds.json` files."""
    return Comparison.from_parent(parent, path=file_path) if file_path.name.endswith(".rounds.json") else None


class Comparison(pytest.File):
    """A job with one test, whose facts are the statistics, or null if both sides can read no page."""

    readers: list[Reader]
    pages: list[PageToParse]

    def collect(self) -> Iterable[pytest.Item]:
        """Make the test."""
        yield pytest.Function.from_parent(self, name="test_rounds", callobj=_test_rounds)

    def setup(self) -> None:
        """Start a reader for each side, and time by their clocks."""
        job, stack = json.loads(self.path.read_bytes()), ExitStack()
        self.addfinalizer(stack.close)
        self.pages = [PageToParse(*page) for page in job["pages"]]
        self.readers = [
            stack.enter_context(closing(Reader(python, Limits(*job["limits"]), checkout)))
            for python, checkout in job["sides"]
        ]
        self.add_marker(pytest.mark.benchmark(timer=lambda: sum(reader.library_clock() for reader in self.readers)))


def _comparable(pages: Sequence[PageToParse], readers: Sequence[Reader]) -> list[PageToParse]:
    """The first few pages that both sides get through. A scraper that fails at once is not faster."""
    found, seconds = [], 0.0
    for page in pages:
        with suppress(UnreadablePageError):
            if not any(map(is_unbuilt, parses := [reader.read(page) for reader in readers])):
                found.append(page)
                seconds += sum(parse.duration for parse in parses)
        if len(found) == _MOST_PAGES or seconds > _MOST_SECONDS_A_PASS:
            break
    return found


def _turns(pages: Sequence[PageToParse], passes: int) -> Iterator[tuple[int, int, PageToParse]]:
    """The pass, the side and the page of each round. The side that goes first alternates."""
    for number in range(passes):
        for position, page in enumerate(pages):
            first = (number + position) % 2
            yield from ((number, first, page), (number, 1 - first, page))


def _test_rounds(request: pytest.FixtureRequest, benchmark: Any) -> None:
    readers = request.node.parent.readers
    if not (pages := _comparable(request.node.parent.pages, readers)):
        record_facts(request, None)
        pytest.skip("no page can be read by both sides")
    passes = max(_LEAST_PASSES, _LEAST_PAIRS // len(pages))
    turns = list(_turns(pages, passes))
    memory, seconds = ([[0.0] * passes for _ in readers] for _ in range(2))

    def parse(number: int, side: int, page: PageToParse) -> None:
        memory[side][number] = max(memory[side][number], readers[side].read(page).memory)

    waiting = iter(turns)
    benchmark.disabled = False
    benchmark.pedantic(parse, setup=lambda: (next(waiting), {}), rounds=len(turns))
    recorded = benchmark.stats.stats
    for (number, side, _), duration in zip(turns, recorded.data, strict=True):
        seconds[side][number] += duration / len(pages)
    compared = {"time": _compared(type(recorded), *seconds), "memory": _compared(type(recorded), *memory)}
    record_facts(request, {"pages": len(pages), "rounds": recorded.rounds, **compared})


def _compared(stats_class: type, old: Sequence[float], new: Sequence[float]) -> dict[str, float]:
    """Each pass is held against its own other side, so a change in the machine's speed cancels out."""
    of_old, of_new, of_ratios = stats_class(), stats_class(), stats_class()
    for before, after in zip(old, new, strict=True):
        of_old.update(before)
        of_new.update(after)
        of_ratios.update(after / before if before else 1.0)
    return {"old": of_old.median, "new": of_new.median, "ratio": of_ratios.median, "low_ratio": of_ratios.q1}
