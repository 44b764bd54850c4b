"""A page, parsed once: its tree, its visible text, and the recipes in its markup.

A page often marks several recipes: its own, and *cards* that point to other pages. Most of this file chooses the page's
own among them, by how complete each is, by its name, and by whether the page shows its ingredients.
"""

from functools import cached_property

from harness.page.declared import read_declared
from harness.page.json_ld import json_ld_items
from harness.page.lines import VisibleText, visible_text
from harness.page.markup import Recipe, recipes_in
from harness.page.prose import Prose, read_prose
from harness.page.tree import parse_within_limits
from harness.records.stated import Element, Line
from harness.text.titles import is_named_in, names_collection, subject_of
from harness.text.words import share_in, words_in

_MOST_MAIN_HEADINGS = 5
_LONGEST_METHOD = 300  # lines, with pictures' captions and adverts
# Shares of the words of a marked recipe's ingredients. A page that shows this many has that recipe in its text.
_SHOWN = 0.8
_NOT_SHOWN = 0.5  # and one that shows fewer than this does not
# Shares of the words of a recipe's name that the page's title has.
_SAME_NAME = 0.7
_SIMILAR_NAME = 0.4


class Document:
    """A parsed page. Bytes are UTF-8. Its text is read only when it is asked for."""

    def __init__(self, html: str | bytes) -> None:
        self.tree, self._has_lost_tags = parse_within_limits(html)
        self.items = json_ld_items(self.tree)
        self.declared = read_declared(self.tree, self.items)
        self.title = self.declared.get("title", [""])[0]

    @cached_property
    def _visible(self) -> VisibleText:
        found = visible_text(self.tree.body) if self.tree.body else VisibleText([], [], None)
        if self._has_lost_tags and found.cut_at is None:
            return found._replace(cut_at=len(found.lines))
        return found

    @property
    def is_cut(self) -> bool:
        """Whether a limit on tags, lines or depth left some of the page unread."""
        return self._visible.cut_at is not None

    @cached_property
    def text(self) -> tuple[list[Line], list[Element]]:
        """The lines that a reader sees, and the elements that hold them.

        Half a recipe would make a right scraper look wrong. So a page that is cut has no text, unless a recipe
        ends well before the cut.
        """
        lines, elements, cut_at = self._visible
        if cut_at is None or any(each.end + _LONGEST_METHOD < cut_at for each in read_prose(lines, elements).recipes):
            return lines, elements
        return [], []

    @cached_property
    def prose(self) -> Prose:
        """The recipes in the text."""
        return read_prose(*self.text)

    @cached_property
    def main_headings(self) -> dict[int, str]:
        """The texts of the first few `h1` headings that are not links, by the index of their line."""
        lines, elements = self.text
        found = [index for index, line in enumerate(lines) if elements[line.element].tag == "h1" and not line.is_link]
        return {index: lines[index].text for index in found[:_MOST_MAIN_HEADINGS]}

    @cached_property
    def headline(self) -> str:
        """The main heading that agrees with the title, since an h1 may be a logo. Failing that, the title."""
        subject = subject_of(self.title)
        headings = self.main_headings.values()
        for heading in headings:
            if is_named_in(subject, heading):
                return heading
        return subject or next(iter(headings), "")

    def is_about(self, name: str, share: float = _SAME_NAME) -> bool:
        """Whether the title or a main heading has that share of the words of a name."""
        return is_named_in(name, self.title, share) or any(
            is_named_in(name, heading, share) for heading in [*self.main_headings.values()][:2]
        )

    @cached_property
    def recipes(self) -> list[Recipe]:
        """The Recipe items, the likeliest to be the page's own first.

        Plugins often mark one recipe several times, so items of the same name are merged.
        """
        # On a page that is cut, microdata may end midway. JSON-LD is either whole or absent.
        may_end_midway = self._has_lost_tags and not self.text[0]
        found = recipes_in(None if may_end_midway else self.tree, self.items)
        found.sort(key=lambda recipe: (recipe.is_listed, -recipe.fullness))
        if len([recipe for recipe in found if recipe.ingredients]) > 1:
            found.sort(key=self._rank)
        by_name: dict[str, Recipe] = {}
        for recipe in found:
            first = by_name.setdefault(recipe.name.casefold() or "\n".join(recipe.ingredients), recipe)
            for name, texts in recipe.properties.items():
                first.properties.setdefault(name, texts)
        return sorted(by_name.values(), key=lambda recipe: -recipe.fullness)

    def _rank(self, recipe: Recipe) -> tuple[bool, int, bool, bool]:
        """Give a sort key that puts first the recipe that is likeliest to be the page's own."""
        is_headline = is_named_in(self.headline, recipe.name)
        return recipe.is_listed, -recipe.fullness, not is_headline, self._share_shown(recipe) < _SHOWN

    @cached_property
    def _shown_words(self) -> set[str]:
        lines, elements = self.text
        return set(words_in(" ".join(line.text for line in lines if not elements[line.element].is_hidden)))

    def _share_shown(self, recipe: Recipe) -> float:
        """Give the share of the words of a recipe's ingredients that the visible text has."""
        return share_in(set(words_in(" ".join(recipe.ingredients))), self._shown_words)

    @cached_property
    def own_recipe(self) -> Recipe | None:
        """The item that describes the page itself, if one does. The others are cards of other pages."""
        unlisted = [recipe for recipe in self.recipes if not recipe.is_listed]
        with_ingredients = [recipe for recipe in unlisted if recipe.ingredients]
        if len(with_ingredients) == 1 and with_ingredients[0].is_whole:
            return with_ingredients[0]
        # Some sites wrap a page's only recipe in a list.
        candidates = self.recipes if len(self.recipes) == 1 else unlisted
        for recipe in candidates:
            as_complete = sum(other.fullness >= recipe.fullness for other in candidates)
            # Where many items are as complete, "Pancakes" is only a card on "Pancakes for every morning".
            if self.is_about(recipe.name) and (as_complete <= 2 or is_named_in(self.headline, recipe.name)):
                return recipe
        if len(with_ingredients) == 2 and not names_collection(self.headline):  # A dish and its sauce.
            return next((recipe for recipe in with_ingredients if self.is_about(recipe.name, _SIMILAR_NAME)), None)
        if len(unlisted) == 1 and (with_ingredients or not unlisted[0].name):
            return unlisted[0]
        return None

    def markup(self) -> dict[str, list[str]]:
        """Give the properties of the page's own recipe, or none if the markup describes only other recipes."""
        own = self.own_recipe or next((each for each in self.recipes if self._share_shown(each) >= _SHOWN), None)
        if own is None:
            return {}
        has_other_name = bool(own.ingredients) and not self.is_about(own.name, _SIMILAR_NAME)
        if has_other_name and self._share_shown(own) < _NOT_SHOWN and self.prose.recipes:
            return {}
        # A second syntax may have the lists that the first lacks, under a name that differs a little.
        others = (each for each in self.recipes if not each.is_listed and each is not own and not own.is_whole)
        more = next((each for each in others if not each.name or self._share_shown(each) >= _SHOWN), own)
        return more.properties | own.properties
