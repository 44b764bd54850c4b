"""Joining stores. Every conflict is settled by the rows themselves, so neither order nor repetition matters."""

from pathlib import Path

from harness.errors import StoreError
from harness.records.content import CONTENT_KINDS
from harness.store.database import MADE_UP, format_of
from harness.store.store import Store

_COUNTS = " + ".join(f"json_extract(tally, '$.counts.{kind}')" for kind in CONTENT_KINDS)
_SAMPLE_SIZE = f"(SELECT {_COUNTS} FROM main.samples WHERE id = {{0}}.sample)"
# For each table whose rows can differ under one key: the row that is greater by these terms is kept.
_PREFERENCE = {
    "releases": "{0}.about IS NOT NULL, {0}.made, ifnull({0}.broken, '')",
    "checks": "{0}.complete, " + _SAMPLE_SIZE + ", {0}.made, {0}.sample",
    "cells": "{0}.made, {0}.environment",
    "parses": "{0}.stopped_by = '', -{0}.duration, -{0}.memory, {0}.field_values, {0}.trouble, {0}.stopped_by",
    "acknowledgements": "-{0}.made, {0}.failures",
}
_SAME_UNDER_ONE_KEY = ("blobs", "environments", "runs", "wanted", "samples")


def merge_into(store: Store, other: Path) -> None:
    store.execute("ATTACH ? AS other", (other.absolute().as_uri(),))
    try:
        if format_of(store.connection, other, "other"):
            with store.transaction():
                _merge(store, other)
    finally:
        store.execute("DETACH other")


def _merge(store: Store, other: Path) -> None:
    if bool(store.execute(MADE_UP.format("other")).fetchone()) != store.made_up:
        raise StoreError(f"made-up results are kept apart from real ones, so {other} cannot join {store.path}")
    remeasured = store.execute(
        "SELECT DISTINCT environment FROM other.parses theirs JOIN main.parses ours USING (environment, page)"
        f" WHERE ({_PREFERENCE['parses'].format('theirs')}) != ({_PREFERENCE['parses'].format('ours')})"
    ).fetchall()
    for table in _SAME_UNDER_ONE_KEY:
        store.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")
    for table, terms in _PREFERENCE.items():
        columns = [row[1] for row in store.execute(f"PRAGMA main.table_info({table})") if not row[5]]
        store.execute(
            f"INSERT INTO main.{table} AS ours SELECT * FROM other.{table} WHERE true ON CONFLICT DO UPDATE"
            f" SET {', '.join(f'{column} = excluded.{column}' for column in columns)}"
            f" WHERE ({terms.format('excluded')}) > ({terms.format('ours')})"
        )
    store.execute("INSERT OR IGNORE INTO main.summaries SELECT * FROM other.summaries")
    store.execute("UPDATE main.summaries SET rules = 0 WHERE NOT is_final")
    store.connection.executemany("UPDATE main.summaries SET rules = 0 WHERE environment = ?", remeasured)
