"""The code that runs is the code that is named: with the real nox and uv, on an index of made-up packages."""

import base64
import hashlib
import json
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from harness.records.parsing import Release
from harness.releases import environments, virtualenvs
from harness.releases.checkouts import prepare_checkout
from harness.releases.environments import BrokenReleaseError, CannotInstallError, folder_of, is_ready, prepare
from harness.steps.install import environments_with
from tests.support.facts import CRASH, environment

RELEASE, HOST = Release("2.0", date(2024, 5, 1)), "a.example"
CODE = {
    "recipe_scrapers/__init__.py": "from .a import A\nSCRAPERS = {'a.example': A}\n",
    "recipe_scrapers/_abstract.py": "import soup\nclass AbstractScraper: ...\n",
    "recipe_scrapers/a.py": "class A: ...\n",
}


def record_of(files):
    digests = {name: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()) for name, text in files.items()}
    return "".join(f"{name},sha256={digests[name].decode().rstrip('=')},{len(text)}\n" for name, text in files.items())


@pytest.fixture
def index(serve_index, monkeypatch):
    index = serve_index()
    for name, version in {"pytest": "9.0", "pytest-xdist": "3.8", "pytest-benchmark": "5.3.1"}.items():
        index.add_wheel(name, version)
    for version in ("1.0", "2.0"):
        index.add_wheel("soup", version, {"soup.py": ""})
        record = {f"recipe_scrapers-{version}.dist-info/RECORD": record_of(CODE)}
        index.add_wheel("recipe-scrapers", version, CODE | record, requires=["soup"])
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.simple)
    return index


def test_no_setting_changes_what_is_installed(index, monkeypatch, tmp_path):
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    Path("pins.txt").write_text("soup==1.0")
    for name, value in {"OVERRIDE": "pins.txt", "RESOLUTION": "lowest", "EXCLUDE_NEWER": "2001-01-01"}.items():
        monkeypatch.setenv(f"UV_{name}", value)
    Path("pyproject.toml").write_text(f"""
        [project]
        name = "x"
        version = "1"
        [tool.uv]
        override-dependencies = ["recipe-scrapers==1.0"]
        constraint-dependencies = ["soup<2"]
        exclude-newer = "2001-01-01"
        required-version = "==0.1"
        index = [{{ url = "{index.simple}", default = true }}]
        pip = {{ no-deps = true, target = "elsewhere" }}
        sources = {{ soup = {{ path = "missing" }} }}
        dev-dependencies = ["missing"]
    """)
    (tmp_path / "user/uv/uv.toml").write_text('exclude-dependencies = ["soup"]\nrequired-version = "==0.1"')
    (tmp_path / "system/uv/uv.toml").write_text('dependency-metadata = [{ name = "recipe-scrapers" }]')
    assert prepare(RELEASE).packages[1:] == ("recipe-scrapers==2.0", "soup==2.0")


def test_an_environment_that_holds_something_else_is_not_used(index, monkeypatch):
    install = virtualenvs.install
    with monkeypatch.context() as patch:
        patch.setattr(virtualenvs, "install", lambda folder, _, name: install(folder, ["recipe-scrapers==1.0"], name))
        with pytest.raises(CannotInstallError, match=r"installed 1\.0 in its place"):
            prepare(RELEASE)
    library = prepare(RELEASE).library
    noted = json.loads((receipt := folder_of("2.0") / "tardir.json").read_text())
    receipt.write_text(json.dumps(noted | {"packages": ["recipe-scrapers==1.0"]}))
    assert not is_ready("2.0")
    receipt.write_text(json.dumps(noted | {"is_isolated": None}))
    assert is_ready("2.0")
    Path("uv.toml").write_text('override-dependencies = ["soup==1.0"]')
    assert not is_ready("2.0")
    receipt.write_text(json.dumps(noted))
    (library / "a.py").write_text("class A: pass\n")
    with pytest.raises(CannotInstallError, match=r"a\.py is not as recipe-scrapers 2\.0 has it"):
        prepare(RELEASE)


@pytest.mark.parametrize("was_run_by_its_own_name", [False, True])
def test_results_that_another_release_gave_are_withdrawn(lab, was_run_by_its_own_name):
    old = replace(environment("1.0", hosts=(HOST, "b.example")), packages=("recipe-scrapers==1.0",))
    true = replace(environment("2.0"), packages=("recipe-scrapers==2.0",))
    if was_run_by_its_own_name:
        lab.add("2025-01-01", old, crawl="2025-01-01")
    lab.add("2026-01-01", replace(old, name="2.0", release=true.release), crawl="2025-01-01")
    for each in (true, old):
        lab.store.withdraw_impostors(each)
    lab.add("2026-01-01", true, crawl="2025-01-01", title=CRASH)
    assert [span.score for span in lab.row().spans] == [100] * was_run_by_its_own_name + [0]
    assert lab.store.releases()["2.0"].hosts == {HOST}


@pytest.mark.slow
def test_a_checkout_runs_with_the_dependencies_that_it_declares(index, tmp_path):
    release = prepare(RELEASE)
    shutil.copytree(release.library, (root := tmp_path / "checkout") / "recipe_scrapers")

    def id_with(*dependencies):
        (root / "pyproject.toml").write_text(f'[project]\nname = "x"\ndependencies = {list(dependencies)}')
        return prepare_checkout(root, lambda: [RELEASE]).id_for(HOST)

    def fork(code):
        index.add_wheel("soup", "2.0", {"soup.py": code, "soup-2.0.dist-info/RECORD": record_of({"soup.py": code})})
        (wheel := tmp_path / "soup-2.0-py3-none-any.whl").write_bytes(index.pages[f"/files/{wheel.name}"].body)
        return f"soup @ {wheel.as_uri()}"

    assert id_with("Soup>=1", "other; python_version < '3'") == release.id_for(HOST)
    with pytest.raises(BrokenReleaseError, match="No module named 'soup'"):
        id_with()
    assert len({release.id_for(HOST), id_with(fork("x = 1")), id_with(fork("x = 22"))}) == 3


def test_bisect_installs_no_release_from_before_a_host_was_supported(lab, monkeypatch, capsys):
    made = {
        f"{n}.0": environment(f"{n}.0", hosts=[HOST if n in (30, 29, 27) else "b.example"]) for n in range(30, 0, -1)
    }
    releases, newest, installed = [each.release for each in made.values()], made["30.0"], set()
    monkeypatch.setattr(environments, "prepare", lambda release: installed.add(release) or made[release.version])

    def tried(try_all):
        return [each.name for each in environments_with(lab.work, HOST, releases, newest, [], try_all=try_all)]

    assert tried(try_all=False) == tried(try_all=False) == ["29.0", "27.0"]
    assert len(installed) < 10
    assert "Plan: install up to 29 releases" in capsys.readouterr().err
    assert (tried(try_all=True), len(installed)) == (["29.0", "27.0"], 29)
