import base64
import gzip
import io
import json
import shutil
import zipfile

import pytest

from harness.archive.compression import compress, zstd
from harness.archive.warc import make_record
from harness.errors import UsageError
from tests.support.mirror import HOST
from tests.support.pages import recipe, record

URLS = [f"https://{HOST}/soup-{n}" for n in range(3)]
PAGES = [(url, recipe(f"Crème {url}")) for url in URLS]
RECORDS = [record(url, page, gzip=False) for url, page in PAGES]


def arc_records():
    def arc(url, kind, body):
        return f"{url} 127.0.0.1 20261204000000 {kind} {len(body)}\n".encode() + body + b"\n"

    yield arc("filedesc://a.arc", "text/plain", b"1 0 tests\nURL IP-address Archive-date Content-type Archive-length\n")
    yield arc(f"dns:{HOST}", "text/dns", b"20261204000000\n")
    for url, page in PAGES:
        yield arc(url, "text/html", b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + page.encode())


def wacz(members=None, method=zipfile.ZIP_STORED):
    members = members or {
        "archive/a.warc": RECORDS[0],
        "archive/b.warc.gz": b"".join(map(compress, RECORDS[1:])),
        "indexes/index.cdx.gz": compress(b"a row"),
        "datapackage.json": b"{}",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return file.getvalue()


def zst_with_dictionary(pack=bytes):
    dictionary = zstd.train_dict(RECORDS * 30, 2000)
    frame = pack(dictionary.dict_content)
    start = b"\x5d\x2a\x4d\x18" + len(frame).to_bytes(4, "little") + frame
    return start + b"".join(zstd.compress(each, zstd_dict=dictionary) for each in RECORDS)


def entry(url, text="", *, status=200, method="GET", at="2026-12-04T10:00:00.123Z", headers=None, **more):
    content = {"mimeType": "text/html", "text": text, **more.pop("content", {})}
    headers = [{"name": name, "value": value} for name, value in (headers or {}).items()]
    response = {"status": status, "headers": headers, "content": content, "redirectURL": ""}
    return {"startedDateTime": at, "request": {"method": method, "url": url}, "response": response, **more}


def har(*entries):
    return json.dumps({"log": {"entries": entries or [entry(*page) for page in PAGES]}}, ensure_ascii=False)


def resources():
    kinds = [(url, page, "text/html") for url, page in PAGES]
    kinds += [(f"urn:rendered:{URLS[0]}", recipe(), "text/html"), (f"https://{HOST}/picture", "PNG", "image/png")]
    return b"".join(
        make_record("resource", url, "2026-12-04T00:00:00Z", body.encode(), [("Content-Type", kind)])
        for url, body, kind in kinds
    )


FORMATS = {
    "a.arc": lambda: b"".join(arc_records()),
    "a.arc.gz": lambda: b"".join(map(gzip.compress, arc_records())),
    "a.wacz": wacz,
    "deflated.WACZ": lambda: wacz(method=zipfile.ZIP_DEFLATED),
    "nested.wacz": lambda: wacz({"crawl.wacz": wacz()}),
    "whole.warc.zst": lambda: zstd.compress(b"".join(RECORDS)),
    "frames.warc.zst": lambda: b"".join(map(zstd.compress, RECORDS)),
    "dictionary.warc.zst": zst_with_dictionary,
    "packed-dictionary.warc.zst": lambda: zst_with_dictionary(zstd.compress),
    "a.har": lambda: har().encode(),
    "bom.har": lambda: har().encode("utf-8-sig"),
    "resources.warc": resources,
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_pages_under_lasting_names(folder, read, cache, caplog, tmp_path, name):
    (folder / name).write_bytes(FORMATS[name]())
    assert read() == PAGES
    shutil.rmtree(tmp_path / "listings")
    assert read(folder / name) == PAGES
    assert len(list(cache.records())) == len(PAGES)
    assert not caplog.text


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("spoil", [lambda b: b[:-60], lambda b: b[:20], lambda _: b"", lambda _: b"junk " * 99])
def test_a_damaged_archive_is_named_and_gives_no_wrong_page(folder, read, caplog, name, spoil):
    (folder / "other.warc.gz").write_bytes(record("https://b.example/"))
    (folder / name).write_bytes(spoil(FORMATS[name]()))
    assert set(found := read()) <= set(PAGES)
    assert name in caplog.text or found == PAGES  # A nested WACZ is found whole in a cut one.


def test_a_source_that_is_all_damage_is_refused_and_not_taken_for_a_host_without_pages(folder, read):
    (folder / "a.har").write_text(har()[:-9])
    with pytest.raises(UsageError, match="that can be read"):
        read()


def test_one_damaged_member_of_a_wacz_costs_only_itself(folder, read, caplog):
    (folder / "a.wacz").write_bytes(wacz({"a.warc.gz": compress(RECORDS[0])[:300], "b.warc": b"".join(RECORDS[1:])}))
    assert read() == PAGES[1:]
    assert "is damaged in a.warc.gz" in caplog.text


def test_a_har_as_browsers_write_it(folder, read, caplog):
    page, at = recipe("Crème"), f"https://{HOST}/".__add__
    latin = {"Content-Type": "text/html; charset=latin-1", "Content-Encoding": "br", "Content-Length": "99999"}
    entries = [
        entry(at("decoded"), page, headers=latin),
        entry(
            at("raw"), base64.b64encode(page.encode("latin-1")).decode(), headers=latin, content={"encoding": "base64"}
        ),
        entry(at("cached"), page, status=304),
        entry(at("old"), status=301, headers={"location": "/decoded"}),
        entry(at("gone"), status=404),
        entry(at("in-time"), page, at="2026-12-09T01:00:00+02:00"),
        entry(at("too-late"), page, at="2026-12-08T23:00:00-02:00"),
        entry(at("without-content")),
        entry(at("aborted"), status=0),
        entry(at("form"), page, method="POST"),
        entry(at("api"), status=401, _resourceType="xhr"),
        {"request": None},
    ]
    (folder / "a.har").write_bytes(har(*entries).encode())
    pages = [(at(name), page) for name in ("cached", "decoded", "in-time", "raw")]
    assert read() == sorted([*pages, (at("gone"), "failed")])
    assert "has no content for 1 of its pages" in caplog.text
    assert "damaged in 1 of its entries" in caplog.text
