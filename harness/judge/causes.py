"""Failures grouped by cause: the field, the exception, and the line of the library."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypedDict

from harness.judge.outcomes import Verdict
from harness.phrases import some_of
from harness.records.outcomes import CORE, DECIDING
from harness.records.parsing import BUILDING, LIBRARY, Raised

Kind = Literal["stopped", "crash", "missing", "empty", "suspect", "needs-network"]


class Fault(NamedTuple):
    field: str
    kind: Kind
    what: str  # the exception, the limit, or the kind of suspect value
    message: str
    place: str = ""  # "file.py:line" in the host's own scraper, or else in shared code
    shared_place: str = ""  # where it was raised, if that is in shared code

    @property
    def decides(self) -> bool:
        return self.kind != "needs-network" and (self.kind != "crash" or self.field in DECIDING | {BUILDING})


class Cause(TypedDict):
    fields: list[str]
    kind: Kind
    what: str
    message: str
    place: str
    shared_place: str
    decides: bool  # whether it lowers the score
    pages: list[int]  # positions in the sample
    loss: int  # the points that those pages lost, in all
    held: list[str]  # the fields that the markup of most of those pages gives
    unmarked: bool  # most of those pages have no Recipe markup


def _is_shared(place: str) -> bool:
    return place.startswith("_") or "/" in place


def _places(raised: Raised) -> list[str]:
    """Within the library, innermost first."""
    frames = reversed(raised["frames"])
    return [f"{file.partition('/')[2]}:{line}" for file, line, _ in frames if file.startswith(f"{LIBRARY}/")]


def _raised_fault(field: str, raised: Raised) -> Fault:
    places = _places(raised)
    innermost = places[0] if places else ""
    earlier = raised
    while "during" in earlier:  # A plugin may catch the scraper's exception and raise its own.
        earlier = earlier["during"]
        places += _places(earlier)
    place = next((place for place in places if not _is_shared(place)), innermost)
    kind: Kind = "missing" if raised["own"] else "crash"
    return Fault(field, kind, raised["type"], raised["message"], place, innermost if _is_shared(innermost) else "")


def faults_of(verdict: Verdict) -> Iterator[Fault]:
    errors = verdict.parse.errors

    def definition(field: str) -> str:
        file, line = errors["defined_at"].get(field, ("", 0))
        # A field that the scraper leaves to its base class is filled in from the markup, far from that line.
        return "" if not file or file.endswith("/_abstract.py") else f"{file.removeprefix(LIBRARY + '/')}:{line}"

    if errors["asked_for"]:
        yield Fault(BUILDING, "needs-network", "needs the network", f"it asked for {errors['asked_for']}")
    elif stop := errors["stop"]:
        yield Fault(BUILDING, "stopped", stop["cause"], stop["detail"] + (stop["field"] and f" in {stop['field']}()"))
    elif BUILDING in errors["raised"]:
        yield _raised_fault(BUILDING, errors["raised"][BUILDING])
    else:
        for field, state in verdict.states.items():
            if state == "crash" or (state == "missing" and field in DECIDING):
                yield _raised_fault(field, errors["raised"][field])
            elif state == "empty" and field in DECIDING:
                yield Fault(field, "empty", "empty", f"it gave {verdict.parse.values[field]!r:.40}", definition(field))
        for suspect in verdict.suspects:
            yield Fault(suspect.field, "suspect", suspect.kind, suspect.reason, definition(suspect.field))


def group_causes(verdicts: Mapping[int, Verdict]) -> list[Cause]:
    """The worst first. Fields that fail in one way on the same pages are one cause."""
    by_field: dict[Fault, tuple[Fault, list[int]]] = {}
    for position, verdict in verdicts.items():
        for fault in faults_of(verdict):
            by_field.setdefault(fault._replace(message=""), (fault, []))[1].append(position)
    joined: dict[tuple[object, ...], tuple[Fault, list[int], list[str]]] = {}
    for fault, pages in by_field.values():
        alike = (fault.decides, fault.kind, fault.what, fault.place, fault.shared_place, tuple(pages))
        joined.setdefault(alike, (fault, pages, []))[2].append(fault.field)
    # An optional field that is built on a failing one, as instructions_list is, tells nothing new.
    echoes = {(False, *alike[1:]) for alike in joined if alike[0]}
    causes = [_cause(*found, verdicts) for alike, found in joined.items() if alike not in echoes]
    return sorted(causes, key=lambda cause: (-cause["loss"], -_gravity(cause), cause["fields"]))


def _cause(fault: Fault, positions: list[int], fields: list[str], verdicts: Mapping[int, Verdict]) -> Cause:
    pages = [verdicts[position].page for position in positions]
    is_fatal = fault.kind in ("stopped", "crash") or (fault.kind != "suspect" and bool({BUILDING, *CORE} & {*fields}))
    return {
        "fields": sorted(fields, key=lambda field: field not in CORE),
        "kind": fault.kind,
        "what": fault.what,
        "message": fault.message,
        "place": fault.place,
        "shared_place": fault.shared_place,
        "decides": fault.decides,
        "pages": positions,
        "loss": len(pages) * (100 if is_fatal else 50) * fault.decides,
        "held": [f for f in fields if 2 * sum(f in page.published.split() for page in pages) > len(pages)],
        "unmarked": 2 * sum(page.has_markup for page in pages) < len(pages),
    }


def _gravity(cause: Cause) -> int:
    return 2 * (cause["fields"][0] in CORE) + (cause["kind"] != "suspect")


def describe(cause: Cause, most_fields: int = 99) -> str:
    """Like "title, ingredients: AttributeError at example.py:12"."""
    fields = some_of([field or "the scraper" for field in cause["fields"]], most_fields)
    what = f"suspect ({cause['what']})" if cause["kind"] == "suspect" else cause["what"]
    return f"{fields}: {what}" + (f" at {cause['place']}" if cause["place"] else "")
