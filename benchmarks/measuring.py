"""What a command and everything that it starts take."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness.probe.meter import spent


class Usage(NamedTuple):
    cpu: float
    wall: float
    memory: int  # of the largest process

    def __str__(self) -> str:
        return f"{self.cpu:7.1f} s CPU {self.wall:7.1f} s wall {self.memory / 1e6:6.0f} MB"


def measure(*command: str | Path) -> Usage:
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(output.read().decode())
    cpu, memory = spent(usage)
    return Usage(cpu, time.monotonic() - started, memory)


def tardir(*arguments: str | Path) -> Usage:
    return measure(sys.executable, "-m", "harness", *arguments)


def show(label: str, usage: Usage, remark: str = "") -> None:
    print(f"{label:<34}{usage}   {remark}", flush=True)
