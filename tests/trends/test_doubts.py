"""A fault that only a guess speaks for costs little and is no break, until another release confirms it."""

import json
from dataclasses import replace

import pytest

from harness.records.observations import Acceptance
from harness.store.merging import merge_into
from tests.support.facts import MISSING, Lab, environment

OLD, NEW = environment("1.0"), environment("2.0")
THEN, NOW = "2025-01-01", "2026-01-01"
PAGES = {"pages": 20, "page_changes": {"record_id": "bare-time"}}


def test_a_doubtful_fault_is_listed_apart_and_can_be_accepted(lab):
    lab.add(THEN, NEW, **PAGES)
    lab.add(NOW, NEW, **PAGES, total_time=MISSING)
    reports = lab.reports()
    assert reports.fail_on_break(reports.write_stored().data) == 0
    health = json.loads((lab.out / "health.json").read_text())
    assert (health["hosts"][0]["score"], health["broke"], health["todo"]) == (96, [], [])
    assert [item["fields"] for item in health["worth_a_look"]] == [["total_time"]]
    evidence = json.loads((lab.out / "pages.jsonl").read_text().splitlines()[0])["results"]["2.0"]["evidence"]
    assert (evidence["total_time"]["severity"], evidence["total_time"]["doubtful"]) == ("major", True)
    assert "worth a look: total_time" in (lab.out / "index.html").read_text()
    lab.set_team(accepted=[Acceptance("a.example", "total_time", "gives nothing", "ours")])
    assert (lab.row().latest.score, lab.data().doubts) == (100, [])


@pytest.mark.parametrize(
    ("old", "score"), [({}, 80), ({"total_time": 45}, 96), ({"total_time": MISSING}, 96), ({"ledger": "looks"}, 96)]
)
def test_another_release_that_gives_just_what_the_page_says_makes_it_certain(lab, old, score):
    lab.add(NOW, NEW, **PAGES, total_time=MISSING)
    assert lab.row().latest.score == 96
    lab.add(NOW, OLD, **PAGES, **old)
    assert lab.row().latest.score == score


def test_so_does_one_that_was_run_on_another_machine(lab, tmp_path):
    lab.add(NOW, NEW, **PAGES, total_time=MISSING)
    lab.reports()
    with Lab(tmp_path / "other") as other:
        other.add(NOW, OLD, **PAGES)
        other.reports()
        merge_into(lab.store, other.store.path)
    assert lab.row().latest.score == 80


def test_a_doubt_that_becomes_certain_is_no_break_but_a_release_that_brings_it_is(lab):
    lab.add(THEN, NEW, **PAGES, total_time=MISSING)
    lab.add(NOW, NEW, **PAGES, total_time=MISSING)
    lab.add(NOW, OLD, **PAGES)
    assert (lab.row().latest.score, lab.changes()) == (80, [])
    later = environment("3.0", hosts=["a.example", "b.example"])
    lab.add(
        THEN,
        replace(later, name="2.5", id="2.5", release=later.release._replace(version="2.5")),
        host="b.example",
        **PAGES,
    )
    lab.add(NOW, later, host="b.example", crawl=THEN, **PAGES, total_time=MISSING)
    assert lab.changes() == [("b.example", 100, 80, True)]
