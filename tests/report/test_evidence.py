"""Each fault can be judged from its evidence alone."""

import ast
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.judge import lists
from harness.judge.causes import group_causes
from harness.judge.evidence import evidence_lines, side_by_side
from harness.judge.faults import FailureKind
from harness.judge.marking import differences, marked
from harness.judge.scoring import score_sample
from harness.judge.verdicts import FieldResult
from harness.records.checks import EvidenceRow, FieldCheck
from harness.records.content import Sample
from harness.report import explaining
from harness.report.dashboard.host_data import _cause
from harness.steps.known_issues import read_known_issues
from harness.store.old_values import _upgraded_cause
from tests.support.facts import CRASH, MISSING, page, verdict
from tests.support.pages import INGREDIENTS, STEPS

TWO_KINDS = ["For the soup", *INGREDIENTS[:4]]
LONG = "Stir the pot and wait a while. " * 20


def causes_of(**changes):
    return group_causes({0: verdict(**changes)})


def side_of(field, value, check):
    return next(side_by_side(field, FieldResult("value", value, check, True, True, 10), longest=70, most_rows=5))


def kinds_in_source():
    """Find the words with which the checks name a fault."""
    for file in Path(lists.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            named = []
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("FieldCheck", "Suspect", "mismatch"):
                named = node.args[1:2]
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in ("kind", "_MINOR_KINDS"):
                named = [node.value]
            elif file.stem == "optional" and isinstance(node, ast.Call):
                named = [keyword.value for keyword in node.keywords if keyword.arg == "remark"]
            for each in named:
                parts = [each.body, each.orelse] if isinstance(each, ast.IfExp) else getattr(each, "elts", [each])
                yield from (part.value for part in parts if isinstance(part, ast.Constant))


def test_every_kind_of_fault_has_its_sentence():
    assert {*kinds_in_source(), *lists.KINDS} == set(explaining.KINDS)
    assert {*explaining.FAILURES, "differs"} == set(get_args(FailureKind))
    assert all(explaining.kind_in_words(kind, "title").endswith(".") for kind in explaining.KINDS)


@pytest.mark.parametrize(("before", "after"), [("", LONG), (LONG, LONG), (LONG, "")])
def test_a_long_line_is_cut_around_the_difference(before, after):
    check = FieldCheck(
        "differs", "stray words", rows=[EvidenceRow(f"2. {before}the oil {after}", f"{before}theoil {after}")]
    )
    [(shown, scraped, *_)] = side_of("instructions", "", check)["rows"]
    assert "the oil" in shown[-2]
    assert scraped[-2] == "theoil"
    assert len("".join(shown)) < 150


@given(*[st.text("ab /é\n", max_size=200)] * 2)
def test_marking_keeps_a_short_text_whole_and_only_quotes_a_long_one(one, other):
    spans = [span for span, _ in differences(one, other)]
    assert "".join(marked(one, spans, 200)) == one
    assert all(piece.strip() in one for part in marked(one, spans, 20) for piece in part.split("…"))


def test_two_addresses_are_marked_where_they_part():
    one, other = (f"https://example.com/{'folder/' * 20}{name}/soup.jpg" for name in ("old", "new"))
    assert marked(one, [span for span, _ in differences(one, other)], 70)[1::2] == ["old"]


def test_glued_words_stand_beside_their_own_line_of_the_page():
    steps = ["Take the meat out of the marinade.", "Put the meat back, and stew it for three hours.", "Serve it hot."]
    glued, joined = "Put themeat back, and stew it for three hours.", steps[1] + steps[2]
    check = FieldCheck(
        "differs", "glued words", steps, rows=[EvidenceRow(steps[0], glued, steps[0]), EvidenceRow("", joined)]
    )
    side = side_of("instructions", glued, check)
    assert [(row.page[1::2], row.scraper[1::2], row.markup) for row in side["rows"]] == [
        (["the meat"], ["themeat"], []),
        (["hours. Serve"], ["hours.Serve"], []),
    ]


def test_a_step_out_of_order_stands_beside_itself():
    [cause] = causes_of(instructions="\n".join(reversed(STEPS)))
    row = cause["sides"][0]["rows"][0]
    assert row.page == row.scraper
    assert row.remark == f"step {len(STEPS)} on the page, but step 1 of the scraper's"


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({"total_time": "30 minutes"}, "this is a text, and a program that calls total_time() expects the number 30"),
        ({"total_time": 99}, "99 minutes, where the page says 30"),
        ({"image": "/soup.jpg"}, 'it should begin with "https://"'),
    ],
)
def test_a_remark_says_what_reading_the_value_does_not_show(changes, remark):
    [field] = changes
    assert remark in "\n".join(evidence_lines(field, verdict(**changes).fields[field]))


