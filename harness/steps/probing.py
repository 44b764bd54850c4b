"""Run pytest with the probe's plugin in one environment, and hand back what each page gave.

The work goes in as a JSON *job file*, of which the plugin makes one test a page. The results come back through a pipe,
as one line of JSON a test.
"""

import json
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from harness.budget import Budget
from harness.errors import TardirError
from harness.phrases import some_of
from harness.records.parsing import Environment, Limits, PageToParse, Parse
from harness.releases.launching import probe_variables

# pytest keeps every test in memory, in every worker.
PAGES_PER_SESSION = 5000
# Starting a worker takes as much CPU time as about eight pages. It should have many more to parse.
PAGES_PER_WORKER = 30
_SECONDS_BETWEEN_BUDGET_CHECKS = 0.5
_BYTES_PER_READ = 2**20
# Each would add to the start of a session, or to every test.
_UNUSED_PLUGINS = (
    *("cacheprovider", "capture", "doctest", "faulthandler", "junitxml", "legacypath", "logging", "pastebin"),
    *("setuponly", "setupplan", "skipping", "subtests", "threadexception", "tmpdir", "unittest"),
    *("unraisableexception", "warnings"),
)


def parse_pages(
    environment: Environment, pages: Sequence[PageToParse], *, jobs: int, limits: Limits, budget: Budget
) -> Generator[tuple[PageToParse, Parse | None], None, None]:
    """Yield every page with its parse as it is done, or with None if its cached file is gone or damaged.

    Raises OutOfTimeError when the budget is spent, and TardirError at the end if the machine's own limits ended some
    parses. Closing the generator kills its processes. Several threads may each run one.
    """
    troubles = {}
    for start in range(0, len(pages), PAGES_PER_SESSION):
        budget.check()
        part = pages[start : start + PAGES_PER_SESSION]
        workers = min(jobs, len(part) // PAGES_PER_WORKER)
        options = ["-p", "xdist.plugin", "-n", str(workers), "--max-worker-restart=0"] if workers > 1 else []
        job = {"limits": limits, "checkout": environment.checkout, "pages": part}
        with closing(run_job(environment, "job.pages.json", job, len(part), budget, options)) as lines:
            for position, parse in map(json.loads, lines):
                page = part[position]
                if isinstance(parse, str):  # why the machine, and not the scraper, ended it
                    troubles[page.url] = parse
                elif parse:
                    yield page, Parse(*parse)
                else:
                    yield page, None
    if troubles:
        raise TardirError(f"{some_of(list(troubles), 2)} could not be parsed, since {max(troubles.values())}.")


def run_job(
    environment: Environment, name: str, job: object, tests: int, budget: Budget, options: Sequence[str] = ()
) -> Generator[bytes, None, None]:
    """Run pytest on a job file of that name, and yield each test's line of facts. Raise if any test gives none."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder, tempfile.TemporaryFile() as output:
        Path(folder, "pytest.ini").touch()  # Or pytest would look upwards for somebody else's configuration.
        Path(folder, name).write_text(json.dumps(job))
        facts, their_end = os.pipe()
        command = [*_pytest_command(environment, name, their_end), *options]
        with closing(os.fdopen(facts, "rb")):
            try:
                # In a session of its own, Ctrl-C cannot reach a page's process and be recorded as its crash.
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=probe_variables(),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    pass_fds=[their_end],
                    start_new_session=True,
                )
            finally:
                os.close(their_end)
            try:
                for line in _lines(facts, budget):
                    if line.startswith(b'"'):  # A JSON text, in the place of a test's facts, is an error.
                        raise TardirError(f"pytest failed in the environment of {environment.name}: {json.loads(line)}")
                    tests -= 1
                    yield line
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
            finally:
                process.wait()
        if tests:
            output.seek(0)
            said = output.read().decode(errors="replace").splitlines()
            reason = next((line for line in reversed(said) if "Error" in line), f"status {process.returncode}")
            raise TardirError(f"pytest failed in the environment of {environment.name}: {reason}")


def _pytest_command(environment: Environment, job_file: str, pipe: int) -> list[str]:
    return [
        *(str(environment.python), "-m", "pytest", job_file, "-q", "--assert=plain", "--tb=no", "-rN"),
        *("-p", "harness.probe.plugin", "--tardir-facts", f"/dev/fd/{pipe}"),
        *("-p", "pytest_benchmark.plugin", "--benchmark-quiet"),
        *(f"-pno:{unused}" for unused in _UNUSED_PLUGINS),
    ]


def _lines(pipe: int, budget: Budget) -> Iterator[bytes]:
    """Yield a pipe's lines until it is closed. Raise as soon as the budget is spent, even while nothing comes."""
    rest = b""
    while True:
        budget.check()
        if select.select([pipe], [], [], _SECONDS_BETWEEN_BUDGET_CHECKS)[0]:
            piece = os.read(pipe, _BYTES_PER_READ)
            if not piece:
                return
            *lines, rest = (rest + piece).split(b"\n")
            yield from lines
