"""The team's index: the addresses of the recipes that it serves, as `--index` names them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.addresses import host_of


@dataclass(frozen=True)
class RecipeIndex:
    """The team's addresses by host, each once, spelt and ordered as in the file."""

    path: Path
    addresses: Mapping[str, Sequence[str]]

    def count(self, host: str) -> int:
        """Give the number of the team's recipes on a host."""
        return len(self.addresses.get(host, ()))


def read_index(path: Path) -> RecipeIndex:
    """Read a list of addresses."""
    by_host = defaultdict[str, list[str]](list)
    for url in dict.fromkeys(path.read_text().split()):
        by_host[host_of(url)].append(url)
    return RecipeIndex(path, dict(by_host))
