import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import StoreError
from harness.judge import scoring
from harness.judge.fields import FIELDS
from harness.records.parsing import Limits
from harness.store import database
from harness.store.database import FORMAT
from harness.store.merging import merge_into
from harness.store.store import Store
from tests.support.facts import CRASH, MISSING, Lab, environment, parse

HOSTS = ("a.example", "b.example")
ONE = environment("1")
runs = st.fixed_dictionaries(
    {
        "day": st.sampled_from(["2025-01-01", "2026-01-01"]),
        "parser": st.sampled_from([environment(version, hosts=HOSTS) for version in "12"]),
        "host": st.sampled_from(HOSTS),
        "pages": st.integers(0, 3),
        "parsed": st.integers(1, 3),
        "ledger": st.sampled_from(["history", "looks"]),
        "duration": st.sampled_from([0.1, 0.2]),
        "title": st.sampled_from([CRASH, "Leek soup"]),
    }
)


@settings(max_examples=25)
@given(st.lists(st.lists(runs, max_size=3), min_size=3, max_size=3), st.permutations([0, 1, 2, 0, 1]))
def test_merging_depends_on_neither_order_nor_repetition(shards, order):
    with tempfile.TemporaryDirectory() as name:
        for n, of_shard in enumerate(shards):
            with Lab(Path(name, str(n))) as shard:
                for run in of_shard:
                    shard.add(**run)
                shard.everything()
        with Lab(Path(name, "one")) as one, Lab(Path(name, "other")) as other:
            for n in range(3):
                merge_into(one.store, Path(name, f"{n}/results.sqlite"))
            for n in order:
                merge_into(other.store, Path(name, f"{n}/results.sqlite"))
                other.everything()
            assert one.everything() == other.everything()
            assert set(one.store.hosts()) == {r["host"] for some in shards for r in some if r["ledger"] == "history"}


def test_checks_survive_a_merge_without_the_pages(lab, tmp_path, monkeypatch):
    with Lab(tmp_path / "shard") as shard:
        shard.add("2026-01-01", ONE, yields=MISSING)
        shard.everything()
    monkeypatch.setattr(type(lab.work.cache), "reading", lambda *_, **__: None)
    merge_into(lab.store, shard.store.path)
    lab.set_team(counted=frozenset({"reviews"}))  # which has every sample judged again
    assert (lab.row().latest.score, lab.row().latest.is_unchecked) == (80, False)


def test_a_merge_that_brings_pruned_pages_back_has_them_checked(lab, tmp_path, monkeypatch):
    lab.add("2026-01-01", ONE, yields=MISSING)
    with monkeypatch.context() as patch:
        patch.setattr(type(lab.work.cache), "reading", lambda *_, **__: None)
        assert lab.row().latest.is_unchecked
    with Lab(tmp_path / "shard") as shard:
        merge_into(lab.store, shard.store.path)
    assert (lab.row().latest.score, lab.row().latest.is_unchecked) == (80, False)


def test_a_changed_rule_needs_no_new_parse(lab, monkeypatch):
    lab.add("2026-01-01", ONE, yields=MISSING)
    assert lab.row().latest.score == 80
    monkeypatch.setitem(FIELDS, "yields", FIELDS["yields"]._replace(points=30))
    assert lab.row().latest.score == 80
    monkeypatch.setattr(scoring, "RULES", scoring.RULES + 1)
    assert lab.row().latest.score == 70


def test_reading_never_writes(lab):
    lab.add("2026-01-01", ONE, yields=MISSING)
    reports = lab.reports()
    lab.store.execute("PRAGMA query_only = ON")
    assert reports.write_stored().data.rows[0].latest.score == 80


def test_a_parse_keeps_its_time_by_step(lab):
    lab.store.history.add_parses(ONE, [("a.example", parse()._replace(steps={"soup": 0.25}))], Limits())
    [stored] = lab.store.history.parses(database.key(ONE.id), ["page"]).values()
    assert (stored.parse.steps, stored.version) == ({"soup": 0.25}, "1")


def test_an_open_reader_is_named_and_waited_for_only_so_long(lab, monkeypatch, caplog):
    monkeypatch.setattr(database, "_SECONDS_IN_SILENCE", 0)
    monkeypatch.setattr(database.log, "warning", lambda *said: caplog.records.append(said))
    lab.store._patience = 0.3
    with closing(sqlite3.connect(lab.store.path, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT * FROM runs")
        with pytest.raises(StoreError, match=r"another program keeps .* locked"):
            lab.add("2026-01-01", ONE)
    assert len(caplog.records) == 1
    lab.add("2026-01-01", ONE)
    assert lab.row().latest.score == 100


def test_a_store_from_a_newer_tardir_is_refused_untouched(lab, tmp_path):
    newer = tmp_path / "newer.sqlite"
    with closing(sqlite3.connect(newer)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = newer.read_bytes()
    for use in (lambda: Store(newer, made_up=False), lambda: merge_into(lab.store, newer)):
        with pytest.raises(StoreError, match="newer tardir"):
            use()
    assert newer.read_bytes() == before


def test_made_up_results_never_join_real_ones(lab, tmp_path):
    Store(tmp_path / "demo.sqlite", made_up=True).close()
    with pytest.raises(StoreError, match="kept apart"):
        merge_into(lab.store, tmp_path / "demo.sqlite")
