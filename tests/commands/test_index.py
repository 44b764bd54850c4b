"""What `--index` does to the commands."""

import pytest

from harness.cli import parse_arguments
from tests.support.pages import recipe, saved_pages
from tests.support.running import RELEASE


def test_a_check_is_about_the_teams_hosts_and_publishes_nothing_of_the_index(tardir, tmp_path):
    broken = recipe(recipeIngredient=None, recipeInstructions=None)
    source = saved_pages(tmp_path / "saved", {"figjar.com": [broken], "copykat.com": [broken, recipe()]})
    sizes = {"figjar.com": 3, "copykat.com": 40, "budgetbytes.com": 7, "new.example": 5}
    rows = [f"{n},https://{host}/unpublished-{n}" for host, size in sizes.items() for n in range(size)]
    (tardir.folder / "private-list.csv").write_text("\n".join(["id,url", *rows]))
    index = "--index", "private-list.csv"

    done = tardir.check(source, *index)
    assert sorted(tardir.rows) == ["budgetbytes.com", "copykat.com", "figjar.com"]
    assert done.stderr.count("5 recipes of the index, on 1 host (new.example)") == 1
    assert [(item["hosts"], item["recipes"]) for item in tardir.health["todo"]] == [
        (["copykat.com"], 20),
        (["figjar.com"], 3),
    ]
    assert "tardir collect budgetbytes.com --index private-list.csv" in done.stdout
    assert "tardir collect budgetbytes.com --index &lt;the index&gt;" in tardir.index
    for text in (done.stdout, tardir.index, (tardir.out / "summary.md").read_text()):
        assert "7 of your 55 recipes" in text
    published = "".join(path.read_text() for path in tardir.out.rglob("*.*"))
    assert not [secret for secret in ("unpublished", "private-list", "new.example") if secret in published]

    (tardir.folder / "tardir.toml").write_text('index = "private-list.csv"')
    assert tardir("todo").stdout.splitlines()[2].split()[:4] == ["20", "+50", "1", "copykat.com"]
    (tardir.folder / "private-list.csv").write_text("https://new.example/soup")
    assert (
        "none of the index's hosts" in tardir("healthcheck", "--source", source, "--releases", RELEASE, status=2).stderr
    )


@pytest.mark.parametrize(
    ("words", "is_taken"),
    [
        *((name, True) for name in ("healthcheck", "history", "fetch", "plan", "report", "todo", "publish")),
        *((name, True) for name in ("fix", "add", "collect", "debug a.example --source squid+http://127.0.0.1:1")),
        *((name, False) for name in ("debug a.example", "fix a.example", "cache", "parse", "report --source demo")),
    ],
)
def test_the_files_index_goes_only_to_commands_that_use_it(words, is_taken, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tardir.toml").write_text('index = "ours.csv"')
    assert bool(getattr(parse_arguments(words.split()), "index", None)) == is_taken


def test_a_typed_index_wins_over_the_files_hosts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tardir.toml").write_text('index = "ours.csv"\nhost = ["a.example"]')
    assert (parse_arguments(["todo"]).host, parse_arguments(["todo", "--index=other.csv"]).host) == (
        ["a.example"],
        None,
    )
