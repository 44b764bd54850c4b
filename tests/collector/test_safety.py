import socket
from itertools import pairwise

import pytest

from harness.collector.guard import is_public, named_endpoints
from harness.collector.job import StopReason
from harness.collector.sites import named_sites
from tests.support.sites import HANG_UP, Reply, in_turn, links_page, recipe_page, redirect, text


@pytest.fixture
def behind_proxy(serve, monkeypatch):
    """A site with a public name, in a world without DNS."""
    site = serve(origin="http://example.com")
    for name, value in site.proxy_variables.items():
        monkeypatch.setenv(name, value)
    resolve_only(monkeypatch, "127.0.0.1")
    return site


def resolve_only(monkeypatch, *names):
    def to_loopback(host, port, *_, **__):
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", to_loopback)


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "255.255.255.255",
        "::1",
        "::",
        "fe80::1",
        "fec0::1",
        "fd00::1",
        "ff02::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:1"])
def test_public_addresses(address):
    assert is_public(address)


def test_an_address_is_named_with_its_port():
    assert set(named_endpoints(named_sites(["http://10.0.0.1:81/", "localhost:82", "10.0.0.2"]))) == {
        *(("10.0.0.1", 81), ("127.0.0.1", 82), ("::1", 82), ("10.0.0.2", 80), ("10.0.0.2", 443))
    }


def test_no_link_sitemap_or_redirect_leads_off_the_site(site, serve, collect, records, tmp_path):
    other = serve()
    secret = tmp_path / "secret.xml"
    secret.write_text(site.sitemap(["/from-the-file"]).body)
    outside = [other.url("/a"), f"http://localhost:{other.port}/b", secret.as_uri()]
    doors = {f"/door{n}": redirect(url) for n, url in enumerate(outside)}
    entity = f'<!DOCTYPE u [<!ENTITY e SYSTEM "{secret.as_uri()}">]><urlset>&e;</urlset>'
    site.pages = doors | {
        "/robots.txt": text("".join(f"Sitemap: {url}\n" for url in [*outside, "/index.xml"])),
        "/index.xml": site.sitemap_index([*outside, *doors, "/pages.xml", "/entity.xml"]),
        "/pages.xml": site.sitemap([*outside, *doors]),
        "/entity.xml": entity,
        "/": links_page(*outside),
    }
    collect(site)
    assert other.connections == 0
    assert "/from-the-file" not in site.paths
    assert {record.http_headers["Location"] for record in records() if record.status == 301} == set(outside)
    assert all(record.url.startswith(site.origin) for record in records())


def test_a_name_that_resolves_to_a_private_address_is_refused(site, collect, monkeypatch):
    resolve_only(monkeypatch, "rebound.example")
    tally = collect(site, f"http://rebound.example:{site.port}/")
    assert tally.ending is StopReason.UNREACHABLE
    assert "private address that you did not name" in tally.detail
    assert site.connections == 0


def test_a_bare_host_falls_back_to_http_through_the_proxy(behind_proxy, collect, data_dir):
    behind_proxy.serve_recipes(["/soup"])
    assert collect(behind_proxy, "Example.com").recipes == 1
    assert behind_proxy.paths == ["example.com:443", "/robots.txt", "/sitemap.xml", "/soup", "/"]
    assert [folder.name for folder in (data_dir / "collected").iterdir()] == ["example.com"]


def test_a_given_https_does_not_fall_back_and_shows_no_password(behind_proxy, collect, monkeypatch):
    monkeypatch.setenv("https_proxy", behind_proxy.address.replace("//", "//me:hush@"))
    tally = collect(behind_proxy, "https://example.com/")
    assert (tally.ending, behind_proxy.paths) == (StopReason.UNREACHABLE, ["example.com:443"])
    assert "Proxy-Authorization" in behind_proxy.log[0].headers
    assert "hush" not in tally.detail


def test_no_proxy_is_honoured(site, serve, collect, monkeypatch):
    proxy = serve()
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    site.serve_recipes(["/soup"])
    assert (collect(site).recipes, proxy.connections) == (1, 0)


