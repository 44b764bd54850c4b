"""Results as carbon metrics."""

import calendar
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path

from harness.files import replacing
from harness.judge.costs import joules
from harness.records.metrics import CONDITIONS, Metric
from harness.records.observations import SampleScore, Sampling
from harness.trends.chart import Timeline
from harness.trends.history import Findings
from harness.trends.levels import Coverage
from harness.trends.status import HostStatus

_Leaves = Mapping[str, float]


def node(text: str) -> str:
    """Make a text fit to be one level of a metric's name."""
    return re.sub(r"[^A-Za-z0-9-]", "_", text)


def host_metrics(found: Findings, timeline: Timeline) -> Iterator[Metric]:
    """Yield a host's `content`, `health` and `parse` metrics for one date."""
    day, host = found.sampling.day, node(found.host)
    usable = {} if found.usable is None else {"usable": found.usable}
    groups = {f"content.{day}.{host}": _content(found.sampling), f"health.{host}": _health(found.charted) | usable}
    for version, result in found.results.items():
        groups[f"parse.{day}.{timeline.releases[version].release.uploaded}_v{node(version)}.{host}"] = _parse(
            result.score
        )
        if result.trial.sample == found.sampling.sample:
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
    return sampling.tally.counts | ({} if age is None else {"age": age})


def _parse(summary: SampleScore) -> _Leaves:
    leaves = ("success", "partial", "error", "duration", "memory")
    return {leaf: getattr(summary, leaf) for leaf in leaves} if summary.pages else {}


def _health(status: HostStatus) -> dict[str, float]:
    if status.condition == "not-checked":
        return {}
    condition = status.condition if status.is_comparable or status.condition != "scored" else "unchecked"
    leaves: dict[str, float] = {"condition": CONDITIONS.index(condition), "pages": 0}
    if (summary := status.summary) is None or summary.score is None:
        return leaves
    if summary.is_comparable:
        leaves["score"] = round(summary.score, 4)
    return leaves | {
        "pages": summary.pages,
        "duration": round(summary.time_a_page, 6),
        "memory": summary.memory,
        "energy": round(joules(summary.time_a_page), 6),
    }


def write_metrics(path: Path, metrics: Iterable[Metric]) -> None:
    """Write metrics in carbon's plaintext form."""
    with replacing(path) as file:
        for name, value, timestamp in metrics:
            file.write(f"{name} {f'{value:f}'.rstrip('0').rstrip('.')} {timestamp}\n".encode())
