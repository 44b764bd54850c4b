"""Tell the Recipe item that describes a page from the cards that describe other pages."""

from harness.page.recognition import titles
from harness.page.recognition.item import MarkedRecipe
from harness.page.recognition.page import Page

_MOST_CANDIDATES = 200


def distinct_recipes(recipes: list[MarkedRecipe]) -> list[MarkedRecipe]:
    """Merge namesakes, since plugins often mark one recipe several times. The fullest come first."""
    by_name: dict[str, MarkedRecipe] = {}
    for recipe in sorted(recipes, key=lambda recipe: (recipe.is_listed, -_fullness(recipe)))[:_MOST_CANDIDATES]:
        first = by_name.setdefault(recipe.name.casefold() or "\n".join(recipe.ingredients), recipe)
        first.values = recipe.values | first.values
    return sorted(by_name.values(), key=lambda recipe: -_fullness(recipe))


def own_recipe(page: Page, recipes: list[MarkedRecipe]) -> MarkedRecipe | None:
    """Pick the item that describes the page itself, if one does."""
    unlisted = [recipe for recipe in recipes if not recipe.is_listed]
    filled = [recipe for recipe in unlisted if recipe.ingredients]
    if len(filled) == 1 and filled[0].is_whole:
        return filled[0]
    # Some sites wrap a page's only recipe in a list.
    candidates = recipes if len(recipes) == 1 else unlisted
    for recipe in candidates:
        peers = sum(_fullness(other) >= _fullness(recipe) for other in candidates)
        # Among its like, "Pancakes" is only a card of "Pancakes for every morning".
        if page.is_about(recipe.name) and (peers <= 2 or titles.is_named_in(page.headline, recipe.name)):
            return recipe
    if len(filled) == 2 and not titles.names_collection(page.headline):  # A dish and its sauce.
        return next((recipe for recipe in filled if page.is_about(recipe.name, share=0.4)), None)
    if len(unlisted) == 1 and (filled or not unlisted[0].name):
        return unlisted[0]
    return None


def _fullness(recipe: MarkedRecipe) -> int:
    return bool(recipe.ingredients) + recipe.is_whole
