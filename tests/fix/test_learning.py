"""Selectors and methods, learnt from made-up pages."""

import ast
import re
import textwrap
from html import escape
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.fix.lists import list_readers
from harness.fix.repairs import repairs_for
from harness.fix.source import ScraperSource, method_of
from harness.fix.values import value_readers
from tests.support.examples import examples, ruling
from tests.support.pages import recipe
from tests.support.recipes import INGREDIENTS, ROWS, STEPS, each, recipe_page

BARE = "from ._abstract import AbstractScraper\n\n\nclass Soup(AbstractScraper):\n    def host(cls):\n        pass\n"
ITEMS = each("<li>{}</li>", INGREDIENTS)


def sources(field, *pages):
    scraper = ScraperSource(BARE, "Soup", [field])
    return [
        scraper.edited(repair.methods).text for repair in repairs_for(scraper, examples(field, *pages), ["site_name"])
    ]


@pytest.mark.parametrize(
    ("html", "selector", "code"),
    [
        (f'<ul class="css-1x9k2b mt-4 ingredient-list">{ITEMS}</ul>', "ul.ingredient-list li", "item.get_text()"),
        (f'<ul class="Card_ingredients__x7Qp2">{ITEMS}</ul>', "ul[class*='Card_ingredients'] li", ""),
        (f'<ul class="e1k9z0x3">{ITEMS}</ul>', 'h2:-soup-contains("Ingredients") + ul li', ""),
        (f'<p class="ingredients">{"<br>".join(INGREDIENTS)}</p>', "p.ingredients", '.split("<br/>")'),
        (each('<li class="ingredient"><div>{}</div><div>{}</div></li>', ROWS), "li.ingredient", "get_text(' ')"),
        (each('<p class="ingredient">• {}</p>', INGREDIENTS), "p.ingredient", "re.sub("),
    ],
)
def test_a_list_is_read_by_names_that_mean_something(html, selector, code):
    best = list_readers(examples("ingredients", recipe_page(ingredients=html)))[0]
    assert best.selector == selector
    assert code in " ".join(best.lines())


def test_pages_of_two_layouts_get_one_selector():
    pages = [
        recipe_page(steps=f'<hr><div class="{name}">{each(row, STEPS)}</div>')
        for name, row in (("method", "<p>{}</p>"), ("steps", "<li>{}</li>"))
    ]
    assert set(list_readers(examples("instructions", *pages))[0].selector.split(", ")) == {
        "div.method p",
        "div.steps li",
    }


@pytest.mark.parametrize(
    ("field", "html", "selector", "value"),
    [
        ("total_time", '<p class="total-time">Total time: 45 min</p>', "p.total-time", "get_minutes(time_tag)"),
        (
            "total_time",
            "<dl><dt>Serves</dt><dd>4</dd><dt>Total time</dt><dd>45 min</dd></dl>",
            'dt:-soup-contains("Total time") + dd',
            "get_minutes(time_tag)",
        ),
        ("total_time", '<p class="prep">Prep: 5 min</p><p class="cook">Cook: 20 min</p>', "p.prep, p.cook", "sum("),
        ("total_time", '<p class="zeit">Gesamtzeit: 1 Std. 20 Min.</p>', "p.zeit", ".replace('Std', 'h')"),
        ("yields", '<p class="serves">Serves 4</p>', "p.serves", "get_yields(yields_tag)"),
        ("author", '<p class="byline">Written by Ann Quill</p>', "p.byline", ".split('Written by', 1)[-1]"),
    ],
)
def test_a_value_is_read_by_its_name_or_its_label(field, html, selector, value):
    best = value_readers(examples(field, recipe(markup=False, body=html)))[0]
    assert best.selector == selector
    assert value in " ".join(best.lines())


def test_a_person_is_no_constant_but_the_sites_name_is():
    page = recipe(markup=False, body='<p class="byline">By Ann Quill</p>')
    assert not any("Ann Quill" in source for source in sources("author", page))
    assert any('raise StaticValueException(return_value="Test kitchen")' in each for each in sources("site_name", page))


