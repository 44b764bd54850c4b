"""The SQLite file: its format's number, waiting for locks, transactions, and shared blobs."""

import hashlib
import json
import logging
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from harness.errors import StoreError

log = logging.getLogger(__name__)
FORMAT = 3
FILE_NAME = "results.sqlite"
LedgerName = Literal["history", "looks"]
PREFIXES: dict[LedgerName, str] = {"history": "", "looks": "look_"}  # of the names of each ledger's tables
# SQLite waits without hearing Ctrl-C, so it waits only briefly, many times.
_SECONDS_PER_TRY = 0.2
_SECONDS_IN_SILENCE = 3
_LONGEST_WAIT = 600


def key(name: str) -> int:
    """Turn a name into a row's id."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


class Database:
    """A connection to a store of any format."""

    def __init__(self, path: Path, *, in_memory: bool = False) -> None:
        """Open the file, or with `in_memory` an empty database that only goes by its name."""
        self.path = path
        self._patience: float = _LONGEST_WAIT  # the seconds that a statement waits for a lock
        # The default journal leaves one whole file, which can be copied, uploaded and merged as it is.
        uri = ":memory:" if in_memory else path.absolute().as_uri()
        self.connection = sqlite3.connect(uri, uri=True, timeout=_SECONDS_PER_TRY, isolation_level=None)
        if in_memory:
            self.execute("PRAGMA temp_store = MEMORY")

    def close(self) -> None:
        """Close the connection."""
        self.connection.close()

    def execute(self, statement: str, values: Sequence[object] | Mapping[str, object] = ()) -> sqlite3.Cursor:
        """Run a statement. If another program holds the file, say so and wait for it."""
        started = time.monotonic()
        is_said = False
        try:
            while True:
                try:
                    return self.connection.execute(statement, values)
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                        raise
                waited = time.monotonic() - started
                if waited > self._patience:
                    self._patience = 0
                    raise StoreError(f"another program keeps {self.path} locked. Close it, and run this again.")
                if waited > _SECONDS_IN_SILENCE and not is_said:
                    log.warning("Waiting for another program that has %s open and locked.", self.path)
                    is_said = True
        except KeyboardInterrupt:
            if time.monotonic() - started > _SECONDS_PER_TRY:
                self._patience = 0  # Or saving what is finished would wait all over again.
            raise

    def insert(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        """Add the rows that the table lacks."""
        rows = list(rows)
        if rows:
            with self.transaction():
                places = ",".join("?" * len(rows[0]))
                self.connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({places})", rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all that the block writes, or nothing. Within another transaction, join that one."""
        if self.connection.in_transaction:
            yield
            return
        with self.connection:
            self.execute("BEGIN EXCLUSIVE")  # All the waiting is done here, and none at the commit.
            yield

    @contextmanager
    def attached(self, path: Path, name: str) -> Iterator[None]:
        """Let the block's statements read another file's tables, as `name.table`."""
        self.execute(f"ATTACH ? AS {name}", (path.absolute().as_uri() + "?mode=ro",))
        try:
            yield
        finally:
            self.execute(f"DETACH {name}")

    def format(self) -> int:
        """Give the format's number, or 0 for an empty file. Raise for a file that this tardir cannot read."""
        try:
            number: int = self.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.DatabaseError as error:
            raise StoreError(f"cannot read {self.path}: {error}. It has not been changed.") from None
        if number > FORMAT:
            raise StoreError(
                f"{self.path} was written by a newer tardir (format {number}; this one reads up to {FORMAT}). "
                "Upgrade tardir. The store has not been changed."
            )
        return number

    def is_made_up(self) -> bool:
        """Tell whether it holds the demo's results."""
        return bool(self.format() and self.execute("SELECT 1 FROM flags WHERE name = 'made-up'").fetchone())

    def create_tables(self) -> None:
        """Make the tables of the current format, within a transaction."""
        script = files(__package__).joinpath("schema.sql").read_text()
        for prefix in PREFIXES.values():
            script += files(__package__).joinpath("ledger.sql").read_text().format(prefix=prefix)
        statement = ""
        for line in script.splitlines(keepends=True):  # `executescript` would end the transaction.
            statement += line
            if sqlite3.complete_statement(statement):
                self.execute(statement)
                statement = ""
        self.execute(f"PRAGMA user_version = {FORMAT}")

    def put_blob(self, value: Any) -> int:
        """Keep a JSON value, and give its id."""
        text = json.dumps(value, separators=(",", ":"))
        blob = key(text)
        if not self.execute("SELECT 1 FROM blobs WHERE id = ?", (blob,)).fetchone():
            self.execute("INSERT INTO blobs VALUES (?, ?)", (blob, zlib.compress(text.encode())))
        return blob

    def blob(self, blob: int) -> Any:
        """Give the JSON value that `put_blob` kept under the id `blob`."""
        row = self.execute("SELECT json FROM blobs WHERE id = ?", (blob,)).fetchone()
        try:
            return json.loads(zlib.decompress(row[0] if row else b""))
        except zlib.error:
            raise StoreError(f"{self.path} is damaged (blob {blob}). Restore it from a copy.") from None

    def verify(self) -> None:
        """Raise if the file is damaged."""
        if (finding := self.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise StoreError(f"{self.path} is damaged ({finding}). Restore it from a copy.")
