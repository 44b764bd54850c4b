"""The dashboard in a real Chromium."""

import json
import re
from dataclasses import replace
from datetime import date
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from harness.records.observations import KnownIssue
from harness.records.parsing import MARKUP, SOUP, UNREAD_SOUP
from harness.steps.known_issues import read_known_issues
from tests.support.dashboard import DESKTOP, PHONE, TABLET, row, shown, written
from tests.support.facts import CRASH, MISSING, Lab, environment
from tests.support.mirror import shared_mirror
from tests.support.pages import INGREDIENTS, recipe
from tests.support.running import RELEASE, Tardir, hosts
from tests.support.shared import needs_shared

pytestmark = pytest.mark.needs("chromium")
RED, YELLOW, TURQUOISE, GREY = "rgb(217, 56, 30)", "rgb(245, 215, 110)", "rgb(31, 181, 168)", "rgb(238, 238, 238)"
FIRST, THEN, NOW = "2024-01-01", "2025-01-01", "2026-01-01"
FILLERS = [f"well-{n}.example" for n in range(16)]
NAMES = ["food.com", "goodfood.com", *(f"{name}.example" for name in ("aged", "barred", "late", "old", "new", "slow"))]
OLDEST = environment("0.9", hosts=[*NAMES, "dropped.example"])
OLD = environment("1.0", hosts=[*NAMES, *FILLERS, "dropped.example"])
NEW = environment("2.0", hosts=[*NAMES, *FILLERS])
MOVED = {"content": "migrated", "status": 301, "page_id": None, "target": "https://new.example/x"}
FOUR_FAULTS = dict.fromkeys(("author", "image", "total_time", "yields"), MISSING)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    tardir = Tardir(tmp_path_factory.mktemp("demo"))
    tardir("demo")
    return tardir


@pytest.fixture(scope="module", params=[1, 100], ids="{}-page-samples".format)
def site(request, tmp_path_factory):
    """A history with one host for each thing that can happen."""
    with Lab(tmp_path_factory.mktemp("site")) as lab:
        lab.pages = request.param

        def add(day, parser, host, **changes):
            lab.add(day, parser, host=host, **{"pages": lab.pages} | changes)

        add(FIRST, OLDEST, "goodfood.com", title=CRASH)
        add(THEN, OLD, "goodfood.com")
        add(NOW, NEW, "goodfood.com", reviews=CRASH, **FOUR_FAULTS)
        add(FIRST, OLDEST, "food.com", yields=MISSING)
        add(THEN, OLD, "food.com")
        add(NOW, NEW, "food.com", memory=9e6, steps={MARKUP: 0.04, SOUP: 0.01})
        add(
            NOW,
            NEW,
            "slow.example",
            duration=0.15,
            steps={MARKUP: 0.04, UNREAD_SOUP: 0.088, "nutrients": 0.02, "notes": 0.002},
        )
        add(THEN, OLD, "aged.example", title=CRASH)
        add(NOW, NEW, "aged.example", pages=0)
        add(NOW, NEW, "barred.example", pages=0, barred=True)
        add(THEN, OLD, "late.example")
        add(NOW, NEW, "late.example", pages=0, complete=False)
        add(FIRST, OLDEST, "old.example", yields=MISSING)
        add(THEN, OLD, "old.example", page_changes=MOVED)
        add(NOW, NEW, "old.example", page_changes=MOVED)
        add(THEN, OLD, "new.example", pages=0)
        add(NOW, NEW, "new.example")
        add(THEN, OLD, "dropped.example", pages=1)
        for host in FILLERS:
            add(NOW, NEW, host, pages=1)
        lab.reports().write_stored()
    return lab


def fills(page, host):
    return row(page, host).locator("path").evaluate_all("all => all.map(one => getComputedStyle(one).fill)")


