"""Bringing a store of an earlier format up to the current one.

The old file is only read. Its rows are copied into the tables of a new file, which takes its place once it is whole.
So a kill or a full disk loses nothing. `old_values.py` then gives the copied values today's shape.
"""

import json
import logging
import os
import re
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from harness.records.content import Sample, SampledPage
from harness.store.database import FORMAT, PREFIXES, Database
from harness.store.old_values import UNCONFIRMED, upgrade_listings, upgrade_values
from harness.store.runs import add_sample, sample_id

log = logging.getLogger(__name__)
# Each of these gives new tables, and for each a query of the old store that fills it.
_FROM_ANY_FORMAT = {
    "flags": "SELECT * FROM old.flags",
    "blobs": "SELECT * FROM old.blobs",
    "wanted": "SELECT * FROM old.wanted",
    "environments": "SELECT id, ifnull(version, ''), packages FROM old.environments",
}
_FROM_FORMAT_1 = {
    "installs": "SELECT version, uploaded, date(made, 'unixepoch'), ifnull(broken, ''), ifnull(about, 0)"
    " FROM old.releases",
    "runs": "SELECT day, version, ifnull(crawl, '') FROM old.runs"
    " LEFT JOIN (SELECT day, max(crawl) AS crawl FROM old.checks GROUP BY day) USING (day)",
    "samplings": "SELECT host, day, new_id, source, ifnull(crawl, ''), complete, 0, 0, 0, 0"
    " FROM old.checks JOIN sample_ids ON old_id = sample",
    "trials": "SELECT host, new_id, environment, day, version"
    " FROM old.cells JOIN old.checks USING (host, day) JOIN sample_ids ON old_id = sample",
    # What `debug` and `bisect` found beside those.
    "look_trials": "SELECT host, new_id, environment, min(day), version"
    " FROM old.summaries JOIN old.checks checks USING (host, sample) JOIN sample_ids ON old_id = sample"
    " JOIN old.environments ON id = environment WHERE version IS NOT NULL AND NOT EXISTS"
    " (SELECT 1 FROM main.trials t WHERE (t.host, t.sample, t.code) = (checks.host, new_id, environment))"
    " GROUP BY host, new_id, environment",
    # Parses were kept under the id of the whole environment, and stay there with their trials. The id of the code that
    # reaches one host is known only once the release is installed, so a later check parses these pages anew.
    # The time limit was wall time, so a pause of the machine may have caused a stop.
    "parses": f"SELECT environment, page, iif(stopped_by = '', '', '{UNCONFIRMED}'), duration, memory, field_values,"
    " trouble, environment, x'' FROM old.parses",
}
_FROM_FORMAT_2 = {
    "runs": "SELECT * FROM old.runs",
    "samples": "SELECT * FROM old.samples",
    # Notices were kept among the acknowledgements, with "notice CHANNEL" for an entry.
    "acknowledgements": "SELECT * FROM old.acknowledgements WHERE entry NOT LIKE 'notice %'",
    "notices": "SELECT substr(entry, length('notice ') + 1), made, failures FROM old.acknowledgements"
    " WHERE entry LIKE 'notice %'",
}


def migrate(path: Path) -> None:
    """Replace a store of an earlier format by a migrated copy. Leave any other file alone."""
    if not _is_outdated(path):
        return
    listings = path.parent / "listings"
    path = path.resolve()  # The copy must be on the disk of the file that it replaces.
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not _is_outdated(path):  # Another run was quicker.
            return
        log.warning("Upgrading %s to format %d, which earlier releases of tardir cannot open.", path, FORMAT)
        copy = path.with_name(f".{path.name}.part")
        try:
            write_migrated(path, copy)
            with copy.open("rb") as file:
                os.fsync(file.fileno())
            upgrade_listings(listings)
            copy.chmod(path.stat().st_mode)
            copy.replace(path)
        finally:
            copy.unlink(missing_ok=True)


def _is_outdated(path: Path) -> bool:
    with closing(Database(path)) as database:
        return 0 < database.format() < FORMAT


def write_migrated(path: Path, copy: Path) -> None:
    """Write the content of an earlier format's store to a new file, in the current format."""
    copy.unlink(missing_ok=True)
    with closing(Database(copy)) as new:
        new.execute("PRAGMA journal_mode = OFF")  # A copy that is not finished is thrown away.
        copy_migrated(path, new)


def copy_migrated(path: Path, new: Database) -> None:
    """Fill an empty database with the content of an earlier format's store."""
    with new.attached(path, "old"), new.transaction():
        new.create_tables()
        _fill(new, _FROM_ANY_FORMAT)
        (old_format,) = new.execute("PRAGMA old.user_version").fetchone()
        if old_format == 1:
            _copy_format_1(new)
        else:
            _copy_format_2(new)
        # A checkout was once run where it lay, and may have been edited after its code was named.
        in_place = [each for (each,) in new.execute("SELECT id FROM old.environments WHERE version IS NULL")]
        upgrade_values(new, in_place)


def _fill(new: Database, queries: dict[str, str]) -> None:
    for table, query in queries.items():
        new.execute(f"INSERT OR IGNORE INTO main.{table} {query}")


def _copy_format_1(new: Database) -> None:
    """Copy what format 1 observed. Its scores had no checks of the pages, so they are left to be judged again."""
    new.execute("CREATE TEMP TABLE sample_ids (old_id INTEGER PRIMARY KEY, new_id INTEGER)")
    for old_id, host, pages in new.execute("SELECT id, host, pages FROM old.samples").fetchall():
        sample = Sample(host, tuple(SampledPage(*page[: len(SampledPage._fields)]) for page in new.blob(pages)))
        add_sample(new, sample)
        new.insert("sample_ids", [(old_id, sample_id(sample))])
    _fill(new, _FROM_FORMAT_1)
    for entry, failures, made in new.execute("SELECT * FROM old.acknowledgements").fetchall():
        renamed = [re.sub(r" suspect .*", " differs", name) for name in json.loads(failures)]
        new.insert("acknowledgements", [(entry, made, json.dumps(renamed))])


def _copy_format_2(new: Database) -> None:
    """Copy format 2, which had one set of tables for both ledgers, with a column that told their rows apart."""
    _fill(new, _FROM_FORMAT_2)
    for table in ("installs", "samplings", "trials", "parses", "scores"):
        columns = ", ".join(name for (name,) in new.execute("SELECT name FROM pragma_table_info(?, 'main')", (table,)))
        rows = f"SELECT {columns} FROM old.{table}"
        _fill(new, {PREFIXES["history"] + table: f"{rows} WHERE is_check"})
        _fill(new, {PREFIXES["looks"] + table: f"{rows} WHERE NOT is_check"})
