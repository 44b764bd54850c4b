"""Results as carbon metrics."""

import calendar
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from harness.files import replacing
from harness.judge.costs import joules
from harness.records.metrics import NO_SCORE, Metric
from harness.store.store import Store
from harness.trends.findings import Findings
from harness.trends.history import Histories
from harness.trends.status import HostStatus, age_of
from harness.trends.summaries import SampleScore

DEMO_PREFIX = "demo."


def node(text: str) -> str:
    """One level of a metric's name."""
    return re.sub(r"[^A-Za-z0-9-]", "_", text)


def metrics_of(store: Store, findings: Iterable[Findings]) -> Iterator[Metric]:
    histories = Histories(store)
    prefix = DEMO_PREFIX if store.made_up else ""
    for found in findings:
        day, host = found.check.day, node(found.check.host)
        groups = {
            f"content.{day}.{host}": _content(found),
            f"health.{host}": _health(found, histories.standing(found.check.host, day)),
        }
        for n, (version, summary) in enumerate(found.summaries(store).items()):
            groups[f"parse.{day}.{histories.releases[version].release.uploaded}_v{node(version)}.{host}"] = _parse(
                summary
            )
            if n == 0:
                groups[f"parse.{day}.{host}"] = _parse(summary)
        timestamp = calendar.timegm(day.timetuple())
        for group, values in groups.items():
            yield from (Metric(f"{prefix}{group}.{leaf}", value, timestamp) for leaf, value in values.items())


def _content(found: Findings) -> Mapping[str, float]:
    age = age_of(found.check)
    return found.check.tally["counts"] | ({} if age is None else {"age": age})


def _parse(summary: SampleScore) -> Mapping[str, float]:
    leaves = ("success", "partial", "error", "duration", "memory")
    return {leaf: getattr(summary, leaf) for leaf in leaves} if summary.pages else {}


def _health(found: Findings, standing: HostStatus | None) -> Mapping[str, float]:
    if standing is None or standing.condition == "not-checked":
        return {}
    if standing.pages and not found.check.tally["newest"]:  # The chart keeps another source's result.
        return {}
    if standing.summary is None or standing.score is None:
        return {"score": NO_SCORE, "pages": 0}
    summary = standing.summary
    return {
        "score": round(standing.score, 4),
        "pages": summary.pages,
        "duration": round(summary.time_a_page, 6),
        "memory": summary.memory,
        "energy": round(joules(summary.time_a_page), 6),
    }


def write_metrics(path: Path, metrics: Iterable[Metric]) -> None:
    with replacing(path) as file:
        for name, value, timestamp in metrics:
            file.write(f"{name} {f'{value:f}'.rstrip('0').rstrip('.')} {timestamp}\n".encode())
