"""`tardir add`, with a real release, git, black and flake8."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.pages import ARTICLE, SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE, hosts
from tests.support.upstream import git, passing_cases, start_repository

pytestmark = [pytest.mark.needs("git"), pytest.mark.usefixtures("shared_parses")]
SHELL = '<html><head><title>Soup</title></head><body><div id="app"></div><script src="/a.js"></script></body></html>'


def test_new_sites_are_added_in_one_go_and_the_others_say_why_not(tardir, tmp_path, checkout):
    pages = {
        "testkitchen.com": [recipe()],
        "testkitchen.de": [recipe(totalTime=None, body=SHOWN_TIME)],
        "2soups.example": [recipe(recipeIngredient=["leeks", "butter"]).replace("<h2>Ingredients</h2><ul>", "<ul>")],
        "eatsmarter.fr": [recipe()],
        "news.example": [ARTICLE],
        "app.example": [SHELL],
    }
    source = saved_pages(tmp_path / "saved", pages)
    start_repository(checkout.root)
    shown = tardir("add", *pages, "absent.example", "--source", source, "--checkout", checkout, "--apply").stdout
    assert "testkitchen.com  safe  100 on 1 page" in shown
    assert "testkitchen.de  safe  80 → 100 on 1 page" in shown
    assert "2soups.example  draft" in shown
    assert "news.example  no recipes among its 1 page" in shown
    assert "app.example  pages that scripts build" in shown
    assert "absent.example  no pages" in shown

    index = (checkout.library / "__init__.py").read_text()
    assert re.findall(r"(?m)^\+(?!\+)(.*)", git(checkout.root, "diff")) == [
        "from .testkitchen import TestKitchen",
        "from .testkitchende import TestKitchenDe",
        '    Eatsmarter.host(domain="fr"): Eatsmarter,',
        "    TestKitchen.host(): TestKitchen,",
        "    TestKitchenDe.host(): TestKitchenDe,",
    ]
    names = [name.lower() for name in re.findall(r"(?m)^from \.te\w+ import (\w+)", index)]
    assert names == sorted(names)
    assert passing_cases(checkout.root) == ["eatsmarter.testhtml", "testkitchen.testhtml", "testkitchende.testhtml"]
    files = [checkout.library / f"{name}.py" for name in ("testkitchen", "testkitchende")]
    subprocess.run([sys.executable, "-m", "black", "--check", "-q", *files], check=True)
    subprocess.run([sys.executable, "-m", "flake8", "--isolated", "-j1", "--extend-ignore=E501", *files], check=True)

    git(checkout.root, "checkout", ".")
    git(checkout.root, "clean", "-fd")
    git(checkout.root, "apply", *(tardir.out / f"fixes/{host}.patch" for host in ("testkitchen.de", "eatsmarter.fr")))
    git(checkout.root, "apply", tardir.out / "fixes/drafts/2soups.example.patch")
    assert "class Site2Soups" in (checkout.library / "site2soups.py").read_text()
    shutil.copytree(tardir.data / "test-cases", checkout.root, dirs_exist_ok=True)
    shutil.rmtree(checkout.root / "tests/test_data/testkitchen.com")
    assert len(passing_cases(checkout.root)) == 3
    assert (tardir.out / "fixes/testkitchen.de.md").read_text().startswith("# Add testkitchen.de\n")


def test_a_site_that_a_host_moved_to_is_listed_and_needs_only_an_entry(tardir, mirror):
    for n in range(3):
        mirror.add(f"https://copykat.com/soup-{n}", status=301, location=f"https://moved.example/{n}")
    mirror.add_recipes("moved.example", 2)
    for n in range(60):
        mirror.add(f"https://large.example/recipes/soup-{n}", recipe(f"Soup {n}"))
        mirror.add(f"https://news.example/politics/story-{n}", ARTICLE)
        mirror.add(f"https://figjar.com/recipes/soup-{n}", recipe(f"Soup {n}"))
    tardir.check(mirror.source, *hosts("copykat.com"))
    before = tardir.health, tardir.metrics
    listed = tardir("add", "--source", mirror.source, "--releases", RELEASE).stdout
    assert re.findall(r"(\S+)  (\w+\.(?:example|com)) ", listed)[0] == ("–", "moved.example")
    [(hits, host)] = re.findall(r"(?m)^ *([\d,]+)  (\S+)", listed)
    assert (host, int(hits) <= 60, "one address in 3,000" in listed) == ("large.example", True, True)

    shown = tardir("add", "moved.example", "--source", mirror.source, "--releases", RELEASE).stdout
    assert "An entry for CopyKat, since copykat.com has moved there." in shown
    assert '+    CopyKat.host(domain="moved.example"): CopyKat,' in shown
    tardir("report")
    assert (tardir.health, tardir.metrics) == before
    assert "tardir add moved.example" in tardir("debug", "moved.example", status=2).stderr


def test_a_folders_unsupported_hosts_are_listed_the_largest_first(tardir, tmp_path):
    pages = {"a.example": [recipe()], "b.example": [recipe(), recipe("Stew")], "figjar.com": [recipe()] * 3}
    listed = tardir("add", "--source", saved_pages(tmp_path / "saved", pages), "--releases", RELEASE).stdout
    assert re.findall(r"(?m)^ *(\d+)  (\S+)", listed) == [("2", "b.example"), ("1", "a.example")]
    assert "supports figjar.com already" in tardir("add", "figjar.com", "--releases", RELEASE, status=2).stderr
    assert "is no host" in tardir("add", "figjar", "--releases", RELEASE, status=2).stderr


def test_the_teams_hosts_lead_and_an_empty_list_claims_nothing(tardir, mirror):
    mirror.add("https://small.example/soup", recipe())
    listing = "add", "--source", mirror.source, "--releases", RELEASE
    assert "Most recipe sites have none" in tardir(*listing).stdout.partition("Found no host")[2]
    urls = ["b.example/1", "a.example/1", "www.b.example/2", "figjar.com/1"]
    (tardir.folder / "ours").write_text("".join(f"https://{url}\n" for url in urls))
    listed = tardir(*listing, "--index", "ours").stdout
    assert re.findall(r"(?m)^ *(\d+) +–  (\S+)", listed) == [("2", "b.example"), ("1", "a.example")]
