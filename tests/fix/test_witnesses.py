"""What makes a repair safe, whatever the checks say of it."""

import pytest

from harness.fix import witnesses
from harness.fix.placing import Reader, Repair
from harness.fix.selectors import Selector
from harness.page.reading import read_page
from harness.page.tree import parse_html
from tests.support.examples import URL
from tests.support.pages import INGREDIENTS, STEPS, recipe

METHOD = "\n".join(STEPS)


def heard(field, old, new, *, css="", reach=None, held_out=0, html=None, is_overridden=False, was_usable=False):
    html = html or recipe()
    reader = Reader("", "", selectors=(Selector(css, 0),) * bool(css))
    value = witnesses.NewValue(old, new, read_page(html, URL), parse_html(html), was_usable)
    repair = Repair(field, reach or ("replaces" if old else "fills"), reader, {})
    return witnesses.testify(repair, [value], held_out=held_out, is_overridden=is_overridden)


@pytest.mark.parametrize(
    ("field", "new", "doubt"),
    [
        ("ingredients", ["leeks", "butter", "potatoes", "stock", "salt"], "no amounts"),
        ("ingredients", [*INGREDIENTS[:4], "5 tsp salt"], "loses an amount"),
        ("ingredients", INGREDIENTS[:-1], "loses"),
        ("ingredients", [" ".join(INGREDIENTS[:2]), *INGREDIENTS[2:]], "makes 4 lines of 5"),
        ("ingredients", [" ".join(INGREDIENTS) + " and more of the same", *INGREDIENTS], "holds the others"),
        ("ingredients", ["2 leeks", "1 tbsp tbsp butter", "300 g g potatoes", *INGREDIENTS[3:]], "repeat"),
        ("ingredients", [f"{line} shopping list" for line in INGREDIENTS], "repeat"),
        ("ingredients", INGREDIENTS * 2, "twice"),
        ("ingredients", [f"▢ {line}" for line in INGREDIENTS], "begin with"),
        ("instructions", "Prepare the leeks\nSimmer", "headings"),
        ("instructions", STEPS[0], "loses"),
    ],
)
def test_a_list_that_loses_or_doubles_anything_is_never_safe(field, new, doubt):
    old = INGREDIENTS if field == "ingredients" else METHOD
    found = heard(field, old, new, css=f"li.{field}", held_out=50)
    assert (found.witness, found.shows_harm) == ("", True)
    assert doubt in found.doubt


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["For the soup", "Topping:", *INGREDIENTS], INGREDIENTS),
        (
            ["1 tbspbutter", "Salt &amp; pepper", "Oil u0026 <b>salt</b>"],
            ["1 tbsp butter", "Salt & pepper", "Oil & salt"],
        ),
        (f"Step 1\n{STEPS[0]}\nStep 2\n{STEPS[1]}", METHOD),
        (f"1. {STEPS[0]} 2. {STEPS[1]}", METHOD),
        (INGREDIENTS * 2, INGREDIENTS),
        ("27 minutes", 27),
    ],
)
def test_labels_headings_tags_and_repeats_are_no_loss(old, new):
    assert not witnesses.loss_of(old, new)


@pytest.mark.parametrize(
    ("body", "css", "said"),
    [
        ('<p class="total-time">45 min</p>', "p.total-time", "names the element"),
        ('<p class="meta">45 min</p>', "p.meta", "only tardir's checks"),
        ('<p class="time">45 min</p><p class="time">10 min</p>', "p.time", "several values"),
        ('<a href="/other"><p class="time">45 min</p></a>', "p.time", "teaser"),
        ('<p class="meta-readtime">45 min</p>', "p.meta-readtime", "another time"),
        ('<div class="related"><p class="time">45 min</p></div>', "p.time", "teaser"),
    ],
)
def test_a_gap_is_filled_from_the_one_element_that_the_site_names_so(body, css, said):
    found = heard("total_time", None, 45, css=css, html=recipe(totalTime=None, body=body))
    assert said in found.witness + found.doubt
    assert bool(found.witness) == (said == "names the element")


