"""What one command has asked of its archive, and how long that took."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Server = Literal["archive", "bucket"]


class Timing:
    """The times that one kind of job has taken."""

    def __init__(self) -> None:
        self.seconds: list[float] = []

    @contextmanager
    def measure(self) -> Iterator[None]:
        """Time a job, with all of its waiting and retrying, if it succeeds."""
        began = time.monotonic()
        yield
        self.seconds.append(time.monotonic() - began)

    def mean(self, if_unmeasured: float) -> float:
        """Give the mean of the times."""
        return sum(self.seconds) / len(self.seconds) if self.seconds else if_unmeasured


class Traffic:
    """Counts and timings, to which several threads may add."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.requests = self.retries = self.bytes = 0
        self.failures = Counter[Server]()
        self.last_failure: dict[Server, str] = {}
        self.record = Timing()  # to fetch one record from the archive itself
        self.bucket_record = Timing()  # one record's share of the bucket's time, as several are fetched at once
        self.listing = Timing()  # to read one host's rows in one crawl
        self.cluster_index = Timing()  # to fetch a crawl's whole cluster.idx

    def add(self, *, requests: int = 0, retries: int = 0, size: int = 0) -> None:
        """Count requests, those of them that repeat a failed one, and the bytes of their answers."""
        with self._lock:
            self.requests += requests
            self.retries += retries
            self.bytes += size

    def add_failure(self, server: Server, error: Exception) -> None:
        """Count a request that gave no usable answer."""
        with self._lock:
            self.failures[server] += 1
            self.last_failure[server] = str(error)
