"""Joining stores. What was observed is united, so neither order nor repetition matters.

Scores are derived, and not observed. They are taken along all the same, because the pages that they were judged on may
have stayed behind. Those that the other store's rows may change are marked to be judged again.
"""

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
from harness.store.tables import in_both_ledgers

_TAKEN_WHOLE = (
    *("blobs", "environments", "runs", "acknowledgements", "notices"),
    *in_both_ledgers("installs"),
    *in_both_ledgers("parses"),
)
_TAKEN_BY_HOST = ("wanted", "samples", *in_both_ledgers("samplings"), *in_both_ledgers("trials"))
_IS_CHOSEN = "(:hosts IS NULL OR host IN (SELECT value FROM json_each(:hosts)))"
# Of two scores of one trial, the one is kept for which this is greater: is it wholly by today's rules, how many pages
# did it check, and a last term only so that the order of merging plays no part.
_MERIT = "{0}.rules IS :rules AND NOT {0}.unchecked, {0}.success + {0}.partial + {0}.error - {0}.unchecked, {0}.checks"


def merge_into(store: Store, path: Path, rules: int | None = None, hosts: Collection[str] | None = None) -> None:
    """Add what another store holds, whatever its format, and leave it as it is. Scores by those rules go first.

    Given hosts, no other host's samples and scores are taken.
    """
    with closing(Database(path)) as other:
        its_format = other.format()
        is_made_up = other.is_made_up()
    if not its_format:  # an empty file
        return
    if is_made_up != store.made_up:
        raise StoreError(f"made-up results are kept apart from real ones, so {path} cannot join {store.path}")
    if its_format == FORMAT:
        _unite(store, path, rules, hosts)
        return
    with tempfile.TemporaryDirectory(prefix=".merging-", dir=store.path.parent) as folder:
        migrated = Path(folder, path.name)
        write_migrated(path, migrated)
        _unite(store, migrated, rules, hosts)


def _unite(store: Store, path: Path, rules: int | None, hosts: Collection[str] | None) -> None:
    """Add the rows of a store of the current format."""
    values = {"rules": rules, "hosts": None if hosts is None else json.dumps(list(hosts))}
    with store.attached(path, "other"), store.transaction():
        contested = _parsed_differently(store)
        for table in _TAKEN_WHOLE:
            store.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")
        for table in _TAKEN_BY_HOST:
            store.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table} WHERE {_IS_CHOSEN}", values)
        for table in in_both_ledgers("scores"):
            store.execute(
                f"INSERT OR REPLACE INTO main.{table} SELECT theirs.* FROM other.{table} theirs"
                f" LEFT JOIN main.{table} ours USING (host, sample, code) WHERE {_IS_CHOSEN}"
                f" AND (ours.rules IS NULL OR ({_MERIT.format('theirs')}) > ({_MERIT.format('ours')}))",
                values,
            )
            judge_again = f"UPDATE main.{table} SET is_final = 0 WHERE"
            store.execute(f"{judge_again} unchecked")  # Its pages may come with the merge.
            store.execute(
                f"{judge_again} is_final = {UNTIL_ANOTHER_RELEASE} AND (host, sample) IN ({_trials('other', 'sample')})"
            )
            store.connection.executemany(f"{judge_again} host = ? AND code = ?", contested)


def _parsed_differently(store: Store) -> list[tuple[str, int]]:
    """Give each host and code with which both stores parsed a page, and not alike. Another parse may then count."""
    codes = " UNION ".join(
        f"SELECT code FROM other.{theirs} theirs JOIN main.{ours} ours USING (code, page) WHERE"
        " (theirs.duration, theirs.memory, theirs.field_values) != (ours.duration, ours.memory, ours.field_values)"
        for theirs in in_both_ledgers("parses")
        for ours in in_both_ledgers("parses")
    )
    return store.execute(
        f"SELECT host, code FROM ({_trials('other', 'code')})"
        f" WHERE (host, code) IN ({_trials('main', 'code')}) AND code IN ({codes})"
    ).fetchall()


def _trials(schema: str, column: str) -> str:
    """Make a query for the host and one more column of all trials in one of the two stores."""
    return " UNION ".join(f"SELECT host, {column} FROM {schema}.{table}" for table in in_both_ledgers("trials"))
