"""A ledger's parses: the raw facts of each page under each version of the code.

A page may have several parses by the same code, after a merge or a second try. Only the *best* is judged: one
that ran to its end if there is any, and of several the quickest.
"""

import json
import struct
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from harness.records.observations import StoredParse
from harness.records.parsing import Environment, Limits, Parse
from harness.store.database import key
from harness.store.runs import code_of
from harness.store.tables import LedgerTables, in_both_ledgers, union_of


class _ParseRow(NamedTuple):
    """A row of the table, whose columns are explained in ledger.sql."""

    code: int
    page: int
    stopped_by: str  # empty if no limit ended the parse
    duration: float
    memory: int
    field_values: int  # the id of a blob
    outline: int  # the column `errors`: the id of a blob of the fields' names, the errors, and the steps' names
    environment: int
    step_seconds: bytes


class Parses(LedgerTables):
    """Adds and reads parses."""

    def add_parses(self, environment: Environment, parses: Iterable[tuple[str, Parse]], limits: Limits) -> None:
        """Keep parses, each given with its host."""
        parses = list(parses)
        if not parses:
            return
        database = self._database
        with database.transaction():
            measured_in = self._add_environment(environment)
            for host, parse in parses:
                row = _ParseRow(
                    code=code_of(environment, host),
                    page=key(parse.page_id),
                    stopped_by=_stopped_by(parse, limits),
                    duration=parse.duration,
                    memory=parse.memory,
                    field_values=database.put_blob(parse.values),
                    outline=database.put_blob([parse.fields, parse.errors, list(parse.steps)]),
                    environment=measured_in,
                    step_seconds=pack_seconds(parse.steps.values()),
                )
                self._add_row(host, parse.page_id, row)

    def _add_environment(self, environment: Environment) -> int:
        """Keep an environment's version and packages, and give its id."""
        if environment.release:
            row = key(environment.id), environment.release.version
        else:
            # A checkout has no version. "snapshot" is the word that its stored ids were made with, so it must stay.
            row = key(f"snapshot {environment.id}"), ""
        self._database.insert("environments", [(*row, self._database.put_blob(environment.packages))])
        return row[0]

    def _add_row(self, host: str, page_id: str, row: _ParseRow) -> None:
        """Add a parse. If the page has one already, the new one may be better than the one that was judged."""
        if self.count_parses(row.code, [page_id]):
            self._judge_again("host = ? AND code = ?", (host, row.code))
        self._database.insert(self._own_table("parses"), [row])

    def adopt_parses(self, environment: Environment, host: str, page_ids: Collection[str], limits: Limits) -> list[str]:
        """Copy what only the other ledger has parsed of `page_ids`, and name the pages that are still to be parsed.

        A page that ran into a limit is tried again only under other limits.
        """
        code = code_of(environment, host)
        lacking = set(page_ids) - self._best_rows(self._visible_tables("parses"), code, page_ids, limits).keys()
        to_copy = self._best_rows(in_both_ledgers("parses"), code, lacking, limits)
        with self._database.transaction():
            for page_id, row in to_copy.items():
                self._add_row(host, page_id, row)
        return [page_id for page_id in page_ids if page_id in lacking and page_id not in to_copy]

    def count_parses(self, code: int, page_ids: Collection[str]) -> int:
        """Count the pages' parses, best or not. None is ever removed, so an equal count means that nothing changed."""
        query = union_of(
            "SELECT count(*) FROM {table} WHERE code = :code AND page IN (SELECT value FROM json_each(:pages))",
            self._visible_tables("parses"),
        )
        pages = json.dumps([key(page_id) for page_id in page_ids])
        return sum(rows for (rows,) in self._database.execute(query, {"code": code, "pages": pages}))

    def parses(self, code: int, page_ids: Collection[str]) -> dict[str, StoredParse]:
        """Give the best parse of each page in `page_ids` that has any."""
        database = self._database
        rows = self._best_rows(self._visible_tables("parses"), code, page_ids)
        # Most pages of a sample have the same outline and environment, so each is read only once.
        outlines = {blob: database.blob(blob) for blob in {row.outline for row in rows.values()}}
        versions = {each: self._version_of(each) for each in {row.environment for row in rows.values()}}
        best_parses = {}
        for page_id, row in rows.items():
            fields, errors, step_names = outlines[row.outline]
            steps = dict(zip(step_names, unpack_seconds(row.step_seconds), strict=True))
            values = database.blob(row.field_values)
            parse = Parse(page_id, tuple(fields), values, errors, row.duration, row.memory, steps)
            best_parses[page_id] = StoredParse(parse, versions[row.environment])
        return best_parses

    def _version_of(self, environment: int) -> str:
        row = self._database.execute("SELECT version FROM environments WHERE id = ?", (environment,)).fetchone()
        return str(row[0])

    def _best_rows(
        self, tables: list[str], code: int, page_ids: Collection[str], limits: Limits | None = None
    ) -> dict[str, _ParseRow]:
        """Give each page's best row in `tables`.

        Given `limits`, leave out the parses that other limits stopped, since they are to be made again.
        """
        ids = {key(page_id): page_id for page_id in page_ids}
        candidates = union_of(
            """
            SELECT * FROM {table}
            WHERE code = :code AND page IN (SELECT value FROM json_each(:pages))
                AND (:limits IS NULL OR stopped_by IN ('', :limits))
            """,
            tables,
        )
        # Worst first: stopped before finished (whose `stopped_by` is empty), then slow before quick. The rest settles
        # ties.
        query = f"""
            SELECT * FROM ({candidates})
            ORDER BY page DESC, stopped_by DESC, duration DESC, memory DESC, field_values DESC, errors DESC
        """
        values = {"code": code, "pages": json.dumps(list(ids)), "limits": _name_of(limits) if limits else None}
        rows = map(_ParseRow._make, self._database.execute(query, values))
        best_rows = {}
        for page, rows_of_page in groupby(rows, key=lambda row: row.page):
            *_worse, best = rows_of_page
            best_rows[ids[page]] = best
        return best_rows

    def values_of_releases(self, host: str, sample: int, page_id: str) -> list[dict[str, Any]]:
        """Give the different values that the releases which were run on a sample gave for one of its pages."""
        codes = union_of(
            "SELECT code FROM {table} WHERE host = :host AND sample = :sample", self._visible_tables("trials")
        )
        query = union_of(
            "SELECT field_values FROM {table} WHERE page = :page AND code IN (" + codes + ")",
            self._visible_tables("parses"),
        )
        rows = self._database.execute(query, {"page": key(page_id), "host": host, "sample": sample})
        return [self._database.blob(blob) for (blob,) in dict.fromkeys(rows)]


def pack_seconds(seconds: Collection[float]) -> bytes:
    """Write the seconds of a parse's steps as the column `step_seconds` has them."""
    return struct.pack(f"<{len(seconds)}f", *seconds)


def unpack_seconds(packed: bytes) -> tuple[float, ...]:
    """Read the column `step_seconds`."""
    return struct.unpack(f"<{len(packed) // struct.calcsize('<f')}f", packed)


def _stopped_by(parse: Parse, limits: Limits) -> str:
    """Name the limits if the parse ran into one. A process that died would die under any limits."""
    stop = parse.errors["stop"]
    if stop and stop["cause"] != "died":
        return _name_of(limits)
    return ""


def _name_of(limits: Limits) -> str:
    return f"({limits.seconds:g} s, {limits.memory} B)"
