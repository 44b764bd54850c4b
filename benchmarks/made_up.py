"""Stores of any size, made up for measuring. They go through the same store and rules as real results."""

import random
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from harness.records.content import Check, Sample, SampledPage, fingerprint
from harness.records.outcomes import CORE, EXPECTED
from harness.records.parsing import Environment, Limits, Parse, Release, no_errors
from harness.store.database import FILE_NAME, key
from harness.store.store import Store
from harness.trends.summaries import summary_of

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
    """Each date has its own pages and release. Faults come and go at random, so that few bars can be merged."""
    scrapers = dict.fromkeys(HOSTS, "")
    blank = Environment("", folder, folder, "", (), scrapers, FIELDS)
    with closing(Store(folder / FILE_NAME, made_up=True)) as store:
        for n in range(dates):
            day, version = _LAST_DAY - timedelta(days=30 * n), f"1.{dates - n}"
            environment = replace(blank, name=version, id=version, release=Release(version, day))
            with store.transaction():
                store.add_release(environment)
                store.add_run(day, version, HOSTS)
                store.add_cells(day, environment, hosts)
                for host in hosts:
                    _add_host(store, environment, host, day, pages, words)


def _add_host(store: Store, environment: Environment, host: str, day: date, pages: int, words: int) -> None:
    chance = random.Random(f"{host} {day}")
    ids = [fingerprint(host, str(day), n) for n in range(pages)]
    page = SampledPage(
        "", f"{day}T00:00:00Z", "retrieved", 200, size=300_000, has_markup=True, published=" ".join(CORE)
    )
    sample = Sample(host, tuple(page._replace(url=f"https://{host}/{i[:16]}/", record_id=i, page_id=i) for i in ids))
    store.add_check(Check(day, sample, "demo"))
    fault, share = chance.choice([None, None, "title", "yields"]), chance.random()
    parses = [(host, _parse(i, fault if chance.random() < share else None, chance, words)) for i in ids]
    store.add_parses(environment, parses, Limits())
    summary_of(store, host, key(sample.id), key(environment.id))
