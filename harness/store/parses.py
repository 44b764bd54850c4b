"""The table of parses: the raw facts of each page under each version of the code."""

import struct
from collections.abc import Collection, Iterable
from typing import Any

from harness.records.observations import StoredParse
from harness.records.parsing import Environment, Limits, Parse
from harness.store.database import Database, key
from harness.store.runs import code_of


class Parses(Database):
    """Adds and reads parses. Of several for one page, the one that counts ran to its end, and was the quickest."""

    def add_parses(
        self, environment: Environment, parses: Iterable[tuple[str, Parse]], limits: Limits, *, is_check: bool
    ) -> None:
        """Keep parses, each given with its host."""
        if not (parses := list(parses)):
            return
        with self.transaction():
            version = environment.release and environment.release.version
            measured_in = key(environment.id if version else f"checkout {environment.id}")
            self.insert("environments", [(measured_in, version, self.put_blob(environment.packages))])
            rows = [
                (
                    *(code_of(environment, host), key(parse.page_id), _stopped_by(parse, limits)),
                    *(parse.duration, parse.memory, self.put_blob(parse.values)),
                    *(self.put_blob([parse.fields, parse.errors, list(parse.steps)]), measured_in, is_check),
                    struct.pack(f"<{len(parse.steps)}f", *parse.steps.values()),
                )
                for host, parse in parses
            ]
            self.insert("parses", rows)
            for host in {host for host, _ in parses}:
                self._outdate_scores(host, code_of(environment, host), is_check)

    def _outdate_scores(self, host: str, code: int, is_check: bool) -> None:
        query = "UPDATE scores SET rules = 0 WHERE host = ? AND code = ? AND is_check <= ? AND NOT is_final"
        self.execute(query, (host, code, is_check))

    def _rows(self, code: int, page_ids: Collection[str], is_check: bool, limits: Limits | None) -> dict[str, Any]:
        """Give each page's row that counts. Given limits, leave out the parses that other limits stopped."""
        names = {key(page_id): page_id for page_id in page_ids}
        rows = self.execute(
            "SELECT * FROM parses WHERE code = ? AND is_check >= ? AND stopped_by IN ('', ifnull(?, stopped_by))"
            f" AND page IN ({','.join('?' * len(names))})"
            " ORDER BY page DESC, stopped_by DESC, duration DESC, memory DESC, field_values DESC, errors DESC",
            (code, is_check, limits and _name_of(limits), *names),
        )
        return {names[row[1]]: row for row in rows}

    def adopt_parses(
        self, environment: Environment, host: str, page_ids: Collection[str], limits: Limits, *, is_check: bool
    ) -> list[str]:
        """Take over the parses that need not be made again, and name the pages that are left.

        Those are a look's, and those that format 1 kept under the whole environment. A page that ran into a limit is
        tried again only under other limits.
        """
        code = code_of(environment, host)
        left = set(page_ids) - self._rows(code, page_ids, is_check, limits).keys()
        for other in (code, *([key(environment.id)] if environment.release else [])):
            if left and (usable := self._rows(other, left, False, limits)):
                with self.transaction():
                    self.insert("parses", ((code, *row[1:-2], is_check, row[-1]) for row in usable.values()))
                    self._outdate_scores(host, code, is_check)
                left -= usable.keys()
        return [page_id for page_id in page_ids if page_id in left]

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


def _stopped_by(parse: Parse, limits: Limits) -> str:
    stop = parse.errors["stop"]
    return _name_of(limits) if stop and stop["cause"] != "died" else ""


def _name_of(limits: Limits) -> str:
    return f"{limits.seconds:g} s, {limits.memory} B"
