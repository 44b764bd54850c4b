"""What parses a page, and the raw facts that come of it."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from harness.records.content import Sample, fingerprint

# Raise it when the probe would give other facts for the same page and environment: pages are then parsed anew.
PROBE_VERSION = 1
LIBRARY = "recipe_scrapers"
# In the place of a field's name: the scraper as a whole.
BUILDING = ""
# The steps of a parse, beside its fields. Each second counts for one step only.
SOUP = "soup"  # building a BeautifulSoup of the page
UNREAD_SOUP = "unread soup"  # building one that nothing read
MARKUP = "markup"  # extracting the schema.org data
REST = "rest"  # whatever else building the scraper took
# No index, network or disk causes these. Other ImportErrors come from shared libraries that cannot be loaded.
_FAULTS_IN_CODE = (
    "AttributeError",
    "ImportError: cannot import name",
    "IndexError",
    "KeyError",
    "ModuleNotFoundError",
    "NameError",
    "SyntaxError",
    "TypeError",
    "ValueError",
)
# Without these, it is tardir that did not set the environment up.
_OUR_MODULES = ("harness", "harness.probe", LIBRARY)


class Limits(NamedTuple):
    """What one page may take."""

    seconds: float = 30.0  # of CPU time, and of time asleep or blocked
    memory: int = 2 * 2**30


class Release(NamedTuple):
    """A version of recipe-scrapers on the package index."""

    version: str
    uploaded: date
    yanked: bool = False


def blames_release(reason: str) -> bool:
    """Tell whether the text of a failure shows a fault in the release's code."""
    error = re.sub(r"^cannot be (?:installed|imported): ", "", reason)
    return error.startswith(_FAULTS_IN_CODE) and not any(f"No module named '{name}'" in error for name in _OUR_MODULES)


def release_in(packages: Iterable[str]) -> str:
    """Give the version of recipe-scrapers among an environment's packages, or nothing."""
    return next((name.partition("==")[2].split()[0] for name in packages if name.startswith("recipe-scrapers==")), "")


class Snapshot(NamedTuple):
    """A copy of a checkout's package. It is the copy that is named and run, so that an edit cannot come between."""

    of: Path  # the package in the checkout
    root: Path  # the folder that holds the copy


@dataclass(frozen=True)
class Environment:
    """A release or a checkout of recipe-scrapers, ready to run."""

    name: str  # the version, or the checkout's path
    python: Path
    library: Path  # the folder of the `recipe_scrapers` package
    id: str  # of the interpreter, the resolved packages and the probe
    packages: tuple[str, ...]
    scrapers: Mapping[str, str]  # each supported host, and its class as "module:Name"
    fields: tuple[str, ...]
    release: Release | None = None  # None for a checkout
    origin: str = ""  # the release that it is, or stems from
    host_ids: Mapping[str, str] = field(default_factory=dict)  # see `id_for`
    snapshot: Snapshot | None = None

    @property
    def title(self) -> str:
        """Its name in a sentence."""
        return f"recipe-scrapers {self.name}" if self.release else f"the checkout {self.name}"

    @property
    def checkout(self) -> str | None:
        """The folder to import the library from, or None for a release."""
        if self.snapshot and self.snapshot.of == self.library:
            return str(self.snapshot.root)
        return None if self.release else str(self.library.parent)

    def file_of(self, host: str) -> str:
        """Give the path of a host's scraper, from the folder that holds the library."""
        return f"{self.scrapers[host].partition(':')[0].replace('.', '/')}.py"

    def id_for(self, host: str) -> str:
        """Name the code that parses this host's pages. Equal ids give equal parses."""
        return self.host_ids.get(host, self.id)

    def for_sample(self, sample: Sample) -> "Environment":
        """Give the environment under whose ids a sample's parses are stored.

        The library takes what follows an `@` for the host, even in a path, so any scraper may get such a page.
        A sample that has one is shared only if every scraper is the same.
        """
        return self._unshared if any("@" in page.url for page in sample.to_parse.values()) else self

    @cached_property
    def _unshared(self) -> "Environment":
        return replace(self, host_ids=dict.fromkeys(self.host_ids, fingerprint(sorted(self.host_ids.items()))))


class PageToParse(NamedTuple):
    """A cached page, as the probe is told of it."""

    host: str
    url: str
    page_id: str
    path: str  # of a file in the page cache, which ends with the page's text


class Raised(TypedDict):
    """An exception."""

    type: str
    message: str
    own: bool  # NotImplementedError, or one of the library's own
    frames: list[tuple[str, int, str]]  # file (from the folder that holds the library), line and function
    during: NotRequired["Raised"]  # the exception that was being handled


class Stop(TypedDict):
    """Why a parse did not get to its end."""

    cause: Literal["timeout", "memory", "died"]
    field: str
    detail: str
    confirmed: NotRequired[bool]  # no pause of the machine caused it


class ParseErrors(TypedDict):
    """Everything about a parse but its values."""

    raised: dict[str, Raised]  # by field, or under BUILDING
    not_provided: list[str]
    defined_at: dict[str, tuple[str, int]]  # the file and line of each field that returned
    helpers: NotRequired[dict[str, str]]  # the function of `_utils.py` that a field's own method reads its value with
    asked_for: str | None  # the first address that it tried to reach
    stop: Stop | None
    is_warm: NotRequired[bool]  # without this, its time may include what a process does only once


class Parse(NamedTuple):
    """What one scraper gave for one page, and what that took."""

    page_id: str
    fields: tuple[str, ...]
    values: dict[str, Any]
    errors: ParseErrors
    duration: float  # CPU seconds
    memory: int  # bytes added to the peak resident memory
    steps: Mapping[str, float] = {}  # `duration` by step: the steps named above, and each field; may be empty

    def seconds_beyond(self, fields: Collection[str]) -> float:
        """Give the CPU seconds of its fields that are not among `fields`."""
        return sum(self.steps.get(field, 0) for field in self.fields if field not in fields)


def no_errors() -> ParseErrors:
    """Give the errors of a parse in which nothing has gone wrong yet."""
    return {"raised": {}, "not_provided": [], "defined_at": {}, "asked_for": None, "stop": None}
