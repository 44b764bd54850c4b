"""`pages.jsonl`: one line for each sampled page."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness.files import replacing
from harness.judge.verdicts import Verdict
from harness.records.checks import EvidenceRow, FieldCheck
from harness.records.content import Sample, SampledPage
from harness.records.outcomes import DECIDING

_OF_PAGE = ("url", "captured", "content", "status", "target", "size", "skipped")


class PageResult(NamedTuple):
    """One page's entry under `results`."""

    entry: dict[str, Any]
    measured_with: str  # the release under which the page was parsed; empty for a checkout

    def under(self, version: str) -> dict[str, Any]:
        """Give the entry for a release. It says so if its figures were measured under another."""
        if self.measured_with == version:
            return self.entry
        return self.entry | {"measured_with": self.measured_with or "a checkout"}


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


def result_of(verdict: Verdict, counted: Collection[str]) -> dict[str, Any]:
    """Give a page's entry under `results`. `counted` are the optional fields that cost points."""
    parse = verdict.parse
    fields = verdict.fields
    all_checks = {field: found.check for field, found in fields.items()}
    checks = {field: check for field, check in all_checks.items() if field in DECIDING or field in counted}
    optional = {field: check for field, check in all_checks.items() if field not in checks}
    result = {
        "outcome": verdict.outcome,
        "score": verdict.score,
        "title": parse.values.get("title"),
        "duration": parse.duration,
        "memory": parse.memory,
        "fields": {field: found.state for field, found in fields.items()},
        "suspect": [f"{field}: {check.kind}: {check.suspect}" for field, check in all_checks.items() if check.suspect],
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
    if not verdict.is_checked:
        result["unchecked"] = True
    if parse.errors["stop"]:
        result["stopped"] = parse.errors["stop"]
    return result


def _evidence(check: FieldCheck) -> dict[str, Any]:
    """Give a fault's entry under `evidence`. The keys beyond the first four are left out where they are empty."""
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
    """Yield the pages for `debug --json`: each with its result, and every value and exception of its parse."""
    for position in positions:
        page = sample.pages[position]
        verdict = verdicts.get(position)
        line = page_facts(page)
        if verdict and not page.skipped:
            raised = verdict.parse.errors["raised"].items()
            errors = {field or "scraper": f"{error['type']}: {error['message']}" for field, error in raised}
            line |= result_of(verdict, counted) | {"values": verdict.parse.values, "errors": errors}
        yield line
