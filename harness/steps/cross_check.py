"""The cross-check step: the two parses that tell a changed site from a bad release.

When a host did better on an earlier date, both its pages and the release have usually changed since. Blame needs the
new release on the old pages, and the old release on the new pages. The first goes into the history, since it can make a
break sure. The second goes among the looks, because the team did not choose that release for this date.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.records.observations import Result, Sampling, Trial
from harness.releases import environments
from harness.steps.judging import judge_stored
from harness.steps.looking import is_cached
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace
from harness.store.database import LedgerName
from harness.trends.history import HostHistory


def cross_check(work: Workspace, hosts: Sequence[str]) -> None:
    """Parse and judge what blame lacks, for each of `hosts` whose score has fallen."""
    timeline = work.timeline()
    wanted: defaultdict[tuple[LedgerName, str], list[HostSample]] = defaultdict(list)
    for history in work.histories(hosts, timeline):
        for ledger, version, sampling in _lacking(history):
            sample = work.load(sampling)
            if is_cached(work, sample):
                wanted[ledger, version].append(sample)
    parsed: set[Trial] = set()
    for (ledger, version), samples in wanted.items():
        if environments.is_ready(version):  # Nothing is installed that the user did not choose.
            environment = environments.prepare(timeline.releases[version].release)
            parsed |= parse_samples(replace(work, ledger_name=ledger), [environment], samples)
    judge_stored(work, hosts, parsed)


def _lacking(history: HostHistory) -> Iterator[tuple[LedgerName, str, Sampling]]:
    """Yield those of the two parses that a host needs and lacks: the ledger, the release and the pages of each."""
    now = history.latest
    if now.score is None or not (now.sampling and now.version):
        return
    newest_first = (sample.status for sample in reversed(history.series.samples) if sample.is_scored)
    better = next((status for status in newest_first if (status.comparable_score or 0) > now.score), None)
    if not (better and better.sampling and better.version) or better.version == now.version:
        return
    record = history.record
    if not _has_result(record.results, now.version, better.sampling):
        # As a result of the later date, it leaves the earlier point of the chart as it is.
        yield "history", now.version, better.sampling._replace(day=now.day)
    if not _has_result([*record.results, *record.look_results], better.version, now.sampling):
        yield "looks", better.version, now.sampling


def _has_result(results: Sequence[Result], version: str, sampling: Sampling) -> bool:
    return any(result.version == version and result.name == sampling.name for result in results)
