"""Writing into folders that people edit."""

import pytest

from harness.upstream.own_files import OwnFiles


def test_only_unedited_files_are_replaced_or_removed(tmp_path):
    edited, own, foreign = (tmp_path / name for name in ("edited", "own", "foreign"))
    assert not OwnFiles(tmp_path).renew({edited: "first", own: "first"})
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
