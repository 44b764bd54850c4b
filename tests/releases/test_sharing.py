"""Environments with the same id for a host give the same parses. Real releases, edits and dependencies."""

from pathlib import Path

import pytest

from harness.releases import environments
from tests.support.pages import recipe, saved_pages
from tests.support.probing import cached, parses_of
from tests.support.running import ENV_DIR, RELEASE, environment_of, hosts

# The scraper for weightwatchers.com inherits from the one in weightwatchers.py.
HOSTS = ("copykat.com", "figjar.com", "weightwatchers.com")
# The last makes the scrapers raise while they are built.
TEXTS = (recipe(), "<p>Gone", recipe(**{"@type": 5}))


def facts_by_host(environment, folder):
    pages = cached(folder, [(f"https://{host}/{n}", text) for host in HOSTS for n, text in enumerate(TEXTS)])
    facts = [(parse.fields, parse.values, parse.errors) for parse in parses_of(environment, pages)]
    return {host: facts[n * len(TEXTS) : (n + 1) * len(TEXTS)] for n, host in enumerate(HOSTS)}


def described(checkout):
    python = environment_of(RELEASE).python
    return environments.environment_from(environments.describe(python, checkout.root), python)


def prepend(file, text):
    file.write_text(text + file.read_text())


def new_version_and_scraper(library):
    (library / "__version__.py").write_text('__version__ = "99.0"\n')
    (library / "new.py").write_text("from .figjar import FigJar\nclass New(FigJar): ...\n")
    package = (library / "__init__.py").read_text()
    (library / "__init__.py").write_text(
        package.replace("SCRAPERS = {", "from .new import New\nSCRAPERS = {\n'new.example': New,")
    )


EDITS = {
    "a new version with a new scraper": (new_version_and_scraper, []),
    "one scraper": (lambda library: prepend(library / "copykat.py", "\n"), HOSTS[:1]),
    "a scraper that another inherits from": (lambda library: prepend(library / "weightwatchers.py", "\n"), HOSTS[2:]),
    "shared code": (lambda library: prepend(library / "_schemaorg.py", "\n"), HOSTS),
}


@pytest.fixture(scope="module")
def release_facts(tmp_path_factory):
    return facts_by_host(environment_of(RELEASE), tmp_path_factory.mktemp("pages"))


@pytest.mark.parametrize("edit", EDITS)
def test_ids_differ_just_where_parses_do(edit, checkout, tmp_path, release_facts):
    make_edit, reached = EDITS[edit]
    make_edit(checkout.library)
    release, edited = environment_of(RELEASE), described(checkout)
    facts = facts_by_host(edited, tmp_path)
    assert [host for host in HOSTS if facts[host] != release_facts[host]] == list(reached)
    assert [host for host in HOSTS if edited.id_for(host) != release.id_for(host)] == list(reached)
    assert all("" in facts[host][-1][2]["raised"] for host in HOSTS)


@pytest.mark.slow
def test_another_version_of_a_dependency_reaches_every_host():
    release = environment_of(RELEASE)
    older = environments.make(Path(ENV_DIR) / "older-soup", [f"recipe-scrapers=={RELEASE}", "beautifulsoup4==4.13.4"])
    assert older.host_ids.keys() == release.scrapers.keys()
    assert set(older.host_ids.values()).isdisjoint(release.host_ids.values())


def test_a_run_gives_the_same_results_without_sharing(tardir, tmp_path):
    """Between these two releases, only allrecipes.py changed."""
    names = ("copykat.com", "allrecipes.com")
    source = saved_pages(tmp_path / "saved", {host: [recipe(), recipe(recipeYield=None)] for host in names})

    def run(share):
        options = *hosts(*names), "--releases=14.57.0", f"--data-dir={share}"
        tardir.check(source, *options, releases="14.57.1", env={"TARDIR_SHARE_PARSES": share})
        measured = {
            page["host"] for page in tardir.pages if len({found["duration"] for found in page["results"].values()}) > 1
        }
        unmeasured = ("duration", "memory", "measured_with")
        return measured, [
            {version: {k: v for k, v in found.items() if k not in unmeasured} for version, found in results.items()}
            for results in (page["results"] for page in tardir.pages)
        ]

    (parsed_twice, shared), (all_parsed_twice, apart) = run("1"), run("0")
    assert (parsed_twice, all_parsed_twice) == ({"allrecipes.com"}, set(names))
    assert shared == apart
    assert [len(results) for results in shared] == [2] * 4


def test_a_page_that_another_hosts_scraper_gets_is_not_shared(tardir, tmp_path):
    """The library hands this page to allrecipes.py, which changed between the two releases."""
    source = saved_pages(tmp_path / "saved", {"copykat.com": [recipe()], "bbcgoodfood.com": [recipe()]})
    url = "https://copykat.com/by@allrecipes.com/soup"
    (tmp_path / "saved/copykat.com/soup.html").write_text(f'<link rel="canonical" href="{url}">{recipe()}')
    tardir.check(source, *hosts("copykat.com", "bbcgoodfood.com"), "--releases=14.57.0", releases="14.57.1")
    durations = {page["url"]: {found["duration"] for found in page["results"].values()} for page in tardir.pages}
    assert len(durations[url]) == 2
    assert [len(found) for each, found in durations.items() if "bbcgoodfood" in each] == [1]
