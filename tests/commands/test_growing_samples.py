"""Without --pages, a sample stops at 20 recipes, and grows when it suggests a change."""

import json
import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from benchmarks.year import Audit, serving
from tests.support.actions import GitHub
from tests.support.pages import recipe
from tests.support.running import ONE_JOB, RELEASE, Tardir, hosts
from tests.support.shared import ARCHIVE, needs_shared

BREAKS, WELL = SITES = "copykat.com", "figjar.com"
DAYS = "2026-10-08", "2026-11-08", "2026-12-08"
WORKFLOW = ".github/workflows/healthcheck.yml"
pytestmark = pytest.mark.usefixtures("shared_parses")


@pytest.fixture
def tardir(tardir):
    (tardir.folder / "tardir.toml").write_text(ONE_JOB)
    return tardir


@pytest.fixture
def thin_break(mirror):
    """In the last crawl, one host drops its markup on three pages in ten: too few to be sure of with 20."""
    for day in DAYS[1:]:
        for site in SITES:
            for n in range(100 if site == BREAKS else 30):
                has_markup = not (site == BREAKS and day == DAYS[-1] and n % 10 < 3)
                mirror.add(f"https://{site}/{day}-{n}/", recipe(f"Soup {n}", markup=has_markup), day=day)
    return mirror


def outcome(tardir):
    health = tardir.health
    return {row["host"]: row["pages"] for row in health["hosts"]}, [
        (change["host"], change["before"], change["after"], change["sure"], change["new"]) for change in health["broke"]
    ]


SETTLED = {BREAKS: 100, WELL: 20}, [(BREAKS, 100, 70, True, True)]


def test_only_the_host_that_changed_grows_and_a_new_release_meets_all_its_pages(tardir, thin_break):
    for day in DAYS[1:]:
        tardir.check(thin_break.source, *hosts(*SITES), day=day, releases="15.13.0")
    assert outcome(tardir) == SETTLED
    assert tardir.counts(BREAKS) == {"retrieved": 100, "success": 70, "error": 30}
    assert len(thin_break.asked("warc")) == 2 * 100 + 2 * 20
    tardir.check(thin_break.source, *hosts(*SITES))
    assert {row["release"] for row in tardir.health["hosts"]} == {RELEASE}
    assert (outcome(tardir), len(thin_break.asked("warc"))) == (SETTLED, 240)


def test_a_break_is_new_in_the_check_that_grows_an_earlier_sample(tardir, mirror):
    for day in DAYS:
        for n in range(100):
            has_markup = day == DAYS[0] or n % 5 > 0
            mirror.add(f"https://{BREAKS}/{day}-{n}/", recipe(f"Soup {n}", markup=has_markup), day=day)
    for day, size in zip(DAYS, (["--pages=20"], ["--pages=100"], []), strict=True):
        tardir.check(mirror.source, *hosts(BREAKS), *size, day=day)
    assert [change[3:] for change in outcome(tardir)[1]] == [(True, True)]


def test_with_pages_a_sample_stays_as_it_is(tardir, thin_break):
    for day in DAYS[1:]:
        tardir.check(thin_break.source, *hosts(BREAKS), "--pages=20", day=day)
    assert len(thin_break.asked("warc")) == 40


def test_a_history_in_shards_that_is_cut_short_goes_on(tardir, thin_break, tmp_path):
    command = "history", "--since", DAYS[1], "--source", thin_break.source, "--releases", RELEASE, *hosts(*SITES)
    command += ("--jobs=1",)
    shards = [Tardir(tmp_path / str(n)) for n in (1, 2)]
    for n, shard in enumerate(shards, 1):
        asked = len(thin_break.log)

        def ask_to_wait(path, status, body, headers, asked=asked):
            is_late = sum("warc" in logged for logged, *_ in thin_break.log[asked:]) > 45
            return (503, b"", {"Retry-After": 100}) if is_late else (status, body, headers)

        thin_break.tamper = ask_to_wait
        said = shard(*command, f"--shard={n}/2", "--budget=100s").stdout
        if BREAKS in {page["host"] for page in shard.pages}:
            assert ("budget is spent" in said, shard.health["broke"]) == (True, [])
            thin_break.tamper = lambda _path, *answer: answer
            shard(*command, f"--shard={n}/2")
    tardir("merge", *(shard.data for shard in shards))
    tardir("report")
    assert outcome(tardir) == SETTLED


@pytest.mark.needs("jq")
@pytest.mark.slow
def test_the_workflow_grows_samples_even_after_it_has_lost_every_cache(tmp_path, thin_break):
    github = GitHub(tmp_path, TARDIR_SOURCE=thin_break.source, TARDIR_RELEASES=RELEASE, TARDIR_SHARDS="2")
    github.config += f"host = {json.dumps(SITES)}"
    github.run(WORKFLOW, content_date=DAYS[1])
    shutil.rmtree(github.caches)
    github.run(WORKFLOW, content_date=DAYS[2])
    with pytest.raises(subprocess.CalledProcessError, match="A scraper broke"):
        github.run(WORKFLOW, content_date=DAYS[2])
    assert f"`{BREAKS}` | `100` | `70` | `100`" in github.summary.read_text()
    assert list(github.run(WORKFLOW, content_date=DAYS[2])) == ["plan", "keep"]


@pytest.mark.parametrize("size", [[], ["--pages=12"]])
def test_a_change_of_rules_hides_no_break_from_a_folder_without_pages(tardir, mirror, size):
    for day, title in zip(DAYS[1:], (None, "Quite another dish"), strict=True):
        for n in range(12):
            html = recipe(f"Soup {n}")
            mirror.add(
                f"https://{BREAKS}/{day}-{n}/", html.replace(f'"Soup {n}"', f'"{title}"') if title else html, day=day
            )
    tardir.check(mirror.source, *hosts(BREAKS), *size, day=DAYS[1])
    shutil.rmtree(tardir.data / "pages")
    with closing(sqlite3.connect(tardir.data / "results.sqlite")) as store, store:
        store.execute("DELETE FROM scores")  # As in a store of format 1, no page has been checked.
    tardir.check(mirror.source, *hosts(BREAKS), *size, "--fail-on-break", status=1)
    [(_, before, after, is_sure, _)] = outcome(tardir)[1]
    assert (before, after < 100, is_sure) == (100, True, True)


@needs_shared
def test_a_short_made_up_year(tardir, tmp_path):
    made_up = runpy.run_path(str(ARCHIVE / "year.py"))
    wanted = (
        *("always lacks markup on 30%", "always loses a step that 80% of its pages share", "has four pages"),
        *("drops its markup on 30%", "drops the yield", "is down for two months", "has recipes on one page in eight"),
    )
    stories = [story for story in made_up["STORIES"] if story.about in wanted]
    for story in stories:
        story.hosts = 1
    made_up["write_year"](tmp_path / "year", 1, stories, range(3, 10))
    year = json.loads((tmp_path / "year/stories.json").read_text())
    audit = Audit(year["hosts"])
    with serving(ARCHIVE, tmp_path / "year") as source:
        for day in year["dates"]:
            tardir.check(source, *hosts(*year["hosts"]), day=day)
            audit.read(tardir.out, day)
    assert audit.verdict() == {"false": [], "late": [], "unlisted": []}
    assert sum(map(len, audit.told.values())) == 4
