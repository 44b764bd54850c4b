"""The store: one SQLite file with two ledgers (see `ledger.py`), and the tables that they share."""

import sqlite3
from pathlib import Path
from typing import Any

from harness.errors import is_disk_full
from harness.records.observations import HostRecord, Trial
from harness.store import migration
from harness.store.database import FORMAT
from harness.store.ledger import Ledger
from harness.store.runs import Runs


class Store(Runs):
    """All tables of one file. A new file is made, and one of an earlier format is migrated."""

    def __init__(self, path: Path, *, made_up: bool, may_lack_room: bool = False) -> None:
        """Open the file. `made_up` marks a new store as the demo's.

        With `may_lack_room`, a store that a full disk keeps from being migrated is migrated into memory instead. What
        is then written to it is lost.
        """
        path.parent.mkdir(parents=True, exist_ok=True)
        self.is_in_memory = False
        try:
            migration.migrate(path)
        except (OSError, sqlite3.OperationalError) as error:
            if not (may_lack_room and is_disk_full(error)):
                raise
            self.is_in_memory = True
        super().__init__(path, in_memory=self.is_in_memory)
        self.history = Ledger(self, "history")
        self.looks = Ledger(self, "looks")
        self.ledgers = {ledger.name: ledger for ledger in (self.history, self.looks)}
        try:
            if self.is_in_memory:
                migration.copy_migrated(path, self)
            if self.format() != FORMAT:
                self._create(made_up=made_up)
            self.execute("PRAGMA cache_size = -32000")  # 32 MB
            self.made_up = self.is_made_up()
        except BaseException:
            self.close()
            raise

    def _create(self, *, made_up: bool) -> None:
        with self.transaction():
            if self.format():  # Another run was quicker.
                return
            self.create_tables()
            if made_up:
                self.insert("flags", [("made-up",)])

    def record_of(self, host: str, rules: int | None = None) -> HostRecord:
        """Give a host's samplings, oldest first, and its judged trials.

        Given `rules`, all pages of a score that other rules made count as unchecked.
        """
        wanted = self.days_wanted(host)
        samplings = self.history.samplings(host)
        look_samplings = self.looks.samplings(host)
        names = {sampling.sample: sampling.name for sampling in (*samplings, *look_samplings)}
        results = self.history.results(host, rules, names)
        look_results = self.looks.results(host, rules, names)
        return HostRecord(host, wanted, samplings, results, look_samplings, look_results)

    def detail(self, host: str, trial: Trial) -> Any:
        """Give the causes and other detail of a result in the history."""
        return self.history.detail(host, trial)
