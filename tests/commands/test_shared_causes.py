"""One fault of the library's shared code, on several hosts."""

import json
import shutil
import subprocess

from tests.support.pages import INGREDIENTS, STEPS, recipe, saved_pages
from tests.support.running import RELEASE, environment_of, hosts

LOAF = "8 people (makes 1 loaf)"
PEOPLE = [{"@type": "Person", "@id": f"#{name}", "name": name} for name in ("Ann Quill", "Ben Reed")]


def of_a_plugin(name):
    page = recipe(name, recipeIngredient=["2 leeks (, sliced)", *INGREDIENTS[1:]])
    return page.replace("<ul><li>2 leeks", '<ul class="wprm-recipe-ingredients"><li>2 leeks, sliced')


def with_people(name):
    graph = json.dumps({"@context": "https://schema.org", "@graph": PEOPLE})
    return recipe(name, author={"@id": "#Ben Reed"}, head=f'<script type="application/ld+json">{graph}</script>')


def with_labels(name):
    steps = [{"@type": "HowToStep", "name": f"Step {n}", "text": step} for n, step in enumerate(STEPS, 1)]
    return recipe(name, recipeInstructions=steps)


def test_hosts_with_one_cause_are_one_item_with_a_failing_test_and_no_safe_copy(tardir, tmp_path, checkout):
    pages = {
        "natashaskitchen.com": [recipe(recipeYield=["8", LOAF]), with_people("Pea soup")],
        "copykat.com": [recipe(recipeYield="2 quarts"), of_a_plugin("Pea soup"), with_labels("Bean soup")],
        # A slip: it costs under two points.
        "figjar.com": [recipe(recipeYield="3 quarts"), *(recipe(f"Soup {n}") for n in range(19))],
        "cafedelites.com": [of_a_plugin("Leek soup"), with_labels("Pea soup")],
        "cookieandkate.com": [recipe(totalTime=["PT45M"], prepTime="PT10M", cookTime="PT20M")],
        "gourmandize.com": [recipe(recipeYield="2 quarts")],  # It has code of its own.
    }
    tardir.check(saved_pages(tmp_path / "saved", pages), *hosts(*pages))
    todo = {item["where"]: (sorted(item["hosts"]), item["gain"]) for item in tardir.health["todo"]}
    assert todo["_utils.py:get_yields"] == (["copykat.com", "figjar.com", "natashaskitchen.com"], 17.6667)
    assert todo["_utils.py:normalize_string"] == (["cafedelites.com", "copykat.com"], 8.3333)
    assert todo["_schemaorg.py:instructions"][0] == ["cafedelites.com", "copykat.com"]
    assert todo["_schemaorg.py:author"] == (["natashaskitchen.com"], 10)
    assert todo["_schemaorg.py:total_time"][0] == ["cookieandkate.com"]
    call = f'get_yields("{LOAF}") should give "8 servings", and the scraper gave "8 loaves"'
    assert call in tardir("debug", "natashaskitchen.com").stdout
    assert json.dumps(call)[1:-1] in next(tardir.out.glob("hosts/natashaskitchen*")).read_text()

    shown = tardir("fix", "cafedelites.com", "natashaskitchen.com", "--releases", RELEASE).stdout
    assert "other hosts would need the same code, so mend _utils.py:normalize_string once" in shown
    assert not list(tardir.out.glob("fixes/*.patch"))
    tests = shutil.copytree(tardir.out / "fixes/shared", checkout.root / "shared")
    assert len(list(tests.iterdir())) == 4

    def failures():
        command = [environment_of(RELEASE).python, "-B", "-m", "unittest", "discover", "shared"]
        return subprocess.run(command, cwd=checkout.root, capture_output=True, text=True).stderr.splitlines()[-1]

    assert failures() == "FAILED (failures=6)"
    utils = checkout.library / "_utils.py"
    utils.write_text(utils.read_text().replace('("bar", "bars"),', '("bar", "bars"), ("quart", "quarts"),'))
    assert failures() == "FAILED (failures=4)"
