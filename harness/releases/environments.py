"""One environment for each release, and whose fault it is when there is none.

A release is broken only on positive evidence: its own build or import ran, and raised an error that only code causes.
Every other failure is tardir's trouble.
"""

import base64
import csv
import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from packaging.version import Version

from harness.errors import TardirError
from harness.files import environments_dir
from harness.records.content import fingerprint
from harness.records.parsing import LIBRARY, PROBE_VERSION, Environment, Release, blames_release, release_in
from harness.releases import virtualenvs
from harness.releases.launching import probe_variables
from harness.releases.reach import REACH_VERSION, code_ids
from harness.releases.virtualenvs import CannotInstallError as CannotInstallError

# The plugin turns pytest-benchmark back on under xdist, which is tested with these versions only.
TOOLS = ("pytest>=9,<10", "pytest-xdist>=3.8,<4", "pytest-benchmark>=5.3.1,<5.4")
# A virtualenv that was made with other values of these is made anew.
_PURPOSE = (PROBE_VERSION, REACH_VERSION, TOOLS)
_IMPORT_SECONDS = 120


class BrokenReleaseError(TardirError):
    """The release's own code fails when it is built or imported. That is a result about the release."""


def folder_of(version: str) -> Path:
    """Return the folder of a release's virtualenv."""
    return environments_dir() / ("release-" + re.sub(r"\W", "-", version))


def is_ready(version: str) -> bool:
    """Tell whether a release's environment can be used without installing anything."""
    return virtualenvs.receipt(folder_of(version), _PURPOSE, partial(_holds, version)) is not None


def prepare(release: Release) -> Environment:
    """Return a release's environment, which is made on first use. Raise as `make` does."""
    version = release.version
    environment = make(folder_of(version), [f"recipe-scrapers=={version}"], is_right=partial(_holds, version))
    if edited := _edited_files(environment.library.parent):
        raise CannotInstallError(
            f"{edited[0]} is not as recipe-scrapers {version} has it. Try edits in a copy, with --checkout. To install "
            f"it again, delete {folder_of(version)} and run `uv cache clean recipe-scrapers`."
        )
    return replace(environment, name=version, release=release, origin=version)


def _holds(version: str, description: Any) -> bool:
    """Tell whether an environment, as `describe` gives it, has this version of the library."""
    return Version(release_in(description["packages"]) or "0") == Version(version)


def _edited_files(site: Path) -> list[Path]:
    """List the library's installed files that no longer match the hashes that came with them."""
    [record] = site.glob(f"{LIBRARY}-*.dist-info/RECORD")
    rows = csv.reader(line for line in record.read_text().splitlines() if line.startswith(f"{LIBRARY}/"))
    return [site / file for file, noted, _ in rows if noted.startswith("sha256=") and _hash_of(site / file) != noted]


def _hash_of(file: Path) -> str:
    """Give a file's hash as a wheel's RECORD spells it."""
    digest = hashlib.sha256(file.read_bytes()).digest() if file.is_file() else b""
    return f"sha256={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"


def make(
    folder: Path, requirements: Sequence[str], checkout: Path | None = None, is_right: Callable[[Any], bool] = bool
) -> Environment:
    """Return an environment with `requirements` and pytest. Raise BrokenReleaseError or CannotInstallError."""
    python = folder / "bin" / "python"

    def build() -> Any:
        _install(folder, requirements)
        description = describe(python, checkout)
        if not is_right(description):
            found = release_in(description["packages"])
            raise CannotInstallError(f"cannot install {', '.join(requirements)}: uv installed {found} in its place")
        return description

    return environment_from(virtualenvs.ensure(folder, _PURPOSE, build, is_right), python)


def _install(folder: Path, requirements: Sequence[str]) -> None:
    """Install the requirements and pytest. Raise BrokenReleaseError if it is the library's own build that fails."""
    try:
        virtualenvs.install(folder, [*requirements, *TOOLS], ", ".join(requirements))
    except CannotInstallError as error:
        # uv names the package whose build failed. A dependency's may only lack a compiler here.
        is_own_build = re.search(r"Failed to (?:download and )?build\s+`recipe-scrapers==", error.output)
        raised = re.findall(r"^\s*([\w.]+Error\b.*)", error.output, re.MULTILINE)
        if is_own_build and raised:
            reason = f"cannot be installed: {raised[-1]}"
            if blames_release(reason):
                raise BrokenReleaseError(reason) from None
        raise


def describe(python: Path, checkout: Path | None = None) -> Any:
    """Import the library with that Python, and return its folder, packages, scrapers, fields and code ids."""
    command = [str(python), "-m", "harness.probe.describe"]
    if checkout:
        command.append(str(checkout))
    name = f"the checkout {checkout}" if checkout else f"recipe-scrapers in {python.parents[1]}"
    done = virtualenvs.run(command, probe_variables(), _IMPORT_SECONDS, f"importing {name}")
    if done.returncode == 0:
        description = json.loads(done.stdout)
        return description | {"code_ids": code_ids(Path(description["library"]), description["scrapers"])}
    last_line = done.stderr.strip().rpartition("\n")[2] if done.returncode > 0 else ""
    reason = f"cannot be imported: {last_line or f'Python ended with status {done.returncode}'}"
    raise BrokenReleaseError(reason) if blames_release(reason) else CannotInstallError(f"{name} {reason}")


def environment_from(description: Any, python: Path) -> Environment:
    """Turn what `describe` returned into an Environment."""
    return Environment(
        name=description["library"],
        python=python,
        library=Path(description["library"]),
        id=fingerprint(PROBE_VERSION, description["packages"]),
        packages=tuple(description["packages"]),
        scrapers=description["scrapers"],
        fields=tuple(description["fields"]),
        host_ids=_host_ids(description),
    )


def _host_ids(description: Any) -> dict[str, str]:
    """Give each host the id under which its parses are stored. Releases with the same id share them."""
    dependencies = [package for package in description["packages"] if not package.startswith("recipe-scrapers==")]
    apart: object = False  # what keeps this environment's parses from being shared. Stored ids depend on this False.
    if os.environ.get("TARDIR_SHARE_PARSES") == "0":
        apart = description["library"], description["packages"]
    setting = fingerprint(PROBE_VERSION, dependencies, apart)
    return {host: fingerprint(setting, code) for host, code in description["code_ids"].items()}
