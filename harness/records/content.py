"""What an archive holds, and what was sampled from it."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

from harness.addresses import host_of

MAX_PAGES = 100
ENOUGH_RECIPES = 20  # where a sample stops at first, unless `--pages` is given
PAGE_NAME_LENGTH = 8
WALL_STATUSES = (401, 403, 429)  # A site that gives these to the crawler may be well.
_PAGES_IN_PLACE_OF_RECIPES = 3  # that are parsed of a sample without recipes
Content = Literal["retrieved", "failed", "migrated", "unresolved"]
CONTENT_KINDS: tuple[Content, ...] = ("retrieved", "failed", "migrated", "unresolved")
SkipReason = Literal["truncated", "too-large", "not-recipe"]


def fingerprint(*parts: object) -> str:
    """Give some JSON values a name that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class Cut(IntEnum):
    """Why a sample has fewer pages than it could have. The store keeps the number."""

    NONE = 0  # It has all the pages that it could have.
    PAGES_OPTION = 1  # It stopped at the size that `--pages` asked for.
    ENOUGH = 2  # It stopped by itself, and grows if it suggests a change.


class Crawl(NamedTuple):
    """One of an archive's crawls, and the days that it spans."""

    id: str
    first_day: date
    last_day: date


class Capture(NamedTuple):
    """One row of an archive's index."""

    url: str
    timestamp: str  # 14 digits, UTC
    status: int  # 304 for every kind of revisit
    mime: str = "text/html"
    location: str | None = None  # of a redirect, where the index gives it
    truncated: bool = False
    for_robots: bool = False
    file: str = ""
    offset: int = 0
    length: int = 0
    revision: str = ""  # changes whenever the record at that place does

    @property
    def is_redirect(self) -> bool:
        """Whether the site pointed elsewhere."""
        return 300 <= self.status < 400 and self.status != 304

    @property
    def moment(self) -> str:
        """The time of the capture, in ISO 8601."""
        t = self.timestamp
        return f"{t[:4]}-{t[4:6]}-{t[6:8]}T{t[8:10]}:{t[10:12]}:{t[12:14]}Z"

    @property
    def record_id(self) -> str:
        """The name of its record in the page cache."""
        return fingerprint(self.url, self.file, self.offset, self.length, self.revision)


class SampledPage(NamedTuple):
    """Where one sampled address ended, and the page that was found there."""

    url: str
    captured: str  # ISO 8601, UTC
    content: Content
    status: int
    target: str | None = None
    size: int = 0
    skipped: SkipReason | None = None
    record_id: str | None = None  # its name in the page cache
    page_id: str | None = None  # of its URL and text, if it has a whole text

    @property
    def name(self) -> str:
        """A short name for its address, status and text, and for nothing that tardir concluded about them."""
        facts = json.dumps([self.url, self.status, self.target, self.size, self.page_id])
        return base64.b64encode(hashlib.sha256(facts.encode()).digest()).decode()[:PAGE_NAME_LENGTH]


class Tally(NamedTuple):
    """The counts of a sample. The first six are its `content` metrics."""

    retrieved: int
    failed: int
    migrated: int
    unresolved: int
    skipped: int
    size: int
    recipes: int
    not_recipes: int
    newest: str | None  # the day of the newest capture
    statuses: dict[str, int]  # of the failures, the commonest first
    target: str | None  # the host that most migrations went to
    to_target: int  # how many went there

    @property
    def pages(self) -> int:
        """How many addresses were sampled."""
        return self.retrieved + self.failed + self.migrated + self.unresolved

    @property
    def counts(self) -> dict[str, int]:
        """The `content` metrics, by name."""
        return dict(zip(self._fields[:6], self[:6], strict=True))


@dataclass(frozen=True)
class Sample:
    """A host's pages, in the order of rank."""

    host: str
    pages: tuple[SampledPage, ...]

    @cached_property
    def name(self) -> str:
        """Its pages' names in a row, so that the name of a sample begins with that of a smaller one."""
        return "".join(page.name for page in self.pages)

    @cached_property
    def recipes(self) -> dict[str, SampledPage]:
        """The pages that count towards a score, by their id."""
        return {page.page_id: page for page in self.pages if page.page_id and not page.skipped}

    @cached_property
    def to_parse(self) -> dict[str, SampledPage]:
        """The recipes or, where none was recognised, a few other pages: the scraper may crash on those too."""
        others = [(page.page_id, page) for page in self.pages if page.page_id]
        return self.recipes or dict(others[:_PAGES_IN_PLACE_OF_RECIPES])

    def tally(self) -> Tally:
        """Count its pages."""
        kinds = Counter(page.content for page in self.pages)
        targets = Counter(host_of(page.target or "") for page in self.pages if page.content == "migrated")
        target, to_target = targets.most_common(1)[0] if targets else (None, 0)
        return Tally(
            **{kind: kinds[kind] for kind in CONTENT_KINDS},
            skipped=sum(1 for page in self.pages if page.skipped is not None),
            size=sum(page.size for page in self.pages),
            recipes=sum(1 for page in self.pages if page.page_id and not page.skipped),
            not_recipes=sum(1 for page in self.pages if page.skipped == "not-recipe"),
            newest=max((page.captured[:10] for page in self.pages), default=None),
            statuses=dict(Counter(str(page.status) for page in self.pages if page.content == "failed").most_common()),
            target=target,
            to_target=to_target,
        )


class Shard(NamedTuple):
    """One machine's part of a run."""

    number: int = 1
    of: int = 1

    def share(self, hosts: Iterable[str]) -> list[str]:
        """Give this shard's hosts. Shards differ by one host at most, and a new host moves few others.

        Each host ranks the shards by a hash, and goes to its favourite among those that still have room.
        """
        ordered = sorted(set(hosts), key=fingerprint)
        if self.of == 1 or self.of >= len(ordered):
            return sorted(ordered[self.number - 1 :: self.of])
        room = {n: len(ordered[n - 1 :: self.of]) for n in range(1, self.of + 1)}
        of_this_shard = []
        for host in ordered:
            favourite = min((n for n in room if room[n]), key=lambda n: hashlib.sha256(f"{n} {host}".encode()).digest())
            room[favourite] -= 1
            if favourite == self.number:
                of_this_shard.append(host)
        return sorted(of_this_shard)
