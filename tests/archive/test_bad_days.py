"""Common Crawl at its own pace, on a clock that sleeping moves on at once."""

import json
import threading
import time

import pytest

from harness.archive import http
from harness.archive.estimates import FetchSize, time_to_fetch
from harness.archive.refusals import RefusedError
from harness.archive.selection import select
from harness.archive.sources import commoncrawl
from harness.archive.sources.crawl_list import crawls_named_in, read_crawls
from harness.archive.traffic import Traffic
from harness.budget import Budget, OutOfTimeError
from harness.errors import ArchiveDownError, ArchiveError
from tests.support.mirror import HOST, WINDOW
from tests.support.shared import ARCHIVE, needs_shared

MANY = [HOST, *(f"h{n}.example" for n in range(749))]
HOUR = 3600


@pytest.fixture
def paced(mirror, source, monkeypatch):
    monkeypatch.setattr(commoncrawl, "INDEX_HOST", mirror.url)
    monkeypatch.setattr(commoncrawl, "DATA_HOST", mirror.url)
    mirror.add_recipes(HOST, 6)
    return lambda *arguments, **named: source(*arguments, **named, url=None)


@pytest.fixture
def fetch(cache):
    """Fetches a sample as a run does, and gives what became of each page."""

    def outcomes(archive, before_pages=lambda: None):
        ends, found = select(HOST, archive, None, WINDOW, 100, cache).ends, []
        before_pages()
        for end in ends:
            try:
                found.append(bool(cache.fetch(HOST, end.body, archive).page_id))
            except ArchiveError as error:
                found.append(error)
        return found

    return outcomes


def spell(mirror, status, seconds=float("inf"), part="", headers=None):
    end = time.monotonic() + seconds
    mirror.tamper = lambda path, *answer: (
        (status, b"", headers or {}) if part in path and time.monotonic() < end else answer
    )


@pytest.mark.parametrize(
    "answer", [(504, b"<html>", {}), (403, b"", {}), (404, b"<html>", {}), (200, b'{"cut', {}), (200, b"", {})]
)
def test_a_failing_index_server_is_left_within_a_minute_and_for_the_run(mirror, paced, fetch, waits, caplog, answer):
    mirror.tamper = lambda path, *usual: answer if "-index?" in path else usual
    assert fetch(paced(use_api=True)) == [True] * 6
    assert sum(waits) < 60
    asked = mirror.asked(r"-index\?|collinfo")
    again = paced(use_api=True)
    again.listing("b.example", again.crawls()[0])
    assert mirror.asked(r"-index\?|collinfo") == asked
    assert caplog.text.count("reads the index files") == 1


def test_an_index_server_that_hangs_is_asked_twice(mirror, paced, fetch, waits, monkeypatch):
    archive, over = paced(use_api=True), threading.Event()
    archive.crawls()
    archive._index.timeout = 0.2

    def hang(path, *usual):
        if "-index?" in path:
            time.sleep(http.TIMEOUT)
            over.wait()
        return usual

    mirror.tamper = hang
    try:
        assert fetch(archive) == [True] * 6
    finally:
        over.set()
    assert len(mirror.asked(r"-index\?")) == 2
    assert sum(waits) < 60


@pytest.mark.parametrize("has_run_before", [False, True])
def test_the_data_host_names_the_crawls_when_the_index_server_cannot(mirror, paced, fetch, waits, has_run_before):
    known = list(paced(use_api=True).crawls()) if has_run_before else []
    mirror.rows["CC-MAIN-2026-50"] = mirror.rows["CC-2026-12"]
    page = b'<td><a href="CC-MAIN-2026-50/indexes/">CC-MAIN-2026-50</a> CC-MAIN-2009-2010 CC-MAIN-2026-99'

    def answer(target, wanted, usual=mirror.answer):
        if "collinfo" in target or "-index?" in target:
            return 504, b"", {}
        return (200, page, {}) if target == "/cc-index/collections/index.html" else usual(target, wanted)

    mirror.answer = answer
    archive = paced(use_api=True)
    assert (archive.crawls()[0].id, archive.crawls()[1:]) == ("CC-MAIN-2026-50", known)
    assert fetch(archive) == [True] * 6
    assert not mirror.asked(r"-index\?")
    assert sum(waits) < 60


@needs_shared
def test_the_dates_estimated_from_a_name_hold_the_true_ones():
    text = (ARCHIVE / "recorded/collinfo.json").read_text()
    true, estimated = {crawl.id: crawl for crawl in read_crawls(json.loads(text))}, crawls_named_in(text)
    assert len(estimated) == len(true) - 3
    assert all(c.first_day <= true[c.id].first_day and true[c.id].last_day <= c.last_day for c in estimated)


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_long_run_waits_out_a_spell_and_loses_no_page(mirror, paced, fetch, caplog, status, from_the_start):
    archive = paced(hosts=MANY)
    archive.crawls()
    if from_the_start:
        spell(mirror, status, 3 * HOUR)
    assert fetch(archive, lambda: from_the_start or spell(mirror, status, 3 * HOUR)) == [True] * 6
    assert len(mirror.log) < 70
    for said in ("Waiting up to 12 h", "Still waiting", "answers again, after 3 h"):
        assert said in caplog.text


