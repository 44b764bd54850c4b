"""All that differs between two releases or checkouts: the verdict, the totals, and the hosts that changed alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from harness.diff.comparison import DIRECTIONS, FieldChange, HostComparison, Support
from harness.diff.costs import Measurement
from harness.diff.direction import Direction
from harness.diff.renewing import Renewal
from harness.diff.tracing import ChangedLines
from harness.judge.fields import FIELDS
from harness.records.outcomes import DECIDING, is_unbuilt
from harness.records.parsing import BUILDING
from harness.trends.costs import Cost

# The steps that follow the comparison of values, in this order, for as long as the budget lasts. See `extras.py`.
Extra = Literal["cases", "costs", "lines"]


class ChangedAlike(NamedTuple):
    """Hosts on which one field changed in one way."""

    direction: Direction
    field: str  # BUILDING where one side has no scraper to ask
    how: str
    changes: dict[str, list[FieldChange]]  # by host, the one with most pages first


@dataclass(frozen=True)
class Diff:
    """The result of `diff`."""

    old: str
    new: str
    hosts: Sequence[HostComparison]  # those whose code differs
    unaffected_hosts: int  # how many have the same code on both sides; `unreached` in the JSON
    measurements: Sequence[Measurement] = ()
    unmeasured: Sequence[str] = ()  # hosts that look costlier, which was neither confirmed nor ruled out
    remarks: Sequence[str] = ()  # further sentences for the report, in Markdown
    lines: ChangedLines | None = None  # None until they are traced
    renewal: Renewal | None = None  # None unless the test cases were renewed
    left_out: Sequence[Extra] = ()  # not begun, or not finished

    @cached_property
    def changed(self) -> list[HostComparison]:
        """The hosts that changed: the regressions, worst first, and then the others, most improved first."""

        def place(host: HostComparison) -> tuple[bool, float, str]:
            score_change = 0 if host.support == "added" else (host.after or 0) - (host.before or 0)
            return not host.is_regression, score_change if host.is_regression else -score_change, host.host

        return sorted((host for host in self.hosts if host.has_changed), key=place)

    @property
    def regressions(self) -> list[HostComparison]:
        """The hosts that got worse."""
        return [host for host in self.changed if host.is_regression]

    @property
    def library_costs(self) -> Measurement | None:
        """The costs of the library as a whole, if they were measured."""
        return next((found for found in self.measurements if found.host is None), None)

    @property
    def cheaper(self) -> list[Measurement]:
        """What got faster or smaller: the library as a whole if that was measured, or else single hosts."""
        measurements = [self.library_costs] if self.library_costs else self.measurements
        return [measurement for measurement in measurements if measurement.savings]

    @property
    def is_regression(self) -> bool:
        """Whether a host got worse, or the library as a whole slower or larger."""
        return bool(self.regressions or (self.library_costs and self.library_costs.growth))

    @property
    def without_pages(self) -> list[str]:
        """The hosts that the change reaches, and that could not be compared."""
        return [host.host for host in self.hosts if host.support == "both" and not host.pairs]

    def with_support(self, support: Support) -> list[str]:
        """Name the hosts that were added, or those that were dropped."""
        return [host.host for host in self.hosts if host.support == support]

    def field_counts(self, direction: Direction) -> dict[str, int]:
        """Count the hosts on which each field went in `direction`, the commonest first."""
        fields = (field for host in self.hosts for field, way in host.fields.items() if way == direction)
        return dict(Counter(fields).most_common())

    @property
    def stored_costs(self) -> tuple[Cost, Cost] | None:
        """Each side's mean time and peak memory, from the one stored parse of each page.

        They are only a hint, since the two sides may have been parsed on different days.
        """
        parses = [(old.parse, new.parse) for host in self.hosts for old, new in host.pairs]
        built = [pair for pair in parses if not any(map(is_unbuilt, pair))]
        if not built:
            return None
        old, new = (
            Cost(fmean(parse.duration for parse in side), max(parse.memory for parse in side))
            for side in zip(*built, strict=True)
        )
        return old, new

    @cached_property
    def groups(self) -> list[ChangedAlike]:
        """The changes of fields, grouped by direction, field and kind of change, in the order of `_worst_first`."""
        alike = defaultdict[tuple[Direction, str, str], dict[str, list[FieldChange]]](dict)
        for host in self.hosts:
            for change in host.changes:
                failed_to_build = is_unbuilt(change.old.parse) or is_unbuilt(change.new.parse)
                # A scraper that cannot be built changes every field. The title stands for them all.
                if not failed_to_build or change.field == "title":
                    kind = change.direction, BUILDING if failed_to_build else change.field, change.how
                    alike[kind].setdefault(host.host, []).append(change)
        groups = (
            ChangedAlike(*kind, dict(sorted(changes.items(), key=lambda item: -len(item[1]))))
            for kind, changes in alike.items()
        )
        return sorted(groups, key=_worst_first)


def _worst_first(group: ChangedAlike) -> tuple[int, int, int, str, str]:
    """Make the key that sorts groups by direction first.

    Regressions then go by their field's points and next by their number of hosts. Other changes go by hosts first.
    """
    points = 0
    if group.field == BUILDING:
        points = 100  # A scraper that cannot be built loses the whole score.
    elif group.field in DECIDING:
        points = FIELDS[group.field].points
    hosts = len(group.changes)
    weights = (-points, -hosts) if group.direction == "worse" else (-hosts, -points)
    return DIRECTIONS.index(group.direction), *weights, group.field, group.how
