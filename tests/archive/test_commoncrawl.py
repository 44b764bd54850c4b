import json
import tracemalloc
from contextlib import closing
from itertools import pairwise

import pytest

from harness.archive import retries, warc
from harness.archive.refusals import RefusedError
from harness.archive.sources import cdx_api, commoncrawl, zipnum
from harness.archive.sources.cdx_rows import capture_from, key_of
from harness.archive.sources.commoncrawl import CommonCrawl
from harness.archive.sources.crawl_list import read_crawls
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError
from tests.support.mirror import HOST
from tests.support.pages import recipe
from tests.support.shared import ARCHIVE, needs_shared

both_routes = pytest.mark.parametrize("use_api", [False, True], ids=["index", "api"])


def test_both_routes_give_the_same_sample_of_at_most_100(mirror, sample):
    for host in (HOST, "a-b.example", "shop.a.example", "www1.a.example", "0.example", "b.example"):
        mirror.add_recipes(host, 130 if host == HOST else 5)
    assert len(sample()) == 100
    assert not mirror.asked("-index\\?")
    assert sample(use_api=True) == sample()
    assert mirror.asked("-index\\?")
    assert {end.capture.url.split("/")[2] for end in sample(pages=200)} == {HOST}
    assert len(sample(pages=200)) == 130


@both_routes
def test_revisits_and_redirects_that_only_the_record_names(mirror, sample, use_api):
    for day in ("2026-03-04", "2026-06-04"):
        mirror.add(f"https://{HOST}/kept", day=day)
    mirror.add(f"https://{HOST}/kept", status=304, mime="warc/revisit")
    mirror.add(f"https://{HOST}/never-seen", status=304, mime="warc/revisit")
    mirror.add(f"https://{HOST}/old", status=301, location="https://b.example/new", indexed=False)
    found = {end.capture.url.rpartition("/")[2]: end for end in sample(use_api)}
    assert found["kept"].body.timestamp == "20260604000000"
    assert found["never-seen"].content == "unresolved"
    assert (found["old"].content, found["old"].target) == ("migrated", "https://b.example/new")


@both_routes
def test_a_huge_host_is_capped_and_keeps_its_recipes(mirror, sample, monkeypatch, use_api):
    for module in (zipnum, cdx_api):
        monkeypatch.setattr(module, "MAX_ROWS", 3000)
    mirror.rows_per_block = 100
    for section, count in (("aa-news", 10_000), ("food/recipes", 400), ("sport", 10_000)):
        for n in range(count):
            mirror.add_row({"url": f"https://{HOST}/{section}/{n}"})
    for n in range(200):
        mirror.add_row({"url": f"https://{HOST}/food/recipes/{n}-old", "status": "301", "redirect": f"/sport/{n * 50}"})
    ends = sample(use_api)
    assert {end.content for end in ends} == {"retrieved"}
    assert {end.capture.url.split("/")[3] for end in ends} == {"food", "sport"}
    assert len(mirror.asked("cdx-")) < 100


@pytest.mark.parametrize(
    ("target", "key"),
    [
        ("/recette/cr%C3%A8me", "recette/cr%c3%a8me"),
        ("/recette/crème/", "recette/cr%c3%a8me"),
        ("/r/mom%27s-pie", "r/mom's-pie"),
        ("/r/%2541%20b%23c%25", "r/a%20b%23c%25"),
        ("/r/./x/../Pie?utm_source=A&b", "r/pie?b&utm_source=a"),
        (f"/r?PHPSESSID={'a1' * 16}&x=1", "r?x=1"),
        ("/?", ""),
    ],
)
def test_an_address_has_common_crawl_s_key(target, key):
    assert key_of(f"https://www.a.example{target}", "a.example") == f"example,a)/{key}"


def test_escaped_targets_are_found_on_a_huge_host(mirror, sample, monkeypatch):
    monkeypatch.setattr(zipnum, "MAX_ROWS", 300)
    mirror.rows_per_block = 20
    targets = ["/x/1500-cr%C3%A8me", "/x/2500-mom%27s-pie", "/x/3500?utm_source=feed"]
    for path in (*targets, *(f"/x/{n}" for n in range(5000))):
        mirror.add_row({"url": f"https://{HOST}{path}"})
    for n, target in enumerate(targets):
        mirror.add_row({"url": f"https://{HOST}/recipes/old-{n}", "status": "301", "redirect": target})
    assert {end.capture.url for end in sample(False)[:3]} == {f"https://{HOST}{target}" for target in targets}


