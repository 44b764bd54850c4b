"""Judges one host's pages without storing anything, saves a page as a file, and opens pdb on it."""

import json
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.errors import TardirError
from harness.files import write_atomically
from harness.judge.causes import Cause
from harness.judge.scoring import Detail, score_sample
from harness.judge.verdicts import Verdict
from harness.records.content import SampledPage
from harness.records.observations import Result, Trial
from harness.records.parsing import Environment
from harness.releases.launching import probe_variables
from harness.steps.judging import SampleJudge, judge_of, verdicts_of
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import code_of
from harness.trends.status import HostStatus, status_of


class Examination(NamedTuple):
    """How one environment does on the wanted pages of a sample."""

    status: HostStatus
    detail: Detail
    verdicts: Mapping[int, Verdict]  # by position


def examine(
    work: Workspace, environment: Environment, sample: HostSample, sample_judge: SampleJudge | None = None
) -> Examination:
    """Judge pages that have been parsed, and store nothing."""
    verdicts = verdicts_of(work, environment, sample, sample_judge)
    score, detail = score_sample(verdicts)
    sampling = sample.sampling
    trial = Trial(sampling.sample, code_of(environment.for_sample(sample.sample), sample.host))
    result = Result(sampling.day, environment.name, trial, sampling.name, score)
    return Examination(status_of(sampling.day, sampling, result), detail, verdicts)


def statuses_of(work: Workspace, environments: Sequence[Environment], sample: HostSample) -> list[HostStatus]:
    """Give the status with each environment that got through the wanted pages. Equal code is judged once."""
    sample_judge = judge_of(work, sample)
    by_code: dict[str, Examination] = {}
    statuses = []
    for environment in environments:
        code = environment.for_sample(sample.sample).id_for(sample.host)
        if code not in by_code:
            by_code[code] = examine(work, environment, sample, sample_judge)
        status, _, verdicts = by_code[code]
        parsed = {verdict.page.page_id for verdict in verdicts.values()}
        if status.result and parsed.issuperset(sample.to_parse):
            statuses.append(status._replace(result=status.result._replace(version=environment.name)))
    return statuses


def text_of(work: Workspace, host: str, page: SampledPage) -> str:
    """Give a page's decoded text, or raise."""
    if (text := work.cache.text(host, page)) is None:
        raise TardirError(f"{page.url} was pruned from the cache, or is damaged. Name its --source to fetch it again.")
    return text


def save_page(work: Workspace, host: str, page: SampledPage) -> Path:
    """Write a page as text that an editor opens: beside the cache, and never among the reports, which get published."""
    path = work.folder.path.absolute() / "saved" / host / f"{(page.page_id or '')[:12]}.testhtml"
    write_atomically(path, text_of(work, host, page))
    return path


def open_debugger(work: Workspace, environment: Environment, host: str, page: SampledPage, cause: Cause | None) -> None:
    """Open pdb on a cause's first field: after its exception, or else at its start."""
    path = work.cache.path(host, page.record_id)
    field = cause["fields"][0] if cause else "title"
    raises = cause is not None and cause["kind"] in ("crash", "missing")
    # pdb should name the files that get edited.
    checkout = str(environment.library.parent) if environment.checkout else None
    task = json.dumps([page.url, page.page_id, str(path), field, checkout, raises])
    handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C belongs to the debugger.
    try:
        subprocess.run([environment.python, "-m", "harness.probe.postmortem", task], env=probe_variables(), check=False)
    finally:
        signal.signal(signal.SIGINT, handler)
