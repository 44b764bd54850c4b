"""Runs the searches of many hosts side by side, and turns what they find into proposals.

A search (`search.py`) runs no scraper itself: it asks for trial runs. `Fixer` takes the next trial run of every search,
writes all of the patched scrapers into one copy of the library, and runs the probe once for the whole round.
"""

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
from harness.fix.search import Search, SearchResult, SearchSteps, TrialPage, TrialRun, Verdicts
from harness.fix.shared_tests import CallsByFunction
from harness.judge.faults import costly_faults
from harness.phrases import count
from harness.records.checks import Call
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
# Hosts are searched in batches of about this many pages, because the readings of a batch's pages stay in memory.
_PAGES_PER_BATCH = 400
_MOST_OTHER_DATES = 3
_MOST_PAGES_OF_OTHER_SAMPLE = 10  # of another date, or of a relative


class _PageUnderTest(NamedTuple):
    """A trial page, with what it takes to parse and judge it."""

    host: str
    page: SampledPage
    cache: PageCache
    judge: SampleJudge

    @property
    def to_parse(self) -> PageToParse:
        """The page as the probe is given it."""
        path = self.cache.path(self.host, self.page.record_id)
        return PageToParse(self.host, self.page.url, self.page.page_id or "", str(path))

    def load(self) -> tuple[PageReading, str] | None:
        """Give the page's reading and its HTML, or None if the cache has lost it."""
        reading, text = self.judge.reading(self.page), self.cache.text(self.host, self.page)
        return (reading, text) if reading and text else None


class PatchedCopy:
    """A scratch copy of the library, which is run like a checkout. Its parses are not stored."""

    def __init__(self, original: Environment, root: Path) -> None:
        self._originals: dict[Path, bytes | None] = {}  # of the files that are patched now; None for a new file
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(original.library, root / LIBRARY, ignore=ignored, copy_function=shutil.copyfile)
        self.environment = replace(original, name="a patched copy", library=root / LIBRARY, release=None)
        self.cache = PageCache(root)  # for the pages of test cases

    def patch(self, sources: Mapping[str, str]) -> None:
        """Give the files in `sources` a new text, and all others their original one."""
        for path, content in self._originals.items():
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content)
        paths = {self.environment.library.parent / file: source for file, source in sources.items()}
        self._originals = {path: path.read_bytes() if path.exists() else None for path in paths}
        for path, source in paths.items():
            path.write_bytes(source.encode())

    def verdicts(self, work: Workspace, wanted: Sequence[Mapping[int, _PageUnderTest]]) -> list[Verdicts]:
        """Parse the pages of several hosts in one run of the probe, and give each host's verdicts by position."""
        pages = list(dict.fromkeys(each.to_parse for of_host in wanted for each in of_host.values()))
        parses = {}
        terminal.note(f"Trying {count(len(wanted), 'scraper')} on {count(len(pages))}")
        for page, parse in parse_pages(self.environment, pages, jobs=work.jobs, limits=work.limits, budget=work.budget):
            if parse is None:
                raise TardirError(f"{page.url} was pruned from the cache, or is damaged. Name its --source.")
            parses[page] = StoredParse(parse, "")
        return [
            {at: each.judge.verdict(each.page, parses[each.to_parse]) for at, each in of_host.items()}
            for of_host in wanted
        ]


@contextmanager
def patched_copy(original: Environment) -> Iterator[PatchedCopy]:
    """Copy the library into a temporary folder, which is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        yield PatchedCopy(original, Path(folder))


@dataclass
class HostSearch:
    """The pages that one host's patches are tried on."""

    host: str
    pages: list[_PageUnderTest] = field(default_factory=list)
    trial_pages: dict[int, TrialPage] = field(default_factory=dict)  # the same pages, as the search sees them
    test_cases: dict[int, cases.Case] = field(default_factory=dict)  # the checkout's, by position
    untested: list[str] = field(default_factory=list)  # the relatives that have no pages

    @classmethod
    def of(cls, work: Workspace, sample: HostSample, judge: SampleJudge) -> "HostSearch":
        """Make one that has only the recipe pages of a sample."""
        host_search = cls(sample.host)
        for page in (page for page in sample.wanted_to_parse.values() if not page.skipped):
            host_search.add(_PageUnderTest(sample.host, page, work.cache, judge), "sample")
        return host_search

    def add(self, page: _PageUnderTest, role: PageRole, name: str = "") -> int:
        """Add a page, and give its position."""
        self.trial_pages[len(self.pages)] = TrialPage(page.host, role, name or page.page.url, page.load)
        self.pages.append(page)
        return len(self.pages) - 1


