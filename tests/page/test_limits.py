"""Pages that are very long or very deep."""

import pytest

from harness.page.document import Document
from harness.page.recognition import is_recipe
from tests.support.recipes import INGREDIENTS, RIGHT, STEPS, check, each, recipe_page

FILLER = "<p>Soups</p>"


def after(start, **options):
    return recipe_page(**options).replace("<article>", f"{start}<article>")


@pytest.mark.parametrize(
    "html",
    [
        after(f"<ul>{each('<li><a href=/>Topic {}</a>', range(9000))}</ul>"),
        after("<div>\n" * 600),
        recipe_page().replace("</article>", "</article>" + FILLER * 7000),
    ],
    ids=["after a menu", "deep", "before a long tail"],
)
def test_a_recipe_without_markup_is_read(html):
    assert is_recipe(Document(html))
    assert check(html, "ingredients", INGREDIENTS).check == "agrees"
    assert check(html, "ingredients", INGREDIENTS[1:]).check == "differs"


@pytest.mark.parametrize("lines", [*range(5984, 6000, 3), 7000])
def test_a_recipe_whose_text_is_cut_is_judged_by_its_markup(lines):
    html = after(FILLER * lines, markup=RIGHT)
    assert is_recipe(Document(html))
    assert [check(html, field, right).check for field, right in RIGHT.items()] == ["agrees", "agrees"]
    assert check(html, "instructions", STEPS[:2]).check == "differs"


def test_half_a_recipe_is_none():
    marked = each("<li itemprop=recipeIngredient>{}", INGREDIENTS)
    microdata = "<br>" * 99_994 + f"<ul itemscope itemtype=//schema.org/Recipe>{marked}"
    for page in map(Document, [after(FILLER * 5985), after("<div>" * 20_000), microdata]):
        assert page.is_cut
        assert not is_recipe(page)
