"""How one environment did on one sample. Summaries are kept, because the chart needs hundreds of thousands."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any, NamedTuple, TypedDict

from harness.judge.causes import Cause, group_causes
from harness.judge.outcomes import Verdict, judge_sample
from harness.records.content import Sample
from harness.store.store import Store

# Raise it when an outcome, a score, a suspect value or a cause would be judged otherwise. No page is parsed again.
RULES = 1


class Detail(TypedDict):
    coverage: dict[str, dict[str, int]]  # for each field, the pages in each state
    causes: list[Cause]


class SampleScore(NamedTuple):
    is_final: bool  # no parse is still to come, or may be replaced
    success: int
    partial: int
    error: int
    needs_network: int
    suspect: int
    score: float | None
    duration: float
    memory: int
    faults_json: str
    detail: int

    @property
    def pages(self) -> int:
        return self.success + self.partial + self.error

    @property
    def time_a_page(self) -> float:
        return self.duration / self.pages

    @property
    def is_result(self) -> bool:
        return bool(self.pages or self.needs_network)

    @property
    def faults(self) -> dict[str, int]:
        """On how many pages each field lowered the score, the worst first."""
        return dict(json.loads(self.faults_json))


def summaries_of(store: Store, host: str, needed: Iterable[tuple[int, int]]) -> dict[tuple[int, int], SampleScore]:
    """All of a host's summaries by sample and environment, with those `needed` among them."""
    rows = store.execute("SELECT * FROM summaries WHERE host = ?", (host,)).fetchall()
    found = {(row[1], row[2]): SampleScore(*row[4:]) for row in rows if row[3] == RULES}
    if missing := {*needed, *((row[1], row[2]) for row in rows)} - found.keys():
        with store.transaction():
            found |= {pair: _make(store, pair[0], store.sample(pair[0]), pair[1]) for pair in sorted(missing)}
    return found


def summary_of(store: Store, host: str, sample: int, environment: int) -> SampleScore:
    row = store.execute(
        "SELECT * FROM summaries WHERE host = ? AND sample = ? AND environment = ? AND rules = ?",
        (host, sample, environment, RULES),
    ).fetchone()
    return SampleScore(*row[4:]) if row else _make(store, sample, store.sample(sample), environment)


def detail_of(store: Store, summary: SampleScore) -> Detail:
    detail: Detail = store.blob(summary.detail)
    return detail


def _make(store: Store, sample_key: int, sample: Sample, environment: int) -> SampleScore:
    with store.transaction():
        parses = store.parses(environment, sample)
        verdicts = judge_sample(sample, parses)
        causes = group_causes(verdicts)
        counted = [verdict for verdict in verdicts.values() if verdict.score is not None]
        outcomes = Counter(verdict.outcome for verdict in verdicts.values())
        summary = SampleScore(
            is_final=len(parses) == len(sample.recipes) and not any(p.errors["stop"] for p in parses.values()),
            success=outcomes["success"],
            partial=outcomes["partial"],
            error=outcomes["error"],
            needs_network=outcomes["needs-network"],
            suspect=sum(bool(verdict.suspects) for verdict in counted),
            score=fmean(verdict.score or 0 for verdict in counted) if counted else None,
            duration=round(sum(verdict.parse.duration for verdict in counted), 6),
            memory=max((verdict.parse.memory for verdict in counted), default=0),
            faults_json=json.dumps(_faults(causes)),
            detail=store.put_blob({"coverage": _coverage(counted), "causes": causes}),
        )
        row: tuple[Any, ...] = (sample.host, sample_key, environment, RULES, *summary)
        store.execute(f"INSERT OR REPLACE INTO summaries VALUES ({','.join('?' * len(row))})", row)
    return summary


def _faults(causes: list[Cause]) -> dict[str, int]:
    pages: dict[str, set[int]] = {}
    for cause in causes:
        for field in cause["fields"] if cause["decides"] else ():
            pages.setdefault(field, set()).update(cause["pages"])
    return {field: len(positions) for field, positions in pages.items()}


def _coverage(verdicts: list[Verdict]) -> Mapping[str, Mapping[str, int]]:
    fields = verdicts[0].states if verdicts else ()
    return {field: Counter(verdict.states[field] for verdict in verdicts) for field in fields}
