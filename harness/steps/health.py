"""One health check: a content date, some releases, and their hosts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from datetime import date
from itertools import chain

from harness.budget import OutOfTimeError
from harness.errors import ArchiveDownError, TardirError
from harness.records.content import Sample
from harness.records.parsing import Environment, Release
from harness.steps.hosts import hosts_of_run, require_supported
from harness.steps.install import working_environments
from harness.steps.parsing import parse_samples
from harness.steps.retrieval import Retrieval
from harness.steps.workspace import Workspace
from harness.store.database import key
from harness.store.store import as_stored
from harness.trends.findings import Findings

# Fetching is the slow part. It leaves some of a budget, so that what it fetched gets parsed.
_SHARE_FOR_FETCHING = 0.8
Stop = OutOfTimeError | KeyboardInterrupt | TardirError


def fill_cells(work: Workspace, day: date, environment: Environment, samples: Iterable[Sample]) -> None:
    supported = [sample for sample in samples if sample.host in environment.scrapers and sample.recipes]
    if environment.release:
        work.store.add_cells(day, environment, (sample.host for sample in supported))
    parse_samples(work, environment, supported)


class HealthCheck:
    def __init__(self, work: Workspace, day: date) -> None:
        self.work, self.day = work, day
        self.retrieval = Retrieval(work, day)
        self.environments: list[Environment] = []
        self.stop: Stop | None = None  # what ended it early

    def run(
        self,
        releases: Sequence[Release],
        named_hosts: Sequence[str],
        after_newest: Callable[[], object] = lambda: None,
        *,
        may_be_unsupported: bool = False,
    ) -> None:
        """Raises only while there is nothing to report."""
        with closing(working_environments(self.work, releases)) as environments:
            newest = next(environments)
            if not may_be_unsupported:
                require_supported(named_hosts, newest.scrapers, newest.title)
            try:
                self._retrieve(hosts_of_run(self.work, named_hosts, newest.scrapers), newest)
                for environment in chain([newest], environments):
                    self.environments.append(environment)
                    fill_cells(self.work, self.day, environment, (c.sample for c in self.retrieval.checks.values()))
                    if environment is newest and newest.release != releases[-1]:
                        after_newest()
            except (OutOfTimeError, KeyboardInterrupt, TardirError) as stop:
                if not self.retrieval.hosts and not isinstance(stop, OutOfTimeError):
                    raise
                self.stop = self.stop if isinstance(stop, OutOfTimeError) and self.stop else stop

    def _retrieve(self, hosts: list[str], newest: Environment) -> None:
        retrieval = self.retrieval
        try:
            retrieval.run(hosts, newest.name, self.work.budget.part(_SHARE_FOR_FETCHING))
        except (OutOfTimeError, ArchiveDownError) as stop:
            if not retrieval.checks:
                raise
            self.stop = stop
        retrieval.require_some_page()

    def findings(self) -> list[Findings]:
        return [
            Findings(
                as_stored(check),
                {
                    env.name: key(env.id_for(host))
                    for env in self.environments
                    if host in env.scrapers and check.sample.recipes
                },
            )
            for host, check in self.retrieval.checks.items()
        ]
