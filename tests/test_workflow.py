import re
import shutil
import subprocess

import feedparser
import pytest
import yaml

from tests.support.actions import GitHub
from tests.support.mirror import expected_cases, shared_mirror
from tests.support.running import RELEASE, T, Tardir
from tests.support.services import unused_address
from tests.support.shared import ROOT, needs_shared

HEALTH_CHECK = ".github/workflows/healthcheck.yml"
pytestmark = [pytest.mark.needs("jq"), pytest.mark.usefixtures("shared_parses")]


@needs_shared
def test_three_shards_merged_count_what_one_machine_counts(tmp_path, tardir):
    with shared_mirror("cases") as mirror:
        github = GitHub(
            tmp_path / "github",
            TARDIR_SOURCE=mirror.source,
            TARDIR_SHARDS="3",
            TARDIR_GROUPS="2",
            TARDIR_PAGES="100",
            TARDIR_RELEASES=">=15.13,<15.15",
            TARDIR_PUBLISH="true",
        )
        jobs = github.run(HEALTH_CHECK, content_date=T)
        assert {name: len(folders) for name, folders in jobs.items()} == {
            "plan": 1,
            "fetch": 3,
            "parse": 6,
            "report": 1,
            "pages": 1,
        }
        tardir.check(mirror.source, "--releases=15.13.0", "--pages=100")
        merged = Tardir(jobs["report"][0])
        assert merged.unmeasured_metrics == tardir.unmeasured_metrics
        assert {host: merged.counts(host) for host in expected_cases()} == expected_cases()
        assert {path.suffix for path in github.site.rglob("*.*")} == {".html", ".js", ".md", ".xml"}
        assert not list(github.artifacts.rglob("*.gz"))

        requests = mirror.stats["requests"]
        assert list(github.run(HEALTH_CHECK, content_date=T)) == ["plan", "keep"]
        assert mirror.stats["requests"] == requests + 1  # for the list of crawls


@pytest.mark.slow
def test_history_survives_the_eviction_of_every_cache(tmp_path, mirror):
    github = GitHub(tmp_path, TARDIR_SOURCE=mirror.source, TARDIR_RELEASES=RELEASE)
    mirror.add_recipes("copykat.com", 5, day="2026-11-04")
    jobs = github.run(HEALTH_CHECK, secrets={"CARBON": unused_address()})
    assert {name: len(folders) for name, folders in jobs.items()} == {"plan": 1, "fetch": 1, "parse": 1, "report": 1}
    assert list(github.run(HEALTH_CHECK)) == ["plan", "keep"]
    shutil.rmtree(github.caches)
    github.variables["TARDIR_CARBON_RUNNER"] = "office"
    mirror.add_recipes("copykat.com", 5, markup=False)
    with pytest.raises(subprocess.CalledProcessError, match="tardir publish"):
        github.run(HEALTH_CHECK, secrets={"CARBON": unused_address()})
    assert "## Newly broken: 1" in github.summary.read_text()
    assert "`copykat.com` | `100` | `0`" in github.summary.read_text()
    assert 'data-dates="2026-11-15:0 2026-12-08:' in (github.artifacts / "dashboard/index.html").read_text()
    assert not github.site.exists()


@pytest.mark.slow
def test_of_four_runs_with_one_break_one_fails_after_it_has_published(tmp_path, mirror):
    github, failed, feeds = (
        GitHub(tmp_path, TARDIR_SOURCE=mirror.source, TARDIR_RELEASES=RELEASE, TARDIR_PUBLISH="true"),
        [],
        [],
    )
    mirror.add_recipes("copykat.com", 10, day="2026-11-04")
    mirror.add_recipes("copykat.com", 10, markup=False)
    for day in ("2026-11-15", "2026-11-20", T, "2026-12-10"):
        try:
            github.run(HEALTH_CHECK, content_date=day)
        except subprocess.CalledProcessError as error:
            failed.append((day, "A scraper broke" in error.cmd[-1]))
        feeds.append([entry.id for entry in feedparser.parse((github.site / "feed.xml").read_bytes()).entries])
    assert failed == [(T, True)]
    assert (feeds[:2], len(feeds[2]), feeds[3]) == ([[], []], 1, feeds[2])
    assert "## Newly broken: 0\n\n## Broken earlier: 1" in github.summary.read_text()


def test_a_public_repository_publishes_nothing_unasked(tmp_path, mirror):
    github = GitHub(tmp_path, TARDIR_SOURCE=mirror.source)
    github.is_private = False
    with pytest.raises(subprocess.CalledProcessError, match="This repository is public"):
        github.run(HEALTH_CHECK)
    assert not mirror.log


def test_only_a_runner_of_the_teams_own_is_given_carbons_address():
    jobs = yaml.safe_load((ROOT / HEALTH_CHECK).read_text())["jobs"].values()
    [runner] = [job["runs-on"] for job in jobs if "${{ secrets.CARBON }}" in str(job)]
    assert "self-hosted" in runner


def test_the_last_history_that_was_saved_whole_is_restored(tmp_path):
    github = GitHub(tmp_path)
    whole = dict.fromkeys(["history-19000000000-1", "history-9798740896665"], "tardir history")
    for tag, title in (whole | {"history-5": "tardir history, unfinished"}).items():
        (github.releases / tag).mkdir()
        (github.releases / f"{tag}.title").write_text(title)
    for number in range(4):
        (tmp_path / "results.sqlite").write_text(f"store {number}")
        github.command({"run": f"'{ROOT}/.github/scripts/history.sh' save ."}, tmp_path)
    github.command({"run": f"'{ROOT}/.github/scripts/history.sh' restore again"}, tmp_path)
    assert (tmp_path / "again/results.sqlite").read_text() == "store 3"
    assert [file.read_text() for file in github.releases.glob("*.title")] == ["tardir history"] * 3


def test_an_input_is_never_code(tmp_path, mirror):
    github = GitHub(tmp_path, TARDIR_SOURCE=mirror.source)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        github.run(HEALTH_CHECK, content_date='"; touch ../owned; $(touch ../owned) --help')
    assert failure.value.returncode == 2
    assert not (tmp_path / "owned").exists()


def test_a_pull_request_to_recipe_scrapers(tmp_path, mirror, checkout):
    workflow, github = "deploy/recipe-scrapers-diff.yml", GitHub(tmp_path / "github", TARDIR_SOURCE=mirror.source)
    mirror.add_recipes("copykat.com", 5)
    github.checkouts = {"base": shutil.copytree(checkout.root, tmp_path / "base"), "merged": checkout.root}
    assert list(github.run(workflow)) == ["pages"]
    mirror.log.clear()
    checkout.plant("copykat.py", "def yields(self):\n    return None\n")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        github.run(workflow, "pull_request")
    assert failure.value.returncode == 1
    assert '`"4 servings"` → `null`' in github.summary.read_text()
    assert not mirror.log


def test_no_action_runs_on_node_20():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
    first_on_node_24 |= {"upload-pages-artifact": 5, "deploy-pages": 5}
    files = [*(ROOT / ".github").rglob("*.yml"), *(ROOT / "deploy").glob("*.yml")]
    used = [found for file in files for found in re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", file.read_text())]
    assert {name for name, _ in used} == first_on_node_24.keys()
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []
