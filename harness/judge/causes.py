"""Group a sample's faults by cause, and say in words what a cause is.

A `Fault` (see faults.py) is about one field of one page. A `Cause` is the same fault on all pages that have it, and is
what reports list. Two faults count as the same if they have the same *signature*. Grouping first gathers the pages on
which a field has one signature, and then joins the fields that have it on the same pages. A page is named by its
position in the sample.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, get_args

from harness.judge.corrections import Correction, corrections_of
from harness.judge.evidence import Side, evidence_lines, side_by_side
from harness.judge.faults import FailureKind, Fault, faults_of, names_a_line
from harness.judge.owners import Owner, owner
from harness.judge.verdicts import FieldResult, Verdict
from harness.phrases import some_of
from harness.records.checks import Call, Severity
from harness.records.outcomes import CORE
from harness.records.parsing import BUILDING

# The dashboard is published, so a cause keeps only short excerpts of a page.
_LONGEST_EXCERPT = 70  # characters
_MOST_LINES = 2  # of evidence as text
_MOST_ROWS = 30  # of evidence as a table
_MOST_FIELDS = 3
# A cause that costs a host less than this many points is a slip.
SLIP_UNDER = 2
_MOST_LOSS_PER_PAGE = 100  # points
_PAGES_IN_A_LETTER = 3
_IN_PLAIN_WORDS = {"tag": "HTML left in the text", "entity": "an HTML code such as &amp; left in the text"}
_Results = Mapping[str, FieldResult]  # of one page, by field


class Cause(TypedDict):
    """The same fault, over the pages of a sample. The keys that a `Fault` has too mean the same here."""

    fields: list[str]  # the core fields first
    kind: FailureKind
    what: str
    message: str
    place: str
    shared_place: str
    pages: list[int]  # positions in the sample; the first page is the example
    loss: int  # the points that it costs those pages, in all
    evidence: list[str]  # from the example page
    is_located: bool  # on most of its pages, tardir found where the page states the fields
    sides: list[Side]  # the evidence again, for tables
    as_markup: bool  # on most of its pages, the scraper gave just what the markup says
    is_slip: bool  # it costs too little to make the host faulty
    is_doubtful: bool  # only a guess at the page's text speaks for it
    corrections: list[list[Correction]]  # for each of its first pages, if the site is the owner
    function: str
    call: Sequence[Any]  # see `call_of`
    severities: dict[str, Severity]  # the gravest of each field
    acceptable: list[tuple[str, str]]  # each field and `FieldCheck.kind` on its pages that a team may accept


def owner_of(cause: Cause) -> Owner:
    """Say whose work a cause is. Its title, the blame, the to-do list and the letter all follow this."""
    return owner(cause["what"], as_markup=cause["as_markup"], in_shared_code=bool(cause["function"]))


def call_of(cause: Cause) -> Call | None:
    """Give the smallest call that shows a cause in shared code."""
    return Call(*cause["call"]) if cause["call"] else None


def to_accept(cause: Cause) -> list[tuple[str, str]]:
    """Give the pairs of field and `FieldCheck.kind` that a team must list to accept this cause, and no other cause."""
    acceptable = cause["acceptable"]
    if cause["kind"] == "differs":
        # A value can differ in several ways at once. This cause is only the one that `what` names, as "lacks lines".
        return [(field, difference) for field, difference in acceptable if difference == cause["what"]]
    return acceptable if cause["loss"] else []  # A lacking value that costs nothing needs no accepting.


def is_fault(cause: Cause) -> bool:
    """Whether a cause makes its host faulty: it costs points, and is neither a slip nor doubtful."""
    return bool(cause["loss"]) and not cause["is_slip"] and not cause["is_doubtful"]


def is_worth_a_look(cause: Cause) -> bool:
    """Whether a cause would make its host faulty if it were certain."""
    return bool(cause["loss"] and cause["is_doubtful"]) and not cause["is_slip"]


def describe(cause: Cause, most_fields: int = 99) -> str:
    """Say what fails and where to mend it, as in "title: AttributeError at example.py:12".

    A fault of the site's has no place in the library.
    """
    fields = cause["fields"]
    names = ["the scraper" if field == BUILDING else field for field in fields]
    what = _IN_PLAIN_WORDS.get(cause["what"], cause["what"])
    title = f"{some_of(names, most_fields)}: {what}"
    if owner_of(cause) == "site":
        return f"{title} in the site's markup"
    if call := call_of(cause):
        if call.plugin:
            return f"{title} from the markup of {call.plugin}; mend {call.where}"
        return f"{title} in {call.where}"
    place = cause["place"] or cause["shared_place"]
    if not place:
        return title
    if names_a_line(place):
        return f"{title} at {place}"
    methods = [f"{field}()" for field in fields]
    return f"{title}; write {some_of(methods, most_fields)} in {place}"


class _FaultSignature(NamedTuple):
    """What two faults must share to count as the same: all but the field, and the message, which varies by page."""

    kind: FailureKind
    what: str
    place: str
    shared_place: str
    function: str
    is_doubtful: bool
    owner: Owner

    @classmethod
    def of(cls, fault: Fault) -> "_FaultSignature":
        return cls(
            fault.kind, fault.what, fault.place, fault.shared_place, fault.function, fault.is_doubtful, fault.owner
        )


class _Pattern(NamedTuple):
    """What the faults of several fields must share to be one cause."""

    signature: _FaultSignature
    pages: tuple[int, ...]
    # The field, if the site is the owner. Such faults are never joined: each has its own paragraph in the letter.
    site_field: str | None


class _FaultGroup(NamedTuple):
    """The faults that become one cause."""

    fault: Fault  # the first one found, which stands for all
    pages: list[int]
    fields: list[str]


def group_causes(verdicts: Mapping[int, Verdict]) -> list[Cause]:
    """Group a sample's faults, the costliest first. Fields that fail in one way on the same pages are one cause."""
    losses = {position: verdict.losses for position, verdict in verdicts.items()}
    scored_pages = sum(verdict.score is not None for verdict in verdicts.values())
    groups = _join_fields(_gather_pages(verdicts), losses)
    causes = [_cause(group, verdicts, losses, scored_pages) for group in groups]
    return sorted(causes, key=_costliest_first)


