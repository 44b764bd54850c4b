"""Made-up pages with made-up parses, judged as real ones are."""

from harness.fix.effects import effects_of
from harness.fix.examples import Example
from harness.fix.gate import Candidate, PageEffect, ruling_on
from harness.fix.placing import FieldCode, Repair
from harness.judge.verdicts import Policy, judge
from harness.page.reading import read_page
from harness.page.tree import parse_html
from harness.records.content import SampledPage
from harness.records.observations import PageChecks, StoredParse
from harness.records.parsing import Parse, no_errors
from tests.support.recipes import checks_of

URL = "https://example.com/soup"


def verdict(html, not_provided=(), **values):
    """Judge these values, and only these fields."""
    parse = Parse("page", tuple(values), values, no_errors() | {"not_provided": list(not_provided)}, 0, 0)
    checks = checks_of(html, parse.fields, {k: v for k, v in values.items() if v}, URL)
    return judge(
        SampledPage(URL, "2026-12-04", "retrieved", 200),
        StoredParse(parse, ""),
        PageChecks("", 1, checks, ()),
        Policy(),
    )


def examples(field, *pages, value=None):
    """Pages on which the scraper gives this value for a field."""
    return [Example(field, verdict(html, **{field: value}), read_page(html, URL), parse_html(html)) for html in pages]


def ruling(*arguments, **facts):
    return ruling_on(candidate(*arguments, **facts))


def candidate(field, old, new, html, *, selector=None, kind=None, repair=None, **facts):
    """A repair that changes a field on one page."""
    before, after = (verdict(html, **{field: value}) for value in (old, new))
    outcome = effects_of({0: before}, {0: after})[field].outcome_on(0)
    results = before.fields[field], after.fields[field]
    change = PageEffect(field, outcome, *results, "sample", URL, read_page(html, URL), html)
    code = FieldCode("", "", selectors=(selector,) if selector else ())
    repair = repair or Repair(field, kind or ("replaces" if old else "fills"), code, {})
    return Candidate(repair, [change], **facts)
