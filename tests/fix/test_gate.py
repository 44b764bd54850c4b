"""What makes a repair safe, whatever the checks say of it."""

from dataclasses import replace

import pytest

from harness.fix.gate import has_form, ruling_on
from harness.fix.selectors import ScraperSelector
from tests.support.examples import candidate, ruling
from tests.support.pages import INGREDIENTS, STEPS, recipe

METHOD = "\n".join(STEPS)


def heard(field, old, new, *, css="", html=None, **facts):
    return ruling(field, old, new, html or recipe(), selector=ScraperSelector(css, 0) if css else None, **facts)


@pytest.mark.parametrize(
    ("field", "new"),
    [
        ("ingredients", ["leeks", "butter", "potatoes", "stock", "salt"]),
        ("ingredients", [*INGREDIENTS[:4], "5 tsp salt"]),
        ("ingredients", INGREDIENTS[:-1]),
        ("ingredients", [" ".join(INGREDIENTS) + " and more of the same", *INGREDIENTS]),
        ("ingredients", ["2 leeks", "1 tbsp tbsp butter", "300 g g potatoes", *INGREDIENTS[3:]]),
        ("ingredients", [f"{line} shopping list" for line in INGREDIENTS]),
        ("ingredients", INGREDIENTS * 2),
        ("ingredients", [f"▢ {line}" for line in INGREDIENTS]),
        ("instructions", "Prepare the leeks\nSimmer"),
        ("instructions", STEPS[0]),
    ],
)
def test_a_list_that_loses_or_doubles_anything_is_never_safe(field, new):
    right = INGREDIENTS if field == "ingredients" else METHOD
    facts = {"css": f"li.{field}", "held_out": 50}
    assert heard(field, None, right, **facts).witness
    assert not heard(field, None, new, **facts).witness


@pytest.mark.parametrize(
    ("field", "old"),
    [
        ("ingredients", ["For the soup", "Topping:", *INGREDIENTS]),
        ("ingredients", ["2 leeks", "1 tbspbutter", "300 gpotatoes", *INGREDIENTS[3:]]),
        ("instructions", f"Step 1\n{STEPS[0]}\nStep 2\n{STEPS[1]}"),
        ("ingredients", INGREDIENTS * 2),
    ],
)
def test_labels_headings_and_repeats_are_no_loss(field, old):
    new = INGREDIENTS if field == "ingredients" else METHOD
    assert heard(field, old, new, kind="tidies", html=recipe(markup=False)).witness


def test_an_escape_is_no_loss():
    html = recipe(markup=False).replace("1 tsp salt", "Salt u0026 pepper")
    old, new = ([*INGREDIENTS[:4], f"Salt {sign} pepper"] for sign in ("u0026", "&"))
    assert not heard("ingredients", old, new, kind="tidies", html=html).shows_harm


def test_a_line_that_the_checks_do_not_ask_for_must_not_go():
    html = recipe(markup=False).replace("</ol>", "</ol><h2>Notes</h2><p>It keeps for three days in the fridge.</p>")
    old = f"Step 1\n{STEPS[0]}\nStep 2\n{STEPS[1]}\nIt keeps for three days in the fridge."
    found = heard("instructions", old, METHOD, kind="tidies", html=html)
    assert (found.witness, found.shows_harm) == ("", True)


def test_a_doubtful_fault_gets_only_a_draft():
    facts = {"css": "p.time", "held_out": 9}
    certain = recipe(totalTime=None, body='<p class="time">Total time: 45 min</p>')
    guessed = recipe(totalTime=None, body='<p class="time">Prep time: 45 min</p>')
    assert heard("total_time", None, 45, html=certain, **facts).witness
    assert "only a guess" in heard("total_time", None, 45, html=guessed, **facts).doubt


