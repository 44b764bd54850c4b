"""Find the changed lines that no page runs. This is a run of its own, since tracing would bend every cost."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from harness.diff.changed_lines import Changed, changed_lines
from harness.probe.reader import PageParser, UnreadablePageError
from harness.records.parsing import LIBRARY, Environment, PageToParse
from harness.releases.launching import probe_variables
from harness.releases.reach import files_of_scrapers
from harness.report import terminal
from harness.steps.probing import PAGES_PER_WORKER
from harness.steps.workspace import HostSample, Workspace


class ChangedLine(NamedTuple):
    """A line of the library that differs between the sides."""

    file: str  # from the folder that holds the library
    number: int
    is_removed: bool  # then it is the old side's


class ChangedLines(NamedTuple):
    """How much of the change the pages have tested."""

    total: int
    not_run: Sequence[ChangedLine]


def trace_changed_lines(
    work: Workspace, sides: tuple[Environment, Environment], samples: Mapping[str, HostSample]
) -> ChangedLines:
    """Trace the new lines on the new side, and the removed ones on the old."""
    total = 0
    not_run: list[ChangedLine] = []
    for side, changed in zip(sides, changed_lines(*map(_root, sides)), strict=True):
        tracer = _Tracer(work, side, changed, {host: samples[host] for host in samples if host in side.scrapers})
        total += sum(map(len, tracer.not_run.values()))
        tracer.run()
        is_removed = side is not sides[1]
        not_run += (ChangedLine(file, n, is_removed) for file, lines in tracer.not_run.items() for n in lines)
    # Shared code comes first: its lines reach every host.
    of_scrapers = set(map(sides[1].file_of, sides[1].scrapers))
    return ChangedLines(total, sorted(not_run, key=lambda line: (line.file in of_scrapers, line)))


def _root(side: Environment) -> Path:
    return Path(side.checkout or side.library.parent)


class _Tracer:
    """Parses pages with one side under coverage, and strikes the changed lines that run off `not_run`.

    Hosts take turns. A host's pages are skipped once no changed line is left in the files that its scraper uses.
    """

    def __init__(
        self, work: Workspace, side: Environment, changed: Mapping[str, Changed], samples: Mapping[str, HostSample]
    ) -> None:
        self._work, self._side, self._samples = work, side, samples
        own = files_of_scrapers(_root(side) / LIBRARY, side.scrapers) if changed and samples else {}
        shared = changed.keys() - {file for some in own.values() for file in some}
        self._files_of_host = {host: (own.get(host, set()) & changed.keys()) | shared for host in samples}
        # The scraper of a host without pages is left out, since the report names that host.
        self.not_run = {file: dict(changed[file]) for some in self._files_of_host.values() for file in some}

    def run(self) -> None:
        hosts = [sample for host, sample in self._samples.items() if self._files_of_host[host]]
        by_host = (self._work.pages_to_parse(sample, sample.to_parse) for sample in hosts)
        pages = [page for turn in zip_longest(*by_host) for page in turn if page]
        if not pages:
            return
        terminal.note(f"Looking for changed lines that no page runs in {self._side.name}")
        with tempfile.TemporaryDirectory(prefix="tardir-") as lent, ThreadPoolExecutor(self._work.jobs) as pool:
            # coverage is lent for this run, so that the release's environment stays as users have it.
            Path(lent, "coverage").symlink_to(str(files("coverage")))
            variables = probe_variables()
            variables["PYTHONPATH"] += f":{lent}"
            # Most changes are run by the first few pages, and need no second process.
            self._trace(iter(pages[:PAGES_PER_WORKER]), variables)
            waiting = iter(pages[PAGES_PER_WORKER:])
            try:
                list(pool.map(lambda _: self._trace(waiting, variables), range(self._work.jobs)))
            finally:
                # This ends the other threads, as after Ctrl-C.
                self._files_of_host = {host: set() for host in self._files_of_host}

    def _trace(self, pages: Iterator[PageToParse], variables: Mapping[str, str]) -> None:
        """Parse pages in one process until none is left that could run a new line. Threads share the iterator."""
        side = self._side
        wanted = (page for page in pages if any(self.not_run.get(file) for file in self._files_of_host[page.host]))
        page = next(wanted, None)
        if page is None:
            return
        reader = PageParser(str(side.python), self._work.limits, side.checkout, variables, traced=list(self.not_run))
        with closing(reader):
            while page:
                self._work.budget.check()
                with suppress(UnreadablePageError):
                    reader.read(page)
                    for file, lines in self.not_run.items():
                        run = set(reader.answer["lines"].get(file, ()))
                        for number in [number for number, reported in lines.copy().items() if reported & run]:
                            lines.pop(number, None)
                page = next(wanted, None)
