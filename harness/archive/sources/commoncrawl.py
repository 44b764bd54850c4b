"""Common Crawl, or a mirror that plays both of its hosts.

The *index server* lists the crawls and answers the CDX API. It is often overloaded, so only small runs list hosts
there, and no run waits for it. The *data host* has the records, and the index files, which give the same rows.
Each listing is kept as a memo (`memo.py`), since a published crawl never changes.
"""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from harness.archive import warc
from harness.archive.candidates import is_candidate, is_robots_file
from harness.archive.estimates import patience
from harness.archive.http import ArchiveClient
from harness.archive.memo import recall, remember, remembered
from harness.archive.sources import crawl_list
from harness.archive.sources.cdx_rows import key_of
from harness.archive.sources.cluster_index import ClusterIndex
from harness.archive.sources.protocol import Listing, Source, T
from harness.archive.sources.zipnum import IndexFiles
from harness.archive.traffic import Traffic
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from harness.records.content import Capture, Crawl, fingerprint

log = logging.getLogger(__name__)
INDEX_HOST = "https://index.commoncrawl.org"
DATA_HOST = "https://data.commoncrawl.org"
# The pause between two requests to each.
INDEX_SECONDS = 1.0
DATA_SECONDS = 0.55
# Why an index server was given up, by its archive's folder of listings. One run can open its source many times.
_index_failures: dict[Path, str] = {}


