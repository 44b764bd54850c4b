"""Ingredients and steps, held against made-up pages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from harness.judge.checks import check_fields
from harness.judge.template import Template, template_of
from harness.page.reading import read_page
from harness.records.checks import CORE, MARKUP, FieldCheck
from tests.support.recipes import (
    INGREDIENT_LAYOUTS,
    INGREDIENTS,
    RIGHT,
    ROWS,
    STEP_LAYOUTS,
    STEPS,
    check,
    each,
    recipe_page,
)

PAGE = recipe_page(markup=RIGHT)
LAYOUTS = [
    *(pytest.param("ingredients", {"ingredients": html}, id=name) for name, html in INGREDIENT_LAYOUTS.items()),
    *(pytest.param("instructions", {"steps": html}, id=f"steps in {name}") for name, html in STEP_LAYOUTS.items()),
]


@pytest.mark.parametrize(("field", "layout"), LAYOUTS)
@pytest.mark.parametrize("markup", ["whole", "as cut", "none"])
def test_every_cut_lacks_just_what_was_cut(field, layout, markup):
    right = RIGHT[field]
    for kept in range(len(right) + 1):
        marked = {"whole": RIGHT, "as cut": RIGHT | {field: right[:kept]}, "none": None}[markup]
        found = check(recipe_page(**layout, markup=marked), field, right[:kept])
        assert found.check == ("agrees" if kept == len(right) else "differs" if kept else "missed")
        assert list(found.lacking) == right[kept:]
        assert found.stated == (right if found.is_fault else None)
        assert found.is_total_loss == (2 * kept < len(right))


@pytest.mark.parametrize(("field", "layout"), [each for each in LAYOUTS if each.id not in ("terms", "breaks")])
def test_the_selector_of_the_evidence_selects_the_list_alone(field, layout):
    html = recipe_page(**layout)
    where = check(html, field, []).where
    selected = [" ".join(node.text(separator=" ").split()) for node in LexborHTMLParser(html).css(where)]
    assert selected == RIGHT[field] or layout == {"steps": STEP_LAYOUTS["paragraphs"]}
    assert set(RIGHT[field]) <= set(selected)


def test_evidence_is_the_markup_where_that_is_right_and_else_a_meaningful_name():
    html = f"<ul class='mt-4 ingredient-list'>{each('<li class=css-1x2y3>{}</li>', INGREDIENTS)}</ul>"
    assert check(recipe_page(html, markup=RIGHT), "ingredients", []).where == MARKUP
    short = RIGHT | {"ingredients": INGREDIENTS[:4]}
    assert check(recipe_page(html, markup=short), "ingredients", []).where == "ul.ingredient-list li"


@pytest.mark.parametrize(
    ("field", "lines", "kind"),
    [
        ("ingredients", [name for _, name in ROWS], "amounts lost"),
        ("ingredients", ["25 g red lentils", *INGREDIENTS[1:]], "amounts changed"),
        ("ingredients", ["1 250 g red lentils", *INGREDIENTS[1:]], "amounts changed"),
        ("ingredients", ["Ingredients", *INGREDIENTS], "headings as ingredients"),
        ("ingredients", [*INGREDIENTS, "Add everything to my basket"], "adds lines"),
        ("ingredients", [" ".join(INGREDIENTS)], "one ingredient"),
        ("ingredients", INGREDIENTS * 2, "doubled"),
        ("ingredients", ["250 g red &amp; lentils", *INGREDIENTS[1:]], "entity"),
        ("ingredients", ["None red lentils", *INGREDIENTS[1:]], "placeholder"),
        ("instructions", [" ".join(STEPS)], "one lump"),
        ("instructions", [line for line in STEPS for _ in range(2)], "doubled"),
        ("instructions", [STEPS[0].replace(" lentils ", "lentils"), *STEPS[1:]], "glued words"),
        ("instructions", [line.replace("25", "5") for line in STEPS], "amounts changed"),
        ("instructions", [*STEPS, "Subscribe to our newsletter for weekly menus."], "adverts as steps"),
        ("instructions", ["Step 1", STEPS[0], "Step 2", *STEPS[1:]], "labels as steps"),
        ("instructions", [*STEPS, "Our delivery vans now reach every county."], "adds lines"),
    ],
)
def test_each_kind_of_fault(field, lines, kind):
    found = check(PAGE, field, lines)
    assert (found.check, found.kind, found.stated, found.is_total_loss) == ("differs", kind, RIGHT[field], False)


@pytest.mark.parametrize(
    ("field", "lines"),
    [
        ("ingredients", [f"{name.title()} - {amount}" for amount, name in ROWS]),
        ("ingredients", ["9 oz red lentils", *INGREDIENTS[1:3], "3 cups water", *INGREDIENTS[4:]]),
        ("ingredients", ["250.0g red lentils (split)", *INGREDIENTS[1:]]),
        ("instructions", [f"{number}. {line}" for number, line in enumerate(STEPS, 1)]),
        ("instructions", ["Method", *STEPS, "Notes", "Freeze what is left within two days."]),
        ("instructions", [" ".join(STEPS[:2]), *STEPS[2:]]),
    ],
)
def test_wording_units_and_headings_among_steps_may_differ(field, lines):
    assert check(PAGE, field, lines) == FieldCheck("agrees")


@pytest.mark.parametrize(
    "more",
    [
        f"<ul>{each('<li>9 oz {1}</li>', ROWS)}</ul>",
        "<h3>Equipment</h3><ul><li>1 large pot</li><li>1 whisk</li></ul>",
        "<ul><li>Serves 4</li><li><b>To finish</b></li></ul>",
    ],
)
def test_what_stands_beside_the_ingredients_is_not_lacking(more):
    assert check(recipe_page(INGREDIENT_LAYOUTS["list"] + more), "ingredients", INGREDIENTS).check == "agrees"


def test_the_text_wins_over_the_markup():
    marked = RIGHT | {"ingredients": ["500 g red lentils", *INGREDIENTS[1:]]}
    html = recipe_page(markup=marked)
    assert check(html, "ingredients", INGREDIENTS).check == "agrees"
    assert check(html, "ingredients", marked["ingredients"]).lacking == ("250 g red lentils",)


def test_a_page_that_shows_no_list_is_judged_by_its_markup_or_not_at_all():
    assert check(recipe_page("", "", RIGHT), "instructions", STEPS[:3]).lacking == tuple(STEPS[3:])
    assert check(recipe_page("", ""), "instructions", STEPS).check == "unchecked"


@pytest.mark.parametrize("field", RIGHT)
def test_a_placeholder_is_a_total_loss_with_or_without_the_page(field):
    value = ["None"] if field == "ingredients" else "None"
    for found in check(PAGE, field, ["None"]), check_fields(None, [field], {field: value}, Template())[field]:
        assert (found.check, found.kind, found.is_total_loss) == ("differs", "placeholder", True)


def test_without_the_page_values_are_unchecked_and_optional_fields_appear_only_at_fault():
    values = {"title": "Soup", "ingredients": "2 leeks", "cuisine": "Thai", "description": "purÃ©e"}
    checks = check_fields(None, [*CORE, "yields", "cuisine", "description"], values, Template())
    assert {field: (found.check, found.kind) for field, found in checks.items()} == {
        "title": ("unchecked", ""),
        "ingredients": ("differs", "wrong type"),
        "instructions": ("missed", "gives nothing"),
        "yields": ("unchecked", ""),
        "description": ("differs", "mojibake"),
    }


@pytest.mark.parametrize(
    ("steps", "lines"),
    [
        (f"<p>{' '.join(STEPS * 2)}</p>", [" ".join(STEPS * 2)]),
        (STEP_LAYOUTS["boxes"], ["Step 1", STEPS[0], "Step 2", *STEPS[1:]]),
        (STEP_LAYOUTS["list"].replace("hot,", "hot &amp;amp;"), [line.replace("hot,", "hot &amp;") for line in STEPS]),
    ],
)
def test_a_suspect_value_is_right_where_the_page_shows_it_so(steps, lines):
    assert check(recipe_page(steps=steps), "instructions", lines).check == "agrees"
    assert check(PAGE, "instructions", lines).suspect


def test_a_line_on_every_page_of_a_host_is_no_step():
    def template(last, titles):
        pages = [recipe_page(steps=f"<ol>{each('<li>{}</li>', [*STEPS, last])}</ol>", title=name) for name in titles]
        return pages[0], template_of([read_page(html, "") for html in pages])

    advert = "Tag us on Instagram when you have made it."
    html, known = template(advert, "ABC")
    assert check(html, "instructions", [*STEPS, advert]).check == "agrees"
    assert check(html, "instructions", [*STEPS, advert], known).extra == (advert,)
    assert template(advert, "AAA")[1] == Template()


def test_japanese():
    rows = [("豚肉", "200g"), ("玉ねぎ", "1個"), ("しょうゆ", "大さじ2"), ("みりん", "大さじ1"), ("塩", "少々")]
    steps = ["玉ねぎを薄く切ります。", "フライパンで豚肉を炒めます。", "調味料を加えて5分煮ます。"]
    method = f"<h2>作り方</h2><ol>{each('<li>{}', steps)}"
    html = f"<h2>材料</h2><ul>{each('<li><p>{}</p><div>{}</div></li>', rows)}</ul>{method}"
    for field, right in ("ingredients", [" ".join(row) for row in rows]), ("instructions", steps):
        assert check(html, field, right).check == "agrees"
        assert check(html, field, right[:2]).lacking == tuple(right[2:])
        assert check(html, field, []).stated == right


TEXTS = st.sampled_from([*INGREDIENTS, *STEPS, "Ingredients", "Method", "Notes:", "2", "½", "-", "None", "塩"])
TAGS = st.sampled_from(["<ul>", "<li>", "</ul>", "<ol>", "<p>", "<div class=step>", "</div>", "<a>", "<h2>", "<br>"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TAGS, TEXTS), max_size=25), st.lists(TEXTS, max_size=8), st.sampled_from(list(RIGHT)))
def test_any_page_can_be_judged_and_its_evidence_can_be_selected(parts, lines, field):
    html = each("{}{}", parts)
    found = check(html, field, lines)
    assert found.is_fault == bool(found.kind)
    assert not found.where or LexborHTMLParser(html).css(found.where)
