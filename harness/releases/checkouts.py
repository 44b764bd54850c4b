"""A local copy of recipe-scrapers, run where it lies so that an edit shows on the next run."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.errors import UsageError
from harness.files import environments_dir, typed_path
from harness.records.content import fingerprint
from harness.records.parsing import LIBRARY, Environment, Release
from harness.releases import environments


def find_root(path: Path) -> Path:
    """Give the folder that holds the package. The package's own folder is accepted too."""
    path = typed_path(path).resolve()
    for root in (path, path / "src", *([path.parent] if path.name == LIBRARY else [])):
        if (root / LIBRARY / "__init__.py").is_file():
            return root
    raise UsageError(f"{path} is no checkout of recipe-scrapers: it has no {LIBRARY}/__init__.py")


def prepare_checkout(path: Path, releases: Callable[[], Sequence[Release]]) -> Environment:
    """Give an environment that runs the checkout as it is now. Raise BrokenReleaseError if it cannot be imported."""
    root = find_root(path)
    # It borrows the dependencies of the release that it stems from, so that the two differ only in their code.
    origin = _origin(root, releases())
    base = environments.prepare(origin)
    requirements = _requirements(root)
    try:
        if not all(_is_met(requirement, base) for requirement in requirements):
            wanted = [str(requirement) for requirement in requirements]
            base = environments.make(environments_dir() / f"checkout-{fingerprint(wanted)[:8]}", wanted, root)
        checkout = environments.environment_from(environments.describe(base.python, root), base.python)
    except environments.BrokenReleaseError as error:
        raise environments.BrokenReleaseError(f"the checkout {path} {error}") from None
    return replace(checkout, name=str(path), origin=origin.version)


def _origin(root: Path, releases: Sequence[Release]) -> Release:
    version_file = root / LIBRARY / "__version__.py"
    named = re.findall(
        r"[\"']([^\"']+)[\"']", version_file.read_text(errors="replace") if version_file.exists() else ""
    )
    return next((release for release in releases if release.version in named), releases[0])


def _requirements(root: Path) -> list[Requirement]:
    file = (root.parent if root.name == "src" else root) / "pyproject.toml"
    try:
        project = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("project", {}) if file.exists() else {}
        return [Requirement(line) for line in project.get("dependencies", [])]
    except (tomllib.TOMLDecodeError, InvalidRequirement, UnicodeError) as error:
        raise UsageError(f"cannot read the dependencies in {file}: {error}") from None


def _is_met(requirement: Requirement, environment: Environment) -> bool:
    if requirement.marker and not requirement.marker.evaluate():
        return True
    version = dict(package.split("==") for package in environment.packages).get(canonicalize_name(requirement.name))
    return version is not None and version in requirement.specifier
