"""The table of scores, which judging derives from the parses."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from harness.records.checks import FieldCheck
from harness.records.observations import PageChecks, SampleScore, Trial
from harness.store.database import Database

_OF_TRIAL = "FROM scores WHERE host = ? AND sample = ? AND code = ? AND is_check = ?"


class Judged(NamedTuple):
    """All that judging found for one trial."""

    host: str
    trial: Trial
    score: SampleScore
    detail: Mapping[str, Any]
    checks: Mapping[str, PageChecks]  # by page
    is_final: bool  # no parse is still to come, or may be tried again


class Scores(Database):
    """Keeps each trial's score, with its causes and its pages' checks."""

    def unjudged(self, host: str, rules: int, *, unchecked_too: bool) -> list[Trial]:
        """Name a host's trials that have no score by these rules, and on request those with unchecked pages."""
        rows = self.execute(
            "SELECT DISTINCT sample, code, is_check FROM trials LEFT JOIN scores USING (host, sample, code, is_check)"
            " WHERE host = ? AND (rules IS NOT ? OR (? AND unchecked)) ORDER BY sample",
            (host, rules, unchecked_too),
        )
        return [Trial(*row) for row in rows]

    def set_score(self, judged: Judged, rules: int) -> None:
        """Keep what judging found, in the place of what it found before."""
        with self.transaction():
            index = {page_id: [found.basis, self.put_blob(found[1:])] for page_id, found in judged.checks.items()}
            blobs = self.put_blob(judged.detail), self.put_blob(index)
            row = judged.host, *judged.trial, rules, judged.is_final, *blobs, *judged.score
            self.execute(f"INSERT OR REPLACE INTO scores VALUES ({','.join('?' * len(row))})", row)

    def detail(self, host: str, trial: Trial) -> Any:
        """Give the detail of a trial that has been judged."""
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
