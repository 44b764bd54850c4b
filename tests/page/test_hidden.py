"""Text that a page hides need not be given, and may be."""

import pytest

from harness.page.reading import read_page
from tests.support.recipes import INGREDIENTS, RIGHT, check, each, recipe_page


@pytest.mark.parametrize(
    ("classes", "is_hidden"),
    [
        ("d-none", True),
        ("tab hidden", True),
        ("is-hidden", True),
        ("hidden md:p-4 print:block", True),
        ("hidden md:block", False),
        ("d-none d-md-flex", False),
        ("md:hidden", False),
        ("overflow-hidden", False),
        ("visually-hidden sr-only", False),
    ],
)
def test_classes_that_hide(classes, is_hidden):
    reading = read_page(f'<div class="{classes}"><p>block</div>', "")
    assert reading.elements[reading.lines[0].element].is_hidden == is_hidden


@pytest.mark.parametrize("markup", [RIGHT, None])
@pytest.mark.parametrize(
    ("row", "whole"),
    [
        ("<li><div class=name>{}</div><div class='swap d-none'>barley flakes</div>", "{} barley flakes"),
    ],
)
def test_hidden_words_in_an_ingredient_are_optional(row, whole, markup):
    html = recipe_page(f"<ul>{each(row, INGREDIENTS)}</ul>", markup=markup)
    assert check(html, "ingredients", INGREDIENTS).check == "agrees"
    assert check(html, "ingredients", list(map(whole.format, INGREDIENTS))).check == "agrees"
    assert check(html, "ingredients", ["77" + INGREDIENTS[0], *INGREDIENTS[1:]]).check == "differs"


def test_a_hidden_second_recipe_need_not_be_given_though_the_markup_has_both():
    second = ["3 parsnips", "200 g barley", "1 tbsp honey", "2 eggs"]
    lists = f"<ul>{each('<li>{}', INGREDIENTS)}</ul><div class=d-none><ul>{each('<li>{}', second)}</ul></div>"
    html = recipe_page(lists, markup=RIGHT | {"ingredients": INGREDIENTS + second})
    assert check(html, "ingredients", INGREDIENTS).check == "agrees"
    assert check(html, "ingredients", INGREDIENTS[1:]).check == "differs"
