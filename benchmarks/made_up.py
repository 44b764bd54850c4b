"""Stores of any size, made up for measuring. They go through the same store and rules as real results."""

import random
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from harness.judge.scoring import score_sample
from harness.judge.verdicts import Policy, judge
from harness.records.checks import FieldCheck
from harness.records.content import Cut, Sample, SampledPage, fingerprint
from harness.records.observations import PageChecks, Run, Sampling, StoredParse, Trial
from harness.records.outcomes import CORE, EXPECTED
from harness.records.parsing import Environment, Limits, Parse, Release, no_errors
from harness.steps.workspace import rules_of
from harness.store.database import FILE_NAME
from harness.store.runs import code_of, sample_id
from harness.store.scores import Judged
from harness.store.store import Store

FIELDS = (*CORE, *EXPECTED, *(f"optional_{n}" for n in range(15)))
HOSTS = [f"made-up-kitchen-{n}.example" for n in range(750)]
_LAST_DAY = date(2026, 12, 1)
_WORDS = ["".join(random.Random(n).choices("etaoinshrdlucmfw", k=3 + n % 6)) for n in range(1500)]


def _parse(page_id: str, fault: str | None, chance: random.Random, words: int) -> Parse:
    def text(length: int) -> str:
        return " ".join(chance.choices(_WORDS, k=length))

    ingredients, steps = [text(words // 50 + 1) for _ in range(8)], [text(words // 10 + 1) for _ in range(6)]
    values: dict[str, object] = dict.fromkeys(FIELDS, "made up")
    values |= {"title": text(4), "ingredients": ingredients, "instructions": "\n".join(steps), "total_time": 30}
    values |= {"optional_0": steps, "optional_1": ingredients, "optional_2": text(words // 4)}
    errors = no_errors()
    if fault:
        del values[fault]
        frames = [("recipe_scrapers/_schemaorg.py", 100 + len(fault), fault)]
        errors["raised"][fault] = {"type": "SchemaOrgException", "message": "made up", "own": True, "frames": frames}
    return Parse(page_id, FIELDS, values, errors, chance.uniform(0.03, 0.12), chance.randrange(5 * 2**20, 20 * 2**20))


def write_store(folder: Path, hosts: Sequence[str], dates: int, pages: int, words: int) -> None:
    """Give each date its own pages and release. Faults come and go at random, so that few bars can be merged."""
    scrapers = dict.fromkeys(HOSTS, "")
    blank = Environment("", folder, folder, "", (), scrapers, FIELDS)
    with closing(Store(folder / FILE_NAME, made_up=True)) as store:
        for n in range(dates):
            day, version = _LAST_DAY - timedelta(days=30 * n), f"1.{dates - n}"
            release = Release(version, day)
            environment = replace(blank, name=version, id=version, release=release)
            with store.transaction():
                store.history.add_install(release, environment, day)
                store.add_run(Run(day, version, str(day)), HOSTS)
                for host in hosts:
                    _add_host(store, environment, host, day, pages, words)


def _add_host(store: Store, environment: Environment, host: str, day: date, pages: int, words: int) -> None:
    chance = random.Random(f"{host} {day}")
    ids = [fingerprint(host, str(day), n) for n in range(pages)]
    page = SampledPage("", f"{day}T00:00:00Z", "retrieved", 200, size=300_000)
    sample = Sample(host, tuple(page._replace(url=f"https://{host}/{i[:16]}/", record_id=i, page_id=i) for i in ids))
    flags = True, Cut.NONE, False
    sampling = Sampling(day, sample_id(sample), "demo", str(day), *flags, 0, 0, sample.name, sample.tally())
    fault, share = chance.choice([None, None, "title", "yields"]), chance.random()
    parses = [_parse(i, fault if chance.random() < share else None, chance, words) for i in ids]
    store.history.add_sampling(sample, sampling)
    store.history.add_trials(environment, [(host, sampling)])
    store.history.add_parses(environment, ((host, parse) for parse in parses), Limits())
    checks = {parse.page_id: _checks(parse) for parse in parses}
    verdicts = {
        n: judge(sample.pages[n], StoredParse(parse, environment.name), checks[parse.page_id], Policy())
        for n, parse in enumerate(parses)
    }
    trial = Trial(sampling.sample, code_of(environment, host))
    store.history.set_score(
        Judged(host, trial, *score_sample(verdicts), checks, has_all_parses=True), rules_of(Policy())
    )


def _checks(parse: Parse) -> PageChecks:
    """There are no pages to read, so each is taken to state all that a sound parse gives."""
    missed = FieldCheck("missed", stated=f"made up {parse.page_id}", where="h1")
    checks = {field: FieldCheck("agrees") if field in parse.values else missed for field in (*CORE, *EXPECTED)}
    return PageChecks(parse.page_id[:16], 1, checks, FIELDS)
