"""The fix step: search for the patches of many hosts at once, one run of the probe for each round of trials."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selectolax.lexbor import SelectolaxError

from harness.errors import FAULTS_OF_TARDIR
from harness.fix.library import Library
from harness.fix.proposal import Proposal, Refusal
from harness.fix.search import Finding, Search, Trial, Trying, Verdicts
from harness.phrases import count
from harness.records.parsing import Environment
from harness.records.stated import PageReading
from harness.report import terminal
from harness.steps.finishing import finish
from harness.steps.judging import SampleJudge, judge_of, verdicts_of
from harness.steps.patched_copy import PatchedCopy, patched_copy
from harness.steps.workspace import HostSample, Workspace

log = logging.getLogger(__name__)
NO_FAULT = "no fault on its pages"
# The readings of a batch's pages stay in memory.
_PAGES_A_BATCH = 400


class _Job(NamedTuple):
    sample: HostSample
    judge: SampleJudge
    search: Trying[Finding]


def propose(
    work: Workspace, environment: Environment, samples: Sequence[HostSample], case_url: str | None = None
) -> Iterator[Proposal | Refusal]:
    """Yield a tested patch or a refusal for each of these parsed samples."""
    library, waiting = Library(environment), list(samples)
    with patched_copy(work, environment) as copy:
        while waiting:
            jobs: list[_Job] = []
            reached: set[str] = set()
            later = []
            while waiting and sum(len(job.sample.to_parse) for job in jobs) < _PAGES_A_BATCH:
                work.budget.check()
                sample = waiting.pop(0)
                if (files := library.files_reached_by(sample.host)) & reached:  # Each patch must be tried alone.
                    later.append(sample)
                elif isinstance(job := _job_for(work, library, sample), Refusal):
                    yield job
                else:
                    jobs.append(job)
                    reached |= files
            waiting += later
            found = list(_search(library, copy, jobs))
            yield from (each for each in found if isinstance(each, Refusal))
            proposals = [each for each in found if isinstance(each, Proposal)]
            yield from finish(work, library, copy, proposals, {job.sample.host: job.sample for job in jobs}, case_url)


def _job_for(work: Workspace, library: Library, sample: HostSample) -> _Job | Refusal:
    host, own = sample.host, judge_of(work, sample)
    verdicts = verdicts_of(work, library.environment, sample, own)
    if not (before := {at: verdict for at, verdict in verdicts.items() if verdict.score is not None}):
        return Refusal(host, "its scraper needs the network, so no patch can be tested")
    if not any(verdict.losses for verdict in before.values()):
        return Refusal(host, NO_FAULT)
    if not (scraper := library.scraper_of(host)).definition:
        return Refusal(host, "its scraper has no file of its own")

    def page_at(position: int) -> tuple[PageReading, str] | None:
        reading, text = own.reading(before[position].page), work.cache.text(host, before[position].page)
        return (reading, text) if reading and text else None

    constants = None if library.relatives_of(host) else library.static_fields
    return _Job(sample, own, Search(scraper, before, page_at, constants).run())


def _search(library: Library, copy: PatchedCopy, jobs: Sequence[_Job]) -> Iterator[Proposal | Refusal]:
    answers: list[tuple[_Job, Verdicts | None]] = [(job, None) for job in jobs]
    while answers:
        trials: list[tuple[_Job, Trial]] = []
        for job, verdicts in answers:
            try:
                trials.append((job, next(job.search) if verdicts is None else job.search.send(verdicts)))
            except StopIteration as end:
                yield _outcome(library, job.sample.host, end.value)
            except (*FAULTS_OF_TARDIR, SelectolaxError, SyntaxError) as error:  # One odd host must not stop the rest.
                log.debug("searching for %s", job.sample.host, exc_info=True)
                yield Refusal(job.sample.host, f"a fault in tardir: {error!r}")
        if trials:
            pages = sum(len(trial.positions) for _, trial in trials)
            terminal.note(f"Trying repairs for {count(len(trials), 'host')} on {count(pages)}")
        copy.patch({library.files[job.sample.host]: trial.source for job, trial in trials})
        parts = [(job.sample._replace(only=frozenset(trial.positions)), job.judge) for job, trial in trials]
        answers = list(zip((job for job, _ in trials), copy.verdicts(parts), strict=True))


def _outcome(library: Library, host: str, finding: Finding) -> Proposal | Refusal:
    if not finding.repairs:
        return Refusal(host, finding.reasons)
    file = library.files[host]
    return Proposal(host, file, library.text_of(file), finding)
