"""How a scraped value compares with what its page states.

One field can have several *kinds* of fault, such as "lacks lines" and "doubled". The costliest names it. A fault is
*doubtful* if only a guess at the page's text speaks for it, and *certain* otherwise.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Check = Literal["agrees", "differs", "missed", "unstated", "unchecked"]
Severity = Literal["minor", "major", "total"]
MARKUP = "markup"


class EvidenceRow(NamedTuple):
    """One line or value that differs, as the page, the scraper and the markup have it. Blank where one lacks it."""

    page: str
    scraper: str
    markup: str | None = None  # None without markup
    remark: str = ""  # such as "a heading on the page"


class Call(NamedTuple):
    """The smallest call of the library's shared code that shows a fault."""

    where: str  # such as "_utils.py:get_yields"
    code: str
    right: Any
    gives: Any = None  # what the scraper gave. Only `fix` runs the call itself.
    plugin: str = ""  # the recipe plugin whose markup is at fault, if it is not the function itself

    def __str__(self) -> str:
        gives, right = (json.dumps(value, ensure_ascii=False) for value in (self.gives, self.right))
        return f"{self.code} should give {right}, and the scraper gave {gives if self.gives else 'nothing'}"


class FieldCheck(NamedTuple):
    """One field held against one page. All but `check` is the evidence of a fault, and is blank without one.

    The store keeps it as a list, so a new part goes at the end.
    """

    check: Check
    kind: str = ""  # a few fixed words that are the same wherever this fault occurs, such as "lacks lines"
    stated: str | float | list[str] | None = None  # lines for ingredients and instructions, minutes for a time
    where: str = ""  # MARKUP, or a CSS selector for the elements that state it
    quote: str = ""  # the page's own words for a single value, such as "Total Time: 1 hr 5 mins"
    lacking: Sequence[str] = ()  # lines that the page has and the scraper did not give
    extra: Sequence[str] = ()  # lines that the scraper gave and the page does not have there
    suspect: str = ""  # why the value looks wrong in itself, such as "'&amp;' in 'Salt &amp; pepper'"
    is_total_loss: bool = False  # nothing, a placeholder, or under half of what the page states
    is_minor: bool = False  # all that a cook needs is there and right
    as_markup: bool = False  # the scraper gave just what the markup says
    rows: Sequence[EvidenceRow] = ()
    call: Sequence[Any] = ()  # a `Call` that explains the fault, if the scraper leaves the field to the library
    also: Sequence[tuple[str, bool]] = ()  # its other kinds of fault, each with whether it is minor
    doubtful_kinds: Sequence[str] = ()  # those that only a guess at the page's text speaks for
    is_confirmed: bool = False  # another release gives just what the page is read to say, which ends those doubts
    row_kinds: Sequence[str] = ()  # the kind of each row, where the rows may be of several

    @property
    def is_fault(self) -> bool:
        """Whether the scraper failed to give what the page states."""
        return self.check in ("differs", "missed")

    @property
    def is_doubtful(self) -> bool:
        """Whether it has a fault, and none that is certain. If any kind is certain, `kind` is such a one."""
        return self.kind in self.doubtful_kinds and not self.is_confirmed

    @property
    def is_grave(self) -> bool:
        """Whether it certainly has a fault beyond minor."""
        return self.is_fault and not self.is_minor and not self.is_doubtful

    def doubted(self, is_doubtful: bool = True) -> "FieldCheck":
        """Mark its faults as doubtful, if they are."""
        return self._replace(doubtful_kinds=list(self.kinds)) if is_doubtful and self.is_fault else self

    def confirmed(self, is_confirmed: bool) -> "FieldCheck":
        """Note whether another release gives what the page is read to say, which makes doubtful faults certain.

        The costliest kind then names the fault: a certain one before a doubtful one, and a major before a minor.
        """
        doubtful = () if is_confirmed else self.doubtful_kinds
        (kind, is_minor), *others = sorted(self.kinds.items(), key=lambda each: (each[0] in doubtful, each[1]))
        return self._replace(kind=kind, is_minor=is_minor, also=others, is_confirmed=is_confirmed)

    @property
    def kinds(self) -> dict[str, bool]:
        """Each kind of fault that it has, the named one first, and whether that is minor."""
        return {self.kind: self.is_minor} | {kind: is_minor for kind, is_minor in self.also if kind != self.kind}

    @property
    def severity(self) -> Severity:
        """How much a fault harms a cook, whether or not it is certain."""
        if self.is_total_loss:
            return "total"
        return "minor" if self.is_minor else "major"


AGREES = FieldCheck("agrees")
UNCHECKED = FieldCheck("unchecked")
