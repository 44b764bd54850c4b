from datetime import date
from pathlib import Path

import pytest

from harness.archive.recipe_index import RecipeIndex
from harness.records.observations import KnownIssue
from harness.steps.hosts import stale_hosts
from harness.trends.known import unused_entries
from tests.support.facts import CRASH, MISSING, environment
from tests.support.pages import INGREDIENTS

HOSTS = [f"{name}.example" for name in "abcde"]
NEW, NOW, FAR = environment("2.0", hosts=HOSTS), "2026-01-01", date(2999, 1, 1)


def listed(lab, *known):
    return [(task.hosts[0][0], task.fields, task.gain) for task in lab.data(*known).tasks]


def test_the_list_is_ordered_by_what_a_fix_gains(lab):
    lab.add(NOW, NEW, yields=MISSING)
    lab.add(NOW, NEW, host=HOSTS[1], title=CRASH, failing=1)
    lab.add(NOW, NEW, host=HOSTS[2], yields=CRASH, language=CRASH, pages=1)  # Either alone would gain nothing.
    lab.add(NOW, NEW, host=HOSTS[3], page_changes={"content": "failed", "status": 503, "page_id": None})
    lab.add(NOW, NEW, host=HOSTS[4], total_time=MISSING, page_changes={"record_id": "no-time"})
    assert listed(lab) == [
        ("c", ("language", "yields"), 100),
        ("a", ("yields",), 20),
        ("b", ("title",), 10),
        ("d", (), 0),
    ]
    assert [task.whose for task in lab.data().tasks] == ["library", "library", "library", "site"]


def test_of_equal_gains_the_one_on_more_pages_comes_first(lab):
    for host, pages in zip(HOSTS, (1, 2), strict=False):
        lab.add(NOW, NEW, host=host, pages=pages, yields=MISSING)
    assert [host for host, *_ in listed(lab)] == ["b", "a"]


def test_one_fix_in_shared_code_is_one_item(lab):
    for host in HOSTS[:2]:
        lab.add(NOW, NEW, host=host, yields=CRASH, file="_utils.py")
    lab.add(NOW, NEW, host=HOSTS[2], yields=CRASH)
    assert [(task.hosts, task.gain, task.title) for task in lab.data().tasks] == [
        (tuple(HOSTS[:2]), 200, "yields: AttributeError at _utils.py:7"),
        ((HOSTS[2],), 100, "yields: AttributeError at site.py:7"),
    ]
    assert [task.where.partition(":")[0] for task in lab.data().tasks] == ["_utils.py", "site.py"]


def test_with_an_index_the_points_that_the_teams_recipes_win_decide(lab):
    for host in HOSTS[:2]:
        lab.add(NOW, NEW, host=host, failing=5, yields=CRASH, file="_utils.py")  # 50 points each
    lab.add(NOW, NEW, host=HOSTS[2], yields=MISSING)  # 20 points
    lab.add(NOW, NEW, host=HOSTS[3], failing=3, title=CRASH)  # 30 points
    lab.add(NOW, NEW, host=HOSTS[4], title=CRASH)  # It is not in the index.
    addresses = {host: ["url"] * n for host, n in zip(HOSTS, (2, 10, 100, 80), strict=False)}
    lab.set_team(index=RecipeIndex(Path(), addresses, {h: len(a) for h, a in addresses.items()}))
    assert [(task.hosts[0][0], round(task.recipes), task.recipe_points) for task in lab.data().tasks] == [
        ("d", 24, 2400),
        ("c", 100, 2000),
        ("a", 6, 600),
    ]


def test_a_slip_makes_no_host_faulty_and_is_an_item_only_when_it_adds_up(lab):
    lab.add(NOW, NEW, pages=20, failing=1, yields=MISSING)
    assert (lab.row().latest.score, lab.data().census.healthy, listed(lab)) == (99, 1, [])
    lab.add(NOW, NEW, host=HOSTS[1], pages=20, failing=1, yields=MISSING)
    lab.add(NOW, NEW, host=HOSTS[2], pages=20, failing=1, author=MISSING)
    assert [(task.hosts, task.gain) for task in lab.data().tasks] == [(tuple(HOSTS[:2]), 2)]
    lab.add(NOW, NEW, host=HOSTS[3], pages=20, failing=2, author=MISSING)
    assert (lab.data().census.healthy, lab.data().census.faulty) == (3, 1)


