"""A host's patches, with all that a pull request needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from harness.fix.effects import effects_of
from harness.fix.gate import PageRole
from harness.fix.registry import INDEX, RegistryEntry
from harness.fix.search import Patch, SearchResult
from harness.fix.source import unified_diff
from harness.judge.verdicts import Verdict, fails_outright


def wrong_fields(verdict: Verdict) -> list[str]:
    """Name the fields that crash or have a certain fault, whether or not that costs points."""
    return [
        name
        for name, result in verdict.fields.items()
        if result.state == "crash"
        or fails_outright(name, result.state)
        or (result.check.is_fault and not result.check.is_doubtful)
    ]


class BeforeAndAfter(NamedTuple):
    """The mean score of some pages, without and with a patch."""

    before: float
    after: float
    pages: int


class TestCase(NamedTuple):
    """A page for upstream's suite."""

    url: str
    text: str
    expected: dict[str, Any]
    faults: list[str]  # the fields whose expected value is wrong; a safe patch's case has none


class RefreshedCase(NamedTuple):
    """One of a checkout's test cases, of which a patch makes some values better."""

    file: str  # the expected values, from the checkout's root
    fields: list[str]
    old_text: str
    new_text: str
    faults: list[str]  # those of the fields that are better, and still not right


class Addition(NamedTuple):
    """How a host gets into the library's table of scrapers."""

    entry: RegistryEntry
    old_index: str  # the text of `__init__.py`


@dataclass
class Proposal:
    """One patch for one host."""

    host: str
    file: str  # from the root of a checkout
    old_text: str
    search_result: SearchResult
    patch: Patch
    addition: Addition | None = None  # for a host that the library lacks
    untested: Sequence[str] = ()  # hosts that run the same code, and have no stored pages
    cases: list[TestCase] = field(default_factory=list)
    no_case: str = ""  # a page that would have been a test case, and why it is none
    refreshed: list[RefreshedCase] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # its files of an earlier run, which a person has changed
    objections: list[str] = field(default_factory=list)  # why it is a draft, even if each of its repairs is safe

    @property
    def doubts(self) -> list[str]:
        """Why it is a draft. A safe patch has none."""
        doubts = [f"{each.repair.field}: {each.ruling.doubt}" for each in self.patch.repairs if each.ruling.doubt]
        return doubts + self.objections

    @property
    def new_text(self) -> str:
        """The patched file, with the line endings that it had."""
        return self.patch.source.replace("\n", "\r\n" if "\r\n" in self.old_text else "\n")

    @property
    def diff(self) -> str:
        """The change, for `git apply`."""
        changes = unified_diff(self.file, self.old_text, self.new_text)
        changes += "".join(unified_diff(case.file, case.old_text, case.new_text) for case in self.refreshed)
        if not self.addition:
            return changes
        entry, index = self.addition
        # With little context, the patches of hosts that stand near each other all apply.
        return unified_diff(INDEX, index, entry.added_to(index), context=1) + changes

    def positions(self, role: PageRole) -> list[int]:
        """List the positions of the trial pages with one role."""
        return [at for at, page in self.search_result.pages.items() if page.role == role]

    def scores(self, role: PageRole = "sample") -> BeforeAndAfter | None:
        """Give the score of the pages with one role, without and with the patch. None if there are no such pages."""
        if not (positions := self.positions(role)):
            return None
        old = fmean(self.search_result.before[at].score or 0 for at in positions)
        new = fmean(self.patch.after[at].score or 0 for at in positions)
        return BeforeAndAfter(old, new, len(positions))

    def changes(self) -> Iterator[tuple[str, list[int]]]:
        """Yield each changed field with the positions of its pages. Pages that are now worse or wrong come first."""
        for name, effect in effects_of(self.search_result.before, self.patch.after).items():
            yield name, sorted(effect.changed, key=lambda at: (at not in effect.worse | effect.wrong, at))


class FixResult(NamedTuple):
    """What `fix` found for one host."""

    host: str
    proposals: Sequence[Proposal] = ()  # a safe one, a draft, or both in that order
    reason: str = ""  # why faults remain
