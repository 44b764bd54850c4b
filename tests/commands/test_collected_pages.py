"""The collector and the health check together."""

import json

import pytest

from harness.dates import today
from harness.services import pywb
from tests.support.pages import SHOWN_TIME, recipe
from tests.support.running import Tardir, hosts
from tests.support.sites import LoopbackSite, redirect, text

HOST = "cakewhiz.com"


def test_a_grey_host_is_collected_and_gets_its_colour(tardir, mirror, tmp_path):
    mirror.add_recipes("copykat.com", 5, day=today().isoformat())
    both = mirror.source, *hosts(HOST, "copykat.com")
    tardir.check(*both, day=today())
    assert 'class="no-data"' in tardir.row(HOST)

    with LoopbackSite(origin=f"http://{HOST}") as site:
        pages = {
            f"/soup-{n}/": recipe(f"Soup {n}", totalTime="PT45M" if n else None, body=SHOWN_TIME) for n in range(4)
        }
        site.serve_recipes(pages | {"/old-soup/": redirect("/soup-1/"), "/sold/": redirect("https://b.example/")})
        site.pages["/sitemap.xml"] = site.sitemap_index(["/sitemap-1.xml", "/sitemap-lost.xml"])
        site.pages["/sitemap-1.xml"] = site.sitemap([*pages, "/old-soup/", "/sold/", "/gone/"])
        tardir("collect", "--stale", "--rate=6000", env=site.proxy_variables)
        assert {hit.host.partition(":")[0] for hit in site.log} <= {HOST, ""}
        requests = len(site.log)
        assert f"fresher than the source's for: {HOST}" in tardir.check(*both, day=today()).stdout
        assert len(site.log) == requests

    counts = tardir.counts(HOST, today())
    assert {name: counts[name] for name in ("success", "partial", "failed", "migrated")} == {
        "success": 3, "partial": 1, "failed": 1, "migrated": 1,
    }  # fmt: skip
    assert 'class="s3"' in tardir.row(HOST)
    assert "collected pages" in tardir.row(HOST)
    assert {page["host"]: page["source"] for page in tardir.pages} == {HOST: "collected", "copykat.com": "commoncrawl"}

    elsewhere = Tardir(tmp_path / "elsewhere")
    with pywb.serving(tardir.data.glob("collected/*/*.warc.gz"), tmp_path / "pywb") as collection:
        elsewhere.check(f"pywb+{collection}", *hosts(HOST), day=today())
    assert elsewhere.counts(HOST, today()) == counts


@pytest.mark.needs("chromium")
def test_debug_says_when_a_recipe_appears_only_after_scripts(tardir):
    shell = '<html><body><script src="/app.js"></script></body></html>'
    with LoopbackSite(origin=f"http://{HOST}") as site:
        site.serve_recipes({"/soup/": shell})
        site.pages["/app.js"] = text(f"document.write({json.dumps(recipe())})", "text/javascript")
        tardir("collect", f"http://{HOST}/", "--rate=6000", "--render", env=site.proxy_variables)
    shown = tardir("debug", HOST, env=site.proxy_variables).stdout
    assert f"The recipe appears only after scripts have run: http://{HOST}/soup/" in shown
    assert "Pages, but no recipes" in shown
