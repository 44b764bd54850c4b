"""The demo's pages: one way to write a recipe well, and several ways to write it badly."""

import json
from html import escape
from typing import Any

_FLAVOURS = ("Fennel", "Paprika", "Saffron", "Walnut", "Sorrel", "Caraway")
_DISHES = ("soup", "pie", "stew", "flatbread")


def title_of(number: int) -> str:
    """Name a host's recipe of that number."""
    return f"{_FLAVOURS[number % len(_FLAVOURS)]} {_DISHES[number // len(_FLAVOURS) % len(_DISHES)]}"


def _document(title: str, body: str, markup: dict[str, Any] | None = None) -> str:
    script = f'<script type="application/ld+json">{json.dumps(markup)}</script>' if markup else ""
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta property="og:site_name" content="A made-up kitchen">{script}</head><body>{body}</body></html>'
    )


def recipe(number: int, flaw: str | None) -> str:
    """Write a recipe's page. Its visible text is always right. `flaw` is one of the troubles in `story.Chapter`."""
    title = f"{title_of(number)} (made up)"
    flavour = title.split()[0].lower()
    ingredients = ["2 onions, sliced", "3 tbsp olive oil", f"1 tsp {flavour}", "400 g potatoes", "500 ml stock"]
    steps = [
        "Heat the oil in a wide pan and fry the onions until they are soft.",
        f"Stir in the {flavour}, add the potatoes, and pour in the stock.",
        "Simmer for 25 minutes, season with salt, and serve hot.",
    ]
    markup: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": title,
        "author": {"@type": "Organization", "name": "The tardir demo"},
        "image": "https://example.com/made-up.jpg",
        "totalTime": "PT35M",
        "recipeYield": "2 quarts" if flaw == "quarts" else "4 servings",
        "recipeIngredient": ingredients + ingredients if flaw == "doubled" else ingredients,
        "recipeInstructions": [{"@type": "HowToStep", "text": step} for step in steps],
    }
    if flaw == "no-time":
        del markup["totalTime"]
    body = (
        f'<h1>{escape(title)}</h1><p class="total-time">Total time: 35 minutes</p>'
        f"<h2>Ingredients</h2><ul>{''.join(f'<li>{item}</li>' for item in ingredients)}</ul>"
        f"<h2>Instructions</h2><ol>{''.join(f'<li>{step}</li>' for step in steps)}</ol>"
    )
    return _document(title, body, None if flaw == "no-markup" else markup)


def shell() -> str:
    """Write a page that only scripts would fill."""
    return _document("Made up", '<div id="app"></div><script src="/app.js"></script>')
