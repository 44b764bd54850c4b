"""The report and publish steps: read each host's history, and hand it to `report/`, which draws and sends it.

Judging goes before them (`Reports.judge`). They write nothing to the store but notices of the changes that they have
announced, so that each is announced once.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from harness.dates import today
from harness.errors import TardirError
from harness.files import write_atomically
from harness.judge.owners import Owner
from harness.judge.scoring import Detail
from harness.phrases import some_of
from harness.records.metrics import Metric
from harness.records.observations import Acceptance, KnownIssue, Trial
from harness.records.parsing import Environment
from harness.report import carbon, demo, feed, health, letter, metrics, pages, summary, terminal, wording
from harness.report.commands import HIDDEN_FOLDER, Commands
from harness.report.dashboard import write_dashboard, write_panel
from harness.steps.hosts import reported_hosts
from harness.steps.judging import detail_of, judge_trials, newest_of, seldom_collecting, unjudged
from harness.steps.mended_sites import mendings_of
from harness.steps.page_results import page_results
from harness.steps.settling import MADE_SURE
from harness.steps.workspace import HostSample, Workspace
from harness.store.runs import code_of
from harness.trends.changes import Change
from harness.trends.dashboard_data import DashboardData
from harness.trends.history import Findings, HostHistory
from harness.trends.known import KnownIssues, failures_of, unused_entries
from harness.trends.levels import coverage_of, summaries_by_day
from harness.trends.news import Notice, is_told, notices_for
from harness.trends.rows import Row, row_of, spans_of
from harness.trends.todo import last_seen_tasks
from harness.trends.usable import usable_in

log = logging.getLogger(__name__)
_PAGES_WORTH_A_REPORT = 10_000  # With more pages of older dates to judge, the newest are reported first.
# Gives what a run or a date found for a host, if anything.
FindingsOf = Callable[[HostHistory], Findings | None]


class Report(NamedTuple):
    """The state of the reported hosts, and what one run or date found."""

    data: DashboardData
    findings: list[Findings]
    day: date

    def metrics(self) -> Iterator[Metric]:
        """Yield the metrics of that run or date."""
        for found in self.findings:
            yield from metrics.host_metrics(found, self.data.timeline)
        yield from metrics.coverage_metrics(self.day, self.data.coverage_on(self.day))


@dataclass(frozen=True)
class Reports:
    """Where the reports go, and what they are about."""

    work: Workspace
    out: Path
    focus: Sequence[str]  # the hosts that the user cares about; if empty, all, or all of the index
    commands: Commands = Commands()  # noqa: RUF009, since a tuple cannot change
    site_url: str | None = None  # where `out` is served

    @property
    def hosts(self) -> list[str]:
        """The hosts that get a row."""
        return reported_hosts(self.work, self.focus)

    def judge(
        self,
        fetched: Iterable[HostSample] = (),
        parsed: Collection[Trial] = (),
        *,
        newest_only: bool = False,
        store_scores: bool = True,
    ) -> None:
        """Bring the scores up to date, and note which failures a new known issue covers.

        `fetched` and `parsed` are what this command's earlier steps have made. With `newest_only`, older dates are left
        for later, unless this command has parsed them. Without `store_scores`, no score is written.
        """
        work = self.work
        sampled = {sample.host for sample in fetched}
        waiting = unjudged(work, sorted({*sampled, *self.hosts}), unchecked_in=sampled)
        if newest_only:
            newest = set(newest_of(work, waiting))
            waiting = [each for each in waiting if each in newest or each.trial in parsed]
        judge_trials(work, waiting, parsed, store_scores=store_scores)
        acknowledged = work.store.acknowledgements()
        for issue in work.team.known_issues:
            if issue.id not in acknowledged:
                self._acknowledge(issue)

    def _acknowledge(self, issue: KnownIssue) -> None:
        """Note the failures that a new known issue covers. It will not excuse others, or these if they get worse."""
        history = self.work.history(issue.host)
        if not (history.points and history.latest.is_settled):
            return
        detail = detail_of(self.work.store, issue.host, history.latest)
        whose: Owner | None = "site" if issue.sent else None  # A letter excuses only the site's faults.
        covered = []
        for field, failures in failures_of(history.latest, detail, whose, slips_too=True).items():
            if issue.field in (None, field):
                covered += [str(failure) for failure in failures]
        if covered:
            self.work.store.add_acknowledgement(issue.id, covered)

    def is_far_behind(self) -> bool:
        """Tell whether judging the older dates, as after an upgrade, takes so long that a report should come first."""
        waiting = [each for each in unjudged(self.work, self.hosts) if each.is_outdated]
        older = {*waiting} - {*newest_of(self.work, waiting)}
        return sum(each.pages for each in older) > _PAGES_WORTH_A_REPORT

    def gather(self, day: date, findings_of: FindingsOf = lambda _: None, *, with_panels: bool = False) -> Report:
        """Make each host's row. The histories are read one at a time, so that memory does not grow with their size."""
        work = self.work
        timeline = work.timeline()
        known = KnownIssues(work.team.known_issues, work.store.acknowledgements(), today())
        made_sure = {(host, day): date.fromisoformat(check) for host, day, check in work.store.notices(MADE_SURE)}
        rows = []
        findings = []
        for history in work.histories(self.hosts, timeline):
            if not history.points and not self.focus:  # Another run has only just added it.
                continue
            row, detail = self._row(history, known, made_sure)
            rows.append(row)
            if found := findings_of(history):
                findings.append(_with_usable(work, found))
            if with_panels:
                self._write_host_files(history, row, detail)
        recipes = work.team.index.recipes if work.team.index else {}
        is_focused = bool(self.focus) and not recipes
        data = DashboardData(rows, timeline, is_focused=is_focused, recipes=recipes)
        return Report(data, findings, day)

    def _row(
        self, history: HostHistory, known: KnownIssues, made_sure: Mapping[tuple[str, str], date]
    ) -> tuple[Row, Detail | None]:
        """Make a host's row, and give the detail of the result that its panel explains."""
        work = self.work
        detail = detail_of(work.store, history.host, history.latest)
        row = row_of(history, detail, known, work.team.required)
        changes = [_as_made_sure(row.host, each, made_sure) for each in row.changes]
        mendings = list(mendings_of(work.folder, row.host, row.latest, detail, known))
        row = replace(row, changes=changes, mendings=mendings)
        if row.is_last_seen_faulty:  # It has no score now, so its last faults are shown.
            detail = detail_of(work.store, row.host, row.explained)
            row = replace(row, tasks=last_seen_tasks(row.host, row.explained, detail, known))
        return row, detail

    def _write_host_files(self, history: HostHistory, row: Row, detail: Detail | None) -> None:
        """Write a host's panel, and a letter to the site if it has faults of its own."""
        team = self.work.team
        shown = row.explained
        sample = self.work.store.sample(shown.sampling.sample) if shown.sampling else None
        if sample and row.site_fields:
            letter.write_letter(self.out, self.work.store, shown, sample, detail)
        accepted = [entry for entry in team.accepted if entry.host == row.host]
        write_panel(self.out, history, row, detail, sample, self.commands, team.fields, accepted)

    def write_run(self, day: date, samples: Sequence[HostSample], environments: Sequence[Environment]) -> Report:
        """Write the reports, with the metrics and pages of a run on `samples` and `environments`."""
        by_host = {sample.host: sample for sample in samples}

        def findings_of(history: HostHistory) -> Findings | None:
            taken = by_host.get(history.host)
            if taken is None:
                return None
            codes = {(each.name, code_of(each.for_sample(taken.sample), taken.host)) for each in environments}
            return history.findings_of(taken.sampling, codes)

        return self._write(day, findings_of)

    def write_stored(self, last_day: date | None = None) -> Report:
        """Write the reports, with the metrics and pages of the hosts' last date, or of their last by that day."""
        day = self.last_day(last_day)
        return self._write(day, lambda history: history.findings_on(day))

    def last_day(self, by: date | None = None) -> date:
        """Give the last date for which one of the hosts was checked, or else any. Raise if there is none."""
        store = self.work.store
        of_hosts = (day for host in self.focus for day in store.record_of(host).wanted)
        of_any = (run.day for run in store.runs())
        for days in (of_hosts, of_any):
            in_time = [day for day in days if by is None or day <= by]
            if in_time:
                return max(in_time)
        raise TardirError(f"{store.path} has no results{f' by {by}' if by else ''}; run `tardir healthcheck`")

    @seldom_collecting()
    def _write(self, day: date, findings_of: FindingsOf) -> Report:
        report = self.gather(day, findings_of, with_panels=True)
        store = self.work.store
        write_dashboard(self.out, report.data, self.work.team.fields, self.commands, demo.dashboard_template(store))
        letter.remove_stale_letters(self.out, {row.host for row in report.data.rows if row.site_fields})
        write_atomically(self.out / "summary.md", demo.mark_markdown(store, summary.summary_text(report.data)))
        document = health.health_document(report.data)
        health.write_health(self.out / "health.json", demo.mark_json(store, document, before="hosts"))
        own_feed = feed.Feed(store.feed_id(), self.site_url, demo.feed_title_prefix(store))
        feed.write_feed(self.out / "feed.xml", own_feed, report.data, self._entries(report.data))
        metrics.write_metrics(self.out / "metrics.txt", demo.mark_metrics(store, report.metrics()))
        lines = (line for found in report.findings for line in self._lines(found))
        pages.write_pages(self.out / "pages.jsonl", demo.mark_json_lines(store, lines, before="results"))
        return report

    def _entries(self, data: DashboardData) -> list[feed.FeedEntry]:
        """Make a feed entry of each sure break and mending. New ones are stored, to keep their id and time."""
        store = self.work.store
        known = self._told("feed")
        named = {
            notice: change
            for row in data.rows
            for notice, change in notices_for(row.host, row.told, known[row.host]).items()
        }
        store.add_notices("feed", (notice for notice in named if notice not in known[notice.host]))
        times = store.notices("feed")
        return [feed.FeedEntry(notice, change, times[notice]) for notice, change in named.items()]

    def _told(self, channel: str) -> defaultdict[str, set[Notice]]:
        """Give the changes that have been announced in the feed, or by an exit status, by host."""
        by_host = defaultdict[str, set[Notice]](set)
        for notice in map(Notice._make, self.work.store.notices(channel)):
            by_host[notice.host].add(notice)
        return by_host

    def fail_on_break(self, data: DashboardData) -> int:
        """Give the exit status: 1 if a host has a sure break that stands, and for which no run has given that."""
        told = self._told("exit")
        alarms = {row.host: row.alarms for row in data.rows}
        untold = {
            notice: change
            for notice, change, _ in self._entries(data)
            if change in alarms[notice.host] and not is_told(notice, change, told[notice.host])
        }
        if not untold:
            return 0
        breaks = [f"{notice.host} ({wording.change(change)} on {change.day})" for notice, change in untold.items()]
        terminal.say(f"Failing once, as --fail-on-break asks: {some_of(breaks, 10)}", "bold red")
        self.work.store.add_notices("exit", untold)
        return 1

    def _lines(self, findings: Findings) -> Iterator[dict[str, Any]]:
        """Give a host's lines of `pages.jsonl`."""
        store = self.work.store
        sample = store.sample(findings.sampling.sample)
        trials = {v: r.trial for v, r in findings.results.items() if r.trial.sample == findings.sampling.sample}
        results = {}
        for trial in set(trials.values()):
            checks = store.history.checks(findings.host, trial)
            parses = store.history.parses(trial.code, checks)
            results[trial] = page_results(sample, parses, checks, self.work.team.policy(findings.host))
        by_version = {version: results[trial] for version, trial in trials.items()}
        return pages.page_lines(sample, findings.sampling.source, by_version)

    def warn_of_unused_issues(self, data: DashboardData) -> None:
        """Name each known issue and accepted fault that has a mistyped host, or matches no failure."""
        supported = {host for release in data.timeline.releases.values() for host in release.hosts}
        team = self.work.team
        out_of_focus = supported - set(self.hosts) if self.focus or team.index else set()
        mended = [each.issue for each in data.mendings]
        issues = [issue for issue in team.known_issues if not issue.sent]
        letters = [issue for issue in team.known_issues if issue.sent and issue not in mended]

        def warn(entries: Iterable[KnownIssue | Acceptance], present: Mapping[str, Collection[object]]) -> None:
            in_focus = (entry for entry in entries if entry.host not in out_of_focus)
            for problem in unused_entries(in_focus, present, supported):
                log.warning("%s", problem)

        warn(issues, {row.host: row.failing for row in data.rows})
        warn(letters, {row.host: row.site_fields for row in data.rows})
        warn(team.accepted, {row.host: row.accepted for row in data.rows})

    def show_grey_recipes(self, data: DashboardData) -> None:
        """Say how many of the team's recipes lie on grey hosts, and how to collect them."""
        if not self.work.team.index or not data.grey_recipes:
            return
        # The terminal is not published, so it may have the paths that the reports hide.
        commands = self.commands
        if commands.index_file:
            commands = commands._replace(index_file=str(self.work.team.index.path))
        if commands.data_dir == HIDDEN_FOLDER:
            commands = commands._replace(data_dir=str(self.work.cache.read_only_dir or self.work.folder.path))
        terminal.say(wording.grey_recipes(data))
        terminal.say(f"To fetch some from the sites: {commands.collect(data.grey_recipes)}")

    def show_place(self, data: DashboardData) -> None:
        """End the output with the team's grey hosts, any unused known issues, and where the dashboard is."""
        self.show_grey_recipes(data)
        self.warn_of_unused_issues(data)
        terminal.say(f"Dashboard: {(self.out / 'index.html').absolute()}")


