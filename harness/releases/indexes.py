"""The package indexes that uv installs from. uv cannot list a package's releases, so tardir asks them itself."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

from harness.releases.uv_settings import settings_in_files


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
    def endpoint(self) -> str:
        """The URL to ask."""
        import pypi_simple  # slow to import

        return self.url or pypi_simple.PYPI_SIMPLE_ENDPOINT

    @property
    def title(self) -> str:
        """What to call it in a message: no more than the host, since a path can hold a token too."""
        host = re.split(r"[/?#]", self.url.partition("://")[2].rpartition("@")[2])[0]
        return f"the package index at {host}" if self.url else "PyPI"

    @property
    def credentials(self) -> tuple[str, str] | None:
        """The user name and password, from the variables for a named index or else from the URL."""
        user, password = (_variable("UV_INDEX", self.name, part) for part in ("USERNAME", "PASSWORD"))
        if not (user or password):
            parts = urlsplit(self.url)
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
        return (user, password) if user or password else None


def configured_indexes() -> list[Index]:
    """Return the indexes in the order in which `uv pip install` asks them, or the proxy indexes that stand for them."""
    files = settings_in_files()
    named: dict[object, Index] = {}
    for index in _definitions(files):
        named.setdefault(index.name or index, index)  # The strongest definition of a name wins.
    default = next((index for index in named.values() if index.is_default), Index())
    others = (index for index in named.values() if not index.is_default)
    proxies = list(_proxies(files))
    return [_proxied(index, proxies) for index in (*others, default) if not index.is_explicit]


def _proxies(files: list[dict[str, Any]]) -> Iterator[tuple[str, Index]]:
    """Yield the name or URL of each index that has a proxy, with that proxy. The strongest setting comes first."""
    for proxy in _from_variable("UV_PROXY_INDEX"):
        yield _variable("UV_PROXY_INDEX", proxy.name, "PROXY_FOR"), proxy
    for settings in files:
        for table in settings.get("proxy-index", []):
            yield table["proxy-for"], Index(table["url"], table.get("name", ""))


def _proxied(index: Index, proxies: list[tuple[str, Index]]) -> Index:
    """Give the proxy that stands for an index, or else the index itself."""
    for original, proxy in proxies:
        if original.rstrip("/") in (index.name, index.endpoint.rstrip("/")):
            return proxy
    return index


def _variable(prefix: str, name: str, ending: str) -> str:
    """Read a variable of a named index, such as UV_INDEX_MY_MIRROR_PASSWORD."""
    return os.environ.get(f"{prefix}_{re.sub(r'[^A-Z0-9]', '_', name.upper())}_{ending}", "")


def _definitions(files: list[dict[str, Any]]) -> Iterator[Index]:
    """Yield each index that uv's variables and files define, the strongest setting first."""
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
    """Read the indexes in a variable. Each is `URL` or `NAME=URL`."""
    for word in os.environ.get(variable, "").split():
        named = re.fullmatch(r"([\w.-]+)=(.+)", word)
        name, url = named.groups() if named else ("", word)
        yield Index(url, name, is_default)
