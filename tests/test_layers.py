"""Data flows one way, and the probe brings nothing into a release's environment."""

import ast
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

SMALL_HELPERS = {"addresses", "budget", "dates", "errors", "files", "phrases"}
HEALTH_CHECK = {
    "records",
    "text",
    "releases",
    "archive",
    "page",
    "probe",
    "store",
    "judge",
    "trends",
    "report",
    "steps",
}
TOOLS = {"audit", "collector", "debug", "diff", "fix", "services", "upstream"}
MAY_IMPORT = {
    "records": {"addresses"},
    "text": set(),
    "probe": {"records"},
    "releases": {"records", *SMALL_HELPERS},
    "archive": {"records", *SMALL_HELPERS},
    "page": {"records", "text", *SMALL_HELPERS},
    "store": {"records", *SMALL_HELPERS},
    "judge": {"records", "text", *SMALL_HELPERS},
    "trends": {"records", "judge", *SMALL_HELPERS},
    "report": {"records", "judge", "trends", *SMALL_HELPERS},
    "steps": {*HEALTH_CHECK, *SMALL_HELPERS},
    **{tool: {*HEALTH_CHECK, *SMALL_HELPERS} for tool in TOOLS},
    "diff": {"audit", "upstream", *HEALTH_CHECK, *SMALL_HELPERS},
    "fix": {"diff", "upstream", *HEALTH_CHECK, *SMALL_HELPERS},
    "commands": {"cli", *TOOLS, *HEALTH_CHECK, *SMALL_HELPERS},
}


def imports_of(layer):
    for path in (ROOT / "harness" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield [*node.module.split("."), node.names[0].name]


@pytest.mark.parametrize("layer", sorted(MAY_IMPORT))
def test_a_layer_imports_only_what_lies_below_it(layer):
    assert {name[1] for name in imports_of(layer) if name[0] == "harness"} <= {layer, *MAY_IMPORT[layer]}


@pytest.mark.parametrize("layer", ["probe", "records"])
def test_the_probe_needs_only_the_standard_library_and_pytest(layer):
    # coverage is lent from tardir's own environment, to the one process that traces lines.
    assert {name[0] for name in imports_of(layer)} - sys.stdlib_module_names <= {"harness", "pytest", "coverage"}


def test_every_folder_has_its_rule():
    assert {path.parent.name for path in (ROOT / "harness").glob("*/__init__.py")} == MAY_IMPORT.keys()


def test_the_health_check_loads_no_tool():
    code = "import sys, harness.commands.healthcheck; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "harness.steps.retrieval" in loaded.split()
    assert not {f"harness.{tool}" for tool in TOOLS} & {*loaded.split()}
