"""Appending whole records to one run's WARC file for one host."""

import os
import uuid
from datetime import UTC, datetime
from pathlib import Path

from harness.archive.compression import compress
from harness.archive.warc import make_record
from harness.collector.answers import Answer
from harness.collector.clock import Clock


class Warc:
    """A WARC file that is made with its first record. Each record is on the disk when its method returns."""

    def __init__(self, folder: Path, clock: Clock) -> None:
        self._clock = clock
        self.path = folder / f"{self._now():%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}.warc.gz"

    def add_response(self, answer: Answer, purpose: str | None = None) -> None:
        """Store an answer. A `purpose` marks one that is not a page to be checked, such as a sitemap."""
        marks = {"WARC-Truncated": answer.truncated, "Tardir-Purpose": purpose}
        fields = {name: value for name, value in marks.items() if value}
        self._append(
            make_record("response", answer.url, self._moment(), answer.body, answer.headers, answer.status, fields)
        )

    def add_resource(self, uri: str, content_type: str, content: bytes) -> None:
        """Store something that was made from a page, such as a picture of it."""
        self._append(make_record("resource", uri, self._moment(), content, [("Content-Type", content_type)]))

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._clock.now(), UTC)

    def _moment(self) -> str:
        return f"{self._now():%Y-%m-%dT%H:%M:%SZ}"

    def _append(self, record: bytes) -> None:
        """Add a record as a gzip member of its own, either whole or not at all."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        size_before = self.path.stat().st_size if self.path.exists() else 0
        try:
            with self.path.open("ab") as file:
                file.write(compress(record))
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            # A full disk must not leave half a record.
            if size_before:
                os.truncate(self.path, size_before)
            else:
                self.path.unlink(missing_ok=True)
            raise