@pytest.mark.slow
def test_memory_is_bounded_by_a_million_lines_of_cluster_index_and_a_million_captures(mirror, source):
    mirror.rows_per_block = 3000
    for n in range(3000):
        mirror.add_row({"url": f"https://{HOST}/p{n}"})
    folder = "cc-index/collections/CC-2026-12/indexes"
    _, first_line, _ = mirror.answer(f"/{folder}/cluster.idx", "bytes=0-999")
    place = first_line.partition(b"\t")[2]
    own = b"".join(b"example,a)/p%03d 20261204000000\t%s" % (n, place) for n in range(334))
    others = b"".join(b"org,site%07d)/a-page-somewhere 20261204000000\t%s" % (n, place) for n in range(1_000_000))
    mirror.files[f"{folder}/cluster.idx"] = own + others
    archive = source(hosts=[HOST, *(f"h{n}.example" for n in range(100))])
    tracemalloc.start()
    listing = archive.listing(HOST, archive.crawls()[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(listing.captures) == pytest.approx(zipnum.MAX_ROWS, rel=0.1)
    assert listing.look_up
    assert peak < 120e6


@pytest.mark.parametrize(
    "spoil",
    [
        lambda _, body, headers: (206, body[:-9], headers),
        lambda _, body, headers: (206, body[:40] + bytes(len(body) - 40), headers),
        lambda _, body, headers: (206, body[:-5] + bytes([body[-5] ^ 1]) + body[-4:], headers),
        lambda _, body, _headers: (200, body, {}),
        lambda *_: (403, b"", {}),
        lambda *_: (504, b"<html>", {}),
    ],
    ids=["short", "zeroed", "checksum", "range ignored", "403", "504"],
)
def test_a_bad_answer_is_never_cached_and_is_asked_for_again(mirror, source, sample, cache, spoil):
    mirror.add(f"https://{HOST}/soup")
    [end] = sample()
    mirror.tamper = lambda _path, *answer: spoil(*answer)
    with pytest.raises(ArchiveError):
        cache.fetch(HOST, end.body, source())
    assert len(mirror.asked("warc")) in (retries.ATTEMPTS, retries.ATTEMPTS_WHEN_FORBIDDEN)
    assert not list(cache.records())
    mirror.tamper = lambda _path, *answer: answer if len(mirror.asked("warc")) % 2 == 0 else spoil(*answer)
    assert cache.fetch(HOST, end.body, source()).page_id


def test_the_record_of_another_page_is_refused(mirror, source, sample, cache):
    mirror.add(f"https://{HOST}/soup")
    with pytest.raises(ArchiveError, match="gave a record of"):
        cache.fetch(HOST, sample()[0].body._replace(url=f"https://{HOST}/stew"), source())


def test_a_cut_line_from_the_api_is_asked_for_again(mirror, sample):
    mirror.add_recipes(HOST, 6)
    mirror.tamper = lambda _, status, body, headers: (
        status,
        body[:-20] if len(mirror.asked("page=")) == 1 else body,
        headers,
    )
    assert len(sample(use_api=True)) == 6


def test_common_crawl_itself_is_paced_and_told_who_asks(mirror, tmp_path, monkeypatch, waits):
    monkeypatch.setattr(commoncrawl, "INDEX_HOST", mirror.url)
    monkeypatch.setattr(commoncrawl, "DATA_HOST", mirror.url)
    mirror.add(f"https://{HOST}/soup", recipe())
    with closing(CommonCrawl(None, tmp_path, [HOST], False, 2, Budget())) as archive:
        archive.read(archive.listing(HOST, archive.crawls()[0]).captures[0], bytes)
    gaps = [later[2] - earlier[2] for earlier, later in pairwise(mirror.log[1:])]
    assert len(gaps) == 2
    assert min(gaps) >= 2 * 0.55  # Two machines share the rate.
    assert {headers["User-Agent"].partition("/")[0] for _, headers, _ in mirror.log} == {"tardir"}


@pytest.mark.parametrize("answer", [(200, b"[]", {}), (502, b"<html>", {})])
def test_the_last_good_list_of_crawls_stands_in_while_the_data_host_answers(mirror, source, answer):
    mirror.add(f"https://{HOST}/soup")
    good = source().crawls()
    mirror.tamper = lambda path, *usual: answer if "collinfo" in path else usual
    assert source().crawls() == good
    mirror.tamper = lambda *_: answer
    with pytest.raises(ArchiveDownError, match="cannot reach"):
        source().crawls()


@needs_shared
def test_the_readers_accept_what_the_real_service_sent(mirror, source):
    recorded = ARCHIVE / "recorded"
    crawls = read_crawls(collinfo := json.loads((recorded / "collinfo.json").read_text()))
    assert (len(crawls), crawls[0].id, crawls[-1].id) == (len(collinfo), "CC-MAIN-2025-33", "CC-MAIN-2008-2009")
    rows = [json.loads(line) for line in (recorded / "cdx-recorded.jsonl").read_text().splitlines()]
    captures = {int(row["offset"]): capture_from(row["timestamp"], row) for row in rows}
    for file in recorded.glob("record-*.warc.gz"):
        capture = captures[int(file.name.split("-")[2].partition(".")[0])]
        response = warc.read_response(file.read_bytes(), capture)
        assert capture.for_robots == ("robotstxt" in file.name)
        assert response.location == capture.location
        assert not response.truncated
        assert capture.is_redirect or b"<title>" in response.body

    empty, past_the_end, overloaded, page_count = (
        (answer["response_status_code"], answer["response_text"].encode(), {})
        for answer in json.loads((recorded / "index-special-answers.json").read_text())
    )

    def listed(page):
        mirror.tamper = lambda path, *_: page_count if "showNumPages" in path else page
        return cdx_api.CdxApi(source()._index, f"{mirror.url}/CC-2026-12-index").captures("commoncrawl.org")

    mirror.add(f"https://{HOST}/soup")
    assert listed(empty) == []
    assert len(listed((200, (recorded / "cdx-recorded.jsonl").read_bytes(), {}))) == len(rows)
    for refusal in (past_the_end, overloaded):
        with pytest.raises(RefusedError):
            listed(refusal)
