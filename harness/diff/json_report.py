"""`diff.json`: all that `diff` found, for scripts."""

from collections.abc import Iterable
from typing import Any

from harness.diff.comparison import FieldChange, HostComparison
from harness.diff.costs import Measurement
from harness.diff.renewing import Outdated, Renewal
from harness.diff.result import Diff
from harness.diff.text_report import raised_by, verdict
from harness.diff.tracing import ChangedLine
from harness.judge.verdicts import Verdict
from harness.report import wording
from harness.trends.costs import Ratio


def json_document(diff: Diff) -> dict[str, Any]:
    """Give the content of the file."""
    costs = lines = None
    if stored := diff.stored_costs:
        costs = {"before": stored[0]._asdict(), "after": stored[1]._asdict()}
    if diff.lines:
        lines = {"changed": diff.lines.total, "not_run": list(map(_line, diff.lines.not_run))}
    return {
        "regression": diff.is_regression,
        "verdict": verdict(diff),
        "old": diff.old,
        "new": diff.new,
        "totals": {
            "hosts_gained": diff.with_support("added"),
            "hosts_lost": diff.with_support("dropped"),
            "fields_better": diff.field_counts("better"),
            "fields_worse": diff.field_counts("worse"),
            "costs": costs,
        },
        "measured": list(map(_measurement, diff.measurements)),
        "unmeasured": diff.unmeasured,
        "lines": lines,
        "left_out": diff.left_out,
        "cases": _cases(diff.renewal) if diff.renewal else None,
        "without_pages": diff.without_pages,
        "unreached": diff.unaffected_hosts,
        "remarks": diff.remarks,
        "hosts": list(map(_host, diff.changed)),
    }


def _cases(renewal: Renewal) -> dict[str, Any]:
    def named(value: Outdated) -> dict[str, str]:
        return {"file": value.file, "field": value.field}

    return {
        "renewed": list(map(named, renewal.renewed)),
        "up_to_date": list(map(named, renewal.up_to_date)),
        "left": [named(value) | {"why": value.why_left} for value in renewal.still_failing],
    }


def _line(line: ChangedLine) -> dict[str, Any]:
    return {"file": line.file, "line": line.number, "removed": line.is_removed}


def _measurement(measurement: Measurement) -> dict[str, Any]:
    costs = {"before": measurement.old._asdict(), "after": measurement.new._asdict()}
    both = measurement.time, measurement.memory
    ratios = {"ratio": _times(both), "spread": {ratio.resource: ratio.spread for ratio in both}}
    changes = {
        "grew": _times(measurement.growth),
        "fell": _times(measurement.savings),
        "in_new_fields": measurement.in_new_fields,
    }
    return {"host": measurement.host, "pages": measurement.pages, **costs, **ratios, **changes}


def _times(ratios: Iterable[Ratio]) -> dict[str, float]:
    return {ratio.resource: ratio.times for ratio in ratios}


def _host(host: HostComparison) -> dict[str, Any]:
    return {
        "host": host.host,
        "before": wording.number(host.before),
        "after": wording.number(host.after),
        "fields": host.fields,
        "regression": host.is_regression,
        "support": host.support,
        "grew": _times(host.growth),
        "pages": host.pages,
        "changes": list(map(_change, host.changes)),
    }


def _change(change: FieldChange) -> dict[str, Any]:
    sides = {"before": _result(change.old, change.field), "after": _result(change.new, change.field)}
    return {
        "url": change.new.page.url,
        "field": change.field,
        "direction": change.direction,
        "how": change.how,
        **sides,
        **({"more_pages": change.pages - 1} if change.pages > 1 else {}),
    }


def _result(side: Verdict, field: str) -> dict[str, Any] | None:
    if not (result := side.fields.get(field)):
        return None
    check = result.check
    evidence = {"raised": raised_by(side, field), "stated": check.stated, "lacks": check.lacking, "adds": check.extra}
    present = {name: found for name, found in evidence.items() if found}
    return {"state": result.state, "value": result.value, "check": check.check, **present}
