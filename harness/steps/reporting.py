"""Writing the reports, and ending a run."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from harness.budget import OutOfTimeError
from harness.errors import TardirError
from harness.phrases import some_of
from harness.records.metrics import Metric
from harness.report import carbon, metrics, pages, summary, tables, terminal
from harness.report.dashboard import write_dashboard
from harness.steps.health import HealthCheck
from harness.steps.retrieval import Retrieval
from harness.store.store import Store
from harness.trends.dashboard_data import DashboardData
from harness.trends.findings import Findings, stored_findings, summarise
from harness.trends.history import Histories
from harness.trends.known_issues import KnownIssue

log = logging.getLogger(__name__)
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Reports:
    store: Store
    out: Path
    known_issues: Sequence[KnownIssue]
    today: date

    def write(self, findings: Sequence[Findings]) -> DashboardData:
        """The dashboard shows everything that is stored, and the other files only `findings`."""
        summarise(self.store, findings)
        metrics.write_metrics(self.out / "metrics.txt", metrics.metrics_of(self.store, findings))
        pages.write_pages(self.out / "pages.jsonl", self.store, findings)
        overview = DashboardData(Histories(self.store), self.known_issues, self.today)
        write_dashboard(self.out, overview)
        summary.write_summary(self.out / "summary.md", overview)
        return overview

    def write_stored(self, day: date | None = None) -> DashboardData:
        days = [stored for stored, _ in self.store.runs() if stored <= (day or date.max)]
        if not days:
            raise TardirError(
                f"{self.store.path} has no results{f' by {day}' if day else ''}; run `tardir healthcheck`"
            )
        findings = [found for host in self.store.hosts() for found in stored_findings(self.store, host, max(days))]
        overview = self.write(findings)
        tables.show_least_healthy([(row.host, row.latest) for row in overview.rows], overview)
        return overview

    def write_first(self, check: HealthCheck) -> None:
        self.write(check.findings())
        terminal.note(f"The newest is done. While the others run, see {self.out / 'index.html'}")

    def show_place(self) -> None:
        terminal.say(f"Dashboard: {(self.out / 'index.html').absolute()}")


def stored_metrics(store: Store, hosts: Sequence[str], days: Sequence[date]) -> Iterator[Metric]:
    findings = (found for host in hosts for found in stored_findings(store, host) if found.check.day in days)
    return metrics.metrics_of(store, findings)


def send(to_send: Iterator[Metric], address: carbon.CarbonAddress, store: Store) -> None:
    sent = carbon.send(to_send, address)
    terminal.say(f"Sent {sent:,} metrics to {address}" + (", all under `demo.`" if store.made_up else "."))


def show_gaps(retrieval: Retrieval) -> None:
    for host, problem in list(retrieval.problems.items())[:_PROBLEMS_SHOWN]:
        log.warning(
            "%s: %s: %s", host, "some pages are lacking" if host in retrieval.checks else "not checked", problem
        )
    if unchecked := [host for host in retrieval.hosts if host not in retrieval.checks]:
        terminal.say(f"Not checked for {retrieval.day}: {some_of(unchecked)}")
    if collected := [host for host, found in retrieval.checks.items() if found.source == "collected"]:
        terminal.say(f"Collected pages were fresher than the source's for: {some_of(collected)}")


def exit_status(stop: BaseException | None) -> int:
    """Call it last: an interruption or a failure goes on its way once the reports are written."""
    if isinstance(stop, OutOfTimeError):
        terminal.say("The budget is spent. Run the same command again to go on.")
    elif stop:
        raise stop
    return 0
