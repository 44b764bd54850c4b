"""The judge step: compare each parse with its page, and score each sample.

What is scored is a *trial*: one sample, given to one release's scraper. `unjudged` lists the trials that wait for a
score, and `judge_trials` scores them on all cores. The trials of one sample go to one `SampleJudge`, which reads each
page only once. The rules themselves are in `judge/`.
"""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from harness.errors import FAULTS_OF_TARDIR, TardirError
from harness.judge.checks import check_fields, is_just_as_stated, lists_in, stated_fields
from harness.judge.scoring import Detail, score_sample
from harness.judge.shared_code import shared_call
from harness.judge.verdicts import Policy, Verdict, given_values, judge
from harness.page.json_ld import MarkupItem, json_ld_items
from harness.page.stating import state
from harness.page.tree import parse_html
from harness.phrases import count
from harness.records.content import Sample, SampledPage, fingerprint
from harness.records.observations import PageChecks, StoredParse, Trial
from harness.records.parsing import Environment, Parse
from harness.records.stated import PageReading
from harness.report import terminal
from harness.steps.page_cache import PageCache
from harness.steps.workspace import HostSample, Workspace, check_rules
from harness.store.runs import code_of
from harness.store.scores import Judged, Waiting
from harness.store.store import Store
from harness.trends.status import HostStatus

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_COMMITS = 2
_FEW_PAGES = 100  # Up to this many, starting workers gains nothing.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_BASIS_LENGTH = 16
_NO_RULES = 0  # in the place of the rules' version, for a page that today's rules could not check
# Takes a page's id, and gives the values that each release has given for that page.
Witnesses = Callable[[str], Iterable[Mapping[str, Any]]]


class SampleJudge:
    """Judges parses of one sample's pages. A page is read once, and equal values are checked once."""

    def __init__(
        self,
        cache: PageCache,
        sample: Sample,
        policy: Policy,
        known: Mapping[tuple[str, int], PageChecks],
        witnesses: Witnesses = lambda _: (),
        *,
        keeps_readings: bool = True,
    ) -> None:
        """`known` has the checks that were made before, by their basis and the version of their rules."""
        self._cache = cache
        self._host = sample.host
        self._policy = policy
        self._witnesses = witnesses
        self._keeps_readings = keeps_readings
        self._known = {basis: checks for (basis, _), checks in sorted(known.items())}  # The newest rules come last.
        self._readings: dict[str | None, PageReading | None] = {}

    def reading(self, page: SampledPage) -> PageReading | None:
        """Give what a page states, or None if it is no longer cached."""
        if page.page_id not in self._readings:
            self._readings[page.page_id] = self._cache.reading(self._host, page, keep=self._keeps_readings)
        return self._readings[page.page_id]

    def verdict(self, page: SampledPage, stored: StoredParse) -> Verdict:
        """Judge one parse."""
        return judge(page, stored, self.checks(page, stored.parse), self._policy)

    def checks(self, page: SampledPage, parse: Parse, witnesses: Witnesses | None = None) -> PageChecks:
        """Check a parse against its page. A doubtful fault is certain if another release gives what the page states.

        `witnesses` takes the place of the judge's own.
        """
        found = self._checks_by_page(page, parse)
        doubtful = {field: check for field, check in found.fields.items() if check.doubtful_kinds}
        if not doubtful:
            return found
        witnesses = witnesses or self._witnesses
        others = list(witnesses(parse.page_id))
        fields = dict(found.fields)
        for field, check in doubtful.items():
            values = (other[field] for other in others if field in other and other[field] != parse.values.get(field))
            fields[field] = check.confirmed(any(is_just_as_stated(value, check) for value in values))
        return found._replace(fields=fields)

    def _checks_by_page(self, page: SampledPage, parse: Parse) -> PageChecks:
        """Check a parse against its page. If that is gone, keep what earlier rules found, and mark it as unchecked."""
        given = given_values(parse)
        basis = fingerprint(page.page_id, parse.fields, given)[:_BASIS_LENGTH]
        known = self._known.get(basis)
        if known and known.rules == check_rules():
            return known
        try:
            checks = self._check_anew(page, parse, given, basis)
        except FAULTS_OF_TARDIR as error:  # One odd page must not stop every report from now on.
            log.warning("%s is left unchecked, through a fault in tardir: %r", page.url, error)
            checks = None
        if checks is None and known:
            checks = known._replace(rules=_NO_RULES)
        elif checks is None:
            checks = PageChecks(basis, _NO_RULES, check_fields(None, parse.fields, given), ())
        self._known[basis] = checks
        return checks

    def _check_anew(self, page: SampledPage, parse: Parse, given: dict[str, Any], basis: str) -> PageChecks | None:
        """Apply today's rules to the values that a scraper gave. Give None if the page is no longer cached."""
        reading = self.reading(page)
        if not reading:
            return None
        stated = state(reading, lists_in(given))
        fields = check_fields(stated, parse.fields, given)
        for field, check in fields.items():
            if check.is_fault:  # It may lie in code that all scrapers share.
                call = shared_call(field, check, given.get(field), stated, lambda: self._json_ld(page))
                fields[field] = check._replace(call=call or ())
        return PageChecks(basis, check_rules(), fields, sorted(stated_fields(stated)))

    def _json_ld(self, page: SampledPage) -> list[MarkupItem]:
        tree = parse_html(self._cache.utf8(self._host, page) or b"")
        return [item for item, is_listed in json_ld_items(tree) if not is_listed]