def test_a_known_issue_moves_down_until_it_expires_or_the_failure_changes(lab, monkeypatch):
    lab.add(NOW, NEW, title=CRASH)
    lab.add(NOW, NEW, host="b.example", yields=MISSING)

    def order(today):
        monkeypatch.setattr("harness.steps.reporting.today", lambda: today)
        data = lab.data(KnownIssue("a.example", "reported", date(2026, 6, 1), "title"))
        assert [row.host for row in data.rows] == ["a.example", "b.example"]  # The chart stays true.
        return [(task.hosts[0][0], bool(task.known), task.lapsed[:16]) for task in data.tasks]

    assert order(date(2026, 6, 1)) == [("b", False, ""), ("a", True, "")]
    assert order(date(2026, 6, 2)) == [("a", False, "its known issue "), ("b", False, "")]
    lab.add("2026-01-02", NEW, title=MISSING)
    assert order(date(2026, 6, 1)) == [("a", False, "the failure is n"), ("b", False, "")]


def test_a_known_issue_moves_one_field_of_a_grouped_cause(lab):
    lab.add(NOW, NEW, yields=MISSING, language=MISSING)
    known = KnownIssue("a.example", "reported", FAR, "yields")
    assert listed(lab, known) == [("a", ("language",), 5), ("a", ("yields",), 20)]
    assert [(task.known, task.lapsed) for task in lab.data(known).tasks] == [(None, ""), (known, "")]
    lab.reports(known).write_stored()
    assert "reported" in (lab.out / "hosts/a.example.js").read_text()


def test_a_known_issue_that_matches_nothing_is_named():
    entries = [
        KnownIssue(host, "", FAR, field)
        for host, field in (("a.exampel", None), ("a.example", "title"), ("a.example", "yields"), ("b.example", None))
    ]
    assert list(unused_entries(entries, {"a.example": ["yields"]}, HOSTS)) == [
        "The known issue for a.exampel names no supported host. Did you mean a.example?",
        "The known issue for a.example title matches no present failure.",
        "The known issue for b.example matches nothing: that host has not been checked.",
    ]


def test_a_host_without_recipes_is_an_item_if_it_had_some_or_its_scraper_crashes(lab):
    lab.add("2025-01-01", NEW)
    for host, title in zip(HOSTS, (MISSING, MISSING, CRASH), strict=False):
        lab.add(NOW, NEW, host=host, page_changes={"skipped": "not-recipe"}, title=title)
    assert [(task.hosts[0][0], task.whose) for task in lab.data().tasks] == [("c", "library"), ("a", "site")]


HEADED = [*INGREDIENTS[:2], "For the sauce:", *INGREDIENTS[2:]]


@pytest.mark.parametrize(
    ("first", "later", "lapsed"),
    [
        ({"ingredients": HEADED}, {"ingredients": HEADED}, ""),
        ({"ingredients": HEADED}, {"ingredients": INGREDIENTS[:1]}, "is not the one"),
        ({"ingredients": HEADED, "failing": 1}, {"ingredients": INGREDIENTS[:1]}, "is not the one"),
        ({"ingredients": INGREDIENTS[:4]}, {"ingredients": INGREDIENTS[:1]}, "has got worse"),
        ({"ingredients": HEADED, "failing": 3}, {"ingredients": HEADED}, "has got worse"),
        ({"ingredients": HEADED, "failing": 3}, {"ingredients": HEADED, "failing": 4}, ""),
        ({"ingredients": INGREDIENTS[:1]}, {"ingredients": INGREDIENTS[:4]}, ""),
    ],
)
def test_a_known_issue_comes_back_when_the_kind_changes_or_the_fault_gets_worse(lab, first, later, lapsed):
    known = KnownIssue("a.example", "harmless", FAR, "ingredients")
    lab.add("2025-01-01", NEW, **first)
    lab.reports(known)
    lab.add(NOW, NEW, **later)
    [task] = lab.data(known).tasks
    assert (task.known, lapsed in task.lapsed) == (None if lapsed else known, True)


def test_the_teams_grey_hosts_are_counted_and_collected_the_largest_first(lab):
    lab.add(NOW, NEW)
    for host in HOSTS[1:4]:
        lab.add(NOW, NEW, host=host, pages=0, barred=host == HOSTS[2])
    addresses = {host: ["url"] * n for host, n in zip(HOSTS, (9, 2, 5), strict=False)}
    lab.set_team(index=RecipeIndex(Path(), addresses, {h: len(a) for h, a in addresses.items()}))
    assert list(lab.data().grey_recipes.items()) == [("c.example", 5), ("b.example", 2)]
    assert [host for host in stale_hosts(lab.work) if host != "a.example"] == ["c.example", "b.example"]
