"""The table of parses: the raw facts of each page under each version of the code."""

import struct
from collections.abc import Collection, Iterable, Sequence, Sized
from typing import Any

from harness.records.observations import StoredParse
from harness.records.parsing import Environment, Limits, Parse
from harness.store.database import Database, key
from harness.store.runs import code_of

# A checkout that was not run from a snapshot may have been edited after its code was named.
_IS_DOUBTFUL = "environment IN (SELECT id FROM environments WHERE version IS NULL)"


class Parses(Database):
    """Adds and reads parses. Of several for one page, the one that counts ran to its end, and was the quickest."""

    def add_parses(
        self, environment: Environment, parses: Iterable[tuple[str, Parse]], limits: Limits, *, is_check: bool
    ) -> None:
        """Keep parses, each given with its host."""
        if not (parses := list(parses)):
            return
        with self.transaction():
            version = environment.release.version if environment.release else ""
            measured_in = key(environment.id if version else f"snapshot {environment.id}")
            self.insert("environments", [(measured_in, version, self.put_blob(environment.packages))])
            for host, parse in parses:
                row = (
                    *(code_of(environment, host), key(parse.page_id), _stopped_by(parse, limits)),
                    *(parse.duration, parse.memory, self.put_blob(parse.values)),
                    *(self.put_blob([parse.fields, parse.errors, list(parse.steps)]), measured_in, is_check),
                    struct.pack(f"<{len(parse.steps)}f", *parse.steps.values()),
                )
                self._add(host, parse.page_id, row)

    def _add(self, host: str, page_id: str, row: Sequence[Any]) -> None:
        code, is_check = row[0], row[-2]
        if self.count_parses(code, [page_id], is_check=is_check):  # The new one may count in its place.
            query = "UPDATE scores SET is_final = 0 WHERE host = ? AND code = ? AND is_check <= ?"
            self.execute(query, (host, code, is_check))
        self.insert("parses", [row])

    def values_of_releases(self, host: str, sample: int, page_id: str, is_check: bool) -> list[dict[str, Any]]:
        """Give the different values that the releases which were run on a sample gave for one of its pages."""
        rows = self.execute(
            "SELECT DISTINCT field_values FROM parses WHERE page = ?1 AND is_check >= ?2 AND code IN"
            " (SELECT code FROM trials WHERE host = ?3 AND sample = ?4 AND is_check >= ?2)",
            (key(page_id), is_check, host, sample),
        )
        return [self.blob(blob) for (blob,) in rows.fetchall()]

    def count_parses(self, code: int, page_ids: Collection[str], *, is_check: bool) -> int:
        """Count all parses of these pages. None is ever removed, so an equal count means that nothing has changed."""
        query = f"SELECT count(*) FROM parses WHERE {_of_pages(page_ids)}"
        return int(self.execute(query, (code, is_check, *map(key, page_ids))).fetchone()[0])

    def _rows(self, code: int, page_ids: Collection[str], is_check: bool, limits: Limits | None) -> dict[str, Any]:
        """Give each page's row that counts. Given limits, leave out the parses that are to be made again under them."""
        names = {key(page_id): page_id for page_id in page_ids}
        reusable = f"AND stopped_by IN ('', '{_name_of(limits)}') AND NOT {_IS_DOUBTFUL}" if limits else ""
        rows = self.execute(
            f"SELECT * FROM parses WHERE {_of_pages(names)} {reusable} ORDER BY page DESC, {_IS_DOUBTFUL} DESC,"
            " stopped_by DESC, duration DESC, memory DESC, field_values DESC, errors DESC",
            (code, is_check, *names),
        )
        return {names[row[1]]: row for row in rows}

    def adopt_parses(
        self, environment: Environment, host: str, page_ids: Collection[str], limits: Limits, *, is_check: bool
    ) -> list[str]:
        """Take over a look's parses, which need not be made again, and name the pages that are left.

        A page that ran into a limit is tried again only under other limits.
        """
        code = code_of(environment, host)
        left = set(page_ids) - self._rows(code, page_ids, is_check, limits).keys()
        usable = self._rows(code, left, False, limits)
        with self.transaction():
            for page_id, row in usable.items():
                self._add(host, page_id, (*row[:-2], is_check, row[-1]))
        return [page_id for page_id in page_ids if page_id in left and page_id not in usable]

    def parses(self, code: int, page_ids: Collection[str], *, is_check: bool) -> dict[str, StoredParse]:
        """Give the parse that counts for each of these pages that has one."""
        found = {}
        shared: dict[tuple[int, int], Any] = {}
        for page_id, row in self._rows(code, page_ids, is_check, None).items():
            _, _, _, duration, memory, values, errors, environment, _, seconds = row
            if (errors, environment) not in shared:
                version = self.execute("SELECT version FROM environments WHERE id = ?", (environment,)).fetchone()[0]
                shared[errors, environment] = version or "", *self.blob(errors)
            version, fields, facts, *names = shared[errors, environment]
            steps = dict(zip(names[0], struct.unpack(f"<{len(names[0])}f", seconds), strict=True)) if names else {}
            parse = Parse(page_id, tuple(fields), self.blob(values), facts, duration, memory, steps)
            found[page_id] = StoredParse(parse, version)
        return found


def _of_pages(pages: Sized) -> str:
    return f"code = ? AND is_check >= ? AND page IN ({','.join('?' * len(pages))})"


def _stopped_by(parse: Parse, limits: Limits) -> str:
    stop = parse.errors["stop"]
    return _name_of(limits) if stop and stop["cause"] != "died" else ""


def _name_of(limits: Limits) -> str:
    # A name without brackets is of limits that the machine may not have granted. It sorts later, and so gives way.
    return f"({limits.seconds:g} s, {limits.memory} B)"
