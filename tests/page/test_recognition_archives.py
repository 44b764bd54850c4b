"""Recognition on the shared archives. Run with -s to see the figures in docs/sampling.md."""

import re
from urllib.parse import urlsplit

import pytest

from benchmarks.corpus import cases_in, records_in
from harness.page.document import Document
from harness.page.recognition import is_recipe
from tests.support.shared import ARCHIVE, needs_shared

pytestmark = needs_shared

MARKUP = re.compile(r"ld\+json|ld&#x2B;json|item[tT]ype|typeof|h-?[rR]ecipe")


def recognise(html):
    return is_recipe(Document(html))


def pages(folder):
    return ((case.url, case.html) for case in cases_in(ARCHIVE, folder))


def share_of_recipes(label, verdicts):
    recipes = sum(verdicts)
    print(f"\n{label}: {recipes} of {len(verdicts)}")
    return recipes / len(verdicts)


def test_real_recipes():
    assert share_of_recipes("real", [recognise(html) for _, html in pages("real")]) >= 0.98


def test_real_recipes_stripped_of_their_markup():
    verdicts = [recognise(MARKUP.sub("x", html)) for _, html in pages("real")]
    assert share_of_recipes("stripped", verdicts) >= 0.95


def test_other_pages():
    assert share_of_recipes("not recipes", [recognise(html) for _, html in pages("not-recipes")]) <= 0.02


def test_pages_from_the_wild():
    sources = (ARCHIVE / "wild").glob("*/sources.jsonl")
    rows = [row for path in sources for row in records_in(path)]
    labels = {row["url"]: row["is_recipe"] for row in rows}
    verdicts = [(labels[url], recognise(html)) for url, html in pages("wild")]
    assert share_of_recipes("wild recipes", [found for is_recipe, found in verdicts if is_recipe]) >= 0.98
    assert share_of_recipes("other wild pages", [found for is_recipe, found in verdicts if not is_recipe]) <= 0.01


@pytest.fixture(scope="module")
def cases():
    return list(pages("cases"))


@pytest.mark.parametrize(
    "host", ["copykat.com", "altonbrown.com", "acozykitchen.com", "addapinch.com", "cookieandkate.com", "figjar.com"]
)
def test_made_up_hosts(cases, host):
    # In this archive every recipe, and nothing else, shows its ingredients.
    bodies = [html for url, html in cases if urlsplit(url).hostname == host]
    assert bodies
    assert [recognise(html) for html in bodies] == ["<h2>Ingredients" in html for html in bodies]
