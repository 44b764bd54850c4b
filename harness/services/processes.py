"""Starting a server, waiting for it, and stopping it."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.errors import TardirError
from harness.services.ports import is_listening

START_SECONDS = 120
# carbon writes out its whole cache before it exits.
STOP_SECONDS = 300
_POLL_SECONDS = 0.05


@contextmanager
def running(
    name: str, command: Sequence[str | Path], port: int, workdir: Path, variables: Mapping[str, str]
) -> Iterator[None]:
    """Run a server, from when it listens on `port` until the block ends. Its output goes to NAME.log in `workdir`."""
    log = workdir / f"{name}.log"
    with log.open("wb") as output:
        # Ctrl-C must not reach the server directly: its owner decides when it may stop.
        server = subprocess.Popen(
            command,
            cwd=workdir,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise TardirError(f"{name} did not start. See {log}.")
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        _stop(server)


def _stop(server: subprocess.Popen[bytes]) -> None:
    """Ask a server to stop. Kill it if that takes too long, or if the wait is interrupted."""
    try:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(STOP_SECONDS)
    finally:
        server.kill()
        server.wait()


def serve_until_interrupted(announcement: str, logs: Path) -> None:
    """Print the announcement, and wait for Ctrl-C, SIGTERM or a closed terminal. Raise if a server ends first."""
    # A shell starts its background jobs with SIGINT ignored, so turn it on again.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Under nohup, SIGHUP is ignored on purpose.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(announcement, "Ctrl-C stops.", sep="\n", flush=True)
        os.wait()  # Returns when any child process ends.
        raise TardirError(f"a server stopped by itself. See the logs in {logs}.")
