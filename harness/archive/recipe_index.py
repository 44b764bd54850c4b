"""The team's index: the addresses of the recipes that it serves, as `--index` names them."""

import csv
import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path

from harness.addresses import path_and_query, typed_host
from harness.archive.index_layout import ADDRESS, PADDING, LayoutError, TableLayout, is_filler, layout_of
from harness.errors import UsageError
from harness.phrases import count

log = logging.getLogger(__name__)
_LINES_FOR_LAYOUT = 2000
_LONGEST_CELL = 2**24  # A table may hold whole recipes beside their addresses.
_NEEDS_PARSING = re.compile("[?#%]")
_host_of_origin = lru_cache(maxsize=2**16)(typed_host)


@dataclass(frozen=True)
class RecipeIndex:
    """The team's addresses by host, spelt and ordered as in the file. Only exact repeats are left out."""

    path: Path
    addresses: Mapping[str, Sequence[str]]
    recipes: Mapping[str, int]  # on each host; several spellings of one page are one recipe

    def count(self, host: str) -> int:
        """Give the number of the team's recipes on a host."""
        return self.recipes.get(host, 0)


def read_index(path: Path) -> RecipeIndex:
    """Read a list of addresses, or a table with a column of them. Raise UsageError if the file is neither."""
    csv.field_size_limit(_LONGEST_CELL)
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.peek(4))
            # Only the addresses must be decoded rightly, so a title in another encoding does no harm.
            with TextIOWrapper(file, encoding, errors="replace") as text:
                by_host = _read(text, path)
    except OSError as error:
        raise UsageError(f"cannot read the index {path}: {error.strerror or error}") from None
    except LayoutError as error:
        raise UsageError(f"cannot read the index {path}: {error}") from None
    addresses = {host: list(dict.fromkeys(urls)) for host, urls in by_host.items()}
    return RecipeIndex(path, addresses, {host: _count_pages(urls) for host, urls in addresses.items()})


def _read(text: TextIOWrapper, path: Path) -> dict[str, list[str]]:
    """Find the layout from the first lines, and then read the addresses by host."""
    head = list(islice(text, _LINES_FOR_LAYOUT))
    layout = layout_of(head)
    try:
        return _addresses(chain(head, text), layout, path)
    except csv.Error:  # Postgres's text format and psql quote nothing, so a title may begin with a lone quote.
        text.seek(0)
        return _addresses(text, layout._replace(is_quoted=False), path)


def _addresses(lines: Iterable[str], layout: TableLayout, path: Path) -> dict[str, list[str]]:
    """Take the column's addresses by host, and warn of the rows that have something else there."""
    by_host = defaultdict[str, list[str]](list)
    left_out = 0
    example = ""
    for line, cell in layout.cells(lines):
        url = cell.strip(PADDING)
        address = ADDRESS.fullmatch(url)
        host = _host_of_origin(address["origin"]) if address else ""
        if host:
            if "\ufffd" in url:
                raise LayoutError(f"the address on line {line} is not in UTF-8. Save the file as UTF-8.")
            by_host[host].append(url)
        elif not is_filler(url) and url != layout.heading:
            left_out += 1
            example = example or f"line {line}, {url[:80]!r}"
    if not by_host:
        raise LayoutError(f"no address in it names a host. The first is on {example}.")
    if left_out:
        log.warning("%s: left out %s without a web address. The first is %s.", path, count(left_out, "row"), example)
    return by_host


def _count_pages(urls: Iterable[str]) -> int:
    """Count the different `page_key`s among one host's addresses."""
    keys = set()
    for url in urls:
        if _NEEDS_PARSING.search(url):
            path, query = path_and_query(url)
            key = f"{path[1:]}?{query}" if query else path[1:]
        else:  # The same key, in a fifth of the time.
            key = url[len("https://") :].partition("/")[2].rstrip("/")
        keys.add(key)
    return len(keys)
