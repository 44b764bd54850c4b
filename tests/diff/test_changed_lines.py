import pytest

from harness.diff.changed_lines import changed_lines

FILE = "recipe_scrapers/site.py"
OLD = "def title():\n    name = 'Soup'\n    print(name)\n    return name\n"


@pytest.mark.parametrize(
    ("new", "removed", "written"),
    [
        (OLD.replace("Soup", "Stew"), [], [2]),
        (OLD.replace("    print(name)\n", ""), [3], []),
        (OLD.replace("    return", "    name += '!'\n    return"), [], [4]),
        (OLD.replace(":\n", ':\n    """The title."""\n\n    # A comment.\n'), [], []),
    ],
    ids=["replaced", "removed", "added", "no code"],
)
def test_only_lines_of_code_count_as_changed(tmp_path, new, removed, written):
    for side, source in {"old": OLD, "new": new}.items():
        (tmp_path / side / FILE).parent.mkdir(parents=True)
        (tmp_path / side / FILE).write_text(source)
    found = changed_lines(tmp_path / "old", tmp_path / "new")
    assert [list(by_file.get(FILE, ())) for by_file in found] == [removed, written]
