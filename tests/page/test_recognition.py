"""Made-up pages: each syntax of markup, recipes in many languages, and their look-alikes."""

# ruff: noqa: E501 (a language to a row)
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.page.document import Document
from harness.page.recognition import is_recipe

# Title, ingredient heading, ingredients, method heading, method, and the title of a round-up.
WRITTEN = {
    "en": ("Oat bars", "Ingredients", "2 cups oats|½ cup honey|1 tsp salt", "Method", "Mix it all. Bake until brown.", "12 lunchbox ideas"),
    "de": ("Grießbrei", "Zutaten", "500 ml Milch|50 g Grieß|1 EL Zucker", "Zubereitung", "Milch erhitzen, den Grieß unterrühren.", "Die 12 besten Rezepte"),
    "fr": ("Galettes", "Ingrédients", "250 g de farine|2 œufs|50 cl d'eau", "Préparation", "Mélangez tout, puis faites cuire.", "12 recettes d'été"),
    "es": ("Natillas", "Ingredientes", "1 litro de leche|4 huevos|80 g de azúcar", "Elaboración", "Calienta la leche y añade el resto.", "12 recetas fáciles"),
    "it": ("Piadina", "Ingredienti", "Farina 500 g|Acqua 200 ml|Sale q.b.", "Procedimento", "Impastate tutto e cuocete in padella.", "12 ricette veloci"),
    "pt": ("Bolo", "Ingredientes", "3 ovos|2 xícaras de farinha|1 copo de leite", "Modo de preparo", "Misture tudo e asse por meia hora.", "12 receitas baratas"),
    "nl": ("Flensjes", "Ingrediënten", "100 gram bloem|2 eieren|250 ml melk", "Bereiding", "Klop het beslag en bak dunne flensjes.", "12 snelle recepten"),
    "sv": ("Plättar", "Ingredienser", "2 dl vetemjöl|4 dl mjölk|2 ägg", "Gör så här", "Vispa ihop smeten och stek plättarna.", "12 goda recept"),
    "da": ("Boller", "Ingredienser", "500 g hvedemel|3 dl mælk|1 tsk salt", "Fremgangsmåde", "Varm mælken, og tilsæt melet.", "12 nemme opskrifter"),
    "fi": ("Letut", "Ainekset", "5 dl maitoa|2 kananmunaa|1 tl suolaa", "Ohje", "Sekoita taikina ja paista letut.", "12 helppoa reseptiä"),
    "pl": ("Racuchy", "Składniki", "2 szklanki mąki|2 jajka|1 łyżka cukru", "Przygotowanie", "Wymieszaj ciasto i smaż placki.", "12 przepisów na obiad"),
    "cs": ("Lívance", "Suroviny", "200 g mouky|2 vejce|300 ml mléka", "Postup", "Smíchejte těsto a opečte lívance.", "12 receptů na léto"),
    "hu": ("Nokedli", "Hozzávalók", "40 dkg liszt|2 db tojás|2 dl víz", "Elkészítés", "Összekeverjük, majd megfőzzük.", "12 gyors recept"),
    "hr": ("Žganci", "Sastojci", "300 g brašna|1 l vode|2 žlice ulja", "Priprema", "Zagrijte vodu, dodajte brašno i kuhajte.", "12 brzih recepata"),
    "tr": ("Sütlaç", "MALZEMELER", "1 litre süt|1 su bardağı şeker|2 yemek kaşığı pirinç", "YAPILIŞI", "Sütü kaynatın, şekeri ekleyin.", "12 pratik tarif"),
    "ru": ("Оладьи", "Ингредиенты", "Мука — 200 г|Молоко — 250 мл|Яйцо — 1 шт.", "Приготовление", "Смешайте всё и обжарьте оладьи.", "12 рецептов на ужин"),
    "el": ("Χαλβάς", "ΥΛΙΚΑ", "200 γρ. σιμιγδάλι|400 γρ. ζάχαρη|100 ml ελαιόλαδο", "ΕΚΤΕΛΕΣΗ", "Βράζουμε το σιρόπι και ανακατεύουμε.", "12 εύκολες συνταγές"),
    "ja": ("卵焼き", "材料（2人分）", "卵 3個|砂糖 大さじ1|塩 少々", "作り方", "卵をよく混ぜ、フライパンで焼く。", "お弁当のおかず12選"),
    "zh": ("蒸蛋", "用料", "鸡蛋 2个|温水 150毫升|盐 适量", "做法", "加入温水搅拌，蒸十分钟。", "12道家常菜"),
    "ko": ("계란찜", "재료", "계란 3개|물 1컵|소금 약간", "만드는 법", "재료를 섞어 냄비에 넣고 끓인다.", "반찬 12가지"),
}  # fmt: skip
INGREDIENTS = ["2 cups oats", "½ cup honey", "1 tsp salt"]
RECIPE = {"@type": "Recipe", "name": "Oat bars", "recipeIngredient": INGREDIENTS, "recipeInstructions": "Mix. Bake."}
DISHES = ["Leek pie", "Plum jam", "Corn fritters", "Pea soup"]
LINKS = "".join(f'<li><a href="/{index}">{dish}</a></li>' for index, dish in enumerate(DISHES))
OFFER = "<p>€4.50</p><button>Add to basket</button>"


