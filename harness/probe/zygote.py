"""A process that imports the library, and then forks a copy of itself for each page.

Every page thus meets the same untouched library, whatever came before it, and a page that hangs, crashes or eats
memory takes only its own copy down. Requests and answers are lines of JSON on standard input and output.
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
from pathlib import Path
from typing import Any

from harness.probe.adapter import ImportedLibrary
from harness.probe.heap import fill_gaps, set_heap_aside, use_huge_pages
from harness.probe.meter import Meter, spent
from harness.probe.reading import read_page
from harness.probe.waiting import OverTimeError, time_limit, wait_for
from harness.probe.warm_up import SecondsByStep, pace_of, stands_out, warm_up
from harness.records.page_file import read_text
from harness.records.parsing import Limits, PageToParse, Parse, Stop, no_errors

# Exit statuses that a scraper is unlikely to choose.
_ANSWERED, _OUT_OF_MEMORY, _FAILED = 101, 103, 104
# Shared with the copy, so that its death leaves a trace: whether the library is running, in which field, and the
# copy's CPU time and peak before.
_TRACE = struct.Struct("? 64p d q")
# The address space grows ahead of resident memory, which is what the limit is about.
_ADDRESS_SPACE_SLACK = 128 * 2**20
# Most pages end before their first garbage collection, which would find next to nothing to free.
_COLLECTOR_THRESHOLDS = 50_000, 1, 1
ChildReport = dict[str, Any]


class Zygote:
    """Holds the imported library, and answers each request in a copy of this process."""

    def __init__(self, limits: Limits, checkout: str | None, rehearsed: Sequence[PageToParse] = ()) -> None:
        """Pages that are `rehearsed` leave the library warm, and no longer untouched: that is only for measuring."""
        self._limits, self._rehearsed = limits, rehearsed
        self._requests, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nowhere, 0)
        os.dup2(self._nowhere, 1)  # Some scrapers print.
        gc.disable()  # Importing makes many objects and hardly any garbage.
        self._library = ImportedLibrary(checkout)
        gc.freeze()
        gc.enable()
        self._meter = Meter()
        self._trace = mmap.mmap(-1, _TRACE.size)

    def serve(self) -> None:
        """Answer requests until standard input ends."""
        self._pace = self._warm_up()
        os.dup2(self._nowhere, 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self._lower_limit = self._limit_address_space()
        fill_gaps()
        gc.freeze()  # Or each copy's collector would touch, and so copy, all of the library.
        gc.set_threshold(*_COLLECTOR_THRESHOLDS)
        use_huge_pages()
        for request in self._requests:
            _TRACE.pack_into(self._trace, 0, False, b"", 0, 0)
            status, usage = self._in_copy(partial(self._answer, *json.loads(request)), lambda: bool(self._trace[0]))
            if status != _ANSWERED:
                parse = self._stopped_parse(status, usage)
                trouble = self._trouble_behind(status, parse)
                self._send({"trouble": trouble} if trouble else {"parse": parse})

    def _warm_up(self) -> SecondsByStep | None:
        """Give the pace that pages should keep, or None if none is to be measured a second time."""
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
        """Parse a page with a line break more, so that a cache of whole pages cannot pass for a warm library."""
        return read_page(self._library, self._meter, "", url, text + "\n", lambda _: None)

    def _limit_address_space(self) -> str | None:
        """Set the limit on memory. Name the machine's own limit, if that leaves a page less."""
        most = self._limits.memory + _ADDRESS_SPACE_SLACK
        with suppress(OSError, ValueError):  # Where this cannot be set, the peak is checked afterwards.
            most += int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
        limits = (("ulimit -v", resource.RLIMIT_AS), ("ulimit -d", resource.RLIMIT_DATA))
        return next((name for name, kind in limits if 0 <= resource.getrlimit(kind)[0] < most), None)

    def _trouble_behind(self, status: int | None, parse: Parse) -> str | None:
        """Say how the machine ended a parse that was still within tardir's limits, if it did."""
        if status in (None, -signal.SIGPROF):
            return None
        is_killed, is_within = status == -signal.SIGKILL, parse.memory <= self._limits.memory
        if status == -signal.SIGXCPU or (
            is_killed and 0 <= resource.getrlimit(resource.RLIMIT_CPU)[1] <= parse.duration + 1
        ):
            return "`ulimit -t` allows less than --time-limit. Raise the one or lower the other"
        if is_within and (self._lower_limit or (is_killed and parse.memory > _ADDRESS_SPACE_SLACK)):
            by = f"`{self._lower_limit}`" if self._lower_limit else "this machine"
            return f"{by} allows less than --memory-limit. Raise the one or lower the other"
        return None

    def _in_copy(
        self, answer: Callable[[], ChildReport | None], is_timed: Callable[[], bool]
    ) -> tuple[int | None, resource.struct_rusage]:
        """Have a copy of this process work out an answer and send it. Give the copy's exit status and usage."""
        lifeline, its_end = os.pipe()
        if not (copy := os.fork()):
            status = _FAILED
            try:
                if found := answer():
                    self._send(found)
                status = _ANSWERED
            except MemoryError:
                status = _OUT_OF_MEMORY
            finally:
                os._exit(status)
        os.close(its_end)
        ending = wait_for(copy, lifeline, self._limits.seconds, is_timed)
        os.close(lifeline)
        return ending

    def _answer(
        self, url: str, page_id: str, path: str, profile_path: str | None, host_pace: SecondsByStep
    ) -> ChildReport | None:
        """Parse a page. Give None if a further copy has sent the answer."""
        try:
            text = read_text(path, page_id)
        except Exception as error:
            return {"unreadable": f"{path}: {error}"}
        before = spent()

        def leave_trace(field: str) -> None:
            _TRACE.pack_into(self._trace, 0, True, field.encode(), *before)

        arguments = self._library, self._meter, page_id, url, text, leave_trace
        # This timer counts CPU time. Its signal ends the process, even inside C code.
        signal.setitimer(signal.ITIMER_PROF, self._limits.seconds)
        if profile_path:
            import cProfile

            profile = cProfile.Profile()
            parse = profile.runcall(read_page, *arguments)
            profile.dump_stats(profile_path)
        else:
            parse = read_page(*arguments)
        signal.setitimer(signal.ITIMER_PROF, 0)
        _TRACE.pack_into(self._trace, 0, False, b"", *before)
        if parse.memory > self._limits.memory:
            raise MemoryError
        if self._pace is not None and not profile_path and stands_out(parse, text, self._pace, host_pace):
            set_heap_aside()
            if self._in_copy(partial(self._measured_again, parse, url, text), lambda: True)[0] == _ANSWERED:
                return None
        return {"parse": parse, "memory_by_step": self._meter.memory}

    def _measured_again(self, first: Parse, url: str, text: str) -> ChildReport:
        """Give the values of the first parse with the costs of a second, for which the first has warmed the library."""
        first_memory = self._meter.memory
        signal.setitimer(signal.ITIMER_PROF, self._limits.seconds)
        second = self._read_variant(url, text)
        signal.setitimer(signal.ITIMER_PROF, 0)
        # A parse that fails sooner is not quicker.
        timed = second if second.values.keys() == first.values.keys() and second.duration < first.duration else first
        parse = first._replace(duration=timed.duration, steps=timed.steps, memory=min(first.memory, second.memory))
        memory_by_step = self._meter.memory if second.memory < first.memory else first_memory
        return {"parse": parse, "memory_by_step": memory_by_step, "pace": pace_of(parse, text)}

    def _stopped_parse(self, status: int | None, usage: resource.struct_rusage) -> Parse:
        """A stop that chance may have caused is left for the reader to confirm."""
        _, field, time_before, peak_before = _TRACE.unpack(self._trace)
        stop: Stop = {"cause": "died", "field": field.decode(), "detail": f"the interpreter exited with {status}"}
        if status is None or status == -signal.SIGPROF:
            stop.update({"cause": "timeout", "detail": f"it took more than {self._limits.seconds:g} s"})
        elif status == _OUT_OF_MEMORY:
            stop.update({"cause": "memory", "detail": f"it took more than {self._limits.memory >> 20} MiB"})
        elif status < 0:
            stop["detail"] = f"the interpreter died ({signal.strsignal(-status)})"
        stop["confirmed"] = status in (-signal.SIGPROF, _OUT_OF_MEMORY)
        errors = no_errors()
        errors["stop"] = stop
        time, peak = spent(usage)
        return Parse("", self._library.fields, {}, errors, max(0.0, time - time_before), max(0, peak - peak_before))

    def _send(self, answer: ChildReport) -> None:
        self._answers.write(json.dumps(answer).encode() + b"\n")
        self._answers.flush()


if __name__ == "__main__":
    seconds, memory, checkout, rehearsed = json.loads(sys.argv[1])
    Zygote(Limits(seconds, memory), checkout, [PageToParse(*page) for page in rehearsed]).serve()
    os._exit(0)  # Tidying up the library would take longer than a page.
