"""Single values held against made-up pages, through the real reader."""

import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from harness.judge.checks import stated_fields
from harness.page.reading import read_page
from harness.page.stating import state
from harness.records.outcomes import CORE, EXPECTED
from harness.records.stated import PageReading
from harness.text.amounts import Amount, yields_in
from harness.text.titles import without_site
from tests.support.pages import INGREDIENTS, STEPS, recipe
from tests.support.recipes import checks_of

URL = "https://www.example.com/leek-soup/"
LIST = "".join(f"<li>{item}</li>" for item in INGREDIENTS)
METHOD = "".join(f"<li>{step}</li>" for step in STEPS)


def page(summary="", *, below="", head="", ingredients=LIST, lang="", **properties):
    markup = {"@type": "Recipe", "name": "Leek soup", "recipeIngredient": INGREDIENTS, "recipeInstructions": STEPS}
    return (
        f'<html lang="{lang}"><head><title>Leek soup | Green Pot</title>{head}'
        f'<script type="application/ld+json">{json.dumps(markup | properties)}</script></head>'
        f'<body><h1>Leek soup</h1><div class="intro">{summary}</div><h2>Ingredients</h2><ul>{ingredients}</ul>'
        f"<h2>Method</h2><ol>{METHOD}</ol>{below}</body></html>"
    )


def check(html, field, *value):
    return checks_of(html, [field], dict(zip([field], value, strict=False)), URL)[field]


def cards(fact):
    card = '<div><a href="/{0}"><p>Another dish, number {0}</p></a><p>{1}</p></div>'
    return "<section>" + "".join(card.format(name, fact) for name in ("one", "two")) + "</section>"


@pytest.mark.parametrize(
    ("summary", "minutes"),
    [
        ("Total time: 1 hr 5 mins", 65),
        ("Serves 4. Ready in 45 minutes.", 45),
        ("Total Time 1 hour hr 30 minutes mins", 90),
        ("Total: 1½ hours", 90),
        ("Total: 1 1/2 hours", 90),
        ("Time: 40 to 50 minutes, plus chilling", 50),
        ("Prep 10 min | Cook 25 min | Serves 4", 35),
        ("<b>Prep:</b>10 mins<b>Cook:</b>1 hour", 70),
        ("<p>Prep time | 10 minutes<p>Total time | 30 minutes", 30),
        ("15m prep 55m cook", 70),
        ("Prep &amp; cook time: 25 min", 25),
        ("<dl><dt>Prep</dt><dd>5 min</dd><dt>Cook</dt><dd>20 min</dd></dl>", 25),
        ("<div><p>2 Min.<p>Vorbereitungszeit</div><div><p>19 Min.<p>Kochzeit</div>", 21),
        ("<div><p>Total time<p>45<p>minutes</div>", 45),
        ("4 people — 90 minutes", 90),
        ("Gesamtzeit 1 Std. 10 Min.", 70),
        ("Temps total : 1h30", 90),
        ("Prêt en: 0:55 h", 55),
        ("Tiempo total 1 hora y 15 minutos", 75),
        ("Tempo totale 20 minuti", 20),
        ("Bereidingstijd: 1 uur", 60),
        ("Tid i alt 1 time og 5 min", 65),
        ("Czas przygotowania: 40 minut", 40),
        ("Elkészítési idő: 1 óra 30 perc", 90),
        ("Συνολικός χρόνος: 1 ώρα και 15 λεπτά", 75),
        ("कुल समय: 1 घंटा 10 मिनट", 70),
        ("<table><tr><td>Serves<td>4<td>Total time<td>30 min</table>", 30),
        ("<table><tr><th>Prep<th>Cook<th>Serves<tr><td>10 min<td>20 min<td>4</table>", 30),
        ("Время приготовления: 1 час", 60),
        ("調理時間 約1時間30分", 90),
    ],
)
def test_a_time_in_the_text_is_stated(summary, minutes):
    html = page(summary)
    assert check(html, "total_time")[:3] == ("missed", "gives nothing", minutes)
    assert check(html, "total_time", minutes).check == "agrees"
    assert check(html, "total_time", 3).check != "agrees"


