"""Reading a page's text and markup."""

import json
import subprocess
import sys

import pytest

from harness.page.lines import visible_text
from harness.page.reading import read_page
from harness.page.tree import parse_html
from harness.records.stated import PageReading
from tests.support.recipes import INGREDIENTS, RIGHT, STEPS, each, recipe_page
from tests.support.shared import ROOT


def texts(html):
    return [line.text for line in read_page(html, "").lines]


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<p>a <b>bold</b> w<i>or</i>d<br>next<p>last", ["a bold word", "next", "last"]),
        ("<table><tr><td>2</td><td>eggs</td></table>", ["2 eggs"]),
        ("<p><span>1</span><span>1/2</span><span class=unit>cups</span>", ["1 1/2 cups"]),
        ("<ul><label>salt</label><label>oil</label></ul>", ["salt", "oil"]),
        ("<p>▢ par\xadsley &amp; <!-- x -->dill<script>x</script>", ["parsley & dill"]),
        ("<nav>menu</nav><ol class=comment-list><li>Lovely</ol><p>text", ["text"]),
        ("<ul><li class='menu-item wide'>Soups<li class=menu-items>Leeks</ul>", ["Leeks"]),
        ("", []),
    ],
)
def test_lines_are_what_a_reader_sees(html, lines):
    assert texts(html) == lines


def test_a_reading_survives_json():
    reading = read_page(recipe_page(markup=RIGHT, title="Süppchen"), "https://a.example/")
    assert PageReading.from_json(reading.to_json()) == reading


def test_utf8_is_read_as_its_text_is_whatever_the_page_declares():
    html = "<meta charset=windows-1251>" + recipe_page(markup=RIGHT, title="Süppchen 汤")
    assert read_page(html.encode(), "") == read_page(html, "")
    assert "Süppchen 汤" in texts(html.encode())


def test_json_ld_is_read_in_full():
    section = {"@type": "HowToSection", "name": "Soup", "itemListElement": [{"name": "Step 1", "text": "Stir. " * 400}]}
    recipe = {"@type": ["Recipe"], "author": {"@id": "#a"}, "recipeInstructions": [section, "<p>a &amp;amp; b</p>c"]}
    graph = {"@graph": [recipe, {"@type": "Person", "@id": "#a", "name": "Ida"}]}
    assert read_page(f'<script type="application/ld+json">{json.dumps(graph)}</script>', "").markup == {
        "author": ["Ida"],
        "recipeinstructions": [("Stir. " * 400).strip(), "a & b", "c"],
        "headings": ["Soup", "Step 1"],
        "labels": ["Step 1"],
    }


def test_references_do_not_multiply():
    recipe = {"@type": "Recipe", "recipeInstructions": [{"@id": "a"}] * 9}
    graph = [recipe, {"@type": "HowToStep", "@id": "a", "text": "Stir."}]
    html = f'<script type="application/ld+json">{json.dumps(graph)}</script>'
    assert read_page(html, "").markup == {"recipeinstructions": ["Stir."]}


def test_microdata_is_read():
    html = f"""<div itemscope itemtype="https://schema.org/Recipe"><meta itemprop=totalTime content=PT5M>
    <p itemprop=author itemscope><b itemprop=name>Ida</b></p>{each("<li itemprop=ingredients>{}</li>", INGREDIENTS)}
    <ol itemprop=recipeInstructions>{each("<li>{}", STEPS)}</ol>"""
    assert read_page(html, "").markup == {
        "totaltime": ["PT5M"],
        "author": ["Ida"],
        "recipeingredient": INGREDIENTS,
        "recipeinstructions": STEPS,
    }


ITEMS = each("<li {{ingredient}}>{}</li>", INGREDIENTS) + f"</ul><ol {{steps}}>{each('<li>{}', STEPS)}</ol>"


@pytest.mark.parametrize(
    ("scope", "name", "time", "ingredient", "steps"),
    [
        (
            "typeof=Recipe",
            "property=name",
            "property=totalTime content=PT5M",
            "property=s:recipeIngredient",
            "property=recipeInstructions",
        ),
        (
            "class=hrecipe",
            "class=fn",
            "class=duration><i class=value-title title=PT5M></i",
            "class=ingredient",
            "class=instructions",
        ),
        (
            "class=h-recipe",
            "class=p-name",
            "class=dt-duration datetime=PT5M",
            "class=p-ingredient",
            "class=e-instructions",
        ),
        (
            "itemscope itemtype=//schema.org/Recipe itemref=rest></div><div id=rest",
            "itemprop=name",
            "itemprop=totalTime content=PT5M",
            "itemprop=recipeIngredient",
            "itemprop=recipeInstructions",
        ),
    ],
    ids=["RDFa", "hRecipe", "h-recipe", "itemref"],
)
def test_the_other_syntaxes_are_read(scope, name, time, ingredient, steps):
    html = f"<div {scope}><h1 {name}>Soup</h1><time {time}></time><ul>" + ITEMS.format(
        ingredient=ingredient, steps=steps
    )
    markup = read_page(html, "").markup
    assert markup == {
        "name": ["Soup"],
        "totaltime": ["PT5M"],
        "recipeingredient": INGREDIENTS,
        "recipeinstructions": STEPS,
    }