class CommonCrawl(Source):
    """A source that lists hosts through the CDX API or the index files, and reads records by byte range."""

    kind = "commoncrawl"

    def __init__(
        self,
        mirror: str | None,
        memos: Path,
        hosts: Collection[str],
        use_api: bool,
        machines: int,
        budget: Budget,
        traffic: Traffic | None = None,
    ) -> None:
        """`machines` share one polite rate, so each goes that many times slower."""
        self._mirror = mirror
        self._hosts = hosts
        self._use_api = use_api
        self._budget = budget
        self._traffic = traffic or Traffic()
        self._index_host = mirror or INDEX_HOST
        self._data_host = mirror or DATA_HOST
        index_seconds = 0 if mirror else INDEX_SECONDS
        data_seconds = 0 if mirror else DATA_SECONDS
        self._index = ArchiveClient(index_seconds * machines, budget, patience=None, traffic=self._traffic)
        self._data = ArchiveClient(data_seconds * machines, budget, patience(len(hosts), data_seconds), self._traffic)
        self.seconds_between_requests = self._data.interval
        self._memos = memos / (f"mirror-{fingerprint(mirror)[:12]}" if mirror else "commoncrawl")
        self._clusters: dict[Crawl, ClusterIndex] = {}

    def close(self) -> None:
        """Close the connections."""
        self._index.close()
        self._data.close()

    def crawls(self) -> Sequence[Crawl]:
        """List the crawls, newest first."""
        return self._crawls

    @cached_property
    def _crawls(self) -> list[Crawl]:
        """The crawls that the index server lists. If it fails: its last good list, and those on the data host."""
        last_good = self._memos / "collinfo.json.gz"
        had_failed = self._memos in _index_failures
        if not had_failed:
            ask = partial(crawl_list.ask_index_server, self._index, self._index_host)
            try:
                collinfo = self._index.retrying(ask)
                remember(last_good, collinfo)
                return self._expect_data(crawl_list.read_crawls(collinfo))
            except ArchiveError as error:
                _index_failures[self._memos] = str(error)
        collinfo = recall(last_good)
        known = crawl_list.read_crawls(collinfo) if collinfo else []
        crawls = self._with_those_on_the_data_host(known)
        if not had_failed:
            log.warning(
                "The index server is failing, so this run reads the index files, and %s: %s",
                "the last good list of crawls" if crawls == known else "estimates crawls' dates from their names",
                _index_failures[self._memos],
            )
        return self._expect_data(crawls)

    def _expect_data(self, crawls: list[Crawl]) -> list[Crawl]:
        """Tell the data host's client that the archive is there, and name a file that it must have."""
        self._data.is_right_address = True
        self._data.known_file = self._cluster_url(crawls[0])
        return crawls

    def _with_those_on_the_data_host(self, known: list[Crawl]) -> list[Crawl]:
        """Add the crawls that the data host names. Raise ArchiveDownError if it cannot be reached either."""
        if known and self._budget.is_long_run():  # A history opens its source for each date, in a bad spell too.
            self._expect_data(known)
        with suppress(ArchiveError):
            named = self._data.retrying(partial(crawl_list.ask_data_host, self._data, self._data_host))
            if named or (known and self._data.serves(self._cluster_url(known[0]))):
                return crawl_list.newest_first({crawl.id: crawl for crawl in named + known}.values())
        # The failure is forgotten: with both hosts out of reach, the trouble may be this machine's.
        raise ArchiveDownError(f"cannot reach {self._index_host}: {_index_failures.pop(self._memos)}")

    def _cluster_url(self, crawl: Crawl) -> str:
        return f"{self._folder(crawl)}/cluster.idx"

    def _folder(self, crawl: Crawl) -> str:
        return f"{self._data_host}/cc-index/collections/{crawl.id}/indexes"

    def _memos_of(self, crawl: Crawl) -> Path:
        # A published crawl never changes, but one address can serve another mirror tomorrow.
        return self._memos / (f"{crawl.id}-{fingerprint(str(self._crawls))[:8]}" if self._mirror else crawl.id)

    def _listing_memo(self, host: str, crawl: Crawl) -> Path:
        return self._memos_of(crawl) / f"{host}.json.gz"

    def _cluster(self, crawl: Crawl) -> ClusterIndex:
        if crawl not in self._clusters:
            memo = self._memos_of(crawl) / "cluster.gz"
            self._clusters[crawl] = ClusterIndex(self._data, self._cluster_url(crawl), memo, self._hosts)
        return self._clusters[crawl]

    def is_listed(self, host: str, crawl: Crawl) -> bool:
        """Tell whether the host's listing in a crawl is kept from an earlier run."""
        return self._listing_memo(host, crawl).exists()

    def expect(self, hosts: Collection[str], crawl: Crawl) -> None:
        """Learn which hosts are about to be listed in a crawl. For many, its cluster.idx is fetched whole."""
        unlisted = [host for host in hosts if not self.is_listed(host, crawl)]
        if unlisted:
            self._cluster(crawl).expected_hosts = len(unlisted)

    def census(self, day: date) -> Counter[str]:
        """Count each host's lines of `cluster.idx` that name a recipe, in the newest crawl by that day."""
        crawl = next((crawl for crawl in self.crawls() if crawl.first_day <= day), None)
        if crawl is None:
            return Counter()
        return Counter(remembered(self._memos_of(crawl) / "hits.gz", self._cluster(crawl).census))

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List the host's candidates and robots.txt rows in one crawl. The archive is asked only once."""
        match recall(self._listing_memo(host, crawl)):
            case [rows, capped, robots]:
                captures = [Capture(*row) for row in chain(rows, robots)]
                return Listing(crawl, captures, partial(self._look_up, host, crawl) if capped else None)
            case _:  # It has not been listed, or the file is damaged.
                return self._list(host, crawl)

    def _list(self, host: str, crawl: Crawl) -> Listing:
        """List a host through the API or else the index files, and keep the listing."""
        captures = self._list_through_api(host, crawl)
        capped = False
        if captures is None:
            blocks = self._cluster(crawl).blocks(host)
            with self._traffic.listing.measure():
                captures, capped = IndexFiles(self._data, self._folder(crawl)).captures(host, blocks)
        rows = [capture for capture in captures if is_candidate(capture, host)]
        robots = [capture for capture in captures if is_robots_file(capture, host)]
        remember(self._listing_memo(host, crawl), (rows, capped, robots))
        return Listing(crawl, rows + robots, partial(self._look_up, host, crawl) if capped else None)

    def _list_through_api(self, host: str, crawl: Crawl) -> list[Capture] | None:
        """Give None if the API is not to be used, fails, or has too many rows for this host."""
        if not self._use_api or self._memos in _index_failures:
            return None
        from harness.archive.sources.cdx_api import CdxApi  # slow to import

        try:
            return CdxApi(self._index, f"{self._index_host}/{crawl.id}-index").captures(host)
        except ArchiveError as error:
            _index_failures[self._memos] = str(error)
            log.warning("The index server is failing, so this run reads the index files instead: %s", error)
            return None

    def _look_up(self, host: str, crawl: Crawl, url: str) -> list[Capture]:
        """Find the captures of one address, for a host whose listing was capped."""

        def ask() -> list[Capture]:
            return IndexFiles(self._data, self._folder(crawl)).around(url, host, self._cluster(crawl).blocks(host))

        memo = self._memos_of(crawl) / host / f"{fingerprint(key_of(url, host))}.json.gz"
        return [Capture(*row) for row in remembered(memo, ask)]

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Fetch the capture's record and hand it to `check`, again if that refuses it."""
        url = f"{self._data_host}/{capture.file}"
        length = warc.length_to_fetch(capture)
        with self._traffic.record.measure():
            return self._data.retrying(lambda: check(self._data.byte_range(url, capture.offset, length)[0]))
