"""Data flows one way, and the probe brings nothing into a release's environment."""

import ast
import sys

import pytest

from tests.support.shared import ROOT

SMALL_HELPERS = {"addresses", "budget", "dates", "errors", "files", "phrases"}
MAY_IMPORT = {
    "records": {"addresses"},
    "probe": {"records"},
    "releases": {"records", *SMALL_HELPERS},
    "text": set(),
    "page": {"records", "text", *SMALL_HELPERS},
    "archive": {"records", "page", *SMALL_HELPERS},
    "judge": {"records", "text", *SMALL_HELPERS},
    "store": {"records", *SMALL_HELPERS},
    "trends": {"records", "judge", *SMALL_HELPERS},
    "fix": {"records", "text", "page", "judge", *SMALL_HELPERS},
    "report": {"records", "fix", "judge", "trends", *SMALL_HELPERS},
}


def imports_of(layer):
    for path in (ROOT / "harness" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield [*node.module.split("."), node.names[0].name]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_what_lies_below_it(layer):
    assert {name[1] for name in imports_of(layer) if name[0] == "harness"} <= {layer, *MAY_IMPORT[layer]}


@pytest.mark.parametrize("layer", ["probe", "records"])
def test_the_probe_needs_only_the_standard_library_and_pytest(layer):
    # coverage is lent from tardir's own environment, to the one process that traces lines.
    assert {name[0] for name in imports_of(layer)} - sys.stdlib_module_names <= {"harness", "pytest", "coverage"}
