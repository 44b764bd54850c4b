"""The ways to make the library support one more host: a scraper of its own, or an entry for one that exists.

The registry is the table `SCRAPERS` in the library's `__init__.py`, which is called the *index* here.
"""

import ast
import keyword
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple

from harness.fix.library import LibrarySource
from harness.fix.source import MIXIN_CLASSES, ScraperSource, formatted
from harness.judge.shared_code import plugin_of
from harness.records.parsing import LIBRARY, Environment

INDEX = f"{LIBRARY}/__init__.py"
_NEW_SCRAPER = """from ._abstract import AbstractScraper


class {name}(AbstractScraper):
    @classmethod
    def host(cls):
        return "{host}"
"""
_HOST_BY_DOMAIN = '    @classmethod\n    def host(cls, domain="{}"):\n        return domain'
# A class of the page that a scraper looks for. One without a dash or an underscore may be any word.
_CLASS_NAME = re.compile(r"""["'. ]([a-z][a-z0-9]*(?:[-_]+[a-z0-9]+)+)(?=["' .,:])""", re.I)
# Signs that a scraper says something of its own site, which would be wrong for another.
_CONSTANT = re.compile(r"StaticValueException|FieldNotProvided|return \"[A-Z]")
_FEWEST_NAMES = 3  # classes that a scraper must look for, to tell its site's template by them
_MOST_WITH_SAME_TEMPLATE = 2
_WIDTH = 88  # black's


class RegistryEntry(NamedTuple):
    """A host's line in `SCRAPERS`, with the scraper's file as it must then be."""

    host: str
    file: str
    name: str  # of the class
    source: str
    key: str  # an expression for the host
    reason: str = ""  # why a scraper that exists may serve; blank for a new one
    is_same_site: bool = False  # the host is another address of that scraper's site

    @property
    def is_new(self) -> bool:
        """Whether the host gets a scraper of its own."""
        return not self.reason

    def added_to(self, index: str) -> str:
        """Put the entry, and a new scraper's import, into the text of `__init__.py`, in upstream's order."""
        body = ast.parse(index).body
        lines = index.splitlines(keepends=True)
        table = next(node.value for node in body if isinstance(node, ast.Assign) and _is_the_table(node))
        assert isinstance(table, ast.Dict)
        rows = [(ast.unparse(value), value) for value in table.values]
        # A further host of a scraper goes after that scraper's last row.
        at = next((value.end_lineno for name, value in reversed(rows) if name == self.name), None)
        ending = "\r\n" if "\r\n" in index else "\n"
        row = f"    {self.key}: {self.name},"
        lines.insert(at or _place_of(self.name, rows, table.lineno), row + ending)
        if self.is_new:
            own = [
                n for n in body if isinstance(n, ast.ImportFrom) and n.level and not (n.module or "").startswith("_")
            ]
            at = _place_of(self.name, [(node.names[0].name, node) for node in own], own[0].lineno - 1)
            lines.insert(at, f"from .{PurePath(self.file).stem} import {self.name}{ending}")
        return "".join(lines) if len(row) <= _WIDTH else formatted(index, "".join(lines))


def _place_of(name: str, rows: Sequence[tuple[str, ast.expr | ast.stmt]], first: int) -> int:
    """Give the line after which a name fits best among others. Older releases keep them only roughly in order."""
    # For each place: the names above it that belong there, less those that belong below.
    fits = list(accumulate((1 if other.lower() < name.lower() else -1 for other, _ in rows), initial=0))
    return [first, *(node.end_lineno or 0 for _, node in rows)][fits.index(max(fits))]


def _is_the_table(node: ast.Assign) -> bool:
    return ast.unparse(node.targets[0]) == "SCRAPERS"


def with_entries(environment: Environment, entries: Sequence[RegistryEntry]) -> Environment:
    """Describe an environment as it is with the hosts of `entries` added."""
    added = {each.host: f"{LIBRARY}.{PurePath(each.file).stem}:{each.name}" for each in entries}
    return replace(environment, scrapers={**environment.scrapers, **added})


def new_entry(
    library: LibrarySource, host: str, site_name: str, taken: Collection[str], pages: Sequence[str] = ()
) -> RegistryEntry:
    """Give a host a scraper that leaves all to schema.org. `taken` has other new classes, in lower case."""
    used = {*re.findall(r"\w+", library.text_of(INDEX).lower()), *taken, *keyword.kwlist}
    used.update(path.stem.lower() for path in library.environment.library.iterdir())
    name = next(name for name in _class_names(host, site_name) if name.lower() not in used)
    scraper = ScraperSource(_NEW_SCRAPER.format(name=name, host=host), name, ())
    if library.mixin_fields and any(f'class="{MIXIN_CLASSES}' in page for page in pages):
        scraper = scraper.with_mixin()
    return RegistryEntry(host, f"{LIBRARY}/{name.lower()}.py", name, scraper.text, f"{name}.host()")


