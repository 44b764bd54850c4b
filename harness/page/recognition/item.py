"""What every syntax of markup is reduced to."""

from dataclasses import dataclass, field

# Properties in lower case, with the older schema.org, data-vocabulary.org and hRecipe names.
FIELD_OF_PROPERTY = {
    property_name: field_name
    for field_name, property_names in {
        "title": "name fn headline",
        "ingredients": "recipeingredient recipeingredients ingredients ingredient",
        "instructions": "recipeinstructions recipeinstruction instructions instruction",
    }.items()
    for property_name in property_names.split()
}

_LONGEST_VALUE = 1000
_MOST_VALUES = 100
_PLACEHOLDERS = frozenset({"", "null", "none", "undefined"})


@dataclass(slots=True)
class MarkedRecipe:
    """One Recipe item: a whole recipe, a stub, or a card that points to another page."""

    # Whether the markup places it in a list, or among related pages.
    is_listed: bool = False
    values: dict[str, list[str]] = field(default_factory=dict)

    def add(self, field_name: str, value: str) -> None:
        """Note a value of a field, unless it is a placeholder."""
        value = value.strip()[:_LONGEST_VALUE]
        if value.lower() in _PLACEHOLDERS:
            return
        values = self.values.setdefault(field_name, [])
        if len(values) < _MOST_VALUES:
            values.append(value)

    @property
    def name(self) -> str:
        """The recipe's name, or nothing."""
        return self.values.get("title", [""])[0]

    @property
    def ingredients(self) -> list[str]:
        """The texts of its ingredients."""
        return self.values.get("ingredients", [])

    @property
    def is_whole(self) -> bool:
        """Whether it has both ingredients and instructions."""
        return "ingredients" in self.values and "instructions" in self.values


@dataclass(slots=True)
class Markup:
    """A page's items, of every syntax."""

    recipes: list[MarkedRecipe] = field(default_factory=list)
    # The types of the page's other items, as local names.
    types: set[str] = field(default_factory=set)