def _costliest_first(cause: Cause) -> tuple[int, bool, list[str]]:
    """Sort by loss. At equal loss, a cause with a core field goes first, and then the fields' names decide."""
    lacks_core_field = cause["fields"][0] not in CORE
    return -cause["loss"], lacks_core_field, cause["fields"]


def _gather_pages(verdicts: Mapping[int, Verdict]) -> list[_FaultGroup]:
    """Give a group for each field and signature, with the pages that have it."""
    groups: dict[tuple[str, _FaultSignature], _FaultGroup] = {}
    for position, verdict in verdicts.items():
        for fault in faults_of(verdict):
            if verdict.page.skipped and not _counts_without_recipe(fault):
                continue
            key = fault.field, _FaultSignature.of(fault)
            if key not in groups:
                groups[key] = _FaultGroup(fault, pages=[], fields=[fault.field])
            groups[key].pages.append(position)
    return list(groups.values())


def _counts_without_recipe(fault: Fault) -> bool:
    """Tell whether a fault counts on a page that is no recipe. Only a crash in what every recipe needs does."""
    return fault.kind in ("crash", "stopped") and fault.field in (BUILDING, *CORE)


def _join_fields(groups: Sequence[_FaultGroup], losses: Mapping[int, Mapping[str, int]]) -> list[_FaultGroup]:
    """Join the groups of single fields that have the same signature on the same pages.

    A field that costs no points is left out if a costly field has the same pattern. It is an optional field that is
    built on the failing one, as instructions_list is on instructions, and tells nothing new.
    """

    def is_costly(group: _FaultGroup) -> bool:
        return group.fault.kind != "needs-network" and group.fault.field in losses[group.pages[0]]

    costly_patterns = {_pattern_of(group) for group in groups if is_costly(group)}
    joined: dict[_Pattern, _FaultGroup] = {}
    for group in groups:
        pattern = _pattern_of(group)
        if pattern in costly_patterns and not is_costly(group):
            continue
        if pattern not in joined:
            joined[pattern] = _FaultGroup(group.fault, group.pages, fields=[])
        joined[pattern].fields.extend(group.fields)
    return list(joined.values())


def _pattern_of(group: _FaultGroup) -> _Pattern:
    site_field = group.fault.field if group.fault.owner == "site" else None
    return _Pattern(_FaultSignature.of(group.fault), tuple(group.pages), site_field)


