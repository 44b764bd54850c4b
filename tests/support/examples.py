"""Made-up pages with made-up parses, judged as real ones are."""

from harness.fix.examples import Example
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
