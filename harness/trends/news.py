"""Changes as the team hears of them: each with its date, and each only once."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import takewhile
from typing import Literal, NamedTuple

from harness.trends.changes import Change, is_same, with_earlier
from harness.trends.status import HostStatus

Kind = Literal["broke", "mended", "improved"]
# A host that still has faults is mended if it has won back this share of the points that it lacked.
_MOSTLY = 0.75


class Notice(NamedTuple):
    """Names a break or a mending for good, by the dates between which it lay when it was first reported."""

    kind: str
    host: str
    after: str
    by: str

    def overlaps(self, other: "Notice") -> bool:
        """Tell whether both can be one change. A date that is checked later may narrow down when it happened."""
        return self[:2] == other[:2] and self.after < other.by and other.after < self.by


class News(NamedTuple):
    """A host's change, and the first date that showed it."""

    host: str
    change: Change
    day: date

    @property
    def kind(self) -> Kind:
        """Whether the host got worse, is well again, or only got better."""
        after, gain = self.change.after, self.change.gain
        if self.change.is_worse:
            return "broke"
        return "mended" if not after.is_faulty or gain >= _MOSTLY * (gain + 100 - (after.score or 0)) else "improved"

    @property
    def notice(self) -> Notice:
        """Its name, if it has had none."""
        return Notice(self.kind, self.host, str(self.change.before.day), str(self.day))


def dated(host: str, change: Change, points: Sequence[HostStatus]) -> News:
    """Date a change, given the points that have a sample of their own. A fuller sample only confirms it."""

    def shows_it(point: HostStatus) -> bool:
        early = Change(change.before, point)
        is_alike = is_same(point, change.after) or not Change(point, change.after).is_change
        return is_alike and early.is_change and early.is_worse == change.is_worse and early.is_sure >= change.is_sure

    between = (point for point in reversed(points) if change.before.day < point.day < change.after.day)
    return News(host, change, min((point.day for point in takewhile(shows_it, between)), default=change.after.day))


def sure_news(host: str, evidence: Sequence[HostStatus], points: Sequence[HostStatus]) -> list[News]:
    """List every sure break and mending in a host's history, oldest first."""
    found: dict[date, News] = {}
    for place in range(1, len(evidence)):
        change = with_earlier(evidence[place], evidence[:place])
        if change.is_change and change.is_sure and (news := dated(host, change, points)).kind != "improved":
            found.setdefault(news.day, news)
    return sorted(found.values(), key=lambda news: news.day)


def with_notices(of_host: Sequence[News], known: Collection[Notice]) -> Iterator[tuple[Notice, News]]:
    """Give each of a host's changes the name under which it has been reported, or else a new one."""
    free = sorted({*known} - {news.notice for news in of_host})
    for news in of_host:
        notice = news.notice
        if notice not in known and (earlier := next(filter(notice.overlaps, free), None)):
            free.remove(notice := earlier)
        yield notice, news
