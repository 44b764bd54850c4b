"""What recipe-scrapers' own suite asks of its test cases."""

import subprocess

from tests.support.running import RELEASE, environment_of

_SUITE = """
import json, pathlib
from recipe_scrapers import scrape_html
from recipe_scrapers._utils import get_abstract_methods, get_nutrition_keys
mandatory = "author canonical_url host image ingredients instructions_list language site_name title total_time yields"
for page in pathlib.Path("tests/test_data").glob("*/*.testhtml"):
    expected = json.loads(page.with_suffix(".json").read_text(encoding="utf-8"))
    assert list(expected) == [key for key in get_abstract_methods() if key in expected]
    nutrients = list(expected.get("nutrients", ()))
    assert nutrients == list(dict.fromkeys([key for key in get_nutrition_keys() if key in nutrients] + nutrients))
    expected.setdefault("ingredient_groups", [{"ingredients": expected["ingredients"], "purpose": None}])
    scraper = scrape_html(page.read_text(encoding="utf-8"), page.parent.name)
    for key in {*expected, *mandatory.split()}:
        try:
            value = getattr(scraper, key)()
        except Exception:
            assert key not in expected, key
        else:
            assert expected[key] == (list(map(vars, value)) if key == "ingredient_groups" else value), key
    print(page.name)
"""


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def start_repository(root, tracked="."):
    git(root, "init")
    git(root, "add", tracked)
    git(root, "commit", "-m", "Release")


def passing_cases(root):
    """Run the cases under a folder, with the library that is there or else the release. Name them, or fail."""
    command = [environment_of(RELEASE).python, "-B", "-c", _SUITE]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return sorted(done.stdout.split())
