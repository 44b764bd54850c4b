"""Writing several files of a checkout as one change."""

from itertools import count
from pathlib import Path

import pytest

from harness.errors import TardirError
from harness.upstream.transactions import whole_checkout, write_all
from tests.support.killing import killed_write

OLD = {"scraper.py": "old", "index.py": "old"}
NEW = {"scraper.py": "new", "tests/host/case.json": "new", "index.py": "new"}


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


def killed_checkouts(folder):
    """Yield a checkout for each moment at which a change can be killed."""
    for step in count():
        (root := folder / str(step)).mkdir()
        for name, text in OLD.items():
            (root / name).write_text(text)
        if not killed_write({root / name: text for name, text in NEW.items()}, step):
            return
        yield root


def recovered(root):
    with whole_checkout(root):
        files = {path.relative_to(root).as_posix(): text for path, text in contents(root).items() if text is not False}
    assert (root / "tests").exists() == ("tests/host/case.json" in files)
    return files


def test_a_killed_change_is_finished_or_undone_even_in_a_moved_checkout(tmp_path):
    states = [recovered(root.rename(root.with_suffix(".moved"))) for root in killed_checkouts(tmp_path)]
    assert states == [OLD] * states.count(OLD) + [NEW] * states.count(NEW)
    assert (states[0], states[-1]) == (OLD, NEW)


@pytest.mark.parametrize("edited", ["scraper.py", "index.py"])
def test_an_edit_after_the_kill_stays_and_the_other_files_agree_with_it(tmp_path, edited):
    seen = set()
    for root in killed_checkouts(tmp_path):
        seen.add(was := (root / edited).read_text())
        (root / edited).write_text("mine")
        assert recovered(root) == (NEW if was == "new" else OLD) | {edited: "mine"}
    assert seen == {"old", "new"}


def test_a_change_that_was_reverted_after_the_kill_is_not_finished(tmp_path):
    begun = [root for root in killed_checkouts(tmp_path) if (root / "scraper.py").read_text() == "new"]
    for root in begun:
        for name, text in OLD.items():
            (root / name).write_text(text)
    assert begun
    assert [recovered(root) for root in begun] == [OLD] * len(begun)