def page(title, body=""):
    return f"<title>{title} | Sam's Recipes</title><h1>{title}</h1>{body}"


def recognise(html):
    return is_recipe(Document(html))


def is_marked(html):
    return any(recipe.fullness == 2 for recipe in Document(html).recipes)


def script(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


def written(language="en", *, extra=0):
    _, ingredient_heading, ingredients, method_heading, method, _ = WRITTEN[language]
    items = "".join(f"<li>{item}</li>" for item in ingredients.split("|"))
    if extra:  # Makes the list differ from its neighbours.
        items += f"<li>{extra}1 g</li><li>{extra}2 ml</li>"
    return f"<h2>{ingredient_heading}</h2><ul>{items}</ul><h2>{method_heading}</h2><p>{method}</p>"


def cards(**properties):
    return [{"@type": "Recipe", "name": dish, **properties} for dish in DISHES]


def item_list(items):
    return {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": item} for item in items]}


FULL_CARDS = cards(recipeIngredient=["1 leek", "90 g butter"], recipeInstructions="Chop and bake.")
VALID = json.dumps(RECIPE)
MARKED = {
    "plain": script(RECIPE),
    "graph": script({"@graph": [{"@type": "WebPage"}, RECIPE]}),
    "array": script([[RECIPE]]),
    "main entity": script({"@type": "WebPage", "mainEntity": RECIPE}),
    "type list": script(RECIPE | {"@type": ["NewsArticle", "Recipe"]}),
    "full IRI": script(RECIPE | {"@type": "https://schema.org/Recipe"}),
    "sections": script(RECIPE | {"recipeInstructions": [{"itemListElement": [{"text": "Mix."}]}]}),
    "list of one": script(item_list([RECIPE])),
    "twice": script(RECIPE) * 2,
    "with its sauce": script([FULL_CARDS[0], RECIPE]),
    "with related stubs": script([*cards(), RECIPE]),
    "with related recipes": script([*FULL_CARDS, RECIPE]),
    "with a related list": script(item_list(FULL_CARDS)) + script(RECIPE),
    "escaped type": f"<SCRIPT TYPE='application/ld&#x2B;json'>{VALID}</SCRIPT>",
    "trailing comma": script(VALID[:-1] + ",};"),
    "missing comma": script(VALID.replace('", "recipeIngredient', '"\n"recipeIngredient')),
    "raw newline": script(VALID.replace("Mix. ", "Mix.\n")),
    "bare quotes": script(VALID.replace("Mix.", 'Mix in a 9" tin \\x.')),
    "CDATA": script(f"//<![CDATA[\n{VALID}\n//]]>"),
    "entities": script(VALID.replace('"', "&quot;")),
    "microdata": '<div itemscope itemtype="http://schema.org/Recipe"><b itemprop="name">Oat bars</b>'
    '<ul><li itemprop="recipeIngredient">oats<li itemprop="recipeIngredient">honey</ul>'
    '<p itemprop="recipeInstructions">Mix.</div>',
    "RDFa": '<div vocab="https://schema.org/" typeof="Recipe"><b property="name">Oat bars</b>'
    '<p property="schema:recipeIngredient">oats</p><p property="recipeInstructions">Mix.</p></div>',
    "hRecipe": '<div class="post hrecipe"><b class="fn">Oat bars</b>'
    '<p class="ingredient">oats</p><p class="instructions">Mix.</p></div>',
    "h-recipe": '<div class="h-recipe"><b class="p-name">Oat bars</b>'
    '<p class="p-ingredient">oats</p><p class="e-instructions">Mix.</p></div>',
}


@pytest.mark.parametrize("syntax", MARKED)
def test_markup_makes_a_recipe(syntax):
    html = page("Oat bars", MARKED[syntax])
    assert recognise(html)
    assert is_marked(html)


@pytest.mark.parametrize("language", WRITTEN)
def test_text_makes_a_recipe(language):
    assert recognise(page(WRITTEN[language][0], written(language) + LINKS))


@pytest.mark.parametrize("language", WRITTEN)
def test_a_title_that_counts_recipes_makes_a_round_up(language):
    assert not recognise(page(WRITTEN[language][5], written(language) + LINKS))


@pytest.mark.parametrize("language", WRITTEN)
def test_several_written_recipes_make_a_round_up(language):
    assert not recognise(page("Menu", "".join(written(language, extra=n) for n in (1, 2, 3))))


@pytest.mark.parametrize("language", WRITTEN)
def test_a_product_with_directions_is_no_recipe(language):
    assert not recognise(page(WRITTEN[language][0], OFFER + written(language)))


STUB = script({"@type": "Recipe", "name": "Oat bars"})
RECIPES = {
    "cocktail": page("Gimlet", "<p>2 oz gin<br>¾ oz lime juice<br>½ oz syrup</p><p>Shake with ice and strain.</p>"),
    "paragraph": page("Drop scones", "<p>Take: 2 eggs, 100 g flour, 1 cup milk</p><p>Whisk, pour and fry.</p>"),
    "amounts in boxes": page(
        "Roux",
        "<h2>Ingredients</h2><div>50</div><div>g butter</div><div>50</div><div>g flour</div>"
        "<p>Melt the one and stir in the other.</p>",
    ),
    "linked ingredients with the amount last": page(
        "Flatbread",
        "<p><a href=/f>flour <u>2 cups</u></a><p><a href=/e>eggs <u>3</u></a><p><a href=/m>milk <u>200 ml</u></a>"
        "<p>Whisk, pour and fry.</p>",
    ),
    "one ingredient": page("Ghee", "<h2>Ingredients</h2><p>1 kg butter<h2>Method</h2><p>Melt, simmer and strain it."),
    "two ingredients under a summary": page(
        "Barley tea", "<p>1 pot — 15 minutes</p><p>barley 20 g</p><p>water 1 l</p><p>Roast, then boil and strain.</p>"
    ),
    "ingredients only in the method": page(
        "Cordial", "<p>Total: 10 min<p>Serves 4<h2>Directions</h2><p>Boil 1 cup water, stir in 200 g sugar and chill."
    ),
    "numbered name": page("3 Ingredient Snacks for School", written()),
    "ideas as an aside": page("Oat bars (and 5 topping ideas)", written()),
    "a yield in the title": page("Oat bars to make 12 snacks", written()),
    "ingredients again at each step": page(
        "Oat bars",
        written() + "".join(f"<p>{n} g oats<p>{n} g honey<p>{n} g salt<p>Mix, then bake." for n in range(1, 8)),
    ),
    "print version": page("Oat bars", written() * 3),
    "sells its ingredients": page("Oat bars", written() + OFFER),
    "stub": page("Oat bars", STUB + written()),
    "stub on a shell": page("Oat bars", STUB),
    "stub and a paywall": page("Oat bars", STUB + LINKS + written().partition("<h2>Method")[0]),
    "only its related recipes are marked": page("Oat bars", written() + script(FULL_CARDS)),
}
NOT_RECIPES = {
    "empty": "",
    "shell": f'<title>Oat bars</title><div id="app"></div><script>render({json.dumps(written())})</script>',
    "commented out": page("Oat bars", f"<!-- {script(RECIPE)}{written()} -->"),
    "a table of cooking times": page(
        "Steaming",
        "<p>Carrots 240 ml 3-5<p>Beans 240 ml 2<p>Potatoes 360 ml 15<p>Pour in the water, heat it, cook and drain.",
    ),
    "an article with a list of foods": page(
        "Protein", "<p>100 g beans<p>250 ml milk<p>2 eggs" + "<p>Muscles need it." * 12 + "<p>Bake, boil or fry them."
    ),
    "an article whose sections list foods": page(
        "Minerals",
        "".join(f"<h3>Sources</h3><p>{n}0 g beans<p>{n}5 ml milk<p>{n} eggs<p>Soak, boil or fry them." for n in "234"),
    ),
    "a shop's menu": page(
        "Pantry", "<p><a href=/1>Oil 500 ml</a><p><a href=/2>Rice 1 kg</a><p><a href=/3>Salt 1 kg</a>"
    ),
    "stub cards": page("Supper", script(cards()) + LINKS),
    "one stub card": page("Supper", script(cards()[0]) + LINKS),
    "full cards": page("Supper", script(FULL_CARDS) + LINKS),
    "two full cards": page("Supper", script(FULL_CARDS[:2]) + LINKS),
    "full cards in a list": page("Leek pie", script(item_list(FULL_CARDS)) + LINKS),
    "named after a card": page("Leek pie and other things for a wet day", script(FULL_CARDS) + LINKS),
    "category with a featured recipe": page("Baking recipes", script(RECIPE) + LINKS),
    "category with a stub": page("Oat bars", STUB + LINKS),
    "round-up with one recipe": page("20 oat bars and other snacks", script(RECIPE) + written()),
    "round-up posing as a recipe": page(
        "20 picnic recipes", script(RECIPE | {"name": "20 picnic recipes", "recipeIngredient": DISHES})
    ),
    "round-up without a plural": page(
        "20 Best Pies", script(RECIPE | {"name": "20 Best Pies", "recipeIngredient": DISHES})
    ),
    "cosmetic": page(
        "Honey mask",
        "<p>$12</p><h2>Ingredients</h2><p>Water</p><p>Honey</p><p>Almond oil</p>"
        "<h2>Directions</h2><p>Mix with water, spread on the face and rinse.</p>",
    ),
    "label": page(
        "Instant soup",
        "<h2>Ingredients</h2><p>Potato (40%), salt, onion</p><h2>Directions</h2><p>Add 250 ml water, stir, serve.</p>",
    ),
    "shelf": page(
        "Pantry", "<p>Flour 1 kg €2</p><p>Sugar 500 g €1</p><p>Milk 1 l €1</p><p>All you need to mix, bake and fry.</p>"
    ),
    "nutrition": page(
        "Are oats healthy?",
        "<p>Fat 7 g</p><p>Protein 13 g</p><p>Fibre 10 g</p><p>Boil or bake them, and add milk to serve.</p>",
    ),
    "conversion table": page(
        "Cups to grams", "<p>1 cup flour = 120 g</p><p>1 cup sugar = 200 g</p><p>1 cup butter = 225 g</p>"
    ),
    "article": page("Why bread rises", "<p>Bakers mix 500 g of flour with water, knead it, and bake it.</p>" * 5),
    "craft": page(
        "Bird box",
        "<h2>You will need</h2><p>4 planks</p><p>12 nails</p><p>1 can paint</p>"
        "<h2>Instructions</h2><p>Saw the planks, add the roof and brush on the paint.</p>",
    ),
}


@pytest.mark.parametrize("kind", RECIPES)
def test_hard_recipes(kind):
    assert recognise(RECIPES[kind])


@pytest.mark.parametrize("kind", NOT_RECIPES)
def test_hard_look_alikes(kind):
    assert not recognise(NOT_RECIPES[kind])


def test_a_nested_item_keeps_its_properties():
    html = (
        '<div itemscope itemtype="https://schema.org/Recipe"><p itemprop="ingredients">oats</p>'
        '<p itemprop="author" itemscope><meta itemprop="name" content="Sam"><img itemprop="image" src="a"></p></div>'
        '<meta itemprop="instructions" content="Mix.">'
    )
    assert Document(html).markup() == {"recipeingredient": ["oats"], "author": ["Sam"]}


# Each would take minutes at this size if its cost were quadratic.
@pytest.mark.parametrize(
    "unit",
    [
        *("<", "<div>", '<a b="', "<a =", "<!--", "<script>", "<meta ", "</p>", "1", "1 g, ", "&#1", " ", "材料"),
        '<b itemscope itemtype="Recipe"><i itemprop="name">',
        script("[Recipe"),
    ],
)
def test_repetitive_html(unit):
    assert not recognise("<h1>Page</h1><a href=/>Home</a>" + unit * (300_000 // len(unit)))


@pytest.mark.parametrize("unit", ["[", '{"a":', '"', "/*", "\\", '" ', "9", '{"@type":"Recipe","name":'])
def test_repetitive_json(unit):
    assert not is_marked(script('["Recipe",' + unit * (300_000 // len(unit))))


def test_a_recipe_behind_thousands_of_scripts():
    assert is_marked(script({"@type": "Thing"}) * 5000 + script(RECIPE))


def test_a_character_reference_too_long_for_int():
    assert is_marked(script(f"[Recipe &#{'1' * 5000};") + script(RECIPE))


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5) | st.just("Recipe"),
    lambda values: st.lists(values) | st.dictionaries(st.sampled_from([*RECIPE, "@graph", "author", "text"]), values),
    max_leaves=10,
)
WHOLE = st.sampled_from([*MARKED.values(), *RECIPES.values(), *NOT_RECIPES.values(), *map(written, WRITTEN)])
FRAGMENTS = st.one_of(
    st.text(st.characters(exclude_categories=())),
    JSON.map(script),
    st.builds(lambda html, start, end: html[start:end], WHOLE, st.integers(0, 50), st.integers(0, 600)),
)


@given(st.lists(FRAGMENTS, max_size=6).map("".join))
def test_any_string_gets_a_verdict_that_a_comment_does_not_change(html):
    assert recognise(html) == recognise(f"<!-- {written()} -->{html}")
