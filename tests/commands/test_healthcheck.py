import json
import os
import random
import resource
import signal
import sqlite3
import sys
import time
from contextlib import closing
from unittest.mock import ANY

import pytest

from tests.support.pages import ARTICLE, SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE, T, Tardir, hosts
from tests.support.services import eventually, unused_address
from tests.support.shared import ROOT

SITES = ("copykat.com", "figjar.com", "emilybites.com")


def parses(tardir):
    with closing(sqlite3.connect(tardir.data / "results.sqlite")) as store:
        return set(store.execute("SELECT code, page, duration FROM parses"))


@pytest.mark.quick
def test_every_metric_and_file_of_the_contract(tardir, mirror):
    url = "https://copykat.com"
    bodies = [recipe("Good"), recipe(totalTime=None, body=SHOWN_TIME), recipe(markup=False), ARTICLE]
    for n, body in enumerate(bodies):
        mirror.add(f"{url}/{n}x", body)
    mirror.add(f"{url}/gone", status=410)
    mirror.add(f"{url}/sold", status=301, location="https://b.example/sold")
    mirror.add(f"{url}/lost", status=302, location="/nowhere")
    done = tardir.check(mirror.source, "--host=HTTPS://WWW.CopyKat.com/soup", "--host=figjar.com", "--releases=15.13.0")

    lines = (tardir.out / "metrics.txt").read_text().splitlines()
    assert {line.split()[2] for line in lines} == {"1796688000"}
    metrics, size = tardir.metrics, sum(len(body.encode()) for body in bodies)
    content = {"retrieved": 4, "failed": 1, "migrated": 1, "unresolved": 1, "skipped": 1, "size": size, "age": 4}
    assert {name: metrics[f"content.{T}.copykat_com.{name}"] for name in content} == content
    assert metrics[f"content.{T}.figjar_com.retrieved"] == 0
    for prefix in (f"parse.{T}", f"parse.{T}.2026-11-15_v15_14_0", f"parse.{T}.2026-10-18_v15_13_0"):
        assert [metrics[f"{prefix}.copykat_com.{name}"] for name in ("success", "partial", "error")] == [1, 1, 1]
        assert metrics[f"{prefix}.copykat_com.duration"] > 0 < metrics[f"{prefix}.copykat_com.memory"]
    assert not [name for name in metrics if name.startswith("parse") and "figjar" in name]
    assert (metrics["health.copykat_com.score"], metrics.get("health.figjar_com.score")) == (60, None)
    assert (metrics["health.copykat_com.condition"], metrics["health.figjar_com.condition"]) == (0, 6)

    pages = {page["url"].removeprefix(url): page for page in tardir.pages}
    assert pages["/sold"] == {
        "host": "copykat.com", "url": f"{url}/sold", "captured": "2026-12-04T00:00:00Z", "content": "migrated",
        "status": 301, "target": "https://b.example/sold", "size": 0, "skipped": None, "source": "commoncrawl",
        "results": {},
    }  # fmt: skip
    assert (pages["/gone"]["status"], pages["/3x"]["skipped"]) == (410, "not-recipe")
    assert pages["/0x"]["results"][RELEASE]["title"] == "Good"
    assert pages["/1x"]["results"][RELEASE]["fields"]["total_time"] == "missing"
    assert {name: pages["/1x"]["results"][RELEASE][name] for name in ("score", "evidence")} == {
        "score": 80,
        "evidence": {"total_time": ANY},
    }
    assert (
        pages["/1x"]["results"][RELEASE]["evidence"]["total_time"].items() >= {"stated": 45, "where": "p.time"}.items()
    )
    health = tardir.health
    assert health["hosts"][0].items() >= {"host": "copykat.com", "score": 60, "pages": 3, "release": RELEASE}.items()
    assert (health["todo"][0]["hosts"], health["todo"][0]["gain"]) == (["copykat.com"], 40)
    results = [page["results"][RELEASE] for page in pages.values() if page["results"]]
    for field, found in health["coverage"].items():
        counts = {name: sum(field in result[name] for result in results) for name in ("given", "stated")}
        assert found == {"pages": 3, **counts}
        assert metrics[f"coverage.{field}.given"] == pytest.approx(counts["given"] / 3, abs=1e-6)
    assert "+40" in tardir("todo").stdout
    durations = [page["results"][RELEASE]["duration"] for page in pages.values() if page["results"]]
    assert metrics[f"parse.{T}.copykat_com.duration"] == pytest.approx(sum(durations))
    assert tardir.rows == ["copykat.com", "figjar.com"]
    assert (
        done.stderr.index("Plan:")
        < done.stderr.index(RELEASE)
        < done.stderr.index("is done")
        < done.stderr.index("15.13.0")
    )
    assert "Least healthy hosts" in done.stdout
    assert str(tardir.out / "index.html") in done.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--content-date 15/08/2025", "cannot read '15/08/2025' as a date"),
        ("--parser-date 2999-01-01", "lies in the future"),
        ("--parser-date 2019-01-01", "the first, 5.0.0, came on 2019-09-22"),
        ("--host allrecipe.com", "Did you mean allrecipes.com"),
        ("--host allrecipes", "Did you mean allrecipes.com"),
        ("--host m.allrecipes.com", "Did you mean allrecipes.com"),
        ("--source ~nobody-here/x", "no such source"),
        ("--source nowhere", "no such source"),
        ("--source commoncrawl+localhost", "is not a web address"),
        ("--pages 101", "from 1 to 100"),
        ("--shard 4/3", "as a shard"),
        ("--budget soon", "length of time"),
        ("--releases newest", "as releases"),
        ("--carbon localhost", "HOST:PORT"),
        ("--known-issues absent.toml", "cannot read absent.toml"),
    ],
)
@pytest.mark.quick
def test_bad_input_gets_one_clear_line(tardir, arguments, said):
    [line] = tardir(
        "healthcheck", "--source=demo", "--releases=latest", *arguments.split(), status=2
    ).stderr.splitlines()
    assert said in line