@pytest.mark.parametrize("html", ["<p>Makes 24 cookies</p>", "<p><b>24 cookies</b></p><p>Makes 24 cookies</p>"])
def test_no_selector_quotes_the_recipes_own_words(html):
    written = sources("yields", recipe("Oat cookies", markup=False, body=html))
    assert written
    assert not any("cookies" in source.lower() for source in written)


SIGNED = "Leek soup | Test kitchen"
METHOD, BOLD = "\n".join(STEPS), STEPS[4].replace("soup hot,", "**soup hot,**")


@pytest.mark.parametrize(
    ("field", "html", "old", "new"),
    [
        ("title", recipe().replace('"Leek soup"', f'"{SIGNED}"'), SIGNED, "Leek soup"),
        ("author", recipe(), "By Test kitchen", "Test kitchen"),
        ("author", recipe(), "Rezept von: Test kitchen", "Test kitchen"),
        ("ingredients", recipe_page(f"<ul>{ITEMS}<li>Salt</ul>"), [*INGREDIENTS, "0 Salt"], [*INGREDIENTS, "Salt"]),
        ("instructions", recipe_page(), "\n".join([*STEPS[:4], BOLD]), METHOD),
        ("instructions", recipe_page(), METHOD.replace("\n", "", 2), METHOD.replace("\n", " ", 2)),
    ],
    ids=["site", "label", "longer label", "zero", "bold", "glued"],
)
def test_an_untidy_value_is_safely_tidied(field, html, old, new):
    [example] = examples(field, html, value=old)
    repair = next(repairs_for(ScraperSource(BARE, "Soup", [field]), [example], []))
    exec(textwrap.dedent(repair.methods[field]), code := {"re": re})
    assert code[field](SimpleNamespace(schema=SimpleNamespace(**{field: lambda: old}))) == new
    assert "only cleans" in ruling(field, old, new, html, repair=repair).witness


ATTACKS = ['"', "'", "\\", '"""', "\n", "{0}", ")", "]", "#", "\u202e", " ", "evil()", "+evil()+", "Step 1", ":"]
PLAIN_SELECTOR = re.compile(r"""(?:[\w .#>+*,:()-]|\[[\w-]+\*?='[\w:-]+'\]|"[\w '’]+")+""")


@settings(max_examples=12)
@given(st.lists(st.sampled_from(ATTACKS), min_size=1, max_size=6).map(lambda parts: "".join(parts) + "evil()"))
def test_nothing_from_a_page_becomes_code(attack):
    names = " ".join(f'{key}="{escape(attack)}"' for key in ("id", "itemprop", "data-testid"))
    box = f'<div {names} class="{escape(attack)} recipe">'
    body = f"{box}<p {names}>{escape(attack)} Total time: 45 min</p><p {names}>Serves 4 {escape(attack)}</p></div>"
    page = recipe(markup=False, body=body).replace("Test kitchen", escape(f"Kitchen {attack}"))
    page = page.replace("<ul>", f"<ul {names}><li>For {escape(attack)}:</li>").replace(
        "</h2>", f" {escape(attack)}</h2>"
    )
    written = [text for field in ("site_name", "total_time", "yields", "ingredients") for text in sources(field, page)]
    assert written
    for node in (node for text in written for node in ast.walk(ast.parse(text))):
        assert "evil" not in (getattr(node, "id", ""), getattr(node, "attr", ""))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("select", "select_one"):
            assert PLAIN_SELECTOR.fullmatch(ast.literal_eval(node.args[0]))


@pytest.mark.parametrize("text", ["", "Total time: overnight", "a crowd"])
@pytest.mark.parametrize(
    ("field", "html"),
    [("total_time", '<p class="total-time">Total time: 45 min</p>'), ("yields", '<p class="servings">Serves 4</p>')],
)
def test_an_element_without_a_value_leaves_the_field_to_the_old_code(field, html, text):
    lines = value_readers(examples(field, recipe(markup=False, body=html)))[0].lines()
    helpers = {"re": re, "get_minutes": lambda tag: None, "get_yields": lambda tag: "0 servings"}
    exec(textwrap.dedent(method_of("read", [*lines, "return 'as before'"])), helpers)
    tag = SimpleNamespace(get_text=lambda: text)
    assert helpers["read"](SimpleNamespace(soup=SimpleNamespace(select_one=lambda css: tag))) == "as before"
