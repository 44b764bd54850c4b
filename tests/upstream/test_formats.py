"""When upstream's suite fails a case, and what a case holds."""

from dataclasses import replace

import pytest

from harness.upstream.formats import case_paths, expected_values, failing_keys, newly_failing, refreshed
from tests.support.facts import CRASH, FIELDS, GOOD, environment, parse


@pytest.fixture
def release(tmp_path):
    (library := tmp_path / "recipe_scrapers").mkdir()
    (library / "_utils.py").write_text('def get_nutrition_keys():\n    return ["calories", "fatContent"]\n')
    return replace(environment("1.0"), library=library)


def without(field):
    return {key: value for key, value in GOOD.items() if key != field}


def test_a_case_fails_on_another_value_and_on_a_mandatory_one_that_it_lacks():
    assert failing_keys(GOOD, parse()) == failing_keys(without("reviews"), parse()) == []
    assert failing_keys(GOOD, parse(title="Stew", yields=CRASH)) == ["title", "yields"]
    assert failing_keys(without("author"), parse()) == ["author"]
    assert newly_failing(GOOD, parse(title="Stew"), parse(title="Pie", yields=None)) == ["yields"]


def test_a_case_fails_when_its_steps_differ_from_their_list():
    assert failing_keys(GOOD, parse(instructions_list=["Stir."])) == ["instructions"]


def test_a_case_keeps_mandatory_blanks_and_has_the_nutrients_in_upstreams_order(release):
    found = parse(fields=(*FIELDS, "nutrients"), author=None, reviews=[], nutrients={"fatContent": 1, "calories": 2})
    values = expected_values(found, release)
    assert (values["author"], found.values.keys() - values.keys()) == (None, {"reviews", "instructions"})
    assert list(values["nutrients"]) == ["calories", "fatContent"]


def test_refreshing_a_field_leaves_the_others_as_they_were(release):
    assert refreshed(GOOD, ["title"], parse(title="Stew", yields="9 servings"), release) == GOOD | {"title": "Stew"}


def test_a_new_case_never_takes_the_name_of_another_page(release, tmp_path):
    [first] = case_paths(tmp_path, release, "a.example", ["Soup"])
    first.parent.mkdir(parents=True)
    first.write_text("Soup")
    names = [case_paths(tmp_path, release, "a.example", [text])[0].name for text in ("Soup", "Stew")]
    assert names == ["c.testhtml", "c_2.testhtml"]
