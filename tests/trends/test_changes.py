"""Steady periods: which changes are sure, how long they stand, and which pages are asked for."""

from collections import Counter
from datetime import date
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import alarms
from harness.judge import scoring
from harness.records.content import Cut
from harness.trends.chance import Share, chance_of
from tests.support import facts
from tests.support.facts import CRASH, FIELDS, MISSING, MadeUpPages, environment

ONE, TWO = environment("1"), environment("2")
ERROR = {"content": "failed", "status": 503, "page_id": None}


def day(month):
    return f"2026-{month:02}-01"


def months(lab, scores, pages=20, **more):
    """One check a month, each on other pages, with the title crashing on as many as give that score."""
    for month, score in enumerate(scores, 1):
        lab.add(day(month), ONE, pages=pages, title=CRASH, failing=pages * (100 - score) // 100, **more)


def told(lab):
    return [(change.kind, change.day.month, change.sure_on.month) for change in lab.row().told]


def wanted(lab, may_grow=True):
    lab.reports()
    last = lab.work.timeline().days[-1]
    found = lab.work.history("a.example").series.pages_wanted(last, last, may_grow=may_grow)
    return list({(each.sampling.day.month, each.pages): None for each in found})


@given(*[st.integers(1, 60).flatmap(lambda pages: st.tuples(st.integers(0, pages), st.just(pages)))] * 2)
def test_chance_is_fishers_exact_test(one, other):
    (few, first), (many, second) = sorted([one, other], key=lambda share: Fraction(*share))
    ways = sum(comb(second, n) * comb(first, few + many - n) for n in range(many, few + many + 1))
    assert chance_of(Share(*one, 0), Share(*other, 0)) == pytest.approx(ways / comb(first + second, few + many), 1e-4)


def test_a_slow_fall_is_told(lab):
    months(lab, [100, 80, 60, 40, 20, 0])
    assert told(lab) == [("broke", 3, 5)]


@pytest.mark.parametrize(("pages", "kinds"), [(20, []), (100, ["broke", "mended"])])
def test_a_host_that_is_back_at_100_fails_no_run(lab, pages, kinds):
    months(lab, [100, 70, 85, 100], pages)
    reports = lab.reports()
    assert reports.fail_on_break(reports.write_stored().data) == 0
    assert ([kind for kind, *_ in told(lab)], lab.changes()) == (kinds, [])


def test_a_break_stands_through_any_number_of_checks(lab):
    months(lab, [100, 100, 30, 25, 35, 30, 30, 25, 35, 30])
    assert (told(lab), lab.changes()) == ([("broke", 3, 3)], [("a.example", 100, 30, True)])


def test_a_thin_change_becomes_sure_in_the_end_and_is_new_then(lab):
    months(lab, [100] * 5 + [0], pages=4)
    assert (told(lab), lab.changes()) == ([], [("a.example", 100, 0, False)])
    months(lab, [100] * 5 + [0, 0], pages=4)
    data = lab.data()
    assert (told(lab), data.is_new(data.changes("broke")[0][1])) == ([("broke", 6, 7)], True)


def test_a_break_is_told_again_only_after_30_more_points(lab):
    months(lab, [100, 100, 75, 75, 75, 75, 50, 50, 50, 50, 20], pages=100)
    assert (told(lab), lab.changes()) == ([("broke", 3, 3), ("broke", 11, 11)], [("a.example", 100, 20, True)])


def test_another_field_is_another_break_and_each_is_mended_by_itself(lab):
    for month, faults in enumerate(
        [{}, {"yields": MISSING}, {"yields": MISSING, "image": MISSING}, {"image": MISSING}], 1
    ):
        lab.add(day(month), ONE, **faults)
    assert [(change.kind, change.fields) for change in lab.row().told] == [
        ("broke", ("yields",)),
        ("broke", ("image",)),
        ("mended", ("yields",)),
    ]
    assert [change.fields for _, change in lab.data().changes("broke")] == [("image",)]


def test_a_field_that_was_always_faulty_breaks_when_its_fault_gets_graver(lab):
    lab.add(day(1), ONE, yields=MISSING)
    lab.add(day(2), ONE, yields=CRASH)
    assert lab.changes() == [("a.example", 80, 0, True)]


def test_a_field_that_a_release_adds_is_no_break(lab):
    lab.add(day(1), environment("0", fields=tuple(field for field in FIELDS if field != "author")))
    lab.add(day(2), ONE, crawl=day(1), author=MISSING)
    assert (lab.row().latest.score, lab.changes()) == (80, [])


def test_an_outage_neither_mends_a_break_nor_has_it_told_again(lab):
    months(lab, [100, 0])
    lab.add(day(3), ONE, page_changes=ERROR)
    lab.add(day(4), ONE, title=CRASH)
    assert told(lab) == [("broke", 2, 2), ("broke", 3, 3), ("mended", 4, 4)]
    assert lab.changes() == [("a.example", 100, 0, True)]


def test_a_site_with_few_recipes_may_have_none_by_chance(lab, monkeypatch):
    page, recipes = facts.page, (f"{day(1)}/0", f"{day(2)}/0", f"{day(4)}/0")
    monkeypatch.setattr(facts, "page", lambda *of: page(*of, skipped=None if of[1] in recipes else "not-recipe"))
    for month in range(1, 5):
        lab.add(day(month), ONE, pages=20)
        assert lab.row().changes == []


def at_the_same_addresses(monkeypatch, names=lambda name: name.partition("/")[2]):
    page = facts.page
    monkeypatch.setattr(facts, "page", lambda *of: page(*of)._replace(url=f"https://a.example/{names(of[1])}"))


def test_faulty_pages_that_stay_in_the_sample_count_once(lab, monkeypatch):
    at_the_same_addresses(monkeypatch, lambda name: f"{name[11:]} {name[11:] in ('0', '1', '2') and name > day(7)}")
    months(lab, [100] * 6 + [85] * 6)
    assert lab.row().changes == []


def test_a_few_addresses_that_all_stop_working_are_sure_in_the_end(lab, monkeypatch):
    at_the_same_addresses(monkeypatch)
    months(lab, [100] * 5 + [0, 0], pages=4)
    assert told(lab) == [("broke", 6, 7)]


@pytest.mark.parametrize(("old", "is_sure"), [({}, True), ({"title": CRASH}, False)])
def test_on_other_pages_a_change_is_sure_if_the_last_release_does_not_have_it(lab, old, is_sure):
    lab.add(day(1), ONE, pages=1)
    lab.add(day(2), ONE, pages=1, **old)
    lab.add(day(2), TWO, pages=1, title=CRASH)
    assert lab.changes() == [("a.example", 100, 0, is_sure)]


def test_a_break_of_one_page_is_not_listed_once_other_pages_lack_it(lab):
    lab.add(day(1), ONE, pages=1)
    lab.add(day(2), TWO, crawl=day(1), pages=1, title=CRASH)
    lab.add(day(3), TWO, pages=1)
    assert (told(lab), lab.changes()) == ([("broke", 2, 2)], [])


def test_one_page_that_scores_better_than_the_last_is_no_break(lab):
    lab.add(day(1), ONE, pages=1, title=CRASH)
    lab.add(day(2), ONE, pages=1, yields=MISSING)
    assert lab.row().changes == []


def test_a_release_that_mends_one_field_hides_no_break_of_another(lab):
    lab.add(day(1), ONE, image=MISSING, failing=3)
    lab.add(day(2), ONE, always={"title": CRASH}, image=MISSING, failing=3)
    lab.add(day(2), TWO, title=CRASH)
    assert [(change.kind, change.fields) for change in lab.row().changes] == [("broke", ("title",))]


def test_a_step_in_one_field_leaves_the_evidence_of_the_others(lab):
    for month in range(1, 9):
        always = {"image": MISSING} if month > 5 else {}
        lab.add(day(month), ONE, pages=20, always=always, title=CRASH, failing=4 * (month > 4))
    assert sorted((change.fields, change.day.month) for change in lab.row().told) == [(("image",), 6), (("title",), 5)]


def test_a_relapse_is_told(lab):
    months(lab, [100, 0, 85, 85, 0], pages=100)
    assert (told(lab), lab.changes(worse=False)) == ([("broke", 2, 2), ("broke", 5, 5)], [])


def test_a_break_that_has_faded_hides_no_later_one(lab):
    lab.add(day(1), ONE, pages=20)
    lab.add(day(2), TWO, crawl=day(1), pages=20, yields=MISSING, failing=2)
    lab.add(day(3), TWO, pages=20)
    lab.add(day(4), TWO, pages=20, yields=MISSING)
    assert (told(lab), [change.day.month for change in lab.row().changes]) == ([("broke", 2, 2), ("broke", 4, 4)], [4])


def test_a_site_that_was_down_and_has_moved_is_told_again(lab):
    moved = {"content": "migrated", "status": 301, "page_id": None, "target": "https://b.example/"}
    for month, page_changes in enumerate([None, ERROR, moved], 1):
        lab.add(day(month), ONE, page_changes=page_changes)
    assert (told(lab), len(lab.changes())) == ([("broke", 2, 2), ("broke", 3, 3)], 1)


def test_no_sample_grows_if_that_would_oust_a_later_release(lab):
    lab.add(day(1), ONE, pages=20, cut=Cut.ENOUGH)
    lab.add(day(2), ONE, pages=20, cut=Cut.ENOUGH, image=MISSING, failing=4)
    lab.add(day(3), TWO, crawl=day(2), pages=20, cut=Cut.ENOUGH, title=CRASH)
    lab.reports()
    found = lab.work.history("a.example").series.pages_wanted(date.min, date.max, may_grow=True)
    assert 2 not in [each.sampling.day.month for each in found]


def test_chance_is_not_blamed_on_the_site(lab):
    months(lab, [70, 95, 70, 75, 65, 60])
    assert lab.row().blame.party == "scraper"


@pytest.mark.parametrize(
    ("scores", "pages"),
    [([100, 100], []), ([70, 75, 65], []), ([100, 100, 95], [(3, 50)]), ([100, 0], []), ([80, 80, 35], [(3, 100)])],
)
def test_only_a_sample_that_suggests_a_change_grows(lab, scores, pages):
    months(lab, scores, cut=Cut.ENOUGH)
    assert (wanted(lab)[:1], wanted(lab, may_grow=False)) == (pages, [])
    assert all(is_sure for *_, is_sure in lab.changes())


@pytest.mark.parametrize(("failing", "pages"), [(15, [(2, 100), (1, 100)]), (3, [])])
def test_earlier_samples_grow_only_if_that_could_make_a_change_sure(lab, failing, pages):
    months(lab, [100, 100], cut=Cut.ENOUGH)
    lab.add(day(3), ONE, pages=100, title=CRASH, failing=failing)
    assert wanted(lab) == pages


@pytest.mark.parametrize(
    ("first_faulty", "again"), [(9, []), (1, []), (4, [(3, 20), (2, 20)]), (3, [(2, 20), (3, 20)])]
)
def test_after_a_change_of_rules_only_the_samples_beside_a_change_are_fetched_again(
    lab, monkeypatch, first_faulty, again
):
    for month in range(1, 5):
        lab.add(day(month), ONE, pages=20, yields=MISSING, failing=20 * (month >= first_faulty))
    lab.reports()
    monkeypatch.setattr(scoring, "RULES", scoring.RULES + 1)
    reading = MadeUpPages.reading
    monkeypatch.setattr(MadeUpPages, "reading", lambda *of, **_: reading(*of) if of[2].captured > day(4) else None)
    assert (wanted(lab, may_grow=False)[:2], lab.changes()) == (again, [])


def test_a_field_that_was_lost_on_pages_that_no_rules_have_seen_is_looked_into(lab):
    for month in range(1, 7):
        pruned = {"record_id": "pruned"} if month < 6 else None
        lab.add(day(month), ONE, pages=20, page_changes=pruned, yields=MISSING, failing=20 * (month > 1))
    assert wanted(lab, may_grow=False) == [(1, 20), (2, 20)]


def test_steady_hosts_raise_no_alarm_and_a_break_is_found_at_once():
    steady = sum((alarms.steady_host(seed, fields=3, grows=True) for seed in range(60)), Counter())
    broken = sum((alarms.breaking_host(seed, before=0, after=0.3, grows=True) for seed in range(20)), Counter())
    assert (steady["alarms"], broken["told by 4"], broken["told by 5"], broken["alarms"]) == (0, 0, 20, 20)
    assert steady["pages"] < 35 * 12 * 60


@pytest.mark.parametrize(
    ("pages", "failing", "is_sure"), [(20, 6, None), (20, 7, False), (20, 12, False), (20, 13, True), (100, 15, True)]
)
def test_how_many_faulty_pages_make_a_change_listed_and_how_many_sure(lab, pages, failing, is_sure):
    lab.add(day(1), ONE, pages=pages)
    lab.add(day(2), ONE, pages=pages, title=CRASH, failing=failing)
    assert next((sure for *_, sure in lab.changes()), None) == is_sure
