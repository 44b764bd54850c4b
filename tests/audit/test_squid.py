"""A real squid as a source. Whatever it is asked, the sites behind it must hear nothing."""

import json
from contextlib import closing, contextmanager

import pytest

from benchmarks.proxy import BUMP_ALL, running_squid
from harness.archive.sources.choice import SourceChoice
from harness.archive.sources.squid import Squid
from harness.archive.traffic import Traffic
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError, UsageError
from tests.support.running import RELEASE

pytestmark = pytest.mark.needs("squid")
HOST = "copykat.com"


@contextmanager
def unheard(sites):
    before = sites.connections, sites.requests
    yield
    assert (sites.connections, sites.requests) == before


@pytest.fixture
def source_of(monkeypatch):
    def open_source(proxy, url=None, user_agent=None, accept_encoding=None):
        monkeypatch.setenv("TARDIR_SQUID_CA", str(proxy.certificate))
        return closing(Squid(url or proxy.url, {}, user_agent, accept_encoding, Budget(), Traffic()))

    return open_source


def test_audit_and_healthcheck_read_the_cache_alone(tardir, sites, squid, write_index):
    paths = ["/old/", "/crème/", "/zipped/", "/wrong/", "/about/", "/moved", "/left", "/gone/", "/recipes/soup-1/"]
    crawled = [sites.url(HOST, path) for path in paths]
    crawled += [sites.url(HOST, "/recipes/soup-2/", "http"), sites.url("unknown.example", "/old/")]
    squid.crawl(crawled)
    squid.crawl([sites.url(HOST, "/recipes/soup-4/")])
    others = [sites.url(HOST, "/recipes/soup-4?utm_source=x"), sites.url(HOST, "/recipes/soup-3/")]
    options = ["--index", write_index(crawled + others), "--source", f"squid+{squid.url.replace('//', '//me:secret@')}"]
    # Were the environment's proxies heeded, a request would reach the sites.
    detour = sites.url("127.0.0.1", "", "http")
    env = {"TARDIR_SQUID_CA": str(squid.certificate), "NO_PROXY": HOST, "http_proxy": detour, "https_proxy": detour}
    with unheard(sites):
        shown = tardir("audit", *options, "--releases", RELEASE, env=env).stdout
    lines = [json.loads(line) for line in (tardir.out / "audit.jsonl").read_text().splitlines()]
    assert sorted(line["indexed"] for line in lines) == sorted(crawled + others)
    by_path = {line["indexed"].split("/", 3)[3]: line for line in lines if line["host"] == HOST}
    assert {path: line["results"][RELEASE]["title"] for path, line in by_path.items() if line["results"]} == {
        "old/": "Old soup",
        "moved": "Old soup",
        "crème/": "Crème",
        "zipped/": "Zipped soup",
        "wrong/": "Slow soup",
        "recipes/soup-1/": "Soup 1",
        "recipes/soup-4?utm_source=x": "Soup 4",
        "recipes/soup-2/": "Soup 2",
    }
    assert {path: line["skipped"] or line["content"] for path, line in by_path.items() if not line["results"]} == {
        "about/": "not-recipe",
        "left": "migrated",
        "gone/": "failed",
        "recipes/soup-3/": "absent",
    }
    assert by_path["old/"]["captured"] == "2020-03-03T10:00:00Z"
    assert [path for path, line in by_path.items() if line["faults"]] == ["wrong/"]
    assert f"{HOST}: 1 of 8 wrong\n  1 × total_time" in shown
    assert "1 on a host that the library lacks: unknown.example (1)" in shown

    with unheard(sites):
        tardir(
            "healthcheck",
            *options,
            "--releases",
            RELEASE,
            "--host",
            HOST,
            env={"TARDIR_SQUID_CA": env["TARDIR_SQUID_CA"]},
        )
    assert len([page for page in tardir.pages if page["results"]]) == 7
    assert min(page["captured"] for page in tardir.pages) == "2020-03-03T10:00:00Z"
    assert not [file for file in tardir.out.rglob("*") if file.is_file() and b"secret" in file.read_bytes()]


