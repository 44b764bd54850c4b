"""What a command and everything that it starts take."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from harness.probe.meter import spent


class Usage(NamedTuple):
    """The seconds and bytes that a command took."""

    cpu: float
    wall: float
    memory: int  # of the largest process

    def __str__(self) -> str:
        return f"{self.cpu:7.1f} s CPU {self.wall:7.1f} s wall {self.memory / 1e6:6.0f} MB"


def measure(*command: str | Path, statuses: Collection[int] = (0,)) -> Usage:
    """Run a command. If it ends with none of these statuses, exit with its output."""
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            output.seek(0)
            sys.exit(output.read().decode())
    cpu, memory = spent(usage)
    return Usage(cpu, time.monotonic() - started, memory)


def tardir(*arguments: str | Path, statuses: Collection[int] = (0,)) -> Usage:
    """Run the `tardir` command."""
    return measure(sys.executable, "-m", "harness", *arguments, statuses=statuses)


def show(label: str, usage: Usage, remark: str = "") -> None:
    """Print one line of results."""
    print(f"{label:<40}{usage}   {remark}", flush=True)


def ratios(usage: Usage, baseline: Usage) -> str:
    """Say how a usage compares with the baseline's."""
    return f"{usage.cpu / baseline.cpu:.2f}× CPU, {usage.wall / baseline.wall:.2f}× wall"
