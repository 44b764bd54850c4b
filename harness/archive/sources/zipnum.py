"""Listing a host from Common Crawl's index files, which leaves its index server alone.

The files are in the ZipNum format: sorted rows, gzipped in *blocks* of 3,000, each of which can be fetched by itself.
`cluster_index.py` says which blocks hold a host. Of a host with over MAX_ROWS rows, only some blocks are read.
"""

import io
import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from harness.archive.compression import decompress_file
from harness.archive.http import ArchiveClient
from harness.archive.ranking import Rank, rank_of
from harness.archive.sources.cdx_rows import capture_from, key_of, key_prefix
from harness.archive.sources.cluster_index import Block, span
from harness.errors import ArchiveError
from harness.records.content import Capture

T = TypeVar("T")
MAX_ROWS = 90_000  # of one host in one crawl
_ROWS_IN_A_FULL_BLOCK = 3000
_BLOCKS_SHARED_WITH_NEIGHBOURS = 2
_LONGEST_REQUEST = 2**20  # bytes


def evenly(items: Sequence[T], limit: int) -> list[T]:
    """Pick at most so many items, evenly spread.

    >>> evenly(range(10), 3)
    [1, 5, 8]
    """
    count = min(limit, len(items))
    return [items[(2 * n + 1) * len(items) // (2 * count)] for n in range(count)]


def choose_blocks(blocks: Sequence[Block], prefix: str, limit: int) -> list[Block]:
    """Choose at most so many of a huge host's blocks: those whose keys name recipes, then others evenly."""

    def names_recipe(block: Block) -> bool:
        path = block.first_key.removeprefix(prefix).rpartition(" ")[0]
        return block.first_key.startswith(prefix) and rank_of(f"//host/{path}") == Rank.NAMES_RECIPE

    # A few recipes can lie wholly inside a block that starts with something else.
    likely = {block for block in blocks if names_recipe(block)}
    likely.update(blocks[span([block.first_key for block in blocks], prefix + "recipe")][:1])
    chosen = evenly(sorted(likely), limit)
    return sorted(chosen + evenly([block for block in blocks if block not in likely], limit - len(chosen)))


def _joined(blocks: Sequence[Block]) -> Iterator[Block]:
    """Join neighbouring blocks, so that they are fetched in one request."""
    run = None
    for block in blocks:
        if (
            run
            and run.shard == block.shard
            and run.offset + run.length == block.offset
            and run.length < _LONGEST_REQUEST
        ):
            run = run._replace(length=run.length + block.length)
        else:
            if run:
                yield run
            run = block
    if run:
        yield run


class IndexFiles:
    """Reads rows from the blocks of one crawl's index files."""

    def __init__(self, client: ArchiveClient, folder_url: str) -> None:
        self._client = client
        self._folder_url = folder_url

    def captures(self, host: str, blocks: Sequence[Block]) -> tuple[list[Capture], bool]:
        """Read the rows under the host's key, and say whether the cap left some out."""
        prefix = key_prefix(host)
        chosen = blocks
        if len(blocks) > MAX_ROWS // _ROWS_IN_A_FULL_BLOCK:
            # Mirrors cut their blocks to other sizes. Only a shard's last block is short.
            rows_per_block = max(len(self._rows(block, prefix)) for block in blocks[1:3])
            chosen = choose_blocks(blocks, prefix, MAX_ROWS // max(1, rows_per_block) + _BLOCKS_SHARED_WITH_NEIGHBOURS)
        return [row for run in _joined(chosen) for row in self._rows(run, prefix)], len(chosen) < len(blocks)

    def around(self, url: str, host: str, blocks: Sequence[Block]) -> list[Capture]:
        """Read the rows that have one URL's key, from whichever of the host's blocks hold them."""
        key = key_of(url, host)
        near = blocks[span([block.first_key for block in blocks], key + " ")][-2:]
        return [row for run in _joined(near) for row in self._rows(run, key + " ")]

    def _rows(self, block: Block, prefix: str) -> list[Capture]:
        return self._client.retrying(partial(self._try_rows, block, prefix.encode()))

    def _try_rows(self, block: Block, prefix: bytes) -> list[Capture]:
        """Fetch a block, and read those of its rows that start with the prefix."""
        url = f"{self._folder_url}/{block.shard}"
        packed, _ = self._client.byte_range(url, block.offset, block.length)
        try:
            lines = b"".join(decompress_file(io.BytesIO(packed))).split(b"\n")
            rows = (line.split(b" ", 2) for line in lines if line.startswith(prefix))
            return [capture_from(timestamp.decode(), json.loads(row)) for _, timestamp, row in rows]
        except (ValueError, KeyError) as error:
            raise ArchiveError(f"{url} is damaged at byte {block.offset} ({error})") from None
