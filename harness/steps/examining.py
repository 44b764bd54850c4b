"""Looking closely at one host's pages."""

import json
import signal
import subprocess
from dataclasses import replace
from itertools import chain
from pathlib import Path

from harness.addresses import page_key
from harness.errors import UsageError
from harness.files import write_atomically
from harness.judge.causes import Cause
from harness.judge.outcomes import Verdict, judge_sample
from harness.records.content import Check, Sample, SampledPage
from harness.records.page_file import read_text
from harness.records.parsing import Environment
from harness.releases.launching import probe_variables
from harness.steps.health import fill_cells
from harness.steps.parsing import parse_samples
from harness.steps.workspace import Workspace
from harness.store.database import key
from harness.store.store import as_stored
from harness.trends.status import HostStatus, status_of
from harness.trends.summaries import summary_of


def verdicts_of(work: Workspace, environment: Environment, sample: Sample) -> dict[int, Verdict]:
    return judge_sample(sample, work.store.parses(key(environment.id_for(sample.host)), sample))


def examine(work: Workspace, environment: Environment, check: Check) -> HostStatus:
    """Parse what is new. The dashboard's matrix gains the result, and its chart does if it had none for that date."""
    sample = check.sample
    if check.day in work.store.cells(sample.host):
        parse_samples(work, environment, [sample])
    else:
        fill_cells(work, check.day, environment, [sample])
    summary = summary_of(work.store, sample.host, work.store.add_sample(sample), key(environment.id_for(sample.host)))
    return status_of(as_stored(check), environment.name, summary)


def only_page(work: Workspace, check: Check, url: str) -> Check:
    """That page alone: from this sample, or else from the newest stored one that has it."""
    host, wanted = check.sample.host, page_key(url if "://" in url else f"https://{url}")
    older = (
        work.store.sample(stored.sample) for stored in reversed(work.store.checks(host)) if stored.day <= check.day
    )
    for sample in chain([check.sample], older):
        if page := next((page for page in sample.pages if page_key(page.url) == wanted), None):
            return replace(check, sample=Sample(host, (page,)))
    example = f", such as {check.sample.pages[0].url}" if check.sample.pages else ""
    raise UsageError(f"{url} is not among the sampled pages of {host}. Name one that is{example}")


def text_of(work: Workspace, host: str, page: SampledPage) -> str:
    assert page.record_id
    assert page.page_id
    return read_text(work.cache.path(host, page.record_id), page.page_id)


def stand_in(work: Workspace, host: str, page: SampledPage, url: str, text: str) -> Sample:
    """A page as it would be under another address and with another text."""
    page_id = work.cache.add_text(host, page.url, page.captured, url, text)
    return Sample(host, (page._replace(url=url, record_id=page_id, page_id=page_id),))


def save_page(work: Workspace, host: str, page: SampledPage) -> Path:
    """As plain text that an editor opens, beside the cache and never among the reports, which get published."""
    path = work.data_dir.absolute() / "saved" / host / f"{(page.page_id or '')[:12]}.testhtml"
    write_atomically(path, text_of(work, host, page))
    return path


def open_debugger(work: Workspace, environment: Environment, host: str, page: SampledPage, cause: Cause | None) -> None:
    path = work.cache.path(host, page.record_id or "")
    field = cause["fields"][0] if cause else "title"
    raises = cause is not None and cause["kind"] in ("crash", "missing")
    task = json.dumps([page.url, page.page_id, str(path), field, environment.checkout, raises])
    handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C belongs to the debugger.
    try:
        subprocess.run([environment.python, "-m", "harness.probe.postmortem", task], env=probe_variables(), check=False)
    finally:
        signal.signal(signal.SIGINT, handler)
