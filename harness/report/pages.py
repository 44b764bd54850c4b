"""`pages.jsonl`: one line for each sampled page."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from harness.files import replacing
from harness.judge.verdicts import Verdict
from harness.records.checks import FieldCheck
from harness.records.content import Sample
from harness.records.outcomes import DECIDING

_OF_PAGE = ("url", "captured", "content", "status", "target", "size", "skipped")


def write_pages(path: Path, lines: Iterable[Mapping[str, Any]]) -> None:
    """Write the file."""
    with replacing(path) as file:
        file.writelines(json.dumps(line).encode() + b"\n" for line in lines)


def page_lines(
    sample: Sample, source: str, by_version: Mapping[str, Mapping[int, Verdict]], *, made_up: bool
) -> Iterator[dict[str, Any]]:
    """Yield the line of each page of a sample, given each release's verdicts by position."""
    for position, page in enumerate(sample.pages):
        verdicts = {v: found[position] for v, found in by_version.items() if position in found and not page.skipped}
        shared = {id(verdict): verdict for verdict in verdicts.values()}
        results = {name: _result(verdict) for name, verdict in shared.items()}
        yield {
            "host": sample.host,
            **{name: getattr(page, name) for name in _OF_PAGE},
            "source": source,
            **({"made_up": True} if made_up else {}),
            "results": {
                version: results[id(verdict)]
                | ({} if verdict.measured_with == version else {"measured_with": verdict.measured_with or "a checkout"})
                for version, verdict in verdicts.items()
            },
        }


def _result(verdict: Verdict) -> dict[str, Any]:
    parse, fields = verdict.parse, verdict.fields
    checks = {field: found.check for field, found in fields.items() if field in DECIDING or found.loss}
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
    result |= {} if verdict.is_checked else {"unchecked": True}
    return result | ({"stopped": parse.errors["stop"]} if parse.errors["stop"] else {})


def _evidence(check: FieldCheck) -> dict[str, Any]:
    more: dict[str, Collection[str]] = {
        "kind": check.kind,
        "quote": check.quote,
        "lacking": check.lacking,
        "extra": check.extra,
    }
    return {
        "stated": check.stated,
        "where": check.where or None,
        **{name: found for name, found in more.items() if found},
    }
