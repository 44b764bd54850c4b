"""What a newcomer sees first: the heading, the legend, the filters, the time axis, the search and the lists."""

import json
import re
from datetime import date
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from harness.report import tables
from harness.report.dashboard.bars import WIDTH, Axis
from tests.support.dashboard import PHONE, row, shown, written
from tests.support.facts import CRASH, MISSING, Lab, environment

in_chromium = pytest.mark.needs("chromium")
HOSTS = ["allrecipes.com", "food.com", "goodfood.com", "gone.example", "walled.example"]
RELEASE = environment("1.0", "2019-01-01", hosts=[*HOSTS, "skipped.example"])
HALF_YEARS = [date(year, month, 12) for year in range(2020, 2027) for month in (6, 12)]
THEN, NOW = map(str, HALF_YEARS[-2:])
ERROR = {"content": "failed", "page_id": None}


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("years")) as lab:
        for day in HALF_YEARS:
            lab.add(str(day), RELEASE, host="allrecipes.com", pages=1)
        lab.add(THEN, RELEASE, host="food.com")
        lab.add(NOW, RELEASE, host="food.com", yields=MISSING)
        lab.add(NOW, RELEASE, host="goodfood.com")
        lab.add(NOW, RELEASE, host="gone.example", page_changes=ERROR | {"status": 503})
        lab.add(NOW, RELEASE, host="walled.example", page_changes=ERROR | {"status": 403})
        return written(lab)


@pytest.fixture
def page(visit, years):
    return visit(years)


def test_the_recent_past_has_the_most_room_and_each_tick_stands_at_its_date():
    axis = Axis(HALF_YEARS)
    widths = [after - before for before, after in pairwise([*axis.positions.values(), WIDTH])]
    assert (widths == sorted(widths), widths[0] > 0, sum(widths[-3:]) > 0.4 * WIDTH) == (True, True, True)
    ticks = {label: percent * WIDTH / 100 for percent, label in axis.ticks()}
    assert round(ticks.pop(NOW)) == axis.positions[HALF_YEARS[-1]]
    for year in range(2021, 2027):
        assert axis.positions[date(year - 1, 12, 12)] < ticks[str(year)] < axis.positions[date(year, 6, 12)]


def test_a_single_date_fills_the_bar():
    assert Axis(HALF_YEARS[-1:]).ticks() == [(0, NOW)]


def test_among_hosts_at_0_those_that_lose_the_recipe_come_first(lab, capsys):
    crashes = dict(zip(HOSTS, ("language", "yields", "instructions"), strict=False))
    for pages, (host, field) in zip((3, 2, 1), crashes.items(), strict=True):
        lab.add(NOW, RELEASE, host=host, pages=pages, **{field: CRASH})
    tables.show_rows(lab.reports().write_stored().data)
    hosts = json.loads((lab.out / "health.json").read_text())["hosts"]
    assert [(found["host"], found["score"]) for found in hosts] == [(host, 0) for host in HOSTS[2::-1]]
    assert re.findall(r"^\w+\.com", capsys.readouterr().out, re.M) == HOSTS[2::-1]


def test_a_change_that_leaves_the_score_as_it_is_says_so(lab, capsys):
    lab.add(THEN, RELEASE, host="food.com", title=CRASH, author=MISSING)
    lab.add(NOW, RELEASE, host="food.com", title=CRASH)
    tables.show_rows(lab.reports().write_stored().data)
    assert "Improved: food.com (better in author, but still 0)" in capsys.readouterr().out


def test_a_break_names_its_field_in_the_terminal_and_the_summary(lab, capsys):
    for host, day, field in (("food.com", NOW, "yields"), ("goodfood.com", THEN, "author")):
        lab.add("2025-01-01", RELEASE, host=host)
        lab.add(day, RELEASE, host=host, **{field: MISSING})
    tables.show_rows(lab.reports().write_stored().data)
    said = capsys.readouterr().out
    assert "Broke: food.com (100 → 80 in yields)" in said
    assert f"Broke earlier: goodfood.com (100 → 80 in author, since {THEN})" in said
    assert "| `food.com` | `100` | `80` | `10` | `yields` |" in (lab.out / "summary.md").read_text()