def _class_names(host: str, site_name: str) -> Iterator[str]:
    """Yield names for a host's class, the best first. The site's name tells where the words of a host part.

    >>> names = _class_names("leekandpea.co.uk", "Leek & Pea | Soups")
    >>> next(names), next(names), next(_class_names("101soups.com", ""))
    ('LeekAndPea', 'LeekAndPeaCo', 'Site101Soups')
    """
    labels = host.split(".")
    ending = 2 if len(labels) > 2 and len(labels[-2]) <= 3 else 1  # "co.uk" has two labels, and "com" one.
    own = max(1, len(labels) - ending)
    words = sorted(
        re.findall("[a-z]{2,}|^a", re.sub("['’]", "", f"{site_name.lower()} and the")), key=len, reverse=True
    )

    def camel(label: str) -> str:
        parts = re.findall("|".join([*words, r"\d+", "."]), label.replace("-", ""))
        is_spelt_out = all(len(part) > 1 or part.isdigit() or part in words for part in parts)
        return "".join(map(str.capitalize, parts if is_spelt_out else re.findall(r"[a-z]+|\d+", label)))

    # Each further name has one more of the host's labels. When they are used up, it gets a number.
    for end in range(own, len(labels) + 100):
        name = "".join(map(camel, labels[:end]))
        if end > len(labels):
            name += str(end - len(labels) + 1)
        yield name if name[0].isalpha() else f"Site{name}"


def existing_entries(
    library: LibrarySource, host: str, moved_from: Collection[str], pages: Sequence[str]
) -> list[RegistryEntry]:
    """List the scrapers that may serve a host: of a host that moved there, of its other domains, or of its template."""
    # For each host whose scraper may serve: why, and whether it is the same site.
    found = {other: (f"{other} has moved there", True) for other in moved_from if other in library.files}
    stem = _registered_name(host)
    for other in (other for other in library.files if stem and _registered_name(other) == stem and other not in found):
        # A scraper that takes a domain was written for a site with several. Short names recur by chance.
        is_same_site = len(stem) > 4 and _domain_for(library.scraper_of(other), host) is not None
        found[other] = f"it is another domain of {other}", is_same_site
    for other in _hosts_with_same_template(library, pages):
        found.setdefault(other, (f"it has the template of {other}", False))
    # Of hosts that share a file, the first that was found is kept.
    entries = {library.files[other]: (other, *why) for other, why in reversed(found.items())}
    return [entry for each in reversed(entries.values()) if (entry := _entry_for(library, host, *each))]


def _registered_name(host: str) -> str:
    """Give the name that is registered right under a country's or a generic ending. A subdomain has none.

    >>> _registered_name("soups.co.uk"), _registered_name("soups.de"), _registered_name("soups.blogspot.com")
    ('soups', 'soups', '')
    """
    found = re.fullmatch(r"([\w-]+)\.(?:(?:com?|org|net)\.\w\w|\w+)", host)
    return found[1] if found else ""


def _hosts_with_same_template(library: LibrarySource, pages: Sequence[str]) -> list[str]:
    """Name hosts whose scrapers look only for classes that `pages` have, and give no constants of their own."""
    present = {name for page in pages for name in re.findall(r"[\w-]+", page)}
    host_of_file = {file: host for host, file in library.files.items()}
    counts = {}
    for file, host in host_of_file.items():
        text = library.text_of(file).partition("\nclass ")[2]
        # Leave out the names of Python's own methods and variables.
        names = {name for name in _CLASS_NAME.findall(text) if not re.search(rf"\.{name}\(| {name}[ .,:]", text)}
        # Unrelated sites share the classes of a recipe plugin.
        own = {name for name in names - {host.split(".")[0]} if not plugin_of(name)}
        if len(own) >= _FEWEST_NAMES and own <= present and not _CONSTANT.search(text):
            counts[host] = len(own)
    return sorted(counts, key=lambda host: (-counts[host], host))[:_MOST_WITH_SAME_TEMPLATE]


def _entry_for(library: LibrarySource, host: str, other: str, reason: str, is_same_site: bool) -> RegistryEntry | None:
    """Give the entry by which the scraper of `other` serves a host too. Give None if that has no `host()`.

    A `host()` that only returns a constant is rewritten to take the domain as an argument.
    """
    scraper = library.scraper_of(other)
    if not (method := scraper.methods.get("host")):
        return None
    last = method.body[-1]
    if len(method.args.args) == 1 and len(method.body) == 1 and isinstance(last, ast.Return):
        has_comments = "#" in "".join(scraper.text.split("\n")[method.lineno - 3 : method.end_lineno])
        if isinstance(last.value, ast.Constant) and not has_comments:
            scraper = scraper.edited({"host": _HOST_BY_DOMAIN.format(last.value.value)})
    domain = _domain_for(scraper, host)
    if domain is None:
        key = f'"{host}"'
    else:
        parameter = scraper.methods["host"].args.args[1].arg
        key = f'{scraper.name}.host({parameter}="{domain}")'
    return RegistryEntry(host, library.files[other], scraper.name, scraper.text, key, reason, is_same_site)


def _domain_for(scraper: ScraperSource, host: str) -> str | None:
    """Give the argument for which a scraper's `host()` returns this host, if there is one."""
    method = scraper.methods.get("host")
    match method.body[-1] if method and len(method.args.args) == 2 else None:
        case ast.Return(ast.Name()):
            return host
        case ast.Return(ast.JoinedStr([ast.Constant(str(start)), ast.FormattedValue()])) if host.startswith(start):
            return host.removeprefix(start)
    return None
