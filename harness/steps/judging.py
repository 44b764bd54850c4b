"""The judge step: compare each parse with its page, and score each sample.

What is scored is a *trial*: one sample, given to one release's scraper. `waiting.py` lists the trials that lack a
score, and `judge_trials` scores and stores them, with the workers of `judging_pool.py`. The trials of one sample go to
one `SampleJudge`, which reads each page only once. The rules themselves are in `judge/`.

The *basis* of a page's checks is a hash of all that they depend on: the page, and what the scraper gave for it.
Releases that give the same values have the same basis, and so share their checks. A *witness* is what another release
gave for the same page. It can make a doubtful fault certain.
"""

import gc
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from harness.errors import FAULTS_OF_TARDIR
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
from harness.steps.judging_pool import map_in_workers
from harness.steps.page_cache import PageCache
from harness.steps.waiting import unjudged
from harness.steps.workspace import HostSample, Workspace, checks_version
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
        earlier_checks: Mapping[tuple[str, int], PageChecks],
        witnesses: Witnesses = lambda _: (),
        *,
        keeps_readings: bool = True,
    ) -> None:
        """`earlier_checks` has the checks that were made before, by their basis and the version of their rules.

        With `keeps_readings`, what is read from a page is saved in the cache, for later runs.
        """
        self._cache = cache
        self._host = sample.host
        self._policy = policy
        self._witnesses = witnesses
        self._keeps_readings = keeps_readings
        self._checks_by_basis: dict[str, PageChecks] = {}  # for each basis, those of the newest rules
        for (basis, _), checks in sorted(earlier_checks.items(), reverse=True):
            self._checks_by_basis.setdefault(basis, checks)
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
        found = self._checks_without_witnesses(page, parse)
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

    def _checks_without_witnesses(self, page: SampledPage, parse: Parse) -> PageChecks:
        """Check a parse against its page alone, unless today's rules have already checked the same basis.

        If the page is no longer cached, keep what earlier rules found, and mark it as unchecked.
        """
        given = given_values(parse)
        basis = fingerprint(page.page_id, parse.fields, given)[:_BASIS_LENGTH]
        earlier = self._checks_by_basis.get(basis)
        if earlier and earlier.rules == checks_version():
            return earlier
        try:
            checks = self._check_anew(page, parse, given, basis)
        except FAULTS_OF_TARDIR as error:  # One odd page must not stop every report from now on.
            log.warning("%s is left unchecked, through a fault in tardir: %r", page.url, error)
            checks = None
        if checks is None and earlier:
            checks = earlier._replace(rules=_NO_RULES)
        elif checks is None:
            checks = PageChecks(basis, _NO_RULES, check_fields(None, parse.fields, given), ())
        self._checks_by_basis[basis] = checks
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
        return PageChecks(basis, checks_version(), fields, sorted(stated_fields(stated)))

    def _json_ld(self, page: SampledPage) -> list[MarkupItem]:
        tree = parse_html(self._cache.utf8(self._host, page) or b"")
        return [item for item, is_listed in json_ld_items(tree) if not is_listed]


def judge_of(work: Workspace, sample: HostSample) -> SampleJudge:
    """Make a judge for a command other than a health check. It knows all stored checks and parses of the sample."""
    looks = work.store.looks
    sample_id = sample.sampling.sample
    earlier_checks = looks.known_checks(sample.host, sample_id)
    witnesses = partial(looks.values_of_releases, sample.host, sample_id)
    return SampleJudge(work.cache, sample.sample, work.team.policy(sample.host), earlier_checks, witnesses)


def verdicts_of(
    work: Workspace, environment: Environment, sample: HostSample, sample_judge: SampleJudge | None = None
) -> dict[int, Verdict]:
    """Judge an environment's parses of the wanted pages, by position, and store nothing.

    `sample_judge` is the sample's judge, for a caller that judges it more than once.
    """
    code = code_of(environment.for_sample(sample.sample), sample.host)
    parses = work.store.looks.parses(code, sample.wanted_to_parse)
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
    """Score trials, the newest dates first, on all cores. Without `store_scores`, the scores are only held in memory.

    `parsed` is what this command's parse steps have returned. Once the budget is spent, only those are still judged.
    """
    keep = _write_to_store if store_scores else _hold_in_memory
    outdated = {each for each in waiting if each.is_outdated}
    pending: list[_NewScore] = []
    groups = _by_sample(work, waiting)
    last_commit = time.monotonic()
    with (
        _scores_by_sample(work, groups, parsed) as by_sample,
        terminal.progress("Judging", len(waiting), is_brief=True) as advance,
    ):
        try:
            for scores in by_sample:
                pending += scores
                outdated.difference_update(score.waiting for score in scores)
                advance(len(scores))
                if time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                    batch = pending
                    pending = []
                    keep(work, batch)
                    last_commit = time.monotonic()
        finally:
            keep(work, pending)
    if outdated:
        log.warning(
            "The budget is spent with %s still to judge. A result is not compared with other dates or releases "
            "until it is judged. Run `tardir report` to judge the rest.",
            count(len(outdated), "result"),
        )


