"""The *zygote*: a process that imports the library once, and then forks a *copy* of itself for each page.

Every page thus meets the same untouched library, whatever came before it, and a page that hangs, crashes or eats
memory takes only its own copy down. For each page:

1. `reader.py` writes a request to the zygote's standard input, as a line of JSON.
2. The zygote forks. The copy parses the page, writes the answer to standard output, and exits.
3. If the parse was oddly slow, it may have paid for something that a process does only once (`warm_up.py`). The copy
   then forks a second copy, which measures the page again and answers in its place.
4. If the copy ends without an answer, the zygote answers for it, and says why it stopped (`stops.py`).

An answer has one of the keys "parse", "unreadable" (the cached file is damaged) or "trouble" (the machine ended it).
"""

import gc
import json
import mmap
import os
import resource
import signal
import struct
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from harness.probe import stops
from harness.probe.adapter import ImportedLibrary
from harness.probe.heap import fill_gaps, set_heap_aside, use_huge_pages
from harness.probe.meter import Meter, spent
from harness.probe.reading import read_page
from harness.probe.waiting import OverTimeError, time_limit, wait_for
from harness.probe.warm_up import SecondsByStep, is_slower_than_expected, pace_of, warm_up
from harness.records.page_file import read_text
from harness.records.parsing import Limits, PageToParse, Parse, no_errors

_STDIN, _STDOUT, _STDERR = 0, 1, 2
# Most pages end before their first garbage collection, which would find next to nothing to free.
_COLLECTOR_THRESHOLDS = 50_000, 1, 1
ChildReport = dict[str, Any]  # an answer


class _SharedProgress:
    """How far a copy has got. It lies in shared memory, so the zygote can still read it after the copy has died."""

    # Whether the library is running, in which field, and the copy's CPU time and peak memory before the parse.
    _LAYOUT = struct.Struct("? 64p d q")

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, self._LAYOUT.size)

    def set_running(self, before: tuple[float, int], field: str) -> None:
        self._LAYOUT.pack_into(self._memory, 0, True, field.encode(), *before)

    def set_idle(self, before: tuple[float, int] = (0, 0)) -> None:
        self._LAYOUT.pack_into(self._memory, 0, False, b"", *before)

    def is_running(self) -> bool:
        return bool(self._memory[0])

    def read(self) -> tuple[str, float, int]:
        """Give the field, and the CPU time and peak memory before the parse."""
        _, field, time_before, peak_before = self._LAYOUT.unpack(self._memory)
        return field.decode(), time_before, peak_before