def cells(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(tr => [...tr.cells].map(td => td.innerText.trim()))")


def panel_of(page, host):
    expect(page.locator("#panel[open] #panel-title")).to_have_text(host)
    return page.get_by_role("dialog")


def test_order_and_colours(visit, demo):
    page = visit(demo)
    assert (shown(page)[0], shown(page)[-1]) == ("copykat.com", "celebratingsweets.com")
    scores = [int(text) for text in page.locator("[data-host] b").all_text_contents() if text.isdecimal()]
    assert scores == sorted(scores)
    assert fills(page, "copykat.com") == [TURQUOISE, RED]
    assert fills(page, "castironketo.net") == [YELLOW]
    assert fills(page, "celebratingsweets.com") == [GREY]
    patterned = ("cafedelites.com", "bakingmischief.com", "chefsavvy.com", "breadtopia.com", "figjar.com")
    assert len({fill for host in patterned for fill in fills(page, host) if fill.startswith("url(")}) == len(patterned)
    one, many = (
        page.locator(f'[data-host="{h}"] path').bounding_box() for h in ("closetcooking.com", "budgetbytes.com")
    )
    assert one["height"] < many["height"] / 2
    expect(page.locator("#broke li").first).to_contain_text("copykat.com 100 → 0")
    expect(page.locator("#mended")).to_contain_text("cookieandkate.com")
    expect(page.locator(".made-up").first).to_be_visible()


def test_a_host_opens_to_its_causes_and_a_command_that_works(visit, demo):
    page = visit(demo)
    row(page, "castironketo.net").click()
    panel = panel_of(page, "castironketo.net")
    expect(panel).to_contain_text('total_time: the page says "Total time: 35 minutes"')
    expect(panel.get_by_role("link", name="/made-up/").first).to_be_visible()
    expect(panel.locator(".steps")).to_contain_text("for the fields that you count")
    assert "Total time: 35" in demo(*panel.locator("pre", has_text="tardir debug").inner_text().split()[1:]).stdout


def test_the_heading_counts_the_hosts_and_leads_to_them(visit, site):
    page = visit(site)
    assert page.locator("#census").inner_text() == (
        "25 hosts: 19 healthy, 1 with faults, 4 without a score (1 last seen with faults), 1 not checked"
    )
    expect(page.locator(".tile").first).to_contain_text("Mean score of 21 hosts")
    for link in page.locator("#census a").all():
        link.click()
        assert len(shown(page)) == int(link.inner_text().split()[0])
    assert shown(page) == ["late.example"]


@pytest.mark.parametrize("pages", [1, 100])
def test_nothing_broke_is_said_only_of_the_hosts_that_were_checked(visit, lab, pages):
    for host in NAMES[:3]:
        lab.add(THEN, NEW, host=host, pages=pages)
    lab.add(NOW, NEW, host=NAMES[0], pages=pages)
    lab.add(NOW, NEW, host=NAMES[1], pages=0, complete=False)
    broke = visit(written(lab)).locator("#broke")
    expect(broke).to_contain_text("Nothing broke among the 1 host with two results")
    expect(broke).to_contain_text("2 of 3 hosts have no result of 2026-01-01")


def test_each_change_has_its_date_and_says_if_it_is_not_sure(visit, site):
    page = visit(site)
    broke = page.locator("#broke li", has_text="goodfood.com").text_content()
    assert re.search(rf"→ 20 in author, image, .*\s+since {NOW}, on {site.pages} page", broke)
    assert ("not sure: too few pages" in broke) == (site.pages == 1)
    page.get_by_label("Sort by").select_option("change")
    assert page.locator("#chart .note").all_text_contents()[0] == NOW
    assert shown(page)[0] == "goodfood.com"  # It was mended a year before it broke.


def test_a_row_without_a_score_says_why_and_one_last_seen_broken_stays_in_view(visit, site):
    page = visit(site, "#host=aged.example")
    assert shown(page)[:3] == ["goodfood.com", "old.example", "aged.example"]
    expect(panel_of(page, "aged.example")).to_contain_text(f"Last seen: 0 on {THEN}, failing at title")
    for host, words in {
        "aged.example": f"no data · was 0 on {THEN}: title",
        "dropped.example": "no longer supported",
        "late.example": f"not checked; was 100 on {THEN} · with release 1.0",
        "barred.example": "try tardir collect",
    }.items():
        expect(row(page, host)).to_contain_text(words)
    expect(panel_of(visit(site, "#host=barred.example"), "barred.example")).to_contain_text("tardir collect barred")
    expect(panel_of(visit(site, "#host=late.example"), "late.example")).to_contain_text("rests on 1.0, not on 2.0")


def test_back_undoes_what_can_be_seen(visit, site):
    page = visit(site)
    everyone = shown(page)
    page.get_by_role("searchbox").press_sequentially("foo")
    page.get_by_label("Show").select_option("healthy")
    assert shown(page) == ["food.com"]
    for close in (page.locator("#close").click, lambda: page.keyboard.press("Escape"), page.go_back):
        row(page, "food.com").click()
        panel = panel_of(page, "food.com")
        close()
        expect(panel).to_be_hidden()
    for hosts_before in (["goodfood.com", "food.com"], everyone):
        page.go_back()
        assert shown(page) == hosts_before
    row(page, "old.example").click()
    panel_of(page, "old.example").get_by_role("link", name="new.example", exact=True).click()
    panel_of(page, "new.example").locator("#close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.go_back()
    assert page.url == "about:blank"


def test_closing_a_host_that_a_link_came_to_stays_on_the_page(visit, site):
    page = visit(site, "#q=food&host=www.Food.com")
    panel_of(page, "food.com").press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert page.url.endswith("index.html#q=food")


def test_search_takes_addresses_and_every_failing_field(visit, site):
    page = visit(site)
    box = page.get_by_role("searchbox")
    for typed in ("www.food.com/one-pot-pasta/", "food.com/", " https://WWW.Food.com:443/a?b=c ", "food.com"):
        box.fill(typed)
        assert shown(page) == ["food.com"]
    assert "yields" not in row(page, "goodfood.com").text_content()
    for typed, found in {"Yields": ["goodfood.com"], "https://nowhere.org/": [], "www.foo": NAMES[1::-1]}.items():
        box.fill(typed)
        assert shown(page) == found
    box.press("Enter")
    assert "host=" not in page.url
    box.fill("goodf")
    box.press("Enter")
    expect(panel_of(page, "goodfood.com")).to_contain_text("Faults, by cause")
    expect(panel_of(visit(site, "#host=nowhere.org"), "nowhere.org")).to_contain_text("has no such host")
    assert len(shown(visit(site, "#show=%3Cb%3E&sort=constructor&view=x&host=../x"))) == 25


def test_hosts_are_ranked_by_each_cost_and_a_link_keeps_that(visit, site):
    for sorting, host, figure in (
        ("memory", "food.com", "9.0 MB"),
        ("CPU time", "slow.example", "150 ms"),
    ):
        page = visit(site, "#view=costs")
        page.get_by_role("link", name=sorting, exact=True).click()
        assert (shown(page)[0], row(page, host).locator(".note").inner_text()) == (host, figure)
    assert shown(visit(site, "#" + page.url.partition("#")[2]))[0] == "slow.example"


def test_the_tooltip_names_its_host_and_stays_in_the_window(visit, site):
    page = visit(site, viewport={"width": 390, "height": 480})
    tip = page.get_by_role("tooltip")
    bar = row(page, "new.example").locator("svg")
    bar.evaluate("bar => bar.scrollIntoView({block: 'end'})")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = bar.bounding_box()
    for share, text in (
        (0.1, f"old.example, {FIRST} Score 80 on {site.pages} page"),
        (0.99, f"new.example, {NOW} Score 100 on"),
    ):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 15)
        expect(tip).to_contain_text(text)
        expect(tip).to_be_in_viewport(ratio=1)
    page.evaluate("scrollBy(0, 54)")
    expect(page.locator("#tip:visible", has_text="new.example")).to_have_count(0)


def test_every_checked_release_has_figures_a_page(visit, site):
    releases = cells(visit(site, "#view=costs"), "#releases tbody tr")
    assert [[line[0], line[3]] for line in releases] == [["2.0", "20"], ["1.0", "5"], ["0.9", "3"]]
    assert releases[2][4:] == [str(3 * site.pages), "53.3", "50 ms", "5.0 MB", "0.50 J"]


def test_a_figure_from_another_release_says_so(visit, lab):
    for parser in (OLD, replace(NEW, id=OLD.id)):
        lab.add(NOW, parser, host="food.com", pages=1)
    page = visit(written(lab), "#view=costs&host=food.com")
    expect(panel_of(page, "food.com")).to_contain_text("Measured under 1.0")
    assert [line[2] for line in cells(page, "#releases tbody tr")] == [
        "1 host measured under 1.0, with the same code.",
        "",
    ]


def test_the_costs_of_the_counted_fields_stand_beside_those_of_all(visit, site):
    page = visit(site, "#view=costs&host=food.com")
    assert [(name, share) for name, _, share, _ in cells(page, "#steps tbody tr")] == [
        ("building a soup that nothing reads (avoidable)", "44%"),
        ("extracting the markup", "40%"),
        ("building the soup", "5%"),
        ("for the fields that you count", "89%"),
        ("nutrients()", "10%"),
        ("1 other field", "1%"),
        ("in all", "100%"),
    ]
    own = cells(panel_of(page, "food.com"), ".steps tbody tr")
    assert [line[1:3] for line in own] == [["40 ms", "80%"], ["10 ms", "20%"], *[["50 ms", "100%"]] * 2]


def test_coverage_agrees_with_the_pages_and_leads_to_the_hosts(visit, site):
    page = visit(site)
    page.get_by_role("link", name="Fields", exact=True).click()
    coverage = json.loads((site.out / "health.json").read_text())["coverage"]
    assert coverage["yields"] == {
        "pages": 5 * site.pages + 16,
        "given": 4 * site.pages + 16,
        "stated": 5 * site.pages + 16,
    }
    assert page.locator("[data-field]").count() == len(coverage)
    [[_, gap, _, missed, trend, stated, given]] = cells(page, '[data-field="yields"]')
    assert (gap, given, stated) == (*{1: ("4.8%", "95%"), 100: ("19.4%", "81%")}[site.pages], "100%")
    expect(page.locator("#fields thead")).to_contain_text(f"Gap since {THEN}")
    assert trend == {1: "no change", 100: "▲ larger by 19.4% of pages"}[site.pages]
    assert missed.startswith(f"1 host, {site.pages} page")
    page.locator('[data-field="yields"] a').click()
    assert shown(page) == ["goodfood.com"]
    expect(row(page, "goodfood.com")).to_contain_text(f"on {site.pages} of {site.pages} page")
    row(page, "goodfood.com").click()
    own = cells(panel_of(page, "goodfood.com"), ".coverage tr")
    assert ["yields", "0", str(site.pages), "", f"{site.pages} missed"] in own


def test_the_panel_folds_away_what_costs_nothing_and_says_whose_fault_it_is(visit, site):
    panel = panel_of(visit(site, "#host=goodfood.com"), "goodfood.com")
    expect(panel.get_by_text('author: the page says "Test kitchen"')).to_be_visible()
    expect(panel.get_by_text("reviews: AttributeError")).to_be_hidden()
    panel.get_by_text("1 cause at no cost").click()
    expect(panel.get_by_text("reviews: AttributeError")).to_be_visible()
    expect(panel.locator(".box").first).to_contain_text("Since when: ")
    commands = panel.locator("section > .copyable pre").all_inner_texts()
    assert [command.split()[1] for command in commands] == ["debug", "fix", "bisect"]
    expect(panel.locator("section", has_text="tardir bisect")).to_contain_text("many minutes")
    expect(panel).to_contain_text(f"tardir fix goodfood.com --content-date {NOW} --releases 2.0")


def test_the_panel_sets_the_witnesses_side_by_side_and_opens_the_rest(visit, lab):
    lab.add(NOW, NEW, host="food.com", page_changes={"record_id": "wrong-markup"}, ingredients=INGREDIENTS[:4])
    lab.add(NOW, NEW, host="goodfood.com", pages=60, failing=1, ingredients=[f"1{line}" for line in INGREDIENTS])
    page = visit(written(lab), "#host=food.com")
    expect(panel := panel_of(page, "food.com")).to_contain_text("The site's markup is at fault")
    expect(panel.locator(".sides td")).to_have_text([INGREDIENTS[4], "nothing"])
    expect(panel).to_contain_text("The site's markup lacks this too.")
    expect(panel.locator("section", has_text="On the site's side")).to_contain_text("letters/food.com.md")
    panel = panel_of(visit(lab, "#host=goodfood.com"), "goodfood.com")
    expect(panel).to_contain_text("1 small fault, under two points each")
    expect(last := panel.get_by_text(f"1{INGREDIENTS[4]}")).to_be_hidden()
    panel.get_by_text("2 more lines").click()
    expect(last).to_be_visible()
    expect(last.locator("mark")).to_have_text(f"1{INGREDIENTS[4]}".split()[0])
    expect(row(page, "goodfood.com")).to_have_attribute("data-tags", "healthy scored")


def test_the_panel_shows_the_site_s_side_known_issues_and_pruned_pages(visit, lab):
    lab.add(NOW, NEW, host="food.com", page_changes={"record_id": "no-time"}, total_time=MISSING, yields=MISSING)
    lab.add(NOW, NEW, host="goodfood.com", page_changes={"record_id": "pruned"})
    known = KnownIssue("food.com", "Reported upstream", date(2999, 1, 1), "yields", "https://example.com/1")
    panel = panel_of(visit(written(lab, known), "#host=food.com"), "food.com")
    expect(panel).to_contain_text("Known issue (yields) until 2999-01-01: Reported upstream https://example.com/1")
    expect(panel.locator("section", has_text="On the site's side")).to_contain_text("do not state: total_time.")
    page = visit(lab, "#host=goodfood.com")
    expect(panel_of(page, "goodfood.com")).to_contain_text("Not judged yet: 10 pages had been pruned")
    expect(row(page, "goodfood.com")).to_contain_text("10 pages not judged yet")


def test_a_page_about_some_hosts_says_so_and_names_those_without_a_score(visit, lab):
    for host in NAMES[:3]:
        lab.add(NOW, NEW, host=host, pages=int(host != "aged.example"))
    page = visit(written(lab, focus=["food.com", "aged.example", "late.example"]))
    expect(page.locator("#census")).to_contain_text("3 hosts that you named")
    expect(page.locator("#unscored")).to_have_text("Without a score: aged.example, late.example")
    page.locator("#unscored a").last.click()
    expect(panel_of(page, "late.example")).to_contain_text("not checked")


# The elements that show text, and whose content is wider than they are.
OVERFLOWING = """() => [...document.querySelectorAll("html, #panel, .tile, #news li, #news li *, nav")]
    .filter((box) => box.clientWidth && box.scrollWidth > box.clientWidth).map((box) => box.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("viewport", [PHONE, TABLET, DESKTOP], ids=lambda viewport: viewport["width"])
def test_the_chart_comes_first_and_nothing_is_cut_at_any_width(visit, site, viewport):
    page = visit(site, viewport=viewport, color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 28)"
    expect(page.locator("[data-host]").nth(5)).to_be_in_viewport(ratio=1)
    for view in ("costs", "fields", "", "news"):
        page.locator(f'nav [data-view="{view}"]').dispatch_event("click")
        assert page.evaluate(OVERFLOWING) == []
    task = page.locator("#todo li").first
    expect(task).to_be_in_viewport(ratio=1)
    expect(task).to_contain_text(re.compile(rf"\+80\s+goodfood.com .*site.py:7.*{site.pages} pages?", re.S))
    task.get_by_role("link").click()
    expect(panel_of(page, "goodfood.com")).to_contain_text("Each date")
    assert page.evaluate(OVERFLOWING) == []


def test_the_keyboard_never_leaves_a_row_under_the_axis(visit, site):
    page = visit(site, viewport=PHONE)
    page.keyboard.press("/")
    for key in ["ArrowDown"] * 18 + ["ArrowUp"] * 14:
        page.keyboard.press(key)
    focused, axis = page.locator("#chart :focus"), page.locator(".axis").bounding_box()
    assert axis["y"] == 0
    assert focused.bounding_box()["y"] >= axis["height"] - 1
    page.keyboard.press("Enter")
    panel_of(page, shown(page)[3]).press("Escape")
    expect(page.locator("[data-host] a").nth(3)).to_be_focused()


def test_a_check_of_one_host_leaves_no_two_counts_of_the_unchecked(visit, lab):
    for host in NAMES[:3]:
        lab.add(THEN, NEW, host=host, pages=1)
    lab.add(NOW, NEW, host=NAMES[0], pages=1)
    page = visit(written(lab))
    expect(page.locator("#broke")).to_contain_text("2 of 3 hosts have no result of 2026-01-01")
    assert "not checked" not in page.locator("header").inner_text() + page.locator("#news").inner_text()


def test_every_standing_break_is_listed_with_the_new_ones_first_and_a_partial_rise_is_no_mending(visit, lab):
    for host, day in (("food.com", THEN), ("goodfood.com", NOW)):
        lab.add(FIRST, NEW, host=host)
        lab.add(day, NEW, host=host, title=CRASH)
    lab.add(FIRST, NEW, host="old.example", **FOUR_FAULTS)
    lab.add(NOW, NEW, host="old.example", author=MISSING, image=MISSING)
    page = visit(written(lab))
    assert page.locator(":is(#broke, #mended) .count").all_text_contents() == ["2", "0"]
    expect(page.locator("#broke li:visible")).to_contain_text(
        ["goodfood.com 100 → 0 in title new", f"food.com 100 → 0 in title since {THEN}"]
    )
    page.get_by_text("1 better, but not mended").click()
    expect(page.locator("#mended li:visible")).to_contain_text("old.example 20 → 60")


def test_the_arrows_are_of_the_hosts_that_are_scored_now_and_releases_have_their_ratio(visit, lab):
    lab.add(FIRST, OLD, host="aged.example", duration=0.5)
    lab.add(THEN, OLD, host="aged.example", duration=0.5)
    lab.add(NOW, NEW, host="aged.example", pages=0)
    lab.add(THEN, OLD, host="food.com", duration=0.05)
    lab.add(NOW, OLD, host="food.com", duration=0.05)
    lab.add(NOW, NEW, host="food.com", duration=0.058)
    page = visit(written(lab), "#view=costs")
    expect(page.locator(".tile", has_text="CPU time")).to_contain_text("58 ms ▲ 16%")
    assert page.locator(".ratio").all_inner_texts() == [
        "1.16 times that of 1.0 on 1 host; may be the machine",
        "no earlier release on these pages",
    ]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_axis_always_has_the_newest_date(visit, demo, lab, width):
    for day in (FIRST, "2025-12-25", NOW):
        lab.add(day, NEW, host="food.com", pages=1)
    for reports, newest in ((demo, "2026-11-20"), (written(lab), NOW)):
        page = visit(reports, viewport={"width": width, "height": 700})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        labels = page.locator(".ticks i:not(.crowded)")
        expect(labels.last).to_have_text(newest)
        expect(labels.last).to_be_in_viewport(ratio=0.99)
        boxes = [label.bounding_box() for label in labels.all()]
        assert all(one["x"] + one["width"] <= other["x"] + 1 for one, other in pairwise(boxes))


def test_a_row_says_how_many_of_its_pages_fail(visit, lab):
    lab.add(NOW, NEW, host="food.com", pages=2, failing=1, title=CRASH)
    expect(row(visit(written(lab)), "food.com").locator("span.number")).to_have_text("1 of 2")


def test_a_host_that_was_last_seen_with_faults_shows_their_cause(visit, site):
    panel = panel_of(visit(site, "#host=aged.example"), "aged.example")
    expect(panel.locator("section", has_text=f"Faults on {THEN}")).to_contain_text("title: AttributeError at site.py:7")


def test_the_largest_gap_comes_first_and_a_missing_trend_says_why(visit, lab):
    lab.add(NOW, NEW, host="food.com", failing=2, author=MISSING, always={"yields": MISSING})
    lines = cells(page := visit(written(lab), "#view=fields"), "[data-field]")
    assert [line[0].split()[0] for line in lines[:3]] == ["yields", "author", "title"]
    expect(page.locator("#fields")).to_contain_text("no trend yet: only one date has results")
    lab.add(THEN, replace(OLD, fields=OLD.fields[:3]), host="food.com")
    trends = {line[0].split()[0]: line[4] for line in cells(visit(written(lab), "#view=fields"), "[data-field]")}
    assert (trends["title"], trends["yields"]) == ("no change", "nothing to compare")


def test_the_chart_is_one_stop_for_the_tab_key(visit, site):
    page = visit(site)
    page.keyboard.press("/")
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#broke :focus")).to_have_count(1)
    page.keyboard.press("Shift+Tab")
    expect(page.locator("[data-host] a").nth(1)).to_be_focused()


def test_search_finds_an_optional_field_and_says_when_the_filter_hides_a_match(visit, site):
    page = visit(site, "#show=healthy")
    page.get_by_role("searchbox").fill("Review")
    assert shown(page) == []
    page.get_by_role("link", name="The filter hides 1 more").click()
    assert shown(page) == ["goodfood.com"]
    expect(row(page, "goodfood.com")).to_contain_text("reviews, which costs no points")
    expect(page.locator("#filtered")).to_be_hidden()


def test_usable_pages_are_shown_only_to_a_team_that_requires_fields(visit, lab):
    lab.add(NOW, NEW, host="food.com", page_changes={"record_id": "no-time"}, failing=8, total_time=MISSING)
    lab.add(NOW, NEW, host="goodfood.com", failing=1, title=CRASH)
    lab.add(NOW, NEW, host="aged.example", pages=0)
    assert "usable" not in visit(written(lab)).locator("body").inner_text().lower()
    lab.set_team(required={"total_time"})
    page = visit(written(lab), viewport=PHONE)
    assert shown(page) == ["goodfood.com", "food.com", "aged.example"]
    page.get_by_role("link", name="55% of 20 pages have every field that you require").click()
    assert (shown(page), page.evaluate(OVERFLOWING)) == (["food.com", "goodfood.com", "aged.example"], [])
    assert row(page, "food.com").locator(".number, .note").all_inner_texts() == ["100", "0 of 10", "20%", "total_time"]
    row(page, "food.com").click()
    expect(panel_of(page, "food.com")).to_contain_text(
        "Pages with every field that you require: 2 of 10 pages. Lacking or wrong: total_time on 8."
    )


def test_the_panel_offers_an_entry_that_accepts_its_fault(visit, lab):
    lab.add(NOW, NEW, host="food.com", total_time=99)
    panel = panel_of(visit(written(lab), "#host=food.com"), "food.com")
    panel.get_by_text("Not a fault?").click()
    (file := lab.out / "known.toml").write_text(panel.locator("pre", has_text="[[accept]]").inner_text())
    lab.set_team(accepted=read_known_issues(file)[1])
    page = visit(written(lab), "#host=food.com")
    expect(panel_of(page, "food.com")).to_contain_text(
        "Accepted (total_time: wrong time): Our value is right On 10 pages"
    )
    assert fills(page, "food.com") == [TURQUOISE]


def test_text_from_pages_and_users_stays_text(visit, tardir, mirror):
    hostile = "</script><img/src=x/onerror=alert(1)>\"'"
    mirror.add(f"https://copykat.com/?q={hostile}", recipe(author={"name": f"<b>{hostile}"}, totalTime=None))
    mirror.add("https://figjar.com/soup", status=301, location="https://<img src=x>.example/")
    entry = f"[[issue]]\nhost = 'copykat.com'\nexpires = 2999-01-01\nreason = '''{hostile} '''"
    (tardir.folder / "known-issues.toml").write_text(entry)
    tardir.check(mirror.source, *hosts("copykat.com", "figjar.com"))
    page = visit(tardir, "#host=copykat.com")
    expect(page.get_by_role("dialog")).to_contain_text(f"/?q={hostile}")
    expect(page.locator("#todo")).to_contain_text(hostile)
    expect(page.locator('[data-host="figjar.com"]')).to_contain_text("moved to <img src=x>")
    assert page.locator("img").count() == 0


@needs_shared
def test_the_hostile_case_stays_text(visit, tardir):
    with shared_mirror("cases") as mirror:
        tardir.check(mirror.source, "--host=evolvingtable.com")
    [line] = tardir.pages
    page = visit(tardir, "#host=evolvingtable.com")
    expect(page.get_by_role("dialog")).to_contain_text(line["url"])
    assert "<b>" in line["url"]
    assert line["results"][RELEASE]["title"]
    assert page.locator("img, b:text-is('bold')").count() == 0