@contextmanager
def storing_afterwards(work: Workspace, waiting: Sequence[Waiting], *, store_scores: bool) -> Iterator[None]:
    """Judge before the block and write after it, so that the block can make room by deleting the pages."""
    scores = []
    for group in _by_sample(work, waiting):
        scores += _score_trials_of_sample(work, group)
    _hold_in_memory(work, scores)
    yield
    if store_scores:
        _write_to_store(work, scores)


class _NewScore(NamedTuple):
    """A trial's score before it is stored, with what is needed to see whether its parses have changed since."""

    waiting: Waiting
    judged: Judged  # what is stored: the score, its causes and each page's checks
    page_ids: list[str]
    parse_count: int  # of those pages, in the store, before the parses were read


def _by_sample(work: Workspace, waiting: Sequence[Waiting]) -> list[list[Waiting]]:
    """Group trials by sample, the newest date first and the history first. Keep their pages from being pruned."""
    by_sample = defaultdict(list)
    for each in sorted(waiting, key=lambda each: (each.day, each.ledger == "history"), reverse=True):
        work.folder.locks.share(each.host)
        by_sample[each.trial.sample].append(each)
    return list(by_sample.values())


@contextmanager
def _scores_by_sample(
    work: Workspace, groups: Sequence[Sequence[Waiting]], parsed: Collection[Trial]
) -> Iterator[Iterator[list[_NewScore]]]:
    """Give the scores of each sample's trials, in order. Workers make them if there are enough pages to share."""
    pages = sum(waiting.pages for waiting in chain.from_iterable(groups))
    if work.jobs == 1 or len(groups) <= 1 or pages <= _FEW_PAGES:
        yield (_score_trials_of_sample(work, group, parsed) for group in groups)
        return
    # A run that has parsed nothing is judging old pages again, as after an upgrade. Few of those pages will ever be
    # needed again, so what is read from them is not saved in the cache.
    score_group = partial(_score_trials_of_sample, parsed=parsed, keeps_readings=bool(parsed))
    with map_in_workers(score_group, work, groups) as scores:
        yield scores


def _score_trials_of_sample(
    work: Workspace, group: Sequence[Waiting], parsed: Collection[Trial] = (), *, keeps_readings: bool = True
) -> list[_NewScore]:
    """Score the trials of one sample, as far as the budget allows, and those in `parsed` in any case."""
    scores = []
    sample_judge = None  # It is made only once a trial is to be scored.
    for waiting in group:
        if work.budget.left() <= 0 and waiting.trial not in parsed:
            continue
        if sample_judge is None:
            sample_id = waiting.trial.sample
            sample = work.store.sample(sample_id)
            earlier_checks = work.ledger.known_checks(sample.host, sample_id)
            policy = work.team.policy(sample.host)
            sample_judge = SampleJudge(work.cache, sample, policy, earlier_checks, keeps_readings=keeps_readings)
        scores.append(_score_trial(work, sample_judge, sample, waiting))
    return scores


def _score_trial(work: Workspace, sample_judge: SampleJudge, sample: Sample, waiting: Waiting) -> _NewScore:
    """Score one trial, from the parses and the witnesses that its ledger may read."""
    ledger = work.store.ledgers[waiting.ledger]
    trial = waiting.trial
    parse_count = ledger.count_parses(trial.code, sample.to_parse)
    parses = ledger.parses(trial.code, sample.to_parse)
    witnesses = partial(ledger.values_of_releases, sample.host, trial.sample)
    policy = work.team.policy(sample.host)
    pages = {n: (page, parses[page.page_id]) for n, page in enumerate(sample.pages) if page.page_id in parses}
    checks = {}
    for page, stored in pages.values():
        checks[stored.parse.page_id] = sample_judge.checks(page, stored.parse, witnesses)
    verdicts = {n: judge(page, stored, checks[stored.parse.page_id], policy) for n, (page, stored) in pages.items()}
    score, detail = score_sample(verdicts)
    may_be_tried_again = any(stored.parse.errors["stop"] for stored in parses.values())
    has_all_parses = len(parses) == len(sample.to_parse) and not may_be_tried_again
    judged = Judged(sample.host, trial, score, detail, checks, has_all_parses)
    return _NewScore(waiting, judged, list(sample.to_parse), parse_count)


def _hold_in_memory(work: Workspace, scores: Sequence[_NewScore]) -> None:
    """Let this command use the scores, without writing them."""
    for score in scores:
        work.store.ledgers[score.waiting.ledger].hold_score(score.judged)


def _write_to_store(work: Workspace, scores: Sequence[_NewScore]) -> None:
    """Write scores to their ledgers, in one transaction."""
    if not scores:
        return
    with work.store.transaction():
        for waiting, judged, page_ids, parse_count in scores:
            ledger = work.store.ledgers[waiting.ledger]
            rules_id = work.team.rules_id(judged.host)
            # Another run may have added parses meanwhile, and have stored the score that they give.
            if parse_count == ledger.count_parses(judged.trial.code, page_ids):
                ledger.set_score(judged, rules_id)
            elif not ledger.has_score(judged.host, judged.trial, rules_id):
                ledger.set_score(judged._replace(has_all_parses=False), rules_id)
