"""Which sample and release a point rests on, and what counts as broken or mended."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.trends.status import in_words
from tests.support import facts
from tests.support.facts import CRASH, MISSING, Lab, environment

HOSTS = ("a.example", "b.example", "c.example")
OLD, NEW = environment("1.0", hosts=HOSTS), environment("2.0", hosts=HOSTS)
THEN, BETWEEN, NOW, LATER = DAYS = "2025-01-01", "2025-06-01", "2026-01-01", "2026-01-02"
ERROR = {"content": "failed", "status": 503, "page_id": None}
MOVED = {"content": "migrated", "status": 301, "page_id": None, "target": "https://www.b.example/x"}


@contextmanager
def lab_with(runs):
    with tempfile.TemporaryDirectory() as name, Lab(Path(name)) as lab:
        for run in runs:
            lab.add(**run)
        yield lab


@st.composite
def runs(draw, pages=range(6), ledger="history"):
    """What a parse gives depends only on the page and the release, as in life."""
    day, crawl = sorted(draw(st.lists(st.sampled_from(DAYS), min_size=2, max_size=2)), reverse=True)
    parser, size = draw(st.sampled_from([OLD, NEW])), draw(st.sampled_from(pages))
    return {
        "day": day,
        "crawl": crawl,
        "parser": parser,
        "pages": size,
        "ledger": ledger,
        "source": draw(st.sampled_from(["commoncrawl", "folder"])),
        "host": draw(st.sampled_from(HOSTS[:2])),
        "cut": size < 5,
        "complete": draw(st.booleans()),
        "parsed": draw(st.sampled_from([None, None, 1])),
        "title": CRASH,
        "failing": (DAYS.index(crawl) * 3 + (parser is NEW)) % 6,
    }


@settings(max_examples=40)
@given(st.lists(runs(), min_size=1, max_size=4), st.lists(runs(ledger="looks"), min_size=1, max_size=4))
def test_no_sequence_of_looks_changes_a_score_a_metric_or_a_list(checks, looks):
    with lab_with(checks) as lab:
        before = lab.everything()
        for look in [*looks, *(check | {"ledger": "looks", "parsed": None} for check in checks)]:
            lab.add(**look)
        assert lab.everything() == before


@settings(max_examples=40)
@given(st.lists(runs(), min_size=2, max_size=5).flatmap(lambda some: st.tuples(st.just(some), st.permutations(some))))
@pytest.mark.slow
def test_the_chart_does_not_depend_on_the_order_of_runs(orders):
    with lab_with(orders[0]) as one, lab_with([]) as other:
        for run in orders[1]:
            other.add(**run)
            other.data()
        assert one.everything() == other.everything()


@settings(max_examples=60)
@given(st.lists(runs(pages=range(5)), min_size=1, max_size=3))
@pytest.mark.slow
def test_adding_smaller_runs_never_removes_a_break(smaller):
    full = [{"day": day, "parser": OLD, "pages": 20, "title": CRASH, "failing": n} for day, n in ((THEN, 0), (NOW, 20))]
    # A later release may truly mend it.
    with lab_with(full + [run for run in smaller if run["parser"] is OLD or run["day"] < NOW]) as lab:
        assert ("a.example", True) in [(host, is_sure) for host, *_, is_sure in lab.changes()]


def test_running_again_on_the_same_pages_changes_neither_list(lab):
    lab.add(THEN, NEW)
    lab.add(NOW, NEW, title=CRASH, failing=7)
    for day in range(2, 9):
        lab.add(f"2026-01-0{day}", NEW, crawl=NOW)
    assert lab.changes() == [("a.example", 100, 30, False)]


def test_a_smaller_sample_takes_the_place_of_no_fuller_one(lab):
    lab.add(THEN, NEW)
    lab.add(THEN, OLD)
    lab.add(THEN, NEW, crawl="2024-12-01", source="folder", pages=1, title=CRASH)
    lab.add(NOW, NEW, crawl=THEN, pages=3, cut=True)
    assert [(span.score, span.pages) for span in lab.row().spans] == [(100, 10), (100, 10)]
    findings = lab.work.history("a.example").findings_on(lab.data().days[0])
    assert {version: result.score.pages for version, result in findings.results.items()} == {"2.0": 10, "1.0": 10}


def test_of_samples_that_are_still_to_be_judged_the_fullest_is_taken(lab):
    lab.add(THEN, NEW)
    lab.add(NOW, NEW, crawl=THEN, pages=3, cut=True)
    assert lab.work.history("a.example").points[-1].pages == 10


def test_fresher_collected_pages_do_take_its_place(lab):
    lab.add(NOW, NEW, crawl=THEN, title=CRASH)
    lab.add(NOW, NEW, source="collected", pages=2)
    assert (lab.row().latest.score, lab.row().latest.sampling.source) == (100, "collected")


def test_one_folder_on_two_dates_is_one_set_of_pages(lab):
    for day in (THEN, NOW):
        lab.add(day, NEW, crawl=THEN, source="folder", page_changes={"captured": f"{day}T00:00:00Z"})
    lab.data()
    assert len(lab.work.history("a.example").matrix) == 1


@pytest.mark.parametrize(
    ("pages", "failing", "listed"),
    [(10, 10, [(0, True)]), (10, 1, []), (1, 1, [(0, False)]), (100, 10, [(90, False)]), (100, 20, [(80, True)])],
)
def test_a_change_on_other_pages_is_sure_only_beyond_chance(lab, pages, failing, listed):
    lab.add(THEN, NEW, pages=pages)
    lab.add(NOW, NEW, pages=pages, title=CRASH, failing=failing)
    assert [change[2:] for change in lab.changes()] == listed


@pytest.mark.parametrize(("failing", "listed"), [(2, [("a.example", 100, 98, True)]), (1, [])])
def test_on_the_same_pages_all_but_a_slip_is_a_sure_change(lab, failing, listed):
    lab.add(THEN, OLD, pages=100)
    lab.add(NOW, environment("2.0", BETWEEN), crawl=THEN, pages=100, title=CRASH, failing=failing)
    assert lab.changes() == listed


@pytest.mark.parametrize(("pages", "is_sure"), [(1, False), (9, False), (10, True)])
def test_a_field_that_is_lost_on_every_page_is_no_chance(lab, pages, is_sure):
    lab.add(THEN, NEW, pages=pages)
    lab.add(NOW, NEW, pages=pages, yields=MISSING)
    assert lab.changes() == [("a.example", 100, 80, is_sure)]


def test_an_upgrade_does_not_rewrite_the_date_before_it(lab):
    lab.add(THEN, OLD)
    lab.add(NOW, NEW, crawl=THEN, title=CRASH)
    assert lab.changes() == [("a.example", 100, 0, True)]


def test_other_pages_of_the_same_crawl_can_show_a_break(lab, monkeypatch):
    lab.add(THEN, NEW)
    page = facts.page
    monkeypatch.setattr(facts, "page", lambda host, name, day: page(host, f"later/{name}", day))
    lab.add(NOW, NEW, crawl=THEN, title=CRASH)
    assert lab.changes() == [("a.example", 100, 0, True)]


@pytest.mark.parametrize(("failing", "broke"), [(10, [("a.example", 100, 0, True)]), (0, [])])
def test_a_small_sample_between_two_full_ones_counts_only_for_its_pages(lab, failing, broke):
    lab.add(THEN, NEW)
    lab.add(BETWEEN, NEW, source="folder", pages=1, title=CRASH)
    lab.add(NOW, NEW, title=CRASH, failing=failing)
    assert (lab.changes(), lab.changes(worse=False)) == (broke, [])


def test_a_break_shows_for_a_user_who_stays_on_an_older_release(lab):
    lab.add(THEN, NEW)
    lab.add(BETWEEN, OLD, yields=MISSING)
    lab.add("2025-07-01", OLD, crawl=BETWEEN)
    assert lab.changes() == []
    lab.add(NOW, OLD, yields=MISSING)
    assert lab.changes() == [("a.example", 100, 80, True)]


def test_a_host_is_mended_but_not_by_going_down(lab):
    for host, changes in zip(HOSTS, ({}, {"page_changes": ERROR}), strict=False):
        lab.add(THEN, NEW, host=host, title=CRASH)
        lab.add(NOW, NEW, host=host, **changes)
    assert lab.changes(worse=False) == [("a.example", 0, 100, True)]


def test_a_run_with_an_old_release_breaks_nothing_and_is_named(lab):
    for host, crawl in zip(HOSTS, (THEN, NOW), strict=False):
        lab.add(THEN, NEW, host=host)
        lab.add(NOW, OLD, host=host, crawl=crawl, title=CRASH)
    data = lab.reports().write_stored().data
    assert [(row.latest.score, row.latest.version) for row in data.rows] == [(0, "1.0"), (100, "2.0")]
    assert (data.newest, lab.changes()) == ("2.0", [])
    assert "title · with release 1.0" in (lab.out / "index.html").read_text()
    lab.add(LATER, OLD)
    assert lab.data().newest == "1.0"


def test_a_later_run_on_one_host_does_not_hide_what_broke(lab):
    for host in HOSTS:
        lab.add(THEN, NEW, host=host)
        lab.add(NOW, NEW, host=host, title=CRASH, failing=10 * (host == "b.example"))
    lab.add(LATER, NEW)
    assert lab.changes() == [("b.example", 100, 0, True)]
    assert [round(level.score) for level in lab.data().movement] == [100, 67]


def test_a_migration_joins_two_histories(lab):
    lab.add(THEN, NEW, yields=MISSING)
    lab.add(NOW, NEW, page_changes=MOVED)
    lab.add(NOW, NEW, host="b.example")
    new = lab.row("b.example")
    assert (new.moved_from, [span.score for span in new.spans]) == (("a.example",), [80, 100])
    assert lab.data().tasks == []


def test_the_chart_uses_the_highest_release_of_its_day_or_else_the_highest(lab):
    later = environment("3.0", uploaded=BETWEEN)
    for day, parsers in (("2019-01-01", [OLD, NEW]), (THEN, [later, NEW, OLD]), (NOW, [later, OLD])):
        for parser in parsers:
            lab.add(day, parser)
    lab.data()
    assert [point.version for point in lab.work.history("a.example").points] == ["2.0", "2.0", "3.0"]


def test_support_comes_and_goes(lab):
    lab.add("2024-01-01", environment("0.1"))
    lab.add(THEN, NEW, host="c.example", pages=0)
    lab.add(NOW, environment("3.0"))
    assert [span.condition for span in lab.row("c.example").spans] == ["unsupported", "no-data", "dropped"]


def test_the_order_of_the_rows(lab):
    names = [f"{n}.example" for n in range(9, 0, -1)]
    parser = environment("1", hosts=names)
    lab.add(THEN, parser, host=names[4], title=CRASH)
    cases = (
        {"title": CRASH, "failing": 6},
        {"page_changes": MOVED, "pages": 11},
        {"page_changes": ERROR},
        {"title": CRASH, "failing": 5},
        {"pages": 0},
        {},
        {"page_changes": ERROR | {"status": 403}},
    )
    for host, changes in zip(names, cases, strict=False):
        lab.add(NOW, parser, host=host, **changes)
    assert [row.host for row in lab.data().rows] == names[:7]


@pytest.mark.parametrize("trouble", [MOVED, ERROR])
@pytest.mark.parametrize(("title", "is_scored"), [(CRASH, True), ("Leek soup", False)])
def test_a_low_score_outranks_moved_and_down(lab, monkeypatch, trouble, title, is_scored):
    page = facts.page
    monkeypatch.setattr(facts, "page", lambda *of: page(*of, **({} if of[1].endswith("/0") else trouble)))
    lab.add(NOW, NEW, title=title)
    assert (lab.row().latest.condition == "scored") == is_scored


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"page_changes": ERROR | {"status": 403}}, "blocks the archive's crawler (403); try tardir collect"),
        ({"pages": 0, "barred": True}, "blocks the archive's crawler (robots.txt); try tardir collect"),
        ({"page_changes": {"skipped": "not-recipe"}, "title": MISSING}, "pages, but no recipes"),
        ({"page_changes": {"skipped": "not-recipe"}, "title": CRASH}, "pages, but no recipes; the scraper crashes"),
    ],
)
def test_a_row_without_a_score_says_why(lab, changes, words):
    lab.add(NOW, NEW, **changes)
    assert (in_words(lab.row().latest), lab.row().latest.score) == (words, None)
    assert not [metric for metric in lab.everything()[-1] if metric.name.startswith("parse")]


def test_a_wall_is_no_break(lab):
    lab.add(THEN, NEW)
    lab.add(NOW, NEW, page_changes=ERROR | {"status": 429})
    assert (lab.changes(), lab.data().tasks) == ([], [])


def test_a_date_whose_pages_were_pruned_keeps_a_score_and_says_so(lab):
    lab.add(THEN, NEW, page_changes={"record_id": "pruned"}, always={"yields": MISSING}, title=CRASH, failing=1)
    assert (lab.row().latest.score, lab.row().latest.is_unchecked) == (90, True)
    lab.add(NOW, NEW, always={"yields": MISSING}, title=CRASH)
    assert lab.changes() == [("a.example", None, 0, False)]
    assert lab.reports().write_stored()
    assert json.loads((lab.out / "health.json").read_text())["broke"][0]["before"] is None


@pytest.mark.parametrize("code", ["a", "b", "c"])
def test_a_timeout_that_was_tried_again_gives_way(lab, code):
    lab.add(NOW, NEW, title=CRASH, failing=1)
    lab.add(NOW, replace(NEW, id=code))
    assert lab.row().latest.score == 100


def test_a_fault_in_a_check_leaves_the_page_unchecked(lab, monkeypatch):
    monkeypatch.setattr("harness.steps.judging.stated_fields", lambda reading: reading.lines[10**6])
    lab.add(NOW, NEW)
    assert (lab.row().latest.score, lab.row().latest.is_unchecked) == (100, True)
