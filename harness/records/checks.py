"""How a scraped value compares with what its page states."""

from typing import Literal, NamedTuple

Check = Literal["agrees", "differs", "missed", "unstated", "unchecked"]
MARKUP = "markup"


class FieldCheck(NamedTuple):
    """One field held against one page. All but `check` is the evidence of a fault, and is blank without one."""

    check: Check
    kind: str = ""  # a few fixed words that are the same wherever this fault occurs, such as "lacks lines"
    stated: str | float | list[str] | None = None  # lines for ingredients and instructions, minutes for a time
    where: str = ""  # MARKUP, or a CSS selector for the elements that state it
    quote: str = ""  # the page's own words for a single value, such as "Total Time: 1 hr 5 mins"
    lacking: tuple[str, ...] = ()  # lines that the page has and the scraper did not give
    extra: tuple[str, ...] = ()  # lines that the scraper gave and the page does not have there
    suspect: str = ""  # why the value looks wrong in itself, such as "'&amp;' in 'Salt &amp; pepper'"
    is_total_loss: bool = False  # nothing, a placeholder, or under half of what the page states

    @property
    def is_fault(self) -> bool:
        """Whether the scraper failed to give what the page states."""
        return self.check in ("differs", "missed")
