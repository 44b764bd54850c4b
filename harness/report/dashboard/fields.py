"""The table of how well each field is covered."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from harness.records.outcomes import CORE, EXPECTED
from harness.trends.dashboard_data import DashboardData
from harness.trends.levels import Coverage, missed_in


class FieldView(NamedTuple):
    """One field over all hosts."""

    name: str
    group: str
    now: Coverage
    hosts: int  # on which it is stated and not given
    change: float | None  # of the gap, in percentage points; None if no host had the field on both dates

    @property
    def gap(self) -> str:
        """The share of pages that state it and get no value, as precisely as its change is shown."""
        if not self.now.missed:
            return "0%"
        share = max(self.now.missed / self.now.pages, 0.001)  # A gap must not be rounded to nothing.
        return f"{share:.1%}"


def by_group(fields: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each field with its group: the core fields, then the expected ones, then the optional ones."""
    optional = sorted(set(fields) - {*CORE, *EXPECTED})
    for group, names in (("core", CORE), ("expected", EXPECTED), ("optional", optional)):
        yield from ((name, group) for name in names if name in fields)


def field_views(data: DashboardData) -> list[FieldView]:
    """Give each field that the current results have, the largest gap first."""
    coverage = data.coverage_on(data.days[-1])
    hosts = Counter(field for row in data.rows for field in missed_in(row.latest.summary))
    points = {field: round(100 * pages / coverage[field].pages, 1) for field, pages in data.gap_changes.items()}
    views = [
        FieldView(name, group, coverage[name], hosts[name], points.get(name)) for name, group in by_group(coverage)
    ]
    return sorted(views, key=lambda view: -view.now.missed / view.now.pages)
