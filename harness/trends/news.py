"""Lasting names for breaks and mendings, so that the feed and `--fail-on-break` report each only once.

Changes are computed anew for every report, and their dates may shift. So a change's name, a `Notice`, is stored when it
is first reported, and later reports match their changes to the stored names.
"""

from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from harness.trends.changes import Change


class Notice(NamedTuple):
    """The name of a break or a mending, made of the dates that it had when it was first reported.

    Its fields, in this order, are stored, and make the permanent id of the feed's entry. So they must stay as they are.
    """

    kind: str
    host: str
    after: str  # the last date before the change
    by: str  # the first date that showed it


def notices_for(host: str, changes: Sequence[Change], known: Collection[Notice]) -> dict[Notice, Change]:
    """Give each of a host's changes the name under which it has been told, or else a new one.

    `known` has the stored names. More pages, a date that is checked later or other rules can move a change's dates, so
    that no stored name matches them. The change then takes the earliest stored name of its kind that no other change
    has, and whose `by` lies from the last check before the change up to the host's next change.
    """
    by_present_dates = [Notice(change.kind, host, str(change.before.status.day), str(change.day)) for change in changes]
    unclaimed = sorted({*known} - {*by_present_dates})
    changes_by_notice = {}
    for notice, change in zip(by_present_dates, changes, strict=True):
        next_change = str(min((later.day for later in changes if later.day > change.day), default=date.max))
        fitting = [old for old in unclaimed if old.kind == notice.kind and notice.after <= old.by < next_change]
        if fitting and notice not in known:
            unclaimed.remove(fitting[0])
            changes_by_notice[fitting[0]] = change
        else:
            changes_by_notice[notice] = change
    return changes_by_notice


def is_told(notice: Notice, change: Change, told: Collection[Notice]) -> bool:
    """Tell whether a break has been reported, given the names of the host's breaks that have.

    It counts as reported if its own name is among them, or that of a break which first showed when this one was already
    sure.
    """
    return notice in told or any(str(change.sure_on) <= other.by for other in told)