def test_www_is_the_same_host_with_its_own_robots_txt_and_a_subdomain_is_not(behind_proxy, collect):
    behind_proxy.pages = {
        "/": links_page("http://www.example.com/soup", "http://shop.example.com/soup"),
        "/soup": recipe_page(),
    }
    collect(behind_proxy)
    assert [(hit.host, hit.path) for hit in behind_proxy.log[3:]] == [
        ("www.example.com", "/robots.txt"),
        ("www.example.com", "/soup"),
    ]


def test_a_move_to_another_host_is_recorded_and_not_followed(behind_proxy, collect, records):
    behind_proxy.pages = {
        "/": redirect("http://example.org/"),
        "/robots.txt": in_turn(redirect("http://example.org/robots.txt"), text("User-agent: *\nDisallow: /sitemap")),
    }
    tally = collect(behind_proxy)
    assert (tally.ending, tally.detail) == (StopReason.MOVED, "example.org")
    assert [(hit.host, hit.path) for hit in behind_proxy.log] == [
        ("example.com", "/robots.txt"),
        ("example.org", "/robots.txt"),
        ("example.com", "/"),
    ]
    assert records()[-1].http_headers["Location"] == "http://example.org/"


@pytest.mark.parametrize("hops", [1, 5])
def test_the_rules_at_the_end_of_redirects_to_other_hosts_apply_to_the_site(behind_proxy, collect, hops):
    behind_proxy.serve_recipes(["/soup", "/private/pie"])
    paths = ["/robots.txt", *(f"/hop{n}" for n in range(hops))]
    behind_proxy.pages |= {path: redirect(f"http://cdn.example.org{target}") for path, target in pairwise(paths)}
    behind_proxy.pages[paths[-1]] = text("User-agent: *\nDisallow: /private\nDisallow: /$")
    assert collect(behind_proxy).recipes == 1
    assert behind_proxy.paths == [*paths, "/sitemap.xml", "/soup"]
    assert [hit.path for hit in behind_proxy.log if hit.host != "example.com"] == paths[1:]
    assert set(behind_proxy.gaps) == {10}


@pytest.mark.parametrize(
    "end", [Reply(status=403), Reply(status=500), HANG_UP, redirect("http://example.org/end"), redirect("http://[/")]
)
def test_no_page_is_fetched_when_the_other_host_gives_no_rules(behind_proxy, collect, end):
    behind_proxy.serve_recipes(["/soup"])
    behind_proxy.pages |= {"/robots.txt": redirect("http://example.org/end"), "/end": end}
    collect(behind_proxy)
    assert set(behind_proxy.paths) == {"/robots.txt", "/end"}


def test_robots_txt_leads_to_no_private_address(site, serve, collect):
    other = serve()
    site.pages["/robots.txt"] = redirect(other.url("/robots.txt"))
    assert "private address that you did not name" in collect(site).detail
    assert (site.paths, other.connections) == (["/robots.txt"], 0)


@pytest.mark.parametrize("host", ["127.0.0.1", "rebound.example", "intranet", "wiki.internal"])
def test_robots_txt_leads_to_no_private_address_through_a_proxy(behind_proxy, collect, monkeypatch, host):
    resolve_only(monkeypatch, "127.0.0.1", "rebound.example")
    behind_proxy.pages["/robots.txt"] = redirect(f"http://{host}:{behind_proxy.port}/rules")
    assert "private address that you did not name" in collect(behind_proxy).detail
    assert behind_proxy.paths == ["/robots.txt"]


def test_a_site_that_answers_nonsense_does_not_stop_the_run(site, collect):
    site.serve_recipes(
        {
            "/a": Reply(headers={"Content-Length": "many"}),
            "/b": redirect("http://[/"),
            "/c": Reply(b"\xff\0<", content_type="text/html; charset=nonsense"),
            "/d": Reply(status=999),
            "/e": recipe_page(),
        }
    )
    tally = collect(site)
    assert (tally.recipes, tally.errors) == (1, 3)
