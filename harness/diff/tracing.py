"""Find the changed lines that no page runs. This is a run of its own, since tracing would bend every cost."""

import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path

from harness.diff.changed_lines import Changed, changed_lines
from harness.diff.result import ChangedLine, ChangedLines
from harness.probe.reader import PageParser, UnreadablePageError
from harness.records.parsing import LIBRARY, Environment, PageToParse
from harness.releases.launching import probe_variables
from harness.releases.reach import files_of_scrapers
from harness.report import terminal
from harness.steps.probing import PAGES_A_WORKER
from harness.steps.workspace import HostSample, Workspace


def trace_changed_lines(
    work: Workspace, sides: tuple[Environment, Environment], samples: Mapping[str, HostSample]
) -> ChangedLines:
    """Trace the new lines on the new side, and the removed ones on the old."""
    total, not_run = 0, list[ChangedLine]()
    for side, changed in zip(sides, changed_lines(*map(_root, sides)), strict=True):
        tracer = _Tracer(work, side, changed, {host: samples[host] for host in samples if host in side.scrapers})
        total += sum(map(len, tracer.left.values()))
        tracer.run()
        not_run += (ChangedLine(file, n, side is not sides[1]) for file, lines in tracer.left.items() for n in lines)
    # Shared code comes first: its lines reach every host.
    of_scrapers = set(map(sides[1].file_of, sides[1].scrapers))
    return ChangedLines(total, sorted(not_run, key=lambda line: (line.file in of_scrapers, line)))


def _root(side: Environment) -> Path:
    return Path(side.checkout or side.library.parent)


class _Tracer:
    """Gives one side a page of each host in turn, for as long as that host can reach a line that has not run."""

    def __init__(
        self, work: Workspace, side: Environment, changed: Mapping[str, Changed], samples: Mapping[str, HostSample]
    ) -> None:
        self._work, self._side, self._samples = work, side, samples
        own = files_of_scrapers(_root(side) / LIBRARY, side.scrapers) if changed and samples else {}
        shared = changed.keys() - {file for some in own.values() for file in some}
        self._reach = {host: (own.get(host, set()) & changed.keys()) | shared for host in samples}
        # The scraper of a host without pages is left out, since the report names that host.
        self.left = {file: dict(changed[file]) for some in self._reach.values() for file in some}

    def run(self) -> None:
        hosts = [sample for host, sample in self._samples.items() if self._reach[host]]
        by_host = (self._work.pages_to_parse(sample, sample.to_parse) for sample in hosts)
        if not (pages := [page for turn in zip_longest(*by_host) for page in turn if page]):
            return
        terminal.note(f"Looking for changed lines that no page runs in {self._side.name}")
        with tempfile.TemporaryDirectory(prefix="tardir-") as lent, ThreadPoolExecutor(self._work.jobs) as pool:
            # coverage is lent for this run, so that the release's environment stays as users have it.
            Path(lent, "coverage").symlink_to(str(files("coverage")))
            variables = probe_variables()
            variables["PYTHONPATH"] += f":{lent}"
            # Most changes are run by the first few pages, and need no second process.
            self._trace(iter(pages[:PAGES_A_WORKER]), variables)
            waiting = iter(pages[PAGES_A_WORKER:])
            try:
                list(pool.map(lambda _: self._trace(waiting, variables), range(self._work.jobs)))
            finally:
                self._reach = {host: set() for host in self._reach}  # This ends the other threads, as after Ctrl-C.

    def _trace(self, pages: Iterator[PageToParse], variables: Mapping[str, str]) -> None:
        side, wanted = self._side, (page for page in pages if any(map(self.left.get, self._reach[page.host])))
        if (page := next(wanted, None)) is None:
            return
        reader = PageParser(str(side.python), self._work.limits, side.checkout, variables, traced=list(self.left))
        with closing(reader):
            while page:
                self._work.budget.check()
                with suppress(UnreadablePageError):
                    reader.read(page)
                    for file, lines in self.left.items():
                        run = set(reader.answer["lines"].get(file, ()))
                        for number in [number for number, signs in lines.copy().items() if signs & run]:
                            lines.pop(number, None)
                page = next(wanted, None)
