"""The commands that a report offers. They lead to the pages that it shows, and name no secret and no private path."""

import os
import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from harness.records.content import Cut
from harness.records.observations import Sampling
from harness.trends.status import HostStatus

# A shell refuses these, so a command cannot run on other pages because its reader overlooked them.
_HIDDEN = "<the data folder>", "<the source>", "<the known issues>", "<the index>"
HIDDEN_FOLDER, HIDDEN_SOURCE, HIDDEN_FILE, HIDDEN_INDEX = _HIDDEN
_MOST_NAMED_HOSTS = 5
# Any other address may be that of a private machine, or hold a token in its user, path or query.
_LOOPBACK = re.compile(r"https?://(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?(?:/[a-z_-]{1,20})?", re.I)


def public_path(path: Path) -> str | None:
    """Give a path from the working folder, unless it lies further off than beside it, or leads through a home."""
    relative = Path(os.path.relpath(path.resolve()))
    is_private = relative.parts.count("..") > 1 or {"home", "Users", Path.home().name} & {*relative.parts[:-1]}
    return None if is_private else f"./{relative}" if str(relative).startswith("-") else str(relative)


def public_source(kind: str, place: str | None) -> str | None:
    """Spell a source as `--source` takes it, if that can be published."""
    if place is None:
        return kind
    if kind == "squid":  # It is of no use without the index, which is private.
        return None
    if kind == "folder":
        path = public_path(Path(place))
        return path and (path if path.startswith(".") else f"./{path}")  # It may be called "demo".
    return f"{kind}+{place}" if _LOOPBACK.fullmatch(place) else None


def _with_options(command: str, options: list[tuple[str, str]]) -> str:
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
        """Write the command that collects these grey hosts."""
        named = hosts if len(hosts) <= _MOST_NAMED_HOSTS else ["--stale"]
        options = [("--data-dir", self.data_dir), ("--index", self.index_file)]
        return _with_options(shlex.join(["tardir", "collect", *named]), options)

    def repeat(self, name: str, host: str, status: HostStatus) -> str:
        """Write the command that runs a status's release on its pages."""
        release = ["--releases", status.version] if status.version else []
        return self.complete(shlex.join(["tardir", name, host, "--content-date", str(status.day), *release]), status)

    def complete(self, command: str, status: HostStatus) -> str:
        """Add the options that lead a command to a status's pages, and score them alike."""
        name, sampling = command.split()[1], status.sampling
        options = [("--data-dir", self.data_dir)]
        if name == "collect":
            options.append(("--index", self.index_file))
        elif sampling:
            source = self._source_of(sampling)
            # The stored pages need no source, but earlier crawls do.
            options.append(("--source", HIDDEN_SOURCE if source is None and "--since" in command else source or ""))
            options.append(("--pages", str(sampling.tally.pages) if sampling.cut == Cut.FIXED else ""))
            options += [("--counted", field) for field in self.counted]
            options.append(("--known-issues", self.known_issues))
        return _with_options(command, options)

    def _source_of(self, sampling: Sampling) -> str | None:
        if self.source_kind == "demo":
            return "demo"
        if sampling.source == self.source_kind:
            return self.source
        return "" if sampling.source in ("commoncrawl", "collected") else None