def _as_made_sure(host: str, change: Change, made_sure: Mapping[tuple[str, str], date]) -> Change:
    """Date a change's becoming sure to the check that made it so by growing an earlier sample, if one did."""
    check = made_sure.get((host, str(change.day)))
    return change._replace(sure_on=max(check, change.sure_on)) if check and change.sure_on else change


def _with_usable(work: Workspace, findings: Findings) -> Findings:
    """Add the share of usable pages, for a team that requires fields."""
    if not work.team.required:
        return findings
    usable = usable_in(findings.charted, detail_of(work.store, findings.host, findings.charted), work.team.required)
    return findings._replace(usable=usable.share) if usable else findings


def stored_metrics(
    work: Workspace, hosts: Collection[str], days: Sequence[date], focus: Sequence[str]
) -> Iterator[Metric]:
    """Yield the metrics of `hosts` for `days`, and the coverage over the hosts in focus, or over all."""
    timeline = work.timeline()
    bars = []  # each host's spans in the chart
    covered = set(reported_hosts(work, focus))
    for history in work.histories(sorted({*hosts, *covered}), timeline):
        if history.host in covered:
            bars.append(spans_of(history))
        if history.host not in hosts:
            continue
        for day in days:
            if found := history.findings_on(day):
                yield from metrics.host_metrics(_with_usable(work, found), timeline)
    for day, summaries in summaries_by_day(bars, timeline.days).items():
        if day in days:
            yield from metrics.coverage_metrics(day, coverage_of(summaries))


def publish(work: Workspace, to_send: Iterator[Metric], address: carbon.CarbonAddress) -> None:
    """Send metrics to carbon, and say how many."""
    sent = carbon.send(demo.mark_metrics(work.store, to_send), address)
    terminal.say(f"Sent {sent:,} metrics to {address}{demo.where_metrics_go(work.store) or '.'}")
