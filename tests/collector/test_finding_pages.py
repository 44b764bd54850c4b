import gzip

import pytest

from harness.collector import limits
from harness.collector.job import StopReason
from harness.collector.links import links_in
from harness.collector.sitemaps import read_sitemap
from harness.collector.stopwords import StopWords
from tests.support.sites import Reply, links_page, recipe_page, text

RECIPES = [f"/recipes/soup-{n}/" for n in range(6)]


def test_a_site_with_an_index_and_gzipped_sitemaps(site, collect):
    site.serve_recipes(RECIPES)
    site.pages |= {
        "/robots.txt": text(f"User-agent: *\nDisallow: /private/\nSitemap: {site.url('/index.xml')}"),
        "/index.xml": site.sitemap_index(["/tags.xml", "/posts.xml.gz", "/more.xml", "/private/map.xml"]),
        "/posts.xml.gz": text(gzip.compress(site.sitemap(RECIPES[:4]).body.encode()), "application/gzip"),
        "/more.xml": site.sitemap([*RECIPES[4:], "/private/recipe/", "/login/"]),
        "/tags.xml": site.sitemap(["/tag/soup/"]),
    }
    tally = collect(site)
    assert site.paths[:5] == ["/robots.txt", "/index.xml", "/posts.xml.gz", "/more.xml", "/tags.xml"]
    assert sorted(site.paths[5:-1]) == RECIPES
    assert site.paths[-1] == "/"
    assert (tally.recipes, tally.other_pages, tally.ending) == (6, 1, StopReason.NOTHING_DUE)


def test_a_site_with_links_only(site, collect):
    unwanted = ["/login", "/cart/", "/tag/soup/", "/?s=soup", "/dish.jpg", "mailto:cook@example.com", "/shop/"]
    site.pages = {
        "/": links_page("/category/soups/", "/soup/#steps", "/soup/?utm_source=home", *unwanted),
        "/category/soups/": links_page("../../tagliatelle/", "/soup", "/"),
        "/soup/": recipe_page(),
        "/tagliatelle/": recipe_page(links=["/süß"]),
        "/s%C3%BC%C3%9F": recipe_page(),
    }
    assert collect(site, stop_words=StopWords(["shop"])).recipes == 3
    assert site.paths == ["/robots.txt", "/sitemap.xml", "/", "/soup/", "/category/soups/", *list(site.pages)[3:]]


def test_a_start_url_goes_first_even_with_a_stop_word(site, collect):
    site.pages = {"/tag/soup/": links_page("/soup/"), "/soup/": recipe_page()}
    assert collect(site, site.url("/tag/soup/")).recipes == 1
    assert site.paths == ["/robots.txt", "/tag/soup/", "/sitemap.xml", "/soup/"]


def test_it_stops_at_the_aim_and_a_higher_aim_goes_on_from_there(site, collect):
    site.serve_recipes(["/about-the-cook/", *RECIPES])
    assert collect(site, pages=2).ending is StopReason.ENOUGH
    first = site.paths[2:]
    assert len(first) == 2
    assert (collect(site, pages=2).ending, site.paths) == (StopReason.ENOUGH, [])
    assert collect(site, pages=6).recipes == 4
    assert sorted(first + site.paths[2:]) == RECIPES


def test_requests_are_bounded_on_a_site_without_recipes(site, collect):
    site.serve_recipes({f"/news-{n}": links_page() for n in range(60)})
    assert collect(site, pages=1).ending is StopReason.REQUEST_LIMIT
    assert len(site.log) == 43


def test_links_are_followed_to_a_limited_depth(site, collect):
    site.pages = {"/": links_page("/n1")} | {f"/n{n}": links_page(f"/n{n + 1}") for n in range(1, 20)}
    collect(site)
    assert site.paths[-1] == f"/n{limits.LINK_DEPTH}"


def test_sitemaps_are_limited_in_nesting_and_number(site, collect):
    site.pages = {"/sitemap.xml": site.sitemap_index(["/2.xml", "/sitemap.xml"]), "/": links_page()}
    site.pages |= {f"/{n}.xml": site.sitemap_index([f"/{n + 1}.xml"]) for n in range(2, 9)}
    collect(site)
    assert site.paths == ["/robots.txt", "/sitemap.xml", "/2.xml", "/3.xml", "/"]
    site.pages["/sitemap.xml"] = site.sitemap_index([f"/part{n}.xml" for n in range(50)])
    collect(site)
    assert sum(path.endswith(".xml") for path in site.paths) == limits.SITEMAP_FILES


def test_the_schedule_holds_a_limited_number_of_urls(site, collect, monkeypatch):
    monkeypatch.setattr(limits, "URLS_PER_HOST", 3)
    site.serve_recipes(RECIPES)
    assert collect(site).recipes == 2


def test_a_page_that_is_not_html_is_no_recipe(site, collect):
    site.serve_recipes({"/soup": Reply(recipe_page(links=["/hidden"]), content_type="application/pdf")})
    assert collect(site).recipes == 0
    assert "/hidden" not in site.paths


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        (b"\xef\xbb\xbf\n <?xml version='1.0'?><urlset><url><loc> /a </loc></url></urlset>", ["/a"]),
        (b"<urlset><url><loc><![CDATA[http://example.com/a]]></loc></url><url><lo", ["/a"]),
        (b"http://example.com/a\r\nhttp://example.com/b\r\n", ["/a", "/b"]),
        (b"<urlset><url><loc>http://[</loc></url><url><loc/></url></urlset>", []),
        (b"\x1f\x8bnot gzip", []),
        (b"Not found", []),
        (b"", []),
    ],
)
def test_untidy_sitemaps(body, paths):
    assert read_sitemap("http://example.com/map", body) == (False, [f"http://example.com{path}" for path in paths])


@pytest.mark.parametrize(
    ("html", "header"),
    [
        ('<a rel="nofollow" href="/a">a</a>', ""),
        ('<meta name="ROBOTS" content="noindex,nofollow"><a href="/a">a</a>', ""),
        ('<a href="/a">a</a>', "nofollow"),
        ('<a href="http://[">a</a>', ""),
        ('{"not": "markup"}', ""),
    ],
)
def test_links_that_are_not_followed(html, header):
    assert links_in("http://example.com/", html, header) == []
