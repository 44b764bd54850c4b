"""Group a sample's faults by cause: the field, what went wrong, and where in the library to mend it.

A `Fault` is about one field of one page. A `Cause` is the same fault on all pages that have it, and is what reports
list. *Shared code* is the part of the library that all scrapers use, such as `_utils.py` and the plugins.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, get_args

from harness.judge.corrections import Correction, corrections_of
from harness.judge.evidence import Side, evidence_lines, side_by_side
from harness.judge.owners import Owner, owner
from harness.judge.verdicts import FieldResult, Verdict
from harness.phrases import some_of
from harness.records.checks import Call, FieldCheck, Severity
from harness.records.outcomes import CORE
from harness.records.parsing import BUILDING, LIBRARY, ParseErrors, Raised

FailureKind = Literal["stopped", "crash", "missing", "empty", "declared", "differs", "needs-network"]
# The dashboard is published, so a cause keeps only short excerpts of a page.
_LONGEST_EXCERPT = 70  # characters
_MOST_LINES = 2  # of evidence as text
_MOST_ROWS = 30  # of evidence as a table
_MOST_FIELDS = 3
# A cause that costs a host less than this many points is a slip.
SLIP_UNDER = 2
_PAGES_IN_A_LETTER = 3
_IN_PLAIN_WORDS = {"tag": "HTML left in the text", "entity": "an HTML code such as &amp; left in the text"}


class Fault(NamedTuple):
    """What is wrong with one field of one page."""

    field: str
    kind: FailureKind
    what: str  # the exception, the limit, or how the value differs
    message: str
    place: str = ""  # "file.py:line" in a scraper, or only the scraper's file where it has no such method yet
    shared_place: str = ""  # where an exception was raised, if that is in shared code
    function: str = ""  # "file.py:name" of the shared code that is at fault
    is_doubtful: bool = False
    owner: Owner = "library"


class Cause(TypedDict):
    """Faults of one kind and place, over a sample."""

    fields: list[str]
    kind: FailureKind
    what: str
    message: str
    place: str
    shared_place: str
    pages: list[int]  # positions in the sample
    loss: int  # the points that it costs those pages, in all
    evidence: list[str]  # from the first of them
    is_located: bool  # on most of them, tardir found where the page states the fields
    sides: list[Side]  # the evidence again, for tables
    as_markup: bool  # on most of its pages, the scraper gave just what the markup says
    is_slip: bool  # it costs too little to make the host faulty
    is_doubtful: bool  # only a guess at the text speaks for it
    corrections: list[list[Correction]]  # for each of its first pages, if it is the site's
    function: str
    call: Sequence[Any]  # see `call_of`
    severities: dict[str, Severity]  # the gravest of each field
    acceptable: list[tuple[str, str]]  # the fields and kinds on its pages that a team may accept


def owner_of(cause: Cause) -> Owner:
    """Say whose work a cause is. Its title, the blame, the to-do list and the letter all follow this."""
    return owner(cause["what"], as_markup=cause["as_markup"], in_shared_code=bool(cause["function"]))


def call_of(cause: Cause) -> Call | None:
    """Give the smallest call that shows a cause in shared code."""
    return Call(*cause["call"]) if cause["call"] else None


def to_accept(cause: Cause) -> list[tuple[str, str]]:
    """Give the fields and kinds that a team must list as known issues to accept this cause, and no other."""
    faults = cause["acceptable"]
    if cause["kind"] == "differs":
        return [(field, kind) for field, kind in faults if kind == cause["what"]]
    return faults if cause["loss"] else []  # A gap that costs nothing needs no accepting.


def is_fault(cause: Cause) -> bool:
    """Whether a cause makes its host faulty: it costs points, and is neither a slip nor doubtful."""
    return bool(cause["loss"]) and not cause["is_slip"] and not cause["is_doubtful"]


def is_worth_a_look(cause: Cause) -> bool:
    """Whether a cause would make its host faulty if it were certain."""
    return bool(cause["loss"] and cause["is_doubtful"]) and not cause["is_slip"]


def faults_of(verdict: Verdict) -> Iterator[Fault]:
    """Yield a page's faults, those that cost nothing too."""
    errors = verdict.parse.errors
    if errors["asked_for"]:
        yield Fault(BUILDING, "needs-network", "needs the network", f"it asked for {errors['asked_for']}")
    elif stop := errors["stop"]:
        message = f"{stop['detail']} in {stop['field']}()" if stop["field"] else stop["detail"]
        yield Fault(BUILDING, "stopped", stop["cause"], message)
    elif BUILDING in errors["raised"]:
        yield _raised_fault(BUILDING, errors)
    else:
        for field, result in verdict.fields.items():
            if result.state == "crash" or (result.state == "missing" and result.check.is_fault):
                yield _with_check(_raised_fault(field, errors), result, errors)
            elif result.check.is_fault:
                kind, what, message = _describe_wrong_value(result)
                fault = _with_check(Fault(field, kind, what, message, _where_to_mend(field, errors)), result, errors)
                whose = owner(fault.what, as_markup=result.check.as_markup, in_shared_code=bool(fault.function))
                yield fault._replace(owner=whose)


