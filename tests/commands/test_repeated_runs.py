"""What a second run, a smaller run or a look does to what is stored."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from datetime import date

import pytest

from harness.cli import main
from harness.releases import environments
from tests.support.pages import SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE, T, hosts

HOST = "copykat.com"
LATEST = f"--releases={RELEASE}", f"--host={HOST}"
pytestmark = pytest.mark.usefixtures("shared_parses")


@pytest.fixture
def run(tardir, monkeypatch):
    """Run a command in this process, on a day of the test's choice."""
    monkeypatch.chdir(tardir.folder)

    def on(today, *arguments):
        for module in ("harness.commands.setup", "harness.commands.options"):
            monkeypatch.setattr(f"{module}.today", lambda: date.fromisoformat(today))
        handler = signal.getsignal(signal.SIGTERM)
        try:
            return main(list(map(str, arguments)))
        finally:
            signal.signal(signal.SIGTERM, handler)

    return on


@pytest.mark.parametrize("kind", ["commoncrawl", "folder"])
def test_a_run_that_finds_nothing_new_adds_no_date(tardir, run, mirror, tmp_path, kind):
    source = mirror.source if kind == "commoncrawl" else tmp_path / "saved"

    def publish(day, **changes):
        mirror.add_recipes(HOST, 5, day=day, **changes)
        saved_pages(tmp_path / "saved", {HOST: [recipe(f"Soup {n}", **changes) for n in range(5)]})

    publish("2026-11-04")
    run("2026-11-20", "healthcheck", "--source", source, *LATEST)
    publish("2026-12-04", markup=False)
    run("2026-12-20", "healthcheck", "--source", source, *LATEST)
    metrics, health = tardir.metrics, tardir.health
    assert (health["date"], health["broke"][0]["after"]) == ("2026-12-20", 0)
    for more in ([], ["--pages=3"]):
        run("2026-12-21", "healthcheck", "--source", source, *LATEST, *more)
        assert (tardir.metrics.keys(), tardir.health) == (metrics.keys(), health)


def test_a_run_that_is_resumed_after_midnight_is_the_same_check(tardir, run, mirror):
    mirror.add_recipes(HOST, 5)
    mirror.tamper = lambda path, *answer: (404, b"", {}) if "warc" in path and len(mirror.asked("warc")) > 2 else answer
    run("2026-12-20", "healthcheck", "--source", mirror.source, *LATEST)
    assert tardir.health["hosts"][0]["pages"] == 2
    mirror.tamper = lambda _, *answer: answer
    run("2026-12-21", "healthcheck", "--source", mirror.source, *LATEST)
    assert (tardir.health["date"], tardir.health["hosts"][0]["pages"]) == ("2026-12-20", 5)


@pytest.mark.quick
def test_a_later_small_run_costs_debug_and_the_cache_no_page(tardir, run, tmp_path, capsys):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe(f"Soup {n}") for n in range(5)]})
    for day, more in ((T, []), ("2026-12-20", ["--pages=2"])):
        run(day, "healthcheck", "--source", source, "--content-date", day, *LATEST, *more)
    run("2026-12-21", "fetch", "--source", source, *LATEST)
    assert "Nothing is new since 2026-12-20" in capsys.readouterr().err
    run("2026-12-21", "cache", "prune")
    run("2026-12-21", "debug", HOST)
    said = capsys.readouterr().out
    assert "Deleted 0 records" in said
    assert "Score 100 of 100, on 5 pages: 5 right" in said


def test_prune_keeps_what_is_still_to_be_parsed_and_first_judges_what_it_deletes(tardir, run, mirror, capsys):
    mirror.add_recipes(HOST, 1, day="2026-11-04", totalTime=None, body=SHOWN_TIME)
    mirror.add_recipes(HOST, 5)
    for day in ("2026-11-20", T):
        run(day, "healthcheck", "--source", mirror.source, *LATEST, "--pages=2")
    run(T, "fetch", "--source", mirror.source, *LATEST, "--pages=5")
    with closing(sqlite3.connect(tardir.data / "results.sqlite")) as store:
        store.executescript("DELETE FROM scores")  # as after an upgrade
    run(T, "cache", "prune")
    assert "Deleted 1 record " in capsys.readouterr().out
    assert run(T, "parse", LATEST[0]) == run(T, "report") == 0
    panel = json.loads((tardir.out / f"hosts/{HOST}.js").read_text().removeprefix("tardirHost(")[:-2])
    assert [(line[1], line[4]) for line in panel["dates"]] == [(1, 80), (5, 100)]


def test_a_page_that_is_saved_anew_takes_its_old_place(tardir, run, tmp_path):
    for moment, page in enumerate((recipe(markup=False), recipe(), recipe(totalTime=None, body=SHOWN_TIME))):
        os.utime(saved_pages(tmp_path / "saved", {HOST: [page]}) / HOST / "page-0.html", (moment + 1, moment + 1))
        run(T, "healthcheck", "--source", tmp_path / "saved", *LATEST)
        assert tardir.metrics["health.copykat_com.score"] == (0, 100, 80)[moment]


