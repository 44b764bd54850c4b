"""The judge step: hold each parse against its page, and score each sample."""

import logging
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import groupby, islice

from harness.archive.cache import PageCache
from harness.judge.checks import check_fields
from harness.judge.scoring import RULES, Detail, score_sample
from harness.judge.template import TEMPLATE_PAGES, Template, template_of
from harness.judge.values import stated_fields
from harness.judge.verdicts import Verdict, given_values, judge
from harness.page import reading
from harness.records.content import Sample, SampledPage, fingerprint
from harness.records.observations import PageChecks, StoredParse, Trial
from harness.records.parsing import Environment, Parse
from harness.records.stated import PageReading
from harness.report import terminal
from harness.steps.garbage import seldom_collecting
from harness.steps.workspace import HostSample, Workspace
from harness.store.database import key
from harness.store.runs import code_of
from harness.store.scores import Judged
from harness.trends.status import HostStatus

log = logging.getLogger(__name__)
_CHECK_RULES = 1000 * RULES + reading.VERSION
_SCORES_A_COMMIT = 50
FAULTS_OF_TARDIR = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class SampleJudge:
    """Judges parses of one sample's pages. A page is read once, and equal values are checked once."""

    def __init__(
        self, cache: PageCache, sample: Sample, counted: Collection[str], known: Mapping[tuple[str, int], PageChecks]
    ) -> None:
        self._cache, self._sample, self._counted = cache, sample, counted
        self._known = {basis: checks for (basis, _), checks in sorted(known.items())}
        self._readings: dict[str | None, PageReading | None] = {}

    def reading(self, page: SampledPage) -> PageReading | None:
        """Give what a page states, or None if it is no longer cached."""
        if page.page_id not in self._readings:
            self._readings[page.page_id] = self._cache.reading(self._sample.host, page)
        return self._readings[page.page_id]

    @cached_property
    def _template(self) -> Template:
        first = map(self.reading, islice(self._sample.recipes.values(), TEMPLATE_PAGES))
        return template_of([found for found in first if found])

    def checks(self, page: SampledPage, parse: Parse) -> PageChecks:
        """Check a parse against its page. If that is gone, what earlier rules found is better than nothing."""
        given = given_values(parse)
        basis = fingerprint(page.page_id, parse.fields, given)[:16]
        known = self._known.get(basis)
        if known is None or known.rules != _CHECK_RULES:
            try:
                if found := self.reading(page):
                    fields = check_fields(found, parse.fields, given, self._template)
                    known = PageChecks(basis, _CHECK_RULES, fields, sorted(stated_fields(found)))
            except FAULTS_OF_TARDIR as error:  # One odd page must not stop every report from now on.
                log.warning("%s is left unchecked, through a fault in tardir: %r", page.url, error)
            known = known or PageChecks(basis, 0, check_fields(None, parse.fields, given, Template()), ())
            self._known[basis] = known
        return known

    def verdict(self, page: SampledPage, stored: StoredParse) -> Verdict:
        """Judge one parse."""
        return judge(page, stored, self.checks(page, stored.parse), self._counted)


def judge_of(work: Workspace, sample: HostSample) -> SampleJudge:
    """Make a judge for a stored sample, which knows the checks that have been made of it."""
    known = work.store.known_checks(sample.host, sample.sampling.sample)
    return SampleJudge(work.cache, sample.sample, work.counted, known)


def verdicts_of(
    work: Workspace, environment: Environment, sample: HostSample, own: SampleJudge | None = None
) -> dict[int, Verdict]:
    """Judge an environment's parses of the wanted pages, by position, and store nothing."""
    parses = work.store.parses(code_of(environment, sample.host), sample.to_parse, is_check=False)
    own = own or judge_of(work, sample)
    return {n: own.verdict(page, parses[page.page_id]) for n, page in sample.pages.items() if page.page_id in parses}


def rules_of(counted: Collection[str]) -> int:
    """Give the id of today's rules, with those optional fields counted."""
    return key(fingerprint(_CHECK_RULES, sorted(counted)))


@seldom_collecting()
def judge_stored(work: Workspace, hosts: Iterable[str], *, unchecked_too: bool = False) -> None:
    """Score each trial that has no score by today's rules. With `unchecked_too`, look again for pruned pages."""
    store, rules = work.store, rules_of(work.counted)
    waiting = {host: trials for host in hosts if (trials := store.unjudged(host, rules, unchecked_too=unchecked_too))}
    with terminal.progress("Judging", sum(map(len, waiting.values())), is_brief=True) as advance:
        done = []
        for host, trials in waiting.items():
            for sample_id, of_sample in groupby(trials, lambda trial: trial.sample):
                sample = store.sample(sample_id)
                own = SampleJudge(work.cache, sample, work.counted, store.known_checks(host, sample_id))
                for trial in of_sample:
                    done.append(_judged(work, own, sample, trial))
                    advance(1)
            if len(done) >= _SCORES_A_COMMIT or host == next(reversed(waiting)):
                with store.transaction():
                    for judged in done:
                        store.set_score(judged, rules)
                done.clear()


def _judged(work: Workspace, own: SampleJudge, sample: Sample, trial: Trial) -> Judged:
    parses = work.store.parses(trial.code, sample.to_parse, is_check=trial.is_check)
    pages = {n: (page, parses[page.page_id]) for n, page in enumerate(sample.pages) if page.page_id in parses}
    checks = {stored.parse.page_id: own.checks(page, stored.parse) for page, stored in pages.values()}
    verdicts = {
        n: judge(page, stored, checks[stored.parse.page_id], work.counted) for n, (page, stored) in pages.items()
    }
    is_final = len(parses) == len(sample.to_parse) and not any(found.parse.errors["stop"] for found in parses.values())
    return Judged(sample.host, trial, *score_sample(verdicts), checks, is_final)


def detail_of(work: Workspace, host: str, status: HostStatus) -> Detail | None:
    """Give the causes and other detail of a status in the chart, if it has a result."""
    return work.store.detail(host, status.result.trial) if status.result else None
