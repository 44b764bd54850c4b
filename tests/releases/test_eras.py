"""Real releases, one from each era of the library's interface."""

import pytest

from harness.addresses import typed_host
from tests.support.pages import recipe, saved_pages
from tests.support.probing import probe
from tests.support.running import T, environment_of, hosts

HOST = "thewoksoflife.com"
# The first releases have no schema.org reader. Their scraper for budgetbytes.com looks for these.
BY_CLASS = '<h2 class="wprm-recipe-name">Żurek</h2><li class="wprm-recipe-ingredient">2 leeks</li>'


@pytest.mark.parametrize(
    "version", ["5.0.0", "6.1.0", "7.0.0", "10.1.0", "12.2.2", "13.3.3", "13.33.0", "14.3.1", "14.58.0", "15.14.0"]
)
def test_each_era_reads_pages_in_any_encoding(tardir, tmp_path, version):
    def page(head=""):
        return recipe("Żurek", head=head).replace("<h1>Żurek</h1>", BY_CLASS)

    host = HOST if HOST in environment_of(version).scrapers else "budgetbytes.com"
    pages = [page().encode(), page('<meta charset="iso-8859-2">').encode("iso-8859-2")]
    if int(version.partition(".")[0]) < 14:  # Later ones take text, and lose its markup, for their users too.
        pages.append(b'<?xml version="1.0" encoding="UTF-8"?>' + page().encode())
    tardir.check(saved_pages(tmp_path / "saved", {host: pages}), *hosts(host), releases=version)
    results = [page["results"][version] for page in tardir.pages]
    assert [(found["title"], found["fields"]["ingredients"]) for found in results] == [("Żurek", "value")] * len(pages)
    assert set(results[0]["fields"]) == set(environment_of(version).fields) >= {"title", "host", "yields"}


@pytest.mark.parametrize("version", ["5.0.0", "6.1.0", "7.0.0", "12.2.2"])
def test_releases_that_swallow_exceptions_are_told_not_to(tardir, tmp_path, version):
    page = recipe(markup=False).replace("<h1>Leek soup</h1>", "")
    tardir.check(
        saved_pages(tmp_path / "saved", {"101cookbooks.com": [page]}), "--host=101cookbooks.com", releases=version
    )
    assert tardir.pages[0]["results"][version]["fields"]["title"] == "crash"


def test_keys_that_are_no_hosts_are_left_out():
    assert all(typed_host(host) == host for version in ("7.0.0", "10.1.0") for host in environment_of(version).scrapers)
    assert "www1.wdr.de" in environment_of("15.14.0").scrapers


def test_300_pages_of_one_host_on_13_3_5(pytester):
    """In one process it wraps its methods anew for each page, and the 248th ends in RecursionError."""
    parses = probe(pytester, "13.3.5", [(f"https://{HOST}/{n}", recipe()) for n in range(300)]).parses
    assert len(parses) == 300
    assert {parse.values["title"] for parse in parses} == {"Leek soup"}
    assert len({str(parse.errors) for parse in parses}) == 1


@pytest.mark.parametrize("version", ["13.33.0", "14.3.1"])
def test_a_scraper_that_calls_an_api_is_shown_but_not_counted(tardir, tmp_path, version):
    tardir.check(
        saved_pages(tmp_path / "saved", {"woolworths.com.au": [recipe()]}),
        "--host=woolworths.com.au",
        releases=version,
    )
    assert tardir.pages[0]["results"][version]["outcome"] == "needs-network"
    assert not [name for name in tardir.metrics if name.startswith("parse.")]
    assert "needs the network" in tardir.row("woolworths.com.au")


def test_broken_releases_are_reported_and_stop_nothing(tardir, tmp_path):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe()]})
    done = tardir.check(source, *hosts(HOST), "--releases=8.2.0", "--releases=13.3.5", releases="13.6.0")
    assert "13.6.0 is broken: it cannot be imported: ModuleNotFoundError: No module named 'regex'" in done.stderr
    assert "8.2.0 is broken: it cannot be installed" in done.stderr
    assert "Broken releases: 13.6.0, 8.2.0" in done.stdout
    assert list(tardir.pages[0]["results"]) == ["13.3.5"]
    assert f"parse.{T}.thewoksoflife_com.success" in tardir.metrics
    assert "no release could be used" in tardir.check(source, releases="13.6.0", status=3).stderr


def test_a_release_that_cannot_be_fetched_is_not_called_broken(tardir, tmp_path):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe()]})
    offline = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "uv"), "TARDIR_ENV_DIR": str(tmp_path / "envs")}
    said = tardir.check(source, env=offline, status=3).stderr
    assert "cannot install" in said
    assert "broken" not in said