def test_values_lists_and_references_in_json_ld():
    flour = {"@type": "PropertyValue", "value": 2, "unitText": "cups", "name": "flour"}
    recipe = {
        "@type": "Recipe",
        "recipeIngredient": {"@list": [flour, "salt"]},
        "nutrition": {"@id": "#n"},
        "aggregateRating": {"@id": "#r"},
    }
    others = (
        {"@id": "#n", "@type": "NutritionInformation", "calories": "90"},
        {"@id": "#r", "@type": "AggregateRating", "ratingValue": 4},
    )
    assert read_page(f'<script type="application/ld+json">{json.dumps([recipe, *others])}</script>', "").markup == {
        "recipeingredient": ["2 cups flour", "salt"],
        "nutrition.calories": ["90"],
        "aggregaterating.ratingvalue": ["4"],
    }


def test_nesting_that_would_take_quadratic_time_is_flattened():
    node, depth = parse_html("<div>" * 20_000 + "<p>end").css_first("p"), 0
    while node := node.parent:
        depth += 1
    assert depth < 1100
    assert visible_text(parse_html("<p>first</p>" + "<div>" * 20_000).body).lines[0].text == "first"


def test_unclosed_formatting_and_endless_attributes_are_cut():
    assert len(parse_html(f"<p>{each('<b id={}>', range(1000))}" + "<p>x" * 3000).css("b")) < 100_000
    assert parse_html(f"<p {each('a{} ', range(30_000))}>text").css_first("p").attributes == {}


def json_ld(*others, **properties):
    return f'<script type="application/ld+json">{json.dumps([{"@type": "Recipe", **properties}, *others])}</script>'


def test_a_named_list_of_ingredients_gives_its_items():
    items = ["2 leeks", {"@type": "ListItem", "position": 2, "item": {"name": "1 onion"}}]
    html = json_ld(recipeIngredient={"@type": "ItemList", "name": "For the soup", "itemListElement": items})
    assert read_page(html, "").markup == {"recipeingredient": ["2 leeks", "1 onion"]}


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        ({"value": 200, "unitCode": "GRM"}, "200 g leeks"),
        ({"value": 2, "unitCode": "G21", "unitText": "mugs"}, "2 mugs leeks"),
        ({"value": 2, "unitCode": "H87"}, "2 leeks"),
        ({"minValue": 2, "maxValue": 3, "unitCode": "G24"}, "2-3 tbsp leeks"),
        ({"value": {"@type": "QuantitativeValue", "value": 1, "unitCode": "KGM"}}, "1 kg leeks"),
    ],
)
def test_a_unit_may_be_a_code(amount, text):
    html = json_ld(recipeIngredient=[{"@type": "PropertyValue", "name": "leeks", **amount}])
    assert read_page(html, "").markup == {"recipeingredient": [text]}


@pytest.mark.parametrize(
    ("duration", "ends"),
    [
        ({"minValue": "PT30M", "maxValue": "PT1H"}, (30, 60)),
        ({"maxValue": "PT45M"}, (45, 45)),
        ({"minValue": 30, "maxValue": 45}, (30, 45)),
        ({"minValue": 1, "maxValue": 2, "unitCode": "HUR"}, (60, 120)),
        ({"value": 2, "unitText": "hours"}, (120, 120)),
    ],
)
def test_a_duration_may_be_an_object(duration, ends):
    stated = read_page(json_ld(totalTime={"@type": "Duration", **duration}), "").statements["total_time"][0]
    assert (stated.least, stated.most) == ends


def test_a_reference_may_have_an_address_beside_its_id():
    html = json_ld({"@type": "Person", "@id": "#a", "name": "Ida"}, author={"@id": "#a", "url": "https://a.example/i"})
    assert read_page(html, "").markup == {"author": ["Ida"]}


@pytest.mark.parametrize("tag", ["data", "meter"])
def test_microdata_takes_the_value_of_data_and_meter(tag):
    html = f"<div itemscope itemtype=//schema.org/Recipe><{tag} itemprop=recipeYield value=4>a family</{tag}>"
    assert read_page(html, "").markup == {"recipeyield": ["4"]}


def test_a_review_inside_an_hrecipe_keeps_its_name_and_author():
    review = "<div class=hreview><b class=fn>Lovely</b><i class=author>Sam</i></div>"
    html = f"<div class=hrecipe>{review}<h1 class=fn>Soup</h1><p class=ingredient>2 leeks</p></div>"
    assert read_page(html, "").markup == {"name": ["Soup"], "recipeingredient": ["2 leeks"]}


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        ("3,10€ por pessoa", []),
        ("€ 3,10 por fatia", []),
        ("Coût : 2 € par convive", []),
        ("Por persona", []),
        ("3,10€ | Por Rita Pessoa", ["Rita Pessoa"]),
    ],
)
def test_a_price_for_each_person_is_no_byline(line, authors):
    html = recipe_page(markup=RIGHT).replace("</h1>", f"</h1><p>{line}</p>")
    assert [stated.value for stated in read_page(html, "").statements.get("author", [])] == authors


def test_the_cached_step_loads_no_code_that_sees_a_scrapers_lines():
    code = "import sys, harness.page.reading, harness.page.recognition; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "harness.page.times" in loaded.split()
    assert not {"harness.page.stating", "harness.page.lists"} & {*loaded.split()}
