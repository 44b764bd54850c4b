import pytest

from harness.judge.causes import describe, group_causes
from harness.judge.evidence import evidence_lines
from harness.judge.scoring import score_sample
from tests.support import examples
from tests.support.facts import CRASH, FIELDS, MISSING, NOT_PROVIDED, page, verdict
from tests.support.pages import INGREDIENTS, STEPS, recipe

NO_TIME = page(record_id="no-time")


@pytest.mark.parametrize(
    ("changes", "outcome", "score"),
    [
        ({}, "success", 100),
        ({"reviews": CRASH}, "success", 100),
        ({"total_time": NOT_PROVIDED}, "success", 80),
        ({"total_time": NOT_PROVIDED, "sampled": NO_TIME}, "success", 100),
        ({"total_time": MISSING, "sampled": NO_TIME}, "partial", 100),
        ({"total_time": CRASH, "sampled": NO_TIME}, "error", 0),
        ({"title": "Leek &amp; soup"}, "success", 90),
        ({"ingredients": INGREDIENTS[:4]}, "success", 50),
        ({"ingredients": INGREDIENTS[:2]}, "success", 0),
        ({"ingredients": ["None"]}, "success", 0),
        ({"total_time": 0}, "partial", 80),
        ({"author": MISSING, "yields": None, "language": ""}, "partial", 55),
        ({"ingredients": INGREDIENTS[:4], "title": "Leek &amp; soup", "author": None}, "partial", 20),
        ({"title": " \n"}, "partial", 0),
        ({"title": NOT_PROVIDED}, "success", 0),
        ({"instructions": MISSING}, "error", 0),
        ({"language": CRASH}, "error", 0),
    ],
)
def test_outcome_and_score(changes, outcome, score):
    found = verdict(**changes)
    assert (found.outcome, found.score) == (outcome, score)


def test_an_optional_field_costs_only_a_team_that_counts_it():
    changes = {"fields": (*FIELDS, "description"), "description": "Salt &amp; leeks"}
    assert verdict(**changes).fields["description"].check.is_fault
    assert (verdict(**changes).score, verdict(counted={"description"}, **changes).score) == (100, 96)


@pytest.mark.parametrize(("purposes", "is_given"), [([None], False), (["Sauce"], True), ([None, "Sauce"], True)])
def test_the_fallback_of_one_group_is_no_ingredient_group(purposes, is_given):
    groups = [{"ingredients": INGREDIENTS, "purpose": purpose} for purpose in purposes]
    found = verdict(fields=(*FIELDS, "ingredient_groups"), ingredient_groups=groups)
    assert found.fields["ingredient_groups"].is_given == is_given


def test_faults_are_grouped_by_cause_and_name_the_scrapers_own_file():
    both = verdict(title=CRASH, author=CRASH)
    verdicts = [both, both, verdict(yields=MISSING, file="plugins/fill.py"), verdict(reviews=CRASH)]
    causes = group_causes(dict(enumerate(verdicts)))
    assert [(describe(cause), cause["pages"], cause["loss"]) for cause in causes] == [
        ("title, author: AttributeError at site.py:7", [0, 1], 200),
        ("yields: Absent; write yields() in site.py", [2], 20),
        ("reviews: AttributeError at site.py:7", [3], 0),
    ]
    assert causes[1]["evidence"] == ['yields: the page says "4 servings" in its markup']


def test_the_evidence_sets_the_pages_line_beside_the_scrapers_where_they_part():
    glued = [STEPS[0], STEPS[1].replace("and simmer for", "andsimmerfor")]
    lines = evidence_lines("instructions", verdict(instructions="\n".join(glued)).fields["instructions"], longest=20)
    _, shown, given, _ = lines
    assert shown.startswith('  the page has "…')
    assert "and simmer" in shown
    assert "andsimmer" in given


def test_only_what_the_page_does_not_state_is_unstated():
    _, detail = score_sample({0: verdict(NO_TIME, total_time=MISSING, yields=MISSING)})
    assert detail["unstated"] == {"total_time": 0}
    assert score_sample({0: verdict(total_time=MISSING)})[1]["unstated"] == {}


@pytest.mark.parametrize(
    ("fields", "points"),
    [("title ingredients instructions", 100), ("total_time yields author image", 20), ("site_name language host", 5)],
)
def test_what_a_stated_field_costs_when_the_scraper_gives_nothing(fields, points):
    assert {100 - verdict(**{field: None}).score for field in fields.split()} == {points}


@pytest.mark.parametrize(("title", "score"), [("Creamy leek potato", 50), ("Creamy leek", 0)])
def test_a_title_with_under_half_of_the_stated_words_is_a_total_loss(title, score):
    assert examples.verdict(recipe("Creamy leek potato winter soup"), title=title).score == score
