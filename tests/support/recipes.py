"""Made-up recipe pages in many layouts, for the checks of ingredients and steps."""

import json

from harness.judge.checks import check_fields, lists_in
from harness.page.reading import read_page
from harness.page.stating import state

ROWS = [
    ("250 g", "red lentils"),
    ("2", "carrots, diced"),
    ("1 tbsp", "sunflower oil"),
    ("750 ml", "water"),
    ("3", "ripe tomatoes"),
    ("120 g", "plain yogurt"),
    ("1 tsp", "ground cumin"),
]
INGREDIENTS = [" ".join(row) for row in ROWS]
STEPS = [
    "Rinse the lentils until the water runs clear.",
    "Heat the oil and fry the carrots gently for 6 minutes.",
    "Add the lentils, tomatoes and water, then simmer for 25 minutes.",
    "Whisk the cumin into the yogurt in a small bowl.",
    "Serve the soup hot, with a spoonful of yogurt on top.",
]
RIGHT = {"ingredients": INGREDIENTS, "instructions": STEPS}


def each(pattern, items):
    return "".join(pattern.format(*item) if isinstance(item, tuple) else pattern.format(item) for item in items)


INGREDIENT_LAYOUTS = {
    "list": f"<ul>{each('<li>{}</li>', INGREDIENTS)}</ul>",
    "groups": f"<h3>Soup</h3><ul>{each('<li>{}</li>', INGREDIENTS[:5])}</ul>"
    f"<h3>Topping</h3><ul>{each('<li>{}</li>', INGREDIENTS[5:])}</ul>",
    "table": f"<table>{each('<tr><td>{}</td><td>{}</td></tr>', ROWS)}</table>",
    "rows": each("<div class=row><div class=amount>{}</div><div class=name>{}</div></div>", ROWS),
    "terms": f"<dl>{each('<dt>{}</dt><dd>{}</dd>', ROWS)}</dl>",
    "spans": f"<ul>{each('<li><span class=n>{}</span><span class=name>{}</span></li>', ROWS)}</ul>",
    "breaks": f"<p>{each('{}<br>', INGREDIENTS)}</p>",
}
STEP_LAYOUTS = {
    "list": f"<ol>{each('<li>{}</li>', STEPS)}</ol>",
    "groups": f"<h3>Soup</h3><ol>{each('<li>{}</li>', STEPS[:3])}</ol>"
    f"<h3>Topping</h3><ol>{each('<li>{}</li>', STEPS[3:])}</ol>",
    "boxes": each("<div class=step><h4>Step {}</h4><p>{}</p></div>", enumerate(STEPS, 1)),
    "paragraphs": each("<p>{}</p>", STEPS),
}


def recipe_page(ingredients=INGREDIENT_LAYOUTS["list"], steps=STEP_LAYOUTS["list"], markup=None, title="Lentil soup"):
    """A page with the usual things around its lists. `markup` gives the lists of its JSON-LD, if it has any."""
    script = ""
    if markup:
        lists = {"recipeIngredient": markup["ingredients"], "recipeInstructions": markup["instructions"]}
        script = f'<script type="application/ld+json">{json.dumps({"@type": "Recipe", "name": title} | lists)}</script>'
    return f"""<html><head>{script}</head><body><nav><ul><li>Soups</li><li>Bread</li></ul></nav>
    <article><h1>{title}</h1><p>My aunt made this whenever it rained, and we never tired of it.</p>
    <h2>Ingredients</h2>{ingredients}<h2>Method</h2>{steps}
    <h2>Notes</h2><ul><li>Freeze what is left within two days.</li></ul>
    <h2>Nutrition</h2><ul><li>310 kcal</li><li>1 g salt</li></ul></article></body></html>"""


def checks_of(html, fields, given, url="https://a.example/soup"):
    return check_fields(state(read_page(html, url), lists_in(given)), fields, given)


def check(html, field, lines):
    """Check one list, as a scraper that gives these lines would have it."""
    given = {field: lines if field == "ingredients" else "\n".join(lines)} if lines else {}
    return checks_of(html, [field], given)[field]