@pytest.mark.parametrize(("by_hand", "next_day"), [("2026-11-10", "2026-11-16"), ("2026-11-18", "2026-11-19")])
def test_plan_does_not_skip_a_crawl_that_is_listed_after_a_later_check(run, mirror, capsys, by_hand, next_day):
    def plan():
        capsys.readouterr()
        run("2026-11-25", "plan", "--source", mirror.source, *LATEST)
        outputs = dict(line.split("=", 1) for line in capsys.readouterr().out.splitlines())
        return json.loads(outputs["work"]), outputs["content_date"]

    for crawled, checked in (("2026-10-04", "2026-11-15"), ("2026-11-04", next_day)):
        mirror.add_recipes(HOST, 5, day=crawled)
        assert plan() == (True, checked)
        run("2026-11-25", "healthcheck", "--source", mirror.source, "--content-date", checked, *LATEST)
        assert plan() == (False, checked)
        run(by_hand, "fetch", "--source", mirror.source, "--content-date", by_hand, *LATEST)


@pytest.mark.quick
def test_a_release_that_could_not_be_installed_fails_the_run_and_is_planned_again(
    tardir, run, mirror, monkeypatch, capsys
):
    prepare = environments.prepare

    def refusing(release):
        if release.version != RELEASE:
            raise environments.CannotInstallError("the index answered 403")
        return prepare(release)

    monkeypatch.setattr(environments, "prepare", refusing)
    mirror.add_recipes(HOST, 1)
    options = "--source", mirror.source, "--content-date", T, *LATEST, "--releases=15.13.0"
    assert run(T, "healthcheck", *options) == 3
    assert (tardir.health["hosts"][0]["score"], "Broken" in tardir.index) == (100, False)
    run(T, "plan", *options)
    assert '"releases": "15.13.0"' in capsys.readouterr().out


def test_a_budget_that_is_spent_at_once_is_a_clean_stop(tardir, run, mirror):
    mirror.add_recipes(HOST, 1)
    options = "--source", mirror.source, *LATEST
    assert run(T, "history", "--since=2026-01-01", *options, "--budget=0.001s") == 0
    run(T, "healthcheck", *options)
    shutil.rmtree(tardir.out)
    assert run(T, "healthcheck", *options, "--budget=0.001s") == 0
    assert (tardir.health["hosts"][0]["score"], tardir.pages) == (100, [])


@pytest.mark.quick
def test_no_older_release_is_installed_when_the_archive_gave_no_page(run, mirror, monkeypatch):
    prepared, prepare = [], environments.prepare
    monkeypatch.setattr(environments, "prepare", lambda release: prepared.append(release.version) or prepare(release))
    mirror.add_recipes(HOST, 1)
    mirror.tamper = lambda path, *answer: (404, b"", {}) if "warc" in path else answer
    assert run(T, "healthcheck", "--source", mirror.source, *LATEST, "--releases=15.13.0") == 3
    assert prepared == [RELEASE]


@pytest.mark.quick
def test_pages_that_are_gone_from_the_cache_are_named(run, mirror, capsys):
    mirror.add_recipes(HOST, 2)
    run(T, "fetch", "--source", mirror.source, *LATEST)
    run(T, "cache", "prune", "--all")
    assert run(T, "parse", LATEST[0]) == 3
    said = capsys.readouterr()
    assert f"2 pages of {HOST} could not be parsed: pruned" in said.err
    assert "Parsed" not in said.out


def test_looks_work_on_a_read_only_data_folder(tardir, run, mirror, monkeypatch, capsys):
    mirror.add_recipes(HOST, 1, totalTime=None, body=SHOWN_TIME)
    run(T, "healthcheck", "--source", mirror.source, *LATEST)
    before = {path: path.read_bytes() for path in tardir.data.rglob("*") if path.is_file()}
    access = os.access  # Permissions do not stop root.
    monkeypatch.setattr(
        os, "access", lambda path, *more, **rest: "fixtures_cache" not in str(path) and access(path, *more, **rest)
    )
    for look in (["debug", HOST], ["diff", "15.2.1", RELEASE, *hosts(HOST)], ["export", f"{HOST}/soup-0"], ["report"]):
        assert run(T, *look) in (0, 1 if look[0] == "diff" else 0)  # One release may be measured as slower.
    assert run(T, "healthcheck") == 3
    assert "is read-only" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tardir.data.rglob("*") if path.is_file()} == before


def test_a_closed_pipe_is_no_regression_and_a_locked_store_hears_ctrl_c(tardir, run, mirror):
    mirror.add_recipes(HOST, 1)
    run(T, "healthcheck", "--source", mirror.source, *LATEST)
    shutil.rmtree(tardir.out)
    with tardir.start("report", stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert (process.returncode, tardir.rows) == (0, [HOST])

    with closing(sqlite3.connect(tardir.data / "results.sqlite", isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT * FROM runs")
        with tardir.start("healthcheck", "--source", mirror.source, *LATEST) as process:
            assert "Waiting for another program" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
