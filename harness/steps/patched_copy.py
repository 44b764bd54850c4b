"""A scratch copy of the library, in which patched scrapers are run. Their parses are not stored."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness.errors import TardirError
from harness.fix.search import Verdicts
from harness.records.observations import StoredParse
from harness.records.parsing import LIBRARY, Environment
from harness.steps.judging import SampleJudge
from harness.steps.probing import parse_pages
from harness.steps.workspace import HostSample, Workspace


class PatchedCopy:
    """The copy, which is a checkout like any other."""

    def __init__(self, work: Workspace, original: Environment, root: Path) -> None:
        self._work, self._original, self._patched = work, original, list[str]()
        shutil.copytree(original.library, root / LIBRARY, ignore=shutil.ignore_patterns("__pycache__"))
        self.environment = replace(original, name="a patched copy", library=root / LIBRARY, release=None)

    def patch(self, sources: Mapping[str, str]) -> None:
        """Give these files a new text, and all others their original one."""
        root = self.environment.library.parent
        for file in self._patched:
            (root / file).write_bytes((self._original.library.parent / file).read_bytes())
        for file, source in sources.items():
            (root / file).unlink()  # A copy of a read-only file is read-only.
            (root / file).write_bytes(source.encode())
        self._patched = list(sources)

    def verdicts(self, samples: Sequence[tuple[HostSample, SampleJudge]]) -> list[Verdicts]:
        """Parse the wanted pages of all these samples in one run, and judge each."""
        work, parses = self._work, {}
        pages = list({page: None for sample, _ in samples for page in work.pages_to_parse(sample, sample.to_parse)})
        for page, parse in parse_pages(self.environment, pages, jobs=work.jobs, limits=work.limits, budget=work.budget):
            if parse is None:
                raise TardirError(f"{page.url} was pruned from the cache, or is damaged. Name its --source.")
            parses[page.page_id] = StoredParse(parse, "")
        return [
            {
                at: own.verdict(page, parses[page.page_id])
                for at, page in sample.pages.items()
                if page.page_id in sample.to_parse
            }
            for sample, own in samples
        ]


@contextmanager
def patched_copy(work: Workspace, original: Environment) -> Iterator[PatchedCopy]:
    """Make the copy, and remove it afterwards."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        yield PatchedCopy(work, original, Path(folder))