@pytest.mark.parametrize("kind", ["commoncrawl", "pywb"])
def test_an_unreachable_source(tardir, kind):
    [line] = tardir.check(f"{kind}+http://{unused_address()}", status=3).stderr.splitlines()
    assert "cannot reach" in line
    assert not (tardir.out / "index.html").exists()


def test_no_work_is_done_twice(tardir, mirror):
    mirror.add_recipes("copykat.com", 3)
    tardir.check(mirror.source, "--host=copykat.com")
    first, records = parses(tardir), len(mirror.asked("warc"))
    assert "Parsing" not in tardir.check(mirror.source, "--host=copykat.com", day="2026-12-20").stderr
    assert tardir.counts("copykat.com", "2026-12-20") == {"retrieved": 3, "success": 3}
    tardir.check(mirror.source, "--host=copykat.com", "--releases=15.13.0")
    assert first < parses(tardir)
    assert (len(parses(tardir)), len(mirror.asked("warc"))) == (6, records)


def test_an_archive_that_fails_is_not_a_site_that_failed(tardir, mirror):
    for site in SITES[:2]:
        mirror.add_recipes(site, 5, day="2026-06-04")
    tardir.check(mirror.source, *hosts(*SITES[:2]), day="2026-06-08")
    mirror.add_recipes(SITES[0], 5)
    mirror.add(f"https://{SITES[1]}/gone", status=404)
    for n in range(5):
        mirror.add_row({"url": f"https://{SITES[1]}/{n}x", "filename": "absent.warc.gz", "offset": "0", "length": "9"})
    assert f"Not checked for {T}: {SITES[1]}" in tardir.check(mirror.source, *hosts(*SITES[:2])).stdout
    assert not [name for name in tardir.metrics if "figjar" in name]
    assert "not checked; was 100 on 2026-06-08" in tardir.row(SITES[1])


