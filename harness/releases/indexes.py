"""The package indexes that uv installs from, as its variables and settings files name them."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from harness.errors import UsageError

_TRUE = ("1", "true", "t", "yes", "y", "on")


@dataclass(frozen=True)
class Index:
    """One package index. An empty URL stands for PyPI."""

    url: str = field(default="", repr=False)
    name: str = ""
    is_default: bool = False
    is_explicit: bool = False
    """uv asks it only for packages that are pinned to it."""
    is_flat: bool = False
    """It is a plain list of files, which has no dates."""

    @property
    def title(self) -> str:
        """What to call it in a message: no more than the host, since a path can hold a token too."""
        host = re.split(r"[/?#]", self.url.partition("://")[2].rpartition("@")[2])[0]
        return f"the package index at {host}" if self.url else "PyPI"

    @property
    def credentials(self) -> tuple[str, str] | None:
        """The user name and password, from the variables for a named index or else from the URL."""
        prefix = f"UV_INDEX_{re.sub(r'[^A-Z0-9]', '_', self.name.upper())}"
        user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
        if not (user or password):
            parts = urlsplit(self.url)
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
        return (user, password) if user or password else None


def configured_indexes() -> list[Index]:
    """Return the indexes in the order in which `uv pip install` asks them. The default one is the last."""
    named: dict[object, Index] = {}
    for index in _definitions(list(_settings())):
        named.setdefault(index.name or index, index)
    default = next((index for index in named.values() if index.is_default), Index())
    others = (index for index in named.values() if not index.is_default)
    return [index for index in (*others, default) if not index.is_explicit]


def _definitions(files: list[dict[str, Any]]) -> Iterator[Index]:
    """Each of uv's ways to name an index, strongest first."""
    yield from _from_variable("UV_DEFAULT_INDEX", is_default=True)
    yield from _from_variable("UV_INDEX")
    yield from _from_variable("UV_EXTRA_INDEX_URL")
    yield from _from_variable("UV_INDEX_URL", is_default=True)
    for settings in files:
        for table in settings.get("index", []):
            flags = table.get("default", False), table.get("explicit", False), table.get("format") == "flat"
            yield Index(str(table["url"]), str(table.get("name", "")), *flags)
    # pip's spellings come after those of every file.
    tables = [*(settings.get("pip", {}) for settings in files), *files]
    yield from (Index(str(url)) for table in tables for url in table.get("extra-index-url", []))
    yield from (Index(str(table["index-url"]), is_default=True) for table in tables if "index-url" in table)


def _from_variable(variable: str, *, is_default: bool = False) -> Iterator[Index]:
    for word in os.environ.get(variable, "").split():
        name, url = named.groups() if (named := re.fullmatch(r"([\w.-]+)=(.+)", word)) else ("", word)
        yield Index(url, name, is_default)


def _settings() -> Iterator[dict[str, Any]]:
    """The settings of the nearest project, of the user and of the system."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        candidates = [[Path(chosen)]]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in _TRUE:
        candidates = []
    else:
        folders = [Path.cwd(), *Path.cwd().parents]
        system = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
        candidates = [
            [folder / name for folder in folders for name in ("uv.toml", "pyproject.toml")],
            [Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "uv/uv.toml")],
            [Path(folder, "uv/uv.toml") for folder in system],
        ]
    for files in candidates:
        yield next((settings for file in files if (settings := _read(file)) is not None), {})


def _read(file: Path) -> Any:
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError:
        return None
    except ValueError as error:
        if file.name == "pyproject.toml":  # uv passes over it too.
            return None
        raise UsageError(f"cannot read uv's settings in {file}: {error}") from None
    if file.name == "pyproject.toml":
        settings = settings.get("tool", {}).get("uv")
    if settings and not all(isinstance(table, dict) and "url" in table for table in settings.get("index", [])):
        raise UsageError(f"cannot read uv's settings in {file}: each index must be a table with a url")
    return settings
