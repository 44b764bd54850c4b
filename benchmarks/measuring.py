"""What a command and everything that it starts take."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from harness.probe.meter import spent

# A program's peak memory begins at that of the process that starts it, so a small one does.
_STARTER = """
import os, sys
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
print([os.waitstatus_to_exitcode(status), *usage])
"""


class Usage(NamedTuple):
    """The seconds and bytes that a command took."""

    cpu: float
    wall: float
    memory: int  # of the largest process

    def __str__(self) -> str:
        return f"{self.cpu:7.1f} s CPU {self.wall:7.1f} s wall {self.memory / 1e6:6.0f} MB"


def measure(*command: str | Path, statuses: Collection[int] = (0,)) -> Usage:
    """Run a command. If it ends with none of these statuses, exit with its output."""
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-Sc", _STARTER, *command], capture_output=True, errors="replace", check=True
    )
    status, *usage = json.loads(done.stdout)
    if status not in statuses:
        sys.exit(done.stderr)
    cpu, memory = spent(resource.struct_rusage(usage))
    return Usage(cpu, time.monotonic() - started, memory)


def tardir(*arguments: str | Path, statuses: Collection[int] = (0,)) -> Usage:
    """Run the `tardir` command."""
    return measure(sys.executable, "-m", "harness", *arguments, statuses=statuses)


def show(label: str, usage: Usage, remark: str = "") -> None:
    """Print one line of results."""
    print(f"{label:<44}{usage}   {remark}", flush=True)


def ratios(usage: Usage, baseline: Usage) -> str:
    """Say how a usage compares with the baseline's."""
    return f"{usage.cpu / baseline.cpu:.2f}× CPU, {usage.wall / baseline.wall:.2f}× wall"
