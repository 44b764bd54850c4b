"""Installing a program from PyPI in a virtualenv of its own."""

import os
import platform
import sys
from dataclasses import dataclass, field
from pathlib import Path

from packaging.specifiers import SpecifierSet

from harness.files import environments_dir
from harness.records.content import fingerprint
from harness.releases import virtualenvs


@dataclass(frozen=True)
class Tool:
    """A program to install, with the range of Python versions that it runs on."""

    name: str
    requirements: tuple[str, ...]
    python: str
    build_variables: dict[str, str] = field(default_factory=dict)
    """Environment variables to set while it is installed."""


def tool_variables(**variables: str) -> dict[str, str]:
    """Return the environment for a tool's process, with `variables` added.

    The user's PYTHONPATH and the like are left out, because they would mix other packages into the tool's virtualenv.
    """
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return inherited | variables


def installed(tool: Tool) -> Path:
    """Return the `bin` folder of the tool's virtualenv, which is made on first use."""
    folder = environments_dir() / f"{tool.name}-{fingerprint(repr(tool))[:8]}"

    def build() -> dict[str, str]:
        print(f"Installing {tool.name} in {folder}, once.", file=sys.stderr)
        if platform.python_version() in SpecifierSet(tool.python):
            other_python = None
            name = tool.name
        else:
            other_python = tool.python
            name = f"{tool.name}, which needs Python {tool.python} on PATH"
        virtualenvs.install(folder, tool.requirements, name, other_python, **tool.build_variables)
        return {}

    virtualenvs.ensure(folder, [repr(tool)], build)
    return folder / "bin"