def test_the_crawlers_headers_find_pages_that_vary(sites, squid, source_of):
    by_agent, zipped, with_brotli = (
        sites.url(host, path)
        for host, path in (("figjar.com", "/by-agent/"), ("figjar.com", "/zipped/"), ("unknown.example", "/zipped/"))
    )
    squid.crawl([by_agent, zipped], {"User-Agent": "Radar/1", "Accept-Encoding": "gzip"})
    squid.crawl([with_brotli], {"Accept-Encoding": "gzip, deflate, br"})
    with unheard(sites), source_of(squid) as usual, source_of(squid, None, "Radar/1", "gzip") as own:
        assert [bool(usual.look_up(url)) for url in (by_agent, zipped, with_brotli)] == [False, False, True]
        assert [bool(own.look_up(url)) for url in (by_agent, zipped, with_brotli)] == [True, True, False]


def test_a_proxy_that_only_tunnels_is_refused(sites, source_of):
    with (
        running_squid(sites, "") as proxy,
        source_of(proxy) as source,
        unheard(sites),
        pytest.raises(ArchiveDownError, match="only tunnels https"),
    ):
        source.look_up(sites.url(HOST, "/old/"))


def test_a_proxy_that_splices_a_host_or_calls_the_site_first_is_read_without_either(sites, source_of):
    rules = f"""
        acl spliced ssl::server_name figjar.com
        acl first at_step SslBump1
        ssl_bump peek first
        ssl_bump splice spliced
        {BUMP_ALL}
        acl barred urlpath_regex ^/about
        http_access deny barred
    """
    with running_squid(sites, rules) as proxy, source_of(proxy) as source:
        proxy.crawl([sites.url(HOST, "/old/", "http")])
        with unheard(sites):
            assert source.look_up(sites.url(HOST, "/old/", "http"))
            assert source.look_up(sites.url(HOST, "/wrong/")) == source.look_up(sites.url("figjar.com", "/old/")) == []
            with pytest.raises(ArchiveError, match="ERR_ACCESS_DENIED"):
                source.look_up(sites.url(HOST, "/about/"))


def test_a_server_that_ignores_only_if_cached_is_asked_for_no_real_address(sites, squid, source_of):
    before = sites.requests
    with (
        source_of(squid, sites.url("me:secret@127.0.0.1", "", "http")) as source,
        pytest.raises(ArchiveDownError, match=r"tardir-probe\.invalid/ with only-if-cached it gave 404") as raised,
    ):
        source.look_up(sites.url(HOST, "/old/"))
    assert sites.requests == before + 1
    assert "secret" not in str(raised.value)


def test_one_answer_that_is_not_from_the_cache_ends_all_asking(sites, squid, source_of, monkeypatch):
    miss = sites.pages["/gone/"]._replace(
        status=504, headers={"X-Squid-Error": "ERR_ONLY_IF_CACHED_MISS 0", "X-Cache": "MISS from proxy"}
    )
    fresh = sites.pages["/about/"]._replace(headers={"X-Cache": "HIT from their-cdn, MISS from proxy", "Age": "5"})
    pages = {f"{scheme}://tardir-probe.invalid/": miss for scheme in ("http", "https")} | {f"https://{HOST}/a": fresh}
    monkeypatch.setattr(sites, "pages", pages)
    monkeypatch.setattr("harness.archive.sources.squid_client.SquidClient._probe_tls", lambda _: None)
    with source_of(squid, sites.url("127.0.0.1", "", "http")) as source:
        with pytest.raises(ArchiveDownError, match="not from its cache"):
            source.look_up(f"https://{HOST}/a")
        with unheard(sites), pytest.raises(ArchiveDownError):
            source.look_up(f"https://{HOST}/b")


def test_mistakes_name_their_remedy(tardir, sites, squid, source_of):
    with (
        source_of(squid._replace(certificate=sites.certificate)) as source,
        pytest.raises(ArchiveDownError, match="Set TARDIR_SQUID_CA"),
    ):
        source.crawls()
    with pytest.raises(UsageError, match="TARDIR_SQUID_CA must name a certificate"):
        source_of(squid._replace(certificate=tardir.folder / "none.pem"))
    with pytest.raises(UsageError, match="not the address of a proxy"):
        SourceChoice.parse("squid+127.0.0.1:3128")
    assert "needs --index" in tardir("debug", HOST, "--source", f"squid+{squid.url}", status=2).stderr
