"""The fix step: search for the patches of many hosts at once, one run of the probe for each round of trials."""

import logging
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import SelectolaxError

from harness.dates import today
from harness.errors import FAULTS_OF_TARDIR, TardirError
from harness.fix import new_cases
from harness.fix.gate import PageRole
from harness.fix.library import LibrarySource
from harness.fix.proposal import FixResult, Proposal, RefreshedCase, wrong_fields
from harness.fix.search import Search, SearchResult, TrialPage, TrialRun, Trying, Verdicts
from harness.fix.shared_tests import Calls
from harness.judge.causes import costly_faults
from harness.phrases import count
from harness.records.content import Sample, SampledPage
from harness.records.observations import StoredParse
from harness.records.parsing import LIBRARY, Environment, PageToParse
from harness.records.stated import PageReading
from harness.report import terminal
from harness.steps import looking
from harness.steps.judging import SampleJudge, judge_of, verdicts_of
from harness.steps.page_cache import PageCache
from harness.steps.probing import parse_pages
from harness.steps.workspace import HostSample, Workspace
from harness.upstream import cases, formats

log = logging.getLogger(__name__)
NO_FAULT = "no fault on its pages"
# The readings of a batch's pages stay in memory.
_PAGES_A_BATCH = 400
_MOST_OTHER_DATES, _MOST_PAGES_BESIDES = 3, 10


class _PageUnderTest(NamedTuple):
    """A trial page, and what it takes to parse and judge it."""

    host: str
    page: SampledPage
    cache: PageCache
    judge: SampleJudge

    @property
    def to_parse(self) -> PageToParse:
        path = self.cache.path(self.host, self.page.record_id)
        return PageToParse(self.host, self.page.url, self.page.page_id or "", str(path))

    def load(self) -> tuple[PageReading, str] | None:
        reading, text = self.judge.reading(self.page), self.cache.text(self.host, self.page)
        return (reading, text) if reading and text else None


class PatchedCopy:
    """A scratch copy of the library, which is run like a checkout. Its parses are not stored."""

    def __init__(self, original: Environment, root: Path) -> None:
        self._originals: dict[Path, bytes | None] = {}
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(original.library, root / LIBRARY, ignore=ignored, copy_function=shutil.copyfile)
        self.environment = replace(original, name="a patched copy", library=root / LIBRARY, release=None)
        self.cache = PageCache(root)  # for the pages of test cases

    def patch(self, sources: Mapping[str, str]) -> None:
        """Give these files a new text, and all others their original one."""
        for path, content in self._originals.items():
            path.unlink() if content is None else path.write_bytes(content)
        paths = {self.environment.library.parent / file: source for file, source in sources.items()}
        self._originals = {path: path.read_bytes() if path.exists() else None for path in paths}
        for path, source in paths.items():
            path.write_bytes(source.encode())

    def verdicts(self, work: Workspace, wanted: Sequence[Mapping[int, _PageUnderTest]]) -> list[Verdicts]:
        """Parse all of these pages in one run, and judge each."""
        pages, parses = list({each.to_parse: None for some in wanted for each in some.values()}), {}
        terminal.note(f"Trying {count(len(wanted), 'scraper')} on {count(len(pages))}")
        for page, parse in parse_pages(self.environment, pages, jobs=work.jobs, limits=work.limits, budget=work.budget):
            if parse is None:
                raise TardirError(f"{page.url} was pruned from the cache, or is damaged. Name its --source.")
            parses[page] = StoredParse(parse, "")
        return [
            {at: each.judge.verdict(each.page, parses[each.to_parse]) for at, each in some.items()} for some in wanted
        ]


