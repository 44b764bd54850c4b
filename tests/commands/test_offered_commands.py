import json
import shlex
from pathlib import Path

import pytest

from harness.report.commands import public_path, public_source
from tests.support.running import hosts

HOST = "copykat.com"


def panel(tardir):
    return json.loads((tardir.out / f"hosts/{HOST}.js").read_text().removeprefix("tardirHost(")[:-2])


def test_the_panel_s_command_leads_to_its_pages(tardir, mirror, tmp_path_factory):
    mirror.add_recipes(HOST, 3)
    tardir.check(mirror.source, *hosts(HOST), "--pages=2", "--data-dir", tardir.folder / "my data")
    command = panel(tardir)["debug"]
    assert command.endswith(f"--data-dir 'my data' --source {mirror.source} --pages 2")
    tardir("cache", "prune", "--all", "--data-dir=my data")
    assert "2026-12: 2 fetched" in tardir(*shlex.split(command)[1:]).stdout

    private = tmp_path_factory.mktemp("far") / "secret"
    tardir.folder = tardir.folder / "deep"
    tardir.folder.mkdir()
    (tardir.folder.parent / "my data").rename(private)
    tardir("report", "--data-dir", private, "--out", tardir.out)
    assert "--data-dir <the data folder>" in panel(tardir)["debug"]
    assert not any("secret" in file.read_text() for file in tardir.out.rglob("*.*"))


@pytest.mark.parametrize(
    "place",
    [
        "http://me:token@127.0.0.1:8080/all",
        "http://127.0.0.1:8080/9f86d081884c7d65",
        "http://127.0.0.1:8080/all?key=1",
        "https://archive.corp.example/all",
    ],
)
def test_an_address_that_may_be_private_is_not_published(place):
    assert public_source("pywb", place) is None


def test_only_paths_near_the_working_folder_are_published(tmp_path, monkeypatch):
    (here := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(here)
    shown = [public_path(path) for path in (here / "data", here.parent / "data", tmp_path / "data", Path("-x"))]
    assert shown == ["data", "../data", None, "./-x"]
    assert public_source("folder", "demo") == "./demo"
    monkeypatch.chdir("/")
    assert public_path(Path("/home/someone/data")) is None