def _with_check(fault: Fault, result: FieldResult, errors: ParseErrors) -> Fault:
    """Add whether a fault is doubtful, and the shared function at fault, if the scraper is seen to have used that."""
    fault = fault._replace(is_doubtful=result.check.is_doubtful and result.state != "crash")
    if not result.check.call:
        return fault
    file, _, function = result.check.call[0].partition(":")
    has_own_method = ":" in fault.place
    if raised := errors["raised"].get(fault.field):
        passed_the_file = any(path.endswith(file) for path, *_ in raised["frames"])
        is_used = not has_own_method and passed_the_file and raised["type"] != "RecipeSchemaNotFound"
    else:
        is_used = not has_own_method or (result.is_given and errors.get("helpers", {}).get(fault.field) == function)
    return fault._replace(function=result.check.call[0]) if is_used else fault


def costly_faults(verdict: Verdict) -> list[Fault]:
    """Give those of a page's faults that cost points."""
    losses = verdict.losses
    return [fault for fault in faults_of(verdict) if fault.field in losses]


def _describe_wrong_value(result: FieldResult) -> tuple[FailureKind, str, str]:
    """Give a `Fault`'s kind, what and message, for a field that is at fault without having raised."""
    if result.is_given:
        return "differs", result.check.kind or "differs from the page", ""
    if result.state == "n/a":
        return "declared", "declared not provided", ""
    return "empty", "empty", f"it gave {result.value!r:.40}" if result.state == "empty" else "it gave only a fallback"


def _is_shared(place: str) -> bool:
    """Whether a file of the library is shared code, as "_utils.py" and "plugins/x.py" are, and no scraper's own."""
    return place.startswith("_") or "/" in place


def _where_to_mend(field: str, errors: ParseErrors) -> str:
    """Give "file.py:line" of the scraper's own method for a field, or only its file if it inherits the method.

    The base class is not named, since a fix belongs in the scraper.
    """
    places = {name: (file.removeprefix(f"{LIBRARY}/"), line) for name, (file, line) in errors["defined_at"].items()}
    if field in places and not _is_shared(places[field][0]):
        return "{}:{}".format(*places[field])
    own_file = places.get("host", ("", 0))[0]  # Every scraper defines its host.
    return "" if _is_shared(own_file) else own_file


def _library_lines(raised: Raised) -> list[str]:
    """Name the lines of the library that an exception passed, innermost first."""
    frames = reversed(raised["frames"])
    return [f"{file.partition('/')[2]}:{line}" for file, line, _ in frames if file.startswith(f"{LIBRARY}/")]


def _raised_fault(field: str, errors: ParseErrors) -> Fault:
    """Describe a field's exception, with the innermost lines that it passed in the scraper and in shared code."""
    raised = earlier = errors["raised"][field]
    places = _library_lines(raised)
    shared_place = places[0] if places and _is_shared(places[0]) else ""
    while "during" in earlier:  # A plugin may catch the scraper's exception and raise its own.
        earlier = earlier["during"]
        places += _library_lines(earlier)
    place = next((place for place in places if not _is_shared(place)), _where_to_mend(field, errors))
    inner = [function for file, _, function in raised["frames"] if file.startswith(f"{LIBRARY}/")]
    function = f"{shared_place.partition(':')[0]}:{inner[-1]}" if shared_place and not raised["own"] else ""
    kind: FailureKind = "missing" if raised["own"] else "crash"
    return Fault(field, kind, raised["type"], raised["message"], place, shared_place, function)


def group_causes(verdicts: Mapping[int, Verdict]) -> list[Cause]:
    """Group a sample's faults, the costliest first. Fields that fail in one way on the same pages are one cause."""
    losses = {position: verdict.losses for position, verdict in verdicts.items()}
    groups: dict[_GroupKey, tuple[Fault, list[int], list[str]]] = {}  # the first fault, the pages and the fields
    for fault, pages in _pages_of_faults(verdicts):
        is_costly = fault.kind != "needs-network" and fault.field in losses[pages[0]]
        # Each of a site's faults is in one property of its markup, and has its own place in the letter.
        common = fault._replace(field=fault.field if fault.owner == "site" else "", message="")
        _, _, fields = groups.setdefault(_GroupKey(is_costly, common, tuple(pages)), (fault, pages, []))
        fields.append(fault.field)
    # An optional field that is built on a failing one, as instructions_list is, tells nothing new.
    redundant = {key._replace(is_costly=False) for key in groups if key.is_costly}
    scored = sum(verdict.score is not None for verdict in verdicts.values())
    causes = [_cause(*group, verdicts, losses, scored) for key, group in groups.items() if key not in redundant]
    return sorted(causes, key=lambda cause: (-cause["loss"], cause["fields"][0] not in CORE, cause["fields"]))


