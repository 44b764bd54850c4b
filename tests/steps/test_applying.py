"""Writing into a checkout, and into folders that people edit."""

from pathlib import Path

import pytest

from harness.errors import TardirError
from harness.steps.applying import OwnFiles, write_all


def contents(root):
    return {path: path.is_file() and path.read_text() for path in root.rglob("*")}


def test_a_link_stays_a_link_and_a_mode_stays(tmp_path):
    (real := tmp_path / "real.py").write_text("old")
    real.chmod(0o755)
    (link := tmp_path / "link.py").symlink_to(real)
    write_all({link: "new", tmp_path / "tests/host/case.json": "{}"})
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o755)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["case.json", "host", "link.py", "real.py", "tests"]


def test_nothing_is_written_if_a_folder_cannot_be_made(tmp_path):
    (tmp_path / "scraper.py").write_text("old")
    (tmp_path / "tests").write_text("a file")
    before = contents(tmp_path)
    with pytest.raises(TardirError, match=r"case\.json"):
        write_all({tmp_path / name: "new" for name in ("scraper.py", "new/file", "tests/host/case.json")})
    assert contents(tmp_path) == before


def test_what_was_replaced_comes_back_if_a_later_file_fails(tmp_path, monkeypatch):
    (tmp_path / "scraper.py").write_text("old")
    before, replace = contents(tmp_path), Path.replace

    def failing(path, target):
        if target.name == "last":
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(TardirError, match="Permission denied"):
        write_all({tmp_path / name: "new" for name in ("scraper.py", "new/file", "last")})
    assert contents(tmp_path) == before


def test_only_unedited_files_are_replaced_or_removed(tmp_path):
    edited, own, foreign = (tmp_path / name for name in ("edited", "own", "foreign"))
    assert not list(OwnFiles(tmp_path).renew({edited: "first", own: "first"}))
    edited.write_text("mine")
    foreign.write_text("theirs")
    assert len(list(OwnFiles(tmp_path).renew({edited: None, own: None, foreign: "second"}))) == 2
    assert sorted(path.read_text() for path in tmp_path.glob("[!.]*")) == ["mine", "second", "theirs"]


@pytest.mark.parametrize("damage", ["<<<<<<<", "[]"])
def test_a_damaged_list_of_files_loses_nothing(tmp_path, damage):
    (tmp_path / ".written.json").write_text(damage)
    (tmp_path / "file").write_text("first")
    assert len(list(OwnFiles(tmp_path).renew({tmp_path / "file": "second"}))) == 1
    assert sorted(path.read_text() for path in tmp_path.glob("file*")) == ["first", "second"]