def _cause(
    group: _FaultGroup, verdicts: Mapping[int, Verdict], losses: Mapping[int, Mapping[str, int]], scored_pages: int
) -> Cause:
    """Make a group's cause, with its cost and evidence. `scored_pages` counts those of the whole sample."""
    fault = group.fault
    fields = sorted(group.fields, key=lambda field: field not in CORE)  # core fields first
    evidence_fields = _evidence_fields(fields, verdicts[group.pages[0]])
    loss = _loss_of(group, losses)

    located_pages = 0
    copying_markup = []  # the pages on which the scraper gave just what the markup says
    other_pages = []
    for page in group.pages:
        checks = [verdicts[page].fields[field].check for field in evidence_fields]
        if checks and all(check.where for check in checks):
            located_pages += 1
        if checks and all(check.as_markup for check in checks):
            copying_markup.append(page)
        else:
            other_pages.append(page)
    mostly_copies_markup = len(copying_markup) > len(other_pages)
    # The first page is the example, so it must be like the majority.
    pages = copying_markup + other_pages if mostly_copies_markup else other_pages + copying_markup

    results_by_page = [verdicts[page].fields for page in pages]
    example = {field: results_by_page[0][field] for field in evidence_fields[:_MOST_FIELDS]}
    checked_fields = [field for field in evidence_fields if field in fields]  # none if the whole scraper failed
    return {
        "fields": fields,
        "kind": fault.kind,
        "what": fault.what,
        "message": fault.message,
        "place": fault.place,
        "shared_place": fault.shared_place,
        "pages": pages,
        "loss": loss,
        "evidence": _evidence_as_text(example),
        "is_located": located_pages > len(pages) / 2,
        "sides": _evidence_as_table(example) if loss or fault.kind == "differs" else [],
        "as_markup": mostly_copies_markup,
        "corrections": _corrections(fields[0], results_by_page) if fault.owner == "site" else [],
        "function": fault.function,
        "call": _shortest_call(fault, results_by_page),
        "severities": {field: _gravest_severity(field, results_by_page) for field in checked_fields},
        "acceptable": _acceptable(checked_fields, results_by_page),
        "is_doubtful": fault.is_doubtful,
        "is_slip": 0 < loss < SLIP_UNDER * scored_pages,
    }


def _evidence_fields(fields: list[str], verdict: Verdict) -> Sequence[str]:
    """Choose the fields to show evidence for: the faulty ones, or the core fields if the whole scraper failed."""
    if verdict.page.skipped:
        return ()  # A page that is no recipe states nothing.
    return CORE if fields == [BUILDING] else fields


def _loss_of(group: _FaultGroup, losses: Mapping[int, Mapping[str, int]]) -> int:
    """Add up the points that a group's fields lose on its pages."""
    if group.fault.kind == "needs-network":
        return 0  # Such pages have no score.
    total = 0
    for page in group.pages:
        points = sum(losses[page].get(field, 0) for field in group.fields)
        total += min(points, _MOST_LOSS_PER_PAGE)
    return total


def _evidence_as_text(example: _Results) -> list[str]:
    lines: list[str] = []
    for field, result in example.items():
        lines += evidence_lines(field, result, longest=_LONGEST_EXCERPT, most_lines=_MOST_LINES)
    return lines


def _evidence_as_table(example: _Results) -> list[Side]:
    sides: list[Side] = []
    for field, result in example.items():
        if result.check.is_fault:
            sides += side_by_side(field, result, longest=_LONGEST_EXCERPT, most_rows=_MOST_ROWS)
    return sides


def _corrections(field: str, results_by_page: Sequence[_Results]) -> list[list[Correction]]:
    """Say what the site would have to change, on each of the pages that a letter names."""
    return [corrections_of(field, results[field].check) for results in results_by_page[:_PAGES_IN_A_LETTER]]


def _shortest_call(fault: Fault, results_by_page: Sequence[_Results]) -> Sequence[Any]:
    """Choose the shortest of the pages' calls that show a fault in shared code. It is empty if there is none."""
    if not fault.function or fault.field == BUILDING:
        return ()
    checks = [results[fault.field].check for results in results_by_page]
    calls = [check.call for check in checks if check.call]
    return min(calls, key=lambda call: len(Call(*call).code), default=())


def _gravest_severity(field: str, results_by_page: Sequence[_Results]) -> Severity:
    mildest_first = get_args(Severity)
    return max((results[field].check.severity for results in results_by_page), key=mildest_first.index)


def _acceptable(fields: Sequence[str], results_by_page: Sequence[_Results]) -> list[tuple[str, str]]:
    """List each pair of field and `FieldCheck.kind` that a team may accept, once, in the order of the pages."""
    pairs: list[tuple[str, str]] = []
    for results in results_by_page:
        for field in fields:
            if results[field].is_acceptable:
                pairs += [(field, kind) for kind in results[field].check.kinds]
    return list(dict.fromkeys(pairs))
