"""The SQLite file: its format version, transactions, and shared blobs."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from harness.errors import StoreError

FORMAT = 1
FILE_NAME = "results.sqlite"
MADE_UP = "SELECT 1 FROM {}.flags WHERE name = 'made-up'"
_WAIT_FOR_OTHER_RUNS = 600


def key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def format_of(connection: sqlite3.Connection, path: Path, schema: str = "main") -> int:
    """0 for an empty file."""
    try:
        found: int = connection.execute(f"PRAGMA {schema}.user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        raise StoreError(f"cannot read {path}: {error}. It has not been changed.") from None
    if found > FORMAT:
        raise StoreError(
            f"{path} was written by a newer tardir (format {found}; this one reads up to {FORMAT}). "
            "Upgrade tardir. The store has not been changed."
        )
    return found


def is_made_up(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        return bool(format_of(connection, path) and connection.execute(MADE_UP.format("main")).fetchone())


class Database:
    def __init__(self, path: Path, made_up: bool) -> None:
        """`made_up` matters only to a store that is new."""
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        # The default journal leaves one whole file, which can be copied, uploaded and merged as it is.
        uri = path.absolute().as_uri()
        self.connection = sqlite3.connect(uri, uri=True, timeout=_WAIT_FOR_OTHER_RUNS, isolation_level=None)
        self.execute = self.connection.execute
        try:
            if not format_of(self.connection, path):
                self._create(made_up)
            self.execute("PRAGMA cache_size = -32000")
            self.made_up = bool(self.execute(MADE_UP.format("main")).fetchone())
        except BaseException:
            self.close()
            raise

    def _create(self, made_up: bool) -> None:
        with self.transaction():
            if format_of(self.connection, self.path):  # Another run was quicker.
                return
            statement = ""
            for line in files(__package__).joinpath("schema.sql").read_text().splitlines(keepends=True):
                if sqlite3.complete_statement(statement := statement + line):
                    self.execute(statement)
                    statement = ""
            if made_up:
                self.execute("INSERT INTO flags VALUES ('made-up')")
            self.execute(f"PRAGMA user_version = {FORMAT}")

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with self.connection:
            self.execute("BEGIN IMMEDIATE")
            yield

    def put_blob(self, value: Any) -> int:
        text = json.dumps(value, separators=(",", ":"))
        blob = key(text)
        if not self.execute("SELECT 1 FROM blobs WHERE id = ?", (blob,)).fetchone():
            self.execute("INSERT INTO blobs VALUES (?, ?)", (blob, zlib.compress(text.encode())))
        return blob

    def blob(self, blob: int) -> Any:
        row = self.execute("SELECT json FROM blobs WHERE id = ?", (blob,)).fetchone()
        try:
            return json.loads(zlib.decompress(row[0] if row else b""))
        except zlib.error:
            raise StoreError(f"{self.path} is damaged (blob {blob}). Restore it from a copy.") from None
