"""`diff --index`: compare the two sides on every address of the index, and list the addresses to crawl again.

The pages come in small groups from `audit/batches.py`. Each group is compared, and added to its host's total.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.audit.batches import AddressGroup, IndexPass, unstored_sample
from harness.diff.comparison import FieldChange, HostComparison, Sides, compare, compare_host
from harness.files import replacing
from harness.judge.verdicts import Verdict, given_values
from harness.phrases import count
from harness.records.content import MAX_PAGES
from harness.records.outcomes import is_unbuilt
from harness.steps.judging import judge_of, verdicts_of
from harness.steps.workspace import HostSample, Workspace

# Memory must not grow with the index, so beyond these numbers pages and changes are only counted.
_PAIRS_KEPT = _CHANGES_KEPT_OF_A_KIND = MAX_PAGES


class IndexComparison(NamedTuple):
    """What two sides gave on the index."""

    hosts: list[HostComparison]
    samples: dict[str, HostSample]  # some pages of each host, on which to measure costs and trace lines
    remarks: list[str]
    trouble: str  # with the source; empty if there was none


class _KindOfChange(NamedTuple):
    """What changes must share to be counted together."""

    field: str
    direction: str
    how: str
    failed_to_build: bool  # on either side, the scraper could not be built


class _HostTotal:
    """Adds up the comparisons of one host's groups of addresses."""

    def __init__(self) -> None:
        self.pairs: list[tuple[Verdict, Verdict]] = []
        self._pages = 0
        self._changes = defaultdict[_KindOfChange, list[FieldChange]](list)
        # For the old side and the new: the sum of the pages' scores, and the number of pages that have a score.
        self._points = [0, 0]
        self._scored = [0, 0]

    def add(self, comparison: HostComparison, sides: Sequence[dict[int, Verdict] | None]) -> None:
        """Add one group's comparison. `sides` has the old and the new verdicts, or None where the host is lacking."""
        self._pages += len(comparison.pairs)
        self.pairs += comparison.pairs[: _PAIRS_KEPT - len(self.pairs)]
        for side, verdicts in enumerate(sides):
            scores = [score for verdict in (verdicts or {}).values() if (score := verdict.score) is not None]
            self._points[side] += sum(scores)
            self._scored[side] += len(scores)
        for change in comparison.changes:
            failed_to_build = is_unbuilt(change.old.parse) or is_unbuilt(change.new.parse)
            alike = self._changes[_KindOfChange(change.field, change.direction, change.how, failed_to_build)]
            if len(alike) < _CHANGES_KEPT_OF_A_KIND:
                alike.append(change)
            else:
                alike[-1] = alike[-1]._replace(pages=alike[-1].pages + 1)

    def fill(self, blank: HostComparison, same: bool) -> HostComparison:
        """Put the totals into a comparison that was made without pages, and so has only the host and its support."""
        before, after = (total / n if n else None for total, n in zip(self._points, self._scored, strict=True))
        return replace(
            blank,
            before=before,
            after=after,
            pairs=self.pairs,
            pairs_left_out=self._pages - len(self.pairs),
            changes=[change for alike in self._changes.values() for change in alike],
            must_be_same=same,
        )


def compare_index(work: Workspace, sides: Sides, hosts: Sequence[str], recrawl: Path, *, same: bool) -> IndexComparison:
    """Compare the sides on the addresses of `hosts`, and write each on which any value changes to `recrawl`."""
    totals = {host: _HostTotal() for host in hosts}
    index_pass = IndexPass(work, hosts)
    changed = without_recipe = 0

    def compare_group(group: AddressGroup) -> None:
        nonlocal changed, without_recipe
        sample = group.recipes
        judge = judge_of(work, sample)
        old, new = (verdicts_of(work, side, sample, judge) if sample.host in side.scrapers else None for side in sides)
        comparison = compare(sample.host, old, new, judge.reading, same=same)
        totals[sample.host].add(comparison, (old, new))
        # The values are compared here too, since `comparison.changes` leaves out a field that is only built from
        # another, and a host that one side lacks.
        differing = {page.page_id for n, page in sample.pages.items() if _values(old, n) != _values(new, n)}
        differing |= {change.new.page.page_id for change in comparison.changes}
        for address in group.indexed_pages:
            page = address.page
            if not page or page.page_id not in sample.to_parse:
                without_recipe += 1
            elif page.page_id in differing:
                changed += 1
                file.write(f"{address.indexed}\n".encode())

    with replacing(recrawl) as file:
        index_pass.run("Comparing", sides, compare_group)
    remarks = [f"`{recrawl.name}` has the addresses on which a value changes: {changed:,}."]
    if without_recipe:
        remarks.append(f"Not compared, since the source has no recipe there: {without_recipe:,} of the addresses.")
    if index_pass.trouble:
        remarks.append(f"Not compared, because of trouble with the source: {count(index_pass.withheld)}.")
    return IndexComparison(
        [total.fill(compare_host(work, sides, host, None, same=same), same) for host, total in totals.items()],
        {
            host: unstored_sample(work, host, [new.page for _, new in total.pairs])
            for host, total in totals.items()
            if total.pairs
        },
        remarks,
        index_pass.trouble,
    )


def _values(verdicts: dict[int, Verdict] | None, position: int) -> dict[str, object]:
    """Give one side's values for a page. There are none if that side lacks the host or the page."""
    return given_values(verdicts[position].parse) if verdicts and position in verdicts else {}
