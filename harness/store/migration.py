"""Bringing a store of an earlier format up to the current one."""

import json
import logging
import os
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from harness.records.content import Sample, SampledPage
from harness.records.parsing import Environment, blames_release
from harness.store.database import FORMAT, Database, key
from harness.store.runs import Runs, code_of

log = logging.getLogger(__name__)
_REPLACED_TABLES = ("releases", "runs", "samples", "checks", "cells", "parses", "summaries", "acknowledgements")
_FROM_FORMAT_1 = (
    "INSERT INTO installs SELECT version, uploaded, date(made, 'unixepoch'), 1, ifnull(broken, ''), ifnull(about, 0)"
    " FROM old_releases",
    "INSERT INTO runs SELECT day, version, ifnull(crawl, '') FROM old_runs"
    " LEFT JOIN (SELECT day, max(crawl) AS crawl FROM old_checks GROUP BY day) USING (day)",
    "INSERT INTO samplings SELECT host, day, new, source, ifnull(crawl, ''), 1, complete, 0, 0, 0, 0"
    " FROM old_checks JOIN new_ids ON old = sample",
    "INSERT INTO trials SELECT host, new, environment, 1, day, version"
    " FROM old_cells JOIN old_checks USING (host, day) JOIN new_ids ON old = sample",
    # What `debug` and `bisect` found beside those, for blame.
    "INSERT INTO trials SELECT host, new, environment, 0, min(day), version"
    " FROM old_summaries JOIN old_checks USING (host, sample) JOIN new_ids ON old = sample"
    " JOIN environments ON environments.id = environment WHERE version IS NOT NULL AND NOT EXISTS"
    " (SELECT 1 FROM trials t WHERE (t.host, t.sample, t.code) = (old_checks.host, new, environment))"
    " GROUP BY host, new, environment",
    # Its time limit was wall time, so a pause of the machine may have caused a stop. No limits have this name.
    "INSERT INTO parses SELECT environment, page, iif(stopped_by = '', '', 'unconfirmed'), duration, memory,"
    " field_values, trouble, environment, 1, x'' FROM old_parses",
)


def migrate(path: Path) -> None:
    """Replace a store of an earlier format by a migrated copy. Until that is whole, the old file is not written to."""
    if _is_outdated(path):
        _replace_by_copy(path)
    # Also in a store that was migrated, or merged, by a release that did not do this.
    with closing(Database(path)) as database:
        if database.format():
            _acquit_releases(database)


def _replace_by_copy(path: Path) -> None:
    path = path.resolve()  # The copy must be on the disk of the file that it replaces.
    with FileLock(path.with_name(f".{path.name}.lock")):
        if _is_outdated(path):
            log.warning("Upgrading %s to format %d, which earlier releases of tardir cannot open.", path, FORMAT)
            copy = path.with_name(f".{path.name}.part")
            try:
                write_migrated(path, copy)
                with copy.open("rb") as file:
                    os.fsync(file.fileno())
                copy.chmod(path.stat().st_mode)
                copy.replace(path)
            finally:
                copy.unlink(missing_ok=True)


def _is_outdated(path: Path) -> bool:
    with closing(Database(path)) as database:
        return 0 < database.format() < FORMAT


def write_migrated(path: Path, copy: Path) -> None:
    """Write a store's content to a new file, in the current format."""
    copy.unlink(missing_ok=True)
    with closing(Database(path)) as old:
        old.execute("VACUUM INTO ?", (str(copy),))
    with closing(Runs(copy)) as new:
        new.execute("PRAGMA journal_mode = OFF")  # A copy that is not finished is thrown away.
        with new.transaction():
            _from_format_1(new)


def migrate_in_memory(store: Runs) -> None:
    """Turn a connection into one to a migrated copy that takes no room on the disk, and is lost when it is closed."""
    with closing(store.connection) as on_disk:
        store.connection = sqlite3.connect(":memory:", isolation_level=None)
        on_disk.backup(store.connection)
    store.execute("PRAGMA temp_store = MEMORY")
    if store.format() == 1:
        with store.transaction():
            _from_format_1(store)


def _acquit_releases(store: Database) -> None:
    """Format 1 took tardir's own trouble, such as a refusal by the index, for a broken release."""
    for (failure,) in store.execute("SELECT DISTINCT failure FROM installs WHERE failure != ''").fetchall():
        if not blames_release(failure):
            store.execute("UPDATE OR REPLACE installs SET failure = '' WHERE failure = ?", (failure,))


def rename_old_parses(store: Database, environment: Environment, samples: Iterable[Sample]) -> None:
    """Offer format 1's parses of these samples under the code that reaches each host, as a look's are offered.

    It kept them under the whole environment. This part of the migration has to wait until the release is installed.
    """
    whole = key(environment.id)
    if environment.release and store.execute("SELECT 1 FROM parses WHERE code = ? LIMIT 1", (whole,)).fetchone():
        store.connection.executemany(
            "INSERT OR IGNORE INTO parses SELECT ?, page, stopped_by, duration, memory, field_values, errors,"
            " environment, 0, step_seconds FROM parses WHERE code = ? AND page = ?",
            ((code_of(environment, s.host), whole, key(page_id)) for s in samples for page_id in s.to_parse),
        )


def _from_format_1(store: Runs) -> None:
    for table in _REPLACED_TABLES:
        store.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    store.create_tables()
    store.execute("CREATE TEMP TABLE new_ids (old INTEGER PRIMARY KEY, new INTEGER)")
    for old, host, pages in store.execute("SELECT id, host, pages FROM old_samples").fetchall():
        sample = Sample(host, tuple(SampledPage(*page[: len(SampledPage._fields)]) for page in store.blob(pages)))
        store.insert("new_ids", [(old, store.add_sample(sample))])
    for statement in _FROM_FORMAT_1:
        store.execute(statement.replace("INSERT", "INSERT OR IGNORE", 1))
    for entry, failures, made in store.execute("SELECT * FROM old_acknowledgements").fetchall():
        renamed = [re.sub(r" suspect .*", " differs", name) for name in json.loads(failures)]
        store.insert("acknowledgements", [(entry, made, json.dumps(renamed))])
    for table in _REPLACED_TABLES:
        store.execute(f"DROP TABLE old_{table}")
