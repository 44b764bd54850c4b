"""What the steps of one command share: the user's choices, the store and the page cache."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from harness.archive.cache import PageCache
from harness.archive.sources.choice import SourceChoice
from harness.budget import Budget
from harness.records.content import Shard
from harness.records.parsing import Limits
from harness.store.store import Store


@dataclass(frozen=True)
class Workspace:
    data_dir: Path
    store: Store
    cache: PageCache
    source: SourceChoice
    content_date: date
    parser_date: date
    pages: int
    look_back: int
    shard: Shard
    jobs: int
    limits: Limits
    budget: Budget
