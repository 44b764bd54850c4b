"""What the page shows when a host is opened."""

import shlex
from typing import Any

from harness.judge.causes import Cause, describe
from harness.judge.costs import joules
from harness.records.content import Sample
from harness.records.outcomes import CORE, EXPECTED
from harness.report import wording
from harness.store.store import Store
from harness.trends.blame import HEADLINES, markup_evidence, note_to_owner
from harness.trends.dashboard_data import Row
from harness.trends.history import HostHistory
from harness.trends.status import HostStatus, in_words
from harness.trends.summaries import Detail

_OTHER_PAGES_SHOWN = 20


def host_data(store: Store, history: HostHistory, row: Row, detail: Detail | None) -> dict[str, Any]:
    latest = row.latest
    sample = store.sample(latest.check.sample) if latest.check else Sample(row.host, ())
    causes = detail["causes"] if detail else []
    # Dates that fell back to the same crawl have the same pages, and share a column.
    columns = {s.check.sample: s for s in reversed(history.standings) if s.check and s.check.sample in history.matrix}
    versions = {version for results in history.matrix.values() for version in results}
    return {
        "host": row.host,
        "latest": _latest(latest),
        "blame": row.blame and [HEADLINES[row.blame.party], row.blame.reason],
        "command": _command(row.host, latest, store.made_up) if latest.check else None,
        "causes": [_cause(cause, sample) for cause in causes],
        "owner_note": note_to_owner(row.host, causes, sample),
        "coverage": _coverage(detail),
        "other_pages": [
            [page.url, page.skipped or f"{page.content} ({page.status})", page.target]
            for page in sample.pages
            if not page.page_id
        ][:_OTHER_PAGES_SHOWN],
        "dates": [_date(standing) for standing in history.standings],
        "versions": sorted(versions, key=history.order.__getitem__, reverse=True),
        "matrix": [
            [standing.day.isoformat(), {v: [s.score, s.pages] for v, s in history.matrix[key].items()}]
            for key, standing in sorted(columns.items(), key=lambda column: column[1].day)
        ],
    }


def _command(host: str, latest: HostStatus, made_up: bool) -> str:
    release = ["--releases", latest.version] if latest.version else []
    source = ["--source", "demo"] if made_up else []
    return shlex.join(["tardir", "debug", host, "--content-date", str(latest.day), *release, *source])


def _latest(latest: HostStatus) -> dict[str, Any]:
    found: dict[str, Any] = {"day": str(latest.day), "state": wording.state(latest), "moved_to": latest.moved_to}
    if check := latest.check:
        found |= {"source": check.source, "crawl": check.crawl, "age": latest.age, "counts": check.tally["counts"]}
        found["complete"] = check.complete
    if (summary := latest.summary) and summary.pages:
        a_page = summary.time_a_page
        found["parse"] = {
            "version": latest.version,
            "score": summary.score,
            "outcomes": {name: getattr(summary, name) for name in ("success", "partial", "error", "suspect")},
            "time": wording.milliseconds(a_page),
            "memory": wording.megabytes(summary.memory),
            "energy": f"{joules(a_page):.2f} J",
        }
    return found


def _cause(cause: Cause, sample: Sample) -> dict[str, Any]:
    return {
        "title": describe(cause),
        "message": cause["message"],
        "evidence": markup_evidence(cause) if cause["decides"] else "This does not lower the score.",
        "urls": [sample.pages[position].url for position in cause["pages"]],
    }


def _coverage(detail: Detail | None) -> list[tuple[str, str, dict[str, int]]]:
    fields = detail["coverage"] if detail else {}
    optional = sorted(fields.keys() - {*CORE, *EXPECTED})
    groups = (("core", CORE), ("expected", EXPECTED), ("optional", optional))
    return [(field, group, fields[field]) for group, names in groups for field in names if field in fields]


def _date(standing: HostStatus) -> list[Any]:
    summary = standing.summary
    cost = [round(summary.time_a_page, 5), summary.memory] if summary and summary.pages else [None, None]
    return [
        str(standing.day),
        standing.score,
        standing.pages,
        standing.version,
        in_words(standing),
        standing.age,
        *cost,
    ]
