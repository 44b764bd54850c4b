import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from harness.errors import TardirError
from harness.services.tools import Tool, installed


@pytest.fixture
def tool(tmp_path, monkeypatch):
    monkeypatch.setenv("TARDIR_ENV_DIR", str(tmp_path / "environments"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    wheel = tmp_path / "tiny-1-py3-none-any.whl"
    with ZipFile(wheel, "w") as contents:
        contents.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        contents.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        contents.writestr("tiny-1.dist-info/entry_points.txt", "[console_scripts]\ntiny = sys:exit\n")
        contents.writestr("tiny-1.dist-info/RECORD", "")
    return Tool("tiny", (str(wheel),), python=">=3.11")


def test_a_tool_is_installed_once_however_many_ask(tool, capsys):
    with ThreadPoolExecutor() as pool:
        [programs] = set(pool.map(installed, [tool] * 3))
    assert (programs / "tiny").exists()
    assert capsys.readouterr().err.count("Installing") == 1


def test_a_failed_install_is_reported_and_not_reused(tool, tmp_path):
    [wheel] = tool.requirements
    shutil.move(wheel, tmp_path / "away")
    with pytest.raises(TardirError, match="cannot install tiny"):
        installed(tool)
    shutil.move(tmp_path / "away", wheel)
    assert (installed(tool) / "tiny").exists()


def test_a_moved_environment_is_made_again(tool, tmp_path, monkeypatch):
    installed(tool)
    (tmp_path / "environments").rename(tmp_path / "moved")
    monkeypatch.setenv("TARDIR_ENV_DIR", str(tmp_path / "moved"))
    assert str(tmp_path / "moved") in (installed(tool) / "tiny").read_text()


@pytest.mark.slow
def test_a_python_that_cannot_be_had_is_named(tool):
    with pytest.raises(TardirError, match=r"tiny, which needs Python ==3\.99\.\* on PATH: \S"):
        installed(Tool(tool.name, tool.requirements, python="==3.99.*"))


def test_a_tool_gets_another_python_than_tardirs_own(tool, monkeypatch):
    wanted = "=={}.{}.*".format(*sys.version_info)
    monkeypatch.setattr("platform.python_version", lambda: "3.99.0")
    assert (installed(Tool(tool.name, tool.requirements, python=wanted)) / "tiny").exists()
