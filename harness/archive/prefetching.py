"""Bringing records from the bucket into the page cache in the background, before a step asks for them.

The step itself never waits for a server here. It asks `will_bring`, and fetches anything else from its source. So the
bucket changes how soon the pages come, and never which.
"""

import itertools
import queue
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from harness.archive.cache import RecordCache
from harness.records.content import Capture

if TYPE_CHECKING:
    from harness.archive.bucket import Bucket

_SECONDS_WITHOUT_PROGRESS = 20  # after which nobody waits for a bucket that drips its answers


class _Order(NamedTuple):
    priority: int
    number: int  # keeps the orders of one priority in their sequence
    host: str
    capture: Capture | None  # None ends a thread


class Prefetcher:
    """Fetches the records that are ordered, those with the lowest priority first. Without a bucket it does nothing."""

    def __init__(self, bucket: "Bucket | None", cache: RecordCache) -> None:
        self._bucket = bucket
        self._cache = cache
        self._orders = queue.PriorityQueue[_Order]()
        self._numbers = itertools.count()
        self._pending: set[Capture] = set()
        self._changed = threading.Condition()  # notified when an order is done with
        self._closed = threading.Event()
        self._last_progress = 0.0
        self._threads: list[threading.Thread] = []

    def order(self, host: str, capture: Capture, priority: int = 0) -> None:
        """Ask for a record of Common Crawl, unless it is cached or the bucket is known to lack it."""
        if not self._bucket or not self._bucket.may_have(capture) or self._cache.holds(host, capture):
            return
        with self._changed:
            if capture in self._pending:
                return
            if not self._pending:
                self._last_progress = time.monotonic()
            self._pending.add(capture)
        self._orders.put(_Order(priority, next(self._numbers), host, capture))
        if len(self._threads) < self._bucket.records_at_once:
            # As daemons, they cannot hold up Ctrl-C while they wait for an answer.
            self._threads.append(threading.Thread(target=self._work, args=(self._bucket,), daemon=True))
            self._threads[-1].start()

    def will_bring(self, capture: Capture | None) -> bool:
        """Tell whether a record is on its way, and worth waiting for."""
        return capture in self._pending and self._is_moving()

    def _is_moving(self) -> bool:
        """Tell whether the bucket works, and has lately brought something."""
        has_progress = time.monotonic() - self._last_progress < _SECONDS_WITHOUT_PROGRESS
        return has_progress and self._bucket is not None and self._bucket.is_serving

    def wait(self, seconds: float) -> None:
        """Wait until every order is done with or the bucket stops serving, but no longer than that."""
        with self._changed:
            self._changed.wait_for(lambda: not self._pending or not self._is_moving(), seconds)

    def wait_for(self, capture: Capture | None) -> None:
        """Wait as long as one record is on its way."""
        with self._changed:
            while self.will_bring(capture):
                self._changed.wait(1)

    def close(self) -> None:
        """Drop the orders that are left, and end the threads."""
        self._closed.set()
        for _ in self._threads:
            self._orders.put(_Order(-1, next(self._numbers), "", None))
        deadline = time.monotonic() + 1
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        if self._bucket:
            self._bucket.close()

    def _work(self, bucket: "Bucket") -> None:
        """Carry out orders, in a thread, until one says to end."""
        while True:
            order = self._orders.get()
            capture = order.capture
            if capture is None:
                return
            # After a failure the step fetches the record itself, and reports any error that is not the bucket's.
            with suppress(Exception):
                self._bring(bucket, order.host, capture)
            with self._changed:
                self._pending.discard(capture)
                self._last_progress = time.monotonic()
                self._changed.notify_all()

    def _bring(self, bucket: "Bucket", host: str, capture: Capture) -> None:
        """Wait for a turn at the bucket and fetch the record, unless there is no longer a need."""
        while not self._closed.is_set() and bucket.may_have(capture) and not self._cache.holds(host, capture):
            if seconds := bucket.take_turn():
                self._closed.wait(seconds)
            else:
                self._cache.fetch(host, capture, bucket)
                return
