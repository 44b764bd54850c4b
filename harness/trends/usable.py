"""Which of a host's pages a team can use, given the fields that it requires."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from harness.judge.scoring import Detail
from harness.records.outcomes import CORE
from harness.trends.status import HostStatus


class Usable(NamedTuple):
    """The pages on which each core and required field has a value, with no fault beyond minor."""

    pages: int  # that are usable
    of: int  # all parsed pages
    lacking: dict[str, int]  # the pages that each field makes unusable, most first

    @property
    def share(self) -> float:
        """From 0 to 1."""
        return round(self.pages / self.of, 4)


def usable_in(status: HostStatus, detail: Detail | None, required: Collection[str]) -> Usable | None:
    """Count a status's usable pages, if fields are required and today's rules have judged it."""
    if not (required and detail and status.comparable_score is not None):
        return None
    needed = sorted({*CORE, *required})
    usable = 0
    lacking = Counter[str]()
    # Each entry has the fields that are empty or wrong on some pages, and the number of those pages.
    for unsound, pages in detail["unsound"]:
        fields = [field for field in needed if field in unsound or field not in detail["states"]]
        if not fields:
            usable += pages
        lacking.update(dict.fromkeys(fields, pages))
    return Usable(usable, sum(pages for _, pages in detail["unsound"]), dict(lacking.most_common()))


def usable_in_all(by_host: Iterable[Usable | None]) -> Usable | None:
    """Add up the counts of several hosts. Give None if no page was counted."""
    counted = [usable for usable in by_host if usable]
    lacking = Counter[str]()
    for usable in counted:
        lacking.update(usable.lacking)
    total = Usable(sum(each.pages for each in counted), sum(each.of for each in counted), dict(lacking.most_common()))
    return total if total.of else None
