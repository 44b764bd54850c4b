"""Optional fields held against made-up pages, by value."""

import pytest

from tests.judge.test_values import URL, check, page
from tests.support.recipes import INGREDIENT_LAYOUTS, INGREDIENTS, checks_of, each, recipe_page

FOUR = {"calories": "320 kcal", "fatContent": "8 g", "carbohydrateContent": "45 g", "proteinContent": "18.5 g"}
LABELS = [("Calories", "320"), ("Total Fat", "8g"), ("Saturated Fat", "2g"), ("Carbs", "45g"), ("Protein", "18.5g")]
TABLES = {
    "line": "<p>" + each("{}: {} | ", LABELS),
    "figures first": each("<div><div>{1}</div><div>{0}</div></div>", LABELS),
    "terms": f"<dl>{each('<dt>{}</dt><dd>{}</dd>', LABELS)}</dl>",
    "daily values": f"<table>{each('<tr><td>{}<td>{}<td>12%', LABELS)}</table>",
    "german": "<p>Pro Portion: 1339 kJ / 320 kcal, 18,5 g Eiweiß, 8 g Fett, 45 g Kohlenhydrate",
}
GROUPED = recipe_page(INGREDIENT_LAYOUTS["groups"])


def found(html, field, *value):
    result = checks_of(html, [field], dict(zip([field], value, strict=False)), URL).get(field)
    return result and (f"{result.severity} {result.kind}" if result.check == "differs" else result.check)


def groups(*pairs):
    return [{"purpose": purpose, "ingredients": lines} for purpose, lines in pairs]


@pytest.mark.parametrize(
    "html", [page(nutrition=FOUR), *(page(below=table) for table in TABLES.values())], ids=["markup", *TABLES]
)
def test_nutrients(html):
    assert found(html, "nutrients") == "missed"
    assert found(html, "nutrients", FOUR) == "agrees"
    assert found(html, "nutrients", FOUR | {"calories": "1339 kJ", "proteinContent": "19"}) == "agrees"
    assert found(html, "nutrients", {"calories": "320"}) == "major lacks nutrients"
    assert found(html, "nutrients", FOUR | {"@type": "NutritionInformation"}) == "minor a key of the markup"
    wrong = check(html, "nutrients", FOUR | {"calories": "9,241 kcal"})
    assert (wrong.kind, wrong.severity, wrong.rows[0].scraper) == ("wrong amount", "major", "calories: 9,241 kcal")


@pytest.mark.parametrize(
    "below",
    [
        "<h2>Nutrition</h2><p>Log in to see it</p><p>3 comments</p>",
        "<div class=commentbox><p>I get 441 calories, 7 g protein, 20 g fat</div>",
        "<ul><li>30 g protein powder<li>20 g fat</ul>",
        "<p>Add 2 spoons of fat. With 20 friends it is a protein feast, for all of 3 calories.",
    ],
)
def test_what_states_no_nutrients(below):
    assert found(page(below=below), "nutrients") is None


@pytest.mark.parametrize(
    ("marked", "given", "expected"),
    [
        ({"ratingValue": "4,67"}, 4.7, "agrees"),
        ({"ratingValue": 4.67}, 1.0, "major wrong rating"),
        ({"ratingValue": 4.67}, 4.2, "major wrong rating"),
        ({"ratingValue": 4.67}, "4.67", "major wrong type"),
        ({"ratingValue": 97.7, "bestRating": 100}, 97.7, "major not out of five"),
        ({"ratingValue": 97.7, "bestRating": 100}, 4.88, "agrees"),
        ({"ratingValue": 0.8, "bestRating": 1}, 0.8, "major wrong rating"),
        (None, 8.3, "major not out of five"),
        (None, 4.0, None),
    ],
)
def test_ratings(marked, given, expected):
    assert found(page(aggregateRating=marked), "ratings", given) == expected


def test_a_rating_in_the_text():
    missed = check(page("<b class=stars>4.5</b> from 12 votes"), "ratings")
    assert (missed.check, missed.stated, missed.where) == ("missed", 4.5, "b.stars")
    assert found(page("Day 2 of 5"), "ratings") is None


def test_a_tripled_part_is_at_fault_and_the_total_is_not():
    html, given = page(prepTime="PT15M", totalTime="PT30M"), {"prep_time": 45, "total_time": 30}
    assert {name: one.kind for name, one in checks_of(html, list(given), given).items()} == {
        "prep_time": "wrong time",
        "total_time": "",
    }


def test_the_text_s_cooking_time_wins_and_may_include_a_rest():
    html = page("<p>Prep: 5 min<p>Cook: 35 min<p>Rest: 10 min", cookTime="PT15M")
    assert [found(html, "cook_time", n) for n in (35, 45, 15, 70)] == [
        "agrees",
        "agrees",
        "major wrong time",
        "major wrong time",
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (groups(("Soup:", INGREDIENTS[:5]), ("For the topping", INGREDIENTS[5:])), "agrees"),
        (groups((None, INGREDIENTS[:5]), ("Topping", INGREDIENTS[5:])), "agrees"),
        (groups((None, INGREDIENTS)), "missed"),
        (groups(("Topping", INGREDIENTS[:5]), ("Soup", INGREDIENTS[5:])), "major wrong group"),
        (groups(("Soup", INGREDIENTS[:4]), ("Topping", INGREDIENTS[4:])), "major wrong group"),
        (groups(("Soup", INGREDIENTS[:5]), ("Glaze", INGREDIENTS[5:])), "major wrong group"),
        (groups(("Soup", INGREDIENTS[:1]), ("Topping", INGREDIENTS[5:])), "major lacks lines"),
        (["Soup", "Topping"], "major wrong type"),
    ],
)
def test_groups(given, expected):
    assert found(GROUPED, "ingredient_groups", given) == expected


@pytest.mark.xfail(strict=True)
def test_headings_around_the_list_make_no_groups():
    around = f"<h3>Details</h3><ul><li>4 servings</ul><h3>Super easy</h3>{INGREDIENT_LAYOUTS['list']}"
    assert found(recipe_page(around), "ingredient_groups") is None


@pytest.mark.parametrize(
    "after",
    [
        "<p>39 liked",
        "<h2>Nutrition</h2><p>90 kcal",
        "<p>Log in to add your own notes",
        "<p><a href=/x>See all of them here</a>",
    ],
)
def test_what_states_no_notes(after):
    assert found(page(below=f"<h2>Notes</h2>{after}<p>Home"), "notes") is None
