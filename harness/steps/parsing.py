"""The parse stage: run pytest in one environment on the pages that it has not seen, and store what comes back."""

import json
import logging
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

from harness.errors import TardirError
from harness.records.content import Sample
from harness.records.parsing import Environment, PageToParse, Parse
from harness.releases.launching import probe_variables
from harness.report import terminal
from harness.steps.workspace import Workspace

log = logging.getLogger(__name__)
# pytest keeps every test in memory, in every worker.
PAGES_A_SESSION = 5000
# A worker takes about as long to start as this many pages take to parse.
PAGES_A_WORKER = 12
_SECONDS_BETWEEN_COMMITS = 2


def parse_samples(work: Workspace, environment: Environment, samples: Iterable[Sample]) -> None:
    pages = _pages_to_parse(work, environment, samples)
    with terminal.progress(f"Parsing with {environment.name}", len(pages)) as advance:
        for start in range(0, len(pages), PAGES_A_SESSION):
            work.budget.check()
            _run_session(work, environment, pages[start : start + PAGES_A_SESSION], advance)


def _pages_to_parse(work: Workspace, environment: Environment, samples: Iterable[Sample]) -> list[PageToParse]:
    """A page of every host in turn, so that a run that is cut short says something of each."""
    by_sample = [
        [
            PageToParse(sample.host, page.url, page.page_id, str(work.cache.path(sample.host, page.record_id)))
            for page in work.store.unparsed(environment, sample, work.limits)
            if page.page_id and page.record_id
        ]
        for sample in samples
        if sample.host in environment.scrapers
    ]
    in_turn = (page for turn in zip_longest(*by_sample) for page in turn if page and Path(page.path).is_file())
    return list({page.page_id: page for page in in_turn}.values())


def _run_session(
    work: Workspace, environment: Environment, pages: Sequence[PageToParse], advance: Callable[[int], None]
) -> None:
    waiting: list[tuple[str, Parse]] = []
    received, last_commit, rest = 0, time.monotonic(), b""
    try:
        with _pytest(work, environment, pages) as facts:
            while True:
                work.budget.check()
                if select.select([facts], [], [], 0.5)[0]:
                    if not (piece := os.read(facts, 2**20)):
                        break
                    *lines, rest = (rest + piece).split(b"\n")
                    waiting += ((host, Parse(*parse)) for host, parse in map(json.loads, lines))
                    received += len(lines)
                    advance(len(lines))
                if waiting and time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                    work.store.add_parses(environment, waiting, work.limits)
                    waiting, last_commit = [], time.monotonic()
    finally:
        work.store.add_parses(environment, waiting, work.limits)
    if received < len(pages):
        log.warning("%d cached pages are damaged; `tardir cache verify` names them", len(pages) - received)


@contextmanager
def _pytest(work: Workspace, environment: Environment, pages: Sequence[PageToParse]) -> Iterator[int]:
    """Gives a pipe with a line of facts for each page."""
    workers = min(work.jobs, len(pages) // PAGES_A_WORKER)
    with tempfile.TemporaryDirectory(prefix="tardir-") as name, tempfile.TemporaryFile() as output:
        folder = Path(name)
        (folder / "pytest.ini").touch()  # Or pytest would look upwards for somebody else's configuration.
        (folder / "job.pages.json").write_text(
            json.dumps({"limits": work.limits, "checkout": environment.checkout, "pages": pages})
        )
        facts, their_end = os.pipe()
        command = [
            *(str(environment.python), "-m", "pytest", "job.pages.json", "-q", "-x", "--assert=plain"),
            *("-p", "harness.probe.plugin", "--tardir-facts", f"/dev/fd/{their_end}"),
            *("-p", "pytest_benchmark.plugin", "--benchmark-quiet"),
            *(("-p", "xdist.plugin", "-n", str(workers), "--max-worker-restart=0") if workers > 1 else ()),
            *(f"-pno:{unused}" for unused in ("cacheprovider", "logging", "tmpdir", "unraisableexception")),
        ]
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
        os.close(their_end)
        try:
            yield facts
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            os.close(facts)
            process.wait()
        if process.returncode:
            output.seek(0)
            lines = output.read().decode(errors="replace").splitlines()
            reason = next((line for line in reversed(lines) if "Error" in line), f"status {process.returncode}")
            raise TardirError(f"pytest failed in the environment of {environment.name}: {reason}")