class Zygote:
    """Holds the imported library, and answers each request in a copy of this process."""

    def __init__(self, limits: Limits, checkout: str | None, rehearsed: Sequence[PageToParse] = ()) -> None:
        """Import the library.

        Pages that are `rehearsed` are parsed in the zygote itself before any request. The library is then no longer
        untouched, so that is only for comparing speeds (`rounds.py`).
        """
        self._limits = limits
        self._rehearsed = rehearsed
        # Some scrapers print, so requests and answers move to descriptors of their own.
        self._requests = os.fdopen(os.dup(_STDIN), "rb")
        self._answers = os.fdopen(os.dup(_STDOUT), "wb")
        self._devnull = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._devnull, _STDIN)
        os.dup2(self._devnull, _STDOUT)
        gc.disable()  # Importing makes many objects and hardly any garbage.
        self._library = ImportedLibrary(checkout)
        gc.freeze()
        gc.enable()
        self._meter = Meter()
        self._progress = _SharedProgress()

    def serve(self) -> None:
        """Answer requests until standard input ends."""
        self._pace = self._warm_up()
        os.dup2(self._devnull, _STDERR)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A copy that crashes leaves no core file.
        lower_memory_limit = stops.limit_memory(self._limits)
        _prepare_heap_for_forks()
        for request in self._requests:
            self._progress.set_idle()
            status, usage = self._in_copy(partial(self._answer, *json.loads(request)), self._progress.is_running)
            if status != stops.ANSWERED:
                parse = self._stopped_parse(status, usage)
                trouble = stops.machine_trouble(status, parse, self._limits, lower_memory_limit)
                self._send({"trouble": trouble} if trouble else {"parse": parse})

    def _warm_up(self) -> SecondsByStep | None:
        """Get the library's first uses done. Give the pace to expect, or None if no page is to be measured twice."""
        pace = warm_up(self._library, self._meter, self._limits.seconds)
        gc.collect()
        if not self._rehearsed:
            return pace
        gc.disable()
        for page in self._rehearsed:
            with suppress(Exception, OverTimeError), time_limit(self._limits.seconds):
                self._read_variant(page.url, read_text(page.path, page.page_id))
        set_heap_aside()
        gc.enable()
        return None

    def _read_variant(self, url: str, text: str) -> Parse:
        """Parse a page with a line break added, in case the library caches its results by the page's text."""
        return read_page(self._library, self._meter, "", url, text + "\n", lambda _: None)

    def _in_copy(
        self, answer: Callable[[], ChildReport | None], is_timed: Callable[[], bool]
    ) -> tuple[int | None, resource.struct_rusage]:
        """Fork a copy that calls `answer` and sends the result. Wait for it, and give its exit status and usage.

        The time for which the copy sleeps counts towards the limit only while `is_timed()`.
        """
        read_end, write_end = os.pipe()  # Nothing is written to it. It closes when the copy exits.
        copy = os.fork()
        if copy == 0:  # This is the copy, which never leaves this block.
            status = stops.FAILED
            try:
                report = answer()
                if report:
                    self._send(report)
                status = stops.ANSWERED
            except MemoryError:
                status = stops.OUT_OF_MEMORY
            finally:
                os._exit(status)
        os.close(write_end)
        status_and_usage = wait_for(copy, read_end, self._limits.seconds, is_timed)
        os.close(read_end)
        return status_and_usage

    def _answer(
        self, url: str, page_id: str, path: str, profile_path: str | None, host_pace: SecondsByStep
    ) -> ChildReport | None:
        """In a copy: parse a page, and give the answer. Give None if a second copy has already sent it."""
        try:
            text = read_text(path, page_id)
        except Exception as error:
            return {"unreadable": f"{path}: {error}"}
        before = spent()
        arguments = self._library, self._meter, page_id, url, text, partial(self._progress.set_running, before)
        _set_cpu_timer(self._limits.seconds)
        parse = _read_with_profile(arguments, profile_path) if profile_path else read_page(*arguments)
        _set_cpu_timer(0)
        self._progress.set_idle(before)
        if parse.memory > self._limits.memory:
            raise MemoryError
        if self._pace is not None and not profile_path and is_slower_than_expected(parse, text, self._pace, host_pace):
            set_heap_aside()
            status, _ = self._in_copy(partial(self._measure_again, parse, url, text), lambda: True)
            if status == stops.ANSWERED:
                return None
        return {"parse": parse, "memory_by_step": self._meter.memory}

    def _measure_again(self, first: Parse, url: str, text: str) -> ChildReport:
        """In a second copy: parse the page again. Answer with the first parse's values, and the lower of the costs."""
        memory_by_step = self._meter.memory
        _set_cpu_timer(self._limits.seconds)
        second = self._read_variant(url, text)
        _set_cpu_timer(0)
        parse = first
        gave_same_fields = second.values.keys() == first.values.keys()  # A parse that fails sooner is not quicker.
        if gave_same_fields and second.duration < first.duration:
            parse = parse._replace(duration=second.duration, steps=second.steps)
        if second.memory < first.memory:
            parse = parse._replace(memory=second.memory)
            memory_by_step = self._meter.memory
        return {"parse": parse, "memory_by_step": memory_by_step, "pace": pace_of(parse, text)}

    def _stopped_parse(self, status: int | None, usage: resource.struct_rusage) -> Parse:
        """Make the parse of a copy that did not answer: no values, why it stopped, and what it had taken by then."""
        field, time_before, peak_before = self._progress.read()
        errors = no_errors()
        errors["stop"] = stops.describe_stop(status, field, self._limits)
        time, peak = spent(usage)
        return Parse("", self._library.fields, {}, errors, max(0.0, time - time_before), max(0, peak - peak_before))

    def _send(self, answer: ChildReport) -> None:
        self._answers.write(json.dumps(answer).encode() + b"\n")
        self._answers.flush()


def _prepare_heap_for_forks() -> None:
    """Make forking cheap, and make all that a copy allocates show in its peak memory."""
    fill_gaps()
    gc.freeze()  # Or each copy's collector would touch, and so copy, all of the library.
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
    use_huge_pages()


def _set_cpu_timer(seconds: float) -> None:
    """End this process with SIGPROF after that much CPU time, even inside C code. Zero turns the timer off."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _read_with_profile(arguments: tuple[Any, ...], profile_path: str) -> Parse:
    """Call `read_page` under cProfile, and save the profile."""
    import cProfile

    profile = cProfile.Profile()
    parse = profile.runcall(read_page, *arguments)
    profile.dump_stats(profile_path)
    return parse


if __name__ == "__main__":
    seconds, memory, checkout, rehearsed = json.loads(sys.argv[1])
    Zygote(Limits(seconds, memory), checkout, [PageToParse(*page) for page in rehearsed]).serve()
    os._exit(0)  # Tidying up the library would take longer than a page.
