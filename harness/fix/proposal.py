"""A tested patch with all that its pull request needs, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from harness.fix.effects import effects_of
from harness.fix.search import Finding, Verdicts
from harness.fix.source import unified_diff


class Comparison(NamedTuple):
    """Some pages without and with a patch."""

    before: float
    after: float
    pages: int
    worse: list[str]  # the fields that get worse on any of them

    @classmethod
    def of(cls, before: Verdicts, after: Verdicts) -> "Comparison":
        """Sum up two sets of verdicts on the same pages."""
        old, new = (fmean(side[at].score or 0 for at in after) for side in (before, after))
        return cls(old, new, len(after), [field for field, effect in effects_of(before, after).items() if effect.worse])


class TestCase(NamedTuple):
    """A page for upstream's suite."""

    url: str
    text: str
    expected: dict[str, Any]
    conflicts: list[str]  # fields for which the suite fails whatever is expected


class ChangedCase(NamedTuple):
    """One of a checkout's test cases, with the fields that passed before a change and fail after it."""

    host: str
    file: str  # the expected values, from the checkout's root
    fields: list[str]
    refreshed: dict[str, Any]  # the expected values with which those fields pass again
    lost: list[str]  # those of the fields that now give nothing

    def __str__(self) -> str:
        return f"{self.file} ({', '.join(self.fields)})"


@dataclass
class Proposal:
    """A patch for one host."""

    host: str
    file: str  # from the root of a checkout
    old_text: str
    finding: Finding
    older: dict[str, Comparison] = field(default_factory=dict)  # by the day of a stored sample
    relatives: dict[str, Comparison | None] = field(default_factory=dict)  # None for a host without stored pages
    case: TestCase | None = None
    changed_cases: list[ChangedCase] = field(default_factory=list)

    @property
    def new_text(self) -> str:
        """The patched file, with the line endings that it had."""
        return self.finding.source.replace("\n", "\r\n" if "\r\n" in self.old_text else "\n")

    @property
    def patch(self) -> str:
        """The change, for `git apply`."""
        return unified_diff(self.file, self.old_text, self.new_text)

    @property
    def result(self) -> Comparison:
        """What it does on the host's whole sample."""
        return Comparison.of(self.finding.before, self.finding.after)

    @property
    def mended(self) -> Mapping[str, int]:
        """On how many pages each field is mended."""
        effects = effects_of(self.finding.before, self.finding.after)
        return {name: len(effect.mended) for name, effect in effects.items() if effect.mended}


class Refusal(NamedTuple):
    """Why a host gets no patch."""

    host: str
    reason: str