def test_a_replacement_needs_held_out_pages_or_both_the_markup_and_the_text():
    html = recipe(body='<p class="total-time">45 min</p>')
    assert not heard("total_time", 30, 45, css="p.total-time", html=html).witness
    assert heard("total_time", 30, 45, css="p.total-time", html=html, held_out=2).witness
    assert heard("ingredients", INGREDIENTS[:2], INGREDIENTS, css="ul li").witness
    assert not heard("ingredients", INGREDIENTS[:2], INGREDIENTS, css="ul li", is_overridden=True).witness
    assert not heard("ingredients", INGREDIENTS[:4], INGREDIENTS, css="ul li", was_usable=True).witness


def test_a_list_inside_one_step_is_not_the_method():
    inner = "<li>Rinse the rice well in cold water.</li><li>Boil it for ten minutes under a lid.</li>"
    rest = "".join(f"<p>{step}</p>" for step in STEPS)
    html = recipe(markup=False, body=f'<div class="method"><div><ol>{inner}</ol></div>{rest}</div>')
    lines = ["Rinse the rice well in cold water.", "Boil it for ten minutes under a lid."]
    assert not heard("instructions", None, "\n".join(lines), css="div.method li", html=html).witness
    assert heard("instructions", None, "\n".join(lines + STEPS), css="div.method li, div.method p", html=html).witness


def test_held_out_pages_do_not_vouch_for_a_list_that_has_no_name():
    html = recipe(markup=False)
    assert not heard("instructions", None, METHOD, css="div.post p", html=html, held_out=9).witness
    assert not heard("instructions", None, METHOD, css="ol.steps li, div.videos p", html=html, held_out=9).witness
    assert heard("instructions", None, METHOD, css="ol.steps li", html=html, held_out=9).witness


@pytest.mark.parametrize("name", ["SoupsRUS", "cook_42"])
def test_a_login_is_no_author(name):
    assert heard("author", None, name).shows_harm


@pytest.mark.parametrize(
    ("more", "is_whole"), [("", True), ("<h3>Topping</h3><ul><li>200 g cream cheese</li></ul>", False)]
)
def test_a_list_under_a_heading_must_be_all_that_stands_there(more, is_whole):
    html = recipe(markup=False).replace("</ul>", f"</ul>{more}")
    reader = Reader("", "", selectors=(Selector("h2", 0, "Ingredients", "ul", "li"),))
    value = witnesses.NewValue(None, INGREDIENTS, read_page(html, URL), parse_html(html))
    found = witnesses.testify(Repair("ingredients", "fills", reader, {}), [value], held_out=0, is_overridden=False)
    assert bool(found.witness) == is_whole


@pytest.mark.parametrize("name", ["admin", "Admin -", "site administrator", "By Ann", "Recipe by Ann", "Ann Quill |"])
def test_an_author_is_a_bare_name(name):
    assert (witnesses.has_form("author", name), witnesses.has_form("author", "Ann Quill, R.D.")) == (False, True)


@pytest.mark.parametrize(
    "row",
    ['<li><a href="/other">Try our roasted leeks with eggs</a></li>', "<li><ul><li>Stir the pot well.</li></ul></li>"],
)
def test_a_link_or_a_row_inside_a_row_is_no_step(row):
    html = recipe(markup=False).replace("<ol>", f'<ol class="steps">{row}')
    assert not heard("instructions", None, METHOD, css="ol.steps li", html=html, held_out=9).witness


def test_a_list_under_a_second_heading_of_its_kind_is_not_the_whole():
    lines = ["Rinse the rice well in cold water.", "Boil it for ten minutes under a lid."]
    inner = f"<div><h4>Instructions for a pot</h4><ol><li>{lines[0]}</li><li>{lines[1]}</li></ol></div>"
    reader = Reader("", "", selectors=(Selector("h4", 0, "Instructions", "ol", "li"),))
    for has_markup in (False, True):
        html = recipe(markup=has_markup).replace("</h2><ol>", f"</h2>{inner}<ol>")
        value = witnesses.NewValue(None, "\n".join(lines), read_page(html, URL), parse_html(html))
        repair = Repair("instructions", "fills", reader, {})
        assert not witnesses.testify(repair, [value], held_out=9 * has_markup, is_overridden=False).witness


def test_one_page_does_not_vouch_for_replacing_a_single_value():
    html = recipe(body='<p class="recipe-title">Leek soup</p>')
    assert not heard("title", None, "Leek soup", css="p.recipe-title", reach="replaces", html=html).witness
