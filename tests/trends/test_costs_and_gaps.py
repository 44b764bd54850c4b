"""Which releases are called slower, and how the fields' gaps move."""

from datetime import date

import pytest

from harness.records.parsing import MARKUP, SOUP, no_errors
from harness.report import tables
from harness.report.dashboard.fields import field_views
from harness.report.dashboard.headline import tiles
from harness.trends.costs import Parts, machine_factor
from harness.trends.gaps import day_to_compare
from tests.support.facts import FIELDS, MISSING, environment

FIRST, THEN, NOW = "2019-01-01", "2025-11-01", "2026-01-01"
HOSTS = [f"h{n}.example" for n in range(8)]
OLD, NEW = (environment(version, hosts=HOSTS) for version in ("1", "2"))


def run(lab, day, version, *, machine=1, crawl=FIRST, soup=0.03, markup=0.01, title=0.01, hosts=HOSTS, **changes):
    steps = {SOUP: soup * machine, MARKUP: markup * machine, "title": title * machine}
    measured = {"steps": steps, "duration": sum(steps.values())} | changes
    for host in hosts:
        lab.add(day, environment(version, hosts=HOSTS), host=host, pages=1, crawl=crawl, **measured)


def grown(data):
    found = {cost.version: [*map(str, cost.grown_costs()), *cost.grown_hosts()] for cost in data.release_costs}
    return {version: what for version, what in found.items() if what}


@pytest.mark.parametrize("slow_run", [None, "1", "2", "3"])
def test_the_slower_release_is_found_whichever_run_had_a_slow_machine(lab, slow_run):
    for day, version, title in ((FIRST, "1", 0.01), (THEN, "2", 0.025), (NOW, "3", 0.025)):
        run(lab, day, version, title=title, machine=1.5 if version == slow_run else 1)
    data = lab.data()
    assert grown(data) == {"2": ["1.3 times the time"]}
    assert [cost.time_ratio.times for cost in data.release_costs[:2]] == pytest.approx([1, 1.3], abs=0.001)


def test_a_release_is_compared_with_the_nearest_that_parsed_the_same_pages_on_any_date(lab):
    for day, version, crawl in ((FIRST, "1", FIRST), (FIRST, "2", FIRST), (THEN, "3", THEN), (THEN, "4", FIRST)):
        run(lab, day, version, crawl=crawl, hosts=HOSTS[:1])
    run(lab, NOW, "5", crawl=NOW, hosts=HOSTS[:1])
    previous = {cost.version: cost.previous for cost in lab.data().release_costs}
    assert previous == {"5": None, "4": "2", "3": None, "2": "1", "1": None}


def test_a_slow_machine_is_no_slowdown_in_the_tiles_or_the_terminal(lab, capsys):
    run(lab, THEN, "1")
    run(lab, NOW, "2", machine=3, hosts=HOSTS)
    run(lab, NOW, "2", machine=3, crawl=NOW, memory=9e6)
    data = lab.data()
    _, time, memory = tiles(data)
    assert (time.movement, time.is_good, memory.is_good) == ("▲ 200%, may be the machine", None, False)
    tables._show_costs(data)
    assert "slower" not in capsys.readouterr().out


def test_times_without_steps_are_a_figure_and_no_slowdown(lab):
    run(lab, THEN, "1", steps={})
    run(lab, NOW, "2", title=0.11)
    data = lab.data()
    assert (grown(data), data.release_costs[0].time_ratio) == ({}, (pytest.approx(3), 8, False))


def test_times_that_may_hold_the_cost_of_a_first_use_are_no_slowdown(lab, monkeypatch):
    run(lab, NOW, "2", title=0.06)
    monkeypatch.setattr("tests.support.facts.no_errors", lambda: no_errors() | {"is_warm": True})
    run(lab, NOW, "1")
    assert grown(lab.data()) == {}


def test_one_host_that_costs_more_is_named_and_noise_is_not(lab):
    run(lab, NOW, "1")
    run(lab, NOW, "2", hosts=HOSTS[:1], memory=50e6)
    run(lab, NOW, "2", hosts=HOSTS[1:2], title=0.2)
    run(lab, NOW, "2", hosts=HOSTS[2:], title=0.015)
    assert grown(lab.data()) == {"2": HOSTS[:2]}


@pytest.mark.parametrize(
    ("new", "factor"),
    [((6, 1, 2), 1), ((1, 1, 2), 1), ((0, 2, 4), 2), ((4.5, 1.5, 9), 1.5), ((1, 2, 2), None), ((0, 0, 6), None)],
    ids=["two soups", "a faster soup", "no soup", "slower fields", "all parts changed", "no steps"],
)
def test_a_change_in_one_part_is_not_taken_for_the_machine(new, factor):
    assert machine_factor(Parts(3, 1, 2), Parts(*new)) == factor


def gap_of(lab, name="yields"):
    view = next(view for view in field_views(lab.data()) if view.name == name)
    return view.gap, view.change


def test_the_gap_does_not_move_with_other_hosts_or_other_pages(lab):
    lab.add(FIRST, OLD, host=HOSTS[0], yields=MISSING)
    lab.add(THEN, OLD, host=HOSTS[0], yields=MISSING, failing=3)
    lab.add(NOW, OLD, host=HOSTS[0], yields=MISSING, failing=5)  # by chance
    lab.add(THEN, OLD, host=HOSTS[1], pages=2, yields=MISSING)
    lab.add(NOW, OLD, host=HOSTS[1], yields=MISSING)  # a larger sample
    lab.add(THEN, OLD, host=HOSTS[2])
    lab.add(NOW, OLD, host=HOSTS[2], page_changes={"record_id": "no-time"}, total_time=MISSING)  # not stated
    lab.add(NOW, OLD, host=HOSTS[3], yields=MISSING)  # a new host
    assert (gap_of(lab), gap_of(lab, "total_time")) == (("62.5%", 0), ("0%", 0))
    assert lab.data().gaps_since == date.fromisoformat(THEN)


def test_the_gap_moves_by_one_page_if_the_pages_are_the_same(lab):
    lab.add(THEN, OLD, host=HOSTS[0], yields=MISSING, failing=1)
    lab.add(NOW, NEW, host=HOSTS[0], crawl=THEN)
    assert gap_of(lab) == ("0%", -10)


def test_the_gap_moves_when_a_site_changes(lab):
    for host, failing in zip(HOSTS[:2], (10, 0), strict=True):
        lab.add(THEN, OLD, host=host)
        lab.add(NOW, OLD, host=host, yields=MISSING, failing=failing)
    assert gap_of(lab) == ("50.0%", 50)


def test_a_new_field_has_no_trend(lab):
    lab.add(THEN, environment("1", fields=FIELDS[:-1]))
    lab.add(NOW, environment("2"))
    assert gap_of(lab, FIELDS[-1])[1] is None


def test_the_gap_is_compared_with_a_month_ago_or_else_the_first_date():
    days = [date(2026, 1, 1), date(2026, 2, 1), date(2026, 2, 22), date(2026, 3, 1)]
    assert [day_to_compare(days[n:], days[-1]) for n in (0, 2, 3)] == [days[1], days[2], None]
