"""Whether a page is one recipe, decided without any scraper.

Recipe markup with ingredients settles it, unless the page is a *round-up*: a list of dishes, such as "25 easy soups".
Markup without ingredients is a *stub*, which the text must confirm. A page without markup needs a recipe in its text,
and must be neither a round-up nor a shop's product.
"""

from collections import Counter

from harness.page.document import Document
from harness.page.json_ld import types_of
from harness.page.markup import Recipe
from harness.text.roles import PRICE, role_of
from harness.text.titles import counts_recipes, is_named_in, names_collection, names_recipe, subject_of
from harness.text.vocabulary import Terms

# Raise this when a rule changes, so that cached verdicts are made again.
VERSION = 6

_PURCHASES = Terms("promotion.purchases")
_LONGEST_SHELL = 300  # characters of text, on a page that scripts are to fill
_LONGEST_BUTTON = 60  # characters
_MOST_REPEATED_HEADINGS = 2
_MOST_PARTS_OF_A_DISH = 5
_OFFER_LINES = 40  # how far below its name a product's price and button may stand


def is_recipe(page: Document) -> bool:
    """Weigh a page's markup and, where that does not settle it, its text."""
    if (own := page.own_recipe) is None:
        return _has_written_recipe(page) and not _is_text_of_cards(page)
    if own.ingredients:
        return not _is_marked_round_up(page, own)
    return _text_confirms_stub(page)


def _has_written_recipe(page: Document) -> bool:
    """Whether the visible text has a recipe, and the page is neither a round-up nor a product."""
    if counts_recipes(page.headline) or not page.prose.recipes:
        return False
    return not _is_written_round_up(page) and not _is_product(page)


def _is_text_of_cards(page: Document) -> bool:
    """Whether the recipes in the text are only those of several marked cards, which point to other pages."""
    filled = [card for card in page.recipes if card.ingredients]
    marked = {text for card in filled for text in card.ingredients}
    written = (found.measured for found in page.prose.recipes)
    return len(filled) > 1 and all(len(lines & marked) > len(lines) / 2 for lines in written)


def _text_confirms_stub(page: Document) -> bool:
    """Whether a page whose Recipe markup has no ingredients is a recipe all the same.

    Lists and articles carry such stubs too, to get stars in search results. So the text must have part of a recipe, or
    be an empty shell for scripts.
    """
    if counts_recipes(page.headline) or names_collection(page.headline):
        return _has_written_recipe(page)
    lines, _ = page.text
    is_shell = sum(len(line.text) for line in lines) <= _LONGEST_SHELL and not page.tree.css_first("body a")
    return page.prose.has_part or (is_shell and not page.is_cut)


def _is_marked_round_up(page: Document, recipe: Recipe) -> bool:
    """Whether a page with a marked recipe is a round-up.

    It may feature that recipe among others, or pose as a recipe for search engines, with dishes for ingredients.
    """
    has_one_short_ingredient = len(recipe.ingredients) == 1 and len(recipe.ingredients[0]) < _LONGEST_BUTTON
    if counts_recipes(recipe.name) or (has_one_short_ingredient and names_collection(recipe.name)):
        return sum(role_of(text) == "measured" for text in recipe.ingredients) < 2
    if counts_recipes(page.title):
        return not is_named_in(subject_of(page.title), recipe.name)
    is_of_list = names_collection(page.title) and not page.is_about(recipe.name)
    return is_of_list and any(map(names_collection, page.main_headings.values()))


def _is_written_round_up(page: Document) -> bool:
    """Whether the recipes in the text are those of a list, and not the parts of one dish."""
    recipes = page.prose.recipes
    if names_collection(page.headline) and not (len(recipes) == 1 and recipes[0].heading):
        return True
    # The parts of one dish have headings of their own, such as "For the sauce". A round-up repeats its headings.
    headings = Counter(filter(None, (found.heading or found.method_heading for found in recipes)))
    if max(headings.values(), default=0) > _MOST_REPEATED_HEADINGS:
        return True
    # So does an article whose sections each have a list of foods.
    lines = [line.text for line in page.text[0]]
    above = [lines[max(found.start - 2, 0) : found.start] for found in recipes]
    if not headings and len(recipes) > 1 and all(_is_repeated(each, lines) for each in above):
        return True
    # After one headed list, the others are the ingredients of each step.
    return len(recipes) > _MOST_PARTS_OF_A_DISH and len([found for found in recipes if found.heading]) != 1


def _is_repeated(above: list[str], lines: list[str]) -> bool:
    """Whether one of the lines `above` a list recurs on the page, as the same subheading in each section would."""
    return any(
        lines.count(text) > _MOST_REPEATED_HEADINGS and role_of(text) == "other" and len(text) > 3 for text in above
    )


def _is_product(page: Document) -> bool:
    """Whether the page sells a product. Recipes sell things too, so a list with amounts takes more signs of a shop."""
    found = page.prose.recipes[0]
    is_package_label = len(found.measured) < found.size / 2  # which lists ingredients without amounts
    # A product's own price and button lie between its name and its description.
    heading = next(iter(page.main_headings), 0)
    end = None if is_package_label else min(found.start, heading + _OFFER_LINES)
    lines = page.text[0][heading:end]
    offer = [line.text for line in lines if len(line.text) <= _LONGEST_BUTTON]
    is_marked = (
        any("product" in types_of(item) for item, is_listed in page.items if not is_listed)
        or any("product" in kind.lower() for kind in page.declared.get("og:type", ()))
        or page.tree.css_first('[itemtype$="/product" i]') is not None
    )
    has_button = any(map(_PURCHASES.find, offer))
    has_price = any(map(PRICE.search, offer))
    signs_needed = 1 if is_package_label else 2
    if names_recipe(page.title):
        signs_needed += 1
    return [is_marked, has_button, has_price].count(True) >= signs_needed
