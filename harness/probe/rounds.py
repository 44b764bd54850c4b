"""A pytest plugin that measures two sides against each other, on the pages of a `*.rounds.json` job.

The job has `pages`, `limits` and two `sides`, each an interpreter and a checkout or null. Its one test hands
pytest-benchmark a round for each parse. The sides take turns on every page, so whatever slows the machine slows both.
Each side has parsed all of the pages before, so no round pays for what a process does once.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import pytest

from harness.probe.plugin import record_facts
from harness.probe.reader import PageParser, UnreadablePageError
from harness.records.outcomes import is_unbuilt
from harness.records.parsing import Limits, PageToParse, Parse

# A pass is one parse of every page by each side.
_LEAST_PASSES, _MOST_PASSES, _PAIRS_WANTED = 4, 12, 32


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect `*.rounds.json` files."""
    return TimingJob.from_parent(parent, path=file_path) if file_path.name.endswith(".rounds.json") else None


class TimingJob(pytest.File):
    """A job with one test, whose facts are the statistics, or null if both sides can read no page."""

    readers: list[PageParser]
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
            stack.enter_context(closing(PageParser(python, Limits(*job["limits"]), checkout, rehearsed=self.pages)))
            for python, checkout in job["sides"]
        ]
        self.add_marker(pytest.mark.benchmark(timer=lambda: sum(reader.library_clock() for reader in self.readers)))


def _turns(pages: Sequence[PageToParse], passes: int) -> Iterator[tuple[int, int, PageToParse]]:
    """The pass, the side and the page of each round. The side that goes first alternates."""
    for number in range(passes):
        for position, page in enumerate(pages):
            first = (number + position) % 2
            yield from ((number, first, page), (number, 1 - first, page))


def _test_rounds(request: pytest.FixtureRequest, benchmark: Any) -> None:
    readers, pages = request.node.parent.readers, request.node.parent.pages
    passes = min(max(_PAIRS_WANTED // len(pages), _LEAST_PASSES), _MOST_PASSES)
    turns = list(_turns(pages, passes))
    parses: dict[tuple[int, int, PageToParse], Parse] = {}

    def parse(number: int, side: int, page: PageToParse) -> None:
        with suppress(UnreadablePageError):
            parses[number, side, page] = readers[side].read(page)

    waiting = iter(turns)
    benchmark.disabled = False
    benchmark.pedantic(parse, setup=lambda: (next(waiting), {}), rounds=len(turns))
    recorded = benchmark.stats.stats
    # A scraper that fails at once is not faster.
    failed = {turn[2] for turn in turns if turn not in parses or is_unbuilt(parses[turn])}
    if not (pages := [page for page in pages if page not in failed]):
        record_facts(request, None)
        pytest.skip("no page can be read by both sides")
    memory, seconds = ([[0.0] * passes for _ in readers] for _ in range(2))
    by_page, in_new_fields = {page: [0.0, 0.0] for page in pages}, 0.0
    for (number, side, page), duration in zip(turns, recorded.data, strict=True):
        if page not in failed:
            own, old = parses[number, side, page], parses[number, 0, page]
            seconds[side][number] += duration / len(pages)
            by_page[page][side] += duration
            memory[side][number] = max(memory[side][number], own.memory)
            in_new_fields += own.seconds_beyond(old.fields) / len(pages)
    compared = {"time": _compared(type(recorded), *seconds), "memory": _compared(type(recorded), *memory)}
    share = in_new_fields / (sum(seconds[1]) or 1)
    record_facts(request, {"pages": [*by_page.values()], "rounds": recorded.rounds, "in_new_fields": share, **compared})


def _compared(stats_class: type, old: Sequence[float], new: Sequence[float]) -> dict[str, object]:
    """Each pass is held against its own other side, so a change in the machine's speed cancels out."""
    of_old, of_new, of_ratios = stats_class(), stats_class(), stats_class()
    for before, after in zip(old, new, strict=True):
        of_old.update(before)
        of_new.update(after)
        of_ratios.update(after / before if before else 1.0)
    spread = of_ratios.q1, of_ratios.q3
    return {"old": of_old.median, "new": of_new.median, "ratio": of_ratios.median, "spread": spread}
