"""Pages that hold the parts of a recipe and are something else: round-ups and products."""

from collections import Counter

from harness.page import vocabulary
from harness.page.recognition import titles
from harness.page.recognition.item import MarkedRecipe
from harness.page.recognition.lines import PRICE, is_measured
from harness.page.recognition.page import Page
from harness.page.terms import Terms, words_of

_PURCHASES = Terms(vocabulary.PURCHASES)
_MOST_REPEATED_HEADINGS = 2
_MOST_PARTS_OF_A_DISH = 5
_OFFER_LINES = 40
_LONGEST_BUTTON = 60


def is_marked_round_up(page: Page, recipe: MarkedRecipe) -> bool:
    """Whether a list features this recipe, or poses as it for search engines with dishes for ingredients."""
    is_token = len(recipe.ingredients) == 1 and len(recipe.ingredients[0]) < 60
    if titles.counts_recipes(recipe.name) or (is_token and titles.names_collection(recipe.name)):
        return sum(is_measured(text, words_of(text)) for text in recipe.ingredients) < 2
    title = page.source.title
    if titles.counts_recipes(title):
        return not titles.is_named_in(titles.subject_of(title), recipe.name)
    if titles.names_collection(title) and not page.is_about(recipe.name):
        return any(map(titles.names_collection, page.main_headings))
    return False


def is_written_round_up(page: Page) -> bool:
    """Whether the recipes in the text are those of a list, and not the parts of one dish."""
    recipes = page.prose.recipes
    if titles.names_collection(page.headline) and not (len(recipes) == 1 and recipes[0].heading):
        return True
    # The parts of one dish have headings of their own, such as "For the sauce". A round-up repeats its headings.
    headings = Counter(found.heading or found.method_heading for found in recipes)
    del headings[""]
    if max(headings.values(), default=0) > _MOST_REPEATED_HEADINGS:
        return True
    # After one headed list, the others are the ingredients of each step.
    return len(recipes) > _MOST_PARTS_OF_A_DISH and sum(bool(found.heading) for found in recipes) != 1


def is_product(page: Page) -> bool:
    """Whether the page sells a product. Recipes sell things too, so a list with amounts takes more signs of a shop."""
    found = page.prose.recipes[0]
    is_label = 2 * len(found.measured) < found.size
    # A product's own price and button lie between its name and its description.
    heading = next((index for index, line in enumerate(page.lines) if line.is_main_heading), 0)
    offer = [line.text for line in page.lines[heading : None if is_label else min(found.start, heading + _OFFER_LINES)]]
    offer = [text for text in offer if len(text) <= _LONGEST_BUTTON]
    signs = (
        ("product" in page.markup.types or "product" in page.source.og_type.lower())
        + any(map(_PURCHASES.occur_in, offer))
        + any(map(PRICE.search, offer))
    )
    return signs >= (1 if is_label else 2) + titles.names_recipe(page.source.title)
