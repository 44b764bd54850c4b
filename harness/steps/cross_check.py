"""Fills the two cells that tell a changed site from a bad release.

When a host did better on an earlier date, both its pages and the release have usually changed since. Blame needs the
new release on the old pages, and the old release on the new pages.
"""

from collections import defaultdict
from collections.abc import Iterable

from harness.releases import environments
from harness.steps.parsing import parse_samples
from harness.steps.workspace import Workspace
from harness.store.database import key
from harness.trends.history import Histories
from harness.trends.summaries import summary_of


def cross_check(work: Workspace, hosts: Iterable[str]) -> None:
    histories = Histories(work.store)
    wanted: defaultdict[str, set[int]] = defaultdict(set)
    for host in hosts:
        history = histories.of(host)
        now = history.latest if history.standings else None
        if now is None or now.score is None or not (now.check and now.version):
            continue
        then = next((earlier for earlier in reversed(history.results) if (earlier.score or 0) > now.score), None)
        if then and then.check and then.version and then.version != now.version:
            wanted[now.version].add(then.check.sample)
            wanted[then.version].add(now.check.sample)
    for version, sample_keys in wanted.items():
        if environments.is_ready(version):  # Nothing is installed that the user did not choose.
            environment = environments.prepare(histories.releases[version].release)
            samples = [work.store.sample(sample) for sample in sorted(sample_keys)]
            parse_samples(work, environment, samples)
            with work.store.transaction():
                for sample in samples:
                    summary_of(work.store, sample.host, key(sample.id), key(environment.id_for(sample.host)))