def judge_of(work: Workspace, sample: HostSample) -> SampleJudge:
    """Make a judge for a command that only looks. It knows all checks and parses that have been made of the sample."""
    looks = work.store.looks
    known = looks.known_checks(sample.host, sample.sampling.sample)
    witnesses = partial(looks.values_of_releases, sample.host, sample.sampling.sample)
    return SampleJudge(work.cache, sample.sample, work.team.policy(sample.host), known, witnesses)


def verdicts_of(
    work: Workspace, environment: Environment, sample: HostSample, sample_judge: SampleJudge | None = None
) -> dict[int, Verdict]:
    """Judge an environment's parses of the wanted pages, by position, and store nothing.

    `sample_judge` is the sample's judge, for a caller that judges it more than once.
    """
    code = code_of(environment.for_sample(sample.sample), sample.host)
    parses = work.store.looks.parses(code, sample.to_parse)
    sample_judge = sample_judge or judge_of(work, sample)
    return {
        n: sample_judge.verdict(page, parses[page.page_id])
        for n, page in sample.pages.items()
        if page.page_id in parses
    }


def detail_of(store: Store, host: str, status: HostStatus) -> Detail | None:
    """Give the causes and other detail of a status in the chart, if it has a result."""
    return store.detail(host, status.result.trial) if status.result else None


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Run Python's garbage collector less often, in a step that makes many small objects without cycles.

    Fetching is no such step: its cycles hold whole records.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def unjudged(work: Workspace, hosts: Iterable[str], unchecked_in: Collection[str] = ()) -> list[Waiting]:
    """List the trials of `hosts`, in both ledgers, that have no final score by today's rules.

    For the hosts of `unchecked_in`, also list those whose pages had been pruned when they were judged.
    """
    waiting = []
    for host in hosts:
        rules = work.team.rules(host)
        for ledger in work.store.ledgers.values():
            waiting += ledger.unjudged(host, rules, unchecked_too=host in unchecked_in)
    return waiting


def newest_of(work: Workspace, waiting: Sequence[Waiting]) -> list[Waiting]:
    """Keep what the hosts' rows and latest changes rest on: the trials of each host's last two dates."""
    since = {}
    for history in work.histories({each.host for each in waiting}):
        days = sorted({sampling.day for sampling in history.record.samplings})[-2:]
        if shown := history.latest.sampling:  # The row may rest on a larger sample of an earlier date.
            days.append(shown.day)
        since[history.host] = min(days, default=date.max)
    return [each for each in waiting if each.day >= since[each.host]]


def judge_stored(
    work: Workspace,
    hosts: Collection[str],
    parsed: Collection[Trial] = (),
    *,
    unchecked_too: bool = False,
    store_scores: bool = True,
) -> None:
    """Score the trials of `hosts`, as `judge_trials` does. With `unchecked_too`, look again for pruned pages."""
    unchecked_in = set(hosts) if unchecked_too else set()
    judge_trials(work, unjudged(work, hosts, unchecked_in), parsed, store_scores=store_scores)


@seldom_collecting()
def judge_trials(
    work: Workspace, waiting: Sequence[Waiting], parsed: Collection[Trial] = (), *, store_scores: bool = True
) -> None:
    """Score trials, the newest dates first, on all cores. Without `store_scores`, nothing is written to the store.

    `parsed` is what this command's parse steps have returned. Once the budget is spent, only that is still judged.
    """
    groups = _by_sample(work, waiting)
    is_worth_workers = len(groups) > 1 and sum(each.pages for each in waiting) > _FEW_PAGES
    outdated = {each for each in waiting if each.is_outdated}
    unstored: list[_JudgedTrial] = []
    last_commit = time.monotonic()
    with (
        _judging(work, groups, parsed, work.jobs if is_worth_workers else 1) as results,
        terminal.progress("Judging", len(waiting), is_brief=True) as advance,
    ):
        try:
            for findings in results:
                unstored += findings
                outdated.difference_update(found.waiting for found in findings)
                advance(len(findings))
                if time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                    batch = unstored
                    unstored = []
                    _store(work, batch, store_scores=store_scores)
                    last_commit = time.monotonic()
        finally:
            _store(work, unstored, store_scores=store_scores)
    if outdated:
        log.warning(
            "The budget is spent with %s still to judge, which are compared with no others. `tardir report` goes on.",
            count(len(outdated), "result"),
        )


@contextmanager
def storing_afterwards(work: Workspace, waiting: Sequence[Waiting], *, store_scores: bool) -> Iterator[None]:
    """Judge before the block and write after it, so that the block can make room by deleting the pages."""
    findings = [found for group in _by_sample(work, waiting) for found in _judge_sample(work, group)]
    _store(work, findings, store_scores=False)
    yield
    _store(work, findings, store_scores=store_scores)