@pytest.mark.parametrize(
    "html",
    [
        page(),
        page("5 min read"),
        page("Posted 3 hours ago"),
        page("2022年6月19日"),
        page("Bake 20 minutes."),
        page("Ready in 40 minutes – most of which you spend on the sofa"),
        page(ingredients=LIST + "<li>250 ml (1 t) lait</li>"),
        page(below='<div class="comment"><p>Total time: 3 hours</p></div>'),
        page(below='<div class="recipeReviewEntry"><p>Total time: 3 hours</p></div>'),
        page(below=cards("Total time: 20 min")),
        page(below='<div><h3><a href="/pie">Leek and ham pie</a></h3><p>Cook time: 20 min</p></div>'),
        page(totalTime="PT0M", prepTime="P0DT0H0M"),
    ],
)
def test_other_times_are_not_stated(html):
    assert check(html, "total_time").check == "unstated"


@pytest.mark.parametrize(
    ("html", "minutes", "expected"),
    [
        (page("Total: 75 min", totalTime="PT90M"), 90, "differs"),
        (page("Total: 75 min"), 77, "agrees"),
        (page("Total: 75 min"), 80, "differs"),
        (page("Total: 75 min", totalTime="PT90M"), 75, "agrees"),
        (page("Total: 30 min", totalTime="PT32M"), 32, "agrees"),
        (page("Prep 10 min, Cook 30 min", prepTime="PT10H", cookTime="PT30H"), 2400, "differs"),
        (page("Prep 10 min, Cook 30 min", totalTime="PT3H"), 180, "agrees"),
        (page("Prep 10 min, Cook 30 min", totalTime="PT40S"), 1, "differs"),
        (page("Prep 10 min, Cook 30 min"), 30, "differs"),
        (page("Prep 10 min, Cook 30 min, Chill 2 hours"), 40, "agrees"),
        (page("Prep 10 min, Cook 30 min, Chill 2 hours"), 160, "agrees"),
        (page("Prep 10 min, Cook 30 min, Total 3 hours"), 40, "differs"),
        (page("Prep 5 min, Cook 5 min<p>Total cook time: 5 min"), 10, "agrees"),
        (page("Total: 20-25 minutes"), 20, "agrees"),
        (page("Prep time: 10 min"), 25, "unchecked"),
        (page("20 min", totalTime="PT1H"), 60, "agrees"),
        (page("Time: about 45 minutes", totalTime="PT1H"), 60, "differs"),
        (page("Time: 20 minutes", totalTime="PT1H", prepTime="PT20M"), 60, "agrees"),
        (page("<p>45 min<p>Prep 10 min<p>Cook 35 min", totalTime="PT55M"), 55, "differs"),
        (page("Prep 25 min, Cook 30 min, Chill 1 hour", totalTime="PT85M"), 85, "differs"),
        (page("Prep 25 min, Cook 30 min, Chill 1 hour", totalTime="PT3H"), 180, "agrees"),
        (page(totalTime="P1DT2H"), 1560, "agrees"),
        (page(totalTime="PT1H"), 1, "differs"),
        (page(), 25, "unchecked"),
        (page("Total time: 27 minutes"), "27 minutes", "differs"),
        (page(), True, "differs"),
    ],
)
def test_a_time_is_held_against_text_and_markup(html, minutes, expected):
    assert check(html, "total_time", minutes).check == expected


