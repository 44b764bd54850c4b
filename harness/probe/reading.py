"""Read every field of one page, and measure what the library took for it."""

import inspect
import math
import re
import sysconfig
import warnings
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from traceback import walk_tb
from types import CodeType
from typing import Any

from harness.probe.adapter import ImportedLibrary
from harness.probe.meter import Meter
from harness.probe.waiting import OverTimeError
from harness.records.parsing import BUILDING, LIBRARY, Parse, Raised, no_errors

# How much of a value is kept.
MAX_TEXT = 100_000
MAX_ITEMS = 2000
_MAX_DEPTH = 6
_MAX_NUMBER = 1e300
# How much of an exception is kept.
_MAX_MESSAGE = 300
_MAX_FRAMES = 30
_MAX_CHAIN = 3  # of exceptions that were raised while another was handled
_HELPERS = ("get_yields", "get_minutes")  # the functions of `_utils.py` whose use by a field is noted
_PACKAGES = sysconfig.get_path("purelib") + "/"


def read_page(
    library: ImportedLibrary, meter: Meter, page_id: str, url: str, text: str, entering: Callable[[str], None]
) -> Parse:
    """Build the page's scraper and call each field. `entering` is given each field's name just before it runs.

    A MemoryError gets through: that is a limit, and no fault of one field.
    """
    build = library.builder(url, text)
    values: dict[str, Any] = {}
    raised: dict[str, BaseException] = {}
    errors = no_errors()
    scraper = None
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        meter.start(text)
        for field in (BUILDING, *library.fields):
            entering(field)
            meter.enter(field)
            warned.clear()
            try:
                if field == BUILDING:
                    scraper = build()
                else:
                    value = getattr(scraper, field)()
                    values[field] = list(value) if isinstance(value, Iterator) else value
            except (MemoryError, OverTimeError):
                raise
            except BaseException as error:  # SystemExit too
                raised[field] = error
                if field == BUILDING:
                    break
            if _is_declared_absent(field, raised.get(field), warned):
                errors["not_provided"].append(field)
        meter.stop()
        steps = {step: round(seconds, 6) for step, seconds in meter.seconds.items()}
        memory = sum(meter.memory.values())
        if BUILDING in raised:
            library.try_own_fetch(url, text)
    root = f"{library.folder.parent}/"
    errors["raised"] = {field: _described(error, root, url) for field, error in raised.items()}
    methods = dict(_code_of_methods(type(scraper), values))
    errors["defined_at"] = {field: (_short(c.co_filename, root), c.co_firstlineno) for field, c in methods.items()}
    errors["helpers"] = {field: name for field, c in methods.items() for name in _HELPERS if name in c.co_names}
    errors["asked_for"] = library.network.asked_for
    errors["is_warm"] = True
    return Parse(page_id, library.fields, _plain(values), errors, sum(steps.values()), memory, steps)


def _is_declared_absent(field: str, error: BaseException | None, warned: list[warnings.WarningMessage]) -> bool:
    """Tell whether the scraper said, by exception or warning, that the site does not provide the field."""
    if error is not None:
        return any(kind.__name__ == "FieldNotProvidedByWebsiteException" for kind in type(error).__mro__)
    # One field may call another, and the warning then names that other one.
    return any(
        warning.category.__name__ == "FieldNotProvidedByWebsiteWarning"
        and re.findall(r"support the (\w+) field", str(warning.message)) in ([], [field])
        for warning in warned
    )


def _short(file: str, root: str) -> str:
    """Make a path the same on every machine, such as `recipe_scrapers/_utils.py` or `bs4/element.py`."""
    return file.removeprefix(root) if file.startswith(root) else re.sub(r".*/(?:site-packages|python3\.\d+)/", "", file)


def _described(error: BaseException, root: str, url: str, depth: int = 1) -> Raised:
    """Describe an exception without what differs between pages or machines, so that like ones compare equal."""
    frames = [
        (_short(frame.f_code.co_filename, root), line, frame.f_code.co_name)
        for frame, line in walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith("harness.")
        # The library's __init__.py only picks the scraper. Its lines move with each new one, so with its frame no
        # two releases could share a traceback.
        and frame.f_globals.get("__name__") != LIBRARY
    ]
    if len(frames) > _MAX_FRAMES:
        frames = frames[: _MAX_FRAMES // 2] + frames[-_MAX_FRAMES // 2 :]
    is_of_library = any(kind.__module__.partition(".")[0] == LIBRARY for kind in type(error).__mro__)
    message = str(error).replace(url, "this page").replace(root, "").replace(_PACKAGES, "")
    described: Raised = {
        "type": type(error).__name__,
        "message": _without_noise(message)[:_MAX_MESSAGE],
        "own": is_of_library or isinstance(error, NotImplementedError),
        "frames": frames,
    }
    if error.__context__ and depth < _MAX_CHAIN:
        described["during"] = _described(error.__context__, root, url, depth + 1)
    return described


def _without_noise(text: str) -> str:
    """Remove the library's version and memory addresses, so that a text is the same in every release and process."""
    return re.sub(r"recipe-scrapers (?:\(\S+\) )?exception: | at 0x[0-9a-f]+(?=>)", "", text)


def _code_of_methods(scraper: type, fields: Mapping[str, Any]) -> Iterator[tuple[str, CodeType]]:
    """Yield each field with the code of its method, inside any decorators."""
    for field in fields:
        if code := getattr(inspect.unwrap(getattr(scraper, field)), "__code__", None):
            yield field, code


def _plain(value: Any, depth: int = 0) -> Any:
    """Turn a scraper's value into one that JSON can hold, of a bounded size. Anything unknown becomes its text."""
    if value is None:
        return None
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value if abs(value) < _MAX_NUMBER else _MAX_NUMBER
    if depth < _MAX_DEPTH:
        if hasattr(type(value), "__dataclass_fields__"):
            value = vars(value)
        if isinstance(value, Mapping):
            return {str(key): _plain(item, depth + 1) for key, item in islice(value.items(), MAX_ITEMS)}
        if isinstance(value, list | tuple | set | frozenset):
            return [_plain(item, depth + 1) for item in islice(value, MAX_ITEMS)]
    text = str(value)[:MAX_TEXT]
    return _without_noise(text) if " at 0x" in text or "recipe-scrapers " in text else text
