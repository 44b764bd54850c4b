"""A crawl's `cluster.idx`, which says in which blocks of the index files a host's rows lie.

The file is sorted, and 100 to 200 MB long. A few hosts are found by bisecting it with byte ranges. For many it is
fetched whole, once. What stays of it then is the lines of the hosts wanted, and a table of contents with which any
later host costs one small request.

A *chapter* is a stretch of whole lines of the file, whose first key and offset are known. Bisecting starts with the
file as one chapter, and halves it until the chapters at the two ends of a host's lines are short enough to fetch.
"""

import math
import re
import tempfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from harness.archive.http import ArchiveClient
from harness.archive.memo import recall, remember
from harness.archive.ranking import Rank, may_name_recipe, rank_of
from harness.archive.sources.cdx_rows import key_prefix
from harness.errors import ArchiveError

USUAL_SIZE = 150 * 2**20
ROWS_PER_BLOCK = 3000
_KEY = re.compile(r"^([a-z0-9-]+(?:,[a-z0-9-]+)+)\)(/\S*)", re.M)
_PIECE = 16 * 2**20  # a request, when the whole file is fetched
_CHAPTER = 64 * 2**10  # A part this short is read, and not halved again.
_PROBE = 4 * 2**10  # a request, when only the next line's key is wanted
_BYTES_WORTH_A_REQUEST = 2**20  # A paced request takes as long as this does at 2 MB/s.
_REQUESTS_BESIDE_HALVINGS = 2  # for one host
_NEXT_KEY = re.compile(rb"\n([^\t\n]*)\t")
_PAST_EVERY_KEY = "\U0010ffff"


class Block(NamedTuple):
    """One gzip member of an index file, with the key of its first row."""

    first_key: str
    shard: str
    offset: int
    length: int


def span(first_keys: Sequence[str], prefix: str) -> slice:
    """Find the parts of a sorted file that can hold keys with this prefix, given each part's first key.

    >>> span(["a", "b1", "b2", "c"], "b")  # Rows for b can begin in the part that starts with a.
    slice(0, 3, None)
    """
    return slice(max(0, bisect_left(first_keys, prefix) - 1), bisect_left(first_keys, prefix + _PAST_EVERY_KEY))


def cost_of_whole(size: int) -> float:
    """Estimate what fetching a whole file costs, in requests."""
    return math.ceil(size / _PIECE) + size / _BYTES_WORTH_A_REQUEST


def cost_of_bisecting(size: int, hosts: int) -> float:
    """Estimate the requests to find that many hosts. They share the first halvings."""
    chapters_per_host = size / _CHAPTER / max(1, hosts)
    halvings = max(0, math.log2(chapters_per_host))
    return hosts * (halvings + _REQUESTS_BESIDE_HALVINGS)


@dataclass
class _Contents:
    """The file in chapters of whole lines: the first key of each, and where each begins and the last one ends."""

    keys: list[str]
    offsets: list[int]

    @classmethod
    def of(cls, file: IO[bytes]) -> "_Contents":
        """Cut a whole file into chapters."""
        file.seek(0)
        keys = []
        offsets = [0]
        while chapter := file.read(_CHAPTER) + file.readline():
            keys.append(chapter.partition(b"\t")[0].decode(errors="replace"))
            offsets.append(file.tell())
        return cls(keys, offsets)

    def blocks(self, prefix: str, read: Callable[[int, int], bytes]) -> list[Block]:
        """List the blocks that can hold keys with this prefix. `read(offset, length)` gives bytes of the file."""
        chapters = span(self.keys, prefix)
        # Chapters between the first and the last hold only the host's own lines, which are all needed.
        while self._halve(chapters.start, read) or self._halve(max(0, chapters.stop - 1), read):
            chapters = span(self.keys, prefix)
        start, end = self.offsets[chapters.start], self.offsets[chapters.stop]
        lines = read(start, end - start).decode(errors="replace").rstrip("\n").split("\n") if end > start else []
        try:
            fields = (line.split("\t") for line in lines[span(lines, prefix)])
            return [Block(key, shard, int(offset), int(length)) for key, shard, offset, length, *_ in fields]
        except ValueError:
            raise ArchiveError("the archive's cluster.idx cannot be read") from None

    def _halve(self, chapter: int, read: Callable[[int, int], bytes]) -> bool:
        """Split a long chapter at the first line past its middle. Return whether that was done."""
        start, end = self.offsets[chapter : chapter + 2]
        if end - start < 2 * _CHAPTER:
            return False
        middle = (start + end) // 2
        length = _PROBE
        while not (line := _NEXT_KEY.search(read(middle, min(length, end - middle)))):
            if length >= min(end - middle, _BYTES_WORTH_A_REQUEST):
                raise ArchiveError("the archive's cluster.idx cannot be read")
            length *= 4
        self.keys.insert(chapter + 1, line[1].decode(errors="replace"))
        self.offsets.insert(chapter + 1, middle + line.start(1))
        return True


