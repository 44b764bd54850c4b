"""What the steps of one command are given: the data folder, and the user's choices. No step changes it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from harness.archive.cache import HostLocks
from harness.archive.candidates import Window
from harness.archive.recipe_index import RecipeIndex
from harness.archive.sources.choice import SourceChoice
from harness.archive.sources.protocol import Source
from harness.budget import Budget
from harness.judge import scoring
from harness.judge.verdicts import Policy
from harness.page import reading
from harness.records.content import Sample, SampledPage, Shard, fingerprint
from harness.records.observations import Acceptance, KnownIssue, Sampling
from harness.records.outcomes import DECIDING
from harness.records.parsing import Limits, PageToParse
from harness.steps.page_cache import PageCache
from harness.store.database import LedgerName, key
from harness.store.ledger import Ledger
from harness.store.store import Store
from harness.trends.chart import Timeline
from harness.trends.history import HostHistory


def check_rules() -> int:
    """Give one number for the versions of the checks and of the page's reader. It rises when either does."""
    return 1000 * scoring.RULES + reading.VERSION


def rules_of(policy: Policy) -> int:
    """Give the id of today's rules, under a team's policy for a host."""
    return key(fingerprint(check_rules(), sorted(policy.counted), *sorted(policy.accepted)))


class HostSample(NamedTuple):
    """A sample that a command works on, and how it was taken."""

    sample: Sample
    sampling: Sampling
    # A command such as `debug --url` wants only the pages at some positions.
    # They are still judged as pages of the whole sample.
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


class DataFolder(NamedTuple):
    """An open data folder."""

    path: Path
    store: Store
    cache: PageCache
    locks: HostLocks  # keep a host's pages from being pruned while a run uses them


class ContentOptions(NamedTuple):
    """What to sample."""

    source: SourceChoice
    source_is_named: bool  # by the user; otherwise it is the default
    day: date  # the content date
    day_is_named: bool  # by the user; otherwise it is today
    look_back: int  # in days
    pages: int | None  # a host; None for as many as are needed
    shard: Shard

    @property
    def window(self) -> Window:
        """The days whose captures may be sampled."""
        return Window.ending(self.day, self.look_back)


@dataclass(frozen=True)
class TeamRules:
    """What the team has said about its needs, and about the faults that it knows."""

    counted: frozenset[str]  # the optional fields that count towards a score
    required: frozenset[str]  # the fields without which a page is of no use to the team
    known_issues: Sequence[KnownIssue]
    accepted: Sequence[Acceptance]
    index: RecipeIndex | None  # the recipes that the team serves

    @property
    def fields(self) -> frozenset[str]:
        """The fields that the team is taken to read."""
        return DECIDING | self.counted | self.required

    def policy(self, host: str) -> Policy:
        """Give what the team has decided that changes a host's scores."""
        return Policy(self.counted, {entry.fault for entry in self.accepted if entry.host == host})

    def rules(self, host: str) -> int:
        """Give the id of the rules by which a host is scored."""
        return rules_of(self.policy(host))


@dataclass(frozen=True)
class Workspace:
    """One command's surroundings."""

    folder: DataFolder
    ledger_name: LedgerName  # "history" for a health check, and "looks" for a command that must not change the chart
    content: ContentOptions
    team: TeamRules
    parser_date: date  # no later release is chosen
    jobs: int  # the processes that may work at once
    limits: Limits  # on the parse of one page
    budget: Budget  # the time for the whole command

    @property
    def store(self) -> Store:
        """The data folder's results."""
        return self.folder.store

    @property
    def cache(self) -> PageCache:
        """The data folder's pages."""
        return self.folder.cache

    @property
    def ledger(self) -> Ledger:
        """The ledger to which this command writes what it observes."""
        return self.store.ledgers[self.ledger_name]

    @property
    def writes_history(self) -> bool:
        """Whether this command is a health check."""
        return self.ledger_name == "history"

    def with_content(self, **changes: Any) -> "Workspace":
        """Give the same workspace with some other `ContentOptions`."""
        return replace(self, content=self.content._replace(**changes))

    def open_source(self, all_hosts: Collection[str], budget: Budget | None = None) -> Source:
        """Open the source for the content date. `all_hosts` are those of every shard. The caller closes it."""
        content = self.content
        return content.source.open(self.folder.path, content.day, all_hosts, content.shard.of, budget or self.budget)

    def timeline(self) -> Timeline:
        """Read the dates that were checked, and the releases."""
        return Timeline(self.store.runs(), self.store.releases())

    def histories(self, hosts: Iterable[str], timeline: Timeline | None = None) -> Iterator[HostHistory]:
        """Read the history of one host after another."""
        timeline = timeline or self.timeline()
        records = (self.store.record_of(host, self.team.rules(host)) for host in hosts)
        return (HostHistory(record, timeline, self.store) for record in records)

    def history(self, host: str) -> HostHistory:
        """Read one host's history."""
        return next(self.histories([host]))

    def pages_to_parse(self, sample: HostSample, page_ids: Iterable[str]) -> list[PageToParse]:
        """Describe some of a sample's pages for the probe."""
        described = []
        for page_id in page_ids:
            page = sample.sample.to_parse[page_id]
            record = self.cache.path(sample.host, page.record_id)
            described.append(PageToParse(sample.host, page.url, page_id, str(record)))
        return described

    def load(self, sampling: Sampling) -> HostSample:
        """Read the pages of a stored sampling."""
        return HostSample(self.store.sample(sampling.sample), sampling)
