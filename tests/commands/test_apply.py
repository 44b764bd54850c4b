"""What `fix` and `add` leave in a checkout that others use too, and what they write for upstream."""

import json
import re

import pytest

from harness.upstream.transactions import locked
from tests.support.killing import killed_write
from tests.support.pages import SHOWN_TIME, recipe, saved_pages
from tests.support.upstream import git, passing_cases, start_repository

pytestmark = pytest.mark.needs("git")


def untimed(name="Leek soup", body="", **changes):
    """A page whose time only the text has."""
    return recipe(name, totalTime=None, body=SHOWN_TIME + body, **changes)


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def add_case(checkout, file, html, **expected):
    (case := checkout.root / f"tests/test_data/{file}.json").parent.mkdir(parents=True, exist_ok=True)
    case.with_suffix(".testhtml").write_text(html)
    case.write_text(json.dumps(expected))
    return case


def wait_for(process, words):
    assert any(words in line for line in process.stderr)


def test_an_edit_during_the_run_changes_no_patch_and_is_not_overwritten(tardir, tmp_path, checkout):
    source = saved_pages(tmp_path / "saved", {"copykat.com": [untimed()], "figjar.com": [untimed()]})
    case = add_case(checkout, "copykat.com/copykat", untimed("Pea soup"), title="Pea soup")
    start_repository(checkout.root)
    with tardir.start("fix", "copykat.com", "figjar.com", "--source", source, "--checkout", checkout, "--apply") as run:
        wait_for(run, "Parsing")
        (checkout.library / "_abstract.py").write_text("def half(")
        case.write_text('{"title": "Mine"}')
        git(checkout.root, "commit", "-am", "Edit")
        shown, errors = run.communicate()
    assert shown.count("  safe  ") == 2, errors
    assert "Mine" not in (tardir.out / "fixes/copykat.com.patch").read_text()
    assert "nothing was applied for copykat.com: " in errors
    assert git(checkout.root, "diff", "--name-only").split() == ["recipe_scrapers/figjar.py"]


@pytest.mark.usefixtures("shared_parses")
def test_cases_are_new_and_right_and_the_text_for_upstream_outlasts_later_runs(tardir, tmp_path, checkout):
    address = "https://bakewithzoha.com/soup/"
    pages = {
        "copykat.com": [untimed()],
        "bakewithzoha.com": [untimed(head=canonical(address))],
        "figjar.com": [untimed(description="Soup", aggregateRating={"ratingValue": 9, "bestRating": 10})],
        "budgetbytes.com": [untimed(author="https://example.com/me"), untimed("Leek soup with a longer name")],
        "cookieandkate.com": [untimed(author="https://example.com/me")],
    }
    same_page = add_case(checkout, "copykat.com/copykat_1", untimed(), title="Leek soup")
    add_case(checkout, "bakewithzoha.com/bakewithzoha", recipe(head=canonical(address)), canonical_url=address)
    start_repository(checkout.root)
    options = "--source", saved_pages(tmp_path / "saved", pages), "--checkout", checkout, "--apply"
    shown = tardir("fix", *pages, *options).stdout
    assert shown.count("Applied to") == 5, shown
    assert json.loads(same_page.read_text())["total_time"] == 45
    assert "it is tests/test_data/bakewithzoha.com/bakewithzoha.json already" in shown
    assert re.search(r"No test case from \S+cookieandkate\S+: it would expect a wrong author", shown)
    added = git(checkout.root, "ls-files", "--others", "*.json").split()
    budgetbytes, figjar = (json.loads((checkout.root / file).read_text()) for file in added)
    assert budgetbytes["title"] == "Leek soup with a longer name"
    assert figjar.keys() & {"description", "ratings"} == {"description"}

    text = (tardir.out / "fixes/copykat.com.md").read_text()
    assert re.search(r"- `total_time\(\)` (returns nothing|raises `\w+`) on this page:\n  - `https://copykat", text)
    assert "```diff\n- (nothing)\n+ 45\n```" in text
    assert not re.search(r"(?i)witness|held.out|hold any|learnt|safe|score|→", text)

    assert "no fault" in tardir("fix", "copykat.com", *options).stdout
    assert (tardir.out / "fixes/copykat.com.md").read_text() == text
    saved_pages(tmp_path / "saved", {"copykat.com": [untimed(recipeYield=None, body='<p class="yield">Serves 6</p>')]})
    tardir("fix", "copykat.com", *options[:-1], "--data-dir", tmp_path / "other")
    assert (tardir.out / "fixes/copykat.com.md").read_text().startswith("# Fix yields")
    assert (tardir.out / "fixes/copykat.com.1.md").read_text() == text


def test_add_clears_up_after_a_killed_run_and_waits_for_a_running_one(tardir, tmp_path, checkout):
    same = canonical("https://soups.example/leek")
    pages = [recipe(head=same), recipe(head=same, body=" "), recipe("Pea soup with a longer name", body=" " * 99)]
    source = saved_pages(tmp_path / "saved", {"soups.example": pages})
    start_repository(checkout.root)
    index, before = checkout.library / "__init__.py", (checkout.library / "__init__.py").read_text()
    assert killed_write({checkout.library / "soups.py": "", index: "def half("}, before_renaming=index)
    index.write_text(f"{before}# Mine\n")

    with tardir.start("add", "soups.example", "--source", source, "--checkout", checkout, "--apply") as run:
        wait_for(run, "Undid an interrupted --apply")
        wait_for(run, "Trying")
        with locked(checkout.root):
            wait_for(run, "Waiting for another run")
            index.write_text(f"{index.read_text()}# Of the other run\n")
        assert "with 2 test cases" in run.communicate()[0]
    assert index.read_text().endswith("# Mine\n# Of the other run\n")
    assert passing_cases(checkout.root) == ["soups_1.testhtml", "soups_2.testhtml"]
    assert "Pea soup" in next(checkout.root.rglob("soups_2.json")).read_text()
    assert git(checkout.root, "ls-files", "--others", "--directory").split() == ["recipe_scrapers/soups.py", "tests/"]
