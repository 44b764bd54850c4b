"""Made-up facts, put into a store without any parsing."""

from datetime import date
from pathlib import Path

from harness.records.content import Check, Sample, SampledPage
from harness.records.outcomes import CORE, EXPECTED
from harness.records.parsing import Environment, Limits, Parse, Release, no_errors
from tests.support.pages import INGREDIENTS, STEPS

FIELDS = (*CORE, *EXPECTED, "reviews")
GOOD = dict.fromkeys(FIELDS, "text") | {"ingredients": INGREDIENTS, "instructions": "\n".join(STEPS), "total_time": 30}
MISSING, CRASH, NOT_PROVIDED = object(), object(), object()


def parse(page_id="page", *, fields=FIELDS, file="site.py", duration=0.05, memory=5e6, **changes):
    values, errors = {field: GOOD[field] for field in fields} | changes, no_errors()
    for field, value in changes.items():
        if value in (MISSING, CRASH, NOT_PROVIDED):
            del values[field]
            kind, frames = "AttributeError" if value is CRASH else "Absent", [(f"recipe_scrapers/{file}", 7, field)]
            errors["raised"][field] = {"type": kind, "message": "oh", "own": value is not CRASH, "frames": frames}
            errors["not_provided"] += [field] * (value is NOT_PROVIDED)
    return Parse(page_id, tuple(fields), values, errors, duration, int(memory))


def page(host="a.example", name="page", day="2026-01-01", **changes):
    whole = SampledPage(f"https://{host}/{name}", f"{day}T00:00:00Z", "retrieved", 200, page_id=f"{host} {name}")
    return whole._replace(**{"has_markup": True, "published": " ".join(FIELDS), **changes})


def environment(version, uploaded="2020-01-01", hosts=("a.example",), fields=FIELDS):
    release = Release(version, date.fromisoformat(uploaded))
    return Environment(version, Path(), Path(), f"id {version}", (), dict.fromkeys(hosts, "m:C"), fields, release)


def add(
    store, day, parser, *, host="a.example", pages=10, failing=None, crawl=None, page_changes=None, always=(), **changes
):
    """One host's check. `changes` apply to the parses of the first `failing` pages, by default to all."""
    crawl = crawl or day
    sample = Sample(host, tuple(page(host, f"{crawl}/{n}", crawl, **(page_changes or {})) for n in range(pages)))
    store.add_release(parser)
    store.add_run(date.fromisoformat(day), parser.name, [host])
    store.add_check(Check(date.fromisoformat(day), sample, "commoncrawl"), most_pages=pages)
    store.add_cells(date.fromisoformat(day), parser, [host])
    parses = [
        (
            host,
            parse(page_id, fields=parser.fields, **dict(always), **(changes if failing is None or n < failing else {})),
        )
        for n, page_id in enumerate(sample.recipes)
    ]
    store.add_parses(parser, parses, Limits())