class _JudgedTrial(NamedTuple):
    """A judged trial, with what is needed to see whether its parses have changed since."""

    waiting: Waiting
    judged: Judged
    page_ids: list[str]
    parse_count: int  # of those pages, in the store, before the parses were read


def _by_sample(work: Workspace, waiting: Sequence[Waiting]) -> list[list[Waiting]]:
    """Group trials by sample, the newest date first and the history first. Keep their pages from being pruned."""
    by_sample = defaultdict(list)
    for each in sorted(waiting, key=lambda each: (each.day, each.ledger == "history"), reverse=True):
        work.folder.locks.share(each.host)
        by_sample[each.trial.sample].append(each)
    return list(by_sample.values())


def _judge_sample(
    work: Workspace, group: Sequence[Waiting], parsed: Collection[Trial] = (), *, keeps_readings: bool = True
) -> list[_JudgedTrial]:
    """Judge the trials of one sample, as far as the budget allows, and those in `parsed` in any case."""
    findings = []
    own = None
    for waiting in group:
        if work.budget.left() <= 0 and waiting.trial not in parsed:
            continue
        if own is None:
            sample = work.store.sample(waiting.trial.sample)
            known = work.ledger.known_checks(sample.host, waiting.trial.sample)
            own = SampleJudge(work.cache, sample, work.team.policy(sample.host), known, keeps_readings=keeps_readings)
        findings.append(_judged(work, own, sample, waiting))
    return findings


def _judged(work: Workspace, sample_judge: SampleJudge, sample: Sample, waiting: Waiting) -> _JudgedTrial:
    """Score one trial, from the parses and the witnesses that its ledger may read."""
    ledger = work.store.ledgers[waiting.ledger]
    trial = waiting.trial
    parse_count = ledger.count_parses(trial.code, sample.to_parse)
    parses = ledger.parses(trial.code, sample.to_parse)
    witnesses = partial(ledger.values_of_releases, sample.host, trial.sample)
    pages = {n: (page, parses[page.page_id]) for n, page in enumerate(sample.pages) if page.page_id in parses}
    checks = {
        stored.parse.page_id: sample_judge.checks(page, stored.parse, witnesses) for page, stored in pages.values()
    }
    policy = work.team.policy(sample.host)
    verdicts = {n: judge(page, stored, checks[stored.parse.page_id], policy) for n, (page, stored) in pages.items()}
    score, detail = score_sample(verdicts)
    may_be_tried_again = any(stored.parse.errors["stop"] for stored in parses.values())
    has_all_parses = len(parses) == len(sample.to_parse) and not may_be_tried_again
    judged = Judged(sample.host, trial, score, detail, checks, has_all_parses)
    return _JudgedTrial(waiting, judged, list(sample.to_parse), parse_count)


def _store(work: Workspace, findings: Sequence[_JudgedTrial], *, store_scores: bool) -> None:
    """Write scores to their ledgers. Without `store_scores`, only hold them in memory."""
    ledgers = work.store.ledgers
    if not store_scores:
        for found in findings:
            ledgers[found.waiting.ledger].hold_score(found.judged)
        return
    if not findings:
        return
    with work.store.transaction():
        for waiting, judged, page_ids, parse_count in findings:
            ledger = ledgers[waiting.ledger]
            rules = work.team.rules(judged.host)
            # Another run may have added parses meanwhile, and have stored the score that they give.
            if parse_count == ledger.count_parses(judged.trial.code, page_ids):
                ledger.set_score(judged, rules)
            elif not ledger.has_score(judged.host, judged.trial, rules):
                ledger.set_score(judged._replace(has_all_parses=False), rules)


@contextmanager
def _judging(
    work: Workspace, groups: Sequence[Sequence[Waiting]], parsed: Collection[Trial], jobs: int
) -> Iterator[Iterator[list[_JudgedTrial]]]:
    """Give the findings on each sample's trials, in order: from this process, or from that many workers."""
    if jobs == 1:
        yield (_judge_sample(work, group, parsed) for group in groups)
        return
    fork = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(jobs, len(groups)), fork, initializer=_start_worker, initargs=(work, parsed))
    try:
        yield pool.map(_judge_in_worker, groups)
    except BrokenExecutor:
        raise TardirError("a process that was judging pages was killed. Run this again, with fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


_judge_of_worker: Callable[[Sequence[Waiting]], list[_JudgedTrial]]  # set in each worker, when it starts


def _start_worker(work: Workspace, parsed: Collection[Trial]) -> None:
    """Set up a forked process, which needs its own connection to the store."""
    global _judge_of_worker
    store = Store(work.store.path, made_up=work.store.made_up)
    own_work = replace(work, folder=work.folder._replace(store=store))
    # If nothing was parsed, the pages are only judged again, and such pages are seldom read a third time.
    _judge_of_worker = partial(_judge_sample, own_work, parsed=parsed, keeps_readings=bool(parsed))
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process hears it too, and ends the pool.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """End this worker as soon as the main process is gone, even if that was killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _judge_in_worker(group: Sequence[Waiting]) -> list[_JudgedTrial]:
    return _judge_of_worker(group)
