import gzip
import zlib

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

from harness.archive.warc import MAX_BODY
from harness.errors import UsageError
from harness.page import recognition
from tests.support.mirror import HOST
from tests.support.pages import ARTICLE, recipe, record, saved_pages

URL = f"https://{HOST}/soup"
PAGE = recipe("Crème brûlée")


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:100], body[100:], b""))


BODIES = {
    "plain": (PAGE.encode(), {}),
    "chunked": (chunked(PAGE.encode()), {"Transfer-Encoding": "chunked"}),
    "gzip": (gzip.compress(PAGE.encode()), {"content-encoding": "gzip"}),
    "both": (chunked(gzip.compress(PAGE.encode())), {"Transfer-Encoding": "Chunked", "Content-Encoding": "gzip"}),
    "deflate": (zlib.compress(PAGE.encode()), {"Content-Encoding": "deflate"}),
    "brotli": (brotli.compress(PAGE.encode()), {"Content-Encoding": "br"}),
    "decoded by a browser": (PAGE.encode(), {"Content-Encoding": "br", "Transfer-Encoding": "chunked"}),
    "decoded by Common Crawl": (PAGE.encode(), {"X-Crawler-Content-Encoding": "gzip"}),
    "latin-1": (PAGE.encode("latin-1"), {"Content-Type": "text/html; charset=ISO-8859-1"}),
    "utf-16": (PAGE.encode("utf-16"), {}),
    "stray line break": (b"\r\n" + PAGE.encode("utf-8-sig"), {}),
}


@pytest.mark.parametrize("packing", ["plain", "by record", "as a whole"])
@pytest.mark.parametrize("form", BODIES)
def test_every_way_to_write_a_warc_gives_the_same_text(folder, read, form, packing):
    body, headers = BODIES[form]
    by_record = packing == "by record"
    records = record(URL, kind="request", gzip=by_record) + record(URL, body, headers=headers, gzip=by_record)
    name = "a.warc" if packing == "plain" else "a.warc.gz"
    (folder / name).write_bytes(gzip.compress(records) if packing == "as a whole" else records)
    assert read() == [(URL, PAGE)]


def test_wget_puts_the_address_in_angle_brackets(folder, read):
    (folder / "a.warc").write_bytes(record(URL, PAGE, gzip=False).replace(URL.encode(), f"<{URL}>".encode()))
    assert read() == [(URL, PAGE)]


def test_the_copies_that_wget_leaves_do_not_hide_its_warc(folder, read):
    saved_pages(folder, {HOST: [ARTICLE]})
    (folder / "a.warc.gz").write_bytes(record(URL, PAGE))
    assert read() == [(URL, PAGE)]


def test_a_record_cut_anywhere_in_its_headers_lends_no_page_its_address(folder, read):
    cut, whole = record(f"{URL}1", PAGE, gzip=False), record(URL, recipe("Stew"), gzip=False)
    for length in range(9, cut.index(b"HTTP/1.1"), 3):
        (folder / "a.warc").write_bytes(cut[:length] + whole)
        assert read() == [(URL, recipe("Stew"))], cut[:length]


