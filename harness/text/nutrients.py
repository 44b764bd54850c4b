"""The names of nutrients, and their amounts."""

import re
from collections.abc import Sequence
from functools import lru_cache

from harness.text.amounts import number_of
from harness.text.vocabulary import Terms, pattern, quick_filter

# By the keys of the languages' `[nutrients]`. The first that matches wins, so "saturated fat" is not "fat".
_PROPERTY_OF_KEY = {
    "other": "",
    "unsaturated": "unsaturatedFatContent",
    "saturated": "saturatedFatContent",
    "trans": "transFatContent",
    "sugar": "sugarContent",
    "fibre": "fiberContent",
    "calories": "calories",
    "fat": "fatContent",
    "carbohydrate": "carbohydrateContent",
    "protein": "proteinContent",
    "sodium": "sodiumContent",
    "cholesterol": "cholesterolContent",
}
_TERMS = {name: Terms(f"nutrients.{key}") for key, name in _PROPERTY_OF_KEY.items()}
_PROPERTIES = {name.lower(): name for name in _TERMS} | {"fibrecontent": "fiberContent"}
MAIN = ("calories", "fatContent", "carbohydrateContent", "proteinContent")
# The words for all nutrients but sugar, which is an ingredient too.
NUTRIENTS = Terms(*(f"nutrients.{key}" for key in _PROPERTY_OF_KEY if key != "sugar"))
# A quick filter for lower-case text that may name one of the `MAIN` nutrients.
MAY_NAME_NUTRIENT = quick_filter(*(f"nutrients.{key}" for key in ("calories", "fat", "carbohydrate", "protein")))
_FIGURE = r"(?<![\d.,])\d{1,6}(?:[.,]\d{1,20})?"
# A figure, with its unit if it has one. The group `energy` is set for a unit such as "kcal".
AMOUNT = re.compile(
    rf"{_FIGURE}(?:\s?(?P<unit>%|(?:(?P<energy>kcal|kj|cal|ккал)|[mµμ]g|г|{pattern('units.gram')})(?![^\W\d])))?", re.I
)


@lru_cache(maxsize=4096)
def nutrient_named(label: str) -> str:
    """Give the property of schema.org that a label or a key stands for, or else a blank.

    >>> nutrient_named("Saturated Fat:"), nutrient_named("Eiweiß"), nutrient_named("fatcontent"), nutrient_named("Iron")
    ('saturatedFatContent', 'proteinContent', 'fatContent', '')
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return _PROPERTIES.get(label.lower()) or next((name for name, terms in _TERMS.items() if terms.find(words)), "")


@lru_cache(maxsize=256)
def figures_in(text: str) -> Sequence[float]:
    """Give the numbers of a text. One that may have a mark of thousands is given both ways.

    >>> figures_in("1,250 kcal, 3,5 g")
    [1.25, 1250.0, 3.5]
    """
    figures = []
    for written in re.findall(_FIGURE, text):
        as_decimal = float(written.replace(",", "."))
        as_thousands = number_of(written, "gram")
        figures.append(as_decimal)
        if as_thousands != as_decimal:
            figures.append(as_thousands)
    return figures


def names_nutrients(text: str) -> bool:
    """Whether a text is a list of nutrients, and no sentence that speaks of one."""
    return len(NUTRIENTS.find(text)) > 2 and len(figures_in(text)) > 2
