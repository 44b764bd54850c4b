"""tardir as it is installed, and as nox runs it."""

import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from harness.commands import COMMANDS
from tests.support.services import unused_address
from tests.support.shared import ROOT

PROJECT = ("harness", "pyproject.toml", "README.md", "LICENSE")


def run(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "TARDIR_ENV_DIR"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


@pytest.mark.parametrize("kind", ["wheel", pytest.param("git", marks=pytest.mark.needs("git"))])
@pytest.mark.slow
def test_an_installed_tardir_is_whole_and_runs_the_demo_from_any_folder(tmp_path, kind):
    uv, project, venv, work = find_uv_bin(), tmp_path / "project", tmp_path / "venv", tmp_path / "some folder"
    for folder in (project, work):
        folder.mkdir()
    for name in PROJECT:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, project / name)
    if kind == "wheel":
        run(uv, "build", "--wheel", "--python", sys.executable, cwd=project)
        [requirement] = project.glob("dist/tardir-*.whl")
    else:
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"):
            run("git", *command.split(), cwd=project)
        requirement = f"git+{project.as_uri()}"
    run(uv, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    run(uv, "pip", "install", "--python", venv, requirement, cwd=tmp_path)
    shutil.rmtree(project)
    installed, tardir = files_in(venv), venv / "bin/tardir"

    [package] = venv.glob("lib/*/site-packages/harness")
    sources = {path.relative_to(ROOT / "harness") for path in files_in(ROOT / "harness")}
    assert {path.relative_to(package) for path in files_in(package)} == sources
    assert run(tardir, "--version", cwd=work).startswith("tardir ")
    if kind == "wheel":  # Both kinds have the same files, so running one is enough.
        assert "copykat.com" in run(tardir, "demo", cwd=work)
        assert {path.name for path in work.iterdir()} == {".nox", "fixtures_cache", "reports"}
        assert files_in(venv) == installed
        assert all(f"usage: tardir {name}" in run(tardir, name, "--help", cwd=work) for name in COMMANDS)


def test_nox_lists_every_command_offline():
    nowhere = f"http://{unused_address()}"
    listing = run(sys.executable, "-m", "nox", "-l", cwd=ROOT, https_proxy=nowhere, HTTPS_PROXY=nowhere)
    assert all(f" {name} ->" in listing for name in [*COMMANDS, "tests", "benchmark"])
