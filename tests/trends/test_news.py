"""Each change is dated, and told once."""

import json
import uuid
from dataclasses import replace
from datetime import datetime

import feedparser
import pytest

from harness.store.merging import merge_into
from tests.support.facts import CRASH, MISSING, Lab, environment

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
    assert (status, [*entries.values()], listed(lab, "broke")) == (
        1,
        ["a.example broke: 100 → 0 in title"],
        [(FEB, True)],
    )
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
    assert (status, [*entries.values()]) == (
        0,
        ["a.example is mended: 0 → 100 in title", "a.example broke: 100 → 0 in title"],
    )
    lab.add(APR, NEW, crawl=MAR, yields=MISSING)
    status, later = report(lab)
    assert (status, len(later), entries.items() <= later.items()) == (1, 3, True)


def test_the_feed_has_no_mending_of_a_break_that_it_never_told(lab):
    lab.add(JAN, OLD, pages=1)
    lab.add(FEB, OLD, pages=1, title=CRASH)
    assert report(lab) == (0, {})
    lab.add(MAR, NEW, pages=1, crawl=FEB)
    assert (report(lab), listed(lab, "broke"), listed(lab, "mended")) == ((0, {}), [], [(MAR, True)])


def test_a_break_that_is_half_mended_still_stands(lab):
    lab.add(JAN, OLD)
    lab.add(FEB, OLD, title=CRASH, yields=MISSING)
    _, entries = report(lab)
    lab.add(MAR, NEW, crawl=FEB, yields=MISSING)
    assert (report(lab), listed(lab, "broke"), listed(lab, "improved")) == ((0, entries), [(FEB, False)], [(MAR, True)])


def read_feed(lab, **changes):
    replace(lab.reports(), **changes).write_stored()
    return feedparser.parse((lab.out / "feed.xml").read_bytes())


def test_an_entry_lies_between_the_last_good_check_and_the_first_bad_one(lab):
    lab.add(JAN, OLD)
    lab.add(FEB, OLD, crawl=JAN)
    lab.add(MAR, OLD, title=CRASH)
    assert read_feed(lab).entries[0].summary == f"Between {FEB} and {MAR}, on 10 pages with 1.0: title."


def test_each_data_folder_has_a_feed_of_its_own_which_a_merge_leaves_alone(lab, tmp_path):
    lab.add(JAN, OLD)
    with Lab(tmp_path / "other") as other:
        other.add(JAN, OLD)
        own, others = read_feed(lab).feed.id, read_feed(other).feed.id
        merge_into(lab.store, other.store.path)
    assert read_feed(lab).feed.id == own != others


def test_updated_moves_with_each_new_entry_and_only_then(lab):
    both, times = environment("1.0", hosts=["a.example", "b.example"]), []
    for host in both.scrapers:
        lab.add(JAN, both, host=host)
        lab.add(FEB, both, host=host, title=CRASH)
        times += [datetime.fromisoformat(read_feed(lab).feed.updated) for _ in range(2)]
    assert times[0] == times[1] < times[2] == times[3]


@pytest.mark.parametrize(
    ("site_url", "links"), [(None, []), ("https://t.example/x/", ["https://t.example/x/index.html#host=a.example"])]
)
def test_no_link_is_relative(lab, site_url, links):
    lab.add(JAN, OLD)
    lab.add(FEB, OLD, title=CRASH)
    assert [link.href for link in read_feed(lab, site_url=site_url).entries[0].get("links", ())] == links


@pytest.mark.parametrize("window", [(JAN, FEB), (FEB, MAR), (JAN, MAR)])
def test_a_break_that_was_told_under_other_dates_is_not_told_again(lab, window):
    notice = json.dumps(["broke", "a.example", *window])
    lab.store.insert("notices", [(channel, 0, notice) for channel in ("feed", "exit")])
    for day, changes in ((JAN, {}), (FEB, {"title": CRASH}), (MAR, {"title": CRASH})):
        lab.add(day, OLD, **changes)
    status, entries = report(lab)
    old_id = uuid.uuid5(uuid.UUID("6f1d3c52-8a47-4be0-9d15-3e7c20b9a4f8"), "broke a.example {} {}".format(*window))
    assert (status, [*entries]) == (0, [old_id.urn])


def test_a_control_character_from_a_site_leaves_the_feed_readable(lab):
    lab.add(JAN, OLD)
    lab.add(FEB, OLD, page_changes={"content": "migrated", "page_id": None, "target": "https://<b>\x01&.example/"})
    assert [*report(lab)[1].values()] == ["a.example broke: 100 → moved to <b> &.example"]
