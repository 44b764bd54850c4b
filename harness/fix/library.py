"""What a patch must know of the library's source: who else runs a scraper's code, and which helpers there are."""

import ast
import re
from collections.abc import Mapping
from functools import cached_property

from harness.fix.source import MIXIN, ScraperSource
from harness.records.parsing import LIBRARY, Environment

_IMPORT = re.compile(rf"^from (?:{LIBRARY})?\.(\w+) import", re.M)
_METHODS_OF_PLUGIN = re.compile(r"run_on_methods = \((.*?)\)", re.S)


class LibrarySource:
    """The source of a release or a checkout."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.files = {host: environment.file_of(host) for host in environment.scrapers}

    def text_of(self, file: str) -> str:
        """Give a file's text with its own line endings. It is blank if there is no such file."""
        path = self.environment.library.parent / file
        return path.read_bytes().decode() if path.is_file() else ""

    @cached_property
    def _imported(self) -> Mapping[str, set[str]]:
        """For each scraper's file, the library's files that it imports."""
        return {file: self._imports_of(file) for file in set(self.files.values())}

    def _imports_of(self, file: str) -> set[str]:
        return {f"{LIBRARY}/{name}.py" for name in _IMPORT.findall(self.text_of(file))}

    def files_affected_by(self, host: str) -> set[str]:
        """Give a host's file, and those of the scrapers that build on it."""
        affected = {self.files[host]}
        while more := {file for file, imported in self._imported.items() if imported & affected} - affected:
            affected |= more
        return affected

    def relatives_of(self, host: str) -> list[str]:
        """List the other hosts that run this one's code, and so would get its patch too."""
        files = self.files_affected_by(host)
        return sorted(other for other, file in self.files.items() if other != host and file in files)

    def scraper_of(self, host: str) -> ScraperSource:
        """Give a host's scraper, ready to edit."""
        file = self.files[host]
        elsewhere = {
            word for other in self.files_affected_by(host) - {file} for word in re.findall(r"\w+", self.text_of(other))
        }
        name = self.environment.scrapers[host].rpartition(":")[2]
        text = self.text_of(file).replace("\r\n", "\n")
        inherited = self._inherited(file, name)
        return ScraperSource(text, name, self.environment.fields, elsewhere, inherited, self.mixin_fields)

    @cached_property
    def mixin_fields(self) -> list[str]:
        """The fields that WPRMMixin gives. Older releases have none."""
        return list(ScraperSource(self.text_of(f"{LIBRARY}/_wprm.py"), MIXIN, ()).methods)

    def _inherited(self, file: str, name: str) -> set[str]:
        """Name the methods that a class has from its bases, but for `AbstractScraper`."""
        definition = ScraperSource(self.text_of(file), name, ()).definition
        if not definition:
            return set()
        methods: set[str] = set()
        for base in {*map(ast.unparse, definition.bases)} - {"AbstractScraper", name}:
            for other in (file, *self._imports_of(file)):
                if own := ScraperSource(self.text_of(other), base, ()).methods:
                    methods |= {*own, *self._inherited(other, base)}
        return methods

    @cached_property
    def static_fields(self) -> list[str]:
        """The fields that may raise StaticValueException to give a constant. Older releases have none."""
        listed = _METHODS_OF_PLUGIN.search(self.text_of(f"{LIBRARY}/plugins/static_values.py"))
        return re.findall(r"\w+", listed[1]) if listed else []
