from email.utils import formatdate

import pytest

from harness.collector.answers import Answer
from harness.collector.job import StopReason
from harness.collector.pace import retry_after_seconds
from harness.collector.robots import robots_from
from tests.support.sites import HANG_UP, Reply, in_turn, links_page, recipe_page, redirect, text

RECIPES = ["/recipes/a", "/recipes/b", "/recipes/c"]


def test_six_requests_a_minute_by_default_with_hops_and_errors_counted(site, collect):
    site.serve_recipes({"/old": redirect("/older"), "/gone": Reply(status=404), "/rude": HANG_UP})
    site.pages |= {"/older": redirect("/soup"), "/soup": recipe_page(), "/robots.txt": redirect("/rules.txt")}
    assert collect(site).recipes == 1
    assert {"/rules.txt", "/older", "/gone", "/rude"} <= set(site.paths)
    assert set(site.gaps) == {10}


def test_it_says_who_it_is_and_keeps_no_cookies(site, collect):
    site.pages = {"/": Reply(links_page("/a"), headers={"Set-Cookie": "a=1"}), "/a": links_page()}
    collect(site)
    assert all(hit.headers["User-Agent"].startswith("tardir/") for hit in site.log)
    assert "Cookie" not in site.log[-1].headers


@pytest.mark.parametrize(
    ("rule", "gap"),
    [("", 2), ("Crawl-delay: 25", 25), ("Crawl-delay: 1", 2), ("Request-rate: 1/30s", 30), ("Crawl-delay: nan", 2)],
)
def test_the_slower_of_the_rate_and_the_crawl_delay_holds(site, collect, rule, gap):
    site.serve_recipes(RECIPES)
    site.pages["/robots.txt"] = text(f"User-agent: *\n{rule}")
    assert collect(site, rate=30).recipes == 3
    assert set(site.gaps) == {gap}


def test_the_gap_holds_from_one_run_to_the_next(site, collect):
    site.serve_recipes(RECIPES)
    site.pages["/robots.txt"] = text("User-agent: *\nCrawl-delay: 25")
    collect(site, pages=1)
    last = site.log[-1].time
    collect(site, pages=2)
    assert site.log[0].time - last == 25


@pytest.mark.parametrize(
    ("robots", "ending"),
    [
        (text("User-agent: *\nDisallow: /"), StopReason.FORBIDDEN),
        (text("\ufeffUser-agent: tardir\nDisallow: /\n\nUser-agent: *\nAllow: /"), StopReason.FORBIDDEN),
        (Reply(status=403), StopReason.FORBIDDEN),
        (Reply(status=500), StopReason.OUTAGE),
        (Reply("User-agent: *", headers={"Content-Length": 99}), StopReason.OUTAGE),
        (HANG_UP, StopReason.UNREACHABLE),
        (text("User-agent: *\nCrawl-delay: 86400"), StopReason.ASKED_TO_WAIT),
    ],
)
def test_nothing_but_robots_txt_is_asked_of_a_site_that_does_not_allow_more(site, collect, robots, ending):
    site.serve_recipes(RECIPES)
    site.pages["/robots.txt"] = robots
    assert collect(site).ending is ending
    assert site.paths == ["/robots.txt"]


@pytest.mark.parametrize(
    ("line", "is_ours"),
    [
        *((f"User-agent: {name}", True) for name in ("tardir", "TarDir", "tardir/0.1.0", "tardir/9 (x)", "tardir*")),
        *((f"User-agent: {name}", False) for name in ("tar", "tar*", "t", "dir", "tardir-bot", "x # tardir", "")),
        ("user agent : tardir/0.1.0 # the health check", True),
        ("User-agent: tardir\rUser-agent: tar", True),
        ("Useragent tar", False),
    ],
)
def test_a_group_of_rules_is_ours_only_if_it_has_our_whole_name(line, is_ours):
    rules = f"User-agent: *\nDisallow: /others\n\n{line}\nDisallow: /named\nCrawl-delay: 30"
    robots = robots_from(Answer("http://example.com/robots.txt", 200, (), rules.encode()))
    forbidden = [path for path in ("/others", "/named") if not robots.allows(f"http://example.com{path}")]
    assert (forbidden, robots.gap) == ((["/named"], 30) if is_ours else (["/others"], 0))


def test_no_redirect_or_spelling_leads_to_a_forbidden_path(site, collect):
    site.serve_recipes({"/door": redirect("/private/a"), "/a/../private/b": "", "/a/%2e%2e/private/c": ""})
    site.pages |= {"/robots.txt": text("User-agent: *\nDisallow: /private/"), "/": links_page("/%70rivate/d")}
    collect(site)
    assert site.paths == ["/robots.txt", "/sitemap.xml", "/door", "/"]


def test_a_new_rule_covers_pages_that_are_known(site, collect, clock):
    site.serve_recipes(RECIPES)
    collect(site)
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /recipes/b")
    clock.pass_days(5)
    assert collect(site).recipes == 2
    assert "/recipes/b" not in site.paths


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("headers", "pause"), [({"Retry-After": "120"}, 120), ({}, 20)])
def test_it_backs_off_and_stays_slower(site, collect, status, headers, pause):
    site.serve_recipes({"/soup": in_turn(Reply(status=status, headers=headers), recipe_page())})
    assert collect(site).recipes == 1
    assert site.paths[2:] == ["/soup", "/soup", "/"]
    assert site.gaps[2:] == [pause, 20]


def test_it_leaves_a_site_that_keeps_refusing(site, collect, entry_of):
    site.serve_recipes(dict.fromkeys(RECIPES, Reply(status=429)))
    assert collect(site).ending is StopReason.ASKED_TO_WAIT
    assert site.gaps == [10, 10, 20, 40, 80]
    assert not any(entry_of(site.url(path)).errors for path in RECIPES)


def test_a_long_retry_after_binds_later_runs(site, collect, clock):
    later = {"Retry-After": formatdate(clock.now() + 86400, usegmt=True)}
    site.serve_recipes({"/soup": in_turn(Reply(status=503, headers=later), recipe_page())})
    assert collect(site).ending is StopReason.ASKED_TO_WAIT
    clock.pass_days(0.5)
    assert (collect(site).ending, site.paths) == (StopReason.ASKED_TO_WAIT, [])
    clock.pass_days(0.5)
    assert collect(site).recipes == 1


def test_it_leaves_a_site_that_blocks_it(site, collect):
    site.serve_recipes({f"/recipes/{n}": Reply(status=403) for n in range(20)})
    site.pages["/"] = Reply(status=403)
    assert collect(site).ending is StopReason.OUTAGE
    assert len(site.log) == 8


@pytest.mark.parametrize("header", ["", "soon", "-5", "nan", "Mon, 01 Jan 99999 00:00:00 GMT"])
def test_an_unreadable_retry_after_asks_for_nothing(header):
    assert retry_after_seconds(header, now=0) == 0
