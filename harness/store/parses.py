"""A ledger's parses: the raw facts of each page under each version of the code.

A page may have several parses by the same code, after a merge or a second try. The one that *counts* ran to its end,
and was the quickest.
"""

import json
import struct
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from harness.records.observations import StoredParse
from harness.records.parsing import Environment, Limits, Parse
from harness.store.database import key
from harness.store.runs import code_of
from harness.store.tables import LedgerTables, in_both_ledgers, union_of

_OF_PAGES = "FROM {table} WHERE code = ?1 AND page IN (SELECT value FROM json_each(?2))"
_BEST_LAST = "stopped_by DESC, duration DESC, memory DESC, field_values DESC, errors DESC"


class _ParseRow(NamedTuple):
    """A row of the table, whose columns are explained in ledger.sql."""

    code: int
    page: int
    stopped_by: str
    duration: float
    memory: int
    field_values: int
    errors: int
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
                    errors=database.put_blob([parse.fields, parse.errors, list(parse.steps)]),
                    environment=measured_in,
                    step_seconds=pack_seconds(parse.steps.values()),
                )
                self._add_row(host, parse.page_id, row)

    def _add_environment(self, environment: Environment) -> int:
        """Keep an environment's version and packages, and give its id."""
        if environment.release:
            row = key(environment.id), environment.release.version
        else:
            row = key(f"snapshot {environment.id}"), ""
        self._database.insert("environments", [(*row, self._database.put_blob(environment.packages))])
        return row[0]

    def _add_row(self, host: str, page_id: str, row: _ParseRow) -> None:
        if self.count_parses(row.code, [page_id]):  # The new parse may count in the place of the one that was judged.
            self._judge_again("host = ? AND code = ?", (host, row.code))
        self._database.insert(self._own("parses"), [row])

    def adopt_parses(self, environment: Environment, host: str, page_ids: Collection[str], limits: Limits) -> list[str]:
        """Copy what only the other ledger has parsed of these pages, and name the pages that are still to be parsed.

        A page that ran into a limit is tried again only under other limits.
        """
        code = code_of(environment, host)
        lacking = set(page_ids) - self._counting_rows(self._readable("parses"), code, page_ids, limits).keys()
        to_copy = self._counting_rows(in_both_ledgers("parses"), code, lacking, limits)
        with self._database.transaction():
            for page_id, row in to_copy.items():
                self._add_row(host, page_id, row)
        return [page_id for page_id in page_ids if page_id in lacking and page_id not in to_copy]

    def count_parses(self, code: int, page_ids: Collection[str]) -> int:
        """Count all parses of these pages. None is ever removed, so an equal count means that nothing has changed."""
        query = union_of(f"SELECT count(*) {_OF_PAGES}", self._readable("parses"))
        pages = json.dumps([key(page_id) for page_id in page_ids])
        return sum(rows for (rows,) in self._database.execute(query, (code, pages)))

    def parses(self, code: int, page_ids: Collection[str]) -> dict[str, StoredParse]:
        """Give the parse that counts for each of these pages that has one."""
        database = self._database
        rows = self._counting_rows(self._readable("parses"), code, page_ids)
        # Most pages of a sample have the same errors and environment, so each is read only once.
        errors_by_blob = {blob: database.blob(blob) for blob in {row.errors for row in rows.values()}}
        versions = {each: self._version_of(each) for each in {row.environment for row in rows.values()}}
        found = {}
        for page_id, row in rows.items():
            fields, errors, step_names = errors_by_blob[row.errors]
            steps = dict(zip(step_names, unpack_seconds(row.step_seconds), strict=True))
            values = database.blob(row.field_values)
            parse = Parse(page_id, tuple(fields), values, errors, row.duration, row.memory, steps)
            found[page_id] = StoredParse(parse, versions[row.environment])
        return found

    def _version_of(self, environment: int) -> str:
        row = self._database.execute("SELECT version FROM environments WHERE id = ?", (environment,)).fetchone()
        return str(row[0])

    def _counting_rows(
        self, tables: list[str], code: int, page_ids: Collection[str], limits: Limits | None = None
    ) -> dict[str, _ParseRow]:
        """Give each page's row that counts. Given limits, leave out the parses that are to be made again under them."""
        ids = {key(page_id): page_id for page_id in page_ids}
        query = f"SELECT * {_OF_PAGES}"
        if limits:
            query += f" AND stopped_by IN ('', '{_name_of(limits)}')"
        query = f"SELECT * FROM ({union_of(query, tables)}) ORDER BY page DESC, {_BEST_LAST}"
        rows = map(_ParseRow._make, self._database.execute(query, (code, json.dumps(list(ids)))))
        return {ids[row.page]: row for row in rows}

    def values_of_releases(self, host: str, sample: int, page_id: str) -> list[dict[str, Any]]:
        """Give the different values that the releases which were run on a sample gave for one of its pages."""
        codes = union_of("SELECT code FROM {table} WHERE host = ?2 AND sample = ?3", self._readable("trials"))
        query = f"SELECT field_values FROM {{table}} WHERE page = ?1 AND code IN ({codes})"
        rows = self._database.execute(union_of(query, self._readable("parses")), (key(page_id), host, sample))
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
