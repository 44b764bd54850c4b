import gzip
import resource
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from harness.store.database import FORMAT
from tests.support.running import Tardir, hosts
from tests.support.shared import ROOT

SITES = ("copykat.com", "figjar.com", "emilybites.com", "cakewhiz.com")


def test_a_missing_shard_is_not_checked_and_merging_it_later_completes_the_run(tardir, mirror, tmp_path):
    for site in SITES:
        mirror.add_recipes(site, 2)
    one, two, whole = (Tardir(tmp_path / name) for name in ("one", "two", "whole"))
    for machine, shard in ((one, "1/2"), (two, "2/2"), (whole, "1/1")):
        machine.check(mirror.source, *hosts(*SITES), "--shard", shard)
    tardir("merge", one.data)
    tardir("report")
    missing = {page["host"] for page in two.pages}
    assert {site for site in SITES if "not checked" in tardir.row(site)} == missing
    assert not any(style in tardir.row(site) for site in missing for style in ('class="no-data"', 'class="s0"'))
    tardir("merge", two.data, one.data, two.data, tardir.data)
    tardir("report")
    assert tardir.unmeasured_metrics == whole.unmeasured_metrics
    assert "8 of 8 records are sound" in tardir("cache", "verify").stdout
    assert "is no data folder" in tardir("merge", tmp_path / "absent", status=2).stderr


def test_the_cache_is_inspected_mended_and_pruned_without_losing_results(tardir, mirror):
    for day in ("2026-06-04", "2026-12-04"):
        mirror.add_recipes(SITES[0], 5, day=day)
        tardir.check(mirror.source, *hosts(SITES[0]), day=day)
    before = tardir.metrics, tardir.pages, tardir.index
    assert "10 records of 1 host" in tardir("cache").stdout
    assert "Would delete 5 records" in tardir("cache", "prune", "--dry-run").stdout
    assert "Deleted 5 records" in tardir("cache", "prune").stdout
    damaged = next(tardir.data.rglob("*.warc.gz"))
    damaged.write_bytes(b"damaged")
    assert damaged.name in tardir("cache", "verify").stdout
    assert "Deleted 4 records" in tardir("cache", "prune", "--all", "--listings").stdout
    tardir("report")
    assert (tardir.metrics, tardir.pages, tardir.index) == before


def test_a_store_that_is_newer_or_damaged_is_left_alone(tardir):
    tardir.data.mkdir()
    file = tardir.data / "results.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT + 1}")
    for content, said in ((file.read_bytes(), "newer tardir"), (b"no database" * 99, "cannot read")):
        file.write_bytes(content)
        assert said in tardir("healthcheck", status=3).stderr
        assert file.read_bytes() == content


def counts_in(metrics):
    return [line for line in metrics.read_text().splitlines() if line.startswith(("demo.content.", "demo.parse."))]


@pytest.mark.parametrize("released", range(1, FORMAT + 1))
def test_a_data_folder_of_each_released_format_opens_whole(tardir, released):
    """The folders in tests/formats were written by the release that had that format. Never write them anew."""
    frozen = ROOT / "tests/formats" / str(released)
    shutil.copytree(frozen / "data", tardir.data / "demo")
    store = tardir.data / "demo/results.sqlite"
    store.write_bytes(gzip.decompress((frozen / "results.sqlite.gz").read_bytes()))
    tardir("report", "--source=demo")
    assert counts_in(tardir.out / "metrics.txt") == counts_in(frozen / "metrics.txt")
    records = len(list(frozen.rglob("*.warc.gz")))
    assert f"{records} of {records} record" in tardir("cache", "verify", "--source=demo").stdout
    assert "Score 100" in tardir("debug", "closetcooking.com", "--source=demo", "--releases=15.13.0").stdout


@pytest.mark.parametrize("released", range(1, FORMAT + 1))
def test_a_released_folder_is_pruned_on_a_full_disk_and_then_shows_no_false_change(tardir, released):
    frozen = ROOT / "tests/formats" / str(released)
    shutil.copytree(frozen / "data", tardir.data / "demo")
    (tardir.data / "demo/results.sqlite").write_bytes(gzip.decompress((frozen / "results.sqlite.gz").read_bytes()))
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    tardir("cache", "prune", "--all", "--source=demo", preexec_fn=no_room)
    assert list(tardir.data.rglob("*.warc.gz")) == []
    tardir("report", "--source=demo")
    assert counts_in(tardir.out / "metrics.txt") == counts_in(frozen / "metrics.txt")
    unchecked = {row["host"] for row in tardir.health["hosts"] if row["unchecked"]}
    assert [
        c for c in (*tardir.health["broke"], *tardir.health["mended"]) if c["host"] in unchecked and c["sure"]
    ] == []
