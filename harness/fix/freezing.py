"""Copies a checkout's sources and test cases, so that `fix` and `add` read one state of it however long they take."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from harness.errors import TardirError
from harness.fix.library import LibrarySource
from harness.records.parsing import LIBRARY, Environment
from harness.releases.checkouts import find_root
from harness.upstream.formats import CASES
from harness.upstream.transactions import content_of, whole_checkout

_ATTEMPTS = 3


def frozen_checkout(path: Path, prepare: Callable[[], Environment], hosts: Sequence[str] | None) -> Environment:
    """Give the environment of a checkout, made to read from a copy that cannot change.

    `prepare` copies the sources. The test cases of `hosts` and their relatives are copied beside them, or all for None.
    """
    root = find_root(path)
    with whole_checkout(root):
        for _ in range(_ATTEMPTS):
            checkout = prepare()
            assert checkout.snapshot
            frozen = replace(checkout, library=checkout.snapshot.root / LIBRARY)
            _copy_cases(root, frozen, hosts)
            # The cases are copied a moment after the sources, and a change of branch may have come between.
            if _has_same_sources(root, checkout.snapshot.root):
                return frozen
    raise TardirError(f"{path} keeps changing. Run this again when it is at rest.")


def _copy_cases(root: Path, frozen: Environment, hosts: Sequence[str] | None) -> None:
    if hosts is None:
        hosts = list(frozen.scrapers)
    else:
        library = LibrarySource(frozen)
        hosts = [*hosts, *(other for host in hosts if host in frozen.scrapers for other in library.relatives_of(host))]
    for host in set(hosts):
        for file in (file for file in (root / CASES / host).glob("*") if file.is_file()):
            copy = frozen.library.parent / file.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _has_same_sources(root: Path, copy: Path) -> bool:
    return all(content_of(root / file.relative_to(copy)) == file.read_bytes() for file in copy.rglob("*.py"))
