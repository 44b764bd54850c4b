"""Which of the library's code can run when a host's pages are parsed.

Most releases change only a few scrapers. So each host gets a *code id*, a hash of all the code that can run for it, and
releases and checkouts with the same id share their parses. Where it is not certain which code can run, the id covers
the whole library.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from pathlib import Path

from harness.files import environments_dir, write_atomically
from harness.records.content import fingerprint
from harness.records.parsing import LIBRARY
from harness.releases.modules import ROOT, Module, read_module

# Raise it when this file or modules.py would give other ids for the same code.
REACH_VERSION = 1


def code_ids(library: Path, scrapers: Mapping[str, str]) -> dict[str, str]:
    """Name, for each host, all the code of the library that can take part in parsing its pages.

    That is what the package itself imports, the scraper's module with all that it imports, any module that may change
    others when it is imported, and the data files. `scrapers` gives each host's class as "module:Name".
    """
    code = _Code(library)
    loaded = code.with_imports(code.files_for(code.modules[ROOT].registers) | {ROOT})
    with_side_effects = {file for file in loaded if code.modules[file].has_side_effects}
    shared = code.with_imports({ROOT, *with_side_effects, *code.files_for(["_abstract"])})
    unused = code.modules.keys() - loaded
    data = fingerprint({file: digest for file, digest in code.digests.items() if _is_data(file, unused)})
    everything = fingerprint(code.digests, scrapers)
    shared_id = code.id_of(shared)

    def id_of(place: str) -> str:
        own = code.files_of(place)
        # A class from the package's own file has no module, and lines that the digest of that file ignores.
        own_id = code.id_of(code.with_imports(own, beside=shared)) if own else None
        return fingerprint(shared_id, data, place, own_id) if shared_id and own_id else everything

    return {host: id_of(place) for host, place in scrapers.items()}


def files_of_scrapers(library: Path, scrapers: Mapping[str, str]) -> dict[str, set[str]]:
    """Give the files that each host runs beside the shared code, from the folder that holds the library."""
    code = _Code(library)
    shared = code.with_imports({ROOT, *code.files_for(["_abstract"])})
    own = {host: code.with_imports(code.files_of(place), beside=shared) for host, place in scrapers.items()}
    return {host: {f"{LIBRARY}/{file}" for file in files} for host, files in own.items()}


class _Code:
    """The files of one copy of the library, by their path in the package, and what each module imports."""

    def __init__(self, library: Path) -> None:
        sources = {
            path.relative_to(library).as_posix(): path.read_bytes()
            for path in library.rglob("*")
            if path.parent.name != "__pycache__" and not is_litter(path.name) and path.is_file()
        }
        self.digests = {file: hashlib.sha256(source).hexdigest()[:32] for file, source in sources.items()}
        self.modules = _read_modules({file: sources[file] for file in sources if file.endswith(".py")}, self.digests)

    def files_for(self, names: Iterable[str]) -> set[str]:
        """Give the files that importing `names` runs, but for the package's own `__init__.py`."""
        prefixes = {"/".join(name.split("/")[: n + 1]) for name in names for n in range(name.count("/") + 1)}
        return {file for name in prefixes for file in (f"{name}.py", f"{name}/{ROOT}") if file in self.modules}

    def files_of(self, place: str) -> set[str]:
        """The files of a class that is given as "module:Name"."""
        return self.files_for([place.partition(":")[0].removeprefix(LIBRARY).lstrip(".").replace(".", "/")])

    def with_imports(self, files: set[str], beside: Set[str] = frozenset()) -> set[str]:
        """Give `files` and all that they import, directly or not, leaving out those in `beside`."""
        found: set[str] = set()
        new = files - beside
        while new:
            found |= new
            imported = self.files_for(name for file in new for name in self.modules[file].imports)
            new = imported - found - beside
        return found

    def id_of(self, files: set[str]) -> str | None:
        """Hash `files`. Give None if they may use any other: by reflection, or through the package's registry."""
        modules = {file: self.modules[file] for file in files}
        for module in modules.values():
            if module.is_reflective or not all(self.files_for([name]) for name in module.imports):
                return None
        version: object = False  # Stored ids depend on this False.
        if any(module.reads_version for module in modules.values()):
            version = self.digests.get("__version__.py")
        return fingerprint({file: module.digest for file, module in modules.items()}, version)


def _read_modules(sources: Mapping[str, bytes], digests: Mapping[str, str]) -> dict[str, Module]:
    """Analyse each source file, or take its facts from a cache that all releases share.

    Analysing a whole release takes over a second, and most of its files are the same as in another.
    """
    path = environments_dir() / f"modules-{REACH_VERSION}-{sys.implementation.cache_tag}.json"
    known = {}
    with suppress(OSError, ValueError):
        known = json.loads(path.read_bytes())
    keys = {file: f"{digests[file]} {file}" for file in sources}
    new = {key: read_module(file, sources[file]) for file, key in keys.items() if key not in known}
    if new:
        known |= new
        with suppress(OSError):  # It only saves time, so it may fail, or overwrite another process's additions.
            write_atomically(path, json.dumps(known))
    return {file: Module(*known[key]) for file, key in keys.items()}


def _is_data(file: str, unused_modules: set[str]) -> bool:
    """Tell whether a file is data that the library may read. Some releases ship their tests, whose data is not."""
    is_of_tests = file.startswith("tests/") and f"tests/{ROOT}" in unused_modules
    return not file.endswith((".py", "py.typed")) and not is_of_tests


def is_litter(name: str) -> bool:
    """Tell whether a file is one that an editor or a merge leaves behind."""
    return name.startswith((".", "#")) or name.endswith(("~", ".orig", ".bak", ".rej"))