class _GroupKey(NamedTuple):
    """What the faults of several fields must have in common to be one cause."""

    is_costly: bool
    fault: Fault
    pages: tuple[int, ...]


def _pages_of_faults(verdicts: Mapping[int, Verdict]) -> list[tuple[Fault, list[int]]]:
    """Give each fault once, with the positions of its pages. Faults that differ only in their message are one."""
    found: dict[Fault, tuple[Fault, list[int]]] = {}
    for position, verdict in verdicts.items():
        for fault in faults_of(verdict):
            # On a page that is no recipe, only a crash in what every recipe needs says something of the scraper.
            if not verdict.page.skipped or (fault.kind in ("crash", "stopped") and fault.field in (BUILDING, *CORE)):
                _, pages = found.setdefault(fault._replace(message=""), (fault, []))
                pages.append(position)
    return list(found.values())


def _cause(
    fault: Fault,
    pages: list[int],
    fields: list[str],
    verdicts: Mapping[int, Verdict],
    losses: Mapping[int, Mapping[str, int]],
    scored: int,
) -> Cause:
    """Make the cause of a fault that `fields` have on `pages`. `scored` counts the sample's scored pages."""
    fields = sorted(fields, key=lambda field: field not in CORE)
    # The fields whose evidence is shown. A page that is no recipe has none.
    shown: Sequence[str] = CORE if fields == [BUILDING] else fields
    if verdicts[pages[0]].page.skipped:
        shown = ()

    def checks_on(page: int) -> list[FieldCheck]:
        return [verdicts[page].fields[field].check for field in shown]

    located = [page for page in pages if shown and all(check.where for check in checks_on(page))]
    costs = (min(100, sum(losses[page].get(field, 0) for field in fields)) for page in pages)
    loss = 0 if fault.kind == "needs-network" else sum(costs)
    as_markup = [page for page in pages if shown and all(check.as_markup for check in checks_on(page))]
    is_of_markup = 2 * len(as_markup) > len(pages)
    # The first page is the example, so it must be like the majority.
    pages = sorted(pages, key=lambda page: (page in as_markup) != is_of_markup)
    example = verdicts[pages[0]].fields
    results = [(field, verdicts[page].fields[field]) for page in pages for field in shown if field in fields]
    calls = (verdicts[page].fields[fault.field].check.call for page in pages if fault.function and fault.field)
    return {
        "fields": fields,
        "kind": fault.kind,
        "what": fault.what,
        "message": fault.message,
        "place": fault.place,
        "shared_place": fault.shared_place,
        "pages": pages,
        "loss": loss,
        "evidence": [
            line
            for field in shown[:_MOST_FIELDS]
            for line in evidence_lines(field, example[field], longest=_LONGEST_EXCERPT, most_lines=_MOST_LINES)
        ],
        "is_located": 2 * len(located) > len(pages),
        "sides": [
            side
            for field in shown[:_MOST_FIELDS]
            if example[field].check.is_fault and (loss or fault.kind == "differs")
            for side in side_by_side(field, example[field], longest=_LONGEST_EXCERPT, most_rows=_MOST_ROWS)
        ],
        "as_markup": is_of_markup,
        "corrections": [
            corrections_of(fields[0], verdicts[page].fields[fields[0]].check)
            for page in pages[:_PAGES_IN_A_LETTER]
            if fault.owner == "site"
        ],
        "function": fault.function,
        "call": min(filter(None, calls), key=lambda call: len(Call(*call).code), default=()),
        "severities": {
            field: max((found.check.severity for name, found in results if name == field), key=get_args(Severity).index)
            for field in dict.fromkeys(name for name, _ in results)
        },
        "acceptable": list(
            dict.fromkeys(
                (field, kind) for field, found in results if found.is_acceptable for kind in found.check.kinds
            )
        ),
        "is_doubtful": fault.is_doubtful,
        "is_slip": 0 < loss < SLIP_UNDER * scored,
    }


def describe(cause: Cause, most_fields: int = 99) -> str:
    """Say what fails and where to mend it, as in "title: AttributeError at example.py:12".

    A fault of the site's has no place in the library.
    """
    fields, place = cause["fields"], cause["place"] or cause["shared_place"]
    what = _IN_PLAIN_WORDS.get(cause["what"], cause["what"])
    title = f"{some_of([field or 'the scraper' for field in fields], most_fields)}: {what}"
    if owner_of(cause) == "site":
        return f"{title} in the site's markup"
    if call := call_of(cause):
        if call.plugin:
            return f"{title} from the markup of {call.plugin}; mend {call.where}"
        return f"{title} in {call.where}"
    if place and ":" not in place:
        return f"{title}; write {some_of([f'{field}()' for field in fields], most_fields)} in {place}"
    return f"{title} at {place}" if place else title