@pytest.mark.parametrize(
    ("summary", "stated"),
    [
        ("Serves 4", "Serves 4"),
        ("<p><strong>Servings</strong> 10", "Servings 10"),
        ("Serves 4-6 | Prep 10 min", "Serves 4-6"),
        ("Servings: 8 Prep Time: 30 minutes", "Servings: 8"),
        ("Makes about 3 dozen cookies.", "Makes about 3 dozen cookies"),
        ("Makes one loaf", "Makes one loaf"),
        ("Serving size: 4", "Serving size: 4"),
        ("<dl><dt>Portion(en)<dd>4</dl>", "Portion 4"),
        ("<div><p>6<p>porcií</div>", "6 porcií"),
        ("Zutaten für 4 Portionen", "für 4 Portionen"),
        ("<div><p>20<p>Makes<p>4.5<p>Rating</div>", "Makes 20"),
        ("<table><tr><td>Serves<td>4<td>1/2 hour<td>Easy</table>", "Serves 4"),
        ("<table><tr><td>Serves 4<td>Cups needed: 2</table>", "Serves 4"),
        ("<table><tr><th>Prep<th>Cook<th>Serves<tr><td>10 min<td>20 min<td>4</table>", "Serves 4"),
        ("Zutaten für 6 Kugeln", "Zutaten für 6 Kugeln"),
        ("<h2>Ingrediënten</h2><p>Voor 2 broden", "Voor 2 broden"),
        ('<div class="nutrition">Yield: 16</div>', "Yield: 16"),
        ("Pour 6 personnes", "Pour 6 personnes"),
        ("Rendimento: 30 porções", "Rendimento: 30 porções"),
        ("材料（2人分）", "2人分"),
        ('<p class="recipe-yield">12 buns</p>', "12 buns"),
        ('<input type="number" name="portions" value="2">', "2"),
    ],
)
def test_a_yield_in_the_text_is_stated(summary, stated):
    assert check(page(summary), "yields")[:3] == ("missed", "gives nothing", stated)


@pytest.mark.parametrize(
    "summary",
    [
        "82 people saved this",
        "Calories per 1 serving",
        "Serving size: 1 cup",
        "Serve with 2 eggs",
        "13 人做过",
        "For 2 weeks",
        "Nutrition per serving (4 servings)",
    ],
)
def test_other_numbers_are_no_yield(summary):
    assert check(page(summary, below=cards("Serves 2")), "yields").check == "unstated"


@pytest.mark.parametrize(
    ("html", "value", "expected"),
    [
        (page("Serves 4 to 6"), "6 servings", "agrees"),
        (page("Serves 4 to 6"), "4 servings", "agrees"),
        (page("Serves 4 to 6"), "8 servings", "differs"),
        (page("Serves 4"), 4, "agrees"),
        (page("Serves 4"), ["4"], "differs"),
        (page("Serves 6", recipeYield="4"), "4 servings", "differs"),
        (page("Makes 24 cookies", recipeYield="12 servings"), "12 servings", "agrees"),
        (page("Makes 2 dozen", recipeYield="2"), "2 servings", "differs"),
        (page("Makes 2 dozen"), "2 dozen", "agrees"),
        (page("Makes 2 dozen"), "24 items", "agrees"),
        (page("Servings: 3 1/2 cups"), "3 cups", "differs"),
        (page("Servings: 3 1/2 cups"), "3.5 cups", "agrees"),
        (page(recipeYield="750 g di crema"), "750 servings", "differs"),
        (page(recipeYield="750 g di crema"), "750 grams", "agrees"),
        (page(recipeYield=["40", "40 meatballs"]), "40 servings", "agrees"),
        (page(recipeYield="8 people (makes 1 loaf)"), "8 loaves", "differs"),
        (page(recipeYield="Serves 6 (serving size: 1 slice)"), "6 slices", "agrees"),
        (page("Servings 4 (about 6 cups total)"), "4 cups", "differs"),
        (page("Servings 4 (about 6 cups total)"), "6 cups", "agrees"),
        (page("Makes 8 (1/2-cup) servings"), "8 cups", "differs"),
        (page("Servings: 3 (3 fritters each)"), "3 fritters", "differs"),
        (page("Servings: 3 (3 fritters each)"), "9 fritters", "agrees"),
        (page("Makes 5 cups (about 160 crackers)"), "160 servings", "differs"),
        (page("Makes 1 loaf (12 slices)"), "12 servings", "agrees"),
        (page("Pour 6/8 personnes"), "8 servings", "agrees"),
        (page("Yield: 600 grammes"), "600 grammes", "agrees"),
        (page("Yield: 1,250 g"), "1250 grams", "agrees"),
        (page(recipeYield="4 (1/2-cup servings)"), "4 cups", "differs"),
        (page(recipeYield="8 (~2-Tbsp servings)"), "8 servings", "agrees"),
        (page(recipeYield="3 8-oz jars"), "3 jars", "agrees"),
        (page(recipeYield="Makes one 9-inch pie"), "9 pies", "differs"),
        (page("Yield: one 9-inch cake", recipeYield="9"), "9 servings", "differs"),
        (page(recipeYield="9x13 pan"), "9 servings", "differs"),
        (page(recipeYield="9x13 pan"), "9x13 pan", "agrees"),
        (page(recipeYield="12 x 7cm biscuits"), "12 items", "unchecked"),
        (page(recipeYield="4"), "0 servings", "differs"),
        (page(), "0 servings", "differs"),
        (page(), "4 servings", "unchecked"),
    ],
)
def test_a_yield_is_held_against_text_and_markup(html, value, expected):
    assert check(html, "yields", value).check == expected