class ClusterIndex:
    """Finds hosts' blocks in one crawl, by bisecting the file or by fetching it whole, whichever is cheaper.

    `wanted_hosts` are all that the run may ask for: their lines are kept if the whole file is fetched.
    The caller sets `expected_hosts` to the number that it is about to ask for.
    """

    def __init__(self, client: ArchiveClient, url: str, memo: Path, wanted_hosts: Iterable[str]) -> None:
        self._client = client
        self._url = url
        self._memo = memo
        self._wanted_hosts = wanted_hosts
        self.expected_hosts = 0
        self._requests = 0
        self._start = b""  # the file's first bytes
        excerpt = recall(memo)
        self._contents = _Contents(excerpt["keys"], excerpt["offsets"]) if excerpt else None
        self._blocks: dict[str, Sequence[Block]] = excerpt["hosts"] if excerpt else {}
        self._was_fetched = bool(excerpt)

    def blocks(self, host: str) -> list[Block]:
        """List the blocks that can hold the host's rows."""
        if self._contents is None:
            self._start, size = self._fetch(0, _PROBE)
            self._contents = _Contents([""], [0, size])
        size = self._contents.offsets[-1]
        if host not in self._blocks and not self._was_fetched and self._is_whole_file_cheaper(size):
            with self._client.traffic.cluster_index.measure():
                self._contents = self._fetch_whole(size)
        if host not in self._blocks:
            self._blocks[host] = self._contents.blocks(key_prefix(host), self._read)
        return [Block(*block) for block in self._blocks[host]]

    def _is_whole_file_cheaper(self, size: int) -> bool:
        # More hosts may come than were expected. Going on until bisecting has cost as much as the whole
        # file is never more than twice as costly as the best choice.
        expected_requests = cost_of_bisecting(size, self.expected_hosts) if self.expected_hosts > 1 else 0
        return max(self._requests, expected_requests) > cost_of_whole(size)

    def census(self) -> Counter[str]:
        """Count each host's lines that name a recipe. A line stands for a whole block, so only large sites have any."""
        hosts: Counter[str] = Counter()
        offset = 0
        size = 1  # until the first answer tells it
        rest = b""  # of a line that the last piece cut
        while offset < size:
            piece, size = self._fetch(offset, _PIECE // 2)
            offset += len(piece)
            whole, _, rest = (rest + piece).rpartition(b"\n")
            for key, path in _KEY.findall(whole.decode(errors="replace")):
                if may_name_recipe(path) and rank_of(f"https://host{path}") == Rank.NAMES_RECIPE:
                    hosts[".".join(reversed(key.split(",")))] += 1
        return hosts

    def _fetch(self, offset: int, length: int) -> tuple[bytes, int]:
        self._requests += 1
        return self._client.retrying(partial(self._client.byte_range, self._url, offset, length))

    def _read(self, offset: int, length: int) -> bytes:
        end = offset + length
        return self._start[offset:end] if end <= len(self._start) else self._fetch(offset, length)[0]

    def _fetch_whole(self, size: int) -> _Contents:
        """Fetch the whole file, and keep its table of contents and the wanted hosts' blocks in the memo."""
        self._memo.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self._memo.parent) as file:
            for offset in range(0, size, _PIECE):
                file.write(self._read(offset, min(_PIECE, size - offset)))
            contents = _Contents.of(file)

            def read(offset: int, length: int) -> bytes:
                file.seek(offset)
                return file.read(length)

            self._blocks |= {host: contents.blocks(key_prefix(host), read) for host in self._wanted_hosts}
        remember(self._memo, {"keys": contents.keys, "offsets": contents.offsets, "hosts": self._blocks})
        self._was_fetched = True
        return contents
