from datetime import date

import pytest

from harness.trends.blame import blame, markup_evidence, note_to_owner
from harness.trends.dashboard_data import DashboardData
from harness.trends.history import Histories
from harness.trends.known_issues import KnownIssue
from harness.trends.summaries import detail_of
from tests.support.facts import CRASH, FIELDS, MISSING, add, environment

HOSTS = ("a.example", "b.example", "c.example")
OLD, NEW = environment("1.0", hosts=HOSTS), environment("2.0", hosts=HOSTS)
THEN, NOW = "2025-01-01", "2026-01-01"
ERROR = {"content": "failed", "status": 503, "page_id": None}
MOVED = {"content": "migrated", "status": 301, "page_id": None, "target": "https://www.b.example/x"}
SHELL = {"skipped": "not-recipe", "page_id": None}
BROKEN = {"title": CRASH}
WITHOUT_AUTHOR = environment("0.5", fields=tuple(field for field in FIELDS if field != "author"))


def overview_of(store, *known, today=date(2026, 1, 2)):
    overview = DashboardData(Histories(store), known, today)
    list(overview.gather())
    return overview


@pytest.mark.parametrize(
    ("party", "runs"),
    [
        (None, [(NOW, NEW, {})]),
        ("unknown", [(NOW, NEW, BROKEN)]),
        ("release", [(NOW, OLD, {}), (NOW, NEW, BROKEN)]),
        ("site", [(THEN, NEW, {}), (NOW, NEW, BROKEN)]),
        ("site", [(THEN, OLD, {}), (NOW, OLD, BROKEN), (NOW, NEW, BROKEN)]),
        ("never", [(THEN, OLD, BROKEN), (NOW, OLD, BROKEN), (NOW, NEW, BROKEN)]),
        ("unknown", [(THEN, OLD, {}), (NOW, NEW, BROKEN)]),  # Both changed at once.
        ("unknown", [(NOW, OLD, BROKEN), (NOW, NEW, BROKEN)]),  # It may have worked on older pages.
        ("unknown", [(THEN, NEW, {}), (NOW, NEW, BROKEN | {"failing": 1})]),  # One page in ten is chance.
        ("unknown", [(NOW, WITHOUT_AUTHOR, {}), (NOW, NEW, {"author": MISSING})]),
        ("down", [(THEN, NEW, {}), (NOW, NEW, {"page_changes": ERROR})]),
        ("moved", [(NOW, NEW, {"page_changes": MOVED})]),
        ("site", [(THEN, NEW, {}), (NOW, NEW, {"page_changes": SHELL})]),
    ],
)
def test_whose_fault_it_is(store, party, runs):
    for day, parser, changes in runs:
        add(store, day, parser, **changes)
    histories = Histories(store)
    history = histories.of("a.example")
    found = blame(history, history.latest, histories.releases)
    assert (found and found.party) == party


def test_an_old_fault_does_not_mask_a_new_one(store):
    add(store, THEN, NEW, pages=50, yields=MISSING)
    add(store, NOW, NEW, pages=50, always={"yields": MISSING}, ingredients=[], failing=24)
    assert str(overview_of(store).rows[0].blame).startswith("The site changed")


def test_a_run_with_an_old_release_breaks_nothing(store):
    for host, crawl in zip(HOSTS, (THEN, NOW), strict=False):
        add(store, THEN, NEW, host=host)
        add(store, NOW, OLD, host=host, crawl=crawl, title=CRASH)
    overview = overview_of(store)
    assert {row.host: row.latest.score for row in overview.rows} == {"a.example": 100, "b.example": 0}
    assert Histories(store).standing("a.example", date.fromisoformat(NOW)).version == "2.0"
    assert overview.changed(worse=True) == []


def test_what_the_markup_holds_and_what_the_site_does_not_publish(store):
    add(store, NOW, NEW, yields=MISSING, total_time=0, page_changes={"published": "yields"})
    latest = Histories(store).of("a.example").latest
    causes = detail_of(store, latest.summary)["causes"]
    assert sorted(map(markup_evidence, causes)) == [
        "The page's own markup holds yields: the scraper lost it.",
        "The site does not publish total_time in its markup.",
    ]
    assert "properties: totalTime." in note_to_owner("a.example", causes, store.sample(latest.check.sample))


def test_one_fix_in_shared_code_is_one_item(store):
    for host in HOSTS[:2]:
        add(store, NOW, NEW, host=host, yields=CRASH, file="_utils.py")
    add(store, NOW, NEW, host=HOSTS[2], yields=CRASH)
    assert [task.hosts for task in overview_of(store).todo.tasks()] == [list(HOSTS[:2]), [HOSTS[2]]]


