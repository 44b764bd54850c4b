"""Whether a page is one recipe, decided without any scraper."""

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
_LONGEST_SHELL, _LONGEST_BUTTON = 300, 60  # characters
_MOST_REPEATED_HEADINGS, _MOST_PARTS_OF_A_DISH = 2, 5
_OFFER_LINES = 40


def is_recipe(page: Document) -> bool:
    """Weigh a page's markup and, where that does not settle it, its text."""
    if (own := page.own_recipe) is None:
        return _has_written_recipe(page) and not _is_text_of_cards(page)
    return not _is_marked_round_up(page, own) if own.ingredients else _bears_out_stub(page)


def _has_written_recipe(page: Document) -> bool:
    if counts_recipes(page.headline) or not page.prose.recipes:
        return False
    return not _is_written_round_up(page) and not _is_product(page)


def _is_text_of_cards(page: Document) -> bool:
    """Full cards may also be the related recipes of a page that has no markup of its own."""
    filled = [card for card in page.recipes if card.ingredients]
    marked = {text for card in filled for text in card.ingredients}
    written = (found.measured for found in page.prose.recipes)
    return len(filled) > 1 and all(2 * len(lines & marked) > len(lines) for lines in written)


def _bears_out_stub(page: Document) -> bool:
    """Lists and articles carry stubs too, to get stars in search results, so a stub alone is not enough."""
    if counts_recipes(page.headline) or names_collection(page.headline):
        return _has_written_recipe(page)
    lines, _ = page.text
    is_shell = sum(len(line.text) for line in lines) <= _LONGEST_SHELL and not page.tree.css_first("body a")
    return page.prose.has_part or (is_shell and not page.is_cut)


def _is_marked_round_up(page: Document, recipe: Recipe) -> bool:
    """Whether a list features this recipe, or poses as it for search engines with dishes for ingredients."""
    is_token = len(recipe.ingredients) == 1 and len(recipe.ingredients[0]) < _LONGEST_BUTTON
    if counts_recipes(recipe.name) or (is_token and names_collection(recipe.name)):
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
    return len(recipes) > _MOST_PARTS_OF_A_DISH and sum(bool(found.heading) for found in recipes) != 1


def _is_repeated(above: list[str], lines: list[str]) -> bool:
    return any(
        lines.count(text) > _MOST_REPEATED_HEADINGS and role_of(text) == "other" and len(text) > 3 for text in above
    )


def _is_product(page: Document) -> bool:
    """Whether the page sells a product. Recipes sell things too, so a list with amounts takes more signs of a shop."""
    found = page.prose.recipes[0]
    is_label = 2 * len(found.measured) < found.size
    # A product's own price and button lie between its name and its description.
    heading = next(iter(page.main_headings), 0)
    lines = page.text[0][heading : None if is_label else min(found.start, heading + _OFFER_LINES)]
    offer = [line.text for line in lines if len(line.text) <= _LONGEST_BUTTON]
    is_marked = (
        any("product" in types_of(item) for item, is_listed in page.items if not is_listed)
        or any("product" in kind.lower() for kind in page.declared.get("og:type", ()))
        or page.tree.css_first('[itemtype$="/product" i]') is not None
    )
    signs = is_marked + any(map(_PURCHASES.find, offer)) + any(map(PRICE.search, offer))
    return signs >= (1 if is_label else 2) + names_recipe(page.title)
