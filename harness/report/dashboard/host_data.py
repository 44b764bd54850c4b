"""What the page shows when a host is opened."""

import shlex
from typing import Any

from harness.judge.causes import Cause, describe
from harness.judge.costs import joules
from harness.judge.scoring import Detail
from harness.records.content import Sample
from harness.records.outcomes import CORE, EXPECTED
from harness.report import wording
from harness.report.letter import letter_to_owner
from harness.trends.blame import HEADLINES
from harness.trends.history import HostHistory
from harness.trends.rows import Row
from harness.trends.status import HostStatus, in_words

_OTHER_PAGES_SHOWN = 20


def host_data(history: HostHistory, row: Row, detail: Detail | None, sample: Sample, made_up: bool) -> dict[str, Any]:
    """Gather a host's panel, given the detail and the sample of its latest result."""
    latest, source = row.latest, " --source demo" * made_up
    versions = {version for column in history.matrix.values() for version in column.scores}
    return {
        "host": row.host,
        "latest": _latest(latest),
        "blame": row.blame
        and [
            HEADLINES[row.blame.party],
            row.blame.reason,
            row.blame.since,
            row.blame.command and row.blame.command + source,
        ],
        "known_issues": [[issue.field, issue.reason, str(issue.expires), issue.link] for issue in row.known_issues],
        "command": _command(row.host, latest) + source if latest.sampling else None,
        "causes": [_cause(cause, sample) for cause in (detail["causes"] if detail else [])],
        "unstated": list(detail["unstated"]) if detail else [],
        "owner_note": detail and letter_to_owner(sample, detail["unstated"]),
        "coverage": _coverage(detail),
        "other_pages": [
            [page.url, page.skipped or f"{page.content} ({page.status})", page.target]
            for page in sample.pages
            if page.page_id not in sample.recipes
        ][:_OTHER_PAGES_SHOWN],
        "dates": [_date(status) for status in history.points],
        "versions": sorted(versions, key=history.timeline.order.__getitem__, reverse=True),
        "matrix": [
            [
                str(min(column.captured)),
                {version: [found.score, found.pages] for version, found in column.scores.items()},
            ]
            for column in history.matrix.values()
        ],
    }


def _command(host: str, latest: HostStatus) -> str:
    release = ["--releases", latest.version] if latest.version else []
    return shlex.join(["tardir", "debug", host, "--content-date", str(latest.day), *release])


def _latest(latest: HostStatus) -> dict[str, Any]:
    found: dict[str, Any] = {"day": str(latest.day), "state": wording.state(latest), "moved_to": latest.moved_to}
    if sampling := latest.sampling:
        found |= {"source": sampling.source, "crawl": sampling.crawl, "age": latest.age}
        found |= {"counts": sampling.tally.counts, "complete": bool(sampling.is_complete)}
    if (summary := latest.summary) and summary.pages:
        found["parse"] = {
            "version": latest.version,
            "score": summary.score,
            "outcomes": {name: getattr(summary, name) for name in ("success", "partial", "error", "suspect")},
            "unchecked": summary.unchecked,
            "time": wording.milliseconds(summary.time_a_page),
            "memory": wording.megabytes(summary.memory),
            "energy": f"{joules(summary.time_a_page):.2f} J",
            "measured_with": None if summary.measured_with == latest.version else summary.measured_with or "a checkout",
        }
    return found


def _cause(cause: Cause, sample: Sample) -> dict[str, Any]:
    return {
        "title": describe(cause),
        "message": cause["message"],
        "evidence": cause["evidence"],
        "costs": bool(cause["loss"]),
        "urls": [sample.pages[position].url for position in cause["pages"]],
    }


def _coverage(detail: Detail | None) -> list[tuple[str, str, dict[str, int]]]:
    fields = detail["states"] if detail else {}
    optional = sorted(fields.keys() - {*CORE, *EXPECTED})
    groups = (("core", CORE), ("expected", EXPECTED), ("optional", optional))
    return [(field, group, fields[field]) for group, names in groups for field in names if field in fields]


def _date(status: HostStatus) -> list[Any]:
    summary = status.summary
    cost = [round(summary.time_a_page, 5), summary.memory] if summary and summary.pages else [None, None]
    words = "; ".join(filter(None, [in_words(status), wording.UNCHECKED * status.is_unchecked]))
    return [str(status.day), status.score, status.pages, status.version, words, status.age, *cost]
