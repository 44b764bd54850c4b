"""Ingredients and steps, held against made-up pages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from benchmarks.planting import PLANTS
from harness.judge.checks import check_fields
from harness.judge.lists import KINDS
from harness.records.checks import MARKUP, EvidenceRow, FieldCheck
from harness.records.outcomes import CORE
from tests.support.recipes import (
    INGREDIENT_LAYOUTS,
    INGREDIENTS,
    RIGHT,
    ROWS,
    STEP_LAYOUTS,
    STEPS,
    check,
    checks_of,
    each,
    recipe_page,
)

KNOWN_MISS = pytest.mark.xfail(strict=True)
PAGE = recipe_page(markup=RIGHT)
TITLES = ["Get going", "Soften the roots", "Let it bubble", "Ready the topping", "Bring to table"]
LAYOUTS = [
    *(pytest.param("ingredients", {"ingredients": html}, id=name) for name, html in INGREDIENT_LAYOUTS.items()),
    *(pytest.param("instructions", {"steps": html}, id=f"steps in {name}") for name, html in STEP_LAYOUTS.items()),
]


def listed(lines, pattern="<li>{}</li>"):
    return f"<ul>{each(pattern, lines)}</ul>"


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
        ("ingredients", ["250 red lentils", INGREDIENTS[1], "1 sunflower oil", *INGREDIENTS[3:]], "units lost"),
        ("ingredients", ["250 g", INGREDIENTS[1], "1 tbsp", *INGREDIENTS[3:]], "names lost"),
        ("ingredients", ["For the soup", *INGREDIENTS], "headings as ingredients"),
        ("instructions", [*STEPS[:3], *STEPS[2:]], "doubled"),
        ("ingredients", ["Ingredients", *INGREDIENTS], "headings as ingredients"),
        ("ingredients", [*INGREDIENTS, "Add everything to my basket"], "stray lines"),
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
        ("instructions", [*STEPS, "Our delivery vans now reach every county."], "stray lines"),
        ("instructions", [*STEPS, "Roast the chicken until it is golden and the juices run clear."], "adds lines"),
        ("ingredients", [*INGREDIENTS, "2 cups sugar"], "adds lines"),
        ("ingredients", [line.replace("tsp", "cup") for line in INGREDIENTS], "units changed"),
        ("ingredients", ["2 kg red lentils", *INGREDIENTS[1:]], "amounts changed"),
        ("ingredients", [line.replace("yogurt", "tahini") for line in INGREDIENTS], "foods changed"),
        ("ingredients", [line.replace("sunflower", "truffle") for line in INGREDIENTS], "foods changed"),
        ("ingredients", [*INGREDIENTS, ", ".join(INGREDIENTS)], "doubled"),
        ("ingredients", [f"{INGREDIENTS[0]}, undefined", *INGREDIENTS[1:]], "stray words"),
        ("ingredients", ["250.0000012 g red lentils", *INGREDIENTS[1:]], "unrounded number"),
        ("instructions", [f"{STEPS[0]} rich_text", *STEPS[1:]], "stray words"),
        ("instructions", [*STEPS[:-1], f"{STEPS[-1]} Follow us on Instagram!"], "adverts as steps"),
        ("ingredients", [line.replace(", diced", "").replace("ripe ", "") for line in INGREDIENTS], "words lost"),
        ("ingredients", [f"Soup {INGREDIENTS[0]}", *INGREDIENTS[1:]], "stray words"),
        ("ingredients", [f"{INGREDIENTS[0]} 3 540", *INGREDIENTS[1:]], "stray words"),
        ("ingredients", [f"{INGREDIENTS[0]} $4 Add to basket", *INGREDIENTS[1:]], "stray words"),
        ("instructions", ["".join(STEPS[:2]), "".join(STEPS[2:4]), STEPS[4]], "glued words"),
        ("instructions", [part for line in STEPS for part in line.split(", ")], "split sentences"),
        ("instructions", ["Rinse the lentils until...", *STEPS], "stray lines"),
        ("instructions", STEPS[::-1], "steps out of order"),
        ("instructions", [*STEPS[1:], STEPS[0]], "steps out of order"),
    ],
)
def test_each_kind_of_fault(field, lines, kind):
    found = check(PAGE, field, lines)
    assert (found.check, found.kind, found.stated, found.is_total_loss) == ("differs", kind, RIGHT[field], False)
    assert found.severity == KINDS.get(kind, found.severity)
    assert not found.as_markup
    assert found.rows
    assert all(row.scraper in "\n".join(lines) and row.page in ("", *RIGHT[field]) for row in found.rows)


@pytest.mark.parametrize(
    ("field", "lines"),
    [
        ("ingredients", [f"{name.title()} - {amount}" for amount, name in ROWS]),
        ("ingredients", ["9 oz red lentils", *INGREDIENTS[1:3], "3 cups water", *INGREDIENTS[4:]]),
        ("ingredients", ["250.0g red lentils (rinse)", *INGREDIENTS[1:]]),
        ("ingredients", [line.replace("ripe ", "") for line in INGREDIENTS]),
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
        "<ul><li>1 sugar thermometer</li><li>2 piping bags</li></ul>",
        "<ul><li>2 piping bags</li><li>1 star nozzle</li></ul>",
        "<ul><li>Serves 4</li><li><b>To finish</b></li></ul>",
    ],
)
def test_what_stands_beside_the_ingredients_is_not_lacking(more):
    assert check(recipe_page(INGREDIENT_LAYOUTS["list"] + more), "ingredients", INGREDIENTS).check == "agrees"


@pytest.mark.parametrize(
    ("html", "field", "lines", "kind"),
    [
        (recipe_page(listed([*INGREDIENTS, "Salt"])), "ingredients", [*INGREDIENTS, "0 Salt"], "stray words"),
        (
            recipe_page(listed(name for _, name in ROWS), markup=RIGHT),
            "ingredients",
            [name for _, name in ROWS],
            "amounts lost",
        ),
        (
            recipe_page("", markup=RIGHT | {"ingredients": ["FOR THE SOUP", *INGREDIENTS]}),
            "ingredients",
            ["FOR THE SOUP", *INGREDIENTS],
            "headings as ingredients",
        ),
        (
            recipe_page(steps=STEP_LAYOUTS["list"] + "<p>Advertisement"),
            "instructions",
            [f"{STEPS[0]} Advertisement", *STEPS[1:]],
            "stray words",
        ),
        (
            recipe_page(steps=f"<div class=method>{STEP_LAYOUTS['list']}<p>1. Toss the salad.</div>", markup=RIGHT),
            "instructions",
            STEPS,
            "lacks lines",
        ),
        (recipe_page(listed([*INGREDIENTS, INGREDIENTS[2]]), markup=RIGHT), "ingredients", INGREDIENTS, "lacks lines"),
        (
            recipe_page(listed([*INGREDIENTS[:3], "<a href=/salsa>Salsa</a>", *INGREDIENTS[3:]])),
            "ingredients",
            INGREDIENTS,
            "lacks lines",
        ),
        (
            recipe_page(f"{listed(INGREDIENTS)}<p>{' '.join(STEPS)}", markup=RIGHT),
            "ingredients",
            [*INGREDIENTS, " ".join(STEPS)],
            "stray lines",
        ),
        (
            recipe_page(
                steps=each("<div><h4>{}</h4><p>{}</p></div>", zip(TITLES, STEPS, strict=True)),
                markup=RIGHT | {"instructions": TITLES},
            ),
            "instructions",
            TITLES,
            "lacks lines",
        ),
    ],
    ids=["zero", "by script", "marked heading", "advert", "numbered", "repeat", "link", "prose", "titles alone"],
)
def test_faults_that_take_a_page_of_their_own(html, field, lines, kind):
    assert check(html, field, lines).kind == kind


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
    for found in check(PAGE, field, ["None"]), check_fields(None, [field], {field: value})[field]:
        assert (found.check, found.kind, found.is_total_loss) == ("differs", "placeholder", True)


def test_without_the_page_values_are_unchecked_and_optional_fields_appear_only_at_fault():
    values = {"title": "Soup", "ingredients": "2 leeks", "cuisine": "Thai", "description": "purÃ©e"}
    checks = check_fields(None, [*CORE, "yields", "cuisine", "description"], values)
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


@pytest.mark.parametrize(("kept", "severity"), [(6, "major"), (3, "total")])
def test_a_fault_of_the_markup_does_the_same_harm_as_a_scrapers_own(kept, severity):
    short = INGREDIENTS[:kept]
    found = [check(html, "ingredients", short) for html in (recipe_page(markup=RIGHT | {"ingredients": short}), PAGE)]
    assert [(each.severity, each.as_markup, each.is_doubtful) for each in found] == [
        (severity, True, False),
        (severity, False, False),
    ]


MORE = ["Serve it with bread and a green salad on the side.", "Freeze the rest in small tubs for up to a month."]


@pytest.mark.parametrize(
    ("steps", "marked", "is_doubtful"),
    [
        (listed([*STEPS, *MORE]), None, False),
        (listed(STEPS) + listed(MORE), None, True),
        (listed(STEPS) + listed(MORE), STEPS, True),
        (listed(STEPS) + listed(MORE), [*STEPS, *MORE], False),
        (f"<div class=instructions>{listed(STEPS)}{listed(MORE)}</div>", None, False),
    ],
    ids=["in the same list", "in another", "not in the markup", "in the markup too", "named by the site"],
)
def test_a_lacking_line_is_certain_only_with_a_second_witness(steps, marked, is_doubtful):
    found = check(recipe_page(steps=steps, markup=marked and RIGHT | {"instructions": marked}), "instructions", STEPS)
    assert (found.kind, found.severity, found.is_doubtful) == ("lacks lines", "major", is_doubtful)


def test_a_certain_fault_is_named_before_a_graver_one_that_is_doubtful():
    html = recipe_page(steps=listed(STEPS) + listed(MORE))
    found = check(html, "instructions", [*STEPS, "Subscribe to our newsletter for weekly menus."])
    assert (found.kind, found.is_doubtful, found.doubtful_kinds) == ("adverts as steps", False, ["lacks lines"])
    assert (found.confirmed(True).kind, found.confirmed(True).confirmed(False)) == ("lacks lines", found)


def test_a_slip_of_the_markup_stands_beside_a_scrapers_own():
    marked = ["500 g red lentils", *INGREDIENTS[1:]]
    found = check(recipe_page(markup=RIGHT | {"ingredients": marked}), "ingredients", ["For the soup", *marked])
    assert (found.severity, found.as_markup) == ("major", False)
    assert found.rows == [
        EvidenceRow(INGREDIENTS[0], marked[0], marked[0]),
        EvidenceRow("", "For the soup", "", "a heading on the page"),
    ]


WITH_SALT = [*INGREDIENTS, "Salt"]
OTHER = {
    "ingredients": ["1 cup berries", "2 tbsp honey", "1 lemon"],
    "instructions": ["Crush the berries with a fork."],
}


@pytest.mark.parametrize(
    ("html", "given"),
    [
        (listed([f"{amount} <b>{name}</b>" for amount, name in ROWS] + ["<b>Salt</b>"]), WITH_SALT),
        (each("<p>{}</p>", [*INGREDIENTS[:3], "Za'atar", *INGREDIENTS[3:]]), [*INGREDIENTS, "Za'atar"]),
        (listed([*INGREDIENTS, "<button>Shop the list</button>"]), INGREDIENTS),
        (listed([*INGREDIENTS, "<a href=/shop>Shop the list</a>"]), INGREDIENTS),
        pytest.param(listed([*INGREDIENTS, "Rinse them all well before you begin."]), INGREDIENTS, marks=KNOWN_MISS),
        (listed([*INGREDIENTS, "2 tbsp sunflower oil"]), [line.replace("1 tbsp", "3 tbsp") for line in INGREDIENTS]),
        (listed(INGREDIENTS), ["500 ml water", *(line.replace("750", "250") for line in INGREDIENTS)]),
        (listed(["1,250 g red lentils", *INGREDIENTS[1:]]), ["1250 g red lentils", *INGREDIENTS[1:]]),
        (listed(["1,250 g red lentils", *INGREDIENTS[1:]]), ["1.25 kg red lentils", *INGREDIENTS[1:]]),
        (listed(["nutritional yeast", *INGREDIENTS]), ["nutritional yeast", *INGREDIENTS]),
        (f"<table>{each('<tr><td>{}<td>{}<td>90 kcal<td>€1.20', ROWS)}</table>", INGREDIENTS),
        (f"<table>{each('<tr><td>{}<td>{}', zip(WITH_SALT[:4], WITH_SALT[4:], strict=True))}</table>", WITH_SALT),
    ],
)
@pytest.mark.parametrize("is_marked", [True, False])
def test_right_ingredients_in_an_odd_layout_agree(html, given, is_marked):
    html = recipe_page(html, markup=is_marked and RIGHT | {"ingredients": given})
    assert check(html, "ingredients", given) == FieldCheck("agrees")


@pytest.mark.parametrize("markup", [RIGHT, None])
@pytest.mark.parametrize("pattern", ["<li>{}<ul><li>{}</ul>", pytest.param("<li><p>{}</p><p>{}</p>", marks=KNOWN_MISS)])
def test_ingredients_beside_the_steps_are_no_steps(markup, pattern):
    html = recipe_page(steps=f"<ol>{each(pattern, zip(STEPS, INGREDIENTS, strict=False))}</ol>", markup=markup)
    assert [check(html, field, lines).check for field, lines in RIGHT.items()] == ["agrees", "agrees"]


@pytest.mark.parametrize(("name", "has_own"), [("Lentil soup", True), ("Berry sauce", True), ("Berry sauce", False)])
def test_the_recipe_of_a_closed_tab_is_not_the_pages_own(name, has_own):
    script = recipe_page(markup=OTHER, title=name).partition("<body>")[0]
    tab = f"<div hidden>{listed(OTHER['ingredients'])}<p>{OTHER['instructions'][0]}</div>"
    html = script + recipe_page(markup=has_own and RIGHT).replace("<article>", f"{tab}<article>")
    assert check(html, "ingredients", INGREDIENTS).check == "agrees"
    found = check(html, "ingredients", OTHER["ingredients"])
    assert (found.severity, found.stated) == ("total", INGREDIENTS)


def test_labels_that_only_number_the_steps_are_a_fault_where_headings_are_none():
    lines = PLANTS["instructions"]["labels are added"](STEPS)
    headed = STEP_LAYOUTS["boxes"]
    assert check(recipe_page(steps=headed, markup=RIGHT), "instructions", lines).check == "agrees"
    numbered = recipe_page(steps=headed.replace("h4", "div"), markup=RIGHT)
    assert check(numbered, "instructions", lines).kind == "labels as steps"


def test_a_second_method_that_is_not_given_is_worth_a_look():
    other = "<h3>In a microwave</h3><ol><li>Put it all in a covered dish.<li>Cook on full power until soft.</ol>"
    found = check(recipe_page(steps=f"<h3>In a pot</h3>{STEP_LAYOUTS['list']}{other}"), "instructions", STEPS)
    assert (found.kind, found.is_doubtful) == ("lacks lines", True)


@pytest.mark.parametrize(
    ("shown", "given", "kind"),
    [
        ("2 cups (283 g) flour", "cups (283 g) flour", "amounts lost"),
        ("1 cup butter (2 sticks)", "2 cup butter (2 sticks)", "amounts changed"),
        ("2 cups (283 g) flour", "283 g flour", ""),
        ("2-3 cups flour", "3 cups flour", ""),
        ("1Â¼ cups flour", "1¼ cups flour", ""),
    ],
)
def test_a_later_number_does_not_stand_in_for_the_amount(shown, given, kind):
    html = recipe_page(f"<ul>{each('<li>{}</li>', [shown, *INGREDIENTS])}</ul>")
    assert check(html, "ingredients", [given, *INGREDIENTS]).kind == kind


def test_amounts_without_names_are_a_total_loss_and_a_reworded_lump_is_none():
    assert check(PAGE, "ingredients", [amount for amount, _ in ROWS]).is_total_loss
    lump = check(PAGE, "ingredients", [" ".join(f"{name} {amount}" for amount, name in ROWS)])
    assert (lump.check, lump.is_total_loss) == ("differs", False)


IN_OTHER_SCRIPTS = [
    (
        "Ингредиенты|300 г гречки|2 луковицы крупные|50 г сливочного масла|600 мл воды|3 зубчика чеснока",
        "Приготовление|Промойте гречку холодной водой.|Нарежьте лук мелкими кубиками.|Обжарьте чеснок на масле."
        "|Варите кашу под крышкой до готовности.",
    ),
    (
        "Υλικά|500 γρ φακές ψιλές|2 κρεμμύδια ξερά|100 γρ ελαιόλαδο παρθένο|3 σκελίδες σκόρδο|1 φύλλο δάφνης",
        "Εκτέλεση|Ξεπλένουμε καλά τις φακές.|Κόβουμε ψιλά τα κρεμμύδια.|Βράζουμε όλα μαζί στην κατσαρόλα."
        "|Σερβίρουμε ζεστές με λίγο ξίδι.",
    ),
    (
        "المكونات|2 كوب عدس أحمر|1 بصل مفروم|3 ملاعق زيت زيتون|4 أكواب ماء ساخن|1 ملعقة ملح ناعم",
        "طريقة التحضير|يغسل العدس جيدا بالماء البارد.|يقلب البصل في الزيت حتى يذبل.|يضاف الماء ويترك حتى ينضج."
        "|يخلط الحساء ويقدم ساخنا.",
    ),
    (
        "用料|300克 五花肉|2个 鸡蛋|20克 冰糖|3勺 酱油|5克 盐",
        "做法|五花肉切成小块备用。|锅中放入冰糖炒出颜色。|倒入酱油和清水煮开。|加入鸡蛋小火炖到入味。",
    ),
]


@pytest.mark.parametrize("parts", IN_OTHER_SCRIPTS, ids=["Russian", "Greek", "Arabic", "Chinese"])
@pytest.mark.parametrize("markup", ["right", "as faulty", "none"])
def test_planted_faults_are_caught_in_other_scripts(parts, markup):
    lists = [part.split("|") for part in parts]
    body = "".join(f"<h2>{heading}</h2><ul>{each('<li>{}</li>', lines)}</ul>" for heading, *lines in lists)
    right = {field: lines[1:] for field, lines in zip(RIGHT, lists, strict=True)}
    for field, plants in PLANTS.items():
        for fault, plant in {"none": list, **plants}.items():
            lines = plant(right[field])
            marked = {"right": right, "as faulty": right | {field: lines}, "none": None}[markup]
            head = recipe_page(markup=marked).partition("<body>")[0]
            assert check(head + body, field, lines).is_fault == (lines != right[field]), (field, fault)


@pytest.mark.parametrize(
    "odd", [None, [None], [[["a"]]], [1, 2.5], 10**400, float("nan"), {"a": None}, "\ud800"], ids=type
)
def test_an_odd_value_is_judged_and_never_agrees(odd):
    for field in (*CORE, "total_time", "yields", "author", "image"):
        assert checks_of(PAGE, [field], {field: odd})[field].check != "agrees"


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


IN_OUNCES = [line.replace("250 g", "9 oz").replace("750 ml", "26 fl oz") for line in INGREDIENTS]
PROSE = "Everyone in my village knows this dish, and I have eaten it every winter since I was small."


def test_the_hidden_copy_of_a_list_in_other_units_may_be_given():
    html = recipe_page(f"{listed(INGREDIENTS)}<div hidden>{listed(IN_OUNCES)}</div>")
    assert check(html, "ingredients", IN_OUNCES).check == "agrees"


def test_a_second_copy_of_the_steps_is_not_certainly_lacking():
    found = check(recipe_page(steps=STEP_LAYOUTS["list"] * 2, markup=RIGHT), "instructions", STEPS)
    assert not found.is_grave


def test_prose_is_not_certainly_a_step_because_the_markup_has_it_too():
    marked = RIGHT | {"instructions": [PROSE, *STEPS]}
    apart = recipe_page(steps=f"<p>{PROSE}</p>{STEP_LAYOUTS['list']}", markup=marked)
    among = recipe_page(steps=f"<ol>{each('<li>{}', marked['instructions'])}</ol>", markup=marked)
    assert [check(html, "instructions", STEPS).is_grave for html in (apart, among)] == [False, True]