@in_chromium
def test_it_says_what_a_score_is_and_uses_no_words_of_its_own(page):
    expect(page.locator("#about")).to_contain_text("how much of what a page states the scraper gives")
    expect(page.locator(".tile:visible")).to_contain_text(["Mean score"])
    expect(page.locator("#broke")).to_contain_text("food.com 100 → 80 in yields")
    text = " ".join(page.locator("header, #hosts, #broke, #mended").all_inner_texts())
    assert not re.search(r"(?i)slip|usable|other rules|barred|bars |unchecked|success|partial|CPU a page", text)


@in_chromium
def test_the_legend_has_only_the_keys_that_the_chart_uses(page):
    assert page.locator("#legend .scores span").all_inner_texts() == ["50–89", "100"]
    assert page.locator("#legend li").all_inner_texts()[1:] == [
        "thinner: under 20 pages",
        "site down",
        "blocks the archive's crawler",
    ]


@in_chromium
def test_each_filter_has_hosts_and_says_how_many(page):
    labels = page.locator("#show option").all_inner_texts()
    assert {"all hosts (5)", "healthy (2)", "site down (1)"} <= {*labels}
    for label in labels:
        page.get_by_label("Show").select_option(label=label)
        assert shown(page)
        assert label.endswith(f"({len(shown(page))})")


@in_chromium
def test_a_link_to_a_filter_that_is_empty_today_shows_no_host(page):
    page.goto(f"{page.url}#show=broken")
    expect(page.locator("#show :checked")).to_have_text("broken: under 50 (0)")
    assert shown(page) == []


@in_chromium
def test_on_a_phone_no_date_lies_across_a_tick_and_tooltips_match_the_ticks(visit, years):
    page = visit(years, viewport=PHONE)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    ticks = {tick.inner_text(): tick.bounding_box() for tick in page.locator(".ticks i:visible").all()}
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(ticks.values()))
    assert ticks[NOW]["x"] + ticks[NOW]["width"] <= PHONE["width"]
    bar = row(page, "allrecipes.com").locator("svg").bounding_box()
    for tick, offset, day in ((NOW, 2, NOW), (NOW, -2, THEN), ("2025", 0, "2024-12-12")):
        page.mouse.move(ticks[tick]["x"] + offset, bar["y"] + 10)
        expect(page.get_by_role("tooltip")).to_contain_text(f"allrecipes.com, {day}")


@in_chromium
def test_search_takes_what_people_paste_and_says_why_a_site_has_no_row(page):
    for typed, found, said in (
        ("https://m.allrecipes.com/recipe/1,2/", ["allrecipes.com"], "^m.allrecipes.com belongs to allrecipes.com"),
        ("food.com,", ["food.com"], None),
        ("food.com,allrecipes.com; ", ["food.com", "allrecipes.com"], None),
        ("allrecipes.co", ["allrecipes.com"], None),
        ("yields,", ["food.com"], None),
        ("Site down", ["gone.example"], None),
        ("healthy", ["goodfood.com", "allrecipes.com"], None),
        ("with faults", ["food.com"], None),
        ("https://www.new.org/soup", [], "not supported by recipe-scrapers 1.0. .*: tardir add new.org$"),
        ("skipped.example", [], "was not checked here. .*: tardir healthcheck --host skipped.example$"),
        ("a;b$(c).org/", [], None),
    ):
        page.get_by_role("searchbox").fill(typed)
        assert shown(page) == found, typed
        assert re.search(said or "^$", page.locator("#without-row").inner_text()), typed


@in_chromium
def test_arrow_keys_in_a_menu_add_no_step_to_the_history(page):
    for menu in ("#show", "#sort"):
        for _ in range(3):
            page.locator(menu).press("ArrowDown")
    assert page.url.endswith("#show=healthy&sort=memory")
    page.go_back()
    assert page.url == "about:blank"


@in_chromium
def test_the_focus_follows_a_link_in_fields_and_comes_back(page):
    page.get_by_role("link", name="Fields", exact=True).click()
    page.locator('#fields a[href="#show=missed-yields"]').first.press("Enter")
    expect(row(page, "food.com").locator("a")).to_be_focused()
    expect(page.locator("#show :checked")).to_have_text("yields not given (1)")
    page.go_back()
    expect(page.get_by_role("link", name="Fields", exact=True)).to_be_focused()
