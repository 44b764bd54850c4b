"""Making a virtualenv, for a release or for a tool. nox and uv make it once, and later calls reuse it.

A finished virtualenv has a *receipt*: a JSON file that notes its *purpose* (any values that it depends on, such as the
versions of pytest) and whatever its maker wants to keep. One without a fitting receipt is made anew.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from harness.errors import TardirError
from harness.files import write_atomically
from harness.records.content import fingerprint
from harness.releases.uv_settings import chooses_versions, variables_for_uv

_INSTALL_SECONDS = 900
_RECEIPT = "tardir.json"
# Progress lines and the frames of a traceback, which would push the cause out of a short message.
_NOISE = re.compile(
    r"^nox > (?:Running|Creating|Command|cd |uv |\S*/uv |Session \S+ failed).*|Using Python \S+ environment.*"
    r"|^( *)Traceback .*(?:\n\1 .*)*",
    re.MULTILINE,
)


class CannotInstallError(TardirError):
    """The index, the network or this machine failed, as far as is known. That says nothing about a release."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def _without_passwords(text: str) -> str:
    """Return the text with the user name and password of each URL masked. Either may be a token."""
    return re.sub(r"://\S*@", "://****@", text)


def receipt(folder: Path, purpose: Sequence[object], is_right: Callable[[Any], bool] = bool) -> Any:
    """Return a virtualenv's receipt, or None if it is unfinished, was moved, or was made for another purpose."""
    try:
        noted = json.loads((folder / _RECEIPT).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    is_usable = noted["made_for"] == fingerprint(*purpose, str(folder)) and (folder / "bin/python").exists()
    if not is_usable:
        return None
    # Without this mark, the user's settings for uv may have chosen what was installed.
    if not noted.get("is_isolated") and chooses_versions():
        return None
    return noted if is_right(noted) else None


def ensure(
    folder: Path,
    purpose: Sequence[object],
    build: Callable[[], Mapping[str, Any]],
    is_right: Callable[[Any], bool] = bool,
) -> Any:
    """Return the virtualenv's receipt. Without one, empty the folder, call `build` and note what it returns.

    The receipt is written last, so a half-made virtualenv has none. Processes that want the same one take turns.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        noted = receipt(folder, purpose, is_right)
        if noted is None:
            shutil.rmtree(folder, ignore_errors=True)
            noted = {"made_for": fingerprint(*purpose, str(folder)), "is_isolated": True, **build()}
            write_atomically(folder / _RECEIPT, json.dumps(noted))
    return noted


def install(
    folder: Path, requirements: Sequence[str], name: str, python: str | None = None, **build_variables: str
) -> None:
    """Make the virtualenv and install the requirements. `python` is a version range; the default is tardir's own."""
    # nox renames an environment whose path is long. Beside its noxfile, the path is only the name.
    noxfile = folder.with_name("release_sessions.py")
    write_atomically(noxfile, Path(__file__).with_name("sessions.py").read_bytes())
    options = ["--no-color", "--error-on-missing-interpreters", "-f", str(noxfile), "--envdir", "."]
    with tempfile.TemporaryDirectory(prefix="tardir-") as private:  # The settings may hold passwords.
        variables = {key: value for key, value in variables_for_uv(Path(private)).items() if not key.startswith("NOX")}
        variables |= {**build_variables, "TARDIR_ENVIRONMENT": json.dumps([folder.name, requirements, python])}
        done = run([sys.executable, "-Pm", "nox", *options], variables, _INSTALL_SECONDS, f"installing {name}")
    if done.returncode:
        output = _without_passwords(done.stderr)
        said = " ".join(re.sub(r"[^!-~]|nox >", " ", _NOISE.sub("", output)).split())
        raise CannotInstallError(f"cannot install {name}: {said[:600] or 'the installer was stopped'}", output)


def run(command: list[str], variables: dict[str, str], seconds: int, activity: str) -> subprocess.CompletedProcess[str]:
    """Run one step of making a virtualenv, and capture its output. Raise CannotInstallError if it takes too long."""
    try:
        return subprocess.run(
            command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise CannotInstallError(f"{activity} took more than {seconds} s") from None
