"""The package indexes that uv installs from, and how it reaches them: all that is taken from the user's settings."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from harness.errors import UsageError

_TRUE = ("1", "true", "t", "yes", "y", "on")
# Settings, and variables of the same names, that say where packages come from and how, but never which.
_ABOUT_INDEXES = re.compile(r"(?:default-|extra-|no-)?index.*|find-links|keyring-provider")
_ABOUT_THE_MACHINE = re.compile(
    r"(?:allow-)?insecure-host|native-tls|system-certs|offline|(?:https?|no)-proxy|(?:http|request|lock)-(?:timeout|retries)"
    r"|credentials-dir|cache-dir|no-cache|link-mode|concurrent-.*|python-(?:install-.*|downloads.*|preference)"
)
_ABOUT_VERSIONS = re.compile(r"override|constraint|exclude|resolution|prerelease|dependency-metadata|no-deps")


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


def variables_for_uv() -> dict[str, str]:
    """Give this process's variables, without those of uv's that would choose what is installed."""
    return {name: value for name, value in os.environ.items() if not name.startswith("UV_") or _is_kept(_key(name))}


def settings_for_uv() -> str:
    """Write a uv.toml that joins the user's files as uv does, without what would choose what is installed."""
    files = list(_settings())
    kept = _joined(files, _is_kept) | {
        "pip": _joined([each.get("pip", {}) for each in files], _ABOUT_INDEXES.fullmatch)
    }
    return "\n".join(f"{key} = {_toml(value)}" for key, value in kept.items())


def chooses_versions() -> bool:
    """Tell whether the user's settings, left to uv, would change which versions it installs."""
    keys = [key for settings in _settings() for key in (*settings, *settings.get("pip", {}))]
    return any(map(_ABOUT_VERSIONS.match, [*keys, *(_key(name) for name in os.environ if name.startswith("UV_"))]))


def _key(variable: str) -> str:
    return variable.removeprefix("UV_").lower().replace("_", "-")


def _is_kept(key: str) -> bool:
    return bool(_ABOUT_INDEXES.fullmatch(key) or _ABOUT_THE_MACHINE.fullmatch(key))


def _joined(strongest_first: list[dict[str, Any]], is_kept: Callable[[str], object]) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    for key, value in (item for table in strongest_first for item in table.items() if is_kept(item[0])):
        joined[key] = [*joined.get(key, ()), *value] if isinstance(value, list) else joined.get(key, value)
    return joined


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items() if not _ABOUT_VERSIONS.match(key))
        return f"{{{', '.join(pairs)}}}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def _settings() -> Iterator[dict[str, Any]]:
    """The settings of the nearest project, of the user and of the system."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        candidates = [[Path(chosen)]]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in _TRUE:
        candidates = []
    else:
        folders = [start := _workspace_root() or Path.cwd(), *start.parents]
        system = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
        candidates = [
            [folder / name for folder in folders for name in ("uv.toml", "pyproject.toml")],
            [Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "uv/uv.toml")],
            [Path(folder, "uv/uv.toml") for folder in system],
        ]
    for files in candidates:
        yield next((settings for file in files if (settings := _read(file)) is not None), {})


def _workspace_root() -> Path | None:
    """Find where uv begins to look for settings: at the root of the nearest project's workspace, or of that project."""
    files = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    nearest = [(file.parent, _parsed(file) or {}) for file in islice(filter(Path.is_file, files), 2)]
    for root, content in nearest:
        project = nearest[0][0]
        if (workspace := content.get("tool", {}).get("uv", {}).get("workspace")) is not None:
            place = project.relative_to(root).as_posix()
            is_member, is_excluded = (
                any(fnmatch(place, os.path.normpath(pattern)) for pattern in workspace.get(key, ()))
                for key in ("members", "exclude")
            )
            return root if is_member and not is_excluded else project
        if root == project and "project" not in content:
            return None
    return nearest[0][0] if nearest else None


def _parsed(file: Path) -> Any:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError:
        return None
    except ValueError as error:
        if file.name == "pyproject.toml":  # uv passes over it too.
            return None
        raise UsageError(f"cannot read uv's settings in {file}: {error}") from None


def _read(file: Path) -> Any:
    settings = _parsed(file)
    if settings is not None and file.name == "pyproject.toml":
        settings = settings.get("tool", {}).get("uv")
    if settings and not all(isinstance(table, dict) and "url" in table for table in settings.get("index", [])):
        raise UsageError(f"cannot read uv's settings in {file}: each index must be a table with a url")
    return _with_full_paths(settings, file.absolute().parent)


def _with_full_paths(value: Any, folder: Path, key: str = "") -> Any:
    """An index may be a folder, which is named from that of the file."""
    if isinstance(value, dict):
        return {name: _with_full_paths(item, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_full_paths(item, folder, key) for item in value]
    is_path = key.endswith(("url", "find-links")) and isinstance(value, str) and not re.match(r"\w+:|\$", value)
    return str(folder / value) if is_path else value
