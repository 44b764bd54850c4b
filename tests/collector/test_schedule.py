import sqlite3
from contextlib import closing

import pytest

from harness.collector.entries import Priority, UrlState
from harness.collector.job import StopReason
from harness.collector.schedule import FORMAT_VERSION, Schedule
from harness.errors import StoreError
from tests.support.sites import HANG_UP, Reply, in_turn, links_page, recipe_page, redirect

RECIPES = [f"/recipes/soup-{n}" for n in range(7)]


def pages_asked(site):
    return [path for path in site.paths if path not in ("/robots.txt", "/sitemap.xml")]


def test_recipes_are_due_in_days_and_other_pages_in_weeks(site, collect, clock):
    site.serve_recipes(RECIPES)
    collect(site)
    for days, due in [(0.99, []), (3.02, RECIPES), (23.9, RECIPES), (28.2, ["/", *RECIPES])]:
        clock.pass_days(days)
        collect(site)
        assert sorted(pages_asked(site)) == due


def test_recipes_go_before_other_pages_and_new_urls_last(site, collect, clock):
    site.serve_recipes(["/soup"])
    collect(site)
    site.serve_recipes(["/recipes/new", "/soup"])
    clock.pass_days(60)
    collect(site)
    assert pages_asked(site) == ["/soup", "/", "/recipes/new"]


@pytest.mark.parametrize("error", [Reply(status=404), Reply(status=500), HANG_UP])
def test_an_error_rests_a_month_and_a_second_retires(site, collect, clock, entry_of, error):
    site.serve_recipes({"/soup": recipe_page(), "/broken": error})
    for days, asked, state in [(0, 1, "resting"), (29, 0, "resting"), (2, 1, "retired"), (999, 0, "retired")]:
        clock.pass_days(days)
        collect(site)
        assert (site.paths.count("/broken"), entry_of(site.url("/broken")).state) == (asked, state)


def test_a_success_wipes_out_an_error(site, collect, clock, entry_of):
    site.serve_recipes({"/soup": in_turn(Reply(status=500), recipe_page(), Reply(status=500))})
    for _ in range(3):
        collect(site)
        clock.pass_days(31)
    assert entry_of(site.url("/soup")).state is UrlState.RESTING


@pytest.mark.parametrize("known", [RECIPES[:1], RECIPES])
@pytest.mark.parametrize("failure", [Reply(status=500), Reply(status=404), Reply(status=503), HANG_UP])
def test_an_outage_costs_nothing(site, collect, clock, failure, known):
    site.serve_recipes(known)
    collect(site)
    site.pages |= dict.fromkeys(["/", *known], failure)
    for _ in range(2):
        clock.pass_days(31)
        assert collect(site).ending in (StopReason.OUTAGE, StopReason.ASKED_TO_WAIT)
    site.serve_recipes(known)
    assert collect(site).recipes == len(known)


def test_an_outage_behind_a_cached_home_page_retires_nothing(site, collect, clock, entry_of):
    site.serve_recipes(RECIPES[:5])
    collect(site)
    site.pages |= dict.fromkeys(RECIPES, Reply(status=502))
    for _ in range(3):
        clock.pass_days(31)
        assert collect(site).ending is StopReason.OUTAGE
    assert {entry_of(site.url(path)).state for path in RECIPES[:5]} == {UrlState.RESTING}


def test_many_deleted_pages_are_no_outage(site, collect, clock):
    site.serve_recipes(RECIPES)
    collect(site)
    site.pages.clear()
    site.serve_recipes(["/new"])
    clock.pass_days(5)
    tally = collect(site)
    assert (tally.errors, tally.recipes) == (len(RECIPES), 1)


def test_a_site_that_moves_to_new_paths_loses_nothing(site, collect, clock, entry_of):
    old = RECIPES[:3]
    site.serve_recipes(old)
    collect(site)
    site.serve_recipes([f"/recipes/decoy-{n}" for n in range(9)])
    for path in old:
        site.pages |= {path: redirect(f"/via{path}"), f"/via{path}": redirect(f"/new{path}", 302)}
        site.pages[f"/new{path}"] = recipe_page()
    clock.pass_days(5)
    assert collect(site, pages=3).recipes == 3
    assert len(pages_asked(site)) == 9
    assert {entry_of(site.url(prefix + path)).priority for path in old for prefix in ("", "/via")} == {Priority.NEW}
    clock.pass_days(5)
    collect(site, pages=3)
    assert sorted(pages_asked(site)) == [f"/new{path}" for path in old]


def test_a_new_spelling_of_a_page_takes_over_its_entry(site, collect, clock):
    site.serve_recipes(["/soup"])
    collect(site)
    site.pages |= {"/soup": redirect("/soup/"), "/soup/": recipe_page()}
    for expected in (["/soup", "/soup/"], ["/soup/"]):
        clock.pass_days(5)
        assert (collect(site).recipes, pages_asked(site)) == (1, expected)


def test_several_redirects_to_one_target_give_one_page(site, collect):
    site.serve_recipes(dict.fromkeys(RECIPES, redirect("/soup")))
    site.pages["/soup"] = recipe_page()
    tally = collect(site)
    assert (tally.redirects, tally.recipes, site.paths.count("/soup")) == (len(RECIPES), 1, 1)


def test_priority_survives_a_chain_that_outlasts_a_run(site, collect, clock, entry_of):
    site.serve_recipes(["/hop0"])
    collect(site)
    site.pages |= {f"/hop{n}": redirect(f"/hop{n + 1}") for n in range(50)} | {"/hop50": recipe_page()}
    clock.pass_days(5)
    assert collect(site, pages=1).ending is StopReason.REQUEST_LIMIT
    assert [n for n in range(43) if entry_of(site.url(f"/hop{n}")).priority is Priority.RECIPE] == [42]
    assert collect(site, pages=1).recipes == 1
    assert site.paths[1] == "/hop42"


def test_a_redirect_loop_is_an_error(site, collect):
    site.serve_recipes({"/a": redirect("/b")})
    site.pages |= {"/b": redirect("/a"), "/": links_page()}
    assert collect(site).errors == 1
    assert pages_asked(site) == ["/a", "/b", "/"]


def test_a_newer_format_is_refused_and_left_alone(data_dir):
    Schedule(data_dir).close()
    path = data_dir / "schedule.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="Upgrade tardir"):
        Schedule(data_dir)
    assert path.read_bytes() == before


def test_two_redirects_to_one_missing_page_are_one_error(site, collect, entry_of):
    site.serve_recipes(dict.fromkeys(RECIPES[:2], redirect("/missing")))
    collect(site)
    assert entry_of(site.url("/missing")).state is UrlState.RESTING
