"""Selectors and methods, learnt from made-up pages."""

import ast
import re
import textwrap
from html import escape
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.fix.fields.lists import code_for_list
from harness.fix.fields.values import code_for_value
from harness.fix.placing import Method, patched
from harness.fix.repairs import repairs_for
from harness.fix.source import ScraperSource, method_of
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
    best = code_for_list(examples("ingredients", recipe_page(ingredients=html)))[0]
    assert best.selector == selector
    assert code in " ".join(best.lines())


def test_pages_of_two_layouts_get_one_selector():
    pages = [
        recipe_page(steps=f'<hr><div class="{name}">{each(row, STEPS)}</div>')
        for name, row in (("method", "<p>{}</p>"), ("steps", "<li>{}</li>"))
    ]
    assert set(code_for_list(examples("instructions", *pages))[0].selector.split(", ")) == {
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
    best = code_for_value(examples(field, recipe(markup=False, body=html)))[0]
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
@pytest.mark.slow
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
    reader = code_for_value(examples(field, recipe(markup=False, body=html)))[0]
    scraper = ScraperSource(BARE, "Soup", [field]).with_method(field, method_of(field, ["return 'as before'"]))
    [repair] = Method(scraper, field).replacing(reader)
    helpers = {"re": re, "get_minutes": lambda tag: None, "get_yields": lambda tag: "0 servings"}
    exec(textwrap.dedent(repair.methods[field]), helpers)
    tag = SimpleNamespace(get_text=lambda: text)
    assert helpers[field](SimpleNamespace(soup=SimpleNamespace(select_one=lambda css: tag))) == "as before"


def patches(field, html, body=(), value=None, mixin_fields=()):
    scraper = ScraperSource(BARE, "Soup", [field], mixin_fields=mixin_fields)
    scraper = scraper.edited({field: method_of(field, body)}) if body else scraper
    return [patched(scraper, [repair]).text for repair in repairs_for(scraper, examples(field, html, value=value), [])]


def test_an_author_from_a_meta_tag_takes_two_lines():
    page = recipe(markup=False, head='<meta name="author" content="Ann Quill">')
    assert patches("author", page)[0].splitlines()[-3:] == [
        "    def author(self):",
        """        author_tag = self.soup.select_one("meta[name='author']")""",
        '        return self.schema.author() or (author_tag and author_tag.get("content"))',
    ]


def test_a_value_is_read_from_its_own_element_and_a_whole_box_is_doubted():
    box = '<p class="recipe-details">Servings {}<br>Cooking time {}</p>'
    own, whole = box.format("<b>10</b>", "<b>40 mins</b>"), box.format("10", "40 mins")
    [best, *_] = code_for_value(examples("yields", recipe(markup=False, body=own)))
    assert (best.selector, best.doubt) == ('p.recipe-details:-soup-contains("Servings") > b:first-child', "")
    readers = code_for_value(examples("yields", recipe(markup=False, body=whole)))
    assert readers
    assert all(reader.doubt for reader in readers)


def test_a_misused_exception_that_stands_alone_is_replaced():
    page, body = (
        recipe(markup=False, body='<p class="serves">Serves 4</p>'),
        ["raise FieldNotProvidedByWebsiteException"],
    )
    written = patches("yields", page, body)
    assert "raise" not in next(each for each in written if "p.serves" in each)
    assert BARE in written


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        (
            "[normalize_string(li.get_text(strip=True)) for li in rows]",
            "2leeks",
            "[normalize_string(li.get_text()) for",
        ),
        ("[li.strip() for li in rows]", "Salt u0026 oil", '[li.strip().replace("u0026", "&") for li in rows]'),
        ("[li for li in rows if li or x]", "Soup:", "if (li or x) and not re.fullmatch("),
    ],
)
def test_tidying_edits_the_old_line(old, value, new):
    written = patches("ingredients", recipe_page(), [f"return {old}"], [value, *INGREDIENTS[1:]])
    assert new in " ".join(written[0].split())


@pytest.mark.parametrize("mixin_fields", [["equipment"], []])
def test_the_mixin_gives_its_field_where_the_release_has_it(mixin_fields):
    page = recipe(body='<div class="wprm-recipe-equipment-name">Saucepan</div>')
    written = "".join(patches("equipment", page, mixin_fields=mixin_fields))
    for code in ("from ._wprm import WPRMMixin", "class Soup(WPRMMixin, AbstractScraper)"):
        assert (code in written) == bool(mixin_fields)


def test_ingredients_in_one_text_lose_their_join():
    body = ['return "\\n".join([li.text for li in rows])']
    assert "return [li.text for li in rows]" in patches("ingredients", recipe_page(), body, "\n".join(INGREDIENTS))[0]
