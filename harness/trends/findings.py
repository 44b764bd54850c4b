"""What one run, or one stored date, found for a host."""

from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import NamedTuple

from packaging.version import Version

from harness.store.store import Store, StoredCheck
from harness.trends.summaries import SampleScore, summary_of

_HOSTS_A_COMMIT = 10


class Findings(NamedTuple):
    check: StoredCheck
    environments: dict[str, int]  # of each release that was run, highest first

    def summaries(self, store: Store) -> dict[str, SampleScore]:
        host, sample = self.check.host, self.check.sample
        return {
            version: summary_of(store, host, sample, environment) for version, environment in self.environments.items()
        }


def summarise(store: Store, findings: Iterable[Findings]) -> None:
    """Make the summaries that are lacking, with one commit for many."""
    findings = iter(findings)
    while some := list(islice(findings, _HOSTS_A_COMMIT)):
        with store.transaction():
            for found in some:
                found.summaries(store)


def stored_findings(store: Store, host: str, day: date | None = None) -> list[Findings]:
    cells = store.cells(host, day)
    return [
        Findings(check, dict(sorted(cells.get(check.day, {}).items(), key=lambda cell: Version(cell[0]), reverse=True)))
        for check in store.checks(host, day)
    ]