@pytest.mark.parametrize("before", [2, 4, 10])
def test_a_stray_403_does_not_end_the_wait(mirror, paced, fetch, before):
    statuses = iter([503] * before + [403] + [503] * 10)

    def begin():
        mirror.tamper = lambda _, *usual: (status, b"", {}) if (status := next(statuses, 0)) else usual

    assert fetch(paced(hosts=MANY), begin) == [True] * 6


def test_the_wait_ends_with_the_budget_or_the_length_of_the_run(mirror, paced, fetch, waits):
    with pytest.raises(OutOfTimeError):
        fetch(paced(hosts=MANY, budget=Budget(HOUR)), lambda: spell(mirror, 503))
    assert 0.9 * HOUR < sum(waits) < HOUR
    waits.clear()
    spell(mirror, 503, 0)
    assert {type(error) for error in fetch(paced(hosts=MANY[:60]), lambda: spell(mirror, 503))} == {ArchiveDownError}
    assert sum(waits) == pytest.approx(60 * 100 * 0.56, rel=0.15)


def test_a_run_over_few_hosts_waits_once_it_has_gone_on_for_long(mirror, paced, fetch):
    assert fetch(paced(), lambda: time.sleep(HOUR) or spell(mirror, 503, HOUR / 2)) == [True] * 6


def test_a_long_run_that_opens_its_source_again_in_a_spell_waits(mirror, paced):
    budget = Budget()
    crawls = paced(budget=budget).crawls()
    time.sleep(HOUR)
    spell(mirror, 503, HOUR / 2)
    assert paced(budget=budget).crawls() == crawls


@pytest.mark.parametrize("part", ["", "warc"], ids=["everything", "records"])
@pytest.mark.parametrize(("hosts", "status", "said"), [([HOST], 503, "keeps refusing"), (MANY, 403, "has blocked")])
def test_a_small_or_blocked_run_stops_within_a_minute(mirror, paced, fetch, waits, part, hosts, status, said):
    last = fetch(paced(hosts=hosts), lambda: spell(mirror, status, part=part))[2]
    assert isinstance(last, ArchiveDownError)
    assert said in str(last)
    assert sum(waits) < 65


def test_a_block_costs_four_requests(mirror, paced, fetch):
    fetch(paced(hosts=MANY), lambda: mirror.log.clear() or spell(mirror, 403))
    assert len(mirror.log) == 4


def test_an_archive_that_never_answered_is_not_waited_for(mirror, paced, waits):
    spell(mirror, 503)
    with pytest.raises(ArchiveDownError, match="cannot reach"):
        paced(hosts=MANY).crawls()
    assert sum(waits) < 60


@pytest.mark.parametrize("status", [403, 503])
def test_one_record_that_is_always_refused_holds_up_no_long_run(mirror, paced, fetch, waits, status):
    mirror.add_row({"url": f"https://{HOST}/stew", "filename": "bad.warc.gz", "length": "9"})
    spell(mirror, status, part="bad.warc")
    [error] = [outcome for outcome in fetch(paced(hosts=MANY)) if outcome is not True]
    assert isinstance(error, RefusedError)
    assert sum(waits) < 60


def test_retry_after_is_honoured(mirror, paced, fetch):
    assert fetch(paced(), lambda: spell(mirror, 429, 39, headers={"Retry-After": "40"})) == [True] * 6
    assert len(mirror.asked("warc")) == 7


def test_the_plan_holds_for_a_304_that_searches_every_large_crawl(mirror, paced, cache, waits):
    days = [f"{2025 + n // 12}-{n % 12 + 1:02}-04" for n in range(24)]
    for day in days:
        mirror.add("https://b.example/", day=day)
    mirror.add(f"https://{HOST}/never-seen", status=304, mime="warc/revisit")
    for day in days:
        mirror.pad_cluster_index(f"CC-{day[:7]}", 1_000_000)
    archive = paced()
    estimate = time_to_fetch(FetchSize(1, 7, 0, 1, 23), Traffic(), archive.seconds_between_requests, has_crawls=True)
    assert len(select(HOST, archive, None, WINDOW, 100, cache).ends) == 7
    assert len({path for path, _ in mirror.asked("cluster.idx")}) == 24
    assert mirror.bytes_asked("cluster.idx") < 5e6
    assert estimate.usual < 20
    assert estimate.first / 2 < sum(waits) < estimate.first
