"""The names under which changes are told, so that each is told only once."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from harness.trends.changes import Change


class Notice(NamedTuple):
    """Names a break or a mending for good, by the dates between which it lay when it was first told."""

    kind: str
    host: str
    after: str
    by: str


def notices_for(host: str, changes: Sequence[Change], known: Collection[Notice]) -> dict[Notice, Change]:
    """Give each of a host's changes the name under which it has been told, or else a new one.

    More pages, a date that is checked later or other rules can move a change's dates. So it takes any free name of its
    kind that was dated from the last check before it up to the host's next change.
    """
    own = [Notice(change.kind, host, str(change.before.status.day), str(change.day)) for change in changes]
    free, named = sorted({*known} - {*own}), {}
    for notice, change in zip(own, changes, strict=True):
        until = str(min((later.day for later in changes if later.day > change.day), default=date.max))
        if notice not in known:
            fitting = (old for old in free if old.kind == notice.kind and notice.after <= old.by < until)
            if earlier := next(fitting, None):
                free.remove(notice := earlier)
        named[notice] = change
    return named


def is_told(notice: Notice, change: Change, told: Collection[Notice]) -> bool:
    """Tell whether a host's break has been told: under its own name, or at a later date, when it stood already."""
    return notice in told or any(str(change.sure_on) <= other.by for other in told)