def test_an_archive_that_keeps_refusing_ends_the_run_with_what_there_is(tardir, mirror):
    names = (*SITES, "cakewhiz.com", "cafedelites.com")
    for site in names:
        mirror.add_recipes(site, 5)
    mirror.tamper = lambda _, *answer: (503, b"", {}) if len(mirror.asked("warc")) > len(names) else answer
    assert "keeps refusing" in tardir.check(mirror.source, *hosts(*names), status=3).stderr
    assert not [name for name, value in tardir.metrics.items() if name.endswith("failed") and value]
    assert len(mirror.asked("warc")) <= len(names) + 3 * 7


def test_a_few_records_that_are_always_refused_cost_only_themselves(tardir, mirror):
    names = (*SITES, "cakewhiz.com")
    for site in names:
        mirror.add_recipes(site, 9)
        mirror.add_row({"url": f"https://{site}/old", "status": "301", "filename": "denied.warc.gz", "length": "9"})
    mirror.tamper = lambda path, *answer: (403, b"", {}) if "denied" in path else answer
    for status in (0, 3):  # The second time, nothing else is asked for.
        tardir.check(mirror.source, *hosts(*names), status=status)
        assert [tardir.counts(site) for site in names] == [{"retrieved": 9, "success": 9}] * 4


def slowed(mirror, pages):
    for site in SITES:
        mirror.add_recipes(site, pages)
    mirror.tamper = lambda path, *answer: time.sleep(0.2 * ("warc" in path)) or answer


@pytest.mark.parametrize("stop", ["budget", signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_cut_short_has_pages_of_every_host_and_the_next_goes_on(tardir, mirror, stop):
    slowed(mirror, 40)
    if stop == "budget":
        assert "budget is spent" in tardir.check(mirror.source, *hosts(*SITES), "--budget=6s").stdout
    else:
        with tardir.start("healthcheck", "--source", mirror.source, "--content-date", T, *hosts(*SITES)) as run:
            while len(mirror.asked("warc")) < 10 and run.poll() is None:
                time.sleep(0.02)
            run.send_signal(stop)
            assert "What was finished is kept" in run.communicate()[1]
        assert run.returncode == 130
    counts = [tardir.counts(site)["retrieved"] for site in SITES]
    assert 0 < max(counts) - 1 <= min(counts) < 20
    mirror.tamper = lambda _, *answer: answer
    tardir.check(mirror.source, *hosts(*SITES))
    assert [tardir.counts(site) for site in SITES] == [{"retrieved": 20, "success": 20}] * 3
    assert len(mirror.asked("warc")) <= 60 + 1  # the one that was on its way


def test_ctrl_c_while_parsing_keeps_what_is_finished_and_blames_no_page(tardir, tmp_path):
    source = saved_pages(
        tmp_path / "saved", {site: [recipe(f"Soup {n}") + "<p>" * 400 for n in range(100)] for site in SITES}
    )
    arguments = "healthcheck", "--source", source, "--content-date", T, "--releases", RELEASE, *hosts(*SITES)
    arguments += ("--pages=100",)
    with tardir.start(*arguments, start_new_session=True) as run:
        while "Parsing" not in run.stderr.readline():
            assert run.poll() is None

        @eventually
        def some_are_stored():
            assert parses(tardir)

        some_are_stored()
        os.killpg(run.pid, signal.SIGINT)
        run.communicate()
    kept = parses(tardir)
    assert {result["outcome"] for page in tardir.pages for result in page["results"].values()} == {"success"}
    tardir(*arguments)
    assert kept <= parses(tardir)
    assert len(parses(tardir)) == 300


# Kinds of writes in the order of a run, each with a number of them that is sure to be still ahead.
WRITES = (
    (r"RENAME .*\.warc\.gz", 12),
    (r"RENAME .*/pages/.*\.json", 12),
    (r"RENAME .*/pages/", 30),
    ("COMMIT", 10),
    (r"INTO samples\b", 2),
    (r"INTO trials\b", 2),
    (r"INTO parses\b", 15),
    (r"INTO scores\b", 2),
    (r"RENAME .*reports/hosts/", 3),
    (r"RENAME .*index\.html", 1),
)


def test_killed_at_ten_random_moments_it_ends_like_a_run_left_alone(tardir, mirror, tmp_path):
    for site in SITES:
        mirror.add_recipes(site, 60, totalTime=None if site == SITES[0] else "PT5M")
        mirror.add(f"https://{site}/gone", status=404)
    alone, chance = Tardir(tmp_path / "alone"), random.Random(7)
    alone.check(mirror.source, *hosts(*SITES))
    for write, ahead in WRITES:
        doomed = sys.executable, ROOT / "tests/support/doomed.py", write, str(chance.randint(1, ahead))
        tardir.check(mirror.source, *hosts(*SITES), program=doomed, status=-signal.SIGKILL)
        assert not (tardir.out / "index.html").exists()
    tardir.check(mirror.source, *hosts(*SITES))
    assert tardir.unmeasured_metrics == alone.unmeasured_metrics


def test_two_runs_on_one_data_folder(tardir, mirror):
    for site in SITES:
        mirror.add_recipes(site, 20)
    arguments = "healthcheck", "--source", mirror.source, "--content-date", T, "--releases", RELEASE
    with tardir.start(*arguments, *hosts(*SITES[:2])) as one, tardir.start(*arguments, *hosts(*SITES[1:])) as other:
        assert [(run.communicate(), run.returncode)[1] for run in (one, other)] == [0, 0]
    tardir("report")
    assert [tardir.counts(site) for site in SITES] == [{"retrieved": 20, "success": 20}] * 3
    assert "60 of 60 records are sound" in tardir("cache", "verify").stdout


def test_a_full_disk_gives_a_clear_line_and_loses_nothing(tardir, mirror):
    mirror.add_recipes(SITES[0], 3)
    mirror.add(f"https://{SITES[1]}/large", recipe() + random.Random(1).randbytes(2**19).hex())
    tardir.check(mirror.source, *hosts(SITES[0]))
    before = tardir.metrics

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**18, 2**18))

    said = tardir.check(mirror.source, *hosts(SITES[1]), status=3, preexec_fn=small_disk).stderr
    assert "the disk is full" in said.splitlines()[-1]
    assert not list(tardir.data.rglob("*.part"))
    tardir("report")
    assert tardir.metrics == before


