"""A local copy of recipe-scrapers, run as it was when the command began."""

import atexit
import re
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.errors import UsageError
from harness.files import environments_dir, typed_path
from harness.records.content import fingerprint
from harness.records.parsing import LIBRARY, Environment, Release, Snapshot
from harness.releases import environments
from harness.releases.reach import is_litter


def find_root(path: Path) -> Path:
    """Give the folder that holds the package. The package's own folder is accepted too."""
    path = typed_path(path).resolve()
    roots = [path, path / "src"]
    if path.name == LIBRARY:
        roots.append(path.parent)
    for root in roots:
        if (root / LIBRARY / "__init__.py").is_file():
            return root
    raise UsageError(f"{path} is no checkout of recipe-scrapers: it has no {LIBRARY}/__init__.py")


def prepare_checkout(path: Path, releases: Callable[[], Sequence[Release]]) -> Environment:
    """Give an environment that runs the checkout as it is now. Raise BrokenReleaseError if it cannot be imported."""
    root = find_root(path)
    scratch = Path(tempfile.mkdtemp(prefix="tardir-")).resolve()
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    copy = scratch / "checkout"
    shutil.copytree(
        root / LIBRARY, copy / LIBRARY, ignore=_litter_in, ignore_dangling_symlinks=True, copy_function=shutil.copyfile
    )
    # It borrows the dependencies of the release that it stems from, so that the two differ only in their code.
    origin = _origin(copy, releases())
    base = environments.prepare(origin)
    requirements = _requirements(root)
    try:
        if requirements is not None and not _fits(requirements, base):
            wanted = [str(requirement) for requirement in requirements]
            # What an address holds can change, so that is installed anew each time.
            parent = scratch if any(requirement.url for requirement in requirements) else environments_dir()
            base = environments.make(parent / f"checkout-{fingerprint(wanted)[:8]}", wanted, copy)
        checkout = environments.environment_from(environments.describe(base.python, copy), base.python)
    except environments.BrokenReleaseError as error:
        raise environments.BrokenReleaseError(f"the checkout {path} {error}".replace(str(copy), str(root))) from None
    library = root / LIBRARY
    return replace(checkout, name=str(path), origin=origin.version, library=library, snapshot=Snapshot(library, copy))


def _litter_in(folder: str, names: list[str]) -> list[str]:
    """Name the entries of a folder that are not copied: bytecode, and what editors leave behind."""
    return [name for name in names if name == "__pycache__" or (is_litter(name) and not Path(folder, name).is_dir())]


def _origin(root: Path, releases: Sequence[Release]) -> Release:
    """Give the release that a checkout's `__version__.py` names, or else the highest."""
    version_file = root / LIBRARY / "__version__.py"
    source = version_file.read_text(errors="replace") if version_file.exists() else ""
    named = re.findall(r"[\"']([^\"']+)[\"']", source)
    return next((release for release in releases if release.version in named), releases[0])


def _requirements(root: Path) -> list[Requirement] | None:
    """Read the dependencies that apply here. Give None if the checkout has no pyproject.toml that lists them."""
    file = (root.parent if root.name == "src" else root) / "pyproject.toml"
    try:
        project = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("project", {}) if file.exists() else {}
        is_listed = project and "dependencies" not in project.get("dynamic", ())
        return _applicable(project.get("dependencies", [])) if is_listed else None
    except (tomllib.TOMLDecodeError, InvalidRequirement, UnicodeError) as error:
        raise UsageError(f"cannot read the dependencies in {file}: {error}") from None


def _applicable(lines: Iterable[str]) -> list[Requirement]:
    """Read requirements, and keep those that apply to this Python without any extra."""
    return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate({"extra": ""})]


def _fits(requirements: Sequence[Requirement], release: Environment) -> bool:
    """Tell whether a release's environment suits a checkout with `requirements`.

    It must meet each of them, and the release must need no package that the checkout has dropped.
    """
    [installed] = distributions(name="recipe-scrapers", path=[str(release.library.parent)])
    extras_of_release = {canonicalize_name(each.name): each.extras for each in _applicable(installed.requires or ())}
    versions = dict(package.split("==") for package in release.packages)

    def is_met(requirement: Requirement) -> bool:
        name = canonicalize_name(requirement.name)
        if requirement.url or name not in versions:
            return False
        return versions[name] in requirement.specifier and requirement.extras == extras_of_release.get(name, set())

    wanted = {canonicalize_name(each.name) for each in requirements}
    return extras_of_release.keys() <= wanted and all(map(is_met, requirements))
