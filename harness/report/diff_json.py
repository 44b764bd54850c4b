"""`diff.json`: all that `diff` found, for scripts."""

import json
from typing import Any

from harness.judge.comparison import FieldChange, HostComparison
from harness.judge.costs import Measurement
from harness.judge.diff import Diff
from harness.judge.verdicts import Verdict
from harness.report import wording
from harness.report.diff import raised_by, verdict


def as_json(diff: Diff) -> str:
    """Give the text of the file."""
    stored = diff.stored_costs
    document = {
        "regression": diff.is_regression,
        "verdict": verdict(diff),
        "old": diff.old,
        "new": diff.new,
        "totals": {
            "hosts_gained": diff.with_support("added"),
            "hosts_lost": diff.with_support("dropped"),
            "fields_better": diff.field_counts("better"),
            "fields_worse": diff.field_counts("worse"),
            "costs": stored and {"before": stored[0]._asdict(), "after": stored[1]._asdict()},
        },
        "measured": list(map(_measurement, diff.measurements)),
        "unmeasured": diff.unmeasured,
        "without_pages": diff.without_pages,
        "unreached": diff.unreached,
        "remarks": diff.remarks,
        "made_up": diff.made_up,
        "hosts": list(map(_host, diff.changed)),
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def _measurement(found: Measurement) -> dict[str, Any]:
    costs = {"before": found.old._asdict(), "after": found.new._asdict()}
    return {"host": found.host, "pages": found.pages, **costs, "grew": dict(found.growth)}


def _host(host: HostComparison) -> dict[str, Any]:
    return {
        "host": host.host,
        "before": wording.number(host.before),
        "after": wording.number(host.after),
        "fields": host.fields,
        "regression": host.is_regression,
        "support": host.support,
        "grew": dict(host.growth),
        "pages": len(host.pairs),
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
    }


def _result(side: Verdict, field: str) -> dict[str, Any] | None:
    if not (result := side.fields.get(field)):
        return None
    check = result.check
    evidence = {"raised": raised_by(side, field), "stated": check.stated, "lacks": check.lacking, "adds": check.extra}
    present = {name: found for name, found in evidence.items() if found}
    return {"state": result.state, "value": result.value, "check": check.check, **present}