def test_a_page_that_ran_into_a_limit_is_tried_again_only_under_another(tardir, tmp_path):
    source = saved_pages(tmp_path / "saved", {SITES[0]: [recipe().replace("</body>", "<p>Stir.</p>" * 20000)]})
    tardir.check(source, *hosts(SITES[0]), "--time-limit=0.05s")
    assert tardir.pages[0]["results"][RELEASE]["stopped"]["cause"] == "timeout"
    assert "Parsing" not in tardir.check(source, *hosts(SITES[0]), "--time-limit=0.05s").stderr
    tardir.check(source, *hosts(SITES[0]))
    assert tardir.counts(SITES[0]) == {"retrieved": 1, "success": 1}


def test_the_demo_gives_every_count_and_is_kept_apart(tardir):
    assert "Made-up" in tardir("healthcheck", "--source=demo", "--releases=latest").stdout
    assert {name.partition(".")[0] for name in tardir.metrics} == {"demo"}
    given = {name.rpartition(".")[2] for name, value in tardir.metrics.items() if value}
    assert given >= {"retrieved", "failed", "migrated", "skipped", "success", "partial", "error"}
    assert all(page["made_up"] for page in tardir.pages)
    assert "Made-up" in tardir.index
    assert [path.name for path in tardir.data.iterdir()] == ["demo"]
    assert "add --source demo" in tardir("report", status=3).stderr
    assert "kept apart" in tardir("healthcheck", "--data-dir", tardir.data / "demo", status=3).stderr
    assert json.loads((tardir.out / "pages.jsonl").read_text().splitlines()[0])["source"] == "demo"
