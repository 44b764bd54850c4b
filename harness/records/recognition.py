"""What kind of page one is."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Recognition:
    """The verdict on one page."""

    is_recipe: bool
