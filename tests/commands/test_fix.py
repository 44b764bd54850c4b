"""`tardir fix`, with a real release, git, black and flake8."""

import json
import shutil
import subprocess
import sys

import black
import pytest

from tests.support.pages import SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE
from tests.support.upstream import passing_cases

pytestmark = pytest.mark.needs("git")
HOST, FILE = "copykat.com", "recipe_scrapers/copykat.py"


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def test_patches_apply_pass_upstreams_checks_and_change_no_result(tardir, tmp_path, checkout):
    hostile = '<p class="x&quot;);exit()#" id="a\'\\">Servings 10 "); exit() #</p>'
    pages = {
        HOST: [recipe(f"Soup {n}", markup=False, body=SHOWN_TIME) for n in range(4)],
        "gourmandize.com": [
            recipe(recipeYield=None, head='<meta property="og:title" content="Leek soup">', body=hostile)
        ],
        "waitrose.com": [recipe()],
        "figjar.com": [recipe()],
        "budgetbytes.com": [recipe(totalTime=None, body="Total time: 45 minutes")],
    }
    older = saved_pages(tmp_path / "older", {HOST: [recipe().replace("<ul>", "<ul><li>Print</li></ul><ul>")]})
    tardir("fetch", "--source", older, "--content-date=2026-06-01", "--releases", RELEASE, f"--host={HOST}")
    tardir.check(saved_pages(tmp_path / "saved", pages), *(f"--host={host}" for host in pages))
    before, fixes = (tardir.health, tardir.metrics), tardir.out / "fixes"
    fixes.mkdir()
    (fixes / "figjar.com.patch").write_text("stale")

    shown = tardir("fix", "--releases", RELEASE).stdout
    assert f"{HOST}  0 → 100 on 4 pages, learnt from 2 and checked on the other 2" in shown
    assert "On older pages, of 2026-06-01: 100 → 0 on 1 page; worse: ingredients." in shown
    assert "gourmandize.com  0 → 100 on 1 page" in shown
    assert "budgetbytes.com  total_time: neither the markup nor a selector gives what the page states" in shown
    assert "A patch for 3 of 4 hosts." in shown
    assert "| `ingredients` | 4 of 4 |" in (fixes / f"{HOST}.md").read_text()
    files = []
    for patch in fixes.glob("*.patch"):
        git(checkout.root, "apply", patch)
        shutil.copytree(fixes / patch.stem, checkout.root, dirs_exist_ok=True)
        files.append(checkout.library / f"{patch.stem.removesuffix('.com')}.py")
    assert passing_cases(checkout.root) == ["copykat.testhtml", "gourmandize.testhtml", "waitrose.testhtml"]
    assert json.loads(next(checkout.root.rglob("gourmandize.json")).read_text())["yields"] == "10 servings"
    assert "def ingredients" not in (checkout.library / "waitrose.py").read_text()
    assert all(file.read_text() == black.format_str(file.read_text(), mode=black.Mode()) for file in files)
    subprocess.run([sys.executable, "-m", "flake8", "--isolated", "-j1", "--extend-ignore=E501", *files], check=True)
    tardir("report")
    assert (tardir.health, tardir.metrics) == before


def test_apply_refreshes_changed_cases_and_spares_uncommitted_edits(tardir, tmp_path, checkout):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe("Pea soup", totalTime=None, body=SHOWN_TIME)]})
    case = checkout.root / f"tests/test_data/{HOST}/copykat.json"
    case.parent.mkdir(parents=True)
    case.with_suffix(".testhtml").write_text(recipe(totalTime=None, body=SHOWN_TIME))
    git(checkout.root, "init")
    git(checkout.root, "add", FILE)
    git(checkout.root, "commit", "-m", "Release")
    case.write_text('{"title": "Corrected", "yields": "4 servings"}')
    command = "fix", HOST, "--source", source, "--checkout", checkout, "--apply"

    refused = tardir(*command, status=3)
    assert f"It changes the expected total_time in tests/test_data/{HOST}/copykat.json." in refused.stdout
    assert f"uncommitted edits in tests/test_data/{HOST}/copykat.json" in refused.stderr
    assert not git(checkout.root, "diff")
    git(checkout.root, "add", "tests")
    git(checkout.root, "commit", "-m", "Add a case")
    tardir(*command)
    assert case.read_text() == '{\n  "title": "Corrected",\n  "yields": "4 servings",\n  "total_time": 45\n}\n'
    assert json.loads(case.with_name("copykat_2.json").read_text())["title"] == "Pea soup"
    assert "get_minutes" in (checkout.root / FILE).read_text()

    git(checkout.root, "checkout", "tests")
    assert "copykat.json` no longer passes: it expects another total_time" in tardir("diff", RELEASE, checkout).stdout


def test_apply_needs_a_checkout(tardir):
    assert "--apply needs --checkout" in tardir("fix", "--apply", status=2).stderr
