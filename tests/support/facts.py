"""Made-up observations, put into a real store and judged by the real rules, without any parsing."""

from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

from harness.commands import setup
from harness.judge.verdicts import Policy
from harness.page.reading import read_page
from harness.records.content import Cut, Sample, SampledPage
from harness.records.observations import Run, Sampling, StoredParse
from harness.records.outcomes import CORE, EXPECTED
from harness.records.parsing import Environment, Limits, Parse, Release, no_errors
from harness.steps.judging import SampleJudge
from harness.steps.page_cache import PageCache
from harness.steps.reporting import Reports, stored_metrics
from harness.store.runs import sample_id
from tests.support.pages import INGREDIENTS, STEPS, recipe

FIELDS = (*CORE, *EXPECTED, "reviews")
GOOD = {
    "title": "Leek soup",
    "ingredients": INGREDIENTS,
    "instructions": "\n".join(STEPS),
    "author": "Test kitchen",
    "canonical_url": "https://a.example/soup",
    "host": "a.example",
    "image": "https://example.com/soup.jpg",
    "language": "en",
    "site_name": "Test kitchen",
    "total_time": 30,
    "yields": "4 servings",
    "reviews": ["text"],
}
MISSING, CRASH, NOT_PROVIDED = object(), object(), object()


def parse(page_id="page", *, fields=FIELDS, file="site.py", duration=0.05, memory=5e6, steps=(), **changes):
    values, errors = {field: GOOD.get(field) for field in fields} | changes, no_errors()
    errors["defined_at"]["host"] = "recipe_scrapers/site.py", 5
    for field, value in changes.items():
        if value in (MISSING, CRASH, NOT_PROVIDED):
            del values[field]
            kind, frames = "AttributeError" if value is CRASH else "Absent", [(f"recipe_scrapers/{file}", 7, field)]
            errors["raised"][field] = {"type": kind, "message": "oh", "own": value is not CRASH, "frames": frames}
            errors["not_provided"] += [field] * (value is NOT_PROVIDED)
    return Parse(page_id, tuple(fields), values, errors, duration, int(memory), dict(steps))


def page(host="a.example", name="page", day="2026-01-01", **changes):
    """Its record's id chooses what it states: "no-time", "bare-time", "wrong-markup", "pruned" (gone), or all."""
    whole = SampledPage(f"https://{host}/{name}", f"{day}T00:00:00Z", "retrieved", 200, page_id=f"{host} {name}")
    return whole._replace(**changes)


@cache
def _reading(record_id):
    changes = {"no-time": {"totalTime": None}, "wrong-markup": {"recipeIngredient": INGREDIENTS[:4]}}
    changes["bare-time"] = {"totalTime": None, "body": "<p>30 min</p>"}
    html = recipe(**changes.get(record_id, {}))
    return None if record_id == "pruned" else read_page(html, GOOD["canonical_url"])


class MadeUpPages(PageCache):
    def reading(self, _host, page, **_):
        return _reading(page.record_id)


def verdict(sampled=None, counted=(), accepted=(), **changes):
    sampled = sampled or page()
    judge = SampleJudge(MadeUpPages(Path()), Sample("a.example", (sampled,)), Policy(counted, accepted), {})
    return judge.verdict(sampled, StoredParse(parse(**changes), "1.0"))


def environment(version, uploaded="2020-01-01", hosts=("a.example",), fields=FIELDS):
    release = Release(version, date.fromisoformat(uploaded))
    return Environment(version, Path(), Path(), f"id {version}", (), dict.fromkeys(hosts, "m:C"), fields, release)


class Lab(ExitStack):
    """A data folder."""

    def __init__(self, folder):
        super().__init__()
        work = self.enter_context(setup.workspace(Namespace(data_dir=folder), ledger="history"))
        self.work = replace(work, folder=work.folder._replace(cache=MadeUpPages(folder)))
        self.store, self.out = work.store, folder / "out"
        self.store.execute("PRAGMA synchronous = OFF")

    def set_team(self, **changes):
        self.work = replace(self.work, team=replace(self.work.team, **changes))

    def add(
        self, day, parser, *, host="a.example", pages=10, crawl=None, source="commoncrawl", page_changes=None,
        cut=False, complete=True, barred=False, ledger="history", parsed=None, failing=None, always=(), **changes,
    ):  # fmt: skip
        """One host's check or look. `changes` apply to the parses of the first `failing` pages, by default to all."""
        crawl, day, store = crawl or day, date.fromisoformat(day), self.store
        sample = Sample(host, tuple(page(host, f"{crawl}/{n}", crawl, **(page_changes or {})) for n in range(pages)))
        book, flags = store.ledgers[ledger], (complete, Cut(cut), barred)
        crawl_id = crawl if source == "commoncrawl" else ""
        sampling = Sampling(day, sample_id(sample), source, crawl_id, *flags, 1, 0, sample.name, sample.tally())
        book.add_install(parser.release, parser, day)
        if book is store.history:
            store.add_run(Run(day, parser.name, crawl_id), [host])
        book.add_sampling(sample, sampling)
        book.add_trials(parser, [(host, sampling)] if sample.to_parse else [])
        wanted = list(sample.to_parse)[:parsed]
        left = book.adopt_parses(parser, host, wanted, Limits())
        parses = [
            (
                host,
                parse(
                    name, fields=parser.fields, **dict(always), **(changes if failing is None or n < failing else {})
                ),
            )
            for n, name in enumerate(wanted)
            if name in left
        ]
        book.add_parses(parser, parses, Limits())

    def reports(self, *known, focus=()):
        reports = Reports(replace(self.work, team=replace(self.work.team, known_issues=known)), self.out, focus)
        reports.judge()
        return reports

    def data(self, *known, focus=()):
        return self.reports(*known, focus=focus).gather(date.max).data

    def row(self, host="a.example"):
        return next(row for row in self.data().rows if row.host == host)

    def changes(self, worse=True):
        data, kinds = self.data(), ["broke"] if worse else ["mended", "improved"]
        found = (each for kind in kinds for each in data.changes(kind))
        return [(row.host, change.before.score, change.after.score, bool(change.sure_on)) for row, change in found]

    def everything(self):
        """All scores, metrics and lists."""
        data = self.data()
        lists = [row.changes for row in data.rows]
        metrics = list(stored_metrics(self.work, self.store.hosts(), data.days, ()))
        return data.days, data.newest, [(row.spans, row.latest) for row in data.rows], lists, data.tasks, metrics
