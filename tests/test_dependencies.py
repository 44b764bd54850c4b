"""What the code imports is what pyproject.toml declares."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.shared import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
OWN = {"harness", "tests", "benchmarks"}
STANDARD = {*sys.stdlib_module_names, "compression"}  # That one came with Python 3.14.


def imported_in(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                yield from ((module.partition(".")[0], path.relative_to(ROOT)) for module in modules)


def declared(*extras):
    lines = [*PROJECT["dependencies"], *(line for extra in extras for line in PROJECT["optional-dependencies"][extra])]
    return {canonicalize_name(Requirement(line).name) for line in lines}


@pytest.mark.parametrize("folder", ["harness", "tests", "deploy"])
def test_every_imported_package_is_declared(folder):
    providers = packages_distributions()
    core, collecting, testing = declared(), declared("collect"), declared("collect", "test")
    undeclared = set()
    for module, path in imported_in(folder):
        allowed = testing if folder != "harness" else collecting if "collector" in path.parts else core
        names = map(canonicalize_name, providers.get(module, []))
        if module not in STANDARD | OWN and allowed.isdisjoint(names):
            undeclared.add(f"{module} in {path}")
    assert not undeclared
