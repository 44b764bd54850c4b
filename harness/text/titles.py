"""What the title of a page, or the name of a picture, says that it is about."""

import re
from collections.abc import Collection

from harness.text.vocabulary import Terms, has_joined_script
from harness.text.words import words_in

_COLLECTIONS = Terms("titles.collections")
_COUNTED = Terms("titles.collections", "titles.counted")
_NOT_COUNTED = Terms("titles.not_counted")
_RECIPE_WORDS = Terms("titles.recipe")
# "Eggs 3 ways", "Soup for 2 people".
_AFTER_A_DISH = Terms("titles.after_a_dish", "units.servings")
_SEPARATOR = re.compile(r" [|–—•·»:-]+ |[|｜]")
# "Pizza dough (and 5 topping ideas)" is about the dough.
_ASIDE = re.compile(r" (?:\(|\+ |(?:with|plus) (?=\d))", re.I)
# A number from 2 to 999. Its group is the text after it.
_COUNT = re.compile(r"(?<![\w.,/$€£#-])(?:[2-9]|[1-9]\d{1,2})\+? (?=(.{1,70}))")
_COUNT_IN_CJK = re.compile(r"\d ?(?:選|道|款|가지|선)")
_STAND_IN = re.compile(r"(?<![a-z])(?:logo|placeholder|favicon|spacer|no-?image|badge|icon)(?![a-z])|\.svg$", re.I)
_BEFORE_ENDING = re.compile(rf"{_SEPARATOR.pattern}| by ")
_LONGEST_TITLE = 300
_WORDS_AFTER_COUNT = 7  # among which the thing that is counted must be


def title_parts(title: str) -> list[str]:
    """Split the title of a browser's tab into the page's name, the site's, and any between them."""
    return [part for part in map(str.strip, _SEPARATOR.split(title)) if part]


def subject_of(title: str) -> str:
    """Give a title without the site's name or section, which often has "recipes" in it."""
    return _SEPARATOR.split(title[:_LONGEST_TITLE], maxsplit=1)[0]


def without_site(title: str, sites: Collection[str]) -> str:
    """Give a title without the name of a site or of its recipes at its end.

    >>> [without_site(title, ["Tasty"]) for title in ("Pie by Tasty", "Pie | Recipes | Tasty", "Tasty pie - the best")]
    ['Pie', 'Pie', 'Tasty pie - the best']
    """
    if len(title) > _LONGEST_TITLE:
        return title
    for separator in reversed(list(_BEFORE_ENDING.finditer(title))):
        ending = title[separator.end() :].strip()
        if ending.casefold() in map(str.casefold, sites) or _COLLECTIONS.term_of(" ".join(words_in(ending))):
            title = title[: separator.start()].strip() or title
    return title


def counts_recipes(title: str) -> bool:
    """Whether it reads like "25 easy dinner ideas", and not like "5 ingredient soup"."""
    subject = _ASIDE.split(subject_of(title), maxsplit=1)[0]
    for count in _COUNT.finditer(subject):
        words = words_in(count[1])[:_WORDS_AFTER_COUNT]
        if not words or _NOT_COUNTED.term_of(words[0]):
            continue
        if count.start() > 0 and _AFTER_A_DISH.term_of(words[0]):
            continue
        # Further into a title, a number is more often a yield or part of a name.
        counted = _COUNTED if len(subject[: count.start()].split()) <= 2 else _COLLECTIONS
        if counted.find(count[1], words):
            return True
    return _COUNT_IN_CJK.search(subject) is not None


def names_collection(title: str) -> bool:
    """Whether a title names several dishes, as "Soup recipes" does."""
    return bool(_COLLECTIONS.find(subject_of(title)))


def names_recipe(title: str) -> bool:
    """Whether a title has the word "recipe", in any language."""
    return bool(_RECIPE_WORDS.find(title[:_LONGEST_TITLE]))


def is_named_in(name: str, title: str, share: float = 0.7) -> bool:
    """Whether that share of a name's words is in a title."""
    name = subject_of(name)
    title = title[:_LONGEST_TITLE]
    if has_joined_script(name):
        return name in title
    words = set(words_in(name))
    return bool(words) and len(words.intersection(words_in(title))) >= share * len(words)


def is_stand_in(image: str) -> bool:
    """Whether an image's address is that of a logo, a badge or a placeholder, and so of no dish."""
    file_name = image[:2000].partition("?")[0].rpartition("/")[2]
    return image.startswith("data:") or _STAND_IN.search(file_name) is not None
