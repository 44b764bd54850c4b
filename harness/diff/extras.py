"""The steps of `diff` after the values are compared. Each takes the result so far, and returns it with more in it.

All of them are listed in `Diff.left_out` at first. A step takes itself off that list when it is done, so the report
names those that the budget cut short.

The two *sides* are the old and the new version of the library. A *test case* is one of the library's own: a saved page,
with a JSON file of the values that its scraper is expected to give.
"""

from collections.abc import Mapping
from dataclasses import replace

from harness.diff.comparison import Sides
from harness.diff.measuring import confirm_costs
from harness.diff.renewing import renew_cases
from harness.diff.result import Diff, Extra
from harness.diff.tracing import trace_changed_lines
from harness.phrases import count
from harness.report.wording import code
from harness.steps.workspace import HostSample, Workspace
from harness.upstream.cases import newly_failing_cases

_Samples = Mapping[str, HostSample]


def with_failing_cases(work: Workspace, sides: Sides, _: _Samples, diff: Diff) -> Diff:
    """Add a remark for each of the new checkout's test cases that passes on the old side and fails on the new."""
    failing = newly_failing_cases(work, *sides, [host.host for host in diff.hosts])
    remarks = list(diff.remarks)
    if failing:
        remarks.append(
            f"The change fails {count(len(failing), 'test case')}. `--renew` renews the values that get better."
        )
    remarks += (
        f"The test case {code(file)} no longer passes: it expects another {', '.join(fields)}."
        for file, fields in failing.items()
    )
    return _done("cases", replace(diff, remarks=remarks))


def with_renewed_cases(work: Workspace, sides: Sides, _: _Samples, diff: Diff) -> Diff:
    """Write the new side's values into its test cases, where they match the case's page better than the old side's."""
    return _done("cases", replace(diff, renewal=renew_cases(work, *sides, [host.host for host in diff.hosts])))


def with_costs(work: Workspace, sides: Sides, samples: _Samples, diff: Diff) -> Diff:
    """Measure time and memory. What was measured before the budget ran out counts."""
    costs = confirm_costs(work, sides, diff.hosts, samples)
    diff = replace(diff, hosts=costs.hosts, measurements=costs.measurements, unmeasured=costs.unmeasured)
    return _done("costs", diff) if costs.is_complete else diff


def with_unrun_lines(work: Workspace, sides: Sides, samples: _Samples, diff: Diff) -> Diff:
    """Find the changed lines of the library's code that none of the sampled pages runs."""
    return _done("lines", replace(diff, lines=trace_changed_lines(work, sides, samples)))


def _done(extra: Extra, diff: Diff) -> Diff:
    """Take a step off the list of those that were left out."""
    return replace(diff, left_out=[other for other in diff.left_out if other != extra])