def test_a_revisit_stands_for_the_earlier_page(folder, read):
    (folder / "a.warc.gz").write_bytes(record(URL, PAGE, day="2026-01-01") + record(URL, kind="revisit"))
    assert read() == [(URL, PAGE)]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: record(URL, ARTICLE), "not-recipe"),
        (lambda: record(URL, "<p>Soups</p>" * 7000 + "</html>"), "too-large"),
        (lambda: record(URL, "<div>Soups" * 300 + "</html>"), "too-large"),
        (lambda: record(URL, "<br>" * 100_001 + "</html>"), "too-large"),
        (lambda: record(URL, PAGE[:-200], WARC_Truncated="length"), "truncated"),
        (lambda: record(URL, PAGE[:-200], headers={"Content-Length": "99999"}), "truncated"),
        (lambda: record(URL, gzip.compress(PAGE.encode())[:40], headers={"Content-Encoding": "gzip"}), "truncated"),
        (lambda: record(URL, PAGE[:400]), "truncated"),
        (lambda: record(URL, PAGE.encode().ljust(2**20)), "truncated"),
        (lambda: record(URL, PAGE.encode().ljust(MAX_BODY + 1)), "too-large"),
        (lambda: record(URL, PAGE.encode().ljust(3 * MAX_BODY), gzip=False), "too-large"),
        (lambda: record(URL, gzip.compress(bytes(2**20)) * 2000, headers={"Content-Encoding": "gzip"}), "too-large"),
        (
            lambda: record(URL, brotli.compress(bytes(2**28), quality=1), headers={"Content-Encoding": "br"}),
            "too-large",
        ),
    ],
)
def test_pages_that_are_skipped(folder, read, make, reason):
    (folder / "a.warc").write_bytes(make())
    assert read() == [(URL, reason)]


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    "damage", [lambda r: r[: len(r) // 2], lambda r: r[:30], lambda r: b"junk" * 50, lambda r: r[:-150] + r[-50:]]
)
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_damaged_file_is_named_and_the_rest_is_used(folder, read, caplog, zipped, damage, position):
    records = [record(f"{URL}{n}", PAGE, gzip=zipped) for n in range(3)]
    records[position] = damage(records[position])
    file = folder / ("a.warc.gz" if zipped else "a.warc")
    file.write_bytes(b"".join(records))
    assert read() == [(f"{URL}{n}", PAGE) for n in range(3) if n != position]
    assert f"{file} is damaged" in caplog.text


def test_saved_pages(folder, read):
    linked = recipe(head="<LINK href='/soup?a=1&amp;b=2' rel=canonical>")
    elsewhere = recipe(head='<link rel="canonical" href="https://b.example/x">')
    saved_pages(folder / "test_data", {"www.A.example": [linked, linked + " ", elsewhere], "notes": [PAGE]})
    # Upstream's test pages are in UTF-8, whatever they say.
    mislabelled = recipe("Żurek", head='<meta charset="iso-8859-2">')
    (folder / "test_data/www.A.example/my soup.testhtml").write_bytes(mislabelled.encode())
    assert read() == [
        (f"https://{HOST}/my%20soup", mislabelled),
        (f"https://{HOST}/page-2", elsewhere),
        (f"{URL}?a=1&b=2", linked),
        (f"{URL}?a=1&b=2", linked + " "),
    ]


def test_a_file_that_changes_is_read_again(folder, read):
    for page in (PAGE, recipe("Stew")):
        (folder / "a.warc.gz").write_bytes(record(URL, page))
        assert read() == [(URL, page)]


def test_a_folder_with_nothing_to_read_is_refused(read):
    with pytest.raises(UsageError, match="holds no web archive"):
        read()


def test_the_cache_holds_standard_records_and_mends_itself(folder, read, cache, caplog):
    (folder / "a.warc.gz").write_bytes(record(URL, PAGE.encode("utf-16")))
    read()
    [file] = cache.records()
    with file.open("rb") as stream:
        found = [(r.rec_type, r.content_stream().read()) for r in ArchiveIterator(stream, check_digests="raise")]
    assert found == [("response", PAGE.encode("utf-16")), ("conversion", PAGE.encode())]
    file.write_bytes(file.read_bytes()[:100])
    assert read() == [(URL, PAGE)]
    assert "fetching it again" in caplog.text


def test_a_page_is_recognised_once_for_each_version_of_the_rules(folder, read, monkeypatch):
    (folder / "a.warc.gz").write_bytes(record(URL, PAGE.encode("utf-16")))
    calls, recognise = [], recognition.is_recipe
    monkeypatch.setattr(recognition, "is_recipe", lambda text: calls.append(text) or recognise(text))
    assert read() == read()
    assert len(calls) == 1
    monkeypatch.setattr(recognition, "VERSION", recognition.VERSION + 1)
    assert read() == [(URL, PAGE)]
    assert len(calls) == 2
