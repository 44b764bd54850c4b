"""Finding the files under a folder, through symbolic links, with the host's folder that each lies in."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from harness.addresses import typed_host

# Where a browser puts the pictures and frames of `NAME.html`, in some of its languages.
_PARTS_OF_A_PAGE = re.compile(r"(.+)[_.-](?:files|Dateien|fichiers|archivos|arquivos|bestanden|pliki|filer|file)")
_ENDS_LIKE_A_HOST = re.compile(r"\.(?:[a-z]{2,}|xn--[\w-]+)$")


class FoundPath(NamedTuple):
    """A file or folder, by the path that led to it."""

    path: Path
    host: str = ""  # of the folder `HOST/` that it lies in, if any
    below_host: tuple[str, ...] = ()  # its path from there
    is_part_of_a_page: bool = False

    def child(self, name: str, hosts: Collection[str] | None = None) -> "FoundPath":
        """Go down to an entry of this folder. Give `hosts` where it is a folder, which may be a host's."""
        host = typed_host(name) if hosts is not None else ""
        # Below a host, `st.louis/` is part of an address. Only a host of the run is believed there.
        if host and (host in (hosts or ()) or (not self.host and _ENDS_LIKE_A_HOST.search(host))):
            return FoundPath(self.path / name, host, (), self.is_part_of_a_page)
        return self._replace(path=self.path / name, below_host=(*self.below_host, name))


def _start(source: Path, hosts: Collection[str]) -> FoundPath:
    """Give the entry at which the walk starts, with its host if the source is a host's folder or lies in one.

    Only the run's hosts count here, since a folder above may be named `john.doe`.
    """
    real = source.resolve()
    for path in (real, Path(os.path.normpath(source.absolute()))):
        for folder in (path, *path.parents):
            host = typed_host(folder.name)
            if host in hosts and folder.is_dir():
                return FoundPath(real, host, path.relative_to(folder).parts)
    return FoundPath(real)


def walk(source: Path, hosts: Collection[str], leaving_out: Path, unreadable: list[Path]) -> Iterator[FoundPath]:
    """Yield each file once for a host, under its own name where links lead to it too. Hidden files are left out.

    Broken links, and folders that cannot be listed, are added to `unreadable`.
    """
    seen: set[tuple[Path, str]] = set()
    start = _start(source, hosts)
    # With each entry go its real path, and those of the folders on the way to it.
    waiting: deque[tuple[FoundPath, Path, tuple[Path, ...]]] = deque([(start, start.path, ())])
    while waiting:
        current_folder, real, above = waiting.popleft()
        if (real, current_folder.host) in seen or (above and real == leaving_out):
            continue
        seen.add((real, current_folder.host))
        try:
            if real.is_file():
                yield current_folder
                continue
            if any(folder.is_relative_to(real) for folder in above):  # a link that leads back up
                continue
            names = {entry.name: entry for entry in os.scandir(real) if not entry.name.startswith(".")}
        except OSError:
            unreadable.append(current_folder.path)
            continue
        for name, entry in sorted(names.items(), reverse=True):
            is_folder = os.path.isdir(entry)  # noqa: PTH112
            child = current_folder.child(name, hosts if is_folder else None)
            if is_folder and _holds_parts_of_a_page(name, names):
                child = child._replace(is_part_of_a_page=True)
            if entry.is_symlink():  # Links wait until last, so that a file is first met under its own name.
                waiting.append((child, Path(os.path.realpath(entry)), (*above, real)))
            else:
                waiting.appendleft((child, real / name, (*above, real)))


def _holds_parts_of_a_page(folder: str, neighbours: Collection[str]) -> bool:
    """Tell whether a folder is named like `soup_files`, and `soup.html` lies beside it."""
    page = _PARTS_OF_A_PAGE.fullmatch(folder)
    return page is not None and any(page[1] + suffix in neighbours for suffix in (".html", ".htm", ".xhtml"))
