"""The lines of an unfinished audit, kept on disk so that the next run resumes it."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from harness.store.database import Database

# After this long without a new line, the source has moved on, and the audit begins again.
_KEPT_SECONDS = 7 * 86400


class Journal(Database):
    """One audit's lines by address."""

    def __init__(self, data_dir: Path, name: str) -> None:
        """Open the journal of that name, which is from `name_of_audit`. Journals that are too old are deleted."""
        folder = data_dir / "audits"
        folder.mkdir(exist_ok=True)
        for file in folder.iterdir():
            if file.suffix == ".sqlite" and time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink(missing_ok=True)
        super().__init__(folder / f"{name}.sqlite")
        self.execute("CREATE TABLE IF NOT EXISTS lines (indexed_as TEXT PRIMARY KEY, line TEXT NOT NULL)")

    def add(self, lines: Iterable[Mapping[str, Any]]) -> None:
        """Keep some lines."""
        self.insert("lines", ((line["indexed"], json.dumps(line)) for line in lines))

    def has(self, address: str) -> bool:
        """Tell whether an address has its line."""
        return bool(self.execute("SELECT 1 FROM lines WHERE indexed_as = ?", (address,)).fetchall())

    def lines(self, addresses: Iterable[str]) -> Iterator[dict[str, Any]]:
        """Yield the line of each of `addresses` that has one."""
        for address in addresses:
            for (line,) in self.execute("SELECT line FROM lines WHERE indexed_as = ?", (address,)).fetchall():
                yield json.loads(line)

    def discard(self) -> None:
        """Delete it, so that the next audit asks the source anew."""
        self.path.unlink(missing_ok=True)
