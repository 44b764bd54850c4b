"""`diff` on real releases and checkouts. The rules for worse and better are in tests/judge/test_comparison.py."""

import json
import shutil

import pytest

from harness import cli
from harness.budget import Budget
from harness.commands import diff
from harness.errors import TardirError
from tests.support.pages import recipe, saved_pages
from tests.support.running import RELEASE, Tardir, hosts

HOST, FILE = "copykat.com", "copykat.py"
BREAK_TITLE = "def title(self):\n    return self.soup.find('h9').text\n"


@pytest.fixture(scope="module")
def checked_once(tmp_path_factory):
    tardir = Tardir(tmp_path_factory.mktemp("checked"))
    source = saved_pages(tardir.folder / "saved", {HOST: [recipe("Soup"), recipe("Stew")], "figjar.com": [recipe()]})
    tardir.check(source, *hosts(HOST, "figjar.com"))
    shutil.rmtree(source)
    return tardir


@pytest.fixture
def stored(checked_once, tardir):
    """Two healthy hosts in the cache, and no source any more."""
    return checked_once.copy_to(tardir.folder)


def written(tardir):
    return (tardir.out / "diff.md").read_text(), json.loads((tardir.out / "diff.json").read_text())


def test_diff_names_the_host_and_field_and_is_clean_once_mended(stored, checkout):
    checkout.plant(FILE, BREAK_TITLE)
    done = stored("diff", RELEASE, checkout, status=1)
    assert f"{HOST}  100 → 0  worse: title" in done.stdout
    assert "Compared 2 pages of 1 host. The change cannot reach the other 749 hosts." in done.stdout
    report, found = written(stored)
    assert '- `title`, crashes: 2 pages of `copykat.com`\n  - `"S' in report
    assert "→ `AttributeError" in report
    [host] = found["hosts"]
    assert found["regression"]
    assert (host["host"], host["before"], host["after"], host["fields"]) == (HOST, 100, 0, {"title": "worse"})
    assert "better: title" in stored("diff", checkout, RELEASE).stdout
    checkout.mend(FILE)
    assert "No differences." in stored("diff", RELEASE, checkout).stdout
    assert written(stored)[1]["hosts"] == []


def test_a_change_of_shared_code_reaches_all_hosts_and_a_dropped_host_needs_no_pages(stored, checkout, tmp_path):
    base = shutil.copytree(checkout.root, tmp_path / "base")
    checkout.plant("_abstract.py", "def author(self):\n    raise ValueError('`a` | @someone ![x](y)\\n# b')\n")
    with (checkout.library / "__init__.py").open("a") as file:
        file.write("del SCRAPERS['bbc.com']\n")
    shown = stored("diff", base, checkout, status=1).stdout
    assert "Regression on 3 hosts.\nCompared 3 pages of 2 hosts." in shown
    assert "Hosts lost: 1 (bbc.com)." in shown
    assert "→ `` ValueError: `a` ¦ @someone ![x](y)" in written(stored)[0]


def test_damaged_pages_pass_no_diff_and_are_fetched_again(tardir, mirror, checkout):
    mirror.add_recipes(HOST, 1)
    tardir.check(mirror.source, *hosts(HOST))
    next(tardir.data.rglob("*.warc.gz")).write_bytes(b"damaged")
    checkout.plant(FILE, BREAK_TITLE)
    assert "pruned or damaged" in tardir("diff", RELEASE, checkout, "--content-date=2026-12-20", status=3).stderr
    assert "No failures" in tardir("debug", HOST, "--source", mirror.source).stdout


def test_a_slower_scraper_is_measured_again_and_is_a_regression(stored, checkout):
    checkout.plant(FILE, "def title(self):\n    sum(range(500_000))\n    return self.schema.title()\n")
    assert "times the time" in stored("diff", RELEASE, checkout, status=1).stdout
    [measured] = written(stored)[1]["measured"]
    assert (measured["host"], list(measured["grew"])) == (HOST, ["time"])
    assert f"{HOST} takes 0." in stored("diff", checkout, RELEASE).stdout


def test_once_the_values_are_compared_there_is_a_report(stored, checkout, monkeypatch, capsys):
    def run():
        args = cli.parse_arguments(["diff", RELEASE, str(checkout)])
        return args.run(args)

    def compare_and_run_out(*args, **options):
        monkeypatch.setattr(Budget, "left", lambda _: 0)
        return compare_host(*args, **options)

    def fail(*_):
        raise TardirError("pytest failed")

    compare_host, left = diff.compare_host, Budget.left
    monkeypatch.chdir(stored.folder)
    monkeypatch.setattr(diff, "compare_host", compare_and_run_out)
    (cases := checkout.root / "tests/test_data" / HOST).mkdir(parents=True)
    (cases / "copykat.testhtml").write_text(recipe())
    (cases / "copykat.json").write_text("{}")
    checkout.plant(FILE, "def total_time(self):\n    return 300\n")
    assert run() == 1
    report, found = written(stored)
    assert (found["left_out"], found["hosts"][0]["fields"]) == (["cases", "costs", "lines"], {"total_time": "worse"})
    for text in (report, capsys.readouterr().out):
        assert "left out: the checkout's test cases; measuring time and memory; seeing which" in text

    monkeypatch.setattr(Budget, "left", left)
    monkeypatch.setattr(diff, "compare_host", compare_host)
    monkeypatch.setattr(diff, "with_costs", fail)
    with pytest.raises(TardirError):
        run()
    assert written(stored)[1]["left_out"] == ["costs", "lines"]


UNTESTED = """
def title(self):
    name = self.schema.title()
    if name == "Stew":
        return "A stew"
    if not name:
        # No page gets here.
        return (
            "Untitled"
        )
    return name
"""


def test_changed_lines_that_no_page_ran_are_named_and_same_allows_no_change(stored, checkout):
    start = len((checkout.library / FILE).read_text().splitlines()) + 2
    checkout.plant(FILE, UNTESTED.replace('"A stew"', "name"))
    checkout.plant("_abstract.py", "def _unused(self):\n    return 1\n")
    checkout.plant("bbcfood.py", "def title(self):\n    return 'of a host without pages'\n")
    assert "Not fully tested: no page ran 4 of 11 changed lines." in stored("diff", RELEASE, checkout, "--same").stdout
    report, found = written(stored)
    assert f"`recipe_scrapers/{FILE}:{start + 7}-{start + 9}`" in report
    assert [line["file"].partition("/")[2] for line in found["lines"]["not_run"]] == ["_abstract.py", *[FILE] * 3]
    checkout.mend("_abstract.py")
    checkout.plant(FILE, UNTESTED)
    shown = stored("diff", checkout, RELEASE, "--same", status=1).stdout
    assert "with --same, no value may change" in shown
    assert f"{FILE}:{start + 7}-{start + 9} (removed)" in shown


@pytest.mark.quick
def test_a_regression_gives_status_1(stored, checkout, monkeypatch):
    monkeypatch.chdir(stored.folder)
    for extra in ("with_costs", "with_unrun_lines"):
        monkeypatch.setattr(diff, extra, lambda *arguments: arguments[-1])
    checkout.plant(FILE, BREAK_TITLE)
    args = cli.parse_arguments(["diff", RELEASE, str(checkout)])
    assert args.run(args) == 1
