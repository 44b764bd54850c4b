import json
from contextlib import closing

import pytest

from harness.archive import memo
from harness.archive.candidates import is_fresher
from harness.archive.selection import select
from harness.archive.sources.choice import SourceChoice
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Listing
from harness.budget import Budget
from harness.records.content import Capture
from harness.store.old_values import upgrade_listings
from tests.support.mirror import HOST, WINDOW
from tests.support.pages import recipe, record, saved_pages

ROBOTS = f"https://{HOST}/robots.txt"


@pytest.fixture
def from_source(tmp_path, cache):
    def selected(text):
        choice = SourceChoice.parse(str(text))
        with closing(choice.open(tmp_path / "data", WINDOW.last_day, [HOST], 1, Budget())) as source:
            return select(HOST, source, None, WINDOW, 100, cache)

    return selected


@pytest.mark.parametrize(
    ("statuses_by_month", "chosen"),
    [
        ({12: [403] * 6, 11: [200] * 12}, 11),
        ({12: [401, 403, 429] * 3 + [200], 11: [200]}, 11),
        ({12: [403] * 8 + [200], 11: [200] * 12}, 12),
        ({12: [503] * 6, 11: [200] * 12}, 12),
        ({12: [403] * 6, 11: [404], 10: [200] * 5}, 10),
        ({12: [403], 11: [403] * 6, 10: [429] * 6}, 11),
    ],
)
def test_a_wall_is_chosen_only_if_no_other_crawl_is_left(mirror, selection, statuses_by_month, chosen):
    for month, statuses in statuses_by_month.items():
        for n, status in enumerate(statuses):
            mirror.add(f"https://{HOST}/soup-{n}", status=status, day=f"2026-{month}-04")
    assert (selection().crawl, selection().barred) == (f"CC-2026-{chosen}", False)


def test_a_wall_hides_nothing_in_a_source_without_crawls(tmp_path, from_source):
    walls = [record(f"https://{HOST}/{n}x", status=403, day=f"2026-{10 + n % 2 * 2}-04") for n in range(12)]
    (file := tmp_path / "a.warc.gz").write_bytes(b"".join(walls))
    assert [end.capture.moment[:10] for end in from_source(file).ends] == ["2026-12-04"] * 6
    file.write_bytes(b"".join(walls) + record(f"https://{HOST}/soup", recipe(), day="2026-06-04"))
    assert [end.content for end in from_source(file).ends] == ["retrieved"]


def test_a_wall_gives_way_between_collected_and_archived_pages():
    pages = Listing(WHOLE_ARCHIVE, [Capture(f"https://{HOST}/soup", "20261101000000", 200)])
    later_wall = Listing(WHOLE_ARCHIVE, [Capture(f"https://{HOST}/soup", "20261201000000", 403)])
    assert is_fresher(pages, later_wall)
    assert not is_fresher(later_wall, pages)


@pytest.mark.parametrize("use_api", [False, True], ids=["index", "api"])
@pytest.mark.parametrize(
    ("rows", "barred"),
    [
        ([(ROBOTS, 200, "2026-06-04")], True),
        ([(ROBOTS, 200, "2026-12-04"), (f"https://{HOST}/soup", 200, "2025-06-04")], False),
        ([(ROBOTS, 200, "2026-12-04"), (f"https://{HOST}/soup", 200, "2023-06-04")], True),
        ([(ROBOTS, 200, "2023-06-04")], False),
        ([(ROBOTS, 404, "2026-12-04")], False),
        ([(f"https://www1.{HOST}/robots.txt", 200, "2026-12-04")], False),
    ],
)
def test_a_host_with_only_its_robots_txt_is_barred(mirror, selection, use_api, rows, barred):
    mirror.add("https://b.example/")
    for url, status, day in rows:
        mirror.add(url, status=status, day=day)
    assert [selection(use_api).barred for _first_and_remembered in range(2)] == [barred, barred]


def test_warc_files_and_pywb_tell_a_barred_host(tmp_path, mirror, from_source):
    (tmp_path / "a.warc.gz").write_bytes(record(ROBOTS, "Disallow: /", headers={"Content-Type": "text/plain"}))
    assert from_source(tmp_path / "a.warc.gz").barred
    row = {"url": ROBOTS, "timestamp": "20261204000000", "status": "200", "mime": "text/plain"}
    mirror.tamper = lambda *_: (200, json.dumps(row).encode(), {})
    assert from_source(f"pywb+{mirror.url}").barred
    saved = from_source(saved_pages(tmp_path / "saved", {HOST: [recipe()]}))
    assert (saved.barred, saved.of_saved_files) == (False, True)


def test_listings_without_robots_rows_are_not_made_again(mirror, selection, tmp_path):
    mirror.add(ROBOTS)
    mirror.add("https://b.example/soup")
    selection(), selection(host="b.example")
    for file in tmp_path.rglob("*.example.json.gz"):
        memo.remember(file, memo.recall(file)[:2])
    upgrade_listings(tmp_path / "listings-False")
    mirror.log.clear()
    assert len(selection(host="b.example").ends) == 1
    assert not selection().ends
    assert not mirror.asked("cc-index")
