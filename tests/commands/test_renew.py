"""`diff --renew` on a checkout's test cases."""

import json

import pytest

from harness.diff.renewing import _text_if_unchanged
from harness.upstream.case_json import with_values
from tests.support.pages import INGREDIENTS, STEPS, recipe
from tests.support.running import RELEASE

HOST, FILE = "copykat.com", "copykat.py"
CASES = f"tests/test_data/{HOST}"
EDIT = """
def yields(self):
    given = {"Burgers": "4 burgers", "Mine": "4 burgers", "Worse": "9 servings", "Alike": "4 portions"}
    return given.get(self.title(), self.schema.yields())
"""


def add_case(checkout, name, stated, expected="4 servings", host=HOST):
    """The file has a form that upstream's tools would not give it."""
    folder = checkout.root / "tests/test_data" / host
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.testhtml").write_text(recipe(name, recipeYield=stated))
    values = {"yields": expected, "title": name, "author": "Test kitchen", "canonical_url": host, "host": HOST}
    values |= {"image": "https://example.com/soup.jpg", "ingredients": INGREDIENTS, "instructions_list": STEPS}
    values |= {"language": "en", "site_name": "Test kitchen", "total_time": 30.0}
    (folder / f"{name}.json").write_bytes(json.dumps(values, indent=4).replace("\n", "\r\n").encode())


def files_of(checkout):
    return {path.name: path.read_bytes() for path in (checkout.root / CASES).iterdir()}


def test_only_values_that_get_better_are_renewed_and_a_second_run_keeps_the_text(tardir, checkout):
    add_case(checkout, "Burgers", "4 burgers")
    add_case(checkout, "Mine", "4 burgers", expected="4 big burgers")
    for name in ("Worse", "Alike", "Same"):
        add_case(checkout, name, "4 servings")
    before = files_of(checkout)
    checkout.plant(FILE, EDIT)
    add_case(checkout, "Burgers", "4 burgers", host="new.example")
    with (checkout.library / "__init__.py").open("a") as file:
        file.write(f"SCRAPERS['new.example'] = SCRAPERS['{HOST}']\n")

    shown = tardir("diff", RELEASE, checkout, "--renew").stdout
    assert files_of(checkout) == before | {"Burgers.json": before["Burgers.json"].replace(b"servings", b"burgers")}
    assert f"Renewed yields in {CASES}/Burgers.json." in shown
    for name, why in (("Worse", "it gets worse"), ("Alike", "the page does not show"), ("Mine", "it expects what")):
        assert f"Left yields in {CASES}/{name}.json, which fails: {why}" in shown
        assert f"`{CASES}/{name}.json`, which fails: {why}" in (tardir.out / "diff.md").read_text()
    assert "new.example/Burgers.json, which fails: the old side does not support the host" in shown
    cases = json.loads((tardir.out / "diff.json").read_text())["cases"]
    assert (cases["renewed"], len(cases["left"])) == ([{"file": f"{CASES}/Burgers.json", "field": "yields"}], 4)

    text = (tardir.out / "pull-request.md").read_text()
    assert text.startswith(f"# Fix yields for {HOST}\n")
    assert f"`yields()` on `{CASES}/Burgers.json`\n\n```diff\n- 4 servings\n+ 4 burgers\n```" in text
    assert "+ 9 servings" in text.partition("## What gets worse")[2]
    assert f"- Updated: `yields` in `{CASES}/Burgers.json`" in text
    assert not any(word in text.lower() for word in ("tardir", "score", "same.json"))
    assert "Renewed" not in tardir("diff", RELEASE, checkout, "--renew").stdout
    assert (tardir.out / "pull-request.md").read_text() == text


def test_a_release_has_no_cases_to_renew(tardir):
    assert "must be a checkout" in tardir("diff", RELEASE, RELEASE, "--renew", status=2).stderr


def test_a_file_that_was_edited_during_the_run_is_not_written(tmp_path):
    (path := tmp_path / "case.json").write_text('{"yields": "mine"}')
    assert _text_if_unchanged(path, {"yields": "mine"})
    assert not _text_if_unchanged(path, {"yields": "4 servings"})


@pytest.mark.parametrize("keys", [["a"], ["b"], ["d"], ["a", "c", "d"]])
@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize(
    ("indent", "newline", "is_ascii"), [(2, "\n", False), (4, "\r\n", True), ("\t", "\n", False), (None, "", False)]
)
def test_a_file_keeps_its_form(keys, is_new, indent, newline, is_ascii):
    def written(values):
        return json.dumps(values, indent=indent, ensure_ascii=is_ascii).replace("\n", newline) + newline

    new = {"a": "½\n", "b": [{"c": ['"d": 1,', "é"]}], "c": None, "d": {"a": []}, "e": "crème"}
    old = {key: "old" if key in keys else value for key, value in new.items() if not (is_new and key in keys)}
    assert with_values(written(old), new, keys) == written(new)
