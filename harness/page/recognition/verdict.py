"""Weigh a page's markup and, where that does not settle it, its text."""

from harness.page.recognition import titles
from harness.page.recognition.item import MarkedRecipe
from harness.page.recognition.lookalikes import is_marked_round_up, is_product, is_written_round_up
from harness.page.recognition.page import Page, read_page
from harness.page.recognition.subject import distinct_recipes, own_recipe
from harness.records.recognition import Recognition

_LONGEST_SHELL = 300


def recognise(html: str) -> Recognition:
    """Decide whether a decoded page is one recipe."""
    page = read_page(html)
    recipes = distinct_recipes(page.markup.recipes)
    own = own_recipe(page, recipes)
    if own is None:
        is_recipe = _has_written_recipe(page) and not _is_text_of_cards(page, recipes)
    elif own.ingredients:
        is_recipe = not is_marked_round_up(page, own)
    else:
        is_recipe = _bears_out_stub(page)
    return Recognition(is_recipe)


def _has_written_recipe(page: Page) -> bool:
    if titles.counts_recipes(page.headline) or not page.prose.recipes:
        return False
    return not is_written_round_up(page) and not is_product(page)


def _is_text_of_cards(page: Page, cards: list[MarkedRecipe]) -> bool:
    """Full cards may also be the related recipes of a page that has no markup of its own."""
    filled = [card for card in cards if card.ingredients]
    marked = {" ".join(text.split()) for card in filled for text in card.ingredients}
    return len(filled) > 1 and all(
        2 * len(found.measured & marked) > len(found.measured) for found in page.prose.recipes
    )


def _bears_out_stub(page: Page) -> bool:
    """Lists and articles carry stubs too, to get stars in search results, so a stub alone is not enough."""
    if titles.counts_recipes(page.headline):
        return False
    if titles.names_collection(page.headline):
        return _has_written_recipe(page)
    is_shell = sum(len(line.text) for line in page.lines) <= _LONGEST_SHELL and not any(
        line.is_link for line in page.lines
    )
    return page.prose.has_part or is_shell
