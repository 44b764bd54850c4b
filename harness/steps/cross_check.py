"""The two looks that tell a changed site from a bad release.

When a host did better on an earlier date, both its pages and the release have usually changed since. Blame needs the
new release on the old pages, and the old release on the new pages.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from harness.releases import environments
from harness.steps.judging import judge_stored
from harness.steps.looking import is_cached
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace
from harness.trends.changes import Change


def cross_check(work: Workspace, hosts: Sequence[str]) -> None:
    """Parse and judge what blame lacks, for those hosts whose score has fallen."""
    work, timeline = replace(work, is_check=False), work.timeline()
    wanted: defaultdict[str, list[HostSample]] = defaultdict(list)
    for history in work.histories(hosts, timeline):
        if not history.points or (now := history.latest).score is None or not (now.sampling and now.version):
            continue
        then = next((earlier for earlier in reversed(history.evidence) if Change(earlier, now).gain < 0), None)
        if then and then.sampling and then.version and then.version != now.version:
            for version, sampling in ((now.version, then.sampling), (then.version, now.sampling)):
                column = history.matrix.get(sampling.name)
                if not (column and version in column.scores) and is_cached(work, sample := work.load(sampling)):
                    wanted[version].append(sample)
    for version, samples in wanted.items():
        if environments.is_ready(version):  # Nothing is installed that the user did not choose.
            parse_samples(work, [environments.prepare(timeline.releases[version].release)], samples)
    judge_stored(work, hosts)
