"""Sum up the verdicts on a sample's pages: its score, which is the mean of theirs, and the details for reports."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from statistics import fmean, mode
from typing import NamedTuple, TypedDict

from harness.addresses import page_key
from harness.judge.causes import Cause, group_causes, is_fault
from harness.judge.fields import field_named
from harness.judge.verdicts import Verdict, fails_outright
from harness.records.content import fingerprint
from harness.records.observations import SampleScore
from harness.records.outcomes import DECIDING, is_unbuilt

# Raise it when an outcome, a check, a score or a cause would be judged otherwise. No page is parsed again.
RULES = 12


class Grade(IntEnum):
    """How bad a field's fault is, in an order that can be compared: the three severities, and one grade at each end."""

    DOUBTFUL = 0  # The page counts neither as faulty nor as sound.
    MINOR = 1
    MAJOR = 2
    TOTAL = 3
    FAILED = 4  # It crashed, or a core field has nothing. No rule is needed to see that.


class PageScore(NamedTuple):
    """As much of one page's verdict as is needed to tell whether its host has changed."""

    address: str  # a short hash of the page's address
    capture: str  # a short hash of its address and its text
    score: int
    is_checked: bool  # by today's rules
    faults: Mapping[str, tuple[Grade, int]]  # with the points that each field loses

    @property
    def known_faults(self) -> Mapping[str, tuple[Grade, int]]:
        """The faults that are certain by today's rules."""
        least = Grade.MINOR if self.is_checked else Grade.FAILED
        return {field: (grade, points) for field, (grade, points) in self.faults.items() if grade >= least}

    def can_show(self, field: str, grade: Grade) -> bool:
        """Tell whether this page is evidence for or against a fault of that grade in a field.

        An outright failure is always known. Any other grade needs a page that was checked, with no doubt on that field.
        """
        is_doubtful = field in self.faults and self.faults[field][0] == Grade.DOUBTFUL
        return grade == Grade.FAILED or (self.is_checked and not is_doubtful)


class Detail(TypedDict):
    """What is known of a sample's result beyond its score."""

    causes: list[Cause]
    losses: list[tuple[dict[str, int], int]]  # the points that a page loses by field, and how many pages are alike
    states: dict[str, dict[str, int]]  # for each field, the pages in each state
    unstated: dict[str, int]  # the fields that most pages do not state, each with the position of one such page
    steps: dict[str, float]  # the library's CPU seconds by step, in all
    cold_pages: int  # whose time may include what a process does only once
    pages: list[PageScore]
    unsound: list[tuple[list[str], int]]  # the fields with no value or a grave fault, and on how many pages
    accepted: list[tuple[str, str, int]]  # each accepted field and kind that it has, and on how many pages


def score_sample(verdicts: Mapping[int, Verdict]) -> tuple[SampleScore, Detail]:
    """Sum up the verdicts on a sample, which are given by position."""
    scores = {}  # by position, of the pages that count
    for position, verdict in verdicts.items():
        points = verdict.score
        if points is not None:
            scores[position] = points
    causes = group_causes(verdicts)
    return _summary(verdicts, scores, causes), _detail(verdicts, scores, causes)


def _summary(verdicts: Mapping[int, Verdict], scores: Mapping[int, int], causes: list[Cause]) -> SampleScore:
    """Give a sample's score, page counts and costs."""
    counted = [verdicts[position] for position in scores]
    outcomes = Counter(verdict.outcome for verdict in verdicts.values() if not verdict.page.skipped)
    releases = [verdict.measured_with for verdict in counted]
    return SampleScore(
        success=outcomes["success"],
        partial=outcomes["partial"],
        error=outcomes["error"],
        needs_network=outcomes["needs-network"],
        suspect=sum(map(_has_costly_suspect, counted)),
        unchecked=sum(not verdict.is_checked for verdict in counted),
        score=fmean(scores.values()) if scores else None,
        duration=round(sum(verdict.parse.duration for verdict in counted), 6),
        memory=max((verdict.parse.memory for verdict in counted), default=0),
        measured_with=mode(releases) if releases else "",
        faults_json=json.dumps(_faulty_pages_by_field(causes)),
        coverage_json=json.dumps(_coverage(counted), separators=(",", ":")),
    )


