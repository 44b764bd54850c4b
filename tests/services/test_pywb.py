import json
import socket

import pytest

from harness.errors import TardirError
from harness.services import pywb, warc_index
from tests.support.services import get, unused_address, write_page


def indexed(url):
    rows = get(f"{url}/cdx", url="example.com/*", output="json").text.splitlines()
    return [json.loads(row)["url"] for row in rows]


@pytest.mark.slow
def test_pages_are_replayed_in_place_and_nothing_else_is(tmp_path, monkeypatch):
    monkeypatch.setattr(warc_index, "FILES_PER_CALL", 2)
    monkeypatch.setenv("http_proxy", f"http://{unused_address()}")
    monkeypatch.setenv("no_proxy", "")
    pages = {f"https://example.com/{number}": f"served {number}".encode() for number in range(3)}
    warcs = [
        write_page(tmp_path / f"crème {number}/page.warc.gz", url, body, rendered=b"rendered")
        for number, (url, body) in enumerate(pages.items())
    ]
    with pywb.serving(warcs, tmp_path / "work") as url, socket.create_server(("127.0.0.1", 0)) as live_site:
        assert indexed(url) == list(pages)
        assert {page: get(f"{url}/2025id_/{page}").content for page in pages} == pages
        live = f"http://127.0.0.1:{live_site.getsockname()[1]}/"
        assert get(f"{url}/2025id_/{live}").status_code == 404
        assert get(f"{url.removesuffix('pages')}live/id_/{live}").status_code == 404
        live_site.setblocking(False)
        with pytest.raises(BlockingIOError):
            live_site.accept()
    assert not list((tmp_path / "work").rglob("*.warc.gz"))


@pytest.mark.slow
def test_damaged_files_are_named_and_the_rest_is_served(tmp_path, capsys):
    good = write_page(tmp_path / "good.warc.gz", "https://example.com/good", b"good")
    cut = write_page(tmp_path / "cut.warc.gz", "https://example.com/cut", b"cut")
    cut.write_bytes(cut.read_bytes()[:-20])
    empty = tmp_path / "empty.warc.gz"
    empty.touch()
    undated = write_page(tmp_path / "undated.warc.gz", "https://example.com/undated", b"undated", date="some day")
    damaged = [cut, empty, undated, tmp_path / "gone.warc.gz"]
    with pywb.serving([*damaged, good], tmp_path / "work") as url:
        assert indexed(url) == ["https://example.com/good"]
    warnings = capsys.readouterr().err
    assert [warnings.count(path.name + ":") for path in (*damaged, good)] == [1, 1, 1, 1, 0]


@pytest.mark.slow
def test_a_second_start_reads_only_what_changed(tmp_path, monkeypatch):
    kept, changed, removed = (
        write_page(tmp_path / f"{name}.warc.gz", f"https://example.com/{name}", b"page")
        for name in ("kept", "changed", "removed")
    )
    with pywb.serving([kept, changed, removed], tmp_path / "work") as url:
        assert len(indexed(url)) == 3
    write_page(changed, "https://example.com/another", b"another page")
    read = []
    monkeypatch.setattr(warc_index, "_is_whole", lambda path: read.append(path) or True)
    with pywb.serving([kept, changed], tmp_path / "work") as url:
        assert indexed(url) == ["https://example.com/another", "https://example.com/kept"]
    assert read == [changed]


def test_without_a_readable_page_there_is_nothing_to_serve(tmp_path):
    with pytest.raises(TardirError, match="no pages"), pywb.serving([tmp_path / "gone.warc.gz"], tmp_path):
        pass
