"""Joining stores. What was observed is united, so neither order nor repetition matters."""

import json
import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from harness.errors import StoreError
from harness.store.database import FORMAT, Database
from harness.store.migration import write_migrated
from harness.store.scores import UNTIL_ANOTHER_RELEASE
from harness.store.store import Store

_OBSERVED = ("blobs", "installs", "environments", "runs", "parses", "acknowledgements")
_OBSERVED_OF_HOST = ("wanted", "samples", "samplings", "trials")
_IS_CHOSEN = "(?2 IS NULL OR host IN (SELECT value FROM json_each(?2)))"
# A score is taken along, because the pages that it was judged on may have stayed behind.
_MERIT = "{0}.rules IS ?1 AND NOT {0}.unchecked, {0}.success + {0}.partial + {0}.error - {0}.unchecked, {0}.checks"


def merge_into(store: Store, path: Path, rules: int | None = None, hosts: Collection[str] | None = None) -> None:
    """Add what another store holds, whatever its format, and leave it as it is. Scores by those rules go first.

    Given hosts, no other host's samples and scores are taken.
    """
    with closing(Database(path)) as other:
        found, is_made_up = other.format(), other.is_made_up()
    if found and is_made_up != store.made_up:
        raise StoreError(f"made-up results are kept apart from real ones, so {path} cannot join {store.path}")
    if found == FORMAT:
        _unite(store, path, rules, hosts)
    elif found:
        with tempfile.TemporaryDirectory(prefix=".merging-", dir=store.path.parent) as folder:
            write_migrated(path, Path(folder, path.name))
            _unite(store, Path(folder, path.name), rules, hosts)


def _unite(store: Store, path: Path, rules: int | None, hosts: Collection[str] | None) -> None:
    chosen = None if hosts is None else json.dumps(list(hosts))
    store.execute("ATTACH ? AS other", (path.absolute().as_uri() + "?mode=ro",))
    try:
        with store.transaction():
            # Where both have parsed a host's pages with the same code, other parses may count from now on.
            contested = store.execute(
                "SELECT DISTINCT host, code FROM other.trials"
                " WHERE (host, code) IN (SELECT host, code FROM main.trials) AND code IN (SELECT code FROM"
                " other.parses theirs JOIN main.parses ours USING (code, page) WHERE theirs.duration != ours.duration"
                " OR (theirs.memory, theirs.field_values) != (ours.memory, ours.field_values))"
            ).fetchall()
            for table in _OBSERVED:
                store.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")
            for table in _OBSERVED_OF_HOST:
                store.execute(
                    f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table} WHERE {_IS_CHOSEN}",
                    (rules, chosen),
                )
            store.execute(
                "INSERT OR REPLACE INTO main.scores SELECT theirs.* FROM other.scores theirs"
                " LEFT JOIN main.scores ours USING (host, sample, code, is_check) WHERE (ours.rules IS NULL"
                f" OR ({_MERIT.format('theirs')}) > ({_MERIT.format('ours')})) AND {_IS_CHOSEN}",
                (rules, chosen),
            )
            store.execute("UPDATE main.scores SET is_final = 0 WHERE unchecked")
            store.execute(
                f"UPDATE main.scores SET is_final = 0 WHERE is_final = {UNTIL_ANOTHER_RELEASE}"
                " AND (host, sample) IN (SELECT host, sample FROM other.trials)"
            )
            store.connection.executemany("UPDATE main.scores SET is_final = 0 WHERE host = ? AND code = ?", contested)
    finally:
        store.execute("DETACH other")
