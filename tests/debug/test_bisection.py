from harness.debug.bisection import bisection
from tests.support.facts import CRASH, MISSING, environment


def statuses(lab, *changes):
    """One release and one date for each of the changes to a good parse."""
    for month, change in enumerate(changes, 1):
        lab.add(f"2026-0{month}-01", environment(f"{month}.0", f"2025-0{month}-01"), **change)
    lab.reports()
    return lab.work.history("a.example").points


def test_every_release_that_changed_the_score_is_named_with_its_fields(lab):
    found = statuses(lab, {}, {"title": CRASH}, {"title": CRASH}, {"yields": MISSING})
    assert bisection(found, [], lab.store.releases())["changes"] == [
        {"release": "2.0", "previous": "1.0", "before": 100, "after": 0, "broke": ["title"], "mended": [],
         "new_fields": []},
        {"release": "4.0", "previous": "3.0", "before": 0, "after": 80, "broke": ["yields"], "mended": ["title"],
         "new_fields": []},
    ]  # fmt: skip


def test_a_change_between_dates_says_whether_chance_could_explain_it(lab):
    found = statuses(lab, {}, {}, {"title": CRASH, "failing": 1}, {"title": CRASH})
    changes = bisection(found[-1:], found, lab.store.releases())["content_changes"]
    assert [(change["date"], change["after"], change["beyond_chance"]) for change in changes] == [
        ("2026-03-01", 90, False),
        ("2026-04-01", 0, True),
    ]
