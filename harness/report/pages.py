"""`pages.jsonl`: one line for each sampled page."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness.files import replacing
from harness.judge.verdicts import Policy, Verdict, has_groups, judge
from harness.records.checks import EvidenceRow, FieldCheck
from harness.records.content import Sample, SampledPage
from harness.records.observations import PageChecks, StoredParse
from harness.records.outcomes import DECIDING, is_empty

_OF_PAGE = ("url", "captured", "content", "status", "target", "size", "skipped")


class PageResult(NamedTuple):
    """One page's entry under `results`."""

    entry: dict[str, Any]
    measured_with: str

    def under(self, version: str) -> dict[str, Any]:
        """Give the entry for a release. It says so if its figures were measured under another."""
        is_own = self.measured_with == version
        return self.entry if is_own else self.entry | {"measured_with": self.measured_with or "a checkout"}


def write_pages(path: Path, lines: Iterable[Mapping[str, Any]]) -> None:
    """Write the file."""
    with replacing(path) as file:
        file.writelines(json.dumps(line).encode() + b"\n" for line in lines)


def page_facts(page: SampledPage) -> dict[str, Any]:
    """Give what a line says of the page itself."""
    return {name: getattr(page, name) for name in _OF_PAGE}


def absent_page(url: str) -> dict[str, Any]:
    """Give the same keys for an address that the source lacks."""
    return dict.fromkeys(_OF_PAGE) | {"url": url, "content": "absent", "size": 0}


def page_lines(
    sample: Sample, source: str, by_version: Mapping[str, Mapping[str, PageResult]]
) -> Iterator[dict[str, Any]]:
    """Yield the line of each page of a sample, given each release's results by page."""
    for page in sample.pages:
        results = ((version, found.get(page.page_id or "")) for version, found in by_version.items())
        yield {
            "host": sample.host,
            **page_facts(page),
            "source": source,
            "results": {version: found.under(version) for version, found in results if found},
        }


def page_results(
    sample: Sample, parses: Mapping[str, StoredParse], checks: Mapping[str, PageChecks], policy: Policy
) -> dict[str, PageResult]:
    """Give the result of each recipe that one version of the scraper has parsed."""
    results: dict[str, PageResult] = {}
    # Most of a host's pages fare alike, and then share their errors and checks. Judging one will do for all of those.
    alike: dict[object, dict[str, Any]] = {}
    for page_id, stored in parses.items():
        if page := sample.recipes.get(page_id):
            parse = stored.parse
            likeness = (
                id(parse.errors),
                id(checks[page_id].fields),
                *map(is_empty, parse.values.values()),
                has_groups(parse),
            )
            if likeness not in alike:
                alike[likeness] = result_of(judge(page, stored, checks[page_id], policy), policy.counted)
            own = {"title": parse.values.get("title"), "duration": parse.duration, "memory": parse.memory}
            results[page_id] = PageResult(alike[likeness] | own, stored.version)
    return results


def result_of(verdict: Verdict, counted: Collection[str]) -> dict[str, Any]:
    """Give a page's entry under `results`."""
    parse, fields = verdict.parse, verdict.fields
    checks = {field: found.check for field, found in fields.items() if field in DECIDING or field in counted}
    optional = {field: found.check for field, found in fields.items() if field not in checks}
    result = {
        "outcome": verdict.outcome,
        "score": verdict.score,
        "title": parse.values.get("title"),
        "duration": parse.duration,
        "memory": parse.memory,
        "fields": {field: found.state for field, found in fields.items()},
        "suspect": [f"{name}: {f.check.kind}: {f.check.suspect}" for name, f in fields.items() if f.check.suspect],
        "checks": {field: check.check for field, check in checks.items()},
        "evidence": {field: _evidence(check) for field, check in checks.items() if check.is_fault},
        "optional": {
            field: {"check": check.check, **_evidence(check)} for field, check in optional.items() if check.is_fault
        },
        "given": [field for field, found in fields.items() if found.is_given],
        "stated": [field for field, found in fields.items() if found.is_stated],
    }
    if accepted := {field: _evidence(found.accepted) for field, found in fields.items() if found.accepted}:
        result["accepted"] = accepted
    result |= {} if verdict.is_checked else {"unchecked": True}
    return result | ({"stopped": parse.errors["stop"]} if parse.errors["stop"] else {})


def _evidence(check: FieldCheck) -> dict[str, Any]:
    more: dict[str, object] = {
        "doubtful": check.is_doubtful,
        "as_markup": check.as_markup,
        "other_kinds": list(check.kinds)[1:],
        "quote": check.quote,
        "lacking": check.lacking,
        "extra": check.extra,
        "lines": [EvidenceRow(*row)._asdict() for row in check.rows],
    }
    return {
        "stated": check.stated,
        "where": check.where or None,
        "kind": check.kind,
        "severity": check.severity,
        **{name: found for name, found in more.items() if found},
    }


def with_values(
    sample: Sample, positions: Iterable[int], verdicts: Mapping[int, Verdict], counted: Collection[str]
) -> Iterator[dict[str, Any]]:
    """Yield each of these pages with its result, if it has one, and every value and exception of its parse."""
    for position in positions:
        page, verdict = sample.pages[position], verdicts.get(position)
        line = page_facts(page)
        if verdict and not page.skipped:
            raised = verdict.parse.errors["raised"].items()
            errors = {field or "scraper": f"{error['type']}: {error['message']}" for field, error in raised}
            line |= result_of(verdict, counted) | {"values": verdict.parse.values, "errors": errors}
        yield line
