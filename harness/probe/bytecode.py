"""Imports a checkout without compiling all of it, and without reading or writing bytecode in it.

Bytecode would litter the checkout, and can hide an edit made within the same second.
"""

import importlib.util
import sys
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType

from harness.records.parsing import LIBRARY


def import_from(checkout: Path) -> None:
    """Make the library be imported from a checkout. A file that equals the installed release's takes its bytecode."""
    installed = importlib.util.find_spec(LIBRARY)
    release = Path(installed.origin).parents[1] if installed and installed.origin else None

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType | None:
            source = Path(self.path).read_bytes()
            if release:
                installed_file = release / Path(self.path).relative_to(checkout)
                if installed_file.is_file() and installed_file.read_bytes() == source:
                    code = SourceFileLoader(fullname, str(installed_file)).get_code(fullname)
                    return _renamed(code, self.path) if code else None
            return self.source_to_code(source, self.path)

    def finder(folder: str) -> FileFinder:
        if Path(folder) != checkout and not Path(folder).is_relative_to(checkout / LIBRARY):
            raise ImportError  # This tells Python to ask the next hook.
        return FileFinder(folder, (Loader, SOURCE_SUFFIXES))

    sys.path_hooks.insert(0, finder)
    sys.path.insert(0, str(checkout))


def _renamed(code: CodeType, file: str) -> CodeType:
    """Give code another file name, so that tracebacks point into the checkout."""
    constants = tuple(_renamed(value, file) if isinstance(value, CodeType) else value for value in code.co_consts)
    return code.replace(co_filename=file, co_consts=constants)