SITE = '<meta property="og:site_name" content="Green Pot">'
CANONICAL = '<link rel="canonical" href="/soup">'
IMAGE = "https://cdn.example.com/soup.jpg"


@pytest.mark.parametrize(
    ("field", "html", "value", "expected"),
    [
        ("title", page(), "LEEK SOUP recipe", "agrees"),
        ("title", page(name="Easy leek soup for winter"), "Easy leek soup for winter", "agrees"),
        ("title", page("<h2>Leek broth</h2>"), "Leek broth", "agrees"),
        ("title", page(head=SITE), "Leek soup | Green Pot", "differs"),
        ("title", page("<h3>Dietary Consideration</h3>"), "Dietary Consideration", "differs"),
        ("title", page(name="Plum jam"), "Plum jam", "differs"),
        ("title", page(head=SITE, name="Leek soup by Green Pot"), "Leek soup by Green Pot", "differs"),
        ("title", page(name="Leek soup | Recipes"), "Leek soup | Recipes", "differs"),
        ("title", page(name="Leek soup - the classic"), "Leek soup - the classic", "agrees"),
        ("author", page("By Ana Lima"), "By Ana Lima", "differs"),
        ("author", page("By Ana Lima"), "/chefs/ana_lima", "differs"),
        ("author", page("By Di Lima", lang="en"), "Di Lima", "agrees"),
        ("author", page("By Green", author="Site Desk", head=SITE), "Site Desk", "differs"),
        ("author", page("By Ana Lima", author="Ana Lima - Green Pot"), "Ana Lima - Green Pot", "agrees"),
        ("author", page("By Ana Lima", author="Site Desk"), "Site Desk", "differs"),
        ("author", page("Par Boiled Rice", author="Site Desk", lang="en"), "Site Desk", "agrees"),
        ("author", page("Par Ana Lima", author="Site Desk", lang="fr"), "Site Desk", "differs"),
        ("author", page("Photo by Ana Lima", author="Site Desk"), "Site Desk", "agrees"),
        ("author", page("By Green Pot", author="Ana Lima", head=SITE), "Ana Lima", "agrees"),
        ("author", page("By Ana Lima", head=SITE), "Green Pot", "unchecked"),
        ("author", page(author={"name": "Ana Lima"}), "Bo Berg", "differs"),
        ("author", page(author="Ana Lima"), {"name": "Ana Lima"}, "differs"),
        ("image", page(image=IMAGE), "https://example.com/soup-480x270.jpg?w=480", "agrees"),
        ("image", page(image=IMAGE), "https://example.com/step-1.jpg", "unchecked"),
        ("image", page(image=IMAGE), "https://example.com/logo.png", "differs"),
        ("image", page(image=IMAGE), "data:image/svg+xml,", "differs"),
        ("image", page(image=IMAGE), "https://example.com/award-badge.png", "differs"),
        ("image", page(image="/soup.jpg"), "/soup.jpg", "differs"),
        ("site_name", page(author="Ana of Example"), "Ana of Example", "unchecked"),
        ("site_name", page(author="Ana Lima"), "Ana Lima", "differs"),
        ("site_name", page(author="Green Pot Kitchen", head=SITE), "Green Pot Kitchen", "differs"),
        ("site_name", page(author="Green Pot", head=SITE), "Green Pot", "agrees"),
        ("site_name", page(head=SITE), "greenpot.com", "agrees"),
        ("site_name", page(head=SITE), "Ana Lima", "differs"),
        ("language", page(lang="de-AT"), "de", "agrees"),
        ("language", page(lang="de"), "fr", "differs"),
        ("language", page(lang="en"), "de", "unchecked"),
        ("canonical_url", page(head=CANONICAL), "http://example.com/soup/", "agrees"),
        ("canonical_url", page(head=CANONICAL), "https://example.com/", "differs"),
        ("host", page(), "example.com", "agrees"),
        ("host", page(), "example.de", "unchecked"),
    ],
)
def test_names_and_addresses(field, html, value, expected):
    assert check(html, field, value).check == expected


