"""Bringing a store of an earlier format up to the current one."""

import json
import logging
import os
import re
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from harness.records.content import Sample, SampledPage
from harness.store.database import FORMAT, Database
from harness.store.runs import Runs

log = logging.getLogger(__name__)
_REPLACED_TABLES = ("releases", "runs", "samples", "checks", "cells", "parses", "summaries", "acknowledgements")
_FROM_FORMAT_1 = (
    # It took a refusal by the package index for a broken release. `plan` tries those again, and the next check tells.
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
    if not _is_outdated(path):
        return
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
