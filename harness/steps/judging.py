"""The judge step: hold each parse against its page, and score each sample."""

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


# Gives the values that releases have given for a page, by its id: in checks alone, or in looks too.
Witnesses = Callable[[str, bool], Iterable[Mapping[str, Any]]]


class SampleJudge:
    """Judges parses of one sample's pages. A page is read once, and equal values are checked once."""

    def __init__(
        self,
        cache: PageCache,
        sample: Sample,
        policy: Policy,
        known: Mapping[tuple[str, int], PageChecks],
        witnesses: Witnesses = lambda *_: (),
    ) -> None:
        self._witnesses = witnesses
        self._cache, self._sample, self._policy = cache, sample, policy
        self._known = {basis: checks for (basis, _), checks in sorted(known.items())}
        self._readings: dict[str | None, PageReading | None] = {}

    def reading(self, page: SampledPage) -> PageReading | None:
        """Give what a page states, or None if it is no longer cached."""
        if page.page_id not in self._readings:
            self._readings[page.page_id] = self._cache.reading(self._sample.host, page)
        return self._readings[page.page_id]

    def _json_ld(self, page: SampledPage) -> list[MarkupItem]:
        tree = parse_html(self._cache.utf8(self._sample.host, page) or b"")
        return [item for item, is_listed in json_ld_items(tree) if not is_listed]

    def checks(self, page: SampledPage, parse: Parse, *, is_check: bool = False) -> PageChecks:
        """Check a parse against its page, and hold each doubtful fault against what other releases give."""
        found = self._checks_by_page(page, parse)
        if not (doubted := {field: check for field, check in found.fields.items() if check.doubtful_kinds}):
            return found
        others = list(self._witnesses(parse.page_id, is_check))
        for field, check in doubted.items():
            values = (other[field] for other in others if field in other and other[field] != parse.values.get(field))
            doubted[field] = check.confirmed(any(is_just_as_stated(value, check) for value in values))
        return found._replace(fields={**found.fields, **doubted})

    def _checks_by_page(self, page: SampledPage, parse: Parse) -> PageChecks:
        """Check a parse against its page. If that is gone, keep what earlier rules found, and mark it as unchecked."""
        given = given_values(parse)
        basis = fingerprint(page.page_id, parse.fields, given)[:16]
        known = self._known.get(basis)
        if known is None or known.rules != check_rules():
            known = known and known._replace(rules=0)
            try:
                if found := self.reading(page):
                    stated = state(found, lists_in(given))
                    fields = check_fields(stated, parse.fields, given)
                    for field, check in (each for each in fields.items() if each[1].is_fault):
                        call = shared_call(field, check, given.get(field), stated, lambda: self._json_ld(page))
                        fields[field] = check._replace(call=call or ())
                    known = PageChecks(basis, check_rules(), fields, sorted(stated_fields(stated)))
            except FAULTS_OF_TARDIR as error:  # One odd page must not stop every report from now on.
                log.warning("%s is left unchecked, through a fault in tardir: %r", page.url, error)
            known = known or PageChecks(basis, 0, check_fields(None, parse.fields, given), ())
            self._known[basis] = known
        return known

    def verdict(self, page: SampledPage, stored: StoredParse) -> Verdict:
        """Judge one parse."""
        return judge(page, stored, self.checks(page, stored.parse), self._policy)


def judge_of(work: Workspace, sample: HostSample) -> SampleJudge:
    """Make a judge for a stored sample, which knows the checks and the parses that have been made of it."""
    return _judge_for(work, sample.sample, sample.sampling.sample)


def _judge_for(work: Workspace, sample: Sample, sample_id: int) -> SampleJudge:
    known = work.store.known_checks(sample.host, sample_id)
    witnesses = partial(work.store.values_of_releases, sample.host, sample_id)
    return SampleJudge(work.cache, sample, work.policy(sample.host), known, witnesses)


def verdicts_of(
    work: Workspace, environment: Environment, sample: HostSample, own: SampleJudge | None = None
) -> dict[int, Verdict]:
    """Judge an environment's parses of the wanted pages, by position, and store nothing."""
    code = code_of(environment.for_sample(sample.sample), sample.host)
    parses = work.store.parses(code, sample.to_parse, is_check=False)
    own = own or judge_of(work, sample)
    return {n: own.verdict(page, parses[page.page_id]) for n, page in sample.pages.items() if page.page_id in parses}


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Look for cycles less often, in a step that makes many small objects without any.

    Fetching is no such step: its cycles hold whole records.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class _JudgedTrial(NamedTuple):
    """A judged trial, and how many parses of its pages the store had before they were read."""

    judged: Judged
    page_ids: list[str]
    parses: int


def unjudged(work: Workspace, hosts: Iterable[str], unchecked_in: Collection[str] = ()) -> list[Waiting]:
    """List the trials that have no final score by today's rules. Of some hosts, also those with pruned pages."""
    return [
        each
        for host in hosts
        for each in work.store.unjudged(host, work.rules(host), unchecked_too=host in unchecked_in)
    ]


def newest_of(work: Workspace, waiting: Sequence[Waiting]) -> list[Waiting]:
    """Keep what the hosts' rows and latest changes rest on: the trials of each host's last two dates."""
    since = {}
    for history in work.histories({each.host for each in waiting}):
        days = sorted({sampling.day for sampling in history.record.samplings if sampling.is_check})
        shown = history.latest.sampling
        since[history.host] = min([*days[-2:], shown.day if shown else date.max])
    return [each for each in waiting if each.day >= since[each.host]]


