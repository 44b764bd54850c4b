"""A ledger's scores, which judging derives from the parses: one for each trial, with its causes and its pages' checks.

- A score is *final* if judging it again by the same rules would give the same (see `Finality`).
- `rules_id` stands for all that a host's score depends on: the version of the checks, and the team's policy for the
  host (`workspace.rules_id_of`). It is kept in the column `rules`.
- `PageChecks.rules` is only the version of the checks, since no policy changes how a value compares with its page.
- The *basis* of a page's checks is a fingerprint of the page and of the values that the scraper gave. Releases that
  give the same values have the same basis, so the page is checked once for all of them.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from sys import intern
from typing import Any, NamedTuple

from harness.records.checks import FieldCheck
from harness.records.content import Tally
from harness.records.observations import PageChecks, SampleScore, Trial
from harness.store.database import Database, LedgerName
from harness.store.tables import Finality, LedgerTables, in_both_ledgers, union_of

_SCORE_COLUMNS = ", ".join(name.removesuffix("_json") for name in SampleScore._fields)


class Judged(NamedTuple):
    """All that judging found for one trial."""

    host: str
    trial: Trial
    score: SampleScore
    detail: Mapping[str, Any]
    checks: Mapping[str, PageChecks]  # by page
    has_all_parses: bool  # none is still to come, and none may be tried again


class Waiting(NamedTuple):
    """A trial that is to be judged."""

    ledger: LedgerName
    host: str
    trial: Trial
    day: date  # the latest content date for which a run made this trial
    pages: int
    is_outdated: bool  # otherwise it has a score by today's rules, which more parses or pages may change


class Scores(LedgerTables):
    """Keeps each trial's score, with its causes and its pages' checks."""

    def __init__(self, database: Database, name: LedgerName) -> None:
        super().__init__(database, name)
        # By host: the scores and details that were given to `hold_score`.
        self._held: defaultdict[str, dict[Trial, tuple[SampleScore, Any]]] = defaultdict(dict)

    def unjudged(self, host: str, rules_id: int, *, unchecked_too: bool) -> list[Waiting]:
        """Name a host's trials that have no final score by `rules_id`, and on request any with unchecked pages."""
        rows = self._database.execute(
            f"""
            SELECT sample, code, max(day), (SELECT tally FROM samples WHERE id = sample), rules IS NOT :rules_id
            FROM {self._own_table("trials")} LEFT JOIN {self._own_table("scores")} USING (host, sample, code)
            WHERE host = :host AND (
                rules IS NOT :rules_id  -- It has no score, or one by other rules.
                OR is_final = {Finality.JUDGE_AGAIN}
                OR (:unchecked_too AND unchecked)
            )
            GROUP BY sample, code
            """,
            {"rules_id": rules_id, "host": host, "unchecked_too": unchecked_too},
        )
        waiting = []
        for sample, code, day, tally, is_outdated in rows:
            pages = Tally(*json.loads(tally)).pages
            waiting.append(Waiting(self.name, host, Trial(sample, code), date.fromisoformat(day), pages, is_outdated))
        return waiting

    def set_score(self, judged: Judged, rules_id: int) -> None:
        """Keep what judging found, in the place of what it found before."""
        database = self._database
        with database.transaction():
            checks_by_page = {
                page_id: [checks.basis, database.put_blob([checks.rules, checks.fields, checks.stated])]
                for page_id, checks in judged.checks.items()
            }
            detail_blob = database.put_blob(judged.detail)
            checks_blob = database.put_blob(checks_by_page)
            # The row is compared and inserted by position, so it must follow the order of the table's columns.
            row = judged.host, *judged.trial, rules_id, _finality(judged), detail_blob, checks_blob, *judged.score
            if row != self._select("*", judged.host, judged.trial):  # A run that finds nothing new writes nothing.
                places = ",".join("?" * len(row))
                database.execute(f"INSERT OR REPLACE INTO {self._own_table('scores')} VALUES ({places})", row)
        self._held[judged.host].pop(judged.trial, None)

    def hold_score(self, judged: Judged) -> None:
        """Use a score and its detail until the store is closed, without writing them.

        This is for a command that must not store scores, and for one that has to delete pages to make room before it
        can write (`judging.storing_afterwards`).
        """
        as_if_stored = json.loads(json.dumps(judged.detail))
        self._held[judged.host][judged.trial] = judged.score, as_if_stored

    def has_score(self, host: str, trial: Trial, rules_id: int) -> bool:
        """Tell whether a trial has a score that was made by `rules_id`."""
        return bool(self._select("rules", host, trial) == (rules_id,))

    def scores(self, host: str, rules_id: int | None) -> dict[Trial, SampleScore]:
        """Give a host's scores. Given `rules_id`, all pages of a score that other rules made count as unchecked."""
        query = f"SELECT sample, code, rules, {_SCORE_COLUMNS} FROM {self._own_table('scores')} WHERE host = ?"
        stored_scores = {}
        # This relies on `coverage_json` being the last field of SampleScore. Many scores share that long text, so it is
        # interned to save memory.
        for sample, code, stored_rules_id, *columns, coverage in self._database.execute(query, (host,)):
            score = SampleScore._make((*columns, intern(coverage)))
            if rules_id is not None and rules_id != stored_rules_id:
                score = score._replace(unchecked=score.pages)
            stored_scores[Trial(sample, code)] = score
        return stored_scores | {trial: score for trial, (score, _) in self._held[host].items()}

    def detail(self, host: str, trial: Trial) -> Any:
        """Give the causes and other detail of a trial that has been judged."""
        if trial in self._held[host]:
            _, detail = self._held[host][trial]
            return detail
        (blob,) = self._select("detail", host, trial)
        return self._database.blob(blob)

    def checks(self, host: str, trial: Trial) -> dict[str, PageChecks]:
        """Give the checks of each page of a trial that has been judged."""
        (blob,) = self._select("checks", host, trial)
        by_page = self._database.blob(blob)
        return dict(zip(by_page, self._read_checks(by_page.values()), strict=True))

    def known_checks(self, host: str, sample: int) -> dict[tuple[str, int], PageChecks]:
        """Give all checks of a sample's pages under any release, by their basis and the version of their rules.

        Both ledgers are read: these checks depend only on a page and the values, whoever asked for them.
        """
        query = union_of("SELECT checks FROM {table} WHERE host = ?1 AND sample = ?2", in_both_ledgers("scores"))
        entries: set[tuple[str, int]] = set()
        for (blob,) in set(self._database.execute(query, (host, sample))):
            entries.update(map(tuple, self._database.blob(blob).values()))
        return {(checks.basis, checks.rules): checks for checks in self._read_checks(sorted(entries))}

    def _read_checks(self, entries: Iterable[tuple[str, int]]) -> list[PageChecks]:
        """Read the checks of pages, each given as its basis and its blob. Sound pages mostly share one blob."""
        contents = {}
        page_checks = []
        for basis, blob in entries:
            if blob not in contents:
                version, fields, stated = self._database.blob(blob)
                contents[blob] = version, {field: FieldCheck(*check) for field, check in fields.items()}, stated
            page_checks.append(PageChecks(basis, *contents[blob]))
        return page_checks

    def _select(self, columns: str, host: str, trial: Trial) -> Any:
        """Give some columns of a trial's score, or None if it has none."""
        query = f"SELECT {columns} FROM {self._own_table('scores')} WHERE host = ? AND sample = ? AND code = ?"
        return self._database.execute(query, (host, *trial)).fetchone()


def _finality(judged: Judged) -> Finality:
    """Say whether a new score will have to be judged again."""
    if not judged.has_all_parses:
        return Finality.JUDGE_AGAIN
    has_doubts = any(check.is_doubtful for page in judged.checks.values() for check in page.fields.values())
    return Finality.UNTIL_ANOTHER_RELEASE if has_doubts else Finality.FINAL
