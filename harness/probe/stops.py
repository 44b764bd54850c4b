"""Why a copy of the zygote ended without an answer: the scraper passed a limit or died, or the machine ended it.

A `status` is the copy's exit code, or minus the signal that ended it, or None if it was killed for sleeping too long.
"""

import mmap
import resource
import signal
from contextlib import suppress
from pathlib import Path

from harness.records.parsing import Limits, Parse, Stop

# The copy's own exit codes. A scraper that calls os._exit() is unlikely to choose these.
ANSWERED = 101
OUT_OF_MEMORY = 103
FAILED = 104
_OUT_OF_CPU_TIME = -signal.SIGPROF  # The zygote's timer sends this signal.
# The address space grows ahead of resident memory, which is what the limit is about.
_ADDRESS_SPACE_SLACK = 128 * 2**20


def limit_memory(limits: Limits) -> str | None:
    """Let this process and its copies grow by no more than a page's limit.

    If the machine already has a lower limit, give its name, such as "ulimit -v".
    """
    most = limits.memory + _ADDRESS_SPACE_SLACK
    with suppress(OSError, ValueError):  # Where this cannot be set, the peak is checked afterwards.
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
        most += in_use
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    for name, kind in (("ulimit -v", resource.RLIMIT_AS), ("ulimit -d", resource.RLIMIT_DATA)):
        soft_limit, _ = resource.getrlimit(kind)
        if 0 <= soft_limit < most:  # No limit is -1.
            return name
    return None


def describe_stop(status: int | None, field: str, limits: Limits) -> Stop:
    """Say why a parse stopped in a field.

    A stop is `confirmed` only if one of tardir's own limits caused it. Any other may be chance, such as a kill from
    outside, so `PageParser.read` tries the page again.
    """
    stop: Stop
    if status is None or status == _OUT_OF_CPU_TIME:
        stop = {"cause": "timeout", "field": field, "detail": f"it took more than {limits.seconds:g} s"}
    elif status == OUT_OF_MEMORY:
        stop = {"cause": "memory", "field": field, "detail": f"it took more than {limits.memory // 2**20} MiB"}
    elif status < 0:
        stop = {"cause": "died", "field": field, "detail": f"the interpreter died ({signal.strsignal(-status)})"}
    else:
        stop = {"cause": "died", "field": field, "detail": f"the interpreter exited with {status}"}
    stop["confirmed"] = status in (_OUT_OF_CPU_TIME, OUT_OF_MEMORY)
    return stop


def machine_trouble(status: int | None, parse: Parse, limits: Limits, lower_memory_limit: str | None) -> str | None:
    """Give a message for the user if the machine ended a parse that was still within tardir's limits.

    Such a parse says nothing about the scraper. `lower_memory_limit` is what `limit_memory` returned.
    """
    if status in (None, _OUT_OF_CPU_TIME):
        return None
    was_killed = status == -signal.SIGKILL
    _, hard_cpu_limit = resource.getrlimit(resource.RLIMIT_CPU)
    if status == -signal.SIGXCPU or (was_killed and 0 <= hard_cpu_limit <= parse.duration + 1):
        return "`ulimit -t` allows less than --time-limit. Raise the one or lower the other"
    if parse.memory > limits.memory:
        return None
    if lower_memory_limit:
        return f"`{lower_memory_limit}` allows less than --memory-limit. Raise the one or lower the other"
    if was_killed and parse.memory > _ADDRESS_SPACE_SLACK:  # as by the kernel, when memory runs out
        return "this machine allows less than --memory-limit. Raise the one or lower the other"
    return None
