"""`tardir fix`, with a real release, git, black and flake8."""

import json
import shutil
import subprocess
import sys

import black
import pytest

from tests.support.pages import SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE
from tests.support.upstream import git, passing_cases, start_repository

pytestmark = [pytest.mark.needs("git"), pytest.mark.usefixtures("shared_parses")]
HOST, FILE = "copykat.com", "recipe_scrapers/copykat.py"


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
    (fixes / "allrecipes.com.patch").write_text("of a host that this run is not about")

    shown = tardir("fix", "--releases", RELEASE).stdout
    assert f"{HOST}  safe  0 → 100 on 4 pages, learnt from 2 and checked on the other 2" in shown
    assert "gourmandize.com  safe  0 → 100 on 1 page" in shown
    assert "    - (crashes)\n    + 10 servings\n" in shown
    assert "budgetbytes.com  total_time: neither the markup nor a selector gives what the page states" in shown
    assert "On stored pages of other dates: 100 → 100 on 1 page." in shown
    assert "Of 4 hosts: a safe patch for 3, and only a draft for 0." in shown
    text = (fixes / "waitrose.com.md").read_text()
    assert "- `ingredients()` does not match the page" in text
    assert "```diff\n- None\n+ 2 leeks\n" in text
    assert not (fixes / "figjar.com.patch").exists()
    (fixes / "allrecipes.com.patch").unlink()
    assert not [path for path in tardir.out.rglob("*") if path.is_file() and "<h2>Ingredients" in path.read_text()]
    files = []
    for patch in fixes.rglob("*.patch"):
        git(checkout.root, "apply", patch)
        files.append(checkout.library / f"{patch.stem.removesuffix('.com')}.py")
    shutil.copytree(tardir.data / "test-cases", checkout.root, dirs_exist_ok=True)
    assert passing_cases(checkout.root) == ["copykat.testhtml", "gourmandize.testhtml", "waitrose.testhtml"]
    assert json.loads(next(checkout.root.rglob("gourmandize.json")).read_text())["yields"] == "10 servings"
    assert "[data-testid='ingredients'] li" in (checkout.library / "waitrose.py").read_text()
    assert all(file.read_text() == black.format_str(file.read_text(), mode=black.Mode()) for file in files)
    subprocess.run([sys.executable, "-m", "flake8", "--isolated", "-j1", "--extend-ignore=E501", *files], check=True)
    tardir("report")
    assert (tardir.health, tardir.metrics) == before

    (fixes / "gourmandize.com.md").write_text("My own words")
    assert "gourmandize.com.md has your edits" in tardir("fix", "gourmandize.com", "--releases", RELEASE).stdout
    assert (fixes / "gourmandize.com.md").read_text() == "My own words"


def with_case(checkout, html, expected):
    case = checkout.root / f"tests/test_data/{HOST}/copykat.json"
    case.parent.mkdir(parents=True)
    case.with_suffix(".testhtml").write_text(html)
    case.write_text(json.dumps(expected))
    start_repository(checkout.root, FILE)
    return case


def test_apply_refreshes_a_case_that_gets_better_and_spares_uncommitted_edits(tardir, tmp_path, checkout):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe("Pea soup", totalTime=None, body=SHOWN_TIME)]})
    case = with_case(checkout, recipe(totalTime=None, body=SHOWN_TIME), {"title": "Corrected", "yields": "4 servings"})
    command = "fix", HOST, "--source", source, "--checkout", checkout, "--apply"

    refused = tardir(*command, status=3)
    assert f"It mends the expected total_time in tests/test_data/{HOST}/copykat.json." in refused.stdout
    assert f"uncommitted edits in tests/test_data/{HOST}/copykat.json" in refused.stderr
    assert not git(checkout.root, "diff")
    git(checkout.root, "add", "tests")
    git(checkout.root, "commit", "-m", "Add a case")
    git(checkout.root, "apply", "--check", tardir.out / f"fixes/{HOST}.patch")
    assert '+  "total_time": 45' in (tardir.out / f"fixes/{HOST}.patch").read_text()
    (mine := next(tardir.data.rglob("copykat_2.json"))).write_text("{}")
    assert "copykat_2.json" in tardir(*command, status=3).stderr
    mine.unlink()
    tardir(*command)
    assert case.read_text() == '{\n  "title": "Corrected",\n  "yields": "4 servings",\n  "total_time": 45\n}\n'
    assert json.loads(case.with_name("copykat_2.json").read_text())["title"] == "Pea soup"
    assert "get_minutes" in (checkout.root / FILE).read_text()

    git(checkout.root, "checkout", "tests")
    assert "copykat.json` no longer passes: it expects another total_time" in tardir("diff", RELEASE, checkout).stdout


def test_no_patch_gives_a_case_a_wrong_value(tardir, tmp_path, checkout):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe(totalTime=None, body=SHOWN_TIME)]})
    with_case(
        checkout, recipe(totalTime=None, body='<p class="time">Posted 20 minutes ago</p>'), {"title": "Leek soup"}
    )
    assert "total_time: read p.time," in tardir("fix", HOST, "--source", source).stdout
    assert "read p.time," not in tardir("fix", HOST, "--source", source, "--checkout", checkout).stdout


def test_apply_leaves_a_draft_alone(tardir, tmp_path, checkout):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe(body=SHOWN_TIME)]})
    before = (checkout.root / FILE).read_text()
    assert "Not safe: total_time" in tardir("fix", HOST, "--source", source, "--checkout", checkout, "--apply").stdout
    assert [path.parent.name for path in tardir.out.rglob("*.patch")] == ["drafts"]
    assert (checkout.root / FILE).read_text() == before


def test_counted_fields_are_mended_or_said_not_to_be_tried(tardir, tmp_path):
    body = (
        '<p class="prep">Prep time: 10 minutes</p><p class="rating">Rated 4.5 out of 5</p>'
        "<h2>Equipment</h2><ul><li>Saucepan</li></ul>"
    )
    facts = "".join(f'<li class="nutrition-row">{row}</li>' for row in ("Calories 320 kcal", "Fat 8 g", "Protein 9 g"))
    groups = '<h3 class="ingredients-heading">For the {}</h3><ul class="ingredients">'
    page = recipe(body=body).replace("</body>", f"<h2>Nutrition</h2><ul>{facts}</ul></body>")
    page = page.replace("<ul><li>2 leeks", groups.format("base") + "<li>2 leeks")
    page = page.replace("<li>300 g", f"</ul>{groups.format('soup')}<li>300 g")
    scaled = recipe(aggregateRating={"@type": "AggregateRating", "ratingValue": 9, "bestRating": 10})
    source = saved_pages(tmp_path / "saved", {HOST: [page], "figjar.com": [scaled]})
    counted = [
        f"--counted={field}" for field in ("prep_time", "ratings", "nutrients", "ingredient_groups", "equipment")
    ]
    shown = tardir("fix", HOST, "figjar.com", "--source", source, "--releases", RELEASE, *counted).stdout
    assert "    - (nothing)\n    + 10\n" in shown
    assert "    - (nothing)\n    + 4.5\n" in shown
    assert "    - 9.0\n    + 4.5\n" in shown
    assert "    + calories: 320 kcal\n    + fatContent: 8 g\n    + proteinContent: 9 g\n" in shown
    assert '+ {"ingredients": ["2 leeks", "1 tbsp butter"], "purpose": "For the base"}' in shown
    assert "equipment: tardir tries only the library's reading of the markup" in shown


def test_apply_needs_a_checkout(tardir):
    assert "--apply needs --checkout" in tardir("fix", "--apply", status=2).stderr
