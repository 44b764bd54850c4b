"""List the faults of one page: for each field, what went wrong and where in the library to mend it.

*Shared code* is the part of the library that all scrapers use, such as `_utils.py` and the plugins. A *place* is
"file.py:line" within the library. A scraper that inherits the field's method has no such line, and its place is only
"file.py", where the method would have to be written.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.judge.owners import Owner, owner
from harness.judge.verdicts import FieldResult, Verdict
from harness.records.checks import Call
from harness.records.parsing import BUILDING, LIBRARY, ParseErrors, Raised

FailureKind = Literal["stopped", "crash", "missing", "empty", "declared", "differs", "needs-network"]
# What the library raises when it finds no Recipe markup on a page.
_NO_MARKUP_FOUND = "RecipeSchemaNotFound"


class Fault(NamedTuple):
    """What is wrong with one field of one page."""

    field: str  # or BUILDING, if the scraper as a whole failed
    kind: FailureKind
    what: str  # the exception's type, the limit that was hit, or how the value differs (a `FieldCheck.kind`)
    message: str
    place: str = ""  # in the scraper
    shared_place: str = ""  # where an exception was raised, if that is in shared code
    function: str = ""  # "file.py:name" of the shared code that is at fault
    is_doubtful: bool = False
    owner: Owner = "library"


def names_a_line(place: str) -> bool:
    """Tell whether a place is a line of an existing method, as "example.py:12" is and "example.py" is not."""
    return ":" in place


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
                yield _wrong_value_fault(field, result, errors)


def costly_faults(verdict: Verdict) -> list[Fault]:
    """Give those of a page's faults that cost points."""
    losses = verdict.losses
    return [fault for fault in faults_of(verdict) if fault.field in losses]


def _raised_fault(field: str, errors: ParseErrors) -> Fault:
    """Describe a field's exception, with the innermost lines that it passed in the scraper and in shared code."""
    raised = errors["raised"][field]
    # With NotImplementedError or an exception class of its own, the library says on purpose that it has no value.
    is_deliberate = raised["own"]
    kind: FailureKind = "missing" if is_deliberate else "crash"
    frames = _library_frames(raised)
    shared_place = ""
    function = ""
    if frames and _is_shared(frames[0].file):
        innermost = frames[0]
        shared_place = innermost.place
        if not is_deliberate:
            function = f"{innermost.file}:{innermost.function}"

    # A plugin may catch the scraper's exception and raise another, so the earlier exceptions are searched too.
    earlier = raised
    while "during" in earlier:
        earlier = earlier["during"]
        frames += _library_frames(earlier)
    in_scraper = [frame for frame in frames if not _is_shared(frame.file)]
    place = in_scraper[0].place if in_scraper else _where_to_mend(field, errors)
    return Fault(field, kind, raised["type"], raised["message"], place, shared_place, function)


def _wrong_value_fault(field: str, result: FieldResult, errors: ParseErrors) -> Fault:
    """Describe a field that raised nothing, but did not give what the page states. Only this can be a site's fault."""
    place = _where_to_mend(field, errors)
    if result.is_given:
        fault = Fault(field, "differs", result.check.kind or "differs from the page", "", place)
    elif result.state == "n/a":
        fault = Fault(field, "declared", "declared not provided", "", place)
    elif result.state == "empty":
        fault = Fault(field, "empty", "empty", f"it gave {result.value!r:.40}", place)
    else:
        fault = Fault(field, "empty", "empty", "it gave only a fallback", place)
    fault = _with_check(fault, result, errors)
    whose = owner(fault.what, as_markup=result.check.as_markup, in_shared_code=bool(fault.function))
    return fault._replace(owner=whose)


def _with_check(fault: Fault, result: FieldResult, errors: ParseErrors) -> Fault:
    """Add what the field's check found: whether the fault is doubtful, and which shared function is at fault."""
    fault = fault._replace(is_doubtful=result.check.is_doubtful and result.state != "crash")
    if result.check.call:
        call = Call(*result.check.call)
        if _scraper_used(call, fault, result, errors):
            return fault._replace(function=call.where)
    return fault


def _scraper_used(call: Call, fault: Fault, result: FieldResult, errors: ParseErrors) -> bool:
    """Tell whether the scraper really went through the shared function that a check suspects.

    A check sees only the page and the value, so its call is what would explain the fault if the scraper left the field
    to shared code. The parse shows whether it did.
    """
    file, _, function = call.where.partition(":")
    inherits_method = not names_a_line(fault.place)
    raised = errors["raised"].get(fault.field)
    if raised:
        if raised["type"] == _NO_MARKUP_FOUND:
            return False  # The library found no markup to hand to the function, so mending that would not help.
        is_in_traceback = any(path.endswith(file) for path, _line, _function in raised["frames"])
        return inherits_method and is_in_traceback
    if inherits_method:
        return True
    # The scraper's own method may still hand its text to a function of `_utils.py`. The probe notes which it names.
    utility_called = errors.get("helpers", {}).get(fault.field)
    return result.is_given and utility_called == function


def _is_shared(file: str) -> bool:
    """Whether a file of the library is shared code, as "_utils.py" and "plugins/x.py" are, and not a scraper."""
    return file.startswith("_") or "/" in file


def _where_to_mend(field: str, errors: ParseErrors) -> str:
    """Give "file.py:line" of the scraper's own method for a field, or only its file if it inherits the method.

    The base class is not named, since a fix belongs in the scraper.
    """
    defined_at = errors["defined_at"]
    if field in defined_at:
        path, line = defined_at[field]
        file = path.removeprefix(f"{LIBRARY}/")
        if not _is_shared(file):
            return f"{file}:{line}"
    # Every scraper defines `host()`, so that method shows which file is the scraper's.
    path, _ = defined_at.get("host", ("", 0))
    file = path.removeprefix(f"{LIBRARY}/")
    return "" if _is_shared(file) else file


class _Frame(NamedTuple):
    """A line of the library in a traceback."""

    file: str  # within the library
    line: int
    function: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def _library_frames(raised: Raised) -> list[_Frame]:
    """Give the lines of the library that an exception passed, innermost first."""
    return [
        _Frame(path.removeprefix(f"{LIBRARY}/"), line, function)
        for path, line, function in reversed(raised["frames"])
        if path.startswith(f"{LIBRARY}/")
    ]
