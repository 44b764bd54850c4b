"""Which releases of recipe-scrapers the package index has, and when each was uploaded."""

import json
import logging
import os
import ssl
import time
from collections import ChainMap, defaultdict
from datetime import UTC, date
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.version import InvalidVersion, Version

from harness.errors import TardirError, UsageError
from harness.files import environments_dir, typed_path, write_atomically
from harness.records.content import fingerprint
from harness.records.parsing import Release
from harness.releases.indexes import Index, configured_indexes
from harness.releases.uv_settings import settings_in_files

if TYPE_CHECKING:
    from pypi_simple import ProjectPage

log = logging.getLogger(__name__)
FRESH_FOR_SECONDS = 3600
_OVERRIDE = "TARDIR_RELEASE_LIST"
_WAY_OUT = (
    f"Set {_OVERRIDE}=pypi to list the releases from PyPI, or set it to a saved copy of PyPI's list "
    "(see docs/commands.md). They are still installed from your own index"
)
# Some indexes answer 401 or 403 for a package that they lack.
_NOT_HERE = (401, 403, 404)


def known_releases(*, refresh: bool = True) -> list[Release]:
    """Return every release, highest first. Without `refresh`, or without a network, the last list will do."""
    override = os.environ.get(_OVERRIDE, "").strip()
    if not override:
        indexes = configured_indexes()
    elif override.lower() == "pypi":
        indexes = [Index()]
    elif "://" in override:
        indexes = [Index(override)]
    else:
        return _from_saved_page(typed_path(override))
    copy = environments_dir() / f"releases-{fingerprint(' '.join(index.url for index in indexes) or None)[:8]}.json"
    kept = _read(copy)
    if kept and (not refresh or time.time() - copy.stat().st_mtime < FRESH_FOR_SECONDS):
        return kept
    try:
        releases = _from_indexes(indexes)
    except TardirError as error:
        if not kept:
            raise
        log.warning("Using the last known list of releases: %s", error)
        return kept
    write_atomically(copy, json.dumps(releases, default=str))
    return releases


def _read(copy: Path) -> list[Release]:
    """Read the list that an earlier run kept. Give none if it is missing or damaged."""
    try:
        return [Release(name, date.fromisoformat(day), yanked) for name, day, yanked in json.loads(copy.read_bytes())]
    except (FileNotFoundError, ValueError):
        return []


def _from_saved_page(path: Path) -> list[Release]:
    from pypi_simple import ProjectPage  # slow to import

    try:
        page = ProjectPage.from_json_data(json.loads(path.read_bytes()))
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not an index's JSON page"
        raise UsageError(f"cannot read the list of releases that {_OVERRIDE} names: {cause}") from None
    return _releases_on(page, str(path))


def _from_indexes(indexes: list[Index]) -> list[Release]:
    """List the releases on the first index that has the package, which is the one that uv installs from."""
    import pypi_simple  # slow to import

    refusals = []
    for index in indexes:
        if index.is_flat or (index.url and not index.url.lower().startswith(("http://", "https://"))):
            continue
        try:
            return _releases_on(_project_page(index), index.title)
        except (pypi_simple.NoSuchProjectError, pypi_simple.UnsupportedRepoVersionError, OSError, ValueError) as error:
            # An error's own text quotes the URL, and with it the password.
            is_missing = isinstance(error, pypi_simple.NoSuchProjectError)
            status = 404 if is_missing else getattr(getattr(error, "response", None), "status_code", None)
            what_happens = f"answers {status}" if status else f"fails ({type(error).__name__})"
            refusals.append(f"{index.title} {what_happens}")
            if status not in _NOT_HERE:
                raise TardirError(f"cannot list the releases of recipe-scrapers: {refusals[-1]}") from None
    cause = ", and ".join(refusals) or "a folder or a flat index gives no upload dates"
    raise TardirError(f"cannot list the releases of recipe-scrapers: {cause}. {_WAY_OUT}")


def _project_page(index: Index) -> "ProjectPage":
    """Fetch an index's page of recipe-scrapers, with the certificates and proxies that uv would use."""
    import pypi_simple
    from requests.utils import should_bypass_proxies

    settings = ChainMap(*settings_in_files())
    # Only JSON has dates, and PyPI gives HTML to a client that ranks the two alike.
    accept = pypi_simple.ACCEPT_JSON_PREFERRED
    with pypi_simple.PyPISimple(index.endpoint, index.credentials, accept=accept) as client:
        # A company's authority is named by a variable, or else is in the system's store.
        named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
        client.s.verify = named or ssl.get_default_verify_paths().cafile or True
        if not should_bypass_proxies(index.endpoint, ",".join(settings.get("no-proxy", [])) or None):
            client.s.proxies = {kind: url for kind in ("http", "https") if (url := settings.get(f"{kind}-proxy"))}
        return client.get_project_page("recipe-scrapers", timeout=15)


def _releases_on(page: "ProjectPage", origin: str) -> list[Release]:
    """List the releases on an index's page, highest first. Each is dated by its first file."""
    files = defaultdict(list)
    for file in page.packages:
        if version := _version(file.version):
            files[version].append(file)
    releases = []
    for version in sorted(files, reverse=True):
        times = [file.upload_time for file in files[version] if file.upload_time]
        if times:
            is_yanked = all(file.is_yanked for file in files[version])
            releases.append(Release(str(version), min(times).astimezone(UTC).date(), is_yanked))
    # With only the dated ones, an older release could pass for the latest.
    if not releases or len(releases) < len(files):
        which = f"{len(files) - len(releases)} of the {len(files)} releases of " if releases else ""
        raise TardirError(f"{origin} gives no upload dates for {which}recipe-scrapers. {_WAY_OUT}")
    return releases


def _version(text: str | None) -> Version | None:
    try:
        return Version(text or "")
    except InvalidVersion:
        return None
