"""What the steps of one command share: the user's choices, the store and the page cache."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from harness.archive.cache import HostLocks
from harness.archive.recipe_index import RecipeIndex
from harness.archive.sources.choice import SourceChoice
from harness.budget import Budget
from harness.judge import scoring
from harness.judge.verdicts import Policy
from harness.page import reading
from harness.records.content import Sample, SampledPage, Shard, fingerprint
from harness.records.observations import Acceptance, KnownIssue, Sampling
from harness.records.outcomes import DECIDING
from harness.records.parsing import Limits, PageToParse
from harness.steps.page_cache import PageCache
from harness.store.database import key
from harness.store.store import Store
from harness.trends.chart import Timeline
from harness.trends.history import HostHistory


def check_rules() -> int:
    """Give the version of the page's reader and the checks."""
    return 1000 * scoring.RULES + reading.VERSION


def rules_of(policy: Policy) -> int:
    """Give the id of today's rules, under a team's policy for a host."""
    return key(fingerprint(check_rules(), sorted(policy.counted), *sorted(policy.accepted)))


class HostSample(NamedTuple):
    """A sample that a command works on, and how it was taken."""

    sample: Sample
    sampling: Sampling
    # A look may want only some positions. They are still judged as pages of the whole sample.
    only: frozenset[int] | None = None

    @property
    def host(self) -> str:
        """The host that it is of."""
        return self.sample.host

    @property
    def pages(self) -> dict[int, SampledPage]:
        """The wanted pages, by position."""
        return {n: page for n, page in enumerate(self.sample.pages) if self.only is None or n in self.only}

    @property
    def to_parse(self) -> dict[str, SampledPage]:
        """The wanted pages that are given to a scraper, by their id."""
        return {page.page_id: page for page in self.pages.values() if page.page_id in self.sample.to_parse}


@dataclass(frozen=True)
class Workspace:
    """One command's surroundings."""

    data_dir: Path
    store: Store
    cache: PageCache
    locks: HostLocks
    is_check: bool  # otherwise the command only looks, and changes nothing that the chart shows
    source: SourceChoice
    source_is_named: bool
    content_date: date
    date_is_named: bool
    parser_date: date
    pages: int | None  # None for as many as are needed
    look_back: int
    shard: Shard
    jobs: int
    limits: Limits
    budget: Budget
    counted: frozenset[str]  # the optional fields that count towards a score
    required: frozenset[str]  # the fields without which a page is of no use to the team
    known_issues: Sequence[KnownIssue]
    accepted: Sequence[Acceptance]
    index: RecipeIndex | None = None  # the recipes that the team serves
    parsed: set[tuple[int, int]] = field(default_factory=set)  # the sample and code of what this command has parsed

    def policy(self, host: str) -> Policy:
        """Give what the team has decided that changes a host's scores."""
        return Policy(self.counted, {entry.fault for entry in self.accepted if entry.host == host})

    def rules(self, host: str) -> int:
        """Give the id of the rules by which this command scores a host."""
        return rules_of(self.policy(host))

    @property
    def team_fields(self) -> frozenset[str]:
        """The fields that the team is taken to read."""
        return DECIDING | self.counted | self.required

    def timeline(self) -> Timeline:
        """Read the dates that were checked, and the releases."""
        return Timeline(self.store.runs(), self.store.releases())

    def histories(self, hosts: Iterable[str], timeline: Timeline | None = None) -> Iterator[HostHistory]:
        """Read the history of one host after another."""
        timeline = timeline or self.timeline()
        return (HostHistory(self.store.record_of(host, self.rules(host)), timeline, self.store) for host in hosts)

    def history(self, host: str) -> HostHistory:
        """Read one host's history."""
        return next(self.histories([host]))

    def pages_to_parse(self, sample: HostSample, page_ids: Iterable[str]) -> list[PageToParse]:
        """Describe some of a sample's pages for the probe."""
        pages = ((page_id, sample.sample.to_parse[page_id]) for page_id in page_ids)
        return [
            PageToParse(sample.host, p.url, name, str(self.cache.path(sample.host, p.record_id))) for name, p in pages
        ]

    def load(self, sampling: Sampling) -> HostSample:
        """Read the pages of a stored sampling."""
        return HostSample(self.store.sample(sampling.sample), sampling)