@contextmanager
def patched_copy(original: Environment) -> Iterator[PatchedCopy]:
    """Make the copy, and remove it afterwards."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        yield PatchedCopy(original, Path(folder))


@dataclass
class HostSearch:
    """One host's search."""

    host: str
    pages: list[_PageUnderTest] = field(default_factory=list)
    described: dict[int, TrialPage] = field(default_factory=dict)
    cases: dict[int, cases.Case] = field(default_factory=dict)
    untested: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, work: Workspace, sample: HostSample, own: SampleJudge) -> "HostSearch":
        """Begin with a sample's recipes."""
        job = cls(sample.host)
        for page in (page for page in sample.to_parse.values() if not page.skipped):
            job.add(_PageUnderTest(sample.host, page, work.cache, own), "sample")
        return job

    def add(self, page: _PageUnderTest, role: PageRole, name: str = "") -> int:
        """Add a page, and give its position."""
        self.described[len(self.pages)] = TrialPage(page.host, role, name or page.page.url, page.load)
        self.pages.append(page)
        return len(self.pages) - 1


class Fixer:
    """Finds the patches for the hosts of one release or checkout."""

    def __init__(self, work: Workspace, environment: Environment, copy: PatchedCopy, shared: Calls) -> None:
        self._shared = shared
        self.work, self.library, self._copy = work, LibrarySource(environment), copy
        self._original = self.library  # without the scrapers that `add` is trying
        self._patched_by: dict[str, str] = {}

    def outcomes(self, samples: Sequence[HostSample], case_url: str | None = None) -> Iterator[FixResult]:
        """Yield the tested patches, or why there are none, for each of these parsed samples."""
        waiting = list(samples)
        while waiting:
            searches: list[tuple[HostSearch, Trying[SearchResult]]] = []
            reached: set[str] = set()
            later = []
            while waiting and sum(len(job.pages) for job, _ in searches) < _PAGES_A_BATCH:
                self.work.budget.check()
                sample = waiting.pop(0)
                if (files := self.library.files_reached_by(sample.host)) & reached:  # Each patch must be tried alone.
                    later.append(sample)
                elif isinstance(search := self.search_for(sample), str):
                    yield FixResult(sample.host, reason=search)
                else:
                    searches.append(search)
                    reached |= files
            waiting += later
            outcomes = list(self._run(searches))
            best = [each.proposals[0] for each in outcomes if each.proposals]
            self._copy.patch({each.file: each.new_text for each in best})
            new_cases.add_cases(self.work, self._original.environment, self._copy.environment, best, case_url)
            yield from outcomes

    def search_for(self, sample: HostSample) -> tuple[HostSearch, Trying[SearchResult]] | str:
        """Prepare a host's search, or say why it needs none."""
        work, library, host = self.work, self.library, sample.host
        job, own = HostSearch(host), judge_of(work, sample)
        verdicts = verdicts_of(work, library.environment, sample, own).values()
        before = {
            job.add(_PageUnderTest(host, v.page, work.cache, own), "sample"): v for v in verdicts if v.score is not None
        }
        if not before:
            return "its scraper needs the network, so no patch can be tested"
        if not any(verdict.losses for verdict in before.values()):
            return NO_FAULT
        if not (scraper := library.scraper_of(host)).definition:
            return "its scraper has no file of its own"
        relatives = library.relatives_of(host)
        self._add_witnesses(job, sample, relatives)
        job.untested = [other for other in relatives if all(page.host != other for page in job.pages)]
        constants = None if relatives else library.static_fields
        common = {where: calls[host] for where, calls in self._shared.items() if host in calls and len(calls) > 1}
        faults = (fault for verdict in before.values() for fault in costly_faults(verdict))
        shared = {fault.field: common[fault.function] for fault in faults if fault.function in common}
        return job, Search(scraper, job.described, before, constants, job.untested, shared).run()

    def _add_witnesses(self, job: HostSearch, present: HostSample, relatives: Sequence[str]) -> None:
        """Add stored pages of other dates and of the hosts that run the same code, and a checkout's test cases."""
        work, environment = self.work, self.library.environment
        related = looking.stored_samples(work, relatives).values()
        others: list[tuple[PageRole, HostSample]] = [("relative", sample) for sample in related]
        others += (("other date", sample) for sample in _of_other_dates(work, present))
        for role, sample in others:
            own, seen = judge_of(work, sample), {each.page.page_id for each in job.pages}
            unseen = [page for name, page in sample.sample.recipes.items() if name not in seen]
            for page in unseen[:_MOST_PAGES_BESIDES]:
                if work.cache.text(sample.host, page) is not None:
                    job.add(_PageUnderTest(sample.host, page, work.cache, own), role)
        for case in cases.cases_of(environment, [job.host, *relatives]):
            page = cases.add_page(self._copy.cache, case.host, case.text)
            own = SampleJudge(self._copy.cache, Sample(case.host, (page,)), work.team.policy(case.host), {})
            job.cases[job.add(_PageUnderTest(case.host, page, self._copy.cache, own), "case", case.file)] = case

    def _run(self, searches: Sequence[tuple[HostSearch, Trying[SearchResult]]]) -> Iterator[FixResult]:
        answers: list[tuple[HostSearch, Trying[SearchResult], Verdicts | None]] = [(*each, None) for each in searches]
        while answers:
            trials: list[tuple[HostSearch, Trying[SearchResult], TrialRun]] = []
            for job, search, verdicts in answers:
                self.work.budget.check()
                try:
                    trials.append((job, search, next(search) if verdicts is None else search.send(verdicts)))
                except StopIteration as end:
                    yield self._outcome(job, end.value)
                except (*FAULTS_OF_TARDIR, SelectolaxError, SyntaxError) as error:  # One host must not stop the rest.
                    log.debug("searching for %s", job.host, exc_info=True)
                    yield FixResult(job.host, reason=f"a fault in tardir: {error!r}")
            self._copy.patch({self.library.files[job.host]: trial.source for job, _, trial in trials})
            wanted = [{at: job.pages[at] for at in trial.positions} for job, _, trial in trials]
            found = self._copy.verdicts(self.work, wanted) if trials else []
            answers = [(job, search, verdicts) for (job, search, _), verdicts in zip(trials, found, strict=True)]

    def _outcome(self, job: HostSearch, finding: SearchResult) -> FixResult:
        alike: dict[str, list[str]] = {}
        for name, reason in finding.reasons.items():
            alike.setdefault(reason, []).append(name)
        reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in alike.items())
        return FixResult(job.host, self.proposals(job, finding), reasons)

    def proposals(self, job: HostSearch, finding: SearchResult) -> list[Proposal]:
        """Give the safe patch and the draft of a finding, as far as it has them."""
        file, proposals = self.library.files[job.host], []
        for patch in filter(None, (finding.safe, finding.draft)):
            proposal = Proposal(job.host, file, self.library.text_of(file), finding, patch, untested=job.untested)
            for at, case in job.cases.items():
                old, new = finding.before[at].parse, patch.after[at].parse
                if fields := formats.newly_failing(case.expected, old, new):
                    expected = formats.refreshed(case.expected, fields, new, self.library.environment)
                    texts = self.library.text_of(case.file), formats.case_json(expected)
                    faults = [name for name in wrong_fields(patch.after[at]) if name in fields]
                    proposal.refreshed.append(RefreshedCase(case.file, fields, *texts, faults))
            proposals.append(proposal)
        if finding.safe and (first := self._patched_by.setdefault(file, job.host)) != job.host:
            return [replace(proposals[-1], objections=[f"it edits the same file as the patch for {first}"])]
        return proposals


def _of_other_dates(work: Workspace, present: HostSample) -> Iterator[HostSample]:
    """Yield the newest stored samples that have other pages than the present one."""
    seen, found = set(present.sample.recipes), 0
    for sample in map(work.load, looking.stored_samplings(work.history(present.host), today())):
        if found < _MOST_OTHER_DATES and sample.sample.recipes.keys() - seen:
            seen.update(sample.sample.recipes)
            found += 1
            yield sample