@pytest.mark.parametrize(
    ("summary", "name"),
    [
        ("By Ana Lima on May 7, 2025", "Ana Lima"),
        ("May 7, 2025 | Written by Ana de Lima", "Ana de Lima"),
        ("<div><p>Author<p>Ana</div>", "Ana"),
        ("Ein Rezept von Bo Berg", "Bo Berg"),
        ("publié par minou", "minou"),
        ('<p class="post-author">Bo Berg</p>', "Bo Berg"),
        ("<table><tr><td>By Ana Lima<td>Main Course</table>", "Ana Lima"),
        ("By Category", None),
        ("DIYs", None),
        ("By the time it boils, the leeks are soft", None),
    ],
)
def test_bylines(summary, name):
    assert check(page(summary), "author").stated == name


def test_a_dated_credit_at_the_foot_of_a_post_states_the_author():
    below = "<p>More words</p>" * 30 + "<p>posted May 7, 2025 by Ana</p>"
    assert check(page(below=below), "author").stated == "Ana"


@pytest.mark.parametrize(
    ("field", "summary", "where", "held"),
    [
        ("yields", "<p>Zutaten <b>für 4 Portionen</b></p>", "div.intro b", ["für 4 Portionen"]),
        ("total_time", '<p>Total: <span class="total">45 mins</span></p>', "span.total", ["45 mins"]),
        ("total_time", "<p>Easy</p><p>Total: 9 min</p>", "div.intro > p:nth-child(2)", ["Total: 9 min"]),
        ("total_time", "Prep <i>5 min</i> Cook <u>9 min</u>", "div.intro i, div.intro u", ["5 min", "9 min"]),
        ("author", '<p class="2col x:y">By <a href="/a">Ana Lima</a></p>', "div.intro a", ["Ana Lima"]),
    ],
)
def test_evidence_selects_the_smallest_element(field, summary, where, held):
    html = page(summary)
    assert check(html, field).where == where
    assert [node.text() for node in LexborHTMLParser(html).css(where)] == held


def test_evidence_is_the_markup_when_the_text_bears_it_out():
    found = check(page("Total: 45 min", totalTime="PT45M"), "total_time")
    assert (found.stated, found.where, found.quote) == (45, "markup", "PT45M")


def test_the_end_of_a_very_long_title_is_not_taken_for_the_sites_name():
    title = "Leek soup " * 40
    assert without_site(title, ["Green Pot"]) == title


def test_the_size_of_a_tin_makes_one():
    assert yields_in("8 x8 inch cake.") == [Amount(1, 1, "things", "cake")]


def test_only_a_lost_title_is_a_total_loss():
    html = page("Serves 4")
    assert check(html, "title").is_total_loss
    assert check(html, "title", "Plum jam").is_total_loss
    assert not check(html, "title", "Leek soup | Green Pot").is_total_loss
    assert not check(html, "yields").is_total_loss


@pytest.mark.parametrize(
    ("field", "html", "marked", "other"),
    [
        ("total_time", page("Total: 75 min", totalTime="PT90M"), 90, 120),
        ("yields", page("Serves 6", recipeYield="4"), "4 servings", "2 servings"),
        ("author", page("By Ana Lima", author="Site Desk"), "Site Desk", "Bo Berg"),
    ],
)
def test_a_value_that_follows_the_markup_does_the_same_harm(field, html, marked, other):
    found = [check(html, field, value) for value in (marked, other)]
    assert [(each.severity, each.as_markup) for each in found] == [("major", True), ("major", False)]
    assert all(each.rows[0].markup and each.rows[0].page == each.quote for each in found)


GROUPED = f"{LIST}<li><strong>For the topping</strong></li><li>2 tbsp cream</li>"


