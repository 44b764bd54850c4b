"""`pages.jsonl`: one line for each sampled page."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness.files import replacing
from harness.judge.outcomes import Verdict, judge_sample
from harness.store.store import Store
from harness.trends.findings import Findings


def write_pages(path: Path, store: Store, findings: Iterable[Findings]) -> None:
    with replacing(path) as file:
        for found in findings:
            file.writelines(json.dumps(line).encode() + b"\n" for line in _lines(store, found))


def _lines(store: Store, found: Findings) -> Iterator[dict[str, Any]]:
    sample = store.sample(found.check.sample)
    results: list[dict[str, Any]] = [{} for _ in sample.pages]
    for version, environment in found.environments.items():
        for position, verdict in judge_sample(sample, store.parses(environment, sample)).items():
            results[position][version] = _result(verdict)
    for page, of_page in zip(sample.pages, results, strict=True):
        yield {
            "host": sample.host,
            **{
                name: getattr(page, name)
                for name in ("url", "captured", "content", "status", "target", "size", "skipped")
            },
            "source": found.check.source,
            **({"made_up": True} if store.made_up else {}),
            "results": of_page,
        }


def _result(verdict: Verdict) -> dict[str, Any]:
    errors = verdict.parse.errors
    result = {
        "outcome": verdict.outcome,
        "score": verdict.score,
        "title": verdict.parse.values.get("title"),
        "duration": verdict.parse.duration,
        "memory": verdict.parse.memory,
        "fields": verdict.states,
        "suspect": [f"{suspect.field}: {suspect.kind}: {suspect.reason}" for suspect in verdict.suspects],
    }
    return result | ({"stopped": errors["stop"]} if errors["stop"] else {})
