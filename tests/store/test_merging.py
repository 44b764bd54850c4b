from harness.store.merging import merge_into
from tests.support.facts import CRASH, Lab, environment


def rows_by_table(store):
    names = [name for (name,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()]
    return {name: set(store.execute(f"SELECT * FROM {name}")) for name in names}


def fill(lab, host, version):
    parser = environment(version, hosts=[host])
    lab.add("2026-01-01", parser, host=host, pages=2)
    lab.add("2026-02-01", environment(f"{version}.1", hosts=[host]), host=host, pages=2, ledger="looks", title=CRASH)
    lab.store.add_notices("made sure", [[host, "2026-01-01", "2026-01-01"]])
    lab.reports()
    return rows_by_table(lab.store)


def test_a_merge_has_the_rows_of_both_stores_in_every_table(lab, tmp_path):
    with Lab(tmp_path / "shard") as shard:
        ours, theirs = fill(lab, "a.example", "1"), fill(shard, "b.example", "2")
    merge_into(lab.store, shard.store.path)
    assert rows_by_table(lab.store) == {table: ours[table] | theirs[table] for table in ours}
