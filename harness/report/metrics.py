"""Results as carbon metrics.

A name is a group, such as `health.example_com`, and a leaf, such as `score`.
"""

import calendar
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path

from harness.files import replacing
from harness.records.metrics import CONDITIONS, Metric
from harness.records.observations import SampleScore, Sampling
from harness.trends.chart import Timeline
from harness.trends.costs import joules
from harness.trends.history import Findings
from harness.trends.levels import Coverage
from harness.trends.status import HostStatus

_Leaves = Mapping[str, float]


def node(text: str) -> str:
    """Make a text fit to be one level of a metric's name."""
    return re.sub(r"[^A-Za-z0-9-]", "_", text)


def host_metrics(findings: Findings, timeline: Timeline) -> Iterator[Metric]:
    """Yield a host's `content`, `health` and `parse` metrics for one date."""
    day = findings.sampling.day
    host = node(findings.host)
    health = _health(findings.charted)
    if findings.usable is not None:
        health["usable"] = findings.usable
    groups = {f"content.{day}.{host}": _content(findings.sampling), f"health.{host}": health}
    for version, result in findings.results.items():
        release = f"{timeline.releases[version].release.uploaded}_v{node(version)}"
        groups[f"parse.{day}.{release}.{host}"] = _parse(result.score)
        # The highest release comes first, and its figures are also sent without a release in the name.
        if result.trial.sample == findings.sampling.sample:
            groups.setdefault(f"parse.{day}.{host}", _parse(result.score))
    return _metrics(day, groups)


def coverage_metrics(day: date, coverage: Mapping[str, Coverage]) -> Iterator[Metric]:
    """Yield the share of pages on which each field is given, and on which it is stated."""
    groups = {
        f"coverage.{field}": {
            "given": round(found.given / found.pages, 6),
            "stated": round(found.stated / found.pages, 6),
        }
        for field, found in coverage.items()
    }
    return _metrics(day, groups)


def _metrics(day: date, groups: Mapping[str, _Leaves]) -> Iterator[Metric]:
    timestamp = calendar.timegm(day.timetuple())
    for group, leaves in groups.items():
        yield from (Metric(f"{group}.{leaf}", value, timestamp) for leaf, value in leaves.items())


def _content(sampling: Sampling) -> _Leaves:
    age = HostStatus(sampling.day, "no-data", sampling).age
    if age is None:
        return sampling.tally.counts
    return sampling.tally.counts | {"age": age}


def _parse(summary: SampleScore) -> _Leaves:
    leaves = ("success", "partial", "error", "duration", "memory")
    return {leaf: getattr(summary, leaf) for leaf in leaves} if summary.pages else {}


def _health(status: HostStatus) -> dict[str, float]:
    if status.condition == "not-checked":
        return {}
    is_unjudged = status.condition == "scored" and not status.is_comparable
    condition = "unchecked" if is_unjudged else status.condition
    leaves: dict[str, float] = {"condition": CONDITIONS.index(condition), "pages": 0}
    summary = status.summary
    if summary is None or summary.score is None:
        return leaves
    if summary.is_comparable:
        leaves["score"] = round(summary.score, 4)
    return leaves | {
        "pages": summary.pages,
        "duration": round(summary.time_per_page, 6),
        "memory": summary.memory,
        "energy": round(joules(summary.time_per_page), 6),
    }


def write_metrics(path: Path, metrics: Iterable[Metric]) -> None:
    """Write metrics in carbon's plaintext form."""
    with replacing(path) as file:
        for name, value, timestamp in metrics:
            number = f"{value:f}".rstrip("0").rstrip(".")
            file.write(f"{name} {number} {timestamp}\n".encode())
