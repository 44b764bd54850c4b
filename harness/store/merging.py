"""Joining stores. The observed rows of both are united, so neither order nor repetition matters.

Scores are not observed, but derived from parses and pages. They are copied all the same: the pages are in the other
data folder's cache, and without them a trial cannot be judged here. A score that the united rows may change is marked
to be judged again.

In the queries, `main` is the store that is added to, and `other` is the one that is read.
"""

import json
import tempfile
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path
from typing import Literal

from harness.errors import StoreError
from harness.store.database import FORMAT, Database
from harness.store.migration import write_migrated
from harness.store.store import Store
from harness.store.tables import Finality, in_both_ledgers

_TAKEN_WHOLE = (
    *("blobs", "environments", "runs", "acknowledgements", "notices"),
    *in_both_ledgers("installs"),
    *in_both_ledgers("parses"),
)
_TAKEN_BY_HOST = ("wanted", "samples", *in_both_ledgers("samplings"), *in_both_ledgers("trials"))
# Whether a row's host is one of `:hosts`, which is a JSON list, or NULL for all hosts.
_IS_CHOSEN_HOST = "(:hosts IS NULL OR host IN (SELECT value FROM json_each(:hosts)))"


def merge_into(store: Store, path: Path, rules: int | None = None, hosts: Collection[str] | None = None) -> None:
    """Add what another store holds, whatever its format, and leave its file at `path` as it is.

    `rules` is the number of today's rules: where both stores have scored a trial, a score by `rules` is preferred.
    Given `hosts`, no other host's samples and scores are taken.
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
        disputed_codes = _codes_with_differing_parses(store)  # Afterwards, whose parse is whose cannot be told.
        for table in _TAKEN_WHOLE:
            store.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")
        for table in _TAKEN_BY_HOST:
            query = f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table} WHERE {_IS_CHOSEN_HOST}"
            store.execute(query, values)
        for table in in_both_ledgers("scores"):
            _take_better_scores(store, table, values)
            _mark_to_judge_again(store, table, disputed_codes)


def _take_better_scores(store: Store, table: str, values: Mapping[str, object]) -> None:
    """Copy each score of the other store that this one lacks, or has in a worse form. `values` fills in the query."""
    # SQLite compares the two lists term by term, as Python compares tuples.
    query = f"""
        INSERT OR REPLACE INTO main.{table}
        SELECT theirs.* FROM other.{table} theirs LEFT JOIN main.{table} ours USING (host, sample, code)
        WHERE {_IS_CHOSEN_HOST} AND (
            ours.rules IS NULL  -- We have no score for the trial.
            OR (
                theirs.rules IS :rules AND NOT theirs.unchecked,  -- Best is one that today's rules made in full,
                theirs.success + theirs.partial + theirs.error - theirs.unchecked,  -- then more checked pages.
                theirs.checks  -- The id of a blob settles a tie, so that the order of merging plays no part.
            ) > (
                ours.rules IS :rules AND NOT ours.unchecked,
                ours.success + ours.partial + ours.error - ours.unchecked,
                ours.checks
            )
        )
    """
    store.execute(query, values)


def _mark_to_judge_again(store: Store, table: str, disputed_codes: list[tuple[str, int]]) -> None:
    """Mark the scores in `table` that the merge may have put out of date."""
    mark = f"UPDATE main.{table} SET is_final = {Finality.JUDGE_AGAIN}"

    # A page is left unchecked when the cache lacks it. The merge may bring the page along.
    store.execute(f"{mark} WHERE unchecked != 0")

    # The other store may have run another release on the same sample, whose values may confirm a doubtful fault.
    their_samples = _select_from_trials("other", "host, sample")
    store.execute(f"{mark} WHERE is_final = {Finality.UNTIL_ANOTHER_RELEASE} AND (host, sample) IN ({their_samples})")

    # Only a page's best parse is judged (see `parses.py`), and the best may now be the one from the other store.
    store.connection.executemany(f"{mark} WHERE host = ? AND code = ?", disputed_codes)


def _codes_with_differing_parses(store: Store) -> list[tuple[str, int]]:
    """Find where the two stores parsed the same page with the same code, and got another time, memory or value.

    Give each such code with its host. A parse names no host, so the host is taken from the trials.
    """
    differing_codes = " UNION ".join(
        f"""
        SELECT code FROM other.{their_table} theirs JOIN main.{our_table} ours USING (code, page)
        WHERE (theirs.duration, theirs.memory, theirs.field_values) != (ours.duration, ours.memory, ours.field_values)
        """
        for their_table in in_both_ledgers("parses")
        for our_table in in_both_ledgers("parses")
    )
    their_trials = _select_from_trials("other", "host, code")
    our_trials = _select_from_trials("main", "host, code")
    query = f"""
        SELECT host, code FROM ({their_trials})
        WHERE (host, code) IN ({our_trials}) AND code IN ({differing_codes})
    """
    return store.execute(query).fetchall()


def _select_from_trials(schema: Literal["main", "other"], columns: str) -> str:
    """Make a query for `columns` of all trials in one of the two stores, from both of its ledgers."""
    return " UNION ".join(f"SELECT {columns} FROM {schema}.{table}" for table in in_both_ledgers("trials"))
