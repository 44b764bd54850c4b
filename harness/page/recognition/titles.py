"""What a page's title says that it is about."""

import re

from harness.page import vocabulary
from harness.page.source import decode_entities
from harness.page.terms import Terms, has_joined_script, words_of

_COLLECTIONS = Terms(vocabulary.COLLECTIONS)
_COUNTED = Terms(vocabulary.COLLECTIONS + vocabulary.COUNTED)
_NOT_COUNTED = Terms(vocabulary.NOT_COUNTED)
_RECIPE_WORDS = Terms(vocabulary.RECIPE_WORDS)
_SEPARATOR = re.compile(r" [|–—•·»:-]+ |[|｜]")
# "Pizza dough (and 5 topping ideas)" is about the dough.
_ASIDE = re.compile(r" (?:\(|\+ |(?:with|plus) (?=\d))", re.I)
_COUNT = re.compile(r"(?<![\w.,/$€£#-])(?:[2-9]|[1-9]\d{1,2})\+? (?=(.{1,70}))")
_COUNT_IN_CJK = re.compile(r"\d ?(?:選|道|款|가지|선)")
# "Eggs 3 ways", "Soup for 2 people".
_AFTER_A_DISH = frozenset({"ways", "people", "persons", "servings", "personen", "personnes", "personas", "port"})
_LONGEST_TITLE = 300


def subject_of(title: str) -> str:
    """A title without the site's name or section, which often has "recipes" in it."""
    return _SEPARATOR.split(title[:_LONGEST_TITLE], maxsplit=1)[0]


def counts_recipes(title: str) -> bool:
    """Whether it reads like "25 easy dinner ideas", and not like "5 ingredient soup"."""
    subject = _ASIDE.split(subject_of(title), maxsplit=1)[0]
    for count in _COUNT.finditer(subject):
        words = words_of(count[1])[:7]
        is_one_dish = not words or _NOT_COUNTED.term_of(words[0]) or (count.start() > 0 and words[0] in _AFTER_A_DISH)
        # Further into a title, a number is more often a yield or part of a name.
        counted = _COUNTED if len(subject[: count.start()].split()) <= 2 else _COLLECTIONS
        if not is_one_dish and counted.find(count[1], words):
            return True
    return _COUNT_IN_CJK.search(subject) is not None


def names_collection(title: str) -> bool:
    """Whether a title names several dishes, as "Soup recipes" does."""
    return _COLLECTIONS.occur_in(subject_of(title))


def names_recipe(title: str) -> bool:
    """Whether a title has the word "recipe", in any language."""
    return _RECIPE_WORDS.occur_in(title[:_LONGEST_TITLE])


def is_named_in(name: str, title: str, share: float = 0.7) -> bool:
    """Whether that share of a name's words is in a title."""
    name, title = decode_entities(subject_of(name)), title[:_LONGEST_TITLE]
    if has_joined_script(name):
        return name in title
    words = set(words_of(name))
    return bool(words) and len(words.intersection(words_of(title))) >= share * len(words)
