"""A pytest plugin that measures two sides against each other, on the pages of a `*.rounds.json` job.

The job has `pages`, `limits` and two `sides`, each an interpreter and a checkout or null. Its one test hands
pytest-benchmark a round for each parse. The sides take turns on every page, so whatever slows the machine slows both.
Each side has parsed all of the pages before, so no round pays for what a process does once.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from harness.probe.plugin import record_facts
from harness.probe.reader import PageParser, UnreadablePageError
from harness.records.outcomes import is_unbuilt
from harness.records.parsing import Limits, PageToParse, Parse

# A pass is one parse of every page by each side.
_LEAST_PASSES = 4
_MOST_PASSES = 12
_PARSES_WANTED = 32  # by each side, so few pages get more passes
_OLD, _NEW = 0, 1  # the sides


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
        job = json.loads(self.path.read_bytes())
        stack = ExitStack()
        self.addfinalizer(stack.close)
        self.pages = [PageToParse(*page) for page in job["pages"]]
        self.readers = [
            stack.enter_context(closing(PageParser(python, Limits(*job["limits"]), checkout, rehearsed=self.pages)))
            for python, checkout in job["sides"]
        ]
        self.add_marker(pytest.mark.benchmark(timer=lambda: sum(reader.library_clock() for reader in self.readers)))


class _Round(NamedTuple):
    """One parse of one page by one side."""

    pass_number: int
    side: int
    page: PageToParse


def _rounds(pages: Sequence[PageToParse], passes: int) -> Iterator[_Round]:
    """Yield the rounds in order. The side that goes first alternates, from page to page and from pass to pass."""
    for pass_number in range(passes):
        for position, page in enumerate(pages):
            sides = (_OLD, _NEW) if (pass_number + position) % 2 == 0 else (_NEW, _OLD)
            for side in sides:
                yield _Round(pass_number, side, page)


def _test_rounds(request: pytest.FixtureRequest, benchmark: Any) -> None:
    """Run all rounds under pytest-benchmark, and record how the new side's costs compare with the old one's."""
    job = request.node.parent
    passes = min(max(_PARSES_WANTED // len(job.pages), _LEAST_PASSES), _MOST_PASSES)
    rounds = list(_rounds(job.pages, passes))
    parses: dict[_Round, Parse] = {}

    def parse(turn: _Round) -> None:
        with suppress(UnreadablePageError):
            parses[turn] = job.readers[turn.side].read(turn.page)

    waiting = iter(rounds)
    benchmark.disabled = False
    benchmark.pedantic(parse, setup=lambda: ((next(waiting),), {}), rounds=len(rounds))
    stats = benchmark.stats.stats
    # A scraper that fails at once is not faster, so a page on which either side fails is left out.
    failed = {turn.page for turn in rounds if turn not in parses or is_unbuilt(parses[turn])}
    pages = [page for page in job.pages if page not in failed]
    if not pages:
        record_facts(request, None)
        pytest.skip("no page can be read by both sides")

    # By side and pass: the mean seconds of a page, and the most memory that one took.
    seconds = {side: [0.0] * passes for side in (_OLD, _NEW)}
    memory = {side: [0.0] * passes for side in (_OLD, _NEW)}
    seconds_by_page = {page: [0.0, 0.0] for page in pages}  # of each side, in all passes
    seconds_in_new_fields = 0.0  # those that the old side does not have
    for turn, duration in zip(rounds, stats.data, strict=True):
        pass_number, side, page = turn
        if page in failed:
            continue
        seconds[side][pass_number] += duration / len(pages)
        memory[side][pass_number] = max(memory[side][pass_number], parses[turn].memory)
        seconds_by_page[page][side] += duration
        old_fields = parses[turn._replace(side=_OLD)].fields
        seconds_in_new_fields += parses[turn].seconds_beyond(old_fields) / len(pages)
    facts = {
        "pages": list(seconds_by_page.values()),
        "rounds": stats.rounds,
        "in_new_fields": seconds_in_new_fields / (sum(seconds[_NEW]) or 1),
        "time": _compared(type(stats), seconds[_OLD], seconds[_NEW]),
        "memory": _compared(type(stats), memory[_OLD], memory[_NEW]),
    }
    record_facts(request, facts)


def _compared(stats_class: type, old: Sequence[float], new: Sequence[float]) -> dict[str, object]:
    """Give each side's median over the passes, and the median and quartiles of new divided by old.

    The ratio is taken within each pass, so a change in the machine's speed cancels out.
    """
    of_old, of_new, of_ratios = stats_class(), stats_class(), stats_class()
    for before, after in zip(old, new, strict=True):
        of_old.update(before)
        of_new.update(after)
        of_ratios.update(after / before if before else 1.0)
    spread = of_ratios.q1, of_ratios.q3
    return {"old": of_old.median, "new": of_new.median, "ratio": of_ratios.median, "spread": spread}
