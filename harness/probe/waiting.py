"""Time limits that a pause of the machine cannot use up.

A laptop may be suspended, or a job stopped, in the middle of a parse. So a limit is counted down in a hundred ticks,
and not read from the clock: a pause of any length then costs only one tick.

`time_limit` limits the wall time of a block in this process. `wait_for` limits only the time that a child spends asleep
or blocked, so that a busy machine does not count against it. A child that spins is ended by its own limit on CPU time:
`zygote.py` sets that.
"""

import os
import resource
import select
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

_TICKS = 100


class OverTimeError(BaseException):
    """The block under `time_limit` took too long. It is no Exception, so that the library does not swallow it."""


def wait_for(
    child: int, pipe: int, seconds: float, is_timed: Callable[[], bool]
) -> tuple[int | None, resource.struct_rusage]:
    """Give a child's exit code and usage. Kill it, and give None, once it has slept or blocked for `seconds`.

    The child holds the other end of `pipe`, which closes when it exits. Time counts only while `is_timed()`.
    """
    ticks = 0
    while ticks < _TICKS:
        has_ended = select.select([pipe], [], [], seconds / _TICKS)[0]
        # A process that the child started may keep the pipe open, so the child is asked in any case.
        ended, status, usage = os.wait4(child, 0 if has_ended else os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status), usage
        if is_timed() and not _wants_cpu(child):
            ticks += 1
    os.kill(child, signal.SIGKILL)
    return None, os.wait4(child, 0)[2]


def _wants_cpu(process: int) -> bool:
    """Tell whether a process is running or waiting for a core, which is not sleep. Always False but on Linux."""
    try:
        stat = Path(f"/proc/{process}/stat").read_bytes()
    except OSError:
        return False
    # The line reads "PID (NAME) STATE ...", and the name may itself have spaces and brackets.
    _, _, after_name = stat.rpartition(b")")
    state = after_name.split()[0]
    return state == b"R"


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OverTimeError in the block once it has run for `seconds`."""
    ticks = count(1)

    def tick(*_: object) -> None:
        if next(ticks) >= _TICKS:
            raise OverTimeError

    before = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, seconds / _TICKS, seconds / _TICKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
