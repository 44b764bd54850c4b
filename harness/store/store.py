"""Opening a store."""

import sqlite3
from pathlib import Path

from harness.errors import is_disk_full
from harness.store import migration
from harness.store.database import FORMAT
from harness.store.parses import Parses
from harness.store.runs import Runs


class Store(Runs, Parses):
    """All tables of one file. A new file is made, and one of an earlier format is migrated."""

    def __init__(self, path: Path, *, made_up: bool, may_lack_room: bool = False) -> None:
        """`made_up` matters only to a store that is new. With `may_lack_room`, a full disk stops no migration."""
        path.parent.mkdir(parents=True, exist_ok=True)
        self.is_in_memory = False
        try:
            migration.migrate(path)
        except (OSError, sqlite3.OperationalError) as error:
            if not (may_lack_room and is_disk_full(error)):
                raise
            self.is_in_memory = True
        super().__init__(path)
        try:
            if self.is_in_memory:
                migration.migrate_in_memory(self)
            if self.format() != FORMAT:
                with self.transaction():
                    if not self.format():  # Another run may have been quicker.
                        self.create_tables()
                        self.insert("flags", [("made-up",)] * made_up)
            self.execute("PRAGMA cache_size = -32000")
            self.made_up = self.is_made_up()
        except BaseException:
            self.close()
            raise
