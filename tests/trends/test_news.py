"""Each change is dated, and told once."""

import json

import feedparser
import pytest

from tests.support.facts import CRASH, MISSING, environment

OLD, NEW = environment("1.0"), environment("2.0")
JAN, FEB, MAR, APR = (f"2026-0{month}-01" for month in range(1, 5))


def report(lab):
    """Gives the exit status, and the title of each entry of the feed by its id."""
    reports = lab.reports()
    status = reports.fail_on_break(reports.write_stored().data)
    feed = feedparser.parse((lab.out / "feed.xml").read_bytes())
    assert (feed.version, feed.bozo) == ("atom10", False)
    assert len({entry.id for entry in feed.entries}) == len(feed.entries)
    return status, {entry.id: entry.title for entry in feed.entries}


def listed(lab, kind):
    return [(found["date"], found["new"]) for found in json.loads((lab.out / "health.json").read_text())[kind]]


def test_a_break_is_new_on_its_own_date_only(lab):
    lab.add(JAN, OLD)
    lab.add(FEB, OLD, title=CRASH)
    status, entries = report(lab)
    assert (status, [*entries.values()], listed(lab, "broke")) == (1, ["a.example broke: 100 → 0"], [(FEB, True)])
    assert report(lab) == (0, entries)
    lab.add(MAR, OLD, crawl=FEB, title=CRASH)
    assert (report(lab), listed(lab, "broke")) == ((0, entries), [(FEB, False)])
    lab.add(APR, OLD, title=CRASH)
    assert report(lab) == (0, entries)


@pytest.mark.parametrize("crawl", [FEB, MAR])
def test_a_fuller_sample_only_confirms_a_break(lab, crawl):
    lab.add(JAN, OLD, pages=50)
    lab.add(FEB, OLD, pages=5, cut=True, title=CRASH)
    status, entries = report(lab)
    lab.add(MAR, OLD, pages=50, crawl=crawl, title=CRASH)
    assert (status, len(entries), report(lab), listed(lab, "broke")) == (1, 1, (0, entries), [(FEB, False)])


@pytest.mark.parametrize("changes", [{}, {"title": CRASH}])
def test_an_entry_keeps_its_id_when_a_date_between_is_checked_later(lab, changes):
    lab.add(JAN, OLD)
    lab.add(MAR, OLD, title=CRASH)
    _, entries = report(lab)
    lab.add(FEB, OLD, **changes)
    assert report(lab) == (0, entries)


def test_a_second_break_is_told_but_not_one_that_is_over(lab):
    for day, changes in ((JAN, {}), (FEB, {"title": CRASH}), (MAR, {})):
        lab.add(day, OLD, **changes)
    status, entries = report(lab)
    assert (status, [*entries.values()]) == (0, ["a.example is mended: 0 → 100", "a.example broke: 100 → 0"])
    lab.add(APR, NEW, crawl=MAR, yields=MISSING)
    status, later = report(lab)
    assert (status, len(later), entries.items() <= later.items()) == (1, 3, True)


def test_neither_chance_nor_a_partial_rise_is_in_the_feed(lab):
    lab.add(JAN, OLD, pages=1)
    lab.add(FEB, OLD, pages=1, title=CRASH)
    assert report(lab) == (0, {})
    lab.add(MAR, NEW, pages=1, crawl=FEB, yields=MISSING, image=MISSING)
    assert (report(lab), listed(lab, "mended"), listed(lab, "improved")) == ((0, {}), [], [(MAR, True)])


def test_a_control_character_from_a_site_leaves_the_feed_readable(lab):
    lab.add(JAN, OLD)
    lab.add(FEB, OLD, page_changes={"content": "migrated", "page_id": None, "target": "https://<b>\x01&.example/"})
    assert [*report(lab)[1].values()] == ["a.example broke: 100 → moved to <b> &.example"]
