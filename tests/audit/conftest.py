import gzip

import pytest

from benchmarks.proxy import Page, running_sites, running_squid
from tests.support.pages import ARTICLE, SHOWN_TIME, recipe

HOST = "copykat.com"


def page(text, **headers):
    return Page(text.encode(), headers={name.replace("_", "-"): value for name, value in headers.items()})


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    with running_sites([HOST, "figjar.com", "unknown.example"], tmp_path_factory.mktemp("sites")) as running:
        zipped = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
        running.pages = {f"/recipes/soup-{n}/": page(recipe(f"Soup {n}")) for n in range(12)} | {
            "/old/": page(recipe("Old soup"), Date="Tue, 03 Mar 2020 10:00:00 GMT", X_Cache="MISS from their-cdn"),
            "/cr%C3%A8me/": page(recipe("Crème")),
            "/zipped/": Page(gzip.compress(recipe("Zipped soup").encode()), headers=zipped),
            "/by-agent/": page(recipe("Agent soup"), Vary="User-Agent"),
            "/wrong/": page(recipe("Slow soup", body=SHOWN_TIME, totalTime=None)),
            "/about/": page(ARTICLE),
            "/moved": Page(b"", 301, {"Location": "/old/"}),
            "/left": Page(b"", 301, {"Location": running.url("figjar.com", "/old/")}),
            "/gone/": Page(b"Gone", 410),
        }
        yield running


@pytest.fixture(scope="module")
def squid(sites):
    with running_squid(sites) as running:
        yield running


@pytest.fixture
def write_index(tmp_path):
    def write(addresses):
        (tmp_path / "index.txt").write_text("".join(f"{address}\n" for address in addresses))
        return tmp_path / "index.txt"

    return write
