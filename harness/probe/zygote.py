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
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from harness.probe.adapter import Library
from harness.probe.reading import peak_memory, read_page
from harness.probe.warm_up import warm_up
from harness.records.page_file import read_text
from harness.records.parsing import Limits, Parse, Stop, no_errors

# Exit statuses that a scraper is unlikely to choose.
_ANSWERED, _NO_MORE_PAGES, _OUT_OF_MEMORY = 101, 102, 103
# Shared with the copy, so that its death leaves a trace: the field that it was in, and its CPU time and peak before.
_TRACE = struct.Struct("64p d q")
# The address space grows ahead of resident memory, which is what the limit is about.
_ADDRESS_SPACE_SLACK = 128 * 2**20


class Zygote:
    def __init__(self, limits: Limits, checkout: str | None) -> None:
        self._limits = limits
        self._requests, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nowhere, 0)
        os.dup2(self._nowhere, 1)  # Some scrapers print.
        self._library = Library(checkout)
        self._trace = mmap.mmap(-1, _TRACE.size)

    def serve(self) -> None:
        warm_up(self._library)
        os.dup2(self._nowhere, 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self._limit_address_space()
        gc.collect()
        # Pages would otherwise settle in the heap's gaps, where they count as no memory and make pages be copied.
        self._filler = [[bytes(size - 33) for _ in range(100_000 // size)] for size in range(48, 513, 16)]
        gc.freeze()  # Or each copy's collector would touch, and so copy, all of the library.
        while True:
            if not (copy := os.fork()):
                self._answer_one()
            _, wait_status, usage = os.wait4(copy, 0)
            status = os.waitstatus_to_exitcode(wait_status)
            if status == _NO_MORE_PAGES:
                return
            if status != _ANSWERED:
                self._send(self._obituary(status, usage)._asdict())

    def _limit_address_space(self) -> None:
        with suppress(OSError, ValueError):  # Where this cannot be set, the peak is checked afterwards.
            in_use = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
            most = in_use + self._limits.memory + _ADDRESS_SPACE_SLACK
            resource.setrlimit(resource.RLIMIT_AS, (most, most))

    def _answer_one(self) -> NoReturn:
        status = _NO_MORE_PAGES
        try:
            if request := self._requests.readline():
                self._send(self._answer(*json.loads(request)))
                status = _ANSWERED
        except MemoryError:
            status = _OUT_OF_MEMORY
        finally:
            os._exit(status)

    def _answer(self, url: str, page_id: str, path: str) -> dict[str, object]:
        try:
            text = read_text(Path(path), page_id)
        except Exception as error:
            return {"unreadable": f"{path}: {error}"}
        before = time.process_time(), peak_memory()
        # The signal's default action ends the process, even inside C code.
        signal.setitimer(signal.ITIMER_REAL, self._limits.seconds)
        parse = read_page(
            self._library, page_id, url, text, lambda field: _TRACE.pack_into(self._trace, 0, field.encode(), *before)
        )
        signal.setitimer(signal.ITIMER_REAL, 0)
        if parse.memory > self._limits.memory:
            self._trace[0] = 0  # It is not known in which field.
            raise MemoryError
        return parse._asdict()

    def _obituary(self, status: int, usage: resource.struct_rusage) -> Parse:
        field, time_before, peak_before = _TRACE.unpack(self._trace)
        stop: Stop = {"cause": "died", "field": field.decode(), "detail": f"the interpreter exited with {status}"}
        if status == -signal.SIGALRM:
            stop.update({"cause": "timeout", "detail": f"it took more than {self._limits.seconds:g} s"})
        elif status == _OUT_OF_MEMORY:
            stop.update({"cause": "memory", "detail": f"it took more than {self._limits.memory >> 20} MiB"})
        elif status < 0:
            stop["detail"] = f"the interpreter died ({signal.strsignal(-status)})"
        errors = no_errors()
        errors["stop"] = stop
        duration = max(0.0, usage.ru_utime + usage.ru_stime - time_before)
        return Parse("", self._library.fields, {}, errors, duration, max(0, peak_memory(usage) - peak_before))

    def _send(self, answer: dict[str, object]) -> None:
        self._answers.write(json.dumps(answer).encode() + b"\n")
        self._answers.flush()


if __name__ == "__main__":
    seconds, memory, checkout = json.loads(sys.argv[1])
    Zygote(Limits(seconds, memory), checkout).serve()
    os._exit(0)  # Tidying up the library would take longer than a page.
