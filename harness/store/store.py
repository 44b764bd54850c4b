"""Opening a store."""

from pathlib import Path

from harness.store.database import FORMAT
from harness.store.migration import migrate
from harness.store.parses import Parses
from harness.store.runs import Runs
from harness.store.scores import Scores


class Store(Runs, Parses, Scores):
    """All tables of one file. A new file is made, and one of an earlier format is migrated."""

    def __init__(self, path: Path, *, made_up: bool) -> None:
        """`made_up` matters only to a store that is new."""
        path.parent.mkdir(parents=True, exist_ok=True)
        migrate(path)
        super().__init__(path)
        try:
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
