"""The user's settings for uv. They are uv's to find and obey, except for those that would change what is installed.

A user's index, proxy and certificates must apply. But an override or a constraint would give a release other
dependencies than its users get, so such settings are *withheld*: uv is given the variables and files without them.
"""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from harness.errors import UsageError

# Settings, and variables of the same names, that are withheld from uv.
_WITHHELD = re.compile(
    # which versions
    r"(override|(build-)?constraint|exclude|resolution|prerelease|upgrade).*|dependency-metadata|no-deps|sources"
    # which of their files, and what else
    r"|(no|only)-(binary|build).*|require-(build-)?hashes|config-settings.*|extra|all-extras|group|venv-.*"
    # for which Python, into which folder, and by which uv
    r"|python(-version|-platform)?|(pip-)?system(-python)?|target|prefix|working-dir.*|required-version"
)
# uv names the files that it reads only in its log.
_FOUND = re.compile(r"Found (workspace|user|system) configuration (?:at|in:) `?(.+?)`?$", re.MULTILINE)
# For each kind of file, strongest first: the variable that leads uv to it, and its path from there.
_PLACES = {
    "chosen": ("UV_CONFIG_FILE", ""),
    "workspace": ("UV_PROJECT", "{name}"),
    "user": ("XDG_CONFIG_HOME", "uv/uv.toml"),
    "system": ("XDG_CONFIG_DIRS", "uv/uv.toml"),
}


def settings_in_files() -> list[dict[str, Any]]:
    """Return the settings of each file that uv reads, strongest first."""
    return [_read(file) for file in _files().values()]


def chooses_versions() -> bool:
    """Tell whether the user's settings, left to uv, could change what it installs."""
    return _variables() != dict(os.environ) or any(_allowed(each) != each for each in settings_in_files())


def variables_for_uv(private: Path) -> dict[str, str]:
    """Return the variables to install with. A file with a withheld setting gives way to a copy in `private`.

    uv has no option that undoes a file's overrides or constraints.
    """
    variables = {"UV_PROJECT": str(Path.cwd())} | _variables()  # nox starts uv in another folder.
    for kind, file in _files().items():
        settings = _read(file)
        allowed = _allowed(settings)
        if allowed == settings:
            continue
        variable, path = _PLACES[kind]
        variables[variable] = str(private / variable)
        _write(private / variable / path.format(name=file.name), allowed)
        if kind == "user":  # git and keyring, which uv runs, have their settings in this folder too.
            for other in set(file.parents[1].iterdir()) - {file.parent}:
                (private / variable / other.name).symlink_to(other)
    return variables


def _write(file: Path, settings: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = ["[tool.uv]"] if file.name == "pyproject.toml" else []
    lines += [f"{json.dumps(key)} = {_toml(value)}" for key, value in settings.items()]
    file.write_text("\n".join(lines), encoding="utf-8")


def _variables() -> dict[str, str]:
    """Give the environment variables without those that are withheld."""
    keys = {name: name[3:].lower().replace("_", "-") for name in os.environ if name.startswith("UV_")}
    return {name: value for name, value in os.environ.items() if not _WITHHELD.fullmatch(keys.get(name, ""))}


def _files() -> dict[str, Path]:
    """Ask uv which files of settings it reads, by their kind. Raise UsageError if it refuses them."""
    command = [find_uv_bin(), "-v", "--color=never", "cache", "dir"]
    variables = _variables() | {"RUST_LOG": "uv=debug", "UV_NO_WRAP": "1"}  # A long path must stay on its line.
    log = subprocess.run(command, env=variables, capture_output=True, errors="replace", check=False).stderr
    error = re.search(r"^error: (.*)", log, re.MULTILINE)
    if error and "Required uv version" not in error[1]:
        # No value is quoted, since it may hold a password.
        cause = error[1].partition(" with invalid value")[0]
        raise UsageError(f"uv refuses its settings: {cause}. `uv pip list` says more.")
    chosen = variables.get("UV_CONFIG_FILE")
    found = {"chosen": chosen} if chosen else dict(_FOUND.findall(log))
    return {kind: Path(found[kind]).absolute() for kind in _PLACES if kind in found}


def _read(file: Path) -> Any:
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:  # uv also reads TOML 1.1.
        raise UsageError(f"cannot read uv's settings in {file}: {error}") from None
    return _with_full_paths(settings["tool"]["uv"] if file.name == "pyproject.toml" else settings, file.parent)


def _with_full_paths(value: Any, folder: Path, key: str = "") -> Any:
    """Make the paths of indexes that are folders absolute, so that they still hold in a copy of the file."""
    if isinstance(value, dict):
        return {name: _with_full_paths(item, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_full_paths(item, folder, key) for item in value]
    is_path = key.endswith(("url", "find-links")) and isinstance(value, str) and not re.match(r"\w+:|\$", value)
    return str(folder / value) if is_path else value


def _allowed(value: Any) -> Any:
    """Give settings without those that are withheld, at any depth."""
    if isinstance(value, dict):
        return {key: _allowed(item) for key, item in value.items() if not _WITHHELD.fullmatch(key)}
    return [_allowed(item) for item in value] if isinstance(value, list) else value


def _toml(value: Any) -> str:
    """Write a value as TOML, on one line."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{json.dumps(key)} = {_toml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