def test_a_known_issue_moves_down_until_it_expires_or_the_failure_changes(store):
    add(store, NOW, NEW, title=CRASH)
    add(store, NOW, NEW, host="b.example", yields=MISSING)
    known = KnownIssue("a.example", "reported", date(2026, 6, 1), "title")

    def order(**options):
        overview = overview_of(store, known, **options)
        assert [row.host for row in overview.rows] == ["a.example", "b.example"]  # The chart stays true.
        return [(task.hosts[0][0], bool(task.known), task.lapsed[:16]) for task in overview.todo.tasks()]

    assert order() == order(today=date(2026, 6, 1)) == [("b", False, ""), ("a", True, "")]
    assert order(today=date(2026, 6, 2)) == [("a", False, "its known issue "), ("b", False, "")]
    add(store, "2026-01-02", NEW, title=MISSING)
    assert order() == [("a", False, "the failure is n"), ("b", False, "")]


def test_what_broke_and_what_was_mended_is_more_than_chance(store):
    for host, before, after in zip(HOSTS, (0, 10, 0), (10, 0, 1), strict=True):
        add(store, THEN, NEW, host=host, title=CRASH, failing=before)
        add(store, NOW, NEW, host=host, title=CRASH, failing=after)
    overview = overview_of(store)
    assert [[row.host for row in overview.changed(worse=worse)] for worse in (True, False)] == [
        ["a.example"],
        ["b.example"],
    ]


def test_a_broken_host_that_goes_down_is_not_mended(store):
    add(store, THEN, NEW, title=CRASH)
    add(store, NOW, NEW, page_changes=ERROR)
    assert overview_of(store).changed(worse=False) == []


def test_a_later_look_at_one_host_does_not_hide_what_broke(store):
    for host in HOSTS:
        add(store, THEN, NEW, host=host)
        add(store, NOW, NEW, host=host, title=CRASH if host == "b.example" else "Soup")
    add(store, "2026-01-02", NEW)
    overview = overview_of(store)
    assert [row.host for row in overview.changed(worse=True)] == ["b.example"]
    assert [round(level.score) for level in overview.movement()] == [100, 67]


def test_a_migration_joins_two_histories(store):
    add(store, THEN, NEW, yields=MISSING)
    add(store, NOW, NEW, page_changes=MOVED)
    add(store, NOW, NEW, host="b.example")
    overview = overview_of(store)
    new = next(row for row in overview.rows if row.host == "b.example")
    assert (new.moved_from, [span.score for span in new.spans]) == (["a.example"], [50, 100])
    assert overview.todo.tasks() == []


def test_the_chart_uses_the_highest_release_of_its_day_or_else_the_highest(store):
    later = environment("3.0", uploaded="2025-06-01")
    for day, parsers in (("2019-01-01", [OLD, NEW]), (THEN, [later, NEW, OLD]), (NOW, [later, OLD])):
        for parser in parsers:
            add(store, day, parser)
    assert [standing.version for standing in Histories(store).of("a.example").standings] == ["2.0", "2.0", "3.0"]


def test_a_narrow_run_hides_nothing(store):
    add(store, THEN, NEW, host="c.example", title=CRASH)
    add(store, THEN, NEW, pages=10)
    add(store, THEN, OLD, pages=3, title=CRASH)
    add(store, NOW, environment("1.5"))
    histories = Histories(store)
    assert [(s.condition, s.score) for s in histories.of("c.example").standings] == [("scored", 0)]
    assert [(s.version, s.pages) for s in histories.of("a.example").standings] == [("2.0", 10), ("1.5", 10)]


def test_support_comes_and_goes(store):
    add(store, "2024-01-01", environment("0.1"))
    add(store, "2024-01-01", environment("2.1", "2024-06-01", HOSTS))  # as bisect does, on pages older than it
    add(store, THEN, NEW, host="c.example")
    add(store, NOW, environment("3.0"))
    assert [s.condition for s in Histories(store).of("c.example").standings] == ["unsupported", "scored", "unsupported"]


def test_a_release_that_costs_more_is_named_and_noise_is_not(store):
    names = [f"h{n}.example" for n in range(12)]
    for version, factor in (("1", 1), ("2", 1.1), ("3", 1.8), ("4", 1.8)):
        for n, host in enumerate(names):
            memory = 50e6 if (version, n) == ("4", 0) else 5e6
            add(store, NOW, environment(version, hosts=names), host=host, duration=0.05 * factor, memory=memory)
    costs = overview_of(store).release_costs()
    assert {cost.version: [*map(str, cost.growth()), *cost.dearer_hosts()] for cost in costs} == {
        "4": ["h0.example"],
        "3": ["1.6 times the time"],
        "2": [],
        "1": [],
    }
