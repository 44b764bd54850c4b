"""The two trials that tell a changed site from a bad release.

When a host did better on an earlier date, both its pages and the release have usually changed since. Blame needs the
new release on the old pages, and the old release on the new pages. The first is part of the check, since it can make a
break sure. The second only looks, because the team did not choose that release for this date.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from harness.releases import environments
from harness.steps.judging import judge_stored
from harness.steps.looking import is_cached
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace
from harness.store.ledger import Ledger


def cross_check(work: Workspace, hosts: Sequence[str]) -> None:
    """Parse and judge what blame lacks, for those hosts whose score has fallen."""
    timeline = work.timeline()
    wanted: defaultdict[tuple[str, Ledger], list[HostSample]] = defaultdict(list)
    for history in work.histories(hosts, timeline):
        now = history.latest
        if (score := now.score) is None or not (now.sampling and now.version):
            continue
        earlier = (sample.status for sample in reversed(history.series.samples) if sample.is_scored)
        then = next((status for status in earlier if (status.comparable_score or 0) > score), None)
        if not (then and then.sampling and then.version) or then.version == now.version:
            continue
        # As a trial of the later date, it leaves the earlier point of the chart as it is.
        old_pages = then.sampling._replace(day=now.day)
        record = history.record
        for ledger, version, sampling, results in (
            (work.store.history, now.version, old_pages, record.results),
            (work.store.looks, then.version, now.sampling, [*record.results, *record.look_results]),
        ):
            is_made = any((result.version, result.name) == (version, sampling.name) for result in results)
            if not is_made and is_cached(work, sample := work.load(sampling)):
                wanted[version, ledger].append(sample)
    for (version, ledger), samples in wanted.items():
        if environments.is_ready(version):  # Nothing is installed that the user did not choose.
            environment = environments.prepare(timeline.releases[version].release)
            parse_samples(replace(work, ledger=ledger), [environment], samples)
    judge_stored(work, hosts)
