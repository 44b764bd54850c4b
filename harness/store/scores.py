"""The table of scores, which judging derives from the parses."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from sys import intern
from typing import Any, NamedTuple

from harness.records.checks import FieldCheck
from harness.records.content import Tally
from harness.records.observations import PageChecks, SampleScore, Trial
from harness.store.database import Database

_SCORE_COLUMNS = ", ".join(name.removesuffix("_json") for name in SampleScore._fields)
# In the column `is_final`: the score has doubtful faults, which another release on the same sample may confirm.
UNTIL_ANOTHER_RELEASE = 2
_OF_TRIAL = "FROM scores WHERE host = ? AND sample = ? AND code = ? AND is_check = ?"


class Judged(NamedTuple):
    """All that judging found for one trial."""

    host: str
    trial: Trial
    score: SampleScore
    detail: Mapping[str, Any]
    checks: Mapping[str, PageChecks]  # by page
    is_final: bool  # no parse is still to come, or may be tried again


class Waiting(NamedTuple):
    """A trial that is to be judged."""

    host: str
    trial: Trial
    day: date  # the last that it was made for
    pages: int
    is_outdated: bool  # otherwise it has a score by today's rules, which more parses or pages may change


class Scores(Database):
    """Keeps each trial's score, with its causes and its pages' checks."""

    @cached_property
    def _unsaved(self) -> defaultdict[str, dict[Trial, tuple[SampleScore, Any]]]:
        return defaultdict(dict)

    def unjudged(self, host: str, rules: int, *, unchecked_too: bool) -> list[Waiting]:
        """Name a host's trials that have no final score by these rules, and on request those with unchecked pages."""
        rows = self.execute(
            "SELECT sample, code, is_check, max(day), (SELECT tally FROM samples WHERE id = sample), rules IS NOT ?1"
            " FROM trials LEFT JOIN scores USING (host, sample, code, is_check)"
            " WHERE host = ?2 AND (rules IS NOT ?1 OR NOT is_final OR (?3 AND unchecked)) GROUP BY 1, 2, 3",
            (rules, host, unchecked_too),
        )
        return [
            Waiting(host, Trial(*trial), date.fromisoformat(day), Tally(*json.loads(tally)).pages, is_outdated)
            for *trial, day, tally, is_outdated in rows
        ]

    def set_score(self, judged: Judged, rules: int) -> None:
        """Keep what judging found, in the place of what it found before."""
        with self.transaction():
            index = {page_id: [found.basis, self.put_blob(found[1:])] for page_id, found in judged.checks.items()}
            blobs = self.put_blob(judged.detail), self.put_blob(index)
            has_doubts = any(check.is_doubtful for page in judged.checks.values() for check in page.fields.values())
            is_final = UNTIL_ANOTHER_RELEASE if judged.is_final and has_doubts else judged.is_final
            row = judged.host, *judged.trial, rules, is_final, *blobs, *judged.score
            if row != self.execute(f"SELECT * {_OF_TRIAL}", (judged.host, *judged.trial)).fetchone():
                self.execute(f"INSERT OR REPLACE INTO scores VALUES ({','.join('?' * len(row))})", row)
        self._unsaved[judged.host].pop(judged.trial, None)

    def has_score(self, host: str, trial: Trial, rules: int) -> bool:
        """Tell whether a trial has a score by these rules."""
        return bool(self.execute(f"SELECT 1 {_OF_TRIAL} AND rules = ?", (host, *trial, rules)).fetchone())

    def hold_score(self, judged: Judged) -> None:
        """Use a score and its detail until this connection is closed, without writing them."""
        self._unsaved[judged.host][judged.trial] = judged.score, json.loads(json.dumps(judged.detail))

    def scores(self, host: str, rules: int | None) -> dict[Trial, SampleScore]:
        """Give a host's scores. All pages of one that other rules made count as unchecked."""
        query = f"SELECT sample, code, is_check, rules, {_SCORE_COLUMNS} FROM scores WHERE host = ?"
        found = {}
        for row in self.execute(query, (host,)):
            score = SampleScore._make((*row[4:-1], intern(row[-1])))
            found[Trial(*row[:3])] = score if rules in (None, row[3]) else score._replace(unchecked=score.pages)
        return found | {trial: score for trial, (score, _) in self._unsaved[host].items()}

    def detail(self, host: str, trial: Trial) -> Any:
        """Give the detail of a trial that has been judged."""
        if held := self._unsaved[host].get(trial):
            return held[1]
        return self.blob(self.execute(f"SELECT detail {_OF_TRIAL}", (host, *trial)).fetchone()[0])

    def checks(self, host: str, trial: Trial) -> dict[str, PageChecks]:
        """Give the checks of each page of a trial that has been judged."""
        index = self.blob(self.execute(f"SELECT checks {_OF_TRIAL}", (host, *trial)).fetchone()[0])
        contents = self._contents(index.values())
        return {page_id: PageChecks(basis, *contents[blob]) for page_id, (basis, blob) in index.items()}

    def known_checks(self, host: str, sample: int) -> dict[tuple[str, int], PageChecks]:
        """Give all checks of a sample's pages under any release, by their basis and the version of their rules."""
        rows = self.execute("SELECT DISTINCT checks FROM scores WHERE host = ? AND sample = ?", (host, sample))
        entries = {(basis, blob) for (index,) in rows.fetchall() for basis, blob in self.blob(index).values()}
        contents = self._contents(entries)
        found = (PageChecks(basis, *contents[blob]) for basis, blob in sorted(entries))
        return {(checks.basis, checks.rules): checks for checks in found}

    def _contents(self, entries: Iterable[tuple[str, int]]) -> dict[int, tuple[int, dict[str, FieldCheck], list[str]]]:
        stored = {blob: self.blob(blob) for blob in {blob for _, blob in entries}}
        return {
            blob: (rules, {field: FieldCheck(*check) for field, check in fields.items()}, stated)
            for blob, (rules, fields, stated) in stored.items()
        }