class Fixer:
    """Finds the patches for the hosts of one release or checkout."""

    def __init__(
        self, work: Workspace, environment: Environment, copy: PatchedCopy, shared_calls: CallsByFunction
    ) -> None:
        self._shared_calls = shared_calls
        self.work = work
        self.library = LibrarySource(environment)
        self._copy = copy
        self._original = self.library  # without the scrapers that `add` is trying
        self._patched_by: dict[str, str] = {}  # for each file, the first host that has a safe patch for it

    def results(self, samples: Sequence[HostSample], case_url: str | None = None) -> Iterator[FixResult]:
        """Yield the tested patches, or why there are none, for each of the parsed `samples`."""
        waiting = list(samples)
        while waiting:
            searches: list[tuple[HostSearch, SearchSteps[SearchResult]]] = []
            affected: set[str] = set()
            later = []
            while waiting and sum(len(host_search.pages) for host_search, _ in searches) < _PAGES_PER_BATCH:
                self.work.budget.check()
                sample = waiting.pop(0)
                files = self.library.files_affected_by(sample.host)
                if files & affected:  # Two patches of the same code cannot be tried in one copy.
                    later.append(sample)
                elif isinstance(search := self.search_for(sample), str):
                    yield FixResult(sample.host, reason=search)
                else:
                    searches.append(search)
                    affected |= files
            waiting += later
            results = list(self._run(searches))
            best = [each.proposals[0] for each in results if each.proposals]
            self._copy.patch({each.file: each.new_text for each in best})
            new_cases.add_cases(self.work, self._original.environment, self._copy.environment, best, case_url)
            yield from results

    def search_for(self, sample: HostSample) -> tuple[HostSearch, SearchSteps[SearchResult]] | str:
        """Set up a host's search. If it needs none or can have none, give the reason as text."""
        work, library = self.work, self.library
        host = sample.host
        host_search = HostSearch(host)
        judge = judge_of(work, sample)
        verdicts = verdicts_of(work, library.environment, sample, judge).values()
        before = {}
        for verdict in verdicts:
            if verdict.score is not None:
                at = host_search.add(_PageUnderTest(host, verdict.page, work.cache, judge), "sample")
                before[at] = verdict
        if not before:
            return "its scraper needs the network, so no patch can be tested"
        if not any(verdict.losses for verdict in before.values()):
            return NO_FAULT
        scraper = library.scraper_of(host)
        if not scraper.definition:
            return "its scraper has no file of its own"
        relatives = library.relatives_of(host)
        self._add_other_pages(host_search, sample, relatives)
        host_search.untested = [other for other in relatives if all(page.host != other for page in host_search.pages)]
        constants = None if relatives else library.static_fields
        shared = self._shared_with_others(host, before)
        search = Search(scraper, host_search.trial_pages, before, constants, host_search.untested, shared)
        return host_search, search.run()

    def _shared_with_others(self, host: str, verdicts: Verdicts) -> dict[str, Call]:
        """Give each field whose fault lies in a function of the library that fails on other hosts too."""
        common = {where: calls[host] for where, calls in self._shared_calls.items() if host in calls and len(calls) > 1}
        faults = (fault for verdict in verdicts.values() for fault in costly_faults(verdict))
        return {fault.field: common[fault.function] for fault in faults if fault.function in common}

    def _add_other_pages(self, host_search: HostSearch, present: HostSample, relatives: Sequence[str]) -> None:
        """Add stored pages of other dates and of the hosts that run the same code, and a checkout's test cases."""
        work = self.work
        environment = self.library.environment
        related = looking.stored_samples(work, relatives).values()
        others: list[tuple[PageRole, HostSample]] = [("relative", sample) for sample in related]
        others += (("other date", sample) for sample in _samples_of_other_dates(work, present))
        for role, sample in others:
            judge = judge_of(work, sample)
            seen = {each.page.page_id for each in host_search.pages}
            unseen = [page for name, page in sample.sample.recipes.items() if name not in seen]
            for page in unseen[:_MOST_PAGES_OF_OTHER_SAMPLE]:
                if work.cache.text(sample.host, page) is not None:
                    host_search.add(_PageUnderTest(sample.host, page, work.cache, judge), role)
        for case in cases.cases_of(environment, [host_search.host, *relatives]):
            page = cases.add_page(self._copy.cache, case.host, case.text)
            judge = SampleJudge(self._copy.cache, Sample(case.host, (page,)), work.team.policy(case.host), {})
            at = host_search.add(_PageUnderTest(case.host, page, self._copy.cache, judge), "case", case.file)
            host_search.test_cases[at] = case

    def _run(self, searches: Sequence[tuple[HostSearch, SearchSteps[SearchResult]]]) -> Iterator[FixResult]:
        """Take all searches forward round by round, and yield each host's result when its search ends."""
        answers: list[tuple[HostSearch, SearchSteps[SearchResult], Verdicts | None]] = [
            (*each, None) for each in searches
        ]
        while answers:
            trials: list[tuple[HostSearch, SearchSteps[SearchResult], TrialRun]] = []
            for host_search, search, verdicts in answers:
                self.work.budget.check()
                try:
                    trial = next(search) if verdicts is None else search.send(verdicts)
                    trials.append((host_search, search, trial))
                except StopIteration as end:
                    yield self._result(host_search, end.value)
                except (*FAULTS_OF_TARDIR, SelectolaxError, SyntaxError) as error:  # One host must not stop the rest.
                    log.debug("searching for %s", host_search.host, exc_info=True)
                    yield FixResult(host_search.host, reason=f"a fault in tardir: {error!r}")
            self._copy.patch({self.library.files[host_search.host]: trial.source for host_search, _, trial in trials})
            wanted = [{at: host_search.pages[at] for at in trial.positions} for host_search, _, trial in trials]
            found = self._copy.verdicts(self.work, wanted) if trials else []
            answers = [
                (host_search, search, verdicts)
                for (host_search, search, _), verdicts in zip(trials, found, strict=True)
            ]

    def _result(self, host_search: HostSearch, search_result: SearchResult) -> FixResult:
        """Give a host's proposals, with one text that says why the other fields stay at fault."""
        fields_by_reason: dict[str, list[str]] = {}
        for name, reason in search_result.reasons.items():
            fields_by_reason.setdefault(reason, []).append(name)
        reasons = "; ".join(f"{', '.join(names)}: {why}" for why, names in fields_by_reason.items())
        return FixResult(host_search.host, self.proposals(host_search, search_result), reasons)

    def proposals(self, host_search: HostSearch, search_result: SearchResult) -> list[Proposal]:
        """Make a proposal of a search's safe patch and one of its draft, as far as it found them."""
        host = host_search.host
        file = self.library.files[host]
        old_text = self.library.text_of(file)
        proposals = []
        for patch in filter(None, (search_result.safe, search_result.draft)):
            proposal = Proposal(host, file, old_text, search_result, patch, untested=host_search.untested)
            proposal.refreshed += self._refreshed_cases(host_search, search_result.before, patch.after)
            proposals.append(proposal)
        if search_result.safe:
            first = self._patched_by.setdefault(file, host)
            if first != host:
                return [replace(proposals[-1], objections=[f"it edits the same file as the patch for {first}"])]
        return proposals

    def _refreshed_cases(self, host_search: HostSearch, before: Verdicts, after: Verdicts) -> Iterator[RefreshedCase]:
        """Yield the checkout's test cases that the patch would make fail, each with new expected values."""
        for at, case in host_search.test_cases.items():
            if fields := formats.newly_failing(case.expected, before[at].parse, after[at].parse):
                expected = formats.refreshed(case.expected, fields, after[at].parse, self.library.environment)
                faults = [name for name in wrong_fields(after[at]) if name in fields]
                old_text = self.library.text_of(case.file)
                yield RefreshedCase(case.file, fields, old_text, formats.case_json(expected), faults)


def _samples_of_other_dates(work: Workspace, present: HostSample) -> Iterator[HostSample]:
    """Yield the newest stored samples that have other pages than the present one."""
    seen = set(present.sample.recipes)
    found = 0
    for sample in map(work.load, looking.stored_samplings(work.history(present.host), today())):
        if found < _MOST_OTHER_DATES and sample.sample.recipes.keys() - seen:
            seen.update(sample.sample.recipes)
            found += 1
            yield sample
