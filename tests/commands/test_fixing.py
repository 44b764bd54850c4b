"""From a red row to a checked fix."""

import json
import pstats
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.mirror import Mirror
from tests.support.pages import INGREDIENTS, SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE, Tardir, hosts
from tests.support.shared import ROOT

HOST, FILE = "copykat.com", "copykat.py"
BREAK_TITLE = "def title(self):\n    return self.soup.find('h9').text\n"


@pytest.fixture(scope="module")
def checked_once(tmp_path_factory):
    tardir = Tardir(tmp_path_factory.mktemp("checked"))
    with Mirror() as mirror:
        mirror.add_recipes(HOST, 5)
        mirror.add_recipes("figjar.com", 2)
        tardir.check(mirror.source, *hosts(HOST, "figjar.com"))
        mirror.tamper = lambda *_: (500, b"", {})
        yield tardir, mirror


@pytest.fixture
def cached(checked_once, tardir):
    """Two healthy hosts in the cache, and then no archive."""
    original, mirror = checked_once
    mirror.log.clear()
    yield original.copy_to(tardir.folder)
    assert not mirror.log


def test_debug_groups_by_cause_and_an_edit_shows_on_the_next_run(cached, checkout):
    checkout.plant(FILE, BREAK_TITLE)
    line = len((checkout.library / FILE).read_text().splitlines())
    shown = cached("debug", HOST, "--checkout", checkout, "--releases", RELEASE).stdout
    assert f"1. title: AttributeError at copykat.py:{line}, on 5 pages" in shown
    assert "return self.soup.find('h9').text" in shown
    assert re.search(r'title: the page says "Soup \d of 2026-12-04" in its markup', shown)
    assert f"On the same pages: {RELEASE} scores 100" in shown
    assert re.search(r'yields +agrees +value +"4 servings"', shown)
    assert "Soup" in Path(re.search(r"Saved page: (.*)", shown)[1]).read_text()
    checkout.plant(FILE, BREAK_TITLE.replace("h9", "h1"))  # the same size, within the same second
    assert "No failures." in cached("debug", HOST, "--checkout", checkout).stdout
    assert not list(checkout.root.rglob("__pycache__"))


def test_debug_on_one_page_and_in_pdb(cached, checkout):
    shown = cached("debug", HOST, "--url", "http://www.copykat.com/soup-3").stdout
    assert re.findall(r"Soup \d", shown) == ["Soup 3"]
    assert "not among the sampled pages" in cached("debug", HOST, "--url", f"{HOST}/other", status=2).stderr
    checkout.plant(FILE, BREAK_TITLE)
    session = cached("debug", HOST, "--checkout", checkout, "--pdb", typed="p type(self).__name__.upper()\nq\n")
    assert "(Pdb) 'COPYKAT'" in session.stdout


def test_debug_profiles_a_host(cached):
    assert "extracting the markup" in cached("debug", HOST, "--profile").stdout
    assert any(name == "scrape_html" for *_, name in pstats.Stats(str(cached.out / f"profiles/{HOST}.prof")).stats)


@pytest.mark.quick
def test_debug_fetches_only_its_host_and_keeps_page_text_inert(tardir, mirror):
    mirror.add_recipes("figjar.com", 2)
    mirror.add(
        f"https://{HOST}/[red]x",
        recipe("[bold]Soup\x1b[2J\x9b", totalTime=None, recipeYield=None, body="<p>Serves 4</p>"),
    )
    shown = tardir("debug", HOST, "--source", mirror.source).stdout
    assert len(mirror.asked("warc")) == 1
    assert "/[red]x" in shown
    assert "[bold]Soup" in shown
    assert not {"\x1b", "\x9b"} & set(shown)
    assert 'yields: the page says "Serves 4" at ' in shown
    assert "Most pages do not state: total_time" in shown
    assert "properties: totalTime" in shown


def test_a_checkout_that_cannot_be_imported_names_the_file(cached, checkout):
    checkout.plant(FILE, "def title(self:\n")
    assert "copykat.py" in cached("debug", HOST, "--checkout", checkout, status=3).stderr
    assert "is no checkout" in cached("debug", HOST, "--checkout", cached.data, status=2).stderr


def test_plain_pytest_on_a_host(cached, checkout):
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, cached.folder)
    (cached.folder / "tests").mkdir()

    def pytest_run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "pytest", *arguments], cwd=cached.folder, capture_output=True, text=True
        ).stdout

    assert "no tests ran" in pytest_run()
    (cached.folder / "tests/test_own.py").write_text("import a_package_that_is_not_installed")
    assert "5 passed" in pytest_run("-k", f"www.{HOST}")
    checkout.plant(FILE, BREAK_TITLE)
    said = pytest_run("-k", "copykat", f"--checkout={checkout}")
    assert "5 failed" in said
    assert "test_page[copykat.com/soup-0/]" in said
    assert "title: AttributeError: 'NoneType' object has no attribute 'text' (copykat.py:" in said


def test_looking_at_other_pages_changes_nothing_in_the_reports(cached, tmp_path):
    before = cached.metrics, cached.index
    source = saved_pages(tmp_path / "saved", {HOST: [recipe(totalTime=None, body=SHOWN_TIME)]})
    assert "Score 80" in cached("debug", HOST, "--source", source).stdout
    assert "Compared 1 page" in cached("diff", "15.13.0", RELEASE, "--source", source).stdout
    cached("report")
    assert (cached.metrics, cached.index) == before


def test_bisect_names_every_release_and_date_at_which_the_score_changed(tardir, mirror):
    # 14.53.0 reads the markup, 14.54.0 a class with one prefix, and 14.57.1 that class with any.
    item = '<li class="x-structured-ingredients__list-item"><span data-ingredient-name="true">{}</span></li>'
    items = "".join(map(item.format, INGREDIENTS))
    for n in range(5):
        for day, time in (("2026-06-04", None), ("2026-12-04", "PT45M")):
            page = recipe(totalTime=time, body=SHOWN_TIME)
            mirror.add(f"https://allrecipes.com/{n}x", re.sub("<ul>.*</ul>", f"<ul>{items}</ul>", page), day=day)
    releases = [f"--releases=14.{minor}" for minor in ("53.0", "54.0", "57.1", "58.0")]
    shown = tardir("bisect", "allrecipes.com", "--source", mirror.source, *releases).stdout
    found = json.loads((tardir.out / "bisect.json").read_text())
    assert [(c["release"], c["before"], c["after"]) for c in found["changes"]] == [
        ("14.54.0", 100, 0),
        ("14.57.1", 0, 100),
    ]
    assert [(c["date"], c["before"], c["after"]) for c in found["content_changes"]] == [("2026-12-08", 80, 100)]
    assert "broke ingredients" in shown