@pytest.mark.parametrize(
    ("html", "fields"),
    [
        (page(), set()),
        (page(aggregateRating={"ratingValue": "0", "ratingCount": 0}), set()),
        (page(aggregateRating={"ratingValue": 4.5, "reviewCount": 2}), {"ratings", "ratings_count"}),
        (page(review=[{"reviewBody": "Good"}], keywords="leek"), {"reviews", "keywords"}),
        (page("Prep 5 min", nutrition={"calories": "90 kcal"}), {"prep_time", "total_time", "nutrients"}),
        (page("<p>Cuisine: Welsh<p>Course: Starter"), {"cuisine", "category"}),
        (page(below="<h2>Notes</h2><p>It freezes well.</p>"), {"notes"}),
        (page(ingredients=GROUPED), {"ingredient_groups"}),
        (page(ingredients=f"<li><strong>For the soup</strong></li>{LIST}"), set()),
        (page(head=SITE + CANONICAL, lang="en", image=IMAGE), {"site_name", "canonical_url", "language", "image"}),
        (page(head='<meta property="og:image" content="/logo.png">'), set()),
    ],
)
def test_stated_fields(html, fields):
    assert stated_fields(state(read_page(html, URL))) == {*CORE, "host", "instructions_list", *fields}


def test_optional_fields_that_the_scraper_lacks_are_missed():
    html = page(ingredients=GROUPED, recipeCuisine="Welsh", keywords="leek")
    values = {"ingredient_groups": [{"ingredients": INGREDIENTS, "purpose": None}], "keywords": ["leek"]}
    checks = checks_of(html, ["ingredient_groups", "cuisine", "keywords", "notes"], values)
    assert {field: (found.check, found.stated) for field, found in checks.items()} == {
        "ingredient_groups": ("missed", "For the topping"),
        "cuisine": ("missed", "Welsh"),
    }


WORDS = (
    "Total Prep Cook time : min h hours Serves Makes by Author Ana 1 45 ½ 1/0 2.5 ² ٣ - ( ) 分 人分 İ one dozen PT P"
)
TAGS = [
    "<p>",
    "<b>",
    "</b>",
    "<h1>",
    "<li>",
    "<td>",
    "<a href=/>",
    "</a>",
    "<x:y class='1 a:b'>",
    "<input name=portion value=2>",
]
TEXTS = st.lists(st.sampled_from([*WORDS.split(), *TAGS, " ", " ", " "]), max_size=14).map("".join)
VALUES = TEXTS | st.floats() | st.integers() | st.lists(st.none(), min_size=1) | st.just("http://[")


@seed(1)
@settings(max_examples=150, deadline=None)
@given(TEXTS, TEXTS, VALUES)
@pytest.mark.slow
def test_any_page_and_value_gets_a_check_with_usable_evidence(summary, marked, value):
    html = page(summary, totalTime=marked, recipeYield=marked, author=marked, name=marked)
    reading = read_page(html, URL)
    assert PageReading.from_json(reading.to_json()) == reading
    for field in ("title", *EXPECTED):
        assert check(html, field, value).check in ("agrees", "differs", "unchecked")
        where = check(html, field).where
        assert where in ("", "markup") or LexborHTMLParser(html).css(where)


def test_english_is_not_stated_of_steps_in_another_script():
    pages = (recipe(recipeInstructions=step) for step in ("Slice the leeks.", "Нарежьте лук и обжарьте."))
    checks = (check(page, "language") for page in pages)
    assert [found.check for found in checks] == ["missed", "unstated"]


@pytest.mark.parametrize(("shown", "is_doubtful"), [("", False), ("<p>Enough for a table of 6", True)])
def test_a_yield_that_only_the_markup_has_is_doubtful_beside_a_number_that_the_page_shows(shown, is_doubtful):
    found = check(page(shown, recipeYield="1"), "yields", "6 servings")
    assert (found.kind, found.severity, found.is_doubtful) == ("wrong number", "major", is_doubtful)


def test_the_last_part_of_an_address_is_no_title():
    assert check(page(), "title", "leek-soup").kind == "an address for a title"


@pytest.mark.parametrize(("field", "value"), [("category", 7), ("keywords", "leek"), ("ratings_count", "8")])
def test_an_optional_field_has_a_type_too(field, value):
    assert check(page(), field, value).kind == "wrong type"
