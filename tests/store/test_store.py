import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import StoreError
from harness.store.database import FORMAT
from harness.store.merging import merge_into
from harness.store.store import Store
from harness.trends import summaries
from harness.trends.history import Histories
from tests.support.facts import CRASH, add, environment

HOSTS = ("a.example", "b.example")
runs = st.fixed_dictionaries(
    {
        "day": st.sampled_from(["2025-01-01", "2026-01-01"]),
        "parser": st.sampled_from([environment(version, hosts=HOSTS) for version in "12"]),
        "host": st.sampled_from(HOSTS),
        "pages": st.integers(0, 3),
        "duration": st.sampled_from([0.1, 0.2]),
        "title": st.sampled_from([CRASH, "Soup"]),
    }
)


def everything(store):
    return [(history.standings, history.cells) for history in Histories(store)]


@settings(max_examples=25)
@given(st.lists(st.lists(runs, max_size=3), min_size=3, max_size=3), st.permutations([0, 1, 2, 0, 1]))
def test_merging_depends_on_neither_order_nor_repetition(shards, order):
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, f"{n}.sqlite") for n in range(5)]
        for path, of_shard in zip(paths, shards, strict=False):
            with closing(Store(path, made_up=False)) as shard:
                for run in of_shard:
                    add(shard, **run)
                everything(shard)
        with closing(Store(paths[3], made_up=False)) as one, closing(Store(paths[4], made_up=False)) as other:
            for n in range(3):
                merge_into(one, paths[n])
            for n in order:
                merge_into(other, paths[n])
                everything(other)
            assert everything(one) == everything(other)
            assert set(one.hosts()) == {run["host"] for of_shard in shards for run in of_shard}


def test_a_later_and_smaller_sample_does_not_win_a_merge(store, tmp_path):
    add(store, "2026-01-01", environment("1"), pages=13)
    with closing(Store(tmp_path / "small.sqlite", made_up=False)) as small:
        add(small, "2026-01-01", environment("1"), pages=2)
    merge_into(store, tmp_path / "small.sqlite")
    assert Histories(store).of("a.example").latest.pages == 13


def test_a_changed_rule_needs_no_new_parse(store, monkeypatch):
    add(store, "2026-01-01", environment("1"))
    assert Histories(store).of("a.example").latest.score == 100
    monkeypatch.setattr("harness.judge.outcomes.score_of", lambda *_: 50)
    monkeypatch.setattr(summaries, "RULES", summaries.RULES + 1)
    assert Histories(store).of("a.example").latest.score == 50


def test_a_store_from_a_newer_tardir_is_refused_untouched(store, tmp_path):
    newer = tmp_path / "newer.sqlite"
    with closing(sqlite3.connect(newer)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = newer.read_bytes()
    for use in (lambda: Store(newer, made_up=False), lambda: merge_into(store, newer)):
        with pytest.raises(StoreError, match="newer tardir"):
            use()
    assert newer.read_bytes() == before


def test_made_up_results_never_join_real_ones(store, tmp_path):
    Store(tmp_path / "demo.sqlite", made_up=True).close()
    with pytest.raises(StoreError, match="kept apart"):
        merge_into(store, tmp_path / "demo.sqlite")