@pytest.mark.parametrize(
    ("body", "css", "said"),
    [
        ('<p class="total-time">Total time: 45 min</p>', "p.total-time", "names the element"),
        ('<p class="meta">Total time: 45 min</p>', "p.meta", "only tardir's checks"),
        ('<p class="time">Total time: 45 min</p><p class="time">Rest: 10 min</p>', "p.time", "several values"),
        ('<a href="/other"><p class="time">Total time: 45 min</p></a>', "p.time", "teaser"),
        ('<p class="meta-readtime">Total time: 45 min</p>', "p.meta-readtime", "another time"),
        ('<div class="swiper"><p class="time">Total time: 45 min</p></div>', "p.time", "teaser"),
    ],
)
def test_a_gap_is_filled_from_the_one_element_that_the_site_names_so(body, css, said):
    found = heard("total_time", None, 45, css=css, html=recipe(totalTime=None, body=body))
    assert said in found.witness + found.doubt
    assert bool(found.witness) == (said == "names the element")


def test_a_replacement_needs_two_held_out_pages():
    html = recipe(totalTime="PT45M", body='<p class="total-time">Total time: 45 min</p>')
    rulings = [heard("total_time", 30, 45, css="p.total-time", html=html, held_out=pages) for pages in (0, 1, 2)]
    assert [bool(each.witness) for each in rulings] == [False, False, True]


def test_the_markup_and_the_text_vouch_for_replacing_only_a_gravely_wrong_default_list():
    assert heard("ingredients", INGREDIENTS[:2], INGREDIENTS, css="ul li").witness
    assert not heard("ingredients", INGREDIENTS[:2], INGREDIENTS, css="ul li", is_overridden=True).witness
    assert not heard("ingredients", ["For the soup", *INGREDIENTS], INGREDIENTS, css="ul li").witness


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
    assert heard("author", None, name, html=recipe(author=name)).shows_harm


@pytest.mark.parametrize(
    ("more", "is_whole"), [("", True), ("<h3>Topping</h3><ul><li>200 g cream cheese</li></ul>", False)]
)
def test_a_list_under_a_heading_must_be_all_that_stands_there(more, is_whole):
    html = recipe(markup=False).replace("</ul>", f"</ul>{more}")
    found = ruling("ingredients", None, INGREDIENTS, html, selector=ScraperSelector("h2", 0, "Ingredients", "ul", "li"))
    assert bool(found.witness) == is_whole


@pytest.mark.parametrize("name", ["admin", "Admin -", "site administrator", "By Ann", "Recipe by Ann", "Ann Quill |"])
def test_an_author_is_a_bare_name(name):
    assert (has_form("author", name), has_form("author", "Ann Quill, R.D.")) == (False, True)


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
    selector = ScraperSelector("h4", 0, "Instructions", "ol", "li")
    for has_markup in (False, True):
        html = recipe(markup=has_markup).replace("</h2><ol>", f"</h2>{inner}<ol>")
        assert not ruling(
            "instructions", None, "\n".join(lines), html, selector=selector, held_out=9 * has_markup
        ).witness


def test_one_page_does_not_vouch_for_replacing_a_single_value():
    html = recipe(body='<p class="recipe-title">Leek soup</p>')
    assert not heard("title", None, "Leek soup", css="p.recipe-title", kind="replaces", html=html).witness


@pytest.mark.parametrize(
    ("mended", "wrong", "worse", "expected"),
    [(9, 1, 0, "witness"), (8, 1, 0, "doubt"), (4, 1, 0, "doubt"), (3, 1, 0, "refusal"), (99, 0, 1, "refusal")],
)
def test_how_many_wrong_pages_a_repair_may_have(mended, wrong, worse, expected):
    repair = candidate("yields", None, "4 servings", recipe(), held_out=3)
    outcomes = ["mended"] * mended + ["wrong"] * wrong + ["worse"] * worse
    repair.effects = [replace(repair.effects[0], outcome=outcome) for outcome in outcomes]
    assert getattr(ruling_on(repair), expected)