def test_the_markup_is_quoted_only_where_it_is_like_neither_side():
    rows = [EvidenceRow("1 leek", "2 leeks", markup) for markup in ("1 leek", "2 leeks", "3 leeks")]
    side = side_of("ingredients", [], FieldCheck("differs", "amounts changed", rows=rows))
    assert ["".join(row.markup) for row in side["rows"]] == ["", "", "3 leeks"]


def test_each_kind_has_its_own_table_and_an_accepted_one_has_none():
    [cause] = causes_of(ingredients=TWO_KINDS)
    lacking, heading = cause["sides"]
    assert [row[:2] for row in lacking["rows"] + heading["rows"]] == [
        ([INGREDIENTS[4]], [""]),
        ([""], ["For the soup"]),
    ]
    [left] = causes_of(ingredients=TWO_KINDS, accepted={("ingredients", "lacks lines")})
    assert left["sides"] == [heading]


def test_the_entries_are_valid_and_accept_only_their_own_cause(tmp_path):
    [cause] = causes_of(ingredients=TWO_KINDS)
    accept, issue = (write("a.example", cause) for write in (explaining.accept_entry, explaining.issue_entry))
    whole_host = explaining.issue_entry("a.example", cause | {"fields": [""]})
    (file := tmp_path / "known.toml").write_text(accept.text + issue.text + whole_host.text)
    issues, accepted = read_known_issues(file)
    assert [entry.fault for entry in accepted] == [("ingredients", cause["what"])]
    assert [entry.field for entry in issues] == ["ingredients", None]
    assert f'"{cause["what"]}" in ingredients' in accept.covers


@pytest.mark.parametrize(
    ("changes", "sentence", "gravity", "cost"),
    [
        (
            {"title": "Leek <b>soup</b>"},
            "HTML, or Markdown",
            "Minor fault",
            "10 of a page's 100 points, on 1 of 4 pages: 2.5 off",
        ),
        ({"yields": MISSING}, "does not find yields, though the page states it", "Major fault", ": 5 off"),
        ({"language": CRASH}, "crashes when it is asked for language", "Total loss", ": 25 off"),
        ({"reviews": CRASH}, "crashes", "No cost", "does not lower the score"),
    ],
)
def test_a_cause_says_what_is_wrong_how_grave_it_is_and_what_it_costs(changes, sentence, gravity, cost):
    [cause] = causes_of(**changes)
    assert sentence in explaining.what_is_wrong(cause)
    assert explaining.gravity(cause) == gravity
    assert cost in explaining.cost(cause, 4)


def test_pages_are_right_or_wrong_whatever_their_outcome():
    partial = verdict(page(record_id="no-time"), total_time=MISSING)
    success = verdict(ingredients=INGREDIENTS[:4])
    summary, detail = score_sample(dict(enumerate([partial, partial, success])))
    assert explaining.pages_in_words(summary, detail["causes"]) == "2 right, 1 wrong"


def test_a_cause_that_earlier_rules_stored_is_still_drawn():
    [cause] = causes_of(total_time=99)
    old = {key: value for key, value in cause.items() if key not in ("severities", "acceptable", "is_doubtful")}
    old["sides"] = [{"field": "total_time", "title": "t", "rows": [["30 min", "99", None, ""]], "more": 0}]
    drawn = _cause(_upgraded_cause(old | {"what": "a kind of the past"}), Sample("a.example", (page(),)), 1)
    assert drawn["sides"][0]["rows"] == [[["30 min"], ["99"], [], ""]]
    assert drawn["sentence"] == "The scraper's total_time differs from the page."
