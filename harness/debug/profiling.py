"""Measure where a scraper's time and memory go, and save a profile of its calls."""

import pstats
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from harness.budget import Budget
from harness.errors import TardirError
from harness.files import write_atomically
from harness.probe.reader import PageParser, UnreadablePageError
from harness.records.parsing import Environment, Limits, PageToParse
from harness.records.profile import Profile, StepCost
from harness.releases.launching import probe_variables

_PAGES_IN_FILE = 10
# The time limit is multiplied by this, since cProfile makes a parse about three times slower.
_PROFILER_SLACK = 5


def profile_pages(
    environment: Environment, pages: Sequence[PageToParse], file: Path, *, limits: Limits, budget: Budget
) -> Profile:
    """Measure every page by step, then parse the slowest again under cProfile and save that in `file`.

    Raise TardirError if no page can be parsed to its end.
    """
    seconds: dict[str, float] = defaultdict(float)
    memory: dict[str, int] = defaultdict(int)
    durations = {}
    with _reader(environment, limits) as reader:
        for page in pages:
            budget.check()
            with suppress(UnreadablePageError):
                parse = reader.read(page)
                if not parse.errors["stop"]:
                    durations[page] = parse.duration
                    for step, taken in parse.steps.items():
                        seconds[step] += taken
                        memory[step] += reader.answer["memory_by_step"].get(step, 0)
    slowest = sorted(durations, key=durations.__getitem__, reverse=True)[:_PAGES_IN_FILE]
    pages_in_file = _save_calls(environment, slowest, file, limits, budget)
    steps = [StepCost(step, seconds[step] / len(durations), memory[step] / len(durations)) for step in seconds]
    steps.sort(key=lambda cost: cost.seconds, reverse=True)
    return Profile(len(durations), len(pages) - len(durations), steps, file, pages_in_file)


def _reader(environment: Environment, limits: Limits) -> closing[PageParser]:
    return closing(PageParser(str(environment.python), limits, environment.checkout, probe_variables()))


def _save_calls(
    environment: Environment, pages: Sequence[PageToParse], file: Path, limits: Limits, budget: Budget
) -> int:
    """Parse pages under cProfile, save their joined profile, and say how many pages it holds."""
    with (
        tempfile.TemporaryDirectory(prefix="tardir-") as folder,
        _reader(environment, limits._replace(seconds=limits.seconds * _PROFILER_SLACK)) as reader,
    ):
        parts = []
        for number, page in enumerate(pages):
            budget.check()
            with suppress(UnreadablePageError):
                part = Path(folder, str(number))
                if not reader.read(page, part).errors["stop"]:
                    parts.append(str(part))
        if not parts:
            raise TardirError("there is nothing to profile: each page is gone from the cache, or runs into a limit")
        whole = Path(folder, "whole")
        pstats.Stats(*parts).dump_stats(whole)
        write_atomically(file, whole.read_bytes())
    return len(parts)
