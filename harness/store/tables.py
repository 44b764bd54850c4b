"""The names of a ledger's tables, and the one rule that tells the two ledgers apart.

The history is computed from its own rows alone. The looks are computed from the rows of both ledgers. So a query has
one of three scopes, shown here for the table "parses":

    scope              in the history        in the looks          used for
    _own_table         parses                look_parses           writing, and listing what the ledger itself did
    _visible_tables    parses                parses, look_parses   reading what the ledger's scores may rest on
    in_both_ledgers    parses, look_parses   parses, look_parses   reusing work, merging and migrating
"""

from enum import IntEnum

from harness.store.database import PREFIXES, Database, LedgerName

_READS: dict[LedgerName, tuple[LedgerName, ...]] = {"history": ("history",), "looks": ("history", "looks")}


class Finality(IntEnum):
    """Whether a stored score has to be judged again by the same rules. The column `is_final` keeps the number."""

    JUDGE_AGAIN = 0  # A parse is still to come or may be retried, or rows have come since that may change the score.
    FINAL = 1  # Judging it again would give the same.
    # Final for now. It has doubtful faults, which a trial of another release on the same sample may confirm.
    UNTIL_ANOTHER_RELEASE = 2


def in_both_ledgers(table: str) -> list[str]:
    """Name a table as each ledger has it.

    >>> in_both_ledgers("parses")
    ['parses', 'look_parses']
    """
    return [prefix + table for prefix in PREFIXES.values()]


def union_of(query: str, tables: list[str]) -> str:
    """Make a query that gives the rows of `query` for each of the tables, which it names as `{table}`."""
    return " UNION ALL ".join(query.format(table=table) for table in tables)


class LedgerTables:
    """Says which tables a ledger writes, which it reads, and whose scores depend on it."""

    def __init__(self, database: Database, name: LedgerName) -> None:
        self._database = database
        self.name: LedgerName = name

    def _own_table(self, table: str) -> str:
        """Name the table that this ledger writes."""
        return PREFIXES[self.name] + table

    def _visible_tables(self, table: str) -> list[str]:
        """Name the tables on whose rows this ledger's scores may rest: its own, and for the looks the history's."""
        return [PREFIXES[ledger] + table for ledger in _READS[self.name]]

    def _judge_again(self, condition: str, values: tuple[object, ...]) -> None:
        """Have the scores that meet an SQL condition judged again, in each ledger that reads this one's rows."""
        for reader, ledgers in _READS.items():
            if self.name in ledgers:
                update = f"UPDATE {PREFIXES[reader]}scores SET is_final = {Finality.JUDGE_AGAIN} WHERE {condition}"
                self._database.execute(update, values)