def _detail(verdicts: Mapping[int, Verdict], scores: Mapping[int, int], causes: list[Cause]) -> Detail:
    """Gather what the reports need beyond the score. To keep it small, pages that are alike are only counted."""
    counted = [verdicts[position] for position in scores]
    fields = counted[0].fields if counted else ()
    pages_by_losses = Counter(tuple(verdict.losses.items()) for verdict in counted)
    pages_by_unsound_fields = Counter(map(_unsound_fields, counted))
    pages_by_accepted_fault = Counter(_accepted(counted))
    seconds_by_step: Counter[str] = Counter()
    for verdict in counted:
        seconds_by_step.update(verdict.parse.steps)
    return {
        "causes": causes,
        "losses": [(dict(losses), pages) for losses, pages in pages_by_losses.items() if losses],
        "states": {field: Counter(verdict.fields[field].state for verdict in counted) for field in fields},
        "unstated": _unstated({position: verdicts[position] for position in scores}),
        "steps": {step: round(seconds, 5) for step, seconds in seconds_by_step.items()},
        "cold_pages": sum(not verdict.parse.errors.get("is_warm") for verdict in counted),
        "pages": [_page_score(verdicts[position], points) for position, points in scores.items()],
        "unsound": [(list(unsound), pages) for unsound, pages in pages_by_unsound_fields.items()],
        "accepted": [(field, kind, pages) for (field, kind), pages in pages_by_accepted_fault.items()],
    }


def _unsound_fields(verdict: Verdict) -> tuple[str, ...]:
    """Give the fields of a page that have no value or a grave fault."""
    return tuple(field for field, result in verdict.fields.items() if not result.is_sound)


def _has_costly_suspect(verdict: Verdict) -> bool:
    return any(result.check.suspect and result.loss for result in verdict.fields.values())


def _page_score(verdict: Verdict, score: int) -> PageScore:
    """Reduce a verdict to the grade and the lost points of each faulty field."""
    faults = {}
    for field, result in verdict.fields.items():
        if fails_outright(field, result.state) or (field in DECIDING and is_unbuilt(verdict.parse)):
            faults[field] = Grade.FAILED, 100
        elif result.loss:
            grade = Grade.DOUBTFUL if result.check.is_doubtful else Grade[result.check.severity.upper()]
            faults[field] = grade, result.loss
        elif field in DECIDING and not result.is_given and result.check.check == "unchecked":
            # No rules have seen this page. The guess costs nothing, and only says which pages to fetch again.
            faults[field] = Grade.MAJOR, field_named(field).points
    address, capture = fingerprint(page_key(verdict.page.url)), fingerprint(verdict.page.page_id)
    return PageScore(address[:10], capture[:6], score, verdict.is_checked, faults)


def _accepted(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, str]]:
    """Yield the field and the kind of each accepted fault, once for each page that has it."""
    for verdict in verdicts:
        for field, result in verdict.fields.items():
            if result.accepted:
                yield from ((field, kind) for kind in result.accepted.kinds if kind not in result.check.kinds)


def accepted_in(detail: Detail | None) -> dict[tuple[str, str], int]:
    """Say on how many pages each accepted field and kind is found."""
    return {(field, kind): pages for field, kind, pages in detail["accepted"]} if detail else {}


def faults_in(score: SampleScore) -> dict[str, int]:
    """Say on how many pages each field loses points, the costliest first. Slips and doubts are left out."""
    return dict(json.loads(score.faults_json))


def _faulty_pages_by_field(causes: list[Cause]) -> dict[str, int]:
    pages: dict[str, set[int]] = {}
    for cause in filter(is_fault, causes):
        for field in cause["fields"]:
            pages.setdefault(field, set()).update(cause["pages"])
    return {field: len(positions) for field, positions in pages.items()}


def _coverage(verdicts: Sequence[Verdict]) -> dict[str, list[int]]:
    """Count for each field the pages on which it is given, on which it is stated, and on which only stated."""
    coverage = {}
    for field in verdicts[0].fields if verdicts else ():
        results = [verdict.fields[field] for verdict in verdicts]
        given = sum(result.is_given for result in results)
        stated = sum(result.is_stated for result in results)
        only_stated = sum(result.is_stated and not result.is_given for result in results)
        coverage[field] = [given, stated, only_stated]
    return coverage


def _unstated(verdicts: Mapping[int, Verdict]) -> dict[str, int]:
    """Find the deciding fields that most pages do not state, each with the position of the first such page."""
    pages: dict[str, list[int]] = {}
    for position, verdict in verdicts.items():
        for field, result in verdict.fields.items():
            if field in DECIDING and result.check.check == "unstated":
                pages.setdefault(field, []).append(position)
    return {field: positions[0] for field, positions in pages.items() if 2 * len(positions) > len(verdicts)}
