"""The table of how well each field is covered."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from harness.records.outcomes import CORE, EXPECTED
from harness.report.dashboard.headline import spark
from harness.trends.dashboard_data import DashboardData
from harness.trends.levels import Coverage, missed_in

# A small line has no room for more, and each date costs a pass over every host.
_MOST_DATES = 30


class FieldView(NamedTuple):
    """One field over all hosts."""

    name: str
    group: str
    now: Coverage
    hosts: int  # on which it is stated and not given
    first: tuple[date, Coverage]
    given_line: str  # the points of an SVG polyline
    stated_line: str


def by_group(fields: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each field with its group: the core fields, then the expected ones, then the optional ones."""
    optional = sorted(set(fields) - {*CORE, *EXPECTED})
    for group, names in (("core", CORE), ("expected", EXPECTED), ("optional", optional)):
        yield from ((name, group) for name in names if name in fields)


def field_views(data: DashboardData) -> list[FieldView]:
    """Give each field that the current results have, the largest gap first."""
    days = [day for day, _ in data.levels]
    days = sorted({*days[:: 1 + len(days) // _MOST_DATES], data.days[-1]})
    by_day = {day: data.coverage_on(day) for day in days}
    hosts = Counter(field for row in data.rows for field in missed_in(row.latest.summary))
    views = []
    for name, group in by_group(by_day[days[-1]]):
        past = [(day, fields[name]) for day, fields in by_day.items() if name in fields]
        given = spark([(day, found.given / found.pages) for day, found in past], days[0])
        stated = spark([(day, found.stated / found.pages) for day, found in past], days[0])
        views.append(FieldView(name, group, past[-1][1], hosts[name], past[0], given, stated))
    return sorted(views, key=lambda view: -view.now.missed / view.now.pages)
