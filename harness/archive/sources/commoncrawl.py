"""Common Crawl, or a mirror that plays both of its hosts."""

import logging
import re
from collections.abc import Callable, Collection, Sequence
from datetime import date
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from harness.archive import warc
from harness.archive.candidates import is_candidate, is_robots_file
from harness.archive.http import Client, RefusedError, refusal
from harness.archive.memo import recall, remember, remembered
from harness.archive.sources.cluster_index import ClusterIndex
from harness.archive.sources.protocol import Listing, T
from harness.archive.sources.zipnum import IndexFiles
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from harness.records.content import Capture, Crawl, fingerprint

log = logging.getLogger(__name__)
INDEX_HOST, DATA_HOST = "https://index.commoncrawl.org", "https://data.commoncrawl.org"
INDEX_SECONDS, DATA_SECONDS = 1.0, 0.55


def read_crawls(collinfo: Any) -> list[Crawl]:
    """Newest first. Raises ValueError, KeyError or TypeError for what is no list of crawls."""
    crawls = [Crawl(c["id"], date.fromisoformat(c["from"][:10]), date.fromisoformat(c["to"][:10])) for c in collinfo]
    if not crawls or not all(re.fullmatch(r"\w[\w-]*", crawl.id) for crawl in crawls):
        raise ValueError("no crawls")
    return sorted(crawls, key=lambda crawl: (crawl.last_day, crawl.id), reverse=True)


class CommonCrawl:
    kind = "commoncrawl"

    def __init__(
        self, mirror: str | None, memos: Path, hosts: Collection[str], use_api: bool, machines: int, budget: Budget
    ) -> None:
        """`machines` share one polite rate, so each goes that many times slower."""
        self._mirror, self._hosts, self._use_api = mirror, hosts, use_api
        self._index_host, self._data_host = mirror or INDEX_HOST, mirror or DATA_HOST
        self._index = Client(0 if mirror else INDEX_SECONDS * machines, budget)
        self._data = Client(0 if mirror else DATA_SECONDS * machines, budget)
        self.seconds_a_request = self._data.interval
        self._memos = memos / (f"mirror-{fingerprint(mirror)[:12]}" if mirror else "commoncrawl")
        self._clusters: dict[Crawl, ClusterIndex] = {}

    def close(self) -> None:
        self._index.close()
        self._data.close()

    def crawls(self) -> Sequence[Crawl]:
        return self._crawls

    @cached_property
    def _crawls(self) -> list[Crawl]:
        last_good = self._memos / "collinfo.json.gz"
        try:
            remember(last_good, collinfo := self._index.retrying(self._ask_for_crawls))
        except ArchiveError as error:
            collinfo = recall(last_good)
            if not collinfo or not self._data_host_answers(read_crawls(collinfo)[0]):
                raise ArchiveDownError(f"cannot reach {self._index_host}: {error}") from None
            log.warning("Using the last good list of crawls, because %s", error)
        return read_crawls(collinfo)

    def _ask_for_crawls(self) -> Any:
        with self._index.send(f"{self._index_host}/collinfo.json") as response:
            if response.status_code != 200:
                raise refusal(response)
            try:
                read_crawls(collinfo := response.json())
            except (ValueError, KeyError, TypeError):
                raise RefusedError(f"{response.url} lists no crawls") from None
        return collinfo

    def _data_host_answers(self, crawl: Crawl) -> bool:
        try:
            self._data.retrying(partial(self._data.byte_range, f"{self._folder(crawl)}/cluster.idx", 0, 1), attempts=1)
        except ArchiveError:
            return False
        return True

    def _folder(self, crawl: Crawl) -> str:
        return f"{self._data_host}/cc-index/collections/{crawl.id}/indexes"

    def _memos_of(self, crawl: Crawl) -> Path:
        # A published crawl never changes, but one address can serve another mirror tomorrow.
        return self._memos / (f"{crawl.id}-{fingerprint(str(self._crawls))[:8]}" if self._mirror else crawl.id)

    def _cluster(self, crawl: Crawl) -> ClusterIndex:
        if crawl not in self._clusters:
            url, memo = f"{self._folder(crawl)}/cluster.idx", self._memos_of(crawl) / "cluster.gz"
            self._clusters[crawl] = ClusterIndex(self._data, url, memo, self._hosts)
        return self._clusters[crawl]

    def listing(self, host: str, crawl: Crawl) -> Listing:
        if (memo := recall(self._listing_memo(host, crawl))) is None:
            return self._list(host, crawl)
        rows, capped, *robots = memo  # A memo from tardir 0.1.0 has no robots.txt rows.
        return Listing(
            crawl,
            [Capture(*row) for row in chain(rows, *robots)],
            look_up=partial(self._look_up, host, crawl) if capped else None,
            list_again=None if robots else partial(self._list, host, crawl),
        )

    def _listing_memo(self, host: str, crawl: Crawl) -> Path:
        return self._memos_of(crawl) / f"{host}.json.gz"

    def _list(self, host: str, crawl: Crawl) -> Listing:
        captures, capped = None, False
        if self._use_api:
            from harness.archive.sources.cdx_api import CdxApi  # slow to import

            captures = CdxApi(self._index, f"{self._index_host}/{crawl.id}-index").captures(host)
        if captures is None:
            files = IndexFiles(self._data, self._folder(crawl))
            captures, capped = files.captures(host, self._cluster(crawl).blocks(host))
        rows, robots = ([c for c in captures if wanted(c, host)] for wanted in (is_candidate, is_robots_file))
        remember(self._listing_memo(host, crawl), (rows, capped, robots))
        return Listing(crawl, rows + robots, partial(self._look_up, host, crawl) if capped else None)

    def _look_up(self, host: str, crawl: Crawl, url: str) -> list[Capture]:
        def ask() -> list[Capture]:
            return IndexFiles(self._data, self._folder(crawl)).around(url, host, self._cluster(crawl).blocks(host))

        return [Capture(*row) for row in remembered(self._memos_of(crawl) / host / f"{fingerprint(url)}.json.gz", ask)]

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        url, length = f"{self._data_host}/{capture.file}", min(capture.length, 2 * warc.MAX_RECORD)
        return self._data.retrying(lambda: check(self._data.byte_range(url, capture.offset, length)[0]))