def judge_stored(work: Workspace, hosts: Collection[str], *, unchecked_too: bool = False, keep: bool = True) -> None:
    """Score these hosts' trials, as `judge_trials` does. With `unchecked_too`, look again for pruned pages."""
    judge_trials(work, unjudged(work, hosts, set(hosts) if unchecked_too else ()), keep=keep)


@seldom_collecting()
def judge_trials(work: Workspace, waiting: Sequence[Waiting], *, keep: bool = True) -> None:
    """Score trials, the newest dates first, on all cores. Without `keep`, nothing is written to the store.

    Once the budget is spent, only what this command has parsed is still judged.
    """
    samples = _by_sample(work, waiting)
    is_much = len(samples) > 1 and sum(each.pages for each in waiting) > _FEW_PAGES
    left = {each.trial for each in waiting if each.is_outdated}
    done, last_commit = list[_JudgedTrial](), time.monotonic()
    with (
        _judging(work, samples, work.jobs if is_much else 1) as results,
        terminal.progress("Judging", len(waiting), is_brief=True) as advance,
    ):
        try:
            for findings in results:
                done += findings
                left.difference_update(found.judged.trial for found in findings)
                advance(len(findings))
                if time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                    _store(work, done, keep)
                    last_commit = time.monotonic()
        finally:
            _store(work, done, keep)
    if left:
        log.warning(
            "The budget is spent with %s still to judge, which are compared with no others. `tardir report` goes on.",
            count(len(left), "result"),
        )


@contextmanager
def storing_afterwards(work: Workspace, waiting: Sequence[Waiting], *, keep: bool) -> Iterator[None]:
    """Judge before the block and write after it, so that the block can make room by deleting the pages."""
    findings = [found for trials in _by_sample(work, waiting) for found in _judge_sample(work, trials)]
    _store(work, findings.copy(), keep=False)
    yield
    _store(work, findings, keep)


def _by_sample(work: Workspace, waiting: Sequence[Waiting]) -> list[list[Trial]]:
    """Group trials, the newest date first, and keep their pages from being pruned."""
    by_sample = defaultdict(list)
    for each in sorted(waiting, key=lambda each: (each.day, each.trial.is_check), reverse=True):
        work.locks.share(each.host)
        by_sample[each.trial.sample].append(each.trial)
    return list(by_sample.values())


def _store(work: Workspace, done: list[_JudgedTrial], keep: bool) -> None:
    store, findings = work.store, done.copy()
    done.clear()
    if not keep:
        for found in findings:
            store.hold_score(found.judged)
    elif findings:
        with store.transaction():
            for judged, page_ids, parses in findings:
                rules = work.rules(judged.host)
                # Another run may have added parses meanwhile, and have stored the score that they give.
                if parses == store.count_parses(judged.trial.code, page_ids, is_check=judged.trial.is_check):
                    store.set_score(judged, rules)
                elif not store.has_score(judged.host, judged.trial, rules):
                    store.set_score(judged._replace(is_final=False), rules)


@contextmanager
def _judging(work: Workspace, samples: Sequence[Sequence[Trial]], jobs: int) -> Iterator[Iterator[list[_JudgedTrial]]]:
    """Give the findings on each sample's trials, in order."""
    if jobs == 1:
        yield (_judge_sample(work, trials) for trials in samples)
        return
    pool = ProcessPoolExecutor(min(jobs, len(samples)), multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        yield pool.map(_judge_in_worker, samples)
    except BrokenExecutor:
        raise TardirError("a process that was judging pages was killed. Run this again, with fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


_of_worker: Workspace


def _start_worker(work: Workspace) -> None:
    global _of_worker
    _of_worker = replace(work, store=Store(work.store.path, made_up=work.store.made_up))
    work.cache.keeps_readings = bool(work.parsed)  # Pages that are only judged again are seldom read a third time.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process hears it too, and ends the pool.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _judge_in_worker(trials: Sequence[Trial]) -> list[_JudgedTrial]:
    return _judge_sample(_of_worker, trials)


def _judge_sample(work: Workspace, trials: Sequence[Trial]) -> list[_JudgedTrial]:
    findings, own = [], None
    for trial in trials:
        if work.budget.left() > 0 or (trial.sample, trial.code) in work.parsed:
            if own is None:
                sample = work.store.sample(trial.sample)
                own = _judge_for(work, sample, trial.sample)
            findings.append(_judged(work, own, sample, trial))
    return findings


def _judged(work: Workspace, own: SampleJudge, sample: Sample, trial: Trial) -> _JudgedTrial:
    stored_before = work.store.count_parses(trial.code, sample.to_parse, is_check=trial.is_check)
    parses = work.store.parses(trial.code, sample.to_parse, is_check=trial.is_check)
    pages = {n: (page, parses[page.page_id]) for n, page in enumerate(sample.pages) if page.page_id in parses}
    checks = {
        stored.parse.page_id: own.checks(page, stored.parse, is_check=trial.is_check) for page, stored in pages.values()
    }
    policy = work.policy(sample.host)
    verdicts = {n: judge(page, stored, checks[stored.parse.page_id], policy) for n, (page, stored) in pages.items()}
    is_final = len(parses) == len(sample.to_parse) and not any(found.parse.errors["stop"] for found in parses.values())
    judged = Judged(sample.host, trial, *score_sample(verdicts), checks, is_final)
    return _JudgedTrial(judged, list(sample.to_parse), stored_before)


def detail_of(work: Workspace, host: str, status: HostStatus) -> Detail | None:
    """Give the causes and other detail of a status in the chart, if it has a result."""
    return work.store.detail(host, status.result.trial) if status.result else None
