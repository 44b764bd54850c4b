"""The command lines that a report suggests, such as `tardir debug HOST ...`.

Each carries the options that lead to the very pages that the report shows. Reports get published, so a private path or
address is replaced by a placeholder.
"""

import os
import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from harness.records.content import Cut
from harness.records.observations import Sampling
from harness.trends.status import HostStatus

# The placeholders. A shell refuses them, so a reader who overlooks one does not run the command on other pages.
HIDDEN_FOLDER = "<the data folder>"
HIDDEN_SOURCE = "<the source>"
HIDDEN_FILE = "<the known issues>"
HIDDEN_INDEX = "<the index>"
_HIDDEN = (HIDDEN_FOLDER, HIDDEN_SOURCE, HIDDEN_FILE, HIDDEN_INDEX)
_MOST_NAMED_HOSTS = 5
# Any other address may be that of a private machine, or hold a token in its user, path or query.
_LOOPBACK = re.compile(r"https?://(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?(?:/[a-z_-]{1,20})?", re.I)


def public_path(path: Path) -> str | None:
    """Spell a path relative to the working folder. Give None if that may show something private.

    It may if it goes up by more than one folder, or leads through a home folder.
    """
    relative = Path(os.path.relpath(path.resolve()))
    home_names = {"home", "Users", Path.home().name}
    if relative.parts.count("..") > 1 or home_names.intersection(relative.parts[:-1]):
        return None
    if str(relative).startswith("-"):  # It would be taken for an option.
        return f"./{relative}"
    return str(relative)


def public_source(kind: str, place: str | None) -> str | None:
    """Spell a source as `--source` takes it, if that can be published."""
    if place is None:
        return kind
    if kind == "squid":  # It is of no use without the index, which is private.
        return None
    if kind == "folder":
        path = public_path(Path(place))
        if path is None or path.startswith("."):
            return path
        return f"./{path}"  # A folder may be called "demo".
    return f"{kind}+{place}" if _LOOPBACK.fullmatch(place) else None


def _with_options(command: str, options: list[tuple[str, str]]) -> str:
    """Add each option that has a value to a command."""
    for flag, value in options:
        if value:
            command += f" {flag} {value if value in _HIDDEN else shlex.quote(value)}"
    return command


class Commands(NamedTuple):
    """Writes commands with the options of the run that reports."""

    data_dir: str = ""  # empty if it needs no naming
    source_kind: str = ""  # of the run's source; empty for a run that has none
    source: str | None = None  # None if it is private; empty if it needs no naming
    counted: tuple[str, ...] = ()
    known_issues: str = ""  # the file, if it accepts faults and needs naming
    index_file: str = ""  # empty if it needs no naming

    def collect(self, hosts: Collection[str]) -> str:
        """Write the command that fetches the pages of `hosts` from the live sites."""
        named = hosts if len(hosts) <= _MOST_NAMED_HOSTS else ["--stale"]
        options = [("--data-dir", self.data_dir), ("--index", self.index_file)]
        return _with_options(shlex.join(["tardir", "collect", *named]), options)

    def repeat(self, name: str, host: str, status: HostStatus) -> str:
        """Write the command that runs a status's release on its pages."""
        release = ["--releases", status.version] if status.version else []
        return self.complete(shlex.join(["tardir", name, host, "--content-date", str(status.day), *release]), status)

    def complete(self, command: str, status: HostStatus) -> str:
        """Add the options that lead a command to a status's pages, and score them alike."""
        name = command.split()[1]
        sampling = status.sampling
        options = [("--data-dir", self.data_dir)]
        if name == "collect":
            options.append(("--index", self.index_file))
        elif sampling:
            source = self._source_of(sampling)
            # The stored pages need no source, but earlier crawls do.
            if source is None and "--since" in command:
                source = HIDDEN_SOURCE
            options.append(("--source", source or ""))
            if sampling.cut == Cut.PAGES_OPTION:
                options.append(("--pages", str(sampling.tally.pages)))
            options += [("--counted", field) for field in self.counted]
            options.append(("--known-issues", self.known_issues))
        return _with_options(command, options)

    def _source_of(self, sampling: Sampling) -> str | None:
        """Give the `--source` of a sample: empty if it needs no naming, and None if it is private or not known."""
        if self.source_kind == "demo":
            return "demo"
        if sampling.source == self.source_kind:
            return self.source
        return "" if sampling.source in ("commoncrawl", "collected") else None
