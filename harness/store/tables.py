"""The names of a ledger's tables, and the one rule that tells the two ledgers apart.

The history is computed from its own rows alone. The looks are computed from the rows of both ledgers.
"""

from harness.store.database import PREFIXES, Database, LedgerName

_READS: dict[LedgerName, tuple[LedgerName, ...]] = {"history": ("history",), "looks": ("history", "looks")}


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

    def _own(self, table: str) -> str:
        """Name the table that this ledger writes."""
        return PREFIXES[self.name] + table

    def _readable(self, table: str) -> list[str]:
        """Name the tables whose rows count for this ledger's scores."""
        return [PREFIXES[ledger] + table for ledger in _READS[self.name]]

    def _judge_again(self, condition: str, values: tuple[object, ...]) -> None:
        """Have the scores that meet an SQL condition judged again, in each ledger that reads this one's rows."""
        for reader, ledgers in _READS.items():
            if self.name in ledgers:
                self._database.execute(f"UPDATE {PREFIXES[reader]}scores SET is_final = 0 WHERE {condition}", values)
